mod facts;
mod prover;

use self::prover::Prover;
use super::prelude::*;
use crate::engine::constraints::Constraint;

pub static RULE: Rule = Rule {
    name: "option_needs_option",
    level: "error where the worker or its requests fail, a warning where the engine adjusts",
    finds: "One setting that needs or excludes another: in prefill graphs, load balancing, Helix, \
            DWDP, the KV cache, the transceiver, speculation and a few smaller features.",
    outcome: "Most of these stop the worker at start-up. The rest make it change a value, so that \
              the test runs something else than it says.",
    example: Example::test(
        "generation { tp = 4, enable_lm_head_tp_in_adp = true }",
        "generation { tp = 4, enable_lm_head_tp_in_adp = true, dp = true }",
    ),
    check: Check::Worker(check),
};

fn check(subject: &Subject, running: &RunningRole, report: &mut Report) {
    let prover = Prover { subject, running };
    for constraint in Constraint::touched_by(running.settings) {
        let Some(level) = constraint.level_in(subject.releases) else { continue };
        let Some(at) = prover.proof(&constraint.at) else { continue };
        let proofs = constraint.when.iter().map(|condition| prover.proof(condition));
        let Some(proofs) = proofs.collect::<Option<Vec<_>>>() else { continue };

        let mut message = prover.filled_in(constraint.says);
        if let Some(versions) = constraint.versions() {
            message = format!("{versions}, {message}");
        }
        let finding = report.at(level, at.node.map(|node| &node.origin), message);
        finding.constraint = Some(constraint.name);
        finding.kind(constraint.name).help(constraint.cure);
        for node in proofs.iter().chain([&at]).flat_map(|it| [it.node, it.other]).flatten() {
            finding.involving(&node.origin, "the other setting");
        }
    }
}

use super::prelude::*;
use crate::plan::Ground;

pub static RULE: Rule = Rule {
    name: "launcher_refuses",
    level: "error; a warning for a key, a front end or a benchmark type that may be newer than tcc, \
            for a `node_id`, and for concurrencies that no CI list runs",
    finds: "An srt-slurm recipe with a misspelt key, a key of the other schema, no `model.container` \
            or another required key, a role without workers, or settings that exclude each other. A \
            perf-sanity file without `hardware` or `metadata`, with several concurrencies, with \
            null for a map that its runner looks into, or whose `node_id` selects another file.",
    outcome: "The job is not submitted, or stops at once. A hand-written recipe without \
              `model`, or with `@name` values, is a fragment that another launcher completes, so \
              it may lack keys.",
    example: Example::test_of(
        "quant = \"fp8\"",
        "format = \"srt-slurm-2\", gpus = [\"GB200\"]",
        "format = \"srt-slurm-2\", gpus = [\"GB200\"]\nextra { model.container = \"trtllm\" }",
    ),
    check: Check::Keys(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let Some(cluster) = &subject.test.launcher_file else { return };
    refusals(subject, Ground::Layout, report);
    for fault in &subject.unknown_to_launcher {
        let wording = fault.wording(subject.releases);
        if cluster.refusals.iter().all(|refusal| refusal.span != wording.span()) {
            let finding =
                report.fault(Level::error_if(wording.suggestion.is_some()), None, wording);
            let cure = "remove it, unless it is newer than tcc; the launcher refuses unknown keys";
            finding.help.get_or_insert_with(|| cure.into());
        }
    }
}

/// Reports what the launcher refuses on one ground.
pub fn refusals(subject: &Subject, ground: Ground, report: &mut Report) {
    report.role = None;
    let all = subject.test.launcher_file.iter().flat_map(|cluster| &cluster.refusals);
    for refusal in all.filter(|refusal| refusal.ground == ground) {
        report.at_span(refusal.level, refusal.span, &refusal.message).help(refusal.cure.clone());
    }
}

//! Trees to a plan: names, loops, profiles and final values.
//!
//! Evaluation has two phases for each declaration. First its statements run, top to bottom, and
//! build a *draft*: a tree of settings whose values are not yet evaluated. Then the values are
//! forced, each at most once, so that a reference sees what a key ends up as.
//!
//! Tests are independent of one another and are evaluated in parallel.

mod budget;
mod declarations;
mod draft;
mod expand;
mod expression;
mod finals;
pub mod functions;
mod machine;
pub mod names;
mod operators;
mod program;
mod replay;
mod statement;
mod suite;
mod test;
mod validate;

use rayon::prelude::*;

pub use self::finals::{OWN_NAMES, is_built_in};
use self::machine::Machine;
use self::program::Program;
use crate::engine::{Release, Releases};
use crate::plan::{Plan, Raised};
use crate::syntax::ast;
use crate::value::{Map, Origin};

/// Reads the facts of a model from the `config.json` at a path, giving each this origin.
pub type ReadFacts<'a> = &'a (dyn Fn(&str, &Origin) -> Result<Map, String> + Sync);

/// Tests that share one set of caches. Larger batches share more and balance worse.
const TESTS_PER_BATCH: usize = 128;

/// Evaluates a project. Errors are in [`Plan::raised`], and the plan holds all that could be made.
/// `release` overrides the project's own.
pub fn evaluate(
    files: &[&ast::File],
    release: Option<Release>,
    read_facts: ReadFacts,
) -> (Plan, names::Index) {
    let (program, index, findings) = Program::new(files, read_facts);
    let mut machine = Machine::new(&program, &[]);
    let mut plan = machine.declarations();
    plan.project.releases = Releases(release.or(plan.project.releases.0));
    let (instances, scopes) = machine.expand(files);
    plan.has_gaps =
        !(findings.is_empty() && machine.findings.is_empty()) || program.has_lost_text();
    plan.unused = index.unused();
    plan.raised.extend(findings.0.into_iter().chain(machine.findings.0).map(Raised::from));

    let batches: Vec<_> = instances
        .par_chunks(TESTS_PER_BATCH)
        .with_max_len(1)
        .map(|batch| {
            let mut machine = Machine::new(&program, &scopes);
            let tests: Vec<_> =
                batch.iter().map_while(|instance| machine.test(instance, &plan)).collect();
            (tests, machine.referenced)
        })
        .collect();
    plan.tests.reserve(instances.len());
    for (tests, referenced) in batches {
        plan.referenced.extend(referenced);
        for (test, raised) in tests {
            let position = Some(plan.tests.len());
            plan.raised
                .extend(raised.into_iter().map(|raised| Raised { test: position, ..raised }));
            plan.has_gaps |= !test.is_whole;
            plan.tests.push(test);
        }
    }
    if let Some(finding) = program.budget.overrun() {
        // Whatever else failed after that moment failed for lack of steps.
        plan = Plan { raised: vec![finding.into()], has_gaps: true, ..Plan::default() };
    }
    (plan, index)
}

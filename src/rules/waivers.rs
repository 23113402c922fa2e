//! What the rules about waivers share.

use rustc_hash::FxHashSet;

use crate::plan::node_id::function_of;
use crate::plan::{Plan, Test, Waiver, Waivers};

/// The pytest functions that the project's tests belong to, or did at the last build.
pub struct OwnFunctions<'a>(FxHashSet<&'a str>);

impl<'a> OwnFunctions<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let tests = if plan.waivers.is_empty() { &[][..] } else { &plan.tests };
        // A test that merely names a hand-written case can neither rename it nor drop it from a list.
        let of_specs =
            tests.iter().filter(|it| it.suite().is_some() || it.lists().next().is_some());
        let of_tests = of_specs.flat_map(Test::stated_ids).map(|id| function_of(&id.text));
        let built =
            plan.list_files.iter().flat_map(|list| &list.built).map(|line| function_of(&line.name));
        Self(
            plan.projects
                .iter()
                .flat_map(|project| &project.suites)
                .map(|suite| suite.function.as_str())
                .chain(of_tests)
                .chain(built)
                .collect(),
        )
    }

    pub fn have(&self, name: &str) -> bool {
        self.0.contains(function_of(name))
    }

    /// The waivers of one file that this run answers for.
    pub fn checked<'w>(&self, file: &'w Waivers) -> impl Iterator<Item = &'w Waiver> + Clone {
        file.waivers.iter().filter(|waiver| file.is_checked || self.have(&waiver.name))
    }
}

/// The waivers of all files that this run answers for.
pub fn checked(plan: &Plan) -> Vec<&Waiver> {
    let own = OwnFunctions::of(plan);
    plan.waivers.iter().flat_map(|file| own.checked(file)).collect()
}

//! One node ID, with what the Python and the specs say of it. It need not have a config.

use super::overview::{Overview, TestSummary};
use crate::plan::python::{Function, Launch, Lookup, TestsFolder};
use crate::plan::{Marks, Test};
use crate::words::joined;

pub struct Case<'a> {
    pub id: &'a str,
    /// The test whose config it starts.
    pub profile: Option<&'a TestSummary<'a>>,
    /// The folder from which its ID counts.
    pub folder: Option<&'a TestsFolder>,
    pub lookup: Lookup<'a>,
}

impl<'a> Case<'a> {
    pub fn new(overview: &'a Overview, id: &'a str) -> Self {
        let found = overview.plan.python.folders.iter().map(|it| (Some(it), it.look_up(id)));
        let (folder, lookup) = found
            .min_by_key(|(_, lookup)| lookup.function().is_none())
            .unwrap_or((None, Lookup::Unknown));
        Self { id, profile: overview.test_of(id), folder, lookup }
    }

    /// The test of specs that has this ID.
    pub fn spec(&self) -> Option<&'a Test> {
        let test = self.profile?.test;
        (!test.is_hand_written() && test.node_ids.iter().any(|it| it.text == self.id))
            .then_some(test)
    }

    /// Whether its function takes it from the generated module, which may be stale.
    fn is_generated(&self) -> bool {
        self.spec().and_then(|test| test.binding(self.id)).is_some_and(|it| it.is_generated)
    }

    pub fn function(&self) -> Option<&Function> {
        self.lookup.function().map(|function| &**function)
    }

    /// Whether the Python shows that pytest collects no such test.
    pub fn is_missing(&self) -> bool {
        match self.lookup {
            Lookup::NoFile(absence) => absence.has_folder,
            Lookup::NoFunction(_) => true,
            Lookup::NoCase(_) => !self.is_generated(),
            Lookup::Found(_) | Lookup::Unresolved(_) | Lookup::Unknown => false,
        }
    }

    /// The marks that pytest finds on it, if the Python shows them.
    pub fn marks_in_python(&self) -> Option<Marks> {
        let of_spec = self.spec().and_then(|test| test.marks_in_python(self.id));
        of_spec.or_else(|| match self.lookup {
            Lookup::Unresolved(it) => Some(Marks { has_gaps: true, ..it.marks_around([]) }),
            _ => self.lookup.marks(),
        })
    }

    /// Those of the Python, or failing that those of its spec.
    pub fn marks(&self) -> Option<Marks> {
        self.marks_in_python().or_else(|| Some(self.spec()?.marks().into()))
    }

    /// What it starts, unless a spec decides that.
    pub fn launch(&self) -> Option<&Launch> {
        match &self.lookup {
            Lookup::Found(case) if !self.is_generated() => case.launch(),
            _ => None,
        }
    }

    /// The path of the model that its function loads.
    pub fn model(&self) -> Option<&str> {
        match self.is_generated() {
            true => Some(self.profile?.model_path()),
            false => self.launch()?.model.as_ref()?.value.as_str(),
        }
    }
}

/// The marks in force, by name, so that their order in the source makes no difference.
pub fn sorted_marks(marks: &Marks) -> String {
    let names: std::collections::BTreeSet<_> = marks.in_force().map(ToString::to_string).collect();
    joined(names, ", ")
}

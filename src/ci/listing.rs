//! One place of a case in a list.

use std::path::Path;
use std::sync::Arc;

use super::condition::Condition;
use super::machine::{Machine, Truth};
use super::scope::Scope;
use crate::plan::{Entry, List, ListFile, Stage};
use crate::text::Span;
use crate::value::Node;

/// A line of a list, a spec's word that there shall be one, or both.
pub struct Listing<'a> {
    /// `None` where no build has written it yet.
    pub line: Option<(&'a ListFile, &'a Entry)>,
    pub declared: Option<DeclaredListing<'a>>,
    /// Those that may run it. There is at least one.
    pub machines: Arc<[Machine<'a>]>,
}

/// An item of the `lists` of a test of the specs.
#[derive(Clone, Copy)]
pub struct DeclaredListing<'a> {
    /// The test's position in the plan.
    pub test: usize,
    pub list: &'a List,
    pub item: &'a Node,
}

impl<'a> Listing<'a> {
    pub fn entry(&self) -> Option<&'a Entry> {
        self.line.map(|(_, entry)| entry)
    }

    /// The line, if it is a person's own and does not follow from the specs.
    pub fn own_line(&self) -> Option<(&'a ListFile, &'a Entry)> {
        self.line.filter(|_| self.declared.is_none())
    }

    pub fn list(&self) -> Option<&'a List> {
        self.declared.map(|declared| declared.list)
    }

    pub fn stage(&self) -> Stage {
        self.machines[0].stage
    }

    pub fn condition(&self) -> Condition<'a> {
        self.machines[0].condition
    }

    /// Where a person asked for it: in a spec, or else in the list.
    pub fn span(&self) -> Span {
        let in_spec = self.declared.map(|declared| declared.item.span());
        in_spec.or(self.entry().map(|entry| entry.span)).unwrap_or_default()
    }

    /// The list's file, by its folder and name.
    pub fn file(&self) -> String {
        let declared = self.list().map(|list| Path::new(&*list.file));
        let path = declared.or(self.line.map(|(file, _)| file.path.as_path()));
        let parts = Vec::from_iter(path.into_iter().flatten().map(|part| part.to_string_lossy()));
        parts[parts.len().saturating_sub(2)..].join("/")
    }

    /// The platform or the SM version that its line or its declaration states.
    pub fn stated_scope(&self) -> Option<&'a str> {
        let of_line = self.own_line().and_then(|(_, entry)| entry.scope.as_deref());
        of_line.or(self.list().and_then(List::platform))
    }

    pub fn may_run_in(&self, scope: Scope) -> bool {
        self.machines.iter().any(|machine| machine.is_in(scope) != Truth::No)
    }

    /// Those of its machines that may be in `scope`, each as it then is.
    pub fn machines_in(&self, scope: Scope<'a>) -> Vec<Machine<'a>> {
        // A stage that someone names is there, even if the tables would not have expected it.
        let any = [Machine::meeting(self.condition(), self.stage())];
        let is_new = |stage| !self.machines[0].knows(stage);
        let is_open = scope.stage.is_some_and(is_new) && self.stated_scope().is_none();
        let machines = if is_open { &any } else { &*self.machines };
        let within = machines.iter().filter(|machine| machine.is_in(scope) != Truth::No);
        within.map(|machine| machine.within(scope)).collect()
    }
}

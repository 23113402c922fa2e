//! The tests of a project, once its loops are unrolled.

use rustc_hash::{FxHashMap, FxHashSet};

use super::scopes::Binding;
use crate::syntax::ast::{self, Name};
use crate::text::Span;
use crate::value::Text;

#[derive(Default)]
pub struct Instances<'p> {
    /// In the order declared.
    pub all: Vec<Instance<'p>>,
    pub(super) by_name: FxHashMap<Text, usize>,
    /// The loop variables and `let`s that their scopes refer to.
    pub(super) bindings: Vec<Binding<'p>>,
    /// Whether an error may have cost a test.
    pub(super) has_gaps: bool,
    /// The names after `use` that are already reported.
    pub(super) refused_uses: FxHashSet<Span>,
}

/// One test to evaluate.
pub struct Instance<'p> {
    pub(super) declaration: &'p ast::Test,
    pub name: Name,
    pub(super) scope: Option<u32>,
}

impl<'p> Instances<'p> {
    pub(super) fn named(&self, name: &str) -> Option<&Instance<'p>> {
        self.by_name.get(name).map(|&position| &self.all[position])
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.all.iter().map(|instance| instance.name.text.as_str())
    }
}

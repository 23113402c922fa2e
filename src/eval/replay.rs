//! Spares the tests of a loop from running the same statements again.
//!
//! A draft holds expressions, not values. So unless an `if` or a computed key steered them, a
//! declaration's statements build the same draft in every round of the loops around it.

use super::expand::Instance;
use super::machine::{Bound, Machine, Run};
use crate::syntax::ast;
use crate::value::{Key, Node};

/// What the statements of a test left, besides the draft and its bindings.
pub struct Recording<'p> {
    declaration: &'p ast::Test,
    run: Run<'p>,
    discarded: Vec<(Key, Node)>,
    steps: u64,
}

impl<'p> Machine<'p> {
    /// Leaves the machine as `run_statements` does, which it calls only if it must.
    pub fn replay_or(&mut self, instance: &Instance<'p>, run_statements: impl FnOnce(&mut Self)) {
        let is_ours = |last: &&Recording| std::ptr::eq(last.declaration, instance.declaration);
        if let Some(last) = self.recording.as_ref().filter(is_ours) {
            let name = instance.name.text.clone();
            self.run = Run { name, loops: instance.scope, ..last.run.clone() };
            self.draft.discarded.clone_from(&last.discarded);
            // The verdict on the budget must not depend on which tests share a machine.
            self.spend(last.steps, instance.name.span).ok();
            return self.forget_values();
        }
        let before = self.steps_spent;
        run_statements(self);
        let may_recur =
            instance.scope.is_some() && !self.run.is_steered && self.findings.is_empty();
        self.recording = may_recur.then(|| Recording {
            declaration: instance.declaration,
            run: self.run.clone(),
            discarded: self.draft.discarded.clone(),
            steps: self.steps_spent - before,
        });
    }

    fn forget_values(&mut self) {
        self.draft.forget_values();
        for binding in &mut self.bindings {
            if let Bound::Lazy { values, .. } = &mut binding.bound {
                **values = Default::default();
            }
        }
    }
}

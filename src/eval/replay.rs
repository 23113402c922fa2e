//! Spares the tests of a loop from running the same statements again.
//!
//! A draft holds expressions, not values. So unless an `if` or a computed key steered them, a
//! declaration's statements build the same draft in every round of the loops around it.

use super::body::BodyState;
use super::evaluator::Evaluator;
use super::expand::Instance;
use super::statement::run_test;
use crate::syntax::ast;

/// Remembers the last test that one evaluator ran. That evaluator must run nothing else in between.
#[derive(Default)]
pub struct Replay<'p>(Option<Recording<'p>>);

/// What the statements of a test left, besides the draft and its bindings.
struct Recording<'p> {
    declaration: &'p ast::TestBlock,
    body: BodyState<'p>,
    steps: u64,
}

impl<'p> Replay<'p> {
    /// Gives `evaluator` the draft of a test. Its statements run only if the last draft will not do.
    pub fn draft_test(&mut self, evaluator: &mut Evaluator<'p>, instance: &'p Instance<'p>) {
        evaluator.ledger.renew_allowance();
        let is_ours = |last: &&Recording| std::ptr::eq(last.declaration, instance.declaration);
        if let Some(last) = self.0.as_ref().filter(is_ours) {
            evaluator.body = BodyState { name: instance.name.text.clone(), ..last.body.clone() };
            evaluator.references.hiding.clear();
            evaluator.scopes.enter_round(instance.scope);
            evaluator.draft.forget_values();
            // The verdict on the budget must not depend on which tests share an evaluator.
            evaluator.ledger.spend(last.steps, instance.name.span).ok();
            return;
        }
        let before = evaluator.ledger.steps_spent();
        run_test(evaluator, instance);
        let Evaluator { body, ledger, .. } = evaluator;
        let may_recur =
            instance.scope.is_some() && !body.is_steered && ledger.findings().is_empty();
        self.0 = may_recur.then(|| Recording {
            declaration: instance.declaration,
            body: body.clone(),
            steps: ledger.steps_spent() - before,
        });
    }
}

//! Evaluates the `assert` statements of a declaration, once its values are final.

use super::body::Assertion;
use super::evaluator::Evaluator;
use super::vocabulary::RoleId;
use crate::diagnostic::{Finding, Level, code};

pub struct FailedAssertion {
    pub finding: Finding,
    /// The role in which the assertion stands.
    pub role: Option<RoleId>,
}

/// Returns the assertions that are false. None is tried if the declaration has lost statements.
pub fn failed_assertions(evaluator: &mut Evaluator) -> Vec<FailedAssertion> {
    if evaluator.body.has_gaps {
        return Vec::new();
    }
    let assertions = std::mem::take(&mut evaluator.body.assertions);
    assertions.into_iter().filter_map(|assertion| failure(evaluator, assertion)).collect()
}

fn failure<'p>(
    evaluator: &mut Evaluator<'p>,
    Assertion { condition, message, site }: Assertion<'p>,
) -> Option<FailedAssertion> {
    evaluator.references.evidence = Some(Vec::new());
    let verdict = evaluator.holds(condition, site);
    let evidence = evaluator.references.evidence.take();
    let Ok(false) = verdict else { return None };
    let text = evaluator.evaluate(message, site).ok()?;
    let text = text.as_str().map_or_else(|| text.brief(), str::to_owned);
    let mut finding = Finding::new(Level::Error, code::ASSERTION_FAILED, condition.span, text);
    finding.kind("false").label("this is false");
    for (name, node) in evidence.iter().flatten().take(8) {
        finding.involving(&node.origin, &format!("{name} is {}", node.value.brief()));
    }
    Some(FailedAssertion { finding, role: site.role })
}

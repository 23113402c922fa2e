//! The fields of a function's cases, as the params of its suite.

use crate::change::import::line::{Effect, SpecLine};
use crate::plan::ParamKind;
use crate::value::Value;

/// Returns a field's statement in the suite, and its statement in each test that needs one.
/// `values` has the field's value in each case.
pub fn statements(field: &str, values: &[&Value]) -> (SpecLine, Vec<Option<SpecLine>>) {
    let path = ["params", field];
    let has_nulls = values.iter().any(|value| value.is_null());
    let (declaration, default) = match (kind(values), usual(values)) {
        (Some(_), Some(usual)) => (SpecLine::set(&path, usual), Some(usual)),
        (Some(kind), None) if !has_nulls => {
            (SpecLine::new(&path, Effect::Require(kind.name())), None)
        }
        _ => (SpecLine::set(&path, Value::Null), Some(&Value::Null)),
    };
    let own = |value: &&Value| (default != Some(*value)).then(|| SpecLine::set(&path, value));
    (declaration, values.iter().map(own).collect())
}

/// The one type of all the values but `None`.
fn kind(values: &[&Value]) -> Option<ParamKind> {
    let kinds = values.iter().filter(|it| !it.is_null()).map(|it| ParamKind::of(it));
    let either = |a, b| match (a?, b?) {
        (ParamKind::Int, ParamKind::Float) | (ParamKind::Float, ParamKind::Int) => {
            Some(ParamKind::Float)
        }
        (a, b) => (a == b).then_some(a),
    };
    kinds.reduce(either)?
}

/// The value that several cases, and at least two in three, have. Fewer may agree by chance.
fn usual<'a>(values: &[&'a Value]) -> Option<&'a Value> {
    const MOST_TRIED: usize = 8;
    let is_usual = |value: &&Value| {
        let count = values.iter().filter(|other| *other == value).count();
        count > 1 && 3 * count >= 2 * values.len()
    };
    values.iter().copied().take(MOST_TRIED).find(is_usual)
}

//! The interpreter's values as the plan's.

use super::value::{PathRoot, PyInstance, PyValue};
use crate::plan::{Mark, Marks};
use crate::text::Span;
use crate::value::{self as plan, Key, Map, Node, Origin, Written};

/// This many levels hold a case's fields, and the lists and dicts in them.
const DEPTH: usize = 3;
const MOST_ITEMS: usize = 64;

/// Converts a value. `span` is the place of any part that has none of its own.
pub fn node(value: PyValue, span: Span) -> Node {
    node_within(value, span, DEPTH)
}

fn node_within(value: PyValue, span: Span, depth: usize) -> Node {
    let map = |pairs: &mut dyn Iterator<Item = (Option<&str>, PyValue)>, span| {
        let entry = |(key, value)| Some((Key::from(key?), node_within(value, span, depth - 1)));
        pairs.map(entry).collect::<Option<Map>>().map_or(plan::Value::Unknown, Into::into)
    };
    let is_small = |count: usize| depth > 0 && count <= MOST_ITEMS;
    let (value, span) = match value {
        PyValue::None => (plan::Value::Null, span),
        PyValue::Bool(flag) => (flag.into(), span),
        PyValue::Int(number) => (number.into(), span),
        PyValue::Float(number) => (plan::Value::Float(number), span),
        PyValue::Str(text, span) => (text.into(), span),
        PyValue::Sequence(sequence)
            if let Some(items) = sequence.known_items().filter(|items| is_small(items.len())) =>
        {
            let items = items.iter().map(|&item| node_within(item, span, depth - 1));
            (plan::Value::list(items.collect()), span)
        }
        PyValue::Dict(dict)
            if is_small(dict.entries.borrow().len())
                && let Some(pairs) = dict.pairs() =>
        {
            (map(&mut pairs.into_iter().map(|(key, value)| (key.as_str(), value)), span), span)
        }
        PyValue::Instance(PyInstance { fields, span, is_forgotten, .. })
            if is_small(fields.borrow().len()) && !is_forgotten.get() =>
        {
            let fields = fields.borrow();
            (map(&mut fields.iter().map(|(&name, &value)| (Some(name), value)), *span), *span)
        }
        _ => (plan::Value::Unknown, span),
    };
    Node::new(value, Origin::new(span, Written::AsExpression))
}

/// Returns the marks among `values` that say where and how a test runs. A value that is no mark
/// counts as a gap.
pub fn marks(values: &[PyValue]) -> Marks {
    let mut marks = Marks::default();
    for value in values {
        match value {
            PyValue::Mark(mark) if ["parametrize", "usefixtures"].contains(&mark.name) => {}
            PyValue::Mark(mark) => {
                let argument = mark.arguments.all().next().map(|it| node(it, mark.span).value);
                marks.known.push(Mark { span: Some(mark.span), ..Mark::new(mark.name, argument) });
            }
            _ => marks.has_gaps = true,
        }
    }
    marks
}

/// Returns a model's folder as a path from the root of the models.
pub fn model(folder: PyValue, span: Span) -> Option<Node> {
    match folder {
        PyValue::Path(PathRoot::Models, rest, span) => {
            Some(node(PyValue::Str(rest.trim_matches('/'), span), span))
        }
        PyValue::Str(..) => Some(node(folder, span)),
        _ => None,
    }
}

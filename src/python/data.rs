//! The interpreter's values as the plan's.

use super::value::{PathRoot, PyValue, SequenceKind};
use crate::plan::{Mark, Marks};
use crate::text::Span;
use crate::value::{self as plan, Key, Map, Node, Origin, Written};

/// Converts a parameter of a case. `span` is the place of any part that has none of its own.
pub fn node(value: PyValue, span: Span) -> Node {
    Conversion { is_option: false, items_left: 256 }.node(value, span, 0)
}

/// Converts a value as the engine gets it, under a key at `span`.
pub fn option(value: PyValue, span: Span) -> Node {
    Conversion { is_option: true, items_left: 4096 }.node(value, span, 0)
}

/// An object may hold itself, so the depth and the items are bounded.
struct Conversion {
    is_option: bool,
    items_left: usize,
}

impl Conversion {
    const DEPTH: usize = 8;

    fn node(&mut self, value: PyValue, key: Span, depth: usize) -> Node {
        let span = match value {
            PyValue::Str(_, own) | PyValue::Path(_, _, own) => own,
            PyValue::Instance(instance) => instance.span,
            _ => key,
        };
        let value = self.value(value, span, depth).unwrap_or(plan::Value::Unknown);
        Node::new(value, Origin::keyed(key, span, Written::AsExpression))
    }

    fn value(&mut self, value: PyValue, span: Span, depth: usize) -> Option<plan::Value> {
        Some(match value {
            PyValue::None => plan::Value::Null,
            PyValue::Bool(flag) => flag.into(),
            PyValue::Int(number) => number.into(),
            PyValue::Float(number) => plan::Value::Float(number),
            PyValue::Str(text, _) => text.into(),
            PyValue::Path(PathRoot::Models, rest, _) if self.is_option => {
                rest.trim_matches('/').into()
            }
            PyValue::External(path) => enum_value(path)?.into(),
            PyValue::Sequence(list) if !self.is_option || list.kind != SequenceKind::Set => {
                let items = list.known_items()?;
                self.spend(items.len(), depth)?;
                plan::Value::list(items.iter().map(|&it| self.node(it, span, depth + 1)).collect())
            }
            PyValue::Dict(dict) | PyValue::Config(dict) => self.map(dict.pairs()?, depth)?,
            PyValue::Instance(object) if !self.is_option && !object.is_forgotten.get() => {
                let fields = object.fields.borrow();
                self.map(
                    fields.iter().map(|(name, &it)| (PyValue::Str(name, span), it)).collect(),
                    depth,
                )?
            }
            _ => return None,
        })
    }

    fn map(&mut self, pairs: Vec<(PyValue, PyValue)>, depth: usize) -> Option<plan::Value> {
        self.spend(pairs.len(), depth)?;
        let entry = |(key, value)| {
            let PyValue::Str(name, span) = key else { return None };
            Some((Key::from(name), self.node(value, span, depth + 1)))
        };
        pairs.into_iter().map(entry).collect::<Option<Map>>().map(Into::into)
    }

    fn spend(&mut self, items: usize, depth: usize) -> Option<()> {
        self.items_left = self.items_left.checked_sub(items).filter(|_| depth < Self::DEPTH)?;
        Some(())
    }
}

/// The members of these enums of the engine have their names as their values.
fn enum_value(path: &str) -> Option<&str> {
    let (class, member) = path.strip_prefix("tensorrt_llm.")?.rsplit_once('.')?;
    let classes = ["QuantAlgo", "CapacitySchedulerPolicy", "ContextChunkingPolicy"];
    classes.iter().any(|name| class.ends_with(name)).then_some(member)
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

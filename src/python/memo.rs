//! Remembers the dicts that are written out in functions.
//!
//! Every case calls the function that holds the config map. To evaluate the map each time would
//! cost the number of cases times that of its entries.

use std::rc::Rc;

use ruff_python_ast::{Expr, ExprDict};
use rustc_hash::FxHashMap;

use super::value::{Dict, DictEntries, Names, Namespace, PyValue};

/// The last result of each display, by its address.
#[derive(Default)]
pub struct Memo<'a>(FxHashMap<*const ExprDict, Made<'a>>);

pub struct Made<'a> {
    /// The names that the entries depend on, with the values that they had.
    pub inputs: Names<'a>,
    pub entries: Rc<DictEntries<'a>>,
}

impl<'a> Memo<'a> {
    /// Returns what `display` gave before, if it must give the same in `scope`.
    pub fn recall(&self, display: &ExprDict, scope: &'a Namespace<'a>) -> Option<&Made<'a>> {
        let holds =
            |(name, &then): (&&str, _)| scope.lookup(name).is_some_and(|now| is_same(now, then));
        self.0.get(&std::ptr::from_ref(display)).filter(|made| made.inputs.iter().all(holds))
    }

    /// Remembers `dict`, if its display only puts together values that cannot change.
    pub fn note(&mut self, display: &'a ExprDict, scope: &'a Namespace<'a>, dict: &Dict<'a>) {
        let mut inputs = Names::default();
        let mut parts = display.items.iter().flat_map(|it| [it.key.as_ref(), Some(&it.value)]);
        let is_plain = parts.try_for_each(|part| add_inputs(part?, scope, &mut inputs)).is_some();
        if is_plain && !dict.is_forgotten.get() {
            self.0.insert(display, Made { inputs, entries: dict.entries.borrow().clone() });
        }
    }
}

/// Adds the names that `part` reads. Returns `None` if it holds more than literals and names.
fn add_inputs<'a>(part: &'a Expr, scope: &'a Namespace<'a>, inputs: &mut Names<'a>) -> Option<()> {
    match part {
        Expr::StringLiteral(_) | Expr::NumberLiteral(_) => Some(()),
        Expr::Name(name) => {
            inputs.insert(&name.id, scope.lookup(&name.id)?);
            Some(())
        }
        Expr::Tuple(tuple) => tuple.iter().try_for_each(|item| add_inputs(item, scope, inputs)),
        Expr::FString(text) => {
            let mut fields = text.value.elements().filter_map(|it| it.as_interpolation());
            fields.try_for_each(|field| {
                field.format_spec.is_none().then(|| add_inputs(&field.expression, scope, inputs))?
            })
        }
        _ => None,
    }
}

/// Whether two values are surely the same. Objects never are, as they may have changed.
fn is_same(left: PyValue, right: PyValue) -> bool {
    match (left, right) {
        (PyValue::Unknown, PyValue::Unknown) => true,
        (PyValue::Int(left), PyValue::Int(right)) => left == right,
        (PyValue::Str(left, here), PyValue::Str(right, there)) => (left, here) == (right, there),
        (PyValue::Path(from, left, here), PyValue::Path(root, right, there)) => {
            (from, left, here) == (root, right, there)
        }
        _ => false,
    }
}

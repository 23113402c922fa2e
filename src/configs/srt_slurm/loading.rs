//! What `srtctl` makes of a recipe's keys and values when it loads them.

use super::recipe::Recipe;
use crate::engine::BUILT_IN;
use crate::engine::conversion::{Converted, to_int};
use crate::engine::options::{OptionInfo, Table, Type};
use crate::plan::Test;
use crate::value::Value;
use crate::words::nearest_within;

impl Recipe<'_> {
    /// The keys that tcc knows of this schema.
    pub fn sections(self) -> &'static Table {
        (self.schema.format().sections)(&BUILT_IN)
    }

    /// What `srtctl` makes of a scalar that is not of its key's type.
    pub fn converted(value: &Value, option: &OptionInfo) -> Option<Converted> {
        let types = &option.facts.types;
        match value {
            Value::Bool(_) => None,
            _ if types.has(Type::Int) => whole_number(value).map(Converted::Int),
            _ => Converted::of(value, types),
        }
    }

    /// The key of `known` that an unknown one evidently misspells. A wider miss may be a new key.
    pub fn meant_by<'t>(key: &str, known: &'t Table) -> Option<&'t str> {
        nearest_within(key, known.iter().map(OptionInfo::name), 1 + key.len() / 16)
            .filter(|_| known.get(key).is_none())
    }

    /// Whether `path` has no value, and no misspelling or wrong type on the way is to blame.
    pub fn lacks(self, path: &str) -> bool {
        let (mut map, mut known) = (self.document, self.sections());
        for key in path.split('.') {
            let Some((node, option)) = map.get(key).zip(known.get(key)) else {
                return map.iter().all(|(it, _)| Self::meant_by(it.as_str(), known) != Some(key));
            };
            let Some(inner) = node.value.as_map() else {
                return node.value.is_null() && option.facts.types.has(Type::Null);
            };
            (map, known) = (inner, &option.children);
        }
        false
    }

    /// Whether another launcher completes the test's recipe, so that what it lacks proves nothing.
    pub fn is_fragment(self, test: &Test) -> bool {
        let mut placeholders = test.launcher_file.iter().flat_map(|file| &file.placeholders);
        // A variant that deletes the model of its family has left it to nobody.
        let had_model = test.document().is_some_and(|it| it.file.root.at("base.model").is_some());
        self.node("model").is_none() && !had_model || placeholders.any(|it| it.starts_with('@'))
    }
}

/// What Python's `int` makes of a value, as `srtctl` calls it: on anything but a bool.
pub fn whole_number(value: &Value) -> Option<i64> {
    match value {
        Value::Float(float) => float.is_finite().then_some(*float as i64),
        Value::Str(text) if text.contains('.') => None,
        Value::Bool(_) => None,
        _ => to_int(value),
    }
}

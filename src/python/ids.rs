//! pytest's rules for the text in the brackets of a node ID.

use rustc_hash::FxHashMap;

use super::format::{self, push_printable};
use super::value::{Flavour, PyValue};

/// From 9.2, pytest numbers a longer text, as it does an object. Before, it printed it.
const LONGEST_TEXT: usize = 100;

/// What pytest makes of one value.
pub enum Printed {
    As(String),
    /// The ID is the argument's name and the row's number.
    Numbered,
    Unknown,
}

/// Prints a value that is given as an ID, or that a function for IDs returns.
pub fn explicit(value: PyValue) -> Printed {
    let text = match value {
        PyValue::Str(text, _) => Some(format::escaped(text)),
        PyValue::Bytes(bytes) => Some(bytes.iter().fold(String::new(), |mut out, &byte| {
            push_printable(byte.into(), &mut out);
            out
        })),
        PyValue::None | PyValue::Bool(_) | PyValue::Int(_) | PyValue::Float(_) => {
            format::plain(value)
        }
        PyValue::Instance(member) if member.flavour() == Flavour::Enum => format::plain(value),
        PyValue::Instance(instance) if instance.fields.borrow().contains_key("__name__") => None,
        PyValue::Sequence(_) | PyValue::Dict(_) | PyValue::Config(_) => return Printed::Numbered,
        PyValue::Instance(_) | PyValue::Opaque => return Printed::Numbered,
        other => other.name().map(Into::into),
    };
    text.map_or(Printed::Unknown, Printed::As)
}

/// Prints a parameter's own value.
pub fn automatic(value: PyValue) -> Printed {
    match value {
        PyValue::Str(text, _) if text.chars().nth(LONGEST_TEXT).is_some() => Printed::Unknown,
        PyValue::Bytes(bytes) if bytes.len() > LONGEST_TEXT => Printed::Unknown,
        other => explicit(other),
    }
}

/// Numbers the IDs that occur twice: `a`, `a` become `a0`, `a1`, and `b1`, `b1` become `b1_0`, `b1_1`.
pub fn make_unique(ids: &mut [String]) {
    let mut present: FxHashMap<String, usize> = FxHashMap::default();
    ids.iter().for_each(|id| *present.entry(id.clone()).or_default() += 1);
    let mut next_numbers: FxHashMap<_, _> =
        present.iter().filter(|&(_, &count)| count > 1).map(|(id, _)| (id.clone(), 0)).collect();
    for id in ids {
        let Some(number) = next_numbers.get_mut(id) else { continue };
        let gap = if id.ends_with(|last: char| last.is_ascii_digit()) { "_" } else { "" };
        let new = loop {
            let new = format!("{id}{gap}{number}");
            *number += 1;
            if present.get(&new).is_none_or(|&count| count == 0) {
                break new;
            }
        };
        present.entry(std::mem::replace(id, new.clone())).and_modify(|count| *count -= 1);
        *present.entry(new).or_default() += 1;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn doubles_get_numbers_that_nothing_else_has() {
        let mut ids = ["a", "a", "a0", "b1", "b1", "c"].map(String::from);
        make_unique(&mut ids);
        assert_eq!(ids, ["a1", "a2", "a0", "b1_0", "b1_1", "c"]);
    }
}

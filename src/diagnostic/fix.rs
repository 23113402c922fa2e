//! The cure of a finding, as a change of data. `configs::text_edits` turns it into text.

use itertools::Itertools;

use crate::text::{FileId, Span};
use crate::value::{Node, Text, Value};

#[derive(Clone, Debug)]
pub enum Fix {
    /// Changes to options, which are made together or not at all.
    Options(Vec<OptionChange>),
    /// Puts the lines of a waives file in order.
    SortWaivers(FileId),
}

/// A fix, with the positions of the tests that it was proposed for.
#[derive(Clone, Debug)]
pub struct Proposal {
    pub fix: Fix,
    pub tests: Vec<usize>,
}

/// A change to one option, in every test that has it from one line.
#[derive(Clone, Debug)]
pub struct OptionChange {
    /// The option's dotted path.
    pub path: Text,
    /// What stands there now.
    pub node: Node,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Set(Value),
    /// Gives the value another key in the same map.
    Rename(Text),
    /// Takes the value into a map below its own, along these dotted keys.
    Move(Text),
    /// Takes the items at these ascending positions out of a list.
    RemoveItems(Vec<usize>),
}

impl Fix {
    pub fn changes(&self) -> &[OptionChange] {
        match self {
            Self::Options(changes) => changes,
            Self::SortWaivers(_) => &[],
        }
    }
}

impl From<OptionChange> for Fix {
    fn from(change: OptionChange) -> Self {
        Self::Options(vec![change])
    }
}

impl OptionChange {
    pub fn new(path: &str, node: &Node, action: Action) -> Self {
        Self { path: path.into(), node: node.clone(), action }
    }

    pub fn set(path: &str, node: &Node, value: impl Into<Value>) -> Self {
        Self::new(path, node, Action::Set(value.into()))
    }

    /// Makes a list hold `numbers`: by removing items, where that is enough.
    pub fn set_numbers(path: &str, node: &Node, numbers: &[i64]) -> Self {
        let mut wanted = numbers.iter().copied().peekable();
        let is_surplus =
            |item: &Node| wanted.next_if(|&it| item.value.as_int() == Some(it)).is_none();
        let positions =
            node.value.as_list().unwrap_or_default().iter().positions(is_surplus).collect();
        match wanted.next() {
            None => Self::new(path, node, Action::RemoveItems(positions)),
            Some(_) => Self::set(path, node, Value::list_of(numbers.iter().copied(), &node.origin)),
        }
    }

    /// Where the key or the value that it changes is written.
    pub fn place(&self) -> Span {
        match self.action {
            Action::Rename(_) | Action::Move(_) => self.node.origin.key,
            Action::Set(_) | Action::RemoveItems(_) => self.node.span(),
        }
    }
}

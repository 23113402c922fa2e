//! Tells whether an object has changed since it was read.
//!
//! The interpreter makes the items of an iterator or a view at once, while Python makes them when they
//! are used. The two agree as long as what they are made from stays the same.

use std::cell::Cell;

/// The number of times that something may have changed.
#[derive(Default)]
pub struct ChangeCount(Cell<usize>);

impl ChangeCount {
    pub fn advance(&self) {
        self.0.update(|count| count + 1);
    }
}

/// A count as it was at one time.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    changes: &'a ChangeCount,
    seen: usize,
}

impl<'a> Sighting<'a> {
    pub fn of(changes: &'a ChangeCount) -> Self {
        Self { changes, seen: changes.0.get() }
    }

    pub fn is_current(&self) -> bool {
        self.changes.0.get() == self.seen
    }
}

//! Tells whether an object has changed since it was read.
//!
//! The interpreter makes the items of an iterator or a view at once, while Python makes them when they
//! are used. The two agree as long as what they are made from stays the same.

use std::cell::Cell;

/// The number of times that something may have changed.
#[derive(Default)]
pub struct Revision(Cell<usize>);

impl Revision {
    pub fn advance(&self) {
        self.0.update(|count| count + 1);
    }
}

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    revision: &'a Revision,
    seen: usize,
}

impl<'a> Reading<'a> {
    pub fn of(revision: &'a Revision) -> Self {
        Self { revision, seen: revision.0.get() }
    }

    pub fn is_current(&self) -> bool {
        self.revision.0.get() == self.seen
    }
}

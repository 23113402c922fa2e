//! What a test's body changes, so that it can be taken back.
//!
//! Each case starts from the module as it was imported, as if it ran alone. A branch that may not run
//! is followed too, and then all that it has changed becomes unknown.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::interpreter::{Interpreter, Stop};
use super::operators;
use super::value::{Dict, DictKey, Names, PyValue, Sequence};

type DictEntry<'a> = (PyValue<'a>, PyValue<'a>);

/// A part of an object as it was before one change.
pub enum Undo<'a> {
    /// The flag was not set.
    Flag(&'a Cell<bool>),
    Length(&'a Sequence<'a>, usize),
    Entry(&'a Dict<'a>, DictKey<'a>, Option<DictEntry<'a>>),
    /// The entry stood at this position.
    Removed(&'a Dict<'a>, usize, DictKey<'a>, DictEntry<'a>),
    Attribute(&'a RefCell<Names<'a>>, &'a str, Option<PyValue<'a>>),
}

impl<'a> Dict<'a> {
    /// Returns `None` if the key is not known. A text takes the place of the one that it equals, so
    /// that the key says where the value was given.
    pub fn insert(&'a self, key: PyValue<'a>, value: PyValue<'a>) -> Option<Undo<'a>> {
        let (hashed, mut entries) = (operators::key(key)?, self.entries.borrow_mut());
        let old = entries.get(&hashed).copied();
        let key = old.filter(|_| key.as_str().is_none()).map_or(key, |(first, _)| first);
        Rc::make_mut(&mut entries).insert(hashed.clone(), (key, value));
        Some(Undo::Entry(self, hashed, old))
    }
}

impl<'a> Undo<'a> {
    /// Takes the change back, and returns the values that it had brought.
    fn restore(&self) -> Vec<PyValue<'a>> {
        match *self {
            Self::Flag(flag) => {
                flag.set(false);
                Vec::new()
            }
            Self::Length(list, length) => list.items.borrow_mut().split_off(length),
            Self::Entry(dict, ref key, old) => {
                let mut entries = dict.entries.borrow_mut();
                let new = match old {
                    Some(old) => Rc::make_mut(&mut entries).insert(key.clone(), old),
                    None => Rc::make_mut(&mut entries).shift_remove(key),
                };
                new.map(|(_, value)| value).into_iter().collect()
            }
            Self::Removed(dict, position, ref key, old) => {
                let mut entries = dict.entries.borrow_mut();
                Rc::make_mut(&mut entries).shift_insert(position, key.clone(), old);
                Vec::new()
            }
            Self::Attribute(names, name, old) => Vec::from_iter(match old {
                Some(old) => names.borrow_mut().insert(name, old),
                None => names.borrow_mut().shift_remove(name),
            }),
        }
    }
}

impl<'a> Interpreter<'a> {
    pub fn record(&mut self, former: Undo<'a>) {
        if self.trace.is_some() {
            self.journal.push(former);
        }
    }

    /// Returns whether the flag was not set before.
    pub fn raise(&mut self, flag: &'a Cell<bool>) -> bool {
        let is_new = !flag.replace(true);
        if is_new {
            self.record(Undo::Flag(flag));
        }
        is_new
    }

    pub fn store(&mut self, names: &'a RefCell<Names<'a>>, name: &'a str, value: PyValue<'a>) {
        let old = names.borrow_mut().insert(name, value);
        self.record(Undo::Attribute(names, name, old));
    }

    /// Takes a known key out of a dict.
    pub fn remove(&mut self, dict: &'a Dict<'a>, key: PyValue<'a>) -> Result<(), Stop> {
        self.charge(dict.entries.borrow().len() / 8)?;
        dict.changes.advance();
        let take = |key| Rc::make_mut(&mut dict.entries.borrow_mut()).shift_remove_full(&key);
        if let Some((position, key, old)) = operators::key(key).and_then(take) {
            self.record(Undo::Removed(dict, position, key, old));
        }
        Ok(())
    }

    pub fn note_made(&self, object: PyValue<'a>) {
        self.scratch.borrow_mut().extend(self.trace.is_some().then_some(object));
    }

    /// Takes a whole case back. The arenas keep its objects, but not what those hold.
    pub fn reset(&mut self) {
        self.undo(0);
        let empty = Rc::default();
        for object in self.scratch.get_mut().drain(..) {
            match object {
                PyValue::Module(scope) => drop(scope.names.take()),
                PyValue::Dict(dict) if !dict.is_config_map.get() => {
                    dict.entries.borrow_mut().clone_from(&empty)
                }
                _ => {}
            }
        }
    }

    /// Takes back all changes since the journal had this length.
    pub fn undo(&mut self, since: usize) {
        self.journal.drain(since..).rev().for_each(|former| drop(former.restore()));
    }

    /// The changes since the journal had this length may have happened or not. So each place that
    /// they touched becomes unknown, with all that it held either way.
    pub fn blur(&mut self, since: usize) {
        let changes = self.journal.split_off(since);
        let mut lost: Vec<_> = changes.iter().rev().flat_map(Undo::restore).collect();
        for former in changes {
            match former {
                Undo::Flag(flag) => drop(self.raise(flag)),
                Undo::Length(list, _) => lost.push(PyValue::Sequence(list)),
                Undo::Entry(dict, _, Some((key, old))) => {
                    lost.push(old);
                    self.put(dict, key, PyValue::Unknown);
                }
                // A config class has all its fields, whether they were given or not.
                Undo::Entry(dict, DictKey::Str(name), None) if let Some(span) = dict.config => {
                    self.put(dict, PyValue::Str(name, span), PyValue::Unknown);
                }
                Undo::Entry(dict, ..) | Undo::Removed(dict, ..) => lost.push(PyValue::Dict(dict)),
                Undo::Attribute(names, name, old) => {
                    lost.extend(old);
                    self.store(names, name, PyValue::Unknown);
                }
            }
        }
        self.forget(lost);
    }
}

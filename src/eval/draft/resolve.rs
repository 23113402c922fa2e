//! Turns the draft into values, evaluating each setting when it is first needed.

use std::sync::Arc;

use super::{Base, ROOT, SettingId, Slot, Source, Table, TableId};
use crate::diagnostic::Finding;
use crate::eval::budget::cost;
use crate::eval::machine::{Failed, Lazy, Machine, Outcome, Waiting};
use crate::value::{Change, Entries, Map, Node, NotAMap, Origin, Patch, Value};

impl<'p> Machine<'p> {
    fn force(&mut self, id: SettingId) -> Outcome<Node> {
        let setting = &mut self.draft.settings[id];
        let value = match &setting.value {
            Lazy::Done(value) => value.clone(),
            &Lazy::Waiting(position) => Err(self.cycle(position)),
            Lazy::Untouched => match setting.source {
                source if let Some(scalar) = source.scalar() => Ok(scalar.clone()),
                source => {
                    setting.value = Lazy::Waiting(self.waiting.len());
                    let waiting =
                        Waiting { name: setting.key, span: setting.origin.span, is_setting: true };
                    let value = self.waiting_for(waiting, |machine| machine.compute(source));
                    self.draft.settings[id].value = Lazy::Done(value.clone());
                    value
                }
            },
        };
        Ok(Node { value: value?, origin: self.draft.settings[id].origin.clone() })
    }

    fn compute(&mut self, source: Source<'p>) -> Outcome<Value> {
        match source {
            Source::Expression { expression, place, keeps_declared } => {
                let value = self.evaluate(expression, place)?;
                // A shared value is still written out for each test.
                self.spend(u64::from(value.extent().size) / 4, expression.span)?;
                if keeps_declared { Ok(value) } else { self.plain(value, expression.span) }
            }
            // A missing or malformed model is reported with the test's keys.
            Source::ModelPath => {
                let model = self.lookup(&["model"])?.ok_or(Failed)?;
                model.value.as_text().cloned().map(Value::Str).ok_or(Failed)
            }
            Source::Given => Err(Failed),
        }
    }

    /// What stands at `path` from the root in the end. Only what is needed for that is evaluated.
    pub fn lookup(&mut self, path: &[&str]) -> Outcome<Option<Node>> {
        let mut table = ROOT;
        // The nearest `=` above, and how much of the path leads to it.
        let mut base = None;
        for (depth, key) in path.iter().enumerate() {
            match self.draft.tables[table].entries.get(key) {
                Some(&Slot::Setting(setting)) => {
                    return descend(self.force(setting)?, &path[depth + 1..]);
                }
                Some(Slot::Removed) => return Ok(None),
                None => {
                    return base.map_or(Ok(None), |(setting, from)| {
                        descend(self.force(setting)?, &path[from..])
                    });
                }
                Some(&Slot::Table(inner)) => table = inner,
            }
            match self.draft.tables[table].base {
                Base::Empty => base = None,
                Base::Setting(setting) => base = Some((setting, depth + 1)),
                Base::Outer => {}
            }
        }
        let node = match base.filter(|_| self.draft.tables[table].base == Base::Outer) {
            Some((setting, from)) => {
                let under = descend(self.force(setting)?, &path[from..])?;
                self.lay_over(table, under)
            }
            None => self.resolve(Slot::Table(table)),
        };
        // The error is reported; a reader must not go on with part of the map.
        if node.as_ref().is_some_and(|node| node.value.extent().has_unknown) {
            Err(Failed)
        } else {
            Ok(node)
        }
    }

    /// All root keys but those in `except`, with [`Value::Unknown`] where evaluation failed.
    pub fn resolve_root(&mut self, except: &[&str]) -> Map {
        self.run.is_final = true;
        let mut entries = Entries::with_capacity(self.draft.tables[ROOT].entries.len());
        for position in 0..self.draft.tables[ROOT].entries.len() {
            let (key, slot) = self.draft.tables[ROOT].entries[position];
            if let Some(node) =
                (!except.contains(&key.as_str())).then(|| self.resolve(slot)).flatten()
            {
                entries.push(key, node);
            }
        }
        entries.into()
    }

    /// The statements under one of [`PATCHES`], with where they begin.
    pub fn resolve_patch(&mut self, key: &str) -> Option<(Patch, Origin)> {
        let &Slot::Table(table) = self.draft.tables[ROOT].entries.get(key)? else { return None };
        Some((self.patch(table), self.draft.tables[table].origin.clone()))
    }

    fn resolve(&mut self, slot: Slot) -> Option<Node> {
        let table = match slot {
            Slot::Removed => return None,
            Slot::Setting(id) => {
                let unknown = |machine: &Self| {
                    Node::new(Value::Unknown, machine.draft.settings[id].origin.clone())
                };
                return Some(self.force(id).unwrap_or_else(|Failed| unknown(self)));
            }
            Slot::Table(table) => table,
        };
        if let Base::Setting(base) = self.draft.tables[table].base {
            let under = self.resolve(Slot::Setting(base));
            return self.lay_over(table, under);
        }
        let origin = self.draft.tables[table].origin.clone();
        let length = self.draft.tables[table].entries.len();
        let built = self.nested(origin.span, |machine| {
            machine.spend(length as u64 * cost::ELEMENT, origin.span)?;
            let map = machine.shared_map(table);
            machine.within_limits(map, origin.span)
        });
        Some(Node::new(built.unwrap_or(Value::Unknown), origin))
    }

    /// The map of `table`: the one that the last test had here, if it is the same in every way.
    fn shared_map(&mut self, table: TableId) -> Value {
        let Table { origin, entries, .. } = &self.draft.tables[table];
        // The tables of defaults have the origin of their test, which differs from the last one's.
        let identity = (if origin.is_default() { 0 } else { origin.identity() }, table);
        let length = entries.len();
        let last = self.cache.maps.get(&identity).cloned();
        let theirs = last.as_deref().unwrap_or(Map::EMPTY);
        // Nothing is built for as long as the entries are the first `agreed` of theirs.
        let (mut agreed, mut own) = (0, None);
        let start = |agreed: usize| {
            let mut entries = Entries::with_capacity(length);
            theirs[..agreed].iter().for_each(|(key, node)| entries.push(*key, node.clone()));
            entries
        };
        for position in 0..length {
            let (key, slot) = self.draft.tables[table].entries[position];
            let expected =
                theirs[agreed..].first().filter(|(theirs, _)| own.is_none() && *theirs == key);
            if expected.is_some_and(|(_, node)| self.draft.surely_gives(slot, node)) {
                agreed += 1;
            } else if let Some(node) = self.resolve(slot) {
                match expected {
                    Some((_, expected)) if expected.is_identical(&node) => agreed += 1,
                    _ => own.get_or_insert_with(|| start(agreed)).push(key, node),
                }
            }
        }
        Value::Map(match &last {
            Some(last) if own.is_none() && last.len() == agreed => last.clone(),
            _ => {
                let map = Arc::new(Map::from(own.unwrap_or_else(|| start(agreed))));
                self.cache.maps.insert(identity, map.clone());
                map
            }
        })
    }

    fn lay_over(&mut self, table: TableId, under: Option<Node>) -> Option<Node> {
        let origin = self.draft.tables[table].origin.clone();
        let laid = self.nested(origin.span, |machine| {
            let size = under.as_ref().map_or(0, |node| node.value.extent().size);
            machine.spend(u64::from(size), origin.span)?;
            let change = machine.change_within(table);
            change.apply(under.as_ref()).map_err(|error| machine.not_a_map(&error))
        });
        laid.unwrap_or_else(|Failed| Some(Node::new(Value::Unknown, origin)))
    }

    pub fn not_a_map(&mut self, error: &NotAMap) -> Failed {
        self.findings.0.push(Finding::from(error));
        Failed
    }

    fn change_within(&mut self, table: TableId) -> Change {
        let Table { starts, ref origin, .. } = self.draft.tables[table];
        Change::Within { starts, origin: origin.clone(), patch: self.patch(table) }
    }

    fn patch(&mut self, table: TableId) -> Patch {
        let slots = self.draft.tables[table].entries.to_vec();
        let changes = slots.into_iter().map(|(key, slot)| match slot {
            Slot::Table(inner) if self.draft.tables[inner].base == Base::Outer => {
                (key, self.change_within(inner))
            }
            _ => (key, self.resolve(slot).map_or(Change::Remove, Change::Set)),
        });
        Patch(changes.collect())
    }
}

fn descend(mut node: Node, path: &[&str]) -> Outcome<Option<Node>> {
    for key in path {
        match node.value.as_map().and_then(|map| map.get(key)) {
            Some(inner) => node = inner.clone(),
            None => return Ok(None),
        }
    }
    Ok(Some(node))
}

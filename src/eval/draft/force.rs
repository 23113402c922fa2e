//! Turns the draft into values, evaluating each setting when it is first needed.

use std::sync::Arc;

use super::tree::{
    DraftSection, DraftSlot, Earlier, ROOT, SectionId, SettingId, Underlay, ValueSource,
};
use crate::eval::addition;
use crate::eval::body::Phase;
use crate::eval::budget::cost;
use crate::eval::evaluator::Evaluator;
use crate::eval::outcome::{Failed, Outcome};
use crate::eval::pending::{Lazy, Waiting};
use crate::eval::scopes::Site;
use crate::eval::values::{plain, within_limits};
use crate::syntax::ast::Expression;
use crate::value::{Change, Entries, Map, Node, Origin, Patch, Value};

impl<'p> Evaluator<'p> {
    fn force(&mut self, id: SettingId) -> Outcome<Node> {
        let position = self.pending.links.len();
        let setting = &mut self.draft.settings[id];
        let value = match &setting.value {
            Lazy::Done(value) => value.clone(),
            &Lazy::Waiting(position) => Err(self.pending.cycle(position, &mut self.ledger)),
            Lazy::Untouched => match setting.source {
                source if let Some(scalar) = source.scalar() => Ok(scalar.clone()),
                source => {
                    setting.value = Lazy::Waiting(position);
                    let waiting =
                        Waiting { name: setting.key, span: setting.origin.span, is_setting: true };
                    let value = self.waiting_for(waiting, |this| this.compute(source));
                    self.draft.settings[id].value = Lazy::Done(value.clone());
                    value
                }
            },
        };
        Ok(Node { value: value?, origin: self.draft.settings[id].origin.clone() })
    }

    fn compute(&mut self, source: ValueSource<'p>) -> Outcome<Value> {
        match source {
            ValueSource::Expression { expression, site, keeps_declared } => {
                self.setting(expression, site, keeps_declared)
            }
            ValueSource::Addition(position) => self.sum(position),
            // If that key is missing or malformed, it is reported with the test's keys.
            ValueSource::TextOf(root) => {
                let node = self.lookup(&[root.as_str()])?.ok_or(Failed)?;
                node.value.as_text().cloned().map(Value::Str).ok_or(Failed)
            }
            ValueSource::Given => Err(Failed),
        }
    }

    fn setting(
        &mut self,
        expression: &'p Expression,
        site: Site,
        keeps_declared: bool,
    ) -> Outcome<Value> {
        let value = self.evaluate(expression, site)?;
        // A shared value is still written out for each test.
        self.ledger.spend(u64::from(value.extent().size) / 4, expression.span)?;
        if keeps_declared { Ok(value) } else { plain(&mut self.ledger, value, expression.span) }
    }

    /// Returns the list that the `+=` at this position of the draft leaves.
    fn sum(&mut self, position: usize) -> Outcome<Value> {
        let (addition, vocabulary) =
            (self.draft.additions[position].clone(), self.program.vocabulary);
        let keeps_declared = addition.is_root && vocabulary.holds_declared.contains(&addition.key);
        let earlier = self.before_addition(position);
        let added = self.setting(addition.items, addition.site, keeps_declared)?;
        let earlier = earlier?;
        // The statement that would have set it may be the one that was lost.
        if earlier.is_none() && self.body.has_gaps {
            return Err(Failed);
        }
        addition::sum(&mut self.ledger, vocabulary, &addition, earlier.as_ref(), &added)
    }

    /// Returns the final value at `path` from the root. Only what it needs is evaluated.
    pub fn lookup(&mut self, path: &[&str]) -> Outcome<Option<Node>> {
        let mut section = ROOT;
        // The nearest `=` above, and how much of the path leads to it.
        let mut base = None;
        for (depth, key) in path.iter().enumerate() {
            match self.draft.sections[section].entries.get(key) {
                Some(&DraftSlot::Setting(setting)) => {
                    return self.inside(setting, &path[depth + 1..]);
                }
                Some(DraftSlot::Removed) => return Ok(None),
                None => {
                    let Some((setting, from)) = base else { return Ok(None) };
                    return self.inside(setting, &path[from..]);
                }
                Some(&DraftSlot::Section(inner)) => section = inner,
            }
            match self.draft.sections[section].base {
                Underlay::Empty => base = None,
                Underlay::Setting(setting) => base = Some((setting, depth + 1)),
                Underlay::Outer => {}
            }
        }
        let node = match base.filter(|_| self.draft.sections[section].base == Underlay::Outer) {
            Some((setting, from)) => {
                let under = self.inside(setting, &path[from..])?;
                self.lay_over(section, under)
            }
            None => self.resolve(DraftSlot::Section(section)),
        };
        // The error is reported; a reader must not go on with part of the map.
        let is_partial = node.as_ref().is_some_and(|node| node.value.extent().has_unknown);
        if is_partial { Err(Failed) } else { Ok(node) }
    }

    /// Returns what is at `path` inside the value of a setting.
    fn inside(&mut self, setting: SettingId, path: &[&str]) -> Outcome<Option<Node>> {
        let entry = |node: Node, key: &&str| node.value.as_map()?.get(key).cloned();
        Ok(path.iter().try_fold(self.force(setting)?, entry))
    }

    /// Returns what the key of the `+=` at this position held before it.
    fn before_addition(&mut self, position: usize) -> Outcome<Option<Node>> {
        match self.draft.additions[position].earlier.clone() {
            Earlier::Nothing => Ok(None),
            Earlier::Slot(DraftSlot::Setting(setting)) => self.force(setting).map(Some),
            Earlier::Slot(slot) => Ok(self.draft.skeleton(slot)),
            Earlier::Inside(setting, keys) => self.inside(setting, &keys),
        }
    }

    /// Returns all root keys but those in `except`, with [`Value::Unknown`] where evaluation failed.
    pub fn finish(&mut self, except: &[&str]) -> Map {
        self.draft.report_overwritten(&mut self.ledger);
        self.body.phase = Phase::Final;
        let mut entries = Entries::with_capacity(self.draft.sections[ROOT].entries.len());
        for position in 0..self.draft.sections[ROOT].entries.len() {
            let (key, slot) = self.draft.sections[ROOT].entries[position];
            if !except.contains(&key.as_str())
                && let Some(node) = self.resolve(slot)
            {
                entries.push(key, node);
            }
        }
        entries.into()
    }

    /// Returns the statements under a root key that is a patch, with where they begin.
    pub fn patch(&mut self, key: &str) -> Option<(Patch, Origin)> {
        let &DraftSlot::Section(section) = self.draft.sections[ROOT].entries.get(key)? else {
            return None;
        };
        Some((self.patch_of(section), self.draft.sections[section].origin.clone()))
    }

    fn resolve(&mut self, slot: DraftSlot) -> Option<Node> {
        let section = match slot {
            DraftSlot::Removed => return None,
            DraftSlot::Setting(id) => {
                return Some(self.force(id).unwrap_or_else(|Failed| {
                    Node::new(Value::Unknown, self.draft.settings[id].origin.clone())
                }));
            }
            DraftSlot::Section(section) => section,
        };
        if let Underlay::Setting(base) = self.draft.sections[section].base {
            let under = self.resolve(DraftSlot::Setting(base));
            return self.lay_over(section, under);
        }
        let origin = self.draft.sections[section].origin.clone();
        let length = self.draft.sections[section].entries.len();
        let built = self.nested(origin.span, |this| {
            this.ledger.spend(length as u64 * cost::ELEMENT, origin.span)?;
            let map = this.shared_map(section);
            within_limits(&mut this.ledger, map, origin.span)
        });
        Some(Node::new(built.unwrap_or(Value::Unknown), origin))
    }

    /// Returns the map of `section`. If the last test had the very same entries here, both share one map.
    fn shared_map(&mut self, section: SectionId) -> Value {
        let DraftSection { origin, entries, .. } = &self.draft.sections[section];
        // The sections of defaults have the origin of their test, which differs from the last one's.
        let identity = (if origin.is_default() { 0 } else { origin.identity() }, section);
        let length = entries.len();
        let last = self.draft.maps.get(&identity).cloned();
        let theirs = last.as_deref().unwrap_or(Map::EMPTY);
        // No map is built while the entries so far equal the first `agreed` of the last test's.
        let (mut agreed, mut own) = (0, None);
        let start = |agreed: usize| {
            let mut entries = Entries::with_capacity(length);
            theirs[..agreed].iter().for_each(|(key, node)| entries.push(*key, node.clone()));
            entries
        };
        for position in 0..length {
            let (key, slot) = self.draft.sections[section].entries[position];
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
                self.draft.maps.insert(identity, map.clone());
                map
            }
        })
    }

    fn lay_over(&mut self, section: SectionId, under: Option<Node>) -> Option<Node> {
        let origin = self.draft.sections[section].origin.clone();
        let laid = self.nested(origin.span, |this| {
            let size = under.as_ref().map_or(0, |node| node.value.extent().size);
            this.ledger.spend(u64::from(size), origin.span)?;
            let change = this.change_within(section);
            change.apply(under.as_ref()).map_err(|error| this.ledger.record(&error))
        });
        laid.unwrap_or_else(|Failed| Some(Node::new(Value::Unknown, origin)))
    }

    fn change_within(&mut self, section: SectionId) -> Change {
        let DraftSection { starts, ref origin, .. } = self.draft.sections[section];
        Change::Within { starts, origin: origin.clone(), patch: self.patch_of(section) }
    }

    fn patch_of(&mut self, section: SectionId) -> Patch {
        let slots = self.draft.sections[section].entries.to_vec();
        let changes = slots.into_iter().map(|(key, slot)| match slot {
            DraftSlot::Section(inner) if self.draft.sections[inner].base == Underlay::Outer => {
                (key, self.change_within(inner))
            }
            _ => (key, self.resolve(slot).map_or(Change::Remove, Change::Set)),
        });
        Patch(changes.collect())
    }
}

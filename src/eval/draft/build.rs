//! Sets and unsets keys of the draft, noting what that overwrites.

use rustc_hash::FxHashMap;

use super::{Base, PATCHES, ROOT, Setting, Slot, Source, Table, TableId};
use crate::diagnostic::code;
use crate::eval::machine::{Lazy, Machine, Place};
use crate::syntax::ast::Expression;
use crate::value::{Map, Node, Origin, Value, Written};

impl<'p> Machine<'p> {
    /// The table that holds the last key of the running path. `starts` creates maps on the way.
    fn enclosing_table(&mut self, starts: bool) -> Option<TableId> {
        let mut table = ROOT;
        for depth in 0..self.run.path.len() - 1 {
            let (key, span) = &self.run.path[depth];
            let Table { base, entries, .. } = &self.draft.tables[table];
            let has_base = *base != Base::Empty || depth == 0 && PATCHES.contains(&key.as_str());
            let base = match entries.find(key) {
                Some(&Slot::Table(inner)) => {
                    table = inner;
                    self.draft.tables[table].starts |= starts;
                    continue;
                }
                Some(&Slot::Setting(setting)) => Base::Setting(setting),
                None if has_base => Base::Outer,
                _ if starts => Base::Empty,
                _ => return None,
            };
            let (key, span) = (*key, *span);
            let origin = self.origin(span, span, || Written::AsExpression, None);
            let inner = self.draft.add_table(base, origin);
            self.draft.tables[table].entries.insert(key, Slot::Table(inner));
            table = inner;
            self.draft.tables[table].starts |= starts;
        }
        Some(table)
    }

    /// Sets the key at the running path.
    pub fn set(&mut self, expression: &'p Expression, place: Place) {
        let (Some(table), Some((key, key_span))) =
            (self.enclosing_table(true), self.run.path.last().cloned())
        else {
            return;
        };
        let before =
            self.draft.tables[table].entries.insert(key, Slot::Setting(self.draft.settings.len()));
        let replaced = before.and_then(|slot| self.draft.origin_of(slot).cloned());
        let written =
            || if expression.is_literal() { Written::Literally } else { Written::AsExpression };
        let origin = self.origin(key_span, expression.span, written, replaced.as_ref());
        let keeps_declared =
            table == ROOT && matches!(key.as_str(), "model" | "lists" | "drafts_for");
        let depth = self.run.frames.len() - 1;
        self.draft.settings.push(Setting {
            source: Source::Expression { expression, place, keeps_declared },
            value: Lazy::Untouched,
            key,
            origin,
            frame: (depth, self.run.frames[depth].id),
            replaced_by: None,
        });
        if let Some(slot) = before {
            self.note_replaced(slot);
            if let Some(skeleton) =
                self.draft.skeleton(slot).filter(|node| node.value.as_map().is_some())
            {
                self.discard(skeleton);
            }
        }
    }

    /// Removes the key at the running path.
    pub fn unset(&mut self) {
        let Some((key, span)) = self.run.path.last().cloned() else { return };
        let before = self
            .enclosing_table(false)
            .and_then(|table| self.draft.tables[table].entries.insert(key, Slot::Removed));
        let skeleton = before.and_then(|slot| self.draft.skeleton(slot));
        self.discard(
            skeleton.unwrap_or_else(|| {
                Node::new(Value::Unknown, Origin::new(span, Written::Literally))
            }),
        );
    }

    /// Keeps the keys of what the running path held, so that misspelt ones are still reported.
    fn discard(&mut self, mut node: Node) {
        for pair in self.run.path.windows(2).rev() {
            let map = Map::from_iter([(pair[1].0, node)]);
            node = Node::new(map, Origin::new(pair[0].1, Written::Literally));
        }
        self.draft.discarded.push((self.run.path[0].0, node));
    }

    fn note_replaced(&mut self, slot: Slot) {
        match slot {
            Slot::Setting(id) => {
                let setting = &mut self.draft.settings[id];
                let frame = self
                    .run
                    .frames
                    .get(setting.frame.0)
                    .filter(|frame| frame.id == setting.frame.1);
                if let Some(frame) = frame.filter(|_| id >= self.run.first_conditional) {
                    setting.replaced_by = Some(frame.statement);
                    self.draft.has_slips = true;
                }
            }
            Slot::Table(table) => {
                if let Base::Setting(base) = self.draft.tables[table].base {
                    self.note_replaced(Slot::Setting(base));
                }
                for position in 0..self.draft.tables[table].entries.len() {
                    self.note_replaced(self.draft.tables[table].entries[position].1);
                }
            }
            Slot::Removed => {}
        }
    }

    /// Reports each setting that one later statement of its declaration replaced in every role.
    pub fn report_overwritten(&mut self) {
        if !self.draft.has_slips {
            return;
        }
        let mut fates = FxHashMap::default();
        for setting in &self.draft.settings {
            let fate =
                fates.entry((setting.frame, setting.origin.key)).or_insert(setting.replaced_by);
            *fate = fate.filter(|_| *fate == setting.replaced_by);
        }
        let mut slips: Vec<_> =
            fates.into_iter().filter_map(|((_, first), by)| Some((by?, first))).collect();
        slips.sort_unstable();
        slips.dedup();
        for (by, first) in slips {
            self.error(
                code::OVERWRITTEN_SETTING,
                by,
                "this replaces an earlier setting of the same declaration, which then has \
                 no effect",
            )
            .related(first, "never takes effect")
            .help("remove one of them; to override a profile, put its `use` first");
        }
    }
}

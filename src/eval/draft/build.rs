//! Sets and unsets keys of the draft, noting what that overwrites.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::tree::{
    AddedItems, Draft, DraftSection, DraftSetting, DraftSlot, Earlier, ROOT, SectionId, Underlay,
    ValueSource,
};
use crate::diagnostic::code;
use crate::eval::ledger::Ledger;
use crate::eval::pending::Lazy;
use crate::eval::scopes::Site;
use crate::eval::vocabulary::Vocabulary;
use crate::syntax::ast::Expression;
use crate::text::Span;
use crate::value::{Key, Map, Node, Origin, Value, Via, Written};

/// Where the running statement stands.
pub struct DraftCursor<'p> {
    pub vocabulary: &'p Vocabulary,
    /// The keys of the blocks around the statement.
    pub path: Vec<(Key, Span)>,
    pub frames: Vec<BodyFrame>,
    /// The first setting made inside the innermost `if`.
    pub first_conditional: usize,
}

/// One running declaration, profile or other test.
pub struct BodyFrame {
    pub id: u32,
    /// The running body, by which a cycle is recognised.
    pub body: Span,
    /// The setting or `use` that the body is running.
    pub statement: Span,
    pub via: Option<Arc<Via>>,
    pub is_in_suite: bool,
}

impl DraftCursor<'_> {
    pub fn innermost_via(&self) -> Option<&Arc<Via>> {
        self.frames.last()?.via.as_ref()
    }

    pub fn is_in_suite(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.is_in_suite)
    }

    /// Returns the last key of the running path, and where it is written.
    pub fn key(&self) -> (Key, Span) {
        *self.path.last().expect("a path has a key")
    }
}

impl<'p> Draft<'p> {
    /// Returns the section that holds the last key of the running path. With `starts`, it creates
    /// the maps on the way.
    fn enclosing_section(&mut self, at: &DraftCursor, starts: bool) -> Option<SectionId> {
        let mut section = ROOT;
        for depth in 0..at.path.len() - 1 {
            let (key, span) = at.path[depth];
            let DraftSection { base, entries, .. } = &self.sections[section];
            let has_base =
                *base != Underlay::Empty || depth == 0 && at.vocabulary.patches.contains(&key);
            let base = match entries.find(&key) {
                Some(&DraftSlot::Section(inner)) => {
                    section = inner;
                    self.sections[section].starts |= starts;
                    continue;
                }
                Some(&DraftSlot::Setting(setting)) => Underlay::Setting(setting),
                None if has_base => Underlay::Outer,
                _ if starts => Underlay::Empty,
                _ => return None,
            };
            let written = || Written::AsExpression;
            let origin = self.origins.of_setting(span, span, written, None, at.innermost_via());
            let inner = self.add_section(base, origin);
            self.sections[section].entries.insert(key, DraftSlot::Section(inner));
            section = inner;
            self.sections[section].starts |= starts;
        }
        Some(section)
    }

    /// Sets the key at the running path.
    pub fn set(&mut self, at: &DraftCursor, expression: &'p Expression, site: Site) {
        let Some(section) = self.enclosing_section(at, true) else { return };
        let (key, key_span) = at.key();
        let before =
            self.sections[section].entries.insert(key, DraftSlot::Setting(self.settings.len()));
        let replaced = before.and_then(|slot| self.origin_of(slot).cloned());
        let written =
            || if expression.is_literal() { Written::Literally } else { Written::AsExpression };
        let (span, via) = (expression.span, at.innermost_via());
        let origin = self.origins.of_setting(key_span, span, written, replaced.as_ref(), via);
        let keeps_declared = section == ROOT && at.vocabulary.holds_declared.contains(&key);
        self.push(at, key, ValueSource::Expression { expression, site, keeps_declared }, origin);
        if let Some(slot) = before {
            self.note_replaced(at, slot);
            if let Some(skeleton) = self.skeleton(slot).filter(|node| node.value.as_map().is_some())
            {
                self.discard(at, skeleton);
            }
        }
    }

    /// Adds to the list at the running path.
    pub fn add(&mut self, at: &DraftCursor, items: &'p Expression, site: Site) {
        let Some(section) = self.enclosing_section(at, true) else { return };
        let (key, key_span) = at.key();
        let earlier = self.earlier(at);
        self.sections[section].entries.insert(key, DraftSlot::Setting(self.settings.len()));
        // The text is only a part of the value, so no fix may rewrite it as the whole.
        let written = || Written::AsExpression;
        let origin =
            self.origins.of_setting(key_span, items.span, written, None, at.innermost_via());
        self.push(at, key, ValueSource::Addition(self.additions.len()), origin);
        let is_root = section == ROOT;
        self.additions.push(AddedItems { key, key_span, is_root, items, site, earlier });
    }

    /// Returns what the running path holds so far.
    fn earlier(&self, at: &DraftCursor) -> Earlier {
        let keys = |from: usize| at.path[from..].iter().map(|(key, _)| key.as_str()).collect();
        let (mut section, mut base) = (ROOT, None);
        for (depth, (key, _)) in at.path.iter().enumerate() {
            match self.sections[section].entries.find(key) {
                Some(&DraftSlot::Section(inner)) if depth + 1 < at.path.len() => section = inner,
                Some(&slot) => return Earlier::Slot(slot),
                None => break,
            }
            match self.sections[section].base {
                Underlay::Empty => base = None,
                Underlay::Setting(setting) => base = Some((setting, depth + 1)),
                Underlay::Outer => {}
            }
        }
        base.map_or(Earlier::Nothing, |(setting, from)| Earlier::Inside(setting, keys(from)))
    }

    fn push(&mut self, at: &DraftCursor, key: Key, source: ValueSource<'p>, origin: Origin) {
        let depth = at.frames.len() - 1;
        let frame = (depth, at.frames[depth].id);
        let value = Lazy::Untouched;
        self.settings.push(DraftSetting { source, value, key, origin, frame, replaced_by: None });
    }

    /// Removes the key at the running path.
    pub fn unset(&mut self, at: &DraftCursor) {
        let (key, span) = at.key();
        let before = self
            .enclosing_section(at, false)
            .and_then(|section| self.sections[section].entries.insert(key, DraftSlot::Removed));
        let skeleton = before.and_then(|slot| self.skeleton(slot));
        let unknown = || Node::new(Value::Unknown, Origin::new(span, Written::Literally));
        self.discard(at, skeleton.unwrap_or_else(unknown));
    }

    /// Keeps the keys of what the running path held, so that misspelt ones are still reported.
    fn discard(&mut self, at: &DraftCursor, mut node: Node) {
        for pair in at.path.windows(2).rev() {
            let map = Map::from_iter([(pair[1].0, node)]);
            node = Node::new(map, Origin::new(pair[0].1, Written::Literally));
        }
        self.discarded.push((at.path[0].0, node));
    }

    fn note_replaced(&mut self, at: &DraftCursor, slot: DraftSlot) {
        match slot {
            DraftSlot::Setting(id) => {
                let setting = &mut self.settings[id];
                let frame =
                    at.frames.get(setting.frame.0).filter(|frame| frame.id == setting.frame.1);
                if let Some(frame) = frame.filter(|_| id >= at.first_conditional) {
                    setting.replaced_by = Some(frame.statement);
                }
            }
            DraftSlot::Section(section) => {
                if let Underlay::Setting(base) = self.sections[section].base {
                    self.note_replaced(at, DraftSlot::Setting(base));
                }
                for position in 0..self.sections[section].entries.len() {
                    self.note_replaced(at, self.sections[section].entries[position].1);
                }
            }
            DraftSlot::Removed => {}
        }
    }

    /// Reports each setting that one later statement of its declaration replaced in every role.
    pub fn report_overwritten(&self, ledger: &mut Ledger) {
        if self.settings.iter().all(|setting| setting.replaced_by.is_none()) {
            return;
        }
        let mut fates = FxHashMap::default();
        for setting in &self.settings {
            let fate =
                fates.entry((setting.frame, setting.origin.key)).or_insert(setting.replaced_by);
            *fate = fate.filter(|_| *fate == setting.replaced_by);
        }
        let mut slips: Vec<_> =
            fates.into_iter().filter_map(|((_, first), by)| Some((by?, first))).collect();
        slips.sort_unstable();
        slips.dedup();
        for (by, first) in slips {
            let message = "this replaces an earlier setting of the same declaration, which then has no effect";
            ledger
                .error(code::OVERWRITTEN_SETTING, by, message)
                .related(first, "never takes effect")
                .help("remove one of them; to override a profile, put its `use` first");
        }
    }
}

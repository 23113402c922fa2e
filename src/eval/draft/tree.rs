//! The shape of a draft.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::origins::Origins;
use crate::eval::pending::Lazy;
use crate::eval::scopes::Site;
use crate::eval::vocabulary::Seed;
use crate::syntax::ast::{Expression, ExpressionKind, Segment};
use crate::text::Span;
use crate::value::{Entries, Key, Map, Node, Origin, Value, Written};

#[derive(Default)]
pub struct Draft<'p> {
    pub(super) sections: Vec<DraftSection>,
    pub(super) settings: Vec<DraftSetting<'p>>,
    pub(super) additions: Vec<AddedItems<'p>>,
    /// Keys that no longer stand, under the root key that held them.
    pub discarded: Vec<(Key, Node)>,
    pub origins: Origins,
    /// The last map made of each section, by its origin and its number.
    pub(super) maps: FxHashMap<(usize, SectionId), Arc<Map>>,
}

pub type SectionId = usize;
pub type SettingId = usize;

pub const ROOT: SectionId = 0;

pub struct DraftSection {
    pub(super) base: Underlay,
    pub(super) entries: Entries<DraftSlot>,
    /// Whether something was set in the section. One that only removes keys creates no map.
    pub(super) starts: bool,
    pub(super) origin: Origin,
}

/// What a section's entries are laid over.
#[derive(Clone, Copy, PartialEq)]
pub enum Underlay {
    Empty,
    /// The map that an earlier `=` gave this key.
    Setting(SettingId),
    /// Whatever the enclosing section's base has at this key.
    Outer,
}

#[derive(Clone, Copy)]
pub enum DraftSlot {
    Setting(SettingId),
    Section(SectionId),
    Removed,
}

pub struct DraftSetting<'p> {
    pub(super) source: ValueSource<'p>,
    pub(super) value: Lazy,
    pub(super) key: Key,
    pub(super) origin: Origin,
    /// The depth and the number of the frame that made the setting.
    pub(super) frame: (usize, u32),
    /// The later statement of the same declaration that replaced the setting.
    pub(super) replaced_by: Option<Span>,
}

#[derive(Clone, Copy)]
pub enum ValueSource<'p> {
    /// `keeps_declared` is for the few keys that hold models and lists as such.
    Expression { expression: &'p Expression, site: Site, keeps_declared: bool },
    /// A `+=`, by its position in the draft's additions.
    Addition(usize),
    /// A default that is the text of this root key.
    TextOf(Key),
    /// Any other default; the value is there from the start.
    Given,
}

/// What a `+=` adds, and to what.
#[derive(Clone)]
pub struct AddedItems<'p> {
    pub key: Key,
    pub key_span: Span,
    pub is_root: bool,
    pub items: &'p Expression,
    pub site: Site,
    pub(super) earlier: Earlier,
}

/// What a key held when a `+=` ran.
#[derive(Clone)]
pub enum Earlier {
    Nothing,
    Slot(DraftSlot),
    /// Whatever is at this path in the map that an `=` gave.
    Inside(SettingId, Box<[&'static str]>),
}

impl<'p> ValueSource<'p> {
    /// Returns the value if it is a short scalar, as most are. Those wait for nothing and cost no steps.
    pub(super) fn scalar(self) -> Option<&'p Value> {
        const LONGEST: u32 = 1000;
        let Self::Expression { expression, .. } = self else { return None };
        let ExpressionKind::Scalar(value) = &expression.kind else { return None };
        Some(value).filter(|value| value.extent().size < LONGEST)
    }
}

impl<'p> Draft<'p> {
    /// Starts over for the declaration named at `span`.
    pub fn reset(&mut self, span: Span) {
        let origin = self.origins.of_defaults(span);
        self.sections.clear();
        self.settings.clear();
        self.additions.clear();
        self.discarded.clear();
        self.add_section(Underlay::Empty, origin);
    }

    pub(super) fn add_section(&mut self, base: Underlay, origin: Origin) -> SectionId {
        let entries = Entries::with_capacity(8);
        self.sections.push(DraftSection { base, entries, starts: false, origin });
        self.sections.len() - 1
    }

    /// Keeps the settings, to be evaluated anew.
    pub fn forget_values(&mut self) {
        for setting in &mut self.settings {
            if !matches!(setting.source, ValueSource::Given) {
                setting.value = Lazy::Untouched;
            }
        }
    }

    pub fn settings_made(&self) -> usize {
        self.settings.len()
    }

    /// Adds a map of defaults at the root.
    pub fn seed(&mut self, name: Key, defaults: &[(Key, Seed)]) {
        let origin = self.sections[ROOT].origin.clone();
        let section = self.add_section(Underlay::Empty, origin.clone());
        self.sections[section].starts = true;
        self.sections[ROOT].entries.push(name, DraftSlot::Section(section));
        for &(key, ref seed) in defaults {
            let (source, value) = match seed {
                Seed::Given(value) => (ValueSource::Given, Lazy::Done(Ok(value.clone()))),
                &Seed::TextOf(root) => (ValueSource::TextOf(root), Lazy::Untouched),
            };
            self.sections[section].entries.push(key, DraftSlot::Setting(self.settings.len()));
            let (origin, frame, replaced_by) = (origin.clone(), (usize::MAX, 0), None);
            self.settings.push(DraftSetting { source, value, key, origin, frame, replaced_by });
        }
    }

    /// Whether the section under the key `root` may have an entry for `key`.
    pub fn has(&self, root: &str, key: &str) -> bool {
        match self.sections[ROOT].entries.get(root) {
            Some(&DraftSlot::Section(section)) => match self.sections[section].entries.get(key) {
                Some(slot) => !matches!(slot, DraftSlot::Removed),
                None => self.sections[section].base != Underlay::Empty,
            },
            Some(DraftSlot::Setting(_)) => true,
            _ => false,
        }
    }

    /// The keys of the section under the key `root`, with where each is written.
    pub fn keys_of(&self, root: &str) -> Vec<(Key, Span)> {
        let Some(&DraftSlot::Section(section)) = self.sections[ROOT].entries.get(root) else {
            return Vec::new();
        };
        let placed = |(key, slot): &(Key, DraftSlot)| Some((*key, self.origin_of(*slot)?.key));
        self.sections[section].entries.iter().filter_map(placed).collect()
    }

    pub(super) fn origin_of(&self, slot: DraftSlot) -> Option<&Origin> {
        match slot {
            DraftSlot::Setting(setting) => Some(&self.settings[setting].origin),
            DraftSlot::Section(section) => Some(&self.sections[section].origin),
            DraftSlot::Removed => None,
        }
    }

    /// Whether `slot` holds the very scalar that `node` was made from, and need not be forced.
    pub(super) fn surely_gives(&self, slot: DraftSlot, node: &Node) -> bool {
        let DraftSlot::Setting(setting) = slot else { return false };
        let setting = &self.settings[setting];
        setting.origin.identity() == node.origin.identity() && setting.source.scalar().is_some()
    }

    /// Returns the keys under `slot`, without their values.
    pub(super) fn skeleton(&self, slot: DraftSlot) -> Option<Node> {
        fn of_literal(expression: &Expression) -> Value {
            let ExpressionKind::Map(entries) = &expression.kind else { return Value::Unknown };
            let entry = |(key, value): &(Segment, Expression)| {
                let origin = Origin::new(key.span, Written::Literally);
                Some((*key.key()?, Node::new(of_literal(value), origin)))
            };
            entries.iter().filter_map(entry).collect::<Map>().into()
        }
        let value = match slot {
            DraftSlot::Setting(setting) => match self.settings[setting].source {
                ValueSource::Expression { expression, .. } => of_literal(expression),
                _ => Value::Unknown,
            },
            DraftSlot::Section(section) => {
                let entry = |(key, slot): &(Key, DraftSlot)| Some((*key, self.skeleton(*slot)?));
                self.sections[section].entries.iter().filter_map(entry).collect::<Map>().into()
            }
            DraftSlot::Removed => return None,
        };
        Some(Node::new(value, self.origin_of(slot)?.clone()))
    }
}

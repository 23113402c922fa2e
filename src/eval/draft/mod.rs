//! The tree of settings that statements build, before their values are evaluated.

mod build;
mod resolve;

use super::machine::{Lazy, Place};
use crate::source::Span;
use crate::syntax::ast::{Expression, ExpressionKind};
use crate::value::{Entries, Key, Map, Node, Origin, Value, Written};

#[derive(Default)]
pub struct Draft<'p> {
    tables: Vec<Table>,
    settings: Vec<Setting<'p>>,
    /// Whether any setting has a [`Setting::replaced_by`].
    has_slips: bool,
    /// Keys that no longer stand, under the root key that held them.
    pub discarded: Vec<(Key, Node)>,
}

pub type TableId = usize;
type SettingId = usize;

pub const ROOT: TableId = 0;

/// A key and its default. `None` stands for the model's path.
pub type Seed = (Key, Option<Value>);

struct Table {
    base: Base,
    entries: Entries<Slot>,
    /// Whether something was set in it. A table that only removes keys creates no map.
    starts: bool,
    origin: Origin,
}

/// What a table's entries are laid over.
#[derive(Clone, Copy, PartialEq)]
enum Base {
    Empty,
    /// The map that an earlier `=` gave this key.
    Setting(SettingId),
    /// Whatever the enclosing table's base has at this key.
    Outer,
}

#[derive(Clone, Copy)]
enum Slot {
    Setting(SettingId),
    Table(TableId),
    Removed,
}

struct Setting<'p> {
    source: Source<'p>,
    value: Lazy,
    key: Key,
    origin: Origin,
    /// The depth and number of the frame that made it.
    frame: (usize, u32),
    /// The later statement of the same declaration that replaced it.
    replaced_by: Option<Span>,
}

#[derive(Clone, Copy)]
enum Source<'p> {
    /// `keeps_declared` is for the few keys that hold models and lists as such.
    Expression { expression: &'p Expression, place: Place, keeps_declared: bool },
    /// The default of `server.model`.
    ModelPath,
    /// Any other default; the value is there from the start.
    Given,
}

impl<'p> Source<'p> {
    /// Most settings are short scalars, which wait for nothing and cost no steps.
    fn scalar(self) -> Option<&'p Value> {
        const LONGEST: u32 = 1000;
        match self {
            Self::Expression {
                expression: Expression { kind: ExpressionKind::Scalar(value), .. },
                ..
            } => Some(value).filter(|value| value.extent().size < LONGEST),
            _ => None,
        }
    }
}

impl Draft<'_> {
    pub fn reset(&mut self, origin: Origin) {
        self.tables.clear();
        self.settings.clear();
        self.discarded.clear();
        self.has_slips = false;
        self.add_table(Base::Empty, origin);
    }

    fn add_table(&mut self, base: Base, origin: Origin) -> TableId {
        self.tables.push(Table { base, entries: Entries::with_capacity(8), starts: false, origin });
        self.tables.len() - 1
    }

    /// Keeps the settings, to be evaluated anew.
    pub fn forget_values(&mut self) {
        for setting in
            self.settings.iter_mut().filter(|setting| !matches!(setting.source, Source::Given))
        {
            setting.value = Lazy::Untouched;
        }
    }

    pub fn settings_made(&self) -> usize {
        self.settings.len()
    }

    /// Adds a map of defaults at the root.
    pub fn seed(&mut self, name: Key, defaults: &[Seed]) {
        let origin = self.tables[ROOT].origin.clone();
        let table = self.add_table(Base::Empty, origin.clone());
        self.tables[table].starts = true;
        self.tables[ROOT].entries.push(name, Slot::Table(table));
        for (key, value) in defaults {
            let (source, value) = match value {
                Some(value) => (Source::Given, Lazy::Done(Ok(value.clone()))),
                None => (Source::ModelPath, Lazy::Untouched),
            };
            self.tables[table].entries.push(*key, Slot::Setting(self.settings.len()));
            let (key, frame) = (*key, (usize::MAX, 0));
            self.settings.push(Setting {
                source,
                value,
                key,
                origin: origin.clone(),
                frame,
                replaced_by: None,
            });
        }
    }

    /// Whether the table `section` at the root may have an entry for `key`.
    pub fn has(&self, section: &str, key: &str) -> bool {
        match self.tables[ROOT].entries.get(section) {
            Some(&Slot::Table(table)) => match self.tables[table].entries.get(key) {
                Some(slot) => !matches!(slot, Slot::Removed),
                None => self.tables[table].base != Base::Empty,
            },
            Some(Slot::Setting(_)) => true,
            _ => false,
        }
    }

    /// The keys of the table `section` at the root, with where each is written.
    pub fn keys_of(&self, section: &str) -> Vec<(Key, Span)> {
        let Some(&Slot::Table(table)) = self.tables[ROOT].entries.get(section) else {
            return Vec::new();
        };
        let placed = |(key, slot): &(Key, Slot)| Some((*key, self.origin_of(*slot)?.key));
        self.tables[table].entries.iter().filter_map(placed).collect()
    }

    fn origin_of(&self, slot: Slot) -> Option<&Origin> {
        match slot {
            Slot::Setting(setting) => Some(&self.settings[setting].origin),
            Slot::Table(table) => Some(&self.tables[table].origin),
            Slot::Removed => None,
        }
    }

    /// Whether `slot` holds the very scalar that `node` was made from, so that it need not be forced.
    fn surely_gives(&self, slot: Slot, node: &Node) -> bool {
        let Slot::Setting(setting) = slot else { return false };
        let setting = &self.settings[setting];
        setting.origin.identity() == node.origin.identity() && setting.source.scalar().is_some()
    }

    /// The keys under `slot`, without their values.
    fn skeleton(&self, slot: Slot) -> Option<Node> {
        fn of_literal(expression: &Expression) -> Value {
            let ExpressionKind::Map(entries) = &expression.kind else { return Value::Unknown };
            let entry = |(key, value): &(crate::syntax::ast::Segment, Expression)| {
                Some((
                    *key.key()?,
                    Node::new(of_literal(value), Origin::new(key.span, Written::Literally)),
                ))
            };
            entries.iter().filter_map(entry).collect::<Map>().into()
        }
        let value = match slot {
            Slot::Setting(setting) => match self.settings[setting].source {
                Source::Expression { expression, .. } => of_literal(expression),
                _ => Value::Unknown,
            },
            Slot::Table(table) => {
                let entry = |(key, slot): &(Key, Slot)| Some((*key, self.skeleton(*slot)?));
                self.tables[table].entries.iter().filter_map(entry).collect::<Map>().into()
            }
            Slot::Removed => return None,
        };
        Some(Node::new(value, self.origin_of(slot)?.clone()))
    }
}

/// Root keys whose statements are laid over a map that is derived later.
pub const PATCHES: [&str; 2] = ["extra", "condition"];

//! The tree of settings that statements build, and its resolution into values.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::budget::cost;
use super::machine::{Failed, Lazy, Machine, Outcome, Place, Waiting};
use crate::diagnostic::{Finding, code};
use crate::source::Span;
use crate::syntax::ast::{Expression, ExpressionKind};
use crate::value::{Change, Entries, Key, Map, Node, NotAMap, Origin, Patch, Value, Written};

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
            self.error(code::OVERWRITTEN_SETTING, by, "this replaces an earlier setting of the same declaration, which then has no effect")
                .related(first, "never takes effect")
                .help("remove one of them; to override a profile, put its `use` first");
        }
    }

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

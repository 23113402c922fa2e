//! Turns the draft into values, evaluating each setting when it is first needed.

use std::sync::Arc;

use super::tree::{Base, Draft, Earlier, ROOT, Section, SectionId, SettingId, Slot, Source};
use crate::eval::budget::cost;
use crate::eval::ledger::Metered;
use crate::eval::outcome::{Failed, Lazy, Outcome};
use crate::eval::pending::Waiting;
use crate::eval::values::within_limits;
use crate::value::{Change, Entries, Map, Node, Origin, Patch, Value};

/// The owner of a draft. Working out one setting, it may well ask for others.
pub trait Host<'p>: Metered<'p> {
    fn draft(&mut self) -> &mut Draft<'p>;

    fn compute(&mut self, waiting: Waiting, source: Source<'p>) -> Outcome<Value>;

    /// How many values are being worked out.
    fn pending_count(&self) -> usize;

    /// Reports that the one at this position is needed to work itself out.
    fn report_cycle(&mut self, first: usize) -> Failed;
}

fn force<'p>(host: &mut impl Host<'p>, id: SettingId) -> Outcome<Node> {
    let position = host.pending_count();
    let setting = &mut host.draft().settings[id];
    let value = match &setting.value {
        Lazy::Done(value) => value.clone(),
        &Lazy::Waiting(position) => Err(host.report_cycle(position)),
        Lazy::Untouched => match setting.source {
            source if let Some(scalar) = source.scalar() => Ok(scalar.clone()),
            source => {
                setting.value = Lazy::Waiting(position);
                let waiting =
                    Waiting { name: setting.key, span: setting.origin.span, is_setting: true };
                let value = host.compute(waiting, source);
                host.draft().settings[id].value = Lazy::Done(value.clone());
                value
            }
        },
    };
    Ok(Node { value: value?, origin: host.draft().settings[id].origin.clone() })
}

/// What stands at `path` from the root in the end. Only what is needed for that is evaluated.
pub fn lookup<'p>(host: &mut impl Host<'p>, path: &[&str]) -> Outcome<Option<Node>> {
    let mut section = ROOT;
    // The nearest `=` above, and how much of the path leads to it.
    let mut base = None;
    for (depth, key) in path.iter().enumerate() {
        match host.draft().sections[section].entries.get(key) {
            Some(&Slot::Setting(setting)) => {
                return descend(force(host, setting)?, &path[depth + 1..]);
            }
            Some(Slot::Removed) => return Ok(None),
            None => {
                return base.map_or(Ok(None), |(setting, from)| {
                    descend(force(host, setting)?, &path[from..])
                });
            }
            Some(&Slot::Section(inner)) => section = inner,
        }
        match host.draft().sections[section].base {
            Base::Empty => base = None,
            Base::Setting(setting) => base = Some((setting, depth + 1)),
            Base::Outer => {}
        }
    }
    let node = match base.filter(|_| host.draft().sections[section].base == Base::Outer) {
        Some((setting, from)) => {
            let under = descend(force(host, setting)?, &path[from..])?;
            lay_over(host, section, under)
        }
        None => resolve(host, Slot::Section(section)),
    };
    // The error is reported; a reader must not go on with part of the map.
    if node.as_ref().is_some_and(|node| node.value.extent().has_unknown) {
        Err(Failed)
    } else {
        Ok(node)
    }
}

/// What the key of the `+=` at this position held before it.
pub fn before_addition<'p>(host: &mut impl Host<'p>, position: usize) -> Outcome<Option<Node>> {
    match host.draft().additions[position].earlier.clone() {
        Earlier::Nothing => Ok(None),
        Earlier::Slot(Slot::Setting(setting)) => force(host, setting).map(Some),
        Earlier::Slot(slot) => Ok(host.draft().skeleton(slot)),
        Earlier::Inside(setting, keys) => {
            descend(force(host, setting)?, &keys.iter().map(|key| key.as_str()).collect::<Vec<_>>())
        }
    }
}

/// All root keys but those in `except`, with [`Value::Unknown`] where evaluation failed.
pub fn resolve_root<'p>(host: &mut impl Host<'p>, except: &[&str]) -> Map {
    let mut entries = Entries::with_capacity(host.draft().sections[ROOT].entries.len());
    for position in 0..host.draft().sections[ROOT].entries.len() {
        let (key, slot) = host.draft().sections[ROOT].entries[position];
        if let Some(node) = (!except.contains(&key.as_str())).then(|| resolve(host, slot)).flatten()
        {
            entries.push(key, node);
        }
    }
    entries.into()
}

/// The statements under a root key that is a patch, with where they begin.
pub fn resolve_patch<'p>(host: &mut impl Host<'p>, key: &str) -> Option<(Patch, Origin)> {
    let &Slot::Section(section) = host.draft().sections[ROOT].entries.get(key)? else {
        return None;
    };
    Some((patch(host, section), host.draft().sections[section].origin.clone()))
}

fn resolve<'p>(host: &mut impl Host<'p>, slot: Slot) -> Option<Node> {
    let section = match slot {
        Slot::Removed => return None,
        Slot::Setting(id) => {
            return Some(force(host, id).unwrap_or_else(|Failed| {
                Node::new(Value::Unknown, host.draft().settings[id].origin.clone())
            }));
        }
        Slot::Section(section) => section,
    };
    if let Base::Setting(base) = host.draft().sections[section].base {
        let under = resolve(host, Slot::Setting(base));
        return lay_over(host, section, under);
    }
    let origin = host.draft().sections[section].origin.clone();
    let length = host.draft().sections[section].entries.len();
    let built = host.nested(origin.span, |host| {
        host.ledger().spend(length as u64 * cost::ELEMENT, origin.span)?;
        let map = shared_map(host, section);
        within_limits(host.ledger(), map, origin.span)
    });
    Some(Node::new(built.unwrap_or(Value::Unknown), origin))
}

/// The map of `section`: the one that the last test had here, if it is the same in every way.
fn shared_map<'p>(host: &mut impl Host<'p>, section: SectionId) -> Value {
    let Section { origin, entries, .. } = &host.draft().sections[section];
    // The sections of defaults have the origin of their test, which differs from the last one's.
    let identity = (if origin.is_default() { 0 } else { origin.identity() }, section);
    let length = entries.len();
    let last = host.draft().maps.get(&identity).cloned();
    let theirs = last.as_deref().unwrap_or(Map::EMPTY);
    // Nothing is built for as long as the entries are the first `agreed` of theirs.
    let (mut agreed, mut own) = (0, None);
    let start = |agreed: usize| {
        let mut entries = Entries::with_capacity(length);
        theirs[..agreed].iter().for_each(|(key, node)| entries.push(*key, node.clone()));
        entries
    };
    for position in 0..length {
        let (key, slot) = host.draft().sections[section].entries[position];
        let expected =
            theirs[agreed..].first().filter(|(theirs, _)| own.is_none() && *theirs == key);
        if expected.is_some_and(|(_, node)| host.draft().surely_gives(slot, node)) {
            agreed += 1;
        } else if let Some(node) = resolve(host, slot) {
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
            host.draft().maps.insert(identity, map.clone());
            map
        }
    })
}

fn lay_over<'p>(host: &mut impl Host<'p>, section: SectionId, under: Option<Node>) -> Option<Node> {
    let origin = host.draft().sections[section].origin.clone();
    let laid = host.nested(origin.span, |host| {
        let size = under.as_ref().map_or(0, |node| node.value.extent().size);
        host.ledger().spend(u64::from(size), origin.span)?;
        let change = change_within(host, section);
        change.apply(under.as_ref()).map_err(|error| host.ledger().record(&error))
    });
    laid.unwrap_or_else(|Failed| Some(Node::new(Value::Unknown, origin)))
}

fn change_within<'p>(host: &mut impl Host<'p>, section: SectionId) -> Change {
    let Section { starts, ref origin, .. } = host.draft().sections[section];
    Change::Within { starts, origin: origin.clone(), patch: patch(host, section) }
}

fn patch<'p>(host: &mut impl Host<'p>, section: SectionId) -> Patch {
    let slots = host.draft().sections[section].entries.to_vec();
    let changes = slots.into_iter().map(|(key, slot)| match slot {
        Slot::Section(inner) if host.draft().sections[inner].base == Base::Outer => {
            (key, change_within(host, inner))
        }
        _ => (key, resolve(host, slot).map_or(Change::Remove, Change::Set)),
    });
    Patch(changes.collect())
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

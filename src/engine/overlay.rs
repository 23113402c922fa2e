//! Lays what a schema cannot say over the table that it gives: letter case, the choices behind
//! plain strings, bounds that the engine checks in code, renames, and the harness's keys.

use super::history::History;
use super::options::{Facts, OptionInfo, Table, Type, Types};

/// The keys that a role or the top level adds. The harness's `own` stay whatever the schema says.
pub fn of_harness(schema: &Table, own: &Table, known: &Table) -> Table {
    let stated = schema.iter().map(|stated| {
        let Some(known) = known.get(stated.name()) else { return stated.clone() };
        let mut option = merged(stated, known);
        if !is_current(known) {
            // `trtllm-serve` reads it as an option of its command line; the harness does not.
            option.facts.history = known.facts.history.accepted(true);
        }
        option
    });
    stated.collect::<Table>().over(own)
}

/// Whether no release is known to have dropped the option.
pub fn is_current(option: &OptionInfo) -> bool {
    option.facts.history.removed.is_none()
}

/// Returns the keys of a map as `schema` has them. `known` is the built-in table of that map.
pub fn keys(schema: &Table, known: &Table, is_open: bool) -> Table {
    let stated =
        schema.iter().map(|it| known.get(it.name()).map_or(it.clone(), |known| merged(it, known)));
    let unstated = known.iter().filter(|it| schema.get(it.name()).is_none()).filter_map(|known| {
        let mut option = known.clone();
        if !is_open && !known.facts.tolerated {
            // The key is refused, but a row that says what became of it gives the better message.
            option.facts.history = known.facts.history.refused()?;
            (option.facts.required, option.facts.required_for) = (false, Vec::new());
        }
        Some(option)
    });
    stated.chain(unstated).collect()
}

fn merged(stated: &OptionInfo, known: &OptionInfo) -> OptionInfo {
    let (mut facts, by_hand) = (stated.facts.clone(), &known.facts);
    facts.any_case = by_hand.any_case;
    facts.strict = by_hand.strict;
    facts.common = by_hand.common;
    facts.doc = facts.doc.or_else(|| by_hand.doc.clone());
    if facts.defaults.wording().is_none() {
        facts.defaults = by_hand.defaults.clone();
    }
    // A key with one value is deprecated only in that nobody need write it.
    let is_deprecated = facts.history != History::default() && facts.values.len() != 1;
    facts.history = by_hand.history.accepted(is_deprecated);
    if facts.types.has(Type::Any) {
        (facts.types, facts.items) = (with_null(&by_hand.types), by_hand.items.clone());
        (facts.open, facts.stated.types) = (by_hand.open, false);
    }
    if facts.range().is_empty() {
        let Facts { min, above, max, below, also, power_of_two, .. } = *by_hand;
        facts = Facts { min, above, max, below, also, power_of_two, ..facts };
        facts.stated.range = false;
    }
    choices(&mut facts, by_hand);
    // The engine's code may still check the keys of a map that the schema leaves free.
    let is_free = stated.children.is_empty();
    let children = keys(&stated.children, &known.children, facts.open || is_free);
    if is_free && !known.children.is_empty() && facts.types.has(Type::Map) {
        (facts.open, facts.variant_by) = (by_hand.open, by_hand.variant_by.clone());
        facts.stated.keys = false;
    }
    // Variants are known by their present names.
    let selector = facts.variant_by.as_ref().and_then(|key| children.get(key)).cloned();
    let children = children.iter().cloned().map(|mut child| {
        for name in child.facts.only.iter_mut().chain(&mut child.facts.required_for) {
            let history = selector.as_ref().and_then(|it| it.facts.changes.get(name));
            *name = history.and_then(|it| it.renamed.clone()).unwrap_or(name.clone());
        }
        child
    });
    OptionInfo { path: stated.path.clone(), facts, children: children.collect() }
}

fn with_null(types: &Types) -> Types {
    Types([types.without_null().0, vec![Type::Null]].concat())
}

fn choices(facts: &mut Facts, by_hand: &Facts) {
    if facts.is_enum() && !facts.values.is_empty() {
        for (value, history) in &by_hand.changes {
            let history = match facts.values.contains(value) {
                true => Some(history.accepted(false)),
                false => history.refused().inspect(|_| facts.values.push(value.clone())),
            };
            facts.changes.extend(history.map(|history| (value.clone(), history)));
        }
    } else if !by_hand.values.is_empty() {
        (facts.values, facts.changes) = (by_hand.values.clone(), by_hand.changes.clone());
        facts.stated.values = false;
        for kind in facts.types.0.iter_mut().chain(&mut facts.items.0) {
            if *kind == Type::String && by_hand.is_enum() {
                *kind = Type::Enum;
            }
        }
    }
}

//! What the tables of options say about a place, in a spec or in YAML alike.

use gen_lsp_types::CompletionItemKind as Kind;
use itertools::Itertools;

use super::offers::Offers;
use crate::engine::options::{Facts, OptionInfo, Table, Type};
use crate::engine::{Engine, Releases, Standing, Tables};
use crate::lower::keys;
use crate::plan::Format;
use crate::words::joined;

/// A kind of map that has a table of its keys.
#[derive(Clone, Copy)]
pub enum TableRoot<'a> {
    /// The body of the declaration with this keyword.
    Declaration(&'a str),
    /// A role in a spec, whose format may be unknown.
    Role(Option<&'static Format>),
    Server,
    RoleInFile(&'static Format),
    Sections(&'static Format),
}

impl<'a> TableRoot<'a> {
    /// Returns the table of options that starts here. The server reaches tables in no other way.
    fn table(self, tables: &Tables) -> &Table {
        match self {
            Self::Declaration("test") => &keys::TEST,
            Self::Declaration("suite") => &keys::SUITE,
            Self::Declaration("model") => &keys::MODEL,
            Self::Declaration("list") => &keys::LIST,
            Self::Declaration(_) => &keys::PROJECT,
            Self::Role(None) => &tables.role,
            Self::Role(Some(format)) => (format.role_keys)(tables),
            Self::Server => &tables.server,
            Self::RoleInFile(format) => (format.role_keys_in_file)(tables),
            Self::Sections(format) => (format.sections)(tables),
        }
    }

    pub fn at(self, keys: &[&'a str]) -> OptionPath<'a> {
        OptionPath { root: self, keys: keys.to_vec() }
    }
}

/// A root, and the keys to follow from it.
pub struct OptionPath<'a> {
    root: TableRoot<'a>,
    keys: Vec<&'a str>,
}

impl OptionPath<'_> {
    pub fn option<'e>(&self, engine: &'e Engine) -> Option<&'e OptionInfo> {
        self.root.table(&engine.tables).at(self.keys.iter().copied())
    }

    /// Offers the keys of the map here, of which `variant` is in force.
    pub fn offer_keys(&self, offers: &mut Offers, engine: &Engine, variant: Option<&str>) {
        let releases = engine.releases;
        let table = match self.option(engine) {
            Some(map) => &map.children,
            None if self.keys.is_empty() => self.root.table(&engine.tables),
            None => return,
        };
        let is_offered = |option: &&OptionInfo| {
            let standing = option.facts.history.standing(releases);
            option.belongs_to(variant)
                && (standing == Standing::Current
                    || standing == Standing::Outdated && !releases.is_chosen())
        };
        for option in table.iter().filter(is_offered).sorted_by_key(|it| !it.facts.common) {
            offer_key(offers, option.name(), option);
        }
    }
}

pub fn offer_key(offers: &mut Offers, label: &str, option: &OptionInfo) {
    let types = &option.facts.types;
    let kind = if types.without_null().0 == [Type::Map] { Kind::Struct } else { Kind::Property };
    offers.add(label, kind, &types.phrase(), &option.description());
}

pub fn offer_strings(offers: &mut Offers, facts: &Facts, releases: Releases) {
    let is_current = |value: &&str| {
        let history = facts.changes.get(*value);
        history.is_none_or(|history| history.standing(releases) == Standing::Current)
    };
    offers.add_all(facts.values.iter().map(String::as_str).filter(is_current), Kind::Value);
}

/// Offers the values that are written without quotes.
pub fn offer_literals(offers: &mut Offers, facts: &Facts) {
    let literals = [("true", Type::Bool), ("false", Type::Bool), ("null", Type::Null)];
    let taken = literals.into_iter().filter(|&(_, kind)| takes(facts, kind));
    offers.add_all(taken.map(|(word, _)| word), Kind::Keyword);
}

/// Whether the value, or an item of it, may be of this type.
pub fn takes(facts: &Facts, kind: Type) -> bool {
    facts.types.has(kind) || facts.items.has(kind)
}

pub fn describe(option: &OptionInfo, releases: Releases) -> String {
    let facts = &option.facts;
    let title = format!("`{}`: {}", option.path, facts.summary(releases));
    let default = facts.defaults.wording().map(|default| format!("Default: `{default}`"));
    let history = Some(facts.history.summary()).filter(|history| !history.is_empty());
    let paragraphs = [title, option.meaning().into()].into_iter().chain(default);
    joined(paragraphs.chain(history.map(|history| format!("({history})"))), "\n\n")
}

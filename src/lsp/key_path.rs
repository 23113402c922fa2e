//! Where the statements at the cursor end up: in which tests, and at which keys.

use super::context::Open;
use super::cursor::Cursor;
use super::options::{OptionPath, TableRoot};
use crate::engine::Engine;
use crate::engine::options::{OptionInfo, longhand};
use crate::eval::names::{Symbol, SymbolKind};
use crate::plan::{Format, Role, Test};
use crate::value::{Via, ViaKind};

/// The tests of the enclosing declaration, or those that use the enclosing profile or suite.
pub fn tests<'a>(cursor: &Cursor, open: &Open<'a>) -> impl Iterator<Item = &'a Test> {
    let (keyword, name) = (cursor.keyword(), cursor.head.get(1));
    let own = open.sources.iter().find(|(_, source)| source.path == open.source.path);
    let file = own.map(|(file, _)| file);
    let kind = keyword.parse::<ViaKind>().ok();
    open.plan.tests.iter().filter(move |test| match (name, kind) {
        (Some(name), Some(ViaKind::Test)) => {
            Some(test.span.file) == file && test.span.start() == name.start
        }
        (Some(name), Some(kind)) => uses(test, |via| via.kind == kind && via.name == name.text),
        _ => false,
    })
}

fn uses(test: &Test, is_it: impl Fn(&Via) -> bool) -> bool {
    let mut is_used = false;
    test.keys.all.for_each_leaf(&mut |_, node| is_used |= node.origin.chain().any(&is_it));
    is_used
}

/// A profile's statements land where it is used, or if that is not known in a test or in a role.
pub fn of<'a>(cursor: &Cursor<'a>, open: &Open<'a>) -> Vec<KeyPath<'a>> {
    const MOST_USES_FOLLOWED: usize = 4;
    let mut key_path = KeyPath { keyword: cursor.keyword(), path: cursor.path.clone() };
    let mut profile = cursor.head.get(1).map(|name| name.text);
    for _ in 0..MOST_USES_FOLLOWED {
        let is_it = |symbol: &&Symbol| {
            symbol.kind == SymbolKind::Profile && Some(symbol.name.as_str()) == profile
        };
        let used = open.index.symbols.iter().find(is_it).and_then(|symbol| symbol.uses.first());
        let Some(used) = used.filter(|_| key_path.keyword == "profile") else { break };
        let outer = Cursor::at(&open.sources[used.file].text, used.start());
        (key_path.keyword, profile) = (outer.keyword(), outer.head.get(1).map(|name| name.text));
        key_path.path.splice(0..0, outer.path);
    }
    match key_path.keyword {
        "profile" => vec![
            KeyPath { keyword: "test", path: [&["workers"], &key_path.path[..]].concat() },
            KeyPath { keyword: "test", path: key_path.path },
        ],
        _ => vec![key_path],
    }
}

/// A place in a declaration.
pub struct KeyPath<'a> {
    pub keyword: &'a str,
    pub path: Vec<&'a str>,
}

impl<'a> KeyPath<'a> {
    pub fn is_in_role(&self) -> bool {
        let is_role = |key: &&str| *key == "workers" || Role::named(key).is_some();
        matches!(self.keyword, "test" | "suite") && self.path.first().is_some_and(is_role)
    }

    /// Where the path leads in the tables of options.
    pub fn places(&self, formats: &[&'static Format]) -> Vec<OptionPath<'a>> {
        match &self.path[..] {
            [_, rest @ ..] if self.is_in_role() => {
                let mut keys = rest.to_vec();
                if let Some(first) = keys.first_mut() {
                    *first = longhand(first).unwrap_or(first);
                }
                let format = formats.first().copied().filter(|_| formats.len() == 1);
                vec![TableRoot::Role(format).at(&keys)]
            }
            ["server", rest @ ..] if !rest.is_empty() || self.keyword != "project" => {
                vec![TableRoot::Server.at(rest)]
            }
            ["extra", rest @ ..] => formats
                .iter()
                .filter(|format| format.has_launcher)
                .map(|&format| TableRoot::Sections(format).at(rest))
                .collect(),
            path => vec![TableRoot::Declaration(self.keyword).at(path)],
        }
    }

    /// The option at the path.
    pub fn option<'e>(
        &self,
        formats: &[&'static Format],
        engine: &'e Engine,
    ) -> Option<&'e OptionInfo> {
        let own = || TableRoot::Declaration("test").at(&self.path).option(engine);
        self.places(formats).iter().find_map(|place| place.option(engine)).or_else(own)
    }
}

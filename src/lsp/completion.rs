//! What is valid at the cursor.

use gen_lsp_types::{CompletionItem, CompletionItemKind as Kind, Position};

use super::context::Open;
use super::cursor::{Cursor, Spot};
use super::frames::chosen;
use super::key_path::{self, KeyPath};
use super::offers::{KeyEnding, Offers, Quotes};
use super::options::{self, TableRoot};
use super::protocol;
use crate::configs;
use crate::engine::hardware::NamedMark;
use crate::engine::options::{OptionInfo, SHORTHANDS, Type};
use crate::engine::support::Quant;
use crate::eval::functions;
use crate::eval::names::SymbolKind;
use crate::lower::OWN_NAMES;
use crate::plan::{Format, ParamKind, Role, Test};
use crate::rules;
use crate::syntax::ast::{DECLARATION_KEYWORDS, STATEMENT_KEYWORDS};
use crate::text::BLANKS;
use crate::words::is_identifier;

struct Completer<'a> {
    open: &'a Open<'a>,
    cursor: &'a Cursor<'a>,
    /// A compiled test that the cursor's statements reach, for what profiles have chosen.
    sample: Option<&'a Test>,
    formats: Vec<&'static Format>,
    offers: Offers,
}

pub fn complete(open: &Open, position: Position) -> Vec<CompletionItem> {
    let cursor = &Cursor::at(&open.source.text, open.offset(position));
    let sample = key_path::tests(cursor, open).next();
    let declaration = cursor.head.first().map_or(0, |first| first.start);
    let written = chosen(&open.source.text, declaration, "format").and_then(configs::named);
    let format = written.or(sample.map(|test| test.format).filter(|format| !format.has_server));
    let word = protocol::range(open.source, cursor.word.clone());
    let quotes = if cursor.spot == Spot::Value { Quotes::Always } else { Quotes::Never };
    let formats = format.map_or(configs::all().collect(), |format| vec![format]);
    let mut offers = Offers::new(word, quotes);
    let rest = open.source.text[cursor.word.end..].trim_start_matches(BLANKS);
    let is_key = matches!(cursor.spot, Spot::Key { .. }) && !cursor.is_in_unset;
    if is_key && !rest.starts_with(['=', '+', '.', '{', ':']) {
        // A map may go on with a dot as well as with a block.
        offers.key_ending = KeyEnding { of_map: "", of_value: " = " };
    }
    let mut completer = Completer { open, cursor, sample, formats, offers };
    completer.gather();
    completer.offers.items
}

impl<'a> Completer<'a> {
    fn declared(&mut self, kinds: &[SymbolKind]) {
        for symbol in self.open.index.symbols.iter().filter(|symbol| kinds.contains(&symbol.kind)) {
            let kind = match symbol.kind {
                SymbolKind::Profile | SymbolKind::Suite => Kind::Module,
                SymbolKind::Model | SymbolKind::List => Kind::Class,
                _ => Kind::Variable,
            };
            self.offers.add(&symbol.name, kind, symbol.kind.name(), "");
        }
    }

    /// The tests that the one at the cursor can start from.
    fn other_tests(&mut self, can_stand_here: fn(&str) -> bool) {
        // A sweep has more tests than anyone scrolls through.
        const MOST_OFFERED: usize = 1000;
        if self.cursor.keyword() != "test" || !self.cursor.path.is_empty() {
            return;
        }
        let own = self.cursor.head.get(1).map(|name| name.text.trim_matches('"'));
        let typed = &self.open.source.text[self.cursor.word.clone()];
        let tests = self.open.plan.tests.iter().filter(|test| test.project().is_some());
        let mut names: Vec<&str> = tests.map(|test| test.name.as_str()).collect();
        names.retain(|&name| Some(name) != own && can_stand_here(name));
        names.sort_by_key(|name| !name.starts_with(typed));
        for name in names.into_iter().take(MOST_OFFERED) {
            self.offers.add(name, Kind::Function, "test", "");
        }
    }

    fn rules(&mut self) {
        rules::silenceable()
            .for_each(|rule| self.offers.add(rule.name, Kind::Property, rule.level, rule.finds));
    }

    fn gather(&mut self) {
        let key_paths = key_path::of(self.cursor, self.open);
        match self.cursor.spot {
            Spot::Nothing => {}
            Spot::Declaration => self.offers.add_all(DECLARATION_KEYWORDS, Kind::Keyword),
            Spot::Used => {
                self.declared(&[SymbolKind::Profile]);
                self.other_tests(is_identifier);
            }
            Spot::QuotedTest => self.other_tests(|_| true),
            Spot::Suite => self.declared(&[SymbolKind::Suite]),
            Spot::Rule => self.rules(),
            Spot::ParamType => self.offers.add_all(ParamKind::names(), Kind::Keyword),
            Spot::Key { is_bare } => {
                key_paths.iter().for_each(|key_path| self.keys(key_path));
                if is_bare {
                    self.offers.add_all(STATEMENT_KEYWORDS, Kind::Keyword);
                }
            }
            Spot::Text => _ = self.values(&key_paths),
            Spot::Value | Spot::Expression if !self.cursor.owner.is_empty() => self.members(),
            Spot::Value | Spot::Expression => {
                // Where a key takes one of a few values, most other names would be noise.
                if self.cursor.spot == Spot::Value && self.values(&key_paths) {
                    self.offers.add_all(self.cursor.locals.iter().copied(), Kind::Variable);
                    self.declared(&[SymbolKind::Constant]);
                } else {
                    self.names(key_paths.iter().any(KeyPath::is_in_role));
                }
            }
        }
    }

    fn keys(&mut self, key_path: &KeyPath) {
        let engine = self.open.engine;
        match (key_path.keyword, &key_path.path[..]) {
            ("project", ["rules"]) => self.rules(),
            ("test" | "suite", ["marks"]) => {
                let names = NamedMark::all().iter().map(|mark| mark.name.as_str());
                self.offers.add_all(names, Kind::Property);
            }
            ("test" | "suite", ["params"]) => self.params(),
            (_, [_]) if key_path.is_in_role() => {
                for (short, long) in SHORTHANDS {
                    if let Some(option) = TableRoot::Role(None).at(&[long]).option(engine) {
                        options::offer_key(&mut self.offers, short, option);
                    }
                }
                let about = "Environment variables of this role.";
                self.offers.add("env", Kind::Struct, "a map", about);
            }
            _ => {}
        }
        for place in key_path.places(&self.formats) {
            let variant = place.option(engine).and_then(|map| self.variant(map));
            place.offer_keys(&mut self.offers, engine, variant);
        }
    }

    /// The `decoding_type` or `algorithm` in force: in this block, this declaration, or a profile of it.
    fn variant<'e>(&self, parent: &'e OptionInfo) -> Option<&'e str> {
        let (key, text) = (parent.facts.variant_by.as_ref()?, &self.open.source.text);
        let written = chosen(text, self.cursor.block, key)
            .or_else(|| chosen(text, self.cursor.head.first()?.start, key));
        let compiled = || {
            let (launch, path) = (&self.sample?.launch, format!("{}.{key}", parent.path));
            launch.workers.iter().find_map(|worker| launch.settings_of(worker).text(&path))
        };
        parent.variant_named(written.or_else(|| Some(compiled()?.value))?)
    }

    fn params(&mut self) {
        let named = match &self.cursor.head[..] {
            [keyword, name] if keyword.text == "suite" => Some(name.text),
            [.., colon, name] if colon.text == ":" => Some(name.text),
            _ => None,
        };
        let suites = self.open.project().suites.iter();
        for suite in suites.filter(|suite| named.is_none_or(|name| suite.name == name)) {
            for param in &suite.params {
                let article = if param.is_required { "A required" } else { "A" };
                let about = format!("{article} param of suite {}.", suite.name);
                let kind = param.kind.map_or("", ParamKind::name);
                self.offers.add(&param.name, Kind::Property, kind, &about);
            }
        }
    }

    /// Offers the values that suit the keys. Returns whether a key takes one of a few values.
    fn values(&mut self, key_paths: &[KeyPath]) -> bool {
        let (engine, gpus) = (self.open.engine, &self.open.project().gpu_types);
        let mut has_choices = false;
        for key_path in key_paths {
            let before = self.offers.items.len();
            let names = match (key_path.keyword, &key_path.path[..]) {
                ("test" | "suite", ["gpus"]) | ("list", ["gpu"]) => gpus.names().collect(),
                ("list", ["platform"]) => Vec::from_iter(gpus.platforms()),
                ("model", ["quant"]) => Quant::all().iter().map(|it| it.name.as_str()).collect(),
                ("project", ["rules", _]) => vec!["error", "warning", "off"],
                _ => Vec::new(),
            };
            self.offers.add_all(names, Kind::Value);
            let facts = key_path.option(&self.formats, engine).map(|option| &option.facts);
            if let Some(facts) = facts {
                options::offer_strings(&mut self.offers, facts, engine.releases);
            }
            let unquoted = facts.filter(|_| self.cursor.spot == Spot::Value);
            let kinds = [(Type::Model, SymbolKind::Model), (Type::TestList, SymbolKind::List)];
            let takes = |kind| unquoted.is_some_and(|facts| options::takes(facts, kind));
            self.declared(&Vec::from_iter(kinds.iter().filter(|it| takes(it.0)).map(|it| it.1)));
            has_choices |= self.offers.items.len() > before;
            if let Some(facts) = unquoted {
                options::offer_literals(&mut self.offers, facts);
            }
        }
        has_choices
    }

    fn names(&mut self, is_in_role: bool) {
        self.offers.add_all(self.cursor.locals.iter().rev().copied(), Kind::Variable);
        self.declared(&[SymbolKind::Constant]);
        for function in functions::ALL.iter() {
            self.offers.add(function.name, Kind::Function, function.signature, function.doc);
        }
        if matches!(self.cursor.keyword(), "test" | "suite" | "profile") {
            for (name, meaning) in OWN_NAMES.iter() {
                self.offers.add(name, Kind::Variable, "a final value", meaning);
            }
        }
        if is_in_role {
            self.keys(&KeyPath { keyword: "test", path: vec!["workers"] });
        }
        self.declared(&[SymbolKind::Model, SymbolKind::List]);
        self.offers.add_all(["true", "false", "null"], Kind::Keyword);
    }

    /// What follows a dot in an expression.
    fn members(&mut self) {
        let owner = self.cursor.owner.clone();
        let is_model = owner[0] == "model"
            || self.cursor.locals.contains(&owner[0])
            || self.open.project().models.iter().any(|model| model.name == owner[0]);
        self.keys(&match owner[0] {
            _ if is_model => KeyPath { keyword: "model", path: owner[1..].to_vec() },
            first if matches!(first, "workload" | "params") || Role::named(first).is_some() => {
                KeyPath { keyword: "test", path: owner }
            }
            _ => KeyPath { keyword: "test", path: [&["workers"], &owner[..]].concat() },
        });
    }
}

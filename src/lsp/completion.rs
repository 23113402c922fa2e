//! What is valid at the cursor.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use super::cursor::{Cursor, Landing, Spot};
use super::protocol;
use super::session::Open;
use crate::engine::hardware::{self, Gpu, NamedMark};
use crate::engine::options::{OptionInfo, SHORTHANDS, Type, WORKER};
use crate::engine::support::Quant;
use crate::engine::{Releases, Standing};
use crate::eval::names::SymbolKind;
use crate::eval::{OWN_NAMES, functions};
use crate::plan::{Format, ParamKind, Role, Test};
use crate::rules::RULES;
use crate::syntax::ast::{DECLARATION_KEYWORDS, STATEMENT_KEYWORDS};
use crate::syntax::lexer::{Kind as TokenKind, Lexer};

/// The protocol's `CompletionItemKind`.
#[derive(Clone, Copy)]
enum Kind {
    Function = 3,
    Variable = 6,
    Class = 7,
    Module = 9,
    Property = 10,
    Keyword = 14,
    EnumMember = 20,
}

struct Completer<'a> {
    open: &'a Open<'a>,
    cursor: &'a Cursor<'a>,
    releases: Releases,
    /// A compiled test that the cursor's statements reach, for what profiles have chosen.
    sample: Option<&'a Test>,
    formats: Vec<Format>,
    seen: BTreeSet<String>,
    items: Vec<Json>,
}

pub fn complete(open: &Open, params: &Json) -> Json {
    let cursor = &Cursor::at(&open.source.text, open.offset(params));
    let sample = cursor.tests(open.compilation, &open.source.path).next();
    let written =
        chosen(&open.source.text, cursor.head.first().map_or(0, |first| first.start), "format")
            .and_then(Format::named);
    let format = written.or(sample.map(|test| test.format).filter(|format| format.is_multi_node()));
    let mut completer = Completer {
        open,
        cursor,
        releases: open.compilation.plan.project.releases,
        sample,
        formats: format.map_or(Format::ALL.to_vec(), |format| vec![format]),
        seen: BTreeSet::new(),
        items: Vec::new(),
    };
    completer.gather();
    completer.items.into()
}

/// The string that the block opening at or after `from` gives to `key`.
fn chosen<'a>(text: &'a str, from: usize, key: &str) -> Option<&'a str> {
    let mut depth = 0;
    let in_block = Lexer::new(text, from).take(2000).take_while(|token| {
        depth += i32::from(token.kind == TokenKind::Open(b'{'))
            - i32::from(token.kind == TokenKind::Close(b'{'));
        depth > 0 || token.kind != TokenKind::Close(b'{')
    });
    let tokens: Vec<&str> = in_block.map(|token| token.text).collect();
    tokens.windows(3).find(|three| three[0] == key && three[1] == "=")?[2]
        .strip_prefix('"')?
        .strip_suffix('"')
}

impl<'a> Completer<'a> {
    fn add(&mut self, label: &str, kind: Kind, detail: &str, documentation: &str) {
        if !self.seen.insert(label.into()) {
            return;
        }
        let quotes = if matches!(kind, Kind::EnumMember) && self.cursor.spot == Spot::Value {
            "\""
        } else {
            ""
        };
        self.items.push(json!({
            "label": label,
            "kind": kind as u8,
            "detail": detail,
            "documentation": documentation,
            // What suits the place best is gathered first.
            "sortText": format!("{:04}", self.items.len()),
            "textEdit": { "range": protocol::range(self.open.source, self.cursor.word.clone()), "newText": format!("{quotes}{label}{quotes}") },
        }));
    }

    fn add_all<'w>(&mut self, labels: impl IntoIterator<Item = &'w str>, kind: Kind) {
        labels.into_iter().for_each(|label| self.add(label, kind, "", ""));
    }

    fn declared(&mut self, kinds: &[SymbolKind]) {
        for symbol in
            self.open.compilation.index.symbols.iter().filter(|symbol| kinds.contains(&symbol.kind))
        {
            let kind = match symbol.kind {
                SymbolKind::Profile | SymbolKind::Suite => Kind::Module,
                SymbolKind::Model | SymbolKind::List => Kind::Class,
                _ => Kind::Variable,
            };
            self.add(&symbol.name, kind, symbol.kind.name(), "");
        }
    }

    fn rules(&mut self) {
        RULES.iter().for_each(|rule| self.add(rule.name, Kind::Property, rule.level, rule.finds));
    }

    fn gather(&mut self) {
        let landings = self.cursor.landings(self.open.compilation);
        match self.cursor.spot {
            Spot::Nothing => {}
            Spot::Declaration => self.add_all(DECLARATION_KEYWORDS, Kind::Keyword),
            Spot::Profile => self.declared(&[SymbolKind::Profile]),
            Spot::Suite => self.declared(&[SymbolKind::Suite]),
            Spot::Rule => self.rules(),
            Spot::ParamType => self.add_all(ParamKind::NAMES.map(|(name, _)| name), Kind::Keyword),
            Spot::Key { is_bare } => {
                landings.iter().for_each(|landing| self.keys(landing));
                self.add_all(STATEMENT_KEYWORDS.into_iter().filter(|_| is_bare), Kind::Keyword);
            }
            Spot::Text => {
                for landing in &landings {
                    self.values(landing);
                }
            }
            Spot::Value | Spot::Expression if !self.cursor.owner.is_empty() => self.members(),
            Spot::Value | Spot::Expression => {
                let of_key =
                    landings.iter().filter(|_| self.cursor.spot == Spot::Value).collect::<Vec<_>>();
                let choices: Vec<_> =
                    of_key.into_iter().map(|landing| self.values(landing)).collect();
                if choices.contains(&Choice::Closed) {
                    self.add_all(self.cursor.locals.iter().copied(), Kind::Variable);
                    self.declared(&[SymbolKind::Constant]);
                } else {
                    self.names(landings.iter().any(Landing::is_in_role));
                }
            }
        }
    }

    fn option(&mut self, label: &str, option: &OptionInfo) {
        let default = option
            .facts
            .default
            .as_ref()
            .map_or(String::new(), |default| format!(" Default: {default}."));
        self.add(
            label,
            Kind::Property,
            &option.facts.types.phrase(),
            &format!("{}{default}", option.meaning()),
        );
    }

    fn keys(&mut self, landing: &Landing) {
        match (landing.keyword, &landing.path[..]) {
            ("project", ["rules"]) => self.rules(),
            ("test" | "suite", ["marks"]) => {
                self.add_all(NamedMark::all().iter().map(|mark| mark.name.as_str()), Kind::Property)
            }
            ("test" | "suite", ["params"]) => self.params(),
            (_, [_]) if landing.is_in_role() => {
                SHORTHANDS
                    .into_iter()
                    .filter_map(|(short, long)| Some((short, WORKER.get(long)?)))
                    .for_each(|(short, option)| self.option(short, option));
                self.add("env", Kind::Property, "a map", "Environment variables of this role.");
            }
            _ => {}
        }
        for (table, parent) in landing.tables(&self.formats) {
            let variant = parent.and_then(|parent| self.variant(parent));
            let releases = self.releases;
            let is_offered = |option: &&OptionInfo| {
                let standing = option.facts.history.standing(releases);
                option.belongs_to(variant)
                    && (standing == Standing::Current
                        || standing == Standing::Outdated && releases.0.is_none())
            };
            table.iter().filter(is_offered).for_each(|option| self.option(option.name(), option));
        }
    }

    /// The `decoding_type` or `algorithm` in force: in this block, this declaration, or a profile of it.
    fn variant(&self, parent: &'static OptionInfo) -> Option<&'static str> {
        let (key, text) = (parent.facts.variant_by.as_ref()?, &self.open.source.text);
        let written = chosen(text, self.cursor.block, key)
            .or_else(|| chosen(text, self.cursor.head.first()?.start, key));
        let compiled = || {
            self.sample.and_then(|test| {
                test.workers.iter().find_map(|worker| {
                    test.settings_of(worker).text(&format!("{}.{key}", parent.path))
                })
            })
        };
        parent.variant_named(written.or_else(|| Some(compiled()?.value))?)
    }

    fn params(&mut self) {
        let named = match &self.cursor.head[..] {
            [keyword, name] if keyword.text == "suite" => Some(name.text),
            [.., colon, name] if colon.text == ":" => Some(name.text),
            _ => None,
        };
        for suite in self
            .open
            .compilation
            .plan
            .suites
            .iter()
            .filter(|suite| named.is_none_or(|name| suite.name == name))
        {
            for param in &suite.params {
                let about = format!(
                    "{} param of suite {}.",
                    if param.is_required { "A required" } else { "A" },
                    suite.name
                );
                self.add(
                    &param.name,
                    Kind::Property,
                    param.kind.map_or("", ParamKind::name),
                    &about,
                );
            }
        }
    }

    /// Offers the values that suit the key.
    fn values(&mut self, landing: &Landing) -> Choice {
        let before = self.items.len();
        match (landing.keyword, &landing.path[..]) {
            ("test" | "suite", ["gpus"]) | ("list", ["gpu"]) => {
                self.add_all(Gpu::names(), Kind::EnumMember)
            }
            ("list", ["platform"]) => self.add_all(hardware::platforms(), Kind::EnumMember),
            ("model", ["quant"]) => {
                self.add_all(Quant::all().iter().map(|quant| quant.name.as_str()), Kind::EnumMember)
            }
            ("project", ["rules", _]) => {
                self.add_all(["error", "warning", "off"], Kind::EnumMember)
            }
            _ => {}
        }
        if let Some(facts) = landing.option(&self.formats).map(|option| &option.facts) {
            let is_current = |value: &&str| {
                facts
                    .changes
                    .get(*value)
                    .is_none_or(|history| history.standing(self.releases) == Standing::Current)
            };
            let values: Vec<_> =
                facts.values.iter().map(String::as_str).filter(is_current).collect();
            self.add_all(values, Kind::EnumMember);
            if self.cursor.spot == Spot::Value {
                let takes = |kind| facts.types.has(kind) || facts.items.has(kind);
                let kinds = [(Type::Model, SymbolKind::Model), (Type::TestList, SymbolKind::List)];
                self.declared(
                    &kinds
                        .into_iter()
                        .filter(|&(kind, _)| takes(kind))
                        .map(|(_, kind)| kind)
                        .collect::<Vec<_>>(),
                );
                let is_closed = self.items.len() > before;
                self.add_all(
                    ["true", "false"].into_iter().filter(|_| takes(Type::Bool)),
                    Kind::Keyword,
                );
                self.add_all(["null"].into_iter().filter(|_| takes(Type::Null)), Kind::Keyword);
                return if is_closed { Choice::Closed } else { Choice::Open };
            }
        }
        if self.items.len() > before { Choice::Closed } else { Choice::Open }
    }

    fn names(&mut self, is_in_role: bool) {
        self.add_all(self.cursor.locals.iter().rev().copied(), Kind::Variable);
        self.declared(&[SymbolKind::Constant]);
        functions::ALL.iter().for_each(|function| {
            self.add(function.name, Kind::Function, function.signature, function.doc)
        });
        if matches!(self.cursor.keyword(), "test" | "suite" | "profile") {
            OWN_NAMES.iter().for_each(|(name, meaning)| {
                self.add(name, Kind::Variable, "a final value", meaning)
            });
        }
        if is_in_role {
            self.keys(&Landing { keyword: "test", path: vec!["workers"] });
        }
        self.declared(&[SymbolKind::Model, SymbolKind::List]);
        self.add_all(["true", "false", "null"], Kind::Keyword);
    }

    /// What follows a dot in an expression.
    fn members(&mut self) {
        let owner = self.cursor.owner.clone();
        let is_model = owner[0] == "model"
            || self.cursor.locals.contains(&owner[0])
            || self.open.compilation.plan.models.iter().any(|model| model.name == owner[0]);
        self.keys(&match owner[0] {
            _ if is_model => Landing { keyword: "model", path: owner[1..].to_vec() },
            first if matches!(first, "workload" | "params") || Role::named(first).is_some() => {
                Landing { keyword: "test", path: owner }
            }
            _ => Landing { keyword: "test", path: [&["workers"], &owner[..]].concat() },
        });
    }
}

#[derive(PartialEq)]
enum Choice {
    /// The key takes one of a few values, so other names would be noise.
    Closed,
    Open,
}

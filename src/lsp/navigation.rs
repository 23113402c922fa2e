//! Definitions, references, renaming, the outline of a file, and formatting.

use serde_json::{Value as Json, json};

use super::protocol;
use super::session::Open;
use crate::eval::is_built_in;
use crate::eval::names::{Symbol, SymbolKind};
use crate::source::Span;
use crate::syntax;
use crate::syntax::ast::{Declaration, RESERVED};
use crate::words::is_identifier;

fn places(symbol: &Symbol) -> impl Iterator<Item = Span> {
    std::iter::once(symbol.span).chain(symbol.uses.iter().copied())
}

pub fn symbol_at<'a>(open: &Open<'a>, point: Span) -> Option<&'a Symbol> {
    open.compilation
        .index
        .symbols
        .iter()
        .find(|symbol| places(symbol).any(|span| span.contains(point)))
}

fn symbol<'a>(open: &Open<'a>, params: &Json) -> Option<&'a Symbol> {
    symbol_at(open, open.point(params)?)
}

pub fn definition(open: &Open, params: &Json) -> Json {
    symbol(open, params).map_or(Json::Null, |symbol| open.location(symbol.span))
}

pub fn references(open: &Open, params: &Json) -> Json {
    let skipped = usize::from(params["context"]["includeDeclaration"] == false);
    symbol(open, params)
        .into_iter()
        .flat_map(places)
        .skip(skipped)
        .map(|span| open.location(span))
        .collect()
}

pub fn prepare_rename(open: &Open, params: &Json) -> Json {
    let here = |point| {
        symbol(open, params).into_iter().flat_map(places).find(|span: &Span| span.contains(point))
    };
    open.point(params).and_then(here).map_or(Json::Null, |span| open.range(span))
}

pub fn rename(open: &Open, params: &Json) -> Result<Json, String> {
    let symbol = symbol(open, params)
        .ok_or("only models, lists, constants, variables, profiles and suites can be renamed")?;
    let name = params["newName"].as_str().unwrap_or_default();
    let is_value = |kind| !matches!(kind, SymbolKind::Profile | SymbolKind::Suite);
    let overlaps = |other: &Symbol| {
        symbol.scope.zip(other.scope).is_none_or(|(a, b)| a.contains(b) || b.contains(a))
    };
    let clashes = |other: &Symbol| {
        other.name == name
            && other.span != symbol.span
            && (other.kind == symbol.kind || is_value(other.kind) && is_value(symbol.kind))
            && overlaps(other)
    };
    if !is_identifier(name) || RESERVED.contains(&name) {
        Err(format!("`{name}` cannot be a name"))
    } else if open.compilation.index.symbols.iter().any(clashes)
        || is_built_in(name) && is_value(symbol.kind)
    {
        Err(format!("`{name}` already means something else"))
    } else if open.compilation.trees.iter().any(|(_, tree)| !tree.lost.is_empty()) {
        Err("correct the syntax errors first; they may hide uses of this name".into())
    } else {
        Ok(open.edit(places(symbol).map(|span| (span, name.to_owned()))))
    }
}

pub fn symbols(open: &Open) -> Json {
    // The protocol's `SymbolKind`.
    const MODULE: u8 = 2;
    const CLASS: u8 = 5;
    const INTERFACE: u8 = 11;
    const FUNCTION: u8 = 12;
    const CONSTANT: u8 = 14;
    const ARRAY: u8 = 18;
    const OBJECT: u8 = 19;
    let mut symbols = Vec::new();
    for (_, tree) in open.compilation.trees.iter().filter(|(file, _)| Some(*file) == open.file) {
        tree.for_each_declaration(&mut |declaration| {
            let (detail, kind, name, end) = match declaration {
                Declaration::Project(it) => ("project", MODULE, it.name.span, it.body.span),
                Declaration::Model(it) => ("model", OBJECT, it.name.span, it.body.span),
                Declaration::List(it) => ("list", ARRAY, it.name.span, it.body.span),
                Declaration::Suite(it) => ("suite", CLASS, it.name.span, it.body.span),
                Declaration::Profile(it) => ("profile", INTERFACE, it.name.span, it.body.span),
                Declaration::Test(it) => ("test", FUNCTION, it.name.span, it.body.span),
                Declaration::Let(it) => ("let", CONSTANT, it.name.span, it.value.span),
                Declaration::For(_) | Declaration::If(_) => return,
            };
            let before = open.source.text[..name.range().start].trim_end();
            let start = before.strip_suffix(detail).map_or(name.range().start, str::len);
            let whole = super::protocol::range(open.source, start..end.range().end);
            let text = open.compilation.sources.text(name);
            let text =
                Some(text.trim_matches('"')).filter(|text| !text.trim().is_empty()).unwrap_or(text);
            symbols.push(json!({
                "name": text,
                "detail": detail,
                "kind": kind,
                "range": whole,
                "selectionRange": open.range(name),
            }));
        });
    }
    symbols.into()
}

/// One edit for the whole file; none if it is tidy or has syntax errors.
pub fn formatting(open: &Open) -> Json {
    let text = &open.source.text;
    let is_sound = open.file.is_some_and(|file| syntax::parse(file, text).1.is_empty());
    let formatted = is_sound.then(|| syntax::format(text)).filter(|formatted| formatted != text);
    let whole = protocol::range(open.source, 0..text.len());
    formatted.map(|formatted| json!({ "range": whole, "newText": formatted })).into_iter().collect()
}

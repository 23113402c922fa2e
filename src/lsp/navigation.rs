//! Definitions, references, renaming and formatting.

use gen_lsp_types::{Location, Position, Range, ReferenceContext, TextEdit, WorkspaceEdit};

use super::context::Open;
use super::protocol;
use crate::eval::names::{Symbol, SymbolKind};
use crate::lower::is_built_in;
use crate::syntax;
use crate::syntax::ast::RESERVED;
use crate::text::{Edit, Span};
use crate::words::is_identifier;

fn places(symbol: &Symbol) -> impl Iterator<Item = Span> {
    std::iter::once(symbol.span).chain(symbol.uses.iter().copied())
}

pub fn symbol_at<'a>(open: &Open<'a>, point: Span) -> Option<&'a Symbol> {
    open.index.symbols.iter().find(|symbol| places(symbol).any(|span| span.contains(point)))
}

fn symbol<'a>(open: &Open<'a>, position: Position) -> Option<&'a Symbol> {
    symbol_at(open, open.point(position)?)
}

pub fn definition(open: &Open, position: Position) -> Option<Location> {
    Some(open.location(symbol(open, position)?.span))
}

pub fn references(open: &Open, position: Position, context: &ReferenceContext) -> Vec<Location> {
    let skipped = usize::from(!context.include_declaration);
    let places = symbol(open, position).into_iter().flat_map(places);
    places.skip(skipped).map(|span| open.location(span)).collect()
}

pub fn prepare_rename(open: &Open, position: Position) -> Option<Range> {
    let point = open.point(position)?;
    let symbol = symbol_at(open, point).filter(|symbol| symbol.kind != SymbolKind::Test)?;
    let here = places(symbol).find(|span| span.contains(point))?;
    Some(open.location(here).range)
}

pub fn rename(open: &Open, position: Position, name: &str) -> Result<WorkspaceEdit, String> {
    let symbol = symbol(open, position).filter(|symbol| symbol.kind != SymbolKind::Test).ok_or(
        "only tests, models, lists, constants, variables, profiles and suites can be renamed",
    )?;
    let is_value =
        |kind| !matches!(kind, SymbolKind::Profile | SymbolKind::Suite | SymbolKind::Test);
    // A profile would win over the test that a `use` means now.
    let would_hide = |other: &Symbol| {
        symbol.kind == SymbolKind::Profile
            && other.kind == SymbolKind::Test
            && !other.uses.is_empty()
    };
    let overlaps = |other: &Symbol| {
        symbol.scope.zip(other.scope).is_none_or(|(a, b)| a.contains(b) || b.contains(a))
    };
    let clashes = |other: &Symbol| {
        other.name == name
            && other.span != symbol.span
            && (other.kind == symbol.kind
                || would_hide(other)
                || is_value(other.kind) && is_value(symbol.kind))
            && overlaps(other)
    };
    if !is_identifier(name) || RESERVED.contains(&name) {
        Err(format!("`{name}` cannot be a name"))
    } else if open.index.symbols.iter().any(clashes) || is_built_in(name) && is_value(symbol.kind) {
        Err(format!("`{name}` already means something else"))
    } else if open.trees.iter().any(|(_, tree)| !tree.lost.is_empty()) {
        Err("correct the syntax errors first; they may hide uses of this name".into())
    } else {
        Ok(open.documents.edit(open.sources, places(symbol).map(|span| Edit::new(span, name))))
    }
}

/// One edit for the whole file; none if it is tidy or has syntax errors.
pub fn formatting(open: &Open) -> Vec<TextEdit> {
    let text = &open.source.text;
    let is_sound = open.file.is_some_and(|file| syntax::parse(file, text).1.is_empty());
    let formatted = is_sound.then(|| syntax::format(text)).filter(|formatted| formatted != text);
    let range = protocol::range(open.source, 0..text.len());
    formatted.map(|new_text| TextEdit { range, new_text }).into_iter().collect()
}

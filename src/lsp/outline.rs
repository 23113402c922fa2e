//! The declarations of one file.

use gen_lsp_types::{
    BaseSymbolInformation, DocumentSymbol, DocumentSymbolResponse, Location, SymbolInformation,
    SymbolKind, Uri,
};

use super::context::Open;
use super::protocol;
use crate::syntax::ast::Declaration;
use crate::text::Source;

pub fn of(open: &Open) -> Option<DocumentSymbolResponse> {
    let (_, tree) = open.trees.iter().find(|(file, _)| Some(*file) == open.file)?;
    let mut symbols = Vec::new();
    tree.for_each_declaration(&mut |declaration| symbols.extend(symbol(open.source, declaration)));
    if open.client.takes_nested_symbols {
        return Some(symbols.into());
    }
    let uri = open.documents.uri(&open.source.path);
    Some(symbols.into_iter().map(|symbol| flat(symbol, &uri)).collect::<Vec<_>>().into())
}

#[expect(deprecated, reason = "a struct's literal must name every field")]
fn symbol(source: &Source, declaration: &Declaration) -> Option<DocumentSymbol> {
    // Every editor knows the kinds from `File` to `Array`.
    let (keyword, kind, name, end) = match declaration {
        Declaration::Project(it) => ("project", SymbolKind::Module, it.name.span, it.body.span),
        Declaration::Model(it) => ("model", SymbolKind::Variable, it.name.span, it.body.span),
        Declaration::List(it) => ("list", SymbolKind::Array, it.name.span, it.body.span),
        Declaration::Suite(it) => ("suite", SymbolKind::Class, it.name.span, it.body.span),
        Declaration::Profile(it) => ("profile", SymbolKind::Interface, it.name.span, it.body.span),
        Declaration::Test(it) => ("test", SymbolKind::Function, it.name.span, it.body.span),
        Declaration::Let(it) => ("let", SymbolKind::Constant, it.name.span, it.value.span),
        Declaration::For(_) | Declaration::If(_) => return None,
    };
    let before = source.text[..name.start()].trim_end();
    let start = before.strip_suffix(keyword).map_or(name.start(), str::len);
    let written = &source.text[name.range()];
    // The protocol forbids a blank name.
    let unquoted = Some(written.trim_matches('"')).filter(|text| !text.trim().is_empty());
    Some(DocumentSymbol {
        name: unquoted.unwrap_or(written).into(),
        detail: Some(keyword.into()),
        kind,
        range: protocol::range(source, start..end.end()),
        selection_range: protocol::range(source, name.range()),
        tags: None,
        deprecated: None,
        children: None,
    })
}

#[expect(deprecated, reason = "a struct's literal must name every field")]
fn flat(symbol: DocumentSymbol, uri: &Uri) -> SymbolInformation {
    let DocumentSymbol { name, kind, range, tags, .. } = symbol;
    SymbolInformation {
        base_symbol_information: BaseSymbolInformation { name, kind, tags, container_name: None },
        location: Location { uri: uri.clone(), range },
        deprecated: None,
    }
}

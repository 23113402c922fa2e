//! Renames a test as `tcc rename` does, in the editor's buffers.

use gen_lsp_types::{
    DocumentChange, OptionalVersionedTextDocumentIdentifier, Position, Range, RenameFile,
    TextDocumentEdit, TextDocumentIdentifier, WorkspaceEdit,
};
use itertools::Itertools;

use super::context::Open;
use super::navigation::symbol_at;
use super::protocol;
use crate::change::rename::{self, Move, Renaming};
use crate::eval::names::SymbolKind;
use crate::text::Span;
use crate::workspace;

/// A test's name where the cursor is on it: in its declaration, or in a `use`.
pub struct TestName<'a> {
    name: &'a str,
    declared: Span,
    here: Span,
}

impl<'a> TestName<'a> {
    pub fn at(open: &Open<'a>, position: Position) -> Option<Self> {
        let point = open.point(position)?;
        let tests = || open.plan.tests.iter();
        // Within a template, the cursor may be on a variable.
        let symbol = symbol_at(open, point);
        if symbol.is_some_and(|symbol| symbol.kind != SymbolKind::Test) {
            return None;
        }
        let declaration = tests().find(|test| test.span.contains(point)).map(|it| (it, it.span));
        let (test, here) = declaration.or_else(|| {
            let symbol = symbol?;
            let here = *symbol.uses.iter().find(|span| span.contains(point))?;
            Some((tests().find(|test| test.name == symbol.name)?, here))
        })?;
        Some(Self { name: &test.name, declared: test.span, here })
    }

    /// The text to replace, without its quotes.
    pub fn prepare(&self, open: &Open) -> Result<Range, String> {
        let spelt_out = |span| rename::spelt_out(self.name, span, open.sources);
        Ok(open.location(spelt_out(self.declared).and(spelt_out(self.here))?).range)
    }

    pub fn rename(&self, open: &Open, new: &str) -> Result<WorkspaceEdit, String> {
        let specs = workspace::project_of(&open.source.path);
        let renaming = rename::plan(open.documents.files(), &specs, self.name, new);
        let Renaming { sources, mut edits, config, .. } =
            renaming.map_err(|failure| failure.to_string())?;
        let edit = |edits| open.documents.edit(&sources, edits);
        match config {
            Some(Move { file, to, .. }) if open.client.moves_files => {
                let [old_uri, new_uri] =
                    [&sources[file].path, &to].map(|it| open.documents.uri(it));
                let moved = RenameFile { old_uri, new_uri, options: None, annotation_id: None };
                Ok(followed_by(edit(edits), moved, open))
            }
            Some(Move { file, has_comments: true, .. }) => Err(format!(
                "this editor cannot move {}, whose comments would be lost; use `tcc rename`",
                sources[file].name
            )),
            // The next build replaces the config.
            _ => {
                edits.retain(|edit| config.as_ref().is_none_or(|it| it.file != edit.place.file));
                Ok(edit(edits))
            }
        }
    }
}

/// Only the protocol's ordered form of an edit can move a file.
fn followed_by(edit: WorkspaceEdit, moved: RenameFile, open: &Open) -> WorkspaceEdit {
    let by_file = edit.changes.into_iter().flatten().sorted_by(|(a, _), (b, _)| a.0.cmp(&b.0));
    let edits = by_file.map(|(uri, edits)| {
        let version = open.documents.get(&protocol::path_of(&uri)).and_then(|it| it.version);
        let document =
            OptionalVersionedTextDocumentIdentifier::new(version, TextDocumentIdentifier { uri });
        let edits = edits.into_iter().map(Into::into).collect();
        DocumentChange::from(TextDocumentEdit::new(document, edits))
    });
    let document_changes = Some(edits.chain([moved.into()]).collect());
    WorkspaceEdit { document_changes, ..WorkspaceEdit::default() }
}

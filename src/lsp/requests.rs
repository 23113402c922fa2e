//! Which feature answers a request, and how fresh the project must be for it.

use gen_lsp_types::{
    CodeAction, CodeActionParams, Definition, DocumentFormattingParams, DocumentSymbolParams,
    LspRequestMethod as Method, ReferenceParams, RenameParams, TextDocumentPositionParams,
};
use lsp_server::{ErrorCode, ResponseError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::group::Freshness;
use super::session::Session;
use super::test_rename::TestName;
use super::{completion, config, diagnostics, hover, list_lines, navigation, outline};

pub type Answer = Result<Json, ResponseError>;

pub fn refusal(code: ErrorCode, why: impl ToString) -> ResponseError {
    ResponseError { code: code as i32, message: why.to_string(), data: None }
}

/// Runs a handler between JSON and the protocol's types.
pub fn typed<P: DeserializeOwned, R: Serialize>(
    params: Json,
    handler: impl FnOnce(P) -> Result<R, ResponseError>,
) -> Answer {
    let params =
        serde_json::from_value(params).map_err(|why| refusal(ErrorCode::InvalidParams, why))?;
    serde_json::to_value(handler(params)?).map_err(|why| refusal(ErrorCode::InternalError, why))
}

/// The answer about a document that the feature does not serve is `null`.
pub fn answer(session: &mut Session, method: Method, params: Json) -> Answer {
    use Freshness::{Buffers, Disk, Recent};
    match method {
        Method::TextDocumentCompletion => typed(params, |at: TextDocumentPositionParams| {
            Ok(match session.config(&at.text_document) {
                Some((source, engine)) => config::complete(source, &engine, at.position),
                None => session
                    .open(&at.text_document, Recent)
                    .map(|open| completion::complete(&open, at.position)),
            })
        }),
        Method::TextDocumentHover => typed(params, |at: TextDocumentPositionParams| {
            let markup = session.client.hover;
            Ok(match session.config(&at.text_document) {
                Some((source, engine)) => config::hover(source, &engine, at.position, markup),
                None => session
                    .open(&at.text_document, Disk)
                    .and_then(|open| hover::hover(&open, at.position)),
            })
        }),
        Method::TextDocumentDefinition => typed(params, |at: TextDocumentPositionParams| {
            let (id, position) = (&at.text_document, at.position);
            Ok(if session.hand_written(id).is_some() {
                let lines = session.loaded(id, Disk);
                lines.and_then(|it| list_lines::definitions(&it, position)).map(Definition::from)
            } else {
                let spec = session.open(id, Disk);
                spec.and_then(|it| navigation::definition(&it, position)).map(Definition::from)
            })
        }),
        Method::TextDocumentPrepareRename => typed(params, |at: TextDocumentPositionParams| {
            let range = session.open(&at.text_document, Disk).and_then(|open| {
                match TestName::at(&open, at.position) {
                    Some(test) => Some(test.prepare(&open)),
                    None => navigation::prepare_rename(&open, at.position).map(Ok),
                }
            });
            range.transpose().map_err(|why| refusal(ErrorCode::RequestFailed, why))
        }),
        Method::TextDocumentReferences => typed(params, |params: ReferenceParams| {
            let at = params.text_document_position_params;
            let open = session.open(&at.text_document, Disk);
            Ok(open.map(|open| navigation::references(&open, at.position, &params.context)))
        }),
        Method::TextDocumentRename => typed(params, |params: RenameParams| {
            let at = params.text_document_position_params;
            let open = session.open(&at.text_document, Disk);
            let edit = open.map(|open| match TestName::at(&open, at.position) {
                Some(test) => test.rename(&open, &params.new_name),
                None => navigation::rename(&open, at.position, &params.new_name),
            });
            edit.transpose().map_err(|why| refusal(ErrorCode::RequestFailed, why))
        }),
        Method::TextDocumentCodeAction => {
            typed(params, |params| Ok(code_actions(session, &params)))
        }
        Method::TextDocumentDocumentSymbol => typed(params, |params: DocumentSymbolParams| {
            Ok(session.open(&params.text_document, Buffers).and_then(|open| outline::of(&open)))
        }),
        Method::TextDocumentFormatting => typed(params, |params: DocumentFormattingParams| {
            let open = session.open(&params.text_document, Buffers);
            Ok(open.map(|open| navigation::formatting(&open)))
        }),
        other => Err(refusal(ErrorCode::MethodNotFound, format!("tcc does not serve {other}"))),
    }
}

/// Editors ask at every move of the cursor, so the disk is read only if there is an edit to offer.
fn code_actions(session: &mut Session, params: &CodeActionParams) -> Option<Vec<CodeAction>> {
    let mut actions = |freshness| {
        Some(diagnostics::code_actions(&session.loaded(&params.text_document, freshness)?, params))
    };
    match actions(Freshness::Buffers)? {
        none if none.is_empty() => Some(none),
        _ => actions(Freshness::Disk),
    }
}

//! Which feature answers a request, and how fresh the project must be for it.

use gen_lsp_types::{
    CodeActionParams, CompletionResponse, Definition, DocumentFormattingParams,
    DocumentSymbolParams, LspRequestMethod as Method, ReferenceParams, RenameParams,
    TextDocumentIdentifier, TextDocumentPositionParams,
};
use lsp_server::{ErrorCode, ResponseError};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::context::Loaded;
use super::documents::BufferKind;
use super::group::Freshness;
use super::session::Session;
use super::test_rename::TestName;
use super::{
    actions, completion, config, hover, list_lines, navigation, node_ids, outline, python,
};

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
    use Freshness::{Buffers, Disk};
    match method {
        Method::TextDocumentCompletion => typed(params, |at| Ok(completions(session, &at))),
        Method::TextDocumentHover => typed(params, |at: TextDocumentPositionParams| {
            let (id, position, markup) = (&at.text_document, at.position, session.client.hover);
            Ok(match session.kind(id) {
                Some(BufferKind::ConfigOrList) => session
                    .config(id)
                    .and_then(|(source, engine)| config::hover(source, &engine, position, markup)),
                Some(BufferKind::TestModule) => {
                    seldom(session, id, |loaded| python::hover(loaded, position))
                }
                _ => session.open(id, Disk).and_then(|open| hover::hover(&open, position)),
            })
        }),
        Method::TextDocumentDefinition => typed(params, |at: TextDocumentPositionParams| {
            let (id, position) = (&at.text_document, at.position);
            Ok(if session.kind(id) == Some(BufferKind::ConfigOrList) {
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
        Method::TextDocumentCodeAction => typed(params, |params: CodeActionParams| {
            let actions = |loaded: &Loaded| {
                Some(actions::code_actions(loaded, &params)).filter(|all| !all.is_empty())
            };
            Ok(seldom(session, &params.text_document, actions).unwrap_or_default())
        }),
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

fn completions(
    session: &mut Session,
    &TextDocumentPositionParams { text_document: ref id, position }: &TextDocumentPositionParams,
) -> Option<CompletionResponse> {
    if session.kind(id)? != BufferKind::ConfigOrList {
        return Some(completion::complete(&session.open(id, Freshness::Recent)?, position).into());
    }
    let (source, engine) = session.config(id)?;
    match node_ids::typed_at(source, position) {
        Some(typed) => {
            let list = session.loaded(id, Freshness::Recent)?;
            node_ids::complete(&list, typed, position).map(Into::into)
        }
        None => config::complete(source, &engine, position).map(Into::into),
    }
}

/// Editors ask for some features at every move, so the disk is read only if there is an answer.
fn seldom<T>(
    session: &mut Session,
    id: &TextDocumentIdentifier,
    feature: impl Fn(&Loaded) -> Option<T>,
) -> Option<T> {
    feature(&session.loaded(id, Freshness::Buffers)?)?;
    feature(&session.loaded(id, Freshness::Disk)?)
}

//! What the editor can do, and what the server offers it in return.

use gen_lsp_types::{
    ClientCapabilities, CodeActionKind, CodeActionOptions, CompletionOptions,
    DidChangeWatchedFilesRegistrationOptions, FileSystemWatcher, GlobPattern, InitializeResult,
    LspNotificationMethod, LspRequestMethod, PositionEncodingKind, Registration,
    RegistrationParams, RenameOptions, ResourceOperationKind, ServerCapabilities, ServerInfo,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};
use lsp_server::Request;
use serde_json::{Value as Json, json};

use super::documents::LANGUAGE;
use super::markup::Markup;

/// Specs and what they may name: waivers, lists, models' configs and the engine's schema.
const WATCHED: &str = "**/*.{tcc,txt,yml,yaml,json,py}";

/// The capabilities that change what the server sends. One that is not stated is absent.
#[derive(Clone, Copy)]
pub struct Client {
    pub hover: Markup,
    pub takes_nested_symbols: bool,
    pub takes_related_places: bool,
    pub takes_code_actions: bool,
    pub takes_preferred_actions: bool,
    pub moves_files: bool,
    prepares_renames: bool,
    registers_formatting: bool,
    registers_renames: bool,
    watches_files: bool,
}

impl Client {
    pub fn new(capabilities: ClientCapabilities) -> Self {
        let text = capabilities.text_document.unwrap_or_default();
        let workspace = capabilities.workspace.unwrap_or_default();
        let watching = workspace.did_change_watched_files;
        let operations = workspace.workspace_edit.and_then(|it| it.resource_operations);
        let hover = text.hover.unwrap_or_default();
        let symbols = text.document_symbol.unwrap_or_default();
        let diagnostics = text.publish_diagnostics.unwrap_or_default().diagnostics_capabilities;
        let actions = text.code_action.unwrap_or_default();
        let rename = text.rename.unwrap_or_default();
        let formatting = text.formatting.unwrap_or_default();
        Self {
            hover: Markup::preferred(&hover.content_format.unwrap_or_default()),
            takes_nested_symbols: symbols.hierarchical_document_symbol_support == Some(true),
            takes_related_places: diagnostics.related_information == Some(true),
            takes_code_actions: actions.code_action_literal_support.is_some(),
            takes_preferred_actions: actions.is_preferred_support == Some(true),
            moves_files: operations.is_some_and(|it| it.contains(&ResourceOperationKind::Rename)),
            prepares_renames: rename.prepare_support == Some(true),
            registers_formatting: formatting.dynamic_registration == Some(true),
            registers_renames: rename.dynamic_registration == Some(true),
            watches_files: watching.and_then(|it| it.dynamic_registration) == Some(true),
        }
    }

    /// The protocol allows options for code actions and renames only if the editor knows them.
    /// What is offered here holds for every file, so it leaves out what can be registered for specs.
    pub fn offer(self) -> InitializeResult {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::Incremental),
            save: Some(true.into()),
            ..Default::default()
        };
        let completion = CompletionOptions {
            trigger_characters: Some(vec![".".into(), "\"".into(), ":".into()]),
            ..Default::default()
        };
        let actions = CodeActionOptions {
            code_action_kinds: Some(vec![CodeActionKind::QuickFix]),
            ..Default::default()
        };
        let rename = RenameOptions { prepare_provider: Some(true), ..Default::default() };
        let rename = if self.prepares_renames { rename.into() } else { true.into() };
        let capabilities = ServerCapabilities {
            position_encoding: Some(PositionEncodingKind::UTF16),
            text_document_sync: Some(sync.into()),
            completion_provider: Some(completion),
            hover_provider: Some(true.into()),
            code_action_provider: self.takes_code_actions.then(|| actions.into()),
            definition_provider: Some(true.into()),
            references_provider: Some(true.into()),
            rename_provider: (!self.registers_renames).then_some(rename),
            document_symbol_provider: Some(true.into()),
            document_formatting_provider: (!self.registers_formatting).then(|| true.into()),
            ..Default::default()
        };
        let version = Some(env!("CARGO_PKG_VERSION").into());
        let server_info = Some(ServerInfo { name: "tcc".into(), version });
        InitializeResult { capabilities, server_info }
    }

    /// Asks the editor to tell of changes on disk, and to format and rename in specs alone, so that
    /// YAML stays with the user's own tools. Each goes only to an editor that can take it.
    pub fn registration(self) -> Option<Request> {
        let glob_pattern = GlobPattern::Pattern(WATCHED.into());
        let watchers = vec![FileSystemWatcher { glob_pattern, kind: None }];
        let specs = json!([{ "language": LANGUAGE }]);
        let mut registrations = Vec::new();
        let mut register = |method: String, options: Json| {
            let (id, register_options) = (method.clone(), Some(options));
            registrations.push(Registration { id, method, register_options });
        };
        if self.watches_files {
            let options = json!(DidChangeWatchedFilesRegistrationOptions { watchers });
            register(LspNotificationMethod::WorkspaceDidChangeWatchedFiles.into(), options);
        }
        if self.registers_formatting {
            let options = json!({ "documentSelector": specs });
            register(LspRequestMethod::TextDocumentFormatting.into(), options);
        }
        if self.registers_renames {
            let options =
                json!({ "documentSelector": specs, "prepareProvider": self.prepares_renames });
            register(LspRequestMethod::TextDocumentRename.into(), options);
        }
        let (id, method) = (String::from("register"), LspRequestMethod::ClientRegisterCapability);
        (!registrations.is_empty())
            .then(|| Request::new(id.into(), method.into(), RegistrationParams { registrations }))
    }
}

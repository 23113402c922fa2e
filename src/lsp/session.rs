//! Open buffers, and the projects that they belong to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lsp_server::{Message, Notification};
use serde_json::{Value as Json, json};

use super::{diagnostics, protocol};
use crate::source::{FileId, Source, Span};
use crate::workspace::{self, Compilation, Compiler, Overlay, Overrides, paths};

/// A project this small compiles faster than anyone notices, so it is never left stale.
const SMALL_PROJECT: usize = 100;

#[derive(Default)]
pub struct Session {
    buffers: Overlay,
    documents: BTreeMap<PathBuf, Document>,
    projects: BTreeMap<PathBuf, Project>,
}

struct Document {
    /// As the editor spells it.
    uri: String,
    version: Json,
    source: Source,
    project: Option<PathBuf>,
}

#[derive(Default)]
struct Project {
    compiler: Compiler,
    compilation: Option<Compilation>,
    is_stale: bool,
    is_unpublished: bool,
    /// The files whose findings the editor is showing.
    published: BTreeSet<PathBuf>,
}

/// One open spec, for a request to look at.
pub struct Open<'a> {
    pub source: &'a Source,
    pub compilation: &'a Compilation,
    /// The buffer among the compilation's sources, if that has it as it is now.
    pub file: Option<FileId>,
    session: &'a Session,
}

impl Open<'_> {
    pub fn uri(&self, file: FileId) -> String {
        self.session.uri(&self.compilation.sources[file].path)
    }

    pub fn range(&self, span: Span) -> Json {
        protocol::range(&self.compilation.sources[span.file], span.range())
    }

    pub fn location(&self, span: Span) -> Json {
        json!({ "uri": self.uri(span.file), "range": self.range(span) })
    }

    pub fn offset(&self, params: &Json) -> usize {
        protocol::offset(self.source, &params["position"])
    }

    /// The cursor, as a span of no length.
    pub fn point(&self, params: &Json) -> Option<Span> {
        Some(Span::new(self.file?, self.offset(params)..self.offset(params)))
    }

    /// A `WorkspaceEdit`.
    pub fn edit(&self, edits: impl IntoIterator<Item = (Span, String)>) -> Json {
        let mut changes: BTreeMap<String, Vec<Json>> = BTreeMap::new();
        for (span, text) in edits {
            changes
                .entry(self.uri(span.file))
                .or_default()
                .push(json!({ "range": self.range(span), "newText": text }));
        }
        json!({ "changes": changes })
    }
}

impl Session {
    pub fn uri(&self, path: &Path) -> String {
        self.documents
            .get(path)
            .map_or_else(|| protocol::uri_of(path), |document| document.uri.clone())
    }

    pub fn has_work(&self) -> bool {
        self.projects.values().any(|project| project.is_unpublished)
    }

    pub fn notice(&mut self, method: &str, params: &Json) {
        let document = &params["textDocument"];
        let uri = document["uri"].as_str().unwrap_or_default();
        let path = protocol::path_of(uri);
        let source = |text: String| Source::new(path.clone(), paths::shown(&path), text);
        match (method, self.documents.get_mut(&path)) {
            ("textDocument/didOpen", _) => {
                let project =
                    paths::has_extension(&path, &["tcc"]).then(|| workspace::project_of(&path));
                if let Some(root) = &project {
                    self.projects.entry(root.clone()).or_default();
                }
                let source = source(document["text"].as_str().unwrap_or_default().into());
                self.documents.insert(
                    path.clone(),
                    Document {
                        uri: uri.into(),
                        version: document["version"].clone(),
                        source,
                        project,
                    },
                );
            }
            ("textDocument/didChange", Some(open)) => {
                for change in params["contentChanges"].as_array().into_iter().flatten() {
                    let mut text = open.source.text.clone();
                    let range = change
                        .get("range")
                        .map_or(0..text.len(), |range| protocol::offsets(&open.source, range));
                    text.replace_range(range, change["text"].as_str().unwrap_or_default());
                    open.source = source(text);
                }
                open.version = document["version"].clone();
            }
            ("textDocument/didClose", _) => drop(self.documents.remove(&path)),
            ("textDocument/didSave" | "workspace/didChangeWatchedFiles", _) => {}
            _ => return,
        }
        match self.documents.get(&path) {
            Some(open) => self.buffers.0.insert(path.clone(), open.source.text.clone()),
            None => self.buffers.0.remove(&path),
        };
        // Any project may name any other file, as it does its waivers.
        let own = self.documents.get(&path).and_then(|open| open.project.as_ref());
        for (_, project) in
            self.projects.iter_mut().filter(|(root, _)| own.is_none_or(|own| own == *root))
        {
            (project.is_stale, project.is_unpublished) = (true, true);
        }
    }

    fn refresh(&mut self, root: &Path) {
        if let Some(project) = self.projects.get_mut(root).filter(|project| project.is_stale) {
            project.is_stale = false;
            let fresh = project.compiler.compile(&self.buffers, root, &Overrides::default());
            let stale = std::mem::replace(&mut project.compilation, fresh.ok());
            // Freeing a large project takes milliseconds, for which the editor need not wait.
            std::thread::spawn(move || drop(stale));
        }
    }

    /// The document that a request names. Without `must_be_current`, a large project may be a few keys behind.
    pub fn open(&mut self, params: &Json, must_be_current: bool) -> Option<Open<'_>> {
        let path = protocol::path_of(params["textDocument"]["uri"].as_str()?);
        let root = self.documents.get(&path)?.project.clone()?;
        let is_small = self
            .projects
            .get(&root)?
            .compilation
            .as_ref()
            .is_none_or(|compilation| compilation.plan.tests.len() <= SMALL_PROJECT);
        if must_be_current || is_small {
            self.refresh(&root);
        }
        let (source, compilation) =
            (&self.documents[&path].source, self.projects[&root].compilation.as_ref()?);
        let file = compilation
            .sources
            .iter()
            .find(|(_, known)| known.path == path && known.text == source.text)
            .map(|(file, _)| file);
        Some(Open { source, compilation, file, session: self })
    }

    /// Compiles what has changed, and returns its findings for every file that has or had any.
    pub fn publish(&mut self) -> Vec<Message> {
        let due = self.projects.iter_mut().filter_map(|(root, project)| {
            std::mem::take(&mut project.is_unpublished).then(|| root.clone())
        });
        let mut messages = Vec::new();
        for root in due.collect::<Vec<_>>() {
            self.refresh(&root);
            let project = &self.projects[&root];
            let mut by_file = project
                .compilation
                .as_ref()
                .map(|compilation| diagnostics::by_file(compilation, self))
                .unwrap_or_default();
            let with_findings = by_file.keys().cloned().collect();
            let open = self
                .documents
                .iter()
                .filter(|(_, open)| open.project.as_ref() == Some(&root))
                .map(|(path, _)| path);
            for path in project.published.iter().chain(open) {
                by_file.entry(path.clone()).or_default();
            }
            for (path, diagnostics) in by_file {
                let mut params = json!({ "uri": self.uri(&path), "diagnostics": diagnostics });
                if let Some(open) = self.documents.get(&path).filter(|open| open.version.is_i64()) {
                    params["version"] = open.version.clone();
                }
                messages.push(
                    Notification::new("textDocument/publishDiagnostics".into(), params).into(),
                );
            }
            self.projects.entry(root).or_default().published = with_findings;
        }
        messages
    }
}

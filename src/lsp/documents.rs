//! The editor's open buffers.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use gen_lsp_types::{Location, Range, TextEdit, Uri, WorkspaceEdit};
use serde::Deserialize;

use super::protocol;
use crate::configs::hand_written;
use crate::syntax::Likeness;
use crate::text::{Edit, Source, Sources, Span, has_extension};
use crate::workspace::{self, Overlay, harness, paths};

/// The params of a notification that opens, changes or closes a buffer. The protocol's own type for
/// a change would take one with a malformed range for the whole text.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct BufferUpdate {
    text_document: SentDocument,
    #[serde(default)]
    content_changes: Vec<ContentChange>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SentDocument {
    uri: Uri,
    language_id: Option<String>,
    version: Option<i32>,
    text: Option<String>,
}

#[derive(Deserialize)]
struct ContentChange {
    /// What the text replaces, or `None` for the whole buffer.
    range: Option<Range>,
    text: String,
}

/// The language ID of specs.
pub const LANGUAGE: &str = "tcc";

/// What a buffer is loaded with. Only that group publishes its findings.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    /// A hand-written file that no project claims. It sorts first, so that it clears the findings
    /// of a file that has been closed before a project publishes its own.
    Alone(PathBuf),
    /// The folder of a project's specs.
    Project(PathBuf),
}

/// What a buffer is to the server.
#[derive(Clone, Copy, PartialEq)]
pub enum BufferKind {
    Spec,
    /// Its name allows it to be a config, a list or waivers.
    ConfigOrList,
    TestModule,
    /// C++ or other Python. It matters only to a group that has read it.
    Code,
    Other,
}

impl BufferKind {
    fn of(source: &Source, files: &Overlay) -> Self {
        let path = &source.path;
        if has_extension(path, &["tcc"]) {
            if is_cpp(source) { Self::Code } else { Self::Spec }
        } else if hand_written::is_candidate(&path.to_string_lossy()) {
            Self::ConfigOrList
        } else if harness::is_module_of_harness(path, files) {
            Self::TestModule
        } else if has_extension(path, &["py"]) {
            Self::Code
        } else {
            Self::Other
        }
    }

    fn first_home(self, path: &Path) -> Option<Home> {
        match self {
            Self::Spec => Some(Home::Project(workspace::project_of(path))),
            Self::ConfigOrList | Self::TestModule => Some(Home::Alone(path.into())),
            Self::Code | Self::Other => None,
        }
    }
}

pub struct Buffer {
    /// The buffer's URI, as the editor spells it.
    uri: Uri,
    pub version: Option<i32>,
    pub source: Source,
    pub kind: BufferKind,
    /// `None` for a file that is never checked.
    pub home: Option<Home>,
}

#[derive(Default)]
pub struct Documents {
    by_path: BTreeMap<PathBuf, Buffer>,
    files: Overlay,
}

impl Documents {
    pub fn open(&mut self, update: BufferUpdate) -> Option<&Buffer> {
        let SentDocument { uri, language_id, version, text } = update.text_document;
        // Only its language tells an unsaved spec from, say, an old revision of some YAML.
        if protocol::file_of(&uri).is_none() && language_id.is_some_and(|id| id != LANGUAGE) {
            return None;
        }
        let path = protocol::path_of(&uri);
        let source = source(&path, text?);
        let kind = BufferKind::of(&source, &self.files);
        let home = kind.first_home(&path);
        self.files.0.insert(path.clone(), source.text.clone());
        let document = Buffer { uri, version, source, kind, home };
        Some(self.by_path.entry(path).insert_entry(document).into_mut())
    }

    pub fn change(&mut self, update: BufferUpdate) -> Option<&Buffer> {
        let path = protocol::path_of(&update.text_document.uri);
        let document = self.by_path.get_mut(&path)?;
        for change in update.content_changes {
            let mut text = document.source.text.clone();
            let offsets = change.range.map(|range| protocol::offsets(&document.source, range));
            text.replace_range(offsets.unwrap_or(0..text.len()), &change.text);
            document.source = source(&path, text);
        }
        let kind = BufferKind::of(&document.source, &self.files);
        if kind != document.kind {
            (document.kind, document.home) = (kind, kind.first_home(&path));
        }
        document.version = update.text_document.version;
        self.files.0.insert(path, document.source.text.clone());
        Some(document)
    }

    pub fn close(&mut self, update: &BufferUpdate) {
        let path = protocol::path_of(&update.text_document.uri);
        self.by_path.remove(&path);
        self.files.0.remove(&path);
    }

    pub fn get(&self, path: &Path) -> Option<&Buffer> {
        self.by_path.get(path)
    }

    pub fn at(&self, home: &Home) -> impl Iterator<Item = &Buffer> {
        self.by_path.values().filter(move |document| document.home.as_ref() == Some(home))
    }

    pub fn configs_and_lists(&self) -> impl Iterator<Item = &Buffer> {
        self.by_path.values().filter(|document| document.kind == BufferKind::ConfigOrList)
    }

    pub fn rehome(&mut self, path: &Path, home: Home) {
        if let Some(document) = self.by_path.get_mut(path) {
            document.home = Some(home);
        }
    }

    /// The disk as the editor sees it.
    pub fn files(&self) -> &Overlay {
        &self.files
    }

    pub fn uri(&self, path: &Path) -> Uri {
        self.get(path).map_or_else(|| protocol::uri_of(path), |document| document.uri.clone())
    }

    pub fn location(&self, sources: &Sources, span: Span) -> Location {
        let source = &sources[span.file];
        Location { uri: self.uri(&source.path), range: protocol::range(source, span.range()) }
    }

    pub fn edit(
        &self,
        sources: &Sources,
        edits: impl IntoIterator<Item = Edit<Span>>,
    ) -> WorkspaceEdit {
        let mut changes: HashMap<_, Vec<_>> = HashMap::new();
        for Edit { place, text: new_text } in edits {
            let Location { uri, range } = self.location(sources, place);
            changes.entry(uri).or_default().push(TextEdit { range, new_text });
        }
        WorkspaceEdit { changes: Some(changes), ..Default::default() }
    }
}

/// `.tcc` is also the ending of C++ templates.
pub fn is_cpp(Source { path, text, .. }: &Source) -> bool {
    has_extension(path, &["tcc"]) && Likeness::of(text) == Likeness::Cpp
}

fn source(path: &Path, text: String) -> Source {
    Source::new(path.to_owned(), paths::shown(path), text)
}

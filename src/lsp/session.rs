//! The groups of the open buffers, and when each is loaded again.

use std::collections::BTreeMap;
use std::mem;
use std::path::Path;
use std::time::Duration;

use gen_lsp_types::{LspNotificationMethod as Method, TextDocumentIdentifier};
use lsp_server::Message;
use serde_json::{Value as Json, from_value};

use super::capabilities::Client;
use super::context::{Loaded, Open};
use super::documents::{Buffer, BufferKind, Documents, Home};
use super::group::{Freshness, Group};
use super::protocol;
use crate::engine::Engine;
use crate::text::Source;
use crate::workspace::{self, Loader, Overrides};

/// After a change, a request that is about to arrive gets this long to go first.
const QUIET: Duration = Duration::from_millis(3);

/// While a hand-written file is typed in, all but its own findings wait this long, so that no key
/// waits for them.
const PAUSE: Duration = Duration::from_millis(300);

pub struct Session {
    pub client: Client,
    documents: Documents,
    groups: BTreeMap<Home, Group>,
    /// The group of the hand-written file that is being typed in.
    typed_in: Option<Home>,
    /// For what must be known even while a buffer's group does not load.
    loader: Loader,
}

impl Session {
    pub fn new(client: Client) -> Self {
        let (documents, groups, typed_in, loader) = Default::default();
        Self { client, documents, groups, typed_in, loader }
    }

    pub fn time_to_work(&self) -> Option<Duration> {
        let typed_in = self.typed_in.as_ref().and_then(|home| self.groups.get(home));
        let is_answered = typed_in.is_some_and(|it| it.is_previewed || !it.is_unpublished);
        let wait = if is_answered { PAUSE } else { QUIET };
        self.groups.values().any(|group| group.is_unpublished).then_some(wait)
    }

    pub fn notice(&mut self, method: Method, params: Json) -> serde_json::Result<()> {
        let is_keystroke = method == Method::TextDocumentDidChange;
        let edited = match method {
            Method::TextDocumentDidOpen => self.documents.open(from_value(params)?),
            Method::TextDocumentDidChange => self.documents.change(from_value(params)?),
            Method::TextDocumentDidClose => {
                self.documents.close(&from_value(params)?);
                None
            }
            Method::TextDocumentDidSave | Method::WorkspaceDidChangeWatchedFiles => None,
            _ => return Ok(()),
        };
        let edited = edited.filter(|buffer| buffer.kind != BufferKind::Other);
        let (home, path) = edited.map(|it| (it.home.clone(), it.source.path.clone())).unzip();
        let home = home.flatten();
        // Until its first load, it is not known whether a project claims the file.
        let is_settled = |home: &Home| self.groups.get(home).is_some_and(|it| it.loaded.is_some());
        self.typed_in = home
            .clone()
            .filter(|it| is_keystroke && matches!(it, Home::Alone(_)) && is_settled(it));
        match path {
            Some(path) => self.invalidate(home, &path),
            // Any project may name any other file, as it does a model's config.
            None => self.groups.values_mut().for_each(Group::invalidate),
        }
        if !is_keystroke {
            self.look_for_projects();
        }
        Ok(())
    }

    fn invalidate(&mut self, home: Option<Home>, edited: &Path) {
        if let Some(home) = home {
            self.groups.entry(home).or_default().invalidate();
        }
        self.groups.values_mut().filter(|group| group.reads(edited)).for_each(Group::invalidate);
    }

    /// Only a project's specs say whether a hand-written file below it is one of its own.
    fn look_for_projects(&mut self) {
        let by_hand = self.documents.configs_and_lists();
        let around = by_hand.map(|document| workspace::Surroundings::of(&document.source.path));
        for specs in around.filter(|it| !it.is_specs_foreign).filter_map(|it| it.specs) {
            self.groups.entry(Home::Project(specs)).or_insert_with(Group::stale);
        }
    }

    /// Loads what is stale, with each hand-written buffer in the group that it now belongs to.
    fn settle(&mut self) {
        self.load_stale();
        let moves = self.documents.configs_and_lists().filter_map(|document| {
            let path = &document.source.path;
            let claimant = self.groups.iter().find(|(_, group)| group.claims(path));
            let home = claimant.map_or_else(|| Home::Alone(path.clone()), |(it, _)| it.clone());
            (document.home.as_ref() != Some(&home)).then(|| (path.clone(), home))
        });
        for (path, home) in moves.collect::<Vec<_>>() {
            self.documents.rehome(&path, home.clone());
            self.invalidate(Some(home), &path);
        }
        self.load_stale();
    }

    fn load_stale(&mut self) {
        for (home, group) in self.groups.iter_mut().filter(|(_, group)| group.is_stale) {
            group.load(home, &self.documents);
        }
    }

    fn buffer(&self, id: &TextDocumentIdentifier) -> Option<&Buffer> {
        self.documents.get(&protocol::path_of(&id.uri))
    }

    pub fn kind(&self, id: &TextDocumentIdentifier) -> Option<BufferKind> {
        Some(self.buffer(id)?.kind)
    }

    /// The buffer that a request names, with the engine that it is held to if it is a config.
    pub fn config(&mut self, id: &TextDocumentIdentifier) -> Option<(&Source, Engine)> {
        let source = &self.documents.get(&protocol::path_of(&id.uri))?.source;
        let (files, folder) = (self.documents.files(), source.path.parent()?);
        let engine = self.loader.engine_at(files, folder, &Overrides::default());
        Some((source, engine.unwrap_or_default()))
    }

    /// The buffer that a request names, if it is a spec.
    pub fn open(&mut self, id: &TextDocumentIdentifier, freshness: Freshness) -> Option<Open<'_>> {
        self.kind(id).filter(|&kind| kind == BufferKind::Spec)?;
        self.loaded(id, freshness)?.into_spec()
    }

    /// The buffer that a request names, of any kind that is checked.
    pub fn loaded(
        &mut self,
        id: &TextDocumentIdentifier,
        freshness: Freshness,
    ) -> Option<Loaded<'_>> {
        let Buffer { kind, home, .. } = self.buffer(id)?;
        if *kind == BufferKind::ConfigOrList && *home != self.typed_in {
            self.settle();
        }
        let document = self.documents.get(&protocol::path_of(&id.uri))?;
        let home = document.home.as_ref()?;
        let group = self.groups.get_mut(home)?;
        if group.falls_short_of(freshness) {
            // Only news is published: an editor may answer diagnostics with another request.
            group.is_unpublished |= group.load(home, &self.documents);
        }
        let (source, checkout) = (&document.source, group.loaded.as_ref()?);
        let causes = &group.causes;
        Some(Loaded { source, checkout, causes, documents: &self.documents, client: self.client })
    }

    /// Loads what has changed, and returns its findings.
    pub fn publish(&mut self) -> Vec<Message> {
        if let Some(home) = &self.typed_in
            && let Some(group) = self.groups.get_mut(home).filter(|group| group.is_unpublished)
        {
            // Cleared first, so that not even a panic makes the server try for ever.
            group.is_unpublished = false;
            if group.is_stale
                && !group.is_previewed
                && let Some(preview) = group.preview(home, &self.documents, self.client)
            {
                group.is_unpublished = true;
                return vec![preview];
            }
            if group.is_stale {
                group.load(home, &self.documents);
            }
            return group.publish(home, &self.documents, self.client);
        }
        self.settle();
        let mut messages = Vec::new();
        for (home, group) in &mut self.groups {
            if mem::take(&mut group.is_unpublished) {
                messages.extend(group.publish(home, &self.documents, self.client));
            }
        }
        let is_open = |home: &Home| self.documents.at(home).next().is_some();
        self.groups.retain(|home, _| matches!(home, Home::Project(_)) || is_open(home));
        messages
    }
}

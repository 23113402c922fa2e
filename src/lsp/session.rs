//! The groups of the open buffers, and when each is loaded again.

use std::collections::BTreeMap;
use std::mem;
use std::path::Path;

use gen_lsp_types::{LspNotificationMethod as Method, TextDocumentIdentifier};
use lsp_server::Message;
use serde_json::{Value as Json, from_value};

use super::capabilities::Client;
use super::context::{Loaded, Open};
use super::documents::{Documents, Home};
use super::group::{Freshness, Group};
use super::protocol;
use crate::engine::Engine;
use crate::text::Source;
use crate::workspace::{self, Loader, Overrides};

pub struct Session {
    pub client: Client,
    documents: Documents,
    groups: BTreeMap<Home, Group>,
    /// Finds the engine of a config even while that does not load.
    loader: Loader,
}

impl Session {
    pub fn new(client: Client) -> Self {
        let (documents, groups, loader) = Default::default();
        Self { client, documents, groups, loader }
    }

    pub fn has_work(&self) -> bool {
        self.groups.values().any(|group| group.is_unpublished)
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
        match edited.and_then(|it| Some((it.home.clone()?, it.source.path.clone()))) {
            Some((home, path)) => self.invalidate(home, &path),
            // Any project may name any other file, as it does a model's config.
            None => self.groups.values_mut().for_each(Group::invalidate),
        }
        if !is_keystroke {
            self.look_for_projects();
        }
        Ok(())
    }

    fn invalidate(&mut self, home: Home, edited: &Path) {
        self.groups.entry(home).or_default().invalidate();
        self.groups.values_mut().filter(|group| group.reads(edited)).for_each(Group::invalidate);
    }

    /// Only a project's specs say whether a hand-written file below it is one of its own.
    fn look_for_projects(&mut self) {
        let by_hand = self.documents.hand_written();
        let around = by_hand.map(|document| workspace::Surroundings::of(&document.source.path));
        for specs in around.filter(|it| !it.is_specs_foreign).filter_map(|it| it.specs) {
            self.groups.entry(Home::Project(specs)).or_insert_with(Group::stale);
        }
    }

    /// Loads what is stale, with each hand-written buffer in the group that it now belongs to.
    fn settle(&mut self) {
        self.load_stale();
        let moves = self.documents.hand_written().filter_map(|document| {
            let path = &document.source.path;
            let claimant = self.groups.iter().find(|(_, group)| group.claims(path));
            let home = claimant.map_or_else(|| Home::Alone(path.clone()), |(it, _)| it.clone());
            (document.home.as_ref() != Some(&home)).then(|| (path.clone(), home))
        });
        for (path, home) in moves.collect::<Vec<_>>() {
            self.documents.rehome(&path, home.clone());
            self.invalidate(home, &path);
        }
        self.load_stale();
    }

    fn load_stale(&mut self) {
        for (home, group) in self.groups.iter_mut().filter(|(_, group)| group.is_stale) {
            group.load(home, &self.documents);
        }
    }

    /// The buffer that a request names, if it may be a config, a list or waivers.
    pub fn hand_written(&self, id: &TextDocumentIdentifier) -> Option<&Source> {
        let document = self.documents.get(&protocol::path_of(&id.uri))?;
        document.is_config_or_list().then_some(&document.source)
    }

    /// As [`Self::hand_written`], with the engine that it is held to.
    pub fn config(&mut self, id: &TextDocumentIdentifier) -> Option<(&Source, Engine)> {
        let document = self.documents.get(&protocol::path_of(&id.uri))?;
        let folder = document.source.path.parent().filter(|_| document.is_config_or_list())?;
        let engine = self.loader.engine_at(self.documents.files(), folder, &Overrides::default());
        Some((&document.source, engine.unwrap_or_default()))
    }

    /// The buffer that a request names, if it is a spec.
    pub fn open(&mut self, id: &TextDocumentIdentifier, freshness: Freshness) -> Option<Open<'_>> {
        if self.hand_written(id).is_some() {
            return None;
        }
        self.loaded(id, freshness)?.into_spec()
    }

    /// The buffer that a request names, of any kind that is checked.
    pub fn loaded(
        &mut self,
        id: &TextDocumentIdentifier,
        freshness: Freshness,
    ) -> Option<Loaded<'_>> {
        if self.hand_written(id).is_some() {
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
        Some(Loaded { source, checkout, documents: &self.documents, client: self.client })
    }

    /// Loads what has changed, and returns its findings.
    pub fn publish(&mut self) -> Vec<Message> {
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

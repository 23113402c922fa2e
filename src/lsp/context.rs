//! All that a feature sees.

use std::sync::Arc;

use gen_lsp_types::{Location, Position};

use super::capabilities::Client;
use super::causes::Causes;
use super::documents::Documents;
use super::protocol;
use crate::engine::Engine;
use crate::eval::names::Index;
use crate::plan::{Plan, Project};
use crate::syntax::ast;
use crate::text::{FileId, Source, Sources, Span};
use crate::workspace::{Checkout, SpecsFolder};

/// One open buffer, and what was loaded with it.
pub struct Loaded<'a> {
    pub source: &'a Source,
    pub checkout: &'a Checkout,
    pub causes: &'a Causes,
    pub documents: &'a Documents,
    pub client: Client,
}

impl<'a> Loaded<'a> {
    /// The buffer among the sources, if they have it as it is now.
    pub fn file(&self) -> Option<FileId> {
        let is_it =
            |known: &Source| known.path == self.source.path && known.text == self.source.text;
        self.checkout.sources.iter().find(|(_, known)| is_it(known)).map(|(file, _)| file)
    }

    pub fn into_spec(self) -> Option<Open<'a>> {
        let file = self.file();
        let Self {
            source,
            checkout: Checkout { sources, plan, projects, .. },
            documents,
            client,
            ..
        } = self;
        let SpecsFolder { trees, index, engine, .. } = projects.first()?;
        Some(Open { source, file, sources, trees, index, engine, plan, documents, client })
    }
}

/// One open spec, and its project.
pub struct Open<'a> {
    pub source: &'a Source,
    /// The buffer among `sources`, if they have it as it is now.
    pub file: Option<FileId>,
    pub sources: &'a Sources,
    pub trees: &'a [(FileId, Arc<ast::File>)],
    pub index: &'a Index,
    pub engine: &'a Engine,
    pub plan: &'a Plan,
    pub documents: &'a Documents,
    pub client: Client,
}

impl<'a> Open<'a> {
    pub fn project(&self) -> &'a Project {
        &self.plan.projects[0]
    }

    pub fn location(&self, span: Span) -> Location {
        self.documents.location(self.sources, span)
    }

    pub fn offset(&self, position: Position) -> usize {
        protocol::offset(self.source, position)
    }

    /// The cursor, as a span of no length.
    pub fn point(&self, position: Position) -> Option<Span> {
        let offset = self.offset(position);
        Some(Span::new(self.file?, offset..offset))
    }
}

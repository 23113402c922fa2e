//! From a line of a list or of the waivers to the test that it names.

use gen_lsp_types::{Location, Position, Range};

use super::context::Loaded;
use super::protocol;
use crate::ci::Listings;
use crate::plan::python::{CollectedCase, LaunchCall};
use crate::workspace::Files;

/// The test's block if a spec has it, its case or function in the Python, and its configs.
pub fn definitions(loaded: &Loaded, position: Position) -> Option<Vec<Location>> {
    let (Loaded { source, checkout, documents, .. }, file) = (loaded, loaded.file()?);
    let (plan, line) = (&checkout.plan, source.line_of(protocol::offset(source, position)));
    let built = plan.list_files.iter().flat_map(|list| &list.built).map(|it| (&*it.name, it.span));
    let mut lines = plan.lines().map(|it| (it.name, it.span)).chain(built);
    let (id, _) =
        lines.find(|(_, span)| span.file == file && source.line_of(span.start()) == line)?;

    let listings = Listings::of(plan);
    let spec = listings.case(id).spec;
    let found = listings.case_in(spec.map_or(file, |test| test.span.file), id);
    let function = found.function().map(|function| function.span);
    let case = found.lookup.case();
    // The cases of a suite are written in the generated module, where nobody wants to land.
    let in_python = case.as_ref().map(CollectedCase::span).filter(|_| spec.is_none()).or(function);
    let places = spec.map(|test| test.span).into_iter().chain(in_python);

    let configs = match (spec, case.as_ref().and_then(CollectedCase::launch_call)) {
        (Some(test), _) => vec![checkout.config_path(test)],
        (None, Some(LaunchCall { configs, .. })) => configs.clone(),
        (None, None) => Vec::new(),
    };
    let configs = configs.iter().filter(|path| documents.files().has(path));
    let configs =
        configs.map(|path| Location { uri: documents.uri(path), range: Range::default() });
    Some(places.map(|span| documents.location(&checkout.sources, span)).chain(configs).collect())
}

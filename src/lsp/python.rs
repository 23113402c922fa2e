//! Hover on a test in its Python: its IDs, and what CI does with each.

use std::collections::BTreeSet;
use std::sync::Arc;

use gen_lsp_types::{Hover, Position};
use itertools::Itertools;

use super::context::Loaded;
use super::protocol;
use crate::ci::{Case, Listings};
use crate::plan::node_id::function_of;
use crate::plan::python::Function;
use crate::text::{Sources, Span};
use crate::words::{count, joined};

const MOST_SHOWN: usize = 30;

pub fn hover(loaded: &Loaded, position: Position) -> Option<Hover> {
    let (Loaded { source, checkout, client, .. }, file) = (loaded, loaded.file()?);
    let (offset, sources) = (protocol::offset(source, position), &checkout.sources);
    let point = Span::new(file, offset..offset);
    // Each class that inherits a method has a test of it.
    let here = checkout.plan.python.functions().filter(|it| it.span.contains(point)).collect_vec();
    let name = here.first()?.span;

    let listings = Listings::of(&checkout.plan);
    let cases = here.iter().map(|function| describe(function, &listings, sources));
    let markup = client.hover;
    let paragraphs = [markup.title("test", sources.text(name))].into_iter();
    let paragraphs = paragraphs.chain(cases.map(|text| markup.code("text", &text)));
    let paragraphs = paragraphs.chain(listings.caveat(sources).map(|it| markup.code("text", &it)));
    let contents = markup.content(joined(paragraphs, "\n\n")).into();
    Some(Hover { contents, range: Some(protocol::range(source, name.range())) })
}

/// The cases that lists or waivers name come first.
fn describe(function: &Arc<Function>, listings: &Listings, sources: &Sources) -> String {
    let named = BTreeSet::from_iter(listings.ids().filter(|id| function_of(id) == function.name));
    let unnamed = function.cases().map(|case| case.id()).filter(|id| !named.contains(id.as_str()));
    let ids = named.iter().map(|&id| id.into()).chain(unnamed).take(MOST_SHOWN).collect_vec();
    let mut lines = ids.iter().flat_map(|id| rows(&listings.case(id), sources)).collect_vec();

    let strays = named.iter().filter(|id| function.number_of(id).is_none()).count();
    let hidden = function.cases().len() + strays - ids.len();
    let rest = if function.axes.is_none() {
        Some(format!("only pytest can tell all the IDs of {}", function.name))
    } else {
        (hidden > 0).then(|| format!("and {}", count(hidden, "more case")))
    };
    lines.extend(rest);
    lines.join("\n")
}

fn rows(case: &Case, sources: &Sources) -> Vec<String> {
    let mut rows = vec![case.id.to_owned()];
    for waiver in case.waivers {
        let (scope, place) = (waiver.place(), sources.place(waiver.span));
        rows.push(format!("  {} on {scope}: {} at {place}", waiver.kind, waiver.why()));
    }
    for listing in case.listings {
        rows.push(format!("  {}", listing.describe(sources)));
        rows.extend(listing.describe_stages().map(|stages| format!("    {stages}")));
        let verdict = case.verdict(listing).describe(case, sources);
        rows.extend(verdict.iter().map(|words| format!("    {words}")));
    }
    rows.extend(case.listings.is_empty().then(|| "  in no list".into()));
    rows
}

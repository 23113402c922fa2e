//! The `allow` that silences one finding: a statement in a spec, and a comment in any other file.

use rustc_hash::FxHashSet;

use crate::allow;
use crate::diagnostic::{Finding, code};
use crate::syntax::ast::Declaration;
use crate::text::{Edit, LineLayout, Sources, Span, has_extension, line_ending};
use crate::workspace::Checkout;

/// An `allow` needs a reason, which only its author knows.
const REASON: &str = "TODO: say why";

/// `None` if no `allow` would do.
pub fn edits(finding: &Finding, checkout: &Checkout) -> Option<Vec<Edit<Span>>> {
    let rule = finding.names().next().filter(|_| finding.takes_an_allow)?;
    let source = &checkout.sources[finding.span().file];
    if !has_extension(&source.path, &["tcc"]) {
        let are_comments_read = ![code::UNREADABLE_PYTHON, code::UNRECOGNISED_FILE].contains(&rule);
        let comment = allow::comment_at(finding.span(), source, rule, REASON);
        return Some(vec![comment.filter(|_| are_comments_read)?]);
    }
    // The statement holds for tests: those of the block around the slip, or else each in its own.
    let names = FxHashSet::from_iter(&finding.tests);
    let tests = checkout.plan.configured_tests().iter().filter(|test| names.contains(&test.name));
    let around = block_of(finding.span(), checkout);
    let blocks = tests.filter_map(|test| around.or_else(|| block_of(test.span, checkout)));
    let statement = format!("allow {rule} \"{REASON}\"");
    let edits = Vec::from_iter(blocks.map(|it| appended(it, &statement, &checkout.sources)));
    Some(edits).filter(|edits| !edits.is_empty())
}

/// The body of the test, the profile or the suite that `place` is a part of.
fn block_of(place: Span, checkout: &Checkout) -> Option<Span> {
    let mut trees = checkout.projects.iter().flat_map(|specs| &specs.trees);
    let (_, tree) = trees.find(|(file, _)| *file == place.file)?;
    let mut found = None;
    tree.for_each_declaration(&mut |declaration| {
        let (name, body) = match declaration {
            Declaration::Test(test) => (test.name.span, test.body.span),
            Declaration::Profile(it) | Declaration::Suite(it) => (it.name.span, it.body.span),
            _ => return,
        };
        found = found.or(name.to(body).contains(place).then_some(body));
    });
    found.filter(|&body| checkout.sources.text(body).ends_with('}'))
}

/// The edit that makes `statement` the last of a block.
fn appended(block: Span, statement: &str, sources: &Sources) -> Edit<Span> {
    let (text, closer) = (sources[block.file].text.as_str(), block.end() - "}".len());
    let at = text.before_blanks(closer);
    let addition = if text.opens_line(closer) {
        format!("{}  {statement}{}", &text[at..closer], line_ending(text))
    } else {
        let comma = if text[..at].ends_with(['{', ',']) { "" } else { "," };
        format!("{comma} {statement}")
    };
    Edit::new(Span::new(block.file, at..at), addition)
}

//! `waives.txt`: reading it, ordering it, and adding or removing single lines.

use super::lines::Lines;
use super::test_list::{self, Dialect};
use crate::diagnostic::Edit;
use crate::plan::{Waiver, Waivers, node_id};
use crate::source::{FileId, Span, line_ending};

pub fn read(file: FileId, text: &str) -> Waivers {
    let mut waivers = Waivers {
        file,
        waivers: Vec::new(),
        malformed: Vec::new(),
        disorder: None,
        is_checked: true,
    };
    let mut previous = "";
    let mut first_misplaced = None;
    for (line, span) in test_list::spanned_lines(file, text) {
        match test_list::parse(line, Dialect::Waivers) {
            Ok(parsed) => waivers.waivers.extend(parsed.map(|parsed| Waiver {
                name: parsed.name.into(),
                scope: parsed.scope.map(Into::into),
                reason: parsed.argument.map(Into::into),
                span,
            })),
            Err(flaw) => {
                waivers.malformed.push(test_list::malformed(line.trim_start(), span, flaw))
            }
        }
        first_misplaced = first_misplaced.or((line < previous).then_some(span));
        previous = line;
    }
    // Sorting would scatter the halves of a conflict or of a joined line.
    if let Some(span) = first_misplaced.filter(|_| waivers.malformed.is_empty()) {
        waivers.disorder =
            Some((span, Edit { span: Span::new(file, 0..text.len()), text: sorted(text) }));
    }
    waivers
}

/// The text as upstream's pre-commit hook leaves it: lines in byte order, blank ones dropped.
fn sorted(text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines.sort_unstable();
    let ending = line_ending(text);
    lines.into_iter().flat_map(|line| [line, ending]).collect()
}

/// The line that waives a test.
pub fn line(name: &str, scope: Option<&str>, reason: &str) -> String {
    let scope = scope.map_or(String::new(), |scope| format!("full:{scope}/"));
    format!("{scope}{name} SKIP ({reason})")
}

/// Why a line cannot carry this reason.
pub fn unfit_reason(reason: &str) -> Option<String> {
    node_id::unfit_for_a_line(reason).or_else(|| match reason {
        "" => Some("it is empty".into()),
        _ if reason.contains(['(', ')']) => {
            Some("the list parser ends a reason at the first bracket".into())
        }
        _ if reason.contains(" XFAIL") => {
            Some("the list parser takes `XFAIL` for the marker".into())
        }
        _ => None,
    })
}

/// `text` with each of `new` at its place in byte order.
pub fn with_lines(text: &str, mut new: Vec<String>) -> String {
    let mut lines = Lines::new(text);
    new.sort_unstable();
    for line in new {
        let is_later =
            |&(_, old): &(usize, &str)| !test_list::body(old).is_empty() && old > line.as_str();
        let place = lines.iter().find(is_later).map_or(lines.count(), |(position, _)| position);
        lines.insert(place, line);
    }
    lines.finish()
}

/// `text` without the lines of these waivers, which were read from it.
pub fn without<'a>(text: &str, waivers: impl IntoIterator<Item = &'a Waiver>) -> String {
    let mut lines = Lines::new(text);
    for waiver in waivers {
        lines.remove(lines.line_of(waiver.span.start()));
    }
    lines.finish()
}

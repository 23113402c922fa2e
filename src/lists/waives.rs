//! `waives.txt`: reading it, ordering it, and adding, changing or removing single lines.

use std::collections::BTreeMap;

use super::mako;
use super::test_list::{self, Dialect, ParsedLine};
use crate::allow::allow_comment;
use crate::plan::{Disorder, Waiver, Waivers, bugs, node_id};
use crate::text::{FileId, Lines, is_conflict_marker, line_ending, without_bom};

const CURE_OF_A_CONFLICT: &str =
    "`tcc check --fix` can settle it, with both sides' additions and removals";

pub fn read(file: FileId, text: &str) -> Waivers {
    let mut waivers = Waivers {
        waivers: Vec::new(),
        malformed: Vec::new(),
        disorder: None,
        remarks: Vec::new(),
        is_checked: true,
        has_all_lists: false,
    };
    let mut previous = "";
    let mut first_misplaced = None;
    for (_, line, span) in test_list::spanned_lines(file, text) {
        match test_list::parse(line, Dialect::Waivers) {
            Ok(Some(ParsedLine { scope, name, marker: Some(marker) })) => {
                waivers.waivers.push(Waiver {
                    name: name.into(),
                    scope: scope.map(Into::into),
                    kind: marker.kind,
                    reason: marker.argument,
                    span,
                })
            }
            Ok(_) if line.trim_start().starts_with('#') => waivers.remarks.push(span),
            Ok(_) => {}
            Err(_) if mako::may_render_alone(line) => {}
            Err((problem, cure)) => {
                let cure = if is_conflict_marker(line) { CURE_OF_A_CONFLICT } else { cure };
                waivers.malformed.push(test_list::malformed(
                    line.trim_start(),
                    span,
                    (problem, cure),
                ))
            }
        }
        first_misplaced = first_misplaced.or((line < previous).then_some(span));
        previous = line;
    }
    // Sorting would scatter the halves of a conflict or of a joined line.
    if let Some(span) = first_misplaced.filter(|_| waivers.malformed.is_empty()) {
        let obstacle = (!keeps_comments_in_place(text, &sorted(text))).then_some(
            "sorting would part a comment from its line; move each comment to the end of its \
             waiver's line, then sort",
        );
        waivers.disorder = Some(Disorder { span, obstacle });
    }
    waivers
}

/// The text as upstream's pre-commit hook leaves it: lines in byte order, blank ones dropped.
pub fn sorted(text: &str) -> String {
    let mut lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines.sort_unstable();
    let ending = line_ending(text);
    lines.into_iter().flat_map(|line| [line, ending]).collect()
}

/// Whether a line is a comment that may be about its neighbours. An `allow` is about the whole file.
fn is_remark(line: &str) -> bool {
    line.trim_start().starts_with('#') && allow_comment(line).is_none()
}

/// Whether `sorted` starts as `text` does, down to the line under the last comment.
fn keeps_comments_in_place(text: &str, sorted: &str) -> bool {
    let last = text.lines().enumerate().filter(|(_, line)| is_remark(line)).last();
    let head = text.lines().take(last.map_or(0, |(position, _)| position + 2));
    head.filter(|line| !line.trim().is_empty()).zip(sorted.lines()).all(|(old, new)| old == new)
}

/// Why lines cannot be added to `text` or taken from it, starting with the number of a line.
pub fn unfit_to_edit(text: &str) -> Option<String> {
    let lines = (1..).zip(without_bom(text).lines());
    if let Some((number, _)) = lines.clone().find(|(_, line)| is_conflict_marker(line)) {
        return Some(format!(
            "{number}: this is a marker of a merge conflict; {CURE_OF_A_CONFLICT}"
        ));
    }
    // A slip in a waiver does not make the file something else.
    let is_meant_as_waiver = |line: &str| {
        let line = test_list::body(line).to_ascii_uppercase();
        let mut words = line.split([' ', '\t', '(']).skip(1);
        words.any(|word| ["SKIP", "XFAIL", "UNSTABLE"].contains(&word))
    };
    let (waivers, others): (Vec<_>, Vec<_>) =
        lines.filter(|(_, line)| is_entry(line)).partition(|(_, line)| is_meant_as_waiver(line));
    let (number, _) = others.first().filter(|_| others.len() > waivers.len())?;
    Some(format!(
        "{number}: this is no waiver, nor are most of the file's lines; name the right file with \
         --waives-file or the project's `waives_file`, or end each line with ` SKIP (reason)`"
    ))
}

/// The line that waives a test.
pub fn line(name: &str, scope: Option<&str>, reason: &str) -> String {
    let scope = scope.map_or(String::new(), |scope| format!("full:{scope}/"));
    format!("{scope}{name} SKIP ({reason})")
}

/// The tests that these stubs, which are waivers commented out, name.
pub fn names_in_stubs(stubs: &str) -> impl Iterator<Item = &str> {
    let parse = |line| test_list::parse(line, Dialect::Waivers).ok().flatten();
    stubs.lines().filter_map(move |line| Some(parse(line.strip_prefix("# ")?)?.name))
}

/// Why a line cannot carry this name.
pub fn unfit_name(name: &str) -> Option<String> {
    let line = line(name, None, "why");
    let read_back = test_list::parse(&line, Dialect::Waivers).ok().flatten();
    let is_misread = read_back.is_none_or(|line| line.name != name);
    node_id::unfit_for_a_line(name)
        .or(is_misread.then(|| "the list parser would read another name".into()))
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
pub fn with_lines(text: &str, new: Vec<String>) -> String {
    let mut lines = Lines::new(text);
    insert_in_order(&mut lines, new, |_| true);
    lines.finish()
}

/// `text` with other content for the lines at these positions. Where the waivers were in order,
/// each moves to its new place, unless that would part it from a comment above it. The comments
/// that head the file are about all of it.
pub fn with_changed_lines(text: &str, changed: BTreeMap<usize, String>) -> String {
    let mut lines = Lines::new(text);
    let is_sorted = lines.iter().map(|(_, line)| line).filter(|line| is_entry(line)).is_sorted();
    let (mut moving, head) =
        (BTreeMap::new(), lines.iter().take_while(|(_, it)| !is_entry(it)).count());
    for (position, new) in changed {
        let has_remark = position > head && is_remark(lines.get(position - 1));
        if is_sorted && !has_remark {
            lines.remove(position);
            moving.insert(position, new);
        } else {
            lines.replace(position, new);
        }
    }
    let new = moving.values().cloned().collect();
    insert_in_order(&mut lines, new, |position| !moving.contains_key(&position));
    lines.finish()
}

/// Whether a line is neither blank nor a comment.
pub(super) fn is_entry(line: &str) -> bool {
    !test_list::body(line).is_empty()
}

/// Puts each of `new` before the first later line among those whose position `stays`.
fn insert_in_order(lines: &mut Lines, mut new: Vec<String>, stays: impl Fn(usize) -> bool) {
    new.sort_unstable();
    let mut place = 0;
    for line in new {
        let is_later = |&at: &usize| stays(at) && is_entry(lines.get(at)) && *lines.get(at) > *line;
        place = (place..lines.count()).find(is_later).unwrap_or(lines.count());
        // Comments stay over their line, but for those that head the file.
        let above = (0..place).rfind(|&above| !is_remark(lines.get(above)));
        let is_last = place == lines.count();
        lines.insert(above.filter(|_| !is_last).map_or(place, |above| above + 1), line);
    }
}

/// What became of a waiver's line.
pub struct Lifted {
    /// The line as it was, with its comment.
    pub old: String,
    /// The line that stays, because another bug needs it.
    pub new: Option<String>,
}

/// `text` without these waivers, which were read from it. With a `bug`, a line that also cites
/// another loses only that one. The error starts with the number of a line.
pub fn lift(
    text: &str,
    waivers: &[Waiver],
    bug: Option<&str>,
) -> Result<(String, Vec<Lifted>), String> {
    let (mut lines, mut lifted) = (Lines::new(text), Vec::new());
    for waiver in waivers {
        let position = lines.line_of(waiver.span.start());
        let old = lines.get(position);
        let new = match bug.zip(waiver.reason.as_deref()) {
            Some((bug, reason)) => without_bug(old, reason, bug)
                .map_err(|problem| format!("{}: {problem}", position + 1))?,
            None => None,
        };
        match &new {
            Some(new) => lines.replace(position, new.clone()),
            None => lines.remove(position),
        }
        lifted.push(Lifted { old: old.to_owned(), new });
    }
    Ok((lines.finish(), lifted))
}

/// What is left of a `line` with this `reason` once `bug` is mended.
fn without_bug(line: &str, reason: &str, bug: &str) -> Result<Option<String>, &'static str> {
    let (head, tail) = line.split_once(&format!("({reason})")).unwrap_or((line, ""));
    match bugs::without(reason, bug) {
        Some(rest) => Ok(Some(format!("{head}({rest}){tail}"))),
        None if bugs::without(tail, bug).is_some() => {
            Err("another bug is cited after the reason's `)`; edit this line by hand")
        }
        None => Ok(None),
    }
}

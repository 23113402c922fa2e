//! The comment that silences a rule in a hand-written file: `# tcc: allow RULE reason`.

use crate::diagnostic::{Findings, code};
use crate::plan::{Allow, FileAllow};
use crate::stamp::Owner;
use crate::text::{Edit, FileId, Source, Span, line_ending, range_in};

/// The rule and the reason of such a comment.
pub fn allow_comment(comment: &str) -> Option<(&str, &str)> {
    let rest = comment.trim_start_matches(['#', ' ']).strip_prefix("tcc:")?;
    // A project may be named `allow`.
    let rest = Some(rest).filter(|_| Owner::of_line(comment).is_none())?;
    let rest = rest.trim_start().strip_prefix("allow ")?.trim();
    Some(rest.split_once(' ').map_or((rest, ""), |(rule, reason)| (rule, reason.trim())))
}

/// The edit that allows `rule` for the line on which `place` starts, or for the whole file if that
/// line has no code. `None` if the line has such a comment already, or can take none.
pub fn comment_at(place: Span, source: &Source, rule: &str, reason: &str) -> Option<Edit<Span>> {
    let comment = format!("# tcc: allow {rule} {reason}");
    let line = source.line_range(source.line_of(place.start()));
    let text = &source.text[line.clone()];
    let insertion = |at, text| Edit::new(Span::new(place.file, at..at), text);
    if place == Span::top(place.file) || text.trim_start().chars().next().is_none_or(|it| it == '#')
    {
        return Some(insertion(line.start, comment + line_ending(&source.text)));
    }
    let is_taken = text.match_indices('#').any(|(at, _)| allow_comment(&text[at..]).is_some());
    let goes_on = text.ends_with('\\') || text.matches("\"\"\"").count() % 2 == 1;
    (!is_taken && !goes_on).then(|| insertion(line.end, format!("  {comment}")))
}

/// The comments of a list or of the waivers that may hold one.
pub fn comments_in_lines(file: FileId, text: &str) -> impl Iterator<Item = Span> {
    text.lines()
        .filter(|line| line.contains("tcc:"))
        .filter_map(move |line| Some(Span::new(file, range_in(text, &line[line.find('#')?..]))))
}

/// Reads a comment. After other text it covers its line, and on a line of its own the file.
pub fn read(comment: Span, source: &Source, findings: &mut Findings) -> Option<FileAllow> {
    let text = Some(&source.text[comment.range()]).filter(|text| text.contains("tcc:"))?;
    let line = source.line_range(source.line_of(comment.start()));
    let is_alone = source.text[line.start..comment.start()].trim().is_empty();
    // It may follow a note, but not in a line that was commented out.
    let mut starts = text.match_indices('#').map(|(at, _)| at).filter(|&at| at == 0 || !is_alone);
    let (at, (rule, reason)) = starts.find_map(|at| Some((at, allow_comment(&text[at..])?)))?;
    let span = Span::new(comment.file, comment.start() + at..comment.end());
    if reason.is_empty() {
        findings
            .error(code::SYNTAX_ERROR, span, "this `allow` gives no reason")
            .help("write `# tcc: allow rule_name why it is fine`");
        return None;
    }
    Some(FileAllow {
        allow: Allow { rule: rule.into(), role: None, at: None, span },
        line: (!is_alone).then(|| Span::new(comment.file, line)),
        is_checked: true,
    })
}

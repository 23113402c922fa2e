//! Unified diffs, in colour.

use std::time::Duration;

use anstyle::Style;
use similar::{ChangeTag, TextDiff};

use super::console::{BOLD, CYAN, GREEN, RED};

/// The lines of the diff of one file. A side that is `None` does not exist.
pub fn lines(name: &str, old: Option<&str>, new: Option<&str>) -> Vec<(Style, String)> {
    let side = |text: Option<&str>| if text.is_some() { name } else { "/dev/null" };
    between([side(old), side(new)], old.unwrap_or_default(), new.unwrap_or_default())
}

/// As [`lines`], for a file with a name before and a name after.
pub fn between([old_name, new_name]: [&str; 2], old: &str, new: &str) -> Vec<(Style, String)> {
    // Past this the diff is still right, only longer than it might be.
    const PATIENCE: Duration = Duration::from_millis(500);
    let mut lines = vec![(BOLD, format!("--- {old_name}")), (BOLD, format!("+++ {new_name}"))];
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old, new);
    for hunk in diff.unified_diff().iter_hunks() {
        lines.push((CYAN, hunk.header().to_string()));
        for change in hunk.iter_changes() {
            let (style, sign) = match change.tag() {
                ChangeTag::Delete => (RED, '-'),
                ChangeTag::Insert => (GREEN, '+'),
                ChangeTag::Equal => (Style::new(), ' '),
            };
            lines.push((style, format!("{sign}{}", change.value().trim_end_matches(['\r', '\n']))));
            lines.extend(
                change
                    .missing_newline()
                    .then(|| (Style::new(), r"\ No newline at end of file".to_owned())),
            );
        }
    }
    lines
}

/// The first line of `old` that differs from `new`, counted from 0.
pub fn first_difference(old: &str, new: &str) -> usize {
    old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count()
}

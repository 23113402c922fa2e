//! Unified diffs, in colour.

use anstyle::Style;

use super::console::{BOLD, CYAN, Console, GREEN, RED};
use crate::sync::Replacement;
use crate::text::BOM;
use crate::workspace::paths;

/// The lines of the diff of one file.
pub fn lines(file: &Replacement) -> Vec<(Style, String)> {
    let diff = file.diff([&paths::shown(file.old_path()), &paths::shown(&file.path)]);
    let styled = |(position, line): (usize, &str)| {
        let style = match line.bytes().next() {
            _ if position < 2 => BOLD,
            Some(b'@') => CYAN,
            Some(b'-') => RED,
            Some(b'+') => GREEN,
            _ => Style::new(),
        };
        (style, line.replacen(BOM, "", 1))
    };
    diff.lines().enumerate().map(styled).collect()
}

pub fn show(file: &Replacement, console: &mut Console) {
    lines(file).iter().for_each(|(style, line)| console.line_in(*style, line));
}

/// The first line of `old` that differs from `new`, counted from 0.
pub fn first_difference(old: &str, new: &str) -> usize {
    old.lines().zip(new.lines()).take_while(|(old, new)| old == new).count()
}

//! Carries a file's comments over to the statements that they stood by.

use rustc_hash::FxHashMap;

use super::line::{Action, Line};
use super::translate::{Imported, Input};
use crate::formats::hand_written::allow_comment;

/// `offsets` has, for each line of `imported`, where its key is written in the file.
pub fn attach(input: &Input, imported: &mut Imported, offsets: &[Option<usize>]) {
    let text = &input.source.text;
    let mut leaves = Vec::new();
    input.document.for_each_leaf(&mut |_, node| leaves.push(node.origin.key.start()));
    leaves.sort_unstable();
    let first_key =
        input.document.iter().map(|(_, node)| node.origin.key.start()).min().unwrap_or(0);
    let lines: FxHashMap<_, _> = offsets
        .iter()
        .enumerate()
        .rev()
        .filter_map(|(line, offset)| Some(((*offset)?, line)))
        .collect();
    for span in input.comments {
        let comment = text[span.range()].trim_end();
        if let Some((rule, reason)) = allow_comment(comment) {
            imported.lines.push(Line::new(&[rule], Action::Allow(reason.into())));
            continue;
        }
        let line_start = input.source.line_range(input.source.line_of(span.start())).start;
        let next = leaves.partition_point(|&leaf| leaf < span.start());
        let before = &text[line_start..span.start()];
        // A comment after a value is about that value; any other is about what follows.
        let is_trailing = !before.trim().is_empty() && !before.trim_end().ends_with(':');
        let leaf = if is_trailing {
            next.checked_sub(1)
        } else {
            Some(next).filter(|_| span.start() > first_key)
        };
        match leaf.and_then(|leaf| lines.get(leaves.get(leaf)?)) {
            Some(&line) => imported.lines[line].comments.push(comment.into()),
            None => imported.comments.push(comment.into()),
        }
    }
}

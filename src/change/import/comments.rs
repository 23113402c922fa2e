//! Carries a file's comments over to the statements that they stood by.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::imported::{AllowComment, Imported, InputConfig};
use crate::allow::allow_comment;
use crate::plan::Test;
use crate::text::{LineLayout, Source, Span};

/// For each test of one file, its comments: all but those in the blocks of the other tests.
pub fn of_each(tests: &[Test], source: &Source) -> Vec<Vec<Span>> {
    let Some(file) = tests[0].document().map(|document| &document.file) else { return Vec::new() };
    let blocks = file.root.iter().map(|(_, node)| node.origin.key).sorted_unstable().collect_vec();
    let of_tests: FxHashSet<Span> =
        tests.iter().filter_map(|it| it.part().and(Some(it.span))).collect();
    let owner = |comment: &Span| {
        let next = blocks.partition_point(|key| key.start() < comment.start());
        // A comment that is not indented heads the next block.
        let is_heading = source.text.column(comment.start()) == 0;
        let block = blocks.get(if is_heading { next } else { next.checked_sub(1)? });
        block.copied().filter(|block| of_tests.contains(block))
    };
    let owners: Vec<_> = file.comments.iter().map(|comment| (*comment, owner(comment))).collect();
    let of_test = |test: &Test| {
        let own = owners.iter().filter(|(_, owner)| owner.is_none_or(|it| it == test.span));
        own.map(|&(comment, _)| comment).collect()
    };
    tests.iter().map(of_test).collect()
}

/// `offsets` has, for each line of `imported`, where its key is written in the file.
pub fn attach(input: &InputConfig, imported: &mut Imported, offsets: &[Option<usize>]) {
    let text = &input.source.text;
    let mut leaves = Vec::new();
    input.document.for_each_leaf(&mut |_, node| leaves.push(node.origin.key.start()));
    leaves.sort_unstable();
    let first_key =
        input.document.iter().map(|(_, node)| node.origin.key.start()).min().unwrap_or(0);
    let numbered = offsets.iter().enumerate().rev();
    let lines: FxHashMap<_, _> = numbered.filter_map(|(line, &at)| Some((at?, line))).collect();
    for span in &input.comments {
        let comment = text[span.range()].trim_end();
        let next = leaves.partition_point(|&leaf| leaf < span.start());
        let before = &text[text.line_start(span.start())..span.start()];
        // A comment after a value is about that value; any other is about what follows.
        let is_trailing = !before.trim().is_empty() && !before.trim_end().ends_with(':');
        let leaf = match is_trailing {
            true => next.checked_sub(1),
            false => Some(next).filter(|_| span.start() > first_key),
        };
        let line =
            leaf.and_then(|leaf| lines.get(leaves.get(leaf)?)).map(|&at| &mut imported.lines[at]);
        match (allow_comment(comment), line) {
            (Some((rule, reason)), line) => imported.allowed_by_hand.push(AllowComment {
                rule: rule.into(),
                reason: reason.into(),
                at: line.filter(|_| is_trailing).map(|line| line.path.clone()),
            }),
            (None, Some(line)) => line.comments.push(comment.into()),
            (None, None) => imported.comments.push(comment.into()),
        }
    }
}

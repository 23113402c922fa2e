//! Spec text to a tree with spans, and back to tidy text.
//!
//! This module knows no other file and no meaning. Any text is ordinary input: what cannot be
//! parsed is reported and left out, and the rest of the tree stands.

pub mod ast;
mod expected;
mod expression;
mod format;
pub mod lexer;
mod outline;
mod recover;
mod reuse;
mod shortcut;
mod tree;

use rayon::prelude::*;

pub use format::{format, keeping_comments};
pub use reuse::Earlier;
#[cfg(any(test, fuzzing))]
pub use shortcut::assert_agreement;

use self::outline::Extent;
use crate::diagnostic::Findings;
use crate::source::{FileId, Span};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/tcc.pest"]
    pub struct Grammar;
}

/// Parses a file. Its declarations are independent, so a long file uses every core.
pub fn parse(file: FileId, text: &str) -> (ast::File, Findings) {
    parse_again(file, text, &Earlier::default())
}

/// As [`parse`], but faster for the declarations that `earlier` has too.
pub fn parse_again(file: FileId, text: &str, earlier: &Earlier) -> (ast::File, Findings) {
    const DECLARATIONS_PER_TASK: usize = 32;
    let mut extents = outline::declarations(text);
    let next_batch = || Some(Vec::from_iter(extents.by_ref().take(DECLARATIONS_PER_TASK)));
    let batches = std::iter::from_fn(next_batch).take_while(|batch| !batch.is_empty());
    let parse = |(position, batch): (usize, Vec<_>)| (position, part(file, text, &batch, earlier));
    let mut parts: Vec<_> = batches.enumerate().par_bridge().map(parse).collect();
    parts.sort_unstable_by_key(|&(position, _)| position);

    let (mut whole, mut findings) = (ast::File::default(), Findings::default());
    for (_, (tree, found)) in parts {
        whole.declarations.extend(tree.declarations);
        whole.sound_extents.extend(tree.sound_extents);
        whole.lost.extend(tree.lost);
        whole.lost_names.extend(tree.lost_names);
        findings.append(found);
    }
    whole.lost.sort_unstable();
    (whole, findings)
}

fn part(file: FileId, text: &str, extents: &[Extent], earlier: &Earlier) -> (ast::File, Findings) {
    let (mut tree, mut findings) = (ast::File::default(), Findings::default());
    for extent in extents {
        let (span, reported) = (Span::new(file, extent.range.clone()), findings.len());
        let known = earlier.moved(&text[span.range()], span);
        match known.or_else(|| shortcut::test(file, text, extent)) {
            Some(declaration) => tree.declarations.push(declaration),
            None => recover::declaration(file, text, extent, &mut tree, &mut findings),
        }
        let sound_extent = (findings.len() == reported).then_some(span);
        tree.sound_extents.resize(tree.declarations.len(), sound_extent);
    }
    (tree, findings)
}

//! Spec text to a tree with spans, and back to tidy text.
//!
//! This module knows no other file and no meaning. Any text is ordinary input: what cannot be
//! parsed is reported and left out, and the rest of the tree stands.

pub mod ast;
mod builder;
mod expected;
mod expression;
mod format;
pub mod lexer;
mod likeness;
mod outline;
mod recover;
mod tree;

use rayon::prelude::*;

pub use self::likeness::Likeness;
pub use format::{format, keeping_comments};

use crate::diagnostic::Findings;
use crate::text::FileId;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/tcc.pest"]
    pub struct Grammar;
}

/// Parses a file. Its declarations are independent, so a long file uses every core.
pub fn parse(file: FileId, text: &str) -> (ast::File, Findings) {
    const DECLARATIONS_PER_TASK: usize = 32;
    let mut extents = outline::declarations(text);
    let next_batch = || Some(Vec::from_iter(extents.by_ref().take(DECLARATIONS_PER_TASK)));
    let batches = std::iter::from_fn(next_batch).take_while(|batch| !batch.is_empty());
    let parse = |(position, batch): (usize, Vec<_>)| {
        let (mut tree, mut findings) = (ast::File::default(), Findings::default());
        for extent in &batch {
            recover::declaration(file, text, extent, &mut tree, &mut findings);
        }
        (position, (tree, findings))
    };
    let mut parts: Vec<_> = batches.enumerate().par_bridge().map(parse).collect();
    parts.sort_unstable_by_key(|&(position, _)| position);

    let (mut whole, mut findings) = (ast::File::default(), Findings::default());
    for (_, (tree, found)) in parts {
        whole.declarations.extend(tree.declarations);
        whole.lost.extend(tree.lost);
        whole.lost_names.extend(tree.lost_names);
        findings.append(found);
    }
    whole.lost.sort_unstable();
    (whole, findings)
}

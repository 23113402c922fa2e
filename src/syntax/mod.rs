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
mod tree;

use rayon::prelude::*;

pub use format::{format, keeping_comments};

use crate::diagnostic::Findings;
use crate::source::FileId;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/tcc.pest"]
    pub struct Grammar;
}

/// Parses a file. Its declarations are independent, so a long file uses every core.
pub fn parse(file: FileId, text: &str) -> (ast::File, Findings) {
    const DECLARATIONS_PER_TASK: usize = 64;
    let parts: Vec<_> = outline::declarations(text)
        .par_chunks(DECLARATIONS_PER_TASK)
        .map(|ranges| {
            let mut part = (ast::File::default(), Findings::default());
            for range in ranges {
                recover::declaration(file, text, range, &mut part.0, &mut part.1);
            }
            part
        })
        .collect();
    let mut whole = (ast::File::default(), Findings::default());
    for (tree, findings) in parts {
        whole.0.declarations.extend(tree.declarations);
        whole.0.lost.extend(tree.lost);
        whole.0.lost_names.extend(tree.lost_names);
        whole.1.append(findings);
    }
    whole.0.lost.sort_unstable();
    whole
}

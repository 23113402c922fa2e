//! Finds what a rename leaves to a person: the old names in Python, in comments and in other lists.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use rayon::prelude::*;

use super::Renaming;
use crate::stamp::FileStamp;
use crate::text::has_extension;
use crate::workspace::{self, Files, Reach, paths};

/// The kinds of file that tests are named in.
const ENDINGS: [&str; 8] = ["py", "txt", "yml", "yaml", "tcc", "md", "sh", "groovy"];

/// The texts that stand for nothing after a rename.
pub(super) struct OldNames {
    pub words: Vec<String>,
    /// The name of the generated module, and the test's key in it. That may mean anything elsewhere.
    pub case_key: Option<(String, String)>,
}

pub struct Leftover {
    pub path: PathBuf,
    /// The line, counted from 1.
    pub line: usize,
    pub text: String,
}

/// The lines of the repository that will still hold an old name. Generated files are left out.
pub fn mentions(files: &dyn Files, renaming: &Renaming) -> Vec<Leftover> {
    let texts = renaming.replacements().into_iter();
    let edited: BTreeMap<_, _> =
        texts.map(|it| (paths::resolve(it.old_path()).ok(), it.new.unwrap_or_default())).collect();
    let found = renaming.bounds.iter().flat_map(|root| files.walk(root, Reach::Checkout)).flatten();
    let found = Vec::from_iter(found.filter(|path| has_extension(path, &ENDINGS)).unique());
    let in_file = |path: &PathBuf| match edited.get(&paths::resolve(path).ok()) {
        Some(text) => in_text(path, text, &renaming.old_names),
        None => in_text(path, &workspace::read_source(files, path).0.text, &renaming.old_names),
    };
    found.par_iter().flat_map_iter(in_file).collect()
}

fn in_text(path: &Path, text: &str, OldNames { words, case_key }: &OldNames) -> Vec<Leftover> {
    let mut words = words.clone();
    if let Some((module, key)) = case_key
        && has_extension(path, &["py"])
        && text.contains(module)
    {
        words.extend(['"', '\''].map(|quote| format!("{quote}{key}{quote}")));
    }
    words.retain(|word| text.contains(word));
    if words.is_empty() || FileStamp::find(text).is_some() {
        return Vec::new();
    }
    let has_a_word = |line: &str| words.iter().any(|word| has_whole(line, word));
    let lines = (1..).zip(text.lines()).filter(|(_, line)| has_a_word(line));
    lines.map(|(line, it)| Leftover { path: path.into(), line, text: it.trim().into() }).collect()
}

/// Whether `word` stands in `line` as more than a part of a longer name.
fn has_whole(line: &str, word: &str) -> bool {
    let continues = |c: char| c.is_alphanumeric() || c == '_';
    line.match_indices(word).any(|(at, _)| {
        !line[..at].ends_with(continues) && !line[at + word.len()..].starts_with(continues)
    })
}

//! Finds what a rename leaves to a person: the old names in Python, in comments and in other lists.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::Renaming;
use crate::stamp::FileStamp;
use crate::text::has_extension;
use crate::workspace::{self, Files, Reach, paths};

/// The kinds of file that tests are named in.
const ENDINGS: [&str; 8] = ["py", "txt", "yml", "yaml", "tcc", "md", "sh", "groovy"];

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
    let mut found =
        files.walk(&renaming.output_paths.boundary, Reach::Checkout).unwrap_or_default();
    found.retain(|path| has_extension(path, &ENDINGS));
    let in_file = |path: &PathBuf| match edited.get(&paths::resolve(path).ok()) {
        Some(text) => in_text(path, text, renaming),
        None => in_text(path, &workspace::read_source(files, path).0.text, renaming),
    };
    found.par_iter().flat_map_iter(in_file).collect()
}

fn in_text(path: &Path, text: &str, renaming: &Renaming) -> Vec<Leftover> {
    let Renaming { ids, old_name, old_file, output_paths, .. } = renaming;
    let mut words: Vec<String> = ids.old().map(Into::into).collect();
    words.extend(old_file.iter().filter_map(|file| file.rsplit('/').next()).map(Into::into));
    // The name alone is a key of the generated module, and may mean anything elsewhere.
    let module = output_paths.params.file_stem().unwrap_or_default().to_string_lossy();
    if has_extension(path, &["py"]) && text.contains(&*module) {
        words.extend(['"', '\''].map(|quote| format!("{quote}{old_name}{quote}")));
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

//! Edits as a patch for `git apply`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use similar::TextDiff;

use crate::source::Source;
use crate::workspace::paths;

/// The Python files that must change, each with its text as saved and as it should be.
#[derive(Default)]
pub struct Patch(Vec<(PathBuf, String, String)>);

impl Patch {
    pub fn add(&mut self, source: &Source, text: &str) {
        self.0.push((source.path.clone(), source.saved_as(&source.text), source.saved_as(text)));
    }

    /// Each file with its new text.
    pub fn files(&self) -> impl Iterator<Item = (&PathBuf, &String)> {
        self.0.iter().map(|(path, _, new)| (path, new))
    }

    /// The folder that its paths start from. In a repository git takes them from the root,
    /// wherever it is run. `None` if there are no edits.
    pub fn root(&self) -> Option<&Path> {
        let (first, ..) = self.0.first()?;
        let holds_all = |folder: &&Path| self.files().all(|(path, _)| path.starts_with(folder));
        let mut above = paths::working_folder().ancestors();
        paths::repository_of(first).or_else(|| above.find(holds_all))
    }

    pub fn text(&self) -> String {
        let mut patch = String::new();
        for (path, old, new) in &self.0 {
            let name = paths::relative(self.root().unwrap_or(Path::new("")), path);
            let [a, b] = ["a", "b"].map(|side| quoted(&format!("{side}/{name}")));
            // Git ends a line at nothing but a line feed.
            let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
            let diff = TextDiff::configure().newline_terminated(true).diff_slices(&old, &new);
            _ = write!(patch, "diff --git {a} {b}\n{}", diff.unified_diff().header(&a, &b));
        }
        patch
    }
}

/// A path as git writes it in a header.
fn quoted(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    let escaped = path.bytes().map(|byte| match is_plain(byte) || byte == b' ' {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    });
    match path.bytes().all(is_plain) {
        true => path.into(),
        false => format!("\"{}\"", escaped.collect::<String>()),
    }
}

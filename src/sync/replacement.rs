//! One file's text before and after, and the diff of the two.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;
use similar::TextDiff;

use crate::text::{FileId, Source, Sources};
use crate::workspace::{Failure, paths};

/// One file's text before and after. The texts are as they are saved, with any byte-order mark.
#[derive(Clone, Debug)]
pub struct Replacement {
    pub path: PathBuf,
    /// Where the file is now, if it moves.
    pub moved_from: Option<PathBuf>,
    /// What the file holds, if it exists.
    pub old: Option<String>,
    /// What the file should hold, if it should exist.
    pub new: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ChangeKind {
    Changed,
    Stale,
    Missing,
}

impl Replacement {
    pub fn new(path: PathBuf, old: Option<String>, new: Option<String>) -> Self {
        Self { path, moved_from: None, old, new }
    }

    /// A file that does not exist yet.
    pub fn creating(path: PathBuf, text: String) -> Self {
        Self::new(path, None, Some(text))
    }

    /// Another text for a file that was read earlier.
    pub fn of(source: &Source, text: &str) -> Self {
        let [old, new] = [&source.text, text].map(|text| Some(source.saved_as(text)));
        Self::new(source.path.clone(), old, new)
    }

    pub fn of_each(texts: &[(FileId, String)], sources: &Sources) -> Vec<Self> {
        texts.iter().map(|(file, text)| Self::of(&sources[*file], text)).collect()
    }

    pub fn moved_to(self, path: &Path) -> Self {
        let moved_from = Some(self.path).filter(|from| from != path);
        Self { path: path.to_owned(), moved_from, ..self }
    }

    pub fn old_path(&self) -> &Path {
        self.moved_from.as_ref().unwrap_or(&self.path)
    }

    /// What the file should hold, which is nothing if it goes.
    pub fn new_text(&self) -> &str {
        self.new.as_deref().unwrap_or_default()
    }

    /// The file as it will be, unless it goes.
    pub fn outcome(&self) -> Option<(PathBuf, String)> {
        Some((self.path.clone(), self.new.clone()?))
    }

    pub fn kind(&self) -> ChangeKind {
        match (&self.old, &self.new) {
            (None, _) => ChangeKind::Missing,
            (_, None) => ChangeKind::Stale,
            _ => ChangeKind::Changed,
        }
    }

    /// The replacement that takes this one back.
    pub(super) fn reversed(&self) -> Self {
        Self::new(self.path.clone(), self.new.clone(), self.old.clone()).moved_to(self.old_path())
    }

    /// Returns the same replacement, with the links in its paths followed.
    pub(super) fn real(&self) -> Result<Self, Failure> {
        let moved_from = self.moved_from.as_deref().map(paths::real).transpose()?;
        Ok(Self { path: paths::real(&self.path)?, moved_from, ..self.clone() })
    }

    /// A unified diff, in which the file has these names before and after.
    pub fn diff(&self, [old_name, new_name]: [&str; 2]) -> String {
        // Past this the diff is still right, only longer than it might be.
        const PATIENCE: Duration = Duration::from_millis(500);
        let old_name = self.old.as_ref().map_or("/dev/null", |_| old_name);
        let new_name = self.new.as_ref().map_or("/dev/null", |_| new_name);
        // Git ends a line at nothing but a line feed.
        let [old, new] = [&self.old, &self.new]
            .map(|text| Vec::from_iter(text.as_deref().unwrap_or_default().split_inclusive('\n')));
        let mut differ = TextDiff::configure();
        let diff = differ.timeout(PATIENCE).newline_terminated(true).diff_slices(&old, &new);
        format!("--- {old_name}\n+++ {new_name}\n{}", diff.unified_diff())
    }
}

/// The replacements as a patch for `git apply`, with paths from `root`.
pub fn patch(root: &Path, replacements: &[&Replacement]) -> String {
    let of_file = |file: &&Replacement| {
        let name = paths::relative(root, &file.path);
        let [a, b] = ["a", "b"].map(|side| quoted(&format!("{side}/{name}")));
        let mode = match file.kind() {
            ChangeKind::Changed => "",
            ChangeKind::Stale => "deleted file mode 100644\n",
            ChangeKind::Missing => "new file mode 100644\n",
        };
        format!("diff --git {a} {b}\n{mode}{}", file.diff([&a, &b]))
    };
    replacements.par_iter().map(of_file).collect()
}

/// A path as git writes it in a header.
fn quoted(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"\"\\".contains(&byte);
    if path.bytes().all(is_plain) {
        return path.into();
    }
    let escaped = |byte: u8| match is_plain(byte) || byte == b' ' {
        true => char::from(byte).to_string(),
        false => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(path.bytes().map(escaped)))
}

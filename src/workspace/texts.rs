//! Files as texts, within the limits on each and on all together.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::files::Files;
use super::paths;
use crate::diagnostic::{Finding, Level, code};
use crate::limits;
use crate::text::{self, Source, Span, has_extension};

/// Why a file gives no text, and what to do.
pub struct Unreadable {
    pub problem: String,
    is_past_limit: bool,
}

impl Unreadable {
    pub fn finding(&self, span: Span) -> Finding {
        let rule = if self.is_past_limit { code::LIMIT_EXCEEDED } else { code::UNREADABLE_FILE };
        Finding::new(Level::Error, rule, span, format!("cannot read this file: {}", self.problem))
    }
}

pub fn read_text(files: &dyn Files, path: &Path) -> Result<String, Unreadable> {
    let unreadable = |problem, is_past_limit| Unreadable { problem, is_past_limit };
    let bytes = files.read(path).map_err(|error| unreadable(error.to_string(), false))?;
    let is_too_long = bytes.len() > limits::FILE_BYTES;
    let text = text::decode(bytes).map_err(|problem| unreadable(problem, is_too_long))?;
    if has_extension(path, &["txt"]) && text.lines().nth(limits::LIST_LINES).is_some() {
        let problem = format!("it is past the limit of {} lines; split it", limits::LIST_LINES);
        return Err(unreadable(problem, true));
    }
    Ok(text)
}

/// Reads a file into a source. One that cannot be read is empty, and comes with the reason.
pub fn read_source(files: &dyn Files, path: &Path) -> (Source, Option<Unreadable>) {
    match read_text(files, path) {
        Ok(text) => (source_of(path, text), None),
        Err(unreadable) => (source_of(path, String::new()), Some(unreadable)),
    }
}

pub fn source_of(path: &Path, text: String) -> Source {
    Source::new(path.to_owned(), paths::shown(path), text)
}

/// What shows of a file in any encoding: its ASCII.
pub fn read_ascii(files: &dyn Files, path: &Path) -> Option<String> {
    let mut bytes = files.read(path).ok()?;
    bytes.retain(|byte| (1..128).contains(byte));
    Some(String::from_utf8_lossy(&bytes).replace('\r', "\n"))
}

/// The sum of the texts that one run keeps. It does not depend on their order, so neither does the verdict.
#[derive(Default)]
pub struct Total {
    bytes: AtomicUsize,
    pieces: AtomicUsize,
    list_lines: AtomicUsize,
}

impl Total {
    pub fn add(&self, source: &Source) {
        let count = |wanted: u8| source.text.bytes().filter(|&byte| byte == wanted).count();
        let lines = count(b'\n');
        self.bytes.fetch_add(source.text.len(), Ordering::Relaxed);
        // A file with more is past a limit of its own, which says more.
        self.pieces.fetch_add((lines + count(b',')).min(limits::VALUE_SIZE), Ordering::Relaxed);
        if has_extension(&source.path, &["txt"]) {
            self.list_lines.fetch_add(lines, Ordering::Relaxed);
        }
    }

    /// The limit that the texts are past, in words.
    pub fn excess(&self) -> Option<String> {
        let is_past = |sum: &AtomicUsize, limit| sum.load(Ordering::Relaxed) > limit;
        if is_past(&self.bytes, limits::TOTAL_BYTES) {
            Some(format!("{} MiB", limits::TOTAL_BYTES >> 20))
        } else if is_past(&self.pieces, limits::TOTAL_PIECES) {
            Some(format!("{} lines and commas", limits::TOTAL_PIECES))
        } else {
            is_past(&self.list_lines, limits::TOTAL_LIST_LINES)
                .then(|| format!("{} lines of lists", limits::TOTAL_LIST_LINES))
        }
    }
}

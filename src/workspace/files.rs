//! Where files come from: the disk, a git revision, or an editor's unsaved buffers.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::paths;
use crate::diagnostic::{Findings, code};
use crate::limits;
use crate::source::{self, FileId, Source, Sources, Span};

pub trait Files: Sync {
    /// A file's bytes, or for one past the size limit just enough of them to show that.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// Every file under `folder` that is not hidden or in a hidden folder, in byte order of path.
    fn walk(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;
}

pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        // Opening a pipe would wait for ever.
        let metadata = fs::metadata(path)?;
        if !metadata.is_file() {
            return Err(io::Error::other("it is not a regular file"));
        }
        let most = limits::FILE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize);
        File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn walk(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let root = folder.canonicalize()?;
        let mut followed = BTreeSet::new();
        let (mut pending, mut files) = (vec![folder.to_owned()], Vec::new());
        while let Some(current) = pending.pop() {
            let with_place = |error: io::Error| {
                io::Error::new(error.kind(), format!("{}: {error}", paths::shown(&current)))
            };
            let mut entries = fs::read_dir(&current)
                .and_then(Iterator::collect::<io::Result<Vec<_>>>)
                .map_err(with_place)?;
            entries.retain(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
            entries.sort_by_cached_key(fs::DirEntry::file_name);
            for entry in entries {
                let (kind, path) = (entry.file_type()?, entry.path());
                if kind.is_symlink() && path.is_dir() {
                    // A link into the tree, or above it, leads only to what is walked anyway, or in circles.
                    let target = path.canonicalize()?;
                    if !target.starts_with(&root)
                        && !root.starts_with(&target)
                        && followed.insert(target)
                    {
                        pending.push(path);
                    }
                } else {
                    if kind.is_dir() { &mut pending } else { &mut files }.push(path);
                }
            }
        }
        sort(&mut files);
        Ok(files)
    }
}

/// The disk, with some files' texts in place of, or besides, what it has.
#[derive(Default)]
pub struct Overlay(pub std::collections::BTreeMap<PathBuf, String>);

impl Files for Overlay {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.0.get(path).map_or_else(|| Disk.read(path), |text| Ok(text.clone().into_bytes()))
    }

    fn walk(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut files: Vec<_> =
            self.0.keys().filter(|path| is_visible_under(folder, path)).cloned().collect();
        match Disk.walk(folder) {
            Ok(on_disk) => files.extend(on_disk),
            Err(error) if files.is_empty() => return Err(error),
            Err(_) => {}
        }
        sort(&mut files);
        files.dedup();
        Ok(files)
    }
}

/// Whether a walk of `folder` would meet `path`.
pub fn is_visible_under(folder: &Path, path: &Path) -> bool {
    path.strip_prefix(folder)
        .is_ok_and(|inside| inside.iter().all(|part| !part.as_encoded_bytes().starts_with(b".")))
}

pub fn sort(paths: &mut [PathBuf]) {
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
}

/// Reads a text file. The error says why that failed, and what to do.
pub fn read_text(files: &dyn Files, path: &Path) -> Result<String, String> {
    let text = source::decode(files.read(path).map_err(|error| error.to_string())?)?;
    if paths::has_extension(path, &["txt"]) && text.lines().nth(limits::LIST_LINES).is_some() {
        return Err(format!("it is past the limit of {} lines; split it", limits::LIST_LINES));
    }
    Ok(text)
}

/// Reads a file into a source. One that cannot be read is empty, and comes with the reason.
pub fn read_source(files: &dyn Files, path: &Path) -> (Source, Option<String>) {
    let (text, problem) = read_text(files, path)
        .map_or_else(|problem| (String::new(), Some(problem)), |text| (text, None));
    (Source::new(path.to_owned(), paths::shown(path), text), problem)
}

/// Adds a file to `sources`, with a finding if it cannot be read.
pub fn load(
    files: &dyn Files,
    path: &Path,
    sources: &mut Sources,
    findings: &mut Findings,
) -> FileId {
    add(read_source(files, path), sources, findings)
}

/// The second half of [`load`], for files that were read in parallel.
pub fn add(
    (source, problem): (Source, Option<String>),
    sources: &mut Sources,
    findings: &mut Findings,
) -> FileId {
    let file = sources.add(source);
    if let Some(problem) = problem {
        let rule = if problem.contains("past the limit") {
            code::LIMIT_EXCEEDED
        } else {
            code::UNREADABLE_FILE
        };
        findings.error(rule, Span::top(file), format!("cannot read this file: {problem}"));
    }
    file
}

//! The files of a git revision, read without touching the work tree.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{Mutex, PoisonError};

use super::files::{self, Disk, Files};
use super::{Failure, paths};
use crate::limits;

pub struct Revision {
    root: PathBuf,
    blobs: BTreeMap<PathBuf, Blob>,
    /// One `git cat-file --batch` serves all reads.
    reader: Mutex<(Child, BufReader<ChildStdout>)>,
}

struct Blob {
    id: String,
    is_link: bool,
}

fn git(folder: &Path) -> Command {
    let mut command = Command::new("git");
    command.arg("-C").arg(folder);
    command
}

fn cannot_run(error: io::Error) -> Failure {
    Failure(format!("cannot run git: {error}"))
}

/// What a command prints, if it succeeds.
fn ask(folder: &Path, arguments: &[&str]) -> Result<Option<String>, Failure> {
    let output = git(folder).args(arguments).stdin(Stdio::null()).output().map_err(cannot_run)?;
    Ok(output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim_end_matches('\n').to_owned()))
}

impl Revision {
    /// `name` is a revision of the repository that holds `folder`.
    pub fn open(folder: &Path, name: &str) -> Result<Self, Failure> {
        let up = ask(folder, &["rev-parse", "--show-cdup"])?;
        let up = up.ok_or_else(|| {
            Failure(format!(
                "{} is not in a git repository that git will read, so it has no base",
                paths::shown(folder)
            ))
        })?;
        let root = paths::join(folder, &up);
        let Some(commit) = ask(
            &root,
            &[
                "rev-parse",
                "--verify",
                "--quiet",
                "--end-of-options",
                &format!("{name}^{{commit}}"),
            ],
        )?
        else {
            let cure = match ask(&root, &["rev-parse", "--is-shallow-repository"])?.as_deref() {
                Some("true") => {
                    "this is a shallow clone: run `git fetch --unshallow`, or in GitHub Actions \
                     raise `fetch-depth`"
                }
                _ => "check its spelling, or `git fetch` it",
            };
            return Err(Failure(format!("git knows no revision `{name}`; {cure}")));
        };
        let listing = ask(&root, &["ls-tree", "-r", "-z", "--full-tree", &commit])?
            .ok_or_else(|| Failure(format!("git cannot list `{name}`")))?;
        let blobs = listing.split('\0').filter_map(|entry| {
            let (facts, path) = entry.split_once('\t')?;
            let [mode, "blob", id] = facts.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some((root.join(path), Blob { id: id.into(), is_link: mode == "120000" }))
        });
        let mut child = git(&root)
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .map_err(cannot_run)?;
        let output = BufReader::new(
            child.stdout.take().ok_or_else(|| cannot_run(ErrorKind::BrokenPipe.into()))?,
        );
        Ok(Self { blobs: blobs.collect(), root, reader: Mutex::new((child, output)) })
    }

    fn content(&self, blob: &Blob) -> io::Result<Vec<u8>> {
        let (child, output) = &mut *self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        writeln!(child.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?, "{}", blob.id)?;
        let mut header = String::new();
        output.read_line(&mut header)?;
        let size: u64 = header
            .split_whitespace()
            .nth(2)
            .and_then(|size| size.parse().ok())
            .ok_or_else(|| io::Error::other("git lacks its content"))?;
        let mut bytes = Vec::new();
        output.take(size.min(limits::FILE_BYTES as u64 + 1)).read_to_end(&mut bytes)?;
        // What is past the limit, and the line break after the content.
        io::copy(&mut output.take(size + 1 - bytes.len() as u64), &mut io::sink())?;
        Ok(bytes)
    }
}

impl Files for Revision {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        const MOST_LINKS: usize = 8;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            // What lies outside the repository, such as a checkpoint's config, has no history.
            if !path.starts_with(&self.root) {
                return Disk.read(&path);
            }
            let blob = self.blobs.get(&path).ok_or(ErrorKind::NotFound)?;
            let content = self.content(blob)?;
            if !blob.is_link {
                return Ok(content);
            }
            path = paths::join(path.parent().unwrap_or(&path), &String::from_utf8_lossy(&content));
        }
        Err(io::Error::other("its links lead in circles"))
    }

    fn walk(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let mut found: Vec<_> = self
            .blobs
            .keys()
            .filter(|path| files::is_visible_under(folder, path))
            .cloned()
            .collect();
        files::sort(&mut found);
        Ok(found)
    }
}

impl Drop for Revision {
    fn drop(&mut self) {
        // Waiting closes its input first, which is what ends it.
        self.reader.get_mut().unwrap_or_else(PoisonError::into_inner).0.wait().ok();
    }
}

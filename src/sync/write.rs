//! Replaces files so that each is whole at every moment.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::Lock;
use crate::source::Source;
use crate::workspace::{Disk, Failure, Files, paths};

/// Ends the name of whatever is being written. A build sweeps up any that a kill left behind.
pub const TEMPORARY: &str = ".tcc-tmp";

pub fn temporary_for(path: &Path) -> PathBuf {
    let mut name = std::ffi::OsString::from(".");
    name.extend([path.file_name().unwrap_or_default(), TEMPORARY.as_ref()]);
    path.with_file_name(name)
}

/// Creates a file that must not exist, nor be a link, with the folders that it needs.
pub fn create_new(path: &Path) -> io::Result<File> {
    File::create_new(path).or_else(|error| match (error.kind(), path.parent()) {
        (ErrorKind::NotFound, Some(folder)) => {
            fs::create_dir_all(folder).and_then(|()| File::create_new(path))
        }
        _ => Err(error),
    })
}

/// How much care a file deserves.
#[derive(Clone, Copy, PartialEq)]
pub enum Worth {
    /// A build can make it again, so it need not survive a power cut.
    Generated,
    /// It holds what people wrote.
    Irreplaceable,
}

/// Writes `text` beside `path`, then moves it there.
pub fn replace(path: &Path, text: &str, worth: Worth) -> io::Result<()> {
    let temporary = temporary_for(path);
    let write = || {
        let mut file = create_new(&temporary).or_else(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                fs::remove_file(&temporary).and_then(|()| create_new(&temporary))
            }
            _ => Err(error),
        })?;
        file.write_all(text.as_bytes())?;
        if let Ok(old) = fs::metadata(path) {
            file.set_permissions(old.permissions())?;
        }
        if worth == Worth::Irreplaceable {
            file.sync_all()?;
        }
        fs::rename(&temporary, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&temporary)))
}

/// A file's text with its byte-order mark; `None` if it does not exist.
pub fn read(path: &Path) -> Result<Option<String>, Failure> {
    match Disk.read(path) {
        Ok(bytes) => crate::source::decode(bytes)
            .map(Some)
            .map_err(|problem| Failure(format!("cannot read {}: {problem}", paths::shown(path)))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Failure::io("read", path, &error)),
    }
}

/// Changes a file that people also edit. `change` gets its text as it is under the lock, which is
/// empty if there is no such file, and says what it should be.
pub fn edit(
    path: &Path,
    change: impl FnOnce(&str) -> Result<String, Failure>,
) -> Result<(), Failure> {
    let path = paths::resolve(path).map_err(|error| Failure::io("open", path, &error))?;
    let _lock = Lock::on(path.parent().unwrap_or(&path));
    let old = read(&path)?.unwrap_or_default();
    let new = change(&old)?;
    if new == old {
        return Ok(());
    }
    replace(&path, &new, Worth::Irreplaceable).map_err(|error| Failure::io("write", &path, &error))
}

/// Replaces the text of a file that was read earlier, unless someone has changed it since.
pub fn rewrite(source: &Source, text: &str) -> Result<(), Failure> {
    edit(&source.path, |current| match current == source.saved_as(&source.text) {
        true => Ok(source.saved_as(text)),
        false => {
            Err(Failure(format!("{} changed while tcc was at work; run it again", source.name)))
        }
    })
}

/// Writes a file that the user named, whatever it held.
pub fn overwrite(path: &Path, text: &str) -> Result<(), Failure> {
    paths::resolve(path)
        .and_then(|path| replace(&path, text, Worth::Generated))
        .map_err(|error| Failure::io("write", path, &error))
}

/// Writes new files, or none of them if one exists or cannot be written.
pub fn create(files: &[(PathBuf, String)]) -> Result<(), Failure> {
    if let Some((taken, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(Failure(format!(
            "{} already exists, and is left as it is",
            paths::shown(taken)
        )));
    }
    for (written, (path, text)) in files.iter().enumerate() {
        if let Err(error) = replace(path, text, Worth::Irreplaceable) {
            files[..written].iter().for_each(|(path, _)| drop(fs::remove_file(path)));
            return Err(Failure::io("write", path, &error));
        }
    }
    Ok(())
}

//! Reads, removes and replaces files, so that each is whole at every moment.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::workspace::{Disk, Failure, Files};

/// The ending of whatever is being written. A build sweeps up any such file that a kill left behind.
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
    /// A build can make the file again, so it need not survive a power cut.
    Generated,
    /// The file holds what people wrote.
    Irreplaceable,
}

/// A file's next text, complete under a temporary name. Dropped before it is moved, it leaves no trace.
pub struct TemporaryFile<'a> {
    path: &'a Path,
    temporary: PathBuf,
    is_moved: bool,
}

impl<'a> TemporaryFile<'a> {
    /// Writes `text` beside `path`, with the mode and the owner of the file at `model` if there is one.
    pub fn like(model: &Path, path: &'a Path, text: &str, worth: Worth) -> Result<Self, Failure> {
        let file = Self { path, temporary: temporary_for(path), is_moved: false };
        file.fill(model, text, worth).map_err(|error| Failure::io("write", path, error))?;
        Ok(file)
    }

    fn fill(&self, model: &Path, text: &str, worth: Worth) -> io::Result<()> {
        let temporary = &self.temporary;
        let mut file = create_new(temporary).or_else(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                fs::remove_file(temporary).and_then(|()| create_new(temporary))
            }
            _ => Err(error),
        })?;
        if let Ok(model) = fs::metadata(model) {
            #[cfg(unix)]
            give_to_owner_of(&model, &file);
            file.set_permissions(model.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        if worth == Worth::Irreplaceable { file.sync_all() } else { Ok(()) }
    }

    pub fn move_into_place(mut self) -> Result<(), Failure> {
        let moved = fs::rename(&self.temporary, self.path).inspect(|()| self.is_moved = true);
        moved.map_err(|error| Failure::io("write", self.path, error))
    }
}

/// Only root may give a file away. Anyone else can at least keep its group, as a member of that.
#[cfg(unix)]
fn give_to_owner_of(model: &fs::Metadata, file: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    let group = Some(model.gid());
    fchown(file, Some(model.uid()), group).or_else(|_| fchown(file, None, group)).ok();
}

impl Drop for TemporaryFile<'_> {
    fn drop(&mut self) {
        if !self.is_moved {
            fs::remove_file(&self.temporary).ok();
        }
    }
}

/// Writes `text` beside `path`, then moves it there.
pub fn replace(path: &Path, text: &str, worth: Worth) -> Result<(), Failure> {
    TemporaryFile::like(path, path, text, worth)?.move_into_place()
}

/// Removes a file, unless it is gone already.
pub fn remove(path: &Path) -> Result<(), Failure> {
    let error = fs::remove_file(path).err().filter(|error| error.kind() != ErrorKind::NotFound);
    error.map_or(Ok(()), |error| Err(Failure::io("remove", path, error)))
}

/// Reads a file's text, with any byte-order mark. Returns `None` if the file does not exist.
pub fn read(path: &Path) -> Result<Option<String>, Failure> {
    match Disk.read(path).and_then(|bytes| crate::text::decode(bytes).map_err(io::Error::other)) {
        Ok(text) => Ok(Some(text)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Failure::io("read", path, error)),
    }
}

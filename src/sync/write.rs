//! Replaces files so that each is whole at every moment.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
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

/// A file's next text, complete under a temporary name. Dropped before it is moved, it leaves no trace.
pub struct Draft<'a> {
    path: &'a Path,
    temporary: PathBuf,
    is_moved: bool,
}

impl<'a> Draft<'a> {
    pub fn write(path: &'a Path, text: &str, worth: Worth) -> io::Result<Self> {
        let draft = Self { path, temporary: temporary_for(path), is_moved: false };
        let temporary = &draft.temporary;
        let mut file = create_new(temporary).or_else(|error| match error.kind() {
            ErrorKind::AlreadyExists => {
                fs::remove_file(temporary).and_then(|()| create_new(temporary))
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
        Ok(draft)
    }

    pub fn move_into_place(mut self) -> io::Result<()> {
        fs::rename(&self.temporary, self.path).inspect(|()| self.is_moved = true)
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        if !self.is_moved {
            fs::remove_file(&self.temporary).ok();
        }
    }
}

/// Writes `text` beside `path`, then moves it there.
pub fn replace(path: &Path, text: &str, worth: Worth) -> io::Result<()> {
    Draft::write(path, text, worth)?.move_into_place()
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

/// Does an [`update`] under the lock of the file's folder, and through any link to the file.
pub fn edit(
    path: &Path,
    change: impl FnMut(&str) -> Result<String, Failure>,
) -> Result<(), Failure> {
    let path = paths::resolve(path).map_err(|error| Failure::io("open", path, &error))?;
    let _lock = Lock::on(path.parent().unwrap_or(&path));
    update(&path, change)
}

/// Changes a file that people share. The caller holds a [`Lock`] against other runs of tcc.
///
/// `change` gets the text, which is empty if there is no such file, and says what it should be.
/// Editors and bots take no lock, so it runs again whenever one of them wrote meanwhile.
pub fn update(
    path: &Path,
    mut change: impl FnMut(&str) -> Result<String, Failure>,
) -> Result<(), Failure> {
    const MOST_ATTEMPTS: usize = 50;
    let cannot_write = |error| Failure::io("write", path, &error);
    for _ in 0..MOST_ATTEMPTS {
        let old = read(path)?.unwrap_or_default();
        let new = change(&old)?;
        if new == old {
            return Ok(());
        }
        // All that is slow comes before the second look.
        let draft = Draft::write(path, &new, Worth::Irreplaceable).map_err(cannot_write)?;
        let replaced = File::open(path).ok();
        if read(path)?.unwrap_or_default() == old {
            draft.move_into_place().map_err(cannot_write)?;
            return replaced
                .map_or(Ok(()), |file| carry_over(file, &old, path))
                .map_err(cannot_write);
        }
    }
    Err(Failure(format!(
        "another program keeps changing {}; run this again when it is done",
        paths::shown(path)
    )))
}

/// Appends to `path` what was appended to the file that it has `replaced`, after that held `seen`.
pub fn carry_over(mut replaced: File, seen: &str, path: &Path) -> io::Result<()> {
    // This makes the rename last, and gives a writer that had just opened the old file time to
    // finish. Not every system can sync a folder.
    File::open(path.parent().unwrap_or(path)).and_then(|folder| folder.sync_all()).ok();
    let mut last = Vec::new();
    replaced.read_to_end(&mut last)?;
    match last.strip_prefix(seen.as_bytes()) {
        None | Some([]) => Ok(()),
        Some(late) => File::options().append(true).open(path)?.write_all(late),
    }
}

/// Replaces the text of a file that was read earlier, unless someone has changed it since.
pub fn rewrite(source: &Source, text: &str) -> Result<(), Failure> {
    edit(&source.path, |current| match current == source.saved_as(&source.text) {
        true => Ok(source.saved_as(text)),
        false => Err(changed_meanwhile(source)),
    })
}

pub fn changed_meanwhile(source: &Source) -> Failure {
    Failure(format!("{} changed while tcc was at work; run it again", source.name))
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

#[cfg(test)]
mod tests {
    use super::*;

    fn file_with(text: &str) -> (tempfile::TempDir, PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("waives.txt");
        fs::write(&path, text).unwrap();
        (folder, path)
    }

    fn appender(path: &Path) -> File {
        File::options().append(true).open(path).unwrap()
    }

    #[test]
    fn an_edit_is_redone_on_what_another_program_wrote_meanwhile() {
        let (_folder, path) = file_with("b\n");
        let mut theirs = ["c\n", "d\n"].into_iter();
        let prepend = |text: &str| {
            appender(&path).write_all(theirs.next().unwrap_or("").as_bytes()).unwrap();
            Ok(format!("a\n{text}"))
        };
        edit(&path, prepend).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "a\nb\nc\nd\n");
    }

    #[test]
    fn a_file_that_never_rests_is_left_to_the_other_program() {
        let (folder, path) = file_with("");
        let clear = |_: &str| {
            appender(&path).write_all(b"b").unwrap();
            Ok("a".to_owned())
        };
        assert!(edit(&path, clear).unwrap_err().0.contains("keeps changing"));
        assert!(fs::read_to_string(&path).unwrap().bytes().all(|byte| byte == b'b'));
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_line_that_reaches_the_replaced_file_is_carried_over() {
        let (_folder, path) = file_with("b\n");
        let (replaced, mut theirs) = (File::open(&path).unwrap(), appender(&path));
        replace(&path, "a\nb\n", Worth::Irreplaceable).unwrap();
        theirs.write_all(b"c\n").unwrap();
        carry_over(replaced, "b\n", &path).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "a\nb\nc\n");
    }
}

//! Changes a file to which other programs write meanwhile, and keeps what they have written.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;

use super::disk::{self, TemporaryFile, Worth};
use crate::workspace::Failure;

/// Gives the file the text that `change` makes of its own, as often as that takes.
pub fn update(
    path: &Path,
    mut change: impl FnMut(&str) -> Result<String, Failure>,
) -> Result<(), Failure> {
    const MOST_ATTEMPTS: usize = 50;
    for _ in 0..MOST_ATTEMPTS {
        let old = disk::read(path)?.unwrap_or_default();
        let new = change(&old)?;
        if new == old {
            return Ok(());
        }
        // The slow write comes before the second look, which leaves others little time to get in between.
        let temporary = TemporaryFile::like(path, path, &new, Worth::Irreplaceable)?;
        let replaced = File::open(path).ok();
        if disk::read(path)?.unwrap_or_default() == old {
            temporary.move_into_place()?;
            return replaced.map_or(Ok(()), |file| carry_over(file, &old, path));
        }
    }
    Err(Failure::KeepsChanging(path.into()))
}

/// Appends to `path` whatever others have appended to the `replaced` file since it held `seen`.
pub fn carry_over(mut replaced: File, seen: &str, path: &Path) -> Result<(), Failure> {
    // This makes the rename last, and gives a writer that had just opened the old file time to
    // finish. Not every system can sync a folder.
    File::open(path.parent().unwrap_or(path)).and_then(|folder| folder.sync_all()).ok();
    let mut last = Vec::new();
    let carried =
        replaced.read_to_end(&mut last).and_then(|_| match last.strip_prefix(seen.as_bytes()) {
            None | Some([]) => Ok(()),
            Some(late) => File::options().append(true).open(path)?.write_all(late),
        });
    carried.map_err(|error| Failure::io("write", path, error))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::PathBuf;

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
        update(&path, prepend).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "a\nb\nc\nd\n");
    }

    #[test]
    fn a_file_that_never_rests_is_left_to_the_other_program() {
        let (folder, path) = file_with("");
        let clear = |_: &str| {
            appender(&path).write_all(b"b").unwrap();
            Ok("a".to_owned())
        };
        assert!(update(&path, clear).unwrap_err().to_string().contains("keeps changing"));
        assert!(fs::read_to_string(&path).unwrap().bytes().all(|byte| byte == b'b'));
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }

    #[test]
    fn a_line_that_reaches_the_replaced_file_is_carried_over() {
        let (_folder, path) = file_with("b\n");
        let (replaced, mut theirs) = (File::open(&path).unwrap(), appender(&path));
        disk::replace(&path, "a\nb\n", Worth::Irreplaceable).unwrap();
        theirs.write_all(b"c\n").unwrap();
        carry_over(replaced, "b\n", &path).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "a\nb\nc\n");
    }
}

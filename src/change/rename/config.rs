//! Moves a test's config. A build would write a new one, without the comments of the old.

use std::path::{Path, PathBuf};

use super::spec::RenamedProject;
use crate::configs;
use crate::stamp::FileStamp;
use crate::sync::{Claim, Ownership};
use crate::text::{Edit, FileId, Sources, Span, line_ending};
use crate::workspace::{self, Failure, Files, paths};
use crate::yaml;

pub struct Move {
    pub file: FileId,
    pub to: PathBuf,
    /// Whether it may hold more than a build would write again.
    pub has_comments: bool,
}

/// Returns the move, and adds the edit that makes the file's stamp hold in its new place. There is
/// no move if the path stays, if another test needs the file, or if the file is not the test's.
pub fn relocate(
    files: &dyn Files,
    renamed: &RenamedProject,
    sources: &mut Sources,
    edits: &mut Vec<Edit<Span>>,
) -> Result<Option<Move>, Failure> {
    let (project, [old, new]) = (renamed.project(), renamed.test());
    let [from, to] = [old, new].map(|test| project.output_paths.config_of(test));
    let (source, unreadable) = workspace::read_source(files, &from);
    if renamed.abandoned_file().is_none() || unreadable.is_some() {
        return Ok(None);
    }
    let (ownership, stamp) = (Ownership::new(project), FileStamp::find(&source.text));
    let is_its_own = match &stamp {
        Some((stamp, _)) => matches!(ownership.claim(&from, stamp), Claim::Ours | Claim::Probable),
        // The next build would have taken it over.
        None => yaml::read(FileId::default(), &source.text)
            .is_ok_and(|read| read.root.as_map() == Some(&configs::document(old))),
    };
    if !is_its_own {
        return Ok(None);
    }
    check_the_way(files, &from, &to)?;
    let has_comments = ownership.headers().leave_comments_in(&source.text);
    let renewed = stamp.map(|(stamp, line)| {
        let address = project.output_paths.addresses().of_config(new);
        let ending = line_ending(&source.text[line.clone()]);
        (line, FileStamp::new(stamp.owner, stamp.spec, address).to_string().replace('\n', ending))
    });
    let file = sources.add(source);
    edits.extend(renewed.map(|(line, text)| Edit::new(Span::new(file, line), text)));
    Ok(Some(Move { file, to, has_comments }))
}

fn check_the_way(files: &dyn Files, from: &Path, to: &Path) -> Result<(), Failure> {
    let real_folder = from.parent().and_then(|folder| paths::resolve(folder).ok());
    let unlinked = real_folder.zip(from.file_name()).map(|(folder, name)| folder.join(name));
    // Where letter case is ignored, the file itself may answer to its new name.
    let is_itself =
        from.as_os_str().eq_ignore_ascii_case(to) && files.read(to).ok() == files.read(from).ok();
    if paths::resolve(from).ok() != unlinked {
        Err(Failure::unfit(from, "is a link, which cannot move; put the file itself there"))
    } else if files.has(to) && !is_itself {
        let problem = "is in the way of its config; move that away, or build first if it is stale";
        Err(Failure::unfit(to, problem))
    } else {
        Ok(())
    }
}

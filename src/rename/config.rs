//! Moves a test's config. A build would write a new one, without the comments of the old.

use std::path::{Path, PathBuf};

use super::spec::Trial;
use crate::diagnostic::Edit;
use crate::formats::mark::{FileMark, Owner};
use crate::formats::{self, yaml};
use crate::source::{FileId, Source, Sources, Span, line_ending};
use crate::workspace::{self, Failure, Files, SpecsFolder, paths};

pub struct Move {
    pub file: FileId,
    pub to: PathBuf,
    /// Whether it may hold more than a build would write again.
    pub has_comments: bool,
}

/// The move, and the edit that makes the file's mark hold in its new place. `None` if there is
/// nothing to move: the path stays, another test needs the file, or it is not the test's.
pub fn relocate(
    files: &dyn Files,
    trial: &Trial,
    sources: &mut Sources,
) -> Result<Option<(Move, Option<Edit>)>, Failure> {
    let (project, [old, new]) = (trial.project(), trial.test());
    let [from, to] = [old, new].map(|test| project.output_paths.configs.join(&*test.file));
    let (source, unreadable) = workspace::read_source(files, &from);
    if trial.abandoned_file().is_none() || unreadable.is_some() {
        return Ok(None);
    }
    let document = yaml::read(FileId::default(), &source.text).ok();
    let mark = FileMark::find(&source.text);
    let is_its_own = match &mark {
        Some((mark, _)) => is_ours(mark, &source, project),
        // The next build would have taken it over.
        None => document.as_ref().and_then(|it| it.root.as_map()) == Some(&formats::document(old)),
    };
    if !is_its_own {
        return Ok(None);
    }
    check_the_way(files, &from, &to)?;
    let header = project.project.keys.header.get().map_or(0, |header| header.lines().count());
    let written_by_builds = if mark.is_some() { header + 1 } else { 0 };
    let has_comments = document.is_none_or(|it| it.comments.len() > written_by_builds);
    let address = project.output_paths.addresses().configs.join(&new.file);
    let renewed = mark.filter(|(mark, _)| mark.address.is_some()).map(|(mark, line)| {
        let ending = line_ending(&source.text[line.clone()]);
        (line, FileMark { address: Some(address), ..mark }.to_string().replace('\n', ending))
    });
    let file = sources.add(source);
    let edit = renewed.map(|(line, text)| Edit { span: Span::new(file, line), text });
    Ok(Some((Move { file, to, has_comments }, edit)))
}

fn check_the_way(files: &dyn Files, from: &Path, to: &Path) -> Result<(), Failure> {
    let real_folder = from.parent().and_then(|folder| paths::resolve(folder).ok());
    let unlinked = real_folder.zip(from.file_name()).map(|(folder, name)| folder.join(name));
    // Where letter case is ignored, the file itself may answer to its new name.
    let is_itself =
        from.as_os_str().eq_ignore_ascii_case(to) && files.read(to).ok() == files.read(from).ok();
    let (path, problem) = if paths::resolve(from).ok() != unlinked {
        (from, "is a link, which cannot move; put the file itself there")
    } else if files.has(to) && !is_itself {
        (to, "is in the way of its config; move that away, or build first if it is stale")
    } else {
        return Ok(());
    };
    Err(Failure(format!("{} {problem}", paths::shown(path))))
}

fn is_ours(mark: &FileMark, source: &Source, project: &SpecsFolder) -> bool {
    match &mark.address {
        Some(address) => {
            project.output_paths.project_at(&source.path, address).as_ref() == Some(&project.path)
        }
        None => mark.owner == Owner(project.project.keys.name.get()),
    }
}

//! Replaces several files that hold people's work: all of them, or none.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use super::Lock;
use super::write::{self, Draft, Worth};
use crate::source::Source;
use crate::workspace::{Failure, OutputPaths, paths};

/// The next text of a file that was read earlier.
pub struct Replacement<'a> {
    pub source: &'a Source,
    /// Its own path, unless it moves.
    pub path: &'a Path,
    pub text: String,
}

/// Every text is complete on the disk before any takes its place. If one then cannot, those before
/// it are put back.
pub fn replace_all(
    replacements: &[Replacement],
    output_paths: &OutputPaths,
) -> Result<(), Failure> {
    let steps: Vec<_> = replacements.iter().map(Step::new).collect::<Result<_, _>>()?;
    // A build locks the boundary and an edit its file's folder; in this order, none waits in a circle.
    let folders = steps.iter().filter_map(|step| step.from.parent());
    let folders: BTreeSet<_> = folders.chain([output_paths.boundary.as_path()]).collect();
    let _locks: Vec<_> = folders.into_iter().map(Lock::on).collect();
    let drafts: Vec<_> = steps.iter().map(Step::draft).collect::<Result<_, _>>()?;
    steps.iter().try_for_each(Step::check)?;
    for (done, (step, draft)) in steps.iter().zip(drafts).enumerate() {
        if let Err(error) = step.take(draft) {
            let stuck: Vec<_> = steps[..=done].iter().filter(|it| it.undo().is_err()).collect();
            let stuck = stuck.iter().map(|it| format!("; {} stays changed", it.source.name));
            let failure = Failure::io("write", &step.to, &error);
            return Err(Failure(format!("{failure}{}", stuck.collect::<String>())));
        }
    }
    Ok(())
}

/// A replacement, with links followed and the texts as they are saved.
struct Step<'a> {
    source: &'a Source,
    from: PathBuf,
    to: PathBuf,
    old: String,
    new: String,
}

impl<'a> Step<'a> {
    fn new(Replacement { source, path, text }: &Replacement<'a>) -> Result<Self, Failure> {
        let real = |path| paths::resolve(path).map_err(|error| Failure::io("open", path, &error));
        let (old, new) = (source.saved_as(&source.text), source.saved_as(text));
        Ok(Self { source, from: real(&source.path)?, to: real(path)?, old, new })
    }

    fn draft(&self) -> Result<Draft<'_>, Failure> {
        Draft::write(&self.to, &self.new, Worth::Irreplaceable)
            .map_err(|error| Failure::io("write", &self.to, &error))
    }

    fn is_as_it_was(&self) -> bool {
        write::read(&self.from).is_ok_and(|text| text.as_ref() == Some(&self.old))
    }

    fn check(&self) -> Result<(), Failure> {
        self.is_as_it_was().then_some(()).ok_or_else(|| write::changed_meanwhile(self.source))
    }

    /// A file moves before it is replaced, since its two names may differ only in letter case.
    fn take(&self, draft: Draft) -> io::Result<()> {
        let replaced = File::open(&self.from)?;
        fs::rename(&self.from, &self.to)?;
        draft.move_into_place()?;
        write::carry_over(replaced, &self.old, &self.to)
    }

    fn undo(&self) -> io::Result<()> {
        if self.is_as_it_was() {
            return Ok(());
        }
        fs::rename(&self.to, &self.from)?;
        write::replace(&self.from, &self.old, Worth::Irreplaceable)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::{self, Disk};

    /// Changes `a` and moves `b`, after `interfere` has had its way with the folder.
    fn names_and_texts_after(interfere: impl Fn(&Path)) -> (bool, Vec<String>) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        write::create(&["a", "b", "specs/s.tcc"].map(|name| (root.join(name), "\n".into())))
            .unwrap();
        let project =
            workspace::load_project(&Disk, &root.join("specs")).unwrap().projects.remove(0);
        let [a, b] = ["a", "b"].map(|name| workspace::read_source(&Disk, &root.join(name)).0);
        let c = root.join("c");
        let replacements = [(&a, &a.path), (&b, &c)].map(|(source, path)| Replacement {
            source,
            path,
            text: "new".into(),
        });
        interfere(&root);
        let is_done = replace_all(&replacements, &project.output_paths).is_ok();
        let files = root.read_dir().unwrap().flatten().filter_map(|entry| {
            let text = fs::read_to_string(entry.path()).ok()?;
            Some(format!("{}={}", entry.file_name().display(), text.trim()))
        });
        (is_done, files.collect::<BTreeSet<_>>().into_iter().collect())
    }

    #[test]
    fn all_files_change_or_none() {
        let outcome = |is_done, files: [&str; 2]| (is_done, files.map(String::from).to_vec());
        assert_eq!(names_and_texts_after(|_| ()), outcome(true, ["a=new", "c=new"]));
        let edit = |root: &Path| fs::write(root.join("b"), "theirs").unwrap();
        assert_eq!(names_and_texts_after(edit), outcome(false, ["a=", "b=theirs"]));
        let block = |root: &Path| fs::create_dir(root.join("c")).unwrap();
        assert_eq!(names_and_texts_after(block), outcome(false, ["a=", "b="]));
    }
}

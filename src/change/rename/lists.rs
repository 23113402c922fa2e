//! Changes node IDs in the project's waivers and in the files of its lists folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::ids::RenamedIds;
use crate::configs::hand_written::{self, Content};
use crate::lists::waives;
use crate::plan::{EntryStamp, Malformed};
use crate::stamp::Owner;
use crate::text::{Edit, FileId, Source, Sources, Span, apply, is_conflict_marker};
use crate::value::Text;
use crate::workspace::{self, Failure, Files, Reach, SpecsFolder, paths};

/// The edits of all files that name one of the `ids`. Those are added to `sources`.
pub fn edits(
    files: &dyn Files,
    project: &SpecsFolder,
    ids: &RenamedIds,
    sources: &mut Sources,
) -> Result<Vec<Edit<Span>>, Failure> {
    let mut edits = Vec::new();
    for path in candidates(files, project) {
        let is_waivers = path == project.waives_file;
        if !is_concerned(files, &path, is_waivers, ids) {
            continue;
        }
        let (source, unreadable) = workspace::read_source(files, &path);
        if let Some(why) = unreadable {
            return Err(Failure::io("read", &source.path, std::io::Error::other(why.problem)));
        }
        let (file, owner) = (sources.add(source), project.project.owner());
        edits.extend(ListUpdate { file, sources, ids, owner }.edits(is_waivers)?);
    }
    Ok(edits)
}

/// Returns the files that may be lists or waivers, each once whatever links lead to it.
fn candidates(files: &dyn Files, project: &SpecsFolder) -> Vec<PathBuf> {
    let mut found = files.walk(&project.output_paths.lists, Reach::Whole).unwrap_or_default();
    found.retain(|path| hand_written::is_candidate(&path.to_string_lossy()));
    found.insert(0, project.waives_file.clone());
    let distinct = found.into_iter().unique_by(|path| paths::resolve(path).ok());
    distinct.filter(|path| files.has(path)).collect()
}

/// Whether a file may be a list or waivers with an old or a new ID. No other need be readable.
fn is_concerned(files: &dyn Files, path: &Path, is_waivers: bool, ids: &RenamedIds) -> bool {
    let Some(text) = workspace::read_ascii(files, path) else { return true };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    ids.old_and_new().iter().any(|id| text.contains(id))
        && (is_waivers || name.ends_with(".yml") || hand_written::seems_ours(&name, &text))
}

/// The test that a line names, its place, and its stamp.
type NamedLine<'a> = (&'a Text, Span, Option<EntryStamp>);

struct ListUpdate<'a> {
    file: FileId,
    sources: &'a Sources,
    ids: &'a RenamedIds,
    owner: Owner,
}

impl ListUpdate<'_> {
    fn source(&self) -> &Source {
        &self.sources[self.file]
    }

    fn refusal(&self, span: Span, problem: &str) -> Failure {
        Failure::Refused(format!("{}: {problem}", self.sources.place(span)))
    }

    fn edits(&self, is_waivers: bool) -> Result<Vec<Edit<Span>>, Failure> {
        let (file, source) = (self.file, self.source());
        if let Some(line) = source.text.lines().position(is_conflict_marker) {
            let problem = "this is a marker of a merge conflict; resolve that first";
            return Err(self.refusal(Span::new(file, source.line_range(line)), problem));
        }
        let read = if is_waivers { hand_written::read_waivers } else { hand_written::read };
        let reading = read(file, source);
        match &reading.content {
            Content::List(list) => {
                let entries = list.entries.iter().map(|it| (&it.name, it.span, it.stamp));
                self.of_lines(entries, &list.malformed)
            }
            Content::Waivers(read) => {
                let lines = read.waivers.iter().map(|it| (&it.name, it.span, None));
                Ok(self.in_order(&self.of_lines(lines, &read.malformed)?).into_iter().collect())
            }
            Content::Broken => {
                let span = reading.findings.iter().next().map_or(Span::top(file), |it| it.span());
                Err(self.refusal(span, "this list cannot be read; `tcc check` says why"))
            }
            Content::Config(_) | Content::References(_) | Content::Other => Ok(Vec::new()),
        }
    }

    /// The edits of the lines with these names, each once: a YAML alias repeats a line.
    fn of_lines<'n>(
        &self,
        lines: impl Iterator<Item = NamedLine<'n>>,
        malformed: &'n [Malformed],
    ) -> Result<Vec<Edit<Span>>, Failure> {
        let mut edits = BTreeSet::new();
        let malformed = malformed.iter().map(|it| (&it.name, it.span, None));
        for (name, span, stamp) in lines.chain(malformed) {
            let Some(new) = self.new_name((name, span, stamp))? else { continue };
            let of_stamp = stamp.map(|it| Span::new(self.file, self.source().line_range(it.line)));
            for span in [span].into_iter().chain(of_stamp.filter(|line| !line.contains(span))) {
                let start = self.sources.text(span).find(name.as_str()).map(|at| span.start() + at);
                let start =
                    start.ok_or_else(|| self.refusal(span, "write this node ID plainly first"))?;
                let span = Span::new(self.file, start..start + name.len());
                edits.insert(Edit::new(span, &new));
            }
        }
        Ok(edits.into_iter().collect())
    }

    /// What a line should name, if that changes.
    fn new_name(&self, (name, span, stamp): NamedLine) -> Result<Option<String>, Failure> {
        let owner = stamp.map(|stamp| stamp.owner);
        // A stamped line of the project's own is left from an earlier build, and goes with the next.
        if self.ids.is_new(name) && owner != Some(self.owner) {
            let why = format!("this line names {name} already; remove it, or choose another name");
            return Err(self.refusal(span, &why));
        }
        match (self.ids.renamed(name), owner.filter(|owner| *owner != self.owner)) {
            (Some(_), Some(other)) => {
                let why =
                    format!("{} lists {name} too; take it from there first", other.describe());
                Err(self.refusal(span, &why))
            }
            (new, _) => Ok(new),
        }
    }

    /// Joins edits of the waivers into one that keeps their lines sorted.
    fn in_order(&self, edits: &[Edit<Span>]) -> Option<Edit<Span>> {
        let source = self.source();
        let changed = edits.iter().map(|edit| {
            let position = source.line_of(edit.place.start());
            let line = source.line_range(position);
            (position, apply(&source.text[line.clone()], [edit.in_own_file().within(line.start)]))
        });
        let changed = Some(changed.collect::<BTreeMap<_, _>>()).filter(|it| !it.is_empty())?;
        let text = waives::with_changed_lines(&source.text, changed);
        Some(Edit::new(Span::new(self.file, 0..source.text.len()), text))
    }
}

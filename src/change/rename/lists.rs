//! Changes node IDs in the waivers and in the files of the folders of lists.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;

use super::ids::RenamedIds;
use crate::ci::overlap::overlap;
use crate::configs::hand_written::{self, Content};
use crate::lists::waives;
use crate::plan::{Entry, EntryStamp, Waiver};
use crate::stamp::Owner;
use crate::text::{Edit, FileId, Source, Sources, Span, apply, is_conflict_marker};
use crate::value::Map;
use crate::workspace::{self, Failure, Files, Reach, paths};

pub struct ListPlaces<'a> {
    pub folders: &'a [PathBuf],
    pub waives_file: &'a Path,
}

/// The edits of all files that name one of the `ids`. Those are added to `sources`.
///
/// The stamped lines of `owner` follow too. Without one, all stamped lines are left to their specs.
pub fn edits(
    files: &dyn Files,
    places: ListPlaces,
    ids: &RenamedIds,
    owner: Option<Owner>,
    sources: &mut Sources,
) -> Result<Vec<Edit<Span>>, Failure> {
    let mut edits = Vec::new();
    for path in candidates(files, &places) {
        let is_waivers = path == places.waives_file;
        if !is_concerned(files, &path, is_waivers, ids) {
            continue;
        }
        let (source, unreadable) = workspace::read_source(files, &path);
        if let Some(why) = unreadable {
            return Err(Failure::io("read", &source.path, std::io::Error::other(why.problem)));
        }
        let file = sources.add(source);
        edits.extend(ListUpdate { file, sources, ids, owner }.edits(is_waivers)?);
    }
    Ok(edits)
}

/// Returns the files that may be lists or waivers, each once whatever links lead to it.
fn candidates(files: &dyn Files, places: &ListPlaces) -> Vec<PathBuf> {
    let found =
        places.folders.iter().flat_map(|it| files.walk(it, Reach::Whole).unwrap_or_default());
    let found = found.filter(|path| hand_written::is_candidate(&path.to_string_lossy()));
    let all = [places.waives_file.to_owned()].into_iter().chain(found);
    all.unique_by(|path| paths::resolve(path).ok()).filter(|path| files.has(path)).collect()
}

/// Whether a file may be a list or waivers with an old or a new ID. No other need be readable.
fn is_concerned(files: &dyn Files, path: &Path, is_waivers: bool, ids: &RenamedIds) -> bool {
    let Some(text) = workspace::read_ascii(files, path) else { return true };
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    ids.old_and_new().iter().any(|id| text.contains(id))
        && (is_waivers || name.ends_with(".yml") || hand_written::seems_ours(&name, &text))
}

/// A line of a list or of the waivers.
#[derive(Clone, Copy)]
struct NamedLine<'a> {
    name: &'a str,
    span: Span,
    stamp: Option<EntryStamp>,
    scope: Option<&'a str>,
    /// That of its block.
    condition: &'a Map,
}

impl<'a> NamedLine<'a> {
    fn bare(name: &'a str, span: Span) -> Self {
        Self { name, span, stamp: None, scope: None, condition: Map::EMPTY }
    }

    /// The lines of a file, the malformed ones last. `None` if it is neither a list nor waivers.
    fn all_in(content: &'a Content) -> Option<Vec<Self>> {
        let (mut lines, malformed): (Vec<_>, _) = match content {
            Content::List(list) => {
                let line = |entry: &'a Entry| Self {
                    stamp: entry.stamp,
                    scope: entry.scope.as_deref(),
                    condition: &list.blocks[entry.block].condition,
                    ..Self::bare(&entry.name, entry.span)
                };
                (list.entries.iter().map(line).collect(), &list.malformed)
            }
            Content::Waivers(read) => {
                let line = |it: &'a Waiver| Self {
                    scope: it.scope.as_deref(),
                    ..Self::bare(&it.name, it.span)
                };
                (read.waivers.iter().map(line).collect(), &read.malformed)
            }
            Content::Broken | Content::Config(_) | Content::References(_) | Content::Other => {
                return None;
            }
        };
        lines.extend(malformed.iter().map(|it| Self::bare(&it.name, it.span)));
        Some(lines)
    }

    /// Whether one run of pytest would get both.
    fn meets(&self, other: &Self) -> bool {
        self.scope.zip(other.scope).is_none_or(|(own, other)| own == other)
            && overlap(self.condition, other.condition)
    }
}

struct ListUpdate<'a> {
    file: FileId,
    sources: &'a Sources,
    ids: &'a RenamedIds,
    owner: Option<Owner>,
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
        if matches!(reading.content, Content::Broken) {
            let span = reading.findings.iter().next().map_or(Span::top(file), |it| it.span());
            return Err(self.refusal(span, "this list cannot be read; `tcc check` says why"));
        }
        let lines = NamedLine::all_in(&reading.content).unwrap_or_default();
        let new_names: Vec<_> = lines.iter().map(|line| self.new_name(line)).try_collect()?;
        self.check_for_repeats(&lines, &new_names)?;
        let edits = self.of_lines(&lines, &new_names)?;

        // In YAML, a quote or a comma of the new ID may end the text.
        let text = apply(&source.text, edits.iter().map(Edit::in_own_file));
        let read_back = read(file, &Source::new(source.path.clone(), source.name.clone(), text));
        let read_back = NamedLine::all_in(&read_back.content).unwrap_or_default();
        let meant =
            lines.iter().zip(&new_names).map(|(line, new)| new.as_deref().unwrap_or(line.name));
        if let Some(first) = edits.first().filter(|_| !meant.eq(read_back.iter().map(|it| it.name)))
        {
            let problem = "the new ID would not be read as it is written here; edit this by hand";
            return Err(self.refusal(first.place, problem));
        }
        Ok(match reading.content {
            Content::Waivers(_) => self.in_order(&edits).into_iter().collect(),
            _ => edits,
        })
    }

    /// What a line should name, if that changes.
    fn new_name(
        &self,
        &NamedLine { name, span, stamp, .. }: &NamedLine,
    ) -> Result<Option<String>, Failure> {
        let owner = stamp.map(|stamp| stamp.owner);
        // A stamped line of the project's own is left from an earlier build, and goes with the next.
        if self.ids.is_new(name) && owner != self.owner {
            let why = format!("this line names {name} already; remove it, or choose another name");
            return Err(self.refusal(span, &why));
        }
        match (self.ids.renamed(name), owner.filter(|&owner| Some(owner) != self.owner)) {
            (Some(_), Some(other)) if self.owner.is_some() => {
                let why =
                    format!("{} lists {name} too; take it from there first", other.describe());
                Err(self.refusal(span, &why))
            }
            (new, other) => Ok(new.filter(|_| other.is_none())),
        }
    }

    /// The two lines may differ in a timeout, a bug or a comment, so a person must choose.
    fn check_for_repeats(
        &self,
        lines: &[NamedLine],
        new_names: &[Option<String>],
    ) -> Result<(), Failure> {
        let all = || lines.iter().zip(new_names);
        let goes_with_the_build =
            |line: &NamedLine| line.stamp.is_some_and(|it| Some(it.owner) == self.owner);
        let staying = all().filter(|(line, new)| new.is_none() && !goes_with_the_build(line));
        let staying = staying.map(|(line, _)| (line.name, line)).into_group_map();
        for (line, new) in all().filter_map(|(line, new)| Some((line, new.as_deref()?))) {
            if let Some(twin) = staying.get(new).into_iter().flatten().find(|it| it.meets(line)) {
                let twin = self.sources.place(twin.span);
                let why = format!("this line would repeat {new} of {twin}; remove one of the two");
                return Err(self.refusal(line.span, &why));
            }
        }
        Ok(())
    }

    /// The edits of the lines that have a new name, each once: a YAML alias repeats a line.
    fn of_lines(
        &self,
        lines: &[NamedLine],
        new_names: &[Option<String>],
    ) -> Result<Vec<Edit<Span>>, Failure> {
        let mut edits = BTreeSet::new();
        for (&NamedLine { name, span, stamp, .. }, new) in lines.iter().zip(new_names) {
            let Some(new) = new else { continue };
            let of_stamp = stamp.map(|it| Span::new(self.file, self.source().line_range(it.line)));
            for span in [span].into_iter().chain(of_stamp.filter(|line| !line.contains(span))) {
                let start = self.sources.text(span).find(name).map(|at| span.start() + at);
                let start =
                    start.ok_or_else(|| self.refusal(span, "write this node ID plainly first"))?;
                let span = Span::new(self.file, start..start + name.len());
                edits.insert(Edit::new(span, new));
            }
        }
        Ok(edits.into_iter().collect())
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

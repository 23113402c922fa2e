//! Renames a test: in its spec, and wherever its node IDs and its config's path follow from the name.
//! A hand-written test has only its lines, which [`node`] moves.
//!
//! What follows is learnt by loading the edited specs, so no template is ever guessed at. Of the
//! outputs, only those that may hold people's words are taken along: the lines of lists, and the
//! config. The next build finds them in their new places, and renews the rest.

mod config;
mod ids;
mod lists;
mod mentions;
mod node;
mod spec;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::slice;

pub use self::config::Move;
use self::ids::RenamedIds;
use self::lists::ListPlaces;
use self::mentions::OldNames;
pub use self::mentions::{Leftover, mentions};
pub use self::node::plan_for_node;
pub use self::spec::spelt_out;
use crate::sync::Replacement;
use crate::text::{self, Edit, FileId, Sources, Span};
use crate::workspace::{self, Failure, Hidden, Overlay};

/// All that a rename changes. Nothing is written yet.
pub struct Renaming {
    pub sources: Sources,
    /// The edits of all files, in order of place.
    pub edits: Vec<Edit<Span>>,
    /// The config, if it has been built and its path changes.
    pub config: Option<Move>,
    /// What the user should hear beside the diff.
    pub remarks: Vec<String>,
    /// The checkouts that it may write in.
    bounds: BTreeSet<PathBuf>,
    old_names: OldNames,
}

/// Works out the rename of a test of the project in `specs`, or says why there can be none.
pub fn plan(files: &Overlay, specs: &Path, old: &str, new: &str) -> Result<Renaming, Failure> {
    let renaming = || {
        let hidden = Hidden::around(specs);
        let renamed = spec::RenamedProject::try_out(files, &hidden, specs, old, new)?;
        let (project, ids) = (renamed.project(), RenamedIds::of(&renamed)?);
        let places = &project.output_paths;
        let lists = hidden.under(&[&places.lists], &["txt", "yml", "yaml"]);
        let [from, to] = renamed.test().map(|test| places.config_of(test));
        let configs = if from == to { Hidden::default() } else { hidden.at(&[&from, &to]) };
        lists.mentioning(&ids.old_and_new()).and(configs).refuse()?;
        let (mut sources, mut edits) = (renamed.before.sources.clone(), renamed.edits.clone());
        let lists = ListPlaces {
            folders: slice::from_ref(&places.lists),
            waives_file: &project.waives_file,
        };
        edits.extend(lists::edits(
            files,
            lists,
            &ids,
            Some(project.project.owner()),
            &mut sources,
        )?);
        let config = config::relocate(files, &renamed, &mut sources, &mut edits)?;
        edits.sort_unstable();
        let old_file = renamed.abandoned_file().and_then(|file| file.rsplit('/').next());
        let module = places.params.file_stem().unwrap_or_default().to_string_lossy();
        let renaming = Renaming {
            sources,
            edits,
            config,
            remarks: remarks(&renamed, &ids),
            bounds: [places.boundary.clone()].into(),
            old_names: OldNames {
                words: ids.old().chain(old_file).map(Into::into).collect(),
                case_key: Some((module.into(), old.into())),
            },
        };
        renaming.check_bounds().map(|()| renaming)
    };
    renaming().map_err(|why| refusal(old, new, why))
}

fn remarks(renamed: &spec::RenamedProject, ids: &RenamedIds) -> Vec<String> {
    let mut remarks = Vec::new();
    if ids.cases.is_empty() {
        remarks
            .push("no node ID follows from the name, so lists and waivers stay as they are".into());
    }
    if renamed.changes_settings() {
        remarks.push(
            "warning: its options or lists depend on its name; read the next build's diff".into(),
        );
    }
    for (old, new) in &ids.groups {
        remarks.push(format!("warning: rename the pytest function {old} to {new} yourself"));
    }
    remarks
}

fn refusal(old: &str, new: &str, why: Failure) -> Failure {
    Failure::Rename { old: old.into(), new: new.into(), why: Box::new(why) }
}

impl Renaming {
    /// Each file that changes or moves.
    pub fn replacements(&self) -> Vec<Replacement> {
        let mut texts = text::edited_files(&self.edits, &self.sources);
        let is_unedited = |file: &FileId| texts.iter().all(|(edited, _)| edited != file);
        let moved = self.config.as_ref().map(|config| config.file).filter(is_unedited);
        texts.extend(moved.map(|file| (file, self.sources[file].text.clone())));
        let replacement = |(file, text): (FileId, String)| {
            let in_place = Replacement::of(&self.sources[file], &text);
            match &self.config {
                Some(config) if config.file == file => in_place.moved_to(&config.to),
                _ => in_place,
            }
        };
        texts.into_iter().map(replacement).collect()
    }

    /// A spec may name any path for the waivers, and a link may lead anywhere.
    fn check_bounds(&self) -> Result<(), Failure> {
        let edited = self.edits.iter().map(|edit| &self.sources[edit.place.file].path);
        let moved = self.config.iter().flat_map(|it| [&self.sources[it.file].path, &it.to]);
        for path in edited.chain(moved) {
            let verdicts = self.bounds.iter().map(|bound| workspace::within(bound, path));
            if let Some(Err(problem)) = verdicts.reduce(Result::or) {
                return Err(Failure::unfit(path, problem));
            }
        }
        Ok(())
    }
}

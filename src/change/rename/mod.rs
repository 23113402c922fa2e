//! Renames a test: in its spec, and wherever its node IDs and its config's path follow from the name.
//!
//! What follows is learnt by loading the edited specs, so no template is ever guessed at. Of the
//! outputs, only those that may hold people's words are taken along: the lines of lists, and the
//! config. The next build finds them in their new places, and renews the rest.

mod config;
mod ids;
mod lists;
mod mentions;
mod spec;

use std::path::Path;

pub use self::config::Move;
pub use self::ids::RenamedIds;
pub use self::mentions::{Leftover, mentions};
pub use self::spec::spelt_out;
use crate::sync::Replacement;
use crate::text::{self, Edit, FileId, Sources, Span};
use crate::workspace::{Failure, Hidden, OutputPaths, Overlay};

/// All that a rename changes. Nothing is written yet.
pub struct Renaming {
    pub sources: Sources,
    /// The edits of all files, in order of place.
    pub edits: Vec<Edit<Span>>,
    pub ids: RenamedIds,
    /// The config, if it has been built and its path changes.
    pub config: Option<Move>,
    /// Whether the test's options or lists depend on its name, and change with it.
    pub changes_settings: bool,
    pub output_paths: OutputPaths,
    /// The test's former name, and that of its config if no test has it any more.
    old_name: String,
    old_file: Option<String>,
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
        edits.extend(lists::edits(files, project, &ids, &mut sources)?);
        let config = config::relocate(files, &renamed, &mut sources, &mut edits)?;
        edits.sort_unstable();
        let renaming = Renaming {
            sources,
            edits,
            ids,
            config,
            changes_settings: renamed.changes_settings(),
            output_paths: project.output_paths.clone(),
            old_name: old.into(),
            old_file: renamed.abandoned_file().map(Into::into),
        };
        renaming.check_bounds().map(|()| renaming)
    };
    let (old, new) = (old.into(), new.into());
    renaming().map_err(|why| Failure::Rename { old, new, why: Box::new(why) })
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
            self.output_paths.admit(path).map_err(|problem| Failure::unfit(path, problem))?;
        }
        Ok(())
    }
}

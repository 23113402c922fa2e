//! Gives each test-db file the stages of its checkout's Jenkins scripts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::checkout::{Checkout, Overrides};
use super::files::{Files, Reach};
use super::harness;
use super::texts::read_source;
use crate::lists::jenkins;
use crate::plan::{PlacedFinding, StageTable};
use crate::text::{Sources, Span, has_extension};

/// A build does without them, as they are not the project's.
pub fn add(checkout: &mut Checkout, files: &dyn Files, overrides: &Overrides) {
    let Checkout { plan, sources, .. } = checkout;
    let mut tables: FxHashMap<PathBuf, Option<Arc<StageTable>>> = FxHashMap::default();
    for list in &mut plan.list_files {
        let is_wanted = list.is_checked || overrides.needs_runs || overrides.judges_foreign_lines;
        if let Some(folder) = harness::scripts_for(&list.path).filter(|_| is_wanted) {
            let read = |folder: &PathBuf| read(folder, files, sources, &mut plan.raised);
            list.stage_table = tables.entry(folder).or_insert_with_key(read).clone();
        }
    }
}

/// Returns `None` if the scripts show no stage, or if one that may have some cannot be read.
fn read(
    folder: &Path,
    files: &dyn Files,
    sources: &mut Sources,
    raised: &mut Vec<PlacedFinding>,
) -> Option<Arc<StageTable>> {
    let mut table = StageTable::default();
    for path in
        files.walk(folder, Reach::Whole).ok()?.iter().filter(|it| has_extension(it, &["groovy"]))
    {
        let (source, unreadable) = read_source(files, path);
        let file = sources.add(source);
        if let Some(unreadable) = unreadable {
            let mut finding =
                super::unknown_files::unchecked(Span::top(file), "file", &unreadable.problem);
            raised.push(finding.note("without it, no stage is known").clone().into());
            return None;
        }
        jenkins::read(file, &sources[file].text, &mut table);
    }
    (!table.rows.is_empty()).then(|| Arc::new(table))
}

//! Adds hand-written files to a checkout: those that were given, and the lists and waivers of its projects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::built_files::{self, BuiltFiles};
use super::checkout::{Checkout, Overrides};
use super::files::{Files, Reach};
use super::inputs::Inputs;
use super::projects::is_spec;
use super::texts::{self, Total, read_source, source_of};
use super::unknown_files::UnknownFile;
use super::{harness, peer_files};
use crate::configs;
use crate::configs::hand_written::{self, Content, Reading};
use crate::plan::{
    FileAllow, ListFile, Malformed, OnDisk, PlacedFinding, Plan, Test, TestOrigin, Waivers,
};
use crate::text::{FileId, Source, Span, has_extension};
use crate::value::Map;

/// Why a file is read.
#[derive(Clone, Copy, Default)]
struct Purpose {
    /// Whether its own faults are reported, or it only tells about the tests of a project.
    is_checked: bool,
    is_asked_for: bool,
    /// Whether it lies among the lists of some Python tests or configs that were given.
    is_of_harness: bool,
    /// Whether it lies among lists that are all at hand.
    is_among_all_lists: bool,
    /// Whether that is so because its whole folder is read.
    is_in_whole_folder: bool,
    /// The position of the project whose waivers it holds.
    waivers_of: Option<usize>,
}

/// Returns those of the given files that no reader took.
pub fn add(
    checkout: &mut Checkout,
    files: &dyn Files,
    inputs: &Inputs,
    overrides: &Overrides,
    total: &Total,
) -> Vec<UnknownFile> {
    let wanted = wanted(checkout, files, inputs, overrides);
    if !overrides.skips_outputs {
        built_files::note_last_build(checkout, files, inputs);
    }
    let reader = FileReader {
        files,
        total,
        outputs: (overrides.skips_outputs || !checkout.projects.is_empty())
            .then(|| BuiltFiles::of(checkout, inputs)),
    };
    let numbered: Vec<_> = checkout.sources.coming().zip(&wanted).collect();
    let read: Vec<_> = numbered
        .par_iter()
        .map(|&(file, (path, &purpose))| (reader.read(file, path, purpose), purpose))
        .collect();
    checkout.passed_over += inputs.others;
    let mut unknown = Vec::new();
    for (ReadFile { source, reading, unknown: file, on_disk }, purpose) in read {
        unknown.extend(file.filter(|_| purpose.is_checked));
        if let Some((position, data)) = on_disk
            && let TestOrigin::Spec(block) = &mut checkout.plan.tests[position].origin
        {
            block.on_disk = OnDisk::ConfigDiffers(Box::new(data));
        }
        let file = checkout.sources.add(source);
        file_under(checkout, file, reading, purpose);
    }
    peer_files::add(checkout, files);
    unknown
}

/// Adds a file that was given, and has been read in some other way.
pub fn add_checked(checkout: &mut Checkout, file: FileId, reading: Reading) {
    file_under(checkout, file, reading, Purpose { is_checked: true, ..Purpose::default() });
}

fn wanted(
    checkout: &Checkout,
    files: &dyn Files,
    inputs: &Inputs,
    overrides: &Overrides,
) -> BTreeMap<PathBuf, Purpose> {
    let mut wanted: BTreeMap<PathBuf, Purpose> = BTreeMap::new();
    for (position, specs) in checkout.projects.iter().enumerate() {
        if files.has(&specs.waives_file) {
            let purpose = wanted.entry(specs.waives_file.clone()).or_default();
            purpose.waivers_of.get_or_insert(position);
            purpose.is_checked |= specs.waives_file.starts_with(&specs.path);
        }
    }
    let is_unlisted = |test: &Test| !test.node_ids.is_empty() && test.lists().next().is_none();
    let needs_lists = overrides.needs_runs
        || overrides.judges_foreign_lines
        || !wanted.is_empty()
        || !inputs.files.is_empty()
        || checkout.plan.tests.iter().any(is_unlisted);
    for input in &inputs.files {
        let purpose = wanted.entry(input.path.clone()).or_default();
        (purpose.is_checked, purpose.is_asked_for) = (true, input.is_asked_for);
    }
    let lists_in = |folder: &Path| {
        let all = files.walk(folder, Reach::Whole).unwrap_or_default();
        all.into_iter().filter(|path| has_extension(path, &harness::LIST_EXTENSIONS))
    };
    for specs in checkout.projects.iter().filter(|_| needs_lists) {
        for path in lists_in(&specs.output_paths.lists) {
            wanted.entry(path).or_default();
        }
    }
    let beside = |folder| {
        harness::lists_beside(folder, overrides.tests_dir.as_deref())
            .or_else(|| harness::lists_of_scripts(folder))
    };
    let folders: BTreeSet<_> =
        FxHashSet::from_iter(inputs.folders()).into_iter().filter_map(beside).collect();
    for path in folders.iter().flat_map(|folder| lists_in(folder)) {
        wanted.entry(path).or_default().is_of_harness = true;
    }
    // A walk of the checkout passes over what `.gitignore` names, though CI may run it.
    for path in inputs.whole_lists.iter().flat_map(|folder| lists_in(folder)) {
        let purpose = wanted.entry(path).or_default();
        (purpose.is_among_all_lists, purpose.is_in_whole_folder) = (true, true);
    }
    wanted.values_mut().for_each(|it| it.is_among_all_lists |= overrides.has_all_lists);
    wanted
}

struct FileReader<'a> {
    files: &'a dyn Files,
    total: &'a Total,
    /// `None` if outputs are to be read like any other file.
    outputs: Option<BuiltFiles<'a>>,
}

struct ReadFile {
    source: Source,
    reading: Reading,
    unknown: Option<UnknownFile>,
    /// For a config that differs from its spec, the position of the test, and the file's data.
    on_disk: Option<(usize, Map)>,
}

impl FileReader<'_> {
    /// The text of a file that is passed over is dropped at once, so that memory follows what is in use.
    fn read(&self, file: FileId, path: &Path, purpose: Purpose) -> ReadFile {
        let passed_over = |reading, unknown| ReadFile {
            source: source_of(path, String::new()),
            reading,
            unknown,
            on_disk: None,
        };
        if self.total.excess().is_some() {
            return passed_over(Reading::default(), None);
        }
        let (source, unreadable) = read_source(self.files, path);
        let is_text = unreadable.is_none();
        let edited = self.outputs.as_ref().and_then(|outputs| outputs.edited_test(&source));
        let is_output = || self.outputs.as_ref().is_some_and(|outputs| outputs.have(&source));
        let mut reading = match unreadable {
            Some(unreadable) if edited.is_some() || self.may_be_ours(path, purpose) => {
                let mut reading = Reading::of(Content::Broken);
                reading.findings.0.push(unreadable.finding(Span::top(file)));
                reading
            }
            None if purpose.waivers_of.is_some() => hand_written::read_waivers(file, &source),
            None if let Some((_, test)) = edited => {
                hand_written::read_config(file, &source, Some(test.format))
            }
            None if is_output() => return passed_over(Reading::default(), None),
            None if !is_spec(path) => hand_written::read(file, &source),
            _ => Reading::default(),
        };
        let mut on_disk = None;
        if let Some((position, test)) = edited
            && let Content::Config(tests) = &reading.content
        {
            let data = tests[0].document().map(|document| &document.file.root);
            let data = data.filter(|&data| *data != *configs::document(test));
            on_disk = data.map(|data| (position, data.clone()));
            if is_output() {
                (reading.content, reading.allows) = Default::default();
            }
        } else if let Content::Other = reading.content {
            // Upstream takes any such file in the folder of the lists for one.
            reading.has_gaps |= purpose.is_among_all_lists && may_name_tests(&source);
            let is_asked_for = purpose.is_asked_for;
            return passed_over(reading, Some(UnknownFile { file, is_asked_for, is_text }));
        }
        self.total.add(&source);
        ReadFile { source, reading, unknown: None, on_disk }
    }

    /// Whether a file that is no proper text is still worth a finding.
    fn may_be_ours(&self, path: &Path, purpose: Purpose) -> bool {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let seems_ours = |text: String| hand_written::seems_ours(&name, &text);
        let is_expected = purpose.is_asked_for || purpose.waivers_of.is_some();
        is_expected || texts::read_ascii(self.files, path).is_some_and(seems_ours)
    }
}

pub fn may_name_tests(source: &Source) -> bool {
    has_extension(&source.path, &harness::LIST_EXTENSIONS) && source.text.contains(".py::")
}

/// Notes a file that may hold other lines or waivers than were read in it.
fn note_gaps(plan: &mut Plan, file: FileId, path: &Path, reading: &Reading, purpose: Purpose) {
    let is_unread = match &reading.content {
        Content::List(ListFile { malformed, .. }) | Content::Waivers(Waivers { malformed, .. }) => {
            Malformed::conflict_in(malformed).is_some()
        }
        Content::Broken => {
            let is_config = has_extension(path, &["yaml"]);
            !is_config || path.iter().any(|part| part == harness::LISTS)
        }
        Content::Config(_) | Content::References(_) | Content::Other => false,
    };
    let holds_waivers = matches!(reading.content, Content::Waivers(_))
        || purpose.waivers_of.is_some()
        || path.ends_with(harness::WAIVERS);
    if is_unread || reading.has_gaps {
        if holds_waivers { &mut plan.unread_waivers } else { &mut plan.unread_lists }.push(file);
    }
}

/// Puts what was read in its place in the plan.
fn file_under(checkout: &mut Checkout, file: FileId, reading: Reading, purpose: Purpose) {
    let Checkout { plan, sources, projects, .. } = checkout;
    let (source, is_checked) = (&sources[file], purpose.is_checked);
    note_gaps(plan, file, &source.path, &reading, purpose);
    if is_checked || purpose.waivers_of.is_some() {
        let is_one_test = matches!(&reading.content, Content::Config(tests) if tests.len() == 1);
        let test = is_one_test.then_some(plan.tests.len());
        let raised = reading.findings.0.into_iter().map(|it| PlacedFinding { test, ..it.into() });
        plan.raised.extend(raised);
    }
    // A slip in such a comment must not stop the build of a project that reads the file.
    let is_checked_alone = is_checked && purpose.waivers_of.is_none();
    let allows = reading.allows.into_iter();
    plan.file_allows.extend(allows.map(|it| FileAllow { is_checked: is_checked_alone, ..it }));
    plan.owners.extend(purpose.waivers_of.map(|project| (file, project)));
    match reading.content {
        Content::Config(tests) if is_checked => plan.tests.extend(tests),
        Content::List(mut list) => {
            for specs in
                projects.iter().filter(|it| source.path.starts_with(&it.output_paths.lists))
            {
                list.set_aside_lines_of(specs.project.owner());
            }
            (list.path, list.is_checked) = (source.path.clone(), is_checked);
            plan.list_files.push(list);
        }
        Content::Waivers(mut waivers)
            if is_checked
                || purpose.is_in_whole_folder
                || purpose.is_of_harness
                || purpose.waivers_of.is_some() =>
        {
            // Any other name leaves it a guess, and the order may mean something to its owner.
            let is_known = purpose.waivers_of.is_some() || source.path.ends_with(harness::WAIVERS);
            if let Some(disorder) = waivers.disorder.as_mut().filter(|_| !is_known) {
                disorder.obstacle =
                    Some("if these are the waivers, sort them as `LC_ALL=C sort` does");
            }
            waivers.is_checked = is_checked;
            waivers.has_all_lists =
                purpose.is_in_whole_folder || is_checked && purpose.is_among_all_lists;
            plan.waivers.push(waivers);
        }
        Content::References(references) => {
            drop(plan.references.insert(source.path.clone(), references))
        }
        Content::Other => return checkout.passed_over += usize::from(is_checked),
        Content::Config(_) | Content::Waivers(_) | Content::Broken => {}
    }
    checkout.files += usize::from(is_checked_alone);
}

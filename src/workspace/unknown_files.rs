//! Files that no reader took. Silence would say that they were checked, so each that something relies
//! on is read as what it is relied on to be, or else named.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::checkout::Checkout;
use super::files::Files;
use super::inputs::Inputs;
use super::projects::is_spec;
use super::texts::{read_source, source_of};
use super::{by_hand, harness};
use crate::configs::hand_written::{self, Content};
use crate::configs::{self, PerfId};
use crate::diagnostic::{Finding, Level, code};
use crate::lists::test_list;
use crate::plan::{Format, Plan};
use crate::text::{FileId, Source, Span, has_extension};

pub struct UnknownFile {
    pub file: FileId,
    pub is_asked_for: bool,
    pub is_text: bool,
}

/// What relies on a file.
#[derive(Clone, Copy)]
enum Reliance {
    /// A test loads it as a config, of this format if one can be imposed. The span shows that.
    Test(Span, Option<&'static Format>),
    /// The harness reads all such files in its folder.
    Harness,
    /// A project declares it as a list, here.
    Project(Span),
    /// It was checked at the base revision.
    Base,
    /// Someone named it.
    Request,
}

pub fn settle(checkout: &mut Checkout, files: &dyn Files, inputs: &Inputs, all: Vec<UnknownFile>) {
    let loaded = if all.is_empty() { FxHashMap::default() } else { loaded_configs(&checkout.plan) };
    for UnknownFile { file, is_asked_for, is_text } in all {
        let path = checkout.sources[file].path.clone();
        let of_test = loaded.get(&path).map(|&span| Reliance::Test(span, configs::named("disagg")));
        let reliance = (of_test.or_else(|| in_the_harness(&path, &checkout.plan, files)))
            .or_else(|| declaration(checkout, &path).map(Reliance::Project))
            .or(inputs.checked_at_base.contains(&path).then_some(Reliance::Base))
            .or(is_asked_for.then_some(Reliance::Request));
        match reliance {
            Some(reliance) => read_again(checkout, files, file, reliance),
            None if is_text => {}
            None => checkout.plan.raised.extend(closed(files, file, &path).map(Into::into)),
        }
    }
    for folder in &inputs.closed {
        let file = checkout.sources.add(source_of(folder, String::new()));
        let mut finding = unchecked(Span::top(file), "folder", "it cannot be opened");
        checkout.plan.raised.push(finding.help(OPEN_IT).clone().into());
    }
}

/// The configs of the config maps, and those that a test hands to a runner, each with what names it.
fn loaded_configs(plan: &Plan) -> FxHashMap<PathBuf, Span> {
    let mut loaded = FxHashMap::default();
    for module in plan.python.modules() {
        for function in module.functions.values() {
            let calls = function.launch_calls.iter().filter(|call| call.has_runner);
            loaded.extend(calls.flat_map(|it| &it.configs).map(|it| (it.clone(), function.span)));
        }
        let entries = module.config_map.iter();
        loaded.extend(entries.filter_map(|it| Some((it.location.as_ref()?.path.clone(), it.span))));
    }
    loaded
}

/// The `list` of a project that names a file.
fn declaration(checkout: &Checkout, path: &Path) -> Option<Span> {
    checkout.projects.iter().find_map(|specs| {
        let file = path.strip_prefix(&specs.output_paths.lists).ok()?;
        specs.project.lists.iter().find(|list| file == Path::new(&*list.file)).map(|list| list.span)
    })
}

/// What relies on a file because of where it lies.
fn in_the_harness(path: &Path, plan: &Plan, files: &dyn Files) -> Option<Reliance> {
    let folder = path.parent()?;
    let is_in = |name: &str| folder.ends_with(name) && has_extension(path, &["yaml", "yml"]);
    if is_in(harness::PERF_SANITY) || is_in(harness::AGGREGATED_PERF_SANITY) {
        let stem = path.file_stem()?.to_str()?;
        let format = configs::named("perf-sanity").filter(|_| is_in(harness::PERF_SANITY));
        let line =
            plan.lines().find(|line| PerfId::parse(line.name).is_some_and(|id| id.stem == stem));
        return Some(line.map_or(Reliance::Harness, |line| Reliance::Test(line.span, format)));
    }
    let is_among_lists = folder.iter().any(|part| part == harness::LISTS);
    let source = is_among_lists.then(|| read_source(files, path).0)?;
    let has_lines = || source.text.lines().any(|line| !test_list::body(line).is_empty());
    let is_list = is_in(harness::TEST_DB)
        || by_hand::may_name_tests(&source)
        || folder.ends_with(harness::QA) && has_extension(path, &["txt"]) && has_lines();
    is_list.then_some(Reliance::Harness)
}

fn read_again(checkout: &mut Checkout, files: &dyn Files, file: FileId, reliance: Reliance) {
    let (source, unreadable) = read_source(files, &checkout.sources[file].path);
    checkout.sources.replace(file, source);
    let source = &checkout.sources[file];
    let mut finding = match (unreadable, reliance) {
        (Some(unreadable), _) => unreadable.finding(Span::top(file)),
        (None, Reliance::Test(span, format)) => {
            let mut reading = hand_written::read_config(file, source, format);
            if matches!(reading.content, Content::Broken) {
                reading.findings.0.first_mut().map(|it| it.related(span, "it is loaded here"));
            }
            checkout.passed_over -= 1;
            return by_hand::add_checked(checkout, file, reading);
        }
        (None, _) => unrecognised(file, source),
    };
    match reliance {
        Reliance::Test(span, _) => finding.related(span, "it is loaded here"),
        Reliance::Project(span) => finding.related(span, "it is declared as a list here"),
        Reliance::Harness => finding.note("the test harness reads such files in this folder"),
        Reliance::Base => finding.note("it was checked at the base revision"),
        Reliance::Request => &mut finding,
    };
    finding.help.get_or_insert_with(|| match reliance {
        Reliance::Request => "leave it out, or give `--ignore-unknown`".into(),
        _ => "restore its content, or delete it".into(),
    });
    checkout.plan.raised.push(finding.into());
}

const OPEN_IT: &str = "make it readable, or have git ignore it";

/// The finding for a file of which nothing at all can be seen.
fn closed(files: &dyn Files, file: FileId, path: &Path) -> Option<Finding> {
    let reason = match files.read(path).err()? {
        error if error.kind() == ErrorKind::NotFound => "it is a link that leads nowhere".into(),
        error => error.to_string(),
    };
    Some(unchecked(Span::top(file), "file", &reason).help(OPEN_IT).clone())
}

pub fn unchecked(span: Span, what: &str, why: &str) -> Finding {
    let message = format!("this {what} is not checked: {why}");
    Finding::new(Level::Warning, code::UNRECOGNISED_FILE, span, message)
}

fn unrecognised(file: FileId, source: &Source) -> Finding {
    let whole = |why| unchecked(Span::top(file), "file", why);
    match hand_written::resemblance(source) {
        _ if is_spec(&source.path) => whole("it looks like C++"),
        Some(like) => {
            let why = format!("it looks like {}", like.description);
            unchecked(Span::new(file, like.range), "file", &why).help(like.cure).clone()
        }
        None if source.text.trim().is_empty() => whole("it is empty"),
        None => whole("it is of no kind that tcc knows"),
    }
}

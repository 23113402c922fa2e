//! Adds to a checkout what its Python tests say.

mod library;
mod links;
mod wanted;

use std::cell::LazyCell;
use std::path::Path;

use rayon::prelude::*;

use self::library::PythonReader;
pub use self::links::link;
use self::wanted::Wanted;
use super::checkout::{Checkout, Overrides};
use super::files::{Files, Reach};
use super::harness::is_test_module;
use super::inputs::Inputs;
use super::paths;
use super::texts::{Total, source_of};
use super::unknown_files::unchecked;
use crate::allow;
use crate::diagnostic::{Finding, Findings, Level};
use crate::plan::FileAllow;
use crate::plan::python::{Absence, Interest, Module, TestFile, TestsFolder};
use crate::python::{self, Collected};
use crate::text::Span;
use crate::value::Text;
use crate::words::nearest;

/// How many modules share one reading of what they import. It is fixed, so that no result depends
/// on the number of threads.
const MODULES_PER_TASK: usize = 32;

/// Each looks at every file of the tests.
const MOST_HINTS: usize = 100;

pub fn add(
    checkout: &mut Checkout,
    files: &dyn Files,
    inputs: &Inputs,
    overrides: &Overrides,
    total: &Total,
) {
    let all = wanted::find(checkout, files, inputs, overrides);
    for wanted in all.folders {
        let folder = read_folder(checkout, files, wanted, total);
        checkout.plan.python.folders.push(folder);
    }
    checkout.plan.python.named_from = all.named_from;
    let given = checkout.plan.python.modules().filter(|it| it.interest == Interest::Given).count();
    checkout.files += given;
    checkout.passed_over += inputs.python.len().saturating_sub(given);
    for path in all.strays {
        let span = Span::top(checkout.sources.add(source_of(&path, String::new())));
        let mut finding = unchecked(span, "file", "it is Python outside the folder of the tests");
        finding.help("if that folder is not named `defs`, give `--tests-dir`");
        checkout.plan.raised.push(finding.into());
    }
}

fn read_folder(
    checkout: &mut Checkout,
    files: &dyn Files,
    wanted: Wanted,
    total: &Total,
) -> TestsFolder {
    let Wanted { folder, modules, listed } = wanted;
    let names: Vec<&str> = modules.keys().map(Text::as_str).collect();
    let paths: Vec<_> = names.iter().map(|name| folder.join(name)).collect();
    let reader = PythonReader::new(files, total, &mut checkout.sources, &paths);
    let tasks = names.par_chunks(MODULES_PER_TASK).map(|it| python::collect(&reader, &folder, it));
    let tasks: Vec<Collected> = tasks.collect();
    let (mut findings, mut comments, mut read) = (reader.finish(), Vec::new(), Vec::new());
    for task in tasks {
        findings.append(task.findings);
        comments.extend(task.comments);
        read.extend(task.modules);
    }
    comments.sort_unstable();
    comments.dedup();
    add_allows(checkout, comments);
    findings.sort();
    findings.0.dedup_by_key(|finding| finding.span());
    // A syntax error stops a run only if that collects the module.
    let is_unlisted = |it: &&mut Finding| !listed.contains(&checkout.sources[it.span().file].path);
    findings.0.iter_mut().filter(is_unlisted).for_each(|finding| finding.level = Level::Warning);
    checkout.plan.raised.extend(findings.0.into_iter().map(Into::into));

    let present = LazyCell::new(|| python_under(files, &folder));
    let mut absent = 0..;
    let file = |((name, interest), module): ((Text, Interest), Option<Module>)| {
        let path = folder.join(&*name);
        let file = match module {
            Some(module) => TestFile::Read(Module { interest, ..module }),
            None if files.has(&path) => TestFile::Unreadable,
            None => TestFile::Absent(Absence {
                has_folder: path.parent().is_some_and(|it| files.is_folder(it)),
                near: absent
                    .next()
                    .filter(|&it| it < MOST_HINTS)
                    .and_then(|_| meant(&name, &present)),
            }),
        };
        (name, file)
    };
    let files = modules.into_iter().zip(read).map(file).collect();
    TestsFolder { path: folder, files }
}

/// Which findings such a comment is needed for depends on what else was given, so none is unused.
fn add_allows(Checkout { plan, sources, .. }: &mut Checkout, comments: Vec<Span>) {
    let read = |span: Span| allow::read(span, &sources[span.file], &mut Findings::default());
    let allows = comments.into_iter().filter_map(read);
    plan.file_allows.extend(allows.map(|allow| FileAllow { is_checked: false, ..allow }));
}

fn python_under(files: &dyn Files, folder: &Path) -> Vec<String> {
    let all = files.walk(folder, Reach::Checkout).unwrap_or_default();
    all.iter()
        .filter(|path| is_test_module(path))
        .map(|path| paths::relative(folder, path))
        .collect()
}

/// The file of that name in another folder, or else one of nearly that path.
fn meant(name: &str, present: &[String]) -> Option<Text> {
    let present = present.iter().map(String::as_str);
    let moved = present.clone().find(|it| Path::new(it).file_name() == Path::new(name).file_name());
    moved.or_else(|| nearest(name, present)).map(Into::into)
}

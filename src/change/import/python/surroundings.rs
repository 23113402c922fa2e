//! The other Python files of the tests, as far as an edit of one module concerns them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use ruff_python_ast::Stmt;

use super::module::{ModuleCode, Nodes, assigned};
use crate::text::{Source, has_extension};
use crate::workspace::{self, Disk, Files, Hidden, Reach, harness, paths};

/// A module that the import edits, with what the other files have to do with it.
pub struct EditedModule<'a> {
    pub code: &'a ModuleCode<'a>,
    /// The modules whose fixtures and hooks may serve the module's tests.
    pub serving: Vec<ModuleCode<'a>>,
    /// The names that other code takes from the module.
    pub taken: BTreeSet<String>,
}

impl<'a> EditedModule<'a> {
    /// The files that may use `source` or serve its tests. The error says why they cannot be known.
    /// `hidden` is what git hides in the repository of the `specs`.
    pub fn files_around(
        source: &Source,
        specs: &Path,
        hidden: &Hidden,
    ) -> Result<Vec<Source>, String> {
        let (path, stem) = (&source.path, stem_of(source));
        let folder = harness::tests_holding(path, None).or(path.parent()).unwrap_or(path);
        let words = [&*stem, "fixture", "callspec", "funcargs"];
        // Specs that lie in no repository may serve a checkout beside them.
        let is_with_specs = paths::repository_of(folder) == paths::repository_of(specs);
        let hidden = if is_with_specs { hidden } else { &Hidden::around(folder) };
        let hidden = hidden.under(&[folder], &["py"]).mentioning(&words);
        if let Some((_, problem, _)) = hidden.complaint() {
            return Err(format!("{problem}, which may use it"));
        }
        let mut files = Disk.walk(folder, Reach::Checkout).unwrap_or_default();
        files.retain(|other| other != path && has_extension(other, &["py"]));
        let others = files.par_iter().map(|other| workspace::read_source(&Disk, other).0);
        Ok(others.filter(|other| words.iter().any(|word| other.text.contains(word))).collect())
    }

    /// Finds, among the files around `source`, the surroundings of the `code` that it holds.
    pub fn of(source: &Source, code: &'a ModuleCode<'a>, others: &'a [Source]) -> Self {
        let (stem, mut serving, mut taken) = (stem_of(source), Vec::new(), exported(code));
        for other in others {
            let may_take = other.text.contains(&*stem);
            // The fixtures of another test module are its own, unless this one imports them.
            let may_serve =
                !harness::is_test_module(&other.path) || source.text.contains(&*stem_of(other));
            let Some(other) = (may_take || may_serve).then(|| ModuleCode::of(other)).flatten()
            else {
                continue;
            };
            if may_take {
                taken.extend(taken_by(&other, &stem));
            }
            if may_serve {
                serving.push(other);
            }
        }
        Self { code, serving, taken }
    }
}

fn stem_of(source: &Source) -> Cow<'_, str> {
    source.path.file_stem().unwrap_or_default().to_string_lossy()
}

/// What a module lists in `__all__`.
fn exported(module: &ModuleCode) -> BTreeSet<String> {
    let lists = module.body().iter().filter_map(|statement| assigned(statement, "__all__"));
    lists.flat_map(|list| Vec::from_iter(Nodes::within(list).texts().map(String::from))).collect()
}

/// The names that `other` may take from the module `stem`.
fn taken_by(other: &ModuleCode, stem: &str) -> BTreeSet<String> {
    let nodes = Nodes::of(other.body());
    let is_it = |dotted: &str| dotted.rsplit('.').next() == Some(stem);
    let mut taken: Vec<&str> = Vec::new();
    let mut has_module = nodes.texts().any(is_it);
    for statement in &nodes.statements {
        match statement {
            Stmt::ImportFrom(import) if import.module.as_ref().is_some_and(|it| is_it(it)) => {
                taken.extend(import.names.iter().map(|alias| alias.name.as_str()));
            }
            Stmt::ImportFrom(import) => has_module |= import.names.iter().any(|it| is_it(&it.name)),
            Stmt::Import(import) => has_module |= import.names.iter().any(|it| is_it(&it.name)),
            _ => {}
        }
    }
    if taken.contains(&"*") {
        taken.extend(nodes.names());
    }
    taken.extend(nodes.attributes().filter(|_| has_module).map(|access| access.attr.as_str()));
    taken.into_iter().map(Into::into).collect()
}

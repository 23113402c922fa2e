//! The other Python files of the tests, as far as an edit of one module concerns them.

use std::collections::BTreeSet;

use rayon::prelude::*;
use ruff_python_ast::{Expr, Stmt};

use super::module::{Module, Nodes, assigned, text_of};
use crate::text::Source;
use crate::workspace::{self, Disk, Files, Hidden, Reach, harness, paths};

pub struct Surroundings {
    /// The files whose fixtures and hooks may serve the module's tests.
    serving: Vec<Source>,
    /// The names that other code takes from the module.
    taken: BTreeSet<String>,
}

impl Surroundings {
    /// The error says why they cannot be known.
    pub fn of(source: &Source, module: &Module) -> Result<Self, String> {
        let path = &source.path;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let folder = harness::tests_holding(path, None).or(path.parent()).unwrap_or(path);
        let words = [&*stem, "fixture", "callspec", "funcargs"];
        let hidden = Hidden::around(folder).under(&[folder], &["py"]).mentioning(&words);
        if let Some((_, problem, _)) = hidden.complaint() {
            return Err(format!("{problem}, which may use it"));
        }
        let mut files = Disk.walk(folder, Reach::Checkout).unwrap_or_default();
        files.retain(|other| other != path && paths::has_extension(other, &["py"]));
        let others = files.par_iter().map(|other| workspace::read_source(&Disk, other).0);
        let mut others: Vec<_> =
            others.filter(|other| words.iter().any(|word| other.text.contains(word))).collect();
        let takers =
            others.iter().filter(|other| other.text.contains(&*stem)).filter_map(Module::of);
        let mut taken = exported(module);
        takers.for_each(|other| taken.extend(taken_by(&other, &stem)));
        // The fixtures of another test module are its own, unless this one imports them.
        others.retain(|other| {
            let stem = other.path.file_stem().unwrap_or_default().to_string_lossy();
            !harness::is_test_module(&other.path) || source.text.contains(&*stem)
        });
        Ok(Self { serving: others, taken })
    }

    pub fn with_fixtures(&self) -> Vec<Module<'_>> {
        self.serving.iter().filter_map(Module::of).collect()
    }

    /// Whether other code takes this name from the module.
    pub fn takes(&self, name: &str) -> bool {
        self.taken.contains(name)
    }
}

/// What a module lists in `__all__`.
fn exported(module: &Module) -> BTreeSet<String> {
    let lists = module.body().iter().filter_map(|statement| assigned(statement, "__all__"));
    lists
        .flat_map(|list| Nodes::within(list).expressions)
        .filter_map(text_of)
        .map(Into::into)
        .collect()
}

/// The names that `other` may take from the module `stem`.
fn taken_by(other: &Module, stem: &str) -> BTreeSet<String> {
    let nodes = Nodes::of(other.body());
    let is_it = |dotted: &str| dotted.rsplit('.').next() == Some(stem);
    let mut taken: Vec<&str> = Vec::new();
    let mut has_module = nodes.expressions.iter().filter_map(|it| text_of(it)).any(is_it);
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
    let accesses = nodes.expressions.iter().copied().filter_map(Expr::as_attribute_expr);
    taken.extend(accesses.filter(|_| has_module).map(|access| access.attr.as_str()));
    taken.into_iter().map(Into::into).collect()
}

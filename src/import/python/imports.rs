//! Brings an edited file's imports in line with its code.

use ruff_python_ast::{Alias, Stmt};
use rustc_hash::FxHashSet;

use super::commas::{Commas, Fate};
use super::module::{Edit, Module, Nodes, range_of};

/// `new`, which is `old` with edits, without the imports that those have left unused and with one
/// of `wanted`, a module beside it.
pub fn with_imports(old: &Module, new: String, wanted: &str, is_in_package: bool) -> String {
    let new = revised(new, |new| {
        let is_bound = |it: &Stmt| aliases(it).iter().any(|alias| bound_name(alias) == wanted);
        Vec::from_iter((!new.body().iter().any(is_bound)).then(|| add(new, wanted, is_in_package)))
    });
    revised(new, |new| {
        let after: FxHashSet<&str> = Nodes::of(new.body()).names().collect();
        let unused = Nodes::of(old.body()).names().filter(|name| !after.contains(name)).collect();
        new.body().iter().filter_map(|statement| remove(new, statement, &unused)).collect()
    })
}

fn revised(text: String, edits: impl Fn(&Module) -> Vec<Edit>) -> String {
    Module::parse(&text).map(|module| module.edited(edits(&module))).unwrap_or(text)
}

fn aliases(statement: &Stmt) -> &[Alias] {
    match statement {
        Stmt::Import(import) => &import.names,
        Stmt::ImportFrom(import) => &import.names,
        _ => &[],
    }
}

fn bound_name(alias: &Alias) -> &str {
    alias.asname.as_ref().unwrap_or(&alias.name).split('.').next().unwrap_or_default()
}

/// In its sorted place among the imports around pytest's, or else after the first run of imports.
fn add(module: &Module, wanted: &str, is_in_package: bool) -> Edit {
    let lines = |statement: &Stmt| module.lines_of(range_of(statement));
    let imports = module.body().iter().skip_while(|it| aliases(it).is_empty());
    let imports: Vec<&Stmt> = imports.take_while(|it| !aliases(it).is_empty()).collect();
    let end = imports.last().map_or(0, |last| lines(last).end);
    let newline = module.newline();
    if is_in_package {
        return (end..end, format!("from . import {wanted}{newline}"));
    }
    let is_plain = |it: &Stmt, test: &dyn Fn(&str) -> bool| {
        it.is_import_stmt() && aliases(it).iter().all(|alias| test(&alias.name))
    };
    let sections = imports.chunk_by(|a, b| lines(a).end == lines(b).start);
    let mut sections = sections.filter(|it| it.iter().any(|it| is_plain(it, &|it| it == "pytest")));
    let next = sections.next().and_then(|section| {
        section.iter().find(|it| is_plain(it, &|name| name > wanted) || !it.is_import_stmt())
    });
    let at = next.map_or(end, |next| lines(next).start);
    (at..at, format!("import {wanted}{newline}"))
}

fn remove(module: &Module, statement: &Stmt, unused: &FxHashSet<&str>) -> Option<Edit> {
    let (range, names) = (range_of(statement), aliases(statement));
    let goes = |alias: &Alias| unused.contains(bound_name(alias));
    if !names.iter().any(goes) {
        return None;
    }
    if names.iter().all(goes) {
        let lines = module.lines_of(range.clone());
        let shares_line = module.text[lines.clone()].contains(';');
        return Some(if shares_line { (range, "pass".into()) } else { (lines, String::new()) });
    }
    let items: Vec<_> = names.iter().map(range_of).collect();
    let inside = match module.text[range.start..items[0].start].find('(') {
        Some(opener) => range.start + opener + 1..range.end - 1,
        None => items[0].start..range.end,
    };
    let fates = names.iter().map(|alias| if goes(alias) { Fate::Goes } else { Fate::Stays });
    Commas::new(module.text, inside, &items).edit(&fates.collect::<Vec<_>>())
}

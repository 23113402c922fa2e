//! Brings an edited file's imports and classes in line with its code.

use ruff_python_ast::{Alias, Stmt, StmtClassDef};
use rustc_hash::FxHashSet;

use super::commas::{Commas, Fate};
use super::module::{ModuleCode, Nodes, functions_in, range_of};
use super::surroundings::EditedModule;
use crate::text::{Edit, LineLayout, apply, line_ending};

type PythonNames<'a> = FxHashSet<&'a str>;

/// Returns `new`, which is `old` with edits, without the classes and imports that the edits have
/// left unused. It also imports `wanted`, a module beside it.
pub fn tidied(old: &EditedModule, new: String, wanted: &str, is_in_package: bool) -> String {
    let mut text = revised(new, |new| {
        let is_bound = |it: &Stmt| aliases(it).iter().any(|alias| bound_name(alias) == wanted);
        Vec::from_iter((!new.body().iter().any(is_bound)).then(|| add(new, wanted, is_in_package)))
    });
    let used_before: PythonNames = Nodes::of(old.code.body()).names().collect();
    // A class that goes may be the last user of its base, and of imports.
    loop {
        let shorter = revised(text.clone(), |new| {
            let nodes = Nodes::of(new.body());
            // An annotation may stand in quotes.
            let quoted = nodes.texts().filter(|text| !text.contains('\n'));
            let quoted = quoted.flat_map(|text| text.split(['[', ']', '|', ',']));
            let used: PythonNames = nodes.names().chain(quoted.map(str::trim)).collect();
            let unused = used_before.difference(&used).copied();
            let unused = unused.filter(|name| !old.taken.contains(*name)).collect();
            let removal = |statement: &Stmt| match statement {
                Stmt::ClassDef(class) => remove_class(new, class, &unused),
                other => remove_import(new, other, &unused),
            };
            new.body().iter().filter_map(removal).collect()
        });
        if shorter == text {
            return text;
        }
        text = shorter;
    }
}

fn revised(text: String, edits: impl Fn(&ModuleCode) -> Vec<Edit>) -> String {
    ModuleCode::parse(&text).map(|module| apply(&text, edits(&module))).unwrap_or(text)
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

/// Adds an import in its sorted place among those around pytest's, or else after the first imports.
fn add(module: &ModuleCode, wanted: &str, is_in_package: bool) -> Edit {
    let lines = |statement: &Stmt| module.text.whole_lines(range_of(statement));
    let imports = module.body().iter().skip_while(|it| aliases(it).is_empty());
    let imports: Vec<&Stmt> = imports.take_while(|it| !aliases(it).is_empty()).collect();
    let end = imports.last().map_or(0, |last| lines(last).end);
    let newline = line_ending(module.text);
    if is_in_package {
        return Edit::new(end..end, format!("from . import {wanted}{newline}"));
    }
    let is_plain = |statement: &Stmt, test: &dyn Fn(&str) -> bool| {
        statement.is_import_stmt() && aliases(statement).iter().all(|alias| test(&alias.name))
    };
    let imports_pytest = |statement: &&Stmt| is_plain(statement, &|name| name == "pytest");
    let mut sections = imports.chunk_by(|a, b| lines(a).end == lines(b).start);
    let next = sections.find(|section| section.iter().any(imports_pytest)).and_then(|section| {
        section.iter().find(|it| is_plain(it, &|name| name > wanted) || !it.is_import_stmt())
    });
    let at = next.map_or(end, |next| lines(next).start);
    Edit::new(at..at, format!("import {wanted}{newline}"))
}

/// Removes an unused class, with the comments just above it and the blank lines below. A class that
/// holds tests, or that its decorator may have registered, is in use without being named.
fn remove_class(module: &ModuleCode, class: &StmtClassDef, unused: &PythonNames) -> Option<Edit> {
    let mut decorators = class.decorator_list.iter().map(|it| &module.text[range_of(it)]);
    if !unused.contains(class.name.as_str())
        || functions_in(&class.body).any(|method| method.name.starts_with("test"))
        || !decorators.all(|decorator| decorator.contains("dataclass"))
    {
        return None;
    }
    let lines = module.text.whole_lines(range_of(class));
    let above = module.text[..lines.start].split_inclusive('\n').rev();
    let comments: usize = above.take_while(|line| line.starts_with('#')).map(str::len).sum();
    let below = module.text[lines.end..].split_inclusive('\n');
    let blanks: usize = below.take_while(|line| line.trim().is_empty()).map(str::len).sum();
    Some(Edit::new(lines.start - comments..lines.end + blanks, ""))
}

fn remove_import(module: &ModuleCode, statement: &Stmt, unused: &PythonNames) -> Option<Edit> {
    let (range, names) = (range_of(statement), aliases(statement));
    let goes = |alias: &Alias| unused.contains(bound_name(alias));
    if !names.iter().any(goes) {
        return None;
    }
    if names.iter().all(goes) {
        let lines = module.text.whole_lines(range.clone());
        let shares_line = module.text[lines.clone()].contains(';');
        return Some(if shares_line { Edit::new(range, "pass") } else { Edit::new(lines, "") });
    }
    let items: Vec<_> = names.iter().map(range_of).collect();
    let inside = match module.text[range.start..items[0].start].find('(') {
        Some(opener) => range.start + opener + 1..range.end - 1,
        None => items[0].start..range.end,
    };
    let fates = names.iter().map(|alias| if goes(alias) { Fate::Goes } else { Fate::Stays });
    Commas::new(module.text, inside, &items).edit(&fates.collect::<Vec<_>>())
}

//! The `project` of an import, which must put each config where its launcher finds it now.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::existing::Existing;
use crate::plan::{ConfigFolder, Test};
use crate::sync::Replacement;
use crate::syntax::ast::Declaration;
use crate::text::{FileId, line_ending, split_bom};
use crate::value::quoted;
use crate::words::is_identifier;
use crate::workspace::{self, Checkout, paths};
use crate::{configs, syntax};

/// The `project` that cases can move to, if the specs have no tests yet. It is `text` for new specs.
/// One that only holds settings gains those of its statements that it lacks.
pub fn starter(text: &str, existing: &Existing) -> Option<Replacement> {
    let has_tests = |it: &Checkout| !it.plan.tests.is_empty() || it.plan.lists().next().is_some();
    if existing.project.as_ref().is_some_and(has_tests) {
        return None;
    }
    let Some(file) = declaring(existing) else {
        return Some(Replacement::creating(existing.free_path("project"), text.into()));
    };
    let keys = &existing.project.as_ref()?.projects[0].project.keys.all;
    let is_new = |line: &&str| {
        line.split_once(" = ").is_some_and(|(key, _)| is_identifier(key) && keys.get(key).is_none())
    };
    let lacking: Vec<_> = text.lines().map(str::trim).filter(is_new).map(String::from).collect();
    (!lacking.is_empty()).then(|| with_statements(file, &lacking))
}

/// The spec with the `project`, once that has a folder for each format of the files that were
/// `read`. `starter` is the one that new specs begin with. `None` if no spec need change.
pub fn with_folders(
    read: &Checkout,
    existing: &Existing,
    starter: Option<Replacement>,
) -> Option<Replacement> {
    let setting = |(folder, path): (ConfigFolder, PathBuf)| {
        format!("{} = {}", folder.key(), quoted(&paths::relative(&existing.specs, &path)))
    };
    let settings: Vec<_> = folders_to_set(read, existing).into_iter().map(setting).collect();
    if settings.is_empty() {
        return starter;
    }
    let empty = || Replacement::creating(existing.free_path("project"), "project {\n}\n".into());
    Some(with_statements(starter.or_else(|| declaring(existing)).unwrap_or_else(empty), &settings))
}

/// The folder of the files of each format, where the project may still be told to build there.
fn folders_to_set(read: &Checkout, existing: &Existing) -> Vec<(ConfigFolder, PathBuf)> {
    let mut homes: BTreeMap<ConfigFolder, &Path> = BTreeMap::new();
    for test in read.plan.configured_tests().iter().filter(|test| configs::is_writable(test.format))
    {
        let Some(folder) = read.sources[test.span.file].path.parent() else { continue };
        let home = homes.entry(test.format.folder).or_insert(folder);
        *home = home.ancestors().find(|above| folder.starts_with(above)).unwrap_or(home);
    }
    let project = existing.project.as_ref().map(|checkout| &checkout.projects[0].project);
    let is_set =
        |folder: ConfigFolder| project.is_some_and(|it| it.keys.all.get(folder.key()).is_some());
    let in_force = |folder| if is_set(folder) { folder } else { ConfigFolder::Configs };
    let would_move = |folder: ConfigFolder, test: &Test| {
        folder == test.format.folder || folder == in_force(test.format.folder)
    };
    let mut moves_default = false;
    let mut folders = Vec::new();
    for (folder, home) in homes {
        let is_there = home.starts_with(existing.output_paths.configs(folder)) && !moves_default;
        let mut tests = existing.project.iter().flat_map(|it| &it.plan.tests);
        let is_free = !is_set(folder) && !tests.any(|test| would_move(folder, test));
        let is_in_bounds = workspace::within(workspace::boundary(&existing.specs), home).is_ok();
        if !is_there && is_free && is_in_bounds {
            moves_default |= folder == ConfigFolder::Configs;
            folders.push((folder, home.to_owned()));
        }
    }
    folders
}

/// The spec that declares the project, unchanged.
fn declaring(existing: &Existing) -> Option<Replacement> {
    let checkout = existing.project.as_ref()?;
    let mut trees = checkout.projects[0].trees.iter();
    let is_project = |declaration: &Declaration| matches!(declaration, Declaration::Project(_));
    let &(file, _) = trees.find(|(_, tree)| tree.declarations.iter().any(is_project))?;
    Some(Replacement::of(&checkout.sources[file], &checkout.sources[file].text))
}

/// `file` with more statements at the end of its `project`.
pub fn with_statements(file: Replacement, statements: &[String]) -> Replacement {
    let (bom, text) = split_bom(file.new.as_deref().unwrap_or_default());
    let (tree, _) = syntax::parse(FileId::default(), text);
    let brace = tree.declarations.iter().find_map(|declaration| match declaration {
        Declaration::Project(project) => Some(project.body.span.end() - "}".len()),
        _ => None,
    });
    let Some((body, rest)) = brace.map(|at| text.split_at(at)) else { return file };
    let ending = line_ending(text);
    let added: String = statements.iter().flat_map(|line| ["  ", line, ending]).collect();
    let new = [body.trim_end(), ending, &added, rest].concat();
    let new = if syntax::format(text) == text { syntax::format(&new) } else { new };
    Replacement { new: Some([bom, &new].concat()), ..file }
}

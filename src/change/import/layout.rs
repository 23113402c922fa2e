//! The spec files of an import: one for each model, and one for the profiles that several share.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::existing::Existing;
use super::imported::{Imported, NewModel};
use super::{names, print, profiles, table};
use crate::sync::Replacement;
use crate::syntax;

/// All that an import declares.
pub struct Specs<'a> {
    pub tests: Vec<Imported<'a>>,
    pub models: Vec<NewModel>,
    /// Suites, lists and constants, by the stem of their file.
    pub others: BTreeMap<&'static str, String>,
    /// The names of all models, lists and constants.
    pub globals: BTreeSet<String>,
    pub has_profiles: bool,
}

/// One spec file, in the order of its parts.
#[derive(Default)]
struct Page {
    /// Licence lines, which each config repeats and a file needs once.
    licence: Vec<String>,
    text: String,
}

impl Specs<'_> {
    pub fn files(&self, existing: &Existing) -> Vec<Replacement> {
        let mut declarations = table::declarations(&self.tests, &homes(&self.tests), &self.globals);
        let profiles = match self.has_profiles {
            true => profiles::extract(&mut declarations, existing),
            false => Vec::new(),
        };
        let mut pages: BTreeMap<String, Page> = BTreeMap::new();
        for (&stem, text) in self.others.iter().filter(|(_, text)| !text.is_empty()) {
            pages.entry(stem.into()).or_default().text += text;
        }
        for model in &self.models {
            pages.entry(model.home.clone()).or_default().text += &print::model(model);
        }
        for profile in &profiles {
            let home = profile.home.clone().unwrap_or_else(|| "profiles".into());
            pages.entry(home).or_default().text += &print::profile(profile);
        }
        for declaration in &mut declarations {
            let page = pages.entry(declaration.home.clone()).or_default();
            let licence = declaration.comments.extract_if(.., |line| line.starts_with("# SPDX-"));
            page.licence.extend(licence);
            page.text += &print::declaration(declaration);
        }
        let file = |(stem, page): (String, Page)| {
            let text = format!("{}\n{}", page.licence.iter().unique().join("\n"), page.text);
            Replacement::creating(existing.free_path(&stem), syntax::format(text.trim_start()))
        };
        pages.into_iter().map(file).collect()
    }
}

/// The stem of each test's spec file. A model with very many tests gets a file for each folder.
fn homes(tests: &[Imported]) -> Vec<String> {
    const MOST_TESTS: usize = 40;
    fn top_folder<'a>(test: &'a Imported) -> &'a str {
        test.folder().split('/').next().unwrap_or_default()
    }
    let mut large = tests.iter().into_group_map_by(|test| &test.home);
    large.retain(|_, its| {
        its.len() > MOST_TESTS && !its.iter().copied().map(top_folder).all_equal()
    });
    let home = |test: &Imported| match top_folder(test) {
        folder if !folder.is_empty() && large.contains_key(&test.home) => {
            format!("{}/{}", test.home, names::identifier(folder))
        }
        _ => test.home.clone(),
    };
    tests.iter().map(home).collect()
}

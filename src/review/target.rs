//! What the argument of `tcc show` means.

use std::path::{Path, PathBuf};

use super::overview::{Overview, TestSummary};
use crate::ci::{Meaning, Mention, TestNames};
use crate::text::has_extension;
use crate::words::{on_lines, one_of};
use crate::workspace::{self, Request, paths};

pub struct Question<'a> {
    text: &'a str,
    address: Option<ConfigAddress<'a>>,
}

pub enum Target<'a> {
    Test(&'a TestSummary<'a>),
    /// A case, or a group of them.
    Node(Meaning<'a>),
}

/// A config, and perhaps one of the tests in it.
struct ConfigAddress<'a> {
    file: PathBuf,
    part: Option<&'a str>,
}

impl<'a> ConfigAddress<'a> {
    fn read(text: &'a str) -> Option<Self> {
        let config = |path: &str, part| {
            let file = workspace::absolute(&[path.into()]).ok()?.pop()?;
            has_extension(&file, &["yaml", "yml"]).then_some(Self { file, part })
        };
        let mut cuts = text.match_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
        config(text, None).or_else(|| cuts.find_map(|(path, part)| config(path, Some(part))))
    }

    fn find<'o>(&self, overview: &'o Overview) -> Result<Option<&'o TestSummary<'o>>, String> {
        let in_file: Vec<_> = overview.tests.iter().filter(|it| it.config == self.file).collect();
        let named = in_file.iter().find(|it| it.test.part().map(|it| it.as_str()) == self.part);
        match (named, &in_file[..]) {
            (Some(summary), _) => Ok(Some(summary)),
            (None, [only]) if self.part.is_none() => Ok(Some(only)),
            (None, []) => Ok(None),
            (None, all) => Err(format!(
                "ask for one test of that file:{}",
                on_lines(all.iter().map(|it| it.address()))
            )),
        }
    }
}

impl<'a> Question<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, address: ConfigAddress::read(text) }
    }

    /// The config that it names by its path.
    pub fn config(&self) -> Option<&Path> {
        Some(&self.address.as_ref()?.file)
    }

    /// Asks for the files that it names, though no list may.
    pub fn add_to(&self, request: &mut Request) {
        request.paths.extend(self.config().map(Into::into));
        request.overrides.modules = Mention::modules_in(self.text);
    }

    pub fn target(
        &self,
        overview: &'a Overview,
        names: &TestNames<'a>,
    ) -> Result<Target<'a>, String> {
        let mut test = self.candidates(overview).find(|it| it.name == self.text);
        if let Some(address) = self.address.as_ref().filter(|_| test.is_none()) {
            test = address.find(overview)?;
        }
        if test.is_none() {
            test = self.among_namesakes(overview)?;
        }
        test.map_or_else(|| names.find(self.text).map(Target::Node), |it| Ok(Target::Test(it)))
    }

    /// The tests that it may name. A launch that is named just like its case yields to that.
    fn candidates(&self, overview: &'a Overview) -> impl Iterator<Item = &'a TestSummary<'a>> {
        let is_a_case = |it: &TestSummary| it.ids().any(|id| id.ends_with(self.text));
        overview.tests.iter().filter(move |it| it.test.call().is_none() || !is_a_case(it))
    }

    /// Of several tests with one name, the only one under the working folder is meant.
    fn among_namesakes(
        &self,
        overview: &'a Overview,
    ) -> Result<Option<&'a TestSummary<'a>>, String> {
        let name = self.text;
        let namesakes: Vec<_> =
            self.candidates(overview).filter(|it| it.test.name == name).collect();
        let mut here = namesakes.iter().filter(|it| it.config.starts_with(paths::working_folder()));
        match (here.next(), here.next()) {
            (Some(only), None) => Ok(Some(only)),
            _ if namesakes.is_empty() => Ok(None),
            _ => {
                let names = one_of(namesakes.iter().map(|it| format!("`{}`", it.name)));
                Err(format!("several tests are named `{name}`; ask for {names}"))
            }
        }
    }
}

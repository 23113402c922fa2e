//! What the argument of `tcc show` means.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::mention::Mention;
use super::overview::{Overview, TestSummary};
use crate::ci::Scope;
use crate::plan::node_id::{function_of, module_of};
use crate::plan::python::Lookup;
use crate::text::has_extension;
use crate::words::{joined, nearest_within, one_of};
use crate::workspace::{self, Request, paths};

/// The argument, with each way to read it.
pub struct Question<'a> {
    text: &'a str,
    address: Option<ConfigAddress<'a>>,
    readings: Vec<Mention<'a>>,
}

pub enum Target<'a> {
    Test(&'a TestSummary<'a>),
    /// A node ID, and the machines that are meant.
    Case(String, Option<Scope<'a>>),
    /// A parametrized function.
    Function(String),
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
                lines(all.iter().map(|it| it.address()))
            )),
        }
    }
}

fn lines(items: impl IntoIterator<Item = String>) -> String {
    joined(items.into_iter().map(|item| format!("\n  {item}")), "")
}

impl<'a> Question<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, address: ConfigAddress::read(text), readings: Mention::readings(text) }
    }

    /// The config that it names by its path.
    pub fn config(&self) -> Option<&Path> {
        Some(&self.address.as_ref()?.file)
    }

    /// Asks for the files that it names, though no list may.
    pub fn add_to(&self, request: &mut Request) {
        request.paths.extend(self.config().map(Into::into));
        let modules = self.readings.iter().filter_map(|reading| module_of(reading.id));
        request.overrides.modules = modules.map(Into::into).collect();
    }

    pub fn target(&self, overview: &'a Overview) -> Result<Target<'a>, String> {
        let Self { text: wanted, address, readings } = self;
        let mut test = overview.tests.iter().find(|it| it.name == *wanted);
        if let Some(address) = address.as_ref().filter(|_| test.is_none()) {
            test = address.find(overview)?;
        }
        if test.is_none() {
            test = among_namesakes(overview, wanted)?;
        }
        let ids = KnownIds::of(overview);
        let scope = |mention: &Mention<'a>| mention.scope(&overview.listings);
        let by_id = || readings.iter().find_map(|reading| ids.target(reading.id, scope(reading)));
        if let Some(target) = test.map(Target::Test).or_else(by_id) {
            return Ok(target);
        }
        let end = readings.last();
        let completions = ids.ending_in(end.map_or(wanted.trim(), |it| it.id));
        let mut targets = completions.iter().filter_map(|id| ids.target(id, end.and_then(scope)));
        match (targets.next(), targets.next()) {
            (Some(only), None) => Ok(only),
            (Some(_), Some(_)) => Err(format!("ask for one of these:{}", lines(completions))),
            (None, _) => {
                Err(format!("there is no test `{wanted}`; {}", ids.cure(wanted, readings)))
            }
        }
    }
}

/// Of several tests with one name, the only one under the working folder is meant.
fn among_namesakes<'a>(
    overview: &'a Overview,
    name: &str,
) -> Result<Option<&'a TestSummary<'a>>, String> {
    let namesakes: Vec<_> = overview.tests.iter().filter(|it| it.test.name == name).collect();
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

/// The node IDs that tests, lists and waivers name, and behind them the Python.
struct KnownIds<'a> {
    overview: &'a Overview<'a>,
    named: BTreeSet<&'a str>,
}

impl<'a> KnownIds<'a> {
    fn of(overview: &'a Overview) -> Self {
        let built = overview.plan.list_files.iter().flat_map(|file| &file.built);
        let named = overview.listings.ids().chain(built.map(|entry| entry.name.as_str()));
        Self { overview, named: named.collect() }
    }

    fn target(&self, id: &str, scope: Option<Scope<'a>>) -> Option<Target<'a>> {
        let (is_bare, is_named) = (function_of(id) == id, self.named.contains(id));
        let is_function = match self.overview.listings.case(id).lookup {
            Lookup::NoCase(_) if is_bare => true,
            Lookup::Unresolved(_) => is_bare && !is_named,
            Lookup::Found(_) => false,
            _ if is_named => false,
            _ => self.named.iter().any(|other| function_of(other) == id).then_some(true)?,
        };
        Some(if is_function { Target::Function(id.into()) } else { Target::Case(id.into(), scope) })
    }

    fn functions(&self) -> BTreeSet<&'a str> {
        let in_python = self.overview.plan.python.functions().map(|it| it.name.as_str());
        in_python.chain(self.named.iter().map(|id| function_of(id))).collect()
    }

    /// The whole IDs for one that lacks its folder, its file or its class.
    fn ending_in(&self, end: &str) -> Vec<String> {
        let (function, brackets) = end.split_at(function_of(end).len());
        let ends_so =
            |it: &&str| it.strip_suffix(function).is_some_and(|it| it.ends_with(['/', ':']));
        self.functions().into_iter().filter(ends_so).map(|it| [it, brackets].concat()).collect()
    }

    fn cure(&self, wanted: &str, readings: &[Mention]) -> String {
        const MOST_EDITS: usize = 8;
        let functions = self.functions();
        if let Some(function) = readings.iter().find_map(|it| functions.get(function_of(it.id))) {
            return format!("`tcc show {function}` lists the cases of its function");
        }
        let mut names = self.overview.tests.iter().map(|it| it.name.as_str());
        let near_function = |it: &Mention| {
            nearest_within(function_of(it.id), functions.iter().copied(), MOST_EDITS)
        };
        let near = (readings.iter().find_map(near_function))
            .or_else(|| nearest_within(wanted, names.clone(), 1 + wanted.len() / 3))
            .or_else(|| names.find(|name| !wanted.is_empty() && name.contains(wanted)));
        near.map_or("`tcc list` shows them".into(), |near| format!("did you mean `{near}`?"))
    }
}

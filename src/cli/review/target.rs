//! What the argument of `tcc show` means.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::plan::node_id::function_of;
use crate::plan::python::Lookup;
use crate::review::{Case, Mention, Overview, StageName, TestSummary};
use crate::words::{joined, nearest_within, one_of};
use crate::workspace::{self, paths};

pub enum Target<'a> {
    Test(&'a TestSummary<'a>),
    Case(String, Option<StageName<'a>>),
    /// A parametrized function, with those of its IDs that are known.
    Function(String, Vec<String>),
}

/// A config, and perhaps one of the tests in it.
pub struct Address<'a> {
    pub file: PathBuf,
    part: Option<&'a str>,
}

impl<'a> Address<'a> {
    pub fn read(text: &'a str) -> Option<Self> {
        let config = |path: &str, part| {
            let file = workspace::absolute(&[path.into()]).ok()?.pop()?;
            paths::has_extension(&file, &["yaml", "yml"]).then_some(Self { file, part })
        };
        let mut cuts = text.match_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
        config(text, None).or_else(|| cuts.find_map(|(path, part)| config(path, Some(part))))
    }

    fn find<'o>(&self, overview: &'o Overview) -> Result<Option<&'o TestSummary<'o>>, String> {
        let in_file: Vec<_> = overview.tests.iter().filter(|it| it.config == self.file).collect();
        let named = in_file.iter().find(|it| it.test.part().map(|it| it.as_str()) == self.part);
        match (named, &in_file[..]) {
            (Some(profile), _) => Ok(Some(profile)),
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

pub fn find<'a>(
    overview: &'a Overview,
    wanted: &'a str,
    address: Option<&Address>,
) -> Result<Target<'a>, String> {
    let named = overview.tests.iter().find(|it| it.name == wanted);
    let at_address = address.filter(|_| named.is_none()).map(|it| it.find(overview)).transpose()?;
    if let Some(profile) = named.or(at_address.flatten()) {
        return Ok(Target::Test(profile));
    }
    if let Some(profile) = among_namesakes(overview, wanted)? {
        return Ok(Target::Test(profile));
    }
    let (ids, readings) = (Ids::of(overview), Mention::readings(wanted));
    let stage = |mention: &Mention<'a>| mention.stage(overview.plan);
    if let Some(target) = readings.iter().find_map(|it| ids.target(it.id, stage(it))) {
        return Ok(target);
    }
    let end = readings.last();
    let completions = ids.ending_in(end.map_or(wanted.trim(), |it| it.id));
    let mut targets = completions.iter().filter_map(|id| ids.target(id, end.and_then(stage)));
    match (targets.next(), targets.next()) {
        (Some(only), None) => Ok(only),
        (Some(_), Some(_)) => Err(format!("ask for one of these:{}", lines(completions))),
        (None, _) => Err(format!("there is no test `{wanted}`; {}", ids.cure(wanted, &readings))),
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
struct Ids<'a> {
    overview: &'a Overview<'a>,
    named: BTreeSet<&'a str>,
}

impl<'a> Ids<'a> {
    fn of(overview: &'a Overview) -> Self {
        let plan = overview.plan;
        let of_tests = plan.tests.iter().flat_map(|it| &it.node_ids).map(|id| id.text.as_str());
        let built = plan.list_files.iter().flat_map(|it| &it.built).map(|it| it.name.as_str());
        Self {
            overview,
            named: of_tests.chain(built).chain(plan.lines().map(|it| it.name)).collect(),
        }
    }

    fn target(&self, id: &str, stage: Option<StageName<'a>>) -> Option<Target<'a>> {
        let case = Case::new(self.overview, id);
        let (is_bare, is_named) = (function_of(id) == id, self.named.contains(id));
        let named_cases = || self.cases_named(id).map(Into::into).collect::<Vec<String>>();
        let function = |cases| Some(Target::Function(id.into(), cases));
        match &case.lookup {
            Lookup::NoCase(it) if is_bare => {
                function(it.cases().map(|it| it.id().to_string()).collect())
            }
            Lookup::Unresolved(_) if is_bare && !is_named => function(named_cases()),
            Lookup::Found(_) | Lookup::Unresolved(_) => Some(Target::Case(id.into(), stage)),
            _ if is_named => Some(Target::Case(id.into(), stage)),
            _ => Some(named_cases()).filter(|it| is_bare && !it.is_empty()).and_then(function),
        }
    }

    fn cases_named<'s>(&'s self, function: &'s str) -> impl Iterator<Item = &'a str> + 's {
        self.named.iter().copied().filter(move |id| function_of(id) == function)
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

//! What is noted while a test's body is followed: its runners, its lookups in the config map, and
//! all that makes its rehearsal.

use super::engine_api::starts_an_engine;
use super::generated::OPTIONS;
use super::operators::truth;
use super::skips::is_query;
use super::value::{PyArgs, PyFunction, PyValue};
use crate::ci::Machine;
use crate::plan::python::{Query, Rehearsal, SkipCall, SkipSource};
use crate::value::Value;

/// The method of a generated case that gives its variables.
const ENVIRONMENT: &str = "environment";

#[derive(Default)]
pub struct Trace<'a> {
    /// The keys that a config map was found to have, each with its value.
    pub found: Vec<(PyValue<'a>, PyValue<'a>)>,
    /// The last key that a config map lacked, if none was found since.
    lacking: Option<PyValue<'a>>,
    /// The missing keys that led to an exception.
    pub refused: Vec<PyValue<'a>>,
    pub given: Vec<Given<'a>>,
    /// The paths of YAML files that were passed to any function.
    pub yaml_files: Vec<PyValue<'a>>,
    pub models: Vec<PyValue<'a>>,
    pub has_runner: bool,
    /// Whether the test may start a config that is not known, or start one only on some machines.
    pub may_start_more: bool,
    pub has_own_sizes: bool,
    pub may_change_map: bool,
    pub asks_for_environment: bool,
    machine: Option<Machine<'a>>,
    pub rehearsal: Rehearsal,
    /// What each of the rehearsal's engine calls has returned.
    pub engines: Vec<PyValue<'a>>,
}

/// The key that a runner was called with.
pub struct Given<'a> {
    /// The arguments that may be the key, the likeliest last.
    pub words: Vec<PyValue<'a>>,
    /// Whether the runner's source is not at hand, so that its own lookup was not seen.
    pub is_out_of_sight: bool,
    pub is_conditional: bool,
}

/// Whether to follow a call into its function.
pub enum Depth {
    Further,
    /// The function is handed a config's file, so all that it goes on to do is start workers.
    Enough,
}

/// Whether a function of this name is one of the harness's runners, or finds a config for one.
pub fn leads_to_configs(name: &str) -> bool {
    name.contains("disagg") || name == "get_test_config"
}

pub fn is_config_map(name: &str) -> bool {
    name.eq_ignore_ascii_case("config_map")
}

/// Returns the known end of a path, if that names a YAML file.
pub fn yaml_path(value: PyValue<'_>) -> Option<&str> {
    let (PyValue::Str(path, _) | PyValue::Path(_, path, _)) = value else { return None };
    Some(path).filter(|path| path.ends_with(".yaml") || path.ends_with(".yml"))
}

impl<'a> Trace<'a> {
    pub fn on(machine: Option<Machine<'a>>) -> Self {
        Self { machine, ..Self::default() }
    }

    pub fn for_branch(&self) -> Self {
        Self::on(self.machine)
    }

    pub fn ask(&mut self, query: Query) -> Value {
        let answer = self.machine.map_or(Value::Unknown, |machine| machine.answer(query));
        if !self.rehearsal.asks(query) && self.machine.is_some() {
            self.rehearsal.answers.push((query, answer.clone()));
        }
        answer
    }

    /// A place counts once, by the surest way in which it is reached.
    pub fn add_skip(&mut self, skip: SkipCall) {
        match self.rehearsal.skips.iter_mut().find(|it| it.span == skip.span) {
            Some(known) if skip.is_sure => *known = skip,
            Some(_) => {}
            None => self.rehearsal.skips.push(skip),
        }
    }

    /// The body may not have got as far as it seemed.
    pub fn doubt_skips(&mut self) {
        let in_body = self.rehearsal.skips.iter_mut().filter(|it| it.source != SkipSource::Mark);
        in_body.for_each(|skip| skip.is_sure = false);
    }

    pub fn note_attribute(&mut self, name: &str) {
        self.asks_for_environment |= name == ENVIRONMENT;
    }

    /// Notes a name in code that was passed over.
    pub fn note_skipped(&mut self, name: &str) {
        self.may_start_more |= name.starts_with("run_disagg") || name.starts_with("setup_disagg");
        self.rehearsal.misses_a_launch |= starts_an_engine(name);
    }

    pub fn note_lookup(&mut self, key: PyValue<'a>, found: Option<PyValue<'a>>) {
        self.found.extend(found.map(|value| (key, value)));
        self.lacking = found.is_none().then_some(key);
    }

    /// Notes that the body has ended in an exception.
    pub fn note_raise(&mut self) {
        self.refused.extend(self.lacking.take());
    }

    /// Takes in the trace of a branch that may not run. Its keys must exist all the same.
    pub fn note_branch(&mut self, branch: Self) {
        self.may_start_more |= branch.has_runner;
        self.refused.extend(branch.refused);
        self.given.extend(branch.given.into_iter().map(|it| Given { is_conditional: true, ..it }));
        self.asks_for_environment |= branch.asks_for_environment;
        let Rehearsal { answers, skips, engine_calls, misses_a_launch, .. } = branch.rehearsal;
        self.rehearsal.misses_a_launch |= misses_a_launch || !engine_calls.is_empty();
        answers.into_iter().for_each(|(query, _)| drop(self.ask(query)));
        skips.into_iter().for_each(|skip| self.add_skip(SkipCall { is_sure: false, ..skip }));
    }

    pub fn note_call(&mut self, name: &str, callee: PyValue<'a>, arguments: &PyArgs<'a>) -> Depth {
        self.yaml_files.extend(arguments.all().filter(|&it| yaml_path(it).is_some()));
        self.has_runner |= name.starts_with("run_") || name.contains("disagg");
        match callee {
            PyValue::Function(function) => self.asks_for_environment |= takes_environment(function),
            PyValue::External("builtins.print" | "builtins.sorted" | "builtins.list" | OPTIONS) => {
            }
            _ if callee.is_unknown() => arguments.all().for_each(|it| self.note_escape(it)),
            _ => {}
        }
        if leads_to_configs(name) {
            self.note_runner(name, callee, arguments)
        } else {
            Depth::Further
        }
    }

    /// Notes that unknown code has got hold of a value.
    fn note_escape(&mut self, value: PyValue<'a>) {
        match value {
            PyValue::Instance(case) => self.asks_for_environment |= case.defines(ENVIRONMENT),
            PyValue::Dict(map) => self.may_change_map |= map.is_config_map.get(),
            // That is how a test patches a query.
            PyValue::Str(name, _) if is_query(name.rsplit('.').next().unwrap_or(name)) => {
                self.machine = None
            }
            _ => {}
        }
    }

    fn note_runner(&mut self, name: &str, callee: PyValue<'a>, arguments: &PyArgs<'a>) -> Depth {
        let argument = |name| argument_of(callee, arguments, name);
        let is_out_of_sight = !matches!(callee, PyValue::Function(_) | PyValue::Partial(_));
        // The harness's runners take the key after the folder of the examples.
        let places = match name {
            "get_test_config" => 1,
            _ if name.starts_with("run_disaggregated") => 2,
            _ => 0,
        };
        let first = || arguments.positional.iter().copied().take(places).collect();
        let mut words: Vec<_> = argument("test_desc").map_or_else(first, |key| vec![key]);
        let is_key_unknown = words.last().is_some_and(|it| it.is_unknown())
            && (is_out_of_sight || argument("test_desc").is_some());
        words.retain(|&it| it.as_str().is_some() && yaml_path(it).is_none() && !is_key_unknown);
        self.given.push(Given { words, is_out_of_sight, is_conditional: false });
        self.may_start_more |=
            is_key_unknown || argument("config_file").is_some_and(PyValue::is_unknown);

        let model = argument("model_path").or_else(|| argument("model_name"));
        self.models.extend(model);
        let mut own_sizes = ["config_overrides", "share_gpu"].into_iter().filter_map(argument);
        self.has_own_sizes |= own_sizes.any(|it| truth(it) != Some(false));
        if argument("config_file").and(model).is_some() { Depth::Enough } else { Depth::Further }
    }
}

/// What a call gives for a parameter, by its name or, where the function is at hand, by its position.
pub fn argument_of<'a>(
    callee: PyValue<'a>,
    arguments: &PyArgs<'a>,
    name: &str,
) -> Option<PyValue<'a>> {
    let position = match callee {
        PyValue::Function(function) => function.parameters.and_then(|it| it.index(name)),
        _ => None,
    };
    arguments.get(position.unwrap_or(usize::MAX), name)
}

/// Whether a function asks a generated case for its variables.
pub fn takes_environment(function: &PyFunction) -> bool {
    function.text().contains(".environment(")
}

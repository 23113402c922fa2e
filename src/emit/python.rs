//! The pytest module. Its frame is a template; what comes from specs is written here, as literals.
//!
//! Fields, variables and marks go by name, so the order of a spec's statements never shows.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::fmt::{self, Display, Write};

use itertools::Itertools;
use minijinja::context;
use rayon::prelude::*;

use super::Addresses;
use crate::configs::{self, worker_options::KEPT_FROM_WORKERS};
use crate::plan::keys::Workload;
use crate::plan::{Mark, Param, ParamKind, Project, Role, Suite, Test, Worker};
use crate::value::{Key, Value, float_text};
use crate::words::joined;

const TESTS_PER_TASK: usize = 512;

pub fn module(project: &Project, tests: &[Test], addresses: &Addresses) -> String {
    let harness = project.keys.marks_from.get();
    let mut members: Vec<Vec<&Test>> = vec![Vec::new(); project.suites.len()];
    for test in tests {
        if let Some(suite) = test.declaration().and_then(|declaration| declaration.suite) {
            members[suite].push(test);
        }
    }
    let suites = project.suites.iter().zip(&members).map(|(suite, tests)| {
        let field = |param: &Param| format!("{}: {}", param.name, annotation(param, tests));
        let arguments = suite.arguments.iter().map(|name| Quoted(name));
        context! {
            name => suite.name.as_str(),
            class => class_name(suite),
            fields => by_name(suite).map(field).collect::<Vec<_>>(),
            arguments => format!("[{}]", joined(arguments, ", ")),
            entries => in_parallel(tests, |out, test| entry(out, harness.is_some(), test)),
            functions => suite.has_function_per_test.then(|| in_parallel(tests, |out, test| function(out, test))),
            has_function_per_test => suite.has_function_per_test,
        }
    });
    let has_named_mark = |test: &&Test| test.marks().iter().any(|mark| mark.named.is_some());
    let context = context! {
        is_standalone => harness.is_none(),
        harness => harness.filter(|_| members.iter().flatten().any(has_named_mark)),
        has_function_per_test => project.suites.iter().any(|suite| suite.has_function_per_test),
        configs => Quoted(&addresses.from_module).to_string(),
        disagg_sections => sections(configs::default_for(false).roles.iter().copied()),
        kept_from_workers => Vec::from_iter(KEPT_FROM_WORKERS.iter().copied()),
        cases => in_parallel(tests, |out, test| case(out, test, addresses)),
        suites => suites.collect::<Vec<_>>(),
    };
    super::template::render(include_str!("templates/params.py.jinja"), context)
}

/// The parts of a module that belong to one test, each with the test's name. A test has up to two.
pub fn parts_by_test(module: &str) -> impl Iterator<Item = (&str, &str)> {
    let parts =
        [" test_desc=\"", " CASES[\""].into_iter().flat_map(|start| module.split(start).skip(1));
    parts.filter_map(|part| part.split("    ),").next()?.split_once('"'))
}

/// Writes all items in parallel, and returns the text in pieces.
fn in_parallel<T: Sync>(
    items: &[T],
    write: impl Fn(&mut String, &T) -> fmt::Result + Sync,
) -> Vec<String> {
    let piece = |items: &[T]| {
        let mut out = String::new();
        items.iter().try_for_each(|item| write(&mut out, item)).expect("a String takes any text");
        out
    };
    items.par_chunks(TESTS_PER_TASK).map(piece).collect()
}

fn by_name(suite: &Suite) -> impl Iterator<Item = &Param> {
    suite.params.iter().sorted_unstable_by_key(|param| &param.name)
}

fn class_name(suite: &Suite) -> String {
    format!("_Case_{}", suite.name)
}

/// The declared type of a required param; for one with a default, the types that its tests give it.
fn annotation(param: &Param, tests: &[&Test]) -> String {
    let declared =
        param.kind.map(|kind| if kind == ParamKind::String { "str" } else { kind.name() });
    let values = tests.iter().filter_map(|test| test.keys.params.map().get(&param.name));
    let types = values.filter(|_| !param.is_required).map(|node| match node.value {
        Value::Null => "None",
        Value::Bool(_) => "bool",
        Value::Int(_) => "int",
        Value::Float(_) => "float",
        Value::Str(_) => "str",
        _ => "_typing.Any",
    });
    let mut types: BTreeSet<&str> = types.chain(declared).collect();
    if types.is_empty() || types.contains("_typing.Any") {
        return "_typing.Any".into();
    }
    if types.contains("float") {
        types.remove("int");
    }
    joined(types.into_iter().rev(), " | ")
}

fn case(out: &mut String, test: &Test, addresses: &Addresses) -> fmt::Result {
    let suite = test.suite();
    writeln!(out, "    {}(", suite.map_or("Case".into(), class_name))?;
    let mut field = |name: &str, value: &dyn Display| writeln!(out, "        {name}={value},");
    field("test_desc", &Quoted(&test.name))?;
    field("model_path", &Quoted(test.launch.model.as_ref().map_or("", |model| &model.path)))?;
    let file = match addresses.from_configs[test.format.folder as usize].as_str() {
        "." => Cow::from(test.file.as_str()),
        folder => format!("{folder}/{}", test.file).into(),
    };
    field("config_file", &format_args!("_config({})", Quoted(&file)))?;
    if let Some(draft) = test.launch.running().find_map(|worker| test.launch.draft_model(worker)) {
        field("speculative_model_path", &Quoted(draft.value))?;
    }
    for name in Workload::NAMES {
        let Some(node) = test.keys.workload.map().get(name) else { continue };
        match node.value.as_list().map(|levels| levels.iter().map(|level| &level.value)) {
            Some(levels) => field(name, &format_args!("({},)", joined(levels, ", ")))?,
            None => field(name, &Literal(&node.value))?,
        }
    }
    for param in suite.into_iter().flat_map(by_name) {
        let Some(node) = test.keys.params.map().get(&param.name) else { continue };
        field(&param.name, &Literal(&node.value))?;
    }
    if !test.format.has_server {
        let section = |worker: &Worker| match test.format.role_path(worker.role) {
            Some(path) => (worker.role, path),
            None => (Role::Aggregated, ""),
        };
        field("_sections", &sections(test.launch.workers.iter().map(section)))?;
    }
    variables(out, test)?;
    out.write_str("    ),\n")
}

/// A tuple of each role's name, with the dotted path of its options in the config.
fn sections(roles: impl Iterator<Item = (Role, &'static str)>) -> String {
    let pairs = roles.map(|(role, path)| format!("({}, {}),", Quoted(role.name()), Quoted(path)));
    format!("({})", joined(pairs, " "))
}

fn variables(out: &mut String, test: &Test) -> fmt::Result {
    let shared = test.env();
    let mut variables = shared.iter().map(|entry| (None, entry)).collect_vec();
    for worker in &test.launch.workers {
        variables.extend(worker.env().iter().map(|entry| (Some(worker.role), entry)));
    }
    if variables.is_empty() {
        return Ok(());
    }
    // A role's variables come last, and so win.
    variables.sort_unstable_by_key(|(role, (name, _))| (*role, name.as_str()));
    out.write_str("        _variables=(\n")?;
    for (role, (name, node)) in variables {
        let scope = role.map_or("None".into(), |role| Quoted(role.name()).to_string());
        let (name, value) = (Quoted(name.as_str()), Literal(&node.value));
        writeln!(out, "            ({scope}, {name}, {value}),")?;
    }
    out.write_str("        ),\n")
}

/// The function of a suite's test, and the text in the brackets after it.
fn id_parts(test: &Test) -> (&str, Option<&str>) {
    let id = test.node_ids.first().map_or("", |id| id.text.as_str());
    let parts = id.strip_suffix(']').and_then(|id| id.split_once('['));
    parts.map_or((id, None), |(function, text)| (function, Some(text)))
}

fn function(out: &mut String, test: &Test) -> fmt::Result {
    writeln!(out, "    {}: {},", Quoted(&test.name), Quoted(id_parts(test).0))
}

fn entry(out: &mut String, has_harness: bool, test: &Test) -> fmt::Result {
    let id = id_parts(test).1.map(Quoted);
    let id: &dyn Display = id.as_ref().map_or(&"None", |id| id);
    let mut marks = test.marks();
    marks.sort_by(|a, b| a.name.cmp(&b.name));
    let marks = joined(marks.iter().map(|it| mark(it, has_harness)), ", ");
    writeln!(out, "        pytest.param(\n            CASES[{}],", Quoted(&test.name))?;
    writeln!(out, "            id={id},\n            marks=[{marks}],\n        ),")
}

fn mark(mark: &Mark, has_harness: bool) -> String {
    let (name, argument) = (mark.name.as_str(), mark.argument.as_ref().map(Literal));
    match (has_harness, mark.named, argument) {
        (true, Some(_), _) => format!("_harness.{name}"),
        (true, None, Some(argument)) => format!("pytest.mark.{name}({argument})"),
        (true, None, None) => format!("pytest.mark.{name}"),
        (false, Some(named), _) if let Some(range) = named.runs_on => {
            format!("_skip_outside_sm({}, {}, \"{name}\")", range.0, range.1)
        }
        (false, _, Some(argument)) => match name {
            "skip_less_device"
            | "skip_less_device_memory"
            | "skip_less_host_memory"
            | "skip_device_not_contain" => format!("_{name}({argument})"),
            // Outside an MPI job, the harness takes the GPU count for the world size.
            "skip_less_mpi_world_size" => format!("_skip_less_device({argument})"),
            _ => format!("_if_registered(\"{name}\", {argument})"),
        },
        (false, _, None) => format!("_if_registered(\"{name}\")"),
    }
}

/// A string literal, all in ASCII so that no editor or linter mistakes a character.
struct Quoted<'a>(&'a str);

impl Display for Quoted<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_char('"')?;
        let mut rest = self.0;
        let is_special = |byte| !matches!(byte, b' '..=b'~') || byte == b'"' || byte == b'\\';
        while let Some(at) = rest.bytes().position(is_special)
            && let Some(special) = rest[at..].chars().next()
        {
            out.write_str(&rest[..at])?;
            match special {
                '"' | '\\' => write!(out, "\\{special}")?,
                '\n' => out.write_str("\\n")?,
                ..='\u{ffff}' => write!(out, "\\u{:04x}", u32::from(special))?,
                _ => write!(out, "\\U{:08x}", u32::from(special))?,
            }
            rest = &rest[at + special.len_utf8()..];
        }
        out.write_str(rest)?;
        out.write_char('"')
    }
}

struct Literal<'a>(&'a Value);

impl Display for Literal<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Value::Bool(true) => out.write_str("True"),
            Value::Bool(false) => out.write_str("False"),
            Value::Int(number) => number.fmt(out),
            Value::Float(number) => out.write_str(&float_text(*number)),
            Value::Str(text) => Quoted(text).fmt(out),
            list if let Some(items) = list.as_list() => {
                write!(out, "[{}]", joined(items.iter().map(|item| Literal(&item.value)), ", "))
            }
            Value::Map(map) => {
                let entries = map.iter().map(|(key, node)| match key {
                    Key::Str(text) => format!("{}: {}", Quoted(text), Literal(&node.value)),
                    other => format!("{other}: {}", Literal(&node.value)),
                });
                write!(out, "{{{}}}", joined(entries, ", "))
            }
            _ => out.write_str("None"),
        }
    }
}

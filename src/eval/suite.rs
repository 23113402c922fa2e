//! Evaluates what a suite declares for all of its tests, and holds a test's params to it.

use super::machine::{Machine, Place, Subject};
use crate::diagnostic::code;
use crate::plan::{Param, ParamKind, Role, Suite, Test, keys, node_id};
use crate::source::Span;
use crate::syntax::ast::Definition;
use crate::value::{Map, Node, Text, Value};
use crate::words::{all_of, choices, is_identifier};

pub const PYTHON_KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
    "def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import",
    "in", "is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while",
    "with", "yield",
];

/// The built-ins that the generated module needs, or that a reader of it would expect unshadowed.
const PYTHON_BUILTINS: [&str; 30] = [
    "all", "any", "bool", "bytes", "dict", "filter", "float", "format", "getattr", "id", "input",
    "int", "len", "list", "map", "max", "min", "next", "object", "open", "print", "range", "set",
    "str", "sum", "super", "tuple", "type", "zip", "property",
];

/// The public names of the generated module. It keeps all others behind an underscore.
const MODULE_NAMES: [&str; 6] = ["CASES", "CONFIG_MAP", "Case", "params", "pytest", "annotations"];

/// The fields of every case object.
const CASE_FIELDS: [&str; 7] = [
    "test_desc",
    "model_path",
    "speculative_model_path",
    "config_file",
    "input_tokens",
    "output_tokens",
    "concurrency",
];

/// The argument that receives the case object itself.
const CASE_ARGUMENT: &str = "test_config";

impl<'p> Machine<'p> {
    pub fn suite(&mut self, definition: &'p Definition) -> Suite {
        let name = &definition.name;
        self.check_python_name(
            &name.text,
            name.span,
            "a suite",
            MODULE_NAMES.iter().chain(&PYTHON_BUILTINS),
        );
        self.begin(Subject::Suite, name);
        self.run.roles = &[Role::Context, Role::Generation];
        self.run_body(&definition.body, Place::default(), None, true);
        let own =
            ["function", "arguments"].into_iter().filter_map(|key| match self.lookup(&[key]) {
                Ok(node) => Some((key.into(), node?)),
                Err(_) => Some((
                    key.into(),
                    Node::new(
                        Value::Unknown,
                        crate::value::Origin::new(name.span, crate::value::Written::ByDefault),
                    ),
                )),
            });
        let own: Map = own.collect();
        self.check_keys(&keys::SUITE, &own, name);
        let is_function = |function: &str| {
            function.contains(".py::")
                && !function.contains('[')
                && node_id::unfit(function).is_none()
        };
        let function = own.get("function").filter(|&function| {
            self.require(
                Some(function),
                is_function,
                "`function` should look like `dir/test_file.py::test_name`",
            )
        });
        let params = self.declared_params();
        let arguments = own
            .get("arguments")
            .map_or(vec![CASE_ARGUMENT.into()], |node| self.arguments(node, &params));
        let function = function.and_then(|node| node.value.as_text().cloned()).unwrap_or_default();
        Suite { name: name.text.clone(), function, arguments, params }
    }

    fn check_python_name<'t>(
        &mut self,
        name: &str,
        span: Span,
        what: &str,
        taken: impl IntoIterator<Item = &'t &'static str>,
    ) {
        let problem = if !is_identifier(name) || name.starts_with('_') {
            "it must be a Python name that does not start with `_`"
        } else if PYTHON_KEYWORDS.contains(&name) {
            "it is a keyword of Python"
        } else if taken.into_iter().any(|taken| *taken == name) {
            "the generated Python already uses it"
        } else {
            return;
        };
        self.error(
            code::INVALID_SPEC,
            span,
            format!("`{name}` cannot be the name of {what}: {problem}"),
        )
        .help("choose another name");
    }

    fn declared_params(&mut self) -> Vec<Param> {
        let mut params: Vec<Param> = Vec::new();
        for (key, span, kind) in std::mem::take(&mut self.run.required_params) {
            let found = ParamKind::NAMES.iter().find(|(name, _)| *name == kind.text);
            if found.is_none() {
                self.error(code::UNKNOWN_NAME, kind.span, format!("unknown type `{}`", kind.text))
                    .help(format!(
                        "use int, float, string or bool; for a default, write `{key} = ...`"
                    ));
            }
            params.push(Param {
                name: key.to_string().into(),
                span,
                kind: found.map(|&(_, kind)| kind),
                is_required: true,
            });
        }
        // A default may read final values. It then fails here, unreported, and has no known type.
        let reported = self.findings.len();
        let mut defaults = self.draft.keys_of("params");
        if let (true, Ok(Some(whole))) = (defaults.is_empty(), self.lookup(&["params"])) {
            defaults.extend(
                whole
                    .value
                    .as_map()
                    .into_iter()
                    .flat_map(|map| map.iter())
                    .map(|(key, node)| (*key, node.origin.key)),
            );
        }
        for (key, span) in defaults {
            let default = self.lookup(&["params", key.as_str()]).ok().flatten();
            params.push(Param {
                name: key.to_string().into(),
                span,
                kind: default.and_then(|node| kind_of(&node.value)),
                is_required: false,
            });
        }
        self.findings.0.truncate(reported);
        let mut seen = rustc_hash::FxHashSet::default();
        params.retain(|param| seen.insert(param.name.clone()));
        params.sort_by_key(|param| param.span);
        // A field shadows the types that the annotations after it name.
        let taken =
            [CASE_ARGUMENT, "environment", "bool", "dict", "float", "int", "list", "object", "str"];
        params.iter().for_each(|param| {
            self.check_python_name(
                &param.name,
                param.span,
                "a param",
                CASE_FIELDS.iter().chain(&taken),
            )
        });
        params
    }

    fn arguments(&mut self, written: &Node, params: &[Param]) -> Vec<Text> {
        let fields = [CASE_ARGUMENT]
            .into_iter()
            .chain(CASE_FIELDS)
            .chain(params.iter().map(|param| param.name.as_str()));
        let mut arguments = Vec::new();
        for (name, span) in written
            .one_or_many()
            .iter()
            .filter_map(|item| Some((item.value.as_text()?, item.span())))
        {
            if arguments.contains(name) {
                self.error(
                    code::DUPLICATE_NAME,
                    span,
                    format!("the argument `{name}` is given twice"),
                )
                .help("remove one of them");
            } else if name == "request" {
                self.error(
                    code::INVALID_SPEC,
                    span,
                    "pytest keeps the argument `request` for itself",
                )
                .help("rename the param");
            } else if fields.clone().any(|field| field == name) {
                arguments.push(name.clone());
            } else if !self.run.has_gaps {
                self.error(
                    code::UNKNOWN_NAME,
                    span,
                    format!("the case object has no field `{name}`"),
                )
                .help(choices(name, fields.clone()));
            }
        }
        arguments
    }

    pub fn check_params(&mut self, test: &Test, suite: Option<&Suite>) {
        let given = test.keys.section("params");
        let Some(suite) = suite else {
            if let Some((_, node)) = given.first().filter(|_| test.is_whole) {
                self.error(
                    code::INVALID_SPEC,
                    node.origin.key,
                    "a test without a suite has no params",
                )
                .help("name its suite: `test NAME: SUITE { ... }`");
            }
            return;
        };
        let mut has_stranger = false;
        for (key, node) in given.iter() {
            match suite.params.iter().find(|param| param.name == key.as_str()) {
                Some(param) => self.check_param(param, node),
                None if test.is_whole => {
                    has_stranger = true;
                    let near = crate::words::did_you_mean(
                        key.as_str(),
                        suite.params.iter().map(|param| param.name.as_str()),
                    );
                    self.error(
                        code::UNKNOWN_NAME,
                        node.origin.key,
                        format!("suite `{}` has no param `{key}`", suite.name),
                    )
                    .help(near.unwrap_or_else(|| {
                        format!(
                            "declare it in the suite's `params`, as `{key}: int` or with a default"
                        )
                    }));
                }
                None => {}
            }
        }
        let needs_workload = |argument: &&Text| {
            CASE_FIELDS[4..].contains(&argument.as_str())
                && test.keys.section("workload").get(argument).is_none()
        };
        let missing: Vec<_> =
            suite.params.iter().filter(|param| given.get(&param.name).is_none()).collect();
        let lacking = missing.iter().map(|param| format!("`params.{}`", param.name));
        let lacking: Vec<_> = lacking
            .chain(
                suite
                    .arguments
                    .iter()
                    .filter(needs_workload)
                    .map(|name| format!("`workload.{name}`")),
            )
            .collect();
        if !lacking.is_empty()
            && !has_stranger
            && test.is_whole
            && !test.keys.get("params").is_some_and(|node| node.value.is_unknown())
        {
            let finding = self.error(
                code::INVALID_SPEC,
                test.span,
                format!("suite `{}` needs {}", suite.name, all_of(lacking)),
            );
            for param in missing.iter().take(4) {
                finding.related(param.span, "declared here");
            }
            finding.help("set it in the test");
        }
    }

    fn check_param(&mut self, param: &Param, node: &Node) {
        let Some(kind) = param.kind else { return };
        let fits = match (kind, kind_of(&node.value)) {
            (ParamKind::Float, Some(ParamKind::Int)) => true,
            (ParamKind::Int, Some(ParamKind::Float)) => !param.is_required,
            (_, found) => {
                found == Some(kind)
                    || node.value.is_unknown()
                    || node.value.is_null() && !param.is_required
            }
        };
        if !fits {
            self.error(
                code::INVALID_SPEC,
                node.span(),
                format!(
                    "the param `{}` is of type {}, not {}",
                    param.name,
                    kind.name(),
                    node.value.kind()
                ),
            )
            .related(param.span, "declared here");
        }
    }
}

fn kind_of(value: &Value) -> Option<ParamKind> {
    match value {
        Value::Int(_) => Some(ParamKind::Int),
        Value::Float(_) => Some(ParamKind::Float),
        Value::Str(_) => Some(ParamKind::String),
        Value::Bool(_) => Some(ParamKind::Bool),
        _ => None,
    }
}

//! The names that the generated Python cannot take.

use crate::diagnostic::code;
use crate::eval::Ledger;
use crate::text::Span;
use crate::words::is_identifier;

pub const KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue",
    "def", "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import",
    "in", "is", "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while",
    "with", "yield",
];

/// The built-ins that the generated module needs, or that a reader of it would expect unshadowed.
pub const BUILTINS: [&str; 30] = [
    "all", "any", "bool", "bytes", "dict", "filter", "float", "format", "getattr", "id", "input",
    "int", "len", "list", "map", "max", "min", "next", "object", "open", "print", "range", "set",
    "str", "sum", "super", "tuple", "type", "zip", "property",
];

/// The public names of the generated module. It keeps all others behind an underscore.
pub const MODULE_NAMES: [&str; 6] =
    ["CASES", "CONFIG_MAP", "Case", "params", "pytest", "annotations"];

/// The fields of every case object.
pub const CASE_FIELDS: [&str; 7] = [
    "test_desc",
    "model_path",
    "speculative_model_path",
    "config_file",
    "input_tokens",
    "output_tokens",
    "concurrency",
];

/// The argument that receives the case object itself.
pub const CASE_ARGUMENT: &str = "test_config";

pub fn taken_from_suites() -> impl Iterator<Item = &'static &'static str> {
    MODULE_NAMES.iter().chain(&BUILTINS)
}

/// A field shadows the types that the annotations after it name.
pub fn taken_from_params() -> impl Iterator<Item = &'static &'static str> {
    let others =
        &[CASE_ARGUMENT, "environment", "bool", "dict", "float", "int", "list", "object", "str"];
    CASE_FIELDS.iter().chain(others)
}

pub fn can_name_suite(name: &str) -> bool {
    problem_of(name, taken_from_suites()).is_none()
}

pub fn can_name_param(name: &str) -> bool {
    problem_of(name, taken_from_params()).is_none()
}

fn problem_of<'t>(
    name: &str,
    taken: impl IntoIterator<Item = &'t &'static str>,
) -> Option<&'static str> {
    if !is_identifier(name) || name.starts_with('_') {
        Some("it must be a Python name that does not start with `_`")
    } else if KEYWORDS.contains(&name) {
        Some("it is a keyword of Python")
    } else {
        taken
            .into_iter()
            .any(|taken| *taken == name)
            .then_some("the generated Python already uses it")
    }
}

pub fn check_python_name<'t>(
    ledger: &mut Ledger,
    name: &str,
    span: Span,
    what: &str,
    taken: impl IntoIterator<Item = &'t &'static str>,
) {
    let Some(problem) = problem_of(name, taken) else { return };
    let message = format!("`{name}` cannot be the name of {what}: {problem}");
    ledger.error(code::INVALID_SPEC, span, message).help("choose another name");
}

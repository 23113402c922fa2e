//! The names that the generated Python cannot take.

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
const BUILTINS: [&str; 30] = [
    "all", "any", "bool", "bytes", "dict", "filter", "float", "format", "getattr", "id", "input",
    "int", "len", "list", "map", "max", "min", "next", "object", "open", "print", "range", "set",
    "str", "sum", "super", "tuple", "type", "zip", "property",
];

/// The public names of the generated module. It keeps all others behind an underscore.
const MODULE_NAMES: [&str; 6] = ["CASES", "CONFIG_MAP", "Case", "params", "pytest", "annotations"];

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

/// No param may have one of these names. A field would shadow a type that later annotations name.
const CASE_NAMES: [&str; 9] =
    [CASE_ARGUMENT, "environment", "bool", "dict", "float", "int", "list", "object", "str"];

#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum NameOf {
    Suite,
    Param,
}

/// What to set in place of a field that every case has.
pub fn source_of(field: &str) -> Option<String> {
    let source = match field {
        "test_desc" => "the test's name".into(),
        "model_path" => "the `path` of the test's `model`".into(),
        "speculative_model_path" => "the option `speculative_config.speculative_model`".into(),
        "config_file" => "the test's `file`".into(),
        _ => CASE_FIELDS.contains(&field).then(|| format!("`workload.{field}`"))?,
    };
    Some(format!("every case has this field already, from {source}; set it there"))
}

pub fn can_name_suite(name: &str) -> bool {
    problem_of(name, NameOf::Suite).is_none()
}

pub fn can_name_param(name: &str) -> bool {
    problem_of(name, NameOf::Param).is_none()
}

fn problem_of(name: &str, owner: NameOf) -> Option<&'static str> {
    let is_taken = match owner {
        NameOf::Suite => MODULE_NAMES.contains(&name) || BUILTINS.contains(&name),
        NameOf::Param => CASE_FIELDS.contains(&name) || CASE_NAMES.contains(&name),
    };
    if !is_identifier(name) || name.starts_with('_') {
        Some("it must be a Python name that does not start with `_`")
    } else if KEYWORDS.contains(&name) {
        Some("it is a keyword of Python")
    } else {
        is_taken.then_some("the generated Python already uses it")
    }
}

pub fn check_python_name(ledger: &mut Ledger, name: &str, span: Span, owner: NameOf) {
    let Some(problem) = problem_of(name, owner) else { return };
    let message = format!("`{name}` cannot be the name of a {owner}: {problem}");
    let source = source_of(name).filter(|_| matches!(owner, NameOf::Param));
    ledger.invalid_spec(span, &message, source.unwrap_or("choose another name".into()));
}

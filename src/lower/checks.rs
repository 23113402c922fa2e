//! Checks on the keys that are tcc's own. Engine options are left to the rules.

use super::{keys, python};
use crate::diagnostic::code;
use crate::engine::hardware::NamedMark;
use crate::engine::options::{Table, longhand};
use crate::engine::validation::{self, Fault};
use crate::engine::{BUILT_IN, Releases, loop_for};
use crate::eval::Ledger;
use crate::plan::Param;
use crate::value::{Key, Map, Node, Text, ViaKind};
use crate::words::{Hint, is_identifier, nearest_within, one_of};

/// Reports unknown keys and wrong values. Returns whether all keys are known.
pub fn check_values(ledger: &mut Ledger, table: &Table, keys: &Map) -> bool {
    check_values_beside(ledger, table, keys, &[])
}

/// The same for a test, whose suite has these params.
pub fn check_values_beside(
    ledger: &mut Ledger,
    table: &Table,
    keys: &Map,
    params: &[Param],
) -> bool {
    let mut found = Vec::new();
    validation::find(table, keys, Releases::default(), &|_| false, None, &mut found);
    for fault in &found {
        let wording = fault.wording(Releases::default());
        let finding = ledger.error(code::INVALID_SPEC, wording.span(), &wording.message);
        wording.complete(finding);
        let is_of_test = table.get("workers").is_some();
        if let Fault::WrongType { option, node, is_item: false } = fault
            && is_of_test
            && let Some(cure) =
                form_of(&option.path).map(Into::into).or(loop_for(option, &node.value))
        {
            finding.help(cure);
        }
        let Fault::UnknownKey { key, parent, node, .. } = fault else { continue };
        if let Some(cure) = Param::cure_for(key.as_str(), params) {
            finding.help(cure);
        } else if parent.is_none() && is_of_test && is_option(key.as_str()) {
            finding.help(misplaced_option(key.as_str(), node));
        } else if let Some(cure) = python::source_of(key.as_str()).filter(|_| is_of_test) {
            finding.help(cure);
        } else if finding.help.is_none() {
            finding.help(other_keys(key.as_str(), parent.map_or(table, |parent| &parent.children)));
        }
    }
    !found.iter().any(|fault| matches!(fault, Fault::UnknownKey { .. }))
}

/// Checks one key and its value, as [`check_values`] does.
pub fn check_entry(ledger: &mut Ledger, table: &Table, key: Key, node: Node) {
    check_values(ledger, table, &Map::from_iter([(key, node)]));
}

/// How to write a key that newcomers tend to write as they would in Python.
pub fn form_of(key: &str) -> Option<&'static str> {
    (key == "marks").then_some(
        "write a block, as in `marks { skip_arm = true, skip_less_device_memory = 80000 }`; \
         the marks for the number and the type of GPUs follow from the sizes and from `gpus`",
    )
}

pub fn is_option(key: &str) -> bool {
    longhand(key).is_some() || BUILT_IN.role.get(key).is_some()
}

fn misplaced_option(key: &str, node: &Node) -> String {
    let profile = node.origin.chain().filter(|via| via.kind == ViaKind::Profile).last();
    let or_use = profile.map_or(String::new(), |via| format!(", or the `use` of {via},"));
    format!(
        "`{key}` is an option of a worker; put it{or_use} in `workers {{ }}`, `context {{ }}`, \
         `generation {{ }}` or `aggregated {{ }}`"
    )
}

fn other_keys(key: &str, known: &Table) -> Hint {
    let names = known.iter().map(|option| option.name());
    // One name may start another, as `timeout` does `timeout_minutes`.
    let overlaps = |name: &&str| key.len() > 2 && (name.starts_with(key) || key.starts_with(name));
    let meant = names.clone().find(overlaps);
    meant.map_or_else(|| Hint::among(key, names), |meant| Hint::suggesting(key, meant))
}

/// Reports `message` if `node` is a string that does not pass. Returns whether it is one that does.
pub fn require(
    ledger: &mut Ledger,
    node: Option<&Node>,
    passes: impl Fn(&str) -> bool,
    message: &str,
) -> bool {
    let Some(node) = node else { return false };
    let Some(passed) = node.value.as_str().map(passes) else { return false };
    if !passed {
        ledger.error(code::INVALID_SPEC, node.span(), message);
    }
    passed
}

/// The path in `node`, if it stays under its folder on every system and has one of `endings`.
pub fn relative_path(ledger: &mut Ledger, node: &Node, endings: &[&str]) -> Option<Text> {
    const LONGEST_PART: usize = 240;
    let path = node.value.as_text().filter(|path| !path.is_empty())?;
    let problem = if path.split('/').any(|part| part.is_empty() || part.starts_with('.')) {
        "must be a path under its folder, with no `..`, hidden or empty part".into()
    } else if path.contains(|c: char| c.is_control() || c == '\\') {
        "may hold no `\\` and no control character; separate folders with `/`".into()
    } else if path.split('/').any(|part| part.len() > LONGEST_PART) {
        format!("has a part longer than {LONGEST_PART} bytes")
    } else if !endings.iter().any(|ending| path.ends_with(ending)) {
        format!("must end in {}", one_of(endings))
    } else {
        return Some(path.clone());
    };
    let message = format!("the file {} {problem}", node.value.brief());
    ledger.error(code::INVALID_SPEC, node.span(), message);
    None
}

pub fn check_env(ledger: &mut Ledger, env: &Map) {
    for (name, node) in env.iter() {
        if !is_identifier(name.as_str()) {
            let message = format!("`{name}` cannot be the name of a variable");
            ledger.invalid_spec(node.origin.key, &message, "use letters, digits and `_`");
        } else if node.value.as_str().is_none() && !node.value.is_unknown() {
            let message = format!("the value of a variable is a string, not {}", node.value.kind());
            ledger.invalid_spec(node.span(), &message, format!("write \"{}\"", node.value.brief()));
        }
        let message = "a variable cannot hold the character U+0000";
        require(ledger, Some(node), |text| !text.contains('\0'), message);
    }
}

/// Checks a test's marks. `has_harness` says whether the project takes its named marks from the harness.
pub fn check_marks(ledger: &mut Ledger, marks: &Map, has_harness: bool) {
    for (name, node) in marks.iter() {
        let (name, named) = (name.as_str(), NamedMark::named(name.as_str()));
        let with_arguments = &keys::TEST.get("marks").expect("a key of tests").children;
        let known = NamedMark::all().iter().map(|mark| mark.name.as_str());
        let known = known.chain(with_arguments.iter().map(|mark| mark.name()));
        let is_known = named.is_some() || with_arguments.get(name).is_some();
        let (problem, help): (_, Hint) = match name {
            "skip_less_device" if node.value.as_bool() == Some(false) => continue,
            "skip_less_device" => ("is derived", "set `gpu_count`".into()),
            "timeout" => ("is derived", "set `timeout_minutes`".into()),
            "parametrize" | "usefixtures" => {
                ("does nothing on a single case", "put it on the function".into())
            }
            _ if !is_identifier(name)
                || name.starts_with('_')
                || python::KEYWORDS.contains(&name) =>
            {
                ("is no Python name", "use letters, digits and `_`".into())
            }
            _ if named.is_some() && node.value.as_bool().is_none() && !node.value.is_unknown() => {
                ("takes no argument", format!("write `{name} = true`").into())
            }
            _ if !has_harness && named.is_some_and(|mark| mark.runs_on.is_none()) => {
                ("exists only in the harness", "set `marks_from` in `project`".into())
            }
            _ if !is_known && let Some(near) = nearest_within(name, known, 2) => {
                ("is unknown", Hint::suggesting(name, near))
            }
            _ => continue,
        };
        ledger.invalid_spec(node.origin.key, &format!("the mark `{name}` {problem}"), help);
    }
}

/// Looks up a string in one of the engine's tables.
pub fn named<'n, T>(
    ledger: &mut Ledger,
    node: Option<&Node>,
    what: &str,
    find: impl Fn(&str) -> Option<T>,
    names: impl Iterator<Item = &'n str> + Clone,
) -> Option<T> {
    let (name, span) = (node?.value.as_str()?, node?.span());
    let found = find(name);
    if found.is_none() {
        let message = format!("{} is no known {what}", node?.value.brief());
        ledger.invalid_spec(span, &message, Hint::among(name, names));
    }
    found
}

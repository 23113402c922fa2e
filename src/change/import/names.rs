//! Names for imported models, tests, profiles and columns, taken from what they hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::imported::InputConfig;
use super::line::SpecLine;
use crate::engine::options::shorthand;
use crate::lower::{can_name_suite, is_built_in};
use crate::plan::{Model, Role};
use crate::syntax::ast::RESERVED;
use crate::words::is_identifier;

/// The variable for what differs in the names of a table's tests.
pub const STEM: &str = "stem";

/// Lower-case letters and digits, with `_` for each run of anything else.
pub fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = crate::words::joined(words, "_").to_ascii_lowercase();
    if name.is_empty() { "other".into() } else { name }
}

/// Puts `_` for each character that the name of a test or of a file should not hold.
pub fn plain(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric() && !"_.-".contains(c), "_")
}

/// The profile for what all the variants in a file share.
pub fn for_family(file: &Path, taken: &mut BTreeSet<String>) -> String {
    let stem = file.file_stem().unwrap_or_default().to_string_lossy();
    for_base(stem.trim_start_matches("disagg_config_"), taken)
}

/// Whether a model or a variable of this name would be refused, or would hide something.
fn has_a_meaning(name: &str) -> bool {
    !is_identifier(name) || RESERVED.contains(&name) || is_built_in(name) || name == STEM
}

/// Returns the first of `candidates` that `claims` accepts, or else the last with a number.
fn first_free(candidates: &[String], mut claims: impl FnMut(&String) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{}_{number}", candidates[candidates.len() - 1]));
    candidates.iter().cloned().chain(numbered).find(|name| claims(name)).unwrap_or_default()
}

/// `stated` is the name that the file gives the model, if any.
pub fn for_model(stated: &str, path: &str, taken: &mut BTreeSet<String>) -> String {
    let parts: Vec<&str> = path.split(['/', ':']).filter(|part| !part.is_empty()).collect();
    let tail = |count: usize| identifier(&parts[parts.len().saturating_sub(count)..].join("_"));
    let last = Some(tail(1)).filter(|last| last.len() >= Model::SHORTEST_TELLING_NAME);
    let candidates =
        [stated.to_owned(), last.unwrap_or_default(), tail(2), format!("model_{}", tail(2))];
    first_free(&candidates, |name| !has_a_meaning(name) && taken.insert(name.clone()))
}

/// A prefix and a stem for each input. A folder's tests get its name as a prefix if any of them needs one.
pub fn for_tests(inputs: &[InputConfig], existing: &BTreeSet<String>) -> Vec<(String, String)> {
    const LONGEST_PART: usize = 100;
    let split = |input: &InputConfig| {
        let (folder, name) = input.file.rsplit_once('/').unwrap_or(("", &input.file));
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let stem =
            stem.strip_prefix("disagg_config_").filter(|rest| !rest.is_empty()).unwrap_or(stem);
        (folder.to_owned(), plain(stem).chars().take(LONGEST_PART).collect::<String>())
    };
    let parts: Vec<_> = inputs.iter().map(split).collect();
    // The names of moved cases are in their node IDs, so the others make way.
    let given = inputs.iter().filter_map(|input| input.usage.name.clone());
    let existing: BTreeSet<String> = existing.iter().cloned().chain(given).collect();
    let mut uses: BTreeMap<&str, usize> = existing.iter().map(|name| (name.as_str(), 1)).collect();
    parts.iter().for_each(|(_, stem)| *uses.entry(stem).or_default() += 1);
    let clashing = parts.iter().filter(|(folder, stem)| !folder.is_empty() && uses[&**stem] > 1);
    let crowded: BTreeSet<&String> = clashing.map(|(folder, _)| folder).collect();
    let mut taken = existing.clone();
    let name = |(input, (folder, stem)): (&InputConfig, &(String, String))| {
        if let Some(name) = &input.usage.name {
            return (String::new(), name.clone());
        }
        let prefix = if crowded.contains(folder) {
            identifier(folder).chars().take(LONGEST_PART).chain(['_']).collect()
        } else {
            String::new()
        };
        let stem = first_free(std::slice::from_ref(stem), |it| taken.insert(prefix.clone() + it));
        (prefix, stem)
    };
    inputs.iter().zip(&parts).map(name).collect()
}

pub fn for_column(line: &SpecLine, is_taken: impl Fn(&String) -> bool) -> String {
    let short = match line.leaf() {
        "num_instances" => "workers",
        "max_batch_size" if line.path.len() == 2 => "batch",
        "max_num_tokens" if line.path.len() == 2 => "tokens",
        "free_gpu_memory_fraction" => "memory",
        "model" => "checkpoint",
        "num_nextn_predict_layers" | "max_draft_len" => "drafts",
        other => shorthand(other).unwrap_or(other.trim_start_matches("enable_")),
    };
    let role = Role::named(line.scope()).map_or("", Role::abbreviation);
    let parent = line.path.iter().nth_back(1).map_or("", |key| key.as_str());
    let longer = format!("{role} {} {short}", parent.trim_end_matches("_config"));
    let candidates =
        [&format!("{role} {short}"), &longer, &format!("the {longer}")].map(|it| identifier(it));
    let is_vague = ["backend", "type"].contains(&short);
    first_free(&candidates[usize::from(is_vague)..], |it| !has_a_meaning(it) && !is_taken(it))
}

/// Words as a name that specs take.
pub fn for_words(words: &str) -> String {
    match identifier(words) {
        name if has_a_meaning(&name) => format!("with_{name}"),
        name => name,
    }
}

/// The profile for what all the tests of `group` share.
pub fn for_base(group: &str, taken: &mut BTreeSet<String>) -> String {
    for_global(&format!("{group} base"), taken)
}

/// Names a list, a constant or a profile, with a number if the words alone are `taken`.
pub fn for_global(words: &str, taken: &mut BTreeSet<String>) -> String {
    first_free(&[for_words(words)], |name| taken.insert(name.clone()))
}

/// Names a suite by what sets its function's name apart from those of the other tests.
pub fn for_suite(function: &str, taken: &mut BTreeSet<String>) -> String {
    let whole = identifier(function);
    let short = whole.trim_start_matches("test_").trim_start_matches("disaggregated_");
    let candidates = [short.trim_end_matches("_test").to_owned(), format!("{whole}_cases")];
    let is_fit = |name: &str| !RESERVED.contains(&name) && can_name_suite(name);
    first_free(&candidates, |name| is_fit(name) && taken.insert(name.clone()))
}

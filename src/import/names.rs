//! Names for imported models, tests, profiles and columns, taken from what they hold.

use std::collections::{BTreeMap, BTreeSet};

use super::line::{Action, Line};
use super::translate::Input;
use crate::engine::options::shorthand;
use crate::eval::is_built_in;
use crate::plan::Role;
use crate::syntax::ast::RESERVED;
use crate::words::is_identifier;

/// Lower-case letters and digits, with `_` for each run of anything else.
pub fn identifier(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    Some(crate::words::joined(words, "_").to_ascii_lowercase())
        .filter(|name| !name.is_empty())
        .unwrap_or_else(|| "other".into())
}

/// Whether a model or a variable of this name would be refused, or would hide something.
fn has_a_meaning(name: &str) -> bool {
    !is_identifier(name)
        || RESERVED.contains(&name)
        || is_built_in(name)
        || name == super::table::STEM
}

/// The first of `candidates` that is free, or else the last with a number.
fn first_free(
    candidates: impl IntoIterator<Item = String>,
    is_taken: impl Fn(&str) -> bool,
) -> String {
    let candidates: Vec<String> = candidates.into_iter().collect();
    let last = candidates.last().cloned().unwrap_or_default();
    candidates
        .into_iter()
        .chain((2..).map(|number| format!("{last}_{number}")))
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

/// `stated` is the name that the file gives the model, if any.
pub fn for_model(stated: &str, path: &str, taken: &mut BTreeSet<String>) -> String {
    // In "DeepSeek-V3-Lite/fp8" the last part alone says too little.
    const SHORTEST_TELLING: usize = 8;
    let parts: Vec<&str> = path.split(['/', ':']).filter(|part| !part.is_empty()).collect();
    let tail = |count: usize| identifier(&parts[parts.len().saturating_sub(count)..].join("_"));
    let last = Some(tail(1)).filter(|last| last.len() >= SHORTEST_TELLING);
    let candidates =
        [Some(stated.to_owned()), last, Some(tail(2)), Some(format!("model_{}", tail(2)))];
    let name = first_free(candidates.into_iter().flatten(), |name| {
        has_a_meaning(name) || taken.contains(name)
    });
    taken.insert(name.clone());
    name
}

/// A prefix and a stem for each input. A folder's tests get its name as a prefix if any of them needs one.
pub fn for_tests(inputs: &[Input], existing: &BTreeSet<String>) -> Vec<(String, String)> {
    const LONGEST_PART: usize = 100;
    let split = |input: &Input| {
        let (folder, name) = input.file.rsplit_once('/').unwrap_or(("", &input.file));
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let stem =
            stem.strip_prefix("disagg_config_").filter(|rest| !rest.is_empty()).unwrap_or(stem);
        let allowed = stem
            .chars()
            .map(|c| if c.is_ascii_alphanumeric() || "_.-".contains(c) { c } else { '_' });
        (folder.to_owned(), allowed.take(LONGEST_PART).collect::<String>())
    };
    let parts: Vec<_> = inputs.iter().map(split).collect();
    let mut uses: BTreeMap<&str, usize> = existing.iter().map(|name| (name.as_str(), 1)).collect();
    parts.iter().for_each(|(_, stem)| *uses.entry(stem).or_default() += 1);
    let crowded: BTreeSet<&String> = parts
        .iter()
        .filter(|(folder, stem)| !folder.is_empty() && uses[stem.as_str()] > 1)
        .map(|(folder, _)| folder)
        .collect();
    let mut taken = existing.clone();
    let name = |(folder, stem): &(String, String)| {
        let prefix = if crowded.contains(folder) {
            identifier(folder).chars().take(LONGEST_PART).chain(['_']).collect()
        } else {
            String::new()
        };
        let stem = first_free([stem.clone()], |stem| taken.contains(&format!("{prefix}{stem}")));
        taken.insert(format!("{prefix}{stem}"));
        (prefix, stem)
    };
    parts.iter().map(name).collect()
}

pub fn for_column(line: &Line, is_taken: impl Fn(&str) -> bool) -> String {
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
    let parent = line
        .path
        .len()
        .checked_sub(2)
        .map_or("", |parent| line.path[parent].as_str())
        .trim_end_matches("_config");
    let plain =
        (!["backend", "type"].contains(&short)).then(|| identifier(&format!("{role} {short}")));
    let candidates = [
        plain,
        Some(identifier(&format!("{role} {parent} {short}"))),
        Some(identifier(&format!("the {role} {parent} {short}"))),
    ];
    first_free(candidates.into_iter().flatten(), |name| has_a_meaning(name) || is_taken(name))
}

pub fn for_profile(lines: &[Line], taken: &mut BTreeSet<String>) -> String {
    const MOST_WORDS: usize = 5;
    // One word for each key, or two roles' values would read as a contradiction.
    let mut keys = BTreeSet::new();
    let mut words: Vec<(u8, String)> = lines
        .iter()
        .filter(|line| keys.insert(&line.path[usize::from(line.is_in_role())..]))
        .map(word)
        .collect();
    words.sort_by_key(|(rank, _)| *rank);
    let mut seen = BTreeSet::new();
    let words: Vec<String> = words
        .into_iter()
        .map(|(_, word)| identifier(&word))
        .filter(|word| seen.insert(word.clone()))
        .collect();
    let role = Role::named(lines[0].scope())
        .filter(|role| lines.iter().all(|line| line.scope() == role.name()))
        .map_or("", Role::abbreviation);
    let candidates = (2.min(words.len())..=words.len().min(MOST_WORDS))
        .map(|count| identifier(&format!("{role} {}", words[..count].join(" "))));
    let candidates = candidates.map(|name| {
        if is_identifier(&name) && !RESERVED.contains(&name.as_str()) {
            name
        } else {
            format!("with_{name}")
        }
    });
    let name = first_free(candidates, |name| taken.contains(name));
    taken.insert(name.clone());
    name
}

/// What a line would be called in a name, and how much that says: the lower, the more.
fn word(line: &Line) -> (u8, String) {
    let value = line.value().trim_matches(['"', '\'', '[', ']']);
    let switch = |on: &str, off: &str| if value == "true" { on } else { off }.to_owned();
    let parent = line.path.len().checked_sub(2).map_or("", |parent| line.path[parent].as_str());
    let number = value.parse::<u32>().ok();
    match (parent, line.leaf()) {
        (_, key) if line.action == Action::Unset => (9, format!("no {key}")),
        ("", "gpus") => (0, value.into()),
        ("", "format") => (7, value.into()),
        (_, "decoding_type" | "cp_type") => (1, value.into()),
        ("router", "type") => (1, format!("{value} router")),
        ("moe_config", "backend") => (2, format!("{value} moe")),
        (_, "transceiver_runtime") => (2, format!("{value} runtime")),
        ("workload", key) if let Some(tokens) = number.filter(|_| key != "concurrency") => {
            (2, format!("{}sl{}k", &key[..1], tokens / 1000))
        }
        (_, "enable_attention_dp") => {
            (if value == "true" { 2 } else { 8 }, switch("attention dp", "no dp"))
        }
        (_, "enable_chunked_prefill") => (3, switch("chunked", "unchunked")),
        (_, "enable_block_reuse") => (3, switch("reuse", "no reuse")),
        (_, "cuda_graph_config") if value == "null" => (3, "no graphs".into()),
        ("cuda_graph_config", "enable_padding") if value == "true" => (3, "padded graphs".into()),
        ("cache_transceiver_config", "backend") => (4, format!("{value} transfer")),
        ("kv_cache_config", "dtype") => (4, format!("{value} kv")),
        (_, "disable_overlap_scheduler") => (5, switch("no overlap", "overlap")),
        (_, "max_batch_size") if number.is_some() => (5, format!("batch{value}")),
        (_, "max_seq_len") if number.is_some() => (6, format!("seq{value}")),
        (_, "max_num_tokens") if number.is_some() => (6, format!("tokens{value}")),
        (_, key) if let Some((short, size)) = shorthand(key).zip(number) => {
            (if size > 1 { 4 } else { 7 }, format!("{short}{size}"))
        }
        ("env", _) | (_, "env") => (6, "env".into()),
        (_, "urls" | "port") => (6, "fixed ports".into()),
        _ if line.scope() == "extra" => (7, line.path[1].to_string()),
        (_, key) if value == "false" => (8, format!("no {}", key.trim_start_matches("enable_"))),
        (_, key) => (8, key.trim_start_matches("enable_").into()),
    }
}

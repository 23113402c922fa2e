//! With the engine's schema at hand, tcc refuses what Python's jsonschema does, and nothing else.

use std::collections::BTreeMap;

use proptest::prelude::any;
use proptest::sample::Index;
use serde_json::{Value as Json, json};

use super::constructs::{disagg, sound_options, worker};
use crate::support::{Folder, Run, samples};

const WORKER: &str = "tensorrt_llm/schemas/trtllm-serve-config.schema.json";
const DISAGG: &str = "tensorrt_llm/schemas/trtllm-serve-disagg-config.schema.json";

/// Each value under `json` with its pointer.
fn values(json: &Json, pointer: &str) -> Vec<(String, Json)> {
    let entries = json.as_object().into_iter().flatten().map(|(key, it)| (key.clone(), it));
    let items =
        json.as_array().into_iter().flatten().enumerate().map(|(at, it)| (at.to_string(), it));
    let with_inner = |(step, value): (String, &Json)| {
        let pointer = format!("{pointer}/{step}");
        values(value, &pointer).into_iter().chain([(pointer, value.clone())])
    };
    entries.chain(items).flat_map(with_inner).collect()
}

/// Changes, removes or misspells one value, or brings one over from `donor`. It writes nothing that
/// pydantic would convert.
fn mutate(config: &mut Json, donor: &Json, [kind, place, choice]: [Index; 3]) {
    let kind = kind.index(10);
    let (pointer, old) = place.get(&values(if kind < 4 { donor } else { config }, "")).clone();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let others = json!([null, "zzz", "", "*.*", 7, -3, 2.5, [], [7], [7, 7], {}, { "zzz": 7 }]);
    match (kind, config.pointer_mut(parent)) {
        (0..4, Some(Json::Object(map))) => drop(map.insert(key.into(), old)),
        (4 | 5, Some(Json::Object(map))) => {
            map.remove(key);
            map.extend((kind == 5).then(|| (format!("{key}z"), old)));
        }
        (6.., _) => {
            let flipped = old.as_bool().filter(|_| kind < 8).map(|flag| json!(!flag));
            let other = choice.get(others.as_array().unwrap()).clone();
            *config.pointer_mut(&pointer).unwrap() = flipped.unwrap_or(other);
        }
        _ => {}
    }
}

/// The sound maps, and many that one mutation makes of them.
fn mutants(sound: &[Json], count: usize) -> impl Iterator<Item = Json> {
    let mutant = |(own, donor, how): (Index, Index, _)| {
        let mut config = own.get(sound).clone();
        mutate(&mut config, donor.get(sound), how);
        config
    };
    let choices = samples(any::<(Index, Index, [Index; 3])>(), count);
    sound.iter().cloned().chain(choices.into_iter().map(mutant))
}

/// `top`, with two roles that have a transceiver.
fn config(mut top: Json, context: Json, generation: Json) -> Json {
    for (section, mut role) in [("context_servers", context), ("generation_servers", generation)] {
        role["cache_transceiver_config"] = json!({ "backend": "NIXL" });
        top[section] = role;
    }
    top
}

fn checkout(schemas: &[(&str, Json)]) -> Folder {
    let folder = Folder::new();
    for (file, schema) in schemas {
        folder.write(file, schema.to_string());
    }
    folder
}

/// The messages of tcc's errors, by the position of the config.
fn errors(folder: &Folder, configs: &[Json]) -> BTreeMap<usize, Vec<String>> {
    for (position, config) in configs.iter().enumerate() {
        folder.write(&format!("configs/{position}.yaml"), format!("{config:#}"));
    }
    let said = folder.tcc("check configs --format json").json();
    assert_eq!(said["files"], configs.len());
    let mut errors = BTreeMap::<_, Vec<_>>::new();
    for finding in said["findings"].as_array().unwrap().iter().filter(|it| it["level"] == "error") {
        let name = finding["file"].as_str().unwrap().trim_matches(|c: char| !c.is_ascii_digit());
        assert!(finding["help"].is_string() && finding["line"] != 1, "{finding}");
        errors.entry(name.parse().unwrap()).or_default().push(finding["message"].to_string());
    }
    errors
}

/// Holds tcc's verdict on each config to jsonschema's on its `part`, by the first of the schemas.
#[track_caller]
fn agrees(schemas: &[(&str, Json)], configs: &[Json], part: &str) {
    let folder = checkout(schemas);
    let parts: Json = configs.iter().map(|it| it.pointer(part).cloned()).collect();
    folder.write("parts.json", parts.to_string());
    let expected = folder.script("validate_json.py", &[schemas[0].0, "parts.json"]);
    let errors = errors(&folder, configs);
    for (position, config) in configs.iter().enumerate() {
        let (theirs, ours) = (&expected[position], errors.get(&position));
        assert_eq!(*theirs != json!([]), ours.is_some(), "{config}\n{theirs}\n{ours:?}");
    }
    let share = errors.len() * 100 / configs.len();
    assert!(!errors.contains_key(&0) && (25..75).contains(&share), "{share}% are refused");
}

#[test]
fn a_workers_options_are_judged_as_jsonschema_judges_them() {
    let sound = sound_options();
    let configs: Vec<_> =
        mutants(&sound, 1200).map(|it| config(json!({}), json!({}), it)).collect();
    agrees(&[(WORKER, worker())], &configs, "/generation_servers");
}

#[test]
fn a_disaggregated_config_is_judged_as_jsonschema_judges_it() {
    let none = || json!({});
    let tops =
        [json!({ "forecast": { "depth": 2 }, "order": "early" }), json!({ "order": "late" })];
    let roles = [
        json!({ "dispatch": { "most": null, "own": 2 } }),
        json!({ "dispatch": { "most": 2, "wait": 2.5 } }),
    ];
    let options = sound_options();
    let configs: Vec<_> = (mutants(&tops, 100).map(|it| config(it, none(), none())))
        .chain(mutants(&roles, 100).map(|it| config(none(), it, none())))
        .chain(mutants(&roles, 100).map(|it| config(none(), none(), it)))
        .chain(mutants(&options, 300).map(|it| config(none(), it, none())))
        .collect();
    agrees(&[(DISAGG, disagg()), (WORKER, worker())], &configs, "");
    agrees(&[(DISAGG, disagg())], &configs, "");
}

#[test]
fn the_schema_sees_values_as_pydantic_converts_them() {
    let quoted = sound_options().into_iter().flat_map(|sound| {
        let is_converted = |(pointer, value): &(String, Json)| {
            (value.is_number() || value.is_boolean()) && !pointer.starts_with("/labels")
        };
        values(&sound, "").into_iter().filter(is_converted).map(move |(pointer, value)| {
            let mut options = sound.clone();
            *options.pointer_mut(&pointer).unwrap() = value.to_string().into();
            config(json!({}), json!({}), options)
        })
    });
    let configs: Vec<_> = quoted.filter(|it| it["generation_servers"]["ranks"][0] != "0").collect();
    assert!(configs.len() > 40);
    let folder = checkout(&[(DISAGG, disagg()), (WORKER, worker())]);
    assert_eq!(errors(&folder, &configs), BTreeMap::new());
}

fn check(yaml: &str) -> Run {
    let top = "cache_transceiver_config: {backend: NIXL}\ngeneration_servers: {}\n";
    let folder = checkout(&[(DISAGG, disagg()), (WORKER, worker())]);
    folder.write("c.yaml", format!("{top}{yaml}")).tcc("check c.yaml")
}

#[test]
fn a_refusal_has_its_place_and_plain_words() {
    let said = [
        "experts: {kernel: FAST, tactic: deep}",
        "experts: {tactic: '*.*'}",
        "pause: {budget: 0.5, rate: 2}",
        "queue: {rounds: 2}",
        "queue: {wait: 2}",
        "spread: {size: 2}\n  stages: 4",
        "graphs: {mode: encode, buckets: [[2, 0]]}",
        "inputs: [{name: mask}, {nmae: other}]",
        "sparsity: {decode: half}",
        "layers: [2, 2]",
        "dispatch: {most: 2}",
    ]
    .map(|line| check(&format!("context_servers:\n  {line}\n")).exits(1).stdout);
    insta::assert_snapshot!(said.concat());
}

#[test]
fn a_rule_sees_what_a_role_inherits() {
    check("stages: 2\ncontext_servers:\n  spread: {size: 2}\n")
        .exits(1)
        .says("in the context role");
    check("queue: {wait: 2}\ncontext_servers: {queue: {}}\n")
        .exits(1)
        .says("in the generation role");
    check("stages: 2\ncontext_servers: {spread: {size: 2}, stages: 1}\n").succeeds();
}

#[test]
fn a_rule_is_silent_about_what_a_command_line_may_set() {
    let mut schema = worker();
    schema["properties"]["tensor_parallel_size"] = json!({ "type": "integer" });
    schema["allOf"] = json!([{
        "if": { "properties": { "enable_attention_dp": { "const": true } } },
        "then": { "properties": { "tensor_parallel_size": { "minimum": 2 } }, "required": ["tensor_parallel_size"] },
    }]);
    let folder = checkout(&[(WORKER, schema)]);
    assert_eq!(folder.write("w.yaml", "enable_attention_dp: true\n").findings("w.yaml"), [""; 0]);
    folder.append("w.yaml", "tensor_parallel_size: 1\n");
    assert_eq!(folder.findings("w.yaml"), ["error option_needs_option"]);
}

#[test]
fn a_slip_that_the_schema_and_a_constraint_both_know_is_one_error() {
    let mut schema = worker();
    schema["title"] = json!("TensorRT-LLM 1.5.0rc1");
    schema["properties"]["enable_lm_head_tp_in_adp"] = json!({ "type": "boolean" });
    let options = "enable_lm_head_tp_in_adp: true\nenable_attention_dp: false\n";
    let findings = |schema: &Json| {
        checkout(&[(WORKER, schema.clone())]).write("w.yaml", options).findings("w.yaml")
    };
    assert_eq!(findings(&schema), ["warning option_needs_option"]);
    schema["allOf"] = json!([{
        "if": { "properties": { "enable_lm_head_tp_in_adp": { "const": true } } },
        "then": { "properties": { "enable_attention_dp": { "const": true } } },
    }]);
    assert_eq!(findings(&schema), ["error option_needs_option"]);
}

//! Upstream's own schemas decide which options exist.

use std::collections::BTreeSet;

use serde_json::{Value as Json, json};

use crate::shared;
use crate::support::Folder;

const WORKER: &str = "tensorrt_llm/schemas/trtllm-serve-config.schema.json";
const DISAGG: &str = "tensorrt_llm/schemas/trtllm-serve-disagg-config.schema.json";

fn checkout() -> Folder {
    let folder = Folder::new();
    folder.copy(&shared("corpus/trtllm/schemas"), "tensorrt_llm/schemas");
    folder
}

fn read(folder: &Folder, file: &str) -> Json {
    serde_json::from_str(&folder.read(file)).unwrap()
}

/// What `schema` stands for, with references and alternatives followed.
fn shapes<'a>(root: &'a Json, schema: &'a Json) -> Vec<&'a Json> {
    if let Some(reference) = schema["$ref"].as_str() {
        return shapes(root, root.pointer(&reference[1..]).unwrap());
    }
    match schema["anyOf"].as_array().or(schema["oneOf"].as_array()) {
        Some(alternatives) => alternatives.iter().flat_map(|one| shapes(root, one)).collect(),
        None => vec![schema],
    }
}

/// For every key under `schema`, a map that sets it; and for every closed map, one with a bogus key.
fn samples(root: &Json, schema: &Json) -> [Vec<Json>; 2] {
    let (mut real, mut bogus) = (Vec::new(), Vec::new());
    for map in shapes(root, schema) {
        let Some(properties) = map["properties"].as_object() else { continue };
        let tags = ["decoding_type", "algorithm"].into_iter();
        let tags: Json = tags
            .filter_map(|tag| Some((tag, properties.get(tag)?.get("const")?.clone())))
            .collect();
        let with = |key: &str, value: Json| {
            let mut map = tags.clone();
            map[key] = value;
            map
        };
        bogus.extend((map["additionalProperties"] == false).then(|| with("qqq_bogus", 1.into())));
        for (key, inner) in properties {
            let shapes = shapes(root, inner);
            let choices = shapes.iter().flat_map(|it| it["enum"].as_array()).flatten();
            let values = choices.chain(inner.get("default")).chain(inner.get("const")).cloned();
            let values: Vec<_> = values.collect();
            real.extend(values.is_empty().then(|| with(key, "ANY".into())));
            let [inner_real, inner_bogus] = samples(root, inner);
            real.extend(values.into_iter().chain(inner_real).map(|value| with(key, value)));
            bogus.extend(inner_bogus.into_iter().map(|value| with(key, value)));
        }
    }
    [real, bogus]
}

/// The positions of the configs that hold a key or a stated value which tcc refuses, with why.
fn refused(folder: &Folder, configs: &[Json]) -> Vec<(usize, String)> {
    for (position, config) in configs.iter().enumerate() {
        folder.write(&format!("configs/{position}.yaml"), format!("{config:#}"));
    }
    let found = folder.tcc("check configs --format json").json();
    folder.remove("configs");
    assert_eq!(found["files"], configs.len());
    let refusal = |finding: &Json| {
        let [rule, file, message] =
            ["rule", "file", "message"].map(|key| finding[key].as_str().unwrap());
        let position: usize = file["configs/".len()..file.len() - ".yaml".len()].parse().unwrap();
        let is_of_a_value = rule == "invalid_value"
            && !message.contains("is required")
            && !configs[position].to_string().contains("ANY");
        let is_refusal = ["unknown_option", "outdated_option"].contains(&rule) || is_of_a_value;
        (is_refusal && finding["level"] == "error").then(|| (position, message.to_owned()))
    };
    found["findings"].as_array().unwrap().iter().filter_map(refusal).collect()
}

fn in_a_role(options: Json) -> Json {
    json!({ "context_servers": { "num_instances": 1 }, "generation_servers": options })
}

#[test]
fn every_path_is_accepted_and_a_bogus_neighbour_refused() {
    let folder = checkout();
    let (worker, disagg) = (read(&folder, WORKER), read(&folder, DISAGG));
    let of_worker = samples(&worker, &worker).map(|all| all.into_iter().map(in_a_role));
    let of_file = samples(&disagg, &disagg).map(|all| {
        all.into_iter().map(|top| {
            let mut config = in_a_role(json!({ "num_instances": 1 }));
            config.as_object_mut().unwrap().extend(top.as_object().unwrap().clone());
            config
        })
    });
    let mut both = of_worker.into_iter().zip(of_file).map(|(a, b)| a.chain(b).collect::<Vec<_>>());
    let (real, bogus) = (both.next().unwrap(), both.next().unwrap());
    assert!(real.len() > 2000 && bogus.len() > 150, "{} {}", real.len(), bogus.len());
    let wrongly_refused: BTreeSet<_> =
        refused(&folder, &real).into_iter().map(|(_, why)| why).collect();
    assert_eq!(wrongly_refused, BTreeSet::new());
    let refused = refused(&folder, &bogus);
    for (position, config) in bogus.iter().enumerate() {
        assert!(
            refused.iter().any(|(at, why)| *at == position && why.contains("qqq_bogus")),
            "{config}"
        );
    }
}

#[test]
fn a_real_config_is_refused_only_if_jsonschema_refuses_it() {
    let folder = checkout();
    let configs = folder.copy(&shared("corpus/trtllm/test_configs"), "real").load_yaml("real");
    let (names, configs): (Vec<_>, Vec<_>) =
        configs.as_object().unwrap().clone().into_iter().unzip();
    let theirs = folder
        .write("all.json", json!(configs).to_string())
        .script("validate_json.py", &[DISAGG, "all.json"]);
    let ours = refused(&folder, &configs);
    assert!(ours.len() > 10);
    for (position, why) in ours {
        assert_ne!(theirs[position], json!([]), "{}: {why}", names[position]);
    }
    // The harness supplies the `cluster_uri` that the schema requires of this file.
    folder.tcc("check real/disagg_config.yaml").succeeds();
}

#[test]
fn an_edit_of_the_schema_is_followed() {
    let folder = checkout();
    let configs =
        [json!({ "moe_config": { "brand_new": 1 } }), json!({ "max_seq_len": 1 })].map(in_a_role);
    let positions = || refused(&folder, &configs).into_iter().map(|(at, _)| at).collect::<Vec<_>>();
    assert_eq!(positions(), [0]);
    let mut schema = read(&folder, WORKER);
    schema["$defs"]["MoeConfig"]["properties"]["brand_new"] = json!({ "type": "integer" });
    schema["properties"].as_object_mut().unwrap().remove("max_seq_len");
    folder.write(WORKER, schema.to_string());
    assert_eq!(positions(), [1]);
}

//! `tcc schema`, under a real validator.

use serde_json::json;

use crate::support::Folder;

fn validator(arguments: &str) -> jsonschema::Validator {
    let schema = Folder::new().tcc(&format!("schema {arguments}")).succeeds().json();
    assert!(jsonschema::draft202012::meta::is_valid(&schema));
    jsonschema::validator_for(&schema).unwrap()
}

#[test]
fn every_generated_config_fits_the_schema_of_its_format() {
    let configs = Folder::new()
        .copy(&crate::support::repository().join("generated/test_configs"), ".")
        .load_yaml(".");
    for format in ["disagg", "perf-sanity", "srt-slurm"] {
        let validator = validator(&format!("--release 1.3 --format {format}"));
        let of_format: Vec<_> = configs
            .as_object()
            .unwrap()
            .iter()
            .filter(|(path, _)| path.starts_with(format))
            .collect();
        assert!(!of_format.is_empty());
        for (path, config) in of_format {
            assert!(validator.is_valid(config), "{path}: {:?}", validator.validate(config));
            let misspelt = serde_json::from_str(
                &config.to_string().replace("max_batch_size", "max_bacth_size"),
            )
            .unwrap();
            assert!(!validator.is_valid(&misspelt), "{path}");
        }
    }
}

#[test]
fn a_workers_schema_follows_the_release_and_the_variant() {
    let (old, new) = (validator("--worker --release 1.2"), validator("--worker --release 1.3"));
    let wide = json!({ "moe_config": { "backend": "WIDEEP" }, "kv_cache_config": { "dtype": "FP8" }, "moe_expert_parallel_size": -1 });
    assert!(old.is_valid(&wide) && !new.is_valid(&wide));
    let with_method =
        |method| json!({ "speculative_config": { "decoding_type": method, "relaxed_topk": 2 } });
    assert!(new.is_valid(&with_method("MTP")) && !new.is_valid(&with_method("NGram")));
    assert!(!new.is_valid(&json!({ "num_instances": 1 })));
}

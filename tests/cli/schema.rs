//! `tcc schema`, under a real validator.

use serde_json::{Value as Json, json};

use crate::support::Folder;

/// Python's jsonschema, with the schema that tcc prints for some arguments.
struct Validator(Folder);

fn validator(arguments: &str) -> Validator {
    let folder = Folder::new();
    folder.write("schema.json", folder.tcc(&format!("schema {arguments}")).succeeds().stdout);
    Validator(folder)
}

impl Validator {
    fn faults(&self, document: &Json) -> Json {
        let folder = self.0.write("documents.json", json!([document]).to_string());
        folder.script("validate_json.py", &["schema.json", "documents.json"])[0].take()
    }

    fn is_valid(&self, document: &Json) -> bool {
        self.faults(document) == json!([])
    }
}

#[test]
fn every_generated_config_fits_the_schema_of_its_format() {
    let of_schema_1 = "tests/released/aeaa788/shipped/generated/test_configs";
    for (format, folder, prefix) in [
        ("disagg", "generated/test_configs", "disagg"),
        ("perf-sanity", "generated/test_configs", "perf-sanity"),
        ("srt-slurm-2", "generated/test_configs", "srt-slurm"),
        ("srt-slurm", of_schema_1, "srt-slurm"),
    ] {
        let configs =
            Folder::new().copy(&crate::support::repository().join(folder), ".").load_yaml(".");
        let validator = validator(&format!("--release 1.3 --format {format}"));
        let of_format: Vec<_> = configs
            .as_object()
            .unwrap()
            .iter()
            .filter(|(path, _)| path.starts_with(prefix))
            .collect();
        assert!(!of_format.is_empty());
        for (path, config) in of_format {
            assert!(validator.is_valid(config), "{path}: {}", validator.faults(config));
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
    let (old, new) = (validator("--worker --release 1.2"), validator("--worker --release 1.4"));
    let wide = json!({ "moe_config": { "backend": "WIDEEP" }, "kv_cache_config": { "dtype": "FP8" }, "moe_expert_parallel_size": -1 });
    assert!(old.is_valid(&wide) && !new.is_valid(&wide));
    let with_method =
        |method| json!({ "speculative_config": { "decoding_type": method, "relaxed_topk": 2 } });
    assert!(new.is_valid(&with_method("MTP")) && !new.is_valid(&with_method("NGram")));
    assert!(!new.is_valid(&json!({ "num_instances": 1 })));
}

/// What Python's jsonschema holds against `document` as the output of `command`.
fn faults(command: &str, document: &Json) -> Json {
    validator(&format!("--output {command}")).faults(document)
}

/// Holds a command's output to its schema, which must refuse a wrong value at `pointer`.
#[track_caller]
fn valid_output(folder: &Folder, arguments: &str, pointer: &str) -> Json {
    let command = arguments.split(' ').next().unwrap();
    let run = folder.tcc(&format!("{arguments} --format json"));
    let document = run.json();
    assert_eq!(run.stdout, format!("{document:#}\n"));
    assert_eq!(faults(command, &document), json!([]));
    let mut wrong = document.clone();
    *wrong.pointer_mut(pointer).expect(pointer) = json!(-1.5);
    assert_eq!(faults(command, &wrong).as_array().map(Vec::is_empty), Some(false), "{pointer}");
    document
}

#[test]
fn the_outputs_of_check_and_build_fit_their_schemas() {
    let folder = Folder::with_spec("test t { use base }");
    folder.write("qa.txt", "t.py::a[\u{85}x]\nt.py::a[\u{85}x]\nt.py::b oops\n");
    valid_output(&folder, "check qa.txt", "/findings/0/related/0/line");
    let drift = valid_output(&folder, "build --check", "/changes/0/state");
    assert_eq!(drift["findings"][0]["rule"], "drift");
    assert_eq!(valid_output(&folder, "build", "/tests")["written"], true);
    folder.write("specs/broken.tcc", "test {");
    let mut refused = valid_output(&folder, "build", "/findings/0/level");
    assert_eq!(refused.get("tests"), None);
    refused.as_object_mut().unwrap().remove("written");
    assert_eq!(faults("build", &refused), json!(["$: 'written' is a required property"]));
}

#[test]
fn the_outputs_of_list_and_diff_fit_their_schemas() {
    let spec = |tests: &str, waived: &str| {
        let tests = tests.replace('@', "use base, lists = [qa], node_id = \"t.py::{name}\"");
        let project = "project { waives_file = \"waives.txt\" }\nlist qa { file = \"qa.txt\" }";
        let folder = Folder::with_spec(&format!("{project}\n{tests}"));
        folder.write("specs/waives.txt", format!("t.py::{waived} SKIP (why)\n"));
        folder
    };
    let folder = spec(
        "test a { @, workers.tp = 2 }\ntest b { @ }\ntest old { @, workers.max_batch_size = 3 }\n\
         test gone { @, workers.max_batch_size = 5 }",
        "b",
    );
    valid_output(&folder, "list", "/tests/1/waivers/0/reason");
    let changed = spec(
        "test a { @, workers.pp = 4 }\ntest b { @ }\ntest new { @, workers.max_batch_size = 3 }\n\
         test come { @, workers.max_batch_size = 7 }",
        "new",
    );
    folder.commit().copy(&changed.path("specs"), "specs");
    let diff = valid_output(&folder, "diff --base HEAD", "/values/0/path");
    for (section, content) in diff.as_object().unwrap() {
        let is_for_other_input =
            ["notes", "list_lines", "partly_compared"].contains(&section.as_str());
        assert!(is_for_other_input || *content != json!([]), "{section} is empty");
    }
}

//! Which version of the engine a test is held to, and which schema.

use serde_json::{Value as Json, json};

use crate::support::Folder;
use crate::support::editor::Editor;

const SCHEMA: &str = "tensorrt_llm/schemas/trtllm-serve-config.schema.json";
const CONFIG: &str = "cache_transceiver_config: {backend: NIXL}\ncontext_servers: {}\ngeneration_servers:\n  brand_new: 1\n";

fn schema() -> Json {
    json!({
        "title": "TensorRT-LLM 1.4.0rc7 trtllm-serve --config",
        "additionalProperties": false,
        "properties": {
            "model": { "type": "string" },
            "backend": { "const": "pytorch", "status": "deprecated" },
            "brand_new": { "type": "integer", "description": "Came yesterday." },
            "fading": { "type": "boolean", "status": "deprecated" },
            "cache_transceiver_config": { "anyOf": [{ "$ref": "#/$defs/Transceiver" }, { "type": "null" }] },
        },
        "$defs": { "Transceiver": { "type": "object", "properties": { "backend": { "enum": ["NIXL"] } } } },
    })
}

fn checkout(version: &str) -> Folder {
    let folder = Folder::with_spec("test t { use base, workers.brand_new = 1 }");
    folder.write("tensorrt_llm/version.py", format!("# Licence\n__version__ = \"{version}\"\n"));
    folder.write(SCHEMA, schema().to_string()).write("tests/a/c.yaml", CONFIG);
    folder
}

/// Each engine in use, as its versions and whether a schema gave its options.
fn engines(folder: &Folder, arguments: &str) -> Vec<String> {
    let said = folder.tcc(&format!("check --format json {arguments}")).json();
    let engine = |it: &Json| {
        let schema = if it["schema"].is_null() { "" } else { " schema" };
        format!("{}..{}{schema}", it["oldest"].as_str().unwrap(), it["newest"].as_str().unwrap())
    };
    said["engines"].as_array().unwrap().iter().map(engine).collect()
}

#[test]
fn the_checkouts_schema_decides_for_specs_and_hand_written_files() {
    let folder = checkout("1.4.0rc9");
    folder.tcc("check .").succeeds().says("no findings").says(
        "TensorRT-LLM 1.4.0rc9, by tensorrt_llm/version.py; options from tensorrt_llm/schemas",
    );
    folder.tcc("build").succeeds();
    folder.tcc("schema --worker").says("Came yesterday.").omits("max_seq_len");
    let findings = |line: &str| {
        folder.write("tests/a/c.yaml", format!("{CONFIG}  {line}\n")).findings("tests")
    };
    assert_eq!(findings("max_seq_len: 8"), ["error unknown_option"]);
    assert_eq!(findings("fading: true"), ["warning outdated_option"]);
    assert_eq!(findings("brand_nev: 1"), ["error unknown_option"]);
    folder.tcc("check tests").says("did you mean `brand_new`?");
}

#[test]
fn the_editor_follows_the_schema() {
    let folder = checkout("1.4.0rc9");
    for (file, text) in [
        ("tests/a/c.yaml", "context_servers: {}\ngeneration_servers:\n  brand_‸new: 1\n"),
        ("specs/main.tcc", "test t { use base, workers { brand_‸new = 1 } }"),
    ] {
        let mut editor = Editor::new(&folder, file);
        assert!(
            editor.type_text(text).ask("hover").to_string().contains("Came yesterday."),
            "{file}"
        );
        let offered = editor.ask("completion").to_string();
        assert!(offered.contains("fading") || offered.contains("brand_new"), "{file}");
        assert!(!offered.contains("max_seq_len"), "{file}");
    }
}

#[test]
fn a_checkout_narrows_the_range_that_holds_it_and_is_otherwise_set_aside() {
    let folder = checkout("1.4.0rc9");
    for (arguments, engine) in [
        ("--release 1.4", "1.4.0rc9..1.4.0rc9 schema"),
        ("--release 1.4.0rc9", "1.4.0rc9..1.4.0rc9 schema"),
        ("--release 1.4.0rc1", "1.4.0rc1..1.4.0rc1"),
        ("--release 1.3", "1.3.0rc0..1.3.0rc29"),
        ("--release 1.3 --engine-schema tensorrt_llm/schemas", "1.3.0rc0..1.3.0rc29 schema"),
    ] {
        assert_eq!(engines(&folder, &format!("tests {arguments}")), [engine], "{arguments}");
    }
    folder.tcc("check tests --release 1.3").says("version.py, which says 1.4.0rc9, is set aside");
    folder.append("specs/main.tcc", "\nproject { release = \"1.2.1\" }");
    assert_eq!(engines(&folder, "."), ["1.2.1..1.2.1", "1.4.0rc9..1.4.0rc9 schema"]);
    assert_eq!(
        engines(folder.remove("tensorrt_llm/version.py"), "tests"),
        ["1.4.0rc7..1.4.0rc7 schema"]
    );
    assert_eq!(engines(folder.remove("tensorrt_llm"), "tests"), ["1.2.1..1.2.1"]);
    assert_eq!(engines(folder.remove("specs"), "tests"), ["1.2.0..1.4.0rc4"]);
    folder.tcc("check tests --release latest").exits(2).says("1.3.0rc14");
}

#[test]
fn what_a_build_writes_does_not_depend_on_the_checkout() {
    let folder = Folder::with_spec(
        "suite s { function = \"t.py::t\" }\ntest t: s { use base, gpus = [\"B200\"] }",
    );
    folder.tcc("build").succeeds();
    folder
        .write("tensorrt_llm/version.py", "__version__ = '1.4.0rc2'")
        .tcc("build --check")
        .succeeds();
}

#[test]
fn a_schema_that_cannot_be_used_is_one_clear_error() {
    let circle = r##"{"properties": {"a": {"$ref": "#/properties/a"}}}"##;
    let dangling = r##"{"properties": {"a": {"$ref": "#/$defs/Gone"}}}"##;
    for (text, problem) in [
        ("{", "not JSON"),
        ("[1]", "no `properties`"),
        (circle, "limit"),
        (dangling, "#/$defs/Gone"),
    ] {
        let folder = checkout("1.4.0rc9");
        folder.write("specs/main.tcc", "test t { use base }").write(SCHEMA, text);
        folder
            .tcc("check specs")
            .exits(1)
            .says(problem)
            .says("tensorrt_llm/schemas")
            .says("1 error");
        folder.tcc("schema").exits(2).says(problem);
    }
}

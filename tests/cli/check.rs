//! `tcc check`: what it reads, and how findings are weighed.

use serde_json::json;

use crate::support::Folder;

const CONFIG: &str = "cache_transceiver_config: {backend: NIXL}\ncontext_servers: {}\ngeneration_servers:\n  num_instances: 1\n";

#[test]
fn a_folder_is_walked_for_what_tcc_knows() {
    let folder = Folder::new();
    folder
        .write("a/good.yaml", CONFIG)
        .write("a/broken.yaml", "context_servers: [")
        .write("a/latin.yaml", b"context_servers:\n  model: caf\xe9")
        .write("b/list.txt", "x.py::a\nx.py::a\n")
        .write("b/requirements.txt", "pytest\n")
        .write("b/chart.yaml", "a: {{ .Values.a }\n")
        .write("b/other.yml", "services: {}\n")
        .write("b/main.py", "");
    assert_eq!(
        folder.findings("."),
        ["error syntax_error", "error unreadable_file", "error duplicate_entry"]
    );
    folder.tcc("check .").exits(1).says("checked 4 files, passed over 4 other files: 3 errors");
    folder.tcc("check nowhere").exits(2);
}

#[test]
fn findings_in_yaml_have_their_line_and_column() {
    let folder = Folder::new();
    folder.write("c.yaml", format!("\u{feff}# ünïcödé ☃\r\n{CONFIG}  model_kwargs: {{é: 1}}\n  moe_config: {{backend: \"trtllm\", max_num_tokns: 1}}"));
    let found = folder.tcc("check c.yaml --format json").exits(1).json();
    let places: Vec<_> = found["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["rule"], it["file"], it["line"], it["column"]]))
        .collect();
    assert_eq!(
        places,
        [json!(["invalid_value", "c.yaml", 7, 25]), json!(["unknown_option", "c.yaml", 7, 35])]
    );
}

#[test]
fn a_strange_key_may_be_newer_than_tcc() {
    let folder = Folder::new();
    folder.write("c.yaml", format!("{CONFIG}  brand_new_feature: true\n"));
    assert_eq!(folder.findings("c.yaml"), ["warning unknown_option"]);
    assert_eq!(folder.findings("c.yaml --release 1.3"), ["error unknown_option"]);
    folder.tcc("check c.yaml").succeeds();
    folder.tcc("check c.yaml --deny-warnings").exits(1);
    folder.tcc("check c.yaml --release 1.3 --allow unknown_option").succeeds();
    folder.tcc("check c.yaml --allow unknown_opton").exits(2).says("did you mean");
    assert_eq!(
        folder
            .append("c.yaml", "# tcc: allow unknown_option it is in our fork\n")
            .findings("c.yaml --release 1.3"),
        [""; 0]
    );
}

#[test]
fn levels_and_allows_weigh_findings() {
    let graphs = "max_batch_size = 1, cuda_graph_config.batch_sizes = [1, 2]";
    let findings = |spec: String| Folder::with_spec(&spec).findings("specs");
    let with_level = |level| {
        findings(format!(
            "project {{ rules.graph_size_above_batch = \"{level}\" }}\ntest t {{ use base, workers {{ {graphs} }} }}"
        ))
    };
    assert_eq!(with_level("warning"), ["warning graph_size_above_batch"]);
    assert_eq!(with_level("off"), [""; 0]);
    assert_eq!(with_level("loud"), ["error invalid_spec", "error graph_size_above_batch"]);
    let one_role = format!(
        "test t {{ use base, workers {{ {graphs} }}, context {{ allow graph_size_above_batch \"r\" }} }}"
    );
    Folder::with_spec(&one_role).tcc("check specs").exits(1).says("in the generation role of t");
}

#[test]
fn a_gpu_on_the_command_line_is_a_gpu_of_every_test() {
    let folder = Folder::new();
    folder.write("c.yaml", format!("kv_cache_config: {{dtype: nvfp4}}\n{CONFIG}"));
    assert_eq!(folder.findings("c.yaml --gpu h100"), ["error quant_unsupported"]);
    assert_eq!(folder.findings("c.yaml --gpu B200"), [""; 0]);
}

#[test]
fn waivers_are_stale_only_given_all_lists() {
    let folder = Folder::new();
    folder
        .write("waives.txt", "unittest/x SKIP (r)\nx.py::gone SKIP (r)\n")
        .write("qa/a.txt", "x.py::here\n");
    assert_eq!(folder.findings("."), [""; 0]);
    assert_eq!(folder.findings(". --all-lists"), ["error waiver_stale"]);
}

#[test]
fn model_facts_come_from_the_checkpoint() {
    let folder = Folder::with_spec(
        "model n { path = \"n\", hf_config = \"../hf/config.json\", layers = 2 }
         test t { use base, model = n, assert [model.heads, model.kv_heads, model.layers, model.experts, model.quant, model.kv_quant] == [40, 8, 2, 16, \"nvfp4\", \"fp8\"], \"facts\" }",
    );
    folder.tcc("check specs").exits(1).says("cannot read hf/config.json");
    let text = json!({ "num_attention_heads": 40, "num_key_value_heads": 8, "num_hidden_layers": 48, "num_local_experts": 16 });
    folder.write(
        "hf/config.json",
        json!({ "text_config": text, "vision_config": { "num_attention_heads": 1 } }).to_string(),
    );
    folder.write(
        "hf/hf_quant_config.json",
        r#"{"quantization": {"quant_algo": "NVFP4", "kv_cache_quant_algo": "FP8"}}"#,
    );
    folder.tcc("check specs").succeeds();
}

#[test]
fn the_engines_own_schema_outranks_the_tables() {
    let schema = json!({
        "required": ["model"],
        "properties": {
            "brand_new": { "type": "integer" },
            "moe_config": { "anyOf": [{ "$ref": "#/$defs/Moe" }, { "type": "null" }] },
        },
        "$defs": { "Moe": { "type": "object", "additionalProperties": false, "properties": { "backend": { "enum": ["NEWEST"] } } } },
    });
    let findings = |options: &str| {
        let folder = Folder::with_spec(&format!(
            "project {{ engine_schema = \"s.json\" }}\ntest t {{ use base, workers {{ {options} }} }}"
        ));
        folder.write("specs/s.json", schema.to_string()).findings("specs")
    };
    assert_eq!(findings("brand_new = 1, moe_config.backend = \"NEWEST\""), [""; 0]);
    assert_eq!(findings("brand_new = 0.5"), ["error invalid_value"]);
    assert_eq!(findings("moe_config.backend = \"CUTLASS\""), ["error invalid_value"]);
    assert_eq!(findings("moe_config.max_num_tokens = 1"), ["error unknown_option"]);
    assert_eq!(findings("moe_config.nonsense = 1"), ["error unknown_option"]);
}

#[test]
fn a_comment_silences_a_rule_in_its_list_alone() {
    let folder = Folder::new();
    let twice = "x.py::t\nx.py::t\n";
    folder.write("a.txt", format!("# tcc: allow duplicate_entry it is flaky\n{twice}"));
    folder.write("b.txt", twice);
    assert_eq!(folder.findings("a.txt"), [""; 0]);
    folder.tcc("check a.txt b.txt").says("b.txt:2").omits("a.txt");
}

#[test]
fn a_front_servers_config_needs_no_transceiver() {
    let config = "context_servers: {urls: ['a:1']}\ngeneration_servers: {urls: ['b:1']}\n";
    let findings = |text: String| Folder::new().write("c.yaml", text).findings("c.yaml");
    assert_eq!(findings(config.into()), [""; 0]);
    assert!(findings(format!("model: m\n{config}")).contains(&"error transceiver_missing".into()));
}

#[test]
fn only_workers_of_one_gpu_share_it_in_silence() {
    let findings = |tp: u32, gpus: u32| {
        Folder::with_spec(&format!("test t {{ use base, workers.tp = {tp}, gpu_count = {gpus} }}"))
            .findings("specs")
    };
    assert_eq!(findings(1, 1), [""; 0]);
    assert_eq!(findings(2, 4), [""; 0]);
    assert_eq!(findings(2, 2), ["warning gpu_mark_mismatch"]);
    assert_eq!(findings(2, 1), ["warning gpu_mark_mismatch"]);
}

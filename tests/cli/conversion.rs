//! Values of the wrong type that the engine converts.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::support::{Folder, samples};

const KEYS: [&str; 6] = ["an_int", "a_float", "a_bool", "a_string", "a_switch", "some_ints"];

/// Scalars as YAML spells them.
const SPELLINGS: &str = r#"0|1|2|-1|8|0.0|-0.0|1.0|8.0|8.5|1.0e+3|1.0e+18|1.0e+19|1e3|8e-1|.inf|.nan|true|false
    |yes|off|null|auto|"8"|"8.0"|"8."|".0"|"8.5"|"1_000"|" 8 "|" 1_0 "|"\_8"|"+8"|"-8"|"+-8"|"- 8"|"08"
    |"00__1"|"0x10"|"1e-7"|"1e22"|"0"|"1"|"1.0"|"2"|"true"|"False"|"YES"|"on"|"Off"|y|n|t|F|" true"|""|"８""#;

#[test]
fn verdicts_and_fixes_are_those_of_pydantic() {
    let numerals = samples(" ?[+-]?[0-9_]{0,4}(\\.[00_5]{0,2})?(e-?[0-9])? ?", 300);
    let spellings: Vec<String> = (SPELLINGS.split('|').map(|it| it.trim_end().into()))
        .chain(numerals.iter().map(|text| format!("\"{text}\"")))
        .collect();
    let folder = Folder::new();
    folder.write("schema.json", folder.script("convert.py", &["--schema"]).to_string());
    for (case, value) in spellings.iter().enumerate() {
        let line = |key| match key {
            "some_ints" => format!("  {key}: [1, {value}]\n"),
            _ => format!("  {key}: {value}\n"),
        };
        let options = KEYS.map(line).concat();
        let text = format!("context_servers:\n{options}generation_servers: {{}}\n");
        folder.write(&format!("configs/{case}.yaml"), text);
    }
    let check = "check configs --engine-schema schema.json --allow transceiver_missing";
    let report = folder.tcc(&format!("{check} --format json")).json();
    let place = |it: &Json| format!("{}:{}", it["file"].as_str().unwrap(), it["line"]);
    let findings = report["findings"].as_array().unwrap().iter();
    let levels: BTreeMap<_, _> = findings.map(|it| (place(it), it["level"].as_str())).collect();
    let before = folder.script("convert.py", &["configs"]);
    folder.tcc(&format!("{check} --fix"));
    let after = folder.script("convert.py", &["configs"]);

    for (case, value) in spellings.iter().enumerate() {
        for (key, line) in KEYS.into_iter().zip(2..) {
            let verdict = &before[case.to_string()][key];
            let expected = match verdict {
                Json::Null => Some("error"),
                _ => (verdict["written"] != verdict["converted"]).then_some("warning"),
            };
            let level = levels.get(&format!("configs/{case}.yaml:{line}")).copied().flatten();
            assert_eq!(level, expected, "{key}: {value}");
            let fixed = &after[case.to_string()][key]["written"];
            assert_eq!(*fixed, verdict["converted"], "{key}: {value}");
        }
    }
}

/// The findings for a config with these lines at its top, and these in its generation role.
fn findings(top: &str, role: &str) -> Vec<String> {
    let text = format!(
        "{top}\ncache_transceiver_config: {{backend: NIXL}}\ncontext_servers: {{}}\n\
         generation_servers: {{{role}}}\n"
    );
    Folder::new().write("c.yaml", text).findings("c.yaml")
}

#[test]
fn what_pydantic_is_not_the_first_to_read_is_not_converted() {
    let offsets =
        "kv_cache_config: {mamba_state_config: {additional_snapshot_offsets_from_end: ['8']}}";
    for (top, role) in [
        ("", "num_instances: '1'"),
        ("", "tensor_parallel_size: 1.0"),
        ("", offsets),
        ("port: '8000'", ""),
        ("allow_request_chat_template: 'false'", ""),
    ] {
        let found = findings(top, role);
        assert!(found.contains(&"error invalid_value".into()), "{top}{role}: {found:?}");
    }
    assert_eq!(findings("", "free_gpu_memory_fraction: 8e-1"), ["warning invalid_value"]);
    let spec = Folder::with_spec("test t { use base, gpu_count = \"2\" }");
    assert_eq!(spec.findings("specs"), ["error invalid_spec"]);
}

#[test]
fn other_rules_see_the_converted_value() {
    assert_eq!(findings("", "max_batch_size: '-4'"), ["error invalid_value"]);
    for (plain, lax) in [
        ("moe_expert_parallel_size: 3", "moe_expert_parallel_size: '3'"),
        (
            "max_batch_size: 4, cuda_graph_config: {batch_sizes: [4, 8]}",
            "max_batch_size: 4.0, cuda_graph_config: {batch_sizes: [4, '8']}",
        ),
    ] {
        let (expected, mut found) = (findings("", plain), findings("", lax));
        found.retain(|finding| finding != "warning invalid_value");
        assert!(!expected.is_empty() && found == expected, "{lax}: {found:?}");
    }
}

#[test]
fn a_spec_is_fixed_too() {
    let spec = |options: &str| format!("test t {{\n  use base\n  workers {{ {options} }}\n}}\n");
    let folder = Folder::with_spec(&spec("max_num_tokens = \"4096\", enable_chunked_prefill = 1"));
    folder.tcc("check --fix").succeeds();
    let fixed = spec("max_num_tokens = 4096, enable_chunked_prefill = true");
    assert_eq!(folder.read("specs/main.tcc"), fixed);
    assert_eq!(folder.tcc("check --format json").json()["findings"], json!([]));
}

//! Files that hold several tests: families of recipes, and aggregated perf-sanity files.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::support::editor::Editor;
use crate::support::{Folder, samples};

const BASE: &str = "# About the family.
base:
  name: toy
  model: {path: toy-7b, container: toy-image, precision: fp8}
  resources: {gpu_type: gb200, gpus_per_node: 4, agg_nodes: 1, agg_workers: 1, gpus_per_agg: 4}
  backend:
    type: trtllm
    trtllm_config:
      aggregated:
        tensor_parallel_size: 4  # About the base.
        max_batch_size: 8
        moe_config:
          backend: CUTLASS
";

const SERVERS: &str = "metadata: {model_name: toy, supported_gpus: [B200]}
hardware: {gpus_per_node: 8}
server_configs:
  - name: small
    gpus: 2
    tensor_parallel_size: 2
    max_num_tokens: 2048
    client_configs:
      - {name: short, concurrency: 4, isl: 512, osl: 128}
  - name: large
    model_name: other
    tensor_parallel_size: 16
    client_configs:
      - {name: plain, concurrency: 8}
";

/// A group that changes these options.
fn group(key: &str, options: &str) -> String {
    format!("{key}:\n  backend: {{trtllm_config: {{aggregated: {{{options}}}}}}}\n")
}

fn family() -> String {
    let groups = [
        group("override_a", "max_batch_size: 16"),
        group("zip_override_b", "max_seq_len: [64, 128]"),
    ];
    format!("{BASE}{}", groups.concat())
}

fn with(text: &str) -> Folder {
    let folder = Folder::new();
    folder.write("f.yaml", text);
    folder
}

fn findings(text: &str) -> Vec<String> {
    with(text).findings("f.yaml --release 1.3")
}

fn fixed(text: &str) -> String {
    let folder = with(text);
    folder.tcc("check f.yaml --release 1.4 --fix");
    folder.read("f.yaml")
}

#[test]
fn a_slip_in_the_base_is_one_finding_that_counts_the_variants() {
    assert_eq!(findings(&family()), [""; 0]);
    let text = family().replace("moe_config", "moe_confg");
    assert_eq!(findings(&text), ["error unknown_option"]);
    let run = with(&text).tcc("check f.yaml").says("f.yaml:12:9");
    run.says("of zip_override_b[1]").says("3 tests in all");
}

#[test]
fn a_slip_in_an_item_of_a_zip_group_is_that_variant_s() {
    let folder = with(&family().replace("128", "-1"));
    folder.tcc("check f.yaml").exits(1).says("zip_override_b[1]").omits("[0]").omits("override_a");
}

#[test]
fn the_base_is_checked_only_for_want_of_variants() {
    let wrong = BASE.replace("max_batch_size: 8", "max_batch_size: -8");
    assert_eq!(findings(&wrong), ["error invalid_value"]);
    for value in ["8", "null"] {
        let text = wrong.clone() + &group("override_a", &format!("max_batch_size: {value}"));
        assert_eq!(findings(&text), [""; 0]);
    }
}

#[test]
fn what_srtctl_refuses_or_passes_over_is_found() {
    for (extra, said) in [
        (group("zip_override_c", "max_seq_len: 64"), "has no list"),
        (group("zip_override_c", "max_seq_len: []"), "an empty list"),
        (group("zip_override_c", "max_seq_len: [1, 2], max_batch_size: [1, 2, 3]"), "has 3 items"),
        ("override_c:\n".into(), "must be a map"),
    ] {
        for text in [family() + &extra, format!("{BASE}{extra}")] {
            assert_eq!(findings(&text), ["error invalid_value"], "{text}");
            let folder = with(&text);
            folder.tcc("check f.yaml").says(said);
            assert_ne!(folder.tcc("import f.yaml --into specs").status, Some(0));
            assert!(folder.files("specs").is_empty());
        }
    }
    for key in ["overide_c", "override-c", "zip_overide_c"] {
        assert_eq!(findings(&(family() + &group(key, ""))), ["warning unknown_option"], "{key}");
    }
    assert_eq!(findings(&(family() + &group("shared_parts", ""))), [""; 0]);
}

#[test]
fn files_of_other_programs_are_passed_over() {
    let folder = with(&(family().replace("type: trtllm", "type: sglang\n    x: trtllm")));
    folder.write("g.yaml", "server_configs:\n  - {host: a}\n").write("h.yaml", SERVERS);
    assert_eq!(folder.findings("."), [""; 0]);
    folder.tcc("list .").says("h:small").omits("f:").omits("g:");
}

#[test]
fn too_many_or_too_large_variants_are_refused() {
    let zip =
        |items: usize| group("zip_override_c", &format!("max_seq_len: {:?}", vec![64; items]));
    assert_eq!(findings(&format!("{BASE}{}", zip(1000))), [""; 0]);
    assert_eq!(findings(&format!("{BASE}{}", zip(1001))), ["error limit_exceeded"]);
    let large = format!("{BASE}  setup_script: {}\n{}", "x".repeat(20_000), zip(1000));
    assert_eq!(findings(&large), ["error limit_exceeded"]);
    let wordy = format!("# {}\n{BASE}{}", "x".repeat(20_000), zip(1000));
    with(&wordy).tcc("import f.yaml --into specs").exits(1).says("limit_exceeded");
    let servers = format!("server_configs:\n{}", "- client_configs: []\n".repeat(1001));
    assert_eq!(findings(&servers), ["error limit_exceeded"]);
}

#[test]
fn a_fix_changes_its_own_bytes_wherever_the_value_stands() {
    let in_zip = family() + &group("zip_override_c", "moe_config: {backend: [TRTLLM, CUTLASS]}");
    let in_entry = SERVERS.replace("gpus: 2", "moe_config: {backend: CUTLASS}");
    for right in [family(), in_zip, in_entry, family().replace('\n', "\r\n")] {
        assert_eq!(fixed(&right.replace("CUTLASS", "cutlass")), right);
    }
}

const OLD_KEY: &str = "speculative_config: {decoding_type: MTP, num_nextn_predict_layers: 1}";

#[test]
fn a_key_is_renamed_only_where_that_is_right_for_every_variant() {
    let base = format!("{BASE}        {OLD_KEY}\n");
    let in_zip = format!("{BASE}{}", group("zip_override_c", &OLD_KEY.replace('1', "[1, 2]")));
    for text in [base.clone() + &group("override_a", "") + &group("override_b", ""), in_zip] {
        assert_eq!(fixed(&text), text.replace("num_nextn_predict_layers", "max_draft_len"));
    }
    let spec = |keys| group("override_b", &format!("speculative_config: {{{keys}}}"));
    for other in [
        spec("num_nextn_predict_layers: null"),
        spec("max_draft_len: null"),
        spec("max_draft_len: 2"),
        "override_b: {backend: {type: sglang}}\n".into(),
        group("zip_override_b", "max_seq_len: []"),
    ] {
        let text = base.clone() + &group("override_a", "") + &other;
        assert_eq!(fixed(&text), text);
        with(&text).tcc("check f.yaml --release 1.4").says("num_nextn").omits("--fix");
    }
}

#[test]
fn a_value_that_another_variant_repeats_elsewhere_is_not_fixed() {
    let own = group("override_a", "moe_config: {backend: &name cutlass}");
    let text = format!("{BASE}{own}override_b: {{name: *name}}\n");
    assert_eq!(fixed(&text), text);
}

#[test]
fn a_new_variant_does_not_make_an_old_slip_new() {
    let folder = with(&family().replace("moe_config", "moe_confg"));
    folder.commit().append("f.yaml", &group("override_c", ""));
    assert_eq!(folder.findings("f.yaml --base HEAD"), [""; 0]);
    folder.append("f.yaml", &group("override_d", "max_sek_len: 8"));
    assert_eq!(folder.findings("f.yaml --base HEAD"), ["error unknown_option"]);
}

#[test]
fn diff_pairs_the_tests_of_a_file_by_name() {
    let folder = with(&family());
    folder.write("s.yaml", SERVERS).commit();
    folder.edit("f.yaml", "override_a", &(group("override_0", "max_batch_size: 2") + "override_a"));
    folder.edit("f.yaml", "128", "256").edit("s.yaml", "512", "256");
    let run = folder.tcc("diff . --base HEAD").succeeds();
    let run = run.says("f:override_0").says("f:zip_override_b[1]").says("s:small");
    let run = run.says("client_configs[0].isl: 512 -> 256");
    run.omits("override_a").omits("b[0]").omits("s:large");
}

#[test]
fn show_takes_a_test_of_a_file() {
    let folder = with(&family());
    folder.write("other/f.yaml", family()).write("s.yaml", SERVERS);
    folder.tcc("show f.yaml:override_a").succeeds().says("overrides 8 at f.yaml:11");
    folder.tcc("show f.yaml").exits(2).says("f.yaml:zip_override_b[1]");
    folder.tcc("list .").says("other/f.yaml:override_a");
    let shown = folder.tcc("show s:large").succeeds().stdout;
    assert!(shown.lines().any(|line| line.split_whitespace().eq(["nodes", "2"])), "{shown}");
}

#[test]
fn each_client_is_a_workload() {
    assert_eq!(findings(SERVERS), [""; 0]);
    let second =
        |keys: &str| SERVERS.replace("osl: 128}", &format!("osl: 128}}\n      - {{{keys}}}"));
    assert_eq!(findings(&second("isl: 4096")), ["error prompt_above_budget"]);
    assert_eq!(findings(&second("isl: 4096, benchmark_client: agentx")), [""; 0]);
    assert_eq!(findings(&second("isl: long")), ["error invalid_value"]);
    let limited = second("isl: 8, osl: 1000").replace("gpus: 2", "max_seq_len: 1000");
    assert_eq!(findings(&limited), ["error sequence_too_short"]);
    let by_default = SERVERS.replace("model_name: other", "max_num_tokens: 1000");
    with(&by_default).tcc("check f.yaml").says("a prompt of 1024 tokens");
    let no_clients = format!("{SERVERS}  - name: idle\n");
    with(&no_clients).tcc("check f.yaml").exits(1).says("client_configs");
}

#[test]
fn a_misspelt_key_of_the_runner_is_found() {
    for (right, wrong, level) in
        [("model_name: other", "model_nam: other", "error"), ("isl:", "isll:", "warning")]
    {
        let text = SERVERS.replace(right, wrong);
        assert_eq!(findings(&text), [format!("{level} unknown_option")]);
        with(&text).tcc("check f.yaml").says("did you mean");
    }
}

#[test]
fn an_option_that_another_file_may_supply_is_unknown() {
    let long = SERVERS.replace("512", "4096");
    let named = long.replace("gpus: 2", "extra_llm_api_config_path: a.yaml");
    assert_eq!(findings(&named), [""; 0]);
    with(&named).tcc("show f.yaml:small").says("1 worker of ? GPUs each");
    let stated = named.replace(
        "a.yaml",
        "a.yaml\n    enable_chunked_prefill: false\n    context_parallel_size: 1",
    );
    assert_eq!(findings(&stated), ["error prompt_above_budget"]);
}

#[test]
fn a_format_that_is_only_read_is_refused_by_import() {
    let folder = with(SERVERS);
    folder.tcc("import f.yaml --into specs").exits(1).says("a spec cannot write");
    folder.write("g.yaml", family()).tcc("import . --into specs").succeeds().says("1 passed over");
}

/// Some options, each perhaps null. With `rows`, each is a list of one or of so many.
fn changes(rows: Option<usize>) -> impl Strategy<Value = Json> {
    let value = || prop::option::weighted(0.7, 1..5_u8);
    let cell = move || {
        (any::<bool>(), prop::collection::vec(value(), rows.unwrap_or(1))).prop_map(
            move |(is_one, items)| match rows {
                None => json!(items[0]),
                Some(_) => json!(if is_one { &items[..1] } else { &items[..] }),
            },
        )
    };
    let keys = |names: &'static [&str]| {
        prop::collection::btree_map(prop::sample::select(names), cell(), 1..3)
    };
    let parts = (keys(&["max_batch_size", "stream_interval"]), keys(&["max_num_tokens"]));
    (parts, any::<bool>()).prop_map(|((top, inner), is_named)| {
        let mut options = json!(top);
        options["moe_config"] = json!(inner);
        options["kv_cache_config"] = json!({ "max_tokens": options["stream_interval"] });
        let mut group = json!({ "backend": { "trtllm_config": { "aggregated": options } } });
        if is_named {
            group["name"] = "own".into();
        }
        group
    })
}

#[test]
fn each_variant_comes_back_from_import_and_build_and_the_family_stays() {
    let folder = Folder::new();
    for (number, (a, b)) in samples((changes(None), changes(Some(3))), 12).into_iter().enumerate() {
        let text = format!("{BASE}# About a.\noverride_a: {a}\nzip_override_b: {b}\n");
        folder.write(&format!("generated/test_configs/f{number}.yaml"), text);
    }
    let families = folder.files("generated/test_configs");
    folder.script("expand_families.py", &["generated/test_configs", "expected"]);
    families.iter().for_each(|(name, text)| _ = folder.write(&format!("expected/{name}"), text));
    folder.tcc("import generated/test_configs --into specs").succeeds().says("stays as it is");
    folder.tcc("build specs").succeeds();
    assert_eq!(folder.load_yaml("generated/test_configs"), folder.load_yaml("expected"));
    let built = folder.files("generated/test_configs");
    assert!(families.iter().all(|(name, text)| built[name] == *text));
    let specs = String::from_utf8(folder.files("specs").into_values().flatten().collect()).unwrap();
    assert!(specs.contains("profile f0_base {"));
    assert_eq!(specs.matches("# About a.").count(), 12);
    folder.tcc("import generated/test_configs --into specs").succeeds().says("imported 0");
}

#[test]
fn a_variant_never_takes_the_place_of_another_family() {
    let folder = Folder::new();
    folder.write("generated/test_configs/f.yaml", family());
    folder.write("generated/test_configs/f_a.yaml", family());
    folder.tcc("import generated/test_configs --into specs").succeeds();
    folder.tcc("build specs").exits(1).says("f_a.yaml");
    assert_eq!(folder.read("generated/test_configs/f_a.yaml"), family());
}

#[test]
fn the_editor_knows_the_keys_of_each_test() {
    let folder = Folder::new();
    let mut editor = Editor::new(&folder, "f.yaml");
    let in_zip = "zip_override_b:\n  backend:\n    trtllm_config:\n      aggregated:\n        ";
    for (text, present, absent) in [
        (format!("{BASE}        max_‸"), "max_seq_len", "resources"),
        (format!("{BASE}{in_zip}max_‸\n        a: [1]"), "max_seq_len", "resources"),
        (format!("{BASE}override_a:\n  ‸"), "resources", "max_seq_len"),
        (format!("{SERVERS}    max_‸"), "max_seq_len", "isl"),
        (format!("{SERVERS}    ‸"), "match_mode", "isl"),
        (format!("{SERVERS}      - name: a\n        ‸"), "isl", "max_seq_len"),
    ] {
        let items = editor.type_text(&text).ask("completion");
        let has = |label| items.as_array().into_iter().flatten().any(|it| it["label"] == label);
        assert!(has(present) && !has(absent), "{text}");
    }
    for text in [family(), SERVERS.into()] {
        let hover = editor.type_text(&text.replacen("tensor_", "ten‸sor_", 1)).ask("hover");
        assert!(hover.to_string().contains("`tensor_parallel_size`"), "{hover}");
        let found = editor.type_text(&text.replacen("max_", "mx_", 1)).diagnostics();
        assert_eq!(found.as_array().unwrap().len(), 1, "{found}");
        assert_eq!(found[0]["code"], "unknown_option");
    }
}

#[test]
fn the_schema_may_stand_beside_the_base_or_in_it() {
    let beside = include_str!("../cases/layouts/srt_override_variant/input/variants.yaml");
    let inside = beside.replace("schema: 2\nbase:", "base:\n  schema: 2");
    for text in [beside, &inside, &format!("schema: 1\n{inside}")] {
        assert_eq!(findings(text), ["error resources_mismatch"], "{text}");
    }
    let folder = Folder::new();
    let typed = format!("{beside}\n    prefill:\n      args:\n        max_‸\n        a: 1\n");
    let items = Editor::new(&folder, "f.yaml").type_text(&typed).ask("completion");
    assert!(items.to_string().contains("\"max_seq_len\""), "{items}");
}

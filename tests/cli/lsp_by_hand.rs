//! The language server in hand-written configs, lists and waivers.

use serde_json::{Value as Json, json};

use crate::support::Folder;
use crate::support::editor::{Editor, texts};

const PERF_SANITY: &str = "worker_config:\n  ctx:\n    max_batch_size: 1\n";
const RECIPE: &str = "backend:\n  type: trtllm\n  trtllm_config:\n    prefill: {}\n";

#[test]
fn completion_finds_the_path_in_half_typed_yaml() {
    let in_role = |text: &str| format!("context_servers:\n  {text}");
    let cases = [
        (in_role("‸"), "max_batch_size num_instances", "max_retries tp env"),
        (in_role("max_‸\n  num_instances: 1\n"), "max_batch_size", "max_retries"),
        (in_role("num_instances: 1\r\nma‸\r\n"), "max_retries generation_servers", "policy"),
        (in_role("kv_cache_config: &kv # a: {\n\n    dt‸\n  a: 1"), "dtype", "num_instances"),
        (in_role("kv_cache_config:\n    dtype: fp8\n  ‸"), "num_instances", "tokens_per_block"),
        (in_role("kv_cache_config: {dtype: \"a}\", block_reuse_config: {‸"), "policy", "dtype"),
        (in_role("kv_cache_config: {\n    dtype: fp8,\n    ‸\n  }"), "tokens_per_block", "urls"),
        (in_role("urls: [a,\n  moe_config:\n    ‸"), "backend", "urls"),
        (in_role("urls:\n  - localhost:8001\n  ‸"), "num_instances", "max_retries"),
        (in_role("'moe_config':\n    backend: ‸"), "TRTLLM", "WIDEEP backend"),
        (in_role("moe_config: {backend: 'T‸"), "TRTLLM", "null"),
        (in_role("enable_attention_dp: ‸ # why"), "true false", "urls"),
        (
            in_role("speculative_config:\n    ‸\n    decoding_type: NGram"),
            "is_keep_all",
            "relaxed_topk",
        ),
        (in_role("speculative_config: {decoding_type: MTP, ‸}"), "relaxed_topk", "is_keep_all"),
        (in_role("# ‸"), "", "urls"),
        (in_role("moe_config: |\n    ‸"), "", "backend urls"),
        ("context_servers: {max_‸}".into(), "max_batch_size", "max_retries"),
        ("{\"generation_servers\": {\"moe_config\": {\"‸\": 1}}}".into(), "backend", "urls"),
        (format!("{PERF_SANITY}  gen:\n    ‸"), "max_batch_size", "num_instances"),
        (format!("{PERF_SANITY}slurm:\n  job‸\n  account: a"), "job_time", "max_batch_size"),
        (format!("{PERF_SANITY}benchmark: {{mode: ‸"), "gen_only", "mode"),
        (format!("{RECIPE}    ‸"), "decode aggregated", "max_batch_size"),
        (format!("{RECIPE}    decode:\n      moe_config:\n        ‸"), "backend", "decode"),
        (format!("{RECIPE}benchmark:\n  type: sa-‸"), "sa-bench", "isl"),
    ];
    let folder = Folder::new();
    let mut editor = Editor::new(&folder, "a.yaml");
    for (text, present, absent) in cases {
        let items = editor.type_text(&text).ask("completion");
        let labels = texts(&items, "label");
        let has = |label| labels.contains(&label);
        let is_right = present.split_whitespace().all(has) && !absent.split_whitespace().any(has);
        assert!(is_right, "{text}: {labels:?}");
    }
}

#[test]
fn a_config_is_completed_and_explained_in_the_words_of_a_spec() {
    let folder = Folder::new();
    let mut spec = Editor::new(&folder, "specs/a.tcc");
    let mut config = Editor::new(&folder, "a.yaml");
    spec.type_text("profile p { workers.kv_cache_config.dt‸ype }");
    config.type_text("context_servers:\n  kv_cache_config:\n    dt‸ype");
    for key in ["label", "detail", "documentation"] {
        assert_eq!(texts(&config.ask("completion"), key), texts(&spec.ask("completion"), key));
    }
    let meaning = spec.ask("hover")["contents"].take();
    assert!(meaning["value"].as_str().unwrap().starts_with("`kv_cache_config.dtype`"));
    assert_eq!(config.ask("hover")["contents"], meaning);
    config.type_text("context_servers: {kv_cache_config: {dtype: f‸p8}}");
    assert_eq!(config.ask("hover")["contents"], meaning);
}

#[test]
fn a_config_cut_anywhere_gets_an_answer() {
    let text = "context_servers: &a\r\n  é: ['it''s', \"\\\"😀\\é\", {? : , !t [}]\n  - - |\n   x\n\t: :\n---\n, *a: >";
    let folder = Folder::new();
    let mut editor = Editor::new(&folder, "a.yaml");
    for (cut, _) in text.char_indices() {
        editor.type_text(&text[..cut]).ask("completion");
        editor.type_text(&format!("{}‸{}", &text[..cut], &text[cut..])).ask("hover");
    }
}

#[test]
fn waivers_are_judged_by_their_project_and_the_lists_in_their_folder() {
    let folder = Folder::with_spec(
        "project { waives_file = \"../lists/waives.txt\" }\nsuite s { function = \"t.py::t\" }",
    );
    let waivers = "t.py::t[gone] SKIP (slow)\nt.py::t[listed] SKIP (slow)\n";
    folder.write("lists/qa/nightly.txt", "t.py::t[listed]\nt.py::t[listed]\n");
    folder.write("lists/waives.txt", waivers);
    let mut editor = Editor::new(&folder, "lists/waives.txt");
    let found = editor.type_text(waivers).diagnostics();
    assert_eq!(texts(&found, "code"), ["waiver_stale"]);
    assert_eq!(texts(&found, "code"), checked(&folder, "waives.txt"));
    editor.ask("hover");
    assert!(!json!(editor.unasked).to_string().contains("nightly"), "a closed list stays quiet");

    let uri = editor.uri.clone();
    editor.switch_to(&folder, "lists/qa/nightly.txt", "t.py::t[listed]\nt.py::t[gone]\n");
    editor.wait_for(|params| params["uri"] == uri && params["diagnostics"] == json!([]));
}

#[test]
fn a_quick_fix_sorts_the_waivers() {
    let folder = Folder::new();
    let mut editor = Editor::new(&folder, "waives.txt");
    let found = editor.type_text("t.py::b SKIP (slow)\n‸t.py::a SKIP (slow)\n").diagnostics();
    assert_eq!(texts(&found, "code"), ["waivers_unsorted"]);
    editor.take_fix("Sort the waivers");
    assert_eq!(editor.diagnostics(), json!([]));
}

/// The rules that `tcc check .` finds broken in the file of this name.
fn checked(folder: &Folder, name: &str) -> Vec<String> {
    let report = folder.tcc("check . --format json").json();
    let findings = report["findings"].as_array().unwrap().iter();
    let here = findings.filter(|it| it["file"].as_str().unwrap().ends_with(name));
    here.map(|it| it["rule"].as_str().unwrap().to_owned()).collect()
}

const PROJECT: &str = "project { lists_dir = \"../lists\" }\n\
    list one { file = \"test-db/l0_b200.yml\", gpu = \"B200\", gpu_count = 1 }\n\
    test t { workers.tp = 4, node_id = \"test_x.py::test_b\" }\n";

#[test]
fn a_list_follows_the_project_that_claims_it() {
    let folder = Folder::new();
    let list = "version: 0.0.1\nl0_b200:\n- condition:\n    ranges:\n      \
                system_gpu_count: {gte: 1, lte: 1}\n  tests:\n  - test_x.py::test_b\n";
    folder.write("specs/a.tcc", PROJECT).write("lists/test-db/l0_b200.yml", list);
    let mut editor = Editor::new(&folder, "lists/test-db/l0_b200.yml");
    let found = editor.type_text(list).diagnostics();
    assert_eq!(texts(&found, "code"), ["list_would_skip"]);
    assert_eq!(texts(&found, "code"), checked(&folder, "l0_b200.yml"));

    let uri = editor.uri.clone();
    editor.switch_to(&folder, "specs/a.tcc", &PROJECT.replace("../lists", "../elsewhere"));
    editor.wait_for(|params| params["uri"] == uri && params["diagnostics"] == json!([]));
    editor.type_text(PROJECT);
    editor.wait_for(|params| params["uri"] == uri && params["diagnostics"] == found);
    editor.ask("hover");
    assert!(editor.unasked.iter().all(|it| it["params"]["uri"] != uri), "published twice");
}

#[test]
fn closing_a_file_clears_its_findings() {
    let folder = Folder::new();
    let mut editor = Editor::new(&folder, "qa.txt");
    let found = editor.type_text("test_x.py::test_a\ntest_x.py::test_a\n").diagnostics();
    assert_eq!(texts(&found, "code"), ["duplicate_entry"]);
    editor.notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri } }));
    assert_eq!(editor.wait_for(|params| params["uri"].is_string())["diagnostics"], json!([]));
}

#[test]
fn a_generated_config_leaves_its_findings_to_its_spec() {
    let folder = Folder::with_shipped_specs();
    folder.tcc("build specs").succeeds();
    let (name, bytes) = folder.files("generated/test_configs").pop_first().unwrap();
    let text = String::from_utf8(bytes).unwrap() + "max_batch_sise: 8\n";
    let mut editor = Editor::new(&folder, &format!("generated/test_configs/{name}"));
    assert_eq!(editor.type_text(&text).diagnostics(), json!([]));
    let unmarked: Vec<_> = text.lines().filter(|line| !line.starts_with('#')).collect();
    assert_ne!(editor.type_text(&unmarked.join("\n")).diagnostics(), json!([]));
}

#[test]
fn foreign_files_get_nothing() {
    let files = [
        ("chart/values.yaml", "backend:\n  max_batch‸_size: {{ .Values.size }}\n"),
        (".github/workflows/ci.yml", "name:  ci\non: push\njobs:\n  na‸me: [\n"),
        ("zed.yaml", "context_servers:\n  mine:\n    com‸mand: a\n"),
        ("requirements.txt", "py‸test==8\npytest==8\n"),
    ];
    let folder = Folder::with_spec("profile {");
    for (file, text) in files {
        let mut editor = Editor::new(&folder, file);
        assert_eq!(editor.type_text(text).diagnostics(), json!([]), "{file}");
        for feature in ["completion", "hover", "formatting", "documentSymbol", "rename"] {
            assert_eq!(editor.ask(feature), Json::Null, "{file}: {feature}");
        }
        assert!(editor.unasked.is_empty(), "{file}: {:?}", editor.unasked);
    }
}

#[test]
fn formatting_and_renaming_are_for_specs_alone() {
    let folder = Folder::new();
    let mut editor = Editor::uninitialized(&folder, "a.yaml");
    let dynamic = json!({ "dynamicRegistration": true });
    let offer =
        editor.initialize(json!({ "textDocument": { "formatting": dynamic, "rename": dynamic } }));
    assert_eq!(
        (offer.get("documentFormattingProvider"), offer.get("renameProvider")),
        (None, None)
    );
    let registered = editor.wait_for(|_| true)["registrations"].take();
    assert_eq!(texts(&registered, "method"), ["textDocument/formatting", "textDocument/rename"]);
    for registration in registered.as_array().unwrap() {
        assert_eq!(
            registration["registerOptions"]["documentSelector"],
            json!([{ "language": "tcc" }])
        );
    }
    editor.open("");
    editor.type_text("context_‸servers:   {}");
    assert_eq!((editor.ask("formatting"), editor.ask("rename")), (Json::Null, Json::Null));
}

#[test]
fn a_fix_changes_only_its_value() {
    let folder = Folder::new();
    let mut editor = Editor::new(&folder, "a.yaml");
    let text = "generation_servers:\n  max_batch_size: 128\n  cuda_graph_config: {batch_sizes: [1, ‸256]} # wide\n";
    assert!(
        texts(&editor.type_text(text).diagnostics(), "code").contains(&"graph_size_above_batch")
    );
    let edits = editor.ask("codeAction")[0]["edit"]["changes"][&editor.uri].take();
    assert_eq!(texts(&edits, "newText"), ["[1]"]);
    assert_eq!(edits[0]["range"]["start"]["line"], 2);
    editor.take_fix("Write [1]");
    assert!(!texts(&editor.diagnostics(), "code").contains(&"graph_size_above_batch"));
}

#[test]
fn each_finding_in_a_selection_gets_its_own_fix() {
    let folder = Folder::new();
    let mut editor = Editor::new(&folder, "a.yaml");
    let text = "moe_config:\n  backend: cutlass\nmax_batch_sise: 8\nmax_num_tokens: '64'\n";
    editor.type_text(text).diagnostics();
    let range =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 4, "character": 0 } });
    let params = json!({ "textDocument": { "uri": editor.uri }, "range": range, "context": { "diagnostics": [] } });
    let actions = editor.request("textDocument/codeAction", params)["result"].take();
    let cures = texts(&actions, "title").into_iter().take_while(|it| !it.starts_with("Allow"));
    assert_eq!(Vec::from_iter(cures), ["Write CUTLASS", "Write max_batch_size", "Write 64"]);
}

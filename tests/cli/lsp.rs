//! The language server, over the protocol.

use serde_json::{Value as Json, json};

use crate::support::Folder;
use crate::support::editor::Editor;

fn editing() -> (Folder, Editor) {
    let folder = Folder::with_shipped_specs();
    let editor = Editor::new(&folder, "specs/unsaved.tcc");
    (folder, editor)
}

fn range(line: u32, start: u32, end: u32) -> Json {
    json!({ "start": { "line": line, "character": start }, "end": { "line": line, "character": end } })
}

#[test]
fn completion_offers_what_is_valid_at_the_cursor() {
    let cases = [
        ("‸", "test profile", "tp"),
        ("test t: ‸", "stress mixed_stress", "long_prompts"),
        ("test t {\n  ‸", "model workers gpus use", "max_batch_size function"),
        ("suite s { ‸ }", "function model", "path"),
        ("model n { ‸ }", "quant hf_config", "workers"),
        (
            "test t { workers { max_‸",
            "max_batch_size tp env",
            "use_cuda_graph enable_locality_domains",
        ),
        ("test t { generation { kv_cache_config { block_reuse_config.‸", "policy", "dtype use"),
        (
            "test t { workers.speculative_config { ‸, decoding_type = \"NGram\" } }",
            "is_keep_all",
            "relaxed_topk",
        ),
        (
            "test t { use qwen3_32b, server.speculative_config { ‸ } }",
            "eagle3_model_arch",
            "is_keep_all",
        ),
        ("test t { workers { moe_config.backend = ‸", "TRTLLM", "WIDEEP min"),
        ("test t { workers { moe_config.backend = \"T‸", "TRTLLM", "min"),
        ("test t { gpus = [\"B200\", \"‸\"] }", "GB300", "qa_stress"),
        ("test t { model = ‸", "glm5_nvfp4", "qa_stress"),
        ("test t { lists = [‸", "qa_stress", "glm5_nvfp4"),
        ("test t { use ‸", "long_prompts", "stress"),
        ("test t { allow ‸", "graphs_below_batch", "syntax_error"),
        ("test t: stress { params { ‸", "request_count", "incomplete_threshold"),
        (
            "for ranks in [1] { test t { workers { let n = 1\n ep = ‸",
            "ranks n powers_of_two tp workload",
            "use",
        ),
        ("test t { id = \"a{workload.‸}\" }", "input_tokens", "tp"),
        ("profile p(size) { ‸", "max_batch_size workers", "path"),
        ("profile p(size) { tp = ‸", "size", "path"),
        ("profile p { ‸ }\ntest t { workers.kv_cache_config { use p } }", "dtype", "workers"),
        ("test t { format = \"srt-slurm\", extra { ‸ } }", "frontend", "hardware"),
        ("test t { extra { slurm.‸ }, format = \"perf-sanity\" }", "job_time", "frontend"),
        ("test open { workers {\nmodel n { ‸", "quant", "tp"),
        ("test t { # ‸", "", "model"),
    ];
    let (_folder, mut editor) = editing();
    for (text, present, absent) in cases {
        let items = editor.type_text(text).ask("completion");
        let has = |label: &str| items.as_array().unwrap().iter().any(|item| item["label"] == label);
        assert!(
            present.split_whitespace().all(has) && !absent.split_whitespace().any(has),
            "{text}: {:?}",
            items
                .as_array()
                .unwrap()
                .iter()
                .map(|item| &item["label"])
                .take(30)
                .collect::<Vec<_>>()
        );
    }
    let first = &editor.type_text("test t { format = di‸s }").ask("completion")[0];
    assert_eq!(first["textEdit"], json!({ "range": range(0, 18, 21), "newText": "\"disagg\"" }));
}

#[test]
fn findings_arrive_as_you_type_with_their_places_and_fixes() {
    let (_folder, mut editor) = editing();
    let text = "test t {\r\n  use deepseek_r1, env.A = \"😀é\", generation.cuda_graph_config.batch_sizes = [1, ‸256]\r\n}";
    let [found] = &editor.type_text(text).diagnostics().as_array().unwrap().clone()[..] else {
        panic!("expected one finding")
    };
    assert_eq!(
        (&found["code"], &found["range"]),
        (&json!("graph_size_above_batch"), &range(1, 77, 85))
    );
    assert!(
        found["relatedInformation"][0]["location"]["uri"]
            .as_str()
            .unwrap()
            .ends_with("specs/profiles.tcc")
    );
    let edit = editor.ask("codeAction")[0]["edit"]["changes"][&editor.uri][0].clone();
    assert_eq!(edit["newText"], "[1, 128]");
    assert_eq!(
        editor.change(json!({ "range": edit["range"], "text": edit["newText"] })).diagnostics(),
        json!([])
    );
    assert_eq!(
        editor.type_text("test t { use deep‸sek_r1 }").ask("codeAction")[0]["title"],
        "Write deepseek_r1"
    );
}

#[test]
fn hover_explains_options_and_tests() {
    let (_folder, mut editor) = editing();
    let mut says = |text: &str, parts: &[&str]| {
        let hover = editor.type_text(text).ask("hover");
        assert!(
            parts.iter().all(|part| hover["contents"]["value"]
                .as_str()
                .is_some_and(|value| value.contains(part))),
            "{hover}"
        );
    };
    says(
        "test t { use deepseek_r1, generation { t‸p = 8 } }",
        &["tensor_parallel_size", "an int", "Default: `1`", "8  # at specs/unsaved.tcc:1"],
    );
    says(
        "test t { use deepseek_r1, generation.stream_interval = max_‸batch_size }",
        &["128  # at specs/profiles.tcc:6, profile under_load"],
    );
    let test = "test ‸t: stress { use deepseek_r1, params { request_count = 1, accuracy_threshold = 0.5 } }";
    says(
        test,
        &["[input8k-output1k-conc512-t]", "8 GPUs", "skip_pre_blackwell", "generation_servers:"],
    );
    says("test t { model = glm‸5_nvfp4 }", &["GLM-5-NVFP4"]);
    says("let x = round‸_up(1, 2)", &["least multiple"]);
}

#[test]
fn names_lead_to_their_definitions_and_uses() {
    let (_folder, mut editor) = editing();
    editor.type_text("test t { use python_‸transceiver }\nlet size = 1");
    assert!(editor.ask("definition")["uri"].as_str().unwrap().ends_with("profiles.tcc"));
    assert_eq!(editor.ask("references").as_array().unwrap().len(), 4);
    let renamed = editor.ask("rename");
    assert_eq!(renamed["changes"].as_object().unwrap().len(), 3);
    assert_eq!(
        renamed["changes"][&editor.uri],
        json!([{ "range": range(0, 13, 31), "newText": "renamed" }])
    );
    let clash = json!({ "textDocument": { "uri": editor.uri }, "position": editor.cursor, "newName": "eagle3" });
    assert!(
        editor.request("textDocument/rename", clash)["error"]["message"]
            .as_str()
            .unwrap()
            .contains("already")
    );
    let symbols = editor.ask("documentSymbol");
    assert_eq!((&symbols[0]["name"], &symbols[1]["name"]), (&json!("t"), &json!("size")));
    assert_eq!(editor.type_text("let  a=1").ask("formatting")[0]["newText"], "let a = 1\n");
    assert_eq!(editor.type_text("let  a=").ask("formatting"), json!([]));
}

#[test]
fn no_message_ends_the_server() {
    let (_folder, mut editor) = editing();
    editor.send("{not json");
    editor.notify("textDocument/didChange", json!(7));
    assert_eq!(editor.request("no/such", Json::Null)["error"]["code"], -32601);
    assert_eq!(editor.request("textDocument/hover", json!([]))["result"], Json::Null);
    editor.type_text(&"(".repeat(100_000)).cursor = json!({ "line": 9, "character": 1_u64 << 40 });
    assert!(editor.ask("completion").is_array());
    assert_eq!(editor.shut_down(), Some(0));
}

#[test]
fn every_cut_of_every_shipped_spec_still_completes() {
    // Alone in its project, so that each of the thousands of cuts compiles only itself.
    let mut editor = Editor::new(&Folder::new(), "specs/cut.tcc");
    for bytes in Folder::with_shipped_specs().files("specs").into_values() {
        let text = String::from_utf8(bytes).unwrap();
        for (cut, _) in text.char_indices() {
            assert!(editor.type_text(&text[..cut]).ask("completion").is_array());
            if cut % 7 == 0 {
                editor.ask("hover");
            }
        }
    }
}

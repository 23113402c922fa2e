//! Quick fixes, carried out as an editor does.

use serde_json::{Value as Json, json};

use crate::support::editor::{Editor, texts};
use crate::support::{Folder, PRELUDE, code_blocks, files_under, repository};

const SPEC: &str = "specs/main.tcc";
const CONFIG: &str = "a.yaml";
const MODULE: &str = "defs/d/test_x.py";
const LIST: &str = "test_lists/qa/n.txt";
const TEST_DB: &str = "test_lists/test-db/l0_a10.yml";
const WAIVERS: &str = "test_lists/waives.txt";

const SERVING: &str = "import pytest\n\n\n\
    @pytest.mark.parametrize(\"size\", [\"small\", \"large\"])\n\
    def test_serving(size):\n    pass\n";

fn checkout() -> Folder {
    let folder = Folder::new();
    folder.write("specs/base.tcc", format!("{PRELUDE}test first {{ use base }}\n"));
    folder.write(MODULE, SERVING).write("defs/d/configs/tiny.yaml", config(""));
    folder.write(LIST, "d/test_x.py::test_serving[small]\n");
    folder
}

fn test(body: &str) -> String {
    format!("test t {{ use base, {body} }}\n")
}

fn config(line: &str) -> String {
    format!(
        "cache_transceiver_config: {{backend: NIXL}}\r\ngeneration_servers: {{}}\r\n\
         context_servers:\r\n  num_instances: 1\r\n  {line}"
    )
}

fn block(condition: &str, id: &str) -> String {
    format!("version: 0.0.1\nl0_a10:\n- condition:\n    {condition}\n  tests:\n  - {id}\n")
}

/// In each text, the fix of that title at `‸` must leave no finding.
fn each_is_cured(cases: &[(&str, String, &str)]) {
    for (file, text, title) in cases {
        let folder = checkout();
        let mut editor = Editor::new(&folder, file);
        assert_ne!(editor.type_text(text).diagnostics(), json!([]), "{text}");
        assert_eq!(editor.take_fix(title).diagnostics(), json!([]), "{text}");
    }
}

#[test]
fn a_suggestion_in_a_spec_is_a_quick_fix() {
    let suite = "suite s { function = \"t.py::t\", params { count = 1 } }\n";
    let in_suite =
        |body| format!("{suite}test t: s {{ use base, allow test_in_no_list \"x\", {body} }}");
    each_is_cured(&[
        (SPEC, "‸tset t { use base }".into(), "Write test"),
        (SPEC, "test t { use ‸bsae }".into(), "Write base"),
        (SPEC, "test \"a-1\" { use base }\ntest t { use ‸a_1 }".into(), "Write \"a-1\""),
        (SPEC, test("‸timeout = 5"), "Write timeout_minutes"),
        (SPEC, test("workers.‸max_bach_size = 8"), "Write max_batch_size"),
        (SPEC, test("workers.‸TP = 1"), "Write tensor_parallel_size"),
        (SPEC, test("workers.‸tokens_per_blok = 32"), "Write kv_cache_config.tokens_per_block"),
        (SPEC, test("workers.moe_config.backend = ‸\"CUTLAS\""), "Write CUTLASS"),
        (SPEC, test("workers.max_batch_size = ‸mni(1, 2)"), "Write min"),
        (SPEC, test("let s = {size = 8}, workers.max_batch_size = s.‸sise"), "Write size"),
        (SPEC, test("gpus = [‸\"H10O\"]"), "Write H100"),
        (SPEC, test("marks.‸skip_pre_hoper = true"), "Write skip_pre_hopper"),
        (
            SPEC,
            test("allow ‸unused_alow \"x\", allow graphs_below_batch \"x\""),
            "Write unused_allow",
        ),
        (SPEC, in_suite("params.‸cuont = 2"), "Write count"),
    ]);
}

#[test]
fn a_bare_word_is_quoted() {
    each_is_cured(&[
        (SPEC, test("workers { moe_config.backend = ‸CUTLASS }"), "Write \"CUTLASS\""),
        (SPEC, test("env.A = ‸nam"), "Write \"nam\""),
        (SPEC, test("workers.dp = ‸False"), "Write false"),
    ]);
}

#[test]
fn a_suggestion_in_a_hand_written_file_is_a_quick_fix() {
    const SMALL: &str = "d/test_x.py::test_serving[small]";
    let write_small = &format!("Write {SMALL}");
    let mapped = |file, key| {
        format!(
            "import os\n\ndef get_test_config(test_desc, test_root):\n    \
             config_map = {{\"tiny\": f\"{{os.path.dirname(__file__)}}/configs/{file}\"}}\n    \
             return config_map[test_desc]\n\n\
             def test_a():\n    get_test_config({key}, \"\")\n{SERVING}"
        )
    };
    let launching = |option| {
        let body = format!("LLM('Acme/Foo', {option}=8)");
        format!("from tensorrt_llm import LLM\n{}", SERVING.replace("pass", &body))
    };
    let marked = |mark| SERVING.replace("def ", &format!("@pytest.mark.{mark}(1)\ndef "));
    each_is_cured(&[
        (CONFIG, config("max_‸batch_sise: 8"), "Write max_batch_size"),
        (CONFIG, config("\"max_‸batch_sise\": 8"), "Write max_batch_size"),
        (CONFIG, config("‸tokens_per_blok: 32"), "Write kv_cache_config.tokens_per_block"),
        (CONFIG, config("moe_config: {backend: CUT‸LAS}"), "Write CUTLASS"),
        (CONFIG, config("moe_config: {backend: \"CUT‸LAS\"}"), "Write CUTLASS"),
        (
            CONFIG,
            config("max_batch_sise: 8  # é😀 ‸# tcc: allow unknwon_option new"),
            "Write unknown_option",
        ),
        (LIST, "‸d/test_x.py::test_servng[small]".into(), "Write test_serving"),
        (LIST, "‸d/test_x.py::test_serving[smal] TIMEOUT (5)\r\n".into(), write_small),
        (LIST, "‸d/test_y.py::test_serving[small]\n".into(), "Write d/test_x.py"),
        (
            TEST_DB,
            block("terms: {stage: pre_merge}", "\"‸d/test_x.py::test_serving[smal]\""),
            write_small,
        ),
        (TEST_DB, block("terms: {stage: ‸pre_mrege}", SMALL), "Write pre_merge"),
        (TEST_DB, block("ranges: {}\n    ‸trems: {stage: pre_merge}", SMALL), "Write terms"),
        (WAIVERS, format!("‸full:B20O/{SMALL} SKIP (slow)\n"), "Write B200"),
        (WAIVERS, "‸d/test_x.py::test_serving[smal] SKIP (slow)\n".into(), write_small),
        (MODULE, launching("‸max_bach_size"), "Write max_batch_size"),
        (MODULE, marked("‸skip_less_devices"), "Write skip_less_device"),
        (MODULE, mapped("tiny.yaml", "‸\"tinny\""), "Write tiny"),
    ]);
}

#[test]
fn an_allow_silences_its_finding() {
    const GRAPHS: &str =
        "generation { max_batch_size = 8, cuda_graph_config.batch_sizes = ‸[1, 2] }";
    const ALLOW: &str = "Allow graphs_below_batch";
    each_is_cured(&[
        (SPEC, test(GRAPHS), ALLOW),
        (SPEC, test(&format!("{GRAPHS},")), ALLOW),
        (SPEC, format!("test t {{\r\n\tuse base\r\n\t{GRAPHS} # why\r\n}}"), ALLOW),
        (SPEC, format!("profile p {{ {GRAPHS} }}\n{}test u {{ use t }}", test("use p")), ALLOW),
        (CONFIG, config("‸max_batch_sise: 8 # é😀"), "Allow unknown_option"),
        (LIST, "‸d/test_x.py::test_gone\r\n".into(), "Allow unknown_test"),
        (WAIVERS, "‸d/test_x.py::test_gone SKIP (slow)".into(), "Allow waiver_stale"),
        (MODULE, SERVING.replace("def ", "@‸skip_pre_hopper\ndef "), "Allow unbound_mark"),
    ]);
}

#[test]
fn the_example_of_each_rule_is_silenced_by_its_allow() {
    let mut without = Vec::new();
    for (rule, files) in examples() {
        let folder = Folder::new();
        let (file, text) = files.last().unwrap();
        for (file, text) in &files {
            folder.write(file, text);
        }
        if file.ends_with(".groovy") {
            continue;
        }
        if let Some((above, _)) = file.split_once("defs/") {
            folder.write(&format!("{above}test_lists/README"), "");
        }
        let (mut editor, found) = Editor::on_saved(&folder, file);
        let of_rule =
            |all: &Json| all.as_array().unwrap().iter().find(|it| it["code"] == rule).cloned();
        let Some(found) = of_rule(&found) else { continue };
        editor.cursor = found["range"]["start"].clone();
        let actions = editor.ask("codeAction");
        let is_allow = |action: &&Json| {
            action["diagnostics"][0] == found
                && action["title"].as_str().unwrap().starts_with("Allow")
        };
        match actions.as_array().unwrap().iter().find(is_allow) {
            // The finding's own line is in another file.
            Some(allow) if allow["edit"]["changes"][&editor.uri].is_null() => {}
            Some(allow) => {
                let left = editor.take_fix(allow["title"].as_str().unwrap()).diagnostics();
                assert_eq!(of_rule(&left), None, "{text}");
            }
            None => without.push(rule),
        }
    }
    insta::assert_snapshot!(without.join("\n"));
}

/// Each rule with an example, and the files of that. The bad one comes last.
fn examples() -> Vec<(String, Vec<(String, String)>)> {
    let page = std::fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    let of_rule = |section: &str| {
        let (given, bad) = section.split_once("Bad, in `")?;
        let files = given.split("Given `").skip(1).chain([bad]);
        let file =
            |rest: &str| Some((rest.split('`').next()?.into(), code_blocks(rest)[0].1.into()));
        Some((section.lines().next()?.into(), files.filter_map(file).collect()))
    };
    let examples = Vec::from_iter(page.split("\n## ").filter_map(of_rule));
    assert!(examples.len() > 50);
    examples
}

#[test]
fn no_allow_is_offered_where_none_would_work() {
    let cases = [
        (SPEC, test("use ‸nothing_like_it")),
        (SPEC, "profile ‸idle { workers.tp = 1 }".into()),
        (SPEC, test("allow ‸graphs_below_batch \"x\"")),
        (CONFIG, config("‸nothing_like_it: 8  # tcc: allow duplicate_key twice")),
    ];
    for (file, text) in cases {
        let folder = checkout();
        let mut editor = Editor::new(&folder, file);
        assert_ne!(editor.type_text(&text).diagnostics(), json!([]), "{text}");
        assert_eq!(texts(&editor.ask("codeAction"), "title"), [""; 0], "{text}");
    }
}

/// A `Hint` knows what its suggestion replaces. The rooms that raise no findings may use bare words.
#[test]
fn only_a_hint_asks_what_was_meant() {
    let has_findings =
        |path: &str| !["words", "change", "review", "cli"].iter().any(|it| path.starts_with(it));
    for (path, bytes) in files_under(&repository().join("src")) {
        let text = String::from_utf8(bytes).unwrap();
        let imports =
            text.split("use crate::words::").skip(1).filter_map(|it| it.split(';').next());
        let asks =
            ["did you mean", "did_you_mean", "words::choices"].iter().any(|it| text.contains(it));
        assert!(
            !has_findings(&path) || !asks && !String::from_iter(imports).contains("choices"),
            "{path}"
        );
    }
}

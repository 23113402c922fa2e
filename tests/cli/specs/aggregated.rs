//! Tests of one engine, and the options that a case hands out.

use serde_json::{Value as Json, json};

use super::CLEAN;
use crate::support::editor::Editor;
use crate::support::{Folder, Run, build, python};

fn matrix(options: &str) -> Folder {
    Folder::with_spec(&format!(
        "list qa {{ file = \"qa/n.txt\" }}
         suite scores {{ function = \"test_x.py::TestFoo::test_score\", lists = [qa], model = m }}
         for tp in [1, 4] {{ test \"tp{{tp}}\": scores {{ aggregated {{ tp = tp, {options} }} }} }}"
    ))
}

fn run_with_cases(folder: &Folder, code: &str) -> Run {
    let code = format!("import json; from disagg_params import CASES; {code}");
    Run::of(folder.command(python()).current_dir(folder.path("generated")).args(["-c", &code]))
}

#[track_caller]
fn evaluate(folder: &Folder, expression: &str) -> Json {
    run_with_cases(folder, &format!("print(json.dumps({expression}))")).succeeds().json()
}

#[test]
fn an_aggregated_test_is_one_engine() {
    let folder = matrix("kv_cache_config.dtype = \"fp8\"");
    let options = json!({ "tensor_parallel_size": 4, "kv_cache_config": { "dtype": "fp8" } });
    assert_eq!(evaluate(build(&folder), "CASES['tp4'].options()"), options);
    assert_eq!(folder.load_yaml("generated/test_configs")["tp4.yaml"], options);
    for file in ["test_lists/qa/n.txt", "waiver_stubs.txt"] {
        assert!(folder.read(&format!("generated/{file}")).contains("TestFoo::test_score[tp4]"));
    }
    folder.tcc("show tp4").says("skip_less_device(4)");
}

#[test]
fn an_aggregated_test_meets_the_same_rules() {
    for (options, finding) in [
        ("max_batch_size = 8, cuda_graph_config.batch_sizes = [8, 16]", "graph_size_above_batch"),
        ("max_bach_size = 8", "unknown_option"),
        ("num_instances = 2", "unknown_option"),
        ("ep = 3", "moe_split_mismatch"),
    ] {
        let found = matrix(options).findings("specs");
        assert!(found.contains(&format!("error {finding}")), "{options}: {found:?}");
    }
}

#[test]
fn an_options_file_needs_no_model_and_has_a_folder_of_its_own() {
    let folder = Folder::with_spec(
        "project { options_dir = \"../serve\" }
         test lone { server.max_seq_len = 512, aggregated.tp = 2 }
         test pair { use base }",
    );
    let options = json!({ "max_seq_len": 512, "tensor_parallel_size": 2 });
    assert_eq!(build(&folder).load_yaml("serve"), json!({ "lone.yaml": options }));
    assert_eq!(evaluate(&folder, "CASES['lone'].options('aggregated')"), options);
}

#[test]
fn a_map_of_the_server_merges_with_the_roles() {
    let folder = Folder::with_spec(
        "test t { server.kv_cache_config.dtype = \"fp8\", aggregated.kv_cache_config.max_tokens = 64 }",
    );
    assert_eq!(
        build(&folder).load_yaml("generated/test_configs")["t.yaml"],
        json!({ "kv_cache_config": { "dtype": "fp8", "max_tokens": 64 } })
    );
}

#[test]
fn only_a_command_line_makes_an_absent_option_unknown() {
    let findings = |statement: &str| {
        let spec = format!("test t {{ aggregated.ep = 4, {statement} }}");
        Folder::new().write("specs/t.tcc", spec).findings("specs")
    };
    assert_eq!(findings(""), ["error moe_split_mismatch"]);
    assert_eq!(findings("command_line = true"), CLEAN);
}

#[test]
fn a_case_gives_each_role_what_its_worker_gets() {
    let folder = Folder::with_spec(
        "test a {
           use base
           server { max_seq_len = 512, port = 8000, free_gpu_memory_fraction = 0.5 }
           context.max_seq_len = 256
           generation { tp = 2, num_instances = 3 }
         }",
    );
    let [context, generation] = ["context", "generation"]
        .map(|role| evaluate(build(&folder), &format!("CASES['a'].options('{role}')")));
    assert_eq!(context["max_seq_len"], 256);
    assert_eq!(
        generation,
        json!({
            "backend": "pytorch",
            "max_seq_len": 512,
            "tensor_parallel_size": 2,
            "cache_transceiver_config": { "backend": "NIXL" },
            "kv_cache_config": { "free_gpu_memory_fraction": 0.5 },
        })
    );
    run_with_cases(&folder, "CASES['a'].options()")
        .exits(1)
        .says("the role of a must be 'context' or 'generation', not None");
}

#[test]
fn the_options_are_fresh_each_time() {
    let folder = matrix("kv_cache_config.dtype = \"fp8\"");
    let twice = "[CASES['tp1'].options()['kv_cache_config'].pop('dtype') for _ in range(2)]";
    assert_eq!(evaluate(build(&folder), twice), json!(["fp8", "fp8"]));
}

#[test]
fn a_multi_node_test_gives_its_workers_options_too() {
    let folder = Folder::with_shipped_specs();
    let sizes = "{name: case.options('generation')['tensor_parallel_size'] \
                 for name, case in CASES.items() if 'dep16' in name}";
    let sizes = evaluate(build(&folder), sizes);
    assert_eq!(Vec::from_iter(sizes.as_object().unwrap().values()), [16, 16]);
}

#[test]
fn suites_work_on_methods() {
    let folder = matrix("");
    folder.append(
        "specs/main.tcc",
        "\nsuite plain { function = \"test_x.py::TestFoo::test_{name}\", model = m }
         test small: plain { aggregated.max_batch_size = 2 }",
    );
    build(&folder).write(
        "defs/test_x.py",
        "import disagg_params

class TestFoo:
    @disagg_params.scores
    def test_score(self, test_config):
        assert test_config.options() == {'tensor_parallel_size': int(test_config.test_desc[2:])}

    @disagg_params.plain
    def test_small(self, test_config):
        assert isinstance(self, TestFoo) and test_config.options() == {'max_batch_size': 2}
",
    );
    assert_eq!(
        folder.passed("defs", Some("2 H100 9.0")),
        ["test_x.py::TestFoo::test_score[tp1]", "test_x.py::TestFoo::test_small"]
    );
}

#[test]
fn the_editor_offers_one_engine_nothing_of_a_cluster() {
    let folder = Folder::new();
    let mut editor = Editor::new(&folder, "specs/a.tcc");
    let items = editor.type_text("test t { aggregated { tp = 2, ‸ } }").ask("completion");
    let has = |label| items.as_array().unwrap().iter().any(|item| item["label"] == label);
    assert!(has("max_batch_size") && has("ep") && !has("num_instances") && !has("urls"), "{items}");
}

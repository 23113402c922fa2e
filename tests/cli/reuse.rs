//! `+=`, `use TEST`, and suites with a function for each test.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::language::{generation, refuses};
use crate::support::editor::Editor;
use crate::support::{Folder, samples};

const SUITES: &str = r#"
list qa { file = "qa/qa.txt" }
list more { file = "qa/more.txt" }
suite s { function = "d/t.py::t", lists = [qa], use base, params { requests = 1 } }
suite other { function = "d/t.py::other", lists = [more], use base }
"#;

fn built(spec: &str) -> Folder {
    let folder = Folder::with_spec(spec);
    folder.write("specs/suites.tcc", SUITES).tcc("build specs").succeeds();
    folder
}

fn listed(folder: &Folder, list: &str) -> Vec<String> {
    let text = folder.read(&format!("generated/test_lists/qa/{list}.txt"));
    text.lines().filter_map(|line| line.strip_prefix("# tcc owns ")).map(Into::into).collect()
}

fn config(folder: &Folder, test: &str) -> Json {
    folder.load_yaml("generated/test_configs")[format!("disagg_config_{test}.yaml")].take()
}

#[test]
fn a_test_adds_to_its_suite_s_lists() {
    let folder = built(
        "profile weekly { lists += [more] }
        test a: s { lists += [more, qa], use weekly }
        test b: s { }
        test c { use base, node_id += [\"d/t.py::c\"], use weekly }
        for n in [1, 2] { test \"d{n}\": s { unset lists, lists += [more] if n == 2 else [] } }",
    );
    assert_eq!(listed(&folder, "qa"), ["d/t.py::t[a]", "d/t.py::t[b]"]);
    assert_eq!(listed(&folder, "more"), ["d/t.py::t[a]", "d/t.py::c", "d/t.py::t[d2]"]);
}

#[test]
fn an_option_keeps_every_item_in_order() {
    let role = generation(
        "let cache = { max_attention_window = [128] }",
        "workers { kv_cache_config = cache, cuda_graph_config.batch_sizes = [1, 2] }
        generation {
            kv_cache_config.max_attention_window += [128, 64]
            cuda_graph_config { batch_sizes += [4], batch_sizes += [max_batch_size] }
            max_batch_size = 8
        }",
    );
    assert_eq!(role["kv_cache_config"]["max_attention_window"], json!([128, 128, 64]));
    assert_eq!(role["cuda_graph_config"]["batch_sizes"], json!([1, 2, 4, 8]));
}

#[test]
fn a_run_of_statements_gives_the_list_that_a_vec_would() {
    let step = (any::<bool>(), prop::collection::vec(0..9_i64, 0..3));
    let runs = samples(prop::collection::vec(step, 0..6), 40);
    let (mut spec, mut expected) = (String::new(), Vec::new());
    for (test, steps) in runs.iter().enumerate() {
        spec += &format!(
            "test t{test}_0 {{ use base, workers.model_kwargs = {{ a = {{ b = [9] }} }} }}\n"
        );
        let mut list = vec![9];
        for (step, (adds, items)) in steps.iter().enumerate() {
            let (operator, next) = (if *adds { "+=" } else { "=" }, step + 1);
            spec += &format!(
                "test t{test}_{next} {{ use t{test}_{step}, workers.model_kwargs.a.b {operator} {items:?} }}\n"
            );
            list.retain(|_| *adds);
            list.extend(items);
        }
        expected.push((format!("disagg_config_t{test}_{}.yaml", steps.len()), list));
    }
    let configs = built(&spec).load_yaml("generated/test_configs");
    for (file, list) in expected {
        assert_eq!(
            configs[&file]["context_servers"]["model_kwargs"]["a"]["b"],
            json!(list),
            "{file}"
        );
    }
}

#[test]
fn adding_to_what_is_no_list_is_refused() {
    let invalid = "invalid_expression";
    refuses(&[
        ("gpus += [\"B200\"]", invalid, "nothing before this sets `gpus`"),
        ("workers.cuda_graph_config.batch_sizes += [1]", invalid, "does not add to a default"),
        ("workers { tp = 2, tp += [1] }", invalid, "`tensor_parallel_size` is an int"),
        ("workers.cache_transceiver_config += [1]", invalid, "to merge keys into it"),
        ("gpus = [\"H100\"], gpus += \"B200\"", invalid, "write `gpus += [...]`"),
        ("workers += [1]", "invalid_spec", "remove the `+=`"),
        ("gpus = [\"H100\"], gpus += [\"B2000\"]", "invalid_spec", "did you mean `B200`?"),
        ("lists += [], lists = []", "overwritten_setting", "never takes effect"),
        ("gpus -= [\"B200\"]", "syntax_error", "only `=` and `+=` set a key"),
        ("let x += [1]", "syntax_error", "in a block"),
    ]);
}

#[test]
fn a_test_starts_from_another_without_its_name_file_and_id() {
    let folder = built(
        "test b: s { use a, generation.tp = 2 }
        test a: s {
            id = \"first\", file = \"own.yaml\", lists += [more], params.requests = 7
            workers { max_batch_size = 8, env_overrides.NAME = name }
        }",
    );
    let role = &config(&folder, "b")["generation_servers"];
    assert_eq!((&role["max_batch_size"], &role["tensor_parallel_size"]), (&json!(8), &json!(2)));
    assert_eq!(role["env_overrides"]["NAME"], "b");
    assert_eq!(listed(&folder, "more"), ["d/t.py::t[b]", "d/t.py::t[first]"]);
    assert_eq!(folder.read("generated/disagg_params.py").matches("requests=7").count(), 2);
    folder.tcc("show b").succeeds().says("< test a");
}

#[test]
fn across_suites_the_config_comes_along_and_the_case_does_not() {
    let folder = built(
        "test a: s { lists += [qa], params.requests = 4, workers.max_batch_size = params.requests }
        test b: other { use a }
        test c { use a }
        test d { use base, node_id = \"d/t.py::d\", lists = [qa] }
        test e: other { use d }",
    );
    assert_eq!(
        [config(&folder, "b"), config(&folder, "c")],
        [(); 2].map(|()| config(&folder, "a"))
    );
    assert_eq!(listed(&folder, "qa"), ["d/t.py::t[a]", "d/t.py::d"]);
    assert_eq!(listed(&folder, "more"), ["d/t.py::other[b]", "d/t.py::other[e]"]);
    assert_eq!(folder.read("generated/disagg_params.py").matches("requests=4").count(), 1);
}

#[test]
fn a_test_of_a_loop_is_used_with_the_values_of_its_round() {
    let folder = built(
        "for n in [2, 4] { test \"tp-{n}\": s { context.tp = n } }
        for n in [1, 2] { test \"wide{n}\": s { use \"tp-{2 * n}\", generation.tp = n } }
        for n in [8, 16] { test \"last{n}\": s { use wide2, workers.max_batch_size = n } }",
    );
    let sizes = |test| {
        let config = config(&folder, test);
        ["context_servers", "generation_servers"]
            .map(|role| config[role]["tensor_parallel_size"].as_i64().unwrap())
    };
    assert_eq!(["wide1", "wide2", "last16"].map(sizes), [[2, 1], [4, 2], [4, 2]]);
    folder.tcc("show wide2").succeeds().says("< test tp-4");
}

#[test]
fn a_profile_wins_over_a_test_unless_the_name_is_quoted() {
    let folder = built(
        "profile x { context.tp = 2 }
        test x: s { use x, context.tp = 4 }
        test bare: s { use x }
        test quoted: s { use \"x\" }",
    );
    let size = |test| config(&folder, test)["context_servers"]["tensor_parallel_size"].take();
    assert_eq!(["bare", "quoted"].map(size), [json!(2), json!(4)]);
}

#[test]
fn each_misuse_of_a_test_is_one_error() {
    let cases = [
        ("test b { use b }", "reference_cycle", "test `b` uses itself"),
        ("test b { use c }\ntest c { use b }\ntest d { use c }", "reference_cycle", "through this"),
        ("test b { use frist }", "unknown_name", "did you mean `first`?"),
        ("test b { use \"base\" }", "unknown_name", "takes no quotes"),
        ("for n in [1] { test b { use \"t{n}\" } }", "unknown_name", "unknown test `t1`"),
        ("if false { test c { } }\ntest b { use c }", "unknown_name", "no branch that is taken"),
        ("test b { use first(1) }", "invalid_spec", "takes no arguments"),
        ("test b { use base, workers { use first } }", "invalid_spec", "used whole"),
        ("profile p { use first }\ntest b { use p }", "invalid_spec", "only a test can"),
        ("profile p { use \"{'first'}\" }\ntest b { use p }", "invalid_spec", "only a test can"),
        (
            "for n in 3 { test \"t{n}\" { } }\ntest b { use t1 }",
            "invalid_expression",
            "needs a list",
        ),
        (
            "test c { use base, workers.max_bach_size = 1 }\ntest b { use c }",
            "unknown_option",
            "max_batch_size",
        ),
        (
            "test c { use base, workers.tp = 1 // 0 }\ntest b { use c }",
            "invalid_expression",
            "zero",
        ),
        ("test c: nope { }\ntest b { use c }", "unknown_name", "unknown suite"),
        ("test b { model = m, use first }", "overwritten_setting", "put its `use` first"),
    ];
    for (spec, rule, words) in cases {
        refuses(&[(&format!("test first {{ use base }}\n{spec}"), rule, words)]);
    }
}

const PLAIN: &str = r#"
suite plain { function = "d/t.py::test_{name}", lists = [qa], use base, arguments = ["test_config", "model_path"] }
suite methods { function = "d/{name}.py::TestIt::test_it", lists = [qa], use base }
test small: plain { }
test large: plain { workers.tp = 4 }
test linked: plain { id = "{model}" }
test test_own: methods { }
"#;

const PLAIN_FUNCTIONS: &str = r#"
import disagg_params

@disagg_params.plain
def test_small(tmp_path, test_config, model_path):
    assert tmp_path.is_dir() and (test_config.test_desc, model_path) == ("small", "Acme/Foo")

@disagg_params.plain
def test_large():
    pass

@disagg_params.plain
def test_linked(test_config, model_path):
    assert test_config.test_desc == "linked"
"#;

#[test]
fn pytest_knows_a_function_for_each_test_by_the_id_in_the_list() {
    let folder = built(PLAIN);
    let method = "import disagg_params\nclass TestIt:\n    @disagg_params.methods\n    \
        def test_it(self, test_config):\n        assert test_config.test_desc == 'test_own'\n";
    folder.write("defs/d/t.py", PLAIN_FUNCTIONS).write("defs/d/test_own.py", method);
    folder.write("defs/pytest.ini", "[pytest]\npython_files = t*.py\n");
    let mut ids = listed(&folder, "qa");
    assert_eq!(
        ids[..3],
        ["d/t.py::test_small", "d/t.py::test_large", "d/t.py::test_linked[Acme/Foo]"]
    );
    assert_eq!(folder.collected("defs"), ids);
    ids.remove(1);
    assert_eq!(folder.passed("defs", Some("2 H100 9.0")), ids);

    folder.edit("defs/d/t.py", "test_large", "test_huge");
    folder.pytest("defs", None, &[]).exits(2).says("has the function t.py::test_huge");
}

#[test]
fn a_function_for_each_test_must_be_a_function() {
    let suite = |function| format!("suite p {{ function = \"{function}\", use base }}\n");
    refuses(&[
        (
            &(suite("d/t.py::test_{name}") + "test \"a-b\": p { }"),
            "invalid_spec",
            "`a-b` cannot be part",
        ),
        (
            &(suite("test_{name}") + "test a: p { }\ntest b: p { }"),
            "invalid_spec",
            "should look like",
        ),
        (&(suite("d/t.py::test_{nme}") + "test a: p { }"), "unknown_name", "did you mean `name`?"),
        (
            &(suite("d/t.py::test_{name}") + "test a: p { unset function }"),
            "invalid_spec",
            "unsets",
        ),
    ]);
}

#[test]
fn the_formatter_spaces_both_statements() {
    let folder = Folder::with_spec("test a{use\"b-1\",lists+=[x,y],a.b +=[-1]}");
    folder.tcc("fmt specs").succeeds();
    assert_eq!(
        folder.read("specs/main.tcc"),
        "test a { use \"b-1\", lists += [x, y], a.b += [-1] }\n"
    );
}

#[test]
fn the_editor_follows_a_use_to_its_test() {
    let folder =
        built("test first: s { }\nfor n in [2, 4] { test \"tp-{n}\": s { context.tp = n } }");
    let mut editor = Editor::new(&folder, "specs/unsaved.tcc");
    let mut offered = |text| {
        let items = editor.type_text(text).ask("completion");
        let labels = items.as_array().unwrap().iter().map(|item| item["label"].as_str().unwrap());
        labels.map(str::to_owned).collect::<Vec<_>>()
    };
    assert_eq!(offered("test t: s { use ‸ }"), ["base", "first"]);
    assert_eq!(offered("test t: s { use \"‸\" }"), ["first", "tp-2", "tp-4"]);
    assert_eq!(offered("test t: s { workers { use ‸ } }"), ["base"]);
    assert!(offered("test t: s { lists += [‸] }").contains(&"more".into()));

    for (text, line) in [("test t: s { use fir‸st }", 0), ("test t: s { use \"tp‸-4\" }", 1)] {
        let place = editor.type_text(text).ask("definition");
        assert!(place["uri"].as_str().unwrap().ends_with("main.tcc"), "{place}");
        assert_eq!(place["range"]["start"]["line"], line);
    }
    let hover = editor.ask("hover").to_string();
    assert!(hover.contains("d/t.py::t[tp-4]") && !hover.contains("tp-2"), "{hover}");
}

//! What specs mean, and what is refused.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::support::{Folder, Run, python, samples};

/// The generation role of the test `t`, whose body this is, beside these declarations.
#[track_caller]
pub fn generation(declarations: &str, body: &str) -> Json {
    let folder = Folder::with_spec(&format!("{declarations}\ntest t {{\n use base\n{body}\n}}"));
    folder.tcc("build specs").succeeds();
    let mut role =
        folder.load_yaml("generated")["test_configs/disagg_config_t.yaml"]["generation_servers"]
            .take();
    role.as_object_mut()
        .unwrap()
        .retain(|key, _| !["num_instances", "cache_transceiver_config"].contains(&key.as_str()));
    role
}

/// Each spec must draw one error, of this rule, that says these words.
#[track_caller]
pub fn refuses(cases: &[(&str, &str, &str)]) {
    for (spec, rule, words) in cases {
        let is_declaration =
            ["test ", "let ", "for ", "profile ", "model ", "suite ", "list ", "project "]
                .iter()
                .any(|start| spec.starts_with(start));
        let folder = Folder::with_spec(&if is_declaration {
            spec.to_string()
        } else {
            format!("test t {{\nuse base\n{spec}\n}}")
        });
        let run =
            folder.tcc("check specs --format json --allow unused_declaration,test_in_no_list");
        assert_eq!(run.findings(), [format!("error {rule}")], "{spec}\n{}", run.stdout);
        folder.tcc("check specs").exits(1).says(words);
    }
}

#[test]
fn statements_merge_into_assigned_maps() {
    let role = generation(
        "let cache = { dtype = \"fp8\", max_tokens = 8, block_reuse_config = { policy = \"per_request\" } }",
        "generation {
            kv_cache_config = cache
            kv_cache_config { unset max_tokens, block_reuse_config.max_num_turns = len(kv_cache_config.dtype) }
            cuda_graph_config = null, unset cuda_graph_config.batch_sizes
            unset moe_config.backend, torch_compile_config { }
        }",
    );
    let cache = json!({ "dtype": "fp8", "block_reuse_config": { "policy": "per_request", "max_num_turns": 3 } });
    assert_eq!(role, json!({ "kv_cache_config": cache, "cuda_graph_config": null }));
}

#[test]
fn any_word_can_be_a_key() {
    let role = generation(
        "",
        "generation.model_kwargs { use = 1, if { let = 2 }, test.assert = 3, \"else\" = 4, 8 = 5, \"k{1 + 1}\" = 6 }",
    );
    assert_eq!(
        role["model_kwargs"],
        json!({ "use": 1, "if": { "let": 2 }, "test": { "assert": 3 }, "else": 4, "<8>": 5, "k2": 6 })
    );
}

#[test]
fn names_read_final_values_in_the_role_where_they_land() {
    let role = generation(
        "profile budget(n) { workers { max_num_tokens = n * 2 } }",
        "use budget(max_batch_size)
        server { max_batch_size = 8 }
        context { tp = 2, pp = 2, num_instances = 2 }
        generation { tp = 4, ep = tp, env_overrides.NOTE = \"{name} {topology} {gpu_count} {model} {context.tp}\" }",
    );
    assert_eq!(role["max_num_tokens"], 16);
    assert_eq!(role["env_overrides"]["NOTE"], "t ctxtp2pp2_gentp4ep4 12 Acme/Foo 2");
}

#[test]
fn conditions_and_overrides_that_are_no_slip() {
    let role = generation(
        "let big = true",
        "workers { tp = 2, pp = 2 }
        generation { tp = 8 }
        context { pp = 1 }
        generation { pp = 4, max_batch_size = 1 }
        if not big { generation { max_batch_size = 2 } }
        # A comment may stand before else.
        else if big { generation { max_batch_size = 3 } } else { generation { max_batch_size = 4 } }",
    );
    assert_eq!(
        role,
        json!({ "tensor_parallel_size": 8, "pipeline_parallel_size": 4, "max_batch_size": 3 })
    );
}

#[test]
fn loops_take_products_rows_and_conditions() {
    let folder = Folder::with_spec(
        "for tp in [2, 4] { for a, b in [[\"x\", 1], [\"y\", 2],] {
            let n = tp * b
            if n != 4 { test \"t_{a}{n}\" { use base, workers { tp = tp } } }
        } }",
    );
    folder.tcc("build specs").succeeds().omits("warning[");
    assert_eq!(
        folder.files("generated/test_configs").into_keys().collect::<Vec<_>>(),
        ["disagg_config_t_x2.yaml", "disagg_config_t_y8.yaml"]
    );
}

#[test]
fn arithmetic_and_precedence_are_pythons() {
    let leaf = prop_oneof![
        (-9..10).prop_map(|n: i32| n.to_string()),
        (-20..20).prop_map(|n: i32| format!("{:?}", f64::from(n) / 4.0))
    ];
    let number = leaf.prop_recursive(4, 12, 2, |inner| {
        let operator = proptest::sample::select(vec!["+", "-", "*", "/", "//", "%"]);
        prop_oneof![
            4 => (inner.clone(), operator, inner.clone()).prop_map(|(a, operator, b)| format!("{a} {operator} {b}")),
            1 => inner.clone().prop_map(|a| format!("-({a})")),
            1 => (inner.clone(), inner.clone(), inner).prop_map(|(a, b, c)| format!("({a} if not {b} < {c} or {a} == 1 and {c} > 0 else {b})")),
        ]
    });
    let script = "import json, sys\nout = []\nfor text in sys.argv[1:]:\n try: out.append([text, eval(text)])\n except ZeroDivisionError: pass\nprint(json.dumps(out))";
    let results =
        Run::of(Folder::new().command(python()).args(["-c", script]).args(samples(number, 400)))
            .succeeds()
            .json();
    let (texts, expected): (Vec<_>, Vec<_>) = results
        .as_array()
        .unwrap()
        .iter()
        .map(|pair| (pair[0].as_str().unwrap(), &pair[1]))
        .unzip();
    let role = generation("", &format!("generation.model_kwargs.all = [{}]", texts.join(",\n")));
    assert!(texts.len() > 200);
    for ((text, expected), ours) in
        texts.iter().zip(expected).zip(role["model_kwargs"]["all"].as_array().unwrap())
    {
        assert_eq!(ours, expected, "{text}");
    }
}

#[test]
fn syntax_errors_name_the_slip() {
    refuses(&[
        ("workers { tp: 4 }", "syntax_error", "`key = value`"),
        ("workers { tp = 4 pp = 2 }", "syntax_error", "found `pp`"),
        ("id = \"open", "syntax_error", "never closed"),
        ("id = \"a\\q\"", "syntax_error", "unknown escape"),
        ("id = \"{\"a\": 1}\"", "syntax_error", "for braces"),
        ("workers { max_seq_len = 8k }", "syntax_error", "is not a number"),
        ("workers { max_seq_len = 010 }", "syntax_error", "octal"),
        ("workers { max_seq_len = 9223372036854775808 }", "syntax_error", "64 bits"),
        ("workers { dp = 1 < 2 < 3 }", "syntax_error", "do not chain"),
        ("workers { pp_partition = [1, 2 }", "syntax_error", "still open"),
        ("workers { model_kwargs = { a.b = 1 } }", "syntax_error", "no dots"),
        ("workers { tp = 2 +\n}", "syntax_error", "expected a value"),
        ("allow urls_mismatch", "syntax_error", "the reason"),
        ("workers {", "syntax_error", "never closed"),
        ("test a-b { use base }", "syntax_error", "in quotes"),
        ("let x = 1\ntset t { }", "syntax_error", "did you mean `test`?"),
    ]);
}

#[test]
fn one_run_reports_each_broken_statement_and_nothing_that_follows_from_it() {
    let folder = Folder::with_spec(
        "profile p { let n = 1 +, workers { tp = n, pp = = 2 } }\n\
         test open { use base\n\
         model broken { path = }\n\
         test t { use p, model = broken, workers { max_bacth_size = 1 } }",
    );
    let syntax = "error syntax_error";
    assert_eq!(folder.findings("specs"), [syntax, syntax, syntax, syntax, "error unknown_option"]);
}

#[test]
fn slips_are_reported_even_where_they_have_no_effect() {
    refuses(&[
        (
            "profile p { workers { tp = nope } }\ntest t { use base, use p, workers { tp = 1 } }",
            "unknown_name",
            "`nope`",
        ),
        (
            "if false { workers { tp = workload.input_token } }",
            "unknown_name",
            "did you mean `input_tokens`?",
        ),
        (
            "profile p { workers.moe_config.bakend = 1 }\ntest t { use base, use p, workers.moe_config = {} }",
            "unknown_option",
            "`bakend`",
        ),
        ("workers { unset max_bacth_size }", "unknown_option", "did you mean `max_batch_size`?"),
        (
            "profile p { tp = 2 }\ntest t { use base, workers { tp = 4, use p } }",
            "overwritten_setting",
            "never takes effect",
        ),
        (
            "workers { moe_config.backend = \"TRTLLM\" }\nworkers { moe_config = {} }",
            "overwritten_setting",
            "never takes effect",
        ),
    ]);
}

#[test]
fn meaningless_specs_are_refused() {
    refuses(&[
        ("workers { tp = \"2\" * 2 }", "invalid_expression", "a string and an int"),
        ("workers { tp = 1 // 0 }", "invalid_expression", "division by zero"),
        ("workers { tp = 9223372036854775807 + 1 }", "invalid_expression", "64 bits"),
        ("workers { dp = \"a\" == 1 }", "invalid_expression", "does not work"),
        ("workers { tp = [1][1] }", "invalid_expression", "no item 1"),
        ("workers { tp = model.heads }", "invalid_expression", "does not state `heads`"),
        ("workers { let n = tp, if n > 1 { pp = 2 } }", "invalid_expression", "final value"),
        ("workers { tp = ep }", "unknown_name", "`ep` is not set"),
        ("timeout_minutes = tp", "unknown_name", "context.tp"),
        (
            "workers { tp = pp, pp = tp }",
            "reference_cycle",
            "tensor_parallel_size -> pipeline_parallel_size",
        ),
        ("let a = b\nlet b = a", "reference_cycle", "a -> b -> a"),
        (
            "profile a { use b }\nprofile b { use a }\ntest t { use base, use a }",
            "reference_cycle",
            "uses itself",
        ),
        ("workers { max_batch_size = 1, max_batch_size.x = 1 }", "invalid_spec", "not a map"),
        ("workers { context { tp = 1 } }", "invalid_spec", "do not nest"),
        ("context = {}", "invalid_spec", "not assigned whole"),
        ("use base(1)", "invalid_spec", "takes 0 arguments"),
        ("gpus = [\"B2OO\"]", "invalid_spec", "no known GPU"),
        ("file = \"../x.yaml\"", "invalid_spec", "under its folder"),
        ("node_id = \"t.py::t[a#b]\"", "invalid_spec", "cuts a line"),
        ("marks.skip_pre_hoper = true", "invalid_spec", "skip_pre_hopper"),
        ("env.A = 1", "invalid_spec", "write \"1\""),
        ("timeout = 30", "invalid_spec", "did you mean `timeout_minutes`?"),
        ("generation_servers.tp = 2", "invalid_spec", "did you mean `generation`?"),
        ("workers.TP = 2", "unknown_option", "in a spec `tp`"),
        ("workers.tp = \"2\"", "invalid_value", "help: drop the quotes"),
        ("gpus = \"B200\"", "invalid_spec", "put it in [ ]"),
        ("node_id = \"t.py::t\", lists = [\"qa\"]", "invalid_spec", "without quotes"),
        ("workers { tp = 2 pp = 2 }", "syntax_error", "need a comma"),
        ("let a = 1\n// note", "syntax_error", "starts with `#`"),
        ("env.A = \"${HOME}/cache\"", "unknown_name", "single quotes: '${HOME}'"),
        (
            "profile wide { tp = 8 }\ntest t { use base, use wide }",
            "invalid_spec",
            "`use` of profile wide",
        ),
        ("allow syntax_error \"no\"", "unknown_name", "cannot be silenced"),
        ("let tp = 4", "duplicate_name", "already has a meaning"),
        ("for a in [1, 2] { test t { use base } }", "duplicate_name", "the second has a = 2"),
        ("for a, b in [[1]] { test t { use base } }", "invalid_expression", "2 variables"),
        ("for a in [1] { profile p { } }", "invalid_spec", "holds only"),
        (
            "test t { workers.cache_transceiver_config.backend = \"UCX\" }",
            "invalid_spec",
            "has no model",
        ),
        ("suite class { function = \"t.py::t\" }", "invalid_spec", "keyword of Python"),
        (
            "suite s { function = \"t.py::t\", params.config_file = 1 }",
            "invalid_spec",
            "already uses it",
        ),
        (
            "suite s { function = \"t.py::t\", params { n: int } }\ntest t: s { use base }",
            "invalid_spec",
            "needs `params.n`",
        ),
        (
            "suite s { function = \"t.py::t\", params { n: int } }\ntest t: s { use base, params.n = 0.5 }",
            "invalid_spec",
            "of type int",
        ),
        ("project { release = 1.3 }", "invalid_spec", "in quotes: \"1.3\""),
    ]);
}

/// A loop's rounds share work, which must not show.
#[test]
fn a_loop_gives_what_its_rounds_give_written_out() {
    let bodies = [
        "generation { max_batch_size = N, max_num_tokens = 2 * max_batch_size }",
        "let twice = 2 * N\nworkers { use sized(twice) }, context.max_batch_size = 1",
        "if N > 2 { generation.tp = 2 } else { context.pp = 2 }",
        "generation.model_kwargs { \"key{N}\" = 1 }",
        "workers { kv_cache_config = { max_tokens = N }, kv_cache_config.dtype = \"fp8\" }",
        "workers { use sized(8), unset max_batch_size }, assert N != 0, \"positive\"",
        "format = \"srt-slurm-2\", gpus = [\"GB200\"], aggregated.tp = N, extra.health_check.max_attempts = N\nextra.model { container = \"image\", precision = \"fp8\" }",
    ];
    let outputs = |tests: String| {
        let folder =
            Folder::with_spec(&format!("profile sized(n) {{ max_batch_size = n }}\n{tests}"));
        folder.tcc("build specs").succeeds();
        folder.files("generated")
    };
    let tests = || {
        bodies.iter().enumerate().map(|(position, body)| {
            format!("test \"t{position}_{{N}}\" {{\n use base\n {body}\n}}\n")
        })
    };
    let looped =
        tests().map(|test| format!("for n in [1, 1 + 1, 4] {{ {} }}\n", test.replace('N', "n")));
    let written = tests().flat_map(|test| ["1", "2", "4"].map(|n| test.replace('N', n)));
    assert!(outputs(looped.collect()) == outputs(written.collect()));

    let failing = "for n in [1, 2, 3] { test \"t{n}\" { use base, assert n != 2, \"no\" } }";
    Folder::with_spec(failing).tcc("check specs").exits(1).says("t2 (n = 2)").omits("t3");
}

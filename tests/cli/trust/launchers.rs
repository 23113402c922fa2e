//! What srtctl and the perf-sanity runner refuse is found, and what they take is not.

use crate::srt_slurm::{
    CLEAN, DOUBTED, HEAD, INVALID, MISMATCH, MIXED_ENGINES, REFUSED, SCHEMA_1, SCHEMA_2, TOP,
    built, edited, judged,
};
use crate::support::Folder;

/// Judges a recipe with each of these lines added at its top.
#[track_caller]
fn with_lines(body: &str, cases: &[(&str, &[&str])]) {
    for (lines, expected) in cases {
        judged(body, &[(&[(TOP, &format!("{TOP}\n{lines}"))], expected)]);
    }
}

#[test]
fn srtctl_converts_numbers_and_flags() {
    for body in [SCHEMA_1, SCHEMA_2] {
        with_lines(
            body,
            &[
                ("frontend: {type: trtllm_serve, enable_multiple_frontends: 0}", CLEAN),
                ("frontend: {type: trtllm_serve, enable_multiple_frontends: 'no'}", CLEAN),
                ("frontend: {type: trtllm_serve, enable_multiple_frontends: 1}", REFUSED),
                ("frontend: {enable_multiple_frontends: 2}", INVALID),
                ("health_check: {max_attempts: 2.5}", CLEAN),
                ("health_check: {max_attempts: '2.0'}", INVALID),
                ("health_check: {max_attempts: true}", INVALID),
                ("lock: {version: 2}", CLEAN),
            ],
        );
    }
    judged(
        SCHEMA_2,
        &[(&[("nodes: 2", "nodes: 2.0")], CLEAN), (&[("nodes: 2", "nodes: 1.9")], MISMATCH)],
    );
}

#[test]
fn a_spec_counts_nodes_by_what_srtctl_makes_of_extra() {
    let nodes = |extra| {
        let body = format!("aggregated {{ tp = 2, num_instances = 4 }}, extra.resources.{extra}");
        built(&body)["roles"]["agg"]["nodes"].take()
    };
    assert_eq!(nodes("gpus_per_node = 8.0"), 1);
    assert_eq!(nodes("spread_workers = 1"), 4);
}

#[test]
fn only_an_evident_misspelling_makes_an_unknown_key_an_error() {
    for body in [SCHEMA_1, SCHEMA_2] {
        with_lines(
            body,
            &[
                ("dynamo: {instal: false}", REFUSED),
                ("profiling: {tpye: none}", REFUSED),
                ("observability: {enable: true}", REFUSED),
                ("dynamo: {brand_new: 1}", DOUBTED),
                ("health_check: {min_attempts: 1}", DOUBTED),
                ("frontend: {commands: []}", DOUBTED),
            ],
        );
    }
    // A wider miss of a required key leaves that key absent.
    let found = edited(SCHEMA_2, &[("container", "containing")]).findings("old");
    assert_eq!(found, [REFUSED, DOUBTED].concat());
}

#[test]
fn an_unknown_choice_is_an_error_only_where_no_more_can_come() {
    let plane = "dynamo: {request_plane: grpc}";
    with_lines(SCHEMA_1, &[(plane, REFUSED), ("frontend: {type: smg}", DOUBTED)]);
    with_lines(
        SCHEMA_2,
        &[
            (plane, DOUBTED),
            ("dynamo: {request_plane: http, event_plane: zmq}", CLEAN),
            ("frontend: {placement: {node: last_decode}}", DOUBTED),
            ("frontend: {placement: {node: first_decode}}", CLEAN),
        ],
    );
}

#[test]
fn a_front_end_must_fit_the_engine() {
    with_lines(
        SCHEMA_1,
        &[("frontend: {type: vllm}", REFUSED), ("frontend: {type: sglang}", DOUBTED)],
    );
    for name in ["vllm", "llm-d", "sglang", "sglang-router", "none"] {
        with_lines(SCHEMA_2, &[(&format!("frontend: {{type: {name}}}"), REFUSED)]);
    }
    let served = ("type: smg", "type: trtllm_serve, enable_multiple_frontends: false");
    judged(SCHEMA_2, &[(&[&MIXED_ENGINES[..], &[served]].concat(), REFUSED)]);
}

#[test]
fn settings_for_other_engines_are_refused() {
    for body in [SCHEMA_1, SCHEMA_2] {
        with_lines(
            body,
            &[("profiling: {type: torch}", REFUSED), ("profiling: {type: none}", CLEAN)],
        );
    }
    judged(
        SCHEMA_2,
        &[
            (&[("gpus: 4", "gpus: 4\n    kv_events: false")], REFUSED),
            (&[("gpus: 4", "gpus: 4\n    kv_events: null")], CLEAN),
            (&[("gpus: 4", "gpus: 4\n    mooncake_store_config: {role: both}")], CLEAN),
        ],
    );
}

#[test]
fn a_setting_is_told_the_one_that_it_needs() {
    let sidecar = ("schema: 2", "schema: 2\ndynamo: {sidecar: true}");
    let smg = ("schema: 2", "schema: 2\nfrontend: {type: smg}");
    let preferred = ("engine: trtllm", "engine: {type: trtllm, numa_memory_bind: preferred}");
    judged(
        SCHEMA_2,
        &[
            (&[sidecar], CLEAN),
            (&[sidecar, smg], REFUSED),
            (&[sidecar, ("gpus: 4", "gpus: 4\n    sidecar: false")], REFUSED),
            (&[smg, ("smg", "smg, worker_selection: {}")], REFUSED),
            (&[preferred, ("preferred", "preferred, numa_cpu_bind: true")], CLEAN),
        ],
    );
    let unbound = edited(SCHEMA_2, &[preferred]);
    unbound.tcc("check old").exits(1).says("set `engine.numa_cpu_bind` to true");
}

#[test]
fn schema_2_takes_fewer_benchmark_keys() {
    let metrics = [("osl: 128", "osl: 128, export_node_metrics: true")];
    let env = [("osl: 128", "osl: 128, env: {A: b}")];
    judged(SCHEMA_1, &[(&metrics, CLEAN), (&env, CLEAN)]);
    judged(
        SCHEMA_2,
        &[
            (&metrics, REFUSED),
            (&env, DOUBTED),
            (&[("osl: 128", "osl: 128, env: {}")], CLEAN),
            (&[("sa-bench, isl: 128, osl: 128", "custom, env: {A: b}")], CLEAN),
        ],
    );
}

#[test]
fn a_variant_that_deletes_the_model_is_no_fragment() {
    let base = [HEAD, SCHEMA_1].concat().replace('\n', "\n  ");
    let findings = |changes| {
        let family = format!("base:\n  {base}\noverride_a: {{{changes}}}\n");
        Folder::new().write("f.yaml", family).findings("f.yaml")
    };
    assert_eq!(findings("model: null"), REFUSED);
    assert_eq!(findings("benchmark: null"), CLEAN);
}

#[test]
fn a_role_without_nodes_adds_none_to_the_job() {
    let no_decode_nodes = ("  decode_nodes: 1\n", "");
    edited(SCHEMA_1, &[no_decode_nodes]).tcc("check old").exits(1).says("set decode_nodes to 1");
    judged(SCHEMA_1, &[(&[("decode_nodes", "decode_nodse")], REFUSED)]);
    let small = [("size: 4", "size: 2"), ("workers: 2\n    gpus: 4", "workers: 1\n    gpus: 2")];
    let no_nodes = ("    nodes: 2\n", "");
    judged(SCHEMA_2, &[(&[no_nodes], MISMATCH), (&[no_nodes, small[0], small[1]], CLEAN)]);
}

#[test]
fn schema_1_starts_generation_workers_on_a_new_node_if_it_has_one() {
    let halves = [
        ("prefill: {tensor_parallel_size: 4", "prefill: {tensor_parallel_size: 2"),
        ("decode: {tensor_parallel_size: 4", "decode: {tensor_parallel_size: 2"),
        ("gb200", "gb200\n  gpus_per_prefill: 2\n  gpus_per_decode: 2"),
    ];
    let with = |edit| [&halves[..], &[edit]].concat();
    judged(
        SCHEMA_1,
        &[
            (&with(("decode_workers: 1", "decode_workers: 3")), MISMATCH),
            (&with(("decode_nodes: 1", "decode_nodes: 0")), CLEAN),
        ],
    );
}

/// An aggregated perf-sanity file of two entries, the first of which has these keys too.
fn aggregated(keys: &str) -> String {
    format!(
        "metadata: {{supported_gpus: [H200]}}\nserver_configs:\n\
         - {{name: a, client_configs: [], {keys}}}\n\
         - {{name: b, client_configs: [], model_name: toy}}\n"
    )
}

#[test]
fn what_probably_stops_an_aggregated_entry_is_a_warning() {
    for (keys, expected) in [
        ("model_name: toy", CLEAN),
        ("model_name: ''", DOUBTED),
        ("model_nmae: toy", &["error unknown_option"]),
        ("model_name: toy, world_size: 1", DOUBTED),
        ("model_name: toy, world_size: 1, backend: _autodeploy", &["warning outdated_option"]),
    ] {
        let found = Folder::new().write("toy.yaml", aggregated(keys)).findings("toy.yaml");
        assert_eq!(found, expected, "{keys}");
    }
}

#[test]
fn a_hyphen_in_an_aggregated_name_is_one_finding_for_the_file() {
    let folder = Folder::new();
    folder.write("toy-fp4.yaml", aggregated("model_name: toy"));
    assert_eq!(folder.findings("."), DOUBTED);
    folder.tcc("check .").succeeds().says("rename it to toy_fp4.yaml");
}

#[test]
fn an_id_may_have_a_modifier_after_its_mode() {
    let id = "perf/test_perf_sanity.py::test_e2e[disagg-e2e-time_breakdown-t]";
    let spec = |line: &str| {
        Folder::with_spec(&format!(
            "list perf {{ file = \"qa/perf.txt\" }}
            test t {{
              use base, format = \"perf-sanity\", file = \"t.yaml\", gpus = [\"GB200\"]
              lists = [perf], {line}
            }}"
        ))
    };
    assert_eq!(spec(&format!("node_id = \"{id}\"")).findings("specs"), CLEAN);
    let misspelt = spec("id_prefixes = [\"disagg-e2e-time_brekdown\"]");
    misspelt.tcc("check specs").exits(1).says("did you mean `disagg-e2e-time_breakdown`");

    let folder = spec("id_prefixes = [\"disagg-e2e-time_breakdown\"]");
    folder.tcc("build specs").succeeds();
    assert!(folder.read("generated/test_lists/qa/perf.txt").contains(id));
    let by_hand = Folder::new();
    by_hand.write("t.yaml", folder.load_yaml("generated/test_configs")["t.yaml"].to_string());
    by_hand.write("test_lists/qa/perf.txt", format!("{id}\n"));
    by_hand.tcc("list .").succeeds().says("perf.txt");
}

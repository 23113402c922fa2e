//! The two schemas of srt-slurm, and what `srtctl` refuses.

use serde_json::{Value as Json, json};

use crate::support::Folder;

pub const HEAD: &str = "name: toy
model: {path: toy, container: image, precision: fp8}
benchmark: {type: sa-bench, isl: 128, osl: 128, concurrencies: 4x8}
";

pub const SCHEMA_1: &str = "resources:
  gpu_type: gb200
  prefill_nodes: 1
  prefill_workers: 1
  decode_nodes: 1
  decode_workers: 1
backend:
  type: trtllm
  trtllm_config:
    prefill: {tensor_parallel_size: 4, cache_transceiver_config: {backend: NIXL}}
    decode: {tensor_parallel_size: 4, cache_transceiver_config: {backend: NIXL}}
";

pub const SCHEMA_2: &str = "schema: 2
resources: {gpu_type: gb200, gpus_per_node: 4}
engine: trtllm
roles:
  prefill:
    nodes: 1
    workers: 1
    gpus: 2
    args: {tensor_parallel_size: 2, cache_transceiver_config: {backend: NIXL}}
  decode:
    nodes: 2
    workers: 2
    gpus: 4
    args: {tensor_parallel_size: 4, cache_transceiver_config: {backend: NIXL}}
";

pub const REFUSED: &[&str] = &["error launcher_refuses"];
pub const DOUBTED: &[&str] = &["warning launcher_refuses"];
pub const INVALID: &[&str] = &["error invalid_value"];
pub const MISMATCH: &[&str] = &["error resources_mismatch"];
pub const CLEAN: &[&str] = &[];

pub const TOP: &str = "name: toy";
const NO_MODEL: (&str, &str) = ("model: {path: toy, container: image, precision: fp8}\n", "");
pub const MIXED_ENGINES: [(&str, &str); 4] = [
    ("engine: trtllm", "frontend: {type: smg}"),
    ("  prefill:", "  prefill:\n    engine: {type: vllm}"),
    ("tensor_parallel_size: 2", "tensor-parallel-size: 2"),
    ("  decode:", "  decode:\n    engine: trtllm"),
];

pub type Edits<'a> = &'a [(&'a str, &'a str)];

pub fn edited(body: &str, edits: Edits) -> Folder {
    let folder = Folder::new();
    folder.write("old/r.yaml", [HEAD, body].concat());
    for (old, new) in edits {
        folder.edit("old/r.yaml", old, new);
    }
    folder
}

#[track_caller]
pub fn judged(body: &str, cases: &[(Edits, &[&str])]) {
    for (edits, expected) in cases {
        assert_eq!(edited(body, edits).findings("old"), *expected, "{edits:?}");
    }
}

pub fn spec(format: &str, body: &str) -> Folder {
    Folder::with_spec(&format!(
        "model q {{ path = \"Acme/Q\", quant = \"fp8\" }}
        profile recipe {{
          use base, model = q, gpus = [\"GB200\"], format = \"{format}\", file = \"{{name}}.yaml\"
          extra.model.container = \"image\"
        }}
        test t {{ use recipe\n{body} }}
        test u {{ use recipe }}"
    ))
}

pub fn built(body: &str) -> Json {
    let folder = spec("srt-slurm-2", body);
    folder.tcc("build specs").succeeds();
    assert_eq!(folder.findings("generated/test_configs"), CLEAN);
    folder.load_yaml("generated/test_configs")["t.yaml"].take()
}

#[test]
fn schema_2_names_its_engine_and_all_three_counts() {
    let args = |tp| json!({ "tensor_parallel_size": tp, "cache_transceiver_config": { "backend": "NIXL" } });
    assert_eq!(
        built("context { tp = 2, num_instances = 3 }, generation { tp = 8, env.A = \"1\" }"),
        json!({
            "schema": 2, "name": "t", "engine": "trtllm",
            "model": { "path": "Acme/Q", "precision": "fp8", "container": "image" },
            "resources": { "gpu_type": "gb200", "gpus_per_node": 4 },
            "roles": {
                "prefill": { "nodes": 2, "workers": 3, "gpus": 2, "args": args(2) },
                "decode": { "nodes": 2, "workers": 1, "gpus": 8, "env": { "A": "1" }, "args": args(8) },
            },
        })
    );
}

#[test]
fn a_workload_gets_a_benchmark_type_that_uses_it() {
    let load = "workload { input_tokens = 8, output_tokens = 8, concurrency = 2 }";
    assert_eq!(built(load)["benchmark"]["type"], "sa-bench");
    let other = format!("{load}, extra.benchmark.type = \"gsm8k\"");
    spec("srt-slurm-2", &other).tcc("build specs").exits(1).says("`unset` `isl` and `osl`");
}

#[test]
fn only_schema_2_lets_a_large_worker_end_within_a_node() {
    let six = "aggregated { tp = 2, pp = 3, num_instances = 2 }";
    assert_eq!(built(six)["roles"]["agg"]["nodes"], 3);
    let spread = format!("{six}, extra.resources.spread_workers = true");
    assert_eq!(built(&spread)["roles"]["agg"]["nodes"], 4);
    spec("srt-slurm", six).tcc("check specs").exits(1).says("8 ranks");
}

#[test]
fn a_project_that_writes_schema_1_is_warned_once() {
    let folder = spec("srt-slurm", "format = \"srt-slurm\"");
    assert_eq!(folder.findings("specs"), ["warning outdated_format"]);
    folder.tcc("build specs").succeeds().says("format = \"srt-slurm-2\"");
    folder.append("specs/main.tcc", "\nproject { rules.outdated_format = \"off\" }\n");
    assert_eq!(folder.findings("specs"), CLEAN);
}

#[test]
fn a_spec_is_told_the_line_that_it_lacks() {
    for (body, line) in
        [("unset extra.model.container", "extra.model.container = "), ("model = m", "quant = ")]
    {
        spec("srt-slurm-2", body).tcc("build specs").exits(1).says(line).says("1 error");
    }
}

#[test]
fn a_spec_may_write_a_fragment() {
    let fragment = "unset extra.model.container, extra.slurm.account = \"@cluster.account\"";
    assert_eq!(spec("srt-slurm-2", fragment).findings("specs"), CLEAN);
}

#[test]
fn a_spec_without_gpus_is_asked_for_them_once() {
    for format in ["srt-slurm", "srt-slurm-2"] {
        let folder = spec(format, "unset gpus, aggregated { tp = 2 }");
        folder.tcc("check specs").exits(1).says("must say which GPU").says("1 error");
    }
}

#[test]
fn both_schemas_share_most_refusals() {
    let top = |line| format!("{TOP}\n{line}");
    for body in [SCHEMA_1, SCHEMA_2] {
        judged(
            body,
            &[
                (&[], CLEAN),
                (&[("container: image, ", "")], REFUSED),
                (&[("container", "contianer")], REFUSED),
                (&[NO_MODEL], CLEAN),
                (&[("container: image, ", ""), ("isl: 128", "isl: '@load.isl'")], CLEAN),
                (&[("isl: 128", "isl: '128'"), ("workers: 1", "workers: '1'")], CLEAN),
                (&[("isl: 128", "isl: '9000'")], &["error prompt_above_budget"]),
                (&[("workers: 1", "workers: 0")], REFUSED),
                (&[("4x8", "'4,8'")], INVALID),
                (&[("4x8", "'4,8'"), ("sa-bench, isl: 128, osl: 128", "trace-replay")], CLEAN),
                (&[("sa-bench", "brand-new")], DOUBTED),
                (&[(TOP, &top("frontend: {type: brand-new}"))], DOUBTED),
                (&[(TOP, &top("brand_new: 1"))], DOUBTED),
                (&[(TOP, &top("enviroment: {}"))], REFUSED),
                (&[(TOP, &top("environment: {A: true}"))], INVALID),
                (&[(TOP, &top("slurm:\n  time_limit: 4:00:00"))], INVALID),
                (&[(TOP, &top("frontend: {type: trtllm_serve}"))], REFUSED),
                (
                    &[(
                        TOP,
                        &top("frontend: {type: trtllm_serve, enable_multiple_frontends: 'false'}"),
                    )],
                    CLEAN,
                ),
            ],
        );
    }
}

#[test]
fn schema_1_has_refusals_of_its_own() {
    judged(
        SCHEMA_1,
        &[
            (&[("  gpu_type: gb200\n", "")], REFUSED),
            (&[("gb200", "gb200\n  het_jobs: true")], REFUSED),
            (&[("type: trtllm", "type: trtllm\n  decode_environment:")], INVALID),
            (&[(TOP, "schema: 2\nname: toy")], REFUSED),
        ],
    );
}

#[test]
fn schema_2_has_refusals_of_its_own() {
    let colocated = [
        ("nodes: 2\n    workers: 2\n    gpus: 4", "nodes: colocate\n    workers: 1\n    gpus: 2"),
        ("size: 4", "size: 2"),
    ];
    judged(
        SCHEMA_2,
        &[
            (&[("schema: 2\n", "")], REFUSED),
            (&[("type: sa-bench, ", "")], REFUSED),
            (&[("type: sa-bench, ", ""), NO_MODEL], CLEAN),
            (&[("sa-bench", "sa-bench, num_shots: 5")], REFUSED),
            (&[("sa-bench, isl: 128, osl: 128", "gsm8k, req_rate: inf, osl: null")], CLEAN),
            (&[("schema: 2", "schema: '2'")], INVALID),
            (&[("gpu_type: gb200, ", "")], CLEAN),
            (&[("gpus_per_node: 4", "gpus_per_node: 4, decode_nodes: 2")], REFUSED),
            (&[("schema: 2", "schema: 2\ninfra: {}")], REFUSED),
            (&[("roles:", "roles:\n  encode: {}")], REFUSED),
            (&[("roles:", "roles:\n  agg: {workers: 1}")], REFUSED),
            (&[("    workers: 2\n", "")], REFUSED),
            (&[("gpus: 4", "gpus: 4\n    kv_events: true")], REFUSED),
            (&[("gpus: 4", "gpus: 4\n    engine: trtllm")], REFUSED),
            (
                &[
                    ("gpus: 4", "gpus: 4\n    sidecar: true"),
                    ("gpus: 2", "gpus: 2\n    sidecar: false"),
                ],
                REFUSED,
            ),
            (&[("engine: trtllm", "engine: {type: trtllm, numa_memory_bind: local}")], REFUSED),
            (&[("nodes: 2", "nodes: many")], INVALID),
            (&[("nodes: 2", "nodes: 1")], MISMATCH),
            (&[("    gpus: 2\n", "")], MISMATCH),
            // The cluster may say how large a node is.
            (&[("    gpus: 2\n", ""), (", gpus_per_node: 4", "")], CLEAN),
            (&colocated, CLEAN),
            (
                &[
                    colocated[0],
                    colocated[1],
                    ("colocate\n    workers: 1", "colocate\n    workers: 2"),
                ],
                MISMATCH,
            ),
            (
                &[
                    colocated[1],
                    ("nodes: 2\n    workers: 2\n    gpus: 4", "nodes: colocate\n    workers: 1"),
                ],
                REFUSED,
            ),
        ],
    );
}

#[test]
fn only_roles_of_tensorrt_llm_are_judged() {
    let slip = [&MIXED_ENGINES[..], &[("size: 4", "size: 4, max_batch_sise: 1")]].concat();
    judged(SCHEMA_2, &[(&MIXED_ENGINES, CLEAN), (&slip, &["error unknown_option"])]);
    for other in ["engine: sglang", "engine: {served_model_name: trtllm}", ""] {
        let folder = edited(SCHEMA_2, &[("engine: trtllm", other)]);
        folder.write("old/ours.yaml", [HEAD, SCHEMA_2].concat());
        folder.tcc("check old --deny-warnings").succeeds().says("passed over 1 other file");
    }
    let named = Folder::new();
    named.write("a.yaml", [HEAD, &SCHEMA_2.replace("engine: trtllm", "engine: sglang")].concat());
    named.tcc("check a.yaml").succeeds().says("it looks like a recipe for sglang");
}

#[test]
fn odd_recipes_come_back_from_import() {
    let cases: [Edits; 7] = [
        &MIXED_ENGINES,
        &[NO_MODEL, ("isl: 128", "isl: '@load.isl'")],
        &[("isl: 128", "isl: '128'"), ("workers: 2", "workers: '2'"), ("node: 4", "node: '4'")],
        &[("isl: 128", "isl: 128.0"), ("workers: 2", "workers: 2.0"), ("node: 4", "node: 4.0")],
        &[
            ("engine: trtllm", "engine: {type: trtllm, numa_cpu_bind: true}"),
            ("nodes: 2", "nodes: colocate"),
        ],
        &[("{gpu_type: gb200, gpus_per_node: 4}", "{}")],
        &[("gpus: 4", "gpus: 4\n    env: {A: 1, B: b}"), ("    workers: 1\n", "")],
    ];
    for edits in cases {
        let folder = edited(SCHEMA_2, edits);
        folder.tcc("import old --into specs").succeeds();
        folder.tcc("build specs --out generated").succeeds();
        assert_eq!(
            folder.load_yaml("generated/test_configs"),
            folder.load_yaml("old"),
            "{edits:?}"
        );
    }
}

#[test]
fn a_size_on_the_command_line_leaves_the_gpus_unjudged() {
    let findings = |flag: &str| {
        let role = format!("nodes: 1, workers: 1, gpus: 4, extra_args: [{flag}, \"4\"]");
        let recipe = format!(
            "{HEAD}schema: 2\nengine: trtllm\nresources: {{gpus_per_node: 4}}\n\
             roles: {{agg: {{{role}, args: {{max_batch_size: 8}}}}}}\n"
        );
        Folder::new().write("a.yaml", recipe).findings("a.yaml")
    };
    assert_eq!(findings("--tp_size"), CLEAN);
    assert_eq!(findings("--port"), MISMATCH);
}

#[test]
fn a_family_that_gives_no_recipe_tells_import_why() {
    let family = "schema: 2\nbase: {engine: trtllm, roles: {agg: {workers: 1}}}\n\
                  zip_override_a: {roles: {agg: {nodes: []}}}\n";
    let folder = Folder::new();
    folder.write("f.yaml", family).tcc("import f.yaml --into specs").exits(1).says("empty list");
}

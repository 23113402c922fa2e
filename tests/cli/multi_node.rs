//! The formats that run on Slurm.

use serde_json::json;

use crate::support::Folder;

const ROLES: &str = "gpus = [\"GB200\"], env.A = \"1\", generation.env.B = \"2\"
    workload { input_tokens = 1024, output_tokens = 64, concurrency = [4, 8] }
    context { num_instances = 3, tp = 2 }, generation { tp = 8 }, server.print_iter_log = true";

/// What a recipe needs in order to load.
const COMPLETE: &str = "extra.model { container = \"image\", precision = \"fp8\" }";

fn built(format: &str, body: &str) -> Folder {
    let own = if format == "srt-slurm" { COMPLETE } else { "" };
    let folder = Folder::with_spec(&format!(
        "test t {{ use base, format = \"{format}\", file = \"t.yaml\"\n{own}\n{body} }}"
    ));
    folder.tcc("build specs").succeeds();
    folder
}

#[test]
fn a_recipe_packs_its_workers_onto_nodes() {
    let recipe = &built("srt-slurm", ROLES).load_yaml("generated/test_configs")["t.yaml"];
    let resources = json!({
        "gpu_type": "gb200", "gpus_per_node": 4,
        "prefill_nodes": 2, "prefill_workers": 3, "gpus_per_prefill": 2,
        "decode_nodes": 2, "decode_workers": 1, "gpus_per_decode": 8,
    });
    assert_eq!(recipe["resources"], resources);
    assert_eq!(recipe["benchmark"], json!({ "isl": 1024, "osl": 64, "concurrencies": "4x8" }));
    assert_eq!(recipe["backend"]["decode_environment"], json!({ "A": "1", "B": "2" }));
    assert_eq!(recipe["backend"]["trtllm_config"]["prefill"]["print_iter_log"], true);

    let body = "gpus = [\"GB200\"], aggregated { num_instances = 3, tp = 4 }, extra { resources.gpus_per_node = 8, unset backend.trtllm_config.aggregated.cache_transceiver_config }";
    let recipe = &built("srt-slurm", body).load_yaml("generated/test_configs")["t.yaml"];
    assert_eq!(recipe["resources"]["agg_nodes"], 2);
    assert_eq!(
        recipe["backend"]["trtllm_config"]["aggregated"].get("cache_transceiver_config"),
        None
    );
}

#[test]
fn a_perf_sanity_file_counts_its_servers() {
    let file = &built("perf-sanity", ROLES).load_yaml("generated/test_configs")["t.yaml"];
    assert_eq!(
        file["hardware"],
        json!({ "gpus_per_node": 4, "num_ctx_servers": 3, "num_gen_servers": 1 })
    );
    assert_eq!(
        file["environment"],
        json!({ "worker_env_var": "A=1", "gen_worker_env_var": "B=2" })
    );
    assert_eq!(file["benchmark"]["concurrency_list"], "4 8");
}

#[test]
fn what_a_format_cannot_say_is_refused() {
    let cases = [
        ("format = \"srt-slurm\"", "which GPU"),
        ("extra.name = \"x\"", "only for multi-node"),
        ("format = \"perf-sanity\", gpus = [\"B200\"], aggregated.tp = 2", "no aggregated role"),
        ("format = \"perf-sanity\", gpus = [\"B200\"], env.A = \"a b\"", "cannot carry"),
        (
            "format = \"srt-slurm\", gpus = [\"B200\"], workload.input_tokens = 8, extra.benchmark.isl = 9",
            "resources_mismatch",
        ),
        (
            "format = \"srt-slurm\", gpus = [\"B200\"], extra.backend.trtllm_config.decode.max_seq_len = 9",
            "resources_mismatch",
        ),
    ];
    for (body, words) in cases {
        let own = if body.contains("srt-slurm") { COMPLETE } else { "" };
        Folder::with_spec(&format!("test t {{ use base, {body}\n{own} }}"))
            .tcc("check specs")
            .exits(1)
            .says(words)
            .says(": 1 error");
    }
}

#[test]
fn hand_written_recipes_are_checked_with_what_they_state() {
    let recipe = built("srt-slurm", ROLES).read("generated/test_configs/t.yaml");
    let findings = |edits: &[(&str, &str)]| {
        let folder = Folder::new();
        folder.write("r.yaml", &recipe);
        edits
            .iter()
            .fold(&folder, |folder, (old, new)| folder.edit("r.yaml", old, new))
            .findings("r.yaml")
    };
    let with_moe = |precision| {
        [
            ("precision: fp8", precision),
            ("    decode:\n", "    decode:\n      moe_config: {backend: DEEPGEMM}\n"),
        ]
    };
    assert_eq!(findings(&[]), [""; 0]);
    assert_eq!(findings(&[("decode_nodes: 2", "decode_nodes: 1")]), ["error resources_mismatch"]);
    assert_eq!(findings(&[("decode_nodes: 2", "decode_nodes: 3")]), ["warning resources_mismatch"]);
    assert_eq!(
        findings(&[("  gpus_per_prefill: 2\n", ""), ("prefill_workers: 3", "prefill_workers: 2")]),
        ["error resources_mismatch"]
    );
    assert_eq!(
        findings(&[("decode_nodes: 2", "decode_nodes: x"), ("  gpus_per_decode: 8\n", "")]),
        ["error invalid_value"]
    );
    let swept = ("tensor_parallel_size: 8", "tensor_parallel_size: '{tp}'");
    assert_eq!(findings(&[swept]), ["error invalid_value"]);
    assert_eq!(findings(&[swept, ("name: t\n", "name: t\nsweep: {tp: [4, 8]}\n")]), [""; 0]);
    assert_eq!(findings(&[("isl: 1024", "isl: 9000")]), ["error prompt_above_budget"]);
    assert_eq!(findings(&with_moe("precision: fp8")), [""; 0]);
    assert_eq!(findings(&with_moe("precision: fp4")), ["error moe_backend_unsupported"]);
    for other in
        [recipe.replace("type: trtllm", "type: sglang"), format!("{recipe}override_big: {{}}\n")]
    {
        Folder::new()
            .write("r.yaml", other)
            .tcc("check r.yaml")
            .succeeds()
            .says("passed over 1 other file");
    }
}

#[test]
fn near_copies_import_as_rows_whatever_else_they_hold() {
    let recipe = built("srt-slurm", ROLES)
        .read("generated/test_configs/t.yaml")
        .split_once('\n')
        .unwrap()
        .1
        .to_owned();
    let folder = Folder::new();
    for size in [8, 16, 32] {
        let own = recipe
            .replace("    decode:\n", &format!("    decode:\n      max_batch_size: {size}\n"))
            .replace("name: t", &format!("name: b{size}"));
        folder.write(&format!("old/sweep/b{size}.yaml"), own + "telemetry: {scrape-every: 5s}\n");
    }
    let odd = [
        ("gpu_type: gb200", "gpu_type: h100_pcie"),
        ("  gpus_per_node: 4\n", ""),
        ("A: \"1\"", "A: 1"),
        ("\"4x8\"", "[\"4\"]"),
        ("  prefill_workers: 3\n", "  spread_workers: true\n"),
    ];
    folder.write(
        "old/odd.yaml",
        odd.iter().fold(recipe.clone(), |text, (old, new)| text.replace(old, new)),
    );
    folder
        .write("old/bare.yaml", "backend: {type: trtllm}\n")
        .tcc("import old --into specs")
        .succeeds();
    let specs = String::from_utf8(folder.files("specs").into_values().flatten().collect()).unwrap();
    assert!(specs.contains("for stem, gen_batch in [\n  [\"b16\", 16],\n"), "{specs}");
    folder.tcc("build specs --out generated").succeeds();
    assert_eq!(folder.load_yaml("generated/test_configs"), folder.load_yaml("old"));
}

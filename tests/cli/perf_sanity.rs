//! What the perf-sanity pipeline asks of a file, and the IDs that it gives one.

use crate::support::{Folder, stamped};

const HEAD: &str = "list qa { file = \"qa/perf.txt\" }\nlist ci { file = \"test-db/l0_perf.yml\" }
    profile perf { use base, format = \"perf-sanity\", gpus = [\"GB200\"] }";

const FILE: &str = "metadata: {model_name: toy}
benchmark: {mode: e2e, concurrency_list: '8', input_length: 512, output_length: 128}
hardware: {gpus_per_node: 4, num_ctx_servers: 1, num_gen_servers: 1}
worker_config:
  ctx: {max_num_tokens: 1024, cache_transceiver_config: {backend: NIXL}}
  gen: {max_batch_size: 4, cache_transceiver_config: {backend: NIXL}}
";

fn spec(body: &str) -> Folder {
    Folder::with_spec(&format!("{HEAD}\ntest t {{ use perf, {body} }}"))
}

fn id(text: &str) -> String {
    format!("perf/test_perf_sanity.py::test_e2e[{text}]")
}

/// A text, and what takes its place.
type Edit = (&'static str, &'static str);

fn edited(edits: &[Edit]) -> Folder {
    let folder = Folder::new();
    folder.write("old/toy.yaml", FILE);
    edits.iter().fold(&folder, |folder, (old, new)| folder.edit("old/toy.yaml", old, new));
    folder
}

#[test]
fn a_listed_test_is_known_by_the_stem_of_its_file() {
    let cases: [(&str, &[&str]); 4] = [
        ("", &["disagg_upload-e2e-disagg_config_t"]),
        ("file = \"perf/a-0.6b.yaml\"", &["disagg_upload-e2e-a-0.6b"]),
        ("file = \"a.yaml\", extra.benchmark.mode = \"gen_only\"", &["disagg_upload-gen_only-a"]),
        (
            "file = \"a.yaml\", id_prefixes = [\"disagg-e2e\", \"aggr-ctx_only\"]",
            &["disagg-e2e-a", "aggr-ctx_only-a"],
        ),
    ];
    for (body, ids) in cases {
        let folder = spec(&format!("lists = [qa]\n{body}"));
        folder.tcc("build specs").succeeds();
        let lines: String = ids.iter().map(|text| stamped(&id(text))).collect();
        assert_eq!(folder.read("generated/test_lists/qa/perf.txt"), lines);
    }
}

#[test]
fn a_waiver_goes_stale_when_the_file_is_renamed() {
    let folder = spec("lists = [ci], file = \"a.yaml\"");
    folder.write("specs/waives.txt", id("disagg_upload-e2e-a") + " SKIP (slow)\n");
    assert_eq!(folder.findings("specs"), [""; 0]);
    folder.edit("specs/main.tcc", "a.yaml", "b.yaml");
    assert_eq!(folder.findings("specs"), ["error waiver_stale"]);
}

#[test]
fn a_spec_is_held_to_the_pipeline() {
    let written =
        |file, text| format!("lists = [qa], file = \"{file}\", node_id = \"{}\"", id(text));
    let alone =
        "extra.benchmark.mode = \"gen_only_no_context\", unset context.cache_transceiver_config";
    let crowded = "lists = [qa], workload.concurrency = 8, generation.max_batch_size = 4";
    let cases: [(String, &[&str]); 13] = [
        (written("a.yaml", "disagg-e2e-a"), &[]),
        (written("a.yaml", "disagg-e2e-b-a"), &["warning launcher_refuses"]),
        (written("a.yml", "disagg-e2e-a"), &["warning launcher_refuses"]),
        ("lists = [qa], file = \"a.yml\"".into(), &["error invalid_spec"]),
        ("lists = [qa], file = \"a#.yaml\"".into(), &["error invalid_spec"]),
        ("lists = [qa], id_prefixes = [\"disagg-e2\"]".into(), &["error invalid_spec"]),
        ("format = \"disagg\", id_prefixes = [\"disagg-e2e\"]".into(), &["error invalid_spec"]),
        ("workload.concurrency = [8, 16]".into(), &["warning launcher_refuses"]),
        ("lists = [ci], workload.concurrency = [8, 16]".into(), &["error launcher_refuses"]),
        (format!("lists = [qa], {alone}"), &[]),
        (
            format!("lists = [qa], id_prefixes = [\"disagg-e2e\"], {alone}"),
            &["error transceiver_missing"],
        ),
        (crowded.into(), &[]),
        (
            format!("{crowded}, id_prefixes = [\"disagg-gen_only\"]"),
            &["warning queue_above_capacity"],
        ),
    ];
    for (body, expected) in cases {
        assert_eq!(spec(&body).findings("specs"), expected, "{body}");
    }
}

#[test]
fn a_model_may_have_another_name_in_the_harness() {
    let folder = spec("file = \"t.yaml\"");
    folder.edit("specs/base.tcc", "path =", "perf_name = \"foo_v3.1\", path =");
    folder.tcc("build specs").succeeds();
    let file = &folder.load_yaml("generated/test_configs")["t.yaml"];
    assert_eq!(file["metadata"]["model_name"], "foo_v3.1");
}

const LONG_PROMPT: Edit = ("input_length: 512", "input_length: 4096");
const OLDER_LENGTHS: Edit = (", input_length", "}\nsequence: {input_length");
const OTHER_FILE: Edit = ("max_num_tokens: 1024", "extra_llm_api_config_path: more.yaml");

#[test]
fn a_hand_written_file_is_held_to_the_pipeline() {
    let null = ("gen: {", "gen: {moe_config: {load_balancer: null}, ");
    let metadata = "metadata: {model_name: toy}";
    let of_example = (metadata, "environment: {model_path: /toy}");
    let cases: [(&[Edit], &[&str]); 12] = [
        (&[], &[]),
        (&[(metadata, "")], &["error launcher_refuses"]),
        (&[("model_name: toy", "precision: fp8")], &["error invalid_value"]),
        (&[null], &["error launcher_refuses"]),
        (&[null, of_example, ("'8'", "'8 16'")], &[]),
        (&[("gen: {", "gen: {model_name: big, gpus: 1, match_mode: scenario, ")], &[]),
        (&[OTHER_FILE, ("input_length: 512", "input_length: 9000")], &[]),
        (&[LONG_PROMPT, OLDER_LENGTHS], &["error prompt_above_budget"]),
        (&[LONG_PROMPT, ("mode: e2e", "benchmark_client: ''")], &["error prompt_above_budget"]),
        (&[LONG_PROMPT, ("mode: e2e", "benchmark_client: agentx")], &[]),
        (&[("mode: e2e", "benchmark_client: agent")], &["error invalid_value"]),
        (&[("mode: e2e", "mode: gen_only")], &["warning queue_above_capacity"]),
    ];
    for (edits, expected) in cases {
        assert_eq!(edited(edits).findings("old --release 1.3"), expected, "{edits:?}");
    }
}

#[test]
fn older_lengths_and_the_keys_of_the_runner_survive_an_import() {
    let folder = edited(&[OLDER_LENGTHS, OTHER_FILE]);
    folder.tcc("import old --into specs").succeeds();
    folder.tcc("build specs --out generated").succeeds();
    assert_eq!(folder.load_yaml("generated/test_configs"), folder.load_yaml("old"));
}

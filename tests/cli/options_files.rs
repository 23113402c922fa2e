//! A worker's options on their own: in a file, or in a Kubernetes ConfigMap.

use serde_json::Value as Json;

use crate::support::Folder;
use crate::support::editor::Editor;

const NOTHING: [&str; 0] = [];
const NIXL: &str = "cache_transceiver_config:\n  backend: NIXL\n";
const UCX: &str = "cache_transceiver_config:\n  backend: UCX\n";

/// Each finding as "rule file:line:column".
fn places(folder: &Folder, arguments: &str) -> Vec<String> {
    let report = folder.tcc(&format!("check --release 1.3 --format json {arguments}")).json();
    let place =
        |it: &Json| format!("{} {}:{}:{}", it["rule"], it["file"], it["line"], it["column"]);
    report["findings"].as_array().unwrap().iter().map(|it| place(it).replace('"', "")).collect()
}

fn findings_in(text: &str) -> Vec<String> {
    Folder::new().write("a.yaml", text).findings("--release 1.3 .")
}

/// A ConfigMap whose options start on its seventh line.
fn config_map(name: &str, options: &str) -> String {
    let lines: String = options.lines().map(|line| format!("    {line}\n")).collect();
    let head = format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name} # é\n");
    format!("{head}data:\n  engine.yaml: |\n{lines}")
}

#[test]
fn what_a_flag_may_set_is_unknown_until_it_is_written() {
    let cases = [
        ("moe_expert_parallel_size: 8\n", "tensor_parallel_size: 1\n"),
        ("cuda_graph_config: {max_batch_size: 4096}\n", "max_batch_size: 2048\n"),
        ("moe_config: {}\nenable_lm_head_tp_in_adp: true\n", "enable_attention_dp: false\n"),
        (
            "max_batch_size: 4096\nspeculative_config: {decoding_type: MTP, max_draft_len: 3}\n",
            "max_num_tokens: 8192\n",
        ),
    ];
    for (options, default) in cases {
        assert_eq!(findings_in(options), NOTHING, "{options}");
        assert_ne!(findings_in(&[options, default].concat()), NOTHING, "{options}");
    }
}

#[test]
fn the_files_of_other_programs_are_passed_over() {
    let folder = Folder::new();
    folder
        .write("vllm.yaml", "tensor_parallel_size: 2\nkv_cache_dtype: fp8\nmax_model_len: 4096\n")
        .write("either.yaml", "tensor_parallel_size: 2\nkv_cache_dtype: fp8\n")
        .write("sglang.yaml", "tp-size: 2\ndisable_overlap_scheduler: true\nmem_fraction_static: 1")
        .write("ad.yaml", "compile_backend: torch-opt\nkv_cache_config: {a: 1}\n")
        .write("auto_deploy/a.yaml", "attn_backend: triton\nkv_cache_config: {}\n")
        .write("train.yaml", "max_num_tokens: 8\nmax_seq_len: 8\nlr: 0.1\nepochs: 3\n")
        .write("model.yaml", "tensor_parallel_size: 2\nmodel_config: {a: 1}\n")
        .write("values.yaml", "engine:\n  kv_cache_config: {a: 1}\n")
        .write("chart.yaml", config_map("{{ .Name }}", "kv_cache_config: {a: {{ .A }}}"))
        .write("filled_in.yaml", config_map("a", "moe_config: {}\nmax_batch_size: ${SIZE}"))
        .write("script.yaml", config_map("a", "cat <<E\nmoe_config:\nE").replace(".yaml", ".sh"))
        .write("ours.yaml", NIXL);
    let report = folder.tcc("check . --format json").succeeds().json();
    assert_eq!((&report["files"], &report["findings"]), (&1.into(), &Json::Array(Vec::new())));
    folder.tcc("check script.yaml").says("none of its `|` texts");
}

#[test]
fn a_pair_disagrees_once_and_in_a_file_that_was_named() {
    for (context, generation) in [("prefill.yaml", "decode.yaml"), ("a-ctx.yml", "a-gen.yml")] {
        let folder = Folder::new();
        folder.write(context, NIXL).write(generation, [UCX, "max_bach_size: 1\n"].concat());
        let at = |file| format!("roles_disagree {file}:2:12");
        let both = [at(generation), format!("unknown_option {generation}:3:1")];
        assert_eq!(places(&folder, "."), both);
        assert_eq!(places(&folder, generation), both);
        assert_eq!(places(&folder, context), [at(context)]);

        folder.write(generation, UCX.replace("UCX", "UCX # tcc: allow roles_disagree a trial"));
        for named in [".", context, generation] {
            assert_eq!(places(&folder, named), NOTHING);
        }
    }
}

#[test]
fn a_word_in_a_name_makes_no_pair() {
    let folder = Folder::new();
    folder.write("chunked_prefill.yaml", "moe_config: {}\n").write("decode.yaml", UCX);
    assert_eq!(places(&folder, "."), NOTHING);
}

#[test]
fn a_lookup_gives_model_gpu_and_workload() {
    let folder = Folder::new();
    let entry = "- {model: org/toy, gpu: H200_SXM, isl: 8192, osl: 1024, num_gpus: 2, config_path: \
                 db/toy/a.yaml}\n";
    folder.write("db/toy/a.yaml", "max_seq_len: 4096\nmoe_config: {}\n");
    assert_eq!(places(&folder, "db/toy/a.yaml"), NOTHING);
    folder.write("db/lookup.yaml", entry);
    assert_eq!(places(&folder, "db/toy/a.yaml"), ["sequence_too_short db/toy/a.yaml:1:14"]);
    folder.tcc("list db").says("org/toy");
    folder.tcc("show db/toy/a.yaml").says("2, of H200");
    folder.append("db/lookup.yaml", &entry.replace("8192", "1024"));
    assert_eq!(places(&folder, "db"), NOTHING);

    folder.write("db/toy/a.yaml", "moe_config: {backend: CUTEDSL}\n");
    assert_eq!(places(&folder, "db"), ["moe_backend_unsupported db/toy/a.yaml:1:23"]);
    folder.write("db/lookup.yaml", entry.replace("gpu: H200_SXM", "gpu_compatibility: H200"));
    assert_eq!(places(&folder, "db"), NOTHING);
}

#[test]
fn a_config_map_is_checked_and_fixed_in_place() {
    let manifest = |first: &str, second: &str| {
        let service = "kind: Service\nmetadata:\n  namespace: ${NAMESPACE}\n  sign: =\n".to_owned();
        [config_map("a", first), service, config_map("b", second)].join("---\n")
    };
    let old = manifest(
        "kv_cache_dtype: fp8 # small\nkv_cache_config:\n  tokens_per_block: 32",
        "---\nautotuner_enabled: false\nmoe_backend: CUTLASS",
    );
    let new = manifest(
        "kv_cache_config:\n  tokens_per_block: 32\n  dtype: fp8 # small",
        "---\nenable_autotuner: false\nmoe_config:\n  backend: CUTLASS",
    );
    for (start, ending) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let saved = |text: &str| [start, &text.trim_end().replace('\n', ending)].concat();
        let folder = Folder::new();
        folder.write("deploy.yaml", saved(&old));
        let lines = [7, 23, 24].map(|line| format!("outdated_option deploy.yaml:{line}:5"));
        assert_eq!(places(&folder, "."), lines);
        folder.tcc("check --release 1.3 --fix .").succeeds();
        assert_eq!(folder.read("deploy.yaml"), saved(&new));
    }
}

#[test]
fn config_maps_pair_up_and_take_allows() {
    let folder = Folder::new();
    let both = [config_map("a-prefill", NIXL), config_map("a-decode", UCX)].join("---\n");
    folder.write("a.yaml", &both);
    assert_eq!(places(&folder, "."), ["roles_disagree a.yaml:17:16"]);
    let allow = "# tcc: allow roles_disagree a trial";
    for text in [format!("{allow}\n{both}"), both.replace("NIXL", &format!("NIXL {allow}"))] {
        assert_eq!(findings_in(&text), NOTHING);
    }
}

#[test]
fn a_broken_text_hides_no_other() {
    let folder = Folder::new();
    let texts = [config_map("a", "moe_config: {}\n\tb: 1"), config_map("b", "moe_config: {a: 1}")];
    folder.write("a.yaml", texts.join("---\n"));
    let found = places(&folder, ".");
    assert!(found[0].starts_with("syntax_error a.yaml:8:"), "{found:?}");
    assert_eq!(found[1..], ["unknown_option a.yaml:16:18"]);
}

#[test]
fn changes_are_reviewed_text_by_text() {
    let folder = Folder::new();
    let texts = [config_map("a", "moe_config: {a: 1}"), config_map("b", NIXL)];
    folder.write("a.yaml", texts.join("---\n")).write("worker.yaml", NIXL).commit();
    let texts = [config_map("b", &[UCX, "max_bach_size: 1"].concat()), texts[0].clone()];
    folder.write("a.yaml", texts.join("---\n"));
    assert_eq!(places(&folder, ". --base HEAD"), ["unknown_option a.yaml:9:5"]);
    folder.tcc("diff --base HEAD").says("a:b/engine.yaml").says("UCX").omits("moe_config");
    folder.tcc("show worker").says("depend on the command line");
    folder.tcc("import a.yaml --into specs").exits(1).says("config-map");
    folder
        .remove("worker.yaml")
        .tcc("import . --into specs")
        .exits(2)
        .says("only checked and fixed");
}

#[test]
fn a_front_server_may_leave_its_workers_to_a_cluster() {
    let cluster = "hostname: localhost\ndisagg_cluster:\n  cluster_uri: etcd://localhost:2379\n";
    assert_eq!(findings_in(cluster), NOTHING);
    assert_eq!(findings_in(&cluster.replace("_uri", "_url")), ["error unknown_option"]);

    let worker = cluster.replace("hostname: localhost", "moe_expert_parallel_size: 8");
    assert_eq!(findings_in(&worker), NOTHING);
}

#[test]
fn the_editor_works_in_options_alone() {
    let folder = Folder::new();
    folder.write("decode.yaml", UCX);
    let mut editor = Editor::new(&folder, "prefill.yaml");
    assert_eq!(editor.type_text(NIXL).diagnostics()[0]["code"], "roles_disagree");

    let embedded = |text: &str| config_map("a", text) + "---\nkind: Service\n";
    for wrap in [str::to_owned, embedded] {
        let mut offered = |text| editor.type_text(&wrap(text)).ask("completion").to_string();
        assert!(offered("moe_config: {}\nmax_‸").contains("max_batch_size"));
        assert!(offered("kv_cache_config:\n  ‸").contains("tokens_per_block"));
        let hover = editor.type_text(&wrap("moe_config:\n  back‸end: CUTLASS")).ask("hover");
        assert!(hover.to_string().contains("moe_config.backend"));
    }
    editor.type_text(&embedded("moe_config: {back‸nd: CUTLASS}"));
    assert_eq!(editor.diagnostics()[0]["range"]["start"]["line"], 6);
    assert!(editor.ask("codeAction").to_string().contains("Write"));
    let outside = editor.type_text(&(embedded(NIXL) + "max_‸")).ask("completion");
    assert!(!outside.to_string().contains("max_batch_size"));
}

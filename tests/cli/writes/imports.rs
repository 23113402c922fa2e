//! What an import writes, and what later builds write beside it, is what the person meant.

use super::{DISAGG, build};
use crate::support::Folder;
use crate::support::pytest::DEFS;

const PERF: &str = "tests/scripts/perf-sanity/disaggregated";
const MODULE: &str = "tests/integration/defs/disaggregated/test_disaggregated.py";

const PERF_TEST: &str = "model wide { path = \"Acme/Foo-7B\", perf_name = \"foo_7b\" }
    list perf { file = \"qa/perf.txt\" }
    test wider {
      format = \"perf-sanity\", model = wide, gpus = [\"GB200\"], lists = [perf]
      workload { input_tokens = 128, output_tokens = 128, concurrency = 8 }
      workers { tp = 4, cache_transceiver_config.backend = \"NIXL\" }
    }\n";

fn adopted() -> Folder {
    let folder = Folder::with_checkout();
    let import = format!("import {DEFS}/disaggregated --into specs --patch adopt.patch");
    folder.commit().tcc(&import).succeeds();
    folder.git("apply adopt.patch");
    build(folder.remove("adopt.patch")).commit();
    folder
}

fn specs(folder: &Folder) -> String {
    String::from_utf8(folder.files("specs").into_values().flatten().collect()).unwrap()
}

fn recipe(name: &str, number: usize) -> String {
    let role = "{tensor_parallel_size: 4, cache_transceiver_config: {backend: NIXL}}";
    format!(
        "name: {name}\nmodel: {{path: toy-7b, container: toy-image, precision: fp8}}\n\
         resources: {{gpu_type: gb200, gpus_per_node: 4, prefill_nodes: 1, prefill_workers: 1, \
         decode_nodes: {number}, decode_workers: {number}}}\n\
         backend: {{type: trtllm, trtllm_config: {{prefill: {role}, decode: {role}}}}}\n\
         benchmark: {{type: sa-bench, isl: 128, osl: 128, concurrencies: '{number}'}}\n"
    )
}

#[test]
fn an_imported_allow_covers_its_one_slip() {
    let folder = Folder::new();
    let slip = format!("{DISAGG}  max_num_token: 64\n");
    folder.write("c/bar.yaml", slip).tcc("import c --into specs").succeeds();
    let spec = "specs/acme_foo_7b.tcc";
    assert!(folder.read(spec).contains("allow unknown_option at generation.max_num_token \""));
    folder.tcc("check specs").succeeds().says("no findings");
    let whole = folder.read(spec);
    for (old, new, message) in [
        ("test bar {", "test bar {\n  generation.max_bach_size = 8", "max_bach_size"),
        ("test bar {", "test bar {\n  context.max_num_token = 8", "context role"),
        ("test bar {", "test copy { use bar }\ntest bar {", "generation role of copy"),
    ] {
        folder.write(spec, &whole).edit(spec, old, new).tcc("build").exits(1).says(message);
    }
    folder.write(spec, &whole).edit(spec, "max_num_token =", "max_input_len =");
    assert_eq!(folder.findings("specs"), ["warning unused_allow"]);
}

#[test]
fn an_allow_comment_keeps_its_reason_and_its_reach() {
    let folder = Folder::new();
    let untidy = "  cuda_graph_config: {batch_sizes: [2, 1]}";
    let allowed =
        format!("{untidy} # tcc: allow graph_sizes_untidy as QA has it\ngeneration_servers:");
    folder.write(
        "c/a.yaml",
        DISAGG.replace("generation_servers:", &allowed) + &untidy.replace('2', "4"),
    );
    folder.tcc("import c --into specs").succeeds().omits("allowed");
    assert!(specs(&folder).contains("at context.cuda_graph_config.batch_sizes \"as QA has it\""));
    let generation = "in the generation role of a";
    folder.tcc("check specs").says("graph_sizes_untidy").says(generation).omits("context role");
}

#[test]
fn an_allow_at_a_setting_is_written_as_any_path_is() {
    let findings = |statements: &str| {
        let test = format!("test t {{ use base, workers.tp = \"x\", {statements} }}");
        Folder::with_spec(&test).findings("specs")
    };
    assert_eq!(findings("allow invalid_value at workers.tp \"why\""), [""; 0]);
    assert_eq!(findings("workers { allow invalid_value at tp \"why\" }"), [""; 0]);
    assert_eq!(findings("allow invalid_value at context.tp \"why\""), ["error invalid_value"]);
    let both = ["error invalid_value", "warning unused_allow"];
    assert_eq!(findings("allow invalid_value at workers.pp \"why\""), both);
}

#[test]
fn values_that_are_equal_by_chance_get_a_column_each() {
    let folder = Folder::new();
    for number in [2, 3, 5] {
        folder.write(&format!("recipes/toy{number}.yaml"), recipe(&format!("toy{number}"), number));
    }
    folder.tcc("import recipes --into specs").succeeds();
    assert!(specs(&folder).contains("[\"toy5\", 5, 5],"), "{}", specs(&folder));
}

#[test]
fn each_format_is_built_where_its_files_lie() {
    let folder = Folder::with_checkout();
    folder
        .write("recipes/a/toy.yaml", recipe("toy", 2))
        .write("recipes/b/toy.yaml", recipe("b", 1));
    folder.write("specs/mine.tcc", "\u{feff}project { release = \"1.3\" } # Mine.\r\n").commit();
    folder.tcc(&format!("import {PERF} --into specs")).succeeds().says("+  perf_sanity_dir");
    folder.tcc(&format!("import recipes {DEFS} --into specs")).succeeds().omits("will copy");
    assert!(folder.read("specs/mine.tcc").ends_with("\"../recipes\"\r\n} # Mine.\r\n"));
    build(&folder).git("add -N generated");
    let changes = folder.git("diff --numstat -- . :!specs");
    let configs: Vec<_> = changes.lines().filter(|line| line.ends_with(".yaml")).collect();
    assert_eq!(configs.len(), 1 + 2 + 8, "{changes}");
    assert!(configs.iter().all(|line| line.starts_with("1\t0\t")), "{changes}");
    let module = folder.read("generated/disagg_params.py");
    assert!(
        module
            .contains("_config(\"../../../../scripts/perf-sanity/disaggregated/b200_tiny.yaml\")")
    );

    // A folder that tests are built in does not move.
    folder.write("other/toy2.yaml", recipe("toy2", 1));
    folder.tcc("import other --into specs").succeeds().says("will copy 1 config to recipes");
}

#[test]
fn a_folder_of_one_format_may_lie_in_that_of_another() {
    let folder = Folder::with_spec(&format!("project {{ }}\ntest a {{ use base }}\n{PERF_TEST}"));
    let configs = || Vec::from_iter(folder.files("generated/test_configs").into_keys());
    build(&folder).edit(
        "specs/main.tcc",
        "{ }",
        "{ perf_sanity_dir = '../generated/test_configs/p' }",
    );
    build(&folder).tcc("rename wider widest").succeeds();
    build(&folder).tcc("check .").succeeds().says("no findings");
    assert_eq!(configs(), ["disagg_config_a.yaml", "p/disagg_config_widest.yaml"]);
    let clash = "test b { use base, file = 'p/disagg_config_widest.yaml' }";
    folder.write("specs/b.tcc", clash).tcc("build").exits(1).says("collides");
}

#[test]
fn a_new_perf_sanity_test_is_built_where_pytest_looks_or_is_told_of() {
    let folder = adopted();
    build(folder.write("specs/new.tcc", PERF_TEST));
    assert!(folder.path(&format!("{PERF}/disagg_config_wider.yaml")).exists());
    folder.edit("specs/project.tcc", "perf_sanity_dir", "# perf_sanity_dir");
    folder.tcc("build").succeeds().says("pytest will not find the perf-sanity files");
}

#[test]
fn the_block_that_is_offered_keeps_the_stage() {
    let spec =
        "list late { file = \"l0.yml\", gpu = \"B200\", gpu_count = 2, stage = \"post_merge\" }
        test t { use base, node_id = \"x.py::t\", lists = [late] }";
    let block = |gpus, terms| {
        format!(
            "- condition: {{ranges: {{system_gpu_count: {{gte: {gpus}, lte: {gpus}}}}}{terms}}}\n  tests: [x.py::a]\n"
        )
    };
    let (folder, file) = (Folder::with_spec(spec), "generated/test_lists/l0.yml");
    let others = block(2, ", terms: {stage: pre_merge}") + &block(2, "");
    folder.write(file, format!("version: 0.0.1\nl0:\n{others}"));
    folder.tcc("build").exits(1).says("all for another stage").omits("nearest");
    folder.append(file, &block(8, ", terms: {stage: post_merge}"));
    folder.tcc("build").exits(1).says("on line 7").omits("pre_merge");
}

#[test]
fn a_key_of_the_config_map_hides_no_other() {
    let test = |name| {
        format!("test {name}: stress {{ use big_fp4_stress, generation.max_batch_size = 3 }}")
    };
    let folder = adopted();
    folder
        .write("specs/new.tcc", test("basic"))
        .tcc("build")
        .exits(1)
        .says("this key hides the test's");

    // With the specs' keys last, it is the hand-written one that loses.
    let spread = "        **disagg_params.CONFIG_MAP,\n";
    folder.edit(MODULE, spread, "").edit(
        MODULE,
        "    }\n    if test",
        &format!("{spread}    }}\n    if test"),
    );
    folder
        .write("specs/new.tcc", "test basic { use big_fp4_stress, generation.max_batch_size = 3 }");
    build(&folder).tcc("check . --base HEAD").exits(1).says("a later key `basic`");

    let folder = Folder::with_checkout();
    folder
        .edit(MODULE, "\"tiny_soak\": ", "\"basic\": ")
        .tcc("check .")
        .says("a later key `basic`");
}

//! `tcc import`: what goes in comes out, under PyYAML.

use proptest::prelude::*;

use crate::support::{Folder, samples};

const WORKER: &str = "  cache_transceiver_config: {backend: UCX, max_tokens_in_buffer: 4096}\n  enable_chunked_prefill: true\n  \
    kv_cache_config: {enable_block_reuse: false, free_gpu_memory_fraction: 0.5, dtype: fp8}\n  print_iter_log: true\n  max_seq_len: 4096\n";

fn config(generation: &str) -> String {
    format!(
        "model: Acme/Foo-7B\nhostname: localhost\nbackend: pytorch\ncontext_servers:\n  num_instances: 1\n{WORKER}generation_servers:\n  num_instances: 1\n{WORKER}{generation}"
    )
}

#[test]
fn the_result_reads_as_a_person_would_write_it() {
    let folder = Folder::new();
    for batch in [8, 16, 32] {
        let graphs = format!(
            "  tensor_parallel_size: 2  # Two fit a node.\n  max_batch_size: {batch}\n  cuda_graph_config: {{batch_sizes: [1, 2, 4, 8, 16]}}\n"
        );
        folder.write(
            &format!("old/disagg_config_b{batch}.yaml"),
            format!("# For batches of {batch}.\n{}", config(&graphs)),
        );
    }
    folder
        .tcc("import old --into specs")
        .succeeds()
        .says("allowed graph_size_above_batch")
        .says("  disagg_config_b8.yaml");
    let specs = folder.files("specs");
    insta::assert_snapshot!(
        String::from_utf8(specs.values().flatten().copied().collect()).unwrap()
    );
    folder.tcc("fmt --check").succeeds();
    folder.tcc("import old --into specs").succeeds().says("3 already in the specs");

    folder.write("more/sub/größer one.yml", config("")).tcc("import more --into specs").succeeds();
    let mut after = folder.files("specs");
    let added = String::from_utf8(after.remove("acme_foo_7b.2.tcc").unwrap()).unwrap();
    assert_eq!(after, specs);
    assert!(added.contains("model = acme_foo_7b"), "{added}");
    folder.tcc("build specs --out generated").succeeds();
    assert_eq!(
        folder.load_yaml("generated/test_configs")["sub/größer one.yml"],
        folder.load_yaml("more")["sub/größer one.yml"]
    );
}

/// Three tests of three models, which agree on their transfer and, by chance, on two more options.
fn with_three_models() -> Folder {
    let folder = Folder::new();
    for (name, batch) in [("Acme/Foo-7B", 8), ("Acme/Bar-8B", 16), ("Acme/Baz-9B", 32)] {
        let config = format!(
            "model: {name}\nhostname: localhost\nbackend: pytorch\ngeneration_servers:\n  \
             max_batch_size: {batch}\n  print_iter_log: true\n  trust_remote_code: true\n  \
             cache_transceiver_config: {{backend: NIXL, transceiver_runtime: PYTHON}}\n"
        );
        folder.write(&format!("old/b{batch}.yaml"), config);
    }
    folder
}

#[test]
fn each_model_has_a_file_and_only_settings_that_belong_together_make_a_profile() {
    let folder = with_three_models();
    folder.tcc("import old --into specs").succeeds();
    assert_eq!(
        Vec::from_iter(folder.files("specs").into_keys()),
        ["acme_bar_8b.tcc", "acme_baz_9b.tcc", "acme_foo_7b.tcc", "profiles.tcc", "project.tcc"]
    );
    let profiles = folder.read("specs/profiles.tcc");
    assert!(profiles.starts_with("profile nixl_python_transfer {"), "{profiles}");
    assert!(!profiles.contains("print_iter_log"), "{profiles}");
}

#[test]
fn no_profiles_writes_every_setting_in_its_test() {
    let folder = with_three_models();
    folder.tcc("import old --into specs --no-profiles").succeeds().omits("profiles.tcc");
    assert!(!folder.read("specs/acme_foo_7b.tcc").contains("use "));
    folder.tcc("build specs --out generated").succeeds();
    assert_eq!(folder.load_yaml("generated/test_configs"), folder.load_yaml("old"));
}

#[test]
fn a_second_import_reuses_profiles() {
    let folder = Folder::with_spec(
        "profile chunked { workers { enable_chunked_prefill = true, print_iter_log = true } }",
    );
    folder.write("a.yaml", config("")).tcc("import a.yaml --into specs").succeeds();
    let spec = folder.read("specs/acme_foo_7b.tcc");
    assert!(spec.contains("use chunked") && !spec.contains("print_iter_log"), "{spec}");
}

#[test]
fn what_a_spec_cannot_hold_is_refused_with_nothing_written() {
    let folder = Folder::new();
    folder.write("old/a.yaml", config("")).write("old/b.yaml", config("  revision: 2026-12-25\n"));
    folder
        .tcc("import old --into specs")
        .exits(1)
        .says("revision: 2026-12-25")
        .says("put it in quotes");
    assert!(!folder.path("specs").exists());
}

/// Flow YAML whose scalars are of every type, and look like others.
fn value() -> impl Strategy<Value = String> {
    let words = "no|On|~|012|0x1f|1_000|1:30|1e-5|1.0e-5|-.5|3.|0.1|+7|-0|'a: b'|\"x\\ty {z}\"|é|1.2.3|\"it's\"|''|!!str 5|[]|{}|[1, 2, 4, 8, 16, 32]|[8, 16, 24, 32, 40, 7]";
    let scalar = prop_oneof![
        proptest::sample::select(words.split('|').map(String::from).collect::<Vec<_>>()),
        "[0-9][0-9:._eE+-]{0,4}[0-9]"
    ];
    scalar.prop_recursive(2, 6, 3, |inner| {
        let key = proptest::sample::select(vec!["a", "use", "else", "7", "'b-c'", "tp", "'7x'"]);
        prop_oneof![
            proptest::collection::vec(inner.clone(), 1..3)
                .prop_map(|items| format!("[{}]", items.join(", "))),
            proptest::collection::btree_map(key, inner, 1..3).prop_map(|map| format!(
                "{{{}}}",
                map.iter()
                    .map(|(key, value)| format!("{key}: {value}"))
                    .collect::<Vec<_>>()
                    .join(", ")
            )),
        ]
    })
}

fn section() -> impl Strategy<Value = String> {
    let keys = "model|hostname|backend|num_instances|max_batch_size|tensor_parallel_size|moe_expert_parallel_size|cuda_graph_config|model_kwargs|tp|workers|newer_key";
    let entries = proptest::collection::btree_map(
        proptest::sample::select(keys.split('|').collect::<Vec<_>>()),
        prop_oneof![value(), Just("4".into())],
        0..5,
    );
    entries.prop_map(|map| map.iter().map(|(key, value)| format!("{key}: {value}, ")).collect())
}

/// This also holds tcc's reading of YAML to PyYAML's: scalars, anchors and merge keys.
#[test]
fn generated_configs_come_back_equal() {
    let folder = Folder::new();
    for (n, (top, shared, own, shape)) in
        samples((section(), section(), section(), 0..4), 150).into_iter().enumerate()
    {
        let context = if shape == 0 {
            String::new()
        } else {
            format!("context_servers: &shared {{{shared}}}, ")
        };
        let merge =
            ["", "", "<<: *shared, ", "<<: [{max_batch_size: 1}, *shared], "][shape as usize];
        folder.write(
            &format!("old/{}/c{}.yaml", n % 3, n / 2),
            format!("{{{top}{context}generation_servers: {{{merge}{own}}}}}\n"),
        );
    }
    folder.tcc("import old --into specs").succeeds();
    folder.tcc("build specs --quiet --out generated").succeeds();
    let (ours, theirs) = (folder.load_yaml("generated/test_configs"), folder.load_yaml("old"));
    for (path, config) in theirs.as_object().unwrap() {
        assert_eq!(&ours[path], config, "{}", folder.read(&format!("old/{path}")));
    }
}

#[test]
fn a_config_in_the_projects_folder_is_taken_over_whatever_folder_is_given() {
    let folder = Folder::with_spec("project { configs_dir = '../tests/configs' }");
    let config = "model: m\ncache_transceiver_config: {backend: UCX}\ncontext_servers: {}\n";
    folder.write("tests/configs/a.yaml", config).tcc("import tests --into specs").succeeds();
    folder.tcc("build specs").succeeds();
    assert_eq!(Vec::from_iter(folder.files("tests").into_keys()), ["configs/a.yaml"]);
    assert!(folder.read("tests/configs/a.yaml").starts_with("# Generated by tcc"));
}

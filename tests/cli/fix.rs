//! `tcc check --fix` keeps comments, settles in one run, and keeps what the engine does.

use crate::support::Folder;

#[track_caller]
fn fixed(spec: &str) -> String {
    let folder = Folder::with_spec(&format!("project {{ release = \"1.3\" }}\n{spec}"));
    folder.tcc("check specs --fix");
    let text = folder.read("specs/main.tcc");
    folder.tcc("check specs --fix").says("fixed 0");
    text.split_once('\n').unwrap().1.to_owned()
}

fn worker(options: &str) -> String {
    format!("test t {{\n  use base\n  workers {{ {options} }}  # kept\n}}\n")
}

#[test]
fn each_kind_of_fix_writes_what_the_engine_uses() {
    let sizes = |padding, sizes| {
        format!("max_batch_size = 48, cuda_graph_config {{ enable_padding = {padding}, {sizes} }}")
    };
    let cases = [
        (sizes(true, "batch_sizes = [64, 1, 16, 1]"), sizes(true, "batch_sizes = [1, 16, 48]")),
        (sizes(false, "batch_sizes = [1, 16, 64]"), sizes(false, "batch_sizes = [1, 16]")),
        (sizes(false, "max_batch_size = 64"), sizes(false, "max_batch_size = 32")),
        (sizes(true, "batch_sizes = [1, 64], max_batch_size = 64"), sizes(true, "batch_sizes = [1, 48], max_batch_size = 48")),
        ("moe_backend = \"trtllm\"".into(), "moe_config.backend = \"TRTLLM\"".into()),
        ("cache_transceiver_config.max_tokens_in_buffer = 5000".into(), "cache_transceiver_config.max_tokens_in_buffer = 5024".into()),
        (
            "speculative_config { decoding_type = \"Eagle\", max_draft_len = 1, speculative_model_dir = m }".into(),
            "speculative_config { decoding_type = \"Eagle3\", max_draft_len = 1, speculative_model = m }".into(),
        ),
    ];
    for (before, after) in cases {
        assert_eq!(fixed(&worker(&before)), worker(&after));
    }
}

#[test]
fn a_list_keeps_its_comments_and_when_trimmed_its_layout() {
    let sizes =
        |list| worker(&format!("max_batch_size = 2, cuda_graph_config.batch_sizes = {list}"));
    for (before, after) in [
        ("[1,2,4,8]", "[1,2]"),
        ("[4, 1, 1, 2]", "[1, 2]"),
        ("[\n    1,\n    2,\n    4,\n  ]", "[\n    1,\n    2,\n  ]"),
        ("[\r\n\t1, 2, 4,\r\n\t8,\r\n]", "[\r\n\t1, 2,\r\n]"),
        ("[\n    1, 2,  # small\n    4,  # large\n  ]", "[\n    1, 2,  # small\n    # large\n  ]"),
        ("[\n    2,  # b\n    1,  # a\n  ]", "[\n    # b\n    # a\n    1, 2,\n  ]"),
    ] {
        assert_eq!(fixed(&sizes(before)), sizes(after));
    }
}

#[test]
fn no_fix_is_made_that_would_change_some_test() {
    let shared = "profile p { generation { max_batch_size = 8, cuda_graph_config.batch_sizes = [1, 8, 16] } }\n";
    let untouched = [
        format!(
            "{shared}test a {{ use base, use p }}\ntest b {{ use base, use p, generation.max_batch_size = 16 }}"
        ),
        format!(
            "{shared}test a {{ use base, use p, generation.stream_interval = len(cuda_graph_config.batch_sizes) }}"
        ),
        worker("max_batch_size = 8, cuda_graph_config.batch_sizes = [16, 32]"),
        worker("max_batch_size = 8, cuda_graph_config.batch_sizes = powers_of_two(16)"),
        worker(
            "speculative_config { decoding_type = \"MTP\", num_nextn_predict_layers = 1, max_draft_len = 2 }",
        ),
    ];
    for spec in untouched {
        assert_eq!(fixed(&spec), spec);
    }
}

#[test]
fn waivers_are_sorted_with_their_notes_and_endings() {
    let folder = Folder::new();
    folder
        .write(
            "waives.txt",
            "x.py::t[a] SKIP (r)  # note\r\n\r\nx.py::t[a-b] SKIP (r)\r\nX.py::t SKIP (r)",
        )
        .tcc("check waives.txt --fix")
        .says("no findings");
    assert_eq!(
        folder.read("waives.txt"),
        "X.py::t SKIP (r)\r\nx.py::t[a-b] SKIP (r)\r\nx.py::t[a] SKIP (r)  # note\r\n"
    );
}

#[test]
fn a_fix_that_changes_more_than_it_means_to_is_dropped_and_the_others_are_made() {
    let good = "workers.cuda_graph_config.batch_sizes = [2, 1]";
    let eagle = "speculative_config { decoding_type = \"Eagle3\", max_draft_len = 1, speculative_model_dir = \"d\" }";
    let harmful = [
        "workers { moe_backend = \"TRTLLM\", unset moe_config.backend }".to_owned(),
        "workers { moe_backend = \"TRTLLM\", unset moe_config }".into(),
        "server.enable_autotuner = true, workers.autotuner_enabled = false".into(),
        format!("workers {{ {eagle}, unset speculative_config.speculative_model }}"),
        "workers.moe_backend = \"NO_SUCH_BACKEND\"".into(),
        "workers.cache_transceiver_config.max_tokens_in_buffer = 5000, \
         assert context.cache_transceiver_config.max_tokens_in_buffer <= 5000, \"too large\""
            .into(),
    ];
    for statements in harmful {
        let spec = format!("test t {{ use base, {good}, {statements} }}");
        assert_eq!(fixed(&spec), spec.replace("[2, 1]", "[1, 2]"));
    }
}

#[test]
fn a_dropped_fix_is_explained_and_no_longer_offered() {
    Folder::with_spec(
        "test t { use base, workers { moe_backend = \"TRTLLM\", unset moe_config } }",
    )
    .tcc("check --fix")
    .says("`--fix` left this")
    .omits("corrects this");
}

#[test]
fn one_finding_for_many_tests_is_fixed_in_those_that_take_no_harm() {
    let spec = |sizes: &str| {
        let test = |n| {
            format!("test t{n} {{ use p, generation.cuda_graph_config.batch_sizes = {sizes} }}\n")
        };
        let tests: String = (0..30).map(test).collect();
        format!(
            "profile p {{ use base, generation.max_batch_size = 8 }}\n{tests}\
             test guarded {{ use p, generation.cuda_graph_config.batch_sizes = [8, 16], \
             assert len(generation.cuda_graph_config.batch_sizes) == 2, \"two\" }}"
        )
    };
    assert_eq!(fixed(&spec("[8, 16]")), spec("[8]"));
}

#[test]
fn multi_node_tests_are_fixed_too() {
    for file in ["specs/sweep_perf_sanity.tcc", "specs/sweep_srt_slurm.tcc"] {
        let folder = Folder::with_shipped_specs();
        folder.edit(file, "    format =", "    context.autotuner_enabled = false\n    format =");
        folder.tcc("check specs --fix").succeeds().says("fixed 1");
        assert!(folder.read(file).contains("enable_autotuner = false"));
    }
}

#[test]
fn the_draft_length_of_mtp_is_kept_while_a_version_reads_only_its_old_name() {
    let spec =
        worker("speculative_config { decoding_type = \"MTP\", num_nextn_predict_layers = 3 }");
    let folder = Folder::with_spec(&spec);
    for release in ["", "--release 1.3"] {
        folder.tcc(&format!("check --fix {release}")).says("fixed 0").omits("max_draft_len");
        assert_eq!(folder.read("specs/main.tcc"), spec);
    }
    folder.tcc("check --fix --release 1.4").says("fixed 1");
    assert!(folder.read("specs/main.tcc").contains("max_draft_len = 3"));
}

#[test]
fn a_profile_keeps_a_key_whose_new_name_one_test_unsets() {
    let spec = "profile mtp { speculative_config { decoding_type = \"MTP\", num_nextn_predict_layers = 3 } }\n\
        test a { use base, workers { use mtp } }\n\
        test b { use base, workers { use mtp, unset speculative_config.max_draft_len } }";
    for release in ["1.3", "1.4"] {
        let folder = Folder::with_spec(spec);
        folder.tcc(&format!("check --fix --release {release}")).says("fixed 0");
        assert_eq!(folder.read("specs/main.tcc"), spec);
    }
}

#[test]
fn only_what_is_known_to_be_the_waivers_is_sorted() {
    let (a, b) = ("a.py::t SKIP (x)\n", "b.py::t SKIP (x)\n");
    let folder = Folder::with_spec("project { waives_file = \"../skips.txt\" }");
    let files = [
        ("skips.txt", true),
        ("x/waives.txt", true),
        ("x/known.txt", false),
        ("old_waives.txt", false),
    ];
    for (file, _) in files {
        folder.write(file, [b, a].concat());
    }
    folder.tcc("check . --fix").says("fixed 2");
    for (file, is_sorted) in files {
        assert_eq!(folder.read(file), if is_sorted { [a, b] } else { [b, a] }.concat(), "{file}");
    }
}

#[test]
fn sorting_never_parts_a_comment_from_its_line() {
    let file = |short: &str| short.replace('!', ".py::t SKIP (x)").replace('|', "\n") + "\n";
    for (before, after) in [
        ("# Windows|b!||# Linux|a!", None),
        ("# about b|b!|a!", None),
        ("a!|# about c|c!|b!", None),
        ("# 2|# 1||b!|a!", None),
        ("# heading||b!|a!", Some("# heading|a!|b!")),
        ("# about a|a!|c!|b!", Some("# about a|a!|b!|c!")),
    ] {
        let folder = Folder::new();
        let run = folder.write("waives.txt", file(before)).tcc("check waives.txt --fix");
        run.says(after.map_or("would part a comment", |_| "fixed 1"));
        assert_eq!(folder.read("waives.txt"), file(after.unwrap_or(before)));
    }
}

const CONFIG: &str = "model: Acme/Foo-7B\n\
    context_servers:\n  num_instances: 1\n  cache_transceiver_config: {backend: NIXL}\n\
    generation_servers:\n  num_instances: 1\n  cache_transceiver_config: {backend: NIXL}\n";

/// The file after `--fix`, which must do just what `check` offered.
#[track_caller]
fn fixed_file(text: &str, flags: &str) -> String {
    let folder = Folder::new();
    folder.write("a.yaml", text);
    let check = |fix: &str| folder.tcc(&format!("check a.yaml {flags} {fix}"));
    let offer = check("");
    check("--fix").omits("`--fix` left this").omits("corrects this");
    let fixed = folder.read("a.yaml");
    assert_eq!((offer.stdout + &offer.stderr).contains("corrects this"), fixed != text, "{text}");
    fixed
}

#[test]
fn fix_edits_yaml_and_nothing_else() {
    let text = format!(
        "# Licence.\n{CONFIG}  max_batch_size:   32  # Why.\n  cuda_graph_config:\n    \
         batch_sizes:\n    - 1\n    - 32\n    - 64\n  stream_interval: 4\n"
    );
    let fixed = fixed_file(&text.replace("NIXL", "nixl"), "--release 1.3");
    assert_eq!(fixed, text.replace("    - 64\n", ""));
}

#[test]
fn yaml_keeps_its_style_however_it_is_saved() {
    let sizes = |list| format!("max_batch_size: 4|cuda_graph_config:|  batch_sizes:{list}");
    let lists = [
        (" [1,2,8,16]  # a", " [1,2]  # a"),
        (" [ 8, 1, 2 ]", " [ 1, 2 ]"),
        (" [1, 2,|    8, 16]", " [1, 2]"),
        (" [|    1,|    8,  # big|    16|  ]", " [|    1|    # big|  ]"),
        (" &s|  - 1|  - 8  # big|  - 16", " &s|  - 1|  # big"),
        ("|    - 2|    - 4  # a|    - 1", "|    - 1|    - 2|    - 4  # a"),
        ("|  # big|  - 4|  # small|  - 1  # a", "|  # small|  - 1  # a|  # big|  - 4"),
    ];
    let others = [
        ("moe_config: {backend: 'cutlass'}", "moe_config: {backend: 'CUTLASS'}"),
        (
            "moe_config: {backend: &b \"cutlass\"}  # a",
            "moe_config: {backend: &b \"CUTLASS\"}  # a",
        ),
        ("\"autotuner_enabled\":  no  # a", "\"enable_autotuner\":  no  # a"),
        ("moe_config:|  backend: >- # a|    cutlass", "moe_config:|  backend: CUTLASS # a"),
        ("moe_backend: trtllm  # a", "moe_config:|  backend: TRTLLM  # a"),
        ("moe_backend: 'TRTLLM'|moe_config: {}", "moe_config: {backend: 'TRTLLM'}"),
        (
            "moe_config:|   max_num_tokens: 8|stream_interval: 1|moe_backend: TRTLLM  # a",
            "moe_config:|   max_num_tokens: 8|   backend: TRTLLM  # a|stream_interval: 1",
        ),
        (
            "cuda_graph_batch_sizes:|- 1|- 2|cuda_graph_padding_enabled: true",
            "cuda_graph_config:|  batch_sizes:|  - 1|  - 2|  enable_padding: true",
        ),
    ];
    let lists = lists.map(|(before, after)| (sizes(before), sizes(after)));
    for (before, after) in lists.into_iter().chain(others.map(|(a, b)| (a.into(), b.into()))) {
        for (start, newline, end) in [("", "\n", "\n"), ("\u{feff}", "\r\n", "")] {
            let file = |lines: &str| {
                let text = format!("{start}{CONFIG}  {}{end}", lines.replace('|', "\n  "));
                text.replace('\n', newline)
            };
            assert_eq!(fixed_file(&file(&before), "--release 1.3"), file(&after));
        }
    }
}

#[test]
fn what_several_parts_of_a_file_use_is_fixed_only_if_that_suits_all() {
    let file = |top: &str, context: &str, generation: &str| {
        format!("{top}\ncontext_servers: {context}\ngeneration_servers: {generation}\n")
    };
    let graphs = "cuda_graph_config: {batch_sizes: [1, 8]}";
    let small = format!("&c {{max_batch_size: 4, {graphs}}}");
    for shared in [
        file("", &small, "*c"),
        file("", &small, "{<<: *c, max_batch_size: 2}"),
        file(graphs, "{max_batch_size: 4}", "{max_batch_size: 2}"),
    ] {
        assert_eq!(fixed_file(&shared, ""), shared.replace("[1, 8]", "[1]"));
    }
    let old = "kv_cache_dtype: fp8";
    for shared in [file(old, "{}", "{}"), file("", &format!("&c {{{old}}}"), "{<<: *c}")] {
        assert!(fixed_file(&shared, "").contains("kv_cache_config:"));
    }
    for untouched in [
        file("", &small, "{<<: *c, max_batch_size: 8}"),
        file("", &small, "{<<: *c, num_instances: 0}"),
        file("", &small, "*c") + "other: *c\n",
        file("", &small.replace("8]", "&n 8]"), "{max_batch_size: *n}"),
        file(graphs, "{max_batch_size: 4}", "{max_batch_size: 8}"),
        file(old, "{kv_cache_config: {}}", "{}"),
        file("kv_cache_config: {enable_block_reuse: false}", &format!("{{{old}}}"), "{}"),
        file("", "{kv_cache_config: &k {}}", &format!("{{kv_cache_config: *k, {old}}}")),
        file("", &format!("&c {{{old}}}"), "{<<: *c, kv_cache_dtype: 1}"),
        file("", &format!("{{{old}, {old}}}"), "{}"),
        file("", "{moe_backend: NO_SUCH_BACKEND}", "{}"),
        file("", "{speculative_config: {decoding_type: Eagle, speculative_model_dir: d}}", "{}"),
    ] {
        assert_eq!(fixed_file(&untouched, ""), untouched);
    }
}

#[test]
fn files_of_one_name_are_fixed_beside_broken_ones_in_every_format() {
    let options = "{autotuner_enabled: false}";
    let files = [
        format!("context_servers: {options}\ngeneration_servers: {{}}\n"),
        format!("worker_config:\n  ctx: {options}\n  gen: {{}}\n"),
        format!("backend:\n  type: trtllm\n  trtllm_config:\n    aggregated: {options}\n"),
    ];
    let folder = Folder::with_spec("test t { use no_such_profile");
    folder.write("broken/a.yaml", "context_servers: [\n");
    for (position, text) in files.iter().enumerate() {
        folder.write(&format!("{position}/a.yaml"), text);
    }
    folder.tcc("check . --fix").says("fixed 3");
    for (position, text) in files.iter().enumerate() {
        let fixed = text.replace("autotuner_enabled", "enable_autotuner");
        assert_eq!(folder.read(&format!("{position}/a.yaml")), fixed);
    }
}

const BY_HAND: &str = "cache_transceiver_config: {backend: NIXL}\ncontext_servers:\n  \
                       num_instances: 1\ngeneration_servers:\n  max_batch_size: 32\n";

#[test]
fn a_fix_that_would_widen_an_allow_to_its_file_is_left() {
    let sizes = "    - 32\n    - 64 # tcc: allow unknown_option a reason\n";
    let text = format!("{BY_HAND}  cuda_graph_config:\n    batch_sizes:\n{sizes}");
    let folder = Folder::new();
    folder.write("a.yaml", &text).tcc("check . --fix --release 1.3").says("`--fix` left this");
    assert_eq!(folder.read("a.yaml"), text);
}

#[test]
fn yaml_that_cannot_be_edited_safely_is_left_with_that_reason() {
    let text = format!("{}? hostname\n: localhost\n", BY_HAND.replace("NIXL", "nixl"));
    let folder = Folder::new();
    folder.write("a.yaml", &text).tcc("check . --fix").says("cannot safely edit the YAML");
    assert_eq!(folder.read("a.yaml"), text);
}

#[test]
fn a_file_with_two_names_is_fixed_once() {
    let folder = Folder::new();
    folder.write("real/a.yaml", BY_HAND.replace("NIXL", "nixl"));
    std::os::unix::fs::symlink(folder.path("real/a.yaml"), folder.path("link.yaml")).unwrap();
    folder.tcc("check . --fix").succeeds();
    assert_eq!(folder.read("link.yaml"), BY_HAND);
}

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
fn comments_inside_a_list_survive() {
    let text = fixed(&worker(
        "max_batch_size = 2, cuda_graph_config.batch_sizes = [\n    1, 2,  # small\n    4,  # large\n  ]",
    ));
    assert!(text.contains("[\n    # small\n    # large\n    1, 2,\n  ]"), "{text}");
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

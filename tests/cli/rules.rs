//! Every rule fires, and stays quiet on a near miss.

use crate::support::{Folder, code_blocks};

#[test]
fn the_examples_of_every_rule_hold() {
    let listing = Folder::new().tcc("explain").succeeds().stdout;
    let mut without_example = Vec::new();
    for rule in listing.lines().map(|line| line.split(' ').next().unwrap()) {
        let page = Folder::new().tcc(&format!("explain {rule}")).succeeds().stdout;
        let file_after =
            |words: &str| page.split_once(words).map(|(_, rest)| rest.split('`').next().unwrap());
        let (Some(file), [given @ .., (_, bad), (_, good)]) =
            (file_after("Bad, in `"), &code_blocks(&page)[..])
        else {
            without_example.push(rule);
            continue;
        };
        let folder = Folder::new();
        for (rest, (_, text)) in page.split("Given `").skip(1).zip(given) {
            folder.write(rest.split('`').next().unwrap(), text);
        }
        let findings = |text| folder.write(file, text).findings(". --release 1.3 --all-lists");
        assert!(
            findings(bad).iter().any(|finding| finding.ends_with(&format!(" {rule}"))),
            "{rule}: {:?}",
            findings(bad)
        );
        let said = folder.tcc("check . --release 1.3 --all-lists").stdout;
        insta::assert_snapshot!(rule, format!("{bad}\n\n{said}"));
        assert_eq!(findings(good), [""; 0], "{rule}");
    }
    // Other tests raise these, which no single file shows.
    assert_eq!(
        without_example,
        [
            "drift",
            "unrecognised_file",
            "unreadable_file",
            "output_conflict",
            "stray_mark",
            "spec_passed_over"
        ]
    );
    Folder::new()
        .tcc("explain graph_size_above")
        .exits(2)
        .says("`graph_size_above_batch` or `graph_size_above_tokens`?");
    Folder::new().tcc("explain unknown_opton").exits(2).says("did you mean `unknown_option`?");
}

/// Each line of `table` is `finding | model facts | statements`, where `«bad¦good»` marks what differs.
/// `workers { }` is implied around statements that start with `>`.
fn each_fires_and_nearly_misses(release: &str, table: &str) {
    for row in table.lines().map(str::trim).filter(|row| !row.is_empty()) {
        let [finding, facts, body] = row.splitn(3, '|').map(str::trim).collect::<Vec<_>>()[..]
        else {
            panic!("{row}")
        };
        let body = body
            .strip_prefix('>')
            .map_or(body.to_owned(), |inner| format!("workers {{ {inner} }}"));
        let spec = format!(
            "model n {{ path = \"n\"\n{facts} }}\nprofile p {{ {body} }}\ntest t {{ use base, model = n, use p }}"
        );
        let (before, rest) = spec.split_once('«').unwrap();
        let ((bad, good), after) = rest
            .split_once('»')
            .map(|(choice, after)| (choice.split_once('¦').unwrap(), after))
            .unwrap();
        let findings = |choice: &str| {
            Folder::with_spec(&[before, choice, after].concat())
                .findings(&format!("specs --release {release}"))
        };
        assert!(findings(bad).contains(&finding.to_owned()), "{row}\nfound {:?}", findings(bad));
        assert!(
            !findings(good).iter().any(|found| found.ends_with(finding.split(' ').nth(1).unwrap())
                || found.starts_with("error")),
            "{row}\nfound {:?}",
            findings(good)
        );
    }
}

#[test]
fn options_are_checked_by_release() {
    each_fires_and_nearly_misses(
        "1.3",
        r#"
        error unknown_option | | > «enable_locality_domains¦enable_autotuner» = true
        error unknown_option | | > speculative_config { decoding_type = «"NGram"¦"MTP"», max_draft_len = 1, relaxed_topk = 2 }
        error unknown_option | | > «cp_config¦model_kwargs».anything = 1
        error invalid_value | | > «kv_cache_config¦cuda_graph_config» = null
        error invalid_value | | > kv_cache_config.tokens_per_block = «48¦64»
        error invalid_value | | > kv_cache_config.free_gpu_memory_fraction = «1.5¦1»
        error invalid_value | | > kv_cache_config.dtype = «"bfloat16"¦"FP8"»
        error invalid_value | | > ep = «0¦-1»
        error invalid_value | | > speculative_config { decoding_type = "Eagle3", max_draft_len = 1 «¦, speculative_model_dir = "d"» }
        error invalid_value | | > speculative_config { decoding_type = "SA", max_draft_len = 1, max_matching_ngram_size = «0¦-1» }
        warning outdated_option | | > moe_config.backend = «"WIDEEP"¦"CUTLASS"»
        "#,
    );
    each_fires_and_nearly_misses(
        "1.2",
        r#"
        error invalid_value | | > moe_config.backend = «"MARLIN"¦"WIDEEP"»
        error unknown_option | | > «kv_cache_config¦cp_config».anything = 1
        warning outdated_option | | > speculative_config { decoding_type = "MTP", «max_draft_len¦num_nextn_predict_layers» = 3 }
        error graph_limit_conflict | | > cuda_graph_config { max_batch_size = 4, batch_sizes = [1, 2, «¦3,» 4] }
        "#,
    );
}

#[test]
fn splits_and_hardware_are_checked_on_effective_values() {
    each_fires_and_nearly_misses(
        "1.3",
        r#"
        error moe_split_mismatch | | > tp = 8, ep = 4, moe_tp = «4¦2»
        error moe_split_mismatch | | generation { tp = 2, «pp¦cp_config.cp_type = "HELIX", cp» = 2, ep = 4 }
        error model_not_divisible | heads = 48, kv_heads = «6¦2» | > tp = 4
        error model_not_divisible | experts = 60 | > tp = 8, ep = 8, moe_config.backend = «"CUTLASS"¦"CUTEDSL"»
        error model_not_divisible | experts = 60 | > tp = 8, ep = 8, dp = true, moe_config.load_balancer.num_slots = «68¦64»
        error model_not_divisible | experts = 2 | > tp = 2, ep = 2, dp = true, moe_config.load_balancer { num_slots = 2, initial_global_assignments = { 3 = [0, «0¦1»] } }
        error model_not_divisible | layers = 61 | > pp = 2, pp_partition = [30, «30¦31»]
        error quant_unsupported | quant = "nvfp4", experts = 8 | gpus = ["H100"], workers.moe_config.backend = «"CUTLASS"¦"MARLIN"»
        warning quant_unsupported | quant = "fp8_block", experts = «0¦8» | gpus = ["RTX Pro 6000"]
        error quant_unsupported | | gpus = [«"H200"¦"GB200"»], workers.kv_cache_config.dtype = "nvfp4"
        error moe_backend_unsupported | quant = "fp8_block", experts = 8 | gpus = ["B200"], workers.moe_config.backend = «"CUTLASS"¦"AUTO"»
        error moe_backend_unsupported | quant = "mxfp4", experts = 8 | context.moe_config.backend = "TRITON", generation.moe_config.backend = «"TRTLLM"¦"CUTLASS"»
        error moe_backend_unsupported | quant = "nvfp4", experts = «8¦0» | > moe_config.backend = "DEEPGEMM"
        warning moe_backend_unsupported | quant = "nvfp4" «¦, experts = 0» | > moe_config.backend = "DEEPGEMM"
        error draft_model_mismatch | «drafts_for = [m]¦drafts_for = [n]» | > speculative_config { decoding_type = "Eagle3", max_draft_len = 1, speculative_model = n }
        error buffer_misaligned | attention = "mla" | gpus = [«"H100"¦"B200"»], workers.cache_transceiver_config { backend = "UCX", max_tokens_in_buffer = 96 }
        warning buffer_misaligned | | > cache_transceiver_config { max_tokens_in_buffer = 100 «¦, transceiver_runtime = "PYTHON"» }
        error sequence_too_short | max_positions = «4096¦4097» | workload.input_tokens = 4096
        warning prompt_above_budget | | context { enable_chunked_prefill = true, max_num_tokens = «16¦32» }
        warning draft_tokens_above_budget | | «generation¦context».max_num_tokens = 512
        warning draft_tokens_above_budget | | workload.concurrency = 18, workers { tp = 2, dp = true, max_batch_size = 16, max_num_tokens = «40¦64», speculative_config { decoding_type = "MTP", num_nextn_predict_layers = 3 } }
        error draft_tokens_above_budget | | workload.concurrency = 19, workers { tp = 2, dp = true, max_batch_size = 16, max_num_tokens = «40¦64», speculative_config { decoding_type = "MTP", num_nextn_predict_layers = 3 } }
        error draft_tokens_above_budget | | > max_batch_size = 8, max_num_tokens = 40, speculative_config { decoding_type = «"PARD"¦"DFlash"», max_draft_len = 4 }
        error graph_size_above_batch | | server.max_batch_size = «4¦8», generation.cuda_graph_config.max_batch_size = 8
        error graph_size_above_batch | | context { num_instances = «1¦0», max_batch_size = 1, cuda_graph_config.batch_sizes = [2] }
        warning inherited_value_lost | | server.tensor_parallel_size = «2¦1»
        warning name_contradicts_content | | file = "ctx1_tp1_gen1_«dep¦tep»4.yaml", generation.tp = 4
        warning name_contradicts_content | | file = "«1k¦8k»1k_con4.yaml", workload { input_tokens = 8000, output_tokens = 1024, concurrency = 4 }
        "#,
    );
}

#[test]
fn roles_must_agree_only_where_transfers_depend_on_it() {
    each_fires_and_nearly_misses(
        "1.3",
        r#"
        error roles_disagree | kv_quant = «"none"¦"fp8"» | generation.kv_cache_config.dtype = "fp8"
        error roles_disagree | | context.cache_transceiver_config.backend = «"UCX"¦"DEFAULT"»
        warning roles_disagree | | context.cache_transceiver_config.backend = "DEFAULT", env.TRTLLM_USE_UCX_KVCACHE = «"1"¦"0"»
        warning roles_disagree | | «context¦workers».kv_cache_config.tokens_per_block = 64
        error roles_disagree | | workers.cache_transceiver_config.transceiver_runtime = «"CPP"¦"PYTHON"», generation.speculative_config.decoding_type = "MTP"
        error roles_disagree | | workers.cache_transceiver_config.backend = "UCX", generation.speculative_config { decoding_type = «"MTP"¦"NGram"», max_draft_len = 1 }
        error roles_disagree | | workers.cache_transceiver_config.backend = "UCX", generation { tp = 6, dp = «false¦true» }
        error roles_disagree | | «workers¦generation» { cp = 2, cp_config.cp_type = "helix" }
        "#,
    );
}

#[test]
fn waivers_are_held_to_the_lists_and_marks_of_their_tests() {
    let spec = "list ci { file = \"test-db/l0.yml\", gpu = \"B200\", platform = \"DGX_B200\" }
        test t { use base, gpus = [\"B200\"], node_id = \"x.py::t[a]\", lists = [ci] }";
    let waived =
        |line: &str| Folder::with_spec(spec).write("specs/waives.txt", line).tcc("check specs");
    waived(
        "full:DGX_B200/x.py::t[a] SKIP (r)\nfull:sm100/x.py::t[a] SKIP (r)\nother.py::t SKIP (r)",
    )
    .says("no findings");
    waived("full:B200/x.py::t[a] SKIP (r)").says("write `full:DGX_B200/`");
    waived("full:GB200/x.py::t[a] SKIP (r)").says("its lists run on DGX_B200");
    waived("full:H100/x.py::t[a] SKIP (r)").says("skip_pre_blackwell already skips");
    Folder::with_spec(&spec.replace("gpus = [\"B200\"]", "gpus = [\"H100\"]"))
        .tcc("check specs")
        .exits(1)
        .says("list_would_skip");
}

#[test]
fn clashing_ids_and_files_are_duplicates() {
    for clash in [
        "node_id = \"x.py::t\"",
        "file = \"same.yaml\", workers.max_seq_len = n",
        "file = \"{['a', 'A'][n - 1]}.yaml\"",
    ] {
        let folder = Folder::with_spec(&format!(
            "for n in [1, 2] {{ test \"t{{n}}\" {{ use base, {clash} }} }}"
        ));
        assert_eq!(
            folder.findings("specs --allow test_in_no_list"),
            ["error duplicate_entry"],
            "{clash}"
        );
    }
}

//! tcc's own tables make errors only for the versions that they have seen.

use crate::support::Folder;

const PAST_THE_TABLES: [&str; 3] = ["1.1.0", "1.4.0rc9", "1.5"];

fn findings(body: &str, release: &str) -> Vec<String> {
    let model = "model moe { path = \"Acme/Moe\", quant = \"nvfp4\", experts = 8 }";
    let folder = Folder::with_spec(&format!("{model}\ntest t {{ use base, {body} }}"));
    folder.findings(&format!("specs --release {release} --allow unused_declaration"))
}

#[test]
fn a_limit_is_a_warning_past_the_versions_in_which_it_was_seen() {
    for (body, rule) in [
        ("workers { tp = 2, enable_lm_head_tp_in_adp = true }", "option_needs_option"),
        ("workers.kv_cache_config.free_gpu_memory_fraction = 2.0", "invalid_value"),
        ("workers.moe_config.backend = \"CUTLASS2\"", "invalid_value"),
        ("workers.moe_config.disable_finalize_fusion = null", "invalid_value"),
        ("workers.moe_config.brand_new = 1", "unknown_option"),
        ("model = moe, gpus = [\"H100\"]", "quant_unsupported"),
        (
            "model = moe, gpus = [\"B200\"], workers.moe_config.backend = \"DEEPGEMM\"",
            "moe_backend_unsupported",
        ),
    ] {
        assert_eq!(findings(body, "1.4.0rc4"), [format!("error {rule}")], "{body}");
        for release in PAST_THE_TABLES {
            assert_eq!(findings(body, release), [format!("warning {rule}")], "{body} in {release}");
        }
    }
}

#[test]
fn what_no_version_could_take_stays_an_error() {
    for body in ["workers.max_batch_size = \"eight\"", "workers.moe_config.backend = \"cutlass\""] {
        assert_eq!(findings(body, "1.5"), ["error invalid_value"], "{body}");
    }
}

#[test]
fn a_lifted_limit_ends_with_its_last_version() {
    let mixed = "workers { kv_cache_config.dtype = \"mixed_nvfp4_fp8\", speculative_config.decoding_type = \"MTP\" }";
    assert_eq!(findings(mixed, "1.4.0rc3"), ["error option_needs_option"]);
    assert_eq!(findings(mixed, "1.4"), ["warning option_needs_option"]);
    assert_eq!(findings(mixed, "1.4.0rc4"), [""; 0]);
}

/// The versions that the one test in `text` is held to.
fn versions(text: &str, arguments: &str) -> String {
    let said = Folder::new()
        .write("r.yaml", text)
        .tcc(&format!("check . --format json {arguments}"))
        .json();
    let end = |which| said["engines"][0][which].as_str().unwrap().to_owned();
    format!("{}..{}", end("oldest"), end("newest"))
}

fn recipe(image: &str, more: &str) -> String {
    format!(
        "name: r\nmodel: {{path: m, container: '{image}', precision: fp8}}\n\
         resources: {{gpu_type: h100, agg_nodes: 1, agg_workers: 1}}\n\
         backend: {{type: trtllm, trtllm_config: {{aggregated: {{}}}}}}\n{more}"
    )
}

#[test]
fn an_image_or_an_identity_tells_the_version() {
    const DYNAMO: &str = "nvcr.io/nvidia/ai-dynamo/tensorrtllm-runtime";
    for (image, expected) in [
        ("nvcr.io/nvidia/tensorrt-llm/release:1.3.0rc14".into(), "1.3.0rc14..1.3.0rc14"),
        ("nvcr.io#nvidia/tensorrt-llm/release:1.2.0rc6.post2".into(), "1.2.0rc6..1.2.0rc6"),
        (format!("{DYNAMO}:0.9.1"), "1.3.0rc1..1.3.0rc3"),
        (format!("{DYNAMO}_0.8.1.post3.sqsh"), "1.2.0rc6..1.2.0rc6"),
        (format!("{DYNAMO}:1.1.0-dev.2"), "1.3.0rc5..1.3.0rc14"),
        (format!("{DYNAMO}:1.5.0-some-model-dev.1"), "1.3.0rc22..1.3.0rc29"),
        (format!("{DYNAMO}:9.0.0"), "1.2.0..1.4.0rc4"),
        (format!("{DYNAMO}:my-tag"), "1.2.0..1.4.0rc4"),
        ("nvcr.io/nvidia/ai-dynamo/vllm-runtime:1.2.0".into(), "1.2.0..1.4.0rc4"),
    ] {
        assert_eq!(versions(&recipe(&image, ""), ""), expected, "{image}");
    }
    let preview = format!("{DYNAMO}:1.1.0-dev.2");
    let identity = "identity: {frameworks: {tensorrt_llm: 1.3.0rc9}}\n";
    assert_eq!(versions(&recipe(&preview, identity), ""), "1.3.0rc9..1.3.0rc9");
    assert_eq!(versions(&recipe(&preview, ""), "--release 1.3.0rc7"), "1.3.0rc7..1.3.0rc7");
    assert_eq!(versions(&recipe(&preview, ""), "--release 1.2"), "1.2.0..1.2.1");
    let manifest = format!(
        "kind: ConfigMap\ndata:\n  a.yaml: |\n    enable_attention_dp: true\n---\nspec:\n  image: {DYNAMO}:1.2.1\n"
    );
    assert_eq!(versions(&manifest, ""), "1.3.0rc14..1.3.0rc14");
}

//! What runs on which GPU, and the types that a project declares.

use serde_json::json;

use crate::support::Folder;

const X100: &str = "project { gpus.X100 { sm = 130, per_node = 2, wildcard = \"*x-100*\" } }\n";

#[test]
fn a_backend_is_judged_on_the_gpu_and_the_name_of_the_model() {
    let (error, warning) = (Some("error"), Some("warning"));
    for (model, backend, flags, level) in [
        ("Acme/Foo-NVFP4", "DEEPGEMM", "", warning),
        ("Acme/Foo/bf16/", "DEEPGEMM", "", warning),
        ("Acme/Foo-NVFP4", "TRTLLM", "", None),
        ("Acme/Foo-FP8", "DEEPGEMM", "", None),
        ("Acme/Foo-NVFP4-KV", "DEEPGEMM", "", None),
        ("nvfp4/Foo", "DEEPGEMM", "", None),
        ("Acme/Foo-BF16", "CUTEDSL", "--gpu B200", warning),
        ("Acme/Foo-BF16", "CUTEDSL", "--gpu GR100", None),
        ("Acme/Foo", "TRTLLM", "--gpu H100", error),
        ("Acme/Foo", "TRTLLM", "--gpu rtx-5090", error),
        ("Acme/Foo", "TRTLLM", "--gpu B200", None),
    ] {
        let config = format!(
            "model: {model}\ncache_transceiver_config: {{backend: NIXL}}\ncontext_servers: {{}}\n\
             generation_servers: {{moe_config: {{backend: {backend}}}}}\n"
        );
        let found = Folder::new().write("c.yaml", config).findings(&format!("c.yaml {flags}"));
        let expected = Vec::from_iter(level.map(|it| format!("{it} moe_backend_unsupported")));
        assert_eq!(found, expected, "{model} {backend} {flags}");
        let spec = format!(
            "model foo {{ path = \"{model}\" }}\n\
             test t {{ use base, model = foo, generation.moe_config.backend = \"{backend}\" }}"
        );
        let found = Folder::with_spec(&spec).findings(&format!("specs {flags}"));
        assert_eq!(found, expected, "in a spec: {model} {backend} {flags}");
    }
}

#[test]
fn a_backend_that_lost_a_format_is_judged_by_release() {
    let folder = Folder::with_spec(
        "model big { path = \"Big\", quant = \"fp8_block\", experts = 8 }\n\
         test t { use base, model = big, gpus = [\"B200\"], workers.moe_config.backend = \"CUTEDSL\" }",
    );
    assert_eq!(folder.findings("--release 1.2"), [""; 0]);
    assert_eq!(folder.findings("--release 1.3"), ["warning moe_backend_unsupported"]);
    assert_eq!(folder.findings("--release 1.4"), ["error moe_backend_unsupported"]);
}

#[test]
fn a_gap_in_the_documentation_is_only_a_warning() {
    let folder = Folder::with_spec(
        "model rows { path = \"Rows\", quant = \"fp8_rowwise\" }\ntest t { use base, model = rows }",
    );
    assert_eq!(folder.findings("--gpu H100"), [""; 0]);
    assert_eq!(folder.findings("--gpu L20"), ["warning quant_unsupported"]);
    assert_eq!(folder.findings("--gpu A100"), ["error quant_unsupported"]);
}

#[test]
fn a_declared_type_serves_wherever_a_built_in_one_does() {
    let folder = Folder::with_spec(&format!(
        "{X100}model q {{ path = \"Q\", quant = \"nvfp4\", experts = 8 }}\n\
         list new {{ file = \"test-db/l0_x100.yml\", gpu = \"x100\", gpu_count = 8 }}\n\
         test t {{ use base, model = q, gpus = [\"X100\"], lists = [new], node_id = \"test_x.py::test_a\"\n\
         workers.moe_config.backend = \"TRTLLM\" }}\n"
    ));
    folder.write("specs/waives.txt", "full:X100/test_x.py::test_a SKIP (https://nvbugs/1234)\n");
    assert_eq!(folder.findings("--gpu X100"), [""; 0]);
    folder.tcc("build").succeeds();
    assert!(folder.read("generated/test_lists/test-db/l0_x100.yml").contains("*x-100*"));
    folder.tcc("show t").says("skip_pre_blackwell");
    assert_eq!(
        folder.tcc("list --gpu X100 --format json").json()["tests"][0]["gpus"],
        json!(["X100"])
    );
    folder.tcc("check --gpu X101").exits(2).says("X100");
}

#[test]
fn declaring_a_type_loosens_no_mark() {
    let folder = Folder::with_spec(&format!(
        "{X100}model rows {{ path = \"Rows\", quant = \"fp8_rowwise\" }}\n\
         test hopper {{ use base, model = rows }}\ntest anywhere {{ use base }}\n"
    ));
    folder.tcc("show hopper").says("skip_no_hopper").omits("X100");
    folder.tcc("show anywhere").says("of any type\n");
}

#[test]
fn a_declared_type_of_a_known_sm_is_judged_as_that() {
    let folder = Folder::with_spec(
        "project { gpus.H800 { sm = 90 } }\nmodel q { path = \"Q\", quant = \"nvfp4\", experts = 8 }\n\
         test t { use base, model = q, gpus = [\"H800\"] }",
    );
    assert_eq!(folder.findings(""), ["error quant_unsupported"]);
}

#[test]
fn a_faulty_declaration_is_one_clear_error() {
    let many: String = (0..200).map(|n| format!("gpus.X{n}.sm = 130\n")).collect();
    for (declaration, message) in [
        ("gpus.X1 { per_node = 4 }", "has no `sm`"),
        ("gpus.X1 = 130", "has no `sm`"),
        ("gpus.X1 { sm = \"130\" }", "must be an int"),
        ("gpus.X1 { sm = 130, per_nod = 4 }", "per_node"),
        ("gpus.X1.sm = 130, gpus.x_1.sm = 131", "another spelling"),
        (&many, "limit of 64"),
    ] {
        let spec = format!("project {{ {declaration} }}\ntest t {{ use base, gpus = [\"X1\"] }}");
        let run = Folder::with_spec(&spec).tcc("check --format json").exits(1).says(message);
        assert_eq!(run.findings().len(), 1, "{}", run.stdout);
    }
}

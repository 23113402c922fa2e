//! What tcc finds in hand-written files, it finds in their specs, or the import lists it.

use std::path::Path;

use rayon::prelude::*;
use serde_json::Value as Json;

use super::{CLEAN, DISAGGREGATED, adopt, adopted};
use crate::support::{Folder, repository};

/// Whether the case has findings and could be imported.
fn keeps_its_findings(case: &Path) -> bool {
    let Ok(expectation) = std::fs::read_to_string(case.join("expect.txt")) else { return false };
    let folder = Folder::new();
    folder.copy(&case.join("input"), ".").git("init -q");
    let arguments = expectation.lines().nth(1).unwrap().replace("input/", "");
    let check = format!("check . --format json {arguments}");
    let mut before = folder.tcc(&check).findings();
    let import = folder.tcc("import . --into specs --patch a.patch");
    if before.is_empty() || import.status != Some(0) || !import.stdout.contains("created") {
        return false;
    }
    if folder.path("a.patch").exists() {
        folder.git("apply a.patch");
    }
    folder.tcc("build specs --force").succeeds();
    // The slips of two roles may be one in a spec, and a warning may be an error there.
    let after = folder.tcc(&check).findings();
    before.retain(|it| !after.contains(it) && !after.contains(&it.replace("warning ", "error ")));
    before.retain(|finding| !import.stdout.contains(finding.split_once(' ').unwrap().1));
    assert_eq!(before, CLEAN, "{}\n{}", case.display(), import.stdout);
    true
}

#[test]
fn each_finding_of_each_case_is_still_there_or_was_listed() {
    let children = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let groups = children(&repository().join("tests/cases")).filter(|group| group.is_dir());
    let cases: Vec<_> = groups.flat_map(|group| children(&group)).collect();
    let imported = cases.par_iter().filter(|case| keeps_its_findings(case)).count();
    assert!(imported >= 80, "only {imported} cases were imported");
}

#[test]
fn a_finding_that_no_spec_can_have_is_listed() {
    let folder = Folder::new();
    folder.write("c.yaml", super::config(&["max_batch_size: 4 # tcc: allow invalid_value why"]));
    folder.tcc("import c.yaml --into specs").succeeds().says("c.yaml:8: warning[unused_allow]");
}

#[test]
fn a_models_name_gives_a_spec_the_warning_that_it_gave_the_file() {
    let folder = Folder::with_checkout();
    let file = format!("{DISAGGREGATED}/test_configs/disagg_config_ctxtp2_gentp2_open.yaml");
    let module = format!("{DISAGGREGATED}/test_disaggregated.py");
    for path in [&file, &module] {
        folder.write(path, folder.read(path).replace("Open-120B", "Open-MoE-NVFP4"));
    }
    folder.append(&file, "  moe_config: {backend: DEEPGEMM}\n");
    let is_found = || folder.findings("").contains(&"warning moe_backend_unsupported".into());
    assert!(is_found());
    adopt(folder.commit(), DISAGGREGATED);
    assert!(is_found());
}

/// The findings of a stress test of GLM on eight GPUs, with these facts and statements.
fn glm(facts: &str, statements: &str) -> (Folder, Vec<String>) {
    let folder = Folder::with_spec(&format!(
        "project {{ release = \"1.3\" }}
         model glm {{ path = \"GLM-5-NVFP4\", {facts} }}
         list qa {{ file = \"qa/stress.txt\" }}
         suite stress {{ function = \"d/t.py::test_stress\", lists = [qa], use base }}
         test glm5: stress {{
           model = glm
           workers {{ tp = 4, ep = 4, dp = true, max_batch_size = 128 }}
           {statements}
         }}"
    ));
    let findings = folder.findings("specs");
    (folder, findings)
}

#[test]
fn the_three_mistakes_of_the_glm_test_are_derived_away_or_reported() {
    let deepgemm = "workers.moe_config.backend = \"DEEPGEMM\"";
    let graphs = "generation.cuda_graph_config.batch_sizes = [1, 128, 256]";
    for (facts, level) in [("", "warning"), ("quant = \"nvfp4\", experts = 256", "error")] {
        let (folder, findings) = glm(facts, "");
        assert_eq!(findings, CLEAN);
        folder.tcc("show glm5").says("skip_less_device(8)");
        assert_eq!(glm(facts, "gpu_count = 4").1, ["warning gpu_mark_mismatch"]);
        assert_eq!(glm(facts, "marks.skip_less_device = 4").1.len(), 1);
        assert_eq!(glm(facts, deepgemm).1, [format!("{level} moe_backend_unsupported")]);
        assert_eq!(glm(facts, graphs).1, ["error graph_size_above_batch"]);
        assert_eq!(glm(facts, &["gpu_count = 4", deepgemm, graphs].join("\n")).1.len(), 3);
    }
}

#[test]
fn a_case_that_fits_no_node_is_a_finding() {
    let folder = adopted();
    let findings = |statements: &str| -> Vec<Json> {
        let spec = format!(
            "test wide: stress {{ use open_stress, lists = [llm_function_stress], {statements} }}"
        );
        let report = folder.write("specs/new.tcc", spec).tcc("check specs --format json").json();
        report["findings"].as_array().unwrap().iter().map(|it| it["message"].clone()).collect()
    };
    assert_eq!(
        findings("gpus = [\"B200\"], workers.tp = 8"),
        ["the test asks for 16 GPUs on one node, but its nodes have at most 8"]
    );
    assert_eq!(findings("gpus = [\"GB200\"], workers.tp = 4").len(), 1);
    assert_eq!(findings("gpus = [\"GB200\", \"B200\"], workers.tp = 4"), CLEAN);
}

#[test]
fn a_test_for_slurm_or_a_bare_config_may_span_nodes() {
    let findings = |test: &str| {
        let suite = "suite s { function = \"t.py::t\", use base }";
        let mut found = Folder::with_spec(&format!("{suite}\ntest t{test}")).findings("specs");
        found.retain(|finding| finding.ends_with("node_too_small"));
        found.len()
    };
    assert_eq!(findings(": s { workers.tp = 16 }"), 1);
    assert_eq!(findings(" { use base, workers.tp = 16 }"), 0);
    assert_eq!(
        findings(" { use base, workers.tp = 16, gpus = [\"B200\"], format = \"perf-sanity\" }"),
        0
    );
    let engine = "node_id = \"t.py::u\", aggregated.tp = 16";
    assert_eq!(findings(&format!(" {{ {engine} }}")), 1);
    assert_eq!(
        findings(&format!(" {{ {engine}, marks.skip_less_mpi_world_size = gpu_count }}")),
        0
    );
}

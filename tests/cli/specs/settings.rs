//! One project serves the hand-written files of its checkout.

use serde_json::json;

use super::{CLEAN, config};
use crate::support::Folder;
use crate::support::editor::Editor;

const FILE: &str = "configs/c.yaml";
const GRAPHS: [&str; 2] = ["max_batch_size: 2", "cuda_graph_config: {batch_sizes: [1, 2, 4]}"];

fn served(settings: &str, options: &[&str]) -> Folder {
    let folder = Folder::new();
    folder.write("specs/project.tcc", settings).write(FILE, config(options));
    folder
}

/// The findings, which must be the same whichever path names the file.
#[track_caller]
fn findings(folder: &Folder) -> Vec<String> {
    let all = folder.findings("");
    for paths in [".", "configs", FILE] {
        assert_eq!(folder.findings(paths), all, "{paths}");
    }
    all
}

#[test]
fn the_projects_levels_reach_hand_written_files() {
    let with_level = |level: &str| {
        let settings = format!("project {{ rules.graph_size_above_batch = \"{level}\" }}");
        findings(&served(&settings, &GRAPHS))
    };
    assert_eq!(with_level("off"), CLEAN);
    assert_eq!(with_level("error"), ["error graph_size_above_batch"]);
}

#[test]
fn a_models_facts_reach_hand_written_files() {
    let of_model = |path: &str| {
        let settings = format!("model foo {{ path = \"{path}\", heads = 12, kv_heads = 12 }}");
        findings(&served(&settings, &["tensor_parallel_size: 8"]))
    };
    assert_eq!(of_model("Acme/Foo-7B"), ["error model_not_divisible"]);
    assert_eq!(of_model("Acme/Foo-7B-Base"), CLEAN);
}

#[test]
fn the_projects_gpu_types_reach_hand_written_files() {
    let folder = served("project { gpus.X100 { sm = 90 } }", &["kv_cache_config: {dtype: nvfp4}"]);
    assert_eq!(folder.findings("configs"), CLEAN);
    assert_eq!(folder.findings("configs --gpu X100"), folder.findings("configs --gpu H100"));
    folder.tcc("check configs --gpu X100").exits(1).says("X100");
}

#[test]
fn the_projects_release_holds_where_nothing_else_gives_one() {
    let folder = served("project { release = \"1.2.1\" }", &[]);
    let version =
        || folder.tcc("check configs --format json").json()["engines"][0]["oldest"].take();
    assert_eq!(version(), "1.2.1");
    folder.write("tensorrt_llm/version.py", "__version__ = \"1.3.0rc14\"\n");
    assert_eq!(version(), "1.3.0rc14");
}

#[test]
fn the_nearest_project_in_the_repository_serves() {
    let folder = served("project { rules.graph_size_above_batch = \"off\" }", &GRAPHS);
    folder.write("configs/specs/p.tcc", "project { rules.graph_size_above_batch = \"error\" }");
    assert_eq!(folder.findings(FILE), ["error graph_size_above_batch"]);
    folder.remove("configs/specs").git("init -q configs");
    assert_eq!(folder.findings(FILE), ["warning graph_size_above_batch"]);
}

#[test]
fn settings_that_do_not_load_are_not_passed_over() {
    let folder = served("project { rules {", &[]);
    assert_eq!(folder.findings(FILE), ["warning unrecognised_file"]);
    folder.tcc(&format!("check {FILE}")).says("tcc check specs");
}

#[test]
fn a_build_of_mere_settings_writes_nothing() {
    let folder = served("project { release = \"1.3\" }\nmodel a { path = \"A\", heads = 8 }", &[]);
    folder.write("specs/draft.tcc", "model d { path = \"D\", drafts_for = [a] }");
    let before = folder.files(".");
    folder.tcc("build").succeeds().omits("warning");
    folder.tcc("build --check").succeeds();
    assert_eq!(folder.files("."), before);
    folder.git("init -q");
    folder.git("add configs");
    folder.git("commit -qm configs");
    folder.tcc("diff --base HEAD").succeeds().omits("outputs differ");
}

#[test]
fn the_editor_follows_the_settings_as_they_are_typed() {
    let folder = served("project { rules.graph_size_above_batch = \"off\" }", &GRAPHS);
    let mut editor = Editor::new(&folder, FILE);
    assert_eq!(editor.type_text(&config(&GRAPHS)).diagnostics(), json!([]));
    let typed = "project { rules.graph_size_above_batch = \"error\" }";
    editor.switch_to(&folder, "specs/project.tcc", typed);
    let published = editor.wait_for(|it| it["uri"].as_str().is_some_and(|it| it.ends_with(FILE)));
    assert_eq!(published["diagnostics"][0]["severity"], 1, "{published}");
}

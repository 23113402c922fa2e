//! `tcc check` on a change: `--base`, line allows, people's lines for tests of the specs, and annotations.

use crate::support::{Folder, Run, TCC};

const CONFIG: &str = "cache_transceiver_config: {backend: NIXL}\ncontext_servers:\n  num_instances: 1\ngeneration_servers:\n  num_instances: 1\n";
const MISSPELT: &str = "  max_bach_size: 1\n";

fn lines(folder: &Folder, arguments: &str) -> Vec<u64> {
    let found = folder.tcc(&format!("check --format json {arguments}")).json();
    found["findings"].as_array().unwrap().iter().map(|it| it["line"].as_u64().unwrap()).collect()
}

fn with_an_old_finding() -> Folder {
    let folder = Folder::new();
    folder.write("old.yaml", [CONFIG, MISSPELT].concat()).commit();
    folder
}

#[test]
fn a_finding_that_moved_is_not_new() {
    let folder = with_an_old_finding();
    folder.write("old.yaml", format!("# A line.\r\n{}", folder.read("old.yaml")));
    folder
        .tcc("check . --base HEAD")
        .succeeds()
        .says("no new findings; 1 other that HEAD already had");
    folder.write("sub/new.yaml", folder.read("old.yaml")).remove("old.yaml");
    folder.tcc("check . --base HEAD").succeeds();
    folder.git("add -A");
    folder.tcc("check sub/new.yaml --base HEAD").succeeds();
    assert_eq!(lines(folder.append("sub/new.yaml", "  max_num_tokns: 1\n"), ". --base HEAD"), [8]);
}

#[test]
fn the_same_slip_in_another_role_or_a_copy_is_new() {
    let folder = with_an_old_finding();
    assert_eq!(lines(folder.write("copy.yaml", folder.read("old.yaml")), ". --base HEAD"), [6]);
    folder.remove("copy.yaml").edit("old.yaml", "generation", &format!("{MISSPELT}generation"));
    assert_eq!(lines(&folder, ". --base HEAD"), [4]);
}

#[test]
fn a_new_spec_is_compared_with_the_rest_of_its_project() {
    let folder = Folder::with_spec("test a { use base, workers.max_bach_size = 1 }");
    folder.commit().write("specs/new.tcc", "test b { use base }");
    folder.tcc("check specs/new.tcc --base HEAD").succeeds();
}

#[test]
fn the_base_is_where_the_branch_began_even_in_the_hook_of_a_linked_work_tree() {
    let folder = with_an_old_finding();
    folder.git("worktree add -q -b topic ../linked");
    folder.write("old.yaml", CONFIG).commit().write("../linked/sub/a.yaml", CONFIG);
    let mut hook = folder.command(TCC);
    hook.current_dir(folder.path("../linked")).env("GIT_DIR", folder.path(".git/worktrees/linked"));
    Run::of(hook.args(["check", "sub", "old.yaml", "--base", "main..."]))
        .succeeds()
        .says("1 other");
}

#[test]
fn a_shallow_clone_is_told_what_to_fetch() {
    let folder = with_an_old_finding();
    folder.git("checkout -q -b topic");
    folder.write("a.yaml", CONFIG).commit();
    folder.git(&format!("clone -q --depth 1 file://{} ../clone", folder.root.display()));
    let check =
        || Run::of(folder.command(TCC).args(["check", "../clone", "--base", "origin/main"]));
    let cure = "fetch --unshallow origin main:refs/remotes/origin/main";
    check().exits(2).says(cure);
    folder.git(&format!("-C ../clone {cure}"));
    check().succeeds();
}

#[test]
fn an_allow_at_the_end_of_a_line_covers_that_line() {
    let folder = Folder::new();
    folder.write(
        "c.yaml",
        format!("{CONFIG}  zz_new: 1  # why # tcc: allow unknown_option ours\n{MISSPELT}"),
    );
    assert_eq!(lines(&folder, "c.yaml --release 1.3"), [7]);
    let list = "x.py::a\nx.py::a # tcc: allow duplicate_entry flaky\nx.py::b\nx.py::b\n\
                # x.py::c # tcc: allow duplicate_entry gone\n";
    assert_eq!(lines(folder.write("l.txt", list), "l.txt"), [4]);
}

#[test]
fn a_hand_written_line_for_a_test_of_the_specs_fails_check_and_not_build() {
    let folder = Folder::with_spec(
        "suite s { function = \"d/t.py::t\", use base }\ntest a: s { workers.tp = 4, gpus = [\"B200\"] }",
    );
    let list = "generated/test_lists/test-db/l0.yml";
    let block = |gpu: &str, count: u32| {
        format!(
            "version: 0.0.1\nl0:\n- condition: {{ranges: {{system_gpu_count: {{lte: {count}}}}}, \
             wildcards: {{gpu: ['*{gpu}*']}}}}\n  tests:\n  - d/t.py::t[a]\n"
        )
    };
    for (gpu, count, findings) in
        [("b200", 1, 1), ("h100", 8, 1), ("a10", 1, 2), ("b200", 8, 0), ("z9", 8, 0)]
    {
        folder.write(list, block(gpu, count)).tcc("build").succeeds();
        for paths in [".", "specs"] {
            assert_eq!(
                folder.findings(paths),
                vec!["error list_would_skip"; findings],
                "{gpu} {count}"
            );
        }
    }
}

#[test]
fn annotations_name_files_from_the_root_with_errors_first() {
    let folder = Folder::new();
    folder.git("init -q");
    let strange: String = (0..13).map(|n| format!("  zz_{n}_brand_new: 1\n")).collect();
    folder.write("sub/a.yaml", [CONFIG, &strange, MISSPELT].concat());
    let mut command = folder.command(TCC);
    command.current_dir(folder.path("sub")).args(["check", "--format", "github"]);
    let said = Run::of(&mut command).exits(1).says("the log has 3 more warnings").stdout;
    assert!(said.starts_with("::error file=sub/a.yaml,line=19,"), "{said}");
}

#[test]
fn fix_with_a_base_leaves_the_old_findings() {
    let folder = Folder::new();
    let text = CONFIG.replace("NIXL", "nixl");
    folder.write("old.yaml", &text).commit().write("new.yaml", &text);
    folder.tcc("check . --base HEAD --fix").succeeds().says("fixed 1");
    assert_eq!((folder.read("old.yaml"), folder.read("new.yaml")), (text, CONFIG.into()));
}

#[test]
fn fix_leaves_a_generated_config_to_its_spec() {
    let folder =
        Folder::with_spec("test a { use base, workers.cuda_graph_config.batch_sizes = [2, 1] }");
    folder.tcc("build").succeeds();
    folder.tcc("check generated/test_configs --fix").says("graph_sizes_untidy").says("fixed 0");
}

#[test]
fn a_nested_repository_is_no_part_of_the_checkout() {
    let folder = with_an_old_finding();
    folder.write("vendor/theirs.yaml", folder.read("old.yaml")).git("init -q vendor");
    folder.tcc("check . --base HEAD").succeeds();
    assert_eq!(lines(&folder, "vendor"), [6]);
}

#[test]
fn what_an_unfinished_merge_brings_is_not_new() {
    let folder = with_an_old_finding();
    folder.git("branch work");
    folder.write("theirs.yaml", folder.read("old.yaml")).commit().git("tag trunk");
    folder.git("checkout -q work");
    folder.write("mine.yaml", CONFIG).commit().git("merge -q --no-commit trunk");
    folder.tcc("check . --base trunk").succeeds();
}

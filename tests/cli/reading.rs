//! Which files a command reads, and that they all end in one plan.

use std::os::unix::fs::symlink;

use crate::support::{Folder, PRELUDE};

const CONFIG: &str = "cache_transceiver_config: {backend: NIXL}\ncontext_servers: {}\ngeneration_servers:\n  num_instances: 1\n";
const MISSPELT: &str = "  max_bach_size: 1\n";
const CPP: &str = "#include <vector>\ntemplate <class T>\nT twice(T x) { return x + x; }\n";
const SUITE: &str = "list qa { file = \"qa/n.txt\" }\n\
    suite s { function = \"d/t.py::t\", lists = [qa], use base }\ntest a: s { }\n";

#[test]
fn a_walk_honours_gitignore_and_a_named_file_is_read_all_the_same() {
    for is_repository in [false, true] {
        let folder = Folder::new();
        if is_repository {
            folder.git("init -q");
        }
        folder.write("good.yaml", CONFIG).write(".gitignore", "build/\n*.old.yaml\n");
        for path in ["build/a.yaml", "sub/a.old.yaml"] {
            folder.write(path, [CONFIG, MISSPELT].concat());
            assert_eq!(folder.findings(path), ["error unknown_option"]);
        }
        assert_eq!(folder.findings("."), [""; 0]);
        assert_eq!(folder.findings("build"), ["error unknown_option"]);
    }
}

#[test]
fn nothing_is_ignored_inside_a_specs_folder() {
    let folder = Folder::with_spec("test a { use base }");
    folder.write(".gitignore", "local*\n").write("specs/local.tcc", "test b { use base }").commit();
    folder.write("common/c.tcc", "test c { use base }").write(".gitignore", "local*\ncommon\n");
    symlink("../common", folder.path("specs/linked")).unwrap();
    for paths in [".", "specs", "specs/main.tcc"] {
        folder.tcc(&format!("check {paths}")).succeeds().says("checked 3 tests");
    }
}

#[test]
fn git_and_the_disk_agree_on_a_linked_folder() {
    let folder = Folder::with_spec("test a { use base }");
    folder.write("common/deep/b.tcc", "test b { use base }");
    for (link, target) in [("specs/common", "../common"), ("specs/up", ".."), ("specs/same", ".")] {
        symlink(target, folder.path(link)).unwrap();
    }
    let diff = folder.commit().tcc("diff --base HEAD --format json").succeeds().json();
    assert_eq!((&diff["added"], &diff["notes"]), (&serde_json::json!([]), &serde_json::json!([])));
}

#[test]
fn a_cpp_template_is_no_spec() {
    let folder = Folder::new();
    folder.write("include/twice.tcc", CPP).write("specs/fixture.tcc", CPP);
    assert_eq!(folder.findings("."), [""; 0]);
    assert_eq!(folder.findings("include/twice.tcc --ignore-unknown"), [""; 0]);
    folder.tcc("check include/twice.tcc").succeeds().says("C++");
    folder.tcc("fmt include/twice.tcc").succeeds();
    assert_eq!(folder.read("include/twice.tcc"), CPP);
}

#[test]
fn projects_are_found_under_any_name() {
    let folder = Folder::new();
    for name in ["specs", "perf", "team/tcc"] {
        folder.write(
            &format!("{name}/a.tcc"),
            format!("project {{ }}\n{PRELUDE}test a {{ use base }}"),
        );
    }
    folder.write("include/twice.tcc", CPP).commit();
    folder.tcc("check .").succeeds().says("checked 3 tests");
}

#[test]
fn a_named_file_is_never_passed_over_in_silence() {
    let folder = Folder::new();
    folder
        .write("typo.yaml", CONFIG.replace("_servers:", "_server:"))
        .write("notes.md", "# Hello\n");
    folder.tcc("check typo.yaml").succeeds().says("context_servers");
    for paths in ["typo.yaml", "notes.md", ". typo.yaml"] {
        assert_eq!(folder.findings(paths), ["warning unrecognised_file"]);
        assert_eq!(folder.findings(&format!("{paths} --ignore-unknown")), [""; 0]);
    }
}

#[test]
fn a_stray_copy_of_an_output_is_checked_as_hand_written() {
    let config = "generated/test_configs/disagg_config_a.yaml";
    let folder = Folder::with_spec("test a { use base }");
    folder.tcc("build").succeeds();
    folder.append(config, MISSPELT);
    assert_eq!(folder.findings("."), ["warning drift"]);
    folder.write("generated/test_configs/mine.yaml", folder.read(config));
    assert_eq!(folder.findings("."), ["warning drift", "error unknown_option"]);
}

#[test]
fn a_line_by_hand_and_a_built_one_are_in_one_list() {
    let folder = Folder::with_spec(SUITE);
    folder.tcc("build").succeeds();
    folder.write("elsewhere/waives.txt", "d/t.py::t[a] SKIP (https://nvbugs/1)\n");
    assert_eq!(folder.findings(". --all-lists"), [""; 0]);
    folder.append("generated/test_lists/qa/n.txt", "d/t.py::t[a]\n");
    assert_eq!(folder.findings("."), ["error duplicate_entry"]);
}

#[test]
fn waivers_in_conflict_fail_the_drift_check_and_not_the_build() {
    let folder =
        Folder::with_spec(&format!("project {{ waives_file = \"../waives.txt\" }}\n{SUITE}"));
    let conflict = "<<<<<<< HEAD\nd/o.py::x SKIP (x)\n=======\nd/o.py::y SKIP (y)\n>>>>>>> o\n";
    folder.write("waives.txt", conflict).tcc("build").succeeds();
    folder.tcc("build --check").exits(1).says("waives.txt:1").says("merge conflict");
}

//! No `..`, absolute path or link leads a write or a delete out of the project.

use std::fs;
use std::os::unix::fs::symlink;

use crate::support::{Folder, Run};

const SPEC: &str = "list qa { file = \"qa/a.txt\" }
    test t { use base, file = \"sub/t.yaml\", node_id = \"x.py::t\", lists = [qa] }\n";

const OUTPUTS: [&str; 9] = [
    "generated",
    "generated/disagg_params.py",
    "generated/waiver_stubs.txt",
    "generated/test_configs",
    "generated/test_configs/sub",
    "generated/test_configs/sub/t.yaml",
    "generated/test_lists",
    "generated/test_lists/qa",
    "generated/test_lists/qa/a.txt",
];

/// A project beside `../outside`, whose files a build would take for its own stale output.
fn project() -> Folder {
    let folder =
        Folder::with_spec(&SPEC.replace("x.py::t", "x.py::old").replace("t.yaml", "o.yaml"));
    folder.tcc("build specs --quiet --out ../outside").succeeds();
    folder.write("../outside/.left.tcc-tmp", "").write("specs/main.tcc", SPEC);
    folder
}

/// Makes `path` a link to `target`, which is relative to the working folder.
fn link(folder: &Folder, path: &str, target: &str) {
    fs::create_dir_all(folder.path(path).parent().unwrap()).unwrap();
    symlink(folder.path(target), folder.path(path)).unwrap();
}

/// Runs tcc, which must leave all that is outside the working folder as it is.
#[track_caller]
fn confined(folder: &Folder, arguments: &str) -> Run {
    let outside = || {
        let mut files = folder.files("..");
        files.retain(|path, _| !path.starts_with("work/"));
        files
    };
    let before = outside();
    let run = folder.tcc(arguments);
    assert!(outside() == before, "`{arguments}` reached outside: {run:?}");
    run
}

#[test]
fn a_project_cannot_place_its_outputs_outside() {
    let folder = project();
    folder.git("init -q");
    link(&folder, "door", "../outside");
    link(&folder, "loop", "loop");
    let absolute = folder.path("../outside").display().to_string();
    for (place, problem) in [
        ("../../outside", "out of bounds"),
        ("../../work-2", "out of bounds"),
        ("../missing/../../outside", "out of bounds"),
        (&absolute, "out of bounds"),
        ("../door", "out of bounds"),
        ("../door/../outside", "out of bounds"),
        ("../loop", "leads nowhere"),
        ("../.git/hooks", "lies in .git"),
        ("../.GIT", "lies in .git"),
    ] {
        let settings = format!(
            "project {{
               configs_dir = '{place}/test_configs', params_file = '{place}/disagg_params.py'
               lists_dir = '{place}/test_lists', stubs_file = '{place}/waiver_stubs.txt'
             }}"
        );
        folder.write("specs/project.tcc", settings);
        confined(&folder, "build specs --force").exits(1).says(problem).says("4 errors");
    }
    assert!(!folder.path("generated").exists());
}

#[test]
fn a_test_or_a_list_cannot_name_a_file_outside_its_folder() {
    let folder = project();
    let absolute = folder.path("../outside").display().to_string();
    for place in ["../../../outside", "a/../../../../outside", &absolute, "..", ".git"] {
        for own_folder in ["sub", "qa"] {
            let spec = SPEC.replace(&format!("\"{own_folder}/"), &format!("\"{place}/"));
            folder.write("specs/main.tcc", spec);
            confined(&folder, "build specs --force")
                .exits(1)
                .says("must be a path under its folder");
        }
    }
    assert!(!folder.path("generated").exists());
}

#[test]
fn a_link_in_an_outputs_place_is_not_followed_out() {
    let folder = project();
    for output in OUTPUTS {
        let counterpart = output.replace("generated", "../outside").replace("t.yaml", "o.yaml");
        for (target, problem) in [
            (counterpart.as_str(), "out of bounds"),
            ("../outside/missing", "leads nowhere"),
            (output, "leads nowhere"),
        ] {
            link(&folder, output, target);
            confined(&folder, "build specs --force").exits(1).says(problem);
            folder.remove("generated");
        }
    }
}

#[test]
fn sweeping_up_follows_no_link() {
    let folder = project();
    for (path, target) in [
        ("test_configs/elsewhere", "../outside/test_configs"),
        ("test_configs/o.yaml", "../outside/test_configs/sub/o.yaml"),
        ("test_configs/loop", "generated/test_configs/loop"),
        ("test_lists/elsewhere", "../outside/test_lists"),
        ("test_lists/b.txt", "../outside/test_lists/qa/a.txt"),
        ("test_lists/above", "generated"),
        ("old_params.py", "../outside/disagg_params.py"),
        (".test_configs.tcc-tmp", "../outside"),
        (".disagg_params.py.tcc-tmp", "../outside/disagg_params.py"),
    ] {
        link(&folder, &format!("generated/{path}"), target);
    }
    confined(&folder, "build specs --force").succeeds();
    folder.tcc("build specs --check").succeeds();
}

#[test]
fn outputs_at_the_root_sweep_nothing_beside_it() {
    let folder = project();
    folder.write("specs/project.tcc", "project { configs_dir = '..' }");
    folder.write("../.work.tcc-tmp/theirs.txt", "");
    confined(&folder, "build specs").succeeds();
}

#[test]
fn a_hard_link_is_replaced_and_not_written_through() {
    let folder = project();
    folder.tcc("build specs").succeeds();
    let config = "generated/test_configs/sub/t.yaml";
    fs::hard_link(folder.path(config), folder.path("../outside/copy.yaml")).unwrap();
    folder.edit("specs/base.tcc", "Foo", "Bar");
    confined(&folder, "build specs").succeeds().says("+model: Acme/Bar");
}

#[test]
fn links_in_circles_among_the_specs_are_read_once() {
    let folder = project();
    for (path, target) in [("specs/again", "specs"), ("specs/up", "."), ("specs/a", "specs/a")] {
        link(&folder, path, target);
    }
    confined(&folder, "build specs").succeeds().says("1 test:");
}

#[test]
fn waivers_outside_are_never_edited() {
    for settings in ["", "waives_file = '../../outside/waives.txt'"] {
        let folder = project();
        folder.write("../outside/waives.txt", "z.py::z SKIP (slow)\nx.py::t SKIP (slow)\n");
        folder.write("specs/project.tcc", format!("project {{ {settings} }}"));
        link(&folder, "specs/waives.txt", "../outside/waives.txt");
        confined(&folder, "check specs --fix");
        for arguments in ["waive t --on B200 --bug 7", "unwaive t"] {
            confined(&folder, arguments).exits(2).says("out of bounds");
        }
    }
}

#[test]
fn a_spec_outside_is_formatted_only_when_it_is_named() {
    let folder = project();
    folder.write("../outside/untidy.tcc", "let   a=1");
    link(&folder, "specs/linked.tcc", "../outside/untidy.tcc");
    confined(&folder, "fmt specs").exits(2).says("out of bounds");
    folder.tcc("fmt ../outside/untidy.tcc").succeeds();
    assert_eq!(folder.read("specs/linked.tcc"), "let a = 1\n");
}

//! A file that git hides is not a file that does not exist.

use super::{CONFIG, DISAGG, QA, build, project};
use crate::support::Folder;

/// Commits all, and hides `path`.
fn hiding<'a>(folder: &'a Folder, path: &str) -> &'a Folder {
    folder.commit().git(&format!("sparse-checkout set --no-cone /* !/{path}"));
    assert!(!folder.path(path).exists());
    folder
}

#[track_caller]
fn refuses(folder: &Folder, arguments: &str, cause: &str) {
    let before = folder.files(".");
    assert_ne!(folder.tcc(arguments).says(cause).status, Some(0), "{arguments}");
    assert!(folder.files(".") == before, "`{arguments}` has written");
}

const WRITERS: [&str; 6] = [
    "build",
    "rename a b",
    "waive a --bug 1",
    "unwaive a",
    "check specs --fix",
    "import c.yaml --into specs",
];

#[test]
fn no_command_writes_without_all_of_the_specs() {
    let folder = project("");
    folder.write("specs/z.tcc", "test z: s { use a }\n").write("c.yaml", DISAGG);
    hiding(build(&folder), "specs/z.tcc");
    WRITERS.iter().for_each(|it| refuses(&folder, it, "sparse checkout hides specs/z.tcc"));
}

#[test]
fn no_command_writes_while_a_submodule_of_specs_is_not_checked_out() {
    let folder = project("");
    folder.write("specs/team/z.tcc", "test z: s { }\n").write("c.yaml", DISAGG);
    for arguments in ["init -q", "add .", "commit -qm x"] {
        folder.git(&format!("-C specs/team {arguments}"));
    }
    build(&folder).commit().remove("specs/team");
    std::fs::create_dir(folder.path("specs/team")).unwrap();
    WRITERS.iter().for_each(|it| refuses(&folder, it, "submodule specs/team is not checked out"));
}

#[test]
fn hidden_waivers_are_neither_replaced_nor_passed_over() {
    for (keys, file) in [("", "specs/waives.txt"), ("waives_file = '../l/w.txt'", "l/w.txt")] {
        let folder = project(keys);
        hiding(build(folder.write(file, "d/t.py::t[a] SKIP (x)\n")), file);
        let named = format!("waive d/t.py::t[a] --bug 1 --waives-file {file}");
        for arguments in WRITERS[..5].iter().chain([&&*named]) {
            refuses(&folder, arguments, &format!("sparse checkout hides {file}"));
        }
    }
}

#[test]
fn a_new_spec_does_not_replace_a_hidden_one() {
    let folder = Folder::new();
    folder.write("configs/first.yaml", DISAGG).tcc("import configs --into specs").succeeds();
    hiding(&folder, "specs").write("configs/second.yaml", DISAGG);
    refuses(&folder, "import configs/second.yaml --into specs", "sparse checkout hides specs/");
    refuses(&folder, "init", "sparse checkout hides specs/");
}

#[test]
fn no_file_is_created_in_a_hidden_ones_place() {
    let folder = project("");
    hiding(folder.write("docs/page.html", "<p>Mine.</p>"), "docs");
    refuses(&folder, "report -o docs/page.html", "sparse checkout hides docs/page.html");
}

#[test]
fn a_hidden_list_or_config_counts_only_if_the_command_would_change_it() {
    let other = &QA.replace("n.txt", "other.txt");
    let folder = project("");
    hiding(build(folder.write(other, "d/t.py::t[a]\n")), other);
    refuses(&folder, "rename a b", other);
    build(folder.append("specs/a.tcc", "test z: s { }\n")).tcc("rename z y").succeeds();
    folder.tcc("waive a --bug 1").succeeds().says(other);

    for stale in [QA, CONFIG] {
        let folder = project("");
        hiding(build(&folder), stale);
        refuses(&folder, "rename a b", stale);
        folder.edit("specs/a.tcc", "test a", "test b").edit("specs/main.tcc", "n.txt", "m.txt");
        refuses(&folder, "build", stale);
    }
}

#[test]
fn what_a_command_cannot_reach_is_named() {
    let folder = Folder::new();
    folder.write("c/a.yaml", DISAGG).write("c/b.yaml", DISAGG).write("s/a.tcc", "let a = 1\n");
    hiding(&folder, "c/b.yaml").tcc("check c --fix").succeeds().says("hides c/b.yaml");
    folder.tcc("import c --into specs").succeeds().says("hides c/b.yaml");
    hiding(folder.write("s/b.tcc", "let b = 1\n"), "s/b.tcc").tcc("fmt s").says("hides s/b.tcc");
}

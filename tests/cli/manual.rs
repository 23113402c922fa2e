//! The manual's examples are run.

use crate::support::{Folder, Run, TCC, code_blocks, files_under, repository, stamped};

/// Runs the lines of a `sh` block, with tcc on the path.
fn shell(folder: &Folder, script: &str) -> Run {
    let path = format!("{}:/usr/bin:/bin", std::path::Path::new(TCC).parent().unwrap().display());
    Run::of(folder.command("/bin/sh").args(["-ec", script]).env("PATH", path))
}

#[test]
fn every_spec_in_the_manual_builds_and_is_tidy() {
    let mut pages = files_under(&repository().join("docs"));
    pages.insert("README.md".into(), std::fs::read(repository().join("README.md")).unwrap());
    // The rules' examples have a test of their own.
    pages.retain(|name, _| name.ends_with(".md") && name != "rules.md");
    let mut built = 0;
    for (name, bytes) in pages {
        let (page, folder) = (String::from_utf8(bytes).unwrap(), Folder::new());
        let blocks = code_blocks(&page);
        // A page's specs are one project, each adding to those above it.
        for (position, (_, spec)) in
            blocks.iter().enumerate().filter(|(_, (language, _))| *language == "tcc")
        {
            folder
                .write(&format!("specs/block{position:02}.tcc"), format!("{spec}\n"))
                .tcc("build specs")
                .succeeds();
            folder.tcc("fmt --check").succeeds();
            built += 1;
            if let Some((_, shown)) =
                blocks.get(position + 1).filter(|(language, _)| *language == "yaml")
            {
                let is_shown = |bytes: &Vec<u8>| {
                    shown
                        .split("# ...")
                        .all(|part| String::from_utf8_lossy(bytes).contains(part.trim()))
                };
                assert!(
                    folder.files("generated").values().any(is_shown),
                    "{name} shows YAML that its spec does not give"
                );
            }
        }
    }
    assert!(built > 0);
}

#[test]
fn the_adoption_page_leaves_pytest_with_the_same_tests_on_every_machine() {
    let (before, after) = (Folder::with_checkout(), Folder::with_checkout());
    let page = std::fs::read_to_string(repository().join("docs/adoption.md")).unwrap();
    after.commit();
    for (_, block) in code_blocks(&page).into_iter().filter(|(language, _)| *language == "sh") {
        shell(&after, block).succeeds();
    }
    for gpu in ["A100 8.0", "H100 9.0", "B200 10.0"] {
        for count in [4, 8] {
            after.runs_the_same_tests_as(&before, &format!("{count} {gpu}"));
        }
    }
    after.tcc("check . --deny-warnings").succeeds();
    after.tcc("fmt --check").succeeds();
}

#[test]
fn init_starts_a_working_project_once() {
    let folder = Folder::new();
    shell(&folder, "tcc init && tcc build && tcc fmt --check && tcc check --deny-warnings")
        .succeeds();
    assert_eq!(
        folder.read("generated/test_lists/qa/nightly.txt"),
        stamped("disaggregated/test_disaggregated.py::test_smoke[example]")
    );
    folder.tcc("init").exits(2).says("already holds a project");
}

#[test]
fn every_command_has_an_example_and_a_completion() {
    let folder = Folder::new();
    let (help, script) =
        (folder.tcc("--help").succeeds().stdout, folder.tcc("completions bash").succeeds().stdout);
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let commands: Vec<_> = commands
        .filter_map(|line| line.split_whitespace().next())
        .filter(|name| *name != "help")
        .collect();
    assert!(commands.len() > 10);
    for command in commands {
        folder.tcc(&format!("{command} --help")).succeeds().says("Example");
        assert!(script.contains(command));
    }
}

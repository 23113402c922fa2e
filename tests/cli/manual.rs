//! The manual's examples are run.

use crate::support::{Folder, Run, TCC, code_blocks, files_under, repository};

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

const UPSTREAM_TEST: &str = r#"import dataclasses
import os
import types

import pytest

llm_venv = types.SimpleNamespace(_new_env={})
TestConfig = dataclasses.make_dataclass("Config", ["test_desc", "request_count"])


def get_test_config(test_desc):
    return os.path.join(os.path.dirname(__file__), "test_configs", {"bar_stress": "disagg_config_bar.yaml"}[test_desc])


@pytest.mark.parametrize("test_config", [
    pytest.param(TestConfig(test_desc="foo_stress", request_count=2000), marks=pytest.mark.skip_less_device(4)),
    pytest.param(TestConfig(test_desc="bar_stress", request_count=10)),
], ids=lambda config: config.test_desc)
@pytest.mark.parametrize("concurrency", [512], ids=["input8k-output1k-conc512"])
def test_disaggregated_stress_test(test_config, concurrency):
    config_file = get_test_config(test_config.test_desc)
    env = llm_venv._new_env
    assert os.path.isfile(config_file) and env == {} and test_config.request_count
"#;

#[test]
fn the_adoption_page_works_on_a_stand_in_checkout() {
    let (defs, list) =
        ("tests/integration/defs", "tests/integration/test_lists/qa/llm_function_stress.txt");
    let function = format!("{defs}/disaggregated/test_disaggregated.py");
    let config = "model: Acme/Foo\ncache_transceiver_config: {backend: NIXL}\ncontext_servers: {tensor_parallel_size: 2}\ngeneration_servers: {tensor_parallel_size: 2}\n";
    let folder = Folder::new();
    folder.add_harness(defs).write(&function, UPSTREAM_TEST);
    for name in ["ctxtp2_gentp2_foo", "bar"] {
        folder
            .write(&format!("{defs}/disaggregated/test_configs/disagg_config_{name}.yaml"), config);
    }
    let ids = folder.collected(defs);
    folder
        .write(list, ids.join("\n") + "\n")
        .write("tests/integration/test_lists/waives.txt", format!("{} SKIP (slow)\n", ids[0]))
        .commit();
    let configs = folder.load_yaml(defs);

    let page = std::fs::read_to_string(repository().join("docs/adoption.md")).unwrap();
    for (language, block) in code_blocks(&page) {
        let side = |sign: char| {
            block
                .lines()
                .filter_map(|line| line.strip_prefix([sign, ' ']))
                .flat_map(|line| [line, "\n"])
                .collect::<String>()
        };
        match language {
            "sh" => drop(shell(&folder, block).succeeds()),
            "tcc" => _ = folder.write("specs/stress.tcc", block),
            _ => {
                _ = folder.edit(
                    if block.starts_with("-test") { "specs/tests.tcc" } else { &function },
                    &side('-'),
                    &side('+'),
                )
            }
        }
    }
    assert_eq!(folder.load_yaml(defs), configs);
    assert_eq!(folder.passed(defs, Some("4 H100 9.0")), ids);
    assert_eq!(folder.passed(defs, Some("2 H100 9.0")), ids[1..]);
    assert_eq!(
        folder.git("diff --numstat -- tests/integration/test_lists"),
        format!("1\t1\t{list}\n")
    );
}

#[test]
fn init_starts_a_working_project_once() {
    let folder = Folder::new();
    shell(&folder, "tcc init && tcc build && tcc fmt --check && tcc check --deny-warnings")
        .succeeds();
    assert_eq!(
        folder.read("generated/test_lists/qa/nightly.txt"),
        "disaggregated/test_disaggregated.py::test_smoke[example] # tcc\n"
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

//! `tcc list` by node ID.

use std::collections::BTreeMap;

use serde_json::json;

use super::{A, DEFS, WAIVES, checkout, stand_in};
use crate::support::{Run, TCC};

#[test]
fn list_has_the_cases_that_have_no_config() {
    let listed =
        checkout().tcc("list . --list l0_dgx_h100 --name six --format json").succeeds().json();
    let case = json!({
        "node_id": format!("{A}[six]"), "tests": [], "models": [], "gpu_count": null,
        "lists": ["test-db/l0_dgx_h100.yml"], "runs": true, "runs_pre_merge": true, "waivers": [],
    });
    assert_eq!(listed["cases"], json!([case]));
}

#[test]
fn a_gpu_keeps_the_cases_that_its_machines_get() {
    let folder = checkout();
    folder.tcc("list --gpu H100").says("3 of 3 tests");
    folder.tcc("list --gpu B200").says("[one]").says("1 of 3 tests");
}

#[test]
fn list_finds_every_waiver_and_those_of_a_bug() {
    let folder = checkout();
    folder.append(WAIVES, &format!("full:H100/{A}[two] SKIP (nvbugs/110, TRTLLM-123)\n"));
    folder.append(WAIVES, "gone.py::test_b SKIP (https://nvbugspro.nvidia.com/bug/11)\n");
    for bug in ["11", "https://nvbugs/11"] {
        folder.tcc(&format!("list --bug {bug}")).says("[one]").says("test_b").omits("[two]");
    }
    folder.tcc("list --bug TRTLLM-123").says("[two]").says("1 of 4 tests, with 1 waiver");
    folder.tcc("list --waived").says("3 of 4 tests, with 3 waivers");
    folder.tcc("list").omits("test_b").says("3 of 3 tests");
}

#[test]
fn list_fits_the_terminal_and_keeps_each_id_whole() {
    let folder = stand_in();
    let cases = folder.tcc("list --format json").json()["cases"].take();
    let ids: Vec<_> =
        cases.as_array().unwrap().iter().map(|it| it["node_id"].as_str().unwrap()).collect();
    for width in [60, 80, 120, 400] {
        let said =
            Run::of(folder.command(TCC).arg("list").env("COLUMNS", width.to_string())).stdout;
        assert_eq!(said.starts_with("TEST "), width == 400);
        assert!(said.lines().all(|line| line.len() <= width || ids.contains(&line)), "{said}");
        assert!(ids.iter().all(|id| said.lines().any(|line| line.starts_with(id))));
    }
}

#[test]
fn a_case_that_adds_to_its_config_is_one_row() {
    let said = stand_in().tcc("list --name test_disaggregated_wider").says("1 of ");
    said.says("ctxtp2_gentp2").omits("ctxtp1");
}

#[test]
fn a_model_comes_with_all_that_must_go() {
    let folder = stand_in();
    insta::assert_snapshot!(folder.tcc("list --model lite/fp8").succeeds().stdout);

    let gone = folder.tcc("list --model Acme-Lite --format json").json()["to_retire"].take();
    let mut doomed: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for remnant in gone.as_array().unwrap() {
        let (file, lines) =
            (remnant["file"].as_str().unwrap(), remnant["lines"].as_array().unwrap());
        match remnant["what"].as_str().unwrap() {
            "list_lines" | "waivers" | "config_map" => {
                doomed.entry(file).or_default().extend(lines)
            }
            "configs" => drop(folder.remove(file)),
            _ => assert!(file.starts_with(DEFS) && !lines.is_empty()),
        }
    }
    let kept =
        |filter: &str| folder.tcc(&format!("list {filter} --format json")).json()["cases"].take();
    let others = kept("--model Tiny");
    for (file, lines) in doomed {
        let text = folder.read(file);
        let left =
            text.split_inclusive('\n').zip(1..).filter(|(_, at)| !lines.contains(&&json!(at)));
        folder.write(file, left.map(|(line, _)| line).collect::<String>());
    }
    assert_eq!(kept("--model Acme-Lite"), json!([]));
    assert_eq!(kept("--model Tiny"), others);
}

#[test]
fn what_another_model_uses_stays() {
    let folder = checkout();
    let function = "\n@pytest.mark.parametrize('name', ['Foo-7B', 'Bar-1B'])\n\
                    def test_b(name):\n    LLM(f'/models/Acme/{name}')\n";
    folder.append(super::MODULE, function).append(super::QA, "a/test_x.py::test_b[Foo-7B]\n");
    folder.tcc("list --model foo").says("\n  cases\n").omits("functions");
}

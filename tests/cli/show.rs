//! `tcc show` says why a test did not run.

use crate::daily::stand_in;
use crate::support::pytest::DEFS;
use crate::support::{Folder, Run, TCC, python};

const FILE: &str = "disaggregated/test_disaggregated.py";
const H100: &str = "tests/integration/test_lists/test-db/l0_dgx_h100.yml";
const WAIVES: &str = "tests/integration/test_lists/waives.txt";
const OPEN_STRESS: &str = "test_disaggregated_stress_test[input8k-output1k-conc512-open_stress]";

#[track_caller]
fn show(folder: &Folder, wanted: &str) -> Run {
    folder.tcc_with(&["show", wanted]).succeeds()
}

/// The lines under the row of a list's line.
#[track_caller]
fn verdict(run: &Run, place: &str) -> String {
    let lines = run.stdout.lines().skip_while(|line| !line.contains(place)).skip(1);
    let lines: Vec<_> = lines.take_while(|line| line.starts_with("    ")).map(str::trim).collect();
    assert!(!lines.is_empty(), "{}", run.stdout);
    lines.join("\n")
}

fn project() -> Folder {
    Folder::with_spec(
        "list qa { file = \"qa/n.txt\" }
         suite s { use base, function = \"d/t.py::t\", lists = [qa] }
         test a: s { }",
    )
}

#[test]
fn an_id_is_found_however_it_is_pasted() {
    let folder = Folder::with_checkout();
    let id = format!("{FILE}::test_disaggregated_overlap[pp4]");
    for line in [
        id.clone(),
        format!("FAILED DGX_H100-8_GPUs-PyTorch-Post-Merge-1/{id} - AssertionError: a::b [c]"),
        format!("[2026-01-01T10:00:00Z] ../../DGX_H100-8_GPUs-Post-Merge-2/{id} SKIPPED [ 50%]"),
        format!("full:sm90/{id} SKIP (https://nvbugs/1)"),
        format!("  - {id} TIMEOUT (90) # slow"),
        format!("'{DEFS}/{id}'"),
        "test_disaggregated.py::test_disaggregated_overlap[pp4]".into(),
        "test_disaggregated_overlap[pp4]".into(),
        format!("{DEFS}/disaggregated/test_configs/disagg_config_overlap_pp4.yaml"),
        "disagg_config_overlap_pp4".into(),
        "DGX_H100-8_GPUs-PyTorch-Post-Merge-1/test_disaggregated_overlap[pp4] FAILED".into(),
        "pp4".into(),
    ] {
        let run = show(&folder, &line).says(&format!("node ID {id}\n")).omits("elsewhere");
        let expected = format!("waived for https://nvbugs/1000001 at {WAIVES}:1");
        assert_eq!(verdict(&run, "l0_dgx_h100.yml:34"), expected, "{line}");
    }
}

#[test]
fn the_prefix_says_which_stage_is_meant() {
    let folder = Folder::with_checkout();
    let ask = |stage: &str| show(&folder, &format!("{stage}{FILE}::{OPEN_STRESS}"));
    let (block, qa) = ("l0_dgx_b200.yml:17", "llm_function_stress.txt:3");
    assert!(verdict(&ask(""), block).starts_with("waived on DGX_B200 for"));
    assert!(verdict(&ask(""), qa).starts_with("runs, unless"));
    assert_eq!(verdict(&ask("B200-4_GPUs-PyTorch-Post-Merge-1/"), block), "runs");
    assert!(verdict(&ask("H100/"), qa).starts_with("skipped by skip_pre_blackwell at "));
    for stage in ["DGX_B200-4_GPUs-PyTorch-1", "DGX_B200-8_GPUs-Post-Merge-1", "A10-Post-Merge-1"] {
        ask(&format!("{stage}/")).says(&format!("{stage}: no list gives it the test"));
    }
}

#[test]
fn the_verdicts_on_marks_are_those_of_pytest() {
    let folder = Folder::with_checkout();
    let observed = folder.observe("4 H100 9.0");
    let is_decided = |id: &&String| !id.starts_with("perf/") && !id.contains("test_parallel");
    let ids: Vec<_> = observed.keys().filter(is_decided).collect();
    let lines: String = ids.iter().map(|id| format!("  - {id}\n")).collect();
    let start = folder.read(H100).split_inclusive("tests:\n").next().unwrap().to_owned();
    folder.write(H100, start + &lines).write(WAIVES, "");
    for id in ids {
        let said = verdict(&show(&folder, id), "l0_dgx_h100.yml:");
        assert_eq!(said.starts_with("skipped by"), observed[id].is_skipped, "{id}: {said}");
    }
}

#[test]
fn the_command_runs_the_test_from_any_folder() {
    let folder = Folder::with_checkout();
    folder.write(
        &format!("{DEFS}/test_odd.py"),
        "import pytest\n@pytest.mark.parametrize('x', [\"it's $a b\", 2])\ndef test_a(x): ...\n",
    );
    folder.write("specs/a.tcc", "project { }\n");
    let here = folder.path("tests/scripts");
    let id = "test_odd.py::test_a[it's $a b]";
    let run = Run::of(folder.command(TCC).current_dir(&here).args(["show", id])).succeeds();
    let run = run.says("no list names it");
    let command = run.stdout.lines().find_map(|it| it.trim().strip_prefix("command")).unwrap();
    let script = format!("pytest() {{ \"$0\" -m pytest \"$@\"; }}; {command}");
    let mut shell = folder.command("sh");
    Run::of(shell.current_dir(&here).args(["-c", &script]).arg(python())).says("1 passed");
}

#[test]
fn a_function_gives_its_cases() {
    let folder = Folder::with_checkout();
    let function = format!("{FILE}::test_disaggregated_overlap");
    assert_eq!(show(&folder, &function).stdout, format!("{function}[pp1]\n{function}[pp4]\n"));
    folder.tcc(&format!("show {function}[pp2]")).exits(2).says(&format!("`tcc show {function}`"));
    folder.tcc(&format!("show {function}s")).exits(2).says(&format!("did you mean `{function}`"));
    show(&folder, "perf/test_perf_sanity.py::test_e2e").says("Only pytest can tell");
}

#[test]
fn an_id_that_only_lines_name_is_shown() {
    let folder = Folder::with_checkout();
    folder.append(WAIVES, &format!("{FILE}::test_gone SKIP (https://nvbugs/5)\n"));
    folder.append(H100, "  - unittest/x -k \"a b\"\n  - d/t.py::t SKIP (soon)\n");
    show(&folder, &format!("{FILE}::test_gone")).says("nvbugs/5").says("has no such test");
    show(&folder, "A10-1/test_unittests.py::test_unittests_v2[unittest/x -k \"a b\"]")
        .says("l0_dgx_h100.yml:36");
    show(&folder, "unittest/x -k \"a b\" TIMEOUT (5)").says("l0_dgx_h100.yml:36");
    show(&folder, "d/t.py::t").says("skipped by its own line, for soon");
}

#[test]
fn a_test_of_specs_has_its_built_and_hand_written_lines() {
    let folder = project();
    show(&folder, "a").says("qa/n.txt, after `tcc build`");
    folder.tcc("build").succeeds();
    let line =
        folder.read("generated/test_lists/qa/n.txt").lines().position(|it| it == "d/t.py::t[a]");
    folder.write("specs/waives.txt", "full:DGX_H100/d/t.py::t[a] SKIP (https://nvbugs/77)\n").write(
        "generated/test_lists/test-db/l0_dgx_h100.yml",
        "version: 0.0.1\nl0_dgx_h100:\n- condition: {wildcards: {gpu: ['*h100*']}}\n  tests:\n  - d/t.py::t[a]\n",
    );
    let run = show(&folder, "DGX_H100-4_GPUs-PyTorch-1/d/t.py::t[a]")
        .says(&format!("qa/n.txt:{}", line.unwrap() + 1))
        .says("pytest 'd/t.py::t[a]'");
    assert_eq!(
        verdict(&run, "l0_dgx_h100.yml:5"),
        "waived on DGX_H100 for https://nvbugs/77 at specs/waives.txt:1"
    );
}

#[test]
fn errors_elsewhere_do_not_stop_looking_around() {
    let faults = [
        ("specs/waives.txt", "d/t.py::t[gone] SKIP (https://nvbugs/1)\n"),
        ("specs/other.tcc", "test b: s { workers.max_bach_size = 1 }\n"),
    ];
    for (file, text) in faults {
        let folder = project();
        folder.write(file, text);
        folder.tcc("show a").exits(1).says("t[a]").says("the specs have 1 error");
        folder.tcc("list --name a").exits(1).says("1 of ");
        assert_eq!(folder.tcc("list --format json").exits(1).json()["tests"][0]["name"], "a");
    }
}

#[test]
fn a_case_goes_by_its_own_name() {
    let folder = Folder::with_checkout();
    for name in ["open_stress", "[input8k-output1k-conc512-open_stress]"] {
        show(&folder, name).says(&format!("node ID {FILE}::{OPEN_STRESS}\n"));
    }
    folder.tcc("show conc512").exits(2).says("several tests have a `conc512`").says(OPEN_STRESS);
    folder.tcc("show pen_stress").exits(2).says("there is no test `pen_stress`");

    let folder = stand_in();
    show(&folder, "lite_mtp")
        .says(&format!("node ID {FILE}::test_disaggregated_lite_mtp[Lite-fp8]"));
    folder.tcc("show test_drafters[prad]").exits(2).says("::TestTiny::test_drafters[pard]`?");
    folder.tcc("show TestHybird").exits(2).says("did you mean `TestHybrid`?");
}

#[test]
fn a_class_or_a_file_gives_its_functions() {
    let folder = stand_in();
    let class = "accuracy/test_disaggregated_serving.py::TestTiny";
    let shown = show(&folder, class).stdout;
    insta::assert_snapshot!("class", shown);
    assert_eq!(show(&folder, "test_disaggregated_serving.py::TestTiny").stdout, shown);
    folder.tcc("show TestTiny").exits(2).says("several files have a `TestTiny`").says(class);
    show(&folder, "TestHybrid").says("accuracy/test_llm_api.py::TestHybrid::test_nvfp4 ");
    show(&folder, "accuracy/test_llm_api.py").says("::TestHybrid::").says("::TestTiny::");
}

#[test]
fn a_launch_is_told_in_short() {
    let folder = stand_in();
    let shown = show(&folder, "DGX_H100-4_GPUs-PyTorch-1/test_auto_dtype[False-UCX]").stdout;
    insta::assert_snapshot!("launch", shown);
}

#[test]
fn a_unit_test_has_the_lines_of_its_folder() {
    let folder = Folder::with_checkout();
    folder.append(H100, "  - unittest/x -m gpu\n");
    show(&folder, "unittest/x/test_y.py::test_a")
        .says("as part of unittest/x -m gpu")
        .omits("no list names it");
}

//! What stops a case, and what does not.

use serde_json::json;

use super::{DGX_B200, ID, PYTHON, WAIVES, diff, listed, loses_coverage};
use crate::support::{Folder, PRELUDE};

#[test]
fn a_waiver_stops_a_test_only_under_the_prefix_of_its_stage() {
    for (scope, stops) in
        [("B200", false), ("B200_PCIe", false), ("DGX_B200", true), ("sm100", true)]
    {
        let folder = listed("", ID, "");
        let waived = folder.tcc(&format!("waive {ID} --on {scope} --bug 1")).succeeds();
        assert_eq!(waived.stdout.contains("write `full:DGX_B200/`"), !stops, "{scope}");
        assert_eq!(loses_coverage(&folder), stops, "{scope}");
        assert_eq!(folder.tcc(&format!("show {ID}")).stdout.contains("  runs\n"), !stops);
        assert_eq!(folder.findings(".") == ["warning waiver_misses_platform"], !stops);
    }
}

#[test]
fn a_file_that_names_only_the_gpu_serves_each_platform_that_has_it() {
    let folder = listed("", ID, "");
    folder.edit(DGX_B200, "l0_dgx_b200", "l0_b200");
    folder.git(&format!("mv {DGX_B200} test_lists/test-db/l0_b200.yml"));
    folder.commit().tcc(&format!("waive {ID} --on DGX_B200 --bug 1")).says("not cover `B200_PCIe`");
    folder.tcc(&format!("show {ID}")).says("runs, unless waived on DGX_B200");
    assert!(!loses_coverage(&folder));
    folder.tcc(&format!("waive {ID} --on B200_PCIe --bug 1")).succeeds();
    assert!(loses_coverage(&folder));
}

#[test]
fn an_unwaived_test_that_is_still_skipped_does_not_run() {
    for (mark, line, why) in [
        ("@pytest.mark.skip(reason='later')", ID.to_owned(), "skipped by skip"),
        ("@pytest.mark.skip_less_device(8)", ID.to_owned(), "skipped by skip_less_device(8)"),
        ("", format!("{ID} SKIP (later)"), "skipped by its own line"),
        ("", format!("full:H100/{ID}"), "its line is only for H100"),
    ] {
        let folder = listed(mark, &line, &format!("{ID} SKIP (https://nvbugs/1)\n"));
        folder
            .tcc(&format!("unwaive {ID}"))
            .succeeds()
            .says(why)
            .says("no pre-merge stage runs it");
        folder.tcc("diff . --base HEAD").says(why).says("no pre-merge stage runs it");
        assert_eq!(diff(&folder)["waivers_removed"][0]["runs_pre_merge"], false);
    }
}

#[test]
fn a_line_that_is_left_skipped_or_without_a_test_is_lost_coverage() {
    for new in [
        "@pytest.mark.skip(reason='later')\ndef test_a()",
        "@pytest.mark.parametrize('x', [1, 2])\ndef test_a(x)",
        "def test_b()",
    ] {
        let folder = listed("", ID, "");
        folder.edit(PYTHON, "def test_a()", new);
        assert_eq!(diff(&folder)["coverage_lost"][0]["value"], ID, "{new}");
    }
}

#[test]
fn a_test_under_xfail_runs() {
    let folder = listed("", ID, &format!("{ID} SKIP (https://nvbugs/1)\n"));
    folder.edit(WAIVES, "SKIP", "XFAIL");
    folder
        .tcc("diff . --base HEAD")
        .says(&format!("{ID} XFAIL on all"))
        .says("a pre-merge stage runs it");
    folder
        .tcc(&format!("show {ID}"))
        .says("  runs\n")
        .says("expected to fail for https://nvbugs/1");
    folder.tcc(&format!("waive {ID} --bug 2")).says("still runs").says("added 0 waivers");
    assert!(loses_coverage(folder.commit().edit(WAIVES, "XFAIL", "SKIP")));
}

#[test]
fn gpu_hours_go_by_the_timeout_that_pytest_applies() {
    let hours = |python: &str, waivers: &str| {
        let folder = Folder::with_spec(
            "project { lists_dir = '../test_lists' }\nlist qa { file = 'qa/n.txt' }",
        );
        folder.write(PYTHON, format!("import pytest\n{python}\ndef test_a(): ...\n")).commit();
        let test = format!(
            "\ntest a {{ use base, node_id = '{ID}', lists = [qa], timeout_minutes = 30 }}"
        );
        folder.append("specs/main.tcc", &test).write("specs/waives.txt", waivers);
        folder.tcc("diff --base HEAD --format json").succeeds().json()["gpu_hours"][0]["new"]
            .clone()
    };
    assert_eq!(hours("", ""), 1.0);
    assert_eq!(hours("@pytest.mark.timeout(10800)", ""), 6.0);
    assert_eq!(hours("pytestmark = pytest.mark.timeout(10800)", ""), 1.0);
    assert_eq!(hours("", &format!("{ID} XFAIL (r)\n")), 1.0);
    assert_eq!(hours("", &format!("{ID} SKIP (r)\n")), json!(null));
}

#[test]
fn the_timeout_of_a_function_holds_for_the_cases_of_a_suite() {
    let folder = Folder::with_spec(
        "project { lists_dir = '../test_lists' }
         list qa { file = 'qa/n.txt' }
         suite s { use base, function = 'test_x.py::test_a', lists = [qa] }
         test a: s { }\n",
    );
    let python = "import disagg_params, pytest\n@pytest.mark.timeout(10800)\n@disagg_params.s\ndef test_a(test_config): ...\n";
    folder.write(PYTHON, python).commit().append("specs/main.tcc", "test b: s { }\n");
    folder.tcc("diff --base HEAD").says("qa: 6 -> 12");
}

#[test]
fn a_large_product_of_parameters_is_not_written_out() {
    let axes: String =
        (0..8).map(|n| format!("@pytest.mark.parametrize('x{n}', range(10))\n")).collect();
    let id = format!("{ID}[1-1-1-1-1-1-1-1]");
    let folder = listed(axes.trim_end(), &id, "");
    folder.edit(PYTHON, "test_a()", "test_a(x0, x1, x2, x3, x4, x5, x6, x7)").commit();
    folder.edit(PYTHON, "def ", "@pytest.mark.skip\ndef ");
    assert_eq!(diff(&folder)["tests"][0]["tests"], json!([id]));
    folder.tcc(&format!("show {ID}")).succeeds().says(&id).says("all 100000000 of");
}

#[test]
fn two_projects_with_one_node_id_keep_their_own_marks() {
    let folder = Folder::new();
    for (project, gpus) in [("large", 8), ("small", 2)] {
        let spec = format!(
            "{PRELUDE}list ci {{ file = 'l0.yml', gpu_count = {gpus} }}
             test a {{ use base, node_id = '{ID}', lists = [ci], workers.tp = {} }}",
            gpus / 2
        );
        folder.write(&format!("{project}/specs/main.tcc"), spec);
    }
    assert_eq!(folder.findings("."), [""; 0]);
}

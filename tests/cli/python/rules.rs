//! The rules that hold lists, configs and specs against the Python.

use serde_json::json;

use super::{LIST, MODULE, checkout};
use crate::support::Folder;
use crate::support::editor::Editor;
use crate::support::pytest::DEFS;

const CONFIG: &str = "defs/test_configs/a.yaml";
const CASES: &str = "
@pytest.mark.parametrize('tp', [2, 4], ids=lambda tp: f'tp{tp}')
def test_sizes(tp): ...
def test_plain(): ...
class TestFoo:
    def test_method(self): ...
";

fn config(each: u32) -> String {
    let role = format!("{{tensor_parallel_size: {each}}}");
    format!(
        "cache_transceiver_config: {{backend: NIXL}}\ncontext_servers: {role}\ngeneration_servers: {role}\n"
    )
}

/// A test of `a.yaml`, whose two workers have four GPUs each.
fn launching(decorators: &str, arguments: &str) -> Folder {
    let module = format!(
        "config_map = {{'a': 'test_configs/a.yaml'}}\n{decorators}\ndef test_a():\n    run_disaggregated_test('a'{arguments})\n"
    );
    let folder = checkout(&module, &["test_x.py::test_a"]);
    folder.write(CONFIG, config(4));
    folder
}

fn block(gpu: &str, count: u32, id: &str) -> String {
    format!(
        "version: 0.0.1\nl0:\n- condition:\n    ranges: {{system_gpu_count: {{gte: {count}, lte: {count}}}}}\n    \
         wildcards: {{gpu: ['*{gpu}*']}}\n  tests:\n  - {id}\n"
    )
}

#[test]
fn a_line_that_names_no_test_is_told_the_nearest() {
    for (line, said) in [
        ("test_y.py::test_plain", "did you mean `test_x.py`?"),
        ("moved/test_x.py::test_plain", "did you mean `test_x.py`?"),
        ("test_x.py::test_plian", "did you mean `test_plain`?"),
        ("test_x.py::test_method", "did you mean `TestFoo::test_method`?"),
        ("test_x.py::TestFoo", "not a class"),
        ("test_x.py::test_sizes", "it has [tp2] and [tp4]"),
        ("test_x.py::test_sizes[tp44]", "did you mean `test_x.py::test_sizes[tp4]`?"),
        ("test_x.py::test_plain[tp4]", "remove the brackets"),
    ] {
        let folder = checkout(CASES, &[line]);
        folder.tcc("check .").exits(1).says("error[unknown_test]").says(said).says("1 error");
    }
}

#[test]
fn lines_that_the_harness_makes_tests_of_or_a_sparse_checkout_hides_are_no_errors() {
    let lines = [
        "unittest/a/test_b.py::test_c",
        "perf/test_perf.py::test_perf[x]",
        "other/test_far.py::test_a",
    ];
    assert_eq!(checkout(CASES, &lines).findings("."), ["warning unknown_test"]);
}

#[test]
fn a_waiver_of_no_test_is_one_error_with_or_without_all_lists() {
    let folder = checkout(CASES, &["test_x.py::test_plain"]);
    folder.write("test_lists/waives.txt", "test_x.py::test_gone SKIP (https://nvbugs/1)\n");
    assert_eq!(folder.findings("test_lists/waives.txt"), ["error unknown_test"]);
    assert_eq!(folder.findings("."), ["error waiver_stale"]);
}

#[test]
fn a_changed_module_alone_is_held_to_its_lists_and_configs() {
    let folder = launching("@pytest.mark.skip_less_device(4)", "");
    folder
        .append(LIST, "test_x.py::test_gone\ntest_other.py::test_a\n")
        .append(CONFIG, "bogus_key: 1\n");
    let mut found = folder.findings(&format!("{MODULE} --ignore-unknown"));
    found.sort();
    assert_eq!(found, ["error unknown_test", "warning gpu_mark_mismatch"]);
}

#[test]
fn the_tests_may_be_anywhere() {
    let folder = Folder::new();
    folder.write("py/test_x.py", "def test_a(): ...\n").write("list.txt", "test_x.py::test_b\n");
    assert_eq!(folder.findings("."), [""; 0]);
    assert_eq!(folder.findings(". --tests-dir py"), ["error unknown_test"]);
    folder.tcc("check py/test_x.py").succeeds().says("give `--tests-dir`");
    folder.tcc("check . --tests-dir list.txt").exits(2).says("is no folder");
}

#[test]
fn a_mark_is_held_to_the_workers() {
    let (error, warning) = (&["error gpu_mark_mismatch"][..], &["warning gpu_mark_mismatch"][..]);
    for (decorators, arguments, expected) in [
        ("@pytest.mark.skip_less_device(8)", "", &[][..]),
        ("@pytest.mark.skip_less_device(4)", "", warning),
        ("@pytest.mark.skip_less_device(16)", "", warning),
        ("@pytest.mark.skip_less_device(2)", "", error),
        ("", "", error),
        ("@pytest.mark.skip_less_device(2)\n@pytest.mark.skip_less_device(8)", "", &[]),
        ("pytestmark = pytest.mark.skip_less_device(8)", "", &[]),
        ("@pytest.mark.skip_less_mpi_world_size(8)", "", &[]),
        ("@pytest.mark.skip_less_device(4)", ", share_gpu=True", &[]),
        ("@pytest.mark.skip_less_device(4)", ", config_overrides={'max_seq_len': 9}", &[]),
        ("@pytest.mark.skip_less_device(2)", ", config_overrides={'max_seq_len': 9}", warning),
        ("@pytest.mark.skip_less_device(2)", ", config_overrides=unknown()", &[]),
        ("@pytest.mark.skip_less_device(4)  # tcc: allow gpu_mark_mismatch they share", "", &[]),
    ] {
        assert_eq!(
            launching(decorators, arguments).findings("."),
            expected,
            "{decorators}{arguments}"
        );
    }
    let sharing = launching("", "");
    assert_eq!(sharing.write(CONFIG, config(1)).findings("."), [""; 0]);
}

#[test]
fn a_mark_is_held_to_the_stages_that_list_its_test() {
    let folder = launching(
        "from defs.conftest import skip_no_hopper\n@skip_no_hopper\n@pytest.mark.skip_less_device(8)",
        "",
    );
    let on = |gpu, count| {
        folder
            .write("test_lists/test-db/l0.yml", block(gpu, count, "test_x.py::test_a"))
            .tcc("check .")
    };
    on("h100", 8).succeeds().says("no findings");
    on("h100", 4).exits(1).says("needs 8 GPUs").says("defs/test_x.py:5").says("1 error");
    on("b200", 8).exits(1).says("skip_no_hopper skips").says("defs/test_x.py:4").says("1 error");
}

#[test]
fn slips_in_the_stand_in_checkout_are_each_one_finding() {
    let module = format!("{DEFS}/disaggregated/test_disaggregated.py");
    for (old, new, finding) in [
        ("disagg_config_overlap.yaml", "disagg_config_overlapp.yaml", "error config_missing"),
        ("\"overlap\" if", "\"overlapp\" if", "error config_missing"),
        ("@skip_pre_hopper", "@skip_pre_hooper", "error unbound_mark"),
        ("@skip_pre_hopper", "@pytest.mark.skip_pre_hopper", "warning unbound_mark"),
        ("skip_less_device(", "skip_less_devices(", "warning unbound_mark"),
        (
            "def test_disaggregated_stress_test(",
            "def test_disaggregated_stress_test((",
            "error unreadable_python",
        ),
    ] {
        let folder = Folder::with_checkout();
        folder.write(&module, folder.read(&module).replacen(old, new, 1));
        assert_eq!(folder.findings(". --allow gpu_mark_mismatch"), [finding], "{new}");
    }
}

#[test]
fn every_key_of_a_body_is_checked_and_only_what_surely_runs_is_counted() {
    const IN_SIGHT: &str =
        "def run_disaggregated_test(root, test_desc): start(config_map[test_desc])\n";
    let missing = &["error config_missing"][..];
    for runner in ["", IN_SIGHT] {
        for (gpus, body, expected) in [
            (8, "RUN('examples/x', 'a')", &[][..]),
            (8, "RUN(root, 'a'); RUN(root, 'b')", missing),
            (8, "for key in ['a', 'b']: RUN(root, key)", missing),
            (8, "if unknown(): RUN(root, 'b')", missing),
            (8, "monkeypatch.setitem(config_map, 'b', 'b.yaml'); RUN(root, 'b')", &[]),
            (4, "if unknown(): RUN(root, 'a')", &[]),
            (16, "RUN(root, 'a'); RUN(root, unknown())", &[]),
            (16, "RUN(root, 'a')", &["warning gpu_mark_mismatch"]),
            (0, "yaml.safe_load(open(config_map['a']))", &[]),
        ] {
            let mark = if gpus > 0 {
                format!("@pytest.mark.skip_less_device({gpus})")
            } else {
                String::new()
            };
            let body = body.replace("RUN", "run_disaggregated_test");
            let module = format!(
                "config_map = {{'a': 'test_configs/a.yaml'}}\n{runner}{mark}\ndef test_a(monkeypatch):\n    {body}\n"
            );
            let folder = checkout(&module, &["test_x.py::test_a"]);
            assert_eq!(folder.write(CONFIG, config(4)).findings("."), expected, "{module}");
        }
    }
}

#[test]
fn a_name_that_stops_the_import_is_an_error() {
    for (module, said) in [
        (
            "from conftest import skip_pre_hoper\n@skip_pre_hoper",
            "conftest has no `skip_pre_hoper`",
        ),
        ("@pytest.mark.timeout(TIMEOUT)", "nothing binds `TIMEOUT`"),
        ("@slow\ndef test_b(): ...\nslow = pytest.mark.slow", "nothing binds `slow`"),
    ] {
        let folder = checkout(&format!("{module}\ndef test_a(): ...\n"), &["test_x.py::test_a"]);
        folder.write(
            "defs/conftest.py",
            "import pytest\nskip_pre_hopper = pytest.mark.skipif(False, reason='')\n",
        );
        folder.pytest("defs", None, &["--collect-only"]).exits(2);
        folder.tcc("check .").exits(1).says("error[unbound_mark]").says(said).says("1 error");
    }
}

#[test]
fn the_config_map_may_be_in_another_module() {
    let module = "from runners import run_disagg\n@pytest.mark.skip_less_device(4)\ndef test_a(): run_disagg('a')\ndef test_b(): run_disagg('b')\n";
    let folder = checkout(module, &["test_x.py::test_a"]);
    folder.write(CONFIG, config(4)).write(
        "defs/runners.py",
        "from pathlib import Path\nCONFIG_MAP = {'a': Path(__file__).parent / 'test_configs' / 'a.yaml'}\n\
         def run_disagg(key): start(CONFIG_MAP[key])\n",
    );
    assert_eq!(folder.findings("."), ["warning gpu_mark_mismatch", "error config_missing"]);
}

#[test]
fn a_rule_sees_the_model_that_the_python_gives() {
    let findings = |in_config: &str, in_python: &str| {
        let folder =
            launching("@pytest.mark.skip_less_device(8)", &format!(", model_path='{in_python}'"));
        folder.append(CONFIG, &format!("model: {in_config}\nmoe_config: {{backend: DEEPGEMM}}\n"));
        folder.findings(". --release 1.3")
    };
    assert_eq!(findings("Foo-FP8", "Foo-NVFP4"), ["warning moe_backend_unsupported"]);
    assert_eq!(findings("Foo-NVFP4", "Foo-FP8"), [""; 0]);
}

/// A project that builds into the checkout, with one test of these statements.
fn with_spec(module: &str, suite: &str, test: &str) -> Folder {
    let folder = checkout(module, &[""]);
    folder.write(
        "specs/main.tcc",
        format!(
            "project {{ lists_dir = \"../test_lists\", configs_dir = \"../defs/test_configs\", params_file = \"../defs/disagg_params.py\" }}\n\
             model m {{ path = \"M\" }}\nlist qa {{ file = \"qa/all.txt\" }}\n{suite}\n\
             test a{test}\n  model = m, lists = [qa], workers.cache_transceiver_config.backend = \"NIXL\"\n}}\n"
        ),
    );
    folder
}

#[test]
fn a_spec_is_warned_of_a_function_that_is_not_there_and_still_builds() {
    let by_id = with_spec("def test_a(): ...", "", " { node_id = \"test_x.py::test_b\"");
    by_id
        .tcc("build specs")
        .succeeds()
        .says("warning[unknown_test]")
        .says("did you mean `test_a`?");
    let by_suite =
        with_spec("def test_a(): ...", "suite s { function = \"test_x.py::test_b\" }", ": s {");
    by_suite
        .tcc("build specs")
        .succeeds()
        .says("function = \"test_x.py::test_b\"")
        .says("1 warning");
}

#[test]
fn a_setting_that_does_not_reach_its_function_is_a_warning() {
    let plain = |module: &str, setting: &str| {
        with_spec(module, "", &format!(" {{ node_id = \"test_x.py::test_a\", {setting}"))
    };
    let of_suite = |decorator: &str, body: &str, setting: &str| {
        let module = format!(
            "import disagg_params\n{decorator}\n@disagg_params.s\ndef test_a(test_config): {body}\n"
        );
        with_spec(
            &module,
            "suite s { function = \"test_x.py::test_a\" }",
            &format!(": s {{ {setting}"),
        )
    };
    let (env, mark, timeout) =
        ("env.A = \"1\"", "marks.skip_less_host_memory = 9", "timeout_minutes = 5");
    let takes_env =
        "import disagg_params\ndef test_a(): run(env=disagg_params.CASES['a'].environment({}))";
    for (number, (folder, is_warned)) in [
        (plain("def test_a(): ...", env), true),
        (plain(takes_env, env), false),
        (plain("def test_a(): ...", mark), true),
        (plain("@pytest.mark.skip_less_host_memory(9)\ndef test_a(): ...", mark), false),
        (plain("def test_a(): ...", timeout), false),
        (plain("@pytest.mark.timeout(60)\ndef test_a(): ...", timeout), true),
        (of_suite("", "...", env), true),
        (of_suite("", "test_config.environment({})", env), false),
        (
            of_suite(
                "@pytest.fixture(autouse=True)\ndef env(test_config): test_config.environment({})",
                "...",
                env,
            ),
            false,
        ),
        (of_suite("", "elsewhere(test_config)", env), false),
        (of_suite("", "...", mark), false),
        (of_suite("", "...", timeout), false),
        (of_suite("@pytest.mark.timeout(60)", "...", timeout), true),
    ]
    .into_iter()
    .enumerate()
    {
        folder.tcc("build specs").succeeds();
        let expected = &["warning setting_not_applied"][..is_warned.into()];
        assert_eq!(folder.findings("."), expected, "row {number}");
    }
}

#[test]
fn faults_of_the_python_fail_a_check_and_never_a_build() {
    let module = "@skip_pre_hopper\n@pytest.mark.skip_less_device(8)\ndef test_a(): ...\n";
    let folder = with_spec(
        module,
        "list four { file = \"test-db/l0.yml\", gpu = \"B200\", gpu_count = 4 }",
        " { node_id = \"test_x.py::test_a\"",
    );
    folder
        .edit("specs/main.tcc", "[qa]", "[four]")
        .write(LIST, "test_x.py::test_gone\n")
        .write("specs/waives.txt", "test_x.py::test_gone SKIP (https://nvbugs/1)\n");
    folder.tcc("build specs").succeeds().says("warning[list_would_skip]");
    folder.tcc("check .").exits(1).says("error[unbound_mark]").says("error[unknown_test]");
}

#[test]
fn in_the_editor_a_line_leads_to_its_function_and_config() {
    let folder = launching("@pytest.mark.skip_less_device(8)", "");
    let mut editor = Editor::new(&folder, LIST);
    let places = editor.type_text("# note\ntest_x.py::te‸st_a TIMEOUT (5)\n").ask("definition");
    let places: Vec<_> = places.as_array().unwrap().iter().collect();
    assert!(
        places[0]["uri"].as_str().unwrap().ends_with(MODULE)
            && places[1]["uri"].as_str().unwrap().ends_with(CONFIG)
    );
    assert_eq!(places[0]["range"]["start"], json!({ "line": 3, "character": 4 }));
    assert_eq!(editor.type_text("# no‸te\ntest_x.py::test_b\n").ask("definition"), json!(null));
    assert_eq!(editor.diagnostics()[0]["code"], "unknown_test");
}

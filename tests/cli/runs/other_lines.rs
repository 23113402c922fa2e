//! The lines whose tests the harness makes from files: unit tests and perf-sanity.

use super::{CLEAN, LISTS, pre_merge_on, write_block};
use crate::support::Folder;

fn listing(folder: &Folder, line: &str) -> Vec<String> {
    let list = format!("{LISTS}/qa/core.txt");
    folder.write("tests/integration/defs/__init__.py", "").write(&list, format!("{line}\n"));
    let found = folder.findings(".");
    assert_eq!(folder.findings(&list), found, "the list alone, with {line}");
    found
}

#[test]
fn a_unit_test_line_is_an_argument_of_pytest() {
    let folder = Folder::new();
    assert_eq!(listing(&folder, "unittest/api/test_a.py::test_b"), CLEAN, "without the folder");
    let source = "import pytest\n\nclass TestA:\n    @pytest.mark.parametrize('n', [1])\n    def test_b(self, n): ...\n";
    folder.write("tests/unittest/api/test_a.py", source);
    for sound in [
        "",
        " -k \"a and b\"",
        "/test_a.py",
        "/test_a.py::TestA",
        "/test_a.py::TestA::test_b",
        "/test_a.py::TestA::test_b[1] -m slow",
    ] {
        assert_eq!(listing(&folder, &format!("unittest/api{sound}")), CLEAN, "{sound}");
    }
    for wrong in [
        "s -k a",
        "/test_b.py",
        "/test_a.py::TestB",
        "/test_a.py::TestA::test_c",
        "/test_a.py::TestA::test_b[2]",
    ] {
        assert_eq!(
            listing(&folder, &format!("unittest/api{wrong}")),
            ["error unknown_test"],
            "{wrong}"
        );
    }
}

const ID: &str = "perf/test_perf_sanity.py::test_e2e";

fn with_perf_files() -> Folder {
    let folder = Folder::new();
    let roles = "metadata: {model_name: foo}\nhardware: {gpus_per_node: 4, num_ctx_servers: 1, num_gen_servers: 1}\n\
        worker_config:\n  ctx: {tensor_parallel_size: 4, cache_transceiver_config: {backend: NIXL}}\n  \
        gen: {tensor_parallel_size: 4, cache_transceiver_config: {backend: NIXL}}\n";
    let servers = "hardware: {gpus_per_node: 8}\nserver_configs:\n\
        - {name: small, model_name: foo, client_configs: []}\n\
        - {name: wide, model_name: foo, tensor_parallel_size: 8, client_configs: []}\n";
    folder
        .write("tests/integration/defs/perf/_paths.py", "MODEL_PATH_DICT = {'foo': 'Acme/Foo'}\n")
        .write(
            "tests/integration/defs/perf/test_perf_sanity.py",
            "from ._paths import MODEL_PATH_DICT\ndef test_e2e(case): ...\n",
        )
        .write("tests/scripts/perf-sanity/disaggregated/two-roles.yaml", roles)
        .write("tests/scripts/perf/elsewhere.yaml", roles)
        .write("tests/scripts/perf-sanity/aggregated/servers.yaml", servers);
    folder
}

#[test]
fn a_perf_sanity_line_needs_its_file_its_server_and_its_model() {
    let folder = with_perf_files();
    for sound in [
        "disagg-e2e-two-roles",
        "disagg-e2e-elsewhere",
        "aggr-new_mode-two-roles",
        "aggr-servers",
        "aggr_upload-servers-wide",
    ] {
        assert_eq!(listing(&folder, &format!("{ID}[{sound}]")), CLEAN, "{sound}");
    }
    for wrong in ["disagg-e2e-two-role", "aggr-server", "aggr-servers-wider"] {
        assert_eq!(listing(&folder, &format!("{ID}[{wrong}]")), ["error unknown_test"], "{wrong}");
    }
    folder
        .tcc("check .")
        .says("did you mean `perf/test_perf_sanity.py::test_e2e[aggr-servers-wide]`");
    folder.edit("tests/integration/defs/perf/_paths.py", "'foo'", "'bar'");
    assert_eq!(
        listing(&folder, &format!("{ID}[aggr-servers-wide]")),
        ["warning model_key_unknown"]
    );
}

#[test]
fn a_perf_sanity_line_needs_the_gpus_of_what_its_mode_starts() {
    for (case, fits) in [
        ("aggr-ctx_only-two-roles", true),
        ("aggr-servers-small", true),
        ("disagg-e2e-two-roles", false),
        ("aggr-servers", false),
    ] {
        let folder = with_perf_files();
        write_block(&folder, "l0_perf_sanity", 4, &pre_merge_on("b200"), &format!("{ID}[{case}]"));
        assert_eq!(
            folder.findings("."),
            if fits { &[][..] } else { &["error stage_too_small"] },
            "{case}"
        );
    }
}

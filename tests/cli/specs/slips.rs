//! A newcomer's slips name their cure.

use super::CLEAN;
use crate::support::Folder;

const SUITE: &str = "suite s { function = \"d/t.py::t\", use base, params { requests = 1 } }\n";

#[test]
fn each_slip_is_one_finding_with_its_cure() {
    for (slip, cure) in [
        ("for n in [1, 2] { test a_{n}: s { } }", "\"a_{n}\""),
        ("for n in [1, 2] { test a_${n}: s { } }", "\"a_{n}\""),
        ("for n in [1, 2] { test f\"a_{n}\": s { } }", "`test \"a_{n}\"`"),
        ("for n in [1, 2] { test 'a_{n}': s { } }", "double quotes"),
        ("test a: s { params.requests = [2, 4] }", "params.requests = each"),
        ("test a: s { marks { skip_arm } }", "`NAME = true`"),
        ("test a: s { params.tp = 4 }", "`workers { }`"),
        (
            "test a: s { workers.moe_config.backend = [\"CUTLASS\", \"TRTLLM\"] }",
            "moe_config.backend = each",
        ),
        ("test a: s { requests = 5 }", "`params.requests`"),
        ("test a: s { workers.requests = 5 }", "`params.requests`"),
        ("test a: s { params.model_path = \"x\" }", "`model`"),
        ("test a: s { params.concurrency = 8 }", "`workload.concurrency`"),
        ("test a: s { marks = [\"skip_arm\"] }", "marks {"),
        ("test a: s { workers.tp = [2, 4] }", "for each in [2, 4]"),
    ] {
        let folder = Folder::with_spec(&[SUITE, slip].concat());
        let report = folder.tcc("check --format json --allow test_in_no_list").exits(1).json();
        let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report}") };
        assert!(finding["help"].as_str().is_some_and(|it| it.contains(cure)), "{slip}: {finding}");
    }
}

#[test]
fn a_list_that_is_not_there_is_compared_with_those_that_are() {
    let with_list = |file: &str| {
        let spec = format!("{SUITE}list l {{ file = \"{file}\" }}\ntest a: s {{ lists = [l] }}");
        let folder = Folder::with_spec(&spec);
        folder.write("generated/test_lists/qa/nightly_1.txt", "d/t.py::other\n");
        folder
    };
    for slip in ["qa/nigthly_1.txt", "nightly_1.txt", "qa/nightly_1.yml"] {
        with_list(slip).tcc("build").succeeds().says("did you mean `qa/nightly_1.txt`?");
    }
    for new in ["qa/nightly_1.txt", "qa/nightly_2.txt", "qa/weekly.txt"] {
        assert_eq!(with_list(new).findings(""), CLEAN, "{new}");
    }
}

//! Adoption keeps what each test does, as real pytest sees it.

use super::DISAGG;
use crate::support::pytest::DEFS;
use crate::support::{Folder, Run};

const MODULE: &str = "tests/integration/defs/disaggregated/test_x.py";
const OTHER: &str = "tests/integration/defs/disaggregated/test_y.py";

const SOURCE: &str = r#"import os
from dataclasses import asdict, dataclass

import pytest
from defs.conftest import skip_pre_hopper


# One case.
@dataclass
class Case:
    model_path: str
    test_desc: str
    requests: int
    seed: int = 7

    def __str__(self):
        return self.test_desc

    def label(self):
        return self.test_desc.upper()


def get_test_config(test_desc, example_dir, test_root):
    config_map = {"one": f"{test_root}/test_configs/one.yaml"}
    return config_map[test_desc]


HELPER


@pytest.mark.parametrize(
    "test_config",
    [pytest.param(Case("Acme/Foo-7B", "one", 100), marks=skip_pre_hopper)],
    ids=lambda case: case.test_desc,
)
def test_soak(test_config, request):
    get_test_config(test_config.test_desc, "", os.path.dirname(__file__))
    BODY
"#;

/// The module with a `helper` and a `body`, which must pass.
fn checkout(helper: &str, body: &str) -> Folder {
    let folder = Folder::new();
    folder.add_harness(DEFS).write(&format!("{DEFS}/disaggregated/test_configs/one.yaml"), DISAGG);
    folder.write(
        "tests/integration/test_lists/qa/n.txt",
        "disaggregated/test_x.py::test_soak[one]\n",
    );
    folder.write(MODULE, SOURCE.replace("HELPER", helper).replace("BODY", body));
    folder
}

/// Runs the three commands, and holds pytest to passing the same tests. Returns what the import said.
#[track_caller]
fn adopt(folder: &Folder) -> Run {
    let passed = || folder.passed(DEFS, Some("8 B200 10.0"));
    let before = passed();
    assert!(before.contains(&"disaggregated/test_x.py::test_soak[one]".into()));
    let import = format!("import {DEFS}/disaggregated --into specs --patch adopt.patch");
    let said = folder.commit().tcc(&import).succeeds();
    if folder.path("adopt.patch").exists() {
        folder.git("apply adopt.patch");
    }
    folder.tcc("build specs").succeeds();
    assert_eq!(passed(), before);
    said
}

#[test]
fn a_case_stays_if_its_function_needs_more_than_its_fields() {
    let helper = "def bump(case):\n    case.requests += 1";
    for (body, reason) in [
        ("assert list(asdict(test_config))[-1] == 'seed'", "test_x.py:39 hands it to code"),
        ("assert len(vars(test_config)) == 4", "hands it to code"),
        ("assert f'{test_config!r}'.startswith('Case(')", "hands it to code"),
        ("case = test_config; assert case.label() == 'ONE'", "hands it to code"),
        ("assert locals()['test_config'].label() == 'ONE'", "hands it to code"),
        ("bump(case=test_config)", "test_x.py:29 changes it"),
        ("assert request.getfixturevalue('test_config').label() == 'ONE'", "may ask pytest for it"),
    ] {
        adopt(&checkout(helper, body)).says(reason).omits("moved");
    }
}

#[test]
fn a_case_stays_if_it_would_print_otherwise() {
    let printed = "        return self.test_desc\n";
    for (old, new, text) in [
        (printed, "        return 'soak-' + self.test_desc\n", "soak-one"),
        ("def __str__", "def unused", "Case(model_path"),
    ] {
        let folder = checkout("", &format!("assert f'{{test_config}}.log'.startswith('{text}')"));
        adopt(folder.edit(MODULE, old, new)).says("its test prints it");
    }
}

#[test]
fn a_case_stays_if_code_outside_its_function_needs_its_class() {
    let fixture =
        "@pytest.fixture(autouse=True)\ndef label(test_config):\n    return test_config.label()\n";
    adopt(&checkout(fixture, "pass")).says("reads `label`, which is no field");
    let folder = checkout("", "pass");
    adopt(folder.append(&format!("{DEFS}/conftest.py"), fixture)).says("reads `label`");

    let call = "def test_again(request):\n    test_soak(Case('M', 'one', 1), request)";
    adopt(&checkout(call, "pass")).says("other code calls its function");

    let wrapper = "def labelled(test):\n    @__import__('functools').wraps(test)\n    \
        def run(**arguments):\n        return arguments['test_config'].label() and test(**arguments)\n    return run";
    let folder = checkout(wrapper, "pass");
    adopt(folder.edit(MODULE, "def test_soak", "@labelled\ndef test_soak")).omits("moved");
}

#[test]
fn a_case_keeps_the_values_that_its_class_gives_it() {
    let folder = checkout("", "assert test_config.requests == 200");
    let double = "    def __post_init__(self):\n        self.requests *= 2\n\n    def label";
    adopt(folder.edit(MODULE, "    def label", double));
}

#[test]
fn a_case_moves_with_the_fields_that_helpers_and_fixtures_read() {
    let helpers = "@pytest.fixture(autouse=True)\ndef seed(test_config):\n    assert test_config.seed == 7\n\n\n\
        def count(extra, case):\n    return f'{case}:{case.requests + extra}'";
    let folder = checkout(helpers, "assert count(1, test_config) == 'one:101'");
    adopt(&folder).says("moved 1 case");
    let text = folder.read(MODULE);
    let top = "import os\nfrom dataclasses import asdict\n\nimport disagg_params\nimport pytest\n\n\ndef get";
    assert!(text.starts_with(top), "{text}");
}

#[test]
fn what_another_module_takes_from_this_one_stays() {
    let test = "\n\n@skip_pre_hopper\ndef test_other():\n    assert Case\n";
    for other in [
        format!("from test_x import Case, skip_pre_hopper\n{test}"),
        format!("import test_x as x\n\nCase, skip_pre_hopper = x.Case, x.skip_pre_hopper\n{test}"),
    ] {
        let folder = checkout("", "pass");
        adopt(folder.write(OTHER, other)).says("moved 1 case");
    }
    let folder = checkout("CASES = [Case('Acme/Foo-7B', 'one', 100)]", "pass");
    folder.edit(
        MODULE,
        "[pytest.param(Case(\"Acme/Foo-7B\", \"one\", 100), marks=skip_pre_hopper)]",
        "CASES",
    );
    folder.write(
        OTHER,
        "from test_x import CASES\n\n\ndef test_other():\n    assert CASES[0].label()\n",
    );
    adopt(&folder).says("a list of its own");
}

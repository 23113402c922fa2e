//! A line that pytest collects is never `unknown_test`.

use std::collections::BTreeSet;

use crate::support::Folder;

const LIST: &str = "test_lists/qa/nightly.txt";

fn checkout(module: &str) -> Folder {
    let folder = Folder::new();
    folder.write("defs/test_x.py", format!("import pytest\n{module}\n"));
    folder
}

/// A checkout whose `test_a` has these arguments of `parametrize`, after `start`.
fn parametrized(start: &str, arguments: &str) -> Folder {
    checkout(&format!("{start}\n@pytest.mark.parametrize('x', {arguments})\ndef test_a(x): ..."))
}

/// Lists all that pytest collects and a case that `test_a` lacks. Returns whether tcc refuses that.
#[track_caller]
fn takes_all(folder: &Folder) -> bool {
    const WRONG: &str = "test_x.py::test_a[wrong]";
    let ids = folder.collected("defs");
    assert!(!ids.is_empty());
    let mut refused = folder.write(LIST, format!("{}\n{WRONG}\n", ids.join("\n"))).refused(LIST);
    let is_known = refused.remove(WRONG);
    assert_eq!(refused, BTreeSet::new());
    is_known
}

#[test]
fn an_imported_autouse_fixture_gives_ids() {
    let folder = checkout("from shared import backend\ndef test_a(): ...");
    folder.write(
        "defs/shared.py",
        "import pytest\n@pytest.fixture(params=['nixl', 'ucx'], autouse=True)\ndef backend(): ...\n",
    );
    assert!(takes_all(&folder));
}

#[test]
fn a_class_variable_is_no_field() {
    let start = "
import dataclasses, typing
@dataclasses.dataclass
class Case:
    kind: typing.ClassVar[str] = 'soak'
    name: str = 'none'";
    assert!(takes_all(&parametrized(start, "[Case('small')], ids=lambda it: it.name")));
}

#[test]
fn a_generator_is_lazy() {
    let start = "
def cases():
    row = {}
    for tp in 1, 2:
        row['tp'] = tp
        yield row";
    takes_all(&parametrized(start, "[row['tp'] for row in cases()]"));
}

#[test]
fn a_change_through_a_call_or_a_module_is_seen() {
    let start = "import functools\n@functools.cache\ndef sizes(): return [1]\nsizes().append(2)";
    takes_all(&parametrized(start, "sizes()"));
    let folder = parametrized("import shared\nshared.SIZES = [2]", "shared.SIZES");
    takes_all(folder.write("defs/shared.py", "SIZES = [1]\n"));
}

#[test]
fn a_with_block_may_stop_early() {
    let start = "
import contextlib
BACKENDS = ['ucx']
with contextlib.suppress(ImportError):
    import a_library_that_is_not_installed
    BACKENDS = ['nixl']";
    takes_all(&parametrized(start, "BACKENDS"));
}

#[test]
fn a_test_that_is_bound_by_reflection_may_exist() {
    takes_all(&checkout(
        "
import sys
for size in 'small', 'large':
    setattr(sys.modules[__name__], f'test_{size}', lambda: None)",
    ));
}

#[test]
fn special_methods_are_run_or_unknown() {
    let start = "
class Case:
    def __str__(self): return 'long'
    def __format__(self, spec): return 'short'";
    takes_all(&parametrized(start, "[Case()], ids=lambda it: f'{it}'"));
}

#[test]
fn a_test_that_pytest_passes_over_is_refused_with_the_reason() {
    for (start, reason) in [
        ("class TestA:\n    def __init__(self): ...", "`TestA`, as it has `__init__`"),
        ("class A:\n    def __init__(self): ...\nclass TestA(A):", "`TestA`, as it has `__init__`"),
        (
            "import dataclasses\n@dataclasses.dataclass\nclass TestA:",
            "`TestA`, as it has `__init__`",
        ),
        ("class TestA:\n    def __new__(cls): ...", "`TestA`, as it has `__new__`"),
        ("class TestA:\n    __test__ = False", "`TestA`, as it has `__test__ = False`"),
        ("__test__ = False\nclass TestA:", "`test_x.py`, as it has `__test__ = False`"),
    ] {
        let folder = checkout(&format!("{start}\n    def test_a(self): ..."));
        folder.pytest("defs", None, &["--collect-only"]).says("no tests collected");
        folder
            .write(LIST, "test_x.py::TestA::test_a\n")
            .tcc("check .")
            .exits(1)
            .says(&format!("error[unknown_test]: pytest collects no test from {reason}"));
    }
}

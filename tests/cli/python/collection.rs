//! tcc's node IDs against those that pytest collects.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::select;

use super::{LIST, checkout};
use crate::support::pytest::DEFS;
use crate::support::{Folder, samples};

/// Each ID with a letter added, and with its first part moved to its end.
fn near_misses(ids: &[String]) -> BTreeSet<String> {
    let variants = |id: &String| match id.strip_suffix(']').and_then(|it| it.split_once('[')) {
        None => vec![format!("{id}[x]")],
        Some((function, parts)) => {
            let turned =
                parts.split_once('-').map(|(first, rest)| format!("{function}[{rest}-{first}]"));
            [function.into(), format!("{function}[{parts}x]")].into_iter().chain(turned).collect()
        }
    };
    ids.iter().flat_map(variants).filter(|id| !ids.contains(id)).collect()
}

/// tcc takes every ID that pytest collects, and refuses the near misses of all but `unknown` functions.
#[track_caller]
fn agrees(folder: &Folder, defs: &str, list: &str, unknown: &[&str]) {
    let ids = folder.collected(defs);
    assert!(!ids.is_empty());
    let mut wrong = near_misses(&ids);
    folder.write(list, ids.iter().chain(&wrong).map(|id| format!("{id}\n")).collect::<String>());
    // A perf-sanity ID is held to the files, whatever its function does.
    let names_no_file = |id: &str| id.starts_with("perf/") && id.ends_with("x]");
    wrong.retain(|id| {
        names_no_file(id)
            || !unknown.contains(&id.split('[').next().unwrap().rsplit("::").next().unwrap())
    });
    assert_eq!(folder.refused(list), wrong);
}

#[test]
fn the_stand_in_checkout_has_the_ids_that_pytest_finds() {
    // The perf-sanity cases come from a listing of a folder.
    agrees(
        &Folder::with_checkout(),
        DEFS,
        "tests/integration/test_lists/qa/all.txt",
        &["test_e2e"],
    );
}

#[test]
fn the_stand_in_checkout_has_the_marks_and_models_that_pytest_finds() {
    let folder = Folder::with_checkout();
    let observed = folder.observe("8 B200 10.0");
    assert!(observed.values().filter(|test| !test.launches.is_empty()).count() > 10);
    for (id, test) in observed.iter().filter(|(id, _)| !id.starts_with("perf/")) {
        let shown = folder.tcc_with(&["show", id, "."]).succeeds();
        let mut seen = BTreeSet::new();
        let closest = test.marks.iter().filter(|mark| seen.insert(mark.split('(').next()));
        let models = test.launches.iter().map(|it| it.model.trim_start_matches("/models/"));
        closest.map(String::as_str).chain(models).fold(shown, |shown, fact| shown.says(fact));
    }
}

#[test]
fn fixtures_classes_and_imports_give_the_ids_that_pytest_finds() {
    let folder = checkout(
        r#"
import enum, functools, itertools, os
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from unittest import mock
from shared import SIZES, Base, twice
from more import *

class Quant(enum.Enum):
    FP8 = 1
    FP4 = 2

class Pair(NamedTuple):
    tp: int
    pp: int = 1

@dataclass
class Case:
    name: str
    sizes: list = field(default_factory=list)
    @property
    def label(self):
        return f"{self.name.upper()}_{len(self.sizes):02d}"

CASES = [Case("a"), replace(Case("b"), sizes=[1, 2])]
for tp, pp in itertools.product([1, 2], repeat=2):
    if tp * pp > 1:
        CASES.append(Case("tp%dpp%s" % (tp, pp)))

def timed(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return function(*arguments, **keywords)
    return wrapper

@pytest.fixture(params=["x", pytest.param("y", id="why")])
def local(wide):
    return None

@timed
@pytest.mark.parametrize("case", CASES, ids=lambda case: case.label)
def test_cases(case, local, tmp_path): ...

@pytest.mark.parametrize("wide", [7], indirect=True)
@pytest.mark.parametrize("tp,pp", [Pair(2), Pair(pp=4, tp=1)])
@pytest.mark.parametrize("quant", Quant)
def test_overridden(tp, pp, quant, local): ...

@twice
@mock.patch.dict(os.environ, {"A": "1"})
def test_decorated(times): ...

@pytest.mark.parametrize("empty", [])
def test_empty(empty): ...

@pytest.mark.parametrize("old", [1])
def test_replaced(old): ...
def test_replaced(): ...

@pytest.mark.parametrize("size", SIZES[1:] + [STARRED])
class TestChild(Base):
    @pytest.mark.parametrize("flag", [True, None])
    def test_own(self, flag, size, kind): ...

    class TestInner:
        @staticmethod
        def test_static(size, kind, wide): ...

CASES += [Case("late")]
"#,
        &[""],
    );
    folder
        .write("defs/more.py", "STARRED = 64\n")
        .write("defs/conftest.py", "import pytest\n@pytest.fixture(scope='session', params=[1, 2], ids=['one', 'two'])\ndef wide(): ...\n")
        .write(
            "defs/shared.py",
            "import pytest\nSIZES = [2 ** n for n in range(3)]\n\
             def twice(function):\n    return pytest.mark.parametrize('times', range(2))(function)\n\
             @pytest.mark.parametrize('kind', ['a', 'b'])\nclass Base:\n    def test_inherited(self, kind, size): ...\n",
        );
    agrees(&folder, "defs", LIST, &[]);
}

#[test]
fn what_only_running_could_tell_draws_no_finding() {
    let folder = checkout(
        r#"
import os, random, sys
from outside import mystery, Mixin

SHUFFLED, GROWN, ALIASED, FILLED, ONCE = ["a"], ["a"], ["a"], ["a"], zip("a", "b")
random.shuffle(SHUFFLED)
if sys.platform:
    GROWN.append("b")
    def test_conditional(): ...
other = ALIASED
mystery(other)

def fill():
    FILLED.append("b")
try:
    fill()
except ImportError:
    pass

@pytest.mark.parametrize("a", SHUFFLED)
def test_shuffled(a): ...
@pytest.mark.parametrize("a", GROWN)
def test_grown(a): ...
@pytest.mark.parametrize("a", ALIASED)
def test_aliased(a): ...
@pytest.mark.parametrize("a", FILLED)
def test_filled(a): ...
@pytest.mark.parametrize("a", [os.environ.get("A")])
def test_variable(a): ...
@pytest.mark.parametrize("a", ["x" * 101])
def test_long(a): ...
@mystery
def test_veiled(): ...
def test_plug_in(anyio_backend): ...
def test_hooked(by_hook): ...
def test_plain(): ...

def pytest_generate_tests(metafunc):
    if "by_hook" in metafunc.fixturenames:
        metafunc.parametrize("by_hook", [1])

@pytest.fixture
def by_hook(): ...

class TestMixed(Mixin):
    def test_own(self): ...
"#,
        &[
            "shuffled[z]",
            "grown[b]",
            "aliased[z]",
            "filled[b]",
            "variable[z]",
            "long[a0]",
            "veiled[z]",
            "plug_in[trio]",
            "hooked[1]",
            "conditional",
            "plain[z]",
        ]
        .map(|name| format!("test_x.py::test_{name}")),
    );
    folder.append(LIST, "test_x.py::TestMixed::test_own[z]\ntest_x.py::TestMixed::test_other\n");
    assert_eq!(folder.refused(LIST), ["test_x.py::test_plain[z]".to_owned()].into());
    folder.tcc("check .").says("11 test functions in 1 file; the IDs of 10 are unknown");
}

#[test]
fn cases_that_are_made_out_of_sight_are_not_taken_for_all() {
    let folder = checkout(
        r#"
from dataclasses import dataclass, field
from unittest import mock
from registry import CASES
import registers

KINDS = []
class Kind:
    def __init_subclass__(cls): KINDS.append(cls.__name__)
class Quick(Kind): ...

@dataclass
class Case:
    size: int = field(default=1, kw_only=True)
    name: str = "x"

@pytest.mark.parametrize("a", CASES)
def test_registered(a): ...
@pytest.mark.parametrize("a", KINDS)
def test_kinds(a): ...
@pytest.mark.parametrize("a", [Case("w")], ids=lambda it: it.name)
def test_keywords(a): ...
@mock.patch("os.getcwd")
def test_patched(cwd): ...

@pytest.fixture(params=[1])
def cwd(): ...

class Checks:
    __test__ = True
    def test_named(self): ...
"#,
        &[""],
    );
    folder
        .write("defs/registry.py", "CASES = ['a']\n")
        .write("defs/registers.py", "from registry import CASES\nCASES.append('b')\n")
        .write("defs/conftest.py", "pytest_plugins = ['plug_in']\n")
        .write(
            "defs/plug_in.py",
            "import pytest\n@pytest.fixture(autouse=True, params=['p'])\ndef mode(): ...\n",
        );
    agrees(&folder, "defs", LIST, &["test_kinds", "test_keywords", "test_patched", "test_named"]);
}

/// One `parametrize` of the argument `NAME`, as it might be written.
fn decorator() -> impl Strategy<Value = String> {
    let value = select(
        &[
            "1",
            "0x10",
            "-3",
            "7 // -2",
            "2 ** 10",
            "1e-5",
            "0.25",
            "1e16",
            "3 / 2",
            "True",
            "None",
            "'a'",
            "'a-b'",
            "'a1'",
            "'é'",
            "'a\\\\b'",
            "'\\t'",
            "b'\\xff'",
            "f'{8192 // 1000}k'",
            "f'{0.5:.2f}'",
            "'{}x{n}'.format(1, n=2)",
            "'-'.join(map(str, range(3)))",
            "'A_b'.lower().replace('_', '.')",
            "[1]",
            "{'a': 1}",
            "object()",
            "int",
            "lambda: 0",
            "'y' if 1 > 2 else 'n'",
            "'abc'[-2:]",
            "pytest.param(1, id='one')",
            "pytest.param('a', marks=pytest.mark.skip)",
        ][..],
    );
    let ids = select(&["", "", ", ids=lambda it: None", ", ids=lambda it: 'same'", ", ids=[]"][..]);
    (prop::collection::vec(value, 1..5), ids).prop_map(|(values, ids)| {
        format!("@pytest.mark.parametrize('NAME', [{}]{ids})\n", values.join(", "))
    })
}

#[test]
fn random_parameters_give_the_ids_that_pytest_finds() {
    let function = |(number, decorators): (usize, Vec<String>)| {
        let names = &["a", "b", "c"][..decorators.len()];
        let stack: String =
            decorators.iter().zip(names).map(|(it, name)| it.replace("NAME", name)).collect();
        format!("{stack}def test_{number}({}): ...\n", names.join(", "))
    };
    let stacks = samples(prop::collection::vec(decorator(), 1..4), 150);
    let module: String = stacks.into_iter().enumerate().map(function).collect();
    agrees(&checkout(&module, &[""]), "defs", LIST, &[]);
}

#[test]
fn a_module_as_editors_save_it_has_the_same_ids() {
    let module = "import pytest\n@pytest.mark.parametrize('a', [\n\t1,\n])\ndef test_a(a):\n\tpass";
    for text in [module.replace('\n', "\r\n"), format!("\u{feff}{module}")] {
        let folder = checkout("", &[""]);
        agrees(folder.write(super::MODULE, text), "defs", LIST, &[]);
    }
}

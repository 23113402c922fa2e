//! Modules that are hard to read without running them, held to pytest. tcc may say that it does not
//! know a function's IDs; if it does not say so, they are exactly pytest's.
//!
//! A module is written in a short form. `=> ARGUMENTS` is a `test_a` with those arguments of
//! `parametrize`, `-- NAME` starts a file beside the module, and `_N` makes a name unique.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use proptest::sample::select;

use super::LIST;
use crate::support::{Folder, samples};

/// Each file starts with these.
const IMPORTS: &str = "\
import collections, contextlib, copy, dataclasses, enum, functools, itertools, os, sys, typing
from unittest import mock
import pytest
";

fn write_module(folder: &Folder, number: usize, module: &str) {
    let expand = |line: &str| match line.strip_prefix("=> ") {
        Some(rest) => format!("@pytest.mark.parametrize('x', {rest})\ndef test_a(x): ...\n"),
        None => format!("{line}\n"),
    };
    let files = format!("test_N.py\n{module}").replace("_N", &format!("_{number}"));
    for (name, text) in files.split("\n-- ").map(|file| file.split_once('\n').unwrap()) {
        let text: String = text.lines().map(expand).collect();
        folder.write(&format!("defs/m{number}/{name}"), format!("{IMPORTS}{text}"));
    }
}

/// Holds tcc to pytest, and returns for each module whether tcc knows all of its functions.
fn known_among(modules: &[&str]) -> Vec<bool> {
    let folder = Folder::new();
    modules.iter().enumerate().for_each(|(number, text)| write_module(&folder, number, text));
    let number_of = |id: &str| id[1..id.find('/').unwrap()].parse::<usize>().unwrap();

    // Where pytest finds nothing, tcc must not find the class that is written.
    let mut functions: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    let ids = folder.collected("defs");
    for id in ids.iter().filter(|line| line.starts_with('m') && !line.contains(' ')) {
        functions.entry(id.split('[').next().unwrap().into()).or_default().insert(id.clone());
    }
    let with_tests: BTreeSet<_> = functions.keys().map(|it| number_of(it)).collect();
    for number in (0..modules.len()).filter(|it| !with_tests.contains(it)) {
        functions.insert(format!("m{number}/test_{number}.py::TestA::test_a"), BTreeSet::new());
    }

    let wrong = |function: &String| format!("{function}[wrong]");
    let lines = functions.values().flatten().cloned().chain(functions.keys().map(wrong));
    let refused = folder.write(LIST, lines.map(|it| it + "\n").collect::<String>()).refused(LIST);
    // `show` would print what a list names, too.
    folder.write(LIST, "other.py::test_a\n");
    let mut known = vec![true; modules.len()];
    for (function, ids) in &functions {
        let module = modules[number_of(function)];
        assert!(refused.is_disjoint(ids), "pytest collects {ids:?} from:\n{module}");
        if refused.contains(&wrong(function)) {
            assert_eq!(&shown(&folder, function), ids, "in:\n{module}");
        } else {
            known[number_of(function)] = false;
        }
    }
    known
}

/// The IDs that tcc says a function has.
fn shown(folder: &Folder, function: &str) -> BTreeSet<String> {
    let output = folder.tcc_with(&["show", function]).stdout;
    if output.contains("the Python has no such test") {
        return BTreeSet::new();
    }
    output
        .trim_start_matches("node ID ")
        .lines()
        .filter(|it| it.starts_with(function))
        .map(Into::into)
        .collect()
}

/// Each module has a title after `##`. That starts with `known` if tcc must know its IDs.
#[test]
fn written_modules_have_the_ids_that_pytest_finds_or_unknown_ones() {
    let all = include_str!("../../python/hard_modules.txt").split("## ").skip(1);
    let (titles, modules): (Vec<_>, Vec<_>) = all.map(|it| it.split_once('\n').unwrap()).unzip();
    for (title, is_known) in titles.into_iter().zip(known_among(&modules)) {
        assert!(is_known || !title.starts_with("known"), "{title}");
    }
}

/// A generated module starts with some lists, and many ways to get at each.
const START: &str = "\
import shared_N as shared
from shared_N import S
@dataclasses.dataclass
class Box:
    kind: typing.ClassVar[str] = 'box'
    items: list
    @property
    def inner(self): return self.items
def same(it): return it
def each(rows): yield from rows
@functools.cache
def cached(): return [4]
A, B = [1], [2]
ROWS, D, box, LAZY = [A, B], {'a': A, 's': S}, Box(B), zip([5])
";

const SHARED: &str = "\n-- shared_N.py\nS = [3]\ndef get(): return S\n";

/// An expression whose value is one of the lists.
fn place() -> impl Strategy<Value = String> {
    const PLAIN: [&str; 9] =
        ["A", "B", "S", "shared.S", "shared.get()", "ROWS[-1]", "D['a']", "box.items", "box.inner"];
    const HIDDEN: [&str; 8] = [
        "cached()",
        "next(each(ROWS))",
        "D[copy.copy('s')]",
        "sorted(ROWS)[0]",
        "vars(box)['items']",
        "globals()['A']",
        "getattr(shared, copy.copy('S'))",
        "list(D.values())[0]",
    ];
    const DETOURS: [&str; 8] = [
        "same($)",
        "Box($).items",
        "(lambda: $)()",
        "[it for it in [$]][0]",
        "[it for it in [$] if os.sep][0]",
        "dict(copy.copy({}), a=$)['a']",
        "[$, *copy.copy([])][0]",
        "($ if os.sep else [])",
    ];
    let start = prop_oneof![12 => select(&PLAIN[..]), 1 => select(&HIDDEN[..])];
    let detour = prop_oneof![4 => Just("$"), 1 => select(&DETOURS[..])];
    (start, detour).prop_map(|(start, detour)| detour.replace('$', start))
}

/// A statement that changes a list or what leads to one, and that may or may not run.
fn statement() -> impl Strategy<Value = String> {
    const CHANGES: [&str; 15] = [
        "$.append(#)",
        "$.append(#)",
        "$.extend([#])",
        "$.insert(0, #)",
        "$[0] = #",
        "ROWS.append($)",
        "D['a'] = $",
        "box.items = $",
        "shared.S = $",
        "A = $",
        "B += [#]",
        "S = list($)",
        "LAZY = zip($)",
        "LAZY = ((it,) for it in $)",
        "list(LAZY)",
    ];
    const BLOCKS: [&str; 9] = [
        "for _ in range(2):\n    $",
        "class Holder:\n    $",
        "if os.sep:\n    $",
        "if not os.sep:\n    $",
        "with contextlib.suppress(ValueError):\n    int('')\n    $",
        "try:\n    $\nfinally:\n    pass",
        "def change():\n    global A, B, S\n    $\nchange()",
        "def change():\n    global A, B, S, LAZY\n    $\n    yield\nchange()",
        "class Base:\n    def __init_subclass__(cls):\n        global A, B, S\n        $\nclass Sub(Base): ...",
    ];
    let block = prop_oneof![3 => Just("$"), 1 => select(&BLOCKS[..])];
    (block, select(&CHANGES[..]), place(), 10..100_u8).prop_map(|(block, change, place, number)| {
        block.replace('$', &change.replace('$', &place).replace('#', &number.to_string()))
    })
}

/// A test that is parametrized by one of the lists.
fn test() -> impl Strategy<Value = String> {
    const VALUES: [&str; 6] =
        ["$", "$", "list($)", "[it * 2 for it in $]", "$[1:]", "[0] + [it for it, in LAZY]"];
    const FORMS: [&str; 8] = [
        "=> $",
        "=> $, ids=lambda it: f'n{it}'",
        "@pytest.fixture(params=$)\ndef size(): ...\ndef test_a(size): ...",
        "@pytest.fixture(params=$, autouse=True)\ndef size(): ...\ndef test_a(): ...",
        "@pytest.mark.parametrize('x', $)\nclass Tests:\n    def test_a(self, x): ...\nclass TestA(Tests): ...",
        "def test_a(x): ...\npytestmark = pytest.mark.parametrize('x', $)",
        "class TestA:\n    __test__ = len($) > 1\n    def test_a(self): ...",
        "class TestA:\n    if len($) > 1:\n        def __init__(self): ...\n    def test_a(self): ...",
    ];
    (select(&FORMS[..]), select(&VALUES[..]), place())
        .prop_map(|(form, values, place)| form.replace('$', &values.replace('$', &place)))
}

#[test]
fn generated_modules_have_the_ids_that_pytest_finds_or_unknown_ones() {
    let statements =
        |most| prop::collection::vec(statement(), 0..=most).prop_map(|it| it.join("\n"));
    let module = (statements(4), test(), statements(1))
        .prop_map(|(before, test, after)| format!("{START}{before}\n{test}\n{after}{SHARED}"));
    let modules = samples(module, 200);
    let known = known_among(&Vec::from_iter(modules.iter().map(String::as_str)));
    let count = known.iter().filter(|&&is_known| is_known).count();
    assert!(count > modules.len() / 3, "only {count} are known");
}

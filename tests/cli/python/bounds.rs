//! Python that would run for ever, or fill the memory or the stack.

use super::checkout;

#[test]
fn what_is_past_a_limit_is_unknown_and_costs_no_other_test_its_ids() {
    for source in [
        "CASES = list(range(10 ** 15))",
        "CASES = ['a'] * 10 ** 15",
        "CASES = ['a' * 10 ** 15]",
        "def deeper(n): return deeper(n + 1)\nCASES = deeper(0)",
        "CASES = []\nwhile True: CASES.append(1)",
        "CASES = [1]\nfor _ in range(99): CASES = CASES + CASES",
        "text = 'ab'\nfor _ in range(99): text = f'{text}{text}'\nCASES = [text]",
        "pair = ()\nfor _ in range(99): pair = (pair, pair)\nCASES = [str(pair)]",
        "CASES = [0]\nCASES.append(CASES)\nCASES = [repr(CASES)]",
        "import itertools\nCASES = itertools.product(range(99), repeat=9)",
        "from test_x import CASES",
    ] {
        let module = format!(
            "{source}\n@pytest.mark.parametrize('a', CASES)\ndef test_a(a): ...\ndef test_b(): ...\n"
        );
        let folder = checkout(&module, &["test_x.py::test_a[z]", "test_x.py::test_b[z]"]);
        let run = folder.tcc("check .").exits(1).says("the IDs of 1 are unknown");
        run.says("`test_b` has no parameters").says("1 error");
    }
}

#[test]
fn code_that_leads_back_to_itself_is_forgotten_once() {
    for source in [
        "class A:\n    def b(self): globals()\nprint(vars())",
        "def f():\n    from test_x import *\n__all__ = {f, len}\nfrom test_x import *",
    ] {
        let folder = checkout(&format!("{source}\ndef test_a(): ...\n"), &["test_x.py::test_a"]);
        assert_eq!(folder.findings("."), [""; 0], "{source}");
    }
}

#[test]
fn a_function_of_a_billion_cases_is_looked_into_without_making_them() {
    let stack: String = "abc"
        .chars()
        .map(|it| format!("@pytest.mark.parametrize('{it}', range(1000))\n"))
        .collect();
    let lines = ["test_x.py::test_a[999-0-500]", "test_x.py::test_a[999-0-1000]"];
    let folder = checkout(&format!("{stack}def test_a(a, b, c): ...\n"), &lines);
    folder.tcc("check .").exits(1).says("has no case [999-0-1000]").says("1 error");
}

#[test]
fn a_tree_too_deep_to_walk_is_one_warning() {
    for piece in ["(", "[0, ", "-", "1 + ", "a.", "lambda a, b: ", "not "] {
        let folder = checkout(&format!("x = {}", piece.repeat(200_000)), &["test_x.py::test_a"]);
        assert_eq!(folder.findings("."), ["warning unreadable_python"], "{piece}");
        folder.tcc("check .").says("past the limit");
    }
}

#[test]
fn a_long_module_is_not_too_deep() {
    let module = "f = lambda a, b: a\n".repeat(5000)
        + &format!("x = [{}]\n", "lambda a: (a, -1), ".repeat(5000));
    let folder = checkout(&format!("{module}def test_a(): ...\n"), &["test_x.py::test_a"]);
    assert_eq!(folder.findings("."), [""; 0]);
}

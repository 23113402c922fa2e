use super::prelude::*;
use crate::diagnostic::code;

pub static RULE: Rule = Rule {
    name: code::UNREADABLE_PYTHON,
    level: "error for a listed module that does not parse, else a warning",
    finds: "A Python file that a check needs, and that is not UTF-8 or does not parse.",
    outcome: "tcc says nothing of the tests that depend on it. After a syntax error, pytest collects \
              none of them.",
    example: Example::file("defs/test_x.py", "def test_a@ ...", "()", "():")
        .beside("test_lists/qa/nightly.txt", "test_x.py::test_a"),
    check: Check::Elsewhere,
};

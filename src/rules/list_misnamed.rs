use super::prelude::*;

pub static RULE: Rule = Rule {
    name: crate::diagnostic::code::LIST_MISNAMED,
    level: "warning",
    finds: "A `list` whose file does not exist, beside one of nearly that name. Names that differ \
            only in their digits do not count.",
    outcome: "The build starts a new list, which no job may know of. If that is meant, build once, \
              and the warning ends.",
    example: Example::file(
        "specs/lists.tcc",
        "list nightly { file = \"qa/@.txt\" }",
        "nigthly",
        "nightly",
    )
    .beside("generated/test_lists/qa/nightly.txt", "test_x.py::test_a"),
    check: Check::Elsewhere,
};

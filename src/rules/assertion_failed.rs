use super::prelude::*;

pub static RULE: Rule = Rule {
    name: crate::diagnostic::code::ASSERTION_FAILED,
    level: "error",
    finds: "An `assert` of the project's own that is false for a test.",
    outcome: "It is checked on final values, for every test that reaches it, and shows the values \
              that it read.",
    example: Example::test(
        "assert gpu_count <= 8, \"a node has 8 GPUs\"\nworkers { tp = 8 }",
        "assert gpu_count <= 8, \"a node has 8 GPUs\"\nworkers { tp = 4 }",
    ),
    check: Check::Elsewhere,
};

use super::prelude::*;

pub static RULE: Rule = Rule {
    name: crate::diagnostic::code::HIDDEN_OPTION,
    level: "warning",
    finds: "A variable that is read where an option of the same name ends up with another value.",
    outcome: "The variable wins, so the line does not follow the option as it seems to. `tp = tp` is fine.",
    example: Example::test(
        "let tp = 4\ngeneration { tp = 8, ep = tp }",
        "let tp = 4\ngeneration { tp = tp, ep = tp }",
    ),
    check: Check::Elsewhere,
};

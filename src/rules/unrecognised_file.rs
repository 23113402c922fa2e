use super::prelude::*;

pub static RULE: Rule = Rule {
    name: crate::diagnostic::code::UNRECOGNISED_FILE,
    level: "warning",
    finds: "A file that is named on the command line, and is of no kind that tcc knows.",
    outcome: "Nothing in it is checked. One misspelt key can do that to a config, so the warning \
              says what the file resembles. `--ignore-unknown` turns it off, for hooks that name \
              every changed file.",
    example: Example::file("", "", "", ""),
    check: Check::Elsewhere,
};

use super::prelude::*;

pub static RULE: Rule = Rule {
    name: crate::diagnostic::code::UNRECOGNISED_FILE,
    level: "warning",
    finds: "A file or a folder that cannot be opened. Also a file of no kind that tcc knows, if it \
            is named on the command line, is a project's list, lies among the harness's lists or perf-sanity files, or \
            was checked at the revision of `--base`.",
    outcome: "Nothing in it is checked. One misspelt key can do that to a config, so the warning \
              says what the file resembles. With `--ignore-unknown`, naming a file is no reason, \
              which suits hooks that name every changed file.",
    example: Example::file("", "", "", ""),
    check: Check::Elsewhere,
};

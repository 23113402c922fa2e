//! The explanations of the findings that other stages raise and that nothing silences.

use super::example::Example;
use super::rule::{Check, Rule};
use crate::diagnostic::code;

const fn fatal(
    name: &'static str,
    finds: &'static str,
    outcome: &'static str,
    example: Example,
) -> Rule {
    Rule { name, level: "always an error", finds, outcome, example, check: Check::Fatal }
}

/// What a build says about a file that it leaves alone.
const fn remark(name: &'static str, finds: &'static str, outcome: &'static str) -> Rule {
    Rule { level: "always a warning", ..fatal(name, finds, outcome, NO_EXAMPLE) }
}

const NO_EXAMPLE: Example = Example::file("", "", "", "");

pub static ERRORS: [Rule; 12] = [
    fatal(
        code::SYNTAX_ERROR,
        "Text that is not a spec, or YAML that PyYAML would refuse.",
        "The broken statement is left out, and the rest is still checked.",
        Example::test("workers { tp: 4 }", "workers { tp = 4 }"),
    ),
    fatal(
        code::UNKNOWN_NAME,
        "A name, profile, suite, param or rule that nothing declares, or an option that is read and not set.",
        "A bare word is always a name, so text needs its quotes.",
        Example::test(
            "workers { kv_cache_config.dtype = fp8 }",
            "workers { kv_cache_config.dtype = \"fp8\" }",
        ),
    ),
    fatal(
        code::DUPLICATE_NAME,
        "Two declarations with one name, or a key twice in one map.",
        "For tests from a loop, the message gives the values that collided.",
        Example::file("example.tcc", "let small = 8\n@", "let small = 16", "let large = 16"),
    ),
    fatal(
        code::INVALID_EXPRESSION,
        "An expression without a value: mixed types, overflow, a missing item, or a final value \
         where none exists yet.",
        "Nothing is converted silently, apart from ints to floats.",
        Example::test("id = \"tp\" + 4", "workers { tp = 2 + 2 }"),
    ),
    fatal(
        code::INVALID_SPEC,
        "A key of a test, suite, model, list or project that is unknown, missing or wrong.",
        "These keys are tcc's own; `unknown_option` and `invalid_value` cover the engine's.",
        Example::test("tp = 4", "workers { tp = 4 }"),
    ),
    fatal(
        code::OVERWRITTEN_SETTING,
        "A setting that one later statement of the same declaration replaces in every role.",
        "It could have no effect, so it can only be a slip. What a suite or a profile set may \
         always be overridden.",
        Example::test(
            "workers { tp = 4 }\nworkers { tp = 8 }",
            "workers { tp = 4 }\ngeneration { tp = 8 }",
        ),
    ),
    fatal(
        code::REFERENCE_CYCLE,
        "A value that depends on itself, or a profile that uses itself.",
        "A reference reads the final value of a key, never an earlier one.",
        Example::test(
            "generation { max_num_tokens = max_num_tokens * 2 }",
            "generation { max_num_tokens = context.max_num_tokens * 2 }",
        ),
    ),
    fatal(
        code::LIMIT_EXCEEDED,
        "Input past one of the stated limits.",
        "The message names the limit. They make every run end quickly.",
        Example::file("example.tcc", "let sizes = steps(1, @, 1)", "5_000_000", "5_000"),
    ),
    fatal(
        code::UNREADABLE_FILE,
        "A file that is missing, too large, or not UTF-8 text; an empty config that a test loads.",
        "The other files are still checked.",
        NO_EXAMPLE,
    ),
    fatal(
        code::OUTPUT_CONFLICT,
        "An output that cannot go where it should: onto a file that is not tcc's, out of the \
         repository or into a nested one, onto a file that a sparse checkout hides, among those of \
         a project with the same name, or into a test-db file that has no block for it.",
        "The build writes nothing. `--force` overwrites a hand-written config, and never another's \
         lines in a list.",
        NO_EXAMPLE,
    ),
    remark(
        code::STRAY_MARK,
        "A file in an output folder that has the stamp of a generated one, but is or may be a copy.",
        "A build leaves it alone. Delete the stamp's line to keep the file as your own.",
    ),
    remark(
        code::SPEC_PASSED_OVER,
        "A file that looks like a spec but is not read, in a build that removes a spec's outputs.",
        "A build reads the files that end in `.tcc`, apart from hidden ones and those in hidden \
         folders.",
    ),
];

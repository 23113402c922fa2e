use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "waivers_unsorted",
    level: "warning; `--fix` sorts",
    finds: "A `waives.txt` whose lines are not in byte order.",
    outcome: "Upstream's pre-commit hook rewrites the file and fails the commit. Like it, the fix \
              drops blank lines and moves comment lines to the top.",
    example: Example::file(
        "waives.txt",
        "test_x.py::test_b SKIP (slow)\ntest_x.py::test_@ SKIP (slow)",
        "a",
        "c",
    )
    .beside("nightly.txt", "test_x.py::test_a\ntest_x.py::test_b\ntest_x.py::test_c"),
    check: Check::Plan(check),
};

fn check(plan: &Plan, _: &Options, report: &mut Report) {
    for (span, edit) in
        plan.waivers.iter().filter(|file| file.is_checked).filter_map(|file| file.disorder.as_ref())
    {
        report
            .at_span(Level::Warning, *span, "this line is out of byte order")
            .help("sort the file, as `LC_ALL=C sort` does")
            .fix
            .push(edit.clone());
    }
}

use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "waiver_without_reason",
    level: "warning",
    finds: "A waiver that names no bug and gives no reason.",
    outcome: "The test is skipped, and nobody can tell when it may run again.",
    example: Example::file(
        "waives.txt",
        "test_x.py::test_a @",
        "SKIP",
        "SKIP (https://nvbugs/1234)",
    )
    .beside("nightly.txt", "test_x.py::test_a"),
    check: Check::Plan(check),
};

fn check(plan: &Plan, _: &Options, report: &mut Report) {
    for waiver in super::waivers::checked(plan)
        .into_iter()
        .filter(|waiver| waiver.reason.as_ref().is_none_or(|reason| reason.trim().is_empty()))
    {
        report
            .at_span(Level::Warning, waiver.span, "this waiver gives no reason")
            .about(&waiver.name)
            .help("end it with the bug, as in `SKIP (https://nvbugs/1234567)`");
    }
}

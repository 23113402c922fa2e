use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "unused_declaration",
    level: "warning",
    finds: "A profile or a model that nothing names.",
    outcome: "Its options are never checked, so it rots; or a test was meant to use it.",
    example: Example::test("workers { max_batch_size = 8 }", "use small")
        .beside("profiles.tcc", "profile small { workers { max_batch_size = 8 } }"),
    check: Check::Plan(check),
};

fn check(plan: &Plan, _: &Options, report: &mut Report) {
    for (kind, name, span) in
        plan.projects.iter().flat_map(|project| &project.unused).filter(|_| !plan.has_gaps)
    {
        report
            .at_span(Level::Warning, *span, format!("nothing uses {kind} `{name}`"))
            .help("use it, or remove it");
    }
}

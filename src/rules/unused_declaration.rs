use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "unused_declaration",
    level: "warning",
    finds: "A profile that nothing names; or such a model, unless it states facts, which also serve \
            hand-written files.",
    outcome: "Its options are never checked, so it rots; or a test was meant to use it.",
    example: Example::test("workers { max_batch_size = 8 }", "use small")
        .beside("profiles.tcc", "profile small { workers { max_batch_size = 8 } }"),
    check: Check::Plan(check),
};

fn check(plan: &Plan, _: &Options, report: &mut Report) {
    let unused = plan.projects.iter().flat_map(|project| &project.unused);
    for (kind, name, span) in unused.filter(|_| !plan.has_gaps) {
        let message = format!("nothing uses {kind} `{name}`");
        report.at_span(Level::Warning, *span, message).help("use it, or remove it");
    }
}

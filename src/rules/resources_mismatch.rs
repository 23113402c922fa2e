use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "resources_mismatch",
    level: "error; a warning for nodes that would stand idle",
    finds: "A multi-node file whose GPUs or nodes contradict its parallel sizes, or an `extra` that contradicts its test.",
    outcome: "The job waits in Slurm's queue, and then fails or hangs while the ranks look for one another.",
    example: Example::test(
        "format = \"srt-slurm\", gpus = [\"GB200\"]\ngeneration { tp = 16 }\nextra { resources.decode_nodes = 2 }",
        "format = \"srt-slurm\", gpus = [\"GB200\"]\ngeneration { tp = 16 }",
    ),
    check: Check::Test(check),
};

fn check(subject: &Subject, report: &mut Report) {
    for contradiction in subject.test.cluster.iter().flat_map(|cluster| &cluster.contradictions) {
        report.role = contradiction.role;
        let finding = report
            .at(
                Level::error_if(contradiction.breaks_the_run),
                &contradiction.stated,
                &contradiction.message,
            )
            .help(&contradiction.cure);
        for (origin, what) in &contradiction.against {
            finding.involving(origin, what);
        }
    }
}

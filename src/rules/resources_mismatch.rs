use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "resources_mismatch",
    level: "error; a warning for nodes that would stand idle, and for `gpu_count`",
    finds: "A multi-node file whose GPUs or nodes contradict its parallel sizes, an `extra` that \
            contradicts its test, or a `gpu_count` below the size of one worker.",
    outcome: "The job waits in Slurm's queue, and then fails or hangs while the ranks look for one another.",
    example: Example::test_of(
        "quant = \"fp8\"",
        "format = \"srt-slurm-2\", gpus = [\"GB200\"]\ngeneration { tp = 16 }\nextra { model.container = \"trtllm\", roles.decode.nodes = 2 }",
        "format = \"srt-slurm-2\", gpus = [\"GB200\"]\ngeneration { tp = 16 }\nextra { model.container = \"trtllm\" }",
    ),
    check: Check::Test(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let test = subject.test;
    if let Some(given) = test.keys.gpu_count.setting()
        && let Some(widest) = test.running().filter_map(|worker| test.gpus_each(worker)).max()
        && widest > given.value
    {
        report
            .warning(
                given,
                format!(
                    "the test asks for {}, but one worker needs {widest}",
                    count(given.value, "GPU")
                ),
            )
            .kind("gpu_count")
            .help(format!(
                "workers can share GPUs, but the ranks of one cannot; set it to {widest} or more, \
                 or remove it"
            ));
    }
    for contradiction in
        subject.test.launcher_file.iter().flat_map(|cluster| &cluster.contradictions)
    {
        report.role = contradiction.role;
        let finding = report
            .at(
                Level::error_if(contradiction.breaks_the_run),
                &contradiction.stated,
                &contradiction.message,
            )
            .kind("launcher")
            .help(&contradiction.cure);
        for (origin, what) in &contradiction.against {
            finding.involving(origin, what);
        }
    }
}

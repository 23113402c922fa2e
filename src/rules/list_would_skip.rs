use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "list_would_skip",
    level: "error",
    finds: "A test in a list whose stage has too few GPUs for it, or a GPU type that its marks exclude.",
    outcome: "pytest skips the test and the stage passes, so nobody learns that it never runs.",
    example: Example::test(
        "workers { tp = 4 }\nnode_id = \"test_x.py::test_a\", lists = [four_gpus]",
        "workers { tp = 2 }\nnode_id = \"test_x.py::test_a\", lists = [four_gpus]",
    )
    .beside(
        "lists.tcc",
        "list four_gpus { file = \"test-db/l0_b200.yml\", gpu = \"B200\", gpu_count = 4 }",
    ),
    check: Check::Test(check),
};

fn check(subject: &Subject, report: &mut Report) {
    let test = subject.test;
    // A multi-node stage counts the GPUs of one node or of all, as its launcher sees fit.
    let needed =
        || test.gpu_count().filter(|_| !test.format.is_multi_node() || test.suite.is_some());
    for (list, item) in test.lists(subject.plan) {
        let offered = crate::engine::Settings::of(&list.condition)
            .count("ranges.system_gpu_count.lte")
            .or(crate::engine::Settings::of(&list.keys).count("gpu_count"));
        if let Some((offered, needed)) = offered
            .and_then(|offered| Some((offered, needed()?)))
            .filter(|(offered, needed)| offered.value < *needed)
        {
            let finding = report.error(
                item,
                format!(
                    "the test needs {needed} GPUs, but list `{}` runs on {}",
                    list.name, offered.value
                ),
            );
            finding
                .involving(offered, "the stage's GPUs")
                .help("use a list with more GPUs; or to share GPUs on purpose, set `gpu_count`");
            for size in subject
                .units
                .iter()
                .flat_map(|unit| [unit.tp, unit.pp, unit.cp, unit.worker.instances()])
                .flatten()
                .filter(|size| size.value > 1)
            {
                finding.involving(size, "counted");
            }
        }
        if let Some(mark) = list.sm().and_then(|sm| test.mark_excluding(sm, subject.releases)) {
            let machine = list.keys.get("gpu").or(list.keys.get("platform"));
            report
                .error(
                    item,
                    format!(
                        "the mark {} skips the test on the GPUs of list `{}`",
                        mark.name, list.name
                    ),
                )
                .involving(machine.map(|node| &node.origin), "the stage's GPU")
                .involving(
                    test.keys
                        .section("marks")
                        .get(&mark.name)
                        .or(test.keys.get("gpus"))
                        .map(|node| &node.origin),
                    "the cause of the mark",
                )
                .help(format!("use a list for {}", one_of(test.gpus.names())));
        }
    }
}

use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "inherited_value_lost",
    level: "warning",
    finds: "A key that differs between the top level of a config and a role; or parallel sizes, \
            `num_instances`, `urls` or `router` at the top level.",
    outcome: "The test harness silently takes the role's value, whole, without merging maps; \
              `trtllm-serve` refuses the file. The harness counts GPUs and sets up routers from \
              the roles alone.",
    example: Example::test(
        "server { kv_cache_config.dtype = \"fp8\" }\ngeneration { kv_cache_config.enable_block_reuse = false }",
        "workers { kv_cache_config.dtype = \"fp8\" }\ngeneration { kv_cache_config.enable_block_reuse = false }",
    ),
    check: Check::Worker(check),
};

fn check(subject: &Subject, running: &RunningRole, report: &mut Report) {
    for (key, top) in
        subject.test.server.iter().filter(|(_, node)| !node.value.extent().has_unknown)
    {
        let own = running.worker.options.find(key).filter(|own| !own.value.extent().has_unknown);
        match (key.as_str(), own) {
            (_, Some(own))
                if own.value == top.value
                    || own
                        .value
                        .as_number()
                        .is_some_and(|own| top.value.as_number() == Some(own)) => {}
            ("num_instances" | "urls" | "router", _) => {
                report
                    .warning(top, format!("the test harness ignores `{key}` at the top level"))
                    .help("move it into the roles");
            }
            (_, Some(own)) => {
                let how =
                    if top.value.as_map().is_some() { "replaces, whole," } else { "overrides" };
                report
                    .warning(own, format!("the role's `{key}` {how} the one at the top level"))
                    .involving(top, "lost for this role")
                    .note("the test harness takes the role's value; trtllm-serve refuses the file")
                    .help("set it in each role instead of at the top level");
            }
            ("tensor_parallel_size" | "pipeline_parallel_size" | "context_parallel_size", None)
                if top.value.as_int() > Some(1) =>
            {
                report
                    .warning(
                        top,
                        format!(
                            "the test harness does not count `{key}` at the top level, so the \
                             workers get too few GPUs"
                        ),
                    )
                    .help("move it into the roles");
            }
            _ => {}
        }
    }
}

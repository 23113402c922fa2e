use super::prelude::*;

pub static RULE: Rule = Rule {
    name: "draft_model_mismatch",
    level: "error",
    finds: "A draft model whose `drafts_for` does not name the test's model, or MTP on a \
            checkpoint without MTP layers.",
    outcome: "The worker fails while loading, or drafts tokens that are all rejected.",
    example: Example::test_of(
        "mtp_layers = 0",
        "workers { speculative_config { decoding_type = \"MTP\", max_draft_len = 1 } }",
        "workers { speculative_config { decoding_type = \"NGram\", max_draft_len = 1 } }",
    ),
    check: Check::Worker(check),
};

fn check(subject: &Subject, running: &RunningRole, report: &mut Report) {
    let (Some(model), Some(speculation)) = (subject.model, running.speculation) else { return };
    let test = subject.test;
    if let Some(draft) = subject.launch.draft_model(running.worker) {
        let declared = test.project().and_then(|project| project.drafters.get(draft.value));
        let Some(declared @ [first, ..]) = declared.map(Vec::as_slice) else { return };
        let mut targets = declared.iter().flat_map(Node::one_or_many);
        if targets.all(|target| target.value.as_str().is_some_and(|path| path != model.path)) {
            let (path, name) = (draft.value, &model.name);
            report
                .error(draft, format!("\"{path}\" is not declared to draft for model `{name}`"))
                .kind("other_target")
                .about(path)
                .involving(first, "it drafts for these")
                .involving(&test.keys.model, "the test's model")
                .help("use this model's own draft model, or add the model to `drafts_for`");
        }
    } else if let Some(layers) = model.facts.mtp_layers.setting().filter(|it| it.value == 0)
        && speculation.method.value == "MTP"
        && running.settings.lacks("speculative_config.speculative_model")
    {
        let message = format!("model `{}` has no MTP layers to draft with", model.name);
        report
            .error(speculation.method, message)
            .kind("no_mtp_layers")
            .involving(layers, "none")
            .help("choose another decoding_type, or name a speculative_model that has them");
    }
}

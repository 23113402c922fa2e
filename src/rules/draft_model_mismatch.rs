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
    let Some(draft) = subject.test.draft_model(running.worker) else {
        let has_no_draft = running.settings.lacks("speculative_config.speculative_model");
        if let Some(layers) =
            model.facts.mtp_layers.setting().filter(|layers| {
                layers.value == 0 && speculation.method.value == "MTP" && has_no_draft
            })
        {
            report
                .error(
                    speculation.method,
                    format!("model `{}` has no MTP layers to draft with", model.name),
                )
                .kind("no_mtp_layers")
                .involving(layers, "none")
                .help("choose another decoding_type, or name a speculative_model that has them");
        }
        return;
    };
    let declared = subject
        .test
        .project()
        .and_then(|project| project.drafters.get(draft.value))
        .map_or(&[][..], Vec::as_slice);
    let mut targets = declared.iter().flat_map(Node::one_or_many);
    if !declared.is_empty()
        && !targets.any(|target| target.value.as_str().is_none_or(|path| path == model.path))
    {
        report
            .error(
                draft,
                format!("\"{}\" is not declared to draft for model `{}`", draft.value, model.name),
            )
            .kind("other_target")
            .about(draft.value)
            .involving(&declared[0], "it drafts for these")
            .involving(subject.test.keys.model.node().map(|node| &node.origin), "the test's model")
            .help("use this model's own draft model, or add the model to `drafts_for`");
    }
}

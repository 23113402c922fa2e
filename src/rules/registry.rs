//! Every rule, by name.

use super::explanation::CONSTRAINTS;
use super::rule::{Check, Rule};
use crate::words::Hint;

/// The rules that a project may silence or give another level.
pub static RULES: &[&Rule] = &[
    &super::unknown_option::RULE,
    &super::invalid_value::RULE,
    &super::limit_without_value::RULE,
    &super::outdated_option::RULE,
    &super::duplicate_key::RULE,
    &super::graph_size_above_batch::RULE,
    &super::graph_size_above_tokens::RULE,
    &super::graph_limit_conflict::RULE,
    &super::graph_sizes_untidy::RULE,
    &super::graphs_below_batch::RULE,
    &super::moe_split_mismatch::RULE,
    &super::model_not_divisible::RULE,
    &super::option_needs_option::RULE,
    &super::draft_tokens_above_budget::RULE,
    &super::prompt_above_budget::RULE,
    &super::sequence_too_short::RULE,
    &super::queue_above_capacity::RULE,
    &super::transceiver_missing::RULE,
    &super::buffer_misaligned::RULE,
    &super::buffer_below_prompt::RULE,
    &super::roles_disagree::RULE,
    &super::draft_model_mismatch::RULE,
    &super::quant_unsupported::RULE,
    &super::moe_backend_unsupported::RULE,
    &super::inherited_value_lost::RULE,
    &super::urls_mismatch::RULE,
    &super::resources_mismatch::RULE,
    &super::launcher_refuses::RULE,
    &super::outdated_format::RULE,
    &super::name_contradicts_content::RULE,
    &super::list_would_skip::RULE,
    &super::unknown_test::RULE,
    &super::gpu_mark_mismatch::RULE,
    &super::stage_too_small::RULE,
    &super::node_too_small::RULE,
    &super::reference_missing::RULE,
    &super::model_key_unknown::RULE,
    &super::unbound_mark::RULE,
    &super::config_missing::RULE,
    &super::setting_not_applied::RULE,
    &super::unreadable_python::RULE,
    &super::test_in_no_list::RULE,
    &super::list_misnamed::RULE,
    &super::block_never_selected::RULE,
    &super::shard_missing::RULE,
    &super::duplicate_entry::RULE,
    &super::malformed_line::RULE,
    &super::list_check_fails::RULE,
    &super::waiver_stale::RULE,
    &super::waiver_misses_platform::RULE,
    &super::waiver_redundant::RULE,
    &super::waiver_without_reason::RULE,
    &super::waivers_unsorted::RULE,
    &super::drift::RULE,
    &super::assertion_failed::RULE,
    &super::unused_allow::RULE,
    &super::unused_declaration::RULE,
    &super::hidden_option::RULE,
    &super::unrecognised_file::RULE,
];

/// Every name that a finding can carry: the rules, then the errors that nothing silences.
pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    RULES.iter().copied().chain(&super::fatal::ERRORS)
}

/// The constraints of `option_needs_option`, each as a rule of its own.
pub fn constraints() -> impl Iterator<Item = &'static Rule> + Clone {
    CONSTRAINTS.iter()
}

/// Every name that `allow` and a project's `rules` take.
pub fn silenceable() -> impl Iterator<Item = &'static Rule> + Clone {
    RULES.iter().copied().chain(constraints())
}

pub fn named(name: &str) -> Option<&'static Rule> {
    let is_it = |rule: &&Rule| rule.name == name;
    all().find(is_it).or_else(|| constraints().find(is_it))
}

/// Why `name` cannot be silenced, and what to do instead; `None` if it can be.
pub fn unfit_to_silence(name: &str) -> Option<(String, Hint)> {
    match named(name) {
        Some(Rule { check: Check::Fatal, .. }) => {
            Some((format!("`{name}` cannot be silenced"), "correct the error itself".into()))
        }
        Some(_) => None,
        None => {
            let near = Hint::near(name, silenceable().map(|rule| rule.name));
            let cure = near.unwrap_or_else(|| "`tcc explain` lists the rules".into());
            Some((format!("unknown rule `{name}`"), cure))
        }
    }
}

//! The rules: one small unit each, with its explanation, and one registry.
//!
//! A false alarm costs more than a miss. So a rule reads effective values, stays quiet when a fact
//! that it needs is unknown, and never sees a role without instances.

mod driver;
mod engine_schema;
mod explanation;
mod fixes;
mod grouping;
mod language;
mod report;
mod subject;
mod waivers;

// One module for each rule.
mod assertion_failed;
mod buffer_below_prompt;
mod buffer_misaligned;
mod draft_model_mismatch;
mod draft_tokens_above_budget;
mod duplicate_entry;
mod duplicate_key;
mod graph_limit_conflict;
mod graph_size_above_batch;
mod graph_size_above_tokens;
mod graph_sizes_untidy;
mod graphs_below_batch;
mod hidden_option;
mod inherited_value_lost;
mod invalid_value;
mod list_would_skip;
mod malformed_line;
mod model_not_divisible;
mod moe_backend_unsupported;
mod moe_split_mismatch;
mod name_contradicts_content;
mod option_needs_option;
mod outdated_option;
mod prompt_above_budget;
mod quant_unsupported;
mod resources_mismatch;
mod roles_disagree;
mod sequence_too_short;
mod test_in_no_list;
mod transceiver_missing;
mod unknown_option;
mod unused_allow;
mod unused_declaration;
mod urls_mismatch;
mod waiver_misses_platform;
mod waiver_redundant;
mod waiver_stale;
mod waiver_without_reason;
mod waivers_unsorted;

pub use driver::{Checked, Options, check};
pub use engine_schema::EngineSchema;
pub use explanation::Example;

use self::report::Report;
use self::subject::{Subject, Unit};
use crate::plan::Plan;

pub struct Rule {
    pub name: &'static str,
    /// Its level, and whether `--fix` cures it.
    pub level: &'static str,
    pub finds: &'static str,
    /// What the engine or the harness does about it.
    pub outcome: &'static str,
    pub example: Example,
    check: Check,
}

enum Check {
    /// Looks at written keys, so it holds even for a test that errors left incomplete.
    Keys(fn(&Subject, &mut Report)),
    Worker(fn(&Subject, &Unit, &mut Report)),
    Test(fn(&Subject, &mut Report)),
    Plan(fn(&Plan, &Options, &mut Report)),
    /// Raised while the plan is made, and weighed like the others.
    Elsewhere,
    /// Raised elsewhere, and no output is sound while it stands.
    Fatal,
}

/// The rules that a project may silence or give another level.
pub static RULES: &[&Rule] = &[
    &unknown_option::RULE,
    &invalid_value::RULE,
    &outdated_option::RULE,
    &duplicate_key::RULE,
    &graph_size_above_batch::RULE,
    &graph_size_above_tokens::RULE,
    &graph_limit_conflict::RULE,
    &graph_sizes_untidy::RULE,
    &graphs_below_batch::RULE,
    &moe_split_mismatch::RULE,
    &model_not_divisible::RULE,
    &option_needs_option::RULE,
    &draft_tokens_above_budget::RULE,
    &prompt_above_budget::RULE,
    &sequence_too_short::RULE,
    &transceiver_missing::RULE,
    &buffer_misaligned::RULE,
    &buffer_below_prompt::RULE,
    &roles_disagree::RULE,
    &draft_model_mismatch::RULE,
    &quant_unsupported::RULE,
    &moe_backend_unsupported::RULE,
    &inherited_value_lost::RULE,
    &urls_mismatch::RULE,
    &resources_mismatch::RULE,
    &name_contradicts_content::RULE,
    &list_would_skip::RULE,
    &test_in_no_list::RULE,
    &duplicate_entry::RULE,
    &malformed_line::RULE,
    &waiver_stale::RULE,
    &waiver_misses_platform::RULE,
    &waiver_redundant::RULE,
    &waiver_without_reason::RULE,
    &waivers_unsorted::RULE,
    &assertion_failed::RULE,
    &unused_allow::RULE,
    &unused_declaration::RULE,
    &hidden_option::RULE,
];

/// Every name that a finding can carry: the rules, then the errors that nothing silences.
pub fn all() -> impl Iterator<Item = &'static Rule> + Clone {
    RULES.iter().copied().chain(&language::ERRORS)
}

pub fn named(name: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.name == name)
}

/// Why `name` cannot be silenced, and what to do instead; `None` if it can be.
pub fn unfit_to_silence(name: &str) -> Option<(String, String)> {
    match named(name) {
        Some(Rule { check: Check::Fatal, .. }) => {
            Some((format!("`{name}` cannot be silenced"), "correct the error itself".into()))
        }
        Some(_) => None,
        None => {
            let near = crate::words::did_you_mean(name, RULES.iter().map(|rule| rule.name));
            Some((
                format!("unknown rule `{name}`"),
                near.unwrap_or_else(|| "`tcc explain` lists the rules".into()),
            ))
        }
    }
}

/// What every rule's file needs.
mod prelude {
    pub(super) use super::report::Report;
    pub(super) use super::subject::{Subject, Unit};
    pub(super) use super::{Check, Example, Options, Rule};
    pub(super) use crate::diagnostic::Level;
    pub(super) use crate::engine::{Release, Setting};
    pub(super) use crate::plan::{Plan, Role};
    pub(super) use crate::value::{Node, Value};
    pub(super) use crate::words::{all_of, count, one_of};
}

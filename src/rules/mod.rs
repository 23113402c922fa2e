//! The rules: one small file each, with its explanation, and one registry.
//!
//! A false alarm costs more than a miss. So a rule reads effective values, stays quiet when a fact
//! that it needs is unknown, and never sees a role without instances.

mod driver;
mod example;
mod explanation;
mod fatal;
mod faults;
mod grouping;
mod notation;
mod options;
mod prelude;
mod registry;
mod report;
mod rule;
mod safe_fixes;
mod subject;
mod waivers;

// One module for each rule.
mod assertion_failed;
mod block_never_selected;
mod buffer_below_prompt;
mod buffer_misaligned;
mod config_missing;
mod draft_model_mismatch;
mod draft_tokens_above_budget;
mod drift;
mod duplicate_entry;
mod duplicate_key;
mod gpu_mark_mismatch;
mod graph_limit_conflict;
mod graph_size_above_batch;
mod graph_size_above_tokens;
mod graph_sizes_untidy;
mod graphs_below_batch;
mod hidden_option;
mod inherited_value_lost;
mod invalid_value;
mod launcher_refuses;
mod limit_without_value;
mod list_check_fails;
mod list_misnamed;
mod list_would_skip;
mod malformed_line;
mod model_key_unknown;
mod model_not_divisible;
mod moe_backend_unsupported;
mod moe_split_mismatch;
mod name_contradicts_content;
mod node_too_small;
mod option_needs_option;
mod outdated_format;
mod outdated_option;
mod prompt_above_budget;
mod quant_unsupported;
mod queue_above_capacity;
mod reference_missing;
mod resources_mismatch;
mod roles_disagree;
mod sequence_too_short;
mod setting_not_applied;
mod shard_missing;
mod stage_too_small;
mod test_in_no_list;
mod transceiver_missing;
mod unbound_mark;
mod unknown_option;
mod unknown_test;
mod unreadable_python;
mod unrecognised_file;
mod unused_allow;
mod unused_declaration;
mod urls_mismatch;
mod waiver_misses_platform;
mod waiver_redundant;
mod waiver_stale;
mod waiver_without_reason;
mod waivers_unsorted;

pub use driver::{Checked, check};
pub use malformed_line::waivers_in_conflict;
pub use options::Options;
pub use registry::{all, constraints, named, silenceable, unfit_to_silence};
pub use waiver_misses_platform::miss as platform_miss;

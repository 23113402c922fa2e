//! Names of the findings that are raised before or after the rules run.
//!
//! No `allow` silences any but those of the second group.

pub const UNREADABLE_FILE: &str = "unreadable_file";
pub const SYNTAX_ERROR: &str = "syntax_error";
pub const UNKNOWN_NAME: &str = "unknown_name";
pub const DUPLICATE_NAME: &str = "duplicate_name";
pub const INVALID_EXPRESSION: &str = "invalid_expression";
pub const INVALID_SPEC: &str = "invalid_spec";
pub const OVERWRITTEN_SETTING: &str = "overwritten_setting";
pub const REFERENCE_CYCLE: &str = "reference_cycle";
pub const LIMIT_EXCEEDED: &str = "limit_exceeded";
pub const OUTPUT_CONFLICT: &str = "output_conflict";
pub const DRIFT: &str = "drift";
pub const STRAY_MARK: &str = "stray_mark";
pub const SPEC_PASSED_OVER: &str = "spec_passed_over";

pub const ASSERTION_FAILED: &str = "assertion_failed";
pub const INVALID_VALUE: &str = "invalid_value";
pub const UNKNOWN_OPTION: &str = "unknown_option";
pub const HIDDEN_OPTION: &str = "hidden_option";
pub const DUPLICATE_KEY: &str = "duplicate_key";
pub const UNRECOGNISED_FILE: &str = "unrecognised_file";
pub const UNREADABLE_PYTHON: &str = "unreadable_python";
pub const LIST_MISNAMED: &str = "list_misnamed";

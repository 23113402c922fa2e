//! The formats of configs: each one's reader beside its writer. All of it is pure, from text to text.

mod aggregated_perf;
pub mod call;
mod detect;
mod disagg;
mod edits;
pub mod engine_version;
mod family;
pub mod hand_written;
pub mod hf_config;
mod kubernetes;
mod launcher;
mod layout;
pub mod lookup;
mod options_file;
pub mod pairs;
mod perf_ids;
mod perf_runner;
mod perf_sanity;
mod reader;
mod recognition;
mod registry;
mod spec_edit;
mod srt_slurm;
pub mod worker_options;

pub use aggregated_perf::misspelt_keys;
pub use detect::{document_at, format_of};
pub use edits::text_edits;
pub use family::path_in_test;
pub use launcher::{Launcher, lay_out, read_back, settle_gpus, steering_keys};
pub use perf_ids::{PerfId, UNCOLLECTED, stray_ids, usual_id};
pub use registry::{all, default_for, document, is_writable, layout, named, schema};
pub use srt_slurm::{Recipe, RecipeSchema, RoleCount, role_name};

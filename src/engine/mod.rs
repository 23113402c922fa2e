//! What is known of TensorRT-LLM: options by release, effective values, GPUs and what runs on them.
//!
//! The facts live in the files under `data/`. They are the one source for checks, the JSON Schema,
//! completion, hover and the option reference.

pub mod condition;
pub mod constraints;
pub mod conversion;
mod defaults;
mod from_schema;
pub mod graphs;
pub mod hardware;
mod history;
pub mod options;
mod overlay;
mod release;
pub mod schema;
mod schema_files;
mod schema_parts;
mod settings;
pub mod support;
mod tables;
pub mod validation;
pub mod validator;
mod wording;
mod worker;

pub use history::{History, Standing};
pub use release::{Release, Releases};
pub use settings::{Setting, Settings};
pub use tables::{BUILT_IN, Engine, Tables};
pub use wording::{Wording, loop_for, loop_over};
pub use worker::{Effective, Runtime, Speculation};

/// Reads one of the tables under `data/`, which are built into the binary.
fn embedded<'t, T: serde::Deserialize<'t>>(text: &'t str) -> T {
    serde_yaml::from_str(text).expect("embedded tables are well formed, as their tests show")
}

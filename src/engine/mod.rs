//! What is known of TensorRT-LLM: options by release, effective values, GPUs and what runs on them.
//!
//! The facts live in the files under `data/`. They are the one source for checks, the JSON Schema,
//! completion, hover and the option reference.

pub mod faults;
pub mod graphs;
pub mod hardware;
pub mod options;
mod release;
pub mod schema;
pub mod support;
mod wording;
mod worker;

pub use release::{History, Release, Releases, Standing};
pub use wording::Wording;
pub use worker::{Effective, Runtime, Setting, Settings, Speculation};

/// Reads one of the embedded tables.
fn embedded<T: serde::de::DeserializeOwned>(text: &str) -> T {
    serde_yaml::from_str(text).expect("embedded tables are well formed, as their tests show")
}

//! The specs' data to the plan: what the keys mean, suites, params, IDs and files.
//!
//! `eval` knows the language alone. `vocabulary` and `domain` are all that it is told of
//! TensorRT-LLM's tests; the other files here take what it gives and check it.

mod built_ins;
mod checks;
mod declaration;
mod domain;
mod gpus;
mod ids;
pub mod keys;
mod list;
mod model;
mod params;
mod project;
mod python;
mod specs;
mod suite;
mod test;
mod vocabulary;

pub use self::python::{can_name_param, can_name_suite};
pub use self::specs::{Portion, lower};
pub use self::vocabulary::{OWN_NAMES, is_built_in};

//! YAML as PyYAML's safe loader sees it, which is YAML 1.1.
//!
//! libyaml-safer supplies the syntax, and PyYAML's rules for scalars and merge keys go on top.
//! The writer is our own because the Rust ones write YAML 1.2, where `no` and `1e-7` mean
//! something else, and because it is on the hot path of every build.
//!
//! A file that exists is edited in place: by [`edits`] for a fix, and by [`update`] for new data.

mod change;
mod editor;
mod events;
mod feed;
mod problem;
mod read;
mod scalar;
mod scan;
mod sketch;
mod splicer;
mod style;
mod token;
mod tree;
mod update;
mod write;

pub use change::edits;
pub use problem::Problem;
pub use read::{LoadedYaml, read, read_stream, read_within};
pub use scan::{Word, WordKind};
pub use sketch::Sketch;
pub use update::update;
pub use write::{YamlWriter, write, write_string};

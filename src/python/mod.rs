//! Python source to pytest cases: their IDs, their marks, what each launches and where it skips.
//!
//! Nothing is run or imported. An interpreter of its own goes through a module as Python would, on
//! values that may be unknown. Where it cannot tell what a statement does, it forgets all that the
//! statement could change. So what it still knows at the end is what pytest would find.

// Values.
mod changes;
mod format;
mod journal;
mod memo;
mod operators;
mod value;

// The interpreter.
mod attributes;
mod branches;
mod builtins;
mod calls;
mod classes;
mod expressions;
mod footprint;
mod forget;
mod functions;
mod imports;
mod interpolation;
mod interpreter;
mod methods;
mod os_path;
mod parse;
mod pytest_api;
mod records;
mod statements;
mod targets;
mod trace;

// What pytest and the harness make of a module.
mod accuracy;
mod admission;
mod case;
mod collect;
mod data;
mod engine_api;
mod fixtures;
mod generated;
mod ids;
mod launch;
mod parametrize;
mod skips;

pub use self::collect::{Collected, ListedCases, collect};
pub use self::imports::Library;
pub use self::parse::{is_same_code, is_too_deep};

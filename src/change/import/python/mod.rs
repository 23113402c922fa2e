//! The text of a test file, and the edits that hand its cases over to the specs.
//!
//! What the tests mean is for [`crate::python`] to say. This only finds where they are written.

mod commas;
mod function;
mod module;
mod surroundings;
mod tidy;
mod uses;

pub use self::commas::{Commas, Fate};
pub use self::function::{FunctionCode, Parametrize};
pub use self::module::{ConfigMap, ModuleCode, is_simple_mark};
pub use self::surroundings::EditedModule;
pub use self::tidy::tidied;
pub use self::uses::Uses;

//! Where the interpreter gets its files.

use std::path::Path;
use std::sync::Arc;

use crate::text::{FileId, Source};

pub trait Library: Sync {
    /// A Python file. `None` if it is not there, or is no text.
    fn source(&self, path: &Path) -> Option<(FileId, Arc<Source>)>;

    fn has_file(&self, path: &Path) -> bool;

    fn has_folder(&self, path: &Path) -> bool;
}

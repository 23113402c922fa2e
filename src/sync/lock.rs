//! Keeps writers out of one another's way.

use std::fs::File;
use std::path::Path;

use crate::workspace::{Failure, OutputPaths};

/// An advisory lock on a folder. It leaves no file behind, and ends with the process, however that ends.
pub struct Lock {
    _folder: Option<File>,
}

impl Lock {
    /// Locks the folder that all outputs lie in, which projects that share a list also share.
    pub fn for_outputs(output_paths: &OutputPaths) -> Result<Self, Failure> {
        let folder = &output_paths.boundary;
        std::fs::create_dir_all(folder).map_err(|error| Failure::io("create", folder, &error))?;
        Ok(Self::on(folder))
    }

    /// Waits for the lock. Where a folder cannot be locked, as on Windows and some network file
    /// systems, writers are left with atomic replacement and reading again before they write.
    pub fn on(folder: &Path) -> Self {
        Self { _folder: File::open(folder).ok().filter(|folder| folder.lock().is_ok()) }
    }
}

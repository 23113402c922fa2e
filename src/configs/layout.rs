//! What each format of config file provides.

use std::path::Path;

use super::recognition::Signature;
use crate::diagnostic::Findings;
use crate::plan::{Format, LauncherFile, NodeId, Test};
use crate::value::Map;

/// Reads and writes the files of a format in which each file is one [`Test`].
pub trait Layout: Sync {
    fn format(&self) -> &'static Format;

    /// How its files are known without parsing them.
    fn signature(&self) -> Signature;

    /// Whether a YAML document is of this format.
    fn recognises(&self, document: &Map) -> bool;

    /// Whether a file's place shows it to be for another program, whatever it holds.
    fn is_foreign_place(&self, _path: &Path) -> bool {
        false
    }

    /// Fills `test` with what the document states: the inverse of [`Self::write`].
    fn read(&self, document: &Map, test: &mut Test);

    /// The document that the test's roles, model and workload give, before `extra`.
    fn write(&self, test: &Test, findings: &mut Findings) -> Map;

    /// The node IDs that its pipeline makes from the name of the test's file; `None` if it makes none.
    fn node_ids(&self, _test: &Test, _findings: &mut Findings) -> Option<Vec<NodeId>> {
        None
    }

    /// Works out what the format's launcher, if it has one, makes of a test's document.
    fn launcher_file(&self, _document: Map, _test: &Test) -> Option<LauncherFile> {
        None
    }
}

/// Gives a multi-node test its launcher's file.
pub fn attach(layout: &dyn Layout, test: &mut Test, document: Map) {
    test.launcher_file = layout.launcher_file(document, test).map(Box::new);
}

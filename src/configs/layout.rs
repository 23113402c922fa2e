//! What each format of config file provides.

use super::recognition::Signature;
use crate::diagnostic::Findings;
use crate::plan::{Format, LauncherFile, NodeId, Test};
use crate::value::Map;

/// Rules see only the [`Test`] that a layout reads or writes.
pub trait Layout: Sync {
    fn format(&self) -> &'static Format;

    /// How its files are known without parsing them.
    fn signature(&self) -> Signature;

    /// Whether a YAML document is of this format.
    fn recognises(&self, document: &Map) -> bool;

    /// Fills `test` with what the document states: the inverse of [`Self::write`].
    fn read(&self, document: &Map, test: &mut Test);

    /// The document that the test's roles, model and workload give, before `extra`.
    fn write(&self, test: &Test, findings: &mut Findings) -> Map;

    /// The node IDs that its pipeline makes from the name of the test's file; `None` if it makes none.
    fn node_ids(&self, _test: &Test, _findings: &mut Findings) -> Option<Vec<NodeId>> {
        None
    }

    /// Works out the nodes of a launcher's document, and where it contradicts the test's roles.
    fn count_resources(&self, _cluster: &mut LauncherFile, _test: &Test) {}
}

/// Gives a multi-node test its document, and the account of its resources.
pub fn attach(layout: &dyn Layout, test: &mut Test, document: Map) {
    let mut cluster = LauncherFile::of(document);
    layout.count_resources(&mut cluster, test);
    test.launcher_file = Some(Box::new(cluster));
}

//! Makes the launcher's file of a test from its spec.

use std::sync::Arc;

use crate::configs::layout::attach;
use crate::configs::registry::layout;
use crate::diagnostic::{Finding, Findings};
use crate::plan::Test;
use crate::value::Map;

/// Derives the document of a multi-node test from a spec, and applies its `extra`.
pub fn lay_out(test: &mut Test) -> Findings {
    let mut findings = Findings::default();
    if !test.format.has_launcher || !test.is_whole {
        return findings;
    }
    // These files have no top level to inherit from, so each worker gets its copy.
    let written = test.launch.server.iter().filter(|(_, node)| !node.origin.is_default()).cloned();
    let inherited: Map = written.collect();
    for worker in test.launch.workers.iter_mut().filter(|_| !inherited.is_empty()) {
        worker.options = Arc::new(inherited.iter().chain(worker.options.iter()).cloned().collect());
    }
    test.launch.server = Arc::default();

    let derived = layout(test.format).write(test, &mut findings);
    match test.extra().unwrap_or(&Default::default()).apply(&derived) {
        Ok(document) => attach(layout(test.format), test, document),
        Err(error) => findings.0.push(Finding::from(&error)),
    }
    findings
}

/// Returns the test that a launcher's file states, if `extra` may have made that another one.
pub fn read_back(test: &Test) -> Option<Test> {
    let file =
        test.launcher_file.as_ref().filter(|_| test.extra().is_some_and(|it| !it.0.is_empty()))?;
    let mut stated = Test::new(test.name.clone(), test.span, test.format, test.origin.clone());
    layout(test.format).read(&file.document, &mut stated);
    Some(stated)
}

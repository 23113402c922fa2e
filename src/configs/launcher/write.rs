//! Fits a test of the specs to a format that has no top level, and makes its launcher's file.

use std::sync::Arc;

use crate::configs::layout::attach;
use crate::configs::options_file;
use crate::configs::registry::layout;
use crate::diagnostic::{Finding, Findings};
use crate::plan::Test;
use crate::value::{Key, Map, Node};

/// Gives each worker its copy of `server`. For a launcher, also derives the document and applies `extra`.
pub fn lay_out(test: &mut Test) -> Findings {
    let mut findings = Findings::default();
    // A slip elsewhere must not make the defaults of two roles look like options of one engine.
    if !test.is_whole && !test.format.is_one_engine() {
        return findings;
    }
    let is_written = |(_, node): &&(Key, Node)| !node.origin.is_default();
    let inherited: Map = test.launch.server.iter().filter(is_written).cloned().collect();
    for worker in &mut test.launch.workers {
        let own = worker.options.iter().filter(|it| test.format.has_launcher || is_written(it));
        if !inherited.is_empty() || !test.format.has_launcher {
            worker.options = Arc::new(merged(&inherited, own));
        }
    }
    test.launch.server = Arc::default();
    if test.format.is_one_engine() {
        if test.keys.command_line.get() == Some(true) {
            options_file::leave_to_flags(test);
        }
        return findings;
    }

    let derived = layout(test.format).write(test, &mut findings);
    match test.extra().unwrap_or(&Default::default()).apply(&derived) {
        Ok(document) => attach(layout(test.format), test, document),
        Err(error) => findings.0.push(Finding::from(&error)),
    }
    findings
}

/// Maps merge at every depth, as they do in a spec.
fn merged<'a>(inherited: &Map, own: impl Iterator<Item = &'a (Key, Node)>) -> Map {
    let merge = |(key, node): &(Key, Node)| {
        let maps = inherited.find(key).and_then(|it| it.value.as_map()).zip(node.value.as_map());
        let both = maps.map(|(under, over)| merged(under, over.iter()));
        (*key, both.map_or_else(|| node.clone(), |map| Node::new(map, node.origin.clone())))
    };
    inherited.iter().cloned().chain(own.map(merge)).collect()
}

/// Returns the test that a launcher's file states, if `extra` may have made that another one.
pub fn read_back(test: &Test) -> Option<Test> {
    let file =
        test.launcher_file.as_ref().filter(|_| test.extra().is_some_and(|it| !it.0.is_empty()))?;
    let mut stated = Test::new(test.name.clone(), test.span, test.format, test.origin.clone());
    layout(test.format).read(&file.document, &mut stated);
    super::settle_gpus(&mut stated);
    Some(stated)
}

//! JUnit reports, as pytest and TensorRT-LLM's pipeline write them.

use roxmltree::{Document, Node};

use crate::ci::{FailedCase, with_dots};
use crate::text::Source;

/// The cases of a report that failed or had an error, or why it is no report.
pub fn failures(report: &Source) -> Result<Vec<FailedCase>, String> {
    let document =
        Document::parse(&report.text).map_err(|error| format!("its XML is broken ({error})"))?;
    let root = document.root_element().tag_name().name();
    if !["testsuites", "testsuite"].contains(&root) {
        return Err(format!("it starts with <{root}>, not with <testsuites>"));
    }
    let cases = document.descendants().filter(|node| node.has_tag_name("testcase"));
    Ok(cases.filter_map(|case| failure(case, report)).collect())
}

fn failure(case: Node, report: &Source) -> Option<FailedCase> {
    let fault =
        case.children().find(|it| it.has_tag_name("failure") || it.has_tag_name("error"))?;
    let attribute = |node: Node, name| node.attribute(name).unwrap_or_default().to_owned();
    let is_of_collection = attribute(fault, "message") == "collection failure";
    let class = match attribute(case, "classname") {
        // The pipeline's report of the tests that never ended leaves some classes empty.
        class if class.is_empty() && !is_of_collection => with_dots(&attribute(case, "file")),
        class => class,
    };
    Some(FailedCase {
        suite: attribute(case.parent()?, "name"),
        class,
        name: attribute(case, "name"),
        is_of_collection,
        place: format!("{}:{}", report.name, report.line_of(case.range().start) + 1),
    })
}

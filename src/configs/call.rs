//! The options that a call in Python gives, as a test like any other.

use std::sync::Arc;

use super::disagg;
use super::layout::Layout;
use crate::plan::python::{CallKind, EngineCall};
use crate::plan::{CaseLaunch, ConfigFolder, Format, Role, Test, TestOrigin, Worker};
use crate::text::Span;
use crate::value::{Map, Node, Origin, Value, Written};

const KEYWORDS: &str = "LLM";

/// No command line lies between the call and the engine, so an absent option has its default.
static FORMAT: Format = Format {
    name: "LLM call",
    roles: &[(Role::Aggregated, KEYWORDS)],
    sections: |tables| &tables.worker,
    role_keys: |tables| &tables.worker,
    role_keys_in_file: |tables| &tables.worker,
    has_server: false,
    has_launcher: false,
    shows_order_of_env: false,
    folder: ConfigFolder::Configs,
};

/// All that a call's workers get. `config` is what it overrides, if it does.
pub fn document_of(call: &EngineCall, config: &Map) -> Map {
    match call.kind {
        CallKind::Engine => {
            let options =
                Node::new(call.options.clone(), Origin::new(call.span, Written::AsExpression));
            Map::from_iter((!call.options.is_empty()).then(|| (KEYWORDS.into(), options)))
        }
        CallKind::Servers => call.options.clone(),
        // The harness merges one level, so a map inside a section is replaced whole.
        CallKind::Overrides => {
            let merged = call.options.iter().map(|(key, node)| {
                let sections =
                    config.find(key).and_then(|it| it.value.as_map()).zip(node.value.as_map());
                let both = sections
                    .map(|(old, new)| old.iter().chain(new.iter()).cloned().collect::<Map>());
                (
                    *key,
                    Node::new(
                        both.map_or_else(|| node.value.clone(), Value::from),
                        node.origin.clone(),
                    ),
                )
            });
            config.iter().cloned().chain(merged).collect()
        }
    }
}

/// `span` is the place of the case.
pub fn test_of(launch: CaseLaunch, span: Span) -> Test {
    let is_engine = launch.kind == CallKind::Engine;
    let (launch, format) = (Arc::new(launch), if is_engine { &FORMAT } else { &disagg::FORMAT });
    let mut test = Test::new(launch.name.clone(), span, format, TestOrigin::Call(launch.clone()));
    if is_engine {
        let options = match launch.root.get(KEYWORDS).map(|node| &node.value) {
            Some(Value::Map(options)) => options.clone(),
            _ => Arc::default(),
        };
        let (role, span) = (Role::Aggregated, launch.span);
        test.launch.workers.push(Worker { role, options, env: None, span, is_written: true });
    } else {
        disagg::Disagg.read(&launch.root, &mut test);
    }
    test
}

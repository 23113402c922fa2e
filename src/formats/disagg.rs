//! The config of the disaggregated test harness and of `trtllm-serve disaggregated`.

use std::sync::{Arc, LazyLock};

use super::Layout;
use crate::diagnostic::Findings;
use crate::engine::options::{SERVER, Table};
use crate::plan::{Role, Test, Worker};
use crate::value::{Entries, Map, Node, Value};

pub struct Disagg;

const SECTIONS: [(Role, &str); 2] =
    [(Role::Context, "context_servers"), (Role::Generation, "generation_servers")];

static KEYS: LazyLock<Table> =
    LazyLock::new(|| Table::read(include_str!("data/disagg.yaml")).over(&SERVER));

impl Layout for Disagg {
    fn recognises(&self, document: &Map) -> bool {
        SECTIONS.iter().any(|(_, key)| document.get(key).is_some())
    }

    fn read(&self, document: &Map, test: &mut Test) {
        let mut server = document.clone();
        for (role, key) in SECTIONS {
            let node = document.get(key);
            let options = match node.map(|node| &node.value) {
                Some(Value::Map(options)) => {
                    server = server.filtered(|other| other.as_str() != key);
                    options.clone()
                }
                // A section that is no map stays at the top level, where its type is reported.
                other => {
                    test.is_whole &= other.is_none();
                    Arc::default()
                }
            };
            let span = node.map_or(test.span, |node| node.origin.key);
            test.workers.push(Worker {
                role,
                options,
                env: None,
                span,
                is_written: node.is_some(),
            });
        }
        test.server = Arc::new(server);
    }

    fn write(&self, test: &Test, _: &mut Findings) -> Map {
        let mut document = Entries::with_capacity(test.server.len() + SECTIONS.len());
        test.server.iter().for_each(|(key, node)| document.push(*key, node.clone()));
        for (role, key) in SECTIONS {
            if let Some((worker, written)) = test.worker(role).zip(test.keys.get(role.name())) {
                document.insert(
                    key.into(),
                    Node::new(Value::Map(worker.options.clone()), written.origin.clone()),
                );
            }
        }
        document.into()
    }

    fn sections(&self) -> &'static Table {
        &KEYS
    }

    fn role_path(&self, role: Role) -> Option<&'static str> {
        SECTIONS.iter().find(|(other, _)| *other == role).map(|&(_, key)| key)
    }
}

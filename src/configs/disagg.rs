//! The config of the disaggregated test harness and of `trtllm-serve disaggregated`.

use std::sync::Arc;

use super::layout::Layout;
use super::options_file;
use super::recognition::Signature;
use crate::diagnostic::Findings;
use crate::engine::BUILT_IN;
use crate::engine::options::Table;
use crate::plan::{ConfigFolder, Format, Role, Test, Worker};
use crate::value::{Entries, Key, Map, Node, Value};

pub struct Disagg;

pub static FORMAT: Format = Format {
    name: "disagg",
    roles: &SECTIONS,
    sections: |tables| &tables.disagg_file,
    role_keys: |tables| &tables.role,
    role_keys_in_file: |tables| &tables.role,
    has_server: true,
    has_launcher: false,
    shows_order_of_env: false,
    folder: ConfigFolder::Configs,
};

const SECTIONS: [(Role, &str); 2] =
    [(Role::Context, "context_servers"), (Role::Generation, "generation_servers")];

/// With this key the workers register themselves, so a front server needs no section for them.
const CLUSTER: &str = "disagg_cluster";

impl Layout for Disagg {
    fn format(&self) -> &'static Format {
        &FORMAT
    }

    fn signature(&self) -> Signature {
        Signature {
            noun: "a disaggregated config",
            keys: &[SECTIONS[0].1, SECTIONS[1].1],
            words: &[SECTIONS[0].1, SECTIONS[1].1, CLUSTER],
            in_broken_text: |sketch| {
                SECTIONS.iter().any(|(_, key)| sketch.has_at_top(key))
                    || sketch.has_at_top(CLUSTER) && sketch.has("cluster_uri")
            },
            needs: "put `context_servers` and `generation_servers` at the top level",
        }
    }

    fn recognises(&self, document: &Map) -> bool {
        let known =
            |map: &Map, table: &Table| map.iter().any(|(key, _)| table.get(key.as_str()).is_some());
        // Editors have a `context_servers` too, which holds names of the user's choice.
        let is_foreign = |section: &Map| {
            !section.is_empty()
                && !known(section, &BUILT_IN.role)
                && !known(document, &BUILT_IN.server)
        };
        match SECTIONS.map(|(_, key)| document.get(key)) {
            [Some(only), None] => !only.value.as_map().is_some_and(is_foreign),
            [None, None] if document.get(CLUSTER).is_none() => false,
            // Other launchers have a key of that name, and a worker names its cluster too.
            [None, None] => {
                let keys = BUILT_IN.server.get(CLUSTER).map(|cluster| &cluster.children);
                let is_known = |(key, _): &(Key, Node)| BUILT_IN.server.get(key.as_str()).is_some();
                let is_ours = keys.is_some_and(|keys| known(document.section(CLUSTER), keys))
                    || document.len() > 1 && document.iter().all(is_known);
                is_ours && !options_file::recognises(document)
            }
            [_, generation] => generation.is_some(),
        }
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
            let is_written = node.is_some();
            test.launch.workers.push(Worker { role, options, env: None, span, is_written });
        }
        test.launch.server = Arc::new(server);
    }

    fn write(&self, test: &Test, _: &mut Findings) -> Map {
        let mut document = Entries::with_capacity(test.launch.server.len() + SECTIONS.len());
        test.launch.server.iter().for_each(|(key, node)| document.push(*key, node.clone()));
        for (role, key) in SECTIONS {
            if let Some((worker, written)) =
                test.launch.worker(role).zip(test.keys.all.get(role.name()))
            {
                let options = Value::Map(worker.options.clone());
                document.insert(key.into(), Node::new(options, written.origin.clone()));
            }
        }
        document.into()
    }
}

//! What the multi-node formats share: the parts of building a document and of reading one.

use std::sync::Arc;

use crate::configs::srt_slurm::whole_number;
use crate::diagnostic::{Findings, code};
use crate::engine::BUILT_IN;
use crate::engine::hardware::Gpu;
use crate::engine::support::Quant;
use crate::plan::keys::{ModelKeys, TestKeys, Workload};
use crate::plan::{Format, Launch, Model, Role, Test, Worker};
use crate::value::{Change, Entries, Key, Map, Node, Origin, Value, Written};
use crate::words::joined;

/// Builds one map of a derived document. A value that is `None` is left out.
pub struct DerivedMap {
    entries: Entries<Node>,
    origin: Origin,
}

impl DerivedMap {
    pub fn new(test: &Test) -> Self {
        Self { entries: Entries::new(), origin: Origin::new(test.span, Written::ByDefault) }
    }

    /// Adds a value that tcc worked out.
    pub fn derived(self, key: &str, value: Option<impl Into<Value>>) -> Self {
        let node = value.map(|value| Node::new(value, self.origin.clone()));
        self.node(key, node)
    }

    /// Adds a value that keeps the origin of what it is made from.
    pub fn node(mut self, key: &str, node: Option<Node>) -> Self {
        if let Some(node) = node {
            self.entries.push(key.into(), node);
        }
        self
    }

    /// Adds a map, unless it is empty.
    pub fn section(self, key: &str, inner: impl Into<Map>) -> Self {
        self.derived(key, Some(inner.into()).filter(|map| !map.is_empty()))
    }
}

impl From<DerivedMap> for Map {
    fn from(section: DerivedMap) -> Self {
        section.entries.into()
    }
}

/// A worker's engine options without its `num_instances`, if its role is written.
pub fn engine_options(worker: &Worker) -> Option<Map> {
    worker.is_written.then(|| worker.options.filtered(|key| key.as_str() != "num_instances"))
}

pub fn instances(worker: &Worker) -> Option<Node> {
    worker.options.get("num_instances").cloned()
}

pub fn precision(launch: &Launch) -> Option<Node> {
    let model = launch.model.as_ref()?;
    Some(Node::new(model.quants.first()?.precision(), model.facts.quant.node()?.origin.clone()))
}

/// The concurrencies as one string.
pub fn concurrencies(workload: &Workload, separator: &str) -> Option<Node> {
    let node = workload.concurrency.node()?;
    let text = joined(node.one_or_many().iter().map(|item| &item.value), separator);
    Some(Node::new(text, node.origin.clone()))
}

/// The GPU types that the test names, in its order.
pub fn named_gpus(test: &Test) -> impl Iterator<Item = (&Gpu, &Origin)> {
    let items = test.keys.gpus.node().into_iter().flat_map(Node::one_or_many);
    items.filter_map(|item| Some((test.gpu_types().named(item.value.as_str()?)?, &item.origin)))
}

/// The section whose keys in `extra` steer what is derived, and those keys, `gpus_per_node` first.
pub fn steering_keys(format: &Format) -> (&'static str, [&'static str; 2]) {
    let keys = ["gpus_per_node", "spread_workers"];
    let section =
        (format.sections)(&BUILT_IN).iter().find(|section| section.children.get(keys[0]).is_some());
    (section.map_or("", |section| section.name()), keys)
}

/// What `extra` sets `section.key` to.
pub fn in_extra<'a>(test: &'a Test, section: &str, key: &str) -> Option<&'a Node> {
    match test.extra()?.0.get(section)? {
        Change::Set(node) => node.value.as_map()?.get(key),
        Change::Within { patch, .. } if let Some(Change::Set(node)) = patch.0.get(key) => {
            Some(node)
        }
        _ => None,
    }
}

/// Whether a spec says neither which GPU it runs on nor, in `extra`, how many a node has.
pub fn lacks_gpu(test: &Test, section: &str) -> bool {
    let decides_count = |change: &Change| match change {
        Change::Remove => true,
        Change::Set(node) => {
            node.value.as_map().is_some_and(|it| it.is_empty() || it.get("gpus_per_node").is_some())
        }
        Change::Within { patch, .. } => patch.0.get("gpus_per_node").is_some(),
    };
    test.keys.gpus.node().is_none()
        && !test.extra().and_then(|it| it.0.get(section)).is_some_and(decides_count)
}

/// GPUs in a node: as `extra` says in `section`, or else as is usual for the test's first GPU type.
pub fn gpus_per_node(test: &Test, section: &str, findings: &mut Findings) -> Option<i64> {
    if lacks_gpu(test, section) {
        let message =
            format!("a test in the {} format must say which GPU it runs on", test.format.name);
        findings
            .error(code::INVALID_SPEC, test.span, message)
            .help("add, for example, `gpus = [\"GB200\"]`; its nodes are counted from that");
    }
    match in_extra(test, section, "gpus_per_node") {
        Some(written) => whole_number(&written.value).filter(|&count| count >= 1),
        None => named_gpus(test).next().map(|(gpu, _)| gpu.per_node),
    }
}

/// What a reader finds in a document, each part as the node that states it.
#[derive(Default)]
pub struct Stated<'a> {
    pub model_name: Option<&'a Node>,
    pub model_path: Option<&'a Node>,
    pub precision: Option<&'a Node>,
    pub gpus: Option<&'a Node>,
    pub input_tokens: Option<&'a Node>,
    pub output_tokens: Option<&'a Node>,
    pub concurrency: Option<&'a Node>,
    pub env: Option<Node>,
}

impl Stated<'_> {
    /// Puts into `test` the parts that are well formed.
    pub fn fill(self, test: &mut Test) {
        let count = |node: Option<&Node>| {
            node.filter(|node| node.value.as_int().is_some_and(|count| count >= 1)).cloned()
        };
        let workload = DerivedMap::new(test)
            .node("input_tokens", count(self.input_tokens))
            .node("output_tokens", count(self.output_tokens))
            .node("concurrency", self.concurrency.and_then(levels));
        let keys = DerivedMap::new(test)
            .section("workload", workload)
            .node("gpus", self.gpus.cloned())
            .node("env", self.env);
        test.set_keys(keys.into());
        let text = |node: Option<&Node>| node?.value.as_text().cloned();
        let facts = DerivedMap::new(test).node("quant", self.precision.cloned());
        test.launch.model = Some(Arc::new(Model {
            name: text(self.model_name).unwrap_or_default(),
            path: text(self.model_path).unwrap_or_default(),
            quants: text(self.precision).map(|it| Quant::meant_by(&it)).unwrap_or_default(),
            facts: ModelKeys::read(facts.into()),
        }));
    }
}

/// Spells the GPU types that a file names as tcc does. If one is unknown, none counts.
pub fn settle_gpus(test: &mut Test) {
    let Some(node) = test.keys.gpus.node() else { return };
    let known = |item: &Node| {
        let gpu = test.gpu_types().named(item.value.as_str()?)?;
        Some(Node::new(gpu.name.as_str(), item.origin.clone()))
    };
    let items: Option<Vec<_>> = node.one_or_many().iter().map(known).collect();
    let gpus =
        items.filter(|it| !it.is_empty()).map(|it| Node::new(Value::list(it), node.origin.clone()));
    let keep = |(key, node): &(Key, Node)| {
        Some((*key, if key.as_str() == "gpus" { gpus.clone()? } else { node.clone() }))
    };
    test.keys = TestKeys::read(test.keys.all.iter().filter_map(keep).collect());
}

/// The numbers of `8`, `"4x8"`, `"4 8"` or `["4", 8]`: one int, or a list of several.
fn levels(node: &Node) -> Option<Node> {
    let mut levels = Vec::new();
    for item in node.one_or_many() {
        let Some(text) = item.value.as_str() else {
            levels.push(item.value.as_int()?);
            continue;
        };
        for part in text.split(['x', ' ', ',']).filter(|part| !part.is_empty()) {
            levels.push(part.parse().ok()?);
        }
    }
    let value = match levels[..] {
        _ if levels.is_empty() || levels.iter().any(|&level| level < 1) => return None,
        [only] => only.into(),
        _ => Value::list_of(levels, &node.origin),
    };
    Some(Node::new(value, node.origin.clone()))
}

/// Adds a role with these options to `test`, with `count` as its `num_instances`.
pub fn read_worker(
    test: &mut Test,
    role: Role,
    options: Option<&Node>,
    count: Option<&Node>,
    env: Option<Map>,
) {
    let map = options.and_then(|node| node.value.as_map());
    test.is_whole &= map.is_some();
    let count = count.filter(|count| count.value.as_int().is_some_and(|count| count >= 0));
    let count = count.map(|count| (Key::from("num_instances"), count.clone()));
    let written = map.unwrap_or(Map::EMPTY).iter().cloned();
    test.launch.workers.push(Worker {
        role,
        options: Arc::new(count.into_iter().chain(written).collect()),
        env: env.filter(|env| !env.is_empty()).map(Arc::new),
        span: options.map_or(test.span, |node| node.origin.key),
        is_written: map.is_some(),
    });
}

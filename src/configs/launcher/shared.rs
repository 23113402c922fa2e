//! What the multi-node formats share: the parts of building a document and of reading one.

use std::sync::Arc;

use crate::diagnostic::{Findings, code};
use crate::engine::hardware::Gpu;
use crate::engine::support::Quant;
use crate::engine::{BUILT_IN, Release, Settings};
use crate::plan::keys::ModelKeys;
use crate::plan::{Format, Model, Role, Test, Worker};
use crate::value::{Change, Entries, Key, Map, Node, Origin, Value, Written};

/// Builds one map of a derived document. Values that are unknown are left out.
pub struct Section {
    entries: Entries<Node>,
    origin: Origin,
}

impl Section {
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

impl From<Section> for Map {
    fn from(section: Section) -> Self {
        section.entries.into()
    }
}

/// A worker's engine options, without its `num_instances`.
pub fn engine_options(worker: &Worker) -> Map {
    worker.options.filtered(|key| key.as_str() != "num_instances")
}

pub fn instances(worker: &Worker) -> Option<Node> {
    worker.options.get("num_instances").cloned()
}

pub fn precision(test: &Test) -> Option<Node> {
    let model = test.model.as_ref()?;
    Some(Node::new(model.quants.first()?.precision(), model.facts.quant.node()?.origin.clone()))
}

/// The concurrencies as one string.
pub fn concurrencies(test: &Test, separator: &str) -> Option<Node> {
    let node = test.workload.concurrency.node()?;
    Some(Node::new(
        crate::words::joined(node.one_or_many().iter().map(|item| &item.value), separator),
        node.origin.clone(),
    ))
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
    match test.extra.0.get(section)? {
        Change::Set(node) => node.value.as_map()?.get(key),
        Change::Within { patch, .. } if let Some(Change::Set(node)) = patch.0.get(key) => {
            Some(node)
        }
        _ => None,
    }
}

/// GPUs in a node: as `extra` says in `section`, or else as is usual for the test's first GPU type.
pub fn gpus_per_node(test: &Test, section: &str, findings: &mut Findings) -> Option<i64> {
    if let Some(written) = in_extra(test, section, "gpus_per_node") {
        return written.value.as_int().filter(|&count| count >= 1);
    }
    let is_unset = test.extra.0.get(section).is_some_and(|change| match change {
        Change::Remove => true,
        Change::Set(node) => node.value.as_map().is_some_and(|map| map.is_empty()),
        Change::Within { patch, .. } => patch.0.get("gpus_per_node").is_some(),
    });
    if test.keys.gpus.node().is_none() && !is_unset {
        findings
            .error(
                code::INVALID_SPEC,
                test.span,
                format!("a test in the {} format must say which GPU it runs on", test.format.name),
            )
            .help("add, for example, `gpus = [\"GB200\"]`; its nodes are counted from that");
    }
    named_gpus(test).next().map(|(gpu, _)| gpu.per_node)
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
        let workload = Section::new(test)
            .node("input_tokens", count(self.input_tokens))
            .node("output_tokens", count(self.output_tokens))
            .node("concurrency", self.concurrency.and_then(levels));
        let gpus = self.gpus.and_then(|node| {
            let known = |item: &Node| {
                Some(Node::new(
                    test.gpu_types().named(item.value.as_str()?)?.name.as_str(),
                    item.origin.clone(),
                ))
            };
            let items = node
                .one_or_many()
                .iter()
                .map(known)
                .collect::<Option<Vec<_>>>()
                .filter(|items| !items.is_empty());
            Some(Node::new(Value::list(items?), node.origin.clone()))
        });
        let keys = Section::new(test)
            .section("workload", workload)
            .node("gpus", gpus)
            .node("env", self.env);
        test.set_keys(keys.into());
        let text = |node: Option<&Node>| node?.value.as_text().cloned();
        test.model = Some(Arc::new(Model {
            name: text(self.model_name).unwrap_or_default(),
            path: text(self.model_path).unwrap_or_default(),
            quants: text(self.precision)
                .map(|precision| Quant::meant_by(&precision))
                .unwrap_or_default(),
            facts: ModelKeys::read(
                Section::new(test).node("quant", self.precision.cloned()).into(),
            ),
        }));
    }
}

/// The numbers of `8`, `"4x8"`, `"4 8"` or `["4", 8]`: one int, or a list of several.
fn levels(node: &Node) -> Option<Node> {
    let mut levels = Vec::new();
    for item in node.one_or_many() {
        match item.value.as_str() {
            Some(text) => levels.extend(
                text.split(['x', ' ', ','])
                    .filter(|part| !part.is_empty())
                    .map(|part| part.parse().ok()),
            ),
            None => levels.push(item.value.as_int()),
        }
    }
    let levels = levels
        .into_iter()
        .map(|level| level.filter(|&level| level >= 1))
        .collect::<Option<Vec<i64>>>()?;
    let value = match levels[..] {
        [] => return None,
        [only] => only.into(),
        _ => Value::list_of(levels, &node.origin),
    };
    Some(Node::new(value, node.origin.clone()))
}

/// Adds the role whose options are at `path`, with `count` as its `num_instances`.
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
    test.workers.push(Worker {
        role,
        options: Arc::new(
            count.into_iter().chain(map.into_iter().flat_map(|map| map.iter().cloned())).collect(),
        ),
        env: env.filter(|env| !env.is_empty()).map(Arc::new),
        span: options.map_or(test.span, |node| node.origin.key),
        is_written: map.is_some(),
    });
}

/// The lines that write a worker's parallel sizes.
pub fn parallel_sizes(worker: &Worker) -> Vec<(Origin, String)> {
    let written = Settings::PARALLEL_SIZES
        .into_iter()
        .filter_map(|size| Some((Settings::of(&worker.options).count(size)?, size)));
    let relevant = written.filter(|(size, _)| size.value > 1);
    relevant
        .filter_map(|(size, option)| {
            Some((size.origin()?.clone(), format!("{} is {}", option, size.value)))
        })
        .collect()
}

/// The engine's version in the name of its own image, also where that is a file made from it.
/// Other images, such as Dynamo's, carry versions of their own.
pub fn version_of_image(image: Option<&Node>) -> Option<Release> {
    let name = image?.value.as_str()?;
    let (_, rest) = name.split_once("tensorrt-llm")?;
    let tag = rest
        .strip_prefix(['/', '+', '_'])?
        .strip_prefix("release")?
        .strip_prefix([':', '+', '_'])?;
    Release::leading(tag).map(|(release, _)| release).filter(|release| *release != release.series())
}

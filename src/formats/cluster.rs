//! What the multi-node formats share: building a document, reading one, and applying `extra`.

use std::sync::Arc;

use super::layout;
use crate::diagnostic::{Finding, Findings, code};
use crate::engine::Settings;
use crate::engine::hardware::Gpu;
use crate::engine::options::WORKER;
use crate::engine::support::Quant;
use crate::plan::{Cluster, Contradiction, Model, Role, Test, Worker};
use crate::value::{Change, Entries, Key, Map, Node, Origin, Value, Written};

/// Derives the document of a multi-node test from a spec, and applies its `extra`.
pub fn lay_out(test: &mut Test) -> Findings {
    let mut findings = Findings::default();
    if !test.format.is_multi_node() || !test.is_whole {
        return findings;
    }
    // These files have no top level to inherit from, so each worker gets its copy.
    let written = test.server.iter().filter(|(_, node)| !node.origin.is_default()).cloned();
    let inherited: Map = written.collect();
    for worker in test.workers.iter_mut().filter(|_| !inherited.is_empty()) {
        worker.options = Arc::new(inherited.iter().chain(worker.options.iter()).cloned().collect());
    }
    test.server = Arc::default();

    let derived = layout(test.format).write(test, &mut findings);
    match test.extra.apply(&derived) {
        Ok(document) => {
            let overrides = overrides(&document, test);
            attach(test, document);
            if let Some(cluster) = test.cluster.as_mut().filter(|_| !overrides.is_empty()) {
                cluster.contradictions = overrides;
            }
        }
        Err(error) => findings.0.push(Finding::from(&error)),
    }
    findings
}

/// Gives a multi-node test its document, and the account of its resources.
pub fn attach(test: &mut Test, document: Map) {
    let layout = layout(test.format);
    let mut cluster = Cluster {
        document,
        sections: layout.sections(),
        contradictions: Vec::new(),
        nodes: None,
        placeholders: Vec::new(),
        is_generation_only: false,
    };
    layout.account(&mut cluster, test);
    test.cluster = Some(Box::new(cluster));
}

/// Where the finished document says something else than the test does.
fn overrides(document: &Map, test: &Test) -> Vec<Contradiction> {
    let mut stated = Test::new(test.name.clone(), test.span, test.format);
    layout(test.format).read(document, &mut stated);
    let mut found = Vec::new();
    let mut differs = |role, path: &str, stated: &Node, meant: Option<&Node>, cure: &str| {
        let against = meant
            .map(|meant| (meant.origin.clone(), format!("the test says {}", meant.value.brief())));
        found.push(Contradiction {
            role,
            breaks_the_run: true,
            stated: stated.origin.clone(),
            message: format!(
                "`extra` makes {path} {}, which is not what the test says",
                stated.value.brief()
            ),
            against: against.into_iter().collect(),
            cure: format!("{cure}, where the rules see it, and remove it from `extra`"),
        });
    };
    for (worker, meant) in
        stated.workers.iter().filter_map(|worker| Some((worker, test.worker(worker.role)?)))
    {
        worker.options.for_each_leaf(&mut |path, node| {
            let path = crate::words::joined(path, ".");
            let meant = meant.options.at(&path);
            if meant.is_none_or(|meant| meant.value != node.value)
                && !is_same_line(node, meant, worker, test)
            {
                differs(Some(worker.role), &format!("`{path}`"), node, meant, "set it in the role");
            }
        });
    }
    for path in ["workload.input_tokens", "workload.output_tokens", "workload.concurrency", "gpus"]
    {
        let Some((stated, meant)) = stated.keys.at(path).zip(test.keys.at(path)) else { continue };
        let is_meant = |item: &Node| {
            meant
                .one_or_many()
                .iter()
                .any(|meant| meant.value == item.value || same_gpu(meant, item))
        };
        if !stated.one_or_many().iter().all(is_meant) && !meant.value.extent().has_unknown {
            differs(None, &format!("`{path}`"), stated, Some(meant), "set it in the test");
        }
    }
    if let Some((stated, meant)) = stated.model.as_ref().zip(test.model.as_ref())
        && let Some(precision) = stated.facts.get("quant").filter(|_| !stated.quants.is_empty())
        && meant
            .quants
            .first()
            .is_some_and(|meant| stated.quants.iter().all(|quant| quant.name != meant.name))
    {
        differs(
            None,
            "the precision",
            precision,
            meant.facts.get("quant"),
            "set the model's `quant`",
        );
    }
    found
}

/// A dotted path cannot find a key that is an int or holds a dot; its origin tells that it is the role's own.
fn is_same_line(node: &Node, meant: Option<&Node>, worker: &Worker, test: &Test) -> bool {
    let mut is_own = node.origin.is_default();
    if let (None, Some(own)) = (meant, test.worker(worker.role)) {
        own.options.for_each_leaf(&mut |_, leaf| {
            is_own |= leaf.origin.identity() == node.origin.identity()
        });
    }
    is_own
}

fn same_gpu(a: &Node, b: &Node) -> bool {
    let gpu = |node: &Node| Gpu::named(node.value.as_str()?);
    gpu(a).is_some() && gpu(a) == gpu(b)
}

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
    Some(Node::new(model.quants.first()?.precision(), model.facts.get("quant")?.origin.clone()))
}

/// The concurrencies as one string.
pub fn concurrencies(test: &Test, separator: &str) -> Option<Node> {
    let node = test.keys.at("workload.concurrency")?;
    Some(Node::new(
        crate::words::joined(node.one_or_many().iter().map(|item| &item.value), separator),
        node.origin.clone(),
    ))
}

/// The GPU types that the test names, in its order.
pub fn named_gpus(test: &Test) -> impl Iterator<Item = (&'static Gpu, &Origin)> {
    let items = test.keys.get("gpus").into_iter().flat_map(Node::one_or_many);
    items.filter_map(|item| Some((Gpu::named(item.value.as_str()?)?, &item.origin)))
}

/// The section whose keys in `extra` steer what is derived, and those keys, `gpus_per_node` first.
pub fn steering_keys(format: crate::plan::Format) -> (&'static str, [&'static str; 2]) {
    let keys = ["gpus_per_node", "spread_workers"];
    let section =
        layout(format).sections().iter().find(|section| section.children.get(keys[0]).is_some());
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
    let is_unset = matches!(test.extra.0.get(section), Some(Change::Remove))
        || matches!(test.extra.0.get(section), Some(Change::Within { patch, .. }) if patch.0.get("gpus_per_node").is_some());
    if test.keys.get("gpus").is_none() && !is_unset {
        findings
            .error(
                code::INVALID_SPEC,
                test.span,
                format!(
                    "a test in the {} format must say which GPU it runs on",
                    test.format.name()
                ),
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
                    Gpu::named(item.value.as_str()?)?.name.as_str(),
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
        test.keys = Section::new(test)
            .section("workload", workload)
            .node("gpus", gpus)
            .node("env", self.env)
            .into();
        let text = |node: Option<&Node>| node?.value.as_text().cloned();
        test.model = Some(Arc::new(Model {
            name: text(self.model_name).unwrap_or_default(),
            path: text(self.model_path).unwrap_or_default(),
            quants: text(self.precision)
                .map(|precision| Quant::meant_by(&precision))
                .unwrap_or_default(),
            facts: Section::new(test).node("quant", self.precision.cloned()).into(),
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
    let sizes = ["tensor_parallel_size", "pipeline_parallel_size", "context_parallel_size"];
    let written = sizes
        .into_iter()
        .filter_map(|size| Some((Settings::of(&worker.options).count(size)?, WORKER.get(size)?)));
    let relevant = written.filter(|(size, _)| size.value > 1);
    relevant
        .filter_map(|(size, option)| {
            Some((size.origin()?.clone(), format!("{} is {}", option.path, size.value)))
        })
        .collect()
}

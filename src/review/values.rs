//! Every value of a test that reaches an output, by dotted path.

use crate::formats;
use crate::plan::Test;
use crate::value::{Map, Node, Origin, Written};
use crate::words::joined;

/// One value, with its path split where a role's name ends.
pub struct Leaf {
    /// A role, `server` for the top of a disaggregated config, or else empty.
    pub scope: &'static str,
    pub path: String,
    pub node: Node,
}

/// In the order of the config, and then what only the params module and the lists hold.
pub fn leaves(test: &Test) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    let mut add = |scope, prefix: &str, map: &Map| {
        map.for_each_leaf(&mut |path, node| {
            leaves.push(Leaf {
                scope,
                path: format!("{prefix}{}", joined(path, ".")),
                node: node.clone(),
            })
        });
    };
    add(
        "server",
        "",
        &test.server.filtered(|key| {
            key.as_str() != "model"
                || test.server.find(key).is_some_and(|node| !node.origin.is_default())
        }),
    );
    for worker in &test.workers {
        add(worker.role.name(), "", &worker.options);
        add(worker.role.name(), "env.", worker.env());
    }
    add(
        "",
        "",
        &test.keys.filtered(|key| {
            matches!(
                key.as_str(),
                "workload" | "params" | "isolation" | "timeout_minutes" | "format"
            )
        }),
    );
    add("", "env.", &test.env());
    if let Some(cluster) = &test.cluster {
        add("", "", &cluster.document);
    }
    // The launcher's sections for the roles repeat what is above.
    let of_roles: Vec<_> = test
        .workers
        .iter()
        .filter_map(|worker| formats::layout(test.format).role_path(worker.role))
        .collect();
    leaves.retain(|leaf| {
        !leaf.scope.is_empty() || !of_roles.iter().any(|path| leaf.path.starts_with(path))
    });
    let path = test.model.as_ref().and_then(|model| model.facts.get("path"));
    leaves.extend(path.map(|node| Leaf { scope: "", path: "model".into(), node: node.clone() }));
    let origin = test
        .keys
        .get("file")
        .map_or(Origin::new(test.span, Written::ByDefault), |file| file.origin.clone());
    leaves.push(Leaf {
        scope: "",
        path: "file".into(),
        node: Node::new(test.file.as_str(), origin),
    });
    leaves
}

impl Leaf {
    pub fn name(&self) -> String {
        if self.scope.is_empty() {
            self.path.clone()
        } else {
            format!("{}.{}", self.scope, self.path)
        }
    }
}

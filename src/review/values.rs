//! Every value of a test that reaches an output, by dotted path.

use crate::configs;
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

/// The values of the config file alone, which is all that a hand-written test has.
pub fn config_leaves(test: &Test) -> Vec<Leaf> {
    leaves_of(test, &configs::document(test))
}

/// The same for the file as it stands, which may differ from a spec.
pub fn leaves_on_disk(test: &Test) -> Vec<Leaf> {
    test.edited_config().map_or_else(|| config_leaves(test), |data| leaves_of(test, data))
}

fn leaves_of(test: &Test, config: &Map) -> Vec<Leaf> {
    let mut leaves = Vec::new();
    config.for_each_leaf(&mut |path, node| {
        let path = joined(path, ".");
        let in_role = test.format.roles.iter().find_map(|(role, section)| {
            Some((role.name(), path.strip_prefix(section)?.strip_prefix('.')?))
        });
        let outside = if test.format.has_server { "server" } else { "" };
        let (scope, path) = in_role.unwrap_or((outside, &path));
        add_by_item(Leaf { scope, path: path.into(), node: node.clone() }, &mut leaves);
    });
    leaves.sort_by_key(|leaf| (leaf.scope.is_empty(), leaf.scope != "server", leaf.scope));
    leaves
}

/// A list of maps, such as a server's clients, is too long to be read as one value.
fn add_by_item(leaf: Leaf, leaves: &mut Vec<Leaf>) {
    let items = leaf.node.value.as_list().filter(|items| !items.is_empty());
    let maps: Option<Vec<&Map>> = items.and_then(|items| {
        items.iter().map(|item| item.value.as_map().filter(|map| !map.is_empty())).collect()
    });
    let Some(maps) = maps else { return leaves.push(leaf) };
    for (position, map) in maps.into_iter().enumerate() {
        map.for_each_leaf(&mut |path, node| {
            let path = format!("{}[{position}].{}", leaf.path, joined(path, "."));
            leaves.push(Leaf { scope: leaf.scope, path, node: node.clone() });
        });
    }
}

/// In the order of the config, and then what only the params module and the lists hold.
pub fn leaves(test: &Test) -> Vec<Leaf> {
    if test.is_hand_written() {
        return config_leaves(test);
    }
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
        &test.launch.server.filtered(|key| {
            key.as_str() != "model"
                || test.launch.server.find(key).is_some_and(|node| !node.origin.is_default())
        }),
    );
    for worker in &test.launch.workers {
        add(worker.role.name(), "", &worker.options);
        add(worker.role.name(), "env.", worker.env());
    }
    add(
        "",
        "",
        &test.keys.all.filtered(|key| {
            matches!(
                key.as_str(),
                "workload" | "params" | "isolation" | "timeout_minutes" | "format"
            )
        }),
    );
    add("", "env.", &test.env());
    if let Some(cluster) = &test.launcher_file {
        add("", "", &cluster.document);
    }
    // The launcher's sections for the roles repeat what is above.
    let of_roles: Vec<_> = test
        .launch
        .workers
        .iter()
        .filter_map(|worker| test.format.role_path(worker.role))
        .collect();
    leaves.retain(|leaf| {
        !leaf.scope.is_empty() || !of_roles.iter().any(|path| leaf.path.starts_with(path))
    });
    let path = test.launch.model.as_ref().and_then(|model| model.facts.path.node());
    leaves.extend(path.map(|node| Leaf { scope: "", path: "model".into(), node: node.clone() }));
    let origin = test
        .keys
        .file
        .node()
        .map_or(Origin::new(test.span, Written::ByDefault), |file| file.origin.clone());
    leaves.push(Leaf {
        scope: "",
        path: "file".into(),
        node: Node::new(test.file.as_str(), origin),
    });
    leaves
}

impl Leaf {
    /// False for a setting of `test` that its pytest function does not receive.
    pub fn is_applied(&self, test: &Test) -> bool {
        match self.path.as_str() {
            _ if test.is_hand_written() || self.scope == "server" => true,
            "timeout_minutes" => test.applies_timeout(),
            path => !path.starts_with("env.") || test.applies_environment(),
        }
    }

    pub fn name(&self) -> String {
        if self.scope.is_empty() {
            self.path.clone()
        } else {
            format!("{}.{}", self.scope, self.path)
        }
    }
}

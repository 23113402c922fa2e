//! One statement of an imported test.

use crate::plan::Role;
use crate::value::Key;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpecLine {
    /// The keys from the root of the test, or for an `allow` the rule.
    pub path: Vec<Key>,
    pub action: Effect,
    pub comments: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    /// An expression, which may read final values.
    Set(String),
    /// Sets the key to this loop variable, in the rows where that is not null.
    SetIfGiven(String),
    /// Adds the items of this list.
    Add(String),
    Unset,
    /// Declares a param of this type.
    Require(&'static str),
    /// Allows a rule for the setting whose path is `at`.
    Allow {
        at: Vec<Key>,
        reason: String,
    },
}

impl SpecLine {
    pub fn new(path: &[&str], action: Effect) -> Self {
        Self::at(path.iter().map(|&key| key.into()).collect(), action)
    }

    pub fn at(path: Vec<Key>, action: Effect) -> Self {
        Self { path, action, comments: Vec::new() }
    }

    pub fn set(path: &[&str], expression: impl ToString) -> Self {
        Self::new(path, Effect::Set(expression.to_string()))
    }

    pub fn add(path: &[&str], items: impl ToString) -> Self {
        Self::new(path, Effect::Add(items.to_string()))
    }

    /// The first key, such as `context` or `extra`.
    pub fn scope(&self) -> &str {
        self.path[0].as_str()
    }

    pub fn leaf(&self) -> &str {
        self.path[self.path.len() - 1].as_str()
    }

    pub fn value(&self) -> &str {
        if let Effect::Set(text) = &self.action { text } else { "" }
    }

    pub fn is_in_role(&self) -> bool {
        self.scope() == "workers" || Role::named(self.scope()).is_some()
    }

    /// Whether it says which file or pytest case this is, rather than what is in the config.
    pub fn is_about_case(&self) -> bool {
        ["file", "node_id", "id", "gpu_count", "lists", "marks", "timeout_minutes", "params"]
            .contains(&self.scope())
    }
}

/// Turns each statement that both roles have into one under `workers`.
pub fn share_between_roles(lines: Vec<SpecLine>) -> Vec<SpecLine> {
    let (generation, mut lines): (Vec<_>, Vec<_>) =
        lines.into_iter().partition(|line| line.scope() == "generation" && line.path.len() > 1);
    let of_context = lines.iter().enumerate().filter(|(_, line)| line.scope() == "context");
    let of_context: rustc_hash::FxHashMap<_, _> =
        of_context.map(|(position, line)| (line.path[1..].to_vec(), position)).collect();
    for line in generation {
        let twin = of_context.get(&line.path[1..]).map(|&position| &mut lines[position]);
        match twin.filter(|twin| twin.action == line.action) {
            Some(twin) => {
                twin.path[0] = "workers".into();
                if twin.comments != line.comments {
                    twin.comments.extend(line.comments);
                }
            }
            None => lines.push(line),
        }
    }
    lines
}

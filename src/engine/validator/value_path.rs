//! A path into what was validated, and the written values along it.

use crate::engine::Settings;
use crate::value::{Key, Map, Node, Value};
use crate::words::excerpt;

/// By the first key of a path: the options that the path is in, and how many of its keys lead to those.
pub type SourceOf<'f, 'a> = &'f dyn Fn(&str) -> (Settings<'a>, usize);

#[derive(Clone)]
pub struct ValuePath<'f, 'a> {
    pub keys: Vec<String>,
    pub source_of: SourceOf<'f, 'a>,
}

impl<'a> ValuePath<'_, 'a> {
    pub fn up_to(&self, depth: usize) -> Self {
        Self { keys: self.keys.iter().take(depth).cloned().collect(), ..*self }
    }

    pub fn join(&self, keys: &[&str]) -> Self {
        let keys = self.keys.iter().cloned().chain(keys.iter().map(|&key| key.into()));
        Self { keys: keys.collect(), ..*self }
    }

    pub fn root(&self) -> &str {
        self.keys.first().map_or("", String::as_str)
    }

    /// The options that it is in, and its path from there.
    fn source(&self) -> (Settings<'a>, &[String]) {
        let (settings, skipped) = (self.source_of)(self.root());
        (settings, self.keys.get(skipped..).unwrap_or_default())
    }

    pub fn node(&self) -> Option<&'a Node> {
        let (settings, keys) = self.source();
        let (first, rest) = keys.split_first()?;
        let find = |map: &'a Map, key: &str| {
            let others = || [key.parse().ok().map(Key::Int), Some(Key::Exotic(key.into()))];
            map.get(key).or_else(|| others().iter().flatten().find_map(|key| map.find(key)))
        };
        let top = find(settings.own, first).or_else(|| find(settings.inherited, first))?;
        rest.iter().try_fold(top, |node, key| match &node.value {
            Value::Map(map) => find(map, key),
            other => other.as_list()?.get(key.parse::<usize>().ok()?),
        })
    }

    /// Itself, or the nearest map around it that is written and at least `least` deep.
    pub fn nearest_written(self, least: usize) -> Self {
        let mut around = (least..=self.keys.len()).rev().map(|depth| self.up_to(depth));
        around.find(|it| it.node().is_some() || it.is_unknown()).unwrap_or(self)
    }

    /// Whether a command line that tcc cannot see may set it.
    pub fn is_unknown(&self) -> bool {
        let (settings, keys) = self.source();
        settings.find(&keys.join(".")).is_some_and(|(node, _)| node.value.is_unknown())
    }

    pub fn name(&self) -> String {
        let skipped = self.keys.len() - self.source().1.len();
        let step = |depth: usize| match self.up_to(depth).node().map(|parent| &parent.value) {
            Some(Value::List(_)) => format!("[{}]", self.keys[depth]),
            _ => format!(".{}", self.keys[depth]),
        };
        excerpt((skipped..self.keys.len()).map(step).collect::<String>().trim_start_matches('.'))
    }
}

//! Which of a test's settings a finding points at, as `allow RULE at PATH` names it.

use super::test::Test;
use crate::diagnostic::Finding;
use crate::text::Span;
use crate::value::{Change, Key, Map, Node, Origin, Patch};

/// What `at` takes for a finding that points at no setting.
const WHOLE_TEST: &str = "name";

impl Test {
    /// Whether a finding points at the setting with this path.
    pub fn is_about(&self, finding: &Finding, path: &[Key]) -> bool {
        let related = finding.related.iter().flat_map(|label| self.settings_at(label.span));
        let related = related.filter(|other| other[0].as_str() != WHOLE_TEST);
        self.settings_at(finding.span()).into_iter().chain(related).any(|other| other == path)
    }

    /// The paths of the settings that a test of the specs has from this place. There is one at least.
    pub fn settings_at(&self, place: Span) -> Vec<Vec<Key>> {
        let mut search = Search { place, path: Vec::new(), found: Vec::new() };
        search.in_map(&self.keys.all);
        search.path.push("extra".into());
        self.extra().into_iter().for_each(|extra| search.in_patch(extra));
        if search.found.is_empty() { vec![vec![WHOLE_TEST.into()]] } else { search.found }
    }
}

struct Search {
    place: Span,
    path: Vec<Key>,
    found: Vec<Vec<Key>>,
}

impl Search {
    fn in_map(&mut self, map: &Map) {
        map.iter().for_each(|(key, node)| self.in_node(*key, node));
    }

    fn in_node(&mut self, key: Key, node: &Node) {
        self.at(key, &node.origin, |it| it.in_map(node.value.as_map().unwrap_or(Map::EMPTY)));
    }

    fn in_patch(&mut self, patch: &Patch) {
        for (key, change) in patch.0.iter() {
            match change {
                Change::Set(node) => self.in_node(*key, node),
                Change::Within { patch, origin, .. } => {
                    self.at(*key, origin, |it| it.in_patch(patch))
                }
                Change::Remove => {}
            }
        }
    }

    /// A setting counts only if none inside it does.
    fn at(&mut self, key: Key, origin: &Origin, inside: impl FnOnce(&mut Self)) {
        let known = self.found.len();
        self.path.push(key);
        inside(self);
        let is_here = origin.key.contains(self.place) || origin.span.contains(self.place);
        if is_here && !origin.is_default() && self.found.len() == known {
            self.found.push(self.path.clone());
        }
        self.path.pop();
    }
}

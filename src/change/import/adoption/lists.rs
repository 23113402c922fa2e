//! The lists that run a moved case, as `list` declarations.

use std::collections::{BTreeMap, BTreeSet};

use crate::change::import::line::SpecLine;
use crate::change::import::{names, print};
use crate::ci::{Listing, Listings};
use crate::plan::{Entry, ListFile};
use crate::value::{Map, Value, quoted};
use crate::workspace::{Checkout, paths};

pub struct Lists<'a> {
    project: &'a Checkout,
    listings: Listings<'a>,
    /// The names that a new list must not have.
    taken: &'a mut BTreeSet<String>,
    /// The name and the text of each new declaration, by its file and block.
    declared: BTreeMap<(String, usize), (String, String)>,
}

impl<'a> Lists<'a> {
    pub fn of(project: &'a Checkout, taken: &'a mut BTreeSet<String>) -> Self {
        Self { project, listings: Listings::of(&project.plan), taken, declared: BTreeMap::new() }
    }

    /// Returns the lists that run a node ID, and why each of its other lines stays hand-written.
    /// Declares each list that is new.
    pub fn running(&mut self, node_id: &str) -> (Vec<String>, Vec<String>) {
        let listings = self.listings.listings_of(node_id);
        let lines: Vec<_> = listings.iter().filter_map(Listing::own_line).collect();
        let (mut names, mut left) = (Vec::new(), Vec::new());
        for &(file, entry) in &lines {
            let source = &self.project.sources[file.file];
            let path = paths::relative(&self.project.projects[0].output_paths.lists, &source.path);
            let condition = &file.blocks[entry.block].condition;
            let is_twin = |(other, line): &&(&ListFile, &Entry)| {
                (other.file, line.block) == (file.file, entry.block)
            };
            let obstacle = if !entry.is_bare() {
                "says more than the node ID"
            } else if lines.iter().filter(is_twin).count() > 1 {
                "is there twice"
            } else if file.blocks.iter().filter(|other| other.condition == *condition).count() > 1 {
                "is in one of two blocks with the same condition"
            } else if !file.malformed.is_empty() {
                "is in a file with a malformed line"
            } else {
                names.push(self.name_of(path, entry.block, condition));
                continue;
            };
            left.push(format!("its line in {path} {obstacle}"));
        }
        left.dedup();
        (names, left)
    }

    fn name_of(&mut self, path: String, block: usize, condition: &Map) -> String {
        let mut known = self.project.plan.lists();
        if let Some(list) = known.find(|list| *list.file == *path && list.condition == *condition) {
            return list.name.to_string();
        }
        let stem = path.rsplit('/').next().and_then(|name| name.split('.').next());
        let stage = condition.at("terms.stage").and_then(|node| node.value.as_str());
        let words = format!("{} {}", stem.unwrap_or_default(), stage.unwrap_or_default());
        let lines = self.statements(&path, condition);
        let declare = || {
            let name = names::for_global(&words, self.taken);
            let text = print::named("list", &name, &[], &lines);
            (name, text)
        };
        self.declared.entry((path, block)).or_insert_with(declare).0.clone()
    }

    /// Returns a list's statements: the keys that stand for parts of its condition, then the other parts.
    fn statements(&self, path: &str, condition: &Map) -> Vec<SpecLine> {
        let value = |path: &str| condition.at(path).map(|node| &node.value);
        let only_wildcard = match value("wildcards.gpu").and_then(Value::as_list) {
            Some([only]) => only.value.as_str(),
            _ => None,
        };
        let mut types = self.project.projects[0].project.gpu_types.iter();
        let gpu = types.find(|gpu| Some(gpu.wildcard.as_str()) == only_wildcard);
        let bounds = ["gte", "lte"].map(|it| value(&format!("ranges.system_gpu_count.{it}")));
        let is_exact = bounds[0] == bounds[1] && condition.section(COUNT).len() == bounds.len();
        let count = bounds[0].and_then(Value::as_int).filter(|&count| count > 0 && is_exact);
        let stage = value("terms.stage").and_then(Value::as_str);
        let stage = stage.filter(|stage| ["pre_merge", "post_merge"].contains(stage));
        let (mut lines, mut covered) = (vec![SpecLine::set(&["file"], quoted(path))], Vec::new());
        let mut state = |key: &str, in_condition: &'static str, text: Option<String>| {
            covered.extend(text.is_some().then_some(in_condition));
            lines.extend(text.map(|text| SpecLine::set(&[key], text)));
        };
        state("gpu", "wildcards.gpu", gpu.map(|gpu| quoted(&gpu.name)));
        state("gpu_count", COUNT, count.map(|count| count.to_string()));
        state("stage", "terms.stage", stage.map(quoted));
        condition.for_each_leaf(&mut |keys, node| {
            let head = crate::words::joined(keys.iter().take(2), ".");
            if !covered.contains(&head.as_str()) {
                let mut line = SpecLine::set(&["condition"], &node.value);
                line.path.extend(keys.iter().copied());
                lines.push(line);
            }
        });
        lines
    }

    pub fn text(&self) -> String {
        self.declared.values().map(|(_, text)| text.as_str()).collect()
    }
}

const COUNT: &str = "ranges.system_gpu_count";

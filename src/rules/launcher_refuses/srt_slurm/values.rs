//! The single values that `srtctl` cannot use.

use super::Srtctl;
use crate::configs::{Recipe, RecipeSchema};
use crate::engine::options::{OptionInfo, Type};
use crate::rules::prelude::*;
use crate::value::{Map, Origin};
use crate::words::Hint;

/// The keys that take only the values in their rows, as far as tcc knows.
const CHOICES: [&str; 5] = [
    "frontend.type",
    "frontend.placement.node",
    "benchmark.type",
    "benchmark.placement.node",
    "engine.numa_memory_bind",
];
/// More such keys. Their values were still the same when schema 1 ended, so it has no others.
const SETTLED_CHOICES: [&str; 2] = ["dynamo.request_plane", "dynamo.event_plane"];

impl Srtctl<'_> {
    pub(super) fn string_maps(&mut self) {
        let holds_strings =
            |it: &&OptionInfo| it.facts.types.has(Type::Map) && it.facts.items.has(Type::String);
        for OptionInfo { path, .. } in
            self.recipe.sections().all().into_iter().filter(holds_strings)
        {
            for (key, node) in self.recipe.document.section(path).iter() {
                let Node { value, origin } = node;
                if value.as_str().is_none() && !value.is_unknown() && !self.is_from_env(origin) {
                    let message =
                        format!("`{key}` in {path} must be a string, not {}", value.kind());
                    self.at_value(node, message, "put it in quotes");
                }
            }
        }
    }

    /// Whether a value is one of the test's variables, which were checked when it was made.
    fn is_from_env(&self, origin: &Origin) -> bool {
        let test = self.subject.test;
        let has_it =
            |env: &Map| env.iter().any(|(_, it)| it.origin.identity() == origin.identity());
        has_it(&test.env()) || test.launch.workers.iter().any(|worker| has_it(worker.env()))
    }

    pub(super) fn choices(&mut self) {
        for path in CHOICES.into_iter().chain(SETTLED_CHOICES) {
            let Some(option) = self.recipe.sections().at(path.split('.')) else { continue };
            let known = option.facts.values.iter().map(String::as_str);
            if let Some((text, node)) = self.text(path)
                && known.clone().all(|it| it != text)
                && Recipe::converted(&node.value, option).is_none()
            {
                let is_sure =
                    self.recipe.schema == RecipeSchema::One && SETTLED_CHOICES.contains(&path);
                let message = format!("{} is no `{path}` that tcc knows", node.value.brief());
                let finding = self.report.at_span(Level::error_if(is_sure), node.span(), message);
                finding.help(Hint::among(text, known));
                if !is_sure {
                    finding.note("srtctl refuses it, unless it is newer than tcc");
                }
            }
        }
    }

    pub(super) fn concurrencies(&mut self) {
        // Other clients split the text in ways of their own.
        if let Some(("sa-bench" | "sglang-bench", _)) = self.text("benchmark.type")
            && let Some((levels, node)) = self.text("benchmark.concurrencies")
            && levels.split('x').any(|level| level.trim().parse::<u64>().is_err())
        {
            let message = format!("{} is no list of concurrencies", node.value.brief());
            self.at_value(node, message, "put an `x` between the numbers, as in \"4x8x16\"");
        }
    }
}

//! What `srtctl apply` refuses, beyond the names and types that the tables of keys hold.

mod keys;
mod settings;
mod values;
mod workers;

use crate::configs::{Recipe, RecipeSchema};
use crate::diagnostic::code;
use crate::engine::conversion::Converted;
use crate::rules::prelude::*;
use crate::words::Hint;

pub fn check(subject: &Subject, recipe: Recipe, report: &mut Report) {
    let (earlier, is_fragment) = (report.raised.len(), recipe.is_fragment(subject.test));
    let mut srtctl = Srtctl { subject, recipe, is_fragment, report };
    srtctl.schema();
    // In the wrong schema, all else would follow from that one slip.
    if srtctl.report.raised.len() == earlier {
        srtctl.required_keys();
        srtctl.string_maps();
        srtctl.choices();
        srtctl.concurrencies();
        srtctl.topology();
        srtctl.settings();
        if recipe.schema == RecipeSchema::Two {
            srtctl.moved_keys();
            srtctl.unused_benchmark_keys();
            srtctl.roles();
            srtctl.engines();
        }
    }
    srtctl.unknown_keys(earlier);
}

/// Goes through a recipe as `srtctl` does when it loads one.
struct Srtctl<'a> {
    subject: &'a Subject<'a>,
    recipe: Recipe<'a>,
    is_fragment: bool,
    report: &'a mut Report,
}

impl<'a> Srtctl<'a> {
    fn at_key(&mut self, node: &Node, message: impl Into<String>, cure: impl Into<Hint>) {
        self.report.at_span(Level::Error, node.origin.key, message).help(cure);
    }

    /// Reports a malformed value, which is an `invalid_value` here as in a worker's options.
    fn at_value(&mut self, node: &Node, message: String, cure: &str) {
        let finding = self.report.at_span(Level::Error, node.span(), message);
        finding.help(cure).rule = code::INVALID_VALUE;
    }

    /// Reports a key that the recipe lacks, at the nearest map that is there.
    fn absent(&mut self, path: &str, message: &str, cure: &str) {
        if self.recipe.lacks(path) && !self.is_fragment {
            let mut maps =
                path.rmatch_indices('.').filter_map(|(end, _)| self.recipe.node(&path[..end]));
            // A map in a profile may be one that other tests complete.
            let nearest = maps.find(|map| map.origin.via.is_none());
            let span = nearest.map_or(self.subject.test.span, |map| map.origin.key);
            self.report.at_span(Level::Error, span, message).help(cure);
        }
    }

    /// The string at `path`, unless it is a placeholder that a launcher fills in later.
    fn text(&self, path: &str) -> Option<(&'a str, &'a Node)> {
        let node = self.recipe.node(path)?;
        let text = node.value.as_str()?;
        (!self.subject.test.is_placeholder(node)).then_some((text, node))
    }

    /// What `srtctl` loads for a key, spelt as the tables spell a default. `None` where tcc cannot
    /// tell: for a placeholder, a wrong type, a choice that it does not know, or a fragment's gap.
    fn loaded(&self, path: &str) -> Option<String> {
        let option = self.recipe.sections().at(path.split('.'))?;
        let (choices, default) = (&option.facts.values, || option.facts.defaults.wording());
        let Some(Node { value, .. }) = self.recipe.node(path) else {
            return default().filter(|_| !self.is_fragment);
        };
        if value.is_unknown() || !option.facts.types.admit(value) {
            return Recipe::converted(value, option).map(Converted::value).map(|it| it.to_string());
        }
        if value.as_str().is_none() {
            return Some(value.to_string());
        }
        let text = self.text(path)?.0.to_owned();
        (choices.is_empty() || choices.contains(&text)).then_some(text)
    }

    fn loads(&self, path: &str, value: &str) -> bool {
        self.loaded(path).is_some_and(|it| it == value)
    }
}

mod cache;
mod execution;
mod parallelism;
mod speculation;

use super::prelude::*;
use crate::engine::Settings;

pub static RULE: Rule = Rule {
    name: "option_needs_option",
    level: "error where the worker or its requests fail, a warning where the engine adjusts",
    finds: "One setting that needs or excludes another: in prefill graphs, load balancing, Helix, \
            DWDP, the KV cache, the transceiver, speculation and a few smaller features.",
    outcome: "Most of these stop the worker at start-up. The rest make it change a value, so that \
              the test runs something else than it says.",
    example: Example::test(
        "generation { tp = 4, enable_lm_head_tp_in_adp = true }",
        "generation { tp = 4, enable_lm_head_tp_in_adp = true, dp = true }",
    ),
    check: Check::Worker(check),
};

fn check(subject: &Subject, unit: &Unit, report: &mut Report) {
    let mut pairs = Pairs { subject, unit, settings: unit.settings, report };
    execution::check(&mut pairs);
    parallelism::check(&mut pairs);
    cache::check(&mut pairs);
    speculation::check(&mut pairs);
}

/// A condition that surely holds, with the line that shows it unless a default does.
type Holds<'a> = Option<Option<&'a Node>>;

/// Lets each dependency be written as one statement: this setting, with that condition, is wrong.
struct Pairs<'a, 'r> {
    subject: &'r Subject<'a>,
    unit: &'r Unit<'a>,
    settings: Settings<'a>,
    report: &'r mut Report,
}

impl<'a> Pairs<'a, '_> {
    #[track_caller]
    fn clash(
        &mut self,
        level: Level,
        setting: Option<&Node>,
        condition: Holds,
        message: &str,
        cure: &str,
    ) {
        if let (Some(setting), Some(witness)) = (setting, condition) {
            self.report
                .at(level, setting, message)
                .involving(witness.map(|node| &node.origin), "the other setting")
                .help(cure);
        }
    }

    /// `setting` cannot work while `condition` holds.
    #[track_caller]
    fn refused(&mut self, setting: Option<&Node>, condition: Holds, message: &str, cure: &str) {
        self.clash(Level::Error, setting, condition, message, cure);
    }

    /// The engine works around it, or the refusal is only inferred.
    #[track_caller]
    fn doubtful(&mut self, setting: Option<&Node>, condition: Holds, message: &str, cure: &str) {
        self.clash(Level::Warning, setting, condition, message, cure);
    }

    fn is_from(&self, release: Release) -> bool {
        self.subject.releases.oldest() >= release
    }

    fn set(&self, path: &str) -> Holds<'a> {
        self.settings.node(path).map(Some)
    }

    fn unset(&self, path: &str) -> Holds<'a> {
        self.settings.lacks(path).then_some(None)
    }

    fn on(&self, path: &str) -> Holds<'a> {
        self.settings.enabled(path).map(Some)
    }

    /// For a switch that is off by default.
    fn off(&self, path: &str) -> Holds<'a> {
        self.settings.disabled(path).map(|flag| flag.node)
    }

    /// The node that writes `false` at `path`.
    fn switched_off(&self, path: &str) -> Option<&'a Node> {
        self.off(path).flatten()
    }

    fn differs(&self, path: &str, default: &'a str, wanted: &str) -> Holds<'a> {
        self.settings
            .text_or(path, default)
            .filter(|text| !text.value.eq_ignore_ascii_case(wanted))
            .map(|text| text.node)
    }
}

/// Holds if the number is known and passes.
fn when<'a>(number: Option<Setting<'a, i64>>, passes: impl Fn(i64) -> bool) -> Holds<'a> {
    number.filter(|number| passes(number.value)).map(|number| number.node)
}

fn above_one(number: Option<Setting<'_, i64>>) -> Holds<'_> {
    when(number, |number| number > 1)
}

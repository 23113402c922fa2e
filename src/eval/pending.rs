//! The settings and names whose values are being worked out. A repeat among them is a cycle.

use super::ledger::Ledger;
use super::outcome::{Failed, Outcome};
use crate::diagnostic::code;
use crate::text::Span;
use crate::value::{Key, Value};
use crate::words::joined;

/// A value that is worked out when it is first needed.
#[derive(Clone, Default)]
pub enum Lazy {
    #[default]
    Untouched,
    /// It is being worked out, at this position of [`Pending`].
    Waiting(usize),
    Done(Outcome<Value>),
}

#[derive(Default)]
pub struct Pending {
    /// The values that are being worked out, outermost first.
    pub links: Vec<Waiting>,
}

pub struct Waiting {
    pub name: Key,
    pub span: Span,
    pub is_setting: bool,
}

impl Pending {
    /// Reports that the value at position `first` is needed to work itself out.
    pub fn cycle(&self, first: usize, ledger: &mut Ledger) -> Failed {
        let chain = &self.links[first..];
        let names = chain.iter().chain(&chain[..1]).map(|link| &link.name);
        let message = format!("`{}` depends on itself: {}", chain[0].name, joined(names, " -> "));
        let finding = ledger.error(code::REFERENCE_CYCLE, chain[0].span, message);
        for link in chain.iter().skip(1).take(8) {
            finding.related(link.span, format!("`{}` is set here", link.name));
        }
        if chain[0].is_setting {
            finding.help(
                "a reference reads the final value, not an earlier one; name the starting value \
                 with `let`",
            );
        }
        Failed
    }
}

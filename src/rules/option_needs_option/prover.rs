//! Proves a constraint's conditions for one worker.

use super::facts::{Scalar, fact};
use crate::engine::condition::{Clause, OptionCondition, Predicate, Term};
use crate::engine::constraints::Constraint;
use crate::engine::conversion::to_number;
use crate::rules::prelude::*;

pub struct Prover<'a, 'r> {
    pub subject: &'r Subject<'a>,
    pub running: &'r RunningRole<'a>,
}

/// The lines that show a clause to hold. A default has no line.
#[derive(Default)]
pub struct Proof<'a> {
    pub node: Option<&'a Node>,
    /// What it was compared with.
    pub other: Option<&'a Node>,
}

impl<'a> Prover<'a, '_> {
    /// The level of a constraint that the worker breaks, and the proofs of its `at` and its `when`.
    pub fn breach(&self, constraint: &Constraint) -> Option<(Level, Vec<Proof<'a>>)> {
        let level = constraint.level_in(self.subject.releases)?;
        let conditions = std::iter::once(&constraint.at).chain(&constraint.when);
        Some((level, conditions.map(|it| self.proof(it)).collect::<Option<_>>()?))
    }

    fn proof(&self, condition: &OptionCondition) -> Option<Proof<'a>> {
        condition.0.iter().find_map(|clause| self.clause(clause))
    }

    /// `message` with a value in place of each `{$fact}`.
    pub fn filled_in(&self, message: &'static str) -> String {
        let value = |part: &'static str| {
            let term = Term::try_from(part).ok().filter(|term| matches!(term, Term::Fact(_)))?;
            Some(self.value(term)?.value.to_string())
        };
        message.split(['{', '}']).map(|part| value(part).unwrap_or_else(|| part.into())).collect()
    }

    fn clause(&self, &Clause { term, test }: &Clause) -> Option<Proof<'a>> {
        let settings = self.running.settings;
        let at = |node| Proof { node: Some(node), other: None };
        let is_among = |words: &str, text| words.split('|').any(|it| it.eq_ignore_ascii_case(text));
        match (term, test) {
            (Term::Option(path), Predicate::Set) => settings.node(path).map(at),
            (Term::Option(path), Predicate::Filled) => {
                settings.node(path).filter(|list| !list.one_or_many().is_empty()).map(at)
            }
            (Term::Option(path), Predicate::Null) => settings.null(path).map(at),
            (Term::Option(path), Predicate::Absent) => {
                (settings.lacks(path) && settings.null(path).is_none()).then(Proof::default)
            }
            (Term::Option(path), Predicate::Unset | Predicate::Off) if settings.lacks(path) => {
                Some(Proof::default())
            }
            (Term::Option(path), Predicate::On | Predicate::Off | Predicate::False) => {
                let flag = settings.flag_or(path, false)?;
                flag.node.filter(|_| flag.value == matches!(test, Predicate::On)).map(at)
            }
            (_, Predicate::Compares(order, other)) => self.compared(term, other, |it| it == order),
            (_, Predicate::Differs(other)) => self.compared(term, other, |order| order.is_ne()),
            _ => {
                let Setting { value, node } = self.value(term)?;
                let holds = match (value, test) {
                    (Scalar::Flag(flag), Predicate::On) => flag,
                    (Scalar::Flag(flag), Predicate::Off) => !flag,
                    (Scalar::Word(text), Predicate::Is(words)) => is_among(words, text),
                    (Scalar::Word(text), Predicate::Isnt(words)) => !is_among(words, text),
                    _ => false,
                };
                holds.then_some(Proof { node, other: None })
            }
        }
    }

    fn compared(
        &self,
        left: Term,
        right: Term,
        passes: impl Fn(std::cmp::Ordering) -> bool,
    ) -> Option<Proof<'a>> {
        let (left, right) = (self.number(left)?, self.number(right)?);
        let order = left.value.partial_cmp(&right.value)?;
        passes(order).then_some(Proof { node: left.node, other: right.node })
    }

    fn number(&self, term: Term) -> Option<Setting<'a, f64>> {
        if let Term::Option(path) = term {
            let node = self.running.settings.node(path)?;
            return Some(Setting { value: to_number(&node.value)?, node: Some(node) });
        }
        match self.value(term)? {
            Setting { value: Scalar::Number(value), node } => Some(Setting { value, node }),
            _ => None,
        }
    }

    fn value(&self, term: Term) -> Option<Setting<'a, Scalar<'a>>> {
        match term {
            Term::Option(path) => {
                self.running.settings.text(path).map(|text| text.with(Scalar::Word(text.value)))
            }
            Term::Fact(name) => fact(name, self.subject, self.running),
            Term::Number(number) => Some(Setting::default(Scalar::Number(number))),
        }
    }
}

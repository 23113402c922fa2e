//! The state of evaluation. The other files of this module give it its behaviour.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::cost;
use super::draft::{Draft, TableId};
use super::program::Program;
use super::replay::Recording;
use crate::diagnostic::{Finding, Findings, code};
use crate::limits;
use crate::plan::{Allow, Role};
use crate::source::Span;
use crate::syntax::ast::{Expression, Name};
use crate::value::{Key, Map, Node, Origin, Provenance, Text, Value, Via, Written};

/// An error that has been reported.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

pub type Outcome<T> = Result<T, Failed>;

impl From<&mut Finding> for Failed {
    fn from(_: &mut Finding) -> Self {
        Self
    }
}

/// Evaluates one declaration after another, keeping its caches between them.
pub struct Machine<'p> {
    pub program: &'p Program<'p>,
    /// The loop variables and `let`s around tests. They take the lowest binding numbers.
    pub outer: &'p [Binding<'p>],
    pub bindings: Vec<Binding<'p>>,
    pub draft: Draft<'p>,
    pub run: Run<'p>,
    /// The settings and names whose values are being worked out, outermost first.
    pub waiting: Vec<Waiting>,
    pub open_expressions: usize,
    pub steps_left: u64,
    pub steps_spent: u64,
    pub findings: Findings,
    /// The values that references have read.
    pub referenced: FxHashSet<Span>,
    pub cache: Cache,
    /// Set while the draft is that of a test whose statements need not run again.
    pub recording: Option<Recording<'p>>,
}

/// What belongs to the declaration being evaluated.
#[derive(Clone, Default)]
pub struct Run<'p> {
    pub subject: Subject,
    pub name: Text,
    pub suite: Option<usize>,
    /// The scope that [`Place::IN_LOOPS`] stands for.
    pub loops: Option<u32>,
    /// Whether a value has decided which statements ran, or on which keys.
    pub is_steered: bool,
    /// Whether all statements have run, so that final values exist.
    pub is_final: bool,
    /// Whether an error cost it statements.
    pub has_gaps: bool,
    pub roles: &'static [Role],
    pub wants_aggregated: bool,
    /// The keys of the blocks around the running statement.
    pub path: Vec<(Key, Span)>,
    pub frames: Vec<Frame>,
    pub frames_started: u32,
    /// The first setting made inside the innermost `if`.
    pub first_conditional: usize,
    pub assertions: Vec<(&'p Expression, &'p Expression, Place)>,
    pub allows: Vec<Allow>,
    /// A suite's `name: type` statements.
    pub required_params: Vec<(Key, Span, &'p Name)>,
    /// Names that were read while an option of the same name was in reach.
    pub hiding: Vec<Hiding>,
    /// While an assertion is evaluated, the final values that it reads.
    pub evidence: Option<Vec<(String, Node)>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Subject {
    /// The project, a model, a list, a constant or a loop.
    #[default]
    Other,
    Suite,
    Test,
}

/// One running declaration or profile.
#[derive(Clone)]
pub struct Frame {
    pub id: u32,
    /// Its body, to recognise a cycle.
    pub body: Span,
    /// The setting or `use` that it is running.
    pub statement: Span,
    pub via: Option<Arc<Via>>,
    pub is_in_suite: bool,
}

#[derive(Clone)]
pub struct Hiding {
    pub name: Text,
    pub span: Span,
    pub role: Role,
    pub value: Value,
}

/// Where an expression stands: what it can name, and whose options it reads.
#[derive(Clone, Copy, Default)]
pub struct Place {
    /// The innermost binding.
    pub scope: Option<u32>,
    pub role: Option<Role>,
}

impl Place {
    /// The top of a test: inside the loops around it, whichever round they are in.
    pub const IN_LOOPS: Self = Self { scope: Some(u32::MAX), role: None };
}

pub struct Binding<'p> {
    pub name: &'p Name,
    pub outer: Option<u32>,
    pub bound: Bound<'p>,
}

pub enum Bound<'p> {
    LoopValue(Value),
    Known(Outcome<Value>),
    /// Evaluated when first read, once for each role that reads it and once outside any.
    Lazy {
        expression: &'p Expression,
        scope: Option<u32>,
        values: Box<[Lazy; 4]>,
    },
}

#[derive(Clone, Default)]
pub enum Lazy {
    #[default]
    Untouched,
    /// Its position in [`Machine::waiting`].
    Waiting(usize),
    Done(Outcome<Value>),
}

#[derive(Clone)]
pub struct Waiting {
    pub name: Key,
    pub span: Span,
    pub is_setting: bool,
}

/// What tests evaluated one after another have in common.
#[derive(Default)]
pub struct Cache {
    origins: FxHashMap<(Span, usize, usize), Origin>,
    vias: FxHashMap<(Span, usize), Arc<Via>>,
    last_default: Option<Origin>,
    /// Lists and maps that are spelt out in full.
    pub literals: FxHashMap<Span, Value>,
    /// The last map made of each table, by its origin and its number.
    pub maps: FxHashMap<(usize, TableId), Arc<Map>>,
}

fn address(via: Option<&Arc<Via>>) -> usize {
    via.map_or(0, |via| Arc::as_ptr(via).addr())
}

impl<'p> Machine<'p> {
    pub fn new(program: &'p Program<'p>, outer: &'p [Binding<'p>]) -> Self {
        Self {
            program,
            outer,
            bindings: Vec::new(),
            draft: Draft::default(),
            run: Run::default(),
            waiting: Vec::new(),
            open_expressions: 0,
            steps_left: 0,
            steps_spent: 0,
            findings: Findings::default(),
            referenced: FxHashSet::default(),
            cache: Cache::default(),
            recording: None,
        }
    }

    /// Forgets the last declaration.
    pub fn begin(&mut self, subject: Subject, name: &Name) {
        self.bindings.clear();
        // These are empty between declarations, and have their room already.
        let Run { path, frames, .. } = std::mem::take(&mut self.run);
        self.run = Run { subject, name: name.text.clone(), path, frames, ..Run::default() };
        let origin = self.cache.last_default.take().filter(|origin| origin.span == name.span);
        let origin = origin.unwrap_or_else(|| Origin::new(name.span, Written::ByDefault));
        self.draft.reset(self.cache.last_default.insert(origin).clone());
    }

    pub fn spend(&mut self, steps: u64, span: Span) -> Outcome<()> {
        if self.steps_left < steps {
            const BLOCK: u64 = 1000;
            let drawn = (steps - self.steps_left).next_multiple_of(BLOCK);
            if !self.program.budget.draw(drawn, span) {
                return Err(Failed);
            }
            self.steps_left += drawn;
        }
        self.steps_left -= steps;
        self.steps_spent += steps;
        Ok(())
    }

    /// Reports an error. Findings cost steps, so that a runaway loop cannot pile them up.
    #[track_caller]
    pub fn error(
        &mut self,
        rule: &'static str,
        span: Span,
        message: impl Into<String>,
    ) -> &mut Finding {
        self.spend(cost::FINDING, span).ok();
        self.findings.error(rule, span, message)
    }

    /// Reports that `what` is past a limit.
    #[track_caller]
    pub fn past_limit(&mut self, span: Span, what: &str, limit: usize, unit: &str) -> Failed {
        self.error(code::LIMIT_EXCEEDED, span, format!("{what} past the limit of {limit} {unit}"))
            .into()
    }

    /// Runs `body` one level deeper in the stack.
    pub fn nested<T>(
        &mut self,
        span: Span,
        body: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.open_expressions == limits::OPEN_EXPRESSIONS {
            return Err(self.past_limit(
                span,
                "this is nested, through references and profiles,",
                limits::OPEN_EXPRESSIONS,
                "levels",
            ));
        }
        self.open_expressions += 1;
        let outcome = body(self);
        self.open_expressions -= 1;
        outcome
    }

    /// Works out a value that others may be waiting for.
    pub fn waiting_for<T>(
        &mut self,
        waiting: Waiting,
        body: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.waiting.len() > limits::REFERENCES {
            return Err(self.past_limit(
                waiting.span,
                "this chain of references is",
                limits::REFERENCES,
                "links",
            ));
        }
        self.waiting.push(waiting);
        let outcome = body(self);
        self.waiting.pop();
        outcome
    }

    /// Reports that the value at position `first` of [`Self::waiting`] is needed to work itself out.
    pub fn cycle(&mut self, first: usize) -> Failed {
        let chain = self.waiting[first..].to_vec();
        let names = chain.iter().chain(&chain[..1]).map(|link| &link.name);
        let message = format!(
            "`{}` depends on itself: {}",
            chain[0].name,
            crate::words::joined(names, " -> ")
        );
        let finding = self.error(code::REFERENCE_CYCLE, chain[0].span, message);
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

    /// The origin of a setting in the running declaration. Tests that got it the same way share it.
    pub fn origin(
        &mut self,
        key: Span,
        span: Span,
        written: impl FnOnce() -> Written,
        replaced: Option<&Origin>,
    ) -> Origin {
        // Enough history for people, and shallow enough to drop without deep recursion.
        const MOST_REMEMBERED: usize = 32;
        let via = self.run.frames.last().and_then(|frame| frame.via.as_ref());
        let replaced = replaced.filter(|origin| !origin.is_default());
        let identity = (span, address(via), replaced.map_or(0, Origin::identity));
        if let Some(origin) = self.cache.origins.get(&identity) {
            return origin.clone();
        }
        let Some(replaced) =
            replaced.filter(|origin| origin.overwritten().count() < MOST_REMEMBERED)
        else {
            let origin = Origin::from(Provenance {
                span,
                key,
                written: written(),
                via: via.cloned(),
                replaced: None,
            });
            return self.cache.origins.entry((span, identity.1, 0)).or_insert(origin).clone();
        };
        let origin = Origin::from(Provenance {
            span,
            key,
            written: written(),
            via: via.cloned(),
            replaced: Some(replaced.clone()),
        });
        self.cache.origins.insert(identity, origin.clone());
        origin
    }

    /// The link for entering the profile or suite declared as `name` from the running declaration.
    pub fn via(&mut self, kind: &str, name: &Name) -> Arc<Via> {
        let outer = self.run.frames.last().and_then(|frame| frame.via.as_ref());
        let make = || {
            Arc::new(Via { what: format!("{kind} {}", name.text).into(), outer: outer.cloned() })
        };
        self.cache.vias.entry((name.span, address(outer))).or_insert_with(make).clone()
    }

    pub fn binding(&self, id: u32) -> &Binding<'p> {
        self.outer
            .get(id as usize)
            .unwrap_or_else(|| &self.bindings[id as usize - self.outer.len()])
    }

    /// Adds a binding inside `outer`, and returns the scope that has it.
    pub fn bind(&mut self, name: &'p Name, outer: Option<u32>, bound: Bound<'p>) -> Option<u32> {
        self.bindings.push(Binding { name, outer, bound });
        Some((self.outer.len() + self.bindings.len() - 1) as u32)
    }

    /// The bindings in `scope`, innermost first.
    pub fn scope(&self, scope: Option<u32>) -> impl Iterator<Item = (u32, &Binding<'p>)> {
        let real = |scope| if scope == Place::IN_LOOPS.scope { self.run.loops } else { scope };
        std::iter::successors(real(scope), move |&id| real(self.binding(id).outer))
            .map(|id| (id, self.binding(id)))
    }
}

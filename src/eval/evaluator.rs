//! Ties the knot: expressions read names, names force settings, and settings hold expressions.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::addition;
use super::draft::force::{self, Host};
use super::draft::{Draft, Source};
use super::expression::{Environment, evaluate, take_steps};
use super::instances::{Instance, Instances};
use super::ledger::{Ledger, Metered};
use super::outcome::{Failed, Lazy, Outcome};
use super::pending::{Pending, Waiting};
use super::program::{GlobalKind, Program};
use super::references::{Hiding, References};
use super::run::{BodyKind, Phase, Run};
use super::scopes::{Bound, Scopes, Site};
use super::values::plain;
use super::vocabulary::RoleId;
use crate::diagnostic::code;
use crate::syntax::ast::{Definition, Expression, Name, Step};
use crate::text::Span;
use crate::value::{Declared, Map, Node, Origin, Patch, Text, Value};

/// Gives values to the names whose meaning is not the language's.
pub trait Domain: Sync {
    /// Evaluates the model at this position of [`Program::models`], when it is first named.
    fn model<'p>(
        &self,
        evaluator: &mut Evaluator<'p>,
        index: usize,
        definition: &'p Definition,
    ) -> Outcome<Value>;

    /// A fact of a model that is evaluated.
    fn fact(&self, ledger: &mut Ledger, model: usize, fact: &str, span: Span) -> Outcome<Value>;

    /// Reads what a test ends up with. Returns the steps that it did not need.
    fn read<'p>(
        &self,
        evaluator: &mut Evaluator<'p>,
        reference: Reference<'_, 'p>,
    ) -> Outcome<(Value, &'p [Step])>;
}

/// A name that is neither local nor declared, in a test whose statements have all run.
pub struct Reference<'r, 'p> {
    pub name: &'r str,
    pub span: Span,
    /// The members and indexes after it.
    pub steps: &'p [Step],
    /// The role that it stands in.
    pub role: Option<RoleId>,
}

/// Evaluates one declaration after another, keeping what they can share.
pub struct Evaluator<'p> {
    pub ledger: Ledger<'p>,
    pub references: References,
    pub(super) program: &'p Program<'p>,
    pub(super) instances: &'p Instances<'p>,
    pub(super) scopes: Scopes<'p>,
    pub(super) draft: Draft<'p>,
    pub(super) run: Run<'p>,
    domain: &'p dyn Domain,
    pending: Pending,
    literals: FxHashMap<Span, Value>,
}

impl<'p> Evaluator<'p> {
    /// Until the loops are unrolled, there are no `instances`.
    pub fn new(
        program: &'p Program<'p>,
        domain: &'p dyn Domain,
        instances: &'p Instances<'p>,
    ) -> Self {
        Self {
            ledger: Ledger::new(&program.budget),
            references: References::default(),
            program,
            instances,
            scopes: Scopes::inside(&instances.bindings),
            draft: Draft::default(),
            run: Run::default(),
            domain,
            pending: Pending::default(),
            literals: FxHashMap::default(),
        }
    }

    /// Forgets the last declaration.
    pub(super) fn begin(&mut self, kind: BodyKind, name: &Name) {
        self.scopes.unbind(0);
        self.references.take_hiding();
        self.run = Run { kind, name: name.text.clone(), ..Run::default() };
        self.draft.reset(name.span);
    }

    /// Evaluates the constants, models and lists. All must be known before any test runs.
    pub fn evaluate_globals(&mut self) {
        for global in 0..self.program.globals.len() {
            self.global(global).ok();
        }
    }

    /// What the statements of the declaration in hand have left.
    pub fn current(&self) -> &Run<'p> {
        &self.run
    }

    /// The keys that they have set.
    pub fn written(&self) -> &Draft<'p> {
        &self.draft
    }

    /// Where the value that is being worked out is written.
    pub fn working_at(&self) -> Span {
        self.pending.links().last().map(|waiting| waiting.span).unwrap_or_default()
    }

    /// What stands at `path` from the root in the end. Only what is needed for that is evaluated.
    pub fn lookup(&mut self, path: &[&str]) -> Outcome<Option<Node>> {
        force::lookup(self, path)
    }

    /// Whether a root key of the suite in hand reads final values, and so is each test's own.
    pub fn differs_by_test(&mut self, key: &str) -> bool {
        let reported = self.ledger.findings().len();
        self.run.wants_final_values = false;
        self.lookup(&[key]).ok();
        if self.run.wants_final_values {
            self.ledger.retract(reported);
        }
        self.run.wants_final_values
    }

    /// The loop variables around a test, outermost first.
    pub fn loop_values(&self, instance: &Instance) -> Option<Arc<[(Text, Value)]>> {
        self.scopes.loop_values(instance.scope)
    }

    /// All root keys but those in `except`, with [`Value::Unknown`] where evaluation failed.
    pub fn finish(&mut self, except: &[&str]) -> Map {
        self.draft.report_overwritten(&mut self.ledger);
        self.run.phase = Phase::Final;
        force::resolve_root(self, except)
    }

    /// The statements under a root key that is a patch, with where they begin.
    pub fn patch(&mut self, key: &str) -> Option<(Patch, Origin)> {
        force::resolve_patch(self, key)
    }

    /// Works out a value that others may be waiting for.
    fn waiting_for<T>(
        &mut self,
        waiting: Waiting,
        body: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        self.pending.push(waiting, &mut self.ledger)?;
        let outcome = body(self);
        self.pending.pop();
        outcome
    }

    fn setting(
        &mut self,
        expression: &'p Expression,
        site: Site,
        keeps_declared: bool,
    ) -> Outcome<Value> {
        let value = evaluate(self, expression, site)?;
        // A shared value is still written out for each test.
        self.ledger.spend(u64::from(value.extent().size) / 4, expression.span)?;
        if keeps_declared { Ok(value) } else { plain(&mut self.ledger, value, expression.span) }
    }

    /// The list that the `+=` at this position of the draft leaves.
    fn sum(&mut self, position: usize) -> Outcome<Value> {
        let (addition, vocabulary) =
            (self.draft.addition(position).clone(), self.program.vocabulary);
        let keeps_declared = addition.is_root && vocabulary.holds_declared.contains(&addition.key);
        let earlier = force::before_addition(self, position);
        let added = self.setting(addition.items, addition.site, keeps_declared)?;
        let earlier = earlier?;
        // The statement that would have set it may be the one that was lost.
        if earlier.is_none() && self.run.has_gaps {
            return Err(Failed);
        }
        addition::sum(&mut self.ledger, vocabulary, &addition, earlier.as_ref(), &added)
    }

    fn local(&mut self, id: u32, site: Site) -> Outcome<Value> {
        let slot = site.role.map_or(0, |role| usize::from(role.0) + 1);
        let binding = self.scopes.binding(id);
        let name = binding.name;
        let (expression, scope) = match &binding.bound {
            Bound::LoopValue(value) => return Ok(value.clone()),
            Bound::Known(value) => return value.clone(),
            Bound::Lazy { expression, scope, values } => match &values[slot] {
                // A key may not depend on final values, even on one that is known by now.
                Lazy::Done(value) if self.run.phase != Phase::Early => {
                    return value.clone();
                }
                &Lazy::Waiting(position) => return Err(self.report_cycle(position)),
                _ => (*expression, *scope),
            },
        };
        self.scopes.remember(id, slot, Lazy::Waiting(self.pending_count()));
        let waiting =
            Waiting { name: name.text.as_str().into(), span: expression.span, is_setting: false };
        let value =
            self.waiting_for(waiting, |this| evaluate(this, expression, Site { scope, ..site }));
        self.scopes.remember(id, slot, Lazy::Done(value.clone()));
        value
    }

    /// The value of a top-level name.
    fn global(&mut self, index: usize) -> Outcome<Value> {
        let global = &self.program.globals[index];
        if let Some(value) = global.value.get() {
            return value.clone();
        }
        let name = global.name;
        if let Some(first) =
            self.pending.links().iter().position(|waiting| waiting.span == name.span)
        {
            return Err(self.report_cycle(first));
        }
        // It may be needed in the middle of another declaration, whose state is put aside.
        let aside = (
            std::mem::take(&mut self.scopes),
            std::mem::take(&mut self.draft),
            std::mem::take(&mut self.run),
        );
        self.begin(BodyKind::Other, name);
        let waiting =
            Waiting { name: name.text.as_str().into(), span: name.span, is_setting: false };
        let value = self.waiting_for(waiting, |this| match global.kind {
            GlobalKind::Constant(expression) => evaluate(this, expression, Site::default()),
            GlobalKind::Model(index, definition) => this.domain.model(this, index, definition),
            GlobalKind::List(index) => {
                Ok(Value::Declared(Arc::new(Declared::List { index, name: name.text.clone() })))
            }
        });
        (self.scopes, self.draft, self.run) = aside;
        global.value.get_or_init(|| value).clone()
    }

    fn require_final(&mut self, name: &str, span: Span, site: Site) -> Outcome<()> {
        if !self.program.unresolved.is_empty() && self.program.unresolved.contains(&span) {
            return Err(Failed);
        }
        let vocabulary = self.program.vocabulary;
        let is_set = site.role.is_some_and(|role| {
            [vocabulary.key_of(role), vocabulary.inherited]
                .iter()
                .any(|root| self.draft.has(root.as_str(), name))
        });
        if !(vocabulary.is_built_in)(name) && !is_set {
            let hint = self.program.name_hint(name, Vec::new());
            return Err(self
                .ledger
                .error(code::UNKNOWN_NAME, span, format!("unknown name `{name}`"))
                .help(hint)
                .into());
        }
        if self.run.kind == BodyKind::Test && self.run.phase == Phase::Final {
            return Ok(());
        }
        self.run.wants_final_values = true;
        let message = format!("`{name}` is a final value of a test, which is not known here");
        let through = self
            .pending
            .links()
            .first()
            .map(|waiting| (waiting.span, format!("read through `{}`", waiting.name)));

        let finding = self.ledger.error(code::INVALID_EXPRESSION, span, message);
        if let Some((span, text)) = through {
            finding.related(span, text);
        }
        Err(finding
            .help(match self.run.phase {
                Phase::Statements => {
                    "conditions of `if` statements and keys come before final values; use a loop \
                     variable, a parameter, or `a if condition else b` in the value"
                }
                _ => "only the values in a test, a suite or a profile can read it",
            })
            .into())
    }

    fn note_hiding(&mut self, hiding: Hiding) {
        let Some(option) = (self.program.vocabulary.hidden_option)(&hiding.name) else { return };
        let setting = self.pending.links().iter().rfind(|waiting| waiting.is_setting);
        if setting.is_none_or(|setting| setting.name.as_str() != option) {
            self.references.note_hiding(hiding);
        }
    }
}

impl<'p> Metered<'p> for Evaluator<'p> {
    fn ledger(&mut self) -> &mut Ledger<'p> {
        &mut self.ledger
    }
}

impl<'p> Environment<'p> for Evaluator<'p> {
    fn reference(
        &mut self,
        name: &Text,
        span: Span,
        steps: &'p [Step],
        site: Site,
    ) -> Outcome<Value> {
        let mut searched = 0;
        let local = self
            .scopes
            .scope(site.scope)
            .inspect(|_| searched += 1)
            .find(|(_, binding)| binding.name.text == *name);
        let local = local.map(|(id, _)| id);
        self.ledger.spend(searched / 8, span)?;
        let value = match local {
            Some(id) => self.local(id, site)?,
            None if let Some(&global) = self.program.global_index.get(name.as_str()) => {
                self.global(global)?
            }
            None => {
                self.require_final(name, span, site)?;
                let reference = Reference { name, span, steps, role: site.role };
                let (value, rest) = self.domain.read(self, reference)?;
                return take_steps(self, value, rest, site);
            }
        };
        if let Some(role) = site.role {
            self.note_hiding(Hiding { name: name.clone(), span, role, value: value.clone() });
        }
        take_steps(self, value, steps, site)
    }

    fn fact(&mut self, model: usize, fact: &str, span: Span) -> Outcome<Value> {
        self.domain.fact(&mut self.ledger, model, fact, span)
    }

    fn computed_key(&mut self, text: &'p Expression, site: Site) -> Outcome<Value> {
        self.run.is_steered = true;
        let phase = self.run.phase;
        if phase == Phase::Final {
            self.run.phase = Phase::Early;
        }
        let key = evaluate(self, text, site);
        self.run.phase = phase;
        key
    }

    fn literals(&mut self) -> &mut FxHashMap<Span, Value> {
        &mut self.literals
    }
}

impl<'p> Host<'p> for Evaluator<'p> {
    fn draft(&mut self) -> &mut Draft<'p> {
        &mut self.draft
    }

    fn compute(&mut self, waiting: Waiting, source: Source<'p>) -> Outcome<Value> {
        self.waiting_for(waiting, |this| match source {
            Source::Expression { expression, site, keeps_declared } => {
                this.setting(expression, site, keeps_declared)
            }
            Source::Addition(position) => this.sum(position),
            // If that key is missing or malformed, it is reported with the test's keys.
            Source::TextOf(root) => {
                let node = this.lookup(&[root.as_str()])?.ok_or(Failed)?;
                node.value.as_text().cloned().map(Value::Str).ok_or(Failed)
            }
            Source::Given => Err(Failed),
        })
    }

    fn pending_count(&self) -> usize {
        self.pending.links().len()
    }

    fn report_cycle(&mut self, first: usize) -> Failed {
        self.pending.cycle(first, &mut self.ledger)
    }
}

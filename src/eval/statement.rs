//! Runs statements, top to bottom, into the draft.

use std::sync::Arc;

use super::body::{Allowance, Assertion, BodyKind, Phase, RequiredParam};
use super::budget::cost;
use super::draft::{BodyFrame, DraftCursor};
use super::evaluator::Evaluator;
use super::expand::Instance;
use super::ledger::Ledger;
use super::lineage::{Lineage, Link};
use super::outcome::{Failed, Outcome};
use super::scopes::{Bound, Site};
use super::vocabulary::{Objection, RoleId};
use crate::diagnostic::code;
use crate::limits;
use crate::syntax::ast::{Block, Definition, Expression, Name, Segment, SegmentKind, Statement};
use crate::text::Span;
use crate::value::{Key, Via, ViaKind};
use crate::words::excerpt;

/// Runs the statements of the project, a model or a list.
pub fn run_definition<'p>(evaluator: &mut Evaluator<'p>, definition: &'p Definition) {
    evaluator.begin(BodyKind::Other, &definition.name);
    Runner::new(evaluator).run_body(&definition.body, Site::default(), None, false);
}

/// Runs the statements of a suite, apart from any test.
pub fn run_suite<'p>(evaluator: &mut Evaluator<'p>, suite: &'p Definition) {
    evaluator.begin(BodyKind::Suite, &suite.name);
    evaluator.body.roles = evaluator.program.vocabulary.usual_roles;
    Runner::new(evaluator).run_body(&suite.body, Site::default(), None, true);
}

/// Runs the statements of a test's suite, and its own.
pub fn run_test<'p>(evaluator: &mut Evaluator<'p>, instance: &'p Instance<'p>) {
    let vocabulary = evaluator.program.vocabulary;
    run_with_roles(evaluator, instance, vocabulary.usual_roles);
    if evaluator.body.wants_lone_role {
        let was_steered = evaluator.body.is_steered;
        evaluator.ledger.retract(0);
        run_with_roles(evaluator, instance, std::slice::from_ref(&vocabulary.lone_role));
        evaluator.body.is_steered |= was_steered;
    }
}

fn run_with_roles<'p>(
    evaluator: &mut Evaluator<'p>,
    instance: &'p Instance<'p>,
    roles: &'p [RoleId],
) {
    let program = evaluator.program;
    let vocabulary = program.vocabulary;
    evaluator.begin(BodyKind::Test, &instance.name);
    evaluator.scopes.enter_round(instance.scope);
    evaluator.draft.seed(vocabulary.inherited, &vocabulary.inherited_seeds);
    for &role in roles {
        evaluator.draft.seed(vocabulary.key_of(role), &vocabulary.role_seeds);
    }
    evaluator.body.roles = roles;
    evaluator.body.suite = program.suite_of(instance.declaration);
    Runner::new(evaluator).run_instance(instance, instance.name.span, Site::IN_LOOPS, None).ok();
}

/// What a statement does at the end of its path.
#[derive(Clone, Copy)]
enum PathAction<'p> {
    Set(&'p Expression),
    Add(&'p Expression),
    Enter(&'p Block),
    Declare(&'p Name),
    Unset,
    /// Allows this rule there.
    Allow(&'p Name),
}

struct Runner<'e, 'p> {
    evaluator: &'e mut Evaluator<'p>,
    cursor: DraftCursor<'p>,
    frames_started: u32,
    lineage: Lineage<'p>,
}

impl<'e, 'p> Runner<'e, 'p> {
    fn new(evaluator: &'e mut Evaluator<'p>) -> Self {
        let vocabulary = evaluator.program.vocabulary;
        let cursor =
            DraftCursor { vocabulary, path: Vec::new(), frames: Vec::new(), first_conditional: 0 };
        Self { evaluator, cursor, frames_started: 0, lineage: Lineage::default() }
    }

    fn ledger(&mut self) -> &mut Ledger<'p> {
        &mut self.evaluator.ledger
    }

    /// Runs the statements of a test, after those of its suite.
    fn run_instance(
        &mut self,
        test: &'p Instance<'p>,
        named_at: Span,
        site: Site,
        via: Option<Arc<Via>>,
    ) -> Outcome<()> {
        let program = self.evaluator.program;
        let suite = program.suite_of(test.declaration);
        self.evaluator.body.has_gaps |= test.declaration.suite.is_some() && suite.is_none();
        self.lineage.enter(Link { test, suite, named_at }, &mut self.evaluator.ledger)?;
        if let Some(suite) = suite.filter(|_| !self.lineage.has_run_suite()) {
            let suite = program.suites[suite];
            let via = self.evaluator.draft.origins.via(ViaKind::Suite, &suite.name, via.as_ref());
            self.run_body(&suite.body, Site::default(), Some(via), true);
        }
        self.run_body(&test.declaration.body, site, via, false);
        self.lineage.leave();
        Ok(())
    }

    /// Runs the body of a declaration or a profile.
    fn run_body(&mut self, body: &'p Block, site: Site, via: Option<Arc<Via>>, is_suite: bool) {
        self.evaluator.body.has_gaps |= self.evaluator.program.is_damaged(body.span);
        self.frames_started += 1;
        let (id, is_in_suite) = (self.frames_started, is_suite || self.cursor.is_in_suite());
        let frame = BodyFrame { id, body: body.span, statement: body.span, via, is_in_suite };
        self.cursor.frames.push(frame);
        let phase = std::mem::replace(&mut self.evaluator.body.phase, Phase::Statements);
        self.block(body, site);
        self.evaluator.body.phase = phase;
        self.cursor.frames.pop();
    }

    fn block(&mut self, block: &'p Block, mut site: Site) {
        let outcome = self.ledger().descend(block.span).and_then(|()| {
            let outcome = block.statements.iter().try_for_each(|statement| {
                self.ledger().spend(cost::STATEMENT, block.span)?;
                self.evaluator.body.has_gaps |= self.statement(statement, &mut site).is_err();
                Ok(())
            });
            self.ledger().ascend();
            outcome
        });
        self.evaluator.body.has_gaps |= outcome.is_err();
    }

    fn statement(&mut self, statement: &'p Statement, site: &mut Site) -> Outcome<()> {
        match statement {
            Statement::Set { path, value } => {
                self.now_running(path[0].span.to(value.span));
                self.follow(path, *site, PathAction::Set(value))
            }
            Statement::Add { path, items } => self.follow(path, *site, PathAction::Add(items)),
            Statement::Within { path, body } => self.follow(path, *site, PathAction::Enter(body)),
            Statement::Declare { path, kind } => {
                self.follow(path, *site, PathAction::Declare(kind))
            }
            Statement::Unset { path } => self.follow(path, *site, PathAction::Unset),
            Statement::Use { name, arguments } => {
                match self.evaluator.program.profiles.get(name.text.as_str()) {
                    Some(profile) => self.use_profile(name, profile, arguments, *site),
                    None => self.use_test(&name.text, name.span),
                }
            }
            Statement::UseTest { name } => {
                self.evaluator.body.is_steered |= name.plain_text().is_none();
                let text = self.evaluator.evaluate(name, *site)?;
                self.use_test(text.as_str().ok_or(Failed)?, name.span)
            }
            Statement::Let(binding) => {
                let bound = Bound::lazy(&binding.value, *site);
                site.scope = self.evaluator.scopes.bind(&binding.name, site.scope, bound);
                Ok(())
            }
            Statement::If(conditional) => {
                self.evaluator.body.is_steered = true;
                let chosen = self.evaluator.choose(&conditional.arms, *site)?;
                if let Some(body) = chosen.or(conditional.otherwise.as_ref()) {
                    let first = self.evaluator.draft.settings_made();
                    let outer = std::mem::replace(&mut self.cursor.first_conditional, first);
                    self.block(body, *site);
                    self.cursor.first_conditional = outer;
                }
                Ok(())
            }
            Statement::Assert { condition, message } => {
                self.evaluator.body.assertions.push(Assertion { condition, message, site: *site });
                Ok(())
            }
            Statement::Allow { rule, at, reason } => self.allow(rule, at.as_deref(), reason, *site),
        }
    }

    fn now_running(&mut self, statement: Span) {
        if let Some(frame) = self.cursor.frames.last_mut() {
            frame.statement = statement;
        }
    }

    /// Walks a path key by key, since the key for every role forks it, and then acts.
    fn follow(&mut self, path: &'p [Segment], site: Site, action: PathAction<'p>) -> Outcome<()> {
        let Some((segment, rest)) = path.split_first() else { return self.act(action, site) };
        if self.cursor.path.len() == limits::NESTING {
            let span = segment.span;
            return Err(self.ledger().past_limit(span, "keys nest", limits::NESTING, "levels"));
        }
        let mut key = self.evaluator.key_of(segment, site)?;
        let vocabulary = self.cursor.vocabulary;
        match (self.cursor.path.len(), site.role) {
            (0, _) if self.lineage.leaves_out(key, vocabulary) => return Ok(()),
            (0, _)
                if self.evaluator.body.kind != BodyKind::Other && vocabulary.names_roles(key) =>
            {
                return self.roles_under(key, segment.span)?.iter().try_for_each(|&role| {
                    let site = Site { role: Some(role), ..site };
                    self.descend(vocabulary.key_of(role), segment.span, rest, site, action)
                });
            }
            (1, Some(role)) if matches!(segment.kind, SegmentKind::Word(_)) => {
                if vocabulary.names_roles(key) {
                    let outer = vocabulary.key_of(role);
                    let message =
                        format!("roles do not nest: `{key}` stands inside the {outer} role");
                    let help = "move it, or the `use` that brings it, out of the role";
                    return Err(self.ledger().invalid_spec(segment.span, &message, help));
                }
                key = (vocabulary.spelt_out)(key);
            }
            _ => {}
        }
        self.descend(key, segment.span, rest, site, action)
    }

    fn descend(
        &mut self,
        key: Key,
        span: Span,
        rest: &'p [Segment],
        site: Site,
        action: PathAction<'p>,
    ) -> Outcome<()> {
        self.cursor.path.push((key, span));
        let outcome = self.follow(rest, site, action);
        self.cursor.path.pop();
        outcome
    }

    /// Returns the roles for which the statements under a root key run.
    fn roles_under(&mut self, key: Key, span: Span) -> Outcome<&'p [RoleId]> {
        let (vocabulary, roles) = (self.cursor.vocabulary, self.evaluator.body.roles);
        let Some(named) = vocabulary.role_named(key) else { return Ok(roles) };
        if let Some(role) = roles.iter().find(|&&role| role == named) {
            Ok(std::slice::from_ref(role))
        } else if named == vocabulary.lone_role {
            // The test is run again with that role alone.
            self.evaluator.body.wants_lone_role = true;
            Ok(&[])
        } else {
            let Objection { message, help } = (vocabulary.absent_role)(key);
            Err(self.ledger().invalid_spec(span, &message, help))
        }
    }

    fn act(&mut self, action: PathAction<'p>, site: Site) -> Outcome<()> {
        let (key, span) = self.cursor.key();
        let (vocabulary, is_root) = (self.cursor.vocabulary, self.cursor.path.len() == 1);
        let is_in_suite = self.cursor.is_in_suite();
        match action {
            PathAction::Set(_) | PathAction::Add(_)
                if is_root && (site.role.is_some() || vocabulary.patches.contains(&key)) =>
            {
                let message =
                    format!("`{key}` takes a block of statements, and is not assigned whole");
                let sign = if let PathAction::Add(_) = action { "+=" } else { "=" };
                let help = format!("remove the `{sign}`");
                return Err(self.ledger().invalid_spec(span, &message, help));
            }
            PathAction::Set(_) | PathAction::Add(_)
                if is_root
                    && self.evaluator.body.kind == BodyKind::Test
                    && !is_in_suite
                    && let Some(Objection { message, help }) = (vocabulary.suite_only)(key) =>
            {
                return Err(self.ledger().invalid_spec(span, &message, help));
            }
            PathAction::Set(value) => self.evaluator.draft.set(&self.cursor, value, site),
            PathAction::Add(items) => self.evaluator.draft.add(&self.cursor, items, site),
            PathAction::Enter(body) => self.block(body, site),
            PathAction::Unset => self.evaluator.draft.unset(&self.cursor),
            PathAction::Allow(rule) => {
                let at = Some(self.cursor.path.iter().map(|&(key, _)| key).collect());
                self.record_allowance(rule, site, at);
            }
            PathAction::Declare(kind)
                if is_in_suite
                    && self.cursor.path.len() == 2
                    && self.cursor.path[0].0 == vocabulary.params =>
            {
                self.evaluator.body.required_params.push(RequiredParam { key, span, kind });
            }
            PathAction::Declare(kind) => {
                let help = format!(
                    "write `{key} = ...`; `name: type` belongs only in the `params` of a suite"
                );
                let message = "a setting is written `key = value`";
                let finding = self.ledger().error(code::SYNTAX_ERROR, span.to(kind.span), message);
                return Err(finding.help(help).into());
            }
        }
        Ok(())
    }

    fn use_profile(
        &mut self,
        name: &'p Name,
        profile: &'p Definition,
        arguments: &'p [Expression],
        site: Site,
    ) -> Outcome<()> {
        if profile.parameters.len() != arguments.len() {
            return Err(Failed);
        }
        self.now_running(name.span);
        let frames = &self.cursor.frames;
        if let Some(first) = frames.iter().position(|frame| frame.body == profile.body.span) {
            let message = format!("profile `{}` uses itself", name.text);
            let finding = self.evaluator.ledger.error(code::REFERENCE_CYCLE, name.span, message);
            for frame in &frames[first..] {
                finding.related(frame.statement, "through this `use`");
            }
            return Err(finding.help("remove one `use` of the cycle").into());
        }
        self.afford_use(name.span, arguments.len())?;
        let via = self.via(ViaKind::Profile, &profile.name);
        let bound = profile.parameters.iter().zip(arguments);
        let scope = bound.fold(None, |scope, (parameter, argument)| {
            self.evaluator.scopes.bind(parameter, scope, Bound::lazy(argument, site))
        });
        self.run_body(&profile.body, Site { scope, ..site }, Some(via), false);
        Ok(())
    }

    fn use_test(&mut self, name: &str, span: Span) -> Outcome<()> {
        let Evaluator { program, instances, .. } = *self.evaluator;
        // Outside tests, and wherever the resolver has refused it, the `use` is reported already.
        if self.evaluator.body.kind != BodyKind::Test
            || program.unresolved.contains(&span)
            || instances.refused_uses.contains(&span)
        {
            return Err(Failed);
        }
        let Some(test) = instances.named(name) else {
            if !instances.has_gaps && !program.has_lost_text() {
                self.ledger()
                    .error(code::UNKNOWN_NAME, span, format!("unknown test `{}`", excerpt(name)))
                    .help("no round of a loop, and no branch that is taken, makes a test of this name");
            }
            return Err(Failed);
        };
        self.now_running(span);
        self.afford_use(span, 0)?;
        let via = self.via(ViaKind::Test, &test.name);
        self.run_instance(test, span, Site { scope: test.scope, role: None }, Some(via))
    }

    fn afford_use(&mut self, span: Span, arguments: usize) -> Outcome<()> {
        if self.cursor.frames.len() > limits::NESTING {
            return Err(self.ledger().past_limit(span, "`use` nests", limits::NESTING, "levels"));
        }
        self.ledger().spend(cost::USE + cost::STATEMENT * arguments as u64, span)
    }

    fn via(&mut self, kind: ViaKind, used: &Name) -> Arc<Via> {
        self.evaluator.draft.origins.via(kind, used, self.cursor.innermost_via())
    }

    fn allow(
        &mut self,
        rule: &'p Name,
        at: Option<&'p [Segment]>,
        reason: &Expression,
        site: Site,
    ) -> Outcome<()> {
        if self.evaluator.body.kind == BodyKind::Other {
            let help = "put it in a test, a suite or a profile; `project { rules { ... } }` sets \
                        levels for all tests";
            let message = "`allow` has no test to apply to here";
            return Err(self.ledger().invalid_spec(rule.span, message, help));
        }
        if reason.plain_text().is_some_and(|text| text.trim().is_empty()) {
            let help = "tell the next reader why this is fine";
            self.ledger().invalid_spec(reason.span, "the reason is empty", help);
        }
        match at {
            // An `allow` at a path excuses one test, and not the tests that start from it.
            Some(_) if self.lineage.is_in_a_use() => {}
            Some(path) => self.follow(path, site, PathAction::Allow(rule))?,
            None => self.record_allowance(rule, site, None),
        }
        Ok(())
    }

    fn record_allowance(&mut self, rule: &Name, site: Site, at: Option<Vec<Key>>) {
        self.evaluator.body.allows.push(Allowance { rule: rule.clone(), role: site.role, at });
    }
}

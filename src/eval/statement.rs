//! Runs statements, top to bottom, into the draft.

use std::sync::Arc;

use super::budget::cost;
use super::draft::PATCHES;
use super::machine::{Bound, Failed, Frame, Machine, Outcome, Place, Subject};
use crate::diagnostic::code;
use crate::engine::options::spelt_out;
use crate::limits;
use crate::plan::{Allow, Role};
use crate::source::Span;
use crate::syntax::ast::{
    Block, Conditional, Expression, ExpressionKind, Name, Segment, SegmentKind, Statement,
};
use crate::value::{Key, Via};

/// What a statement does at the end of its path.
#[derive(Clone, Copy)]
enum Action<'p> {
    Set(&'p Expression),
    Enter(&'p Block),
    Declare(&'p Name),
    Unset,
}

impl<'p> Machine<'p> {
    /// Runs the body of a declaration or a profile.
    pub fn run_body(
        &mut self,
        body: &'p Block,
        place: Place,
        via: Option<Arc<Via>>,
        is_suite: bool,
    ) {
        self.run.has_gaps |= self.program.is_damaged(body.span);
        self.run.frames_started += 1;
        let is_in_suite = is_suite || self.run.frames.last().is_some_and(|frame| frame.is_in_suite);
        self.run.frames.push(Frame {
            id: self.run.frames_started,
            body: body.span,
            statement: body.span,
            via,
            is_in_suite,
        });
        self.block(body, place);
        self.run.frames.pop();
    }

    fn block(&mut self, block: &'p Block, mut place: Place) {
        let outcome = self.nested(block.span, |machine| {
            for statement in &block.statements {
                machine.spend(cost::STATEMENT, block.span)?;
                machine.run.has_gaps |= machine.statement(statement, &mut place).is_err();
            }
            Ok(())
        });
        self.run.has_gaps |= outcome.is_err();
    }

    fn statement(&mut self, statement: &'p Statement, place: &mut Place) -> Outcome<()> {
        match statement {
            Statement::Set { path, value } => {
                self.now_running(path[0].span.to(value.span));
                self.follow(path, *place, Action::Set(value))
            }
            Statement::Within { path, body } => self.follow(path, *place, Action::Enter(body)),
            Statement::Declare { path, kind } => self.follow(path, *place, Action::Declare(kind)),
            Statement::Unset { path } => self.follow(path, *place, Action::Unset),
            Statement::Use { profile, arguments } => self.use_profile(profile, arguments, *place),
            Statement::Let(binding) => {
                place.scope = self.bind(&binding.name, place.scope, lazy(&binding.value, *place));
                Ok(())
            }
            Statement::If(conditional) => {
                self.run.is_steered = true;
                if let Some(body) = self.choose(conditional, *place)? {
                    let outer = std::mem::replace(
                        &mut self.run.first_conditional,
                        self.draft.settings_made(),
                    );
                    self.block(body, *place);
                    self.run.first_conditional = outer;
                }
                Ok(())
            }
            Statement::Assert { condition, message } => {
                self.run.assertions.push((condition, message, *place));
                Ok(())
            }
            Statement::Allow { rule, reason } => self.allow(rule, reason, *place),
        }
    }

    fn now_running(&mut self, statement: Span) {
        if let Some(frame) = self.run.frames.last_mut() {
            frame.statement = statement;
        }
    }

    /// The body of the first arm whose condition holds.
    pub fn choose<Body>(
        &mut self,
        conditional: &'p Conditional<Body>,
        place: Place,
    ) -> Outcome<Option<&'p Body>> {
        for (condition, body) in &conditional.arms {
            if self.condition(condition, place)? {
                return Ok(Some(body));
            }
        }
        Ok(conditional.otherwise.as_ref())
    }

    /// Walks a path key by key, since `workers` forks it, and then acts.
    fn follow(&mut self, path: &'p [Segment], place: Place, action: Action<'p>) -> Outcome<()> {
        let Some((segment, rest)) = path.split_first() else { return self.act(action, place) };
        if self.run.path.len() == limits::NESTING {
            return Err(self.past_limit(segment.span, "keys nest", limits::NESTING, "levels"));
        }
        let mut key = self.key(segment, place)?;
        let is_role = |key: &Key| key.as_str() == "workers" || Role::named(key.as_str()).is_some();
        match (self.run.path.len(), place.role) {
            (0, _) if self.run.subject != Subject::Other && is_role(&key) => {
                return self.enter_roles(&key, segment.span, rest, place, action);
            }
            (1, Some(role)) if matches!(segment.kind, SegmentKind::Word(_)) => {
                if is_role(&key) {
                    let message = format!(
                        "roles do not nest: `{key}` stands inside the {} role",
                        role.name()
                    );
                    return Err(self
                        .error(code::INVALID_SPEC, segment.span, message)
                        .help("move it, or the `use` that brings it, out of the role")
                        .into());
                }
                key = spelt_out(key);
            }
            _ => {}
        }
        self.descend(key, segment.span, rest, place, action)
    }

    fn descend(
        &mut self,
        key: Key,
        span: Span,
        rest: &'p [Segment],
        place: Place,
        action: Action<'p>,
    ) -> Outcome<()> {
        self.run.path.push((key, span));
        let outcome = self.follow(rest, place, action);
        self.run.path.pop();
        outcome
    }

    fn enter_roles(
        &mut self,
        key: &Key,
        span: Span,
        rest: &'p [Segment],
        place: Place,
        action: Action<'p>,
    ) -> Outcome<()> {
        let named = Role::named(key.as_str());
        if named.is_some_and(|role| !self.run.roles.contains(&role)) {
            if named == Some(Role::Aggregated) {
                // The test is run again with that role alone.
                self.run.wants_aggregated = true;
                return Ok(());
            }
            let message = format!("an aggregated test has no {key} role");
            return Err(self
                .error(code::INVALID_SPEC, span, message)
                .help("write `workers` or `aggregated`")
                .into());
        }
        for &role in self.run.roles.iter().filter(|&&role| named.is_none_or(|named| named == role))
        {
            self.descend(role.key(), span, rest, Place { role: Some(role), ..place }, action)?;
        }
        Ok(())
    }

    fn act(&mut self, action: Action<'p>, place: Place) -> Outcome<()> {
        let (key, span) = self.run.path.last().expect("a path has a key");
        let (is_root, span) = (self.run.path.len() == 1, *span);
        let is_in_suite = self.run.frames.last().is_some_and(|frame| frame.is_in_suite);
        match action {
            Action::Set(_)
                if is_root && (place.role.is_some() || PATCHES.contains(&key.as_str())) =>
            {
                let message =
                    format!("`{key}` takes a block of statements, and is not assigned whole");
                return Err(self
                    .error(code::INVALID_SPEC, span, message)
                    .help("remove the `=`")
                    .into());
            }
            Action::Set(_)
                if is_root
                    && self.run.subject == Subject::Test
                    && !is_in_suite
                    && matches!(key.as_str(), "function" | "arguments") =>
            {
                let message = format!("only a suite has `{key}`");
                return Err(self
                    .error(code::INVALID_SPEC, span, message)
                    .help("for a hand-written pytest case, set `node_id`")
                    .into());
            }
            Action::Set(value) => self.set(value, place),
            Action::Enter(body) => self.block(body, place),
            Action::Unset => self.unset(),
            Action::Declare(kind)
                if is_in_suite
                    && self.run.path.len() == 2
                    && self.run.path[0].0.as_str() == "params" =>
            {
                self.run.required_params.push((*key, span, kind));
            }
            Action::Declare(kind) => {
                let help = format!(
                    "write `{key} = ...`; `name: type` belongs only in the `params` of a suite"
                );
                return Err(self
                    .error(
                        code::SYNTAX_ERROR,
                        span.to(kind.span),
                        "a setting is written `key = value`",
                    )
                    .help(help)
                    .into());
            }
        }
        Ok(())
    }

    pub fn key(&mut self, segment: &'p Segment, place: Place) -> Outcome<Key> {
        match &segment.kind {
            SegmentKind::Word(key) | SegmentKind::Quoted(key) => Ok(*key),
            SegmentKind::Computed(text) => {
                self.run.is_steered = true;
                let was_final = std::mem::replace(&mut self.run.is_final, false);
                let key = self.evaluate(text, place);
                self.run.is_final = was_final;
                key?.as_str().map(Key::from).ok_or(Failed)
            }
        }
    }

    fn use_profile(
        &mut self,
        name: &'p Name,
        arguments: &'p [Expression],
        place: Place,
    ) -> Outcome<()> {
        let profile = self.program.profiles.get(name.text.as_str());
        let profile =
            *profile.filter(|profile| profile.parameters.len() == arguments.len()).ok_or(Failed)?;
        self.now_running(name.span);
        if let Some(first) =
            self.run.frames.iter().position(|frame| frame.body == profile.body.span)
        {
            let uses: Vec<Span> =
                self.run.frames[first..].iter().map(|frame| frame.statement).collect();
            let finding = self.error(
                code::REFERENCE_CYCLE,
                name.span,
                format!("profile `{}` uses itself", name.text),
            );
            for span in uses {
                finding.related(span, "through this `use`");
            }
            return Err(finding.help("remove one `use` of the cycle").into());
        }
        if self.run.frames.len() > limits::NESTING {
            return Err(self.past_limit(name.span, "`use` nests", limits::NESTING, "levels"));
        }
        self.spend(cost::USE + cost::STATEMENT * arguments.len() as u64, name.span)?;
        let bound = profile.parameters.iter().zip(arguments);
        let scope = bound.fold(None, |scope, (parameter, argument)| {
            self.bind(parameter, scope, lazy(argument, place))
        });
        let via = self.via("profile", &profile.name);
        self.run_body(&profile.body, Place { scope, ..place }, Some(via), false);
        Ok(())
    }

    fn allow(&mut self, rule: &Name, reason: &Expression, place: Place) -> Outcome<()> {
        if self.run.subject == Subject::Other {
            let help = "put it in a test, a suite or a profile; `project { rules { ... } }` sets \
                        levels for all tests";
            return Err(self
                .error(code::INVALID_SPEC, rule.span, "`allow` has no test to apply to here")
                .help(help)
                .into());
        }
        if reason.plain_text().is_some_and(|text| text.trim().is_empty()) {
            self.error(code::INVALID_SPEC, reason.span, "the reason is empty")
                .help("tell the next reader why this is fine");
        }
        self.run.allows.push(Allow { rule: rule.text.clone(), role: place.role, span: rule.span });
        Ok(())
    }
}

fn lazy<'p>(expression: &'p Expression, place: Place) -> Bound<'p> {
    match &expression.kind {
        ExpressionKind::Scalar(value) => Bound::Known(Ok(value.clone())),
        _ => Bound::Lazy { expression, scope: place.scope, values: Box::default() },
    }
}

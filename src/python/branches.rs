//! The statements that are followed only in a test's body, and the code there that may not run.

use ruff_python_ast::{self as ast, ExceptHandler, Stmt};

use super::engine_api::LAUNCHER;
use super::interpreter::{Control, Evaluated, Followed, Interpreter, Stop};
use super::value::{Names, Namespace, Partial, PyArgs, PyFunction, PyValue};
use crate::text::Span;

const SUSPENDED: &str = "harness.suspended";

/// Each of these lets its block fail.
pub const FORGIVING: [&str; 2] = ["pytest.raises", "contextlib.suppress"];

/// Code that was followed, though it may not have run, or not to its end.
struct Detour<'a> {
    start: usize,
    /// The names that it has bound.
    scope: &'a Namespace<'a>,
    end: Result<Control<'a>, Stop>,
}

impl<'a> Interpreter<'a> {
    /// Follows each of some blocks, of which any or none may run.
    pub fn explore(
        &mut self,
        branches: impl IntoIterator<Item = &'a [Stmt]>,
        scope: &'a Namespace<'a>,
    ) -> Followed<'a> {
        let mut is_lost = false;
        for branch in branches {
            let detour = self.aside(branch, scope);
            is_lost |= self.rejoin(detour, scope);
        }
        Ok((!is_lost).then_some(Control::Next))
    }

    /// What such a branch launches is not known to be launched, and where it skips, the test may.
    fn aside(&mut self, branch: &'a [Stmt], scope: &'a Namespace<'a>) -> Detour<'a> {
        let inner = self.trace.as_ref().map(|outer| outer.for_branch());
        let outer = std::mem::replace(&mut self.trace, inner);
        let detour = self.detour(branch, scope);
        let inner = std::mem::replace(&mut self.trace, outer);
        if let Some((outer, mut inner)) = self.trace.as_mut().zip(inner) {
            if matches!(detour.end, Err(Stop::Raised)) {
                inner.note_raise();
            }
            outer.note_branch(inner);
        }
        detour
    }

    fn detour(&mut self, block: &'a [Stmt], outer: &'a Namespace<'a>) -> Detour<'a> {
        let (start, scope) = (self.journal.len(), self.scope(outer, Names::default(), false));
        Detour { start, scope, end: self.block(block, scope) }
    }

    /// Goes on as if the detour may have been taken. Returns whether it is not even known where.
    fn rejoin(
        &mut self,
        Detour { start, scope, end }: Detour<'a>,
        outer: &'a Namespace<'a>,
    ) -> bool {
        if let Err(Stop::Raised | Stop::Skipped) = end {
            self.undo(start);
            self.frames.iter_mut().for_each(|frame| frame.rewind(start));
            return false;
        }
        self.blur(start);
        self.frames.iter_mut().for_each(|frame| frame.rewind(start));
        for (name, value) in scope.names.take() {
            self.forget([value].into_iter().chain(outer.get(name)));
            outer.set(name, PyValue::Unknown);
        }
        if let Ok(Control::Return(value) | Control::Yield(value)) = end {
            self.forget([value]);
            self.may_return_here();
        }
        !matches!(end, Ok(Control::Next | Control::Return(_) | Control::Yield(_)))
    }

    pub fn enter(
        &mut self,
        statement: &'a ast::StmtWith,
        scope: &'a Namespace<'a>,
    ) -> Followed<'a> {
        for item in &statement.items {
            let entered = match self.evaluate(&item.context_expr, scope)? {
                PyValue::External(name) if FORGIVING.contains(&name) => return Ok(None),
                manager => self.entered(manager)?,
            };
            if let Some(target) = &item.optional_vars {
                self.assign(target, entered, scope)?;
            }
        }
        match self.block(&statement.body, scope) {
            // The context manager may swallow the exception.
            Err(Stop::Raised) => Err(Stop::Unknown),
            other => other.map(Some),
        }
    }

    /// Returns the result of calling a generator, whose body waits until a `with` enters it.
    pub fn suspended(
        &self,
        function: &'a PyFunction<'a>,
        arguments: PyArgs<'a>,
        span: Span,
    ) -> PyValue<'a> {
        let call = PyArgs::of([PyValue::Function(function), PyValue::Str(function.name, span)]);
        self.partial(PyValue::External(SUSPENDED), call.and(arguments))
    }

    /// Returns what `with` binds for a context manager.
    pub fn entered(&mut self, manager: PyValue<'a>) -> Evaluated<'a> {
        match manager {
            PyValue::Partial(Partial { callee: PyValue::External(SUSPENDED), arguments })
                if let [PyValue::Function(function), PyValue::Str(name, span), ref rest @ ..] =
                    arguments.positional[..] =>
            {
                let arguments = PyArgs { positional: rest.into(), ..arguments.clone() };
                match name {
                    LAUNCHER => self.start_servers(&arguments, span),
                    _ => self.descend(|this| this.run(function, arguments)),
                }
            }
            PyValue::Instance(engine) if engine.class.is_none() => Ok(manager),
            _ => Ok(self.lose(manager)),
        }
    }

    /// The block of a `try` counts as run. But if a handler lets the test go on, any part of it may
    /// have been left out.
    pub fn attempt(
        &mut self,
        statement: &'a ast::StmtTry,
        scope: &'a Namespace<'a>,
    ) -> Followed<'a> {
        let (mut goes_on, mut is_lost) = (false, false);
        for ExceptHandler::ExceptHandler(handler) in &statement.handlers {
            let own = self.scope(scope, Names::default(), false);
            handler.name.iter().for_each(|name| own.set(name, PyValue::Unknown));
            let detour = self.aside(&handler.body, own);
            goes_on |= !matches!(detour.end, Err(Stop::Raised | Stop::Skipped));
            is_lost |= self.rejoin(detour, scope);
        }
        let flow = if goes_on {
            self.forgiven(statement, scope)
        } else {
            match self.block(&statement.body, scope) {
                Ok(Control::Next) => self.block(&statement.orelse, scope).map(Some),
                other => other.map(Some),
            }
        };
        // A generator waits inside the block.
        if !matches!(flow, Ok(Some(Control::Yield(_)))) {
            match self.block(&statement.finalbody, scope)? {
                Control::Next => {}
                jump => return Ok(Some(jump)),
            }
        }
        flow.map(|flow| flow.filter(|_| !is_lost))
    }

    fn forgiven(&mut self, statement: &'a ast::StmtTry, scope: &'a Namespace<'a>) -> Followed<'a> {
        let detour = self.detour(&statement.body, scope);
        let end = match detour.end {
            // A handler takes over.
            Err(Stop::Raised) => Ok(Control::Next),
            Err(Stop::Skipped) => {
                self.trace.iter_mut().for_each(|trace| trace.doubt_skips());
                Ok(Control::Next)
            }
            end => end,
        };
        if self.rejoin(Detour { end, ..detour }, scope) {
            return Ok(None);
        }
        self.explore([&*statement.orelse], scope)
    }

    /// Notes that the rest of the function in hand may not run.
    pub fn may_return_here(&mut self) {
        let now = self.journal.len();
        self.frames.last_mut().map(|frame| frame.may_have_returned.get_or_insert(now));
    }

    /// Whether the code in hand runs only if some function has not returned before.
    pub fn is_in_doubt(&self) -> bool {
        self.frames.iter().any(|frame| frame.may_have_returned.is_some())
    }
}

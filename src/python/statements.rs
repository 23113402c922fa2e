//! Statements.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, CmpOp, Expr, Operator, Stmt};

use super::changes::Sighting;
use super::footprint::Footprint;
use super::interpreter::{Control, Evaluated, Executed, Followed, Interpreter, Stop, span_of};
use super::operators::truth;
use super::value::{Namespace, PyArgs, PyValue, SequenceKind};

impl<'a> Interpreter<'a> {
    /// Runs the body of a module or a class. A statement that fails does not stop the others.
    pub fn definitions(&mut self, block: &'a [Stmt], scope: &'a Namespace<'a>) {
        for statement in block {
            if self.part(|this| this.statement(statement, scope)).is_err() {
                self.skip(statement, scope);
            }
        }
        self.heap.clock.advance();
    }

    pub fn block(&mut self, block: &'a [Stmt], scope: &'a Namespace<'a>) -> Executed<'a> {
        for (position, statement) in block.iter().enumerate() {
            match self.statement(statement, scope)? {
                Control::Next => {}
                Control::Lost => {
                    self.pass_over(&Footprint::of_block(&block[position + 1..]), scope);
                    return Ok(Control::Lost);
                }
                jump => return Ok(jump),
            }
        }
        Ok(Control::Next)
    }

    fn statement(&mut self, statement: &'a Stmt, scope: &'a Namespace<'a>) -> Executed<'a> {
        self.heap.clock.advance();
        let flow = self.descend(|this| this.follow(statement, scope))?;
        Ok(flow.unwrap_or_else(|| self.skip(statement, scope)))
    }

    /// Passes over a statement. A test's body is followed past an early exit that may not be taken.
    fn skip(&mut self, statement: &'a Stmt, scope: &'a Namespace<'a>) -> Control<'a> {
        let code = Footprint::of_block(std::slice::from_ref(statement));
        self.pass_over(&code, scope);
        if code.may_return || code.may_jump && self.trace.is_none() {
            self.may_return_here();
        }
        let is_lost = if self.trace.is_some() { code.may_break } else { code.may_jump };
        if is_lost { Control::Lost } else { Control::Next }
    }

    fn follow(&mut self, statement: &'a Stmt, scope: &'a Namespace<'a>) -> Followed<'a> {
        match statement {
            Stmt::Expr(it) if let Expr::Yield(pause) = &*it.value => {
                return self
                    .result(pause.value.as_deref(), scope)
                    .map(|it| Some(Control::Yield(it)));
            }
            Stmt::Expr(it) => drop(self.evaluate(&it.value, scope)?),
            Stmt::Assign(it) => {
                let value = self.evaluate(&it.value, scope)?;
                it.targets.iter().try_for_each(|target| self.assign(target, value, scope))?;
            }
            Stmt::AnnAssign(ast::StmtAnnAssign { target, value: Some(value), .. }) => {
                let value = self.evaluate(value, scope)?;
                self.assign(target, value, scope)?;
            }
            // The target is evaluated twice, so it must not call anything.
            Stmt::AugAssign(it) if !any_over_expr(&it.target, Expr::is_call_expr) => {
                self.augment(it, scope)?
            }
            Stmt::FunctionDef(it) => self.define_function(it, scope)?,
            Stmt::ClassDef(it) => self.define_class(it, scope)?,
            Stmt::Import(it) => self.import(it, scope)?,
            Stmt::ImportFrom(it) => self.import_from(it, scope)?,
            Stmt::Assert(it) if self.trace.is_none() => drop(self.evaluate(&it.test, scope)?),
            Stmt::Assert(it) if self.learn_format(&it.test, scope)? => {}
            Stmt::Assert(it) if truth(self.evaluate(&it.test, scope)?) == Some(false) => {
                return Err(Stop::Raised);
            }
            Stmt::AnnAssign(_) | Stmt::Assert(_) | Stmt::Pass(_) => {}
            Stmt::If(it) => return self.branch(it, scope),
            Stmt::For(it) => return self.repeat(it, scope),
            Stmt::With(it) if self.trace.is_some() => return self.enter(it, scope),
            Stmt::Try(it) if self.trace.is_some() => return self.attempt(it, scope),
            Stmt::Return(it) => {
                return self.result(it.value.as_deref(), scope).map(|it| Some(Control::Return(it)));
            }
            Stmt::Break(_) => return Ok(Some(Control::Break)),
            Stmt::Continue(_) => return Ok(Some(Control::Continue)),
            Stmt::Raise(_) => {
                self.note_skips_in(&Footprint::of_block(std::slice::from_ref(statement)), scope);
                return Err(Stop::Raised);
            }
            _ => return Ok(None),
        }
        Ok(Some(Control::Next))
    }

    fn result(&mut self, value: Option<&'a Expr>, scope: &'a Namespace<'a>) -> Evaluated<'a> {
        value.map_or(Ok(PyValue::None), |value| self.evaluate(value, scope))
    }

    fn augment(
        &mut self,
        statement: &'a ast::StmtAugAssign,
        scope: &'a Namespace<'a>,
    ) -> Result<(), Stop> {
        let old = self.evaluate(&statement.target, scope)?;
        let change = self.evaluate(&statement.value, scope)?;
        let span = span_of(statement, scope);
        let new = match (old, statement.op) {
            (PyValue::Sequence(list), Operator::Add) if list.kind == SequenceKind::List => {
                self.call_method(old, "extend", &PyArgs::of([change]), span)?;
                old
            }
            (PyValue::Dict(_), Operator::BitOr) => {
                self.call_method(old, "update", &PyArgs::of([change]), span)?;
                old
            }
            // Other operators change a list or a set in place too.
            (PyValue::Sequence(it), _) if it.kind != SequenceKind::Tuple => {
                self.call_unknown(old, &PyArgs::of([change]))
            }
            _ => self.binary(old, statement.op, change, span)?,
        };
        self.assign(&statement.target, new, scope)
    }

    fn branch(&mut self, statement: &'a ast::StmtIf, scope: &'a Namespace<'a>) -> Followed<'a> {
        let later = statement.elif_else_clauses.iter().map(|it| (it.test.as_ref(), &it.body));
        let mut branches = std::iter::once((Some(&*statement.test), &statement.body)).chain(later);
        while let Some((test, body)) = branches.next() {
            if test.is_some_and(asks_for_main) {
                continue;
            }
            let holds = test.map(|test| self.evaluate(test, scope)).transpose()?;
            match holds.map_or(Some(true), truth) {
                Some(true) => return self.block(body, scope).map(Some),
                Some(false) => {}
                None if self.trace.is_none() => return Ok(None),
                None => {
                    let later = branches.clone().filter_map(|(test, _)| test);
                    later.for_each(|test| self.pass_over(&Footprint::of_expression(test), scope));
                    let others = branches.map(|(_, body)| &**body);
                    return self.explore(std::iter::once(&**body).chain(others), scope);
                }
            }
        }
        Ok(Some(Control::Next))
    }

    fn repeat(&mut self, statement: &'a ast::StmtFor, scope: &'a Namespace<'a>) -> Followed<'a> {
        let source = self.evaluate(&statement.iter, scope)?;
        let Some(items) = self.items(source)? else { return Ok(None) };
        let sightings = source.sightings();
        for item in items {
            self.assign(&statement.target, item, scope)?;
            match self.block(&statement.body, scope)? {
                // The body may have changed what the loop goes through.
                Control::Next | Control::Continue
                    if !sightings.iter().all(Sighting::is_current) =>
                {
                    return Ok(None);
                }
                Control::Next | Control::Continue => {}
                Control::Break => return Ok(Some(Control::Next)),
                Control::Lost => return Ok(None),
                result @ (Control::Return(_) | Control::Yield(_)) => return Ok(Some(result)),
            }
        }
        self.block(&statement.orelse, scope).map(Some)
    }
}

/// Whether a condition is `__name__ == "__main__"`, which never holds under pytest.
fn asks_for_main(test: &Expr) -> bool {
    let Expr::Compare(test) = test else { return false };
    matches!(
        (&*test.left, &*test.ops, &*test.comparators),
        (Expr::Name(name), [CmpOp::Eq], [Expr::StringLiteral(text)])
            if name.id == "__name__" && text.value.to_str() == "__main__"
    )
}

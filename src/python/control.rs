//! The three ways in which Python recurses: an expression, a call and a block.
//!
//! The parts of the interpreter reach each other through these, which count the steps and the depth,
//! and pass over whatever a part cannot follow.

use ruff_python_ast::{Expr, Stmt};

use super::forget::Footprint;
use super::interpreter::{Flow, Interpreter, Outcome, Step, Stop};
use super::value::{Arguments, Scope, Value};
use crate::text::Span;

impl<'a> Interpreter<'a> {
    pub fn evaluate(&mut self, expression: &'a Expr, scope: &'a Scope<'a>) -> Outcome<'a> {
        let value = self.descend(|it| (it.semantics.expression)(it, expression, scope))?;
        Ok(value.unwrap_or_else(|| {
            self.pass_over(&Footprint::of_expression(expression), scope);
            Value::Unknown
        }))
    }

    /// The values of a list of expressions, of which some may be starred. `None` if those are unknown.
    pub fn spread(
        &mut self,
        elements: &'a [Expr],
        scope: &'a Scope<'a>,
    ) -> Result<Option<Vec<Value<'a>>>, Stop> {
        let (mut values, mut is_known) = (Vec::with_capacity(elements.len()), true);
        for element in elements {
            if let Expr::Starred(starred) = element {
                let source = self.evaluate(&starred.value, scope)?;
                let items = self.items(source)?;
                is_known &= items.is_some();
                values.extend(items.into_iter().flatten());
            } else {
                values.push(self.evaluate(element, scope)?);
            }
        }
        Ok(is_known.then_some(values))
    }

    pub fn call(&mut self, callee: Value<'a>, arguments: Arguments<'a>, span: Span) -> Outcome<'a> {
        self.descend(|it| (it.semantics.call)(it, callee, arguments, span))
    }

    /// The body of a module or a class, of which each statement stands or falls alone.
    pub fn definitions(&mut self, block: &'a [Stmt], scope: &'a Scope<'a>) {
        for statement in block {
            if self.part(|it| it.statement(statement, scope)).is_err() {
                self.skip(statement, scope);
            }
        }
    }

    pub fn block(&mut self, block: &'a [Stmt], scope: &'a Scope<'a>) -> Step<'a> {
        for (position, statement) in block.iter().enumerate() {
            match self.statement(statement, scope)? {
                Flow::Next => {}
                Flow::Lost => {
                    self.pass_over(&Footprint::of_block(&block[position + 1..]), scope);
                    return Ok(Flow::Lost);
                }
                jump => return Ok(jump),
            }
        }
        Ok(Flow::Next)
    }

    fn statement(&mut self, statement: &'a Stmt, scope: &'a Scope<'a>) -> Step<'a> {
        let flow = self.descend(|it| (it.semantics.statement)(it, statement, scope))?;
        Ok(flow.unwrap_or_else(|| self.skip(statement, scope)))
    }

    /// Passes over a statement. A test's body is followed past an early exit that may not be taken.
    fn skip(&mut self, statement: &'a Stmt, scope: &'a Scope<'a>) -> Flow<'a> {
        let code = Footprint::of_block(std::slice::from_ref(statement));
        self.pass_over(&code, scope);
        if let Some(frame) = self.frames.last_mut() {
            frame.may_have_returned |= code.may_jump;
        }
        if code.may_jump && self.trace.is_none() { Flow::Lost } else { Flow::Next }
    }
}

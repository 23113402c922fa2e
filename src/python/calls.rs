//! Calls: their arguments, and what each kind of callee does with them.

use ruff_python_ast::{self as ast, Expr};

use super::footprint::Footprint;
use super::imports::known_by_name;
use super::interpreter::{Evaluated, Interpreter, Stop, span_of};
use super::trace::{self, Depth};
use super::value::{Namespace, PyArgs, PyFunction, PyValue};
use crate::text::Span;

impl<'a> Interpreter<'a> {
    pub fn call_expression(
        &mut self,
        call: &'a ast::ExprCall,
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        let span = span_of(call, scope);
        let name = match &*call.func {
            Expr::Name(name) => name.id.as_str(),
            Expr::Attribute(access) => access.attr.as_str(),
            _ => "",
        };
        let callee = self.callee(&call.func, name, scope)?;
        let Some(arguments) = self.arguments(&call.arguments, scope)? else {
            self.forget([callee]);
            let all = call.arguments.iter_source_order();
            all.for_each(|it| self.pass_over(&Footprint::of_expression(it.value()), scope));
            return Ok(PyValue::Unknown);
        };
        match self.trace.as_mut().map(|trace| trace.note_call(name, callee, &arguments)) {
            Some(Depth::Enough) => Ok(PyValue::Unknown),
            Some(Depth::Further) | None => self.call(callee, arguments, span),
        }
    }

    fn callee(
        &mut self,
        callee: &'a Expr,
        name: &'a str,
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        match callee {
            // A test's body calls many imported helpers. Only those that lead to configs are read.
            Expr::Name(_)
                if self.trace.is_some()
                    && !trace::leads_to_configs(name)
                    && let Some(PyValue::Import(import)) = scope.lookup(name)
                    && !import.is_of_library() =>
            {
                Ok(import.name.and_then(known_by_name).into())
            }
            Expr::Attribute(access) => {
                let owner = self.evaluate(&access.value, scope)?;
                let method = self.attribute(owner, name, span_of(callee, scope))?;
                self.note_reflection(method, scope);
                let is_object = matches!(owner, PyValue::Instance(_) | PyValue::Class(_));
                if is_object && matches!(method, PyValue::Unknown) {
                    self.forget([owner]);
                }
                Ok(method)
            }
            _ => self.evaluate(callee, scope),
        }
    }

    /// Evaluates a call's arguments. Returns `None` if some are spread from an unknown value.
    fn arguments(
        &mut self,
        written: &'a ast::Arguments,
        scope: &'a Namespace<'a>,
    ) -> Result<Option<PyArgs<'a>>, Stop> {
        let Some(positional) = self.spread(&written.args, scope)? else { return Ok(None) };
        let mut keywords = Vec::with_capacity(written.keywords.len());
        for keyword in &written.keywords {
            let value = self.evaluate(&keyword.value, scope)?;
            if let Some(name) = &keyword.arg {
                keywords.push((name.as_str(), value));
                continue;
            }
            let PyValue::Dict(dict) = value else { return Ok(None) };
            let named = |(key, value): (PyValue<'a>, _)| Some((key.as_str()?, value));
            let more: Option<Vec<_>> =
                dict.pairs().and_then(|it| it.into_iter().map(named).collect());
            let Some(more) = more else { return Ok(None) };
            self.charge(more.len())?;
            keywords.extend(more);
        }
        Ok(Some(PyArgs { positional, keywords }))
    }

    pub fn call(
        &mut self,
        callee: PyValue<'a>,
        arguments: PyArgs<'a>,
        span: Span,
    ) -> Evaluated<'a> {
        self.descend(|this| match callee {
            PyValue::Function(function @ &PyFunction { wrapper: Some(wrapper), .. })
                if function.is_plain() && this.trace.is_none() =>
            {
                this.call(wrapper, arguments, span)
            }
            PyValue::Function(function) if function.is_plain() || this.trace.is_some() => {
                this.run(function, arguments)
            }
            PyValue::Partial(partial) => {
                this.charge(partial.arguments.all().count())?;
                this.call(partial.callee, partial.arguments.and(arguments), span)
            }
            PyValue::Method(name)
                if let Some((&owner, rest)) = arguments.positional.split_first() =>
            {
                let arguments = PyArgs { positional: rest.into(), ..arguments };
                this.call_method(owner, name, &arguments, span)
            }
            PyValue::Class(class) => this.instantiate(class, arguments, span),
            PyValue::Mark(mark) => Ok(this.apply_mark(mark, arguments, span)),
            PyValue::External(name) => this.call_external(name, arguments, span),
            _ => Ok(this.call_unknown(callee, &arguments)),
        })
    }
}

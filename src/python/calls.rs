//! Calls: their arguments, and what each kind of callee does with them.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, Expr};

use super::engine_api::LAUNCHER;
use super::footprint::Footprint;
use super::interpreter::{Attempted, Evaluated, Interpreter, Stop, span_of};
use super::trace::{Depth, leads_to_configs};
use super::value::{Keyword, Namespace, PyArgs, PyFunction, PyValue, SequenceKind};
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
        // To these, the order of the items makes no difference.
        if let (PyValue::External("builtins.any" | "builtins.all"), [Expr::Generator(items)]) =
            (callee, &*call.arguments.args)
            && self.trace.is_some()
            && !any_over_expr(&call.arguments.args[0], Expr::is_named_expr)
        {
            let items =
                self.comprehension(SequenceKind::Set, &items.elt, &items.generators, scope)?;
            return self.call(callee, PyArgs::of([items]), span);
        }
        let Some(mut arguments) = self.arguments(&call.arguments, scope)? else {
            self.trace.iter_mut().for_each(|trace| trace.note_skipped(name));
            self.forget([callee]);
            let all = call.arguments.iter_source_order();
            all.for_each(|it| self.pass_over(&Footprint::of_expression(it.value()), scope));
            return Ok(PyValue::Unknown);
        };
        self.postpone_condition(callee, &mut arguments, &call.arguments, scope)?;
        let depth = self.trace.as_mut().map(|trace| trace.note_call(name, callee, &arguments));
        if let Some(result) = self.call_harness(name, callee, &arguments, span)? {
            return Ok(result);
        }
        match (depth, callee) {
            (Some(Depth::Enough), PyValue::Function(runner)) => {
                self.note_skips_in(&runner.footprint(), runner.scope);
                Ok(PyValue::Unknown)
            }
            (Some(Depth::Enough), _) => Ok(PyValue::Unknown),
            (Some(Depth::Further), PyValue::Function(helper))
                if helper.span.file != span.file && !leads_to_configs(name) =>
            {
                self.call_helper(callee, arguments, span)
            }
            (Some(Depth::Further) | None, _) => self.call(callee, arguments, span),
        }
    }

    /// The YAML files that another module's helper opens by itself are none of the test's configs.
    fn call_helper(
        &mut self,
        helper: PyValue<'a>,
        arguments: PyArgs<'a>,
        span: Span,
    ) -> Evaluated<'a> {
        let before = self.trace.as_ref().map(|trace| (trace.yaml_files.len(), trace.has_runner));
        let result = self.call(helper, arguments, span);
        if let Some((trace, (files, has_runner))) = self.trace.as_mut().zip(before) {
            trace.yaml_files.truncate(files);
            trace.has_runner = has_runner;
        }
        result
    }

    /// Stands in for those functions of the harness whose names say more than their source.
    fn call_harness(
        &mut self,
        written: &'a str,
        callee: PyValue<'a>,
        arguments: &PyArgs<'a>,
        span: Span,
    ) -> Attempted<'a> {
        let name = match callee {
            PyValue::Function(function) => function.name,
            PyValue::External(path) if path.starts_with("tensorrt_llm.") => written,
            PyValue::External(path) => path,
            PyValue::Unknown => written,
            _ => return Ok(None),
        };
        match callee {
            _ if self.trace.is_none() => {}
            PyValue::Function(function) if function.footprint().may_yield => {}
            PyValue::Unknown if name == "enter_context" => {
                return self.entered(arguments.all().next().into()).map(Some);
            }
            _ if name == LAUNCHER => return self.start_servers(arguments, span).map(Some),
            PyValue::Function(helper) if name.starts_with("assert_acceptance_length") => {
                self.note_acceptance(helper, arguments.all().next().into(), span);
                return Ok(Some(PyValue::None));
            }
            PyValue::Unknown if name.starts_with("skip") => self.note_unfollowed_skip(span),
            _ if leads_to_configs(name) => self.note_overrides(callee, arguments, span),
            _ => {}
        }
        self.query(name, arguments, span)
    }

    fn callee(
        &mut self,
        callee: &'a Expr,
        name: &'a str,
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        match callee {
            Expr::Attribute(access) => {
                let owner = self.evaluate(&access.value, scope)?;
                let method = self.attribute(owner, name, span_of(callee, scope))?;
                self.note_reflection(method, scope);
                let is_object = match owner {
                    PyValue::Instance(it) => it.class.is_some() || self.trace.is_none(),
                    other => matches!(other, PyValue::Class(_) | PyValue::Config(_)),
                };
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
                keywords.push(Keyword { name, value, span: span_of(name, scope) });
                continue;
            }
            let PyValue::Dict(dict) = value else { return Ok(None) };
            let named = |(key, value)| match key {
                PyValue::Str(name, span) => Some(Keyword { name, value, span }),
                _ => None,
            };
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
                if function.is_plain() =>
            {
                this.call(wrapper, arguments, span)
            }
            PyValue::Function(function)
                if this.trace.is_some() && function.footprint().may_yield =>
            {
                Ok(this.suspended(function, arguments, span))
            }
            PyValue::Function(function) if function.is_plain() => this.run(function, arguments),
            // A decorator that is not known may hand out one object again and again, as a cache does.
            PyValue::Function(function) if this.trace.is_some() => {
                this.run(function, arguments).inspect(|&result| this.forget([result]))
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

//! Functions: defining them, decorating them and running them.

use ruff_python_ast::{self as ast, Decorator, Expr, Parameters};

use super::footprint::Footprint;
use super::imports::known_by_name;
use super::interpreter::{CallFrame, Control, Evaluated, Interpreter, Stop, span_of};
use super::value::{Body, Keyword, MethodKind, Names, Namespace, PyArgs, PyFunction, PyValue};
use crate::text::Span;

impl<'a> Interpreter<'a> {
    pub fn define_function(
        &mut self,
        definition: &'a ast::StmtFunctionDef,
        scope: &'a Namespace<'a>,
    ) -> Result<(), Stop> {
        let ast::StmtFunctionDef { name, parameters, body, decorator_list, .. } = definition;
        let span = span_of(name, scope);
        let function = self.function(name, span, Some(parameters), Body::Block(body), scope)?;
        let (extent, is_async) = (span_of(definition, scope), definition.is_async);
        let function = self.callable(PyFunction { extent, is_async, ..function });
        let decorated = self.decorated(function, decorator_list, scope);
        scope.set(name, known_by_name(name).unwrap_or(decorated));
        Ok(())
    }

    pub fn lambda(
        &mut self,
        lambda: &'a ast::ExprLambda,
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        let (parameters, body) = (lambda.parameters.as_deref(), Body::Lambda(&lambda.body));
        let function =
            self.function("<lambda>", span_of(lambda, scope), parameters, body, scope)?;
        Ok(self.callable(function))
    }

    pub fn callable(&self, function: PyFunction<'a>) -> PyValue<'a> {
        PyValue::Function(self.heap.functions.alloc(function))
    }

    /// `functools.wraps`: to pytest the result looks like `wrapped`, but a call runs `wrapper`.
    pub fn wrap(&self, wrapped: &PyFunction<'a>, wrapper: &'a PyFunction<'a>) -> PyValue<'a> {
        let is_bare = wrapper.is_plain() && wrapper.marks.borrow().is_empty();
        self.callable(PyFunction {
            wrapper: Some(PyValue::Function(wrapper)),
            is_veiled: (wrapped.is_veiled.get() || !is_bare).into(),
            ..wrapped.clone()
        })
    }

    pub fn function(
        &mut self,
        name: &'a str,
        span: Span,
        parameters: Option<&'a Parameters>,
        body: Body<'a>,
        scope: &'a Namespace<'a>,
    ) -> Result<PyFunction<'a>, Stop> {
        let all = parameters.into_iter().flat_map(Parameters::iter_non_variadic_params);
        let written =
            all.filter_map(|it| Some((it.parameter.name.as_str(), it.default.as_deref()?)));
        let defaults = written.map(|(name, default)| Ok((name, self.evaluate(default, scope)?)));
        let defaults = defaults.collect::<Result<_, _>>()?;
        Ok(PyFunction {
            name,
            span,
            extent: span,
            parameters,
            defaults,
            body,
            scope,
            role: MethodKind::Method.into(),
            marks: Default::default(),
            fixture: None,
            wrapper: None,
            is_veiled: false.into(),
            is_forgotten: false.into(),
            is_abstract: false.into(),
            is_async: false,
            footprint: Default::default(),
        })
    }

    /// Applies decorators. One that is not known leaves a function or a class in place, but in doubt.
    pub fn decorated(
        &mut self,
        mut target: PyValue<'a>,
        decorators: &'a [Decorator],
        scope: &'a Namespace<'a>,
    ) -> PyValue<'a> {
        for Decorator { expression, .. } in decorators.iter().rev() {
            let result = self.decorate(target, expression, scope).unwrap_or_else(|_| {
                self.pass_over(&Footprint::of_expression(expression), scope);
                PyValue::Unknown
            });
            match (result.is_unknown(), target) {
                (true, PyValue::Function(function)) => function.is_veiled.set(true),
                (true, PyValue::Class(class)) => class.is_forgotten.set(true),
                _ => target = result,
            }
        }
        target
    }

    /// Applies one decorator. Its first name must be bound, unless it is a built-in for methods.
    fn decorate(
        &mut self,
        target: PyValue<'a>,
        decorator: &'a Expr,
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        let inner = |expression: &&'a Expr| match expression {
            Expr::Call(call) => Some(&*call.func),
            Expr::Attribute(access) => Some(&*access.value),
            _ => None,
        };
        if let Some(Expr::Name(first)) = std::iter::successors(Some(decorator), inner).last()
            && first.id.parse::<MethodKind>().is_err()
            && self.bound(&first.id, scope)?.is_none()
        {
            self.note_unbound(&first.id, span_of(first, scope), None);
        }
        let callee = self.evaluate(decorator, scope)?;
        self.call(callee, PyArgs::of([target]), span_of(decorator, scope))
    }

    /// Runs a function's body. That of a generator or a coroutine runs at times that are not known, so
    /// it is followed only from a test's body, and there up to the first `yield`, which is its result.
    pub fn run(&mut self, function: &'a PyFunction<'a>, arguments: PyArgs<'a>) -> Evaluated<'a> {
        let is_generator = function.footprint().may_yield;
        let is_followed = self.trace.is_some() || !(is_generator || function.is_async);
        let Some(names) = self.bind_parameters(function, &arguments)?.filter(|_| is_followed)
        else {
            self.trace.iter_mut().for_each(|trace| trace.rehearsal.misses_a_launch = true);
            return Ok(self.call_unknown(PyValue::Function(function), &arguments));
        };
        let scope = self.scope(function.scope, names, false);
        self.frames.push(CallFrame::default());
        let flow = match function.body {
            Body::Block(block) => self.block(block, scope),
            Body::Lambda(result) => self.evaluate(result, scope).map(Control::Return),
        };
        if let Some(since) = self.frames.pop().and_then(|frame| frame.may_have_returned) {
            self.blur(since);
            return match flow {
                // The code that ended it may not have been reached.
                Err(Stop::Raised | Stop::Skipped) if self.trace.is_some() => Ok(PyValue::Unknown),
                Ok(Control::Return(value) | Control::Yield(value)) => Ok(self.lose(value)),
                other => other.map(|_| PyValue::Unknown),
            };
        }
        match flow? {
            Control::Yield(first) => Ok(first),
            _ if is_generator => Ok(PyValue::Unknown),
            Control::Return(value) => Ok(value),
            _ => Ok(PyValue::None),
        }
    }

    /// Gives each parameter its value. Returns `None` if the arguments do not fit.
    fn bind_parameters(
        &mut self,
        function: &PyFunction<'a>,
        arguments: &PyArgs<'a>,
    ) -> Result<Option<Names<'a>>, Stop> {
        let Some(parameters) = function.parameters else { return Ok(Some(Names::default())) };
        self.charge(parameters.len() * (1 + arguments.keywords.len() / 8))?;
        let room = parameters.len() + function.footprint().bound.len();
        let mut names = Names::with_capacity_and_hasher(room, Default::default());
        names.extend(function.defaults.iter().copied());
        let mut positional = arguments.positional.iter().copied();
        let in_order = parameters.posonlyargs.iter().chain(&parameters.args);
        names.extend(in_order.map(|it| it.parameter.name.as_str()).zip(&mut positional));
        let is_named = |name: &str| parameters.find(name).is_some();
        let (named, others) =
            arguments.keywords.iter().partition::<Vec<&Keyword>, _>(|it| is_named(it.name));
        names.extend(named.into_iter().map(|it| (it.name, it.value)));
        if let Some(rest) = &parameters.vararg {
            names.insert(&rest.name, self.tuple(Vec::from_iter(&mut positional))?);
        }
        if let Some(rest) = &parameters.kwarg {
            let pairs = others.iter().map(|it| (PyValue::Str(it.name, it.span), it.value));
            names.insert(&rest.name, self.dict(Some(pairs.collect()))?);
        }
        let fits = positional.len() == 0
            && (others.is_empty() || parameters.kwarg.is_some())
            && function.required().all(|name| names.contains_key(name));
        Ok(fits.then_some(names))
    }
}

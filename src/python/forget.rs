//! What the interpreter does in place of code that it cannot follow: it forgets all that the code
//! could change.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Pattern, Stmt};

use super::interpreter::Interpreter;
use super::value::{Body, Namespace, PyArgs, PyValue, SequenceKind};

/// The built-ins through which code can bind any name of its module.
pub const REFLECTION: [&str; 4] = ["globals", "locals", "vars", "exec"];

/// What some code touches, by its syntax alone.
#[derive(Default)]
pub struct Footprint<'a> {
    bound: Vec<&'a str>,
    mentioned: Vec<&'a str>,
    /// The names that the code declares `global` or `nonlocal`.
    shared: Vec<&'a str>,
    attributes: Vec<&'a str>,
    has_star_import: bool,
    /// The number of statements and expressions.
    size: usize,
    /// Whether the code may leave the block around it, or give a generator an item.
    pub may_jump: bool,
    pub may_yield: bool,
}

impl<'a> Footprint<'a> {
    pub fn of_block(block: &'a [Stmt]) -> Self {
        let mut footprint = Self::default();
        footprint.visit_body(block);
        footprint
    }

    pub fn of_expression(expression: &'a Expr) -> Self {
        let mut footprint = Self::default();
        footprint.visit_expr(expression);
        footprint
    }

    pub fn of_body(body: Body<'a>) -> Self {
        match body {
            Body::Block(block) => Self::of_block(block),
            Body::Lambda(result) => Self::of_expression(result),
        }
    }

    /// Visits a definition, which binds only its own name. A jump in its body does not leave it.
    fn definition(&mut self, name: &'a str, statement: &'a Stmt) {
        let (bound, may_jump, may_yield) = (self.bound.len(), self.may_jump, self.may_yield);
        visitor::walk_stmt(self, statement);
        self.bound.truncate(bound);
        self.bound.push(name);
        (self.may_jump, self.may_yield) = (may_jump, may_yield);
    }
}

impl<'a> Visitor<'a> for Footprint<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.size += 1;
        match statement {
            Stmt::FunctionDef(it) => return self.definition(&it.name, statement),
            Stmt::ClassDef(it) => return self.definition(&it.name, statement),
            Stmt::Return(_) | Stmt::Break(_) | Stmt::Continue(_) => self.may_jump = true,
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.shared.extend(names.iter().map(ast::Identifier::as_str));
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.size += 1;
        match expression {
            Expr::Name(name) => {
                self.mentioned.push(&name.id);
                self.bound.extend((!name.ctx.is_load()).then_some(name.id.as_str()));
            }
            Expr::Attribute(access) => self.attributes.push(&access.attr),
            Expr::Yield(_) | Expr::YieldFrom(_) => (self.may_jump, self.may_yield) = (true, true),
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    fn visit_alias(&mut self, alias: &'a ast::Alias) {
        let name = alias.asname.as_ref().unwrap_or(&alias.name).as_str();
        self.has_star_import |= name == "*";
        self.bound.extend(name.split('.').next());
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        self.bound.extend(clause.name.as_deref());
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        if let Pattern::MatchAs(ast::PatternMatchAs { name, .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name, .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: name, .. }) = pattern
        {
            self.bound.extend(name.as_deref());
        }
        visitor::walk_pattern(self, pattern);
    }
}

impl<'a> Interpreter<'a> {
    /// Passes over code of `scope` that may run any number of times.
    pub fn pass_over(&mut self, code: &Footprint<'a>, scope: &'a Namespace<'a>) {
        // If the steps run out here, the next step fails.
        let _ = self.charge(code.size);
        if let Some(trace) = &mut self.trace {
            code.attributes.iter().for_each(|name| trace.note_attribute(name));
            code.mentioned.iter().for_each(|name| trace.note_skipped(name));
            let is_changeable = |name: &&&str| match scope.get(name) {
                Some(PyValue::Sequence(sequence)) => sequence.kind != SequenceKind::Tuple,
                Some(PyValue::Dict(dict)) => !dict.is_config_map.get(),
                _ => false,
            };
            for name in code.mentioned.iter().filter(is_changeable) {
                scope.set(name, PyValue::Unknown);
            }
        }
        let within_reach = reach(code, scope);
        self.forget(within_reach);
        code.bound.iter().for_each(|name| scope.set(name, PyValue::Unknown));
    }

    /// Unknown code has got hold of these values.
    ///
    /// While a test's body is followed, only its own names are forgotten, not the objects: one test
    /// must not cost the next its IDs or its config map.
    pub fn forget(&mut self, values: impl IntoIterator<Item = PyValue<'a>>) {
        let mut open: Vec<_> = values.into_iter().filter(|_| self.trace.is_none()).collect();
        while let Some(value) = open.pop() {
            match value {
                PyValue::Sequence(it) if !it.is_forgotten.replace(true) => {
                    open.extend(it.items.borrow().iter());
                }
                PyValue::Dict(it) if !it.is_forgotten.replace(true) => {
                    open.extend(it.entries.borrow().values().map(|&(_, value)| value));
                }
                PyValue::Instance(it) if !it.is_forgotten.replace(true) => {
                    open.extend(it.fields.borrow().values());
                }
                PyValue::Class(it) if !it.is_forgotten.replace(true) => {
                    open.extend(it.attributes.borrow().values());
                }
                PyValue::Function(it) if !it.is_forgotten.replace(true) => {
                    open.extend(reach(&Footprint::of_body(it.body), it.scope));
                }
                PyValue::Partial(it) if self.charge(1).is_ok() => {
                    open.extend(it.arguments.all().chain([it.callee]));
                }
                PyValue::Import(it) => open.extend(it.value.get()),
                _ => {}
            }
        }
    }

    pub fn call_unknown(&mut self, callee: PyValue<'a>, arguments: &PyArgs<'a>) -> PyValue<'a> {
        self.forget(arguments.all().chain([callee]));
        PyValue::Unknown
    }
}

/// Unbinds what `code` may bind beyond its own scope, and returns the values that it can get at.
fn reach<'a>(code: &Footprint<'a>, scope: &'a Namespace<'a>) -> Vec<PyValue<'a>> {
    let values = code.mentioned.iter().filter_map(|name| scope.lookup(name)).collect();
    let is_reflective = code.mentioned.iter().any(|name| REFLECTION.contains(name));
    scope.module.is_open.update(|is_open| is_open || is_reflective || code.has_star_import);
    for name in &code.shared {
        scope.outwards().for_each(|scope| scope.set(name, PyValue::Unknown));
    }
    values
}

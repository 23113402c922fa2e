//! What some code touches, by its syntax alone.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, ExceptHandler, Expr, Pattern, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::fixtures::{gives_ids_unseen, is_plain_fixture};
use super::value::{Body, is_test_name};

#[derive(Default)]
pub struct Footprint<'a> {
    pub bound: Vec<&'a str>,
    pub mentions: Vec<DottedName<'a>>,
    /// The names that the code declares `global` or `nonlocal`.
    pub shared: Vec<&'a str>,
    pub attributes: Vec<&'a str>,
    pub imports: Vec<&'a Stmt>,
    pub has_star_import: bool,
    /// Whether the code may make a fixture that adds to the IDs of tests that do not name it.
    pub may_make_fixture: bool,
    /// The number of statements and expressions.
    pub size: usize,
    /// Whether the code may leave the block around it, or change what the names after it mean.
    pub may_jump: bool,
    /// Whether it may leave its function, or a loop around it.
    pub may_return: bool,
    pub may_break: bool,
    pub may_yield: bool,
    /// Where it may skip its test.
    pub skip: Option<TextRange>,
}

/// A name with the attributes after it, such as `os.path.sep`.
pub struct DottedName<'a> {
    pub name: &'a str,
    pub attributes: Vec<&'a ast::ExprAttribute>,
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
        let bound = self.bound.len();
        let exits = (self.may_jump, self.may_return, self.may_break, self.may_yield);
        match statement {
            Stmt::FunctionDef(test) if is_test_name(name) => {
                test.decorator_list.iter().for_each(|it| self.visit_decorator(it));
            }
            _ => visitor::walk_stmt(self, statement),
        }
        self.bound.truncate(bound);
        self.bound.push(name);
        (self.may_jump, self.may_return, self.may_break, self.may_yield) = exits;
    }

    fn dotted(&mut self, mut expression: &'a Expr) {
        let mut attributes = Vec::new();
        while let Expr::Attribute(access) = expression {
            self.attributes.push(&access.attr);
            attributes.push(access);
            expression = &access.value;
        }
        self.size += attributes.len();
        attributes.reverse();
        let Expr::Name(name) = expression else { return self.visit_expr(expression) };
        self.bound.extend((!name.ctx.is_load()).then_some(name.id.as_str()));
        let last = attributes.last().map_or(name.id.as_str(), |it| &it.attr);
        if may_skip(last) && attributes.iter().all(|it| it.attr.as_str() != "mark") {
            self.skip.get_or_insert(name.range());
        }
        self.mentions.push(DottedName { name: &name.id, attributes });
    }
}

impl<'a> Visitor<'a> for Footprint<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.size += 1;
        match statement {
            Stmt::FunctionDef(it) => {
                self.may_make_fixture |= passes_on_fixtures(it);
                return self.definition(&it.name, statement);
            }
            Stmt::ClassDef(it) => return self.definition(&it.name, statement),
            Stmt::Return(_) => (self.may_jump, self.may_return) = (true, true),
            Stmt::Break(_) | Stmt::Continue(_) => (self.may_jump, self.may_break) = (true, true),
            Stmt::For(ast::StmtFor { orelse, .. }) | Stmt::While(ast::StmtWhile { orelse, .. }) => {
                let may_break = self.may_break;
                visitor::walk_stmt(self, statement);
                self.may_break = may_break || self.may_break && !orelse.is_empty();
                return;
            }
            Stmt::Import(_) | Stmt::ImportFrom(_) => self.imports.push(statement),
            Stmt::Global(ast::StmtGlobal { names, .. })
            | Stmt::Nonlocal(ast::StmtNonlocal { names, .. }) => {
                self.shared.extend(names.iter().map(ast::Identifier::as_str));
                (self.may_jump, self.may_return) = (true, true);
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.size += 1;
        match expression {
            Expr::Name(_) | Expr::Attribute(_) => return self.dotted(expression),
            Expr::Call(call) => {
                let has = |keyword: &str| call.arguments.find_keyword(keyword).is_some();
                self.may_make_fixture |= gives_ids_unseen(has);
            }
            Expr::Yield(_) | Expr::YieldFrom(_) => {
                (self.may_jump, self.may_return, self.may_yield) = (true, true, true);
            }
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

/// Whether code that has this name in it may skip its test.
fn may_skip(name: &str) -> bool {
    ["skip", "importorskip", "skipTest", "SkipTest", "Skipped", "xfail"].contains(&name)
}

/// Whether a function is an autouse fixture that asks for others, which may have parameters.
fn passes_on_fixtures(function: &ast::StmtFunctionDef) -> bool {
    let mut calls = function.decorator_list.iter().filter_map(|it| it.expression.as_call_expr());
    let is_plain = |name: &str| ["self", "cls"].contains(&name) || is_plain_fixture(name);
    calls.any(|call| call.arguments.find_keyword("autouse").is_some())
        && !function.parameters.iter().all(|it| is_plain(it.name()))
}

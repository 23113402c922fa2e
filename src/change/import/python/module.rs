//! One parsed Python file.

use std::collections::BTreeSet;
use std::ops::Range;

use itertools::Itertools;
use ruff_python_ast::token::TokenKind;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_python_parser::{Parsed, parse_expression, parse_module};
use ruff_text_size::{Ranged, TextRange};

use crate::python;
use crate::text::Source;

pub struct ModuleCode<'a> {
    /// Its path, as messages show it.
    pub name: &'a str,
    pub text: &'a str,
    parsed: Parsed<ast::ModModule>,
}

pub fn range_of(node: impl Ranged) -> Range<usize> {
    node.range().into()
}

/// The dict from descriptions to files.
pub struct ConfigMap<'m> {
    pub range: Range<usize>,
    pub entries: Vec<MapEntry<'m>>,
    /// Whether its values start with a folder, so that an absolute path can stand among them.
    pub has_whole_paths: bool,
}

pub struct MapEntry<'m> {
    /// `None` for `**other`.
    pub key: Option<&'m str>,
    pub range: Range<usize>,
    pub value: Range<usize>,
}

impl<'a> ModuleCode<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        Some(Self { name: "", text, parsed: parse_module(text).ok()? })
    }

    pub fn of(source: &'a Source) -> Option<Self> {
        let text = Some(&source.text).filter(|text| !python::is_too_deep(text))?;
        Some(Self { name: &source.name, ..Self::parse(text)? })
    }

    /// Returns the place of some code as `file:line`.
    pub fn place(&self, code: TextRange) -> String {
        format!("{}:{}", self.name, self.text[..code.start().into()].matches('\n').count() + 1)
    }

    pub fn body(&self) -> &[Stmt] {
        &self.parsed.syntax().body
    }

    pub fn comments(&self, within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let tokens = self.parsed.tokens();
        let first = tokens.partition_point(|token| range_of(token).start < within.start);
        let tokens = tokens[first..].iter().take_while(move |it| range_of(it).start < within.end);
        tokens.filter(|token| token.kind() == TokenKind::Comment).map(range_of)
    }

    pub fn comments_as_text(&self, within: Range<usize>) -> impl Iterator<Item = String> {
        self.comments(within).map(|comment| self.text[comment].trim_end().into())
    }

    /// The string literals that are in none of `ranges`.
    pub fn texts_outside(&self, ranges: &[Range<usize>]) -> BTreeSet<&str> {
        let is_outside = |at: usize| !ranges.iter().any(|range| range.contains(&at));
        let nodes = Nodes::of(self.body()).expressions.into_iter();
        nodes.filter(|node| is_outside(range_of(node).start)).filter_map(text_of).collect()
    }

    /// Returns the module's config map, if it has exactly one.
    pub fn config_map(&self) -> Option<ConfigMap<'_>> {
        let statements = Nodes::of(self.body()).statements;
        let maps = statements.into_iter().filter_map(|it| assigned(it, "config_map"));
        let dict = maps.exactly_one().ok()?.as_dict_expr()?;
        let entries = dict.items.iter().map(|item| MapEntry {
            key: item.key.as_ref().and_then(text_of),
            range: range_of(item),
            value: range_of(&item.value),
        });
        let is_whole = |item: &ast::DictItem| item.key.is_none() || starts_with_folder(&item.value);
        let has_whole_paths = dict.items.iter().all(is_whole);
        Some(ConfigMap { range: range_of(dict), entries: entries.collect(), has_whole_paths })
    }
}

/// Whether the code of a mark gives it no keywords, and one argument at most.
pub fn is_simple_mark(code: &str) -> bool {
    parse_expression(code).is_ok_and(|mark| match mark.expr() {
        Expr::Call(call) => call.arguments.keywords.is_empty() && call.arguments.args.len() <= 1,
        other => other.is_attribute_expr(),
    })
}

fn starts_with_folder(path: &Expr) -> bool {
    match path {
        Expr::FString(path) => path.value.elements().next().is_some_and(|it| it.is_interpolation()),
        _ => path.is_call_expr(),
    }
}

/// The value that a statement gives to `name`.
pub fn assigned<'m>(statement: &'m Stmt, name: &str) -> Option<&'m Expr> {
    match statement {
        Stmt::Assign(it) if it.targets.iter().all(|it| is_name(it, name)) => Some(&it.value),
        Stmt::AnnAssign(it) if is_name(&it.target, name) => it.value.as_deref(),
        _ => None,
    }
}

/// The functions that a body defines directly.
pub fn functions_in(body: &[Stmt]) -> impl DoubleEndedIterator<Item = &ast::StmtFunctionDef> {
    body.iter().filter_map(Stmt::as_function_def_stmt)
}

pub fn is_name(expression: &Expr, name: &str) -> bool {
    expression.as_name_expr().is_some_and(|it| it.id == name)
}

pub fn text_of(expression: &Expr) -> Option<&str> {
    Some(expression.as_string_literal_expr()?.value.to_str())
}

/// All that some code holds, at any depth.
#[derive(Default)]
pub struct Nodes<'m> {
    pub statements: Vec<&'m Stmt>,
    pub expressions: Vec<&'m Expr>,
}

impl<'m> Nodes<'m> {
    pub fn of(body: &'m [Stmt]) -> Self {
        let mut nodes = Self::default();
        nodes.visit_body(body);
        nodes
    }

    pub fn within(expression: &'m Expr) -> Self {
        let mut nodes = Self::default();
        nodes.visit_expr(expression);
        nodes
    }

    pub fn names(&self) -> impl Iterator<Item = &'m str> {
        self.expressions.iter().filter_map(|it| Some(it.as_name_expr()?.id.as_str()))
    }

    pub fn texts(&self) -> impl Iterator<Item = &'m str> {
        self.expressions.iter().filter_map(|it| text_of(it))
    }

    pub fn functions(&self) -> impl Iterator<Item = &'m ast::StmtFunctionDef> {
        self.statements.iter().filter_map(|it| it.as_function_def_stmt())
    }

    pub fn attributes(&self) -> impl Iterator<Item = &'m ast::ExprAttribute> {
        self.expressions.iter().filter_map(|it| it.as_attribute_expr())
    }

    pub fn calls(&self) -> impl Iterator<Item = &'m ast::ExprCall> {
        self.expressions.iter().filter_map(|it| it.as_call_expr())
    }
}

impl<'m> Visitor<'m> for Nodes<'m> {
    fn visit_stmt(&mut self, statement: &'m Stmt) {
        self.statements.push(statement);
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'m Expr) {
        self.expressions.push(expression);
        visitor::walk_expr(self, expression);
    }
}

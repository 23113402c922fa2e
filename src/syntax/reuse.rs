//! Takes over the declarations of an earlier parse, so that an edit costs only what it touched.

use rustc_hash::FxHashMap;

use super::ast::{
    Binding, Block, Conditional, Declaration, Declarations, Definition, Expression, ExpressionKind,
    File, Loop, Name, Segment, SegmentKind, Statement, Step, Test,
};
use crate::source::Span;

/// Declarations that parsed without an error, and where each stood, by their text.
#[derive(Default)]
pub struct Earlier<'a>(FxHashMap<&'a str, (&'a Declaration, Span)>);

impl<'a> Earlier<'a> {
    /// `tree` is what `text` parsed to.
    pub fn new(text: &'a str, tree: &'a File) -> Self {
        let sound = tree
            .declarations
            .iter()
            .zip(&tree.sound_extents)
            .filter_map(|(it, span)| span.map(|span| (&text[span.range()], (it, span))));
        Self(sound.collect())
    }

    /// The declaration that `text` gave, as it would be at the place `to`.
    pub(super) fn moved(&self, text: &str, to: Span) -> Option<Declaration> {
        let &(declaration, from) = self.0.get(text)?;
        let mut declaration = declaration.clone();
        Move { from, to }.declaration(&mut declaration);
        Some(declaration)
    }
}

/// Corrects every span. The patterns name every field, so that a new one cannot be overlooked.
struct Move {
    from: Span,
    to: Span,
}

impl Move {
    fn span(&self, span: &mut Span) {
        let moved = |offset: usize| offset - self.from.start() + self.to.start();
        *span = Span::new(self.to.file, moved(span.start())..moved(span.end()));
    }

    fn name(&self, Name { text: _, span }: &mut Name) {
        self.span(span);
    }

    fn declaration(&self, declaration: &mut Declaration) {
        match declaration {
            Declaration::Project(it)
            | Declaration::Model(it)
            | Declaration::List(it)
            | Declaration::Suite(it)
            | Declaration::Profile(it) => {
                let Definition { name, parameters, body } = it;
                parameters.iter_mut().chain([name]).for_each(|name| self.name(name));
                self.block(body);
            }
            Declaration::Test(Test { name, suite, body }) => {
                self.expression(name);
                suite.iter_mut().for_each(|name| self.name(name));
                self.block(body);
            }
            Declaration::Let(binding) => self.binding(binding),
            Declaration::For(Loop { variables, rows, body }) => {
                variables.iter_mut().for_each(|name| self.name(name));
                self.expression(rows);
                self.declarations(body);
            }
            Declaration::If(conditional) => self.conditional(conditional, Self::declarations),
        }
    }

    fn declarations(&self, Declarations { declarations, span }: &mut Declarations) {
        declarations.iter_mut().for_each(|declaration| self.declaration(declaration));
        self.span(span);
    }

    fn binding(&self, Binding { name, value }: &mut Binding) {
        self.name(name);
        self.expression(value);
    }

    fn conditional<Body>(&self, conditional: &mut Conditional<Body>, body: fn(&Self, &mut Body)) {
        let Conditional { arms, otherwise } = conditional;
        for (condition, inner) in arms {
            self.expression(condition);
            body(self, inner);
        }
        otherwise.iter_mut().for_each(|inner| body(self, inner));
    }

    fn block(&self, Block { statements, span }: &mut Block) {
        statements.iter_mut().for_each(|statement| self.statement(statement));
        self.span(span);
    }

    fn statement(&self, statement: &mut Statement) {
        match statement {
            Statement::Set { path, value } => {
                self.path(path);
                self.expression(value);
            }
            Statement::Within { path, body } => {
                self.path(path);
                self.block(body);
            }
            Statement::Declare { path, kind } => {
                self.path(path);
                self.name(kind);
            }
            Statement::Unset { path } => self.path(path),
            Statement::Use { profile, arguments } => {
                self.name(profile);
                self.expressions(arguments);
            }
            Statement::Let(binding) => self.binding(binding),
            Statement::If(conditional) => self.conditional(conditional, Self::block),
            Statement::Assert { condition, message } => self.expressions([condition, message]),
            Statement::Allow { rule, reason } => {
                self.name(rule);
                self.expression(reason);
            }
        }
    }

    fn path<'s>(&self, path: impl IntoIterator<Item = &'s mut Segment>) {
        for Segment { kind, span } in path {
            self.span(span);
            match kind {
                SegmentKind::Word(_) | SegmentKind::Quoted(_) => {}
                SegmentKind::Computed(text) => self.expression(text),
            }
        }
    }

    fn expressions<'e>(&self, expressions: impl IntoIterator<Item = &'e mut Expression>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    fn expression(&self, Expression { kind, span }: &mut Expression) {
        use ExpressionKind as Kind;
        self.span(span);
        match kind {
            Kind::Scalar(_) | Kind::Name(_) | Kind::Invalid => {}
            Kind::Template(items) | Kind::List(items) => self.expressions(items),
            Kind::Negate(inner) | Kind::Not(inner) => self.expression(inner),
            Kind::Map(entries) => {
                for (key, value) in entries {
                    self.path([key]);
                    self.expression(value);
                }
            }
            Kind::Call(function, arguments) => {
                self.name(function);
                self.expressions(arguments);
            }
            Kind::Access(base, steps) => {
                self.expression(base);
                for step in steps {
                    match step {
                        Step::Member(member) => self.name(member),
                        Step::Index(index) => self.expression(index),
                    }
                }
            }
            Kind::Chain(first, rest) => {
                self.expression(first);
                self.expressions(rest.iter_mut().map(|(_, operand)| operand));
            }
            Kind::Choice(arms, otherwise) => {
                self.expressions(arms.iter_mut().flat_map(|(condition, value)| [condition, value]));
                self.expression(otherwise);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::FileId;
    use crate::syntax::{parse, parse_again};

    const EVERY_FORM: &str = r#"project { a = [1, -b, not c] }
        model m { a.b = { c = 1, "{d}" = f(2).e[3] } }
        suite s { params { n: int }, unset a.b }
        profile p(x) { let y = x + 1, assert y > 0, "{y}" }
        for a, b in rows { if a { let c = 1 } else { test "t{b}": s { use p(1 if a else 2) } } }
        test t { if a { allow rule "why" } else { b = 1 } }
    "#;

    #[test]
    fn any_edit_gives_the_tree_of_a_fresh_parse() {
        let file = FileId::default();
        let (tree, findings) = parse(file, EVERY_FORM);
        assert!(findings.is_empty());
        let earlier = Earlier::new(EVERY_FORM, &tree);
        assert_eq!(earlier.0.len(), 6);
        for at in 0..EVERY_FORM.len() {
            let (before, after) = EVERY_FORM.split_at(at);
            for text in [[before, "{\n", after].concat(), [before, &after[1..]].concat()] {
                let [again, fresh] = [parse_again(file, &text, &earlier), parse(file, &text)];
                assert_eq!(format!("{again:?}"), format!("{fresh:?}"));
            }
        }
    }
}

//! pest's pairs to declarations and statements.

use itertools::Itertools;

use super::ast::{
    Block, Conditional, Declaration, Declarations, Definition, Expression, ExpressionKind,
    LetBinding, Loop, Name, Path, RESERVED, Statement, TestBlock,
};
use super::builder::{Builder, PestPair, children, next};
use super::grammar::Rule;

impl Builder<'_> {
    pub fn declaration(&mut self, pair: PestPair) -> Declaration {
        match pair.as_rule() {
            Rule::project => {
                let start = pair.as_span().start();
                let span = self.span_of(start..start + "project".len());
                let name = Name { text: "project".into(), span };
                let body = self.block(next(&mut children(pair)));
                Declaration::Project(Definition { name, parameters: Vec::new(), body })
            }
            Rule::model => Declaration::Model(self.definition(pair)),
            Rule::list => Declaration::List(self.definition(pair)),
            Rule::suite => Declaration::Suite(self.definition(pair)),
            Rule::profile => Declaration::Profile(self.definition(pair)),
            Rule::test => Declaration::Test(self.test(pair)),
            Rule::binding => Declaration::Let(self.binding(pair)),
            Rule::repeat => Declaration::For(self.repeat(pair)),
            _ => Declaration::If(self.conditional(pair, Self::declarations)),
        }
    }

    fn declarations(&mut self, pair: PestPair) -> Declarations {
        let span = self.span(&pair);
        let declarations = children(pair).map(|child| self.declaration(child)).collect();
        Declarations { declarations, span }
    }

    fn definition(&mut self, pair: PestPair) -> Definition {
        let mut parts = children(pair).peekable();
        let name = self.new_name(&next(&mut parts));
        let parameters = parts.next_if(|part| part.as_rule() == Rule::parameters);
        let parameters = parameters.into_iter().flat_map(children);
        let parameters = parameters.map(|parameter| self.new_name(&parameter)).collect();
        Definition { name, parameters, body: self.block(next(&mut parts)) }
    }

    fn test(&mut self, pair: PestPair) -> TestBlock {
        let mut parts = children(pair).peekable();
        let name = next(&mut parts);
        let span = self.span(&name);
        let name = match name.as_rule() {
            Rule::name => Expression { kind: ExpressionKind::Scalar(name.as_str().into()), span },
            _ => self.primary(name),
        };
        let suite = parts.next_if(|part| part.as_rule() == Rule::name).map(|part| self.name(&part));
        TestBlock { name, suite, body: self.block(next(&mut parts)) }
    }

    fn repeat(&mut self, pair: PestPair) -> Loop {
        let mut parts = children(pair).peekable();
        let variables = parts.peeking_take_while(|part| part.as_rule() == Rule::name);
        let variables = variables.map(|variable| self.new_name(&variable)).collect();
        let rows = self.expression(next(&mut parts));
        Loop { variables, rows, body: self.declarations(next(&mut parts)) }
    }

    fn conditional<Body>(
        &mut self,
        pair: PestPair,
        body: fn(&mut Self, PestPair) -> Body,
    ) -> Conditional<Body> {
        let mut conditional = Conditional { arms: Vec::new(), otherwise: None };
        let mut parts = children(pair);
        while let Some(part) = parts.next() {
            if part.as_rule() == Rule::expression {
                conditional.arms.push((self.expression(part), body(self, next(&mut parts))));
            } else {
                conditional.otherwise = Some(body(self, part));
            }
        }
        conditional
    }

    fn binding(&mut self, pair: PestPair) -> LetBinding {
        let mut parts = children(pair);
        let name = self.new_name(&next(&mut parts));
        LetBinding { name, value: self.expression(next(&mut parts)) }
    }

    fn block(&mut self, pair: PestPair) -> Block {
        let span = self.span(&pair);
        Block { statements: children(pair).map(|child| self.statement(child)).collect(), span }
    }

    fn statement(&mut self, pair: PestPair) -> Statement {
        match pair.as_rule() {
            Rule::setting => self.setting(pair),
            Rule::binding => Statement::Let(self.binding(pair)),
            Rule::branch => Statement::If(Box::new(self.conditional(pair, Self::block))),
            Rule::remove => {
                Statement::Unset { path: children(pair).map(|key| self.segment(key)).collect() }
            }
            Rule::apply => self.apply(pair),
            Rule::assertion => {
                let mut parts = children(pair);
                let condition = self.expression(next(&mut parts));
                let message = Box::new(self.expression(next(&mut parts)));
                Statement::Assert { condition, message }
            }
            _ => {
                let mut parts = children(pair).peekable();
                let rule = self.name(&next(&mut parts));
                let keys = parts.peeking_take_while(|part| part.as_rule() != Rule::reason);
                let path: Path = keys.map(|key| self.segment(key)).collect();
                let at = Some(path).filter(|path| !path.is_empty());
                let reason = Box::new(self.primary(next(&mut parts.flat_map(children))));
                Statement::Allow { rule, at, reason }
            }
        }
    }

    fn apply(&mut self, pair: PestPair) -> Statement {
        let mut parts = children(pair);
        let name = next(&mut parts);
        if name.as_rule() != Rule::name {
            return Statement::UseTest { name: self.primary(name) };
        }
        let arguments = parts.flat_map(children).map(|part| self.expression(part)).collect();
        Statement::Use { name: self.name(&name), arguments }
    }

    fn setting(&mut self, pair: PestPair) -> Statement {
        let mut parts = children(pair);
        let mut path = vec![self.segment(next(&mut parts))];
        let mut last = next(&mut parts);
        for part in parts {
            if last.as_rule() == Rule::adds {
                return Statement::Add { path: path.into(), items: self.expression(part) };
            }
            path.push(self.segment(std::mem::replace(&mut last, part)));
        }
        let path = path.into();
        match last.as_rule() {
            Rule::expression => Statement::Set { path, value: self.expression(last) },
            Rule::block => Statement::Within { path, body: self.block(last) },
            _ => Statement::Declare { path, kind: self.name(&last) },
        }
    }

    /// A name that is being declared.
    fn new_name(&mut self, pair: &PestPair) -> Name {
        let name = self.name(pair);
        if RESERVED.contains(&name.text.as_str()) {
            self.error(name.span, format!("`{}` is a word of the language, not a name", name.text))
                .help("choose another name");
        }
        name
    }
}

//! Reads the commonest forms of a test straight from tokens, several times faster than pest does.
//!
//! Large projects are mostly tests made of blocks and `key = value` lines. This knows only those,
//! hands any other statement to the grammar, and gives up on the whole test at the first error. So
//! the grammar still decides what is valid, and `assert_agreement` holds the two to one tree.

use pest::Parser;

use super::ast::{
    Block, Declaration, Expression, ExpressionKind, Name, Segment, SegmentKind, Statement, Test,
};
use super::grammar::{Grammar, Rule};
use super::lexer::{Kind, Lexer, Token};
use super::outline::{self, Extent};
use super::tree::Builder;
use crate::diagnostic::Findings;
use crate::limits;
use crate::source::{FileId, Span};
use crate::value::Value;

/// The declaration at `extent` of the file `text`, if it is a test without errors.
pub fn test(file: FileId, text: &str, extent: &Extent) -> Option<Declaration> {
    if extent.too_deep.is_some() || extent.tokens > limits::DECLARATION_TOKENS {
        return None;
    }
    let mut findings = Findings::default();
    let builder = Builder { whole: Span::new(file, extent.range.clone()), findings: &mut findings };
    let text = &text[extent.range.clone()];
    let mut reader = Reader { builder, text, lexer: Lexer::new(text, 0), next: None };
    reader.take();
    let test = reader.test().filter(|_| reader.next.is_none())?;
    findings.is_empty().then_some(Declaration::Test(test))
}

struct Reader<'a> {
    builder: Builder<'a>,
    text: &'a str,
    lexer: Lexer<'a>,
    next: Option<Token<'a>>,
}

impl<'a> Reader<'a> {
    fn take(&mut self) -> Option<Token<'a>> {
        std::mem::replace(&mut self.next, self.lexer.next())
    }

    fn take_if(&mut self, fits: impl FnOnce(&Token) -> bool) -> Option<Token<'a>> {
        self.next.filter(fits).and_then(|_| self.take())
    }

    fn word(&mut self) -> Option<Token<'a>> {
        self.take_if(|token| token.kind == Kind::Word)
    }

    fn span(&self, token: Token) -> Span {
        self.builder.span_of(token.range())
    }

    fn name(&mut self) -> Option<Name> {
        self.word().map(|word| Name { text: word.text.into(), span: self.span(word) })
    }

    /// A string in double quotes that has neither escapes nor expressions.
    fn plain_string(&mut self) -> Option<Expression> {
        let token =
            self.take_if(|token| matches!(token.kind, Kind::String { closed: true, .. }))?;
        let text = token.text.strip_prefix('"')?.strip_suffix('"')?;
        let is_plain = !text.bytes().any(|byte| matches!(byte, b'\\' | b'{' | b'}'));
        is_plain.then(|| Expression {
            kind: ExpressionKind::Scalar(text.into()),
            span: self.span(token),
        })
    }

    fn test(&mut self) -> Option<Test> {
        self.take_if(|token| token.text == "test")?;
        let name = match self.name() {
            Some(name) => {
                Expression { kind: ExpressionKind::Scalar(Value::Str(name.text)), span: name.span }
            }
            None => self.plain_string()?,
        };
        let suite = match self.take_if(|token| token.text == ":") {
            Some(_) => Some(self.name()?),
            None => None,
        };
        Some(Test { name, suite, body: self.block()? })
    }

    fn block(&mut self) -> Option<Block> {
        let opener = self.take_if(|token| token.kind == Kind::Open(b'{'))?;
        let mut statements = Vec::new();
        loop {
            while self.take_if(|token| token.is_trivia()).is_some() {}
            if let Some(closer) = self.take_if(|token| token.kind == Kind::Close(b'{')) {
                let span = self.span(opener).to(self.span(closer));
                return Some(Block { statements: statements.into(), span });
            }
            statements.push(self.statement()?);
            if !self.is_at_end_of_statement() {
                return None;
            }
            self.take_if(|token| token.kind == Kind::Comma);
        }
    }

    fn is_at_end_of_statement(&self) -> bool {
        self.next.is_some_and(|token| {
            token.is_trivia() || matches!(token.kind, Kind::Comma | Kind::Close(b'{'))
        })
    }

    fn statement(&mut self) -> Option<Statement> {
        let first = self.next.filter(|token| token.text != "else")?;
        let simple = match self.path() {
            Some(path) if self.next?.kind == Kind::Open(b'{') => {
                return Some(Statement::Within { path: path.into(), body: self.block()? });
            }
            Some(path) => self.after_path(first.text, path),
            None => None,
        };
        simple.filter(|_| self.is_at_end_of_statement()).or_else(|| self.by_grammar(first))
    }

    /// Words with dots, and no blanks, between them.
    fn path(&mut self) -> Option<Vec<Segment>> {
        let (mut path, mut word) = (Vec::with_capacity(1), self.word()?);
        loop {
            path.push(Segment { kind: SegmentKind::Word(word.text.into()), span: self.span(word) });
            let Some(dot) = self.take_if(|token| token.text == "." && token.start == word.end())
            else {
                return Some(path);
            };
            word = self.word().filter(|next| next.start == dot.end())?;
        }
    }

    fn after_path(&mut self, first: &str, path: Vec<Segment>) -> Option<Statement> {
        if self.take_if(|token| token.text == "=").is_some() {
            return Some(Statement::Set { path: path.into(), value: self.value()? });
        }
        match (first, path.len()) {
            ("use", 1) => Some(Statement::Use { profile: self.name()?, arguments: Box::default() }),
            ("allow", 1) => {
                Some(Statement::Allow { rule: self.name()?, reason: self.plain_string()? })
            }
            _ => None,
        }
    }

    /// A value of one token.
    fn value(&mut self) -> Option<Expression> {
        let token = self.next?;
        let span = self.span(token);
        let kind = match token.kind {
            Kind::Number => self.builder.number(token.text, span),
            Kind::Word => self.builder.word(token.text, span),
            _ => return self.plain_string(),
        };
        self.take();
        Some(Expression { kind, span })
    }

    /// Reads the statement that starts with `first` again, whatever has been taken of it.
    fn by_grammar(&mut self, first: Token) -> Option<Statement> {
        let range = outline::statement(self.text, first).range;
        let pair = Grammar::parse(Rule::lone_statement, &self.text[range.clone()]).ok()?.next()?;
        self.lexer = Lexer::new(self.text, range.end);
        self.take();
        let whole = self.builder.span_of(range);
        Some(Builder { whole, findings: self.builder.findings }.statement(pair))
    }
}

/// Panics unless the grammar gives the same tree for each test of `text` that the shortcut reads.
/// Returns how many those are.
#[cfg(any(test, fuzzing))]
pub fn assert_agreement(text: &str) -> usize {
    let file = FileId::default();
    let compare = |extent: Extent| {
        let fast = test(file, text, &extent)?;
        let (mut tree, mut findings) = Default::default();
        super::recover::declaration(file, text, &extent, &mut tree, &mut findings);
        assert!(findings.is_empty(), "{text}");
        assert_eq!(format!("{:?}", [fast]), format!("{:?}", tree.declarations), "{text}");
        Some(())
    };
    outline::declarations(text).filter_map(compare).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEST: &str = "test \"a b\": s { # why
        a.b = 1.5, c = d, use p, allow r \"x\"
        e { f = \"g\", h { } }\r
        i = [1,
          2], use q(3), if j { k = 1 }
        else { unset k }
        l = true if m else \"{n}\" }";

    #[test]
    fn every_small_edit_of_a_test_reads_as_the_grammar_reads_it() {
        assert_eq!(assert_agreement(TEST), 1);
        for at in 0..TEST.len() {
            let (before, after) = TEST.split_at(at);
            assert_agreement(&[before, &after[1..]].concat());
            for extra in [" ", "\n", ",", ".", "=", "{", "}", "\"", "\\", "#", "1", " else "] {
                assert_agreement(&[before, extra, after].concat());
            }
        }
    }
}

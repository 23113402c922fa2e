//! Python text to a tree, by Ruff's parser.

use ruff_python_ast::ModModule;
use ruff_python_ast::comparable::ComparableModModule;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{Mode, lexer, parse_module};
use ruff_text_size::{Ranged, TextRange};

use crate::diagnostic::{Finding, Level, code};
use crate::limits;
use crate::text::{FileId, Span};

pub struct Tree {
    pub module: ModModule,
    pub comments: Vec<Span>,
}

pub fn span_in(file: FileId, range: TextRange) -> Span {
    Span::new(file, range.into())
}

pub fn parse(file: FileId, text: &str) -> Result<Tree, Box<Finding>> {
    let refusal = |level, span, problem: String, cure: &str| {
        let message = format!("the tests of this file are not checked: {problem}");
        let mut finding = Finding::new(level, code::UNREADABLE_PYTHON, span, message);
        finding.help(cure);
        Box::new(finding)
    };
    if is_too_deep(text) {
        let limit = limits::PYTHON_DEPTH;
        let problem = format!("an expression is past the limit of {limit} open tokens");
        return Err(refusal(Level::Warning, Span::top(file), problem, "split it"));
    }
    let parsed = parse_module(text).map_err(|error| {
        let problem = format!("it does not parse: {}", error.error);
        let cure = "pytest cannot collect it either; correct it";
        refusal(Level::Error, span_in(file, error.location), problem, cure)
    })?;
    let comments = parsed.tokens().iter().filter(|token| token.kind() == TokenKind::Comment);
    let comments = comments.map(|token| span_in(file, token.range())).collect();
    Ok(Tree { module: parsed.into_syntax(), comments })
}

/// Whether two texts parse, and differ in nothing but their layout and their comments.
pub fn is_same_code(one: &str, other: &str) -> bool {
    let [Ok(one), Ok(other)] = [one, other].map(|text| parse(FileId::default(), text)) else {
        return false;
    };
    ComparableModModule::from(&one.module) == ComparableModModule::from(&other.module)
}

/// Whether a text nests too deeply. The parser takes any depth, but walking or freeing its tree
/// would overflow the stack. A tree is no deeper than its indents plus the tokens since the last
/// comma in each open bracket.
pub fn is_too_deep(text: &str) -> bool {
    let (mut tokens, mut depth, mut opened) = (lexer::lex(text, Mode::Module), 0, Vec::new());
    let mut lambdas = Vec::new();
    while depth <= limits::PYTHON_DEPTH {
        match tokens.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::Comma | TokenKind::Newline => depth = opened.last().copied().unwrap_or(0),
            // The commas between a lambda's parameters do not end it.
            TokenKind::Lambda => {
                depth += 1;
                opened.push(depth);
                lambdas.push(opened.len());
            }
            TokenKind::Colon if lambdas.pop_if(|level| *level == opened.len()).is_some() => {
                depth = opened.pop().unwrap_or(depth);
            }
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace | TokenKind::Indent => {
                depth += 1;
                opened.push(depth);
            }
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace | TokenKind::Dedent => {
                depth = opened.pop().unwrap_or(depth);
            }
            TokenKind::String | TokenKind::Comment | TokenKind::NonLogicalNewline => {}
            _ => depth += 1,
        }
    }
    true
}

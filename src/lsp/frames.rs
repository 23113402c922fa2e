//! The brackets of half-typed text, read from its tokens.

use crate::syntax::lexer::{Lexer, Token, TokenKind};

/// An open bracket, or the top level.
#[derive(Default)]
pub struct OpenBracket<'a> {
    pub opener: Option<Token<'a>>,
    /// The statement being read, without what its brackets enclosed.
    pub statement: Vec<Token<'a>>,
    pub locals: Vec<&'a str>,
}

pub const BLOCK_DECLARATIONS: [&str; 6] = ["test", "suite", "profile", "model", "list", "project"];

impl<'a> OpenBracket<'a> {
    /// Whether it holds statements, as braces and the top level do.
    pub fn is_block(&self) -> bool {
        self.opener.is_none_or(|opener| opener.text == "{")
    }

    fn keyword(&self) -> &'a str {
        self.statement.first().map_or("", |first| first.text)
    }

    pub fn words(&self) -> impl Iterator<Item = &'a str> {
        self.statement.iter().filter(|token| token.kind == TokenKind::Word).map(|token| token.text)
    }
}

/// Returns the open brackets before `start`, and the string or comment that `offset` is inside.
pub fn before(
    text: &str,
    start: usize,
    offset: usize,
) -> (Vec<OpenBracket<'_>>, Option<Token<'_>>) {
    let mut frames = vec![OpenBracket::default()];
    let mut parameters = Vec::new();
    for token in Lexer::new(text, 0).take_while(|token| token.start < start) {
        let is_open_ended =
            matches!(token.kind, TokenKind::Comment | TokenKind::String { closed: false, .. });
        if matches!(token.kind, TokenKind::Comment | TokenKind::String { .. })
            && (offset < token.end() || is_open_ended && offset == token.end())
        {
            return (frames, Some(token));
        }
        // An unindented declaration ends whatever an earlier one left open.
        let is_declaration = |frame: &OpenBracket| BLOCK_DECLARATIONS.contains(&frame.keyword());
        if BLOCK_DECLARATIONS.contains(&token.text)
            && text[..token.start].ends_with('\n')
            && !text[token.end()..].trim_start().starts_with(['=', '.'])
            && let Some(outer) = frames[..frames.len() - 1].iter().position(is_declaration)
        {
            frames.truncate(outer + 1);
            frames[outer].statement.clear();
        }
        let frame = frames.last_mut().expect("the top level stays open");
        match (token.kind, frame.keyword()) {
            (TokenKind::Comment, _) => {}
            (TokenKind::Comma, "for" | "assert") => frame.statement.push(token),
            (TokenKind::Newline | TokenKind::Comma, keyword) if frame.is_block() => {
                let name = frame.statement.get(1).filter(|name| name.kind == TokenKind::Word);
                frame.locals.extend(name.filter(|_| keyword == "let").map(|name| name.text));
                frame.statement.clear();
            }
            (TokenKind::Open(opener), keyword) => {
                let is_profile = opener == b'{' && keyword == "profile";
                let locals = if is_profile { std::mem::take(&mut parameters) } else { Vec::new() };
                frames.push(OpenBracket { opener: Some(token), statement: Vec::new(), locals });
            }
            (TokenKind::Close(opener), _) => {
                let mut openers = frames.iter().map(|frame| frame.opener.map(|token| token.kind));
                if let Some(matching) =
                    openers.rposition(|kind| kind == Some(TokenKind::Open(opener)))
                {
                    parameters = frames[matching].words().filter(|_| opener == b'(').collect();
                    frames.truncate(matching);
                }
            }
            _ => frame.statement.push(token),
        }
    }
    (frames, None)
}

/// The string that the block opening at or after `from` gives to `key`.
pub fn chosen<'a>(text: &'a str, from: usize, key: &str) -> Option<&'a str> {
    let mut depth = 0;
    let in_block = Lexer::new(text, from).take(2000).take_while(|token| {
        depth += i32::from(token.kind == TokenKind::Open(b'{'))
            - i32::from(token.kind == TokenKind::Close(b'{'));
        depth > 0 || token.kind != TokenKind::Close(b'{')
    });
    let tokens: Vec<&str> = in_block.map(|token| token.text).collect();
    let setting = tokens.windows(3).find(|three| three[..2] == [key, "="])?;
    setting[2].strip_prefix('"')?.strip_suffix('"')
}

//! The brackets of half-typed text, read from its tokens.

use crate::syntax::lexer::{Kind, Lexer, Token};

/// An open bracket, or the top level.
#[derive(Default)]
pub struct OpenBracket<'a> {
    pub opener: Option<Token<'a>>,
    /// The statement being read, without what its brackets enclosed.
    pub statement: Vec<Token<'a>>,
    pub locals: Vec<&'a str>,
}

pub const BLOCK_DECLARATIONS: [&str; 6] = ["test", "suite", "profile", "model", "list", "project"];

/// The open brackets before `start`, and the string or comment that `offset` is inside.
pub fn before(
    text: &str,
    start: usize,
    offset: usize,
) -> (Vec<OpenBracket<'_>>, Option<Token<'_>>) {
    let mut frames = vec![OpenBracket::default()];
    let mut parameters = Vec::new();
    for token in Lexer::new(text, 0).take_while(|token| token.start < start) {
        let is_open_ended =
            matches!(token.kind, Kind::Comment | Kind::String { closed: false, .. });
        if matches!(token.kind, Kind::Comment | Kind::String { .. })
            && (offset < token.end() || is_open_ended && offset == token.end())
        {
            return (frames, Some(token));
        }
        // An unindented declaration ends whatever an earlier one left open.
        let starts_declaration = || {
            BLOCK_DECLARATIONS.contains(&token.text)
                && text[..token.start].ends_with('\n')
                && !text[token.end()..].trim_start().starts_with(['=', '.'])
        };
        if frames.len() > 1 && token.kind == Kind::Word && starts_declaration() {
            let is_declaration = |frame: &OpenBracket| {
                frame
                    .statement
                    .first()
                    .is_some_and(|first| BLOCK_DECLARATIONS.contains(&first.text))
            };
            if let Some(outer) = frames[..frames.len() - 1].iter().position(is_declaration) {
                frames.truncate(outer + 1);
                frames[outer].statement.clear();
            }
        }
        let depth = frames.len() - 1;
        let frame = &mut frames[depth];
        let (is_block, first) = (
            frame.opener.is_none_or(|opener| opener.text == "{"),
            frame.statement.first().map_or("", |first| first.text),
        );
        match token.kind {
            Kind::Comment => {}
            Kind::Comma if first == "for" || first == "assert" => frame.statement.push(token),
            Kind::Newline | Kind::Comma if is_block => {
                frame.locals.extend(
                    frame
                        .statement
                        .get(1)
                        .filter(|name| first == "let" && name.kind == Kind::Word)
                        .map(|name| name.text),
                );
                frame.statement.clear();
            }
            Kind::Open(opener) => {
                let locals = if opener == b'{' && first == "profile" {
                    std::mem::take(&mut parameters)
                } else {
                    Vec::new()
                };
                frames.push(OpenBracket { opener: Some(token), statement: Vec::new(), locals });
            }
            Kind::Close(opener) => {
                if let Some(matching) = frames.iter().rposition(|frame| {
                    frame.opener.is_some_and(|open| open.kind == Kind::Open(opener))
                }) {
                    let inner = frames[matching]
                        .statement
                        .iter()
                        .filter(|token| token.kind == Kind::Word && opener == b'(');
                    parameters = inner.map(|token| token.text).collect();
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
        depth +=
            i32::from(token.kind == Kind::Open(b'{')) - i32::from(token.kind == Kind::Close(b'{'));
        depth > 0 || token.kind != Kind::Close(b'{')
    });
    let tokens: Vec<&str> = in_block.map(|token| token.text).collect();
    tokens.windows(3).find(|three| three[0] == key && three[1] == "=")?[2]
        .strip_prefix('"')?
        .strip_suffix('"')
}

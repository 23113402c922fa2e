//! Where the cursor stands, judged from the tokens before it, so that it works in half-typed text.

use std::ops::Range;

use crate::engine::options::{OptionInfo, ROLE, SERVER, Table, longhand};
use crate::eval::names::SymbolKind;
use crate::formats::layout;
use crate::plan::{Format, Role, Test, keys};
use crate::syntax::lexer::{Kind, Lexer, Token, is_name_byte};
use crate::workspace::Compilation;

pub struct Cursor<'a> {
    /// The word that the cursor touches, or in a string the text between its quotes.
    pub word: Range<usize>,
    pub spot: Spot,
    /// The head of the enclosing declaration, such as `test t : s`; empty at the top level.
    pub head: Vec<Token<'a>>,
    /// The keys of the blocks around the cursor, then those before it in its statement.
    pub path: Vec<&'a str>,
    /// The words and dots just before the cursor in an expression: `context.` in `tp = context.pp`.
    pub owner: Vec<&'a str>,
    /// The loop variables, parameters and `let`s in scope.
    pub locals: Vec<&'a str>,
    /// Where the innermost block opens.
    pub block: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Spot {
    Declaration,
    /// `is_bare` at the very start of a statement, where a keyword may stand too.
    Key {
        is_bare: bool,
    },
    /// In the value of the key at `path`.
    Value,
    /// In a string that is, or is in, that value.
    Text,
    /// In a condition, an argument or the like.
    Expression,
    Profile,
    Suite,
    Rule,
    ParamType,
    /// A comment, or a name that is being made up.
    Nothing,
}

#[derive(Default)]
struct Frame<'a> {
    opener: Option<Token<'a>>,
    /// The statement being read, without what its brackets enclosed.
    statement: Vec<Token<'a>>,
    locals: Vec<&'a str>,
}

const BLOCK_DECLARATIONS: [&str; 6] = ["test", "suite", "profile", "model", "list", "project"];

/// The keys that a statement starts with, and the token after them.
fn leading_keys<'a, 't>(statement: &'t [Token<'a>]) -> (Vec<&'a str>, Option<&'t Token<'a>>) {
    let mut keys = Vec::new();
    for pair in statement.chunks(2) {
        keys.push(pair[0].text.trim_matches('"'));
        if pair.get(1).is_none_or(|next| next.text != ".") {
            return (keys, pair.get(1));
        }
    }
    (keys, None)
}

impl<'a> Cursor<'a> {
    pub fn at(text: &'a str, offset: usize) -> Self {
        let bytes = text.as_bytes();
        let start =
            offset - bytes[..offset].iter().rev().take_while(|&&byte| is_name_byte(byte)).count();
        let word =
            start..offset + bytes[offset..].iter().take_while(|&&byte| is_name_byte(byte)).count();
        let (frames, inside) = frames_before(text, start, offset);
        let mut cursor = Self {
            word,
            spot: Spot::Nothing,
            head: Vec::new(),
            path: Vec::new(),
            owner: Vec::new(),
            locals: Vec::new(),
            block: 0,
        };
        cursor.enter(&frames);
        let depth = frames
            .iter()
            .rposition(|frame| frame.opener.is_none_or(|opener| opener.text == "{"))
            .unwrap_or(0);
        cursor.block = frames[depth].opener.map_or(0, |opener| opener.start);
        cursor.spot = cursor.judge(&frames[depth].statement, depth + 1 < frames.len());
        let dotted = text[..start]
            .rsplit(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.')
            .next()
            .unwrap_or("");
        cursor.owner = dotted.split('.').filter(|key| !key.is_empty()).collect();
        match inside {
            Some(Token { kind: Kind::Comment, .. }) => cursor.spot = Spot::Nothing,
            Some(string) if is_in_braces(&text[string.start..offset]) => {
                cursor.spot = Spot::Expression;
            }
            Some(string) => {
                let is_closed = matches!(string.kind, Kind::String { closed: true, .. });
                cursor.word = string.start + 1..if is_closed { string.end() - 1 } else { offset };
                cursor.spot = if cursor.spot == Spot::Value { Spot::Text } else { Spot::Nothing };
            }
            None => {}
        }
        cursor
    }

    /// Takes the declaration, the path and the locals from the blocks that are open.
    fn enter(&mut self, frames: &[Frame<'a>]) {
        for (outer, inner) in frames
            .iter()
            .zip(&frames[1..])
            .filter(|(_, inner)| inner.opener.is_some_and(|opener| opener.text == "{"))
        {
            let (keys, next) = leading_keys(&outer.statement);
            let words = outer
                .statement
                .iter()
                .filter(|token| token.kind == Kind::Word)
                .map(|token| token.text);
            match keys.first().copied().unwrap_or("") {
                keyword if self.head.is_empty() && BLOCK_DECLARATIONS.contains(&keyword) => {
                    self.head.clone_from(&outer.statement)
                }
                "for" if self.head.is_empty() => {
                    self.locals.extend(words.skip(1).take_while(|word| *word != "in"))
                }
                "else" => {}
                _ if next.is_none_or(|next| next.text == "=") && !self.head.is_empty() => {
                    self.path.extend(keys)
                }
                _ => {}
            }
            self.locals.extend(&inner.locals);
        }
    }

    fn judge(&mut self, statement: &[Token<'a>], is_in_brackets: bool) -> Spot {
        let (keys, next) = leading_keys(statement);
        let (first, last) =
            (keys.first().copied().unwrap_or(""), statement.last().map_or("", |token| token.text));
        let has_equals = statement.iter().any(|token| token.text == "=");
        if self.head.is_empty() {
            return match first {
                "" if !is_in_brackets => Spot::Declaration,
                "test" if last == ":" => Spot::Suite,
                "if" | "else" => Spot::Expression,
                "let" | "for" if has_equals || statement.iter().any(|token| token.text == "in") => {
                    Spot::Expression
                }
                _ => Spot::Nothing,
            };
        }
        let (spot, keys) = match (first, next.map(|token| token.text)) {
            (_, None) if !is_in_brackets && (statement.is_empty() || last == ".") => {
                (Spot::Key { is_bare: statement.is_empty() }, keys)
            }
            (_, Some("=")) => (Spot::Value, keys),
            (_, Some(":")) => (Spot::ParamType, keys),
            ("use", None) => (Spot::Profile, Vec::new()),
            ("allow", None) => (Spot::Rule, Vec::new()),
            ("unset", _) if statement.len() == 1 || last == "." => {
                (Spot::Key { is_bare: false }, leading_keys(&statement[1..]).0)
            }
            ("use" | "if" | "else" | "assert", _) => (Spot::Expression, Vec::new()),
            ("let", _) if has_equals => (Spot::Expression, Vec::new()),
            _ => (Spot::Nothing, Vec::new()),
        };
        self.path.extend(keys);
        spot
    }

    pub fn keyword(&self) -> &'a str {
        self.head.first().map_or("", |token| token.text)
    }

    /// The compiled tests of the enclosing declaration, or those that use the enclosing profile or suite.
    pub fn tests<'c>(
        &self,
        compilation: &'c Compilation,
        path: &std::path::Path,
    ) -> impl Iterator<Item = &'c Test> + use<'c> {
        let (keyword, name) = (self.keyword(), self.head.get(1).copied());
        let file = compilation
            .sources
            .iter()
            .find(|(_, source)| source.path == path)
            .map(|(file, _)| file);
        let (start, via) = (
            name.map(|name| name.start),
            format!("{keyword} {}", name.map_or("", |name| name.text)),
        );
        let is_test = keyword == "test";
        compilation.plan.tests.iter().filter(move |test| {
            if is_test {
                return Some(test.span.file) == file && Some(test.span.start()) == start;
            }
            let mut uses_it = false;
            test.keys.for_each_leaf(&mut |_, node| {
                uses_it |= node.origin.chain().any(|link| link.what == via)
            });
            uses_it
        })
    }

    /// Where the statements at the cursor may land: a declaration's keyword, and the path from its root.
    /// A profile lands where it is used, or if that is not known in a test or in a role.
    pub fn landings(&self, compilation: &'a Compilation) -> Vec<Landing<'a>> {
        const MOST_USES_FOLLOWED: usize = 4;
        let mut landing = Landing { keyword: self.keyword(), path: self.path.clone() };
        let mut profile = self.head.get(1).map(|name| name.text);
        for _ in 0..MOST_USES_FOLLOWED {
            let is_it = |symbol: &&crate::eval::names::Symbol| {
                symbol.kind == SymbolKind::Profile && Some(symbol.name.as_str()) == profile
            };
            let used =
                compilation.index.symbols.iter().find(is_it).and_then(|symbol| symbol.uses.first());
            let Some(used) = used.filter(|_| landing.keyword == "profile") else { break };
            let outer = Cursor::at(&compilation.sources[used.file].text, used.start());
            (landing.keyword, profile) = (outer.keyword(), outer.head.get(1).map(|name| name.text));
            landing.path.splice(0..0, outer.path);
        }
        match landing.keyword {
            "profile" => vec![
                Landing { keyword: "test", path: [&["workers"], &landing.path[..]].concat() },
                Landing { keyword: "test", path: landing.path },
            ],
            _ => vec![landing],
        }
    }
}

/// Whether the start of a string ends inside one of its expressions.
fn is_in_braces(string: &str) -> bool {
    string.starts_with('"')
        && string.replace("{{", "").chars().rfind(|c| "{}".contains(*c)) == Some('{')
}

/// The open brackets before `start`, and the string or comment that `offset` is inside.
fn frames_before(text: &str, start: usize, offset: usize) -> (Vec<Frame<'_>>, Option<Token<'_>>) {
    let mut frames = vec![Frame::default()];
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
            let is_declaration = |frame: &Frame| {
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
                frames.push(Frame { opener: Some(token), statement: Vec::new(), locals });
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

/// A place in a declaration.
pub struct Landing<'a> {
    pub keyword: &'a str,
    pub path: Vec<&'a str>,
}

impl Landing<'_> {
    pub fn is_in_role(&self) -> bool {
        matches!(self.keyword, "test" | "suite")
            && self
                .path
                .first()
                .is_some_and(|&first| first == "workers" || Role::named(first).is_some())
    }

    /// The tables that the path starts in, each with the keys to follow there.
    fn roots(&self, formats: &[Format]) -> Vec<(&'static Table, Vec<&str>)> {
        let own: &'static Table = match self.keyword {
            "test" => &keys::TEST,
            "suite" => &keys::SUITE,
            "model" => &keys::MODEL,
            "list" => &keys::LIST,
            _ => &keys::PROJECT,
        };
        match &self.path[..] {
            [_, rest @ ..] if self.is_in_role() => {
                let keys = rest
                    .iter()
                    .enumerate()
                    .map(|(depth, &key)| longhand(key).filter(|_| depth == 0).unwrap_or(key));
                vec![(
                    if let [only] = formats { only.role_options() } else { &ROLE },
                    keys.collect(),
                )]
            }
            ["server", rest @ ..] if !rest.is_empty() || self.keyword != "project" => {
                vec![(&SERVER, rest.to_vec())]
            }
            ["extra", rest @ ..] => formats
                .iter()
                .filter(|format| format.is_multi_node())
                .map(|&format| (layout(format).sections(), rest.to_vec()))
                .collect(),
            path => vec![(own, path.to_vec())],
        }
    }

    /// The option at the path.
    pub fn option(&self, formats: &[Format]) -> Option<&'static OptionInfo> {
        let own = || keys::TEST.at(self.path.iter().copied());
        self.roots(formats).into_iter().find_map(|(table, path)| table.at(path)).or_else(own)
    }

    /// The keys inside the map at the path, and that map's own option.
    pub fn tables(&self, formats: &[Format]) -> Vec<(&'static Table, Option<&'static OptionInfo>)> {
        let inside = |(table, path): (&'static Table, Vec<&str>)| match path[..] {
            [] => Some((table, None)),
            _ => table.at(path).map(|option| (&option.children, Some(option))),
        };
        self.roots(formats).into_iter().filter_map(inside).collect()
    }
}

//! The one layout of specs.
//!
//! It works on tokens grouped by brackets, not on the tree, so every comment and the spelling of
//! every literal survive by construction. The author's lines are kept while they fit.

use std::iter::Peekable;

use itertools::Itertools;

use super::lexer::{Lexer, Token, TokenKind};
use super::outline::OwnCommas;
use crate::text::{Edit, LineLayout, line_ending};

const WIDTH: usize = 120;
const INDENT: &str = "  ";

/// Lays out a spec that has no syntax errors.
pub fn format(text: &str) -> String {
    let lines = GroupReader { tokens: Lexer::new(text, 0).peekable(), text }.lines(b'{');
    let mut printer = Printer { out: String::with_capacity(text.len()), depth: 0 };
    printer.lines(&lines, Separator::Declarations);
    match line_ending(text) {
        "\n" => printer.out,
        ending => printer.out.replace("\r\n", "\n").replace('\n', ending),
    }
}

/// Amends an edit of a spec, so that the comments in the text that it replaces move into the new text.
pub fn keeping_comments(text: &str, edit: Edit) -> Edit {
    let tokens = Lexer::new(&text[..edit.place.end], edit.place.start);
    let comments = tokens.filter(|token| token.kind == TokenKind::Comment);
    let mut lines: Vec<&str> = comments.map(|comment| comment.text.trim_end()).collect();
    if lines.is_empty() {
        return edit;
    }
    let line = text.line_start(edit.place.start);
    let (indent, ending) = (&text[line..text.after_blanks(line)], line_ending(text));
    let (opener, inner, closer) =
        match edit.text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            Some(items) => ("[", format!("{items},"), "]"),
            None => ("(", edit.text.clone(), ")"),
        };
    lines.push(&inner);
    let lines: String = lines.iter().flat_map(|line| [indent, INDENT, line, ending]).collect();
    Edit::new(edit.place, [opener, ending, &lines, indent, closer].concat())
}

/// What the author put on one line of a group.
#[derive(Default)]
struct SourceLine<'a> {
    after_blank: bool,
    items: Vec<Item<'a>>,
    comment: Option<&'a str>,
}

/// A statement, an entry or an element.
type Item<'a> = Vec<Piece<'a>>;

struct Piece<'a> {
    spaced: bool,
    text: &'a str,
    /// For an opener, what it encloses.
    group: Option<Bracketed<'a>>,
}

struct Bracketed<'a> {
    separator: Separator,
    opener_comment: Option<&'a str>,
    lines: Vec<SourceLine<'a>>,
    /// The whole group on one line, unless the author spread it over several.
    flat: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Separator {
    /// A line each.
    Declarations,
    /// Commas within a line, nothing at its end.
    Statements,
    /// A comma after each.
    Elements,
}

struct GroupReader<'a> {
    tokens: Peekable<Lexer<'a>>,
    text: &'a str,
}

impl<'a> GroupReader<'a> {
    /// Reads up to and including the closer.
    fn lines(&mut self, opener: u8) -> Vec<SourceLine<'a>> {
        let mut lines = Vec::new();
        let mut line = SourceLine::default();
        while let Some(token) = self.tokens.next() {
            match token.kind {
                TokenKind::Close(_) => break,
                TokenKind::Comma => {}
                TokenKind::Comment => line.comment = Some(token.text.trim_end()),
                TokenKind::Newline if line.is_empty() => line.after_blank = !lines.is_empty(),
                TokenKind::Newline => lines.push(std::mem::take(&mut line)),
                _ => {
                    let (item, inner_comments) = self.item(token, opener);
                    for comment in inner_comments.into_iter().map(Some) {
                        let after_blank = std::mem::take(&mut line.after_blank);
                        lines.push(SourceLine { after_blank, items: Vec::new(), comment });
                    }
                    line.items.push(item);
                }
            }
        }
        if !line.is_empty() {
            lines.push(line);
        }
        lines
    }

    /// Reads one item. Comments in the middle of it are returned, to stand above it.
    fn item(&mut self, first: Token<'a>, opener: u8) -> (Item<'a>, Vec<&'a str>) {
        let mut commas = match opener {
            b'{' => OwnCommas::of(first, self.tokens.peek().copied()),
            _ => OwnCommas::None,
        };
        let (mut item, mut comments) = (Item::new(), Vec::new());
        let mut spacing = Spacing::default();
        let mut token = first;
        loop {
            let follows_value = spacing.after_value;
            let spaced =
                spacing.before(token, self.tokens.peek(), item.is_empty() && opener == b'{');
            let group = match token.kind {
                TokenKind::Open(opener) => Some(self.group(token, opener, follows_value)),
                _ => None,
            };
            item.push(Piece { spaced, text: token.text, group });
            if token.text == "in" {
                commas.end_variables();
            }
            if self.tokens.peek().is_some_and(Token::is_trivia) && self.goes_on(token, opener) {
                let trivia = self.tokens.peeking_take_while(Token::is_trivia);
                let inner = trivia.filter(|trivia| trivia.kind == TokenKind::Comment);
                comments.extend(inner.map(|comment| comment.text.trim_end()));
            }
            let belongs = |next: &Token| match next.kind {
                TokenKind::Comma => commas.take(),
                TokenKind::Close(_) | TokenKind::Newline | TokenKind::Comment => false,
                _ => true,
            };
            match self.tokens.next_if(belongs) {
                Some(next) => token = next,
                None => return (item, comments),
            }
        }
    }

    /// Whether an item goes on after the line break or the comment that follows `last`.
    fn goes_on(&self, last: Token, opener: u8) -> bool {
        let Some(next) = self.tokens.clone().find(|next| !next.is_trivia()) else { return false };
        let ends = matches!(next.kind, TokenKind::Comma | TokenKind::Close(_));
        last.kind == TokenKind::Comma || next.text == "else" || opener != b'{' && !ends
    }

    fn group(&mut self, token: Token<'a>, opener: u8, follows_value: bool) -> Bracketed<'a> {
        let comment = self.tokens.next_if(|next| next.kind == TokenKind::Comment);
        let opener_comment = comment.map(|comment| comment.text.trim_end());
        let lines = self.lines(opener);
        let end = self.tokens.peek().map_or(self.text.len(), |next| next.start);
        let is_spread = self.text[token.start..end].contains('\n');
        let items = || lines.iter().flat_map(|line| &line.items);
        let is_list = opener == b'[' && !follows_value;
        let has_elements = opener != b'{' && (is_list || items().count() > 1);
        let separator = if has_elements { Separator::Elements } else { Separator::Statements };
        let is_empty = lines.is_empty() && opener_comment.is_none();
        // An empty block after a name reads better open, but an empty map is `{}`.
        let flat = match (is_empty, opener == b'{') {
            (true, true) if follows_value => Some(" ".into()),
            (true, _) => Some(String::new()),
            _ if is_spread => None,
            (false, true) => flat_items(items()).map(|inner| format!(" {inner} ")),
            (false, false) => flat_items(items()),
        };
        let flat = flat.map(|inner| [token.text, &inner, closer(token.text)].concat());
        Bracketed { separator, opener_comment, lines, flat }
    }
}

impl SourceLine<'_> {
    fn is_empty(&self) -> bool {
        self.items.is_empty() && self.comment.is_none()
    }
}

/// Decides the blank before each token of an item.
#[derive(Default)]
struct Spacing<'a> {
    previous: Option<&'a str>,
    after_value: bool,
    after_sign: bool,
}

impl<'a> Spacing<'a> {
    fn before(&mut self, token: Token<'a>, next: Option<&Token>, starts_statement: bool) -> bool {
        let spaced = match (self.previous, token.text) {
            (None | Some("."), _) | (_, "." | "," | ":") => false,
            (_, "(" | "[") if self.after_value => false,
            _ => !self.after_sign,
        };
        let is_key = starts_statement && next.is_some_and(|next| next.text == "{");
        let is_keyword = self.previous != Some(".")
            && !is_key
            && (matches!(token.text, "and" | "or" | "not" | "in" | "if" | "else")
                || starts_statement && token.text == "assert");
        self.after_sign = token.text == "-" && !self.after_value;
        self.after_value =
            !is_keyword && !matches!(token.kind, TokenKind::Symbol | TokenKind::Comma);
        self.previous = Some(token.text);
        spaced
    }
}

fn closer(opener: &str) -> &'static str {
    match opener {
        "(" => ")",
        "[" => "]",
        _ => "}",
    }
}

fn flat_items<'a>(items: impl IntoIterator<Item = &'a Item<'a>>) -> Option<String> {
    let mut out = String::new();
    for item in items {
        if !out.is_empty() {
            out.push_str(", ");
        }
        for piece in item {
            out.extend(piece.spaced.then_some(' '));
            out += piece.group.as_ref().map_or(Some(piece.text), |group| group.flat.as_deref())?;
        }
    }
    Some(out)
}

struct Printer {
    out: String,
    depth: usize,
}

impl Printer {
    fn lines(&mut self, lines: &[SourceLine], separator: Separator) {
        let comma = if separator == Separator::Elements { "," } else { "" };
        for line in lines {
            self.out.extend(line.after_blank.then_some('\n'));
            self.indent();
            let whole = flat_items(&line.items).filter(|_| separator != Separator::Declarations);
            match whole.filter(|whole| self.fits(whole, comma.len())) {
                Some(whole) if !whole.is_empty() => self.out.extend([&whole, comma]),
                _ => self.spread(&line.items, separator, comma),
            }
            if let Some(comment) = line.comment {
                self.out.extend([if line.items.is_empty() { "" } else { "  " }, comment]);
            }
            self.out.push('\n');
        }
    }

    /// A line for each item, except that plain elements fill their lines.
    fn spread(&mut self, items: &[Item], separator: Separator, comma: &str) {
        let is_plain = |item: &Item| item.iter().all(|piece| piece.group.is_none());
        let fills = separator == Separator::Elements && items.iter().all(is_plain);
        for (index, item) in items.iter().enumerate() {
            if index > 0 && fills && flat_items([item]).is_some_and(|flat| self.fits(&flat, 2)) {
                self.out.push(' ');
            } else if index > 0 {
                self.out.push('\n');
                self.indent();
            }
            for (index, piece) in item.iter().enumerate() {
                let after = if index + 1 < item.len() { " {".len() } else { comma.len() };
                self.piece(piece, after);
            }
            self.out.push_str(comma);
        }
    }

    fn piece(&mut self, piece: &Piece, room_after: usize) {
        self.out.extend(piece.spaced.then_some(' '));
        let Some(group) = &piece.group else { return self.out.push_str(piece.text) };
        // Breaking a few characters off a line that is long for other reasons helps nobody.
        const TOO_SHORT_TO_BREAK: usize = 12;
        match &group.flat {
            Some(flat) if flat.len() <= TOO_SHORT_TO_BREAK || self.fits(flat, room_after) => {
                self.out.push_str(flat);
            }
            _ => {
                self.out.push_str(piece.text);
                self.out.extend(group.opener_comment.iter().flat_map(|comment| ["  ", comment]));
                self.out.push('\n');
                self.depth += 1;
                self.lines(&group.lines, group.separator);
                self.depth -= 1;
                self.indent();
                self.out.push_str(closer(piece.text));
            }
        }
    }

    fn indent(&mut self) {
        self.out.extend(std::iter::repeat_n(INDENT, self.depth));
    }

    fn fits(&self, text: &str, room_after: usize) -> bool {
        let column = self.out.chars().rev().take(WIDTH + 1).take_while(|&c| c != '\n').count();
        column + text.chars().take(WIDTH + 1).count() + room_after <= WIDTH
    }
}

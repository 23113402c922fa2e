//! Words for a syntax error: what was wanted, what was found, and the likely slip.

use std::ops::Range;

use itertools::Itertools;

use super::ast::DECLARATION_KEYWORDS;
use super::builder::Builder;
use super::grammar::Rule;
use super::lexer::{Lexer, Token, TokenKind};
use super::outline;
use crate::diagnostic::Finding;
use crate::words::{Hint, excerpt, one_of};

/// Reports the error at `offset`, which lies in the statement `faulty` of the declaration `text`.
pub fn report(
    text: &str,
    offset: usize,
    faulty: Range<usize>,
    wanted: &[Rule],
    builder: &mut Builder,
) {
    let tokens: Vec<Token> = Lexer::new(&text[..faulty.end], faulty.start).collect();
    let found = Lexer::new(text, offset).find(|token| token.kind != TokenKind::Comment);
    let place = match found {
        Some(token) if token.kind != TokenKind::Newline => token.range(),
        _ => offset..offset,
    };
    let string = tokens.iter().find(|token| match token.kind {
        TokenKind::String { closed: true, .. } => token.start < offset && offset < token.end(),
        TokenKind::String { closed: false, .. } => token.start <= offset,
        _ => false,
    });
    let opener = outline::innermost_open(&text[faulty.start..offset.max(faulty.start)])
        .filter(|token| token.kind != TokenKind::Open(b'{'))
        .map(|token| builder.span_of(faulty.start + token.start..faulty.start + token.end()));
    let finding = if let Some(string) = string {
        in_string(text, offset, string, builder)
    } else if faulty.start == 0 && !DECLARATION_KEYWORDS.contains(&tokens[0].text) {
        let first = tokens[0];
        let message = format!("expected a declaration, found {}", describe(Some(first)));
        let help = match first.text {
            "//" | "/" => "a comment starts with `#`".into(),
            "<" | ">" | "==" => "this looks like a merge conflict; resolve it".into(),
            word => Hint::among(word, DECLARATION_KEYWORDS),
        };
        builder.error(builder.span_of(first.range()), message).help(help)
    } else {
        let message = format!("expected {}, found {}", phrases(wanted), describe(found));
        builder.error(builder.span_of(place), message).maybe_help(hint(&tokens, found, wanted))
    };
    finding.related(opener, "still open");
}

/// Reports a test's name that holds `{ }` without quotes, if the error at `offset` lies in one.
pub fn report_bare_template(text: &str, offset: usize, builder: &mut Builder) -> Option<()> {
    let keyword = Lexer::new(&text[..offset], 0).filter(|token| token.text == "test").last()?;
    let after = text[keyword.end()..].trim_start_matches([' ', '\t']);
    let (name, rest) = after.split_at(after.find(|c: char| c.is_whitespace() || c == ':')?);
    let place = text.len() - after.len()..text.len() - rest.len();
    // Python's `f"..."` and a shell's `${...}` mean the same.
    let inner = name.strip_prefix("f\"").and_then(|it| it.strip_suffix('"')).unwrap_or(name);
    let name = inner.replace("${", "{");
    let is_template = name.contains('}') && !name.contains(['"', '\'']) && offset < place.end;
    (is_template && rest.trim_start().starts_with([':', '{'])).then(|| {
        builder
            .error(builder.span_of(place), "a name with `{ }` in it needs plain double quotes")
            .help(format!("write `test \"{}\"`", excerpt(&name)));
    })
}

fn in_string<'b>(
    text: &str,
    offset: usize,
    string: &Token,
    builder: &'b mut Builder,
) -> &'b mut Finding {
    const BRACES: &str =
        "`{ }` holds an expression; write `{{` and `}}` for braces, or use a 'raw' string";
    let next = text[offset..].chars().next();
    let here = offset..offset + next.map_or(0, char::len_utf8);
    let (place, message, help) = match (string.kind, next) {
        (_, Some('\\')) => (
            here,
            "unknown escape in a string",
            r#"the escapes are \", \\, \n, \t and \u{...}; a 'raw' string has none"#,
        ),
        (TokenKind::String { closed: false, depth: 0 }, _) => (
            string.range(),
            "this string is never closed",
            r"add the closing quote; a string stays on one line, with \n for a line break",
        ),
        (TokenKind::String { closed: false, .. }, _) => {
            (string.range(), "this string, or a `{` in it, is never closed", BRACES)
        }
        _ => (here, "this part of the string is neither text nor a whole expression", BRACES),
    };
    builder.error(builder.span_of(place), message).help(help)
}

fn describe(token: Option<Token>) -> String {
    match token {
        None => "the end of the declaration".into(),
        Some(Token { kind: TokenKind::Newline, .. }) => "the end of the line".into(),
        Some(Token { text, .. }) => match text.chars().next() {
            Some(first) if !first.is_ascii_graphic() && !first.is_alphanumeric() => {
                format!("the character U+{:04X}", u32::from(first))
            }
            _ => format!("`{}`", excerpt(text)),
        },
    }
}

fn hint(statement: &[Token], found: Option<Token>, wanted: &[Rule]) -> Option<String> {
    let word = |index: usize| statement.get(index).map_or("", |token| token.text);
    let found = found.map_or("\n", |token| token.text);
    let precedes_equals = statement.windows(2).any(|it| it[0].text == found && it[1].text == "=");
    let hint = match (word(0), word(1), found) {
        ("<" | ">", "<" | ">", _) | ("==", "==", _) => {
            "this looks like a merge conflict; resolve it"
        }
        (key, ":", _) if key != "test" => "a setting is written `key = value`",
        (.., "-" | "*" | "/") if precedes_equals => {
            "only `=` and `+=` set a key; to take from a list, set it anew"
        }
        (.., "+=") => "`+=` adds to the list of a key, in a block: `lists += [more]`",
        (.., "(") if statement.iter().any(|token| token.text == "pytest") => {
            "a mark is written `marks { NAME = ARGUMENT }`; those for the GPUs are derived"
        }
        (.., "}" | "," | "\n") if statement.len() == 1 && wanted.contains(&Rule::equals) => {
            "a key needs a value; to turn on a mark or a flag, write `NAME = true`"
        }
        ("-", ..) => "a list is written `[a, b]`",
        ("for", ..) if wanted.contains(&Rule::equals) => {
            "`for` repeats whole tests; move it outside the declaration"
        }
        ("test" | "profile" | "model" | "suite" | "list", ..) if wanted.contains(&Rule::equals) => {
            "declarations do not nest; a `}` may be missing above"
        }
        ("allow", ..) => {
            "write `allow rule_name \"the reason\"`, or `allow rule_name at key \"the reason\"`"
        }
        ("assert", ..) if wanted.contains(&Rule::comma) => "write `assert condition, \"message\"`",
        (.., ";") => "a line break or a comma ends a statement",
        (.., "//" | "/") if word(0) == found => "a comment starts with `#`",
        (.., "&" | "|" | "!") => "the logical operators are `and`, `or` and `not`",
        (.., "=") => "compare with `==`; settings need a comma or a line break between them",
        (.., "“" | "”" | "‘" | "’") => "use straight quotes",
        (.., ":") => "an entry of a map is written `key = value`",
        (.., ".") if wanted.contains(&Rule::equals) => {
            "keys of a map take no dots; write a block, `key { a.b = 1 }`"
        }
        (.., ".") => "a float has digits on both sides of its dot",
        (.., "-") if !wanted.contains(&Rule::prefix) => "put a name that holds `-` in quotes",
        (.., "\n") if wanted.contains(&Rule::block) && !wanted.contains(&Rule::equals) => {
            "put the `{` on this line"
        }
        (.., "\n") if wanted.contains(&Rule::number) => "to go on over several lines, use ( )",
        _ if precedes_equals => "settings need a comma or a line break between them",
        _ => return None,
    };
    Some(hint.into())
}

fn phrases(wanted: &[Rule]) -> String {
    let phrases = wanted.iter().filter_map(|&rule| phrase(rule)).unique().collect_vec();
    if phrases.is_empty() { "the end of the statement".into() } else { one_of(phrases) }
}

/// No wildcard arm: a new rule of the grammar does not compile until it has its words.
fn phrase(rule: Rule) -> Option<&'static str> {
    use Rule as R;
    Some(match rule {
        R::project
        | R::model
        | R::list
        | R::suite
        | R::profile
        | R::test
        | R::repeat
        | R::choose => "a declaration",
        R::setting | R::apply | R::remove | R::assertion | R::allow | R::branch => "a statement",
        R::expression | R::free_expression | R::number | R::word | R::items | R::map | R::group => {
            "a value"
        }
        R::name | R::member => "a name",
        R::reason => "a reason in quotes",
        R::block | R::declarations => "`{`",
        R::infix => "an operator",
        R::for_in => "`in`",
        R::equals => "`=`",
        R::comma => "`,`",
        R::close_brace => "`}`",
        R::close_bracket => "`]`",
        R::close_paren => "`)`",
        R::close_quote => "`\"`",
        R::end | R::EOI => "the end of the statement",
        // Possible at many places, and seldom what is missing.
        R::binding | R::parameters | R::arguments | R::index | R::prefix | R::keyword_else => {
            return None;
        }
        R::adds | R::string | R::raw_string | R::characters | R::escape | R::integer_key => {
            return None;
        }
        // Silent rules, which pest never reports.
        R::unit
        | R::declaration
        | R::statement
        | R::path
        | R::key
        | R::operand
        | R::primary
        | R::elements
        | R::text
        | R::interpolation
        | R::name_start
        | R::character
        | R::name_character
        | R::else_if
        | R::otherwise
        | R::boundary
        | R::gap
        | R::blank
        | R::space
        | R::comment => return None,
    })
}

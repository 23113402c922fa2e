//! The Mako code in a list, which upstream's parser renders before it reads a line.

use crate::plan::MarkerKind;
use crate::plan::node_id::TEMPLATE_CODE;

/// The functions that the parser lends the template, and the marker that each may write.
const HELPERS: [(&str, MarkerKind); 3] = [
    ("skipIf", MarkerKind::Skip),
    ("xfailIf", MarkerKind::Xfail),
    ("unstableIf", MarkerKind::Unstable),
];

/// The statements that `% end...` closes, and those that divide one of them.
const OPENERS: [&str; 5] = ["if", "for", "while", "try", "with"];
const DIVIDERS: [&str; 4] = ["elif", "else", "except", "finally"];

/// A line with a call such as `${skipIf(condition, "reason")}`.
pub struct Helper<'a> {
    pub before: &'a str,
    pub marker: MarkerKind,
    pub arguments: &'a str,
    pub after: &'a str,
}

pub fn helper(line: &str) -> Option<Helper<'_>> {
    let (before, code) = line.split_once("${")?;
    let (name, rest) = code.split_once('(')?;
    let name = name.trim();
    let name = name.strip_suffix("Prefix").unwrap_or(name);
    let &(_, marker) = HELPERS.iter().find(|(helper, _)| *helper == name)?;
    let (mut depth, mut commas, mut quote, mut is_escaped) = (0, Vec::new(), None, false);
    for (at, c) in rest.char_indices() {
        match (quote, c) {
            (Some(_), _) if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) if c == open => quote = None,
            (Some(_), _) => {}
            (None, '"' | '\'') => quote = Some(c),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')') if depth == 0 => {
                let (arguments, after) = (&rest[..at], rest[at + 1..].trim_start());
                let has_last_comma = arguments.trim_end().ends_with(',');
                return (commas.len() == 1 + usize::from(has_last_comma)).then_some(Helper {
                    before,
                    marker,
                    arguments,
                    after: after.strip_prefix('}')?,
                });
            }
            (None, ')' | ']' | '}') => depth -= 1,
            (None, ',') if depth == 0 => commas.push(at),
            _ => {}
        }
    }
    None
}

/// What makes Mako take part of this line for code.
pub fn code_in(line: &str) -> Option<&'static str> {
    if line.trim_start().starts_with("##") {
        // Mako drops its own comment lines unread.
        return None;
    }
    let inside = || TEMPLATE_CODE.into_iter().find(|code| line.contains(code));
    (memchr::memchr2(b'$', b'%', line.as_bytes()).and_then(|_| inside()))
        .or(statement(line).map(|_| "%"))
        .or(line.trim_end_matches('\r').ends_with('\\').then_some("\\"))
}

/// What follows the `%` that starts a line.
fn statement(line: &str) -> Option<&str> {
    line.trim_start().strip_prefix('%').filter(|rest| !rest.starts_with('%')).map(str::trim)
}

/// What a line is to the template.
#[derive(PartialEq)]
pub enum TemplateLine {
    /// For the list parser to judge.
    Text,
    /// Code that writes nothing itself.
    Code,
    /// Text with values that only running the template would tell.
    Computed,
    /// A statement that fits nothing before it.
    Stray,
}

/// Follows the statements and the Python blocks of a template, line by line.
#[derive(Default)]
pub struct Template<'a> {
    /// The keyword and the line of each statement that has not ended.
    open: Vec<(&'a str, &'a str)>,
    /// What ends the `<%` that is open, and its line.
    block: Option<(&'static str, &'a str)>,
    defines_names: bool,
}

impl<'a> Template<'a> {
    pub fn next(&mut self, line: &'a str) -> TemplateLine {
        if let Some((end, _)) = self.block {
            self.block.take_if(|_| line.contains(end));
            return TemplateLine::Code;
        }
        if let Some(statement) = statement(line) {
            return self.statement(statement, line);
        }
        if let Some(rest) = line.trim_start().strip_prefix("<%") {
            let ends = [("doc>", "</%doc>"), ("def ", "</%def>")];
            let end = match ends.into_iter().find(|(tag, _)| rest.starts_with(tag)) {
                Some((_, end)) => end,
                None if rest.trim_end().ends_with("/>") => return TemplateLine::Computed,
                None => "%>",
            };
            self.defines_names = true;
            self.block = (!rest.contains(end)).then_some((end, line));
            return TemplateLine::Code;
        }
        // With no names but the helpers, any other expression fails.
        let is_closed = || line.rsplit_once("${").is_some_and(|(_, code)| code.contains('}'));
        let is_a_helper = || helper(line).is_some_and(|helper| code_in(helper.after).is_none());
        if self.defines_names && is_closed() && !is_a_helper() {
            TemplateLine::Computed
        } else {
            TemplateLine::Text
        }
    }

    fn statement(&mut self, statement: &'a str, line: &'a str) -> TemplateLine {
        let keyword = statement.split(|c: char| !c.is_alphabetic()).next().unwrap_or("");
        let has_colon = statement.match_indices(':').any(|(at, _)| {
            statement[at + 1..].trim_start().chars().next().is_none_or(|next| next == '#')
        });
        let fits = match keyword.strip_prefix("end") {
            Some(ended) => self.open.pop_if(|(open, _)| *open == ended).is_some(),
            None if OPENERS.contains(&keyword) => {
                self.defines_names |= matches!(keyword, "for" | "with");
                self.open.push((keyword, line));
                has_colon
            }
            None => DIVIDERS.contains(&keyword) && has_colon && !self.open.is_empty(),
        };
        if fits { TemplateLine::Code } else { TemplateLine::Stray }
    }

    /// Whether the next line is rendered only under some condition.
    pub fn is_within_a_statement(&self) -> bool {
        !self.open.is_empty()
    }

    /// The lines that start something which has not ended.
    pub fn unclosed(&self) -> impl Iterator<Item = &'a str> {
        self.open.iter().chain(&self.block).map(|&(_, line)| line)
    }
}

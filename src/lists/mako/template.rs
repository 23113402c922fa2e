//! Tells the lines of a template that are code from those that are text.

use std::ops::Range;

use super::{closer, code_in, fails, helper, statement};
use crate::lists::kind::names_a_test;
use crate::lists::test_list::body;
use crate::plan::node_id::TEMPLATE_CODE;
use crate::text::{LineLayout, range_in};

/// The statements that `% end...` closes, and those that divide one of them.
const OPENERS: [&str; 5] = ["if", "for", "while", "try", "with"];
const DIVIDERS: [&str; 4] = ["elif", "else", "except", "finally"];

/// The words that can follow `<%` to make a tag.
const TAGS: [&str; 7] = ["block", "call", "def", "include", "inherit", "namespace", "page"];

/// Whether a line has code that may render as a template of its own.
pub fn may_render_alone(line: &str) -> bool {
    let mut template = Template::new(line);
    matches!(template.next(line), TemplateLine::Code | TemplateLine::Computed)
        && template.unclosed().next().is_none()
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

/// Follows the code of a template, line by line.
#[derive(Default)]
pub struct Template<'a> {
    text: &'a str,
    /// The keyword and the line of each statement that has not ended.
    open: Vec<(&'a str, &'a str)>,
    /// The name and the line of each tag that has not ended.
    tags: Vec<(&'a str, &'a str)>,
    /// The last piece of code, which may reach over lines that are still to come.
    last: Construct,
    defines_names: bool,
    /// Whether some code has no end, which is then not looked for again.
    is_broken: bool,
}

/// Some code that is read as a whole.
#[derive(Clone, Copy, Default)]
struct Construct {
    end: usize,
    writes: Writes,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Writes {
    #[default]
    Nothing,
    /// What a helper writes.
    Marker,
    /// What stands in a `<%text>`.
    Itself,
    Anything,
}

impl<'a> Template<'a> {
    pub fn new(text: &'a str) -> Self {
        // A function or a module's variable can be used above its definition.
        Self { text, defines_names: text.contains("<%"), ..Self::default() }
    }

    /// Takes the next line, which must be a part of the text.
    pub fn next(&mut self, line: &'a str) -> TemplateLine {
        let Range { start, end } = range_in(self.text, line);
        if self.last.end > end {
            return match self.last.writes {
                Writes::Nothing => TemplateLine::Code,
                Writes::Itself if self.tags.is_empty() && code_in(line).is_none() => {
                    TemplateLine::Text
                }
                _ => TemplateLine::Computed,
            };
        }
        let is_begun = self.last.end > start;
        if !is_begun && line.trim_start().starts_with("##") {
            self.continued(start);
            return TemplateLine::Text;
        }
        if !is_begun && statement(line).is_some() {
            let statement = statement(self.continued(start)).unwrap_or_default();
            return self.statement(statement, line);
        }
        let Some(mut kind) = self.constructs(line, is_begun) else { return TemplateLine::Text };
        if kind != TemplateLine::Code && (self.runs_on(line) || !self.tags.is_empty()) {
            kind = TemplateLine::Computed;
        }
        let is_comment = kind == TemplateLine::Computed && body(line).is_empty();
        if is_comment { TemplateLine::Code } else { kind }
    }

    /// Passes over the line that starts at `start`, and those that backslashes join to it.
    fn continued(&mut self, start: usize) -> &'a str {
        let mut end = self.text.line_end(start);
        while self.text[..end].ends_with('\\') && self.text.next_line(end) > end {
            end = self.text.line_end(self.text.next_line(end));
        }
        self.last = Construct { end, writes: Writes::Nothing };
        &self.text[start..end]
    }

    /// Whether a backslash joins to this line another that is no test. If so, passes over that.
    fn runs_on(&mut self, line: &str) -> bool {
        let end = range_in(self.text, line).end;
        if !line.ends_with('\\') || self.last.end > end {
            return false;
        }
        let start = self.text.next_line(end);
        let rest = &self.text[start..self.text.line_end(start)];
        // At the end of the text, it would swallow the next test to be added.
        let is_harmless = start < self.text.len() && !names_a_test(rest);
        if is_harmless && !body(rest).is_empty() && code_in(rest).is_none_or(|code| code == "\\") {
            self.last = Construct { end: start + rest.len(), writes: Writes::Anything };
        }
        is_harmless
    }

    /// Reads the code within a line. Returns `None` if some is at fault.
    fn constructs(&mut self, line: &'a str, is_begun: bool) -> Option<TemplateLine> {
        let Range { start, end } = range_in(self.text, line);
        let mut at = if is_begun { self.last.end } else { start };
        let mut has_code = is_begun;
        let mut has_text = is_begun && self.last.writes != Writes::Nothing;
        for sign in memchr::memchr2_iter(b'$', b'<', line.as_bytes()).map(|it| start + it) {
            if sign >= at && TEMPLATE_CODE.iter().any(|it| self.text[sign..end].starts_with(it)) {
                self.last = self.construct(sign, line)?;
                has_code |= self.last.writes != Writes::Marker;
                has_text |= !self.text[at..sign].trim().is_empty();
                has_text |= self.last.writes != Writes::Nothing;
                at = self.last.end;
            }
        }
        let rest = &self.text[at.min(end)..end];
        Some(match (has_code, has_text || !matches!(rest.trim(), "" | "\\")) {
            (false, _) => TemplateLine::Text,
            (true, false) => TemplateLine::Code,
            (true, true) => TemplateLine::Computed,
        })
    }

    /// Reads the code that starts at `start`. Returns `None` if it is at fault.
    fn construct(&mut self, start: usize, line: &'a str) -> Option<Construct> {
        let reach = if self.is_broken { range_in(self.text, line).end } else { self.text.len() };
        let (opener, rest) = self.text[start..reach].split_at(2);
        let is_in_name = |c: char| c.is_alphanumeric() || "_.:".contains(c);
        let name = rest.trim_start_matches(['%', ' ']).split(|c| !is_in_name(c)).next()?;
        let is_tag = rest.starts_with(name) && (TAGS.contains(&name) || name.contains(':'));
        let python = |end: &str| Some(closer(rest, end)? + end.len());
        let literal = |end: &str| Some(rest.find(end)? + end.len());
        let (length, writes) = match (opener, name) {
            ("${", _) => (python("}"), Writes::Anything),
            ("</", _) => {
                self.tags.pop_if(|(open, _)| *open == name)?;
                (literal(">"), Writes::Nothing)
            }
            _ if rest.starts_with("doc>") => (literal("</%doc>"), Writes::Nothing),
            _ if rest.starts_with("text>") => (literal("</%text>"), Writes::Itself),
            _ if rest.starts_with("text ") => (literal("</%text>"), Writes::Anything),
            _ if is_tag => (python(">"), Writes::Anything),
            _ => (python("%>"), Writes::Nothing),
        };
        self.is_broken |= length.is_none();
        if length.is_none() && line.trim_start().starts_with("<%") {
            self.tags.push((name, line));
            return Some(Construct { end: self.text.len(), writes: Writes::Anything });
        }
        let code = &self.text[start..start + opener.len() + length?];
        let end = start + code.len();
        if opener == "<%" && is_tag && !code.ends_with("/>") {
            self.tags.push((name, line));
        } else if opener == "${" && !code.contains('\n') && helper(code).is_some() {
            return Some(Construct { end, writes: Writes::Marker });
        } else if opener == "${" && !self.defines_names && self.open.is_empty() && fails(code) {
            self.last = Construct { end, writes };
            return None;
        }
        Some(Construct { end, writes })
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
        self.open.iter().chain(&self.tags).map(|&(_, line)| line)
    }
}

#[cfg(test)]
mod tests {
    use crate::lists::{qa_list, waives};
    use crate::text::FileId;

    /// The number of faults and the entries of a list that has this code between two tests.
    fn read(code: &str) -> (usize, Vec<String>) {
        let list = qa_list::read(FileId::default(), &format!("t.py::a\n{code}\nt.py::z\n"));
        (list.malformed.len(), list.entries.iter().map(|it| it.name.to_string()).collect())
    }

    #[test]
    fn code_that_may_render_is_passed_over_and_no_more() {
        for code in [
            "<%text>\n% ${b} <%\n</%text>",
            "% if 1 and \\\n  2:\n% endif",
            "## a \\\n${b}",
            "# pytest \\\n#  -k b",
            "t.py::b[${2 * 4}] # ${'}'}",
            "t.py::b[${max(1, 2)}-${b or 1}]",
            "t.py::b ${skipIf(\n  True, 'r')}",
            "t.py::b \\\n  TIMEOUT \\\n (5)",
            "t.py::b <%doc> c\nd </%doc>",
            "${b()}\n<%def name='b()'>\nt.py::b\n</%def>",
            "<%\n  b = '''it's\n%>''' # it's\n%>\\",
            "% if False:\n${b}\n% endif",
        ] {
            for code in [code.into(), code.replace('\n', "\r\n")] {
                assert_eq!(read(&code), (0, vec!["t.py::a".into(), "t.py::z".into()]), "{code}");
            }
        }
        assert_eq!(read("<%text>\nt.py::b\n</%text>").1, ["t.py::a", "t.py::b", "t.py::z"]);
        assert!(waives::read(FileId::default(), "t.py::a[${1 + 1}] SKIP\n").malformed.is_empty());
    }

    #[test]
    fn code_that_fails_or_swallows_a_test_is_one_fault() {
        for code in
            ["# ${HOME:-a}", "# ${", "# <% a", "<%text>", "</%text>", "<%block>", "t.py::b \\"]
        {
            assert_eq!(read(code).0, 1, "{code}");
        }
    }
}

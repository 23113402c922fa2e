//! The line grammar that test lists and `waives.txt` share, read as upstream's parser reads it.

use super::mark::Owner;
use crate::engine::hardware;
use crate::plan::node_id::{MARKERS, TEMPLATE_CODE};
use crate::plan::{Entry, ListFile, Malformed, Stage};
use crate::source::{BOM, FileId, Span};
use crate::value::Map;

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Qa,
    /// An entry of a test-db file: Jenkins strips `ISOLATION` before the parser sees it.
    TestDb,
    Waivers,
}

#[derive(Debug, PartialEq)]
pub struct Line<'a> {
    pub scope: Option<&'a str>,
    pub name: &'a str,
    /// `SKIP`, `XFAIL`, `UNSTABLE` or `TIMEOUT`.
    pub marker: Option<&'a str>,
    /// What stands in the marker's brackets.
    pub argument: Option<&'a str>,
}

/// What is wrong with a line, and the cure.
pub type Flaw = (String, &'static str);

/// A line without its comment and its outer blanks.
pub fn body(line: &str) -> &str {
    line.split('#').next().unwrap_or(line).trim()
}

pub fn is_conflict_marker(line: &str) -> bool {
    ["<<<<<<<", "=======", ">>>>>>>", "|||||||"].iter().any(|marker| line.starts_with(marker))
}

/// Parses one line; blank ones and comments give `None`.
pub fn parse(line: &str, dialect: Dialect) -> Result<Option<Line<'_>>, Flaw> {
    if is_conflict_marker(line) {
        return Err(("this is a marker of a merge conflict".into(), "resolve the conflict"));
    }
    if let Some(code) = template_code(line) {
        return Err((
            format!(
                "the file is rendered as a Mako template, comments included, where `{code}` is code"
            ),
            "remove or reword it",
        ));
    }
    let mut text = body(line);
    if text.is_empty() {
        return Ok(None);
    }
    if dialect == Dialect::TestDb {
        text = text
            .strip_suffix(" ISOLATION")
            .or_else(|| text.strip_suffix(",ISOLATION"))
            .unwrap_or(text)
            .trim_end();
    }
    let split = text
        .contains(' ')
        .then(|| {
            MARKERS.iter().find_map(|marker| Some((text.split_once(marker)?, marker.trim_start())))
        })
        .flatten();
    let (mut name, marker, argument) = match split {
        Some(((name, rest), marker)) => (
            name.trim_end(),
            Some(marker),
            argument(marker, rest.trim_start(), line.contains('#'))?,
        ),
        None => (text, None, None),
    };
    if dialect == Dialect::TestDb {
        // The comma form puts it before the other marker.
        name = name.split_once(" ISOLATION").map_or(name, |(name, _)| name);
    }
    let (scope, name) = match name.strip_prefix("full:").map(|scoped| scoped.split_once('/')) {
        Some(Some((scope, name))) if !scope.is_empty() => (Some(scope), name),
        Some(_) => {
            return Err((
                "`full:` lacks its platform".into(),
                "write `full:PLATFORM/` before the name",
            ));
        }
        None => (None, name),
    };
    check_name(name)?;
    if dialect == Dialect::Waivers && matches!(marker, None | Some("TIMEOUT")) {
        return Err((
            "without `SKIP` this line waives nothing".into(),
            "end it with ` SKIP (reason)`",
        ));
    }
    Ok(Some(Line { scope, name, marker, argument }))
}

fn template_code(line: &str) -> Option<&'static str> {
    let start = line.trim_start();
    if start.starts_with("##") {
        // Mako drops its own comment lines unread.
        return None;
    }
    let inside = || TEMPLATE_CODE.into_iter().find(|code| line.contains(code));
    (line.contains(['$', '%']).then(inside).flatten())
        .or((start.starts_with('%') && !start.starts_with("%%")).then_some("%"))
        .or(line.trim_end_matches('\r').ends_with('\\').then_some("\\"))
}

fn argument<'a>(marker: &str, rest: &'a str, has_comment: bool) -> Result<Option<&'a str>, Flaw> {
    let aborts =
        |problem: &str, cure| Err((format!("{problem}, which aborts the whole pytest run"), cure));
    let inside = match rest.strip_prefix('(').map(|open| open.split_once(')')) {
        None if rest.is_empty() && marker != "TIMEOUT" => return Ok(None),
        None if marker == "XFAIL" && rest.contains(')') => {
            return aborts("` XFAIL` in a reason is taken for the marker", "reword the reason");
        }
        None => {
            return aborts(
                &format!("`{marker}` is not followed by brackets"),
                "write `SKIP (reason)` or `TIMEOUT (minutes)`",
            );
        }
        Some(None) if has_comment => {
            return aborts(
                "`#` starts a comment and cuts off the `)`",
                "drop the `#` and what follows it from the reason",
            );
        }
        Some(None) => return aborts("the `(` is never closed", "add the `)`"),
        Some(Some((inside, _))) => inside,
    };
    match marker {
        _ if inside.is_empty() => aborts("the brackets are empty", "fill them in"),
        "TIMEOUT" if !inside.bytes().all(|byte| byte.is_ascii_digit()) => {
            aborts("the timeout is not a whole number", "write only digits, for minutes")
        }
        _ => Ok(Some(inside)),
    }
}

fn check_name(name: &str) -> Result<(), Flaw> {
    let never =
        |problem: &str, cure| Err((format!("{problem}, so the line matches no test"), cure));
    // Free text is possible in an ID's brackets, and in the quotes of pytest arguments.
    let head = name.split(['[', '"', '\'']).next().unwrap_or(name);
    let tail = name.rfind([']', '"', '\'']).map_or("", |last| &name[last + 1..]);
    let mut words = head.split(' ').skip(1).chain(tail.split(' ')).filter(|word| !word.is_empty());
    let is_marker = |word: &str| {
        MARKERS.iter().any(|marker| {
            word.split('(').next().is_some_and(|word| marker[1..].eq_ignore_ascii_case(word))
        })
    };
    let (path, first) = (head.split([' ', ':']).next().unwrap_or(head), words.clone().next());
    if name.contains('\t') {
        never("a tab is part of the name", "use single spaces")
    } else if name.contains(BOM) {
        never("an invisible byte-order mark is part of the name", "delete it, or retype the line")
    } else if words.clone().any(|word| word == "ISOLATION") {
        never("`ISOLATION` means something only in test-db files", "remove it")
    } else if words.clone().any(|word| word == "TIMEOUT") {
        never(
            "the parser takes one marker, and `TIMEOUT` becomes part of the name",
            "keep one marker",
        )
    } else if first.is_some_and(|word| !word.starts_with('-')) && words.any(is_marker) {
        never("a marker is written in capitals", "write `SKIP`, `XFAIL` or `TIMEOUT`")
    } else if first.is_some_and(|word| !word.starts_with('-')) && !name.starts_with("unittest/") {
        never("there is text after the test's name", "remove it, or put a `#` before it")
    } else if name.matches('[').count() > name.matches(']').count() {
        never("the `[` is never closed", "add the `]`; a `#` in an ID cuts the line")
    } else if path.split_once('/').is_some_and(|(folder, _)| hardware::scope_sm(folder).is_some()) {
        never("a platform needs `full:` before it", "write `full:PLATFORM/`")
    } else if !looks_like_a_test(path) {
        never("this is no test's name", "write `dir/test_file.py::test_name[id]`")
    } else {
        Ok(())
    }
}

fn looks_like_a_test(path: &str) -> bool {
    path.ends_with(".py") || path.contains('/')
}

/// Each line of `text` that is not blank, with its span apart from comment and outer blanks.
pub fn spanned_lines(file: FileId, text: &str) -> impl Iterator<Item = (&str, Span)> {
    text.lines().filter(|line| !line.trim().is_empty()).map(move |line| {
        let shown = Some(body(line)).filter(|body| !body.is_empty()).unwrap_or(line);
        let start = shown.as_ptr().addr() - text.as_ptr().addr();
        (line, Span::new(file, start..start + shown.len()))
    })
}

pub fn malformed(line: &str, span: Span, (problem, cure): Flaw) -> Malformed {
    let unscoped = line
        .strip_prefix("full:")
        .and_then(|rest| rest.split_once('/'))
        .map_or(line, |(_, name)| name);
    Malformed { span, problem, cure, name: unscoped.split_whitespace().next().unwrap_or("").into() }
}

impl ListFile {
    pub(super) fn empty(file: FileId) -> Self {
        Self {
            file,
            blocks: Vec::new(),
            entries: Vec::new(),
            built: Vec::new(),
            malformed: Vec::new(),
            is_checked: true,
        }
    }

    /// Adds a line to the last block.
    pub(super) fn add_line(&mut self, line: &str, span: Span, dialect: Dialect) {
        match parse(line, dialect) {
            Ok(line) => self.entries.extend(line.map(|line| Entry {
                name: line.name.into(),
                scope: line.scope.map(Into::into),
                span,
                block: self.blocks.len() - 1,
            })),
            Err(flaw) => self.malformed.push(malformed(line.trim_start(), span, flaw)),
        }
    }

    /// Moves the entries whose lines `owner` has marked to `built`.
    pub fn set_aside_lines_of(&mut self, owner: Owner, text: &str) {
        let line_end = |entry: &Entry| text[entry.span.end()..].lines().next().unwrap_or("");
        let is_own = |entry: &mut Entry| {
            Owner::of_line(line_end(entry)).is_some_and(|(theirs, _)| theirs == owner)
        };
        self.built = self.entries.extract_if(.., is_own).map(|entry| entry.name).collect();
    }
}

/// Reads a QA list.
pub fn read(file: FileId, text: &str) -> ListFile {
    let mut list = ListFile::empty(file);
    list.blocks.push((Map::default(), Stage::Qa));
    spanned_lines(file, text).for_each(|(line, span)| list.add_line(line, span, Dialect::Qa));
    list
}

/// What a text file is, judged by its first lines: `None` if they do not name tests.
pub fn dialect_of(file_name: &str, text: &str) -> Option<Dialect> {
    let lines: Vec<&str> =
        text.lines().map(body).filter(|line| !line.is_empty()).take(50).collect();
    let names_a_test = |line: &&&str| {
        let first = line.split_whitespace().next().unwrap_or("");
        first.contains(".py::") || first.starts_with("unittest/") || first.starts_with("full:")
    };
    let tests = lines.iter().filter(names_a_test).count();
    let skips = lines.iter().filter(|line| line.contains("SKIP")).count();
    if file_name == "waives.txt"
        || tests > 0 && (file_name.contains("waive") || skips == lines.len())
    {
        Some(Dialect::Waivers)
    } else {
        // A conflict adds three lines that name no test.
        (tests > 0 && 2 * tests + 3 >= lines.len()).then_some(Dialect::Qa)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_as_upstream_reads_them() {
        let reason = |suffix: &str| {
            let line = format!("d/t.py::t[a b] {suffix}");
            parse(&line, Dialect::Qa)
                .map(|line| line.unwrap().argument.map(str::to_owned))
                .map_err(|flaw| flaw.0)
        };
        assert_eq!(reason("SKIP # (why)"), Ok(None));
        assert_eq!(reason("SKIP(why)"), Ok(Some("why".into())));
        assert_eq!(reason("SKIP (a (b) c)"), Ok(Some("a (b".into())));
        assert_eq!(reason("SKIP (hits TIMEOUT often)"), Ok(Some("hits TIMEOUT often".into())));
        assert_eq!(reason("SKIP (why) TIMEOUT (9)"), Ok(Some("why".into())));
        assert_eq!(reason("TIMEOUT (90) ISOLATION"), Ok(Some("90".into())));
        let aborting = [
            "SKIP why",
            "SKIP ()",
            "SKIP (a#b)",
            "SKIP (was XFAIL before)",
            "TIMEOUT 90",
            "TIMEOUT (1.5)",
            "TIMEOUT ( 90 )",
        ];
        for suffix in aborting {
            assert!(reason(suffix).unwrap_err().contains("aborts"), "{suffix}");
        }
        for suffix in ["TIMEOUT (90) SKIP (why)", "skip (why)", "\tSKIP (why)", "ISOLATION"] {
            assert!(reason(suffix).unwrap_err().contains("matches no test"), "{suffix}");
        }
        assert!(parse("\u{feff}d/t.py::t", Dialect::Qa).unwrap_err().0.contains("byte-order"));
        assert!(reason("# costs ${x}").unwrap_err().contains("Mako"));
    }

    #[test]
    fn scopes_arguments_and_isolation_are_not_part_of_the_name() {
        let name =
            |line, dialect| parse(line, dialect).unwrap().map(|line| (line.scope, line.name));
        assert_eq!(
            name("full:sm90/unittest/x -k \"a skip\" SKIP (r)", Dialect::Waivers),
            Some((Some("sm90"), "unittest/x -k \"a skip\""))
        );
        assert_eq!(name("a/t.py::t ISOLATION", Dialect::TestDb), Some((None, "a/t.py::t")));
        assert!(parse("B200/a/t.py::t SKIP", Dialect::Waivers).is_err());
    }
}

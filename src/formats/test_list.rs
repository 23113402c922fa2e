//! The line grammar that test lists and `waives.txt` share, read as upstream's parser reads it.

use super::mako::{self, Part, Template};
use crate::engine::hardware::GpuTypes;
use crate::plan::node_id::MARKERS;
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
    if let Some(helper) = mako::helper(line).filter(|_| mako::code_in(line).is_some()) {
        return with_helper(&helper, dialect);
    }
    if let Some(code) = mako::code_in(line) {
        return Err((
            format!(
                "the file is rendered as a Mako template, comments included, where `{code}` is code"
            ),
            match line.contains("If") {
                true => "a helper takes two arguments, as in `${skipIf(condition, \"reason\")}`",
                false => "remove or reword it",
            },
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

/// A helper writes its marker or nothing, so the line names its test either way.
fn with_helper<'a>(helper: &mako::Helper<'a>, dialect: Dialect) -> Result<Option<Line<'a>>, Flaw> {
    let mut rest = helper.after;
    while let Some(next) = mako::helper(rest) {
        rest = next.after;
    }
    if mako::code_in(rest).is_some() {
        return parse(rest, dialect);
    }
    let unmarked = if dialect == Dialect::Waivers { Dialect::Qa } else { dialect };
    Ok(parse(helper.before, unmarked)?.map(|line| match line.marker {
        None => Line { marker: Some(helper.marker), argument: Some(helper.arguments), ..line },
        Some(_) => line,
    }))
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
    } else if is_cut_short(name) {
        never("the `[` is never closed", "add the `]`; a `#` in an ID cuts the line")
    } else if path
        .split_once('/')
        .is_some_and(|(folder, _)| GpuTypes::BUILT_IN.scope_sm(folder).is_some())
    {
        never("a platform needs `full:` before it", "write `full:PLATFORM/`")
    } else if path.contains(".py/") {
        never("a `/` stands after the file's name", "write `::` there")
    } else if head.contains(".py:") && !head.contains(".py::") {
        never("a single `:` stands after the file's name", "write `::` there")
    } else if !looks_like_a_test(path) {
        never("this is no test's name", "write `dir/test_file.py::test_name[id]`")
    } else {
        Ok(())
    }
}

/// Whether the name ends inside its parameter ID. The ID's own text, like a quoted `-k`
/// expression, may hold any brackets.
fn is_cut_short(name: &str) -> bool {
    !name.ends_with([']', '"', '\'']) && name.matches('[').count() > name.matches(']').count()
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
            contexts: Vec::new(),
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
}

/// Reads a QA list.
pub fn read(file: FileId, text: &str) -> ListFile {
    const STRAY: &str = "the file is rendered as a Mako template, where this `%` fits no statement";
    const UNCLOSED: &str = "the file is rendered as a Mako template, and this is never closed";
    let mut list = ListFile::empty(file);
    let mut template = Template::default();
    list.blocks.push((Map::default(), Stage::Qa));
    for (line, span) in spanned_lines(file, text) {
        match template.next(line) {
            Part::Text => {
                let known = list.entries.len();
                list.add_line(line, span, Dialect::Qa);
                if !template.is_within_a_statement() {
                    list.entries[known..].iter_mut().for_each(|entry| entry.block = 0);
                }
            }
            // Two branches may name one test, so each is a block.
            Part::Code if template.is_within_a_statement() => {
                list.blocks.push((Map::default(), Stage::Qa))
            }
            Part::Code | Part::Computed => {}
            Part::Stray => {
                let cure = "write `% if condition:` and `% endif`, or start a comment with `#`";
                list.malformed.push(malformed(line, span, (STRAY.into(), cure)));
            }
        }
    }
    for line in template.unclosed().map(str::trim) {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        let flaw = (UNCLOSED.into(), "add its `% endif`, `% endfor` or `%>`");
        list.malformed.push(malformed(line, Span::new(file, start..start + line.len()), flaw));
    }
    list
}

/// Whether a QA list's template computes names, so that it may run tests that no entry shows.
pub fn computes_names(text: &str) -> bool {
    let mut template = Template::default();
    text.contains('%') && text.lines().any(|line| template.next(line) == Part::Computed)
}

/// Whether a line starts with what can only be the name of a test.
pub fn names_a_test(line: &str) -> bool {
    let word = line.split_whitespace().next().unwrap_or("").trim_start_matches(BOM);
    let name = word.strip_prefix("full:").unwrap_or(word);
    // A list stays a list where `/` has slipped in for `::`.
    let slip = [".py/test", ".py/Test"].iter().find_map(|slip| name.find(slip));
    let path = name.split("::").next().unwrap_or(name);
    let path = slip.and_then(|at| path.get(..at + ".py".len())).unwrap_or(path);
    let is_python = path.ends_with(".py");
    path.chars().all(|c| c.is_alphanumeric() || "_-./:\\".contains(c))
        && (is_python && path != name
            || (name != word && path.contains('/') || path.starts_with("unittest/"))
                && (is_python || !path.contains('.')))
}

/// What one line says about the file that it stands in.
#[derive(Clone, Copy, PartialEq)]
enum Evidence {
    Run,
    Waiver,
    /// A file or a folder, which a list may name as well as any other text.
    Path,
    Word,
    /// A sentence, or a test with its result.
    Remark,
}

impl Evidence {
    fn of(line: &str) -> Self {
        const RESULTS: [&str; 6] = ["PASSED", "FAILED", "SKIPPED", "ERROR", "XPASS", "RERUN"];
        let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.rsplit_once(']').filter(|_| first.contains('[')).map_or(rest, |it| it.1);
        let mut words =
            rest.split(|c: char| c.is_whitespace() || c == '(').filter(|it| !it.is_empty());
        let next = words.next().unwrap_or("");
        let is_path = first.ends_with(".py") || first.contains('/') && !first.contains(['.', ':']);
        let is_marker = MARKERS.iter().any(|marker| marker[1..].eq_ignore_ascii_case(next));
        let is_result = line.ends_with("%]")
            || RESULTS.contains(&next)
            || next.starts_with(|c: char| c.is_ascii_digit())
            || next == "-";
        let is_sentence = !is_marker && next.starts_with(char::is_lowercase) && words.count() > 1;
        if is_result || is_sentence {
            Self::Remark
        } else if names_a_test(first) || is_path && is_marker {
            if line.contains("SKIP") { Self::Waiver } else { Self::Run }
        } else if is_path && (next.is_empty() || next.starts_with('-')) {
            Self::Path
        } else if next.is_empty() {
            Self::Word
        } else {
            Self::Remark
        }
    }
}

/// Whether a text ends as pytest's output does: "3 tests collected in 0.01s".
fn ends_as_a_log(text: &str) -> bool {
    let last = body(text.trim_end().lines().next_back().unwrap_or(""));
    let time = last.rsplit_once(" in ").and_then(|(_, time)| time.split_once('s'));
    !names_a_test(last) && time.is_some_and(|(seconds, _)| seconds.trim().parse::<f64>().is_ok())
}

/// What a text file is, judged by its first lines: `None` if most of them do not name tests.
pub fn dialect_of(file_name: &str, text: &str) -> Option<Dialect> {
    const LINES: usize = 50;
    const BYTES: usize = 256 << 10;
    const WEIGHT_OF_A_REMARK: usize = 2;
    let mut template = Template::default();
    let head = text[..text.floor_char_boundary(BYTES)].lines();
    let lines =
        head.filter(|line| !matches!(template.next(line), Part::Code | Part::Stray)).map(body);
    let lines = lines.filter(|line| !line.is_empty() && !is_conflict_marker(line));
    let evidence: Vec<_> = lines.take(LINES).map(Evidence::of).collect();
    let count = |kind| evidence.iter().filter(|&&other| other == kind).count();
    let (tests, waivers) =
        (count(Evidence::Run) + count(Evidence::Waiver), count(Evidence::Waiver));
    let against = count(Evidence::Word) + WEIGHT_OF_A_REMARK * count(Evidence::Remark);
    let is_list = tests > 0 && tests + count(Evidence::Path) > against;
    if file_name == "waives.txt" && (tests > 0 || evidence.is_empty()) {
        Some(Dialect::Waivers)
    } else if !is_list || ends_as_a_log(text) {
        None
    } else if file_name.contains("waive") || waivers == evidence.len() {
        Some(Dialect::Waivers)
    } else {
        Some(Dialect::Qa)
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

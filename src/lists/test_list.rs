//! The line grammar that test lists and `waives.txt` share, read as upstream's parser reads it.

use memchr::{memchr, memchr2, memchr3, memrchr3};

use super::mako;
use crate::ci::Scope;
use crate::engine::hardware::GpuTypes;
use crate::plan::node_id::{self, MARKERS};
use crate::plan::{Entry, ListFile, Malformed, Marker, MarkerKind};
use crate::stamp::Owner;
use crate::text::{BOM, FileId, Span, is_conflict_marker, range_in};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Qa,
    /// An entry of a test-db file: Jenkins strips `ISOLATION` before the parser sees it.
    TestDb,
    Waivers,
}

#[derive(Debug, PartialEq)]
pub struct ParsedLine<'a> {
    pub scope: Option<&'a str>,
    pub name: &'a str,
    pub marker: Option<Marker>,
}

/// What is wrong with a line, and the cure.
pub type Flaw = (String, &'static str);

/// A line without its comment and its outer blanks.
pub fn body(line: &str) -> &str {
    up_to(line, memchr(b'#', line.as_bytes())).trim()
}

fn up_to(text: &str, end: Option<usize>) -> &str {
    &text[..end.unwrap_or(text.len())]
}

/// Parses one line; blank ones and comments give `None`.
pub fn parse(line: &str, dialect: Dialect) -> Result<Option<ParsedLine<'_>>, Flaw> {
    if is_conflict_marker(line) {
        return Err(("this is a marker of a merge conflict".into(), "resolve the conflict"));
    }
    if let Some(code) = mako::code_in(line) {
        if let Some(helper) = mako::helper(line) {
            return with_helper(&helper, dialect);
        }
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
    let split_at = |&(word, kind): &(&str, MarkerKind)| Some((text.split_once(word)?, kind));
    let (mut name, marker) = match text.contains(' ').then(|| MARKERS.iter().find_map(split_at)) {
        Some(Some(((name, rest), kind))) => {
            let argument = argument(kind, rest.trim_start(), line.contains('#'))?.map(Into::into);
            (name.trim_end(), Some(Marker { kind, argument, is_conditional: false }))
        }
        _ => (text, None),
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
    if dialect == Dialect::Waivers
        && marker.as_ref().is_none_or(|it| it.kind == MarkerKind::Timeout)
    {
        return Err((
            "without `SKIP` this line waives nothing".into(),
            "end it with ` SKIP (reason)`",
        ));
    }
    Ok(Some(ParsedLine { scope, name, marker }))
}

/// A helper writes its marker or nothing, so the line names its test either way.
fn with_helper<'a>(
    helper: &mako::Helper<'a>,
    dialect: Dialect,
) -> Result<Option<ParsedLine<'a>>, Flaw> {
    let mut rest = helper.after;
    while let Some(next) = mako::helper(rest) {
        rest = next.after;
    }
    if mako::code_in(rest).is_some() {
        return parse(rest, dialect);
    }
    let unmarked = if dialect == Dialect::Waivers { Dialect::Qa } else { dialect };
    let argument = Some(helper.arguments.into());
    let written = Marker { kind: helper.marker, argument, is_conditional: true };
    let line = parse(helper.before, unmarked)?;
    Ok(line.map(|line| ParsedLine { marker: line.marker.or(Some(written)), ..line }))
}

fn argument(marker: MarkerKind, rest: &str, has_comment: bool) -> Result<Option<&str>, Flaw> {
    let aborts =
        |problem: &str, cure| Err((format!("{problem}, which aborts the whole pytest run"), cure));
    let inside = match rest.strip_prefix('(').map(|open| open.split_once(')')) {
        None if rest.is_empty() && marker != MarkerKind::Timeout => return Ok(None),
        None if marker == MarkerKind::Xfail && rest.contains(')') => {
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
        MarkerKind::Timeout if !inside.bytes().all(|byte| byte.is_ascii_digit()) => {
            aborts("the timeout is not a whole number", "write only digits, for minutes")
        }
        _ => Ok(Some(inside)),
    }
}

/// Whether a word is a marker, in any letter case.
pub(super) fn resembles_a_marker(word: &str) -> bool {
    MARKERS.iter().any(|(marker, _)| marker.trim_start().eq_ignore_ascii_case(word))
}

fn check_name(name: &str) -> Result<(), Flaw> {
    let never =
        |problem: &str, cure| Err((format!("{problem}, so the line matches no test"), cure));
    // Free text is possible in an ID's brackets, and in the quotes of pytest arguments.
    let head = up_to(name, memchr3(b'[', b'"', b'\'', name.as_bytes()));
    let tail = memrchr3(b']', b'"', b'\'', name.as_bytes()).map_or("", |last| &name[last + 1..]);
    let after_first = head.split_once(' ').map_or("", |(_, rest)| rest);
    let parts = [after_first, tail].into_iter().filter(|part| !part.is_empty());
    let mut words = parts.flat_map(|part| part.split(' ')).filter(|word| !word.is_empty());
    let is_marker = |word: &str| word.split('(').next().is_some_and(resembles_a_marker);
    let (path, first) = (up_to(head, memchr2(b' ', b':', head.as_bytes())), words.clone().next());
    if name.contains('\t') {
        never("a tab is part of the name", "use single spaces")
    } else if !name.is_ascii() && name.contains(BOM) {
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
        .is_some_and(|(folder, _)| Scope::parse(folder, GpuTypes::BUILT_IN.iter()).is_known)
    {
        never("a platform needs `full:` before it", "write `full:PLATFORM/`")
    } else if path.contains(".py/") {
        never("a `/` stands after the file's name", "write `::` there")
    } else if !head.contains(".py::") && head.contains(".py:") {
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

/// The node ID of an entry that a build could have written.
pub(super) fn plain_name(entry: &str, dialect: Dialect) -> Option<&str> {
    let name = parse(entry, dialect).ok()??.name;
    let markers = entry.trim().strip_prefix(name)?;
    (is_plain(markers, dialect) && node_id::unfit(name).is_none()).then_some(name)
}

/// Whether what follows a name says no more than a spec can: a timeout, and isolation.
fn is_plain(markers: &str, dialect: Dialect) -> bool {
    markers.split([' ', ',', '(', ')']).all(|word| match word {
        "TIMEOUT" => true,
        "ISOLATION" => dialect == Dialect::TestDb,
        _ => word.bytes().all(|byte| byte.is_ascii_digit()),
    })
}

/// Each line of `text` that is not blank, with its number from 0, and its span apart from comment
/// and outer blanks.
pub fn spanned_lines(file: FileId, text: &str) -> impl Iterator<Item = (usize, &str, Span)> {
    let lines = text.lines().enumerate().filter(|(_, line)| !line.trim().is_empty());
    lines.map(move |(number, line)| {
        let shown = Some(body(line)).filter(|body| !body.is_empty()).unwrap_or(line);
        (number, line, Span::new(file, range_in(text, shown)))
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
            path: Default::default(),
            blocks: Vec::new(),
            contexts: Vec::new(),
            version: None,
            entries: Vec::new(),
            built: Vec::new(),
            malformed: Vec::new(),
            stage_table: None,
            is_checked: true,
        }
    }

    /// Adds the text of the line `number` to the last block. Returns its entry, if it has one.
    pub(super) fn add_line(
        &mut self,
        text: &str,
        number: usize,
        span: Span,
        dialect: Dialect,
    ) -> Option<&mut Entry> {
        let ParsedLine { scope, name, marker } = match parse(text, dialect) {
            Ok(line) => line?,
            Err(_) if dialect == Dialect::TestDb && mako::may_render_alone(text) => return None,
            Err(flaw) => {
                self.malformed.push(malformed(text.trim_start(), span, flaw));
                return None;
            }
        };
        let after_name = text.trim().strip_prefix(name);
        let after_any_scope = body(&text[range_in(text, name).end..]);
        let is_ignored = |rest: &str| rest.trim_start_matches([' ', ',']).starts_with("ISOLATION");
        Some(self.entries.push_mut(Entry {
            name: name.into(),
            scope: scope.map(Into::into),
            marker,
            is_isolated: after_any_scope.contains("ISOLATION"),
            has_plain_form: scope.is_none() && is_plain(after_any_scope, dialect),
            admits_a_waiver: after_name.is_some_and(|rest| {
                rest.is_empty() || rest.starts_with(" TIMEOUT ") || is_ignored(rest)
            }),
            stamp: None,
            span,
            line: number,
            block: self.blocks.len() - 1,
        }))
    }

    /// Moves the entries that `owner` has stamped to `built`.
    pub fn set_aside_lines_of(&mut self, owner: Owner) {
        self.built.extend(self.entries.extract_if(.., |entry| entry.owner() == Some(owner)));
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
                .map(|line| line.unwrap().marker.unwrap().argument)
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

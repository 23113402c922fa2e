//! Tells lists and waivers from other files, by their content.
//!
//! A file that a spec names gets the benefit of the doubt: it may be empty, or just begun.

use super::mako::{Template, TemplateLine};
use super::parts::Parts;
use super::test_list::{Dialect, body, resembles_a_marker};
use crate::text::{is_conflict_marker, without_bom};
use crate::value::{Key, Map, Node};
use crate::yaml::Sketch;

/// What a condition is made of.
pub const PARTS: [&str; 3] = ["ranges", "wildcards", "terms"];

/// What a text file is, judged by its first lines. If it is no list, the error has the number of
/// the first line that names no test.
pub fn of_text(file_name: &str, text: &str, is_named: bool) -> Result<Dialect, usize> {
    const LINES: usize = 50;
    const BYTES: usize = 256 << 10;
    const WEIGHT_OF_A_REMARK: usize = 2;
    if file_name.eq_ignore_ascii_case("waives.txt") {
        return Ok(Dialect::Waivers);
    }
    let mut template = Template::new(text);
    let head = (1..).zip(text[..text.floor_char_boundary(BYTES)].lines());
    let lines = head.filter(|(_, line)| match template.next(line) {
        TemplateLine::Text => true,
        TemplateLine::Computed => names_a_test(line),
        TemplateLine::Code | TemplateLine::Stray => false,
    });
    let judged = lines.filter_map(|(number, line)| Some((number, Evidence::in_line(line)?)));
    let evidence: Vec<_> = judged.take(LINES).collect();
    let count = |kind| evidence.iter().filter(|&&(_, other)| other == kind).count();
    let waivers = count(Evidence::Waiver);
    let tests = count(Evidence::Run) + waivers + usize::from(is_named);
    let against = count(Evidence::Word) + WEIGHT_OF_A_REMARK * count(Evidence::Remark);
    let is_list = tests > 0 && tests + count(Evidence::Path) > against;
    if !is_list || ends_as_a_log(text) {
        let mut strangers = evidence.iter().filter(|(_, it)| !it.is_a_test());
        Err(strangers.next().map_or(text.lines().count(), |&(number, _)| number))
    } else if file_name.contains("waive") && !is_named || waivers > 0 && waivers == evidence.len() {
        Ok(Dialect::Waivers)
    } else {
        Ok(Dialect::Qa)
    }
}

/// Whether a line starts with what can only be the name of a test.
pub fn names_a_test(line: &str) -> bool {
    let word = without_bom(line.split_whitespace().next().unwrap_or(""));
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
    fn is_a_test(self) -> bool {
        matches!(self, Self::Run | Self::Waiver)
    }

    /// `None` for a line that any file may have. Only a list has stamps, whatever was added to them.
    fn in_line(line: &str) -> Option<Self> {
        let parts = Parts::of(line, Dialect::Qa);
        let code = parts.stamped_id.unwrap_or(parts.code.trim_start());
        (!code.is_empty() && !is_conflict_marker(code)).then(|| match Self::of(code) {
            Self::Waiver if parts.owner.is_some() => Self::Run,
            evidence => evidence,
        })
    }

    fn of(line: &str) -> Self {
        const RESULTS: [&str; 6] = ["PASSED", "FAILED", "SKIPPED", "ERROR", "XPASS", "RERUN"];
        let (first, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let rest = rest.rsplit_once(']').filter(|_| first.contains('[')).map_or(rest, |it| it.1);
        let mut words =
            rest.split(|c: char| c.is_whitespace() || c == '(').filter(|it| !it.is_empty());
        let next = words.next().unwrap_or("");
        let is_path = first.ends_with(".py") || first.contains('/') && !first.contains(['.', ':']);
        let is_marker = resembles_a_marker(next);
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

/// Whether a document is a test-db file. `stem` is that of the file's name.
pub fn is_test_db(document: &Map, stem: &str, is_named: bool) -> bool {
    let has_version = document.get("version").is_some();
    let is_block = |block: &Map| {
        let has_map = block.get("condition").is_some_and(|node| node.value.as_map().is_some());
        let has_tests = block.get("tests").is_some();
        is_surely_a_block(block, has_version)
            || is_named && (has_map && has_tests || has_version && (has_map || has_tests))
    };
    let is_of_the_top = |(name, node): &(Key, Node)| match name.as_str() {
        "version" => node.value.as_str().is_some(),
        name => name == stem && node.value.as_list().map_or(node.value.is_null(), <[_]>::is_empty),
    };
    let blocks = contexts(document).flat_map(|(_, _, blocks)| blocks);
    blocks.filter_map(|block| block.value.as_map()).any(is_block)
        || is_named && document.iter().all(is_of_the_top)
}

/// The lists of blocks in a document, by the name of their context.
pub(super) fn contexts(document: &Map) -> impl Iterator<Item = (&Key, &Node, &[Node])> {
    let is_block = |node: &Node| {
        node.value
            .as_map()
            .is_some_and(|block| block.get("condition").is_some() || block.get("tests").is_some())
    };
    document.iter().filter_map(move |(name, node)| {
        Some((name, node, node.value.as_list().filter(|blocks| blocks.iter().any(is_block))?))
    })
}

/// Whether YAML that does not load was meant for a test-db file.
pub fn resembles_a_test_db(sketch: Sketch) -> bool {
    let names_one = |value: &str| names_a_test(value.trim_start_matches(['[', '"', '\'']));
    let has_condition = sketch.lines().any(|line| {
        line.key == Some("condition") && (line.value.is_empty() || line.value.starts_with('{'))
    });
    sketch.has("tests")
        && sketch.lines().any(|line| match line.key {
            Some("case") => names_one(line.value),
            Some(key) if PARTS.contains(&key) => has_condition,
            _ => has_condition && names_one(line.value),
        })
}

pub(super) fn is_a_test(node: &Node) -> bool {
    node.value.as_str().is_some_and(names_a_test)
}

/// Charts, dbt models and CI jobs have a `condition` or `tests` too, with other things in them.
fn is_surely_a_block(block: &Map, has_version: bool) -> bool {
    let has_parts = |node: &Node| {
        node.value.as_map().is_some_and(|map| PARTS.iter().any(|part| map.get(part).is_some()))
    };
    let (condition, tests) = (block.get("condition"), block.get("tests"));
    if condition.is_some_and(has_parts) {
        return has_version || tests.is_some();
    }
    tests.is_some_and(|tests| tests.one_or_many().iter().any(is_a_test))
        && (condition.is_some_and(|node| node.value.as_map().is_some() || node.value.is_null())
            || has_version && (block.len() == 1 || block.iter().any(|(_, node)| has_parts(node))))
}

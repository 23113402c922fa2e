//! pytest node IDs, and the text that a line of a test list can carry.

use super::lists::MarkerKind;

/// The markers as the list parser looks for them, in its order of priority.
pub const MARKERS: [(&str, MarkerKind); 4] = [
    (" XFAIL", MarkerKind::Xfail),
    (" SKIP", MarkerKind::Skip),
    (" UNSTABLE", MarkerKind::Unstable),
    (" TIMEOUT", MarkerKind::Timeout),
];

/// Lists are Mako templates, comments included, and these start code.
pub const TEMPLATE_CODE: [&str; 3] = ["${", "<%", "</%"];

/// What the lines of unit tests start with.
pub const UNIT_TESTS: &str = "unittest/";

/// The ID without its brackets.
pub fn function_of(node_id: &str) -> &str {
    node_id.split('[').next().unwrap_or(node_id)
}

/// What stands in the brackets, which is the case's own name.
pub fn brackets_of(node_id: &str) -> Option<&str> {
    node_id.split_once('[')?.1.strip_suffix(']')
}

/// The function, the classes and the file of an ID, the innermost first.
pub fn groups_of(node_id: &str) -> impl Iterator<Item = &str> {
    let function = node_id.split(['[', ' ']).next().unwrap_or(node_id);
    std::iter::once(function).chain(function.rmatch_indices("::").map(|(end, _)| &function[..end]))
}

/// The rest of an ID, if `group` is that ID or its function, class, file or folder.
pub fn after<'a>(group: &str, node_id: &'a str) -> Option<&'a str> {
    let rest = node_id.strip_prefix(group)?;
    let leads_inside =
        !group.contains('[') && ["::", "[", "/"].iter().any(|it| rest.starts_with(it));
    let has_arguments = group.starts_with(UNIT_TESTS) && rest.starts_with(' ');
    (rest.is_empty() || leads_inside || has_arguments).then_some(rest)
}

/// The Python file that an ID names, if its function is one of that file's own. The harness makes
/// the cases of unit tests and of `test_perf.py` from the lists.
pub fn module_of(node_id: &str) -> Option<&str> {
    let path = Some(path_of(node_id)).filter(|path| path.len() < node_id.len())?;
    let mut parts = path.as_bytes().split(|&byte| byte == b'/');
    let is_inside = !path.contains('[') && parts.all(|it| !matches!(it, b"" | b"." | b".."));
    (path.ends_with(".py") && is_inside && !is_made_from_lists(node_id)).then_some(path)
}

/// The file or the folder that an ID starts with.
pub fn path_of(node_id: &str) -> &str {
    // IDs are too short to repay the searchers of `str`.
    let end = node_id.as_bytes().windows(2).position(|pair| pair == b"::");
    &node_id[..end.unwrap_or(node_id.len())]
}

/// What a `unittest/` line hands to pytest before any options, if no shell would change that.
pub fn unit_test_of(line: &str) -> Option<&str> {
    let word = line.starts_with(UNIT_TESTS).then(|| line.split(' ').next())??;
    let is_whole = !word.contains('[') || word.ends_with(']');
    (is_whole && !word.contains(['"', '\'', '*', '\\']) && !word.contains("..")).then_some(word)
}

/// Whether the harness makes the test from the line that names it.
pub fn is_made_from_lists(node_id: &str) -> bool {
    node_id.starts_with(UNIT_TESTS) || node_id.starts_with("perf/test_perf.py")
}

/// Why no line can carry `text`, whether as part of a name or as a reason.
pub fn unfit_for_a_line(text: &str) -> Option<String> {
    // Each slip below takes some other character, and nearly no text has one.
    if text.bytes().all(|byte| byte.is_ascii_graphic() && !matches!(byte, b'#' | b'$' | b'%')) {
        return None;
    }
    let mut unusual = text.chars().filter(|c| !matches!(c, ' '..='~'));
    if let Some(character) = unusual.find(|c| c.is_control() || c.is_whitespace()) {
        return Some(format!("the character U+{:04X} would break the line", u32::from(character)));
    }
    if text.contains('#') {
        return Some("the list parser cuts a line at `#`".into());
    }
    if let Some(code) = TEMPLATE_CODE.iter().find(|code| text.contains(**code)) {
        return Some(format!("lists are Mako templates, where `{code}` starts code"));
    }
    (text.contains("  ") || text.trim() != text)
        .then(|| "upstream's hooks would squeeze its spaces".into())
}

/// Why `node_id` cannot stand in a list, or would never match there.
pub fn unfit(node_id: &str) -> Option<String> {
    if let Some(problem) = unfit_for_a_line(node_id) {
        return Some(problem);
    }
    if node_id.contains(' ') {
        let mut markers = MARKERS.into_iter().map(|(word, _)| word).chain([" ISOLATION"]);
        if let Some(marker) = markers.find(|marker| node_id.contains(marker)) {
            return Some(format!("the list parser takes `{}` for a marker", marker.trim()));
        }
        if node_id.contains(": ") {
            return Some("in a test-db file, `: ` would make the entry a map".into());
        }
    }
    if !node_id.is_ascii() || node_id.contains('\\') {
        return Some(
            "pytest escapes `\\` and all that is not ASCII, so no list would match".into(),
        );
    }
    let function = function_of(node_id);
    let is_case = function.split_once(".py::").is_some_and(|(file, name)| {
        file.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-./".contains(&byte))
            && name.split("::").all(crate::words::is_identifier)
    });
    let is_shaped = is_case && (function == node_id || node_id.ends_with(']'))
        || node_id.starts_with(UNIT_TESTS) && !node_id.ends_with(':');
    (!is_shaped).then(|| "it should look like `dir/test_file.py::test_name[id]`".into())
}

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

/// The ID without its brackets.
pub fn function_of(node_id: &str) -> &str {
    node_id.split('[').next().unwrap_or(node_id)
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
    let word = line.starts_with("unittest/").then(|| line.split(' ').next())??;
    let is_whole = !word.contains('[') || word.ends_with(']');
    (is_whole && !word.contains(['"', '\'', '*', '\\']) && !word.contains("..")).then_some(word)
}

/// Whether the harness makes the test from the line that names it.
pub fn is_made_from_lists(node_id: &str) -> bool {
    node_id.starts_with("unittest/") || node_id.starts_with("perf/test_perf.py")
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
        || node_id.starts_with("unittest/") && !node_id.ends_with(':');
    (!is_shaped).then(|| "it should look like `dir/test_file.py::test_name[id]`".into())
}

//! The protocol's URIs and positions. It counts columns in UTF-16 units; everything else uses bytes.

use std::ops::Range;
use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value as Json, json};

use crate::source::Source;
use crate::workspace::paths;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// A buffer that is no file gets a made-up folder, in which it is a project of its own.
pub fn path_of(uri: &str) -> PathBuf {
    let Some(path) = uri.strip_prefix("file://").and_then(|rest| Some(&rest[rest.find('/')?..]))
    else {
        return Path::new("/.unsaved")
            .join(utf8_percent_encode(uri, NON_ALPHANUMERIC).to_string())
            .join("buffer.tcc");
    };
    let path = percent_decode_str(path).decode_utf8_lossy();
    let path = Path::new(if cfg!(windows) { &path[1..] } else { &path });
    // The folder's links are followed, as a build does; the file keeps its own name.
    let resolved =
        path.parent().and_then(|folder| paths::resolve(folder).ok()).zip(path.file_name());
    resolved.map_or(path.to_owned(), |(folder, name)| folder.join(name))
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    format!("file:///{}", utf8_percent_encode(path.trim_start_matches('/'), ESCAPED))
}

/// The offset of a position. One past the end of its line or text is taken for that end.
pub fn offset(source: &Source, position: &Json) -> usize {
    let number = |key: &str| position[key].as_u64().unwrap_or(0).min(u64::from(u32::MAX)) as usize;
    let line = source.line_range(number("line"));
    let mut units = 0;
    let is_past = |&(_, character): &(usize, char)| {
        units += character.len_utf16();
        units > number("character")
    };
    source.text[line.clone()]
        .char_indices()
        .find(is_past)
        .map_or(line.end, |(at, _)| line.start + at)
}

pub fn offsets(source: &Source, range: &Json) -> Range<usize> {
    let start = offset(source, &range["start"]);
    start..offset(source, &range["end"]).max(start)
}

pub fn range(source: &Source, range: Range<usize>) -> Json {
    let position = |offset: usize| {
        let line = source.line_of(offset);
        let bounds = source.line_range(line);
        json!({ "line": line, "character": source.text[bounds.start..offset.min(bounds.end)].encode_utf16().count() })
    };
    json!({ "start": position(range.start), "end": position(range.end) })
}

/// A fenced block that no run of backticks in `text` can end.
pub fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}", text.trim_end())
}

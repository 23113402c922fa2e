//! The protocol's URIs and positions. It counts columns in UTF-16 units; everything else uses bytes.

use std::ops;
use std::path::{Path, PathBuf};

use gen_lsp_types::{Position, Range, Uri};
use url::{Url, form_urlencoded};

use crate::text::Source;
use crate::workspace::paths;

pub fn file_of(uri: &Uri) -> Option<PathBuf> {
    Url::parse(&uri.0).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// A buffer that is no file gets a made-up folder, in which it is a project of its own.
pub fn path_of(uri: &Uri) -> PathBuf {
    let Some(path) = file_of(uri) else {
        let folder: String = form_urlencoded::byte_serialize(uri.0.as_bytes()).collect();
        return Path::new("/.unsaved").join(folder).join("buffer.tcc");
    };
    // The folder's links are followed, as a build does; the file keeps its own name.
    let folder = path.parent().and_then(|folder| paths::resolve(folder).ok());
    folder.zip(path.file_name()).map(|(folder, name)| folder.join(name)).unwrap_or(path)
}

pub fn uri_of(path: &Path) -> Uri {
    Uri(Url::from_file_path(path).map_or_else(|()| path.display().to_string(), String::from))
}

/// The offset of a position. One past the end of its line or text is taken for that end.
pub fn offset(source: &Source, position: Position) -> usize {
    let line = source.line_range(position.line as usize);
    let mut units = 0;
    let is_past = |&(_, character): &(usize, char)| {
        units += character.len_utf16();
        units > position.character as usize
    };
    let past = source.text[line.clone()].char_indices().find(is_past);
    past.map_or(line.end, |(at, _)| line.start + at)
}

pub fn offsets(source: &Source, range: Range) -> ops::Range<usize> {
    let start = offset(source, range.start);
    start..offset(source, range.end).max(start)
}

pub fn range(source: &Source, offsets: ops::Range<usize>) -> Range {
    let position = |offset: usize| {
        let line = source.line_of(offset);
        let bounds = source.line_range(line);
        let units = source.utf16_units_in(bounds.start..offset.min(bounds.end));
        Position { line: line as u32, character: units as u32 }
    };
    Range { start: position(offsets.start), end: position(offsets.end) }
}

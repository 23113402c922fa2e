//! The format of a config that is being typed.

use super::hand_written::{self, Content};
use super::kubernetes;
use super::reader::Reader;
use super::registry;
use crate::plan::Format;
use crate::text::{FileId, Source};
use crate::yaml::Sketch;

/// The format that a check takes the file for, whether or not it parses.
pub fn format_of(source: &Source) -> Option<&'static Format> {
    let sketch = Sketch(&source.text);
    let is_meant = |reader: &&dyn Reader| (reader.signature().in_broken_text)(sketch);
    match hand_written::read(FileId::default(), source).content {
        // Only the texts in it are configs.
        _ if kubernetes::is_manifest(&source.text) => None,
        Content::Config(tests) => Some(tests.first()?.format),
        Content::Broken => registry::readers().find(is_meant).map(|it| it.format_in(sketch)),
        _ => None,
    }
}

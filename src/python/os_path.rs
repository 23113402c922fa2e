//! Paths, whether `os.path` or `pathlib` makes them.

use super::format::Pieces;
use super::interpreter::{Evaluated, Interpreter};
use super::value::{PathRoot, PyValue};
use crate::text::Span;

impl<'a> Interpreter<'a> {
    pub fn join_path(&mut self, parts: &[PyValue<'a>], span: Span) -> Evaluated<'a> {
        let mut path = Pieces::default();
        for &part in parts {
            let is_absolute = match part {
                PyValue::Str(text, _) => text.starts_with('/'),
                PyValue::Path(root, ..) => root != PathRoot::Unknown,
                _ => false,
            };
            if is_absolute {
                path = Pieces::default();
            } else if !path.is_empty() && !path.text.ends_with('/') {
                path.push_text(Some("/"));
            }
            path.push(part);
        }
        self.assemble(path, span)
    }
}

pub fn folder_of(path: PyValue<'_>, span: Span) -> PyValue<'_> {
    let PyValue::Path(root, rest, _) = path else { return PyValue::Unknown };
    rest.rsplit_once('/').map(|(folder, _)| PyValue::Path(root, folder, span)).into()
}

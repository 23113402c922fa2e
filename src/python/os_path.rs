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
            let is_empty = path.root.is_none() && path.text.is_empty();
            if is_absolute {
                path = Pieces::default();
            } else if !is_empty && !path.text.ends_with('/') {
                path.push_text(Some("/"));
            }
            path.push(part);
        }
        self.assemble(path, span)
    }

    pub fn folder_of(&mut self, path: PyValue<'a>, span: Span) -> Evaluated<'a> {
        Ok(match path {
            PyValue::Path(root, rest, _) => {
                rest.rsplit_once('/').map(|(folder, _)| PyValue::Path(root, folder, span)).into()
            }
            _ => PyValue::Unknown,
        })
    }

    /// `resolve_llm_model_path`: a relative path is under the root of the models.
    pub fn model_folder(&mut self, path: PyValue<'a>, span: Span) -> Evaluated<'a> {
        match path {
            PyValue::Str(..) => {
                self.join_path(&[PyValue::Path(PathRoot::Models, "", span), path], span)
            }
            other => Ok(other),
        }
    }
}

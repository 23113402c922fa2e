//! Paths, whether `os.path` or `pathlib` makes them.

use super::format::Pieces;
use super::interpreter::{Interpreter, Outcome};
use super::value::{Root, Value};
use crate::text::Span;

impl<'a> Interpreter<'a> {
    pub fn join_path(&mut self, parts: &[Value<'a>], span: Span) -> Outcome<'a> {
        let mut path = Pieces::default();
        for &part in parts {
            let is_absolute = match part {
                Value::Str(text, _) => text.starts_with('/'),
                Value::Path(root, ..) => root != Root::Unknown,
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

    pub fn folder_of(&mut self, path: Value<'a>, span: Span) -> Outcome<'a> {
        Ok(match path {
            Value::Path(root, rest, _) => {
                rest.rsplit_once('/').map(|(folder, _)| Value::Path(root, folder, span)).into()
            }
            _ => Value::Unknown,
        })
    }

    /// `resolve_llm_model_path`: a relative path is under the root of the models.
    pub fn model_folder(&mut self, path: Value<'a>, span: Span) -> Outcome<'a> {
        match path {
            Value::Str(..) => self.join_path(&[Value::Path(Root::Models, "", span), path], span),
            other => Ok(other),
        }
    }
}

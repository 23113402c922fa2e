//! What test modules call of pytest and of the harness.

use super::accuracy::EVALUATE;
use super::format::Pieces;
use super::generated::OPTIONS;
use super::interpreter::{Attempted, Evaluated, Interpreter, Stop};
use super::value::{
    Body, Keyword, PathRoot, PyArgs, PyFunction, PyMark, PyParam, PyValue, SequenceKind,
};
use crate::text::Span;

/// The attribute in which a class or a module has its marks.
pub const MARKS: &str = "pytestmark";

impl<'a> Interpreter<'a> {
    /// Calling a mark puts it on a function or a class, or else gives it arguments.
    pub fn apply_mark(
        &mut self,
        mark: &'a PyMark<'a>,
        arguments: PyArgs<'a>,
        span: Span,
    ) -> PyValue<'a> {
        match (&arguments.positional[..], &arguments.keywords[..]) {
            (&[target @ PyValue::Function(function)], [])
                if matches!(function.body, Body::Block(_)) =>
            {
                function.marks.borrow_mut().push(PyValue::Mark(mark));
                target
            }
            (&[target @ PyValue::Class(class)], []) => {
                let earlier = class.attributes.borrow().get(MARKS).copied();
                let mut marks = earlier.map_or_else(Vec::new, marks_in);
                marks.push(PyValue::Mark(mark));
                let marks = self.tuple(marks).unwrap_or(PyValue::Unknown);
                class.attributes.borrow_mut().insert(MARKS, marks);
                target
            }
            _ => self.mark(mark.name, mark.arguments.and(arguments), span),
        }
    }

    pub fn pytest_function(
        &mut self,
        name: &'a str,
        arguments: &PyArgs<'a>,
        span: Span,
    ) -> Attempted<'a> {
        let (given, models) =
            (&arguments.positional[..], PyValue::Path(PathRoot::Models, "", span));
        Ok(Some(match (name, given) {
            ("pytest.param", _) => {
                let marks = arguments.keyword("marks").map_or_else(|| self.tuple([]), Ok)?;
                let id = arguments.keyword("id").unwrap_or(PyValue::None);
                let param = PyParam { values: given.into(), marks, id, span };
                PyValue::Param(self.heap.params.alloc(param))
            }
            ("pytest.fixture", []) => {
                let options = self.fixture_options(arguments)?;
                self.partial(PyValue::External(name), options)
            }
            ("pytest.fixture", &[PyValue::Function(function)]) => {
                let fixture = Some((self.fixture_options(arguments)?, span));
                self.callable(PyFunction { fixture, ..function.clone() })
            }
            ("pytest.skip" | "pytest.importorskip" | "pytest.xfail", _) => {
                return self.skip_test(name, arguments, span);
            }
            ("pytest.fail", _) if self.trace.is_some() => return Err(Stop::Raised),
            (EVALUATE, _) => {
                self.evaluate_task(arguments, span);
                PyValue::Unknown
            }
            ("harness.llm_models_root", []) => models,
            // A relative path is under the root of the models.
            ("harness.resolve_llm_model_path", _) => match arguments.all().next() {
                Some(path @ PyValue::Str(..)) => self.join_path(&[models, path], span)?,
                other => other.into(),
            },
            ("harness.parametrize_with_ids", _) => self.parametrize_with_ids(arguments, span)?,
            (OPTIONS, _) => self.options_of_case(arguments)?,
            ("generated.skip_less_device", _) => {
                self.mark("skip_less_device", arguments.clone(), span)
            }
            ("generated.skip_outside_sm", &[_, _, PyValue::Str(name, _)]) => {
                self.mark(name, PyArgs::default(), span)
            }
            ("generated.if_registered", &[PyValue::Str(name, _), ref rest @ ..]) => {
                self.mark(name, PyArgs::of(rest), span)
            }
            _ => return Ok(None),
        }))
    }

    /// Unlike `parametrize`, `fixture` copies its values and IDs at once.
    fn fixture_options(&mut self, arguments: &PyArgs<'a>) -> Result<PyArgs<'a>, Stop> {
        let mut options = PyArgs { positional: Vec::new(), keywords: arguments.keywords.clone() };
        for Keyword { value, .. } in &mut options.keywords {
            if let PyValue::Sequence(_) | PyValue::Dict(_) = value {
                let items = self.items(*value)?;
                *value = self.sequence(SequenceKind::Tuple, items)?;
            }
        }
        Ok(options)
    }

    /// A `parametrize` whose IDs read `a=1-b=None`.
    fn parametrize_with_ids(&mut self, arguments: &PyArgs<'a>, span: Span) -> Evaluated<'a> {
        let names = self.argument_names(arguments.get(0, "argnames").into())?;
        let rows = self.items(arguments.get(1, "argvalues").into())?;
        let ids = names.zip(rows).map(|(names, rows)| {
            rows.into_iter().map(|row| self.named_values(&names, row, span)).collect()
        });
        let ids = self.sequence(SequenceKind::List, ids.transpose()?)?;
        let with_ids = PyArgs::named([("ids", ids)], span);
        Ok(self.mark("parametrize", arguments.and(with_ids), span))
    }

    fn named_values(&mut self, names: &[&str], row: PyValue<'a>, span: Span) -> Evaluated<'a> {
        let values = match row {
            PyValue::Param(param) => Some(param.values.clone()),
            PyValue::Sequence(_) => self.items(row)?,
            single => Some(vec![single]),
        };
        let Some(values) = values.filter(|it| it.len() == names.len()) else {
            return Ok(PyValue::Unknown);
        };
        let mut id = Pieces::default();
        for (position, (name, value)) in names.iter().zip(values).enumerate() {
            id.push_text(Some(&[if position == 0 { "" } else { "-" }, name, "="].concat()));
            id.push(self.string(value, span)?);
        }
        self.assemble(id, span)
    }

    /// Reads the names in the first argument of `parametrize`.
    pub fn argument_names(&mut self, names: PyValue<'a>) -> Result<Option<Vec<&'a str>>, Stop> {
        let Some(text) = names.as_str() else { return self.strings(names) };
        Ok(Some(text.split(',').map(str::trim).filter(|name| !name.is_empty()).collect()))
    }
}

/// Returns one mark, or a sequence of them, as a list. An item that is no mark stands for marks
/// that are not known.
pub fn marks_in(value: PyValue<'_>) -> Vec<PyValue<'_>> {
    match value {
        PyValue::Sequence(marks) if let Some(marks) = marks.known_items() => marks.clone(),
        single => vec![single],
    }
}

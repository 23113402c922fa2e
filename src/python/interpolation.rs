//! Texts with values in them: f-strings, `%` and `str.format`.

use ruff_python_ast::{
    self as ast, ConversionFlag, FStringPart, InterpolatedStringElement as Element,
};

use super::format::{self, Pieces};
use super::interpreter::{Evaluated, Interpreter, Stop, span_of};
use super::value::{Namespace, PyArgs, PyValue, SequenceKind};
use crate::text::Span;

impl<'a> Interpreter<'a> {
    /// `str(value)`.
    pub fn string(&mut self, value: PyValue<'a>, span: Span) -> Evaluated<'a> {
        match value {
            PyValue::Str(..) | PyValue::Path(..) => Ok(value),
            PyValue::Instance(instance) if instance.defines("__str__") => {
                let method = self.attribute(value, "__str__", span)?;
                self.call(method, PyArgs::default(), span)
            }
            _ => self.text(format::plain(value), span),
        }
    }

    pub fn interpolate(
        &mut self,
        text: &'a ast::ExprFString,
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        let (mut pieces, span) = (Pieces::default(), span_of(text, scope));
        for part in &text.value {
            match part {
                FStringPart::Literal(it) => pieces.push(literal(&it.value, span, scope)),
                FStringPart::FString(it) => self.fill(&it.elements, &mut pieces, span, scope)?,
            }
        }
        self.assemble(pieces, span)
    }

    fn fill(
        &mut self,
        elements: &'a [Element],
        pieces: &mut Pieces,
        span: Span,
        scope: &'a Namespace<'a>,
    ) -> Result<(), Stop> {
        for element in elements {
            let field = match element {
                Element::Literal(it) => {
                    pieces.push(literal(&it.value, span, scope));
                    continue;
                }
                Element::Interpolation(field) => field,
            };
            let value = self.evaluate(&field.expression, scope)?;
            let value = match field.conversion {
                _ if field.debug_text.is_some() => PyValue::Unknown,
                ConversionFlag::None if field.format_spec.is_some() => value,
                ConversionFlag::None | ConversionFlag::Str => self.string(value, span)?,
                ConversionFlag::Repr | ConversionFlag::Ascii => {
                    self.text(format::repr(value), span)?
                }
            };
            let mut spec = Pieces::default();
            if let Some(written) = &field.format_spec {
                self.descend(|this| this.fill(&written.elements, &mut spec, span, scope))?;
            }
            match spec.root {
                None => pieces.push_formatted(value, &spec.text),
                Some(_) => pieces.push_text(None),
            }
        }
        Ok(())
    }

    /// `template % values`, with `%s`, `%d` and `%r`.
    pub fn percent(&mut self, template: &str, values: PyValue<'a>, span: Span) -> Evaluated<'a> {
        let values = match values {
            PyValue::Sequence(tuple) if tuple.kind == SequenceKind::Tuple => self.items(values)?,
            PyValue::Sequence(_) | PyValue::Instance(_) => None,
            single => Some(vec![single]),
        };
        let fill = |values: Vec<PyValue>| {
            let (mut parts, mut values) = (template.split('%'), values.into_iter());
            let mut text = Pieces::default();
            text.push_text(parts.next());
            for part in parts {
                match (part.split_at_checked(1)?, values.next()?) {
                    (("s", _), value) | (("d", _), value @ PyValue::Int(_)) => text.push(value),
                    (("r", _), value) => text.push_text(format::repr(value).as_deref()),
                    _ => return None,
                }
                text.push_text(part.get(1..));
            }
            Some(text)
        };
        values.and_then(fill).map_or(Ok(PyValue::Unknown), |text| self.assemble(text, span))
    }

    /// `template.format(...)`, with fields that are empty, a number or a name.
    pub fn braces(&mut self, template: &str, arguments: &PyArgs<'a>, span: Span) -> Evaluated<'a> {
        let fill = || {
            let mut parts = Some(template).filter(|it| !it.contains("}}"))?.split('{');
            let mut text = Pieces::default();
            text.push_text(parts.next());
            for (position, part) in parts.enumerate() {
                let (field, rest) = part.split_once('}')?;
                let (name, spec) = field.split_once(':').unwrap_or((field, ""));
                let position = if name.is_empty() { Some(position) } else { name.parse().ok() };
                text.push_formatted(arguments.get(position.unwrap_or(usize::MAX), name)?, spec);
                text.push_text(Some(rest));
            }
            Some(text)
        };
        fill().map_or(Ok(PyValue::Unknown), |text| self.assemble(text, span))
    }
}

/// Returns a string literal, unless the parser may have misread it: that leaves a CRLF which Python
/// would make a LF, and replaces half a surrogate pair.
pub fn literal<'a>(text: &'a str, span: Span, scope: &Namespace) -> PyValue<'a> {
    let has_raw_return =
        text.contains('\r') && scope.module.source.text[span.range()].contains('\r');
    let is_misread = has_raw_return || text.contains(char::REPLACEMENT_CHARACTER);
    if is_misread { PyValue::Unknown } else { PyValue::Str(text, span) }
}

//! Dataclasses and named tuples, which make their fields from annotations.

use indexmap::IndexMap;
use ruff_python_ast::{self as ast, Expr, Stmt};
use rustc_hash::FxHashSet;

use super::interpreter::{Evaluated, Interpreter, Stop};
use super::value::{Class, Fields, Flavour, Namespace, PyArgs, PyValue};
use crate::text::Span;

impl<'a> Interpreter<'a> {
    /// `collections.namedtuple`.
    pub fn named_tuple(&mut self, arguments: &PyArgs<'a>, span: Span) -> Evaluated<'a> {
        let (&[PyValue::Str(name, _), fields], []) =
            (&arguments.positional[..], &arguments.keywords[..])
        else {
            return Ok(PyValue::Unknown);
        };
        let annotated = match fields.as_str() {
            Some(names) => Some(names.split([',', ' ']).filter(|it| !it.is_empty()).collect()),
            None => self.strings(fields)?,
        };
        let class = annotated.map(|annotated| Class {
            name,
            span,
            ancestors: Vec::new(),
            attributes: Default::default(),
            annotated: Some(annotated),
            fields: Fields::InOrder.into(),
            flavour: Flavour::NamedTuple.into(),
            is_forgotten: false.into(),
        });
        Ok(class.map(|class| PyValue::Class(self.heap.classes.alloc(class))).into())
    }

    /// Returns the fields of a new record, or `None` if the arguments do not fit.
    pub fn fields_of(
        &mut self,
        class: &'a Class<'a>,
        arguments: &PyArgs<'a>,
        span: Span,
    ) -> Result<Option<Vec<(&'a str, PyValue<'a>)>>, Stop> {
        let records = class.lineage().rev().filter(|it| it.fields.get() != Fields::None);
        // Each field has the default that it had in the last class to annotate it.
        let mut defaults = IndexMap::new();
        for record in records.clone() {
            let Some(names) = &record.annotated else { return Ok(None) };
            defaults.extend(names.iter().map(|&name| (name, record.find(name))));
        }
        self.charge(defaults.len())?;
        let is_special = |default: &Option<_>| match default {
            Some(PyValue::Partial(field)) => hides_order(&field.arguments),
            _ => false,
        };
        let is_in_order = records.clone().all(|it| it.fields.get() == Fields::InOrder)
            && !defaults.values().any(is_special);
        let fits = arguments.positional.len() <= if is_in_order { defaults.len() } else { 0 }
            && arguments.keywords.iter().all(|it| defaults.contains_key(it.name));
        let mut fields = Vec::with_capacity(defaults.len());
        for (position, (name, default)) in defaults.into_iter().enumerate().filter(|_| fits) {
            let value = match (arguments.get(position, name), default) {
                // A property may stand for the field.
                _ if matches!(class.find(name), Some(PyValue::Function(_))) => return Ok(None),
                (Some(given), _) => given,
                (None, Some(PyValue::Partial(field))) => {
                    match ["default", "default_factory"].map(|key| field.arguments.keyword(key)) {
                        [_, Some(factory)] => self.call(factory, PyArgs::default(), span)?,
                        [default, None] => default.into(),
                    }
                }
                (None, Some(default)) => default,
                (None, None) => return Ok(None),
            };
            fields.push((name, value));
        }
        Ok(fits.then_some(fields))
    }

    /// `dataclasses.replace`.
    pub fn replaced(&mut self, arguments: &PyArgs<'a>, span: Span) -> Evaluated<'a> {
        match arguments.positional[..] {
            [PyValue::Instance(old)]
                if let Some(class) = old.class
                    && !old.is_forgotten.get() =>
            {
                let changes = PyArgs { positional: Vec::new(), ..arguments.clone() };
                let fields = PyArgs::named(old.fields.borrow().clone(), span);
                self.instantiate(class, fields.and(changes), span)
            }
            _ => Ok(self.call_unknown(PyValue::Unknown, arguments)),
        }
    }
}

/// Whether these arguments of `dataclass` or `field` change which fields are given by position.
fn hides_order(arguments: &PyArgs) -> bool {
    ["kw_only", "init"].iter().any(|name| arguments.keyword(name).is_some())
}

pub fn make_dataclass(class: &Class, options: &PyArgs) {
    class.flavour.set(Flavour::Dataclass);
    class.fields.set(if hides_order(options) { Fields::ByKeyword } else { Fields::InOrder });
    class.is_forgotten.update(|it| it || options.keyword("init").is_some());
}

/// Returns the names that a record with this body has as its fields, if those are plain to see.
pub fn fields_in<'a>(
    body: &'a [Stmt],
    ancestors: &[&Class],
    scope: &'a Namespace<'a>,
) -> Option<Vec<&'a str>> {
    let inherited: FxHashSet<_> =
        ancestors.iter().flat_map(|it| it.annotated.iter().flatten()).collect();
    let mut names = Vec::new();
    for statement in body {
        match statement {
            Stmt::AnnAssign(field) => {
                let name = field.target.as_name_expr()?.id.as_str();
                match kind_of(&field.annotation, scope) {
                    "ClassVar" if !inherited.contains(&name) => {}
                    "ClassVar" | "InitVar" | "KW_ONLY" => return None,
                    _ => names.push(name),
                }
            }
            Stmt::If(_) | Stmt::Try(_) | Stmt::With(_) => return None,
            _ => {}
        }
    }
    Some(names)
}

/// Returns the name of an annotation's type, such as `ClassVar` for `typing.ClassVar[int]`.
fn kind_of<'a>(annotation: &'a Expr, scope: &'a Namespace<'a>) -> &'a str {
    let written = match ast::helpers::map_subscript(annotation) {
        Expr::Name(name) => name.id.as_str(),
        Expr::Attribute(access) => return &access.attr,
        Expr::StringLiteral(text) => text.value.to_str().split('[').next().unwrap_or_default(),
        _ => "",
    };
    let dotted = match scope.lookup(written).map(PyValue::settled) {
        Some(PyValue::External(name)) => name,
        _ => written,
    };
    dotted.rsplit('.').next().unwrap_or_default()
}

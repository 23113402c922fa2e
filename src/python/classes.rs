//! Classes, with dataclasses, named tuples and enums, and their instances.

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::forget::Footprint;
use super::interpreter::{Evaluated, Interpreter, Stop, span_of};
use super::operators;
use super::value::{Class, Fields, Flavour, Names, Namespace, PyArgs, PyValue};
use crate::limits;
use crate::text::Span;

/// The bases from libraries that bring no tests, marks or magic.
const PLAIN_BASES: [&str; 2] = ["builtins.object", "abc.ABC"];

/// With one of these methods, a class can give its instances any type or any attribute.
const MAGIC: [&str; 5] = ["__new__", "__getattr__", "__getattribute__", "__setattr__", "__name__"];

impl<'a> Interpreter<'a> {
    pub fn define_class(
        &mut self,
        definition: &'a ast::StmtClassDef,
        scope: &'a Namespace<'a>,
    ) -> Result<(), Stop> {
        let (mut ancestors, mut flavour) = (Vec::<&Class>::new(), Flavour::Plain);
        let mut is_known = definition.keywords().is_empty();
        for keyword in definition.keywords() {
            self.pass_over(&Footprint::of_expression(&keyword.value), scope);
        }
        for base in definition.bases() {
            match self.evaluate(base, scope)? {
                PyValue::Class(base)
                    if ancestors.len() + base.ancestors.len() < limits::NESTING =>
                {
                    // An ancestor that two bases share comes after both.
                    ancestors.retain(|&it| !base.lineage().any(|other| std::ptr::eq(it, other)));
                    ancestors.extend(base.lineage());
                    flavour = if flavour == Flavour::Plain { base.flavour.get() } else { flavour };
                    if base.find("__init_subclass__").is_some() {
                        self.forget(base.lineage().map(PyValue::Class));
                    }
                }
                PyValue::External("enum.Enum") => flavour = Flavour::Enum,
                PyValue::External("typing.NamedTuple") => flavour = Flavour::NamedTuple,
                PyValue::External(name) if PLAIN_BASES.contains(&name) => {}
                _ => is_known = false,
            }
        }
        let body = self.scope(scope, Names::default(), true);
        self.definitions(&definition.body, body);
        let fields = if flavour == Flavour::NamedTuple { Fields::InOrder } else { Fields::None };
        let class = &*self.heap.classes.alloc(Class {
            name: &definition.name,
            span: span_of(&definition.name, scope),
            ancestors,
            attributes: body.names.take().into(),
            annotated: definition.body.iter().filter_map(annotated_name).collect(),
            fields: fields.into(),
            flavour: flavour.into(),
            is_forgotten: (!is_known).into(),
        });
        if flavour == Flavour::Enum {
            self.make_members(class);
        }
        let decorated = self.decorated(PyValue::Class(class), &definition.decorator_list, scope);
        scope.set(&definition.name, decorated);
        Ok(())
    }

    fn make_members(&mut self, class: &'a Class<'a>) {
        let mut values = rustc_hash::FxHashSet::default();
        for (&name, value) in class.attributes.borrow_mut().iter_mut() {
            if name.starts_with('_') || matches!(value, PyValue::Function(_)) {
                continue;
            }
            // A second member of the same value is only another name for the first.
            if operators::key(*value).is_some_and(|key| !values.insert(key)) {
                class.is_forgotten.set(true);
            }
            let fields = [("name", PyValue::Str(name, class.span)), ("value", *value)];
            *value = PyValue::Instance(self.instance(Some(class), fields, class.span));
        }
    }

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
            annotated,
            fields: Fields::InOrder.into(),
            flavour: Flavour::NamedTuple.into(),
            is_forgotten: false.into(),
        });
        Ok(class.map(|class| PyValue::Class(self.heap.classes.alloc(class))).into())
    }

    pub fn instantiate(
        &mut self,
        class: &'a Class<'a>,
        arguments: PyArgs<'a>,
        span: Span,
    ) -> Evaluated<'a> {
        let is_plain = class.is_known() && MAGIC.iter().all(|name| class.find(name).is_none());
        let (fields, initializer) = match (class.flavour.get(), class.find("__init__")) {
            _ if !is_plain => (None, None),
            (Flavour::Plain | Flavour::Dataclass, Some(own)) => {
                (Some(Vec::new()), Some((own, arguments.clone())))
            }
            (Flavour::Plain, None) => (Some(Vec::new()), None),
            (Flavour::Dataclass | Flavour::NamedTuple, _) => {
                let after = class.find("__post_init__").map(|own| (own, PyArgs::default()));
                (self.fields_of(class, &arguments, span)?, after)
            }
            (Flavour::Enum, _) => (None, None),
        };
        let Some(fields) = fields else {
            return Ok(self.call_unknown(PyValue::Unknown, &arguments));
        };
        let instance = PyValue::Instance(self.instance(Some(class), fields, span));
        if let Some((initializer, arguments)) = initializer {
            self.call(initializer, PyArgs::of([instance]).and(arguments), span)?;
        }
        Ok(instance)
    }

    /// Returns the fields of a new record, or `None` if the arguments do not fit.
    fn fields_of(
        &mut self,
        class: &'a Class<'a>,
        arguments: &PyArgs<'a>,
        span: Span,
    ) -> Result<Option<Vec<(&'a str, PyValue<'a>)>>, Stop> {
        let records = class.lineage().rev().filter(|it| it.fields.get() != Fields::None);
        let names: indexmap::IndexSet<_> = records.clone().flat_map(|it| &it.annotated).collect();
        self.charge(names.len())?;
        let is_special = |name: &&&str| match class.find(name) {
            Some(PyValue::Partial(field)) => hides_order(&field.arguments),
            // As in `_: KW_ONLY`.
            _ => **name == "_",
        };
        let is_in_order = records.clone().all(|it| it.fields.get() == Fields::InOrder)
            && !names.iter().any(is_special);
        let fits = arguments.positional.len() <= if is_in_order { names.len() } else { 0 }
            && arguments.keywords.iter().all(|(name, _)| names.contains(name));
        let mut fields = Vec::with_capacity(names.len());
        for (position, &name) in names.into_iter().enumerate().filter(|_| fits) {
            let value = match (arguments.get(position, name), class.find(name)) {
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
        let [PyValue::Instance(old)] = arguments.positional[..] else {
            return Ok(PyValue::Unknown);
        };
        let Some(class) = old.class.filter(|_| !old.is_forgotten.get()) else {
            return Ok(PyValue::Unknown);
        };
        let mut keywords = Vec::from_iter(old.fields.borrow().clone());
        keywords.extend(&arguments.keywords);
        self.instantiate(class, PyArgs::named(keywords), span)
    }
}

/// Whether these arguments of `dataclass` or `field` change which fields are given by position.
pub fn hides_order(arguments: &PyArgs) -> bool {
    ["kw_only", "init"].iter().any(|name| arguments.keyword(name).is_some())
}

fn annotated_name(statement: &Stmt) -> Option<&str> {
    let field = statement.as_ann_assign_stmt()?;
    match ast::helpers::map_subscript(&field.annotation) {
        Expr::Name(annotation) if annotation.id == "ClassVar" => None,
        _ => Some(&field.target.as_name_expr()?.id),
    }
}

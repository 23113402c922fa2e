//! Classes, with enums, and their instances.

use itertools::Itertools;
use ruff_python_ast::{self as ast, Stmt};

use super::footprint::Footprint;
use super::interpreter::{Evaluated, Interpreter, Stop, span_of};
use super::operators;
use super::records::fields_in;
use super::value::{Class, Fields, Flavour, Initializer, Names, Namespace, PyArgs, PyValue};
use crate::limits;
use crate::text::Span;

/// The bases from libraries that bring no tests, marks or magic.
const PLAIN_BASES: [&str; 2] = ["builtins.object", "abc.ABC"];

/// The special names that the interpreter follows, or that it never asks an instance for. With any
/// other, a class's instances are unknown.
const PLAIN_SPECIALS: [&str; 10] = [
    "__doc__",
    "__eq__",
    "__hash__",
    "__init__",
    "__lt__",
    "__post_init__",
    "__repr__",
    "__slots__",
    "__str__",
    "__test__",
];

impl<'a> Interpreter<'a> {
    pub fn define_class(
        &mut self,
        definition: &'a ast::StmtClassDef,
        scope: &'a Namespace<'a>,
    ) -> Result<(), Stop> {
        let (mut ancestors, mut flavour, mut fields) = (Vec::new(), Flavour::Plain, Fields::None);
        let mut is_known = definition.keywords().is_empty();
        for keyword in definition.keywords() {
            self.pass_over(&Footprint::of_expression(&keyword.value), scope);
        }
        for base in definition.bases() {
            match self.evaluate(base, scope)? {
                PyValue::Class(base)
                    if ancestors.len() + base.ancestors.len() < limits::NESTING =>
                {
                    is_known &= inherit(&mut ancestors, base);
                    flavour = if flavour == Flavour::Plain { base.flavour.get() } else { flavour };
                    if base.find("__init_subclass__").is_some() {
                        self.forget(base.lineage().map(PyValue::Class));
                    }
                }
                PyValue::External("enum.Enum") => flavour = Flavour::Enum,
                PyValue::External("typing.NamedTuple") => {
                    (flavour, fields) = (Flavour::NamedTuple, Fields::InOrder);
                }
                PyValue::External(name) if PLAIN_BASES.contains(&name) => {}
                _ => is_known = false,
            }
        }
        let body = self.scope(scope, Names::default(), true);
        self.definitions(&definition.body, body);
        let class = &*self.heap.classes.alloc(Class {
            name: &definition.name,
            span: span_of(&definition.name, scope),
            annotated: fields_in(&definition.body, &ancestors, scope),
            ancestors,
            attributes: body.names.take().into(),
            fields: fields.into(),
            flavour: flavour.into(),
            is_forgotten: (!is_known || body.is_forgotten.get()).into(),
        });
        if flavour == Flavour::Enum {
            self.make_members(class, &definition.body);
        }
        let decorated = self.decorated(PyValue::Class(class), &definition.decorator_list, scope);
        scope.set(&definition.name, decorated);
        Ok(())
    }

    fn make_members(&mut self, class: &'a Class<'a>, body: &[Stmt]) {
        let is_custom = |name: &str| {
            name.starts_with('_') && !["__doc__", "__repr__", "__str__"].contains(&name)
                || ["name", "value"].contains(&name)
        };
        let (is_plain, mut keys) = (!has_attribute(class, is_custom), Vec::new());
        for (&name, value) in class.attributes.borrow_mut().iter_mut() {
            if name.starts_with('_') || matches!(value, PyValue::Function(_)) {
                continue;
            }
            keys.push(operators::key(*value));
            let fields = [("name", PyValue::Str(name, class.span)), ("value", *value)];
            *value = PyValue::Instance(self.instance(Some(class), fields, class.span));
        }
        // A second member of the same value is only another name for the first.
        let are_distinct = keys.iter().all(Option::is_some) && keys.iter().all_unique()
            || body.iter().filter(|it| assigns_auto(it)).count() == keys.len();
        class.is_forgotten.update(|it| it || !is_plain || !are_distinct);
    }

    pub fn instantiate(
        &mut self,
        class: &'a Class<'a>,
        arguments: PyArgs<'a>,
        span: Span,
    ) -> Evaluated<'a> {
        if let Some(task) = self.task(class, &arguments, span) {
            return Ok(task);
        }
        if class.flavour.get() == Flavour::Enum {
            self.forget_contents([PyValue::Class(class)]);
            return Ok(self.call_unknown(PyValue::Unknown, &arguments));
        }
        self.charge(class.lineage().map(|it| it.attributes.borrow().len()).sum::<usize>() / 16)?;
        let is_special = |name: &str| name.starts_with("__") && !PLAIN_SPECIALS.contains(&name);
        let (fields, initializer) = match class.initializer() {
            _ if !class.is_known() || has_attribute(class, is_special) => (None, None),
            None => (Some(Vec::new()), None),
            Some(Initializer::Written(own)) => (Some(Vec::new()), Some((own, arguments.clone()))),
            Some(Initializer::OfRecord) => {
                let after = class.find("__post_init__").map(|own| (own, PyArgs::default()));
                (self.fields_of(class, &arguments, span)?, after)
            }
        };
        let Some(fields) = fields else {
            return Ok(self.call_unknown(PyValue::Class(class), &arguments));
        };
        let instance = PyValue::Instance(self.instance(Some(class), fields, span));
        if let Some((initializer, arguments)) = initializer {
            self.call(initializer, PyArgs::of([instance]).and(arguments), span)?;
        }
        Ok(instance)
    }
}

/// Adds a base and its ancestors. Those that an earlier base has too come after both. Returns whether
/// that is surely Python's order, which it is if they were the last so far.
fn inherit<'a>(ancestors: &mut Vec<&'a Class<'a>>, base: &'a Class<'a>) -> bool {
    let is_own = |&it: &&Class<'a>| !base.lineage().any(|other| std::ptr::eq(it, other));
    let is_sure = ancestors.is_sorted_by_key(|it| !is_own(it));
    ancestors.retain(is_own);
    ancestors.extend(base.lineage());
    is_sure
}

fn has_attribute<'a>(class: &'a Class<'a>, is_wanted: impl Fn(&str) -> bool) -> bool {
    class.lineage().any(|it| it.attributes.borrow().keys().any(|name| is_wanted(name)))
}

/// Whether a statement is such as `A = enum.auto()`.
fn assigns_auto(statement: &Stmt) -> bool {
    let call = statement.as_assign_stmt().and_then(|it| it.value.as_call_expr());
    let callee = call.and_then(|it| ast::name::UnqualifiedName::from_expr(&it.func));
    callee.is_some_and(|name| name.segments().last() == Some(&"auto"))
}

//! What a value can be assigned to.

use ruff_python_ast::{self as ast, Expr};

use super::footprint::Footprint;
use super::interpreter::{Evaluated, Interpreter, Stop, span_of};
use super::trace::is_config_map;
use super::value::{Fields, Namespace, PyArgs, PyValue};
use crate::engine::hardware::NamedMark;
use crate::text::Span;

impl<'a> Interpreter<'a> {
    pub fn assign(
        &mut self,
        target: &'a Expr,
        value: PyValue<'a>,
        scope: &'a Namespace<'a>,
    ) -> Result<(), Stop> {
        match target {
            Expr::Name(name) => self.bind(name, value, scope),
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let is_plain = !elts.iter().any(Expr::is_starred_expr);
                let items = self.items(value)?.filter(|it| is_plain && it.len() == elts.len());
                self.forget_contents(items.is_none().then_some(value));
                for (position, target) in elts.iter().enumerate() {
                    let item = items.as_ref().map(|items| items[position]);
                    self.descend(|this| this.assign(target, item.into(), scope))?;
                }
            }
            Expr::Attribute(access) => {
                let owner = self.receiver(&access.value, scope)?;
                self.set_attribute(owner, &access.attr, value, span_of(&access.attr, scope));
            }
            Expr::Subscript(access) => {
                match (self.evaluate(&access.value, scope)?, self.evaluate(&access.slice, scope)?) {
                    (PyValue::Dict(dict), key) => self.update(dict, Some(vec![(key, value)]))?,
                    (other, _) => self.forget([other, value]),
                }
            }
            _ => self.pass_over(&Footprint::of_expression(target), scope),
        }
        Ok(())
    }

    /// Evaluates what stands before the last dot of a target.
    fn receiver(&mut self, written: &'a Expr, scope: &'a Namespace<'a>) -> Evaluated<'a> {
        let Expr::Attribute(access) = written else { return self.evaluate(written, scope) };
        let owner = self.descend(|this| this.receiver(&access.value, scope))?;
        if let PyValue::Config(config) = owner {
            self.open_section(config, &access.attr, span_of(&access.attr, scope))?;
        }
        self.attribute(owner, &access.attr, span_of(written, scope))
    }

    /// `span` is the place of the name.
    pub fn set_attribute(
        &mut self,
        owner: PyValue<'a>,
        name: &'a str,
        value: PyValue<'a>,
        span: Span,
    ) {
        match owner {
            PyValue::Config(config) => self.put(config, PyValue::Str(name, span), value),
            PyValue::Instance(it) => {
                let is_new = !it.fields.borrow().contains_key(name);
                self.store(&it.fields, name, value);
                // A property or a descriptor may take the value.
                let of_class = it.class.and_then(|class| class.find(name)).filter(|_| is_new);
                if matches!(of_class, Some(PyValue::Function(_) | PyValue::Unknown)) {
                    self.forget([owner]);
                }
            }
            PyValue::Class(it) => {
                self.store(&it.attributes, name, value);
                // A record's initializer keeps the default that it was made with.
                if it.fields.get() != Fields::None
                    && it.annotated.iter().flatten().any(|&it| it == name)
                {
                    self.forget([owner]);
                }
            }
            PyValue::Module(it) => self.store(&it.names, name, value),
            PyValue::Function(it) => {
                self.raise(&it.is_veiled);
                self.forget([value]);
            }
            _ => self.forget([value]),
        }
    }

    /// The harness's marks and its config map are known by the names that they are given.
    fn bind(&mut self, target: &'a ast::ExprName, value: PyValue<'a>, scope: &'a Namespace<'a>) {
        let (name, span) = (target.id.as_str(), span_of(target, scope));
        let value = match value {
            PyValue::Mark(_) | PyValue::Unknown if NamedMark::named(name).is_some() => {
                self.mark(name, PyArgs::default(), span)
            }
            PyValue::Dict(dict) if is_config_map(name) => {
                dict.is_config_map.set(true);
                self.config_maps.push((dict, span));
                value
            }
            _ => value,
        };
        scope.set(name, value);
    }
}

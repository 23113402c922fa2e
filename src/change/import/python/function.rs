//! A test function: where its cases are written, and what its body does with them.

use std::collections::BTreeSet;
use std::ops::Range;

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::module::{Nodes, assigned, functions_in, is_name, range_of, text_of};
use super::surroundings::EditedModule;
use super::uses::Uses;

pub struct FunctionCode<'m> {
    module: &'m EditedModule<'m>,
    definition: &'m ast::StmtFunctionDef,
}

/// A `parametrize` decorator of one argument.
pub struct Parametrize<'m> {
    pub argument: &'m str,
    pub decorator: Range<usize>,
    call: &'m ast::ExprCall,
    /// What gives its cases: in the decorator, or in a constant that nothing else reads.
    values: &'m Expr,
}

impl<'m> FunctionCode<'m> {
    /// A function at the top of a module. A later one of a name replaces an earlier.
    pub fn named(module: &'m EditedModule<'m>, name: &str) -> Option<Self> {
        let definition = functions_in(module.code.body()).rfind(|it| it.name.as_str() == name)?;
        Some(Self { module, definition })
    }

    /// Returns the function's `parametrize` decorators, from the top.
    pub fn axes(&self) -> Vec<Parametrize<'m>> {
        let axis = |decorator: &'m ast::Decorator| {
            let call = decorator.expression.as_call_expr()?;
            let is_direct = call.arguments.find_argument_value("indirect", 2).is_none();
            call.func.as_attribute_expr().filter(|it| &it.attr == "parametrize" && is_direct)?;
            let values = call.arguments.find_argument_value("argvalues", 1)?;
            Some(Parametrize {
                argument: text_of(call.arguments.find_argument_value("argnames", 0)?)?,
                decorator: range_of(decorator),
                call,
                values: self.private_constant(values).unwrap_or(values),
            })
        };
        self.definition.decorator_list.iter().filter_map(axis).collect()
    }

    /// The value of a name that the module sets once, and that is read only here.
    fn private_constant(&self, name: &Expr) -> Option<&'m Expr> {
        let (name, body) = (name.as_name_expr()?.id.as_str(), self.module.code.body());
        let mentions = Nodes::of(body).names().filter(|other| *other == name).count();
        let value = body.iter().find_map(|statement| assigned(statement, name));
        value.filter(|_| mentions == 2 && !self.module.taken.contains(name))
    }

    /// What is done with the object of the case. The error says why that cannot be known.
    pub fn uses(&self, argument: &str) -> Result<Uses, String> {
        let (name, body) = (self.definition.name.as_str(), self.module.code.body());
        if self.module.taken.contains(name) || Nodes::of(body).names().any(|it| it == name) {
            return Err("other code calls its function, with cases of its own".into());
        }
        Uses::of(argument, self.definition, self.module)
    }

    /// Whether each case, as text, is just this field.
    pub fn prints_cases_as(&self, axis: &Parametrize, field: &str) -> bool {
        let made: BTreeSet<&str> = Nodes::within(axis.values).names().collect();
        let classes = self.module.code.body().iter().filter_map(Stmt::as_class_def_stmt);
        let classes: Vec<_> = classes.filter(|class| made.contains(class.name.as_str())).collect();
        let gives_field = |method: &ast::StmtFunctionDef| match &method.body[..] {
            [Stmt::Return(result)] | [Stmt::Expr(_), Stmt::Return(result)] => {
                let access = result.value.as_ref().and_then(|it| it.as_attribute_expr());
                access.is_some_and(|it| is_name(&it.value, "self") && &it.attr == field)
            }
            _ => false,
        };
        let prints_field = |class: &&ast::StmtClassDef| {
            let method =
                |name: &str| functions_in(&class.body).rfind(|method| &method.name == name);
            class.bases().is_empty()
                && method("__format__").is_none()
                && method("__str__").is_some_and(gives_field)
        };
        !classes.is_empty() && classes.iter().all(prints_field)
    }

    /// Each place where the body gives the harness's own variables to a call as its `env`.
    pub fn environments(&self) -> Vec<Range<usize>> {
        let nodes = Nodes::of(&self.definition.body);
        let given =
            nodes.calls().filter_map(|call| Some(&call.arguments.find_keyword("env")?.value));
        let is_base = |it: &&Expr| it.as_attribute_expr().is_some_and(|it| &it.attr == "_new_env");
        given.filter(is_base).map(range_of).collect()
    }
}

impl Parametrize<'_> {
    pub fn values(&self) -> Range<usize> {
        range_of(self.values)
    }

    /// Whether its cases are written in the decorator.
    pub fn is_inline(&self) -> bool {
        self.decorator.contains(&self.values().start)
    }

    /// Whether its cases are written where no other function can have them.
    pub fn is_private(&self) -> bool {
        self.values.is_list_expr() || self.values.is_tuple_expr() || self.values.is_list_comp_expr()
    }

    /// The items of a list that is written out.
    pub fn items(&self) -> Option<Vec<Range<usize>>> {
        Some(self.values.as_list_expr()?.elts.iter().map(range_of).collect())
    }

    /// Whether its `ids` is a list, which must be as long as its cases.
    pub fn has_listed_ids(&self) -> bool {
        let ids = self.call.arguments.find_keyword("ids");
        ids.is_some_and(|ids| !ids.value.is_lambda_expr() && !is_name(&ids.value, "str"))
    }

    /// Whether any case gives a value to the field of this name and position.
    pub fn sets(&self, field: &str, position: usize) -> bool {
        Nodes::within(self.values).calls().any(|call| {
            let has_spread = call.arguments.keywords.iter().any(|keyword| keyword.arg.is_none());
            has_spread || call.arguments.find_argument(field, position).is_some()
        })
    }
}

//! All that a test does with the object of its case. The object that specs give has the same fields
//! and nothing else in common, so any use that is not understood keeps the case in the Python.

use std::collections::BTreeSet;

use ruff_python_ast::{self as ast, ConversionFlag, Expr, StmtFunctionDef};
use ruff_text_size::{Ranged, TextRange};

use super::module::{ModuleCode, Nodes, functions_in, is_name, text_of};
use super::surroundings::EditedModule;

/// The members through which pytest hands any code the arguments of a test.
const BACK_DOORS: [&str; 3] = ["callspec", "funcargs", "getfixturevalue"];

#[derive(Default)]
pub struct Uses {
    /// The attributes that are read.
    pub attributes: BTreeSet<String>,
    /// Whether it is turned into text.
    pub is_printed: bool,
    /// The parameters that it has been followed into, by their file and place.
    followed: BTreeSet<(String, u32)>,
}

impl Uses {
    /// Finds the uses by the `test`, its helpers and any fixture. The error names an unknown use.
    pub fn of(
        argument: &str,
        test: &StmtFunctionDef,
        module: &EditedModule,
    ) -> Result<Self, String> {
        let mut uses = Self::default();
        uses.follow(argument, test, module.code)?;
        for other in std::iter::once(module.code).chain(&module.serving) {
            let nodes = Nodes::of(other.body());
            let fixtures = nodes.functions().filter(|function| is_fixture(function));
            for fixture in fixtures.filter(|fixture| fixture.parameters.includes(argument)) {
                uses.follow(argument, fixture, other)?;
            }
            if let Some(place) = back_door(argument, &nodes, std::ptr::eq(other, module.code)) {
                return Err(format!("{} may ask pytest for it", other.place(place)));
            }
        }
        Ok(uses)
    }

    /// Accounts for each mention of the parameter `name` in a function.
    fn follow(
        &mut self,
        name: &str,
        function: &StmtFunctionDef,
        module: &ModuleCode,
    ) -> Result<(), String> {
        let parameter = function.parameters.find(name).map_or(function.start(), Ranged::start);
        if !self.followed.insert((module.name.into(), parameter.into())) {
            return Ok(());
        }
        let (nodes, mut understood) = (Nodes::of(&function.body), Vec::new());
        let is_it = |expression: &Expr| is_name(expression, name);
        for expression in &nodes.expressions {
            match expression {
                Expr::Attribute(access) if is_it(&access.value) => {
                    if !access.ctx.is_load() {
                        let place = module.place(access.range());
                        let why = "a case of the specs is frozen";
                        return Err(format!("{place} changes it, and {why}"));
                    }
                    self.attributes.insert(access.attr.to_string());
                    understood.push(access.value.range());
                }
                Expr::FString(text) => {
                    let fields = text.value.elements().filter_map(|it| it.as_interpolation());
                    for field in fields.filter(|it| is_it(&it.expression) && is_plain(it)) {
                        self.is_printed = true;
                        understood.push(field.expression.range());
                    }
                }
                Expr::Call(call) => understood.extend(self.follow_call(name, call, module)?),
                _ => {}
            }
        }
        let gives_variables = |callee: &Expr| is_name(callee, "locals") || is_name(callee, "vars");
        let is_unknown_use = |expression: &&&Expr| match expression {
            Expr::Call(call) => call.arguments.is_empty() && gives_variables(&call.func),
            other => is_it(other) && !understood.contains(&other.range()),
        };
        nodes.expressions.iter().find(is_unknown_use).map_or(Ok(()), |unknown| {
            let place = module.place(unknown.range());
            Err(format!("{place} hands it to code that may need its class"))
        })
    }

    /// Returns the arguments by which a call takes `name` to a use that is understood.
    fn follow_call(
        &mut self,
        name: &str,
        call: &ast::ExprCall,
        module: &ModuleCode,
    ) -> Result<Vec<TextRange>, String> {
        let Some(callee) = call.func.as_name_expr().map(|it| it.id.as_str()) else {
            return Ok(Vec::new());
        };
        let positional = call.arguments.args.iter().take_while(|it| !it.is_starred_expr());
        let positional = positional.enumerate().filter(|(_, it)| is_name(it, name));
        if ["str", "print"].contains(&callee) {
            let printed: Vec<_> = positional.map(|(_, argument)| argument.range()).collect();
            self.is_printed |= !printed.is_empty();
            return Ok(printed);
        }
        let by_keyword = call.arguments.keywords.iter().filter(|it| is_name(&it.value, name));
        let is_passed = positional.clone().next().is_some() || by_keyword.clone().next().is_some();
        let Some(helper) = is_passed.then(|| plain_function(module, callee)).flatten() else {
            return Ok(Vec::new());
        };
        let parameters = &helper.parameters;
        let in_order = || parameters.posonlyargs.iter().chain(&parameters.args);
        let positional = positional.filter_map(|(at, it)| Some((in_order().nth(at)?, it.range())));
        let by_keyword = by_keyword
            .filter_map(|it| Some((parameters.find(it.arg.as_ref()?)?, it.value.range())));
        let follow = |(parameter, argument): (&ast::ParameterWithDefault, TextRange)| {
            self.follow(parameter.name(), helper, module).map(|()| argument)
        };
        positional.chain(by_keyword).map(follow).collect()
    }
}

/// Whether a field of an f-string gives what `str` does.
fn is_plain(field: &ast::InterpolatedElement) -> bool {
    matches!(field.conversion, ConversionFlag::None | ConversionFlag::Str)
        && field.format_spec.is_none()
        && field.debug_text.is_none()
}

/// The function that `name` surely stands for: defined once, at the top, and never wrapped.
fn plain_function<'m>(module: &'m ModuleCode, name: &str) -> Option<&'m StmtFunctionDef> {
    let nodes = Nodes::of(module.body());
    let is_it = |function: &&StmtFunctionDef| function.name.as_str() == name;
    let mut names = nodes.expressions.iter().filter_map(|it| it.as_name_expr());
    let is_assigned = names.any(|it| it.id == name && !it.ctx.is_load());
    let is_alone = nodes.functions().filter(is_it).count() == 1 && !is_assigned;
    functions_in(module.body()).find(is_it).filter(|it| is_alone && it.decorator_list.is_empty())
}

fn is_fixture(function: &StmtFunctionDef) -> bool {
    let is_the_word = |expression: &&Expr| match expression {
        Expr::Attribute(access) => access.attr.contains("fixture"),
        other => other.as_name_expr().is_some_and(|name| name.id.contains("fixture")),
    };
    let mut decorators = function.decorator_list.iter();
    decorators.any(|it| Nodes::within(&it.expression).expressions.iter().any(is_the_word))
}

/// Where a module may get the argument from pytest, without a parameter of its name. The harness's
/// hooks serve all tests, so another module than the test's own counts only if it names the argument.
fn back_door(argument: &str, nodes: &Nodes, is_own: bool) -> Option<TextRange> {
    let may_be_meant = is_own || nodes.texts().any(|text| text == argument);
    let asks_for_another = |access: &ast::ExprAttribute| {
        let call = nodes.calls().find(|call| call.func.range() == access.range());
        call.and_then(|call| text_of(call.arguments.args.first()?)).is_some_and(|it| it != argument)
    };
    let is_open = |access: &&ast::ExprAttribute| {
        BACK_DOORS.contains(&access.attr.as_str()) && !asks_for_another(access)
    };
    nodes.attributes().find(is_open).filter(|_| may_be_meant).map(Ranged::range)
}

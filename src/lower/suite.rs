//! What a suite declares for all of its tests.

use super::checks::require;
use super::declaration::check_keys;
use super::ids::{FUNCTION_SHAPE, is_function};
use super::keys;
use super::params::declared_params;
use super::python::{CASE_ARGUMENT, CASE_FIELDS, NameOf, check_python_name};
use super::vocabulary::SUITE_ONLY;
use crate::diagnostic::code;
use crate::eval::{self, Evaluator};
use crate::plan::keys::SuiteKeys;
use crate::plan::{Param, Suite};
use crate::syntax::ast::Definition;
use crate::value::{Node, Origin, Text, Value, Written};
use crate::words::Hint;

pub fn suite<'p>(evaluator: &mut Evaluator<'p>, definition: &'p Definition) -> Suite {
    let name = &definition.name;
    check_python_name(&mut evaluator.ledger, &name.text, name.span, NameOf::Suite);
    eval::run_suite(evaluator, definition);
    let unknown = || Some(Node::new(Value::Unknown, Origin::new(name.span, Written::ByDefault)));
    let has_function_per_test = evaluator.differs_by_test("function");
    let own = SUITE_ONLY.into_iter().filter_map(|key| {
        Some((key.into(), evaluator.lookup(&[key]).unwrap_or_else(|_| unknown())?))
    });
    let own = SuiteKeys::read(own.collect());
    check_keys(evaluator, &keys::SUITE, &own.all, name);
    let function = own.function.node().filter(|&function| {
        require(&mut evaluator.ledger, Some(function), is_function, FUNCTION_SHAPE)
    });
    let params = declared_params(evaluator);
    let written = own.arguments.node().map(|node| arguments(evaluator, node, &params));
    let arguments = written.unwrap_or_else(|| vec![CASE_ARGUMENT.into()]);
    let function_span = function.map_or(name.span, Node::span);
    let function = function.and_then(|node| node.value.as_text().cloned()).unwrap_or_default();
    let name = name.text.clone();
    Suite { name, function, has_function_per_test, function_span, arguments, params }
}

fn arguments(evaluator: &mut Evaluator, written: &Node, params: &[Param]) -> Vec<Text> {
    let (has_gaps, ledger) = (evaluator.current().has_gaps, &mut evaluator.ledger);
    let params = params.iter().map(|param| param.name.as_str());
    let fields = [CASE_ARGUMENT].into_iter().chain(CASE_FIELDS).chain(params);
    let mut arguments = Vec::new();
    for item in written.one_or_many() {
        let (Some(name), span) = (item.value.as_text(), item.span()) else { continue };
        if arguments.contains(name) {
            let message = format!("the argument `{name}` is given twice");
            ledger.error(code::DUPLICATE_NAME, span, message).help("remove one of them");
        } else if name == "request" {
            let message = "pytest keeps the argument `request` for itself";
            ledger.invalid_spec(span, message, "rename the param");
        } else if fields.clone().any(|field| field == name) {
            arguments.push(name.clone());
        } else if !has_gaps {
            let message = format!("the case object has no field `{name}`");
            ledger.error(code::UNKNOWN_NAME, span, message).help(Hint::among(name, fields.clone()));
        }
    }
    arguments
}

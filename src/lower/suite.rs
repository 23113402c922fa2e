//! What a suite declares for all of its tests.

use super::checks::require;
use super::declaration::check_keys;
use super::ids::{FUNCTION_SHAPE, is_function};
use super::keys;
use super::params::declared_params;
use super::python::{self, CASE_ARGUMENT, CASE_FIELDS, check_python_name};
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
    let taken = python::taken_from_suites();
    check_python_name(&mut evaluator.ledger, &name.text, name.span, "a suite", taken);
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
    let arguments = own
        .arguments
        .node()
        .map_or(vec![CASE_ARGUMENT.into()], |node| arguments(evaluator, node, &params));
    let function_span = function.map_or(name.span, Node::span);
    let function = function.and_then(|node| node.value.as_text().cloned()).unwrap_or_default();
    Suite {
        name: name.text.clone(),
        function,
        has_function_per_test,
        function_span,
        arguments,
        params,
    }
}

fn arguments(evaluator: &mut Evaluator, written: &Node, params: &[Param]) -> Vec<Text> {
    let fields = [CASE_ARGUMENT]
        .into_iter()
        .chain(CASE_FIELDS)
        .chain(params.iter().map(|param| param.name.as_str()));
    let mut arguments = Vec::new();
    for (name, span) in
        written.one_or_many().iter().filter_map(|item| Some((item.value.as_text()?, item.span())))
    {
        if arguments.contains(name) {
            evaluator
                .ledger
                .error(code::DUPLICATE_NAME, span, format!("the argument `{name}` is given twice"))
                .help("remove one of them");
        } else if name == "request" {
            evaluator
                .ledger
                .error(code::INVALID_SPEC, span, "pytest keeps the argument `request` for itself")
                .help("rename the param");
        } else if fields.clone().any(|field| field == name) {
            arguments.push(name.clone());
        } else if !evaluator.current().has_gaps {
            evaluator
                .ledger
                .error(code::UNKNOWN_NAME, span, format!("the case object has no field `{name}`"))
                .help(Hint::among(name, fields.clone()));
        }
    }
    arguments
}

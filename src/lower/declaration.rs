//! What the project, models, lists and suites have in common: keys, held to a table.

use super::checks::check_values;
use crate::engine::options::Table;
use crate::eval::{self, Evaluator};
use crate::limits;
use crate::syntax::ast::{Definition, Name};
use crate::value::Map;

/// Runs the project, a model or a list, and gives its keys but those in `except`.
pub fn checked_keys<'p>(
    evaluator: &mut Evaluator<'p>,
    definition: &'p Definition,
    table: &Table,
    except: &[&str],
) -> Map {
    evaluator.ledger.grant(limits::STEPS_PER_TEST / 10);
    eval::run_definition(evaluator, definition);
    let keys = evaluator.finish(except);
    // Only a test can allow a failed assertion, so these are errors.
    for failed in eval::failed_assertions(evaluator) {
        evaluator.ledger.record(failed.finding);
    }
    check_keys(evaluator, table, &keys, &definition.name);
    keys
}

/// Holds a declaration's keys to their table, required ones included.
pub fn check_keys(evaluator: &mut Evaluator, table: &Table, keys: &Map, name: &Name) {
    if !check_values(&mut evaluator.ledger, table, keys) || evaluator.current().has_gaps {
        return;
    }
    for option in table.iter().filter(|it| it.facts.required && keys.get(it.name()).is_none()) {
        let message = format!("`{}` has no `{}`", name.text, option.path);
        let help = format!("add `{} = ...`. {}", option.path, option.meaning());
        evaluator.ledger.invalid_spec(name.span, &message, help);
    }
}

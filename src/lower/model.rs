//! A `model` declaration and its facts.

use super::checks::{check_entry, check_env, named};
use super::declaration::checked_keys;
use super::keys;
use crate::diagnostic::code;
use crate::engine::support::Quant;
use crate::eval::{self, Evaluator, Failed, Outcome};
use crate::plan::Model;
use crate::plan::keys::ModelKeys;
use crate::syntax::ast::Definition;
use crate::value::{Map, Node, Origin, Value};

/// Reads the facts of a model from the `config.json` at a path, giving each this origin.
pub type ReadFacts<'a> = &'a (dyn Fn(&str, &Origin) -> Result<Map, String> + Sync);

pub fn model<'p>(
    evaluator: &mut Evaluator<'p>,
    definition: &'p Definition,
    read_facts: ReadFacts,
) -> Outcome<Model> {
    // Models may name one another in `drafts_for`, so that key waits until all exist.
    let mut facts = checked_keys(evaluator, definition, &keys::MODEL, &["drafts_for"]);
    check_env(&mut evaluator.ledger, facts.section("env"));
    if let Some(Node { value: Value::Str(path), origin }) = facts.get("hf_config") {
        match read_facts(path, origin) {
            Ok(read) => facts = read.iter().chain(facts.iter()).cloned().collect(),
            Err(problem) => {
                let help = "name a checkpoint's config.json, relative to the specs folder";
                evaluator.ledger.error(code::UNREADABLE_FILE, origin.span, problem).help(help);
            }
        }
    }
    let names = Quant::all().iter().map(|quant| quant.name.as_str());
    let quant =
        named(&mut evaluator.ledger, facts.get("quant"), "format of weights", Quant::named, names);
    let path = facts.get("path").and_then(|path| path.value.as_text()).ok_or(Failed)?.clone();
    // Where the experts have a format of their own, either may decide what runs.
    let of_experts = facts.get("expert_quant").and_then(|node| Quant::named(node.value.as_str()?));
    let quants = quant.into_iter().flat_map(|quant| [Some(quant), of_experts]).flatten().collect();
    let facts = ModelKeys::read(facts);
    Ok(Model { name: definition.name.text.clone(), path, facts, quants })
}

pub fn drafts_for<'p>(evaluator: &mut Evaluator<'p>, definition: &'p Definition) -> Option<Node> {
    eval::run_definition(evaluator, definition);
    let targets = evaluator.lookup(&["drafts_for"]).ok()??;
    check_entry(&mut evaluator.ledger, &keys::MODEL, "drafts_for".into(), targets.clone());
    Some(targets)
}

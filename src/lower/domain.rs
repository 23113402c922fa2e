//! Answers the evaluator's questions about models and built-in names.

use std::sync::{Arc, OnceLock};

use super::built_ins;
use super::model::{self, ReadFacts};
use crate::eval::{Domain, Evaluator, Failed, Ledger, Outcome, Reference};
use crate::plan::Model;
use crate::syntax::ast::{Definition, Step};
use crate::text::Span;
use crate::value::{Declared, Value};

pub struct Serving<'a> {
    /// The models in the order declared. Each is set once it is evaluated.
    models: Vec<OnceLock<Arc<Model>>>,
    read_facts: ReadFacts<'a>,
}

impl<'a> Serving<'a> {
    pub fn new(model_count: usize, read_facts: ReadFacts<'a>) -> Self {
        Self { models: vec![OnceLock::new(); model_count], read_facts }
    }

    /// Returns a model, unless an error cost it its path.
    pub fn model_at(&self, index: usize) -> Option<&Arc<Model>> {
        self.models[index].get()
    }
}

impl Domain for Serving<'_> {
    fn model<'p>(
        &self,
        evaluator: &mut Evaluator<'p>,
        index: usize,
        definition: &'p Definition,
    ) -> Outcome<Value> {
        let model = model::model(evaluator, definition, self.read_facts)?;
        let path = self.models[index].get_or_init(|| Arc::new(model)).path.clone();
        Ok(Value::Declared(Arc::new(Declared::Model { index, path })))
    }

    fn fact(&self, ledger: &mut Ledger, model: usize, fact: &str, span: Span) -> Outcome<Value> {
        let model = self.model_at(model).ok_or(Failed)?;
        match model.facts.all.get(fact) {
            Some(node) if node.value.extent().has_unknown => Err(Failed),
            Some(node) => Ok(node.value.clone()),
            None => {
                let message = format!("model `{}` does not state `{fact}`", model.name);
                let help = "add it to the model, or give the model an `hf_config`";
                Err(ledger.no_value(span, &message, help))
            }
        }
    }

    fn read<'p>(
        &self,
        evaluator: &mut Evaluator<'p>,
        reference: Reference<'_, 'p>,
    ) -> Outcome<(Value, &'p [Step])> {
        built_ins::read(evaluator, reference)
    }
}

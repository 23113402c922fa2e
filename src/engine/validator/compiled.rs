//! One schema: it converts values as pydantic does, and picks the errors that tell what is wrong.

use std::mem;
use std::sync::Arc;

use jsonschema::error::{TypeKind, ValidationErrorKind as Kind};
use jsonschema::{JsonType, ValidationError};
use serde_json::{Map as Object, Value as Json};

use super::refusal::{SchemaError, SchemaRefusal, one_for_each_slip};
use super::trail::Trail;
use super::value_path::SourceOf;
use crate::engine::conversion::Converted;
use crate::engine::options::{Type, Types};
use crate::value::Value;

pub struct Compiled {
    schema: Arc<Json>,
    validator: jsonschema::Validator,
}

impl Compiled {
    pub fn new(schema: Arc<Json>) -> Result<Self, String> {
        let validator = jsonschema::options().offline().build(&schema).map_err(|error| {
            format!("it is no JSON Schema: at #{}, {error}", error.instance_path())
        })?;
        Ok(Self { schema, validator })
    }

    /// What the schema refuses in `object`, which it leaves with its values converted.
    pub fn refusals<'a>(
        &self,
        object: &mut Object<String, Json>,
        source_of: SourceOf<'_, 'a>,
    ) -> Vec<SchemaRefusal<'a>> {
        let mut instance = Json::Object(mem::take(object));
        let mut refusals = Vec::new();
        if !self.validator.is_valid(&instance) {
            self.convert(&mut instance);
            for error in self.validator.iter_errors(&instance) {
                self.visit(&error, None, &mut |error| {
                    refusals.extend(error.refusals(&self.schema, source_of));
                });
            }
            one_for_each_slip(&mut refusals);
        }
        *object = instance.as_object_mut().map(mem::take).unwrap_or_default();
        refusals
    }

    /// Gives each scalar of a wrong type the type that is wanted there, if pydantic would.
    fn convert(&self, instance: &mut Json) {
        let mut changes = Vec::new();
        for error in self.validator.iter_errors(instance) {
            self.visit(&error, None, &mut |SchemaError { error, trail, .. }| {
                let converted = converted(error).filter(|_| trail.conditions.is_empty());
                changes.extend(converted.map(|to| (error.instance_path().clone(), to)));
            });
        }
        for (path, to) in changes {
            if let Some(value) = instance.pointer_mut(path.as_str()) {
                *value = to.value().to_json();
            }
        }
    }

    /// Visits `error`, or for a union the errors of the alternative that was most likely meant.
    fn visit(
        &self,
        error: &ValidationError,
        mut guessed_at: Option<usize>,
        visit: &mut dyn FnMut(SchemaError),
    ) {
        let trail = Trail::to(error, &self.schema);
        let is_union = !trail.is_among_keys(error) && is_collection(error.instance());
        let is_of_its_type =
            |errors: &&Vec<_>| !errors.iter().any(|it| wants_another_type(it, error));
        let fitting = alternatives(error).iter().filter(|_| is_union).filter(is_of_its_type);
        match fitting.clone().min_by_key(|errors| distance(errors)) {
            None => visit(SchemaError { error, trail, guessed_at }),
            Some(errors) => {
                if fitting.count() > 1 {
                    guessed_at.get_or_insert(trail.depth);
                }
                errors.iter().for_each(|error| self.visit(error, guessed_at, visit));
            }
        }
    }
}

/// How far a value is from an alternative. A wrong choice weighs most, as it may be the tag.
fn distance(errors: &[ValidationError]) -> (usize, usize) {
    let kinds = errors.iter().filter(|it| converted(it).is_none()).map(ValidationError::kind);
    let is_choice = |kind: &&Kind| matches!(kind, Kind::Constant { .. } | Kind::Enum { .. });
    (kinds.clone().filter(is_choice).count(), kinds.count())
}

fn is_collection(value: &Json) -> bool {
    value.is_object() || value.is_array()
}

/// The errors of each alternative of a union, if all of them fail.
fn alternatives<'e>(error: &'e ValidationError) -> &'e [Vec<ValidationError<'static>>] {
    match error.kind() {
        Kind::AnyOf { context } | Kind::OneOfNotValid { context } => context,
        _ => &[],
    }
}

/// Whether `error` shows that its alternative of `union` is for values of another type.
fn wants_another_type(error: &ValidationError, union: &ValidationError) -> bool {
    let is_unfit = |errors: &Vec<_>| errors.iter().any(|it| wants_another_type(it, union));
    error.instance_path() == union.instance_path()
        && match error.kind() {
            Kind::Type { .. } | Kind::FalseSchema | Kind::Constant { .. } | Kind::Enum { .. } => {
                true
            }
            Kind::Not { schema } => schema.as_object().is_some_and(Object::is_empty),
            Kind::AnyOf { .. } | Kind::OneOfNotValid { .. } => {
                alternatives(error).iter().all(is_unfit)
            }
            _ => false,
        }
}

/// What pydantic makes of the scalar that `error` is about, if that asks for another type.
fn converted(error: &ValidationError) -> Option<Converted> {
    const CONVERTED_TO: [(JsonType, Type); 3] = [
        (JsonType::Integer, Type::Int),
        (JsonType::Number, Type::Float),
        (JsonType::Boolean, Type::Bool),
    ];
    let value = match &**error.instance() {
        Json::Bool(flag) => Value::Bool(*flag),
        Json::Number(number) => Value::Float(number.as_f64()?),
        Json::String(text) => text.as_str().into(),
        _ => return None,
    };
    let Kind::Type { kind } = error.kind() else {
        return alternatives(error).iter().flatten().find_map(converted);
    };
    let is_wanted = |candidate| match kind {
        TypeKind::Single(only) => *only == candidate,
        TypeKind::Multiple(set) => set.contains(candidate),
    };
    let wanted = CONVERTED_TO.into_iter().filter(|&(json, _)| is_wanted(json));
    Converted::of(&value, &Types(wanted.map(|(_, own)| own).collect()))
}

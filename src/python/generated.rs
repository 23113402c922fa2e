//! What a case of the generated module gives its test: the options of its spec.

use rustc_hash::FxHashMap;

use super::interpreter::{Evaluated, Interpreter};
use super::value::{PyArgs, PyValue, SequenceKind};
use crate::configs::worker_options;
use crate::plan::{Plan, Role, Test};
use crate::text::Span;
use crate::value::{Key, Map, Node, Value};

/// What stands for the function behind `case.options`.
pub const OPTIONS: &str = "generated.options";

/// The tests of the specs by name. A name that two projects have stands for neither.
pub struct SpecTests<'a>(FxHashMap<&'a str, Option<&'a Test>>);

impl<'a> SpecTests<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let mut tests = FxHashMap::default();
        for test in plan.tests.iter().filter(|test| test.project().is_some()) {
            tests.entry(test.name.as_str()).and_modify(|it| *it = None).or_insert(Some(test));
        }
        Self(tests)
    }

    fn options(&self, arguments: &PyArgs) -> Option<Map> {
        let &[PyValue::Instance(case), role] = &arguments.positional[..] else { return None };
        let test = self.0.get(case.field("test_desc")?.as_str()?)?.filter(|test| test.is_whole)?;
        let role = if role.is_none() { None } else { Some(Role::named(role.as_str()?)?) };
        worker_options::of(test, role)
    }
}

impl<'a> Interpreter<'a> {
    /// Each key and each text keeps its place in the specs, so a finding points there.
    pub fn options_of_case(&mut self, arguments: &PyArgs<'a>) -> Evaluated<'a> {
        self.specs.options(arguments).map_or(Ok(PyValue::Unknown), |options| self.dict_of(&options))
    }

    fn dict_of(&mut self, map: &Map) -> Evaluated<'a> {
        let pair = |(key, node): &(Key, Node)| {
            let key = match *key {
                Key::Str(name) => self.value_of(&name.as_str().into(), node.origin.key)?,
                Key::Int(number) => PyValue::Int(number),
                _ => PyValue::Unknown,
            };
            Ok((key, self.value_of(&node.value, node.span())?))
        };
        let pairs = map.iter().map(pair).collect::<Result<_, _>>()?;
        self.dict(Some(pairs))
    }

    fn value_of(&mut self, value: &Value, span: Span) -> Evaluated<'a> {
        Ok(match value {
            Value::Null => PyValue::None,
            &Value::Bool(flag) => PyValue::Bool(flag),
            &Value::Int(number) => PyValue::Int(number),
            &Value::Float(number) => PyValue::Float(number),
            Value::Map(map) => self.dict_of(map)?,
            list if let Some(items) = list.as_list() => {
                let items = items.iter().map(|item| self.value_of(&item.value, item.span()));
                let items = items.collect::<Result<_, _>>()?;
                self.sequence(SequenceKind::List, Some(items))?
            }
            other => self.text(other.as_str(), span)?,
        })
    }
}

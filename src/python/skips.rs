//! The conditions of `skipif`, `pytest.skip`, and the questions about the machine that they ask.

use ruff_python_ast::Arguments;

use super::footprint::Footprint;
use super::interpreter::{Attempted, Interpreter, Stop, span_of};
use super::operators::truth;
use super::parse::span_in;
use super::value::{Body, Namespace, PyArgs, PyMark, PyValue};
use crate::engine::hardware::name_contains;
use crate::plan::Mark;
use crate::plan::python::{Query, SkipCall, SkipSource};
use crate::text::Span;
use crate::value::Value;

/// The first parameter of `skipif`.
const CONDITION: &str = "condition";

/// Whether the harness has a query of this name, or is likely to.
pub fn is_query(name: &str) -> bool {
    [
        "get_sm_",
        "is_sm_",
        "get_device_",
        "get_mpi_",
        "check_device_",
        "mpi_disabled",
        "device_count",
    ]
    .iter()
    .any(|start| name.starts_with(start))
}

impl<'a> Interpreter<'a> {
    /// A condition that is not known at import becomes a function, to be called for each machine.
    /// It keeps the values that its names have now.
    pub fn postpone_condition(
        &mut self,
        callee: PyValue<'a>,
        arguments: &mut PyArgs<'a>,
        written: &'a Arguments,
        scope: &'a Namespace<'a>,
    ) -> Result<(), Stop> {
        let PyValue::Mark(PyMark { name: Mark::SKIP_IF, arguments: earlier, .. }) = callee else {
            return Ok(());
        };
        let (value, condition) = match (&mut arguments.positional[..], &*written.args) {
            ([value], [condition]) if !condition.is_starred_expr() => {
                (Some(value), Some(condition))
            }
            _ => (
                arguments
                    .keywords
                    .iter_mut()
                    .find(|it| it.name == CONDITION)
                    .map(|it| &mut it.value),
                written.find_keyword(CONDITION).map(|it| &it.value),
            ),
        };
        if let (Some(value @ PyValue::Unknown), Some(condition), None) =
            (value, condition, earlier.all().next())
        {
            let mentioned = Footprint::of_expression(condition).mentions.into_iter();
            let names =
                mentioned.filter_map(|it| Some((it.name, scope.lookup(it.name)?))).collect();
            let (own, span) = (self.scope(scope, names, false), span_of(condition, scope));
            let function = self.function("<lambda>", span, None, Body::Lambda(condition), own)?;
            *value = self.callable(function);
        }
        Ok(())
    }

    pub fn weigh_condition(&mut self, mark: &PyMark<'a>) -> Result<(), Stop> {
        if mark.name != Mark::SKIP_IF {
            return Ok(());
        }
        let holds = match mark.arguments.get(0, CONDITION) {
            Some(PyValue::Function(postponed)) => truth(self.run(postponed, PyArgs::default())?),
            // pytest evaluates a text.
            Some(PyValue::Str(..)) => None,
            given => given.map_or(Some(true), truth),
        };
        // Any of several conditions skips.
        let holds = holds.filter(|&holds| holds || mark.arguments.positional.len() <= 1);
        if holds != Some(false) {
            let reason = mark.arguments.keyword("reason");
            self.note_skip(SkipSource::Mark, holds.is_some(), reason, mark.span);
        }
        Ok(())
    }

    /// Follows a call of `pytest.skip`, or of another function that may end a test early.
    pub fn skip_test(&mut self, name: &str, arguments: &PyArgs<'a>, span: Span) -> Attempted<'a> {
        if self.trace.is_none() {
            self.running.iter().for_each(|running| running.module.may_skip.set(Some(span)));
            return Ok(None);
        }
        let is_skip = name == "pytest.skip";
        let reason = arguments.all().next().filter(|_| is_skip);
        self.note_skip(SkipSource::Call, is_skip && !self.is_in_doubt(), reason, span);
        if is_skip { Err(Stop::Skipped) } else { Ok(None) }
    }

    /// Notes where code of `scope` that is not followed may skip a test, or all of a module's.
    pub fn note_skips_in(&mut self, code: &Footprint, scope: &Namespace) {
        let Some(span) = code.skip.map(|range| span_in(scope.module.file, range)) else { return };
        match self.trace {
            Some(_) => self.note_unfollowed_skip(span),
            None if scope.outer.is_none() => scope.module.may_skip.set(Some(span)),
            None => {}
        }
    }

    pub fn note_unfollowed_skip(&mut self, span: Span) {
        self.note_skip(SkipSource::Unfollowed, false, None, span);
    }

    fn note_skip(&mut self, source: SkipSource, is_sure: bool, why: Option<PyValue>, span: Span) {
        let reason = why.and_then(PyValue::as_str).map(Into::into);
        if let Some(trace) = &mut self.trace {
            trace.add_skip(SkipCall { span, source, is_sure, reason });
        }
    }

    /// Answers a call of one of the harness's or the engine's queries, whose source would only lead
    /// to the driver. Returns `None` for any other function.
    pub fn query(&mut self, name: &str, arguments: &PyArgs<'a>, span: Span) -> Attempted<'a> {
        let mut ask = |query| self.trace.as_mut().map_or(Value::Unknown, |trace| trace.ask(query));
        let mut has_major = |major| match arguments.all().next().filter(|sm| !sm.is_none()) {
            Some(sm) => {
                sm.as_int().map_or(Value::Unknown, |sm| (sm / 10 == i64::from(major)).into())
            }
            None => ask(Query::HasMajor(major)),
        };
        let answer = match name {
            "is_sm_100f" => has_major(10),
            "is_sm_120f" => has_major(12),
            "get_sm_version" => ask(Query::Sm),
            "get_device_count" | "torch.cuda.device_count" => ask(Query::NodeGpus),
            "get_device_memory" => ask(Query::GpuMemory),
            "get_mpi_world_size" => ask(Query::Ranks),
            "platform.machine" => ask(Query::Cpu),
            "mpi_disabled" => ask(Query::IsRay),
            "get_host_total_memory" => Value::Unknown,
            "torch.cuda.get_device_capability" => {
                let parts = ask(Query::Sm).as_int().map(|sm| [sm / 10, sm % 10].map(PyValue::Int));
                return parts.map(|parts| self.tuple(parts)).transpose();
            }
            "check_device_contain" => {
                let gpu = ask(Query::GpuType);
                let words = self.strings(arguments.all().next().into())?;
                let holds = gpu.as_str().zip(words).and_then(|(gpu, words)| {
                    let each = words.iter().map(|word| name_contains(gpu, word));
                    let is_in = each.clone().any(|it| it == Some(true));
                    (is_in || each.flatten().count() == words.len()).then_some(is_in)
                });
                holds.map_or(Value::Unknown, Into::into)
            }
            _ => return Ok(None),
        };
        Ok(Some(match answer {
            Value::Bool(flag) => PyValue::Bool(flag),
            Value::Int(number) => PyValue::Int(number),
            other => self.text(other.as_str(), span)?,
        }))
    }
}

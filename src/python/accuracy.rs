//! The accuracy tasks, and what they read from an engine to choose their reference.

use std::path::{Path, PathBuf};

use ruff_python_ast::{CmpOp, Expr};

use super::data;
use super::interpreter::{Evaluated, Interpreter, Stop, span_of};
use super::value::{Class, Namespace, PyArgs, PyFunction, PyValue};
use crate::engine::Settings;
use crate::plan::ReferenceFile;
use crate::plan::python::{CallKind, ReferenceUse};
use crate::text::Span;
use crate::value::Map;

/// What stands for the method `evaluate` of a task.
pub const EVALUATE: &str = "harness.evaluate";
const DATASET: &str = "DATASET";

impl<'a> Interpreter<'a> {
    /// Returns an instance of a task's class, or `None` for any other class. Of the many that
    /// define `evaluate` again, nothing is known.
    pub fn task(
        &mut self,
        class: &'a Class<'a>,
        arguments: &PyArgs<'a>,
        span: Span,
    ) -> Option<PyValue<'a>> {
        let dataset = class.find(DATASET).filter(|_| self.trace.is_some())?;
        let has_own = |class: &&Class| class.attributes.borrow().contains_key("evaluate");
        let name =
            arguments.get(0, "model_name").filter(|_| class.lineage().filter(has_own).count() <= 1);
        let home = PyValue::Class(class.lineage().last()?);
        let evaluate =
            self.partial(PyValue::External(EVALUATE), PyArgs::of([home, dataset, name.into()]));
        Some(PyValue::Instance(self.instance(Some(class), [("evaluate", evaluate)], span)))
    }

    /// The first three arguments are those that [`Self::task`] has bound.
    pub fn evaluate_task(&mut self, arguments: &PyArgs<'a>, span: Span) -> Option<()> {
        let &[PyValue::Class(home), PyValue::Str(dataset, _), name, ..] = &arguments.positional[..]
        else {
            return None;
        };
        let skips_lookup = arguments.keyword("is_integration_test").map(super::operators::truth);
        (skips_lookup.unwrap_or(Some(false)) == Some(false)).then_some(())?;
        let llm = arguments.get(3, "llm")?;
        let speculation = match field(llm, "args.speculative_config") {
            PyValue::None => PyValue::None,
            config => match field(config, "decoding_type") {
                PyValue::Str("AUTO", span) => PyValue::Str("NGram", span),
                method => method,
            },
        };
        let wanted = [
            (ReferenceFile::DTYPE, field(llm, "args.dtype")),
            (ReferenceFile::WEIGHTS, field(llm, "args.quant_config.quant_algo")),
            (ReferenceFile::CACHE, field(llm, "args.quant_config.kv_cache_quant_algo")),
            (ReferenceFile::SPECULATION, speculation),
            (ReferenceFile::EXTRA, arguments.get(4, ReferenceFile::EXTRA).unwrap_or(PyValue::None)),
        ];
        let wanted = wanted.map(|(key, value)| (key.into(), data::option(value, span)));
        let mut modules = self.modules.values().flatten().map(|scope| scope.module);
        let module = modules.find(|module| module.file == home.span.file)?;
        let file = reference_file(&module.source.path, &format!("{dataset}.yaml"));
        self.note_reference(
            file,
            name,
            Some(Map::from_iter(wanted)),
            self.engine_call_of(llm),
            span,
        )
    }

    /// Notes a call of `assert_acceptance_length` or its twin.
    pub fn note_acceptance(
        &mut self,
        helper: &PyFunction,
        key: PyValue<'a>,
        span: Span,
    ) -> Option<()> {
        let file =
            reference_file(&helper.scope.module.source.path, ReferenceFile::ACCEPTANCE_LENGTHS);
        self.note_reference(file, key, None, None, span)
    }

    fn note_reference(
        &mut self,
        file: PathBuf,
        name: PyValue<'a>,
        wanted: Option<Map>,
        engine_call: Option<usize>,
        span: Span,
    ) -> Option<()> {
        let name =
            name.as_str().filter(|_| !self.is_in_doubt()).map(|_| data::option(name, span))?;
        let used = ReferenceUse { span, file, name, wanted, engine_call };
        self.trace.as_mut()?.rehearsal.references.push(used);
        Some(())
    }

    /// The position of the `LLM(...)` that returned this object.
    fn engine_call_of(&self, llm: PyValue<'a>) -> Option<usize> {
        let trace = self.trace.as_ref()?;
        let position =
            trace.engines.iter().position(|it| Some(it.address()) == llm.address().map(Some))?;
        Some(position).filter(|&it| trace.rehearsal.engine_calls[it].kind == CallKind::Engine)
    }

    /// What `LLM(...)` returns. The formats come from the checkpoint, unless an option decides.
    pub fn running_engine(
        &mut self,
        options: &Map,
        arguments: &PyArgs<'a>,
        span: Span,
    ) -> Evaluated<'a> {
        let cache = Settings::of(options).text("kv_cache_config.dtype");
        let cache = cache.filter(|it| ["fp8", "nvfp4"].contains(&it.value));
        let cache = self.text(cache.map(|it| it.value.to_uppercase()), span)?;
        let dtype = arguments.keyword("dtype").unwrap_or(PyValue::Str("auto", span));
        let speculation = match arguments.keyword("speculative_config") {
            // The engine has an object of its own for it.
            Some(PyValue::Dict(_)) => {
                let method = Settings::of(options).text("speculative_config.decoding_type");
                let method = self.text(method.map(|it| it.value), span)?;
                self.object([("decoding_type", method)], span)
            }
            given => given.unwrap_or(PyValue::None),
        };
        Ok(self.llm(dtype, [PyValue::Unknown, cache], speculation, span))
    }

    /// What the launcher of two roles gives in place of an engine. It goes by the path alone.
    pub fn stand_in(&mut self, path: PyValue<'a>, span: Span) -> PyValue<'a> {
        let weights = match data::model(path, span).as_ref().and_then(|it| it.value.as_str()) {
            Some(path) if path.contains("FP4") => PyValue::Str("NVFP4", span),
            Some(_) => PyValue::None,
            None => PyValue::Unknown,
        };
        self.llm(PyValue::Str("auto", span), [weights, PyValue::None], PyValue::None, span)
    }

    fn llm(
        &self,
        dtype: PyValue<'a>,
        [weights, cache]: [PyValue<'a>; 2],
        speculation: PyValue<'a>,
        span: Span,
    ) -> PyValue<'a> {
        let formats =
            self.object([(ReferenceFile::WEIGHTS, weights), (ReferenceFile::CACHE, cache)], span);
        let args =
            [("dtype", dtype), ("quant_config", formats), ("speculative_config", speculation)];
        self.object([("args", self.object(args, span))], span)
    }

    /// Takes in an assertion such as `llm.args.quant_config.quant_algo == QuantAlgo.FP8`, past which
    /// the test gets only if it holds. Returns whether `test` is one.
    pub fn learn_format(&mut self, test: &'a Expr, scope: &'a Namespace<'a>) -> Result<bool, Stop> {
        let Expr::Compare(test) = test else { return Ok(false) };
        let (Expr::Attribute(access), [CmpOp::Eq | CmpOp::Is], [format]) =
            (&*test.left, &*test.ops, &*test.comparators)
        else {
            return Ok(false);
        };
        if ![ReferenceFile::WEIGHTS, ReferenceFile::CACHE].contains(&access.attr.as_str()) {
            return Ok(false);
        }
        let (owner, value) = (self.evaluate(&access.value, scope)?, self.evaluate(format, scope)?);
        let PyValue::Instance(formats) = owner else { return Ok(true) };
        self.store(&formats.fields, &access.attr, value);
        let is_its =
            |llm: &&PyValue<'a>| field(**llm, "args.quant_config").address() == owner.address();
        let llm = self.trace.iter().flat_map(|trace| &trace.engines).find(is_its);
        let position =
            llm.and_then(|&llm| self.engine_call_of(llm)).filter(|_| !self.is_in_doubt());
        if let Some((trace, position)) = self.trace.as_mut().zip(position)
            && access.attr.as_str() == ReferenceFile::WEIGHTS
        {
            let asserted = data::option(value, span_of(format, scope));
            trace.rehearsal.engine_calls[position].asserted_quant = Some(asserted);
        }
        Ok(true)
    }
}

/// The files lie beside the module that reads them.
fn reference_file(module: &Path, name: &str) -> PathBuf {
    module.with_file_name(ReferenceFile::FOLDER).join(name)
}

/// What stands at a dotted path of attributes.
fn field<'a>(object: PyValue<'a>, path: &str) -> PyValue<'a> {
    path.split('.').fold(object, |object, name| match object {
        PyValue::Instance(instance) => instance.field(name).into(),
        PyValue::Config(config) => {
            let is_it = |(key, _): &(PyValue, _)| key.as_str() == Some(name);
            config.pairs().into_iter().flatten().find(is_it).map(|(_, value)| value).into()
        }
        _ => PyValue::Unknown,
    })
}

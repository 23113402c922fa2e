//! What tests call of TensorRT-LLM: its config classes, `LLM`, and the launcher of two roles.

use super::data;
use super::interpreter::{Attempted, Evaluated, Interpreter, Stop};
use super::operators::truth;
use super::trace::argument_of;
use super::value::{Dict, PyArgs, PyValue};
use crate::plan::python::{CallKind, EngineCall};
use crate::text::Span;
use crate::value::{Key, Map, Node, Origin, Value, Written};

pub const LAUNCHER: &str = "launch_disaggregated_llm";

/// The same name in other modules stands for other backends, which have other options.
const ENGINES: [&str; 3] =
    ["tensorrt_llm.LLM", "tensorrt_llm.llmapi.LLM", "tensorrt_llm.llmapi.llm.LLM"];

/// The classes that are just the map of their fields, by their names without `Config`.
const PLAIN_CONFIGS: [&str; 15] = [
    "AttentionDp",
    "AutoTunerNvMMH",
    "BlockReuse",
    "CacheTransceiver",
    "CudaGraph",
    "DecodeCudaGraph",
    "DynamicBatch",
    "KvCache",
    "Lora",
    "MambaState",
    "Moe",
    "MoeLoadBalancer",
    "PeftCache",
    "Scheduler",
    "TorchCompile",
];

/// The key and the value by which a map says that it stands for a class. `Some(None)` if it needs none.
fn tag_of(class: &str) -> Option<Option<(&'static str, &str)>> {
    let name = class.strip_suffix("Config")?;
    let decoding = |method| match method {
        "MTP" | "Eagle3" | "Eagle" | "NGram" | "SA" | "PARD" | "DFlash" | "DSpark" => Some(method),
        "DraftTarget" => Some("Draft_Target"),
        "Auto" => Some("AUTO"),
        "SaveHiddenStates" => Some("SaveState"),
        "UserProvided" => Some("User_Provided"),
        _ => None,
    };
    let algorithm = match name {
        _ if PLAIN_CONFIGS.contains(&name) => return Some(None),
        _ if let Some(method) = name.strip_suffix("Decoding") => {
            return Some(Some(("decoding_type", decoding(method)?)));
        }
        "SkipSoftmaxAttention" => "skip_softmax",
        "DeepSeekSparseAttention" => "dsa",
        "DeepSeekV4SparseAttention" => "deepseek_v4",
        "RocketSparseAttention" => "rocket",
        "QSASparseAttention" => "qsa",
        "MiniMaxM3SparseAttention" => "minimax_m3",
        _ => return None,
    };
    Some(Some(("algorithm", algorithm)))
}

/// Whether code that has this name in it may start an engine.
pub fn starts_an_engine(name: &str) -> bool {
    name.ends_with("LLM") || name == LAUNCHER
}

impl<'a> Interpreter<'a> {
    pub fn engine_function(
        &mut self,
        path: &'a str,
        arguments: &PyArgs<'a>,
        span: Span,
    ) -> Attempted<'a> {
        let name = path.rsplit('.').next().unwrap_or(path);
        if ENGINES.contains(&path) && self.trace.is_some() {
            return self.start_engine(arguments, span).map(Some);
        }
        self.trace.iter_mut().for_each(|trace| trace.note_skipped(name));
        let Some(tag) = tag_of(name).filter(|_| arguments.positional.is_empty()) else {
            return Ok(None);
        };
        let tag = tag.map(|(key, value)| (PyValue::Str(key, span), PyValue::Str(value, span)));
        let fields = tag.into_iter().chain(arguments.pairs()).collect();
        self.config(fields, span).map(Some)
    }

    fn config(&mut self, fields: Vec<(PyValue<'a>, PyValue<'a>)>, span: Span) -> Evaluated<'a> {
        let empty = Dict { config: Some(span), ..Dict::default() };
        self.new_dict(empty, Some(fields)).map(PyValue::Config)
    }

    /// Code can assign into a field that was not given only if its default is a config too.
    pub fn open_section(
        &mut self,
        config: &'a Dict<'a>,
        name: &'a str,
        span: Span,
    ) -> Result<(), Stop> {
        let key = PyValue::Str(name, span);
        if let Some(None) = self.entry(config, key) {
            let section = self.config(Vec::new(), span)?;
            self.put(config, key, section);
        }
        Ok(())
    }

    /// A field that was not given has a default, which is not known here.
    pub fn config_field(&mut self, config: &'a Dict<'a>, name: &'a str, span: Span) -> PyValue<'a> {
        let found = self.entry(config, PyValue::Str(name, span)).flatten();
        // The default may be an object, through which the config can be changed.
        if found.is_none() && name.ends_with("_config") {
            self.put(config, PyValue::Str(name, span), PyValue::Unknown);
        }
        found.into()
    }

    fn start_engine(&mut self, arguments: &PyArgs<'a>, span: Span) -> Evaluated<'a> {
        let is_option = |name: &str| name != "model" && !name.starts_with('_');
        let given = arguments.keywords.iter().filter(|it| is_option(it.name));
        let options: Map =
            given.map(|it| (it.name.into(), data::option(it.value, it.span))).collect();
        let model = arguments.get(0, "model").and_then(|model| data::model(model, span));
        let llm = self.running_engine(&options, arguments, span)?;
        let call =
            EngineCall { kind: CallKind::Engine, span, options, model, asserted_quant: None };
        self.note_engine_call(Some(call), llm);
        Ok(llm)
    }

    /// Each role's dict is its workers' whole file. The front's only says how many there are.
    pub fn start_servers(&mut self, arguments: &PyArgs<'a>, span: Span) -> Evaluated<'a> {
        let given = |position, name| {
            let place = arguments.keywords.iter().find(|it| it.name == name).map(|it| it.span);
            Some(data::option(arguments.get(position, name)?, place.unwrap_or(span)))
        };
        let front = given(0, "disaggregated_server_config");
        let unknown = || Node::new(Value::Unknown, Origin::new(span, Written::AsExpression));
        let section = |(key, own): (&str, Option<Node>)| {
            let (own, front) = (own?, front.as_ref().and_then(|front| front.value.as_map()));
            let count = front.and_then(|front| front.section(key).get("num_instances").cloned());
            let size =
                given(4, "tensor_parallel_size").map(|it| ("tensor_parallel_size".into(), it));
            let count = (Key::from("num_instances"), count.unwrap_or_else(unknown));
            let options =
                size.into_iter().chain(own.value.as_map()?.iter().cloned()).chain([count]);
            Some((key.into(), Node::new(options.collect::<Map>(), own.origin.clone())))
        };
        let roles = [
            ("context_servers", given(1, "ctx_server_config")),
            ("generation_servers", given(2, "gen_server_config")),
        ];
        let options: Option<Map> = roles.into_iter().map(section).collect();
        let path = PyValue::from(arguments.get(3, "model_name"));
        let has_others = [(5, "ctx_model"), (6, "gen_model")]
            .into_iter()
            .any(|(position, name)| arguments.get(position, name).is_some_and(|it| !it.is_none()));
        let model = data::model(path, span).filter(|_| !has_others);
        let llm = self.stand_in(path, span);
        let kind = CallKind::Servers;
        let call = |options| EngineCall { kind, span, options, model, asserted_quant: None };
        self.note_engine_call(options.map(call), llm);
        Ok(llm)
    }

    /// Notes the `config_overrides` of a runner. The runners that it calls get the same.
    pub fn note_overrides(&mut self, runner: PyValue<'a>, arguments: &PyArgs<'a>, span: Span) {
        let given = argument_of(runner, arguments, "config_overrides");
        let Some(given) = given.filter(|&it| truth(it) != Some(false)) else { return };
        let options = data::option(given, span).value.as_map().cloned();
        let last = self.trace.as_ref().and_then(|trace| trace.rehearsal.engine_calls.last());
        if last.is_none_or(|last| Some(&last.options) != options.as_ref()) {
            let (kind, model, asserted_quant) = (CallKind::Overrides, None, None);
            let call = |options| EngineCall { kind, span, options, model, asserted_quant };
            self.note_engine_call(options.map(call), PyValue::Unknown);
        }
    }

    /// `None` is a call whose options are not known. `llm` is its result.
    fn note_engine_call(&mut self, call: Option<EngineCall>, llm: PyValue<'a>) {
        let call = call.filter(|_| !self.is_in_doubt());
        let Some(trace) = &mut self.trace else { return };
        trace.rehearsal.misses_a_launch |= call.is_none();
        trace.engines.extend(call.is_some().then_some(llm));
        trace.rehearsal.engine_calls.extend(call);
    }
}

//! A model's facts from its checkpoint's `config.json` and `hf_quant_config.json`.

use serde_json::{Map as Object, Value as Json};

use crate::limits;
use crate::value::{Map, Node, Origin, Value};

/// Parses one of the two files.
pub fn parse(text: &str) -> Result<Json, String> {
    let text = crate::text::without_bom(text);
    // Every element but the first of its list or object follows a comma.
    if text.matches(',').nth(limits::VALUE_SIZE).is_some() {
        return Err(format!("it is past the limit of {} elements or commas", limits::VALUE_SIZE));
    }
    // Python's json module writes these words for floats, and checkpoints do hold them.
    let finite =
        || text.replace("-Infinity", "null").replace("Infinity", "null").replace("NaN", "null");
    let json = serde_json::from_str(text)
        .or_else(|error| serde_json::from_str(&finite()).map_err(|_| error))
        .map_err(|error| match error.to_string() {
            message if message.contains("recursion limit") => {
                format!("it nests past the limit of {} levels", limits::NESTING)
            }
            message => format!("it is not JSON: {message}"),
        })?;
    within_limits(&json, 0, &mut 0).map(|()| json)
}

fn within_limits(json: &Json, depth: usize, elements: &mut usize) -> Result<(), String> {
    *elements += 1;
    if depth > limits::NESTING {
        return Err(format!("it nests past the limit of {} levels", limits::NESTING));
    }
    if *elements > limits::VALUE_SIZE {
        return Err(format!("it is past the limit of {} elements", limits::VALUE_SIZE));
    }
    let values = json.as_object().into_iter().flat_map(Object::values);
    let mut children = json.as_array().into_iter().flatten().chain(values);
    children.try_for_each(|child| within_limits(child, depth + 1, elements))
}

/// The facts that the files settle. What they leave in doubt is left out, never guessed.
pub fn facts(config: &Json, quant_config: Option<&Json>, origin: &Origin) -> Result<Map, String> {
    // A multimodal checkpoint keeps its language model's facts one level down.
    let sections = ["text_config", "llm_config", "language_config"];
    let nested = sections.iter().find_map(|key| config.get(key)?.as_object());
    let levels: Vec<&Object<_, _>> = nested.into_iter().chain(config.as_object()).collect();
    let get = |keys: &[&str]| {
        levels.iter().find_map(|level| {
            keys.iter().find_map(|key| level.get(*key).filter(|value| !value.is_null()))
        })
    };
    let int = |keys: &[&str]| get(keys)?.as_i64().filter(|&number| number >= 0);
    // An absent count is zero, unless some key hints at a spelling that is not known here.
    let none_unless = |hints: &[&str]| {
        let hints_at = |(key, value): (&String, &Json)| {
            !value.is_null() && hints.iter().any(|hint| key.contains(hint))
        };
        (!levels.iter().flat_map(|level| level.iter()).any(hints_at)).then_some(0)
    };
    let (heads, layers) =
        (int(&["num_attention_heads", "n_head"]), int(&["num_hidden_layers", "n_layer"]));
    if heads.is_none() && layers.is_none() {
        return Err("it states neither num_attention_heads nor num_hidden_layers, so it is no \
                    model's config"
            .into());
    }
    let is_mla = get(&["kv_lora_rank", "q_lora_rank"]).is_some();
    let section = quant_config
        .map(|file| file.get("quantization").unwrap_or(file))
        .or_else(|| get(&["quantization_config"]));
    let (quant, kv_quant) = match section {
        Some(section) => (quantized(section), kv_cache(section)),
        None => (get(&["torch_dtype", "dtype"]).and_then(unquantized), Some("none")),
    };
    let expert_quant = get(&["expert_dtype"]).filter(|dtype| *dtype == "fp4").map(|_| "mxfp4");
    let kv_heads =
        int(&["num_key_value_heads"]).or(heads.filter(|_| none_unless(&["kv", "query"]).is_some()));
    let experts = int(&["n_routed_experts", "num_local_experts", "num_experts", "moe_num_experts"]);
    let mtp_layers = int(&["num_nextn_predict_layers", "mtp_num_hidden_layers", "num_mtp_modules"]);
    let text = |text: Option<&str>| text.map(Value::from);
    let count = |count: Option<i64>| count.map(Value::from);
    let facts = [
        ("quant", text(quant)),
        ("expert_quant", text(expert_quant)),
        ("kv_quant", text(kv_quant)),
        ("attention", text(Some(if is_mla { "mla" } else { "gqa" }))),
        ("heads", count(heads)),
        ("kv_heads", count(kv_heads)),
        ("layers", count(layers)),
        ("experts", count(experts.or_else(|| none_unless(&["expert", "moe"])))),
        ("mtp_layers", count(mtp_layers.or_else(|| none_unless(&["mtp", "nextn"])))),
        ("max_positions", count(int(&["max_position_embeddings", "n_positions"]))),
    ];
    let entry =
        |(key, value): (&str, Option<Value>)| Some((key.into(), Node::new(value?, origin.clone())));
    Ok(facts.into_iter().filter_map(entry).collect())
}

fn unquantized(dtype: &Json) -> Option<&'static str> {
    match dtype.as_str()? {
        "bfloat16" => Some("bf16"),
        "float16" => Some("fp16"),
        _ => None,
    }
}

fn quantized(section: &Json) -> Option<&'static str> {
    let name = |key: &str| section.get(key)?.as_str().map(str::to_lowercase);
    let is_four_bits = section.get("bits").is_none_or(|bits| bits == 4);
    match name("quant_algo").or_else(|| name("quant_method"))?.as_str() {
        "fp8" if section.get("weight_block_size").is_some_and(|size| !size.is_null()) => {
            Some("fp8_block")
        }
        "awq" if is_four_bits => Some("w4a16_awq"),
        "gptq" if is_four_bits => Some("w4a16_gptq"),
        other => {
            crate::engine::support::Quant::of_algorithm(other).map(|quant| quant.name.as_str())
        }
    }
}

fn kv_cache(section: &Json) -> Option<&'static str> {
    match section.get("kv_cache_quant_algo").and_then(Json::as_str) {
        Some("FP8") => Some("fp8"),
        Some("NVFP4") => Some("nvfp4"),
        None if section.get("kv_cache_scheme").is_none_or(Json::is_null) => Some("none"),
        _ => None,
    }
}

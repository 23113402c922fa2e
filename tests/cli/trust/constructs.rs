//! A made-up engine's schemas, with each kind of construct that TensorRT-LLM's own have, and a few
//! that they lack. The names are new, so that tcc's own tables say nothing of them.

use serde_json::{Value as Json, json};

fn class(properties: Json, beside: Json) -> Json {
    let mut class =
        json!({ "type": "object", "additionalProperties": false, "properties": properties });
    class.as_object_mut().unwrap().extend(beside.as_object().unwrap().clone());
    class
}

fn of(name: &str) -> Json {
    json!({ "$ref": format!("#/$defs/{name}") })
}

fn tagged(name: &str, tag: &str) -> Json {
    json!({ "$ref": format!("#/$defs/{name}"), "required": [tag] })
}

fn optional(schema: Json) -> Json {
    json!({ "anyOf": [schema, { "type": "null" }], "default": null })
}

fn list_of(items: Json) -> Json {
    json!({ "type": "array", "items": items })
}

fn map_of(values: Json) -> Json {
    json!({ "type": "object", "additionalProperties": values })
}

fn classes() -> Json {
    let (int, flag) = (json!({ "type": "integer" }), json!({ "type": "boolean" }));
    let positive = json!({ "type": "integer", "exclusiveMinimum": 0 });
    let tag = |name: &str| json!({ "const": name, "default": name, "type": "string" });
    let one_way_to_choose = json!({ "not": {
        "properties": { "kernel": { "not": { "enum": ["AUTO", null] } }, "tactic": { "type": "string" } },
        "required": ["kernel", "tactic"],
    } });
    let kernel = optional(json!({ "enum": ["AUTO", "FAST"], "type": "string" }));
    let drafter = |name: &str, own: &str| {
        let tactic = optional(of("Tactic"));
        let keys = json!({ "kind": tag(name), own: positive, "kernel": kernel, "tactic": tactic });
        class(keys, one_way_to_choose.clone())
    };
    let pair = json!({ "type": "array", "minItems": 2, "maxItems": 2, "prefixItems": [positive, positive] });
    let share = json!({ "type": "number", "exclusiveMinimum": 0.0, "exclusiveMaximum": 1.0 });
    json!({
        "Tactic": { "type": "string", "pattern": "^[\\u0020]*[a-z*]+(\\.[a-z*]+){0,3}$", "not": { "pattern": "^[*.]+$" } },
        "Level": { "enum": [0, 1, 7], "type": "integer" },
        "Experts": class(json!({
            "kernel": kernel,
            "tactic": optional(of("Tactic")),
            "balancer": { "anyOf": [of("Fixed"), tagged("Moving", "mode"), { "type": ["string", "null"] }] },
        }), one_way_to_choose.clone()),
        "Fixed": class(json!({ "mode": tag("fixed"), "slots": optional(int.clone()), "start": map_of(list_of(int.clone())) }), json!({})),
        "Moving": class(json!({ "mode": tag("moving"), "slots": positive, "window": int }), json!({ "required": ["slots"] })),
        "Tree": drafter("Tree", "branches"),
        "Chain": drafter("Chain", "links"),
        "Custom": class(json!({ "kind": tag("Custom"), "object": { "not": {} } }), json!({ "required": ["object"] })),
        "Decode": class(json!({ "mode": tag("decode"), "pad": flag, "sizes": optional(list_of(positive.clone())) }), json!({})),
        "Encode": class(json!({ "mode": tag("encode"), "pad": flag, "buckets": { "type": "array", "minItems": 1, "items": pair } }), json!({})),
        "Input": class(json!({
            "name": { "type": "string", "minLength": 1 },
            "shape": list_of(json!({ "anyOf": [{ "enum": ["tokens"], "type": "string" }, positive] })),
        }), json!({ "required": ["name"] })),
        "Pause": class(json!({ "budget": optional(share), "rate": optional(json!({ "type": "number" })) }), json!({
            "anyOf": [{ "properties": { "budget": { "type": "null" } } }, { "properties": { "rate": { "type": "null" } } }],
        })),
        "Queue": class(json!({ "policy": { "enum": ["fifo", "priority"], "type": "string" }, "wait": optional(positive.clone()), "sticky": flag, "rounds": optional(positive.clone()) }), json!({
            "allOf": [
                { "if": { "not": { "properties": { "policy": { "const": "priority" } }, "required": ["policy"] } },
                  "then": { "properties": { "wait": { "const": null } } } },
                { "if": { "properties": { "rounds": int }, "required": ["rounds"] },
                  "then": { "properties": { "sticky": { "const": true } }, "required": ["sticky"] } },
            ],
        })),
        "Remote": class(json!({ "donor": optional(of("Spread")), "level": optional(of("Spread")), "shared": flag }), json!({
            "anyOf": [
                { "properties": { "donor": { "type": "object" } }, "required": ["donor"] },
                { "properties": { "level": { "type": "object" } }, "required": ["level"] },
            ],
            "allOf": [{ "if": { "properties": { "shared": { "const": true } }, "required": ["shared"] }, "then": { "required": ["level"] } }],
        })),
        "Spread": class(json!({ "dense": flag, "size": { "type": "integer", "exclusiveMinimum": 0, "minimum": 1 } }), json!({})),
    })
}

fn options() -> Json {
    let drafters = ["Tree", "Chain", "Custom"];
    let mapping: Json = drafters.iter().map(|it| (*it, format!("#/$defs/{it}"))).collect();
    let union = json!({
        "discriminator": { "propertyName": "kind", "mapping": mapping },
        "oneOf": drafters.map(|it| tagged(it, "kind")),
    });
    let mut options = json!({
        "enable_attention_dp": { "type": "boolean" },
        "cache_transceiver_config": { "type": "object", "additionalProperties": true },
        "experts": { "$ref": "#/$defs/Experts", "status": "beta" },
        "drafter": optional(union.clone()),
        "second_drafter": union,
        "graphs": { "anyOf": [of("Decode"), of("Encode"), { "type": "null" }] },
        "graphs_by_name": optional(map_of(of("Encode"))),
        "inputs": list_of(of("Input")),
        "pause": optional(of("Pause")),
        "queue": of("Queue"),
        "remote": optional(json!({ "$ref": "#/$defs/Remote", "status": "prototype" })),
        "spread": optional(of("Spread")),
        "cluster": optional(class(json!({ "uri": { "type": "string" } }), json!({ "required": ["uri"] }))),
    });
    let scalars = json!({
        "stages": { "type": "integer", "deprecated": true },
        "watch": { "anyOf": [{ "enum": ["off", "null", "0"], "type": "string" }, { "type": "boolean" }, { "enum": [0, 1], "type": "integer" }] },
        "share": { "anyOf": [{ "type": "integer" }, { "type": "number" }, { "type": "null" }] },
        "segment": { "anyOf": [{ "type": "integer" }, { "type": "string" }], "status": "deprecated" },
        "libraries": { "type": "array", "minItems": 1, "items": { "enum": ["deep", "fast"], "type": "string" } },
        "overlap": { "type": "boolean" },
        "node": { "type": ["integer", "null"], "minimum": 0, "maximum": 5 },
        "seed": { "type": "integer", "minimum": 0, "exclusiveMaximum": 18446744073709551616.0 },
        "hook": { "type": "null" },
        "anything": { "title": "Anything" },
        "old_map": { "type": ["object", "null"] },
        "vocabulary": { "anyOf": [{ "type": "string" }, { "format": "path", "type": "string" }, { "not": {} }, { "type": "null" }] },
        "loader": { "anyOf": [{ "type": "string" }, of("Level")], "telemetry": { "allowed_values": ["auto"] } },
        "manager": { "anyOf": [{ "type": "boolean" }, { "const": "auto", "type": "string" }] },
        "sparsity": { "anyOf": [{ "type": "number" }, map_of(json!({ "type": "number" })), { "type": "null" }] },
        "backends": map_of(json!({ "type": "string", "pattern": "^(?:[Ff][Aa][Ss][Tt])$(?![\\s\\S])" })),
        "layers": { "type": "array", "items": { "type": "integer" }, "uniqueItems": true },
        "bundles": list_of(list_of(json!({ "type": "integer" }))),
        // TensorRT-LLM's schemas have none of these yet.
        "labels": { "type": "object", "patternProperties": { "^x_": { "type": "integer" } }, "additionalProperties": false },
        "names": { "type": "object", "propertyNames": { "maxLength": 2 }, "dependentRequired": { "a": ["b"] } },
        "step": { "type": "number", "multipleOf": 2, "minimum": 0.5 },
        "ranks": { "type": "array", "contains": { "const": 0 } },
    });
    options.as_object_mut().unwrap().extend(scalars.as_object().unwrap().clone());
    options
}

fn rules_across_options() -> Json {
    let dense =
        json!({ "type": "object", "properties": { "dense": { "const": true } }, "required": [] });
    json!([{
        "if": { "properties": { "spread": dense }, "required": ["spread"] },
        "then": { "properties": {
            "stages": { "maximum": 1 },
            "overlap": { "not": { "const": true } },
            "spread": { "properties": { "size": { "minimum": 2 } } },
        } },
        "else": { "properties": { "node": { "enum": [0, 3, null, "", [], {}] } } },
    }])
}

fn root(properties: Json, rules: Json, classes: Json) -> Json {
    let draft = "https://json-schema.org/draft/2020-12/schema";
    let id = "https://example.invalid/1.4.0rc5/config.schema.json";
    let beside =
        json!({ "$schema": draft, "$id": id, "required": [], "allOf": rules, "$defs": classes });
    class(properties, beside)
}

pub fn worker() -> Json {
    root(options(), rules_across_options(), classes())
}

pub fn disagg() -> Json {
    let (mut role, mut top, mut classes) = (options(), options(), classes());
    role["num_instances"] = json!({ "type": "integer" });
    role["dispatch"] = json!({
        "type": "object",
        "additionalProperties": true,
        "properties": { "most": { "type": ["integer", "null"], "minimum": 1 }, "wait": { "type": ["number", "null"] } },
        "allOf": [{
            "if": { "properties": { "wait": { "type": "number" } }, "required": ["wait"] },
            "then": { "properties": { "most": { "type": "integer" } }, "required": ["most"] },
        }],
    });
    classes["DisaggServerBlock"] = class(role, json!({ "allOf": rules_across_options() }));
    let narrowing =
        json!({ "properties": { "dispatch": { "properties": { "most": { "type": "null" } } } } });
    top["context_servers"] = optional(json!({ "allOf": [of("DisaggServerBlock"), narrowing] }));
    top["generation_servers"] = optional(of("DisaggServerBlock"));
    top["forecast"] = optional(class(json!({ "depth": { "type": "integer" } }), json!({})));
    top["order"] = json!({ "enum": ["early", "late"], "type": "string" });
    let mut rules = rules_across_options();
    rules.as_array_mut().unwrap().push(json!({
        "if": { "properties": { "forecast": { "type": "object" } }, "required": ["forecast"] },
        "then": { "properties": { "order": { "not": { "const": "late" } } } },
    }));
    root(top, rules, classes)
}

/// Options that the schemas take. Between them, they reach each class and both sides of each rule.
pub fn sound_options() -> [Json; 3] {
    [
        json!({
            "experts": { "kernel": "FAST", "balancer": { "slots": 4, "start": { "3": [4, 5] } } },
            "drafter": { "kind": "Tree", "branches": 4, "tactic": "deep.*" },
            "graphs": { "pad": true, "sizes": [2, 4] },
            "pause": { "budget": 0.5 },
            "queue": { "policy": "priority", "wait": 3, "sticky": false },
            "stages": 2, "overlap": true, "node": 3, "seed": 9, "hook": null, "loader": 7,
            "layers": [2, 3], "labels": { "x_a": 2 }, "step": 4,
        }),
        json!({
            "experts": { "tactic": "deep", "balancer": { "mode": "moving", "slots": 4, "window": 2 } },
            "drafter": { "kind": "Chain", "links": 2, "kernel": "FAST" },
            "graphs": { "mode": "encode", "buckets": [[2, 3]] },
            "pause": { "rate": 2.5 },
            "queue": { "policy": "fifo", "rounds": 2, "sticky": true },
            "spread": { "dense": true, "size": 2 },
            "stages": 1, "overlap": false, "node": 2, "manager": "auto", "sparsity": { "decode": 0.5 },
            "names": { "a": 2, "b": 2 }, "remote": { "donor": {}, "shared": false }, "watch": "null",
        }),
        json!({
            "second_drafter": { "kind": "Chain", "kernel": "AUTO", "tactic": "deep" },
            "graphs_by_name": { "image": { "buckets": [[2, 2]], "pad": false } },
            "inputs": [{ "name": "mask", "shape": ["tokens", 2] }],
            "spread": { "dense": false, "size": 1 },
            "cluster": { "uri": "etcd" }, "anything": [2], "old_map": {}, "vocabulary": "words",
            "backends": { "image": "Fast" }, "bundles": [[2], [3]], "ranks": [0, 2],
            "remote": { "level": { "size": 2 }, "shared": true }, "share": 2.5, "segment": 16, "libraries": ["fast"],
        }),
    ]
}

//! The reference pages under `docs/`, made from the tables and explanations that the checks use.
//!
//! `TCC_BLESS=1 cargo test reference` rewrites them.

use crate::engine::hardware::{Gpu, GpuTypes};
use crate::engine::options::{OptionInfo, Table};
use crate::engine::support::Quant;
use crate::engine::{BUILT_IN, Releases};
use crate::eval::functions;
use crate::lower::keys;
use crate::rules;
use crate::words::joined;

const NOTICE: &str =
    "<!-- Made by src/reference.rs; `TCC_BLESS=1 cargo test reference` rewrites it. -->";

fn holds(page: &str, text: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page);
    let text = format!("{NOTICE}\n\n{text}");
    if std::env::var_os("TCC_BLESS").is_some() {
        std::fs::write(&path, &text).unwrap();
    }
    let stored = std::fs::read_to_string(&path).unwrap_or_default();
    assert!(stored == text, "docs/{page} has drifted; run `TCC_BLESS=1 cargo test reference`");
}

fn row(option: &OptionInfo) -> String {
    let facts = &option.facts;
    let only = (!facts.only.is_empty()).then(|| format!("only for {}", joined(&facts.only, ", ")));
    let changes =
        facts.changes.iter().map(|(value, history)| format!("`{value}`: {}", history.summary()));
    let notes = [facts.required.then(|| "required".into()), only, Some(facts.history.summary())];
    let notes = notes.into_iter().flatten().chain(changes);
    let notes = joined(notes.filter(|note| !note.is_empty()), "; ");
    let notes = if notes.is_empty() { notes } else { format!(" ({notes})") };
    let kind = facts.summary(Releases::default());
    let default = facts.defaults.wording().unwrap_or_default();
    format!("| `{}` | {kind} | {default} | {}{notes} |\n", option.path, option.meaning())
}

fn table(title: &str, options: &Table, except: &Table) -> String {
    let rows: String = options.added_to(except).all().into_iter().map(row).collect();
    format!("\n## {title}\n\n| Key | Type | Default | Meaning |\n|---|---|---|---|\n{rows}")
}

#[test]
fn the_rule_reference_is_current() {
    let rows: String = rules::all()
        .map(|rule| format!("| [`{0}`](#{0}) | {1} |\n", rule.name, rule.finds))
        .collect();
    let pages = joined(rules::all().map(|rule| rule.explanation()), "\n");
    let intro = "`tcc explain RULE` prints the same pages, and [Checking](checking.md) says how to \
                 silence a rule.\nThe examples are for release 1.3.";
    let page = format!("# Rules\n\n{intro}\n\n| Rule | Finds |\n|---|---|\n{rows}\n{pages}");
    holds("rules.md", &page);
}

#[test]
fn the_option_reference_is_current() {
    let intro = "These facts come from reading TensorRT-LLM's source; none was confirmed on a \
                 running engine.\n\
                 A model may have defaults of its own for keys that a config leaves out.\n\
                 A change is dated by the last version seen before it and the first seen after it; \
                 \"in 1.3\" means at some point of that series.";
    let tables = [
        table("The top level of a disaggregated config", &BUILT_IN.server, &BUILT_IN.role),
        table("The top level, or a role", &BUILT_IN.role, &BUILT_IN.worker),
        table("Worker options", &BUILT_IN.worker, &Table::default()),
    ];
    holds("options.md", &format!("# Engine options\n\n{intro}\n{}", tables.concat()));
}

#[test]
fn the_key_reference_is_current() {
    let none = &Table::default();
    let tables = [
        table("test", &keys::TEST, none),
        table("suite, besides the keys of a test", &keys::SUITE, &keys::TEST),
        table("model", &keys::MODEL, none),
        table("list", &keys::LIST, none),
        table("project", &keys::PROJECT, none),
        table("A GPU type in the project's gpus", &keys::GPU, none),
    ];
    let functions: String = functions::ALL
        .iter()
        .map(|function| format!("| `{}` | {} |\n", function.signature, function.doc))
        .collect();
    let describe = |gpu: &Gpu| format!("`{}` (SM{}, {} a node)", gpu.name, gpu.sm, gpu.per_node);
    let gpus = joined(GpuTypes::BUILT_IN.iter().map(describe), ", ");
    let quants = joined(Quant::all().iter().map(|quant| format!("`{}`", quant.name)), ", ");
    let rest = format!(
        "\n## Functions\n\n| Function | Gives |\n|---|---|\n{functions}\n## GPU types\n\n{gpus}.\n\n## Formats of weights\n\n{quants}.\n"
    );
    let intro = "Paths in `project` are relative to the specs folder.";
    let tables = tables.concat().replace("| anything", "| a block");
    holds("keys.md", &format!("# Keys of declarations\n\n{intro}\n{tables}{rest}"));
}

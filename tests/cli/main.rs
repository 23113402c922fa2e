//! tcc as its users meet it: the real binary, with real pytest, PyYAML and git.

#[path = "../support/mod.rs"]
mod support;

mod architecture;
mod build;
mod cases;
mod check;
mod fix;
mod fmt;
mod import;
mod language;
mod lists;
mod lsp;
mod manual;
mod messages;
mod multi_node;
mod params;
mod review;
mod rules;
mod schema;
mod waive;
mod yaml;

//! tcc as its users meet it: the real binary, with real pytest, PyYAML and git.

#[path = "../support/mod.rs"]
mod support;

mod architecture;
mod build;
mod cases;
mod check;
mod fix;
mod language;
mod lists;
mod messages;
mod params;
mod rules;
mod yaml;

//! The formats of config files that tcc knows.

use std::borrow::Cow;

use super::layout::Layout;
use super::reader::Reader;
use super::{aggregated_perf, disagg, family, options_file, perf_sanity, srt_slurm};
use crate::diagnostic::Findings;
use crate::engine::{Engine, schema};
use crate::plan::{Format, Test};
use crate::value::Map;

/// The formats that specs can write. Each also reads a file that is one test.
static LAYOUTS: &[&dyn Layout] = &[
    &disagg::Disagg,
    &perf_sanity::PerfSanity,
    &srt_slurm::RecipeSchema::One,
    &srt_slurm::RecipeSchema::Two,
];

/// The kinds of file that are read in ways of their own.
static READERS: &[&dyn Reader] = &[
    &family::Family(&[&srt_slurm::RecipeSchema::Two, &srt_slurm::RecipeSchema::One]),
    &aggregated_perf::AggregatedPerf,
    &options_file::OptionsFile,
];

/// The format of a test that names none.
pub static DEFAULT: &Format = &disagg::FORMAT;

/// The formats that a spec may name.
pub fn all() -> impl Iterator<Item = &'static Format> + Clone {
    LAYOUTS.iter().map(|layout| Layout::format(*layout))
}

pub fn named(name: &str) -> Option<&'static Format> {
    all().find(|format| format.name == name)
}

pub fn is_writable(format: &Format) -> bool {
    named(format.name).is_some()
}

/// The layout of a format that [`is_writable`].
pub fn layout(format: &Format) -> &'static dyn Layout {
    let found = LAYOUTS.iter().find(|layout| Layout::format(**layout) == format);
    *found.expect("every format is registered")
}

/// A file belongs to the first of these that takes it.
pub fn readers() -> impl Iterator<Item = &'static dyn Reader> {
    LAYOUTS.iter().map(|layout| layout as &dyn Reader).chain(READERS.iter().copied())
}

/// The JSON Schema of a whole file of this format.
pub fn schema(format: &Format, Engine { releases, tables }: &Engine) -> serde_json::Value {
    let title = format!("A TensorRT-LLM {} config", format.name);
    let mut schema = schema::document(&title, (format.sections)(tables), *releases);
    schema["$defs"]["role"] = schema::of_table((format.role_keys_in_file)(tables), *releases);
    for (_, path) in format.roles {
        let section =
            path.split('.').fold(&mut schema, |schema, key| &mut schema["properties"][key]);
        *section =
            serde_json::json!({ "description": section["description"], "$ref": "#/$defs/role" });
    }
    schema
}

/// The whole config of a test.
pub fn document(test: &Test) -> Cow<'_, Map> {
    match (test.document(), &test.launcher_file) {
        _ if let Some(call) = test.call() => Cow::Borrowed(&call.root),
        (Some(document), _) => Cow::Borrowed(&document.root),
        (None, Some(cluster)) => Cow::Borrowed(&cluster.document),
        (None, None) => Cow::Owned(layout(test.format).write(test, &mut Findings::default())),
    }
}

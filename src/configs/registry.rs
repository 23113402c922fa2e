//! The formats of config files that tcc knows.

use std::borrow::Cow;

use super::layout::Layout;
use super::reader::Reader;
use super::{aggregated_perf, disagg, family, options_file, perf_sanity, srt_slurm};
use crate::diagnostic::Findings;
use crate::engine::{Engine, schema};
use crate::plan::{Format, Test};
use crate::value::Map;

/// A file belongs to the first of these that takes it.
static READERS: &[&dyn Reader] = &[
    &disagg::Disagg,
    &perf_sanity::PerfSanity,
    &srt_slurm::RecipeSchema::One,
    &srt_slurm::RecipeSchema::Two,
    &family::Family(&[&srt_slurm::RecipeSchema::Two, &srt_slurm::RecipeSchema::One]),
    &aggregated_perf::AggregatedPerf,
    &options_file::OptionsFile,
];

pub fn readers() -> impl Iterator<Item = &'static dyn Reader> + Clone {
    READERS.iter().copied()
}

fn layouts() -> impl Iterator<Item = &'static dyn Layout> + Clone {
    readers().filter_map(Reader::layout)
}

/// The format of a test that names none.
pub fn default_for(is_aggregated: bool) -> &'static Format {
    if is_aggregated { &options_file::FORMAT } else { &disagg::FORMAT }
}

/// The formats that a spec may name.
pub fn all() -> impl Iterator<Item = &'static Format> + Clone {
    layouts().map(Layout::format)
}

pub fn named(name: &str) -> Option<&'static Format> {
    all().find(|format| format.name == name)
}

pub fn is_writable(format: &Format) -> bool {
    named(format.name).is_some()
}

/// The layout of a format that [`is_writable`].
pub fn layout(format: &Format) -> &'static dyn Layout {
    layouts().find(|layout| layout.format() == format).expect("every format is registered")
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

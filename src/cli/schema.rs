//! `tcc schema`.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{Console, Outcome, Status};
use crate::engine::options::WORKER;
use crate::engine::{Release, Releases, schema};
use crate::formats;
use crate::plan::Format;

/// Print the JSON Schema of a config, for completion in hand-written YAML
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc schema --release 1.3 > disagg.schema.json")]
pub struct Arguments {
    /// Only what this release accepts [default: what any accepts]
    #[arg(long, value_parser = super::release_parser())]
    release: Option<Release>,
    /// The options of one worker, in place of a whole file
    #[arg(long, conflicts_with = "format")]
    worker: bool,
    /// The kind of file
    #[arg(long, default_value = "disagg", value_parser = format_parser())]
    format: Format,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(Format::ALL.map(Format::name))
        .try_map(|name| Format::named(&name).ok_or("no such format"))
}

pub fn run(arguments: &Arguments, console: &mut Console) -> Outcome {
    let releases = Releases(arguments.release);
    console.json(&match arguments.worker {
        true => schema::document("The options of a TensorRT-LLM worker", &WORKER, releases),
        false => formats::schema(arguments.format, releases),
    });
    Ok(Status::Fine)
}

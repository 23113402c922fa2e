//! `tcc schema`.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::values::EngineArguments;
use super::{Console, Exit, Status, output};
use crate::configs;
use crate::engine::schema;
use crate::plan::Format;
use crate::workspace::{Disk, Loader, paths};

/// Print the JSON Schema of a config, for completion in hand-written YAML, or of a command's JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc schema --release 1.3 > disagg.schema.json")]
pub struct SchemaArguments {
    #[command(flatten)]
    engine: EngineArguments,
    /// The options of one worker, in place of a whole file
    #[arg(long, conflicts_with = "format")]
    worker: bool,
    /// The kind of file
    #[arg(long, default_value = "disagg", value_parser = format_parser())]
    format: &'static Format,
    /// What this command prints with `--format json`, in place of a config
    #[arg(long, value_name = "COMMAND", value_enum, conflicts_with_all = ["release", "engine_schema", "worker", "format"])]
    output: Option<output::JsonCommand>,
}

fn format_parser() -> impl TypedValueParser<Value = &'static Format> {
    PossibleValuesParser::new(configs::all().map(|format| format.name))
        .try_map(|name| configs::named(&name).ok_or("no such format"))
}

pub fn run(arguments: &SchemaArguments, console: &mut Console) -> Exit {
    if let Some(command) = arguments.output {
        console.json(&command.schema());
        return Ok(Status::Fine);
    }
    let engine = Loader::default().engine_at(
        &Disk,
        paths::working_folder(),
        &arguments.engine.overrides()?,
    )?;
    console.json(&match arguments.worker {
        true => schema::document(
            "The options of a TensorRT-LLM worker",
            &engine.tables.worker,
            engine.releases,
        ),
        false => configs::schema(arguments.format, &engine),
    });
    Ok(Status::Fine)
}

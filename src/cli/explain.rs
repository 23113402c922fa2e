//! `tcc explain`.

use super::{Console, Exit, Status};
use crate::rules;
use crate::words::{did_you_mean, one_of};
use crate::workspace::Failure;

/// Say what a rule finds and why, with a bad and a good example
#[derive(clap::Args)]
#[command(after_help = "Example:\n  tcc explain graph_size_above_batch")]
pub struct ExplainArguments {
    /// The name in a finding's brackets, or of its constraint [default: list them all]
    rule: Option<String>,
}

pub fn run(arguments: &ExplainArguments, console: &mut Console) -> Exit {
    let Some(name) = &arguments.rule else {
        let width = rules::all().map(|rule| rule.name.len()).max().unwrap_or(0);
        rules::all().for_each(|rule| console.line(format!("{:width$}  {}", rule.name, rule.finds)));
        return Ok(Status::Fine);
    };
    let rule = rules::named(name).ok_or_else(|| {
        let names = || rules::all().chain(rules::constraints()).map(|rule| rule.name);
        let longer: Vec<_> =
            names().filter(|rule| rule.contains(name)).map(|rule| format!("`{rule}`")).collect();
        let near = did_you_mean(name, names())
            .or_else(|| (!longer.is_empty()).then(|| format!("did you mean {}?", one_of(longer))));
        Failure::Unknown {
            kind: "rule",
            name: name.into(),
            cure: near.unwrap_or("`tcc explain` lists them".into()),
        }
    })?;
    console.line(rule.explanation().trim_end());
    Ok(Status::Fine)
}

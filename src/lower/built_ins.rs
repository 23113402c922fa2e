//! Names that read what a test ends up with: its options, and its own values.

use super::vocabulary::role_of;
use crate::diagnostic::{Finding, Level, code};
use crate::engine::options::longhand;
use crate::eval::{Evaluator, Failed, Outcome, Reference};
use crate::plan::{PlacedFinding, Role};
use crate::syntax::ast::Step;
use crate::text::Span;
use crate::value::{Node, Value};

/// The only defaults that specs can read. They are part of the language and not taken from the
/// engine's tables, so that a change to those never changes a config.
fn readable_default(path: &[&str]) -> Option<Value> {
    Some(match path {
        [
            "tensor_parallel_size"
            | "pipeline_parallel_size"
            | "context_parallel_size"
            | "num_instances",
        ] => 1.into(),
        ["enable_attention_dp"] => false.into(),
        ["max_batch_size"] => 2048.into(),
        ["max_num_tokens"] => 8192.into(),
        ["kv_cache_config", "tokens_per_block"] => 32.into(),
        _ => return None,
    })
}

/// The roles of the test in hand.
pub fn roles<'p>(evaluator: &Evaluator<'p>) -> impl Iterator<Item = Role> + use<'p> {
    evaluator.current().roles.iter().copied().map(role_of)
}

/// Reads a name that is neither local nor declared. Returns the steps that it did not need.
pub fn read<'p>(
    evaluator: &mut Evaluator<'p>,
    reference: Reference<'_, 'p>,
) -> Outcome<(Value, &'p [Step])> {
    let Reference { name, span, steps, role } = reference;
    let has_role = |role| roles(evaluator).any(|own| own == role);
    let members = steps
        .iter()
        .map_while(|step| if let Step::Member(member) = step { Some(member) } else { None });
    let whole = members.clone().last().map_or(span, |last| span.to(last.span));
    let path: Vec<&str> =
        std::iter::once(name).chain(members.map(|member| member.text.as_str())).collect();
    let rest = &steps[path.len() - 1..];
    match (name, Role::named(name), role.map(role_of)) {
        ("name", ..) => Ok((Value::Str(evaluator.current().name.clone()), steps)),
        ("topology", ..) => Ok((topology(evaluator)?, steps)),
        ("gpu_count", ..) => Ok((gpu_count(evaluator, span)?, steps)),
        // A missing model is reported with the test's keys.
        ("model", ..) => Ok((evaluator.lookup(&["model"])?.ok_or(Failed)?.value, steps)),
        ("workload" | "params", ..) => {
            let node = evaluator.lookup(&path)?;
            Ok((found(evaluator, node, &path, "this test", whole)?, rest))
        }
        (_, Some(role), _) if path.len() > 1 && has_role(role) => {
            Ok((read_option(evaluator, role, &path[1..], whole)?, rest))
        }
        (_, Some(role), _) => {
            let message = match has_role(role) {
                true => format!("a role is not read whole; name an option, as in `{name}.tp`"),
                false => format!("this test has no {name} role"),
            };
            Err(evaluator.ledger.error(code::INVALID_EXPRESSION, span, message).into())
        }
        (_, None, Some(role)) => Ok((read_option(evaluator, role, &path, whole)?, rest)),
        (_, None, None) => {
            let message =
                format!("`{name}` is an option, and there is no role here to read it from");
            let help = format!("write `context.{name}` or `generation.{name}`");
            Err(evaluator.ledger.error(code::UNKNOWN_NAME, span, message).help(help).into())
        }
    }
}

/// Returns what `role` ends up with at `path`, or else what it inherits.
fn option(evaluator: &mut Evaluator, role: Role, path: &[&str]) -> Outcome<Option<Node>> {
    let first = longhand(path[0]).unwrap_or(path[0]);
    let mut full = vec![role.name(), first];
    full.extend(&path[1..]);
    if !evaluator.written().has(role.name(), first) {
        full[0] = "server";
    }
    evaluator.lookup(&full)
}

fn option_or_default(
    evaluator: &mut Evaluator,
    role: Role,
    path: &[&str],
) -> Outcome<Option<Value>> {
    let node = option(evaluator, role, path)?;
    if let Some(node) = node {
        evaluator.references.note_read(&node, || format!("{}.{}", role.name(), path.join(".")));
        return Ok(Some(node.value));
    }
    let long = [longhand(path[0]).unwrap_or(path[0])];
    Ok(readable_default(if path.len() == 1 { &long } else { path }))
}

fn read_option(evaluator: &mut Evaluator, role: Role, path: &[&str], span: Span) -> Outcome<Value> {
    match option_or_default(evaluator, role, path)? {
        Some(value) => Ok(value),
        None => found(evaluator, None, path, &format!("the {} role", role.name()), span),
    }
}

fn found(
    evaluator: &mut Evaluator,
    node: Option<Node>,
    path: &[&str],
    place: &str,
    span: Span,
) -> Outcome<Value> {
    match node {
        Some(node) => {
            evaluator.references.note_read(&node, || path.join("."));
            Ok(node.value)
        }
        // The statement that would have set it may be the one that was lost.
        None if evaluator.current().has_gaps => Err(Failed),
        // A required param is reported as missing in its own right.
        None if matches!(path, ["params", name, ..] if is_required(evaluator, name)) => Err(Failed),
        None => {
            let message = format!("`{}` is not set in {place}", path.join("."));
            let finding = evaluator.ledger.error(code::UNKNOWN_NAME, span, message);
            Err(finding.help("set it; it has no default that a spec can read").into())
        }
    }
}

fn is_required(evaluator: &Evaluator, param: &str) -> bool {
    evaluator.current().required_params.iter().any(|required| required.key.as_str() == param)
}

/// A parallel size or a count. One that is no int is reported by the rules.
fn size(evaluator: &mut Evaluator, role: Role, option: &str) -> Outcome<i64> {
    match option_or_default(evaluator, role, &[option])? {
        None | Some(Value::Null) => Ok(1),
        Some(value) => value.as_int().ok_or_else(|| {
            let span = evaluator.working_at();
            let (role, kind) = (role.name(), value.kind());
            let message = format!("`{role}.{option}` must be an int to be counted, not {kind}");
            evaluator.ledger.error(code::INVALID_EXPRESSION, span, message).into()
        }),
    }
}

fn topology(evaluator: &mut Evaluator) -> Outcome<Value> {
    let mut parts = Vec::new();
    for role in roles(evaluator) {
        let mut size = |option| size(evaluator, role, option);
        parts.push(role.topology([size("tp")?, size("pp")?, size("cp")?, size("ep")?]));
    }
    Ok(parts.join("_").into())
}

/// Counts a test's GPUs. The plan's own count needs a whole test, but a reference may force only
/// the options that it needs.
fn gpu_count(evaluator: &mut Evaluator, span: Span) -> Outcome<Value> {
    if let written @ Some(_) = evaluator.lookup(&["gpu_count"])? {
        return found(evaluator, written, &["gpu_count"], "this test", span);
    }
    let mut total = 0_i64;
    for role in roles(evaluator) {
        let mut gpus = 1_i64;
        for factor in ["num_instances", "tp", "pp", "cp"] {
            gpus = gpus.saturating_mul(size(evaluator, role, factor)?);
        }
        total = total.saturating_add(gpus);
    }
    Ok(total.into())
}

/// Warns of variables that were read where an option of their name has another value.
pub fn check_hiding(evaluator: &mut Evaluator, raised: &mut Vec<PlacedFinding>) {
    for hiding in std::mem::take(&mut evaluator.references.hiding) {
        let (name, role) = (hiding.name.as_str(), role_of(hiding.role));
        let Ok(Some(hidden)) = option_or_default(evaluator, role, &[name]) else { continue };
        if hidden == hiding.value
            || hidden.as_text().is_some_and(|text| hiding.value.as_text() == Some(text))
        {
            continue;
        }
        let (ours, theirs) = (hiding.value.brief(), hidden.brief());
        let message = format!("`{name}` here is {ours}, while the option of that name is {theirs}");
        let mut finding = Finding::new(Level::Warning, code::HIDDEN_OPTION, hiding.span, message);
        finding.kind("hidden");
        let node = option(evaluator, role, &[name]).ok().flatten();
        finding.involving(node.as_ref().map(|node| &node.origin), "the option");
        let reference = format!("{}.{name}", role.name());
        finding.help(format!("rename the variable; to read the option, write `{reference}`"));
        raised.push(PlacedFinding { role: Some(role), ..finding.into() });
    }
}

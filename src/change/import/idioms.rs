//! Expressions that a person would write for a value, where they give exactly that value.

use crate::engine::Effective;
use crate::eval::functions::powers_of_two;
use crate::plan::{Role, Test};
use crate::value::{Key, Value, quoted};
use crate::words::joined;

/// The value, with long regular series as calls.
pub fn constant(value: &Value) -> String {
    value.as_ints().and_then(|numbers| series(&numbers, None)).unwrap_or_else(|| value.to_string())
}

/// An expression that ties an option to another of its worker.
pub fn for_option(worker: &Effective, role: Role, path: &[Key], value: &Value) -> Option<String> {
    let batch = worker.batch.filter(|batch| batch.node.is_some()).map(|batch| batch.value);
    let number = value.as_int().filter(|&number| number > 1);
    match joined(path, ".").as_str() {
        "moe_expert_parallel_size" => (number? == worker.tp?.value).then(|| "tp".into()),
        "cuda_graph_config.max_batch_size" => (number? == batch?).then(|| "max_batch_size".into()),
        "cuda_graph_config.batch_sizes" => series(&value.as_ints()?, batch),
        // The usual budget of a generation worker: one step of a full batch.
        "max_num_tokens" if role == Role::Generation => match worker.step()?.value {
            step if value.as_int()? != batch? * step => None,
            1 => Some("max_batch_size".into()),
            step => Some(format!("max_batch_size * {step}")),
        },
        _ => None,
    }
}

/// The workload's one concurrency, in the other spellings that launchers take.
pub fn for_extra(test: &Test, path: &[Key], value: &Value) -> Option<String> {
    let concurrency = test.launch.workload.concurrency.node()?.value.as_int()?;
    match value.as_list().filter(|_| path[path.len() - 1].as_str().starts_with("concurrenc"))? {
        [only] if only.value == concurrency.into() => Some("[workload.concurrency]".into()),
        [only] if only.value == concurrency.to_string().into() => {
            Some("[\"{workload.concurrency}\"]".into())
        }
        _ => None,
    }
}

/// A string literal for the path `text` in which its file's stem, if that is `value`, is `{variable}`.
pub fn mentioning(text: &str, value: &str, variable: &str) -> String {
    let is_plain = |part: &str| quoted(part) == format!("\"{part}\"");
    let parts = text.rsplit_once(value).filter(|(_, after)| after.starts_with(".y"));
    match parts.filter(|(before, after)| is_plain(before) && is_plain(after)) {
        Some((before, after)) => format!("\"{before}{{{variable}}}{after}\""),
        None => quoted(text),
    }
}

/// A list as `powers_of_two`, `steps` and plain parts, if that says it better. It ends at
/// `max_batch_size` where that is `batch`.
fn series(numbers: &[i64], batch: Option<i64>) -> Option<String> {
    const SHORTEST_RUN: usize = 5;
    let last = *numbers.last().filter(|&&last| last >= 1)?;
    let top = if batch == Some(last) { "max_batch_size".into() } else { last.to_string() };
    if numbers == powers_of_two(last) && (batch == Some(last) || numbers.len() > SHORTEST_RUN) {
        return Some(format!("powers_of_two({top})"));
    }
    let (mut parts, mut plain, mut rest) = (Vec::new(), Vec::new(), numbers);
    let flush = |plain: &mut Vec<i64>, parts: &mut Vec<String>| {
        parts.extend((!plain.is_empty()).then(|| format!("{:?}", std::mem::take(plain))))
    };
    while let [first, tail @ ..] = rest {
        let by = tail.first().and_then(|second| second.checked_sub(*first)).filter(|&by| by > 0);
        let is_step = |pair: &&[i64]| by.is_some() && pair[1].checked_sub(pair[0]) == by;
        let run = 1 + rest.windows(2).take_while(is_step).count();
        match by.filter(|_| run >= SHORTEST_RUN) {
            Some(by) => {
                flush(&mut plain, &mut parts);
                let to = if run == rest.len() { top.clone() } else { rest[run - 1].to_string() };
                parts.push(format!("steps({first}, {to}, {by})"));
                rest = &rest[run..];
            }
            None => {
                plain.push(*first);
                rest = tail;
            }
        }
    }
    let has_runs = !parts.is_empty();
    flush(&mut plain, &mut parts);
    has_runs.then(|| parts.join(" + "))
}

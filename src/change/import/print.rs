//! Lines to spec text, nested as a person would nest them. The formatter does the rest.

use indexmap::IndexMap;
use itertools::Itertools;

use super::imported::NewModel;
use super::line::{Effect, SpecLine};
use super::profiles::Profile;
use super::table::{PrintedTest, TableRow};
use crate::engine::options::{longhand, shorthand};
use crate::plan::Role;
use crate::value::quoted;
use crate::words::joined;

/// The order in which a test reads best. Anything else is an `allow`, and comes last.
const SCOPES: [&str; 25] = [
    "function",
    "arguments",
    "format",
    "command_line",
    "model",
    "file",
    "node_id",
    "id",
    "gpus",
    "gpu",
    "gpu_count",
    "stage",
    "marks",
    "timeout_minutes",
    "lists",
    "condition",
    "workload",
    "params",
    "env",
    "server",
    "workers",
    "context",
    "generation",
    "aggregated",
    "extra",
];

/// Short settings share a line up to this width.
const SHARED_WIDTH: usize = 90;

pub fn model(model: &NewModel) -> String {
    format!("\nmodel {} {{ path = {} }}\n", model.name, quoted(&model.path))
}

pub fn profile(profile: &Profile) -> String {
    let head = format!("profile {}", profile.name);
    let block = block(&head, &profile.uses, &profile.lines);
    format!("\n{}{block}", comments(profile.comment.as_slice()))
}

/// Prints the declaration of a suite or a list.
pub fn named(keyword: &str, name: &str, above: &[String], lines: &[SpecLine]) -> String {
    format!("\n{}{}", comments(above), block(&format!("{keyword} {name}"), &[], lines))
}

pub fn declaration(test: &PrintedTest) -> String {
    let mut text = block(&format!("test {}", test.name), &test.uses, &test.lines);
    if let Some(table) = &test.table {
        let row = |TableRow { comments: above, cells }: &TableRow| match &cells[..] {
            // With one variable a row is the value itself.
            [only] => format!("{}{only},\n", comments(above)),
            _ => format!("{}[{}],\n", comments(above), cells.join(", ")),
        };
        let rows: String = table.rows.iter().map(row).collect();
        text = format!("for {} in [\n{rows}] {{\n{text}}}\n", table.variables.join(", "));
    }
    format!("\n{}{text}", comments(&test.comments))
}

fn comments(comments: &[String]) -> String {
    comments.iter().flat_map(|comment| [comment, "\n"]).collect()
}

fn block(head: &str, uses: &[String], lines: &[SpecLine]) -> String {
    let uses = pack(uses.iter().map(|profile| format!("use {profile}")).collect());
    let rank = |line: &&SpecLine| SCOPES.iter().take_while(|scope| **scope != line.scope()).count();
    let body = statements(&lines.iter().sorted_by_key(rank).collect_vec(), 0);
    format!("{head} {{\n{}\n}}\n", uses.iter().chain(&body).join("\n"))
}

/// The statements for lines whose paths agree up to `depth`.
fn statements(lines: &[&SpecLine], depth: usize) -> Vec<String> {
    // A line that ends at a key is a statement of its own, beside the block of those that go deeper.
    let mut groups: IndexMap<_, Vec<&SpecLine>> = IndexMap::new();
    for &line in lines {
        groups.entry((line.path[depth], line.path.len() == depth + 1)).or_default().push(line);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    // In a role the parallel sizes lead, and plain options come before maps.
    if depth == 1 && lines[0].is_in_role() {
        let leads = |key: &str| key == "num_instances" || shorthand(key).is_some();
        groups.sort_by_key(|group| (!leads(group[0].path[1].as_str()), group[0].path.len() > 2));
    }
    let statement = |group: Vec<&SpecLine>| match group[..] {
        [line] if depth > 0 || line.path.len() == 1 => single(line, depth),
        [line, ..] if line.path.len() == depth + 1 => {
            joined(group.iter().map(|line| single(line, depth)), "\n")
        }
        _ => {
            let inner = statements(&group, depth + 1);
            let is_flat = inner.len() == 1 && !inner[0].contains('\n');
            let (key, gap) = (key(group[0], depth), if is_flat { " " } else { "\n" });
            format!("{key} {{{gap}{}{gap}}}", inner.join("\n"))
        }
    };
    let statements: Vec<String> = groups.into_iter().map(statement).collect();
    // A suite's params are the table of what its tests may set.
    let has_types = lines.iter().any(|line| matches!(line.action, Effect::Require(_)));
    if depth == 0 || has_types { statements } else { pack(statements) }
}

/// Joins neighbours that are short and plain.
fn pack(statements: Vec<String>) -> Vec<String> {
    let is_plain = |text: &str| !text.contains('\n') && !text.ends_with('}');
    let mut packed: Vec<String> = Vec::new();
    for statement in statements {
        let has_room = |last: &str| is_plain(last) && last.len() + statement.len() < SHARED_WIDTH;
        match packed.last_mut().filter(|last| has_room(last) && is_plain(&statement)) {
            Some(last) => last.extend([", ", &statement]),
            None => packed.push(statement),
        }
    }
    packed
}

fn single(line: &SpecLine, depth: usize) -> String {
    let path = dotted(line, depth);
    let statement = match &line.action {
        Effect::Set(value) => format!("{path} = {value}"),
        Effect::SetIfGiven(variable) => format!("if {variable} != null {{ {path} = {variable} }}"),
        Effect::Require(kind) => format!("{path}: {kind}"),
        Effect::Add(items) => format!("{path} += {items}"),
        Effect::Unset => format!("unset {path}"),
        Effect::Allow { at, reason } => {
            let setting = SpecLine { path: at.clone(), ..line.clone() };
            format!("allow {path} at {} {}", dotted(&setting, 0), quoted(reason))
        }
    };
    comments(&line.comments) + &statement
}

fn dotted(line: &SpecLine, depth: usize) -> String {
    joined((depth..line.path.len()).map(|depth| key(line, depth)), ".")
}

fn key(line: &SpecLine, depth: usize) -> String {
    let key = line.path[depth];
    // Without quotes these would mean something else at the root of a role.
    let is_special =
        |name| longhand(name).is_some() || name == "workers" || Role::named(name).is_some();
    match (key.as_str(), depth == 1 && line.is_in_role()) {
        (name, true) if let Some(short) = shorthand(name) => short.into(),
        (name, true) if is_special(name) => quoted(name),
        _ => key.literal(),
    }
}

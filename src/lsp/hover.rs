//! What the thing under the cursor means, and what it ends up as.

use std::collections::BTreeMap;

use gen_lsp_types::{Hover, Position};
use itertools::Itertools;

use super::context::Open;
use super::cursor::{Cursor, Spot};
use super::key_path::{self, KeyPath};
use super::navigation;
use super::{options, protocol};
use crate::configs;
use crate::engine::options::longhand;
use crate::eval::functions;
use crate::eval::names::SymbolKind;
use crate::lower::OWN_NAMES;
use crate::plan::{Role, Test};
use crate::rules;
use crate::text::Span;
use crate::value::Node;
use crate::words::{all_of, count, joined};
use crate::yaml;

const MOST_SHOWN: usize = 6;

pub fn hover(open: &Open, position: Position) -> Option<Hover> {
    let cursor = Cursor::at(&open.source.text, open.offset(position));
    let text = open
        .point(position)
        .and_then(|point| tests(open, point).or_else(|| symbol(open, point)))
        .or_else(|| word(open, &cursor))?;
    let range = Some(protocol::range(open.source, cursor.word));
    Some(Hover { contents: open.client.hover.content(text).into(), range })
}

/// On a test's name, where it is declared or used: all that tcc derives for it.
fn tests(open: &Open, point: Span) -> Option<String> {
    let plan = open.plan;
    let used = navigation::symbol_at(open, point)
        .filter(|symbol| symbol.kind == SymbolKind::Test && !symbol.span.contains(point));
    let is_meant = |test: &&Test| match used {
        Some(symbol) => test.span == symbol.span && test.name == symbol.name,
        None => test.span.contains(point),
    };
    let here: Vec<&Test> = plan.tests.iter().filter(is_meant).collect();
    let first = here.first()?;
    let mut facts = first.node_ids.iter().map(|id| format!("node ID: {}", id.text)).collect_vec();
    if let Some(gpus) = first.gpu_count() {
        facts.push(format!("needs:   {} ({})", count(gpus, "GPU"), first.launch.topology()));
    }
    if let Some(nodes) = first.launcher_file.as_ref().and_then(|file| file.nodes) {
        facts.push(format!("on:      {}", count(nodes, "node")));
    }
    facts.push(format!("marks:   {}", joined(first.marks_in_force(), ", ")));
    let has_variables =
        !first.env().is_empty() || first.launch.workers.iter().any(|it| !it.env().is_empty());
    let ignored = [
        (has_variables && !first.applies_environment()).then_some("env"),
        (!first.applies_timeout()).then_some("timeout_minutes"),
    ];
    let ignored = ignored.into_iter().flatten();
    facts.extend(ignored.map(|key| format!("ignored: {key}, which its function does not receive")));
    let mut config = String::new();
    yaml::write(&mut config, &configs::document(first), 0);
    let markup = open.client.hover;
    let mut paragraphs = vec![markup.title("test", &first.name)];
    if here.len() > 1 {
        let names = all_of(here.iter().map(|test| format!("`{}`", test.name)));
        paragraphs.push(format!("The first of {}: {names}.", count(here.len(), "test")));
    }
    paragraphs.extend([markup.code("text", &facts.join("\n")), markup.code("yaml", &config)]);
    Some(paragraphs.join("\n\n"))
}

/// On a declared name: the start of its declaration.
fn symbol(open: &Open, point: Span) -> Option<String> {
    let (symbol, sources) = (navigation::symbol_at(open, point)?, open.sources);
    let source = &sources[symbol.span.file];
    let line = source.line_range(source.line_of(symbol.span.start()));
    let declarations = open.trees.iter().flat_map(|(_, tree)| &tree.declarations);
    let block = declarations.filter_map(|declaration| declaration.block()).find(|block| {
        block.span.file == symbol.span.file
            && line.contains(&block.span.start())
            && symbol.scope.is_none()
    });
    let text =
        source.text[line.start..block.map_or(line.end, |block| block.span.end())].trim_start();
    let title = open.client.hover.title(symbol.kind.name(), &symbol.name);
    Some(format!("{title}\n\n{}", open.client.hover.code("tcc", &text.lines().take(30).join("\n"))))
}

fn word(open: &Open, cursor: &Cursor) -> Option<String> {
    let word = &open.source.text[cursor.word.clone()];
    let key_paths = key_path::of(cursor, open);
    let with = |path: &[&'_ str], keyword| -> Option<String> {
        let key_path = KeyPath { keyword, path: path.iter().copied().chain([word]).collect() };
        let option = key_path.option(&configs::all().collect::<Vec<_>>(), open.engine)?;
        let meaning = options::describe(option, open.engine.releases);
        Some(meaning + &final_values(open, cursor, &key_path).unwrap_or_default())
    };
    match cursor.spot {
        Spot::Rule => Some(rules::named(word)?.explanation()),
        Spot::Key { .. } if cursor.path == ["rules"] => Some(rules::named(word)?.explanation()),
        Spot::Key { .. } => {
            key_paths.iter().find_map(|key_path| with(&key_path.path, key_path.keyword))
        }
        Spot::Value | Spot::Expression => match (&cursor.owner[..], functions::named(word)) {
            ([], Some(function)) => Some(format!("`{}`\n\n{}", function.signature, function.doc)),
            ([], _)
                if let Some((_, meaning)) = OWN_NAMES.iter().find(|(name, _)| *name == word) =>
            {
                Some((*meaning).into())
            }
            (["model"], _) => with(&[], "model"),
            ([first, ..], _) if *first == "workload" || Role::named(first).is_some() => {
                with(&cursor.owner, "test")
            }
            (owner, _) => {
                let role = key_paths.iter().find(|key_path| key_path.is_in_role())?.path[0];
                with(&[&[role], owner].concat(), "test")
            }
        },
        _ => None,
    }
}

/// Whether the setting at `path` reaches the test's function.
fn is_applied(test: &Test, path: &[&str]) -> bool {
    match path {
        ["env", ..] | [_, "env", ..] => test.applies_environment(),
        ["timeout_minutes"] => test.applies_timeout(),
        ["marks", name] => test.marks_in_force().iter().any(|mark| mark.name == *name),
        _ => true,
    }
}

/// The values that a test has at a path: one for each role that the path reaches.
fn nodes_at<'a>(test: &'a Test, key_path: &KeyPath) -> Vec<&'a Node> {
    match key_path.path[..] {
        [role, first, ref rest @ ..] if key_path.is_in_role() => {
            let path = joined([longhand(first).unwrap_or(first)].iter().chain(rest), ".");
            let launch = &test.launch;
            let workers =
                launch.workers.iter().filter(|it| role == "workers" || role == it.role.name());
            workers
                .filter_map(|it| it.options.at(&path).or(launch.settings_of(it).node(&path)))
                .collect()
        }
        ref path => test.keys.all.at(&path.join(".")).into_iter().collect(),
    }
}

/// What the key ends up as in the tests that the cursor's declaration reaches, and which line says so.
fn final_values(open: &Open, cursor: &Cursor, key_path: &KeyPath) -> Option<String> {
    let mut found: BTreeMap<(Span, String), (&Node, Vec<&str>)> = BTreeMap::new();
    for test in key_path::tests(cursor, open) {
        let nodes = nodes_at(test, key_path).into_iter();
        for node in nodes.filter(|_| is_applied(test, &key_path.path)) {
            let (_, tests) =
                found.entry((node.span(), node.value.brief())).or_insert((node, Vec::new()));
            tests.extend(Some(test.name.as_str()).filter(|name| tests.last() != Some(name)));
        }
    }
    let lines = found.iter().take(MOST_SHOWN).map(|((span, value), (node, tests))| {
        let via: String = node.origin.chain().map(|link| format!(", {link}")).collect();
        let origin = if node.origin.is_default() {
            "by default".into()
        } else {
            format!("at {}{via}", open.sources.place(*span))
        };
        match tests[..] {
            [only] => format!("{value}  # {origin}; in {only}"),
            _ => format!("{value}  # {origin}; in {}", count(tests.len(), "test")),
        }
    });
    let code = open.client.hover.code("tcc", &joined(lines, "\n"));
    (!found.is_empty()).then(|| format!("\n\nFinal value:\n\n{code}"))
}

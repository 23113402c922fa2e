//! What the thing under the cursor means, and what it ends up as.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use super::cursor::{Cursor, Landing, Spot};
use super::navigation;
use super::protocol::{self, fenced};
use super::session::Open;
use crate::engine::options::{OptionInfo, longhand};
use crate::eval::{OWN_NAMES, functions};
use crate::formats::{self, yaml};
use crate::plan::{Format, Role, Test};
use crate::rules;
use crate::source::Span;
use crate::value::Node;
use crate::words::{all_of, count, joined};

const MOST_SHOWN: usize = 6;

pub fn hover(open: &Open, params: &Json) -> Json {
    let cursor = Cursor::at(&open.source.text, open.offset(params));
    let text = open
        .point(params)
        .and_then(|point| tests(open, point).or_else(|| symbol(open, point)))
        .or_else(|| word(open, &cursor));
    text.map_or(Json::Null, |text| {
        let range = protocol::range(open.source, cursor.word);
        json!({ "contents": { "kind": "markdown", "value": text }, "range": range })
    })
}

/// On a test's name: all that tcc derives for it.
fn tests(open: &Open, point: Span) -> Option<String> {
    let plan = &open.compilation.plan;
    let here: Vec<&Test> = plan.tests.iter().filter(|test| test.span.contains(point)).collect();
    let first = here.first()?;
    let mut facts: Vec<String> =
        first.node_ids.iter().map(|id| format!("node ID: {}", id.text)).collect();
    facts.extend(
        first
            .gpu_count()
            .map(|gpus| format!("needs:   {} ({})", count(gpus, "GPU"), first.topology())),
    );
    facts.extend(
        first
            .cluster
            .as_ref()
            .and_then(|cluster| cluster.nodes)
            .map(|nodes| format!("on:      {}", count(nodes, "node"))),
    );
    facts.push(format!("marks:   {}", joined(first.marks(plan.project.releases), ", ")));
    let mut config = String::new();
    yaml::write(&mut config, &formats::document(first), 0);
    let others = (here.len() > 1).then(|| {
        format!(
            "\n\nThe first of {}: {}.",
            count(here.len(), "test"),
            all_of(here.iter().map(|test| format!("`{}`", test.name)))
        )
    });
    Some(format!(
        "**test** `{}`{}\n\n{}\n\n{}",
        first.name,
        others.unwrap_or_default(),
        fenced("text", &facts.join("\n")),
        fenced("yaml", &config)
    ))
}

/// On a declared name: the start of its declaration.
fn symbol(open: &Open, point: Span) -> Option<String> {
    let (symbol, sources) = (navigation::symbol_at(open, point)?, &open.compilation.sources);
    let source = &sources[symbol.span.file];
    let line = source.line_range(source.line_of(symbol.span.start()));
    let declarations = open.compilation.trees.iter().flat_map(|(_, tree)| &tree.declarations);
    let block = declarations.filter_map(|declaration| declaration.block()).find(|block| {
        block.span.file == symbol.span.file
            && line.contains(&block.span.start())
            && symbol.scope.is_none()
    });
    let text =
        source.text[line.start..block.map_or(line.end, |block| block.span.end())].trim_start();
    Some(format!(
        "**{}** `{}`\n\n{}",
        symbol.kind.name(),
        symbol.name,
        fenced("tcc", &joined(text.lines().take(30), "\n"))
    ))
}

fn word(open: &Open, cursor: &Cursor) -> Option<String> {
    let word = &open.source.text[cursor.word.clone()];
    let landings = cursor.landings(open.compilation);
    let with = |path: &[&'_ str], keyword| -> Option<String> {
        let landing = Landing { keyword, path: path.iter().copied().chain([word]).collect() };
        Some(describe(open, landing.option(&Format::ALL)?) + &final_values(open, cursor, &landing))
    };
    match cursor.spot {
        Spot::Rule => Some(rules::named(word)?.explanation()),
        Spot::Key { .. } if cursor.path == ["rules"] => Some(rules::named(word)?.explanation()),
        Spot::Key { .. } => {
            landings.iter().find_map(|landing| with(&landing.path, landing.keyword))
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
            (owner, _) => with(
                &[&landings.iter().find(|landing| landing.is_in_role())?.path[..1], owner].concat(),
                "test",
            ),
        },
        _ => None,
    }
}

fn describe(open: &Open, option: &OptionInfo) -> String {
    let facts = &option.facts;
    let default =
        facts.default.as_ref().map_or(String::new(), |default| format!("\n\nDefault: `{default}`"));
    let history = Some(facts.history.summary())
        .filter(|history| !history.is_empty())
        .map_or(String::new(), |history| format!("\n\n({history})"));
    format!(
        "`{}`: {}\n\n{}{default}{history}",
        option.path,
        facts.summary(open.compilation.plan.project.releases),
        option.meaning()
    )
}

/// What the key ends up as in the tests that the cursor's declaration reaches, and which line says so.
fn final_values(open: &Open, cursor: &Cursor, landing: &Landing) -> String {
    let mut found: BTreeMap<(Span, String), (&Node, Vec<&str>)> = BTreeMap::new();
    for test in cursor.tests(open.compilation, &open.source.path) {
        let nodes: Vec<&Node> = match &landing.path[..] {
            [role, first, rest @ ..] if landing.is_in_role() => {
                let path = joined([longhand(first).unwrap_or(first)].iter().chain(rest), ".");
                let workers = test
                    .workers
                    .iter()
                    .filter(|worker| *role == "workers" || *role == worker.role.name());
                workers
                    .filter_map(|worker| {
                        worker.options.at(&path).or(test.settings_of(worker).node(&path))
                    })
                    .collect()
            }
            path => test.keys.at(&path.join(".")).into_iter().collect(),
        };
        for node in nodes {
            let (_, tests) =
                found.entry((node.span(), node.value.brief())).or_insert((node, Vec::new()));
            tests.extend(Some(test.name.as_str()).filter(|name| tests.last() != Some(name)));
        }
    }
    let lines = found.iter().take(MOST_SHOWN).map(|((span, value), (node, tests))| {
        let via: String = node.origin.chain().map(|link| format!(", {}", link.what)).collect();
        let origin = if node.origin.is_default() {
            "by default".into()
        } else {
            format!("at {}{via}", open.compilation.sources.place(*span))
        };
        format!(
            "{value}  # {origin}; in {}",
            if let [only] = tests[..] { only.to_owned() } else { count(tests.len(), "test") }
        )
    });
    Some(joined(lines, "\n"))
        .filter(|lines| !lines.is_empty())
        .map_or(String::new(), |lines| format!("\n\nFinal value:\n\n{}", fenced("tcc", &lines)))
}

//! The stage tables of the Jenkins scripts. They are Groovy maps of literals, so tokens are enough.

use crate::ci::StageName;
use crate::engine::hardware::{ARM, X86};
use crate::limits;
use crate::plan::{StageRow, StageTable};
use crate::text::{FileId, Span, range_in};

#[derive(Clone, Copy, PartialEq)]
enum GroovyToken<'a> {
    Text(&'a str),
    Number(i64),
    Word(&'a str),
    Sign(char),
}

use GroovyToken::{Number, Sign, Text, Word};

/// Adds the stages of one script to `table`.
pub fn read(file: FileId, script: &str, table: &mut StageTable) {
    let tokens = tokens(script);
    let (mut rest, mut map) = (&tokens[..], "");
    while let [first, later @ ..] = rest {
        let span = |name| Span::new(file, range_in(script, name));
        rest = match *rest {
            [Word(name), Sign('='), ..] | [Word(name), Sign('+'), Sign('='), ..] => {
                map = name;
                later
            }
            [
                Text(name),
                Sign(':'),
                Sign('['),
                Text(_),
                Text(context),
                Number(shard),
                Number(shards),
                ref more @ ..,
            ] if shards <= limits::SHARDS => {
                table.rows.push(StageRow {
                    shard,
                    shards,
                    ..row(name, span(name), context, map, more)
                });
                more
            }
            [
                Word("buildStageConfigs"),
                Sign('('),
                Text(name),
                Text(_),
                Text(context),
                Number(shards),
                ref more @ ..,
            ] if shards <= limits::SHARDS => {
                let all = row(name, span(name), context, map, more);
                let of_shard = |shard| StageRow {
                    name: format!("{name}-{shard}").into(),
                    shard,
                    shards,
                    ..all.clone()
                };
                table.rows.extend((1..=shards).map(of_shard));
                more
            }
            _ => {
                if let Text(text) = *first {
                    table.other_texts.insert(text.into());
                }
                later
            }
        };
    }
}

/// `map` is the name of the row's table, and `more` what follows its shards.
fn row(name: &str, span: Span, context: &str, map: &str, more: &[GroovyToken]) -> StageRow {
    let stage = StageName(name);
    let (gpus, nodes) = match *more {
        [Number(gpus), Number(nodes), ..] => (gpus, nodes),
        [Number(gpus), ..] if map.starts_with("multiNodes") => (gpus, 2),
        [Number(gpus), ..] => (gpus, stage.node_count()),
        [Sign(']' | ')'), ..] => (1, 1),
        _ => (stage.gpu_count(), stage.node_count()),
    };
    let cpus = [("SBSA", ARM), ("x86", X86)];
    let cpu = cpus.into_iter().find(|(word, _)| map.contains(word)).map(|(_, cpu)| cpu);
    let (gpus, context) = (if stage.has_gpus() { gpus } else { 0 }, context.into());
    StageRow { name: name.into(), span, context, shard: 1, shards: 1, gpus, nodes, cpu }
}

/// Leaves out comments and commas. A quote ends with its line, so that one in a regular expression
/// costs no more than that.
fn tokens(mut rest: &str) -> Vec<GroovyToken<'_>> {
    fn until<'a>(text: &'a str, end: &str) -> (&'a str, &'a str) {
        text.split_once(end).unwrap_or((text, ""))
    }
    let mut tokens = Vec::new();
    while let Some(first) = rest.chars().next() {
        let (start, after) = (rest.get(..3).unwrap_or(rest), &rest[first.len_utf8()..]);
        let (token, later) = match first {
            '/' if after.starts_with('/') => (None, until(after, "\n").1),
            '/' if after.starts_with('*') => (None, until(after, "*/").1),
            _ if ["\"\"\"", "'''"].contains(&start) => (None, until(&rest[3..], start).1),
            '"' | '\'' => {
                let mut is_escaped = false;
                let is_end = |c: char| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && c == '\\';
                    c == '\n' || c == first && !was_escaped
                };
                let (text, later) = after.split_once(is_end).unwrap_or((after, ""));
                (Some(Text(text)), later)
            }
            _ if first.is_alphanumeric() => {
                let end = rest.find(|c: char| !c.is_alphanumeric() && c != '_');
                let (word, later) = rest.split_at(end.unwrap_or(rest.len()));
                (Some(word.parse().map_or(Word(word), Number)), later)
            }
            _ => ((first != ',' && !first.is_whitespace()).then_some(Sign(first)), after),
        };
        tokens.extend(token);
        rest = later;
    }
    tokens
}

//! The rows of `tcc list` within the width of a terminal.

use anstyle::Style;
use itertools::Itertools;

use super::table::aligned;
use crate::cli::console::{BOLD, Console};
use crate::review::{Remnant, Row};
use crate::words::{count, joined};

const HEADINGS: [&str; 7] = ["TEST", "CONFIG", "MODEL", "TOPOLOGY", "GPUS", "LISTS", "WAIVED"];

/// The values in each column of a row.
type Cells = [Vec<String>; HEADINGS.len()];

/// Prints a table if that fits. Otherwise each ID has a line to itself, with its facts below.
pub fn print_rows(rows: &[&Row], console: &mut Console) {
    let cells = rows.iter().copied().map(cells).collect_vec();
    let table = table(&cells);
    if table.iter().all(|line| line.chars().count() <= Console::width()) {
        let styles = std::iter::once(BOLD).chain(std::iter::repeat(Style::new()));
        return styles.zip(table).for_each(|(style, line)| console.line_in(style, line));
    }
    for (row, cells) in rows.iter().zip(cells) {
        console.line_in(BOLD, row.title());
        print_wrapped("  ", &facts(row, cells), console);
    }
}

/// What a row's cells say, in words. A line may break at each newline.
fn facts(row: &Row, cells: Cells) -> String {
    let [_, configs, models, shapes, _, lists, _] = cells.map(|values| values.join(",\n"));
    let gpus = row.gpu_count().map(|gpus| count(gpus, "GPU")).unwrap_or_default();
    let lists = match row.is_traced {
        true => format!("in {}", if lists.is_empty() { "no list" } else { &lists }),
        false => format!("lists: {lists}"),
    };
    let waivers = row.waivers().iter().map(|it| format!("waived on {} ({})", it.place(), it.why()));
    let facts = [configs, models, shapes, gpus, lists].into_iter().chain(waivers);
    facts.filter(|fact| !fact.is_empty()).join(";\n")
}

fn cells(row: &Row) -> Cells {
    fn texts(values: impl IntoIterator<Item = impl ToString>) -> Vec<String> {
        values.into_iter().map(|value| value.to_string()).collect()
    }
    [
        texts([row.title()]),
        texts(row.configs()),
        texts(row.models()),
        texts(row.shapes()),
        texts(row.gpu_count()),
        if row.is_traced { row.lists() } else { texts(["?"]) },
        texts(row.waivers().iter().map(|waiver| waiver.place()).sorted().dedup()),
    ]
}

/// It has no column that is empty throughout, but for the lists: to be in none is news.
fn table(rows: &[Cells]) -> Vec<String> {
    let is_telling =
        |&at: &usize| HEADINGS[at] == "LISTS" || rows.iter().any(|it| !it[at].is_empty());
    let columns = (0..HEADINGS.len()).filter(is_telling).collect_vec();
    let cell = |values: &[String]| if values.is_empty() { "-".into() } else { joined(values, ",") };
    let body = rows.iter().map(|row| columns.iter().map(|&at| cell(&row[at])).collect());
    let heading =
        (!rows.is_empty()).then(|| columns.iter().map(|&at| HEADINGS[at].into()).collect());
    aligned(heading.into_iter().chain(body).collect(), usize::MAX)
        .iter()
        .map(|it| it.concat())
        .collect()
}

pub fn print_remnants(remnants: &[Remnant], console: &mut Console) {
    for files in remnants.chunk_by(|a, b| a.what == b.what) {
        console.line(format!("  {}", files[0].what));
        for Remnant { file, lines, .. } in files {
            let colon = if lines.is_empty() { "" } else { ":" };
            print_wrapped("    ", &format!("{file}{colon}{}", joined(lines, ",\n")), console);
        }
    }
}

/// Joins as many of the lines of `text` as fit.
fn print_wrapped(indent: &str, text: &str, console: &mut Console) {
    let room = Console::width().saturating_sub(indent.len());
    let fill =
        |line: String, piece: String| match line.chars().count() + piece.chars().count() < room {
            true => Ok(format!("{line} {piece}")),
            false => Err((line, piece)),
        };
    text.lines()
        .map(String::from)
        .coalesce(fill)
        .for_each(|line| console.line(format!("{indent}{line}")));
}

//! Turns near-copies in one folder into the rows of a `for`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use itertools::Itertools;

use super::idioms;
use super::imported::Imported;
use super::line::{Effect, SpecLine, share_between_roles};
use super::names::{self, STEM};
use crate::plan::Role;
use crate::value::{Key, quoted};

/// More columns than this no longer read as a table.
const MOST_COLUMNS: usize = 11;
/// The formatter gives each cell of a longer row a line of its own.
const LONGEST_ROW: usize = 120;
/// Near-copies have near names, so only the latest groups are tried.
const GROUPS_TRIED: usize = 16;

/// A test, or a loop around one.
pub struct PrintedTest {
    /// The file whose variants it stands for.
    pub family: Option<PathBuf>,
    /// The stem of its spec file.
    pub home: String,
    pub comments: Vec<String>,
    /// As it stands after `test`.
    pub name: String,
    pub table: Option<TestTable>,
    pub uses: Vec<String>,
    pub lines: Vec<SpecLine>,
}

pub struct TestTable {
    pub variables: Vec<String>,
    pub rows: Vec<TableRow>,
}

pub struct TableRow {
    pub comments: Vec<String>,
    pub cells: Vec<String>,
}

impl PrintedTest {
    /// Whether a line reads a loop variable, and so cannot move into a profile.
    pub fn is_bound(&self, line: &SpecLine) -> bool {
        let reads = |table: &TestTable| {
            table.variables.iter().any(|variable| variable == line.value())
                || line.value().contains(&format!("{{{STEM}}}"))
        };
        matches!(line.action, Effect::SetIfGiven(_)) || self.table.as_ref().is_some_and(reads)
    }
}

/// `homes` has each test's spec file, and `taken` the names that a loop variable must not hide.
pub fn declarations(
    imported: &[Imported],
    homes: &[String],
    taken: &BTreeSet<String>,
) -> Vec<PrintedTest> {
    let mut groups: Vec<Vec<GroupMember>> = Vec::new();
    for (test, home) in imported.iter().zip(homes) {
        let lines = test.lines.iter().map(|line| (&line.path[..], line)).collect();
        let member = GroupMember { test, home, lines };
        let recent = groups.iter().enumerate().rev().take(GROUPS_TRIED);
        let fitting = recent.filter_map(|(position, group)| {
            Some((width(group, &member).filter(|&width| width <= MOST_COLUMNS)?, position))
        });
        match fitting.min() {
            Some((_, position)) => groups[position].push(member),
            None => groups.push(vec![member]),
        }
    }
    let block =
        |group: &Vec<_>| if group.len() == 1 { single(&group[0]) } else { table(group, taken) };
    groups.iter().map(block).collect()
}

struct GroupMember<'a> {
    test: &'a Imported<'a>,
    home: &'a str,
    lines: BTreeMap<&'a [Key], &'a SpecLine>,
}

impl GroupMember<'_> {
    /// What all the rows of one table have in common.
    fn kinship(&self) -> impl PartialEq {
        let Self { test, home, .. } = *self;
        (test.input.family(), home, test.input.test.format, test.folder(), &test.prefix)
    }
}

/// How the members of a group stand at one path.
enum Column<'a> {
    Same(&'a Effect),
    /// The path of the file, or the test's name stated again.
    Named(String),
    /// A cell for each member; `None` where it lacks the key.
    Cells(Vec<Option<&'a str>>),
    /// No table can say it.
    Impossible,
}

fn column<'a>(members: &[&GroupMember<'a>], path: &[Key]) -> Column<'a> {
    let lines: Vec<Option<&SpecLine>> =
        members.iter().map(|member| member.lines.get(path).copied()).collect();
    if let Ok(Some(action)) = lines.iter().map(|line| line.map(|it| &it.action)).all_equal_value() {
        return Column::Same(action);
    }
    let cells: Vec<_> =
        members.iter().map(|member| member.test.constants.get(path).map(String::as_str)).collect();
    let file = |it: &GroupMember| idioms::mentioning(&it.test.input.file, &it.test.stem, STEM);
    let is_file = path == [Key::from("file")];
    if is_file && let Ok(file) = members.iter().copied().map(file).all_equal_value() {
        Column::Named(file)
    } else if members.iter().zip(&cells).all(|(it, cell)| *cell == Some(&quoted(&it.test.stem))) {
        Column::Named(STEM.into())
    } else if lines.iter().zip(&cells).any(|(line, cell)| line.is_some() && cell.is_none())
        || cells.contains(&None) && cells.contains(&Some("null"))
        || is_file
    {
        Column::Impossible
    } else {
        Column::Cells(cells)
    }
}

/// What makes two columns one: the same cells for the same option, in whichever role. Other values
/// that are equal in every row are so by chance, and whoever adds a row must be able to part them.
fn identity<'a>(path: &'a [Key], cells: Vec<Option<&'a str>>) -> (&'a [Key], Vec<Option<&'a str>>) {
    let is_in_role = Role::named(path[0].as_str()).is_some();
    (&path[usize::from(is_in_role)..], cells)
}

/// The columns that `group` would need with `member` in it, if it can take that.
fn width(group: &[GroupMember], member: &GroupMember) -> Option<usize> {
    // The work of joining grows with the group, and a longer table is hard to read anyway.
    const MOST_ROWS: usize = 40;
    let (format, first) = (member.test.input.test.format, &group[0]);
    if !format.has_launcher || group.len() == MOST_ROWS || member.kinship() != first.kinship() {
        return None;
    }
    let members: Vec<_> = group.iter().chain([member]).collect();
    let paths: BTreeSet<_> = members.iter().flat_map(|member| member.lines.keys()).collect();
    let mut distinct = BTreeSet::new();
    for path in paths {
        match column(&members, path) {
            Column::Impossible => return None,
            Column::Cells(cells) => distinct.extend([identity(path, cells)]),
            _ => {}
        }
    }
    let row = |(position, member): (usize, &&GroupMember)| {
        let cells =
            distinct.iter().map(|(_, cells)| cells[position].unwrap_or("null").len() + ", ".len());
        "  [\"\"],".len() + member.test.stem.len() + cells.sum::<usize>()
    };
    let mut lengths = members.iter().enumerate().map(row);
    lengths.all(|length| length <= LONGEST_ROW).then_some(distinct.len())
}

/// Drops what only says the default.
fn tidy(mut lines: Vec<SpecLine>) -> Vec<SpecLine> {
    let is_count =
        |line: &SpecLine| line.is_in_role() && line.path[1..] == ["num_instances".into()];
    lines.retain(|line| !(line.value() == "1" && is_count(line) && line.comments.is_empty()));
    share_between_roles(lines)
}

fn single(&GroupMember { test, home, .. }: &GroupMember) -> PrintedTest {
    let suite = test.input.usage.suite.as_ref().map_or(String::new(), |it| format!(": {it}"));
    let name = Key::from(test.name().as_str()).literal() + &suite;
    PrintedTest {
        family: test.input.family().map(Into::into),
        home: home.into(),
        comments: test.comments.clone(),
        name,
        table: None,
        uses: Vec::new(),
        lines: tidy(test.lines.clone()),
    }
}

fn table(group: &[GroupMember], taken: &BTreeSet<String>) -> PrintedTest {
    let (members, first): (Vec<_>, _) = (group.iter().collect(), group[0].test);
    let has_same_comments = group.iter().map(|member| &member.test.comments).all_equal();
    let row = |member: &GroupMember| TableRow {
        comments: if has_same_comments { Vec::new() } else { member.test.comments.clone() },
        cells: vec![quoted(&member.test.stem)],
    };
    let mut table =
        TestTable { variables: vec![STEM.into()], rows: group.iter().map(row).collect() };
    let mut variables = BTreeMap::new();
    let mut lines = Vec::new();
    let samples = group.iter().flat_map(|member| &member.test.lines);
    for sample in samples.unique_by(|line| &line.path) {
        let action = match column(&members, &sample.path) {
            Column::Same(action) => action.clone(),
            Column::Named(text) => Effect::Set(text),
            Column::Impossible => {
                unreachable!("`width` admits no member that makes a column impossible")
            }
            Column::Cells(cells) => {
                let entry = variables.entry(identity(&sample.path, cells.clone()));
                let variable = entry.or_insert_with(|| {
                    for (row, cell) in table.rows.iter_mut().zip(&cells) {
                        row.cells.push(cell.unwrap_or("null").into());
                    }
                    let is_taken = |it: &String| taken.contains(it) || table.variables.contains(it);
                    let name = names::for_column(sample, is_taken);
                    table.variables.push_mut(name).clone()
                });
                let effect = if cells.contains(&None) { Effect::SetIfGiven } else { Effect::Set };
                effect(variable.clone())
            }
        };
        let of_members = group.iter().map(|member| member.lines.get(&sample.path[..]));
        let own = of_members.map(|line| line.map_or(&[][..], |line| &line.comments));
        let mut comments = sample.comments.clone();
        if own.clone().any(|own| own != comments) {
            for (row, own) in table.rows.iter_mut().zip(own) {
                row.comments.extend_from_slice(own);
            }
            comments.clear();
        }
        lines.push(SpecLine { path: sample.path.clone(), action, comments });
    }
    PrintedTest {
        family: first.input.family().map(Into::into),
        home: group[0].home.into(),
        comments: if has_same_comments { first.comments.clone() } else { Vec::new() },
        name: format!("\"{}{{{STEM}}}\"", first.prefix),
        table: Some(table),
        uses: Vec::new(),
        lines: tidy(lines),
    }
}

//! The edits of text from which all others are made: replace a value, and add or remove members.
//! None of them loses a comment.

use std::ops::Range;

use super::editor::Editor;
use super::style::{YamlStyle, one_line};
use super::tree::{Collection, Member, Shape};
use crate::text::{Edit, LineLayout, Span};
use crate::value::Value;
use crate::words::joined;

/// Collects the edits of one change to an open document.
pub struct Splicer<'a> {
    pub text: &'a Editor,
    pub style: &'a YamlStyle,
    edits: Vec<Edit>,
}

/// Which members of a collection go, and what comes.
pub struct Regrouping {
    pub stays: Vec<bool>,
    /// The text of the new members before each old one, and then of those after the last.
    pub added: Vec<Vec<String>>,
}

impl Regrouping {
    /// Returns a regrouping that changes nothing yet.
    pub fn of(collection: &Collection) -> Self {
        let count = collection.members.len();
        Self { stays: vec![true; count], added: vec![Vec::new(); count + 1] }
    }

    /// Takes each new member up to the nearest one that stays.
    fn close_gaps(&mut self) {
        let mut slot = 0;
        for (position, &stays) in self.stays.iter().enumerate() {
            if stays {
                slot = position + 1;
            } else {
                let moved = std::mem::take(&mut self.added[position + 1]);
                self.added[slot].extend(moved);
            }
        }
    }
}

impl<'a> Splicer<'a> {
    pub fn new(text: &'a Editor) -> Self {
        Self { text, style: &text.style, edits: Vec::new() }
    }

    /// Returns the edits in order, or `None` if some overlap.
    pub fn finish(self) -> Option<Vec<Edit>> {
        self.text.settle(self.edits)
    }

    pub fn splice(&mut self, range: Range<usize>, text: impl Into<String>) {
        self.edits.push(Edit::new(range, text));
    }

    pub fn insert(&mut self, at: usize, text: impl Into<String>) {
        self.splice(at..at, text);
    }

    /// Writes `new` in place of a member's value. Its anchor stays, and its tag goes.
    pub fn replace(&mut self, parent: &Collection, member: &Member, new: &Value) {
        let (text, old) = (self.text, &member.value);
        let anchor = old.anchor.clone().map(|anchor| &text[anchor]);
        let was_flow = old.collection().is_some_and(|old| old.is_flow);
        let step = self.style.step(new).filter(|_| !parent.is_flow && !was_flow);
        let inline = step.is_none().then(|| one_line(new, old.quotes(), parent.is_flow));
        let head = joined(anchor.into_iter().chain(inline.as_deref()), " ");
        let is_absent = matches!(old.shape, Shape::Absent);
        let is_block = old.collection().is_some() && !was_flow;
        // An empty block scalar is one line, which may hold a comment.
        let is_spread = text[old.range.clone()].contains('\n')
            || !text.comments_in(old.range.clone()).is_empty();
        if let Some(key) = member.key.as_ref().filter(|_| parent.is_flow && is_absent) {
            self.splice_in_flow(key.syntax.range.end..member.end(), format!(": {head}"));
        } else if parent.is_flow {
            // Only a quoted key may touch its value, and only some values may touch it.
            let gap = if text[..old.range.start].ends_with(':') { " " } else { "" };
            self.splice_in_flow(old.range.clone(), format!("{gap}{head}"));
        } else if step.is_some() || is_absent || is_block || is_spread {
            self.replace_lines(member, &head, step.map(|step| (step, new)));
        } else {
            self.splice(old.range.clone(), head);
        }
    }

    /// Replaces all from a colon or dash to the end of the value's last line.
    fn replace_lines(&mut self, member: &Member, head: &str, block: Option<(usize, &Value)>) {
        let text = self.text;
        let (range, column) = (member.lead..text.line_end(member.end()), text.column(member.start));
        let mut out = if head.is_empty() { String::new() } else { format!(" {head}") };
        for comment in text.comments_in(range.clone()) {
            if comment.start() < text.line_end(member.lead) {
                let gap = &text[text.before_blanks(comment.start())..comment.start()];
                out.extend([if gap.is_empty() { " " } else { gap }, &text[comment.range()]]);
            } else {
                out.extend([&self.style.break_to(column), &text[comment.range()]]);
            }
        }
        if let Some((step, value)) = block {
            let inner = column + if member.key.is_some() { step } else { 2 };
            let is_compact = member.key.is_none() && out.is_empty();
            out += &if is_compact { " ".into() } else { self.style.break_to(inner) };
            out += &self.style.block(value, inner);
        }
        self.splice(range, out);
    }

    /// Replaces a range inside brackets. A line may break anywhere there, so its comments follow `new`.
    fn splice_in_flow(&mut self, range: Range<usize>, mut new: String) {
        let text = self.text;
        let comments = text.comments_in(range.clone());
        if !comments.is_empty() {
            let line_break = self.style.break_to(text.column(range.start) + 1);
            comments.iter().for_each(|it| new.extend([&line_break, &text[it.range()]]));
            new += &line_break;
        }
        self.splice(range, new);
    }

    /// Removes and adds members as planned. A block collection must be left with some member.
    pub fn regroup(&mut self, collection: &Collection, mut plan: Regrouping) {
        if plan.stays.contains(&false) || plan.added.iter().any(|added| !added.is_empty()) {
            plan.close_gaps();
            match collection.is_flow {
                true => self.regroup_flow(collection, plan),
                false => self.regroup_block(collection, plan),
            }
        }
    }

    fn regroup_block(&mut self, collection: &Collection, mut plan: Regrouping) {
        let (text, column) = (self.text, self.text.column(collection.start));
        if plan.stays[0] {
            for new in &plan.added[0] {
                self.insert(collection.start, new.clone() + &self.style.break_to(column));
            }
        } else {
            plan.added.swap(0, 1);
        }
        for (position, member) in collection.members.iter().enumerate() {
            if !plan.stays[position] {
                let comments = text.comments_in(member.start..text.next_line(member.end()));
                self.remove_lines(member, comments);
            }
            for new in &plan.added[position + 1] {
                self.insert(text.next_line(member.end()), self.style.line(column, new));
            }
        }
    }

    /// Removes a member of a block collection, and leaves these comments in its place.
    pub fn remove_lines(&mut self, member: &Member, comments: &[Span]) {
        let text = self.text;
        // The first key of a list's item shares its line with the dash.
        let mut left =
            String::from(if text.opens_line(member.start) { "" } else { self.style.newline });
        let column = text.column(member.start);
        left.extend(comments.iter().map(|comment| self.style.line(column, &text[comment.range()])));
        self.splice(text.before_blanks(member.start)..text.next_line(member.end()), left);
    }

    fn regroup_flow(&mut self, collection: &Collection, mut plan: Regrouping) {
        let (text, members) = (self.text, &collection.members[..]);
        let Some(last) = members.last() else {
            return self.insert(collection.start + 1, plan.added[0].join(", "));
        };
        let is_tight =
            members[0].comma.is_some_and(|at| !text[at + 1..].starts_with([' ', '\r', '\n']));
        let comma = if is_tight { "," } else { ", " };
        let has_own_line = |member: &Member| {
            text.opens_line(member.start)
                && text.closes_line(member.comma.map_or(member.end(), |comma| comma + 1))
        };
        let leading = std::mem::take(&mut plan.added[0]);
        match plan.stays.iter().position(|&stays| stays) {
            _ if leading.is_empty() => {}
            Some(first) if has_own_line(&members[first]) => {
                let between =
                    format!(",{}", self.style.break_to(text.column(members[first].start)));
                self.insert(members[first].start, leading.join(&between) + &between);
            }
            Some(first) => self.insert(members[first].start, leading.join(comma) + comma),
            None => {
                self.splice_in_flow(members[0].start..members[0].end(), leading.join(comma));
                plan.stays[0] = true;
            }
        }
        let last_left = plan.stays.iter().rposition(|&stays| stays);
        let mut cuts = Vec::new();
        for (position, member) in members.iter().enumerate() {
            let own_comma = member.comma.map(|comma| {
                let start = if text.opens_line(comma) { comma } else { member.end() };
                start..text.after_blanks(comma + 1)
            });
            if !plan.stays[position] {
                cuts.push(member.start..member.end());
                cuts.extend(own_comma);
                continue;
            }
            let (added, ends_bare) =
                (&plan.added[position + 1], Some(position) == last_left && last.comma.is_none());
            if !added.is_empty() && has_own_line(member) {
                self.add_flow_lines(member, added, ends_bare);
                continue;
            }
            added.iter().for_each(|new| self.insert(member.end(), [comma, new].concat()));
            if ends_bare && own_comma.is_some() {
                // The bracket comes up with the cut, unless a comment is in its way.
                if text.comments_in(member.end()..text.line_end(last.end())).is_empty() {
                    self.splice(member.end()..last.end(), "");
                    break;
                }
                cuts.extend(own_comma);
            }
        }
        for run in cuts.chunk_by(|a, b| a.end == b.start) {
            self.splice_in_flow(text.tidy_cut(run[0].start..run[run.len() - 1].end), String::new());
        }
    }

    fn add_flow_lines(&mut self, after: &Member, added: &[String], ends_bare: bool) {
        let (text, column) = (self.text, self.text.column(after.start));
        if after.comma.is_none() {
            self.insert(after.end(), ",");
        }
        let lines = added.join(&format!(",{}", self.style.break_to(column)));
        let lines = self.style.line(column, &(lines + if ends_bare { "" } else { "," }));
        self.insert(text.next_line(after.comma.unwrap_or(after.end())), lines);
    }
}

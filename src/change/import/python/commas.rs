//! Edits a series of items between commas, and keeps the layout of those that stay.

use std::ops::Range;

use crate::text::{Edit, LineLayout};

/// The items of a list, a dict or an import.
pub struct Commas<'a> {
    text: &'a str,
    slots: Vec<Slot>,
}

/// An item with the blanks and comments before it, its comma, and a comment after that.
struct Slot {
    range: Range<usize>,
    /// Where the item starts, with any brackets around it.
    start: usize,
    comma: Option<usize>,
}

pub enum Fate {
    Stays,
    Goes,
    /// This text takes the item's place.
    Becomes(String),
    /// The item stays, with this text as a new item before it.
    Follows(String),
}

impl<'a> Commas<'a> {
    /// `inside` is what the brackets hold.
    pub fn new(text: &'a str, inside: Range<usize>, items: &[Range<usize>]) -> Self {
        let mut start = past_comment(text, inside.start, inside.end);
        let limits = items.iter().skip(1).map(|next| next.start).chain([inside.end]);
        let slot = |(item, limit): (&Range<usize>, usize)| {
            let comma = code(text, item.end..limit).find(|&(_, c)| c == ',').map(|(at, _)| at);
            let last = comma.or_else(|| Some(code(text, item.end..limit).last()?.0));
            let end = past_comment(text, last.map_or(item.end, |at| at + 1), limit);
            let range = std::mem::replace(&mut start, end)..end;
            let opener = code(text, range.start..item.start).next();
            Slot { range, start: opener.map_or(item.start, |(at, _)| at), comma }
        };
        Self { text, slots: items.iter().zip(limits).map(slot).collect() }
    }

    /// All that goes with the item at `position`.
    pub fn extent(&self, position: usize) -> Range<usize> {
        self.slots[position].range.clone()
    }

    /// Gives each item its fate. If the series had no trailing comma, it gets none.
    pub fn edit(&self, fates: &[Fate]) -> Option<Edit> {
        let (first, last) = (self.slots.first()?, self.slots.last()?);
        let (mut new, mut comma) = (String::new(), None);
        // The blanks before an item that went, which the next on its line takes over.
        let mut vacated: Option<&str> = None;
        for (slot, fate) in self.slots.iter().zip(fates) {
            let own = self.lead(slot);
            let lead = vacated.take().filter(|_| !own.contains('\n')).unwrap_or(own);
            match fate {
                Fate::Goes => vacated = Some(lead),
                Fate::Becomes(item) => {
                    new.extend([lead, item, ","]);
                    comma = Some(new.len() - 1);
                }
                Fate::Stays | Fate::Follows(_) => {
                    let mut lead = lead;
                    if let Fate::Follows(item) = fate {
                        new.extend([lead, item, ","]);
                        lead = if lead.is_empty() { " " } else { lead };
                    }
                    let mut start = slot.range.start;
                    if !own.contains('\n') {
                        new += lead;
                        start += own.len();
                    }
                    comma = slot.comma.map(|at| new.len() + at - start);
                    new += &self.text[start..slot.range.end];
                }
            }
        }
        // The closing bracket must not land in a comment.
        let may_end_in_comment = comma.is_none_or(|at| at + 1 < new.len());
        if may_end_in_comment && !self.text[last.range.end..].starts_with(['\r', '\n']) {
            new += vacated.unwrap_or_default();
        } else if let Some(at) = comma.filter(|_| last.comma.is_none()) {
            new.remove(at);
        }
        Some(Edit::new(first.range.start..last.range.end, new))
    }

    /// The line break and indent before an item, or its blanks if it starts no line.
    fn lead(&self, slot: &Slot) -> &'a str {
        let before = &self.text[slot.range.start..slot.start];
        let line = match before.rfind('\n') {
            Some(at) => &before[at - usize::from(before[..at].ends_with('\r'))..],
            None => before,
        };
        &line[..line.len() - line.trim_start().len()]
    }
}

/// The characters between two items that are neither blank nor in a comment.
fn code(text: &str, gap: Range<usize>) -> impl Iterator<Item = (usize, char)> {
    let mut is_comment = false;
    let characters = text[gap.clone()].char_indices().map(move |(at, c)| (gap.start + at, c));
    characters.filter(move |&(_, c)| {
        is_comment = c == '#' || is_comment && c != '\n';
        !is_comment && !c.is_whitespace()
    })
}

/// The end of the line if only a comment follows `at` there, and otherwise `at`.
fn past_comment(text: &str, at: usize, limit: usize) -> usize {
    let rest = &text[at..text[..limit].line_end(at)];
    if rest.trim_start().starts_with('#') { at + rest.len() } else { at }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::import::python::ModuleCode;

    /// The items are `A`, `B` and `C`, and `fates` has a letter for each.
    fn edited(text: &str, fates: [char; 3]) -> String {
        let items = ['A', 'B', 'C'].map(|item| text.find(item).map(|at| at..at + 1).unwrap());
        let fates = fates.map(|fate| match fate {
            's' => Fate::Stays,
            'g' => Fate::Goes,
            'b' => Fate::Becomes("N".into()),
            _ => Fate::Follows("N".into()),
        });
        let edit = Commas::new(text, 1..text.len() - 1, &items).edit(&fates).unwrap();
        crate::text::apply(text, [edit])
    }

    #[test]
    fn what_stays_keeps_its_layout_and_its_comments() {
        assert_eq!(edited("[A, B, C]", ['g', 's', 'g']), "[B]");
        assert_eq!(edited("[A, B,\n C]", ['f', 's', 'g']), "[N, A, B]");
        assert_eq!(
            edited("[\n  # a\n  A,\n  B,  # b\n  # c\n  C,\n]", ['b', 's', 'g']),
            "[\n  N,\n  B,  # b\n]"
        );
    }

    #[test]
    fn any_fates_in_any_layout_give_python_with_just_those_items() {
        let layouts = [
            "[A, B, C]",
            "[  # x\r\n\t(A),  # y, z\r\n\tB, (\r\n\tC\r\n\t)]",
            "[A,  # x\n B,  # y\n C]",
            "[\n A  # x\n , B,\n\n # y\n C  # z\n]",
            "[A, # x\n B, C,]",
        ];
        for text in layouts {
            for number in 0..64 {
                let fates = [0, 2, 4].map(|shift| ['s', 'g', 'b', 'f'][number >> shift & 3]);
                let new = edited(text, fates);
                let expected =
                    fates.iter().zip("ABC".chars()).flat_map(|(fate, item)| match fate {
                        's' => vec![item],
                        'g' => vec![],
                        'b' => vec!['N'],
                        _ => vec!['N', item],
                    });
                let module = ModuleCode::parse(&new).unwrap_or_else(|| panic!("{fates:?}: {new}"));
                let names = super::super::module::Nodes::of(module.body());
                assert_eq!(String::from_iter(names.names()), String::from_iter(expected), "{new}");
            }
        }
    }
}

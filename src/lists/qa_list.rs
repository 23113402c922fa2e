//! QA lists: `.txt` files with a test on each line.

use rustc_hash::FxHashMap;

use super::mako::{Template, TemplateLine};
use super::parts::Parts;
use super::test_list::{Dialect, malformed, spanned_lines};
use crate::plan::{Entry, EntryStamp, ListBlock, ListFile};
use crate::text::{FileId, Span, range_in};

pub fn read(file: FileId, text: &str) -> ListFile {
    const STRAY: &str = "the file is rendered as a Mako template, where this `%` fits no statement";
    const UNCLOSED: &str = "the file is rendered as a Mako template, and this is never closed";
    let (mut list, mut template) = (ListFile::empty(file), Template::new(text));
    let mut stamps = Vec::new();
    list.blocks.push(ListBlock::of_qa());
    for (number, line, span) in spanned_lines(file, text) {
        match template.next(line) {
            TemplateLine::Text => {
                let parts = Parts::of(line, Dialect::Qa);
                let stamp = parts.owner.map(|owner| EntryStamp { owner, line: number });
                stamps.extend(parts.stamped_id.zip(stamp));
                if let Some(entry) = list.add_line(line, number, span, Dialect::Qa) {
                    entry.stamp = stamp;
                    if !template.is_within_a_statement() {
                        entry.block = 0;
                    }
                }
            }
            // Two branches may name one test, so each is a block.
            TemplateLine::Code if template.is_within_a_statement() => {
                list.blocks.push(ListBlock::of_qa())
            }
            TemplateLine::Code | TemplateLine::Computed => {}
            TemplateLine::Stray => {
                let cure = "write `% if condition:` and `% endif`, or start a comment with `#`";
                list.malformed.push(malformed(line, span, (STRAY.into(), cure)));
            }
        }
    }
    for line in template.unclosed().map(str::trim) {
        let flaw = (UNCLOSED.into(), "add its `% endif`, `% endfor`, `%>` or closing tag");
        list.malformed.push(malformed(line, Span::new(file, range_in(text, line)), flaw));
    }
    hand_out(stamps, &mut list.entries);
    list
}

/// Gives each stamp to one entry with its ID, wherever that stands. Of several, the plain one just
/// under the stamp has the best claim, then the first plain one, then the first.
fn hand_out(mut stamps: Vec<(&str, EntryStamp)>, entries: &mut [Entry]) {
    stamps.retain(|&(id, stamp)| {
        let under = entries.binary_search_by_key(&(stamp.line + 1), |entry| entry.line).ok();
        let fits =
            |entry: &&mut Entry| entry.has_plain_form && entry.stamp.is_none() && entry.name == id;
        let taker = under.map(|position| &mut entries[position]).filter(fits);
        taker.map(|entry| entry.stamp = Some(stamp)).is_none()
    });
    let mut waiting: FxHashMap<&str, Vec<EntryStamp>> = FxHashMap::default();
    stamps.into_iter().rev().for_each(|(id, stamp)| waiting.entry(id).or_default().push(stamp));
    for is_plain in [true, false] {
        for entry in
            entries.iter_mut().filter(|it| it.has_plain_form == is_plain && it.stamp.is_none())
        {
            entry.stamp = waiting.get_mut(entry.name.as_str()).and_then(Vec::pop);
        }
    }
}

/// Whether the list's template computes names, so that it may run tests that no entry shows.
pub fn computes_names(text: &str) -> bool {
    let mut template = Template::new(text);
    memchr::memchr3(b'$', b'%', b'\\', text.as_bytes()).is_some()
        && text.lines().any(|line| template.next(line) == TemplateLine::Computed)
}

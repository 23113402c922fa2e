//! The text that an existing file should get, so that it holds its output with the least change.

use super::differences::Drift;
use crate::stamp::FileStamp;
use crate::text::{FileId, line_ending, split_bom, without_bom};
use crate::value::{Map, Node, ValueMismatch};
use crate::words::joined;
use crate::yaml;

#[derive(Default)]
pub struct Renewal {
    pub text: String,
    /// Whether the file already says all that the output does, and nothing else.
    pub says_the_same: bool,
    pub loses_comments: bool,
    pub drift: Vec<Drift>,
}

/// The project's header as comment lines, now and at the last build.
pub struct Headers<'a> {
    pub present: &'a str,
    pub former: &'a str,
}

/// Renews the module or the stubs, which are replaced whole. Returns `None` if `old` can stay.
pub fn of_text(old: &str, fresh: &str) -> Option<Renewal> {
    // A checkout with CRLF endings keeps them.
    let unix = old.replace("\r\n", "\n");
    if unix == fresh {
        return None;
    }
    let around = |text| split_at_stamp(text).map(|(_, around)| around);
    let says_the_same = around(&unix).is_some_and(|old| Some(old) == around(fresh));
    let text = fresh.replace('\n', line_ending(old));
    Some(Renewal { text, says_the_same, ..Renewal::default() })
}

/// A file's stamp, and the text before and after it.
fn split_at_stamp(text: &str) -> Option<(FileStamp<'_>, [&str; 2])> {
    let (stamp, line) = FileStamp::find(text)?;
    Some((stamp, [&text[..line.start], &text[line.end..]]))
}

/// Renews a config, which is compared as data and edited in place. Returns `None` if `old` can stay.
pub fn of_config(old: &str, fresh: &str, wanted: &Map, headers: &Headers) -> Option<Renewal> {
    let (bom, body) = split_bom(old);
    // Bytes that are no UTF-8 have become replacement characters, which must not be saved.
    let document = yaml::read(FileId::default(), body).ok().filter(|document| {
        document.duplicates.is_empty() && !body.contains(char::REPLACEMENT_CHARACTER)
    });
    let data = document.as_ref().and_then(|document| document.root.as_map());
    let says_the_same = data == Some(wanted);
    let edited = match says_the_same {
        true => Some(body.to_owned()),
        false => data.and_then(|_| yaml::update(body, wanted)),
    };
    let drift = data.into_iter().flat_map(|data| data.mismatches(wanted)).map(drift).collect();
    let loses_comments = edited.is_none() && headers.leave_comments_in(old);
    let text = match edited {
        Some(edited) => [bom, &with_top(&edited, fresh, headers)].concat(),
        None => fresh.replace('\n', line_ending(old)),
    };
    (text != old).then_some(Renewal { text, says_the_same, loses_comments, drift })
}

/// Returns `text` with the stamp of `fresh`, and with the project's header in place of its former one.
fn with_top(text: &str, fresh: &str, headers: &Headers) -> String {
    let Some((wanted, _)) = FileStamp::find(fresh) else { return text.to_owned() };
    let as_saved = |lines: &str| lines.replace('\n', line_ending(text));
    let line = as_saved(&wanted.to_string());
    let Some((stamp, [above, below])) = split_at_stamp(text) else {
        // A licence stays at the very top.
        let comments = text.split_inclusive('\n').take_while(|line| line.starts_with('#'));
        let (above, below) = text.split_at(comments.map(str::len).sum());
        return [above, &line, below].concat();
    };
    let (former, present) = (as_saved(headers.former), as_saved(headers.present));
    let has_it_already = former.len() < present.len() && above.contains(&present);
    let new_above =
        if has_it_already { above.into() } else { above.replacen(&former, &present, 1) };
    match new_above == above && stamp == wanted {
        true => text.to_owned(),
        false => [&new_above, &line, below].concat(),
    }
}

impl Headers<'_> {
    /// Whether a config holds a comment besides these and its stamp.
    pub fn leave_comments_in(&self, text: &str) -> bool {
        let text = without_bom(text);
        let comments: Vec<&str> = match yaml::read(FileId::default(), text) {
            Ok(document) => document.comments.iter().map(|span| &text[span.range()]).collect(),
            Err(_) => text.lines().filter_map(|line| Some(&line[line.find('#')?..])).collect(),
        };
        let is_of_a_header =
            |comment| self.present.lines().chain(self.former.lines()).any(|line| line == comment);
        comments.iter().any(|it| FileStamp::find(it).is_none() && !is_of_a_header(it.trim_end()))
    }
}

fn drift(ValueMismatch { path, wanted, .. }: ValueMismatch) -> Drift {
    let set_at = wanted.filter(|node| !node.origin.is_default()).map(Node::span);
    Drift { path: joined(path, "."), set_at }
}

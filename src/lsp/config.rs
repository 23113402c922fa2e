//! Completion and hover in a YAML config.

use std::ops::Range;

use gen_lsp_types::{CompletionItem, Hover, Position};

use super::markup::Markup;
use super::offers::{KeyEnding, Offers, Quotes};
use super::options::{self, OptionPath, TableRoot};
use super::protocol;
use crate::configs;
use crate::engine::Engine;
use crate::engine::options::OptionInfo;
use crate::plan::Format;
use crate::text::{BLANKS, Source};
use crate::yaml::{Sketch, Word, WordKind};

const QUOTES: [char; 2] = ['"', '\''];

pub fn complete(
    source: &Source,
    engine: &Engine,
    position: Position,
) -> Option<Vec<CompletionItem>> {
    let cursor = ConfigCursor::at(source, position)?;
    let word = &cursor.words[cursor.here];
    let is_quoted = cursor.text[word.range.clone()].starts_with(QUOTES);
    let quotes = if is_quoted { Quotes::Never } else { Quotes::IfYamlNeeds };
    let mut offers = Offers::new(protocol::range(source, cursor.typed.clone()), quotes);
    let rest = source.text[cursor.typed.end..].trim_start_matches(BLANKS);
    if !is_quoted && !rest.starts_with(':') {
        offers.key_ending = KeyEnding { of_map: ":", of_value: ": " };
    }
    for place in cursor.places(word.parent) {
        if word.kind != WordKind::Value {
            let variant = place.option(engine).and_then(|map| cursor.variant_of(map));
            place.offer_keys(&mut offers, engine, variant);
        }
        if let Some(option) = place.option(engine).filter(|_| word.kind != WordKind::Key) {
            options::offer_strings(&mut offers, &option.facts, engine.releases);
            if word.kind == WordKind::Value && !is_quoted {
                options::offer_literals(&mut offers, &option.facts);
            }
        }
    }
    Some(offers.items)
}

pub fn hover(
    source: &Source,
    engine: &Engine,
    position: Position,
    markup: Markup,
) -> Option<Hover> {
    let cursor = ConfigCursor::at(source, position).filter(|cursor| !cursor.typed.is_empty())?;
    let word = &cursor.words[cursor.here];
    let key = if word.kind == WordKind::Key { Some(cursor.here) } else { word.parent };
    let option = cursor.places(key).iter().find_map(|place| place.option(engine))?;
    let contents = markup.content(options::describe(option, engine.releases)).into();
    Some(Hover { contents, range: Some(protocol::range(source, cursor.typed)) })
}

struct ConfigCursor {
    format: &'static Format,
    /// The name that the cursor touches in the buffer.
    typed: Range<usize>,
    /// The cursor's document, with a letter at the cursor if nothing is typed there yet.
    text: String,
    words: Vec<Word>,
    /// The position of the cursor's word.
    here: usize,
}

impl ConfigCursor {
    /// `None` in a comment, and in a file or a block of text that is no config.
    fn at(source: &Source, position: Position) -> Option<Self> {
        let is_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
        let offset = protocol::offset(source, position);
        let document = configs::document_at(source, offset);
        let before = source.text[document.start..offset].trim_end_matches(is_name);
        let after = source.text[offset..document.end].trim_start_matches(is_name);
        let typed = document.start + before.len()..document.end - after.len();
        // Without a space after its colon, a value would become a part of the key.
        if before.ends_with(':') {
            return None;
        }
        let format_with = |name: &str| {
            let text = [before, name, after].concat();
            configs::format_of(&Source::new(source.path.clone(), String::new(), text))
        };
        // Half a key may be all that makes a file look foreign.
        let name = &source.text[typed.clone()];
        let no_name = if after.starts_with(':') { "~" } else { "" };
        let format = format_with(name).or_else(|| format_with(no_name))?;
        let text = [before, if name.is_empty() { "x" } else { name }, after].concat();
        let words: Vec<_> = Sketch(&text).lines().flat_map(|line| line.words).collect();
        let here = words.iter().position(|word| word.range.contains(&before.len()))?;
        Some(Self { format, typed, text, words, here })
    }

    fn unquoted(&self, word: usize) -> &str {
        self.text[self.words[word].range.clone()].trim_matches(QUOTES)
    }

    /// Where a key leads, or without one the top level: into any role, then into the sections.
    fn places(&self, key: Option<usize>) -> Vec<OptionPath<'_>> {
        let upward = std::iter::successors(key, |&key| self.words[key].parent);
        // What a merge key holds belongs to the map around it.
        let mut path: Vec<_> =
            upward.map(|it| self.unquoted(it)).filter(|&it| it != "<<").collect();
        path.reverse();
        let Some(path) = configs::path_in_test(&self.text, &path) else { return Vec::new() };
        let in_roles = self.format.roles.iter().filter_map(|(_, section)| {
            let section: Vec<_> = section.split_terminator('.').collect();
            Some(TableRoot::RoleInFile(self.format).at(path.strip_prefix(&section[..])?))
        });
        in_roles.chain([TableRoot::Sections(self.format).at(path)]).collect()
    }

    /// The `decoding_type` or `algorithm` that the cursor's map states, before or after it.
    fn variant_of<'e>(&self, map: &'e OptionInfo) -> Option<&'e str> {
        let under = |key| (0..self.words.len()).filter(move |&it| self.words[it].parent == key);
        let selector = map.facts.variant_by.as_ref()?;
        let key = under(self.words[self.here].parent).find(|&it| self.unquoted(it) == selector)?;
        map.variant_named(self.unquoted(under(Some(key)).next()?))
    }
}

//! The methods of strings, lists and dicts that tests use to make their cases.

use super::format::Pieces;
use super::interpreter::{Attempted, Evaluated, Interpreter, Stop};
use super::journal::Undo;
use super::value::{Dict, Pairs, PyArgs, PyValue, Sequence, SequenceKind};
use crate::limits;
use crate::text::Span;

impl<'a> Interpreter<'a> {
    pub fn call_method(
        &mut self,
        owner: PyValue<'a>,
        name: &str,
        arguments: &PyArgs<'a>,
        span: Span,
    ) -> Evaluated<'a> {
        let given = &arguments.positional[..];
        let result = match owner {
            PyValue::Str(template, _) if name == "format" => {
                Some(self.braces(template, arguments, span)?)
            }
            PyValue::Dict(dict) => self.dict_method(dict, name, arguments)?,
            _ if !arguments.keywords.is_empty() => None,
            PyValue::Str(text, _) => self.text_method(text, name, given, span)?,
            PyValue::Sequence(list) if list.kind == SequenceKind::List => {
                self.list_method(list, name, given)?
            }
            PyValue::Path(..) if ["resolve", "absolute", "as_posix"].contains(&name) => Some(owner),
            _ => None,
        };
        Ok(result.unwrap_or_else(|| self.call_unknown(owner, arguments)))
    }

    fn text_method(
        &mut self,
        text: &'a str,
        name: &str,
        given: &[PyValue<'a>],
        span: Span,
    ) -> Attempted<'a> {
        let part = |text| PyValue::Str(text, span);
        self.charge_for(part(text))?;
        if let ("join", &[parts]) = (name, given) {
            let Some(parts) = self.items(parts)? else { return Ok(None) };
            let mut pieces = Pieces::default();
            for (position, part) in parts.into_iter().enumerate() {
                pieces.push_text(Some(if position == 0 { "" } else { text }));
                pieces.push(part);
            }
            return self.assemble(pieces, span).map(Some);
        }
        // Beyond ASCII, Python and Rust do not agree on what is a letter or a space.
        let texts: Option<Vec<_>> = given.iter().map(|it| it.as_str()).collect();
        let Some(texts) = texts.filter(|_| text.is_ascii()) else { return Ok(None) };
        let is_space = |c: char| c.is_whitespace() || ('\x1c'..='\x1f').contains(&c);
        Ok(Some(match (name, &texts[..]) {
            ("lower", []) => self.text(Some(text.to_lowercase()), span)?,
            ("upper", []) => self.text(Some(text.to_uppercase()), span)?,
            ("replace", [old, new]) if text.len() * new.len().max(1) <= limits::PYTHON_TEXT => {
                self.text(Some(text.replace(old, new)), span)?
            }
            ("strip", []) => part(text.trim_matches(is_space)),
            ("strip", [set]) => part(text.trim_matches(|c| set.contains(c))),
            ("rstrip", [set]) => part(text.trim_end_matches(|c| set.contains(c))),
            ("removeprefix", [start]) => part(text.strip_prefix(start).unwrap_or(text)),
            ("removesuffix", [end]) => part(text.strip_suffix(end).unwrap_or(text)),
            ("startswith", [start]) => PyValue::Bool(text.starts_with(start)),
            ("endswith", [end]) => PyValue::Bool(text.ends_with(end)),
            ("split", []) => {
                let words = text.split(is_space).filter(|word| !word.is_empty());
                self.sequence(SequenceKind::List, Some(words.map(part).collect()))?
            }
            ("split", [gap]) if !gap.is_empty() => {
                self.sequence(SequenceKind::List, Some(text.split(gap).map(part).collect()))?
            }
            _ => return Ok(None),
        }))
    }

    fn list_method(
        &mut self,
        list: &'a Sequence<'a>,
        name: &str,
        given: &[PyValue<'a>],
    ) -> Attempted<'a> {
        let added = match (name, given) {
            ("append", &[item]) => Some(vec![item]),
            ("extend", &[source]) => self.items(source)?,
            ("copy", []) => {
                let items = self.items(PyValue::Sequence(list))?;
                return self.sequence(SequenceKind::List, items).map(Some);
            }
            _ => None,
        };
        Ok(added.map(|added| {
            self.record(Undo::Length(list, list.items.borrow().len()));
            list.items.borrow_mut().extend(added);
            list.changes.advance();
            PyValue::None
        }))
    }

    fn dict_method(
        &mut self,
        dict: &'a Dict<'a>,
        name: &str,
        arguments: &PyArgs<'a>,
    ) -> Attempted<'a> {
        let made = match (name, &arguments.positional[..]) {
            ("get", &[key, ref default @ ..]) => {
                let default = default.first().copied().unwrap_or(PyValue::None);
                if let Some(found) = self.entry(dict, key) {
                    return Ok(Some(found.unwrap_or(default)));
                }
                self.forget([default]);
                PyValue::Unknown
            }
            ("setdefault", &[key, default]) if let Some(found) = self.entry(dict, key) => {
                self.put(dict, key, found.unwrap_or(default));
                return Ok(Some(found.unwrap_or(default)));
            }
            ("pop", &[key, ref default @ ..]) if let Some(found) = self.entry(dict, key) => {
                self.remove(dict, key)?;
                return found.or(default.first().copied()).ok_or(Stop::Raised).map(Some);
            }
            ("keys" | "values" | "items", []) => {
                let item = |(key, value)| match name {
                    "keys" => Ok(key),
                    "values" => Ok(value),
                    _ => self.tuple([key, value]),
                };
                let items = dict.pairs().map(|pairs| pairs.into_iter().map(item).collect());
                self.sequence(SequenceKind::View, items.transpose()?)?
            }
            ("copy", []) => self.dict(dict.pairs())?,
            ("update", _) => {
                let pairs = self.pairs_of(arguments)?;
                self.update(dict, pairs)?;
                PyValue::None
            }
            _ => return Ok(None),
        };
        Ok(Some(self.made_from(made, &[PyValue::Dict(dict)])))
    }

    /// Copies so many levels of lists, dicts and config objects. `made` has each original so far with
    /// its copy, as what was shared in the original is shared in the copy.
    pub fn copy(
        &mut self,
        value: PyValue<'a>,
        levels: usize,
        made: &mut Vec<(PyValue<'a>, PyValue<'a>)>,
    ) -> Evaluated<'a> {
        self.charge(made.len())?;
        let earlier = made.iter().find(|(original, _)| original.address() == value.address());
        let earlier = earlier.map(|&(_, copy)| copy);
        let mut inner = |this: &mut Self, it| this.descend(|this| this.copy(it, levels - 1, made));
        let copy = match value {
            _ if levels == 0 || value.address().is_none() => return Ok(value),
            _ if let Some(copy) = earlier => return Ok(copy),
            PyValue::Dict(dict) | PyValue::Config(dict) if let Some(pairs) = dict.pairs() => {
                let pairs = pairs.into_iter().map(|(key, value)| Ok((key, inner(self, value)?)));
                let pairs = pairs.collect::<Result<_, _>>()?;
                let copy =
                    self.new_dict(Dict { config: dict.config, ..Dict::default() }, Some(pairs))?;
                if dict.config.is_some() { PyValue::Config(copy) } else { PyValue::Dict(copy) }
            }
            PyValue::Sequence(list)
                if matches!(list.kind, SequenceKind::List | SequenceKind::Tuple)
                    && let Some(items) = self.items(value)? =>
            {
                let items =
                    items.into_iter().map(|it| inner(self, it)).collect::<Result<_, _>>()?;
                self.sequence(list.kind, Some(items))?
            }
            _ => self.lose(value),
        };
        made.push((value, copy));
        Ok(copy)
    }

    /// The entries that the arguments of `dict` or `update` stand for.
    pub fn pairs_of(&mut self, arguments: &PyArgs<'a>) -> Result<Pairs<'a>, Stop> {
        let Some(mut pairs) = self.pairs_in(&arguments.positional)? else {
            self.call_unknown(PyValue::Unknown, arguments);
            return Ok(None);
        };
        pairs.extend(arguments.pairs());
        Ok(Some(pairs))
    }

    fn pairs_in(&mut self, given: &[PyValue<'a>]) -> Result<Pairs<'a>, Stop> {
        let mut pairs = Vec::new();
        match *given {
            [] => {}
            [PyValue::Dict(other)] if let Some(known) = other.pairs() => pairs = known,
            [source] if let Some(items) = self.items(source)? => {
                for item in items {
                    let Some(&[key, value]) = self.items(item)?.as_deref() else { return Ok(None) };
                    pairs.push((key, value));
                }
            }
            _ => return Ok(None),
        }
        Ok(Some(pairs))
    }
}

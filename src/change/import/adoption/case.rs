//! One dataclass case: whether a spec can stand for it, and what that spec must say.

use std::collections::BTreeMap;
use std::path::Path;

use super::written::{DRAFT, MODEL, NAME, WrittenCase};
use crate::change::import::imported::Usage;
use crate::change::import::line::SpecLine;
use crate::change::import::names;
use crate::change::import::python::{ConfigMap, is_simple_mark};
use crate::plan::{Mark, Test};
use crate::value::{Map, Node, Value};

/// A longer name would not fit in that of a config's file.
const LONGEST_NAME: usize = 200;

/// For each config in the project's folder, its position among the inputs, and its test.
pub type ImportedConfigs<'a> = BTreeMap<&'a Path, (usize, &'a Test)>;

/// A case that can move.
pub struct Movable<'a> {
    pub written: &'a WrittenCase<'a>,
    pub fields: &'a Map,
    pub name: &'a str,
    /// Its position among the cases of its function.
    pub position: usize,
    /// The positions of its config among the inputs, and of its entry in the config map.
    pub input: usize,
    pub entry: usize,
    pub usage: Usage,
}

impl<'a> Movable<'a> {
    /// Judges whether a case can move. The error says why it must stay.
    pub fn of(
        written: &'a WrittenCase<'a>,
        position: usize,
        argument: &str,
        map: &ConfigMap,
        configs: &ImportedConfigs,
    ) -> Result<Self, String> {
        let fields = written.fields(argument).ok_or("its fields are not known")?;
        let config = configs.get(written.config().ok_or("its config is not known")?);
        let &(input, config) = config.ok_or("its config is not among those imported")?;
        let text = |field: &str| fields.get(field).and_then(|node| node.value.as_str());
        let name = text(NAME).ok_or(format!("its `{NAME}` is not known"))?;
        let model = text(MODEL).ok_or(format!("its `{MODEL}` is not known"))?;
        if name.is_empty() || name.len() > LONGEST_NAME || names::plain(name) != name {
            return Err("its description cannot be the name of a test".into());
        }
        let entry = map.entries.iter().rposition(|entry| entry.key == Some(name));
        let entry = entry.filter(|_| written.key() == Some(name));
        let entry = entry.ok_or("its description is not its key in the config map")?;
        check_draft(fields, config)?;
        let usage = Usage {
            name: Some(name.into()),
            model: Some(model.into()),
            draft: text(DRAFT).map(Into::into),
            marks: written.derivable_marks(),
            lines: own_marks(written)?,
            ..Usage::default()
        };
        Ok(Self { written, fields, name, position, input, entry, usage })
    }
}

/// A case of the specs has the draft model that its config names.
fn check_draft(fields: &Map, config: &Test) -> Result<(), String> {
    let Some(field) = fields.get(DRAFT) else { return Ok(()) };
    let named = config.launch.running().find_map(|worker| config.launch.draft_model(worker));
    let named = named.map_or(Value::Null, |draft| draft.value.into());
    match field.value == named {
        true => Ok(()),
        false => Err(format!("its `{DRAFT}` is {}, but its config has {named}", field.value)),
    }
}

/// The statements for the marks of the case itself that tcc never derives.
fn own_marks(written: &WrittenCase) -> Result<Vec<SpecLine>, String> {
    let mut lines: Vec<SpecLine> = Vec::new();
    for (mark, code) in written.own_marks().ok_or("one of its marks is not known")? {
        let is_count = mark.name == Mark::GPU_COUNT && mark.number().is_some();
        if is_count || mark.named.is_some_and(|named| named.runs_on.is_some()) {
            continue;
        }
        let line = statement_for(mark).filter(|_| mark.named.is_some() || is_simple_mark(code));
        let line = line.filter(|line| lines.iter().all(|other| other.path != line.path));
        lines.push(line.ok_or(format!("a spec cannot write its `{}` mark", mark.name))?);
    }
    Ok(lines)
}

fn statement_for(mark: &Mark) -> Option<SpecLine> {
    let is_text = |item: &Node| item.value.as_str().is_some();
    match (mark.name.as_str(), &mark.argument) {
        (Mark::TIMEOUT, Some(Value::Int(seconds @ 60..))) if seconds % 60 == 0 => {
            Some(SpecLine::set(&["timeout_minutes"], seconds / 60))
        }
        // A condition is known only when pytest runs.
        (Mark::TIMEOUT | "skipif" | "xfail" | Mark::GPU_COUNT, _) => None,
        (name, None) => Some(SpecLine::set(&["marks", name], true)),
        (name, Some(value)) => {
            let are_texts = value.as_list().is_some_and(|items| items.iter().all(is_text));
            let fits = are_texts || is_scalar(value) && value.as_bool().is_none();
            fits.then(|| SpecLine::set(&["marks", name], value))
        }
    }
}

/// Whether the generated Python is sure to give back this very value. A list may have been a tuple.
pub fn is_scalar(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(_) | Value::Int(_) | Value::Str(_) => true,
        Value::Float(number) => number.is_finite(),
        _ => false,
    }
}

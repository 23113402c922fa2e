//! A function whose cases are dataclass objects, as a suite and as edits of its decorators.

use std::ops::Range;

use super::case::{self, Movable};
use super::params;
use super::written::{DRAFT, MODEL, NAME};
use crate::change::import::line::SpecLine;
use crate::change::import::python::{Commas, Fate, FunctionCode, ModuleCode, Parametrize, Uses};
use crate::lower::can_name_param;
use crate::plan::keys::Workload;
use crate::text::{Edit, LineLayout, line_ending};
use crate::value::{Value, quoted};
use crate::words::joined;

const CASE_ARGUMENT: &str = "test_config";

/// The cases of one function that move.
pub struct MovingSuite<'a> {
    pub module: &'a ModuleCode<'a>,
    pub function: &'a FunctionCode<'a>,
    /// The decorator that gives the cases.
    pub axis: &'a Parametrize<'a>,
    pub uses: Uses,
    pub cases: Vec<Movable<'a>>,
    /// How many cases the function has in all.
    pub total: usize,
}

impl<'a> MovingSuite<'a> {
    /// Returns the suite's statements, and gives each test its own. The error says why no case can move.
    pub fn statements(&mut self) -> Result<Vec<SpecLine>, String> {
        self.check_uses()?;
        let is_in_one_piece = !self.is_whole() && self.items().is_none();
        if is_in_one_piece || self.axis.has_listed_ids() && !self.takes_over() {
            let why = "its function's cases are written so that they can only move together";
            return Err(why.into());
        }
        let (function, _) = self.cases[0].written.node_id.split_once('[').unwrap_or_default();
        let mut lines = vec![SpecLine::set(&["function"], quoted(function))];
        let workload = if self.takes_over() { self.workload_axes() } else { None };
        let workload = workload.unwrap_or_default();
        if !workload.is_empty() {
            let names = [CASE_ARGUMENT].into_iter().chain(workload.iter().map(|(name, _)| *name));
            let names = format!("[{}]", joined(names.map(quoted), ", "));
            lines.push(SpecLine::set(&["arguments"], names));
        }
        lines.extend(self.id(&workload)?.map(|id| SpecLine::set(&["id"], id)));
        lines
            .extend(workload.iter().map(|(name, value)| SpecLine::set(&["workload", name], value)));
        for (position, (field, _)) in self.cases[0].fields.iter().enumerate() {
            let field = field.as_str();
            let is_read = self.uses.attributes.contains(field);
            let is_an_axis = workload.iter().any(|(name, _)| *name == field);
            let matters = is_read || self.axis.sets(field, position);
            if matters && !is_an_axis && ![NAME, MODEL, DRAFT].contains(&field) {
                lines.extend(self.field(field)?);
            }
        }
        Ok(lines)
    }

    fn check_uses(&self) -> Result<(), String> {
        let is_missing = |name: &&String| self.cases.iter().any(|it| it.fields.get(name).is_none());
        if let Some(name) = self.uses.attributes.iter().find(is_missing) {
            Err(format!("its test reads `{name}`, which is no field"))
        } else if self.uses.is_printed && !self.function.prints_cases_as(self.axis, NAME) {
            Err(format!("its test prints it, and a case of the specs prints as its `{NAME}`"))
        } else {
            Ok(())
        }
    }

    fn is_whole(&self) -> bool {
        self.cases.len() == self.total
    }

    /// Whether the suite's decorator can replace all of the function's `parametrize`.
    fn takes_over(&self) -> bool {
        self.is_whole()
            && self.axis.is_inline()
            && self.axis.argument == CASE_ARGUMENT
            && self.workload_axes().is_some()
    }

    /// The function's other parametrized arguments, if all are of the workload and no field of
    /// such a name is read for another value.
    fn workload_axes(&self) -> Option<Vec<(&'a str, i64)>> {
        let (axes, written) = (self.function.axes(), self.cases[0].written);
        let others = axes.iter().rev().filter(|axis| axis.argument != self.axis.argument);
        let value = |axis: &Parametrize<'a>| {
            let name = Workload::NAMES.into_iter().find(|name| *name == axis.argument)?;
            let value = written.argument(name)?.as_int().filter(|&value| value > 0)?;
            let differs =
                |it: &Movable| it.fields.get(name).is_some_and(|it| it.value != value.into());
            let is_read = self.uses.attributes.contains(name);
            (!is_read || !self.cases.iter().any(differs)).then_some((name, value))
        };
        others.map(value).collect::<Option<_>>().filter(|_| axes.len() == written.parts().count())
    }

    /// What stands around each case's name in its ID, unless that is nothing.
    fn id(&self, workload: &[(&str, i64)]) -> Result<Option<String>, String> {
        let around = |case: &Movable<'a>| {
            case.written.node_id.split_once('[')?.1.strip_suffix(']')?.rsplit_once(case.name)
        };
        // Beside other decorators, the suite gives only its own part of an ID, which is the name.
        let fits = |case: &Movable<'a>| {
            around(case) == around(&self.cases[0])
                && (self.takes_over() || case.written.id_of(self.axis.argument) == Some(case.name))
        };
        let shared = around(&self.cases[0]).filter(|_| self.cases.iter().all(fits));
        let (before, after) = shared.ok_or("its function's IDs do not go by the descriptions")?;
        let [before, after] = [before, after].map(|text| id_part(text, workload));
        Ok(Some(format!("\"{before}{{name}}{after}\"")).filter(|id| id != "\"{name}\""))
    }

    /// Gives each test its value of a field, and returns what the suite says of it.
    fn field(&mut self, name: &str) -> Result<Option<SpecLine>, String> {
        let values = self.cases.iter().map(|case| Some(&case.fields.get(name)?.value));
        let values: Option<Vec<&Value>> = values.collect();
        let values = values.filter(|values| values.iter().all(|it| case::is_scalar(it)));
        let values = values.ok_or(format!("a spec cannot write each `{name}` of its function"))?;
        let is_amount = |value: &&Value| value.is_null() || value.as_int().is_some_and(|it| it > 0);
        let (declaration, own) = if Workload::NAMES.contains(&name) && values.iter().all(is_amount)
        {
            let line = |value: &&Value| Some(SpecLine::set(&["workload", name], value.as_int()?));
            (None, values.iter().map(line).collect())
        } else if can_name_param(name) {
            let (declaration, own) = params::statements(name, &values);
            (Some(declaration), own)
        } else {
            return Err(format!("its field `{name}` cannot be a param"));
        };
        self.cases.iter_mut().zip(own).for_each(|(case, line)| case.usage.lines.extend(line));
        Ok(declaration)
    }

    /// The list that the cases are written in, if it has one item for each.
    fn items(&self) -> Option<Commas<'a>> {
        let (items, list) = (self.axis.items()?, self.axis.values());
        let commas = Commas::new(self.module.text, list.start + 1..list.end - 1, &items);
        (items.len() == self.total).then_some(commas)
    }

    /// Makes the function take the cases of the suite `name` from `module`.
    pub fn edits(&self, module: &str, name: &str) -> Vec<Edit> {
        let params = format!("{module}.params(\"{name}\")");
        if !self.is_whole() {
            let fate = |position| match self.cases.binary_search_by_key(&position, |it| it.position)
            {
                Ok(0) => Fate::Becomes(format!("*{params}")),
                Ok(_) => Fate::Goes,
                Err(_) => Fate::Stays,
            };
            let fates: Vec<Fate> = (0..self.total).map(fate).collect();
            return self.items().and_then(|items| items.edit(&fates)).into_iter().collect();
        }
        let mut edits = Vec::from_iter(self.replaced().into_iter().map(|it| Edit::new(it, "")));
        edits[0].text = match self.takes_over() {
            true => format!("@{module}.{name}{}", line_ending(self.module.text)),
            false => params,
        };
        // The harness's variables are wrapped, so that `env` in a spec takes effect.
        for base in self.function.environments() {
            let text = &self.module.text[base.clone()];
            edits.push(Edit::new(base, format!("{}.environment({text})", self.axis.argument)));
        }
        edits
    }

    /// The code that goes when every case moves.
    fn replaced(&self) -> Vec<Range<usize>> {
        let lines = |axis: Parametrize| self.module.text.whole_lines(axis.decorator);
        match self.takes_over() {
            true => self.function.axes().into_iter().map(lines).collect(),
            false => vec![self.axis.values()],
        }
    }

    /// Gives each test the comments that stood by its case, and returns the others that go.
    pub fn take_comments(&mut self) -> Vec<String> {
        let (module, items) = (self.module, self.items());
        let extent = |case: &Movable| Some(items.as_ref()?.extent(case.position));
        let extents: Vec<_> = self.cases.iter().filter_map(extent).collect();
        for (case, extent) in self.cases.iter_mut().zip(&extents) {
            case.usage.comments = module.comments_as_text(extent.clone()).collect();
        }
        let is_taken = |comment: &Range<usize>| {
            let next = extents.partition_point(|extent| extent.end <= comment.start);
            extents.get(next).is_some_and(|extent| extent.contains(&comment.start))
        };
        let gone = if self.is_whole() { self.replaced() } else { Vec::new() };
        let others = gone.into_iter().flat_map(|range| module.comments(range));
        others.filter(|it| !is_taken(it)).map(|it| module.text[it].trim_end().into()).collect()
    }
}

/// Text of an ID as part of a string in specs, with the usual words for the workload following it.
fn id_part(text: &str, workload: &[(&str, i64)]) -> String {
    let word = |word: &str| {
        let idiom = workload.iter().find_map(|&(name, value)| match name.strip_suffix("_tokens") {
            Some(side) => (word == format!("{side}{}k", value / 1000))
                .then(|| format!("{side}{{workload.{name} // 1000}}k")),
            None => (word == format!("conc{value}")).then(|| format!("conc{{workload.{name}}}")),
        });
        idiom.unwrap_or_else(|| {
            let literal = quoted(word);
            literal[1..literal.len() - 1].to_owned()
        })
    };
    joined(text.split('-').map(word), "-")
}

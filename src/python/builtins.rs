//! The functions of Python and its standard library that tests use to make their cases.

use std::cmp::Ordering;

use itertools::Itertools;

use super::branches::FORGIVING;
use super::format;
use super::interpreter::{Attempted, Evaluated, Interpreter, Stop};
use super::operators::{self, truth};
use super::os_path::folder_of;
use super::records::make_dataclass;
use super::value::{Items, Keyword, PathRoot, PyArgs, PyValue, SequenceKind};
use crate::text::Span;

/// Each of these makes an object that has no name.
const OPAQUE: [&str; 8] = [
    "builtins.object",
    "contextlib.nullcontext",
    "datetime.date",
    "datetime.datetime",
    "datetime.timedelta",
    "pytest.approx",
    "pytest.raises",
    "pytest.warns",
];

/// Each of these leaves a function's name, parameters and marks as they are.
const TRANSPARENT: [&str; 4] = [
    "contextlib.asynccontextmanager",
    "contextlib.contextmanager",
    "pytest.hookimpl",
    "unittest.mock.patch.dict",
];

impl<'a> Interpreter<'a> {
    pub fn call_external(
        &mut self,
        name: &'a str,
        arguments: PyArgs<'a>,
        span: Span,
    ) -> Evaluated<'a> {
        let result = match name.split_once('.').unwrap_or_default() {
            _ if FORGIVING.contains(&name) && self.trace.is_some() => Some(PyValue::External(name)),
            _ if OPAQUE.contains(&name) => {
                self.forget(arguments.all());
                Some(PyValue::Opaque)
            }
            _ if TRANSPARENT.contains(&name) => Some(match arguments.positional.last() {
                Some(&target @ (PyValue::Function(_) | PyValue::Class(_))) => target,
                _ => {
                    self.forget(arguments.all());
                    self.partial(PyValue::External(name), arguments.clone())
                }
            }),
            ("builtins", name) => self.builtin(name, &arguments, span)?,
            ("tensorrt_llm", _) => self.engine_function(name, &arguments, span)?,
            ("itertools", name) => self.itertool(name, &arguments)?,
            ("pytest" | "harness" | "generated", _) => {
                self.pytest_function(name, &arguments, span)?
            }
            _ => self.library_function(name, &arguments, span)?,
        };
        Ok(result.unwrap_or_else(|| self.call_unknown(PyValue::Unknown, &arguments)))
    }

    fn builtin(&mut self, name: &str, arguments: &PyArgs<'a>, span: Span) -> Attempted<'a> {
        let given = &arguments.positional[..];
        Ok(Some(match (name, given) {
            ("dict", _) => {
                let pairs = self.pairs_of(arguments)?;
                self.dict(pairs)?
            }
            ("type", &[object @ PyValue::Instance(_)]) => {
                self.attribute(object, "__class__", span)?
            }
            ("issubclass", &[PyValue::Class(class), PyValue::Class(base)])
                if self.trace.is_some() && class.lineage().any(|it| std::ptr::eq(it, base)) =>
            {
                PyValue::Bool(true)
            }
            ("isinstance", &[value, PyValue::External(class)]) => {
                is_instance(value, class).map(PyValue::Bool).into()
            }
            ("print" | "isinstance", _) | ("type", [_]) => PyValue::Unknown,
            _ if arguments.keywords.iter().any(|it| it.name != "strict") => return Ok(None),
            ("str", &[value]) => self.string(value, span)?,
            ("repr", &[value]) => self.text(format::repr(value), span)?,
            ("bool", &[value]) => truth(value).map(PyValue::Bool).into(),
            ("int", &[PyValue::Str(text, _)]) => text.parse().ok().map(PyValue::Int).into(),
            ("int", &[PyValue::Float(number)]) if number.abs() < 1e18 => {
                PyValue::Int(number as i64)
            }
            ("int", &[value]) => value.as_int().map(PyValue::Int).into(),
            ("float", &[PyValue::Str(text, _)]) => text.parse().ok().map(PyValue::Float).into(),
            ("float", &[value]) => value.as_float().map(PyValue::Float).into(),
            ("len", &[value]) => operators::length(value).map(|it| PyValue::Int(it as i64)).into(),
            ("any" | "all", &[source]) if let Some(items) = self.members(source)? => {
                let (decisive, truths) = (Some(name == "any"), items.into_iter().map(truth));
                let is_decided = truths.clone().contains(&decisive);
                let result = is_decided == (name == "any");
                (is_decided || !truths.into_iter().contains(&None))
                    .then_some(PyValue::Bool(result))
                    .into()
            }
            ("min" | "max", _) if let Some(numbers) = self.whole_numbers(given)? => {
                let extreme =
                    if name == "min" { numbers.iter().min() } else { numbers.iter().max() };
                extreme.copied().map(PyValue::Int).into()
            }
            ("getattr", &[owner, PyValue::Str(name, _)]) => self.attribute(owner, name, span)?,
            ("setattr", &[owner, PyValue::Str(name, place), value]) => {
                self.set_attribute(owner, name, value, place);
                PyValue::None
            }
            (_, &[target @ PyValue::Function(function)]) if let Ok(role) = name.parse() => {
                function.role.set(role);
                target
            }
            _ => return self.collection(name, given, span),
        }))
    }

    /// The arguments, or the items of the only one, if they are all ints.
    fn whole_numbers(&mut self, given: &[PyValue<'a>]) -> Result<Option<Vec<i64>>, Stop> {
        let items = if let [only] = *given { self.items(only)? } else { Some(given.into()) };
        let number = |item| if let PyValue::Int(number) = item { Some(number) } else { None };
        Ok(items.and_then(|items| items.into_iter().map(number).collect()))
    }

    /// The built-ins that make one sequence of others.
    fn collection(&mut self, name: &str, given: &[PyValue<'a>], span: Span) -> Attempted<'a> {
        let (kind, items) = match (name, given) {
            ("list", []) => (SequenceKind::List, Some(Vec::new())),
            ("tuple", []) => (SequenceKind::Tuple, Some(Vec::new())),
            ("set", []) => (SequenceKind::Set, Some(Vec::new())),
            ("list", &[source]) => (SequenceKind::List, self.items(source)?),
            ("tuple", &[source]) => (SequenceKind::Tuple, self.items(source)?),
            ("set" | "frozenset", &[source]) => (SequenceKind::Set, self.members(source)?),
            ("sorted", &[source]) => (SequenceKind::List, self.members(source)?.and_then(sorted)),
            ("reversed", &[source]) => {
                let items = self.items(source)?.map(|items| items.into_iter().rev().collect());
                (SequenceKind::Iterator, items)
            }
            ("range", _) => (SequenceKind::View, self.range(given)?),
            ("enumerate", &[source]) => {
                let numbered = |items: Vec<_>| {
                    (0..).map(PyValue::Int).zip(items).map(|(a, b)| vec![a, b]).collect()
                };
                let rows = self.items(source)?.map(numbered);
                (SequenceKind::Iterator, self.tuples(rows)?)
            }
            ("zip", _) => {
                let rows = self.columns(given)?.map(|columns| {
                    let rows = 0..columns.iter().map(Vec::len).min().unwrap_or(0);
                    rows.map(|row| columns.iter().map(|column| column[row]).collect()).collect()
                });
                (SequenceKind::Iterator, self.tuples(rows)?)
            }
            ("map", &[function, source]) if let Some(items) = self.items(source)? => {
                let results =
                    items.into_iter().map(|it| self.call(function, PyArgs::of([it]), span));
                let results = results.collect::<Result<_, _>>()?;
                let made = self.sequence(SequenceKind::Iterator, Some(results))?;
                return Ok(Some(self.computed_early(made)));
            }
            _ => return Ok(None),
        };
        let made = self.sequence(kind, items)?;
        Ok(Some(self.made_from(made, given)))
    }

    /// Works as [`Self::items`], but also on a set, for a caller to whom the order does not matter.
    pub fn members(&mut self, source: PyValue<'a>) -> Result<Items<'a>, Stop> {
        match source {
            PyValue::Sequence(set) if set.kind == SequenceKind::Set => {
                self.charge_for(source)?;
                Ok(set.known_items().map(|items| items.clone()))
            }
            _ => self.items(source),
        }
    }

    fn range(&mut self, bounds: &[PyValue<'a>]) -> Result<Items<'a>, Stop> {
        let (start, end, step) = match *bounds {
            [PyValue::Int(end)] => (0, end, 1),
            [PyValue::Int(start), PyValue::Int(end)] => (start, end, 1),
            [PyValue::Int(start), PyValue::Int(end), PyValue::Int(step)] if step != 0 => {
                (start, end, step)
            }
            _ => return Ok(None),
        };
        let distance = if (start < end) == (step > 0) { start.abs_diff(end) } else { 0 };
        let count = usize::try_from(distance.div_ceil(step.unsigned_abs())).unwrap_or(usize::MAX);
        self.charge(count)?;
        let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
        Ok(Some(numbers.take(count).map(PyValue::Int).collect()))
    }

    fn columns(&mut self, sources: &[PyValue<'a>]) -> Result<Option<Vec<Vec<PyValue<'a>>>>, Stop> {
        sources.iter().map(|&source| self.items(source)).collect()
    }

    fn tuples(&mut self, rows: Option<Vec<Vec<PyValue<'a>>>>) -> Result<Items<'a>, Stop> {
        rows.map(|rows| rows.into_iter().map(|row| self.tuple(row)).collect()).transpose()
    }

    fn itertool(&mut self, name: &str, arguments: &PyArgs<'a>) -> Attempted<'a> {
        let given = &arguments.positional[..];
        let mut sources = given.to_vec();
        let items = match (name, given, &arguments.keywords[..]) {
            ("chain", _, []) => self.columns(given)?.map(|columns| columns.concat()),
            ("chain.from_iterable", &[outer], []) if let Some(inner) = self.items(outer)? => {
                sources.extend(&inner);
                self.columns(&inner)?.map(|columns| columns.concat())
            }
            ("product", _, []) if let Some(columns) = self.columns(given)? => {
                self.product(&columns)?
            }
            (
                "product",
                &[source],
                &[Keyword { name: "repeat", value: PyValue::Int(times @ 0..64), .. }],
            ) if let Some(column) = self.items(source)? => {
                self.product(&vec![column; times as usize])?
            }
            _ => return Ok(None),
        };
        let made = self.sequence(SequenceKind::Iterator, items)?;
        Ok(Some(self.made_from(made, &sources)))
    }

    fn product(&mut self, columns: &[Vec<PyValue<'a>>]) -> Result<Items<'a>, Stop> {
        let mut count = 1_usize;
        for (done, column) in columns.iter().enumerate() {
            count = count.saturating_mul(column.len());
            self.charge(count.saturating_mul(done + 1))?;
        }
        let rows = columns.iter().map(|column| column.iter().copied()).multi_cartesian_product();
        self.tuples(Some(rows.collect()))
    }

    fn library_function(
        &mut self,
        name: &'a str,
        arguments: &PyArgs<'a>,
        span: Span,
    ) -> Attempted<'a> {
        let later = || self.partial(PyValue::External(name), arguments.clone());
        Ok(Some(match (name, &arguments.positional[..]) {
            ("dataclasses.dataclass", &[target @ PyValue::Class(class)]) => {
                make_dataclass(class, arguments);
                target
            }
            ("dataclasses.dataclass" | "dataclasses.field", []) | ("functools.wraps", [_]) => {
                later()
            }
            ("functools.wraps", &[PyValue::Function(wrapped), PyValue::Function(wrapper)]) => {
                self.wrap(wrapped, wrapper)
            }
            ("abc.abstractmethod", &[target @ PyValue::Function(function)]) => {
                function.is_abstract.set(true);
                target
            }
            ("functools.partial", [callee, positional @ ..]) => {
                self.partial(*callee, PyArgs { positional: positional.into(), ..arguments.clone() })
            }
            ("dataclasses.replace", _) => self.replaced(arguments, span)?,
            ("collections.namedtuple", _) => self.named_tuple(arguments, span)?,
            ("copy.copy", &[value]) => self.copy(value, 1, &mut Vec::new())?,
            ("copy.deepcopy", &[value]) => self.copy(value, usize::MAX, &mut Vec::new())?,
            ("os.path.join", parts) => self.join_path(parts, span)?,
            ("pathlib.Path", parts) => match self.join_path(parts, span)? {
                PyValue::Str(text, span) => PyValue::Path(PathRoot::Unknown, text, span),
                other => other,
            },
            ("os.path.dirname", &[path]) => folder_of(path, span),
            (
                "os.path.abspath" | "os.path.realpath" | "os.path.normpath" | "os.fspath",
                &[path @ PyValue::Path(..)],
            ) => path,
            _ => return Ok(None),
        }))
    }
}

/// Only texts and dicts are told from other values.
fn is_instance(value: PyValue, class: &str) -> Option<bool> {
    use PyValue::{Bool, Class, Config, Dict, Float, Int, Sequence, Str};
    let types = ["builtins.str", "builtins.dict"];
    let own = match value {
        Str(..) => Some(types[0]),
        Dict(_) => Some(types[1]),
        PyValue::None | Bool(_) | Int(_) | Float(_) | Sequence(_) | Class(_) | Config(_) => None,
        _ => return None,
    };
    types.contains(&class).then_some(own == Some(class))
}

fn sorted(items: Vec<PyValue<'_>>) -> Items<'_> {
    let is_text = |item: &PyValue| matches!(item, PyValue::Str(..));
    let is_whole = |item: &PyValue| matches!(item, PyValue::Int(_));
    let is_ordered = items.iter().all(is_text) || items.iter().all(is_whole);
    let order = |a: &PyValue, b: &PyValue| operators::order(*a, *b).unwrap_or(Ordering::Equal);
    is_ordered.then(|| items.into_iter().sorted_by(order).collect())
}

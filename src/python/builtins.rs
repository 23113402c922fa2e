//! The functions of Python and its standard library that tests use to make their cases.

use super::classes::hides_order;
use super::format;
use super::interpreter::{Interpreter, Outcome, Stop};
use super::operators::{self, truth};
use super::value::{Arguments, Fields, Flavour, Items, Kind, Role, Root, Value};
use crate::text::Span;

/// Each of these makes an object that has no name, and changes none of its arguments.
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
const TRANSPARENT: [&str; 7] = [
    "abc.abstractmethod",
    "contextlib.asynccontextmanager",
    "contextlib.contextmanager",
    "functools.cache",
    "functools.lru_cache",
    "pytest.hookimpl",
    "unittest.mock.patch.dict",
];

impl<'a> Interpreter<'a> {
    pub fn call_external(
        &mut self,
        name: &'a str,
        arguments: Arguments<'a>,
        span: Span,
    ) -> Outcome<'a> {
        let result = match name.split_once('.').unwrap_or_default() {
            _ if OPAQUE.contains(&name) => Some(Value::Opaque),
            _ if TRANSPARENT.contains(&name) => Some(match arguments.positional.last() {
                Some(&target @ (Value::Function(_) | Value::Class(_))) => target,
                _ => self.partial(Value::External(name), arguments.clone()),
            }),
            ("builtins", name) => self.builtin(name, &arguments, span)?,
            ("itertools", name) => self.itertool(name, &arguments)?,
            ("pytest" | "harness" | "generated", _) => {
                self.pytest_function(name, &arguments, span)?
            }
            _ => self.library_function(name, &arguments, span)?,
        };
        Ok(result.unwrap_or_else(|| self.call_unknown(Value::Unknown, &arguments)))
    }

    fn builtin(
        &mut self,
        name: &str,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Result<Option<Value<'a>>, Stop> {
        let given = &arguments.positional[..];
        Ok(Some(match (name, given) {
            ("dict", _) => {
                let pairs = self.pairs_of(arguments, span)?;
                self.dict(pairs)?
            }
            ("print" | "isinstance" | "type", _) => Value::Unknown,
            _ if arguments.keywords.iter().any(|&(key, _)| key != "strict") => return Ok(None),
            ("str", &[value]) => self.string(value, span)?,
            ("repr", &[value]) => self.text(format::repr(value), span)?,
            ("bool", &[value]) => truth(value).map(Value::Bool).into(),
            ("int", &[Value::Str(text, _)]) => text.parse().ok().map(Value::Int).into(),
            ("int", &[Value::Float(number)]) if number.abs() < 1e18 => Value::Int(number as i64),
            ("int", &[value]) => value.as_int().map(Value::Int).into(),
            ("float", &[Value::Str(text, _)]) => text.parse().ok().map(Value::Float).into(),
            ("float", &[value]) => value.as_float().map(Value::Float).into(),
            ("len", &[value]) => operators::length(value).map(|it| Value::Int(it as i64)).into(),
            ("getattr", &[owner, Value::Str(name, _)]) => self.attribute(owner, name, span)?,
            (
                "staticmethod" | "classmethod" | "property",
                &[target @ Value::Function(function)],
            ) => {
                function.role.set(match name {
                    "staticmethod" => Role::Static,
                    "classmethod" => Role::OfClass,
                    _ => Role::Property,
                });
                target
            }
            _ => return self.collection(name, given, span),
        }))
    }

    /// The built-ins that make one sequence of others.
    fn collection(
        &mut self,
        name: &str,
        given: &[Value<'a>],
        span: Span,
    ) -> Result<Option<Value<'a>>, Stop> {
        let (kind, items) = match (name, given) {
            ("list", []) => (Kind::List, Some(Vec::new())),
            ("tuple", []) => (Kind::Tuple, Some(Vec::new())),
            ("set", []) => (Kind::Set, Some(Vec::new())),
            ("list", &[source]) => (Kind::List, self.items(source)?),
            ("tuple", &[source]) => (Kind::Tuple, self.items(source)?),
            ("set" | "frozenset", &[source]) => (Kind::Set, self.members(source)?),
            ("sorted", &[source]) => (Kind::List, self.members(source)?.and_then(sorted)),
            ("reversed", &[source]) => {
                (Kind::Iterator, self.items(source)?.map(|it| it.into_iter().rev().collect()))
            }
            ("range", _) => (Kind::View, self.range(given)?),
            ("enumerate", &[source]) => {
                let numbered = |items: Vec<_>| {
                    (0..).map(Value::Int).zip(items).map(|(a, b)| vec![a, b]).collect()
                };
                let rows = self.items(source)?.map(numbered);
                (Kind::Iterator, self.tuples(rows)?)
            }
            ("zip", _) => {
                let rows = self.columns(given)?.map(|columns| {
                    let rows = 0..columns.iter().map(Vec::len).min().unwrap_or(0);
                    rows.map(|row| columns.iter().map(|column| column[row]).collect()).collect()
                });
                (Kind::Iterator, self.tuples(rows)?)
            }
            ("map", &[function, source]) if let Some(items) = self.items(source)? => {
                let results =
                    items.into_iter().map(|it| self.call(function, Arguments::of([it]), span));
                (Kind::Iterator, Some(results.collect::<Result<_, _>>()?))
            }
            _ => return Ok(None),
        };
        self.sequence(kind, items).map(Some)
    }

    /// As [`Self::items`], for a use to which their order is nothing.
    fn members(&mut self, source: Value<'a>) -> Result<Items<'a>, Stop> {
        match source {
            Value::Sequence(set) if set.kind == Kind::Set => {
                self.charge_for(source)?;
                Ok(set.known_items().map(|items| items.clone()))
            }
            _ => self.items(source),
        }
    }

    fn range(&mut self, bounds: &[Value<'a>]) -> Result<Items<'a>, Stop> {
        let (start, end, step) = match *bounds {
            [Value::Int(end)] => (0, end, 1),
            [Value::Int(start), Value::Int(end)] => (start, end, 1),
            [Value::Int(start), Value::Int(end), Value::Int(step)] if step != 0 => {
                (start, end, step)
            }
            _ => return Ok(None),
        };
        let count = if (start < end) == (step > 0) {
            start.abs_diff(end).div_ceil(step.unsigned_abs())
        } else {
            0
        };
        let count = usize::try_from(count).unwrap_or(usize::MAX);
        self.charge(count)?;
        let numbers = std::iter::successors(Some(start), |number| number.checked_add(step));
        Ok(Some(numbers.take(count).map(Value::Int).collect()))
    }

    fn columns(&mut self, sources: &[Value<'a>]) -> Result<Option<Vec<Vec<Value<'a>>>>, Stop> {
        sources.iter().map(|&source| self.items(source)).collect()
    }

    fn tuples(&mut self, rows: Option<Vec<Vec<Value<'a>>>>) -> Result<Items<'a>, Stop> {
        rows.map(|rows| rows.into_iter().map(|row| self.tuple(row)).collect()).transpose()
    }

    fn itertool(
        &mut self,
        name: &str,
        arguments: &Arguments<'a>,
    ) -> Result<Option<Value<'a>>, Stop> {
        let given = &arguments.positional[..];
        let items = match (name, given, &arguments.keywords[..]) {
            ("chain", _, []) => self.columns(given)?.map(|columns| columns.concat()),
            ("chain.from_iterable", &[sources], [])
                if let Some(sources) = self.items(sources)? =>
            {
                self.columns(&sources)?.map(|columns| columns.concat())
            }
            ("product", _, []) if let Some(columns) = self.columns(given)? => {
                self.product(&columns)?
            }
            ("product", &[source], &[("repeat", Value::Int(times @ 0..64))])
                if let Some(column) = self.items(source)? =>
            {
                self.product(&vec![column; times as usize])?
            }
            _ => return Ok(None),
        };
        self.sequence(Kind::Iterator, items).map(Some)
    }

    fn product(&mut self, columns: &[Vec<Value<'a>>]) -> Result<Items<'a>, Stop> {
        let mut rows = vec![Vec::new()];
        for (done, column) in columns.iter().enumerate() {
            self.charge(rows.len().saturating_mul(column.len()).saturating_mul(done + 1))?;
            let longer = |row: &Vec<_>| {
                column.iter().map(|&it| [row, &[it][..]].concat()).collect::<Vec<_>>()
            };
            rows = rows.iter().flat_map(longer).collect();
        }
        self.tuples(Some(rows))
    }

    fn library_function(
        &mut self,
        name: &'a str,
        arguments: &Arguments<'a>,
        span: Span,
    ) -> Result<Option<Value<'a>>, Stop> {
        let later = || self.partial(Value::External(name), arguments.clone());
        Ok(Some(match (name, &arguments.positional[..]) {
            ("dataclasses.dataclass", &[target @ Value::Class(class)]) => {
                class.flavour.set(Flavour::Dataclass);
                class.fields.set(if hides_order(arguments) {
                    Fields::ByKeyword
                } else {
                    Fields::InOrder
                });
                target
            }
            ("dataclasses.dataclass" | "dataclasses.field", []) | ("functools.wraps", [_]) => {
                later()
            }
            ("functools.wraps", &[wrapped, _]) => wrapped,
            ("functools.partial", [callee, positional @ ..]) => self
                .partial(*callee, Arguments { positional: positional.into(), ..arguments.clone() }),
            ("dataclasses.replace", _) => self.replaced(arguments, span)?,
            ("collections.namedtuple", _) => self.named_tuple(arguments, span)?,
            ("os.path.join", parts) => self.join_path(parts, span)?,
            ("pathlib.Path", parts) => match self.join_path(parts, span)? {
                Value::Str(text, span) => Value::Path(Root::Unknown, text, span),
                other => other,
            },
            ("os.path.dirname", &[path]) => self.folder_of(path, span)?,
            (
                "os.path.abspath" | "os.path.realpath" | "os.path.normpath" | "os.fspath",
                &[path @ Value::Path(..)],
            ) => path,
            _ => return Ok(None),
        }))
    }
}

fn sorted(mut items: Vec<Value<'_>>) -> Items<'_> {
    let is_text = |item: &Value| matches!(item, Value::Str(..));
    let is_whole = |item: &Value| matches!(item, Value::Int(_));
    let is_ordered = items.iter().all(is_text) || items.iter().all(is_whole);
    is_ordered.then(|| {
        items.sort_by(|&a, &b| operators::order(a, b).unwrap_or(std::cmp::Ordering::Equal));
        items
    })
}

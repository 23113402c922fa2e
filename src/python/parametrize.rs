//! One `parametrize`, or the `params` of one fixture, as rows with their IDs.

use super::ids::{self, Printed};
use super::interpreter::{Interpreter, Stop};
use super::operators::truth;
use super::pytest_api::marks_in;
use super::value::{PyArgs, PyMark, PyValue};
use crate::text::Span;

pub struct ParamTable<'a> {
    pub names: Vec<&'a str>,
    /// The names whose values go to a fixture, not to the test.
    pub indirect: Vec<&'a str>,
    pub rows: Vec<ParamRow<'a>>,
    pub span: Span,
}

impl<'a> ParamTable<'a> {
    /// Returns the names whose values go straight to the test.
    pub fn direct_names(&self) -> impl Iterator<Item = &'a str> {
        self.names.iter().copied().filter(|name| !self.indirect.contains(name))
    }
}

pub struct ParamRow<'a> {
    pub id: String,
    pub values: Vec<PyValue<'a>>,
    pub marks: Vec<PyValue<'a>>,
    pub span: Span,
}

/// What a table is made from.
struct TableSource<'a> {
    names: Vec<&'a str>,
    /// Whether each row is one value, not a sequence of them.
    is_flat: bool,
    rows: PyValue<'a>,
    /// The IDs of the rows that have none of their own: a list, a function, or `None`.
    ids: PyValue<'a>,
    span: Span,
}

/// Ends the making of a table that cannot be known.
fn known<T>(value: Option<T>) -> Result<T, Stop> {
    value.ok_or(Stop::Unknown)
}

impl<'a> Interpreter<'a> {
    pub fn table_of_mark(&mut self, mark: &PyMark<'a>) -> Result<ParamTable<'a>, Stop> {
        let given = |position, name| mark.arguments.get(position, name).unwrap_or(PyValue::None);
        let names = known(self.argument_names(given(0, "argnames"))?)?;
        let text = given(0, "argnames").as_str().filter(|_| names.len() == 1);
        // pytest's versions disagree on whether a final comma asks for tuples.
        known(text.is_none_or(|text| !text.contains(',')).then_some(()))?;
        let indirect = match given(2, "indirect") {
            some @ PyValue::Sequence(_) => known(self.argument_names(some)?)?,
            all if known(truth(all))? => names.clone(),
            _ => Vec::new(),
        };
        let (rows, ids) = (given(1, "argvalues"), given(3, "ids"));
        let request = TableSource { names, is_flat: text.is_some(), rows, ids, span: mark.span };
        Ok(ParamTable { indirect, ..self.table(request)? })
    }

    pub fn table_of_fixture(
        &mut self,
        name: &'a str,
        arguments: &PyArgs<'a>,
        span: Span,
    ) -> Result<ParamTable<'a>, Stop> {
        let [rows, ids] =
            ["params", "ids"].map(|key| arguments.keyword(key).unwrap_or(PyValue::None));
        let table =
            self.table(TableSource { names: vec![name], is_flat: true, rows, ids, span })?;
        Ok(ParamTable { indirect: vec![name], ..table })
    }

    fn table(&mut self, request: TableSource<'a>) -> Result<ParamTable<'a>, Stop> {
        let written = known(self.items(request.rows)?)?;
        let listed = match request.ids {
            PyValue::Sequence(_) | PyValue::Dict(_) => known(self.items(request.ids)?)?,
            _ => Vec::new(),
        };
        let rows =
            written.into_iter().enumerate().map(|(at, it)| self.row(it, at, &listed, &request));
        let mut rows = rows.collect::<Result<Vec<_>, _>>()?;
        let mut ids: Vec<_> = rows.iter_mut().map(|row| std::mem::take(&mut row.id)).collect();
        ids::make_unique(&mut ids);
        rows.iter_mut().zip(ids).for_each(|(row, id)| row.id = id);
        let TableSource { names, span, .. } = request;
        if rows.is_empty() {
            let marks = vec![self.mark("skip", PyArgs::default(), span)];
            let values = vec![PyValue::Unknown; names.len()];
            rows.push(ParamRow { id: "NOTSET".into(), values, marks, span });
        }
        Ok(ParamTable { names, indirect: Vec::new(), rows, span })
    }

    fn row(
        &mut self,
        written: PyValue<'a>,
        position: usize,
        listed: &[PyValue<'a>],
        request: &TableSource<'a>,
    ) -> Result<ParamRow<'a>, Stop> {
        let (values, span) = match written {
            PyValue::Param(param) => (param.values.clone(), param.span),
            // An unknown row could be a `pytest.param` with an ID of its own.
            _ if written.is_unknown() && written.name().is_none() => return Err(Stop::Unknown),
            PyValue::Instance(instance) if request.is_flat => (vec![written], instance.span),
            _ if request.is_flat => (vec![written], request.span),
            _ => (known(self.items(written)?)?, request.span),
        };
        let (marks, own_id) = match written {
            PyValue::Param(param) => (marks_in(param.marks), param.id),
            _ => (Vec::new(), PyValue::None),
        };
        known((values.len() == request.names.len()).then_some(()))?;
        let id = match std::iter::once(&own_id).chain(listed.get(position)).find(|id| !id.is_none())
        {
            Some(&id) if let Printed::As(text) = ids::explicit(id) => text,
            Some(_) => return Err(Stop::Unknown),
            None => {
                let part = |(name, &value)| match self.printed(value, request.ids, span)? {
                    Printed::As(text) => Ok(text),
                    Printed::Numbered => Ok(format!("{name}{position}")),
                    Printed::Unknown => Err(Stop::Unknown),
                };
                request
                    .names
                    .iter()
                    .zip(&values)
                    .map(part)
                    .collect::<Result<Vec<_>, _>>()?
                    .join("-")
            }
        };
        self.charge(values.len() + marks.len() + id.len() / 16)?;
        Ok(ParamRow { id, values, marks, span })
    }

    /// Prints one value of a row for its ID. If `ids` is a function, that is asked first.
    fn printed(&mut self, value: PyValue<'a>, ids: PyValue<'a>, at: Span) -> Result<Printed, Stop> {
        let chosen = match ids {
            PyValue::None | PyValue::Sequence(_) | PyValue::Dict(_) => PyValue::None,
            function => self.call(function, PyArgs::of([value]), at)?,
        };
        Ok(match ids::explicit(chosen) {
            _ if chosen.is_none() => ids::automatic(value),
            Printed::Numbered => ids::automatic(value),
            printed => printed,
        })
    }
}

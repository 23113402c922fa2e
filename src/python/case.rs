//! Follows one case as pytest would run it: its conditions, its fixtures, then its body.

use super::fixtures::{FixtureDef, Layers, definitions_of};
use super::interpreter::{Evaluated, Interpreter, Stop};
use super::parametrize::{ParamRow, ParamTable};
use super::trace::Trace;
use super::value::{Class, Keyword, Names, PyArgs, PyFunction, PyValue, Sequence, SequenceKind};
use crate::ci::Machine;
use crate::plan::python::Rehearsal;

const REQUEST: &str = "request";

/// With one of these in its environment, an accuracy task needs no reference.
const WITHOUT_REFERENCES: [&str; 2] = ["INTEGRATION_TEST", "TRTLLM_ACCURACY_NO_REFERENCE"];

/// One case, as the interpreter has it.
pub struct Call<'c, 'a> {
    pub function: &'a PyFunction<'a>,
    /// The class in which the function is collected, if it takes `self`.
    pub class: Option<&'a Class<'a>>,
    /// Those of the function and of what is around it.
    pub marks: &'c [PyValue<'a>],
    pub rows: Vec<(&'c ParamTable<'a>, &'c ParamRow<'a>)>,
    pub layers: Layers<'c, 'a>,
    /// All fixtures that the function uses, by the names under which it does.
    pub fixtures: &'c [(&'a str, FixtureDef<'a>)],
}

impl<'a> Call<'_, 'a> {
    pub fn own_code(&self) -> impl Iterator<Item = &'a PyFunction<'a>> {
        std::iter::once(self.function).chain(self.fixtures.iter().map(|(_, it)| it.function))
    }

    fn may_forgo_references(&self) -> bool {
        let parameters =
            self.rows.iter().flat_map(|(_, row)| &row.values).filter_map(|it| it.as_str());
        let mut texts = self.own_code().map(PyFunction::text).chain(parameters);
        texts.any(|text| WITHOUT_REFERENCES.iter().any(|name| text.contains(name)))
    }

    /// The other fixtures set up the machine or act on marks. Following them would read half the harness.
    fn depends_on(&self, name: &str, fixture: FixtureDef) -> bool {
        let text = fixture.function.text();
        let is_own = fixture.is_method || fixture.function.span.file == self.function.span.file;
        let is_named_so = ["model", "config", "root"].iter().any(|it| name.contains(it));
        is_own || is_named_so || text.contains("skip") && !text.contains("_marker")
    }
}

/// What has been made for one case so far.
struct SetUp<'c, 'a> {
    call: &'c Call<'c, 'a>,
    /// The instance of its class.
    own: Option<PyValue<'a>>,
    fixtures: Names<'a>,
    /// Their values, which a fixture that is asked for later can get at.
    all: &'a Sequence<'a>,
}

impl<'a> Interpreter<'a> {
    /// Runs some code as part of a test, and takes back all that it changes.
    pub fn traced(
        &mut self,
        machine: Option<Machine<'a>>,
        run: impl FnOnce(&mut Self) -> Evaluated<'a>,
    ) -> (Trace<'a>, Option<Stop>) {
        self.trace = Some(Trace::on(machine));
        let stop = self.part(run).err();
        self.reset();
        (self.trace.take().unwrap_or_default(), stop)
    }

    /// Follows a case once for each way in which these machines answer it.
    pub fn rehearse(
        &mut self,
        call: &Call<'_, 'a>,
        machines: impl Iterator<Item = Machine<'a>>,
    ) -> Vec<Rehearsal> {
        let mut rehearsals = Vec::with_capacity(1);
        for machine in machines {
            if rehearsals.iter().any(|it| machine.gives_answers_of(it)) {
                continue;
            }
            let follow = |this: &mut Self| {
                let result = this.run_case(call);
                if matches!(result, Err(Stop::Raised | Stop::Unknown)) {
                    this.note_unfollowed_skip(call.function.span);
                }
                result
            };
            let (trace, stop) = self.with_own_steps(|this| this.traced(Some(machine), follow));
            let mut rehearsal = trace.rehearsal;
            rehearsal.misses_a_launch |= stop == Some(Stop::Unknown);
            if !rehearsal.references.is_empty() && call.may_forgo_references() {
                rehearsal.references.clear();
            }
            rehearsals.push(rehearsal);
            if rehearsals[0].answers.is_empty() {
                break;
            }
        }
        rehearsals
    }

    pub fn run_case(&mut self, call: &Call<'_, 'a>) -> Evaluated<'a> {
        for &mark in call.marks.iter().chain(call.rows.iter().flat_map(|(_, row)| &row.marks)) {
            if let PyValue::Mark(mark) = mark {
                self.weigh_condition(mark)?;
            }
        }
        let (function, span) = (call.function, call.function.span);
        if let Some(skip) = function.scope.module.may_skip.get() {
            self.note_unfollowed_skip(skip);
        }
        let own =
            call.class.map(|class| PyValue::Instance(self.instance(Some(class), [], class.span)));
        let hooks = ["setup_class", "setup_method"].map(|name| call.class?.find(name));
        for hook in hooks.into_iter().flatten() {
            if matches!(hook, PyValue::Function(it) if it.fixture.is_none()) {
                self.call_unknown(hook, &PyArgs::of(Vec::from_iter(own)));
            }
        }
        let PyValue::Sequence(all) = self.sequence(SequenceKind::List, Some(Vec::new()))? else {
            return Err(Stop::Unknown);
        };
        let mut set_up = SetUp { call, own, fixtures: Names::default(), all };
        for &(name, _) in call.fixtures {
            self.argument(name, &mut set_up)?;
        }
        let requests = function.required().skip(own.is_some().into());
        let keywords = requests
            .map(|name| Ok(Keyword { name, value: self.argument(name, &mut set_up)?, span }));
        let arguments = PyArgs {
            keywords: keywords.collect::<Result<_, _>>()?,
            positional: Vec::from_iter(own),
        };
        self.call(PyValue::Function(function), arguments, span)
    }

    fn request(&self, parameter: Option<PyValue<'a>>, set_up: &SetUp<'_, 'a>) -> PyValue<'a> {
        let later = self.partial(PyValue::Unknown, PyArgs::of([PyValue::Sequence(set_up.all)]));
        let fields =
            parameter.map(|it| ("param", it)).into_iter().chain([("getfixturevalue", later)]);
        self.object(fields, set_up.call.function.span)
    }

    /// Returns what pytest passes under a name.
    fn argument(&mut self, name: &'a str, set_up: &mut SetUp<'_, 'a>) -> Evaluated<'a> {
        let call = set_up.call;
        let given = call.rows.iter().find_map(|(table, row)| {
            let position = table.names.iter().position(|&it| it == name)?;
            Some((row.values[position], table.indirect.contains(&name)))
        });
        let direct = given.and_then(|(value, is_indirect)| (!is_indirect).then_some(value));
        if let Some(value) = direct.or(set_up.fixtures.get(name).copied()) {
            return Ok(value);
        }
        if name == REQUEST {
            return Ok(self.request(None, set_up));
        }
        set_up.fixtures.insert(name, PyValue::Unknown);
        let definitions = definitions_of(name, call.layers).unwrap_or_default();
        let is_followed = |it: &&FixtureDef| given.is_some() || call.depends_on(name, **it);
        let Some(&fixture) = definitions.first().filter(is_followed) else {
            return Ok(PyValue::Unknown);
        };
        let span = fixture.function.span;
        let keywords = fixture.requests().map(|name| {
            let value = match name {
                REQUEST => self.request(given.map(|(value, _)| value), set_up),
                _ => self.descend(|this| this.argument(name, set_up))?,
            };
            Ok(Keyword { name, value, span })
        });
        let keywords = keywords.collect::<Result<_, _>>()?;
        let positional = Vec::from_iter(fixture.is_method.then(|| set_up.own.into()));
        let value = match self.run(fixture.function, PyArgs { positional, keywords }) {
            Err(Stop::Skipped) => return Err(Stop::Skipped),
            result => result.ok().into(),
        };
        set_up.all.items.borrow_mut().push(value);
        set_up.fixtures.insert(name, value);
        Ok(value)
    }
}

//! Unrolls top-level `for` and `if` into the tests that they stand for.

use rustc_hash::FxHashMap;

use super::budget::cost;
use super::machine::{Binding, Bound, Failed, Machine, Outcome, Place, Subject};
use crate::diagnostic::code;
use crate::limits;
use crate::plan::{LoopValues, describe_loop};
use crate::syntax::ast::{self, Declaration, Loop, Name};
use crate::value::{Node, Text, Value};
use crate::words::count;

/// One test to evaluate.
pub struct Instance<'p> {
    pub declaration: &'p ast::Test,
    pub name: Name,
    pub scope: Option<u32>,
}

#[derive(Default)]
struct Expansion<'p> {
    instances: Vec<Instance<'p>>,
    by_name: FxHashMap<Text, usize>,
    /// Tests met, counting those whose names were refused.
    met: usize,
}

/// Unrolling must stop: a limit is passed.
struct Stop;

impl<'p> Machine<'p> {
    /// Returns the tests in order, and the bindings that their scopes refer to.
    pub fn expand(&mut self, files: &[&'p ast::File]) -> (Vec<Instance<'p>>, Vec<Binding<'p>>) {
        self.begin(Subject::Other, &Name { text: Text::default(), span: Default::default() });
        let mut expansion = Expansion::default();
        let is_constant = |declaration: &&Declaration| matches!(declaration, Declaration::Let(_));
        let declarations =
            files.iter().flat_map(|file| &file.declarations).filter(|it| !is_constant(it));
        if self.unroll(declarations, Place::default(), &mut expansion).is_err() {
            expansion.instances.clear();
        }
        (expansion.instances, std::mem::take(&mut self.bindings))
    }

    fn unroll(
        &mut self,
        declarations: impl IntoIterator<Item = &'p Declaration>,
        mut place: Place,
        expansion: &mut Expansion<'p>,
    ) -> Result<(), Stop> {
        for declaration in declarations {
            match declaration {
                Declaration::Test(test) => self.instantiate(test, place, expansion)?,
                Declaration::Let(binding) => {
                    self.spend(cost::STATEMENT, binding.name.span).map_err(|Failed| Stop)?;
                    let value = self.evaluate(&binding.value, place);
                    place.scope = self.bind(&binding.name, place.scope, Bound::Known(value));
                }
                Declaration::For(repeat) => self.repeat(repeat, place, expansion)?,
                Declaration::If(conditional) => {
                    if let Ok(Some(body)) = self.choose(conditional, place) {
                        self.unroll(&body.declarations, place, expansion)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn repeat(
        &mut self,
        repeat: &'p Loop,
        place: Place,
        expansion: &mut Expansion<'p>,
    ) -> Result<(), Stop> {
        let Ok(rows) = self.evaluate(&repeat.rows, place) else { return Ok(()) };
        let Some(rows) = rows.as_list() else {
            self.error(
                code::INVALID_EXPRESSION,
                repeat.rows.span,
                format!("`for` needs a list, not {}", rows.kind()),
            )
            .help("write `[a, b]`, or `steps(from, to, by)`");
            return Ok(());
        };
        for row in rows {
            self.spend(cost::STATEMENT * repeat.variables.len() as u64, repeat.rows.span)
                .map_err(|Failed| Stop)?;
            let Ok(cells) = self.cells(row, &repeat.variables) else { continue };
            let (bindings, tests) = (self.bindings.len(), expansion.instances.len());
            let bound = repeat.variables.iter().zip(cells);
            let scope = bound.fold(place.scope, |scope, (name, cell)| {
                self.bind(name, scope, Bound::LoopValue(cell.value.clone()))
            });
            self.unroll(&repeat.body.declarations, Place { scope, ..place }, expansion)?;
            if expansion.instances.len() == tests {
                self.bindings.truncate(bindings);
            }
        }
        Ok(())
    }

    fn cells<'r>(&mut self, row: &'r Node, variables: &[Name]) -> Outcome<&'r [Node]> {
        match (variables, row.value.as_list()) {
            ([_], _) => Ok(std::slice::from_ref(row)),
            (_, Some(cells)) if cells.len() == variables.len() => Ok(cells),
            (_, cells) => {
                let found = cells.map_or(format!("is {}", row.value.kind()), |cells| {
                    format!("has {}", count(cells.len(), "value"))
                });
                Err(self
                    .error(
                        code::INVALID_EXPRESSION,
                        row.span(),
                        format!(
                            "this row {found}, but the loop has {}",
                            count(variables.len(), "variable")
                        ),
                    )
                    .related(
                        variables[0].span.to(variables[variables.len() - 1].span),
                        "the variables",
                    )
                    .help("give each row one value for each variable, in [ ]")
                    .into())
            }
        }
    }

    fn instantiate(
        &mut self,
        declaration: &'p ast::Test,
        place: Place,
        expansion: &mut Expansion<'p>,
    ) -> Result<(), Stop> {
        // Each test pays for the loops around it, so that the pool is left for real excess.
        const STEPS_FOR_UNROLLING: u64 = 500;
        // It goes into a file name, which most file systems end at 255 bytes.
        const LONGEST_NAME: usize = 220;
        let span = declaration.name.span;
        if expansion.met == limits::TESTS {
            self.past_limit(span, "the project is", limits::TESTS, "tests");
            return Err(Stop);
        }
        expansion.met += 1;
        self.steps_left += STEPS_FOR_UNROLLING;
        let Ok(Value::Str(text)) = self.evaluate(&declaration.name, place) else { return Ok(()) };
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        if text.is_empty() || text.len() > LONGEST_NAME || !text.bytes().all(is_allowed) {
            self.error(
                code::INVALID_SPEC,
                span,
                format!("{} cannot be the name of a test", Value::Str(text).brief()),
            )
            .help(format!(
                "use 1 to {LONGEST_NAME} letters, digits, `_`, `.` and `-`; `id` takes freer text \
                 for the node ID"
            ));
        } else if let Some(&first) = expansion.by_name.get(&text) {
            self.report_twin(&text, (span, place.scope), &expansion.instances[first]);
        } else {
            expansion.by_name.insert(text.clone(), expansion.instances.len());
            expansion.instances.push(Instance {
                declaration,
                name: Name { text, span },
                scope: place.scope,
            });
        }
        Ok(())
    }

    fn report_twin(
        &mut self,
        name: &str,
        (span, scope): (crate::source::Span, Option<u32>),
        first: &Instance,
    ) {
        if self
            .findings
            .last()
            .is_some_and(|last| last.rule == code::DUPLICATE_NAME && last.span() == span)
        {
            return;
        }
        let values = [first.scope, scope].map(|scope| self.loop_values(scope));
        let finding =
            self.error(code::DUPLICATE_NAME, span, format!("two tests are named `{name}`"));
        finding.related(first.name.span, "first declared here").help("rename one of them");
        for (which, values) in ["the first", "the second"].into_iter().zip(values) {
            if let Some(values) = values {
                finding
                    .note(format!("{which} has {}", describe_loop(&values)))
                    .help("put every loop variable into the name, as in \"test_{tp}\"");
            }
        }
    }

    pub fn loop_values(&self, scope: Option<u32>) -> Option<LoopValues> {
        let variable = |(_, binding): (u32, &Binding)| match &binding.bound {
            Bound::LoopValue(value) => Some((binding.name.text.clone(), value.clone())),
            _ => None,
        };
        let mut values: Vec<_> = self.scope(scope).filter_map(variable).collect();
        values.reverse();
        (!values.is_empty()).then(|| values.into())
    }
}

//! Unrolls top-level `for` and `if` into the tests that they stand for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::body::BodyKind;
use super::budget::cost;
use super::evaluator::Evaluator;
use super::outcome::{Failed, Outcome};
use super::scopes::{Bound, Local, Site};
use crate::diagnostic::code;
use crate::limits;
use crate::syntax::ast::{self, Conditional, Declaration, Loop, Name};
use crate::text::Span;
use crate::value::{Node, Text, Value};
use crate::words::{count, joined};

/// The tests of a project, once its loops are unrolled.
#[derive(Default)]
pub struct Instances<'p> {
    /// The tests, in the order declared.
    pub all: Vec<Instance<'p>>,
    by_name: FxHashMap<Text, usize>,
    /// The loop variables and `let`s that their scopes refer to.
    pub(super) bindings: Vec<Local<'p>>,
    /// Whether an error may have cost a test.
    pub(super) has_gaps: bool,
    /// The names after `use` that are already reported.
    pub(super) refused_uses: FxHashSet<Span>,
}

/// One test to evaluate.
pub struct Instance<'p> {
    pub(super) declaration: &'p ast::TestBlock,
    pub name: Name,
    pub(super) scope: Option<u32>,
}

impl<'p> Instances<'p> {
    pub(super) fn named(&self, name: &str) -> Option<&Instance<'p>> {
        self.by_name.get(name).map(|&position| &self.all[position])
    }
}

pub fn expand<'p>(evaluator: &mut Evaluator<'p>, files: &[&'p ast::File]) -> Instances<'p> {
    evaluator.begin(BodyKind::Other, &Name { text: Text::default(), span: Default::default() });
    let mut expansion = Expansion { evaluator, instances: Instances::default(), met: 0 };
    let declarations = files.iter().flat_map(|file| &file.declarations);
    // A `let` outside all loops is a global, which is evaluated already.
    let declarations = declarations.filter(|it| !matches!(it, Declaration::Let(_)));
    if expansion.unroll(declarations, Site::default()).is_err() {
        return Instances { has_gaps: true, ..Instances::default() };
    }
    Instances { bindings: expansion.evaluator.scopes.take_bindings(), ..expansion.instances }
}

struct Expansion<'e, 'p> {
    evaluator: &'e mut Evaluator<'p>,
    instances: Instances<'p>,
    /// Tests met, counting those whose names were refused.
    met: usize,
}

/// Unrolling must stop: a limit is passed.
struct PastLimit;

impl<'p> Expansion<'_, 'p> {
    fn unroll(
        &mut self,
        declarations: impl IntoIterator<Item = &'p Declaration>,
        mut site: Site,
    ) -> Result<(), PastLimit> {
        for declaration in declarations {
            match declaration {
                Declaration::Test(test) => self.instantiate(test, site)?,
                Declaration::Let(binding) => {
                    self.pay_for_names(1, binding.name.span)?;
                    let value = self.evaluator.evaluate(&binding.value, site);
                    site.scope =
                        self.evaluator.scopes.bind(&binding.name, site.scope, Bound::Known(value));
                }
                Declaration::For(repeat) => self.repeat(repeat, site)?,
                Declaration::If(Conditional { arms, otherwise }) => {
                    let chosen = self.evaluator.choose(arms, site);
                    self.instances.has_gaps |= chosen.is_err();
                    if let Ok(Some(body)) = chosen.map(|arm| arm.or(otherwise.as_ref())) {
                        self.unroll(&body.declarations, site)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn repeat(&mut self, repeat: &'p Loop, site: Site) -> Result<(), PastLimit> {
        let Ok(rows) = self.evaluator.evaluate(&repeat.rows, site) else {
            return self.pass_over();
        };
        let Some(rows) = rows.as_list() else {
            let message = format!("`for` needs a list, not {}", rows.kind());
            let help = "write `[a, b]`, or `steps(from, to, by)`";
            self.evaluator.ledger.no_value(repeat.rows.span, &message, help);
            return self.pass_over();
        };
        for row in rows {
            self.pay_for_names(repeat.variables.len(), repeat.rows.span)?;
            let Ok(cells) = self.cells(row, &repeat.variables) else {
                self.instances.has_gaps = true;
                continue;
            };
            let (bindings, tests) =
                (self.evaluator.scopes.bindings_made(), self.instances.all.len());
            let bound = repeat.variables.iter().zip(cells);
            let scope = bound.fold(site.scope, |scope, (name, cell)| {
                self.evaluator.scopes.bind(name, scope, Bound::LoopValue(cell.value.clone()))
            });
            self.unroll(&repeat.body.declarations, Site { scope, ..site })?;
            if self.instances.all.len() == tests {
                self.evaluator.scopes.unbind(bindings);
            }
        }
        Ok(())
    }

    fn pay_for_names(&mut self, names: usize, span: Span) -> Result<(), PastLimit> {
        let steps = cost::STATEMENT * names as u64;
        self.evaluator.ledger.spend(steps, span).map_err(|Failed| PastLimit)
    }

    /// Goes on without the tests that an error has cost.
    fn pass_over(&mut self) -> Result<(), PastLimit> {
        self.instances.has_gaps = true;
        Ok(())
    }

    fn cells<'r>(&mut self, row: &'r Node, variables: &[Name]) -> Outcome<&'r [Node]> {
        let found = match (variables, row.value.as_list()) {
            ([_], _) => return Ok(std::slice::from_ref(row)),
            (_, Some(cells)) if cells.len() == variables.len() => return Ok(cells),
            (_, Some(cells)) => format!("has {}", count(cells.len(), "value")),
            (_, None) => format!("is {}", row.value.kind()),
        };
        let wanted = count(variables.len(), "variable");
        let message = format!("this row {found}, but the loop has {wanted}");
        let finding = self.evaluator.ledger.error(code::INVALID_EXPRESSION, row.span(), message);
        finding.related(variables[0].span.to(variables[variables.len() - 1].span), "the variables");
        Err(finding.help("give each row one value for each variable, in [ ]").into())
    }

    fn instantiate(
        &mut self,
        declaration: &'p ast::TestBlock,
        site: Site,
    ) -> Result<(), PastLimit> {
        // Each test pays for the loops around it, so that the pool is left for real excess.
        const STEPS_FOR_UNROLLING: u64 = 500;
        // A test's name goes into a file name, which most file systems end at 255 bytes.
        const LONGEST_NAME: usize = 220;
        let span = declaration.name.span;
        if self.met == limits::TESTS {
            self.evaluator.ledger.past_limit(span, "the project is", limits::TESTS, "tests");
            return Err(PastLimit);
        }
        self.met += 1;
        self.evaluator.ledger.grant(STEPS_FOR_UNROLLING);
        let Ok(Value::Str(text)) = self.evaluator.evaluate(&declaration.name, site) else {
            return self.pass_over();
        };
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte);
        if text.is_empty() || text.len() > LONGEST_NAME || !text.bytes().all(is_allowed) {
            let help = match text.contains('{') {
                true => "`{ }` is filled in only between double quotes".into(),
                false => format!(
                    "use 1 to {LONGEST_NAME} letters, digits, `_`, `.` and `-`; `id` takes freer \
                     text for the node ID"
                ),
            };
            let message = format!("{} cannot be the name of a test", Value::Str(text).brief());
            self.evaluator.ledger.error(code::INVALID_SPEC, span, message).help(help);
        } else if let Some(&first) = self.instances.by_name.get(&text) {
            self.report_twin(&text, (span, site.scope), first);
        } else {
            self.instances.by_name.insert(text.clone(), self.instances.all.len());
            let name = Name { text, span };
            self.instances.all.push(Instance { declaration, name, scope: site.scope });
        }
        Ok(())
    }

    fn report_twin(&mut self, name: &str, (span, scope): (Span, Option<u32>), first: usize) {
        let last = self.evaluator.ledger.findings().last();
        if last.is_some_and(|last| last.rule == code::DUPLICATE_NAME && last.span() == span) {
            return;
        }
        let first = &self.instances.all[first];
        let values = [first.scope, scope].map(|scope| self.evaluator.scopes.loop_values(scope));
        let message = format!("two tests are named `{name}`");
        let finding = self.evaluator.ledger.error(code::DUPLICATE_NAME, span, message);
        finding.related(first.name.span, "first declared here").help("rename one of them");
        for (which, values) in ["the first", "the second"].into_iter().zip(values) {
            if let Some(values) = values {
                let values =
                    values.iter().map(|(name, value)| format!("{name} = {}", value.brief()));
                finding
                    .note(format!("{which} has {}", joined(values, ", ")))
                    .help("put every loop variable into the name, as in \"test_{tp}\"");
            }
        }
    }
}

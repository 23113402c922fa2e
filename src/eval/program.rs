//! The top-level declarations of all files, by name.

use std::sync::OnceLock;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::budget::Budget;
use super::outcome::Outcome;
use super::vocabulary::Vocabulary;
use crate::diagnostic::{Findings, code};
use crate::syntax::ast::{Declaration, Definition, Expression, File, Name, TestBlock};
use crate::text::Span;
use crate::value::{Text, Value};
use crate::words::Hint;

/// Hints compare a name with every other, so only the first unknown names get one.
pub const MOST_HINTS: usize = 200;

/// Whether the trees are all of a project's specs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Completeness {
    Whole,
    /// A spec could not be read. It may declare or use any name.
    Partial,
}

pub struct Program<'p> {
    pub project: Option<&'p Definition>,
    /// Models, lists and constants, which share a namespace, in the order declared.
    pub(super) globals: Vec<Global<'p>>,
    pub(super) global_index: FxHashMap<&'p str, usize>,
    pub models: Vec<&'p Definition>,
    pub lists: Vec<&'p Definition>,
    pub(super) profiles: FxHashMap<&'p str, &'p Definition>,
    pub suites: IndexMap<&'p str, &'p Definition, FxBuildHasher>,
    /// Names and calls that are already reported, or that a syntax error may have cost.
    pub(super) unresolved: FxHashSet<Span>,
    pub(super) test_uses: Vec<TestUse>,
    lost: Vec<Span>,
    lost_names: FxHashSet<&'p str>,
    coverage: Completeness,
    pub budget: Budget,
    pub(super) vocabulary: &'p Vocabulary,
}

pub struct Global<'p> {
    pub name: &'p Name,
    pub kind: GlobalKind<'p>,
    pub value: OnceLock<Outcome<Value>>,
}

#[derive(Clone, Copy)]
pub enum GlobalKind<'p> {
    Constant(&'p Expression),
    Model(usize, &'p Definition),
    List(usize),
}

/// A `use` whose name is spelt out, and is no profile's.
pub struct TestUse {
    pub name: Name,
    pub is_quoted: bool,
    pub has_arguments: bool,
    pub place: UsePlace,
}

impl TestUse {
    pub fn may_be_of_test(&self) -> bool {
        self.place == UsePlace::TopOfTest && !self.has_arguments
    }
}

/// Where a `use` stands. An `if` around it does not count.
#[derive(Clone, Copy, PartialEq)]
pub enum UsePlace {
    TopOfTest,
    UnderKeyOfTest,
    OutsideTests,
}

impl UsePlace {
    /// Reports the `use` of a test, unless one may stand here. Returns whether it did.
    pub fn refuses_test(self, span: Span, findings: &mut Findings) -> bool {
        let (message, help) = match self {
            Self::TopOfTest => return false,
            Self::UnderKeyOfTest => {
                ("a test is used whole, not under a key", "move the `use` to the top of the test")
            }
            Self::OutsideTests => (
                "only a test can start from another test",
                "move what they share into a profile, and use that",
            ),
        };
        findings.error(code::INVALID_SPEC, span, message).help(help);
        true
    }
}

impl<'p> Program<'p> {
    /// Gathers the declarations, reporting those that repeat a name.
    pub(super) fn gather(
        files: &[&'p File],
        coverage: Completeness,
        vocabulary: &'p Vocabulary,
        findings: &mut Findings,
    ) -> Self {
        let mut program = Self {
            project: None,
            globals: Vec::new(),
            global_index: FxHashMap::default(),
            models: Vec::new(),
            lists: Vec::new(),
            profiles: FxHashMap::default(),
            suites: IndexMap::default(),
            unresolved: FxHashSet::default(),
            lost: files.iter().flat_map(|file| file.lost.iter().copied()).collect(),
            lost_names: files.iter().flat_map(|file| &file.lost_names).map(Text::as_str).collect(),
            test_uses: Vec::new(),
            budget: Budget::default(),
            coverage,
            vocabulary,
        };
        program.lost.sort_unstable();

        for declaration in files.iter().flat_map(|file| &file.declarations) {
            if let Err((name, first)) = program.declare(declaration, findings) {
                let message = format!("`{}` is declared twice", name.text);
                let finding = findings.error(code::DUPLICATE_NAME, name.span, message);
                finding.related(first.span, "first declared here").help(match declaration {
                    Declaration::Project(_) => "a project has one `project` block; merge them",
                    Declaration::Profile(_) | Declaration::Suite(_) => "rename one of them",
                    _ => "rename one of them; models, lists and constants share their names",
                });
            }
        }
        program
    }

    /// Adds a declaration, or gives its name and the one that it repeats.
    fn declare(
        &mut self,
        declaration: &'p Declaration,
        findings: &mut Findings,
    ) -> Result<(), (&'p Name, &'p Name)> {
        match declaration {
            Declaration::Project(project) => match self.project {
                Some(first) => return Err((&project.name, &first.name)),
                None => self.project = Some(project),
            },
            Declaration::Model(model) => {
                let kind = GlobalKind::Model(self.models.len(), model);
                self.add_global(&model.name, kind, findings)?;
                self.models.push(model);
            }
            Declaration::List(list) => {
                self.add_global(&list.name, GlobalKind::List(self.lists.len()), findings)?;
                self.lists.push(list);
            }
            Declaration::Let(binding) => {
                self.add_global(&binding.name, GlobalKind::Constant(&binding.value), findings)?
            }
            Declaration::Profile(profile) => match self.profiles.get(profile.name.text.as_str()) {
                Some(first) => return Err((&profile.name, &first.name)),
                None => drop(self.profiles.insert(&profile.name.text, profile)),
            },
            Declaration::Suite(suite) => match self.suites.get(suite.name.text.as_str()) {
                Some(first) => return Err((&suite.name, &first.name)),
                None => drop(self.suites.insert(&suite.name.text, suite)),
            },
            Declaration::Test(_) | Declaration::For(_) | Declaration::If(_) => {}
        }
        Ok(())
    }

    fn add_global(
        &mut self,
        name: &'p Name,
        kind: GlobalKind<'p>,
        findings: &mut Findings,
    ) -> Result<(), (&'p Name, &'p Name)> {
        if let Some(&first) = self.global_index.get(name.text.as_str()) {
            return Err((name, self.globals[first].name));
        }
        if (self.vocabulary.is_reserved)(&name.text) {
            let message = format!("`{}` already has a meaning in every test", name.text);
            findings
                .error(code::DUPLICATE_NAME, name.span, message)
                .help("choose another name; this one would hide it everywhere");
        } else {
            self.global_index.insert(&name.text, self.globals.len());
        }
        self.globals.push(Global { name, kind, value: OnceLock::new() });
        Ok(())
    }

    pub fn has_lost_text(&self) -> bool {
        !self.lost.is_empty() || self.coverage == Completeness::Partial
    }

    /// Whether text that could not be read may declare `name`.
    pub(super) fn may_have_lost(&self, name: &str) -> bool {
        self.coverage == Completeness::Partial || self.lost_names.contains(name)
    }

    /// The position of the suite that a test names, if there is such a suite.
    pub(super) fn suite_of(&self, test: &TestBlock) -> Option<usize> {
        self.suites.get_index_of(test.suite.as_ref()?.text.as_str())
    }

    /// Whether a syntax error cost `block` a statement.
    pub fn is_damaged(&self, block: Span) -> bool {
        let start = |span: Span| (span.file, span.start());
        let next = self.lost.partition_point(|&lost| start(lost) < start(block));
        self.lost.get(next).is_some_and(|&lost| block.contains(lost))
    }

    /// Returns the hint for an unknown name.
    pub(super) fn name_hint(&self, name: &str, locals: Vec<&str>) -> Hint {
        let literal = match name {
            "True" | "TRUE" | "yes" | "on" => Some("true"),
            "False" | "FALSE" | "no" => Some("false"),
            "None" | "Null" | "NULL" | "nil" => Some("null"),
            _ => None,
        };
        if let Some(literal) = literal {
            return Hint::from(format!("write `{literal}`")).rewriting(name, literal);
        }
        let mut candidates = locals;
        candidates.extend(self.global_index.keys().copied());
        candidates.extend((self.vocabulary.suggestions)());
        let quoted = format!("\"{name}\"");
        let as_text = format!("a bare word is a name; for the text, write {quoted}");
        let hint = match Hint::near(name, candidates) {
            Some(near) => Hint { text: format!("{} If not: {as_text}", near.text), ..near },
            None => as_text.into(),
        };
        hint.rewriting(name, &quoted)
    }
}

//! The top-level declarations of all files, by name.

use std::sync::{Arc, OnceLock};

use rustc_hash::{FxHashMap, FxHashSet};

use super::budget::Budget;
use super::machine::Outcome;
use super::{ReadFacts, finals, names};
use crate::diagnostic::{Findings, code};
use crate::engine::options::longhand;
use crate::plan::Model;
use crate::source::Span;
use crate::syntax::ast::{Declaration, Definition, Expression, File, Name};
use crate::value::Value;

pub struct Program<'p> {
    pub project: Option<&'p Definition>,
    /// Models, lists and constants, which share a namespace, in the order declared.
    pub globals: Vec<Global<'p>>,
    pub global_index: FxHashMap<&'p str, usize>,
    /// Each model's global, and the model once it is evaluated.
    pub models: Vec<(usize, OnceLock<Arc<Model>>)>,
    pub lists: Vec<&'p Definition>,
    pub profiles: FxHashMap<&'p str, &'p Definition>,
    pub suites: Vec<&'p Definition>,
    pub suite_index: FxHashMap<&'p str, usize>,
    /// Names and calls that are already reported, or that a syntax error may have cost.
    pub unresolved: FxHashSet<Span>,
    lost: Vec<Span>,
    pub budget: Budget,
    pub read_facts: ReadFacts<'p>,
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

impl<'p> Program<'p> {
    /// Gathers the declarations and resolves every name in them.
    pub fn new(files: &[&'p File], read_facts: ReadFacts<'p>) -> (Self, names::Index, Findings) {
        let mut program = Self {
            project: None,
            globals: Vec::new(),
            global_index: FxHashMap::default(),
            models: Vec::new(),
            lists: Vec::new(),
            profiles: FxHashMap::default(),
            suites: Vec::new(),
            suite_index: FxHashMap::default(),
            unresolved: FxHashSet::default(),
            lost: files.iter().flat_map(|file| file.lost.iter().copied()).collect(),
            budget: Budget::default(),
            read_facts,
        };
        program.lost.sort_unstable();
        let mut findings = Findings::default();
        for declaration in files.iter().flat_map(|file| &file.declarations) {
            if let Err((name, first)) = program.declare(declaration, &mut findings) {
                let finding = findings.error(
                    code::DUPLICATE_NAME,
                    name.span,
                    format!("`{}` is declared twice", name.text),
                );
                finding.related(first.span, "first declared here").help(match declaration {
                    Declaration::Project(_) => "a project has one `project` block; merge them",
                    Declaration::Profile(_) | Declaration::Suite(_) => "rename one of them",
                    _ => "rename one of them; models, lists and constants share their names",
                });
            }
        }
        let (index, unresolved) = names::resolve(&program, files, &mut findings);
        program.unresolved = unresolved;
        (program, index, findings)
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
                self.add_global(
                    &model.name,
                    GlobalKind::Model(self.models.len(), model),
                    findings,
                )?;
                self.models.push((self.globals.len() - 1, OnceLock::new()));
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
            Declaration::Suite(suite) => match self.suite_index.get(suite.name.text.as_str()) {
                Some(&first) => return Err((&suite.name, &self.suites[first].name)),
                None => {
                    self.suite_index.insert(&suite.name.text, self.suites.len());
                    self.suites.push(suite);
                }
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
        if longhand(&name.text).is_some()
            || finals::OWN_NAMES.iter().any(|(own, _)| *own == name.text)
        {
            findings
                .error(
                    code::DUPLICATE_NAME,
                    name.span,
                    format!("`{}` already has a meaning in every test", name.text),
                )
                .help("choose another name; this one would hide it everywhere");
        } else {
            self.global_index.insert(&name.text, self.globals.len());
        }
        self.globals.push(Global { name, kind, value: OnceLock::new() });
        Ok(())
    }

    pub fn has_lost_text(&self) -> bool {
        !self.lost.is_empty()
    }

    /// Whether a syntax error cost `block` a statement.
    pub fn is_damaged(&self, block: Span) -> bool {
        let next = self
            .lost
            .partition_point(|lost| (lost.file, lost.start()) < (block.file, block.start()));
        self.lost.get(next).is_some_and(|&lost| block.contains(lost))
    }
}

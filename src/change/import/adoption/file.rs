//! One test file: which of its cases move, and the edits that this takes.

use std::collections::BTreeSet;
use std::path::Path;

use itertools::Itertools;

use super::case::{ImportedConfigs, Movable};
use super::lists::Lists;
use super::outcome::Adoption;
use super::suite::MovingSuite;
use super::written::WrittenCase;
use crate::change::import::imported::Usage;
use crate::change::import::line::SpecLine;
use crate::change::import::python::{Commas, ConfigMap, EditedModule, Fate, FunctionCode};
use crate::change::import::{names, print};
use crate::text::{Edit, apply};
use crate::words::joined;
use crate::workspace::Hidden;

/// What the files of one import share.
pub struct Mover<'a> {
    pub specs: &'a Path,
    /// What git hides in the repository of the specs.
    pub hidden: &'a Hidden,
    pub configs: ImportedConfigs<'a>,
    /// The name of the generated module.
    pub module: &'a str,
    pub lists: Lists<'a>,
    pub suite_names: BTreeSet<String>,
    pub test_names: BTreeSet<String>,
    pub adoption: &'a mut Adoption,
}

/// A case that has become a test.
pub struct Moved {
    pub node_id: String,
    pub input: usize,
    pub usage: Usage,
    /// Whether code that stays also asks the config map for its description.
    pub shares_key: bool,
    entry: usize,
}

/// A file, and what has moved out of it so far.
pub struct AdoptedFile<'a> {
    module: &'a EditedModule<'a>,
    map: &'a ConfigMap<'a>,
    pub moved: Vec<Moved>,
    edits: Vec<Edit>,
}

impl<'a> AdoptedFile<'a> {
    pub fn new(module: &'a EditedModule<'a>, map: &'a ConfigMap<'a>) -> Self {
        Self { module, map, moved: Vec::new(), edits: Vec::new() }
    }

    /// Moves those of one function's cases that can move. The error says why none can.
    pub fn move_cases(&mut self, cases: &[&WrittenCase], mover: &mut Mover) -> Result<(), String> {
        let function = FunctionCode::named(self.module, cases[0].function_name());
        let function = function.ok_or("its function is a method")?;
        let axes = function.axes();
        let axis = axes.iter().find(|axis| cases[0].fields(axis.argument).is_some());
        let axis = axis.filter(|axis| axis.is_private());
        let axis = axis.ok_or("its function does not take it alone from a list of its own")?;
        if !cases.iter().map(|case| case.id_of(axis.argument)).all_unique() {
            return Err("its function runs each case more than once, and a test has one ID".into());
        }
        let (module, function, total) = (self.module.code, &function, cases.len());
        let uses = function.uses(axis.argument)?;
        let mut suite = MovingSuite { module, function, axis, uses, cases: Vec::new(), total };
        let (mut stay, mut names) = (Vec::new(), BTreeSet::new());
        for (position, case) in cases.iter().enumerate() {
            match Movable::of(case, position, axis.argument, self.map, &mover.configs) {
                Ok(case) if !mover.test_names.contains(case.name) && names.insert(case.name) => {
                    suite.cases.push(case);
                }
                Ok(_) => stay.push((case.node_id.to_string(), "another test has its name".into())),
                Err(why) => stay.push((case.node_id.to_string(), why)),
            }
        }
        let outcome = if suite.cases.is_empty() { Ok(()) } else { self.declare(suite, mover) };
        mover.adoption.left.extend(stay);
        outcome
    }

    fn declare(&mut self, mut suite: MovingSuite, mover: &mut Mover) -> Result<(), String> {
        let mut lines = suite.statements()?;
        let name = names::for_suite(suite.cases[0].written.function_name(), &mut mover.suite_names);
        lines.extend(put_in_lists(&mut suite.cases, mover));
        mover.adoption.suites += &print::named("suite", &name, &suite.take_comments(), &lines);
        self.edits.extend(suite.edits(mover.module, &name));
        let mentioned = suite.module.texts_outside(&[self.map.range.clone(), suite.axis.values()]);
        for case in suite.cases {
            mover.test_names.insert(case.name.into());
            self.moved.push(Moved {
                node_id: case.written.node_id.to_string(),
                input: case.input,
                usage: Usage { suite: Some(name.clone()), ..case.usage },
                shares_key: mentioned.contains(case.name),
                entry: case.entry,
            });
        }
        Ok(())
    }

    /// Gives each moved test the comments on its entry in the config map, if that goes.
    pub fn take_comments(&mut self) {
        let (entries, code) = (self.entries(), self.module.code);
        for moved in self.moved.iter_mut().filter(|_| self.map.has_whole_paths) {
            moved.usage.comments.extend(code.comments_as_text(entries.extent(moved.entry)));
        }
    }

    fn entries(&self) -> Commas<'a> {
        let items: Vec<_> = self.map.entries.iter().map(|entry| entry.range.clone()).collect();
        Commas::new(self.module.code.text, self.map.range.start + 1..self.map.range.end - 1, &items)
    }

    /// The file's new text, but for its imports. `files` has the old and the new config of each
    /// moved case, and `module` is the generated one.
    pub fn edited(mut self, files: &[(String, String)], module: &str) -> String {
        let text = self.module.code.text;
        if self.map.has_whole_paths {
            self.edits.extend(self.entries().edit(&self.fates_of_entries(module)));
            return apply(text, self.edits);
        }
        // The file's own code completes these paths, so the entries stay and follow their configs.
        for (moved, (old, new)) in self.moved.iter().zip(files) {
            let value = &self.map.entries[moved.entry].value;
            let at = text[value.clone()].rfind(old).map(|at| value.start + at);
            self.edits.extend(at.map(|at| Edit::new(at..at + old.len(), new)));
        }
        apply(text, self.edits)
    }

    /// The specs' entries come first, so that a hand-written one keeps the meaning of its key.
    fn fates_of_entries(&self, module: &str) -> Vec<Fate> {
        let spread = format!("**{module}.CONFIG_MAP");
        let names: BTreeSet<_> = self.moved.iter().map(|it| it.usage.name.as_deref()).collect();
        let has_spread = self.module.code.text[self.map.range.clone()].contains(&spread);
        let fate = |(position, key)| match (position == 0 && !has_spread, names.contains(&key)) {
            (true, true) => Fate::Becomes(spread.clone()),
            (true, false) => Fate::Follows(spread.clone()),
            (false, true) => Fate::Goes,
            (false, false) => Fate::Stays,
        };
        self.map.entries.iter().map(|entry| entry.key).enumerate().map(fate).collect()
    }
}

/// Gives each test its lists. Returns the suite's statement for those that all of them are in.
fn put_in_lists(cases: &mut [Movable], mover: &mut Mover) -> Option<SpecLine> {
    let mut of_cases = Vec::new();
    for case in &*cases {
        let node_id = &case.written.node_id;
        let (names, left) = mover.lists.running(node_id);
        mover.adoption.left.extend(left.into_iter().map(|why| (node_id.to_string(), why)));
        of_cases.push(names);
    }
    let mut shared = of_cases[0].clone();
    shared.retain(|name| of_cases.iter().all(|names| names.contains(name)));
    let literal =
        |names: &[String]| (!names.is_empty()).then(|| format!("[{}]", joined(names, ", ")));
    for (case, mut names) in cases.iter_mut().zip(of_cases) {
        names.retain(|name| !shared.contains(name));
        let line = if shared.is_empty() { SpecLine::set } else { SpecLine::add };
        case.usage.lines.extend(literal(&names).map(|names| line(&["lists"], names)));
    }
    literal(&shared).map(|names| SpecLine::set(&["lists"], names))
}

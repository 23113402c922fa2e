//! A checked plan to outputs: whole files, and the lines that belong in each list.
//!
//! Outputs hold no time, version, absolute path, count or checksum, and follow the order of the
//! specs. So they are the same on every machine, and two branches' outputs merge as the specs do.

mod python;
mod template;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use minijinja::context;
use rustc_hash::FxHashSet;

pub use self::python::is_same_but_for_order;
pub use self::template::{render, render_html};
use crate::formats::list_merge::Wanted;
use crate::formats::mark::{Address, FileMark, Owner};
use crate::formats::{self, yaml};
use crate::plan::{Plan, Project, Test};
use crate::rules::Checked;
use crate::source::{FileId, Sources};

/// What a build should leave on disk. Texts are made on demand, so that they can be made in parallel.
pub struct Outputs<'a> {
    pub plan: &'a Plan,
    project: &'a Project,
    pub owner: Owner<'a>,
    /// The project's header, as comment lines.
    pub header: String,
    /// Each spec file as marks name it.
    specs: BTreeMap<FileId, String>,
    addresses: Addresses,
}

/// Where the whole files go, as their marks say it.
pub struct Addresses {
    /// That of the folder.
    pub configs: Address,
    pub params: Address,
    pub stubs: Address,
}

/// The lines that the project wants, by list file.
pub type WantedLists<'a> = BTreeMap<&'a str, Vec<Wanted<'a>>>;

impl<'a> Outputs<'a> {
    /// `specs` is the folder that the marks name spec files from.
    pub fn new(
        checked: Checked<'a>,
        sources: &Sources,
        specs: &Path,
        addresses: Addresses,
    ) -> Self {
        let (plan, project) = (checked.plan(), checked.project());
        let owner = Owner(project.keys.name.get());
        let lines = project.keys.header.get().into_iter().flat_map(str::lines);
        let header: String =
            lines.map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect();
        let specs = sources.iter().filter_map(|(file, source)| {
            let parts =
                source.path.strip_prefix(specs).ok()?.iter().map(|part| part.to_string_lossy());
            Some((file, FileMark::spelling_of(&crate::words::joined(parts, "/"))))
        });
        Self { plan, project, owner, header, specs: specs.collect(), addresses }
    }

    /// One test for each config file. The rules have made sure that any others agree with it.
    pub fn configs(&self) -> Vec<&'a Test> {
        let mut seen =
            FxHashSet::with_capacity_and_hasher(self.plan.tests.len(), Default::default());
        self.plan.tests.iter().filter(|test| seen.insert(test.file.as_str())).collect()
    }

    /// Appends the config file of `test`.
    pub fn write_config(&self, test: &Test, writer: &mut yaml::Writer, out: &mut String) {
        let spec = self.specs.get(&test.span.file).map_or("", String::as_str);
        self.write_top(out, spec, self.addresses.configs.join(&test.file));
        writer.write(out, &formats::document(test), 0);
    }

    fn write_top(&self, out: &mut String, spec: &str, address: Address) {
        let mark = FileMark { owner: self.owner, spec, address: Some(address) };
        write!(out, "{}{mark}", self.header).expect("a String takes any text");
    }

    /// The top of a file that all specs have a part in.
    fn top(&self, address: &Address) -> String {
        let mut top = String::new();
        self.write_top(&mut top, FileMark::ALL_SPECS, address.clone());
        top
    }

    /// The pytest module. `configs` is the path from its folder to that of the configs.
    pub fn params_module(&self, configs: &str) -> String {
        self.top(&self.addresses.params) + &python::module(self.project, &self.plan.tests, configs)
    }

    pub fn waiver_stubs(&self) -> String {
        let ids =
            self.plan.tests.iter().flat_map(|test| &test.node_ids).map(|id| id.text.to_string());
        self.top(&self.addresses.stubs)
            + &render(
                include_str!("templates/waiver_stubs.txt.jinja"),
                context!(node_ids => ids.collect::<Vec<_>>()),
            )
    }

    pub fn lists(&self) -> WantedLists<'a> {
        let plan = self.plan;
        let mut by_name: BTreeMap<_, _> =
            plan.lists().map(|list| (&list.name, Vec::new())).collect();
        for test in &plan.tests {
            for (list, _) in test.lists() {
                // With a suite the timeout is a mark, which would beat the line's anyway.
                let timeout = test.keys.timeout_minutes.get().filter(|_| test.suite.is_none());
                let mut markers =
                    timeout.map_or(String::new(), |minutes| format!(" TIMEOUT ({minutes})"));
                if list.is_test_db() && test.keys.isolation.get() == Some(true) {
                    markers += " ISOLATION";
                }
                by_name
                    .entry(&list.name)
                    .or_default()
                    .extend(test.node_ids.iter().map(|id| (&id.text, markers.clone())));
            }
        }
        let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for list in plan.lists() {
            let entries = by_name.remove(&list.name).unwrap_or_default();
            files.entry(list.file.as_str()).or_default().push(Wanted { list, entries });
        }
        files
    }
}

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

pub use self::python::parts_by_test;
pub use self::template::{render, render_html};
use crate::configs;
use crate::lists::merge::WantedLines;
use crate::plan::{ConfigFolder, Plan, Project, Test};
use crate::rules::Checked;
use crate::stamp::{Address, FileStamp, Owner};
use crate::text::{FileId, Sources};
use crate::yaml;

/// What a build should leave on disk. Texts are made on demand, so that they can be made in parallel.
pub struct Outputs<'a> {
    pub plan: &'a Plan,
    project: &'a Project,
    pub owner: Owner,
    /// The project's header, as comment lines.
    header: String,
    /// Each spec file as stamps name it.
    specs: BTreeMap<FileId, String>,
    addresses: Addresses,
}

/// Where the whole files go, as their stamps say it.
pub struct Addresses {
    /// The address of each folder of configs.
    pub configs: [Address; ConfigFolder::ALL.len()],
    pub params: Address,
    pub stubs: Address,
    /// The way from the module's folder to that of the configs, and from there to each format's.
    pub from_module: String,
    pub from_configs: [String; ConfigFolder::ALL.len()],
}

impl Addresses {
    pub fn of_config(&self, test: &Test) -> Address {
        self.configs[test.format.folder as usize].join(&test.file)
    }
}

/// The lines that the project wants, by list file.
pub type WantedLists<'a> = BTreeMap<&'a str, Vec<WantedLines<'a>>>;

impl<'a> Outputs<'a> {
    /// `specs` is the folder that the stamps name spec files from.
    pub fn new(
        checked: Checked<'a>,
        sources: &Sources,
        specs: &Path,
        addresses: Addresses,
    ) -> Self {
        let (plan, project) = (checked.plan(), checked.project());
        let (owner, header) = (project.owner(), project.header());
        let specs = sources.iter().filter_map(|(file, source)| {
            let parts =
                source.path.strip_prefix(specs).ok()?.iter().map(|part| part.to_string_lossy());
            Some((file, FileStamp::spelling_of(&crate::words::joined(parts, "/"))))
        });
        Self { plan, project, owner, header, specs: specs.collect(), addresses }
    }

    /// Returns one test for each config file. The rules have made sure that any others agree with it.
    pub fn configs(&self) -> Vec<&'a Test> {
        let mut seen =
            FxHashSet::with_capacity_and_hasher(self.plan.tests.len(), Default::default());
        self.plan.configured_tests().iter().filter(|test| seen.insert(test.file.as_str())).collect()
    }

    /// Appends the config file of `test`.
    pub fn write_config(&self, test: &Test, writer: &mut yaml::YamlWriter, out: &mut String) {
        let spec = self.specs.get(&test.span.file).map_or("", String::as_str);
        self.write_top(out, spec, self.addresses.of_config(test));
        writer.write(out, &configs::document(test), 0);
    }

    fn write_top(&self, out: &mut String, spec: &str, address: Address) {
        let stamp = FileStamp::new(self.owner, spec, address);
        write!(out, "{}{stamp}", self.header).expect("a String takes any text");
    }

    /// Returns the header and the stamp of a file that all specs have a part in.
    fn top(&self, address: &Address) -> String {
        let mut top = String::new();
        self.write_top(&mut top, FileStamp::ALL_SPECS, address.clone());
        top
    }

    /// False for a project that only holds settings. It has no module and no stubs.
    pub fn has_cases(&self) -> bool {
        !self.plan.tests.is_empty() || !self.project.suites.is_empty()
    }

    pub fn params_module(&self) -> String {
        self.top(&self.addresses.params)
            + &python::module(self.project, self.plan.configured_tests(), &self.addresses)
    }

    pub fn waiver_stubs(&self) -> String {
        let ids = self.plan.configured_tests().iter().flat_map(Test::stated_ids);
        let context = context!(node_ids => ids.map(|id| id.text.to_string()).collect::<Vec<_>>());
        let stubs = render(include_str!("templates/waiver_stubs.txt.jinja"), context);
        self.top(&self.addresses.stubs) + &stubs
    }

    pub fn lists(&self) -> WantedLists<'a> {
        let plan = self.plan;
        let mut by_name: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for test in plan.configured_tests() {
            for (list, _) in test.lists() {
                let timeout = test.timeout_of_lines();
                let mut markers =
                    timeout.map_or(String::new(), |minutes| format!(" TIMEOUT ({minutes})"));
                if list.is_test_db() && test.keys.isolation.get() == Some(true) {
                    markers += " ISOLATION";
                }
                let lines = test.node_ids.iter().map(|id| (&id.text, markers.clone()));
                by_name.entry(&list.name).or_default().extend(lines);
            }
        }
        let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for list in plan.lists() {
            let entries = by_name.remove(&list.name).unwrap_or_default();
            files.entry(list.file.as_str()).or_default().push(WantedLines { list, entries });
        }
        files
    }
}

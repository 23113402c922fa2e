//! A checked plan to outputs: whole files, and the lines that belong in each list.
//!
//! Outputs hold no time, version, absolute path, count or checksum, and follow the order of the
//! specs. So they are the same on every machine, and two branches' outputs merge as the specs do.

mod python;

use std::collections::BTreeMap;

use minijinja::{AutoEscape, Environment, context};
use rustc_hash::FxHashSet;

use crate::formats::list_merge::Wanted;
use crate::formats::mark::Owner;
use crate::formats::{self, yaml};
use crate::plan::{Plan, Test};
use crate::rules::Checked;
use crate::source::{FileId, Sources};

/// What a build should leave on disk. Texts are made on demand, so that they can be made in parallel.
pub struct Outputs<'a> {
    pub plan: &'a Plan,
    pub owner: Owner<'a>,
    /// The project's header, as comment lines.
    header: String,
    /// The top of a config, for each spec file.
    tops: BTreeMap<FileId, String>,
}

impl<'a> Outputs<'a> {
    /// `specs` is the folder that the marks name spec files from.
    pub fn new(checked: Checked<'a>, sources: &Sources, specs: &std::path::Path) -> Self {
        let plan = checked.plan();
        let owner = Owner(plan.project.text("name"));
        let lines = plan.project.text("header").into_iter().flat_map(str::lines);
        let header: String =
            lines.map(|line| format!("# {line}").trim_end().to_owned() + "\n").collect();
        let tops = sources.iter().filter_map(|(file, source)| {
            let parts =
                source.path.strip_prefix(specs).ok()?.iter().map(|part| part.to_string_lossy());
            Some((file, format!("{header}{}", owner.file_mark(&crate::words::joined(parts, "/")))))
        });
        Self { plan, owner, tops: tops.collect(), header }
    }

    /// One test for each config file. The rules have made sure that any others agree with it.
    pub fn configs(&self) -> Vec<&'a Test> {
        let mut seen =
            FxHashSet::with_capacity_and_hasher(self.plan.tests.len(), Default::default());
        self.plan.tests.iter().filter(|test| seen.insert(test.file.as_str())).collect()
    }

    /// Appends the config file of `test`.
    pub fn write_config(&self, test: &Test, writer: &mut yaml::Writer, out: &mut String) {
        out.push_str(self.tops.get(&test.span.file).map_or("", String::as_str));
        writer.write(out, &formats::document(test), 0);
    }

    /// The top of a file that all specs have a part in.
    fn top(&self) -> String {
        format!("{}{}", self.header, self.owner.file_mark("the *.tcc specs"))
    }

    /// The pytest module. `configs` is the path from its folder to that of the configs.
    pub fn params_module(&self, configs: &str) -> String {
        self.top() + &python::module(self.plan, configs)
    }

    pub fn waiver_stubs(&self) -> String {
        let ids =
            self.plan.tests.iter().flat_map(|test| &test.node_ids).map(|id| id.text.to_string());
        self.top()
            + &render(
                include_str!("templates/waiver_stubs.txt.jinja"),
                context!(node_ids => ids.collect::<Vec<_>>()),
            )
    }

    /// The wanted lines by list file.
    pub fn lists(&self) -> BTreeMap<&'a str, Vec<Wanted<'a>>> {
        let plan = self.plan;
        let mut by_name: BTreeMap<_, _> =
            plan.lists.iter().map(|list| (&list.name, Vec::new())).collect();
        for test in &plan.tests {
            for (list, _) in test.lists(plan) {
                // With a suite the timeout is a mark, which would beat the line's anyway.
                let timeout = test.timeout_minutes().filter(|_| test.suite.is_none());
                let mut markers =
                    timeout.map_or(String::new(), |minutes| format!(" TIMEOUT ({minutes})"));
                if list.is_test_db() && test.settings().enabled("isolation").is_some() {
                    markers += " ISOLATION";
                }
                by_name
                    .entry(&list.name)
                    .or_default()
                    .extend(test.node_ids.iter().map(|id| (&id.text, markers.clone())));
            }
        }
        let mut files: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for list in &plan.lists {
            let entries = by_name.remove(&list.name).unwrap_or_default();
            files.entry(list.file.as_str()).or_default().push(Wanted { list, entries });
        }
        files
    }
}

/// Fills an embedded template. Nothing is escaped: values arrive as they should be written.
pub fn render(template: &str, context: minijinja::Value) -> String {
    fill(template, context, AutoEscape::None)
}

/// Fills an embedded template of a page, in which every value stays text.
pub fn render_html(template: &str, context: minijinja::Value) -> String {
    fill(template, context, AutoEscape::Html)
}

fn fill(template: &str, context: minijinja::Value, escape: AutoEscape) -> String {
    let fill = || {
        let mut environment = Environment::empty();
        environment.set_auto_escape_callback(move |_| escape.clone());
        let mut syntax = minijinja::syntax::SyntaxConfig::builder();
        environment.set_syntax(
            syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true).build()?,
        );
        environment.set_undefined_behavior(minijinja::UndefinedBehavior::Strict);
        environment.render_str(template, context)
    };
    fill().expect("embedded templates are sound, as their tests show")
}

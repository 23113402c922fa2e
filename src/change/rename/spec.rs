//! Edits the name in the specs, and loads the result.

use std::collections::BTreeSet;
use std::path::Path;

use crate::change::trial::Trial;
use crate::diagnostic::Finding;
use crate::eval::names::SymbolKind;
use crate::plan::Test;
use crate::sync::Replacement;
use crate::syntax::ast::Declaration;
use crate::text::{self, Edit, Sources, Span};
use crate::value::quoted;
use crate::words::{did_you_mean, is_identifier};
use crate::workspace::{
    self, Checkout, Failure, Hidden, Inputs, Overlay, Overrides, SpecsFolder, paths,
};

/// A project before and after the edit of a test's name. Its tests are at the same positions in both.
pub struct RenamedProject {
    pub before: Checkout,
    pub after: Checkout,
    pub edits: Vec<Edit<Span>>,
    position: usize,
}

impl RenamedProject {
    pub fn try_out(
        files: &Overlay,
        hidden: &Hidden,
        specs: &Path,
        old: &str,
        new: &str,
    ) -> Result<Self, Failure> {
        // The waivers and the lines are yet to follow.
        let allowed = ["waiver_stale", "unknown_test"].map(Into::into).into();
        let overrides = Overrides { allowed, ..Overrides::default() };
        let mut trial = Trial::new(files.clone(), Inputs::project(specs), overrides);
        let before = trial.load()?;
        before.projects[0].hidden_inputs(hidden).refuse()?;
        let position = find(&before, old)?;
        let edits = edits(&before, &before.plan.tests[position], new)?;
        let texts = text::edited_files(&edits, &before.sources);
        let tried = trial.run(&before, &Replacement::of_each(&texts, &before.sources))?;
        // With a test missing, the error that says why is new even if its line had another.
        let after = &tried.checkout;
        if let Some(error) = tried.new_errors().next().or(cause_of_gaps(after)) {
            return Err(Failure::Refused(describe(error, &after.sources)));
        }
        Ok(Self { before, after: tried.checkout, edits, position })
    }

    pub fn project(&self) -> &SpecsFolder {
        &self.before.projects[0]
    }

    /// The test as it was, and as it will be.
    pub fn test(&self) -> [&Test; 2] {
        [&self.before, &self.after].map(|checkout| &checkout.plan.tests[self.position])
    }

    /// Whether the test runs otherwise, as where a value is `8 if "big" in name else 4`.
    pub fn changes_settings(&self) -> bool {
        let [old, new] = self.test().map(|test| {
            let options: Vec<_> =
                test.launch.workers.iter().map(|worker| &worker.options).collect();
            let lists: Vec<_> = test.lists().map(|(list, _)| &list.name).collect();
            (&test.launch.server, options, lists)
        });
        old != new
    }

    /// The former path of its config, unless some test still has that.
    pub fn abandoned_file(&self) -> Option<&str> {
        let file = self.test()[0].file.as_str();
        self.after.plan.tests.iter().all(|test| test.file != file).then_some(file)
    }
}

/// The first error, if the plan lacks some test.
fn cause_of_gaps(checkout: &Checkout) -> Option<&Finding> {
    checkout.findings.iter().find(|it| it.is_error()).filter(|_| checkout.plan.has_gaps)
}

/// Returns the position of the test with this name.
fn find(checkout: &Checkout, name: &str) -> Result<usize, Failure> {
    let Checkout { plan, sources, .. } = checkout;
    if let Some(error) = cause_of_gaps(checkout) {
        let (place, message) = (sources.place(error.span()), &error.message);
        return Err(Failure::Refused(format!(
            "correct the specs first, as an error may hide a use of the name; {place}: {message}"
        )));
    }
    plan.tests.iter().position(|test| test.name == name).ok_or_else(|| {
        let hint = hint(checkout, name).unwrap_or(
            "`tcc list` shows their names, and a hand-written test goes by its node ID".into(),
        );
        Failure::Refused(format!("the specs have no such test; {hint}"))
    })
}

fn hint(checkout: &Checkout, unknown: &str) -> Option<String> {
    let tests = &checkout.plan.tests;
    for other in workspace::neighbours(&checkout.projects[0].path) {
        let loaded = workspace::load_project(&workspace::Disk, &other.specs);
        if loaded.is_ok_and(|it| it.plan.tests.iter().any(|test| test.name == unknown)) {
            let specs = paths::shell_word(&other.specs);
            return Some(format!("another project has, so give `--specs {specs}`"));
        }
    }
    did_you_mean(unknown, tests.iter().map(|test| test.name.as_str()))
}

/// Where the name stands within `span`, without any quotes, or why it stands nowhere.
pub fn spelt_out(name: &str, span: Span, sources: &Sources) -> Result<Span, String> {
    let written = sources.text(span);
    let quotes = usize::from(written.starts_with(['"', '\'']));
    let inside = Span::new(span.file, span.start() + quotes..span.end() - quotes);
    (sources.text(inside) == name).then_some(inside).ok_or_else(|| {
        format!(
            "the name comes from the template {written} at {}; edit that, or the values of its \
             loop, and `tcc build` names the waivers that go stale",
            sources.place(span)
        )
    })
}

/// The edits of the test's declaration, and of each `use` of it.
fn edits(checkout: &Checkout, test: &Test, new: &str) -> Result<Vec<Edit<Span>>, Failure> {
    let (sources, project) = (&checkout.sources, &checkout.projects[0]);
    spelt_out(&test.name, test.span, sources).map_err(Failure::Refused)?;
    let symbol = |kind, name: &str| {
        project.index.symbols.iter().find(|symbol| symbol.kind == kind && symbol.name == name)
    };
    let namesake = checkout.plan.tests.iter().find(|other| other.name == new).map(|it| it.span);
    if let Some(span) = namesake.or(symbol(SymbolKind::Test, new).map(|it| it.span)) {
        return Err(Failure::Refused(format!("the test at {} has that name", sources.place(span))));
    }
    let edit = |span, needs_quotes| Edit::new(span, respelt(sources.text(span), new, needs_quotes));
    let mut edits = BTreeSet::from([edit(test.span, false)]);
    edits.extend(declarations(project, &test.name).into_iter().map(|span| edit(span, false)));
    // A bare name in a `use` means a profile first.
    let is_a_profile = symbol(SymbolKind::Profile, new).is_some();
    let uses = symbol(SymbolKind::Test, &test.name).into_iter().flat_map(|symbol| &symbol.uses);
    edits.extend(uses.map(|&span| edit(span, is_a_profile)));
    Ok(edits.into_iter().collect())
}

/// Returns each place that declares the test, as every branch of an `if` may.
fn declarations(project: &SpecsFolder, name: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for (_, tree) in &project.trees {
        tree.for_each_declaration(&mut |declaration| {
            if let Declaration::Test(test) = declaration
                && test.name.plain_text() == Some(name)
            {
                spans.push(test.name.span);
            }
        });
    }
    spans
}

/// `name` in the style of what is `written`. Whether it can be a name is for the language to say.
fn respelt(written: &str, name: &str, needs_quotes: bool) -> String {
    let is_bare = is_identifier(written);
    match quoted(name) {
        _ if is_bare && is_identifier(name) && !needs_quotes => name.into(),
        text if written.starts_with('\'') && text == format!("\"{name}\"") => {
            text.replace('"', "'")
        }
        text => text,
    }
}

fn describe(error: &Finding, sources: &Sources) -> String {
    let help = error.help.as_ref().map_or(String::new(), |help| format!("; {help}"));
    format!("{}: {}{help}", sources.place(error.span()), error.message)
}

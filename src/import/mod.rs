//! Hand-written configs to specs that a person would be glad to have written.
//!
//! Each file becomes a set of statements with disjoint paths. Near-copies become the rows of a
//! table, what many share becomes a profile, and the text goes through the formatter. Since no
//! statement overrides another, a test is simply the sum of its profiles and its own lines.
//! The result is compiled and compared with the files before anything is offered for writing.

mod comments;
mod existing;
mod factor;
mod idioms;
mod line;
mod names;
mod print;
mod table;
mod translate;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use self::existing::Existing;
use self::line::{Action, Line};
use self::translate::Imported;
use crate::diagnostic::{Findings, code};
use crate::source::Sources;
use crate::workspace::{
    Compilation, Compiler, Disk, Failure, HandWritten, Overlay, Overrides, Survey, paths,
};
use crate::{formats, rules, syntax};

pub struct Import {
    /// The new spec files.
    pub files: Vec<(PathBuf, String)>,
    pub tests: usize,
    /// Files that the project already builds.
    pub already_there: usize,
    pub passed_over: usize,
    /// For each rule that had to be allowed, the files that break it.
    pub allowed: BTreeMap<&'static str, BTreeSet<String>>,
}

/// Why nothing can be imported.
pub enum Refusal {
    Findings(Findings, Sources),
    Failure(Failure),
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::Failure(failure)
    }
}

/// Works out the specs that `survey`'s configs add to the project in `specs`, which may be new.
pub fn import(survey: &Survey, specs: &Path) -> Result<Import, Refusal> {
    let read = HandWritten::check(
        &Disk,
        survey.files.iter().map(|(file, _)| file.as_path()),
        &Overrides::default(),
        true,
    );
    let existing = Existing::load(specs)?;
    let mut problems = Findings(
        read.findings
            .iter()
            .filter(|finding| rules::unfit_to_silence(finding.rule).is_some())
            .cloned()
            .collect(),
    );
    let roots: BTreeMap<_, _> =
        survey.files.iter().map(|(file, root)| (file.as_os_str(), root)).collect();
    let (mut chosen, mut already_there) = (Vec::new(), 0);
    let mut taken = BTreeSet::new();
    for (test, (document, comments)) in read.plan.tests.iter().zip(&read.documents) {
        let source = &read.sources[test.span.file];
        // A config that already stands where the build writes must be taken over, not copied.
        let root =
            existing.configs_folder_of(&source.path).unwrap_or(roots[source.path.as_os_str()]);
        let file = paths::relative(root, &source.path);
        match existing.document_at(&file) {
            Some(built) if *built == *document => already_there += 1,
            None if taken.insert(file.to_lowercase()) => {
                chosen.push(translate::Input { test, document, comments, source, file })
            }
            _ => drop(
                problems
                    .error(
                        code::OUTPUT_CONFLICT,
                        test.span,
                        format!("another test already has the file {file}"),
                    )
                    .help("import the folder above it, so that its path differs"),
            ),
        }
    }
    let (mut imported, models) = translate::all(&chosen, &existing, &mut problems);
    if !problems.is_empty() {
        problems.sort();
        return Err(Refusal::Findings(problems, read.sources.clone()));
    }
    let passed_over = survey.others + read.passed_over + read.known - read.plan.tests.len();
    let mut import = Import {
        files: Vec::new(),
        tests: imported.len(),
        already_there,
        passed_over,
        allowed: BTreeMap::new(),
    };
    if imported.is_empty() {
        return Ok(import);
    }

    import.files = write_specs(&imported, &models, &existing);
    let mut compilation = compile(specs, &import.files)?;
    import.allowed = allow_errors(&compilation, &mut imported);
    if !import.allowed.is_empty() {
        import.files = write_specs(&imported, &models, &existing);
        compilation = compile(specs, &import.files)?;
    }
    if compilation.checked().is_none() {
        return Err(Refusal::Findings(compilation.findings, compilation.sources));
    }
    let built: BTreeMap<_, _> =
        compilation.plan.tests.iter().map(|test| (test.file.as_str(), test)).collect();
    for input in chosen.iter().filter(|input| {
        built
            .get(input.file.as_str())
            .is_none_or(|test| *formats::document(test) != *input.document)
    }) {
        problems
            .error(code::INVALID_SPEC, input.test.span, "a spec cannot reproduce this file exactly")
            .help("leave it out, or write its test by hand");
    }
    if problems.is_empty() {
        Ok(import)
    } else {
        Err(Refusal::Findings(problems, read.sources.clone()))
    }
}

fn compile(specs: &Path, files: &[(PathBuf, String)]) -> Result<Compilation, Failure> {
    Compiler::default().compile(
        &Overlay(files.iter().cloned().collect()),
        specs,
        &Overrides::default(),
    )
}

/// Gives each test an `allow` for each rule that is an error in it.
fn allow_errors(
    compilation: &Compilation,
    imported: &mut [Imported],
) -> BTreeMap<&'static str, BTreeSet<String>> {
    let mut by_name: BTreeMap<String, &mut Imported> =
        imported.iter_mut().map(|test| (test.name(), test)).collect();
    let mut allowed: BTreeMap<_, BTreeSet<String>> = BTreeMap::new();
    let errors = compilation
        .findings
        .iter()
        .filter(|finding| finding.is_error() && rules::unfit_to_silence(finding.rule).is_none());
    for (rule, name) in
        errors.flat_map(|finding| finding.tests.iter().map(|name| (finding.rule, name)))
    {
        if let Some(test) = by_name.get_mut(name.as_str())
            && allowed.entry(rule).or_default().insert(test.file.clone())
        {
            test.lines.push(Line::new(&[rule], Action::Allow("the imported file has this".into())));
        }
    }
    allowed
}

fn write_specs(
    imported: &[Imported],
    models: &[(String, String)],
    existing: &Existing,
) -> Vec<(PathBuf, String)> {
    let taken = existing
        .globals
        .iter()
        .cloned()
        .chain(models.iter().map(|(name, _)| name.clone()))
        .collect();
    let mut declarations = table::declarations(imported, &taken);
    let profiles = factor::profiles(&mut declarations, existing);

    let mut texts: BTreeMap<String, String> = BTreeMap::new();
    for (name, path) in models {
        let heading = "# Checkpoints. Give one an `hf_config`, or facts such as `quant` and \
                       `heads`, and more rules apply to its tests.\n\n";
        *texts.entry("models".into()).or_insert(heading.into()) +=
            &format!("model {name} {{ path = {} }}\n", crate::value::quoted(path));
    }
    for profile in &profiles {
        *texts
            .entry("profiles".into())
            .or_insert("# What the imported files have in common.\n".into()) +=
            &print::profile(profile);
    }
    for declaration in &declarations {
        let folder = declaration
            .folder
            .split('/')
            .next()
            .filter(|folder| !folder.is_empty())
            .map_or("tests".into(), names::identifier);
        *texts.entry(folder).or_default() += &print::declaration(declaration);
    }
    texts
        .into_iter()
        .map(|(stem, text)| (existing.free_path(&stem), syntax::format(&text)))
        .collect()
}

//! Adds a folder of specs to a checkout.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::checkout::{Checkout, Overrides, SpecsFolder};
use super::failure::Failure;
use super::files::{Files, Reach};
use super::output_paths::OutputPaths;
use super::projects::is_spec;
use super::texts::{Total, read_source, read_text, source_of};
use super::{harness, misplaced, paths};
use crate::configs::hf_config;
use crate::diagnostic::{Findings, code};
use crate::engine::Engine;
use crate::eval::{Completeness, names};
use crate::lower::{self, Portion};
use crate::plan::Plan;
use crate::syntax::{self, ast};
use crate::text::{FileId, Source, Sources, Span, has_extension};
use crate::value::{Map, Origin};

/// The specs that were parsed last, by path.
#[derive(Default)]
pub struct Trees(HashMap<PathBuf, Parsed>);

#[derive(Clone)]
struct Parsed {
    file: FileId,
    source: Arc<Source>,
    tree: Arc<ast::File>,
    findings: Findings,
}

impl Trees {
    fn parse(&self, files: &dyn Files, file: FileId, path: &Path, total: &Total) -> Parsed {
        let (mut source, unreadable) = read_source(files, path);
        total.add(&source);
        if total.excess().is_some() {
            source = source_of(path, String::new());
        }
        let is_same = |known: &&Parsed| known.file == file && known.source.text == source.text;
        if let Some(known) = self.0.get(path).filter(is_same).filter(|_| !source.text.is_empty()) {
            return known.clone();
        }
        let (tree, mut findings) = syntax::parse(file, &source.text);
        findings.0.extend(unreadable.map(|it| it.finding(Span::top(file))));
        Parsed { file, source: Arc::new(source), tree: Arc::new(tree), findings }
    }
}

/// The specs of one folder, evaluated.
pub struct CompiledSpecs {
    pub plan: Plan,
    /// Those of reading and parsing. The others are in the plan.
    pub findings: Findings,
    spec_files: Vec<PathBuf>,
    trees: Vec<(FileId, Arc<ast::File>)>,
    index: names::Index,
}

/// Reads specs for one load.
pub struct SpecReader<'a> {
    pub files: &'a dyn Files,
    pub overrides: &'a Overrides,
    pub known: &'a mut Trees,
    pub total: &'a Total,
}

impl SpecReader<'_> {
    pub fn compile(
        &mut self,
        folder: &Path,
        portion: Portion,
        sources: &mut Sources,
    ) -> Result<CompiledSpecs, Failure> {
        let Self { files, overrides, total, .. } = *self;
        let mut spec_files =
            files.walk(folder, Reach::Whole).map_err(|error| Failure::io("read", folder, error))?;
        spec_files.retain(|path| is_spec(path));
        if spec_files.is_empty() {
            return Err(Failure::EmptyProject(folder.into()));
        }
        let numbered: Vec<_> = sources.coming().zip(&spec_files).collect();
        let parse = |&(file, path): &(_, &PathBuf)| self.known.parse(files, file, path, total);
        let parsed: Vec<Parsed> = numbered.par_iter().map(parse).collect();
        let trees: Vec<_> = parsed.iter().map(|it| (it.file, it.tree.clone())).collect();
        let mut findings = Findings::default();
        for parsed in parsed {
            sources.add(parsed.source.clone());
            findings.append(parsed.findings.clone());
            self.known.0.insert(parsed.source.path.clone(), parsed);
        }

        let facts =
            |path: &str, origin: &Origin| read_facts(files, &paths::join(folder, path), origin);
        let is_unread = findings.iter().any(|finding| finding.rule == code::UNREADABLE_FILE);
        let (mut plan, index) = lower::lower(
            &trees.iter().map(|(_, tree)| &**tree).collect::<Vec<_>>(),
            if is_unread { Completeness::Partial } else { Completeness::Whole },
            portion,
            overrides.release,
            &facts,
        );
        plan.has_gaps |= !findings.is_empty();
        plan.owners = trees.iter().map(|&(file, _)| (file, 0)).collect();
        Ok(CompiledSpecs { plan, findings, spec_files, trees, index })
    }
}

pub fn add(checkout: &mut Checkout, folder: &Path, reader: &mut SpecReader) -> Result<(), Failure> {
    let CompiledSpecs { mut plan, mut findings, spec_files, trees, index } =
        reader.compile(folder, Portion::Whole, &mut checkout.sources)?;
    let SpecReader { files, overrides, .. } = *reader;
    let project = plan.projects[0].clone();
    let output_paths = OutputPaths::new(folder, &project, overrides.out.as_deref(), &mut findings);
    let written = &project.keys.waives_file;
    let waives_file = paths::join(folder, written.get().unwrap_or(harness::WAIVERS));
    if written.get().is_some() && !files.has(&waives_file) {
        let message = format!("there is no file {}", paths::shown(&waives_file));
        findings.error(code::UNREADABLE_FILE, written.span(), message).help(
            "correct the path, which is relative to the specs folder, or create an empty file",
        );
    }
    plan.raised.extend(misplaced::outputs(&plan, &output_paths, files));
    checkout.plan.absorb(plan);
    checkout.findings.append(findings);
    let path = folder.to_owned();
    checkout.projects.push(SpecsFolder {
        path,
        engine: Engine::default(),
        spec_files,
        project,
        trees,
        index,
        output_paths,
        waives_file,
    });
    Ok(())
}

fn read_facts(files: &dyn Files, path: &Path, origin: &Origin) -> Result<Map, String> {
    let is_file = has_extension(path, &["json"]);
    let path = if is_file { path.to_owned() } else { path.join("config.json") };
    let cannot =
        |path: &Path, problem: String| format!("cannot read {}: {problem}", paths::shown(path));
    let json = |path: &Path| {
        let text = read_text(files, path).map_err(|unreadable| unreadable.problem);
        text.and_then(|text| hf_config::parse(&text)).map_err(|problem| cannot(path, problem))
    };
    let beside = path.with_file_name("hf_quant_config.json");
    let config = json(&path)?;
    let quant_config = files.has(&beside).then(|| json(&beside)).transpose()?;
    hf_config::facts(&config, quant_config.as_ref(), origin)
        .map_err(|problem| cannot(&path, problem))
}

//! Takes a folder of specs through every stage up to the rules.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use rayon::prelude::*;

use super::files::{self, Files, read_source, read_text};
use super::{Failure, Places, paths};
use crate::diagnostic::{Findings, code};
use crate::engine::hardware::{self, Gpu};

use crate::engine::{Release, options, support};
use crate::eval::{self, names};
use crate::formats::hand_written::{self, Content};
use crate::formats::mark::Owner;
use crate::formats::{self, hf_config, waives};
use crate::plan::{Plan, Raised, keys};
use crate::rules::{self, Checked, EngineSchema};
use crate::source::{FileId, Source, Sources};
use crate::syntax::{self, Earlier, ast};
use crate::value::{Map, Origin};

/// What the command line may change about a compilation.
#[derive(Clone, Default)]
pub struct Overrides {
    pub release: Option<Release>,
    pub gpu: Option<&'static Gpu>,
    pub allowed: Vec<String>,
    pub has_all_lists: bool,
    pub out: Option<PathBuf>,
    /// Reads the lists on disk even if no rule depends on them.
    pub needs_lists: bool,
    /// Files that are to be checked in their own right. A project's `waives.txt` among them is
    /// checked in full, as is one in its specs folder.
    pub also_checked: Vec<PathBuf>,
}

impl Overrides {
    pub(super) fn options(&self) -> rules::Options {
        rules::Options {
            gpu: self.gpu,
            has_all_lists: self.has_all_lists,
            allowed: self.allowed.clone(),
            engine_schema: None,
        }
    }
}

pub struct Compilation {
    pub specs: PathBuf,
    pub sources: Sources,
    /// The tree of each spec file.
    pub trees: Vec<(FileId, Arc<ast::File>)>,
    pub index: names::Index,
    pub plan: Plan,
    pub places: Places,
    /// Where the project's waivers are, or would be.
    pub waives_file: PathBuf,
    pub findings: Findings,
}

impl Compilation {
    pub fn checked(&self) -> Option<Checked<'_>> {
        Checked::new(&self.plan, &self.findings)
    }
}

/// Compiles projects. Used again, it parses only the declarations that have changed.
#[derive(Default)]
pub struct Compiler {
    parsed: HashMap<PathBuf, Parsed>,
}

#[derive(Clone)]
struct Parsed {
    file: FileId,
    source: Arc<Source>,
    tree: Arc<ast::File>,
    findings: Findings,
}

impl Compiler {
    /// `specs` is an absolute path. A folder without specs is a failure; anything in them is a finding.
    pub fn compile(
        &mut self,
        files: &dyn Files,
        specs: &Path,
        overrides: &Overrides,
    ) -> Result<Compilation, Failure> {
        let mut paths = files.walk(specs).map_err(|error| Failure::io("read", specs, &error))?;
        paths.retain(|path| paths::has_extension(path, &["tcc"]));
        if paths.is_empty() {
            return Err(Failure(format!(
                "{} holds no *.tcc files; `tcc init` starts a project",
                paths::shown(specs)
            )));
        }
        let mut loader =
            Loader { files, specs, sources: Sources::default(), findings: Findings::default() };
        // The engine's tables take a few milliseconds to load, which parsing can hide.
        let (_, (trees, _)) = rayon::join(
            || LazyLock::force(&options::SERVER),
            || rayon::join(|| self.parse(&mut loader, &paths), load_small_tables),
        );

        let read_facts =
            |path: &str, origin: &Origin| read_facts(files, &paths::join(specs, path), origin);
        let (mut plan, index) = eval::evaluate(
            &trees.iter().map(|(_, tree)| &**tree).collect::<Vec<_>>(),
            overrides.release,
            &read_facts,
        );
        plan.has_gaps |= !loader.findings.is_empty();
        if loader.findings.iter().any(|finding| finding.rule == code::UNREADABLE_FILE) {
            // That spec may declare or use any name.
            plan.raised.retain(|raised| raised.finding.rule != code::UNKNOWN_NAME);
            plan.unused.clear();
        }
        lay_out_clusters(&mut plan);

        let places =
            Places::new(specs, &plan.project, overrides.out.as_deref(), &mut loader.findings);
        let waives_file = loader.waivers(&mut plan, overrides);
        let is_unlisted = |test: &crate::plan::Test| {
            !test.node_ids.is_empty() && test.lists(&plan).next().is_none()
        };
        if overrides.needs_lists || !plan.waivers.is_empty() || plan.tests.iter().any(is_unlisted) {
            loader.lists(&mut plan, &places.lists);
        }
        let options =
            rules::Options { engine_schema: loader.engine_schema(&plan), ..overrides.options() };
        let Loader { sources, mut findings, .. } = loader;
        findings.append(rules::check(&mut plan, &options));
        findings.sort();
        Ok(Compilation {
            specs: specs.to_owned(),
            sources,
            trees,
            index,
            plan,
            places,
            waives_file,
            findings,
        })
    }

    fn parse(&mut self, loader: &mut Loader, paths: &[PathBuf]) -> Vec<(FileId, Arc<ast::File>)> {
        let read: Vec<_> = paths.par_iter().map(|path| read_source(loader.files, path)).collect();
        let ids: Vec<FileId> = read
            .into_iter()
            .map(|read| files::add(read, &mut loader.sources, &mut loader.findings))
            .collect();
        let parse = |&file: &FileId| {
            let source = loader.sources.shared(file);
            let earlier = match self.parsed.get(&source.path) {
                Some(known) if known.file == file && known.source.text == source.text => {
                    return known.clone();
                }
                Some(known) => Earlier::new(&known.source.text, &known.tree),
                None => Earlier::default(),
            };
            let (tree, findings) = syntax::parse_again(file, &source.text, &earlier);
            Parsed { file, source, tree: Arc::new(tree), findings }
        };
        let parsed: Vec<Parsed> = ids.par_iter().map(parse).collect();
        let trees = parsed.iter().map(|parsed| (parsed.file, parsed.tree.clone())).collect();
        parsed.iter().for_each(|parsed| loader.findings.append(parsed.findings.clone()));
        self.parsed =
            parsed.into_iter().map(|parsed| (parsed.source.path.clone(), parsed)).collect();
        trees
    }
}

fn load_small_tables() {
    for table in [&keys::SUITE, &keys::MODEL, &keys::LIST, &keys::PROJECT] {
        LazyLock::force(table);
    }
    hardware::load();
    support::load();
}

fn lay_out_clusters(plan: &mut Plan) {
    let multi_node =
        plan.tests.par_iter_mut().enumerate().filter(|(_, test)| test.format.is_multi_node());
    let raised = multi_node.flat_map_iter(|(position, test)| {
        formats::lay_out(test)
            .0
            .into_iter()
            .map(move |finding| Raised { test: Some(position), ..finding.into() })
    });
    let raised: Vec<_> = raised.collect();
    plan.raised.extend(raised);
}

fn read_facts(files: &dyn Files, path: &Path, origin: &Origin) -> Result<Map, String> {
    let path = if paths::has_extension(path, &["json"]) {
        path.to_owned()
    } else {
        path.join("config.json")
    };
    let cannot =
        |path: &Path, problem: String| format!("cannot read {}: {problem}", paths::shown(path));
    let json = |path: &Path| {
        read_text(files, path)
            .and_then(|text| hf_config::parse(&text))
            .map_err(|problem| cannot(path, problem))
    };
    let beside = path.with_file_name("hf_quant_config.json");
    let config = json(&path)?;
    let quant_config = exists(files, &beside).then(|| json(&beside)).transpose()?;
    hf_config::facts(&config, quant_config.as_ref(), origin)
        .map_err(|problem| cannot(&path, problem))
}

fn exists(files: &dyn Files, path: &Path) -> bool {
    !files.read(path).is_err_and(|error| error.kind() == ErrorKind::NotFound)
}

/// Reads the files that a project names besides its specs.
struct Loader<'a> {
    files: &'a dyn Files,
    specs: &'a Path,
    sources: Sources,
    findings: Findings,
}

impl Loader<'_> {
    fn waivers(&mut self, plan: &mut Plan, overrides: &Overrides) -> PathBuf {
        let written = plan
            .project
            .keys
            .get("waives_file")
            .and_then(|node| Some((node.value.as_str()?, node.span())));
        let path = paths::join(self.specs, written.map_or("waives.txt", |(path, _)| path));
        match (exists(self.files, &path), written) {
            (true, _) => {
                let file = files::load(self.files, &path, &mut self.sources, &mut self.findings);
                let is_checked =
                    path.starts_with(self.specs) || overrides.also_checked.contains(&path);
                plan.waivers.push(crate::plan::Waivers {
                    is_checked,
                    ..waives::read(file, &self.sources[file].text)
                });
            }
            (false, Some((_, span))) => {
                let message = format!("there is no file {}", paths::shown(&path));
                self.findings.error(code::UNREADABLE_FILE, span, message).help(
                    "correct the path, which is relative to the specs folder, or create an \
                     empty file",
                );
            }
            (false, None) => {}
        }
        path
    }

    /// Reads what others have put into the lists, on which waivers and unlisted tests depend.
    fn lists(&mut self, plan: &mut Plan, folder: &Path) {
        let owner = Owner(plan.project.text("name"));
        let mut paths = self.files.walk(folder).unwrap_or_default();
        paths.retain(|path| {
            paths::has_extension(path, &["txt", "yml"]) && !path.ends_with("waives.txt")
        });
        let ids: Vec<_> =
            paths.iter().map(|path| self.sources.add(read_source(self.files, path).0)).collect();
        let read = |&file: &FileId| {
            let source = &self.sources[file];
            let Content::List(mut list) =
                hand_written::read(file, source, plan.project.releases).content
            else {
                return None;
            };
            list.set_aside_lines_of(owner, &source.text);
            Some(crate::plan::ListFile { is_checked: false, ..list })
        };
        plan.list_files = ids.par_iter().filter_map(read).collect();
    }

    fn engine_schema(&mut self, plan: &Plan) -> Option<EngineSchema> {
        let node = plan.project.keys.get("engine_schema")?;
        let path = paths::join(self.specs, node.value.as_str()?);
        let schema = read_text(self.files, &path)
            .and_then(|text| hf_config::parse(&text))
            .and_then(EngineSchema::new);
        let report = |problem| {
            self.findings
                .error(
                    code::UNREADABLE_FILE,
                    node.span(),
                    format!("cannot read {}: {problem}", paths::shown(&path)),
                )
                .help(
                    "name a JSON Schema, relative to the specs folder; the engine gives one by \
                     TorchLlmArgs.model_json_schema()",
                );
        };
        schema.map_err(report).ok()
    }
}

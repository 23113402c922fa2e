//! Where a project's outputs go, and where they may not.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::paths;
use crate::diagnostic::{Findings, code};
use crate::emit::Addresses;
use crate::plan::{ConfigFolder, Project, Test};
use crate::stamp::{Address, FileStamp, StampEvidence};
use crate::text::Span;

/// The default folder of the outputs, from that of the specs.
const GENERATED: &str = "../generated";

/// The folder that outputs stay inside: the repository of the specs, or without one their parent.
pub fn boundary(specs: &Path) -> &Path {
    paths::repository_of(specs).or(specs.parent()).unwrap_or(specs)
}

/// Where outputs go. All paths are absolute and free of links.
#[derive(Clone, Debug, Default)]
pub struct OutputPaths {
    pub boundary: PathBuf,
    configs: [PathBuf; ConfigFolder::ALL.len()],
    pub lists: PathBuf,
    pub params: PathBuf,
    pub stubs: PathBuf,
    specs: PathBuf,
    /// Whether the boundary is the folder of `--out`, which stands for `generated` in stamps.
    is_redirected: bool,
}

impl OutputPaths {
    /// With `out`, the default layout in that folder. A place that is out of bounds gets a finding.
    pub fn new(
        specs: &Path,
        project: &Project,
        out: Option<&Path>,
        findings: &mut Findings,
    ) -> Self {
        let out = out
            .map(|out| paths::resolve(out).unwrap_or_else(|_| paths::working_folder().join(out)));
        let boundary = out.clone().unwrap_or_else(|| boundary(specs).to_owned());
        let generated = out.clone().unwrap_or_else(|| paths::join(specs, GENERATED));
        let mut place = |key: &str, default: &Path| {
            let written = project.keys.all.get(key).filter(|_| out.is_none());
            let path = written.and_then(|node| node.value.as_str());
            let path = path.map_or(default.to_owned(), |path| specs.join(path));
            within(&boundary, &path).unwrap_or_else(|problem| {
                let message = format!("the output {} {problem}", paths::shown(&path));
                let span = written.map_or(Span::default(), |node| node.span());
                findings.error(code::OUTPUT_CONFLICT, span, message).help(format!(
                    "keep `{key}` inside {}; only --out goes elsewhere",
                    boundary.display()
                ));
                // A place that holds nothing, since lists are still looked for.
                specs.join(".nowhere")
            })
        };
        let shared = place(ConfigFolder::Configs.key(), &generated.join("test_configs"));
        let configs = ConfigFolder::ALL.map(|folder| match folder {
            ConfigFolder::Configs => shared.clone(),
            own => place(own.key(), &shared),
        });
        let lists = place("lists_dir", &generated.join("test_lists"));
        let params = place("params_file", &generated.join("disagg_params.py"));
        let stubs = place("stubs_file", &generated.join("waiver_stubs.txt"));
        let (specs, is_redirected) = (specs.to_owned(), out.is_some());
        Self { boundary, configs, lists, params, stubs, specs, is_redirected }
    }

    pub fn configs(&self, folder: ConfigFolder) -> &Path {
        &self.configs[folder as usize]
    }

    /// Each once, and an outer one before those in it.
    pub fn config_folders(&self) -> Vec<&Path> {
        BTreeSet::from_iter(self.configs.iter().map(PathBuf::as_path)).into_iter().collect()
    }

    /// The path of the config of a test of the specs.
    pub fn config_of(&self, test: &Test) -> PathBuf {
        self.configs(test.format.folder).join(&*test.file)
    }

    /// Whether a build looks at `path`.
    pub fn cover(&self, path: &Path) -> bool {
        self.configs.iter().chain([&self.lists]).any(|folder| path.starts_with(folder))
            || [&self.params, &self.stubs].into_iter().any(|file| file.parent() == path.parent())
    }

    pub fn addresses(&self) -> Addresses {
        let address = |path: &PathBuf| {
            let path = self.as_stamps_see(path);
            let shared = path.ancestors().find(|folder| self.specs.starts_with(folder));
            let from_there = |path| paths::relative(shared.unwrap_or(Path::new("")), path);
            Address { project: from_there(&self.specs), file: from_there(&path) }
        };
        let main = self.configs(ConfigFolder::Configs);
        Addresses {
            configs: self.configs.each_ref().map(address),
            params: address(&self.params),
            stubs: address(&self.stubs),
            from_module: paths::relative(self.params.parent().unwrap_or(&self.params), main),
            from_configs: self.configs.each_ref().map(|folder| paths::relative(main, folder)),
        }
    }

    /// What `stamp` shows about the output at `path`.
    pub fn provenance(&self, path: &Path, stamp: &FileStamp) -> StampEvidence {
        stamp.provenance(&self.as_stamps_see(path))
    }

    fn as_stamps_see(&self, path: &Path) -> PathBuf {
        match path.strip_prefix(&self.boundary) {
            Ok(inside) if self.is_redirected => paths::join(&self.specs, GENERATED).join(inside),
            _ => path.to_owned(),
        }
    }

    /// The real path of an output, or why it may not be written.
    pub fn admit(&self, path: &Path) -> Result<PathBuf, String> {
        within(&self.boundary, path)
    }
}

/// The real path of `path`, or why nothing may be written there from `boundary`.
pub fn within(boundary: &Path, path: &Path) -> Result<PathBuf, String> {
    if path.as_os_str().as_encoded_bytes().iter().any(u8::is_ascii_control) {
        return Err("holds a control character".into());
    }
    let real = paths::resolve(path)
        .map_err(|error| format!("is behind a link that leads nowhere: {error}"))?;
    match real.strip_prefix(boundary) {
        Ok(inside) if inside.iter().any(|part| part.eq_ignore_ascii_case(".git")) => {
            Err("lies in .git".into())
        }
        Ok(_) => match paths::repository_of(&real) {
            // Specs that lie in no repository may serve a checkout beside them.
            Some(nested)
                if nested != boundary && paths::repository_of(boundary) == Some(boundary) =>
            {
                Err(format!("lies in {}, which is another git repository", paths::shown(nested)))
            }
            _ => Ok(real),
        },
        Err(_) => Err(format!("leads out of bounds, to {}", real.display())),
    }
}

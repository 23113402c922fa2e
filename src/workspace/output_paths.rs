//! Where a project's outputs go, and where they may not.

use std::path::{Path, PathBuf};

use super::paths;
use crate::diagnostic::{Findings, code};
use crate::emit::Addresses;
use crate::formats::mark::Address;
use crate::plan::Project;

/// The default folder of the outputs, from that of the specs.
const GENERATED: &str = "../generated";

/// The folder that outputs stay inside: the repository of the specs, or without one their parent.
pub fn boundary(specs: &Path) -> &Path {
    paths::repository_of(specs).or(specs.parent()).unwrap_or(specs)
}

/// Where outputs go. All paths are absolute and free of links.
#[derive(Clone, Debug)]
pub struct OutputPaths {
    pub boundary: PathBuf,
    pub configs: PathBuf,
    pub lists: PathBuf,
    pub params: PathBuf,
    pub stubs: PathBuf,
    specs: PathBuf,
    /// Whether the boundary is the folder of `--out`, which stands for `generated` in marks.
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
        let keys = &project.keys;
        let layout = [
            ("configs_dir", &keys.configs_dir, "test_configs"),
            ("lists_dir", &keys.lists_dir, "test_lists"),
            ("params_file", &keys.params_file, "disagg_params.py"),
            ("stubs_file", &keys.stubs_file, "waiver_stubs.txt"),
        ];
        let [configs, lists, params, stubs] = layout.map(|(key, field, default)| {
            let written = field.node().filter(|_| out.is_none());
            let path = written
                .and_then(|node| node.value.as_str())
                .map_or(generated.join(default), |path| specs.join(path));
            within(&boundary, &path).unwrap_or_else(|problem| {
                let message = format!("the output {} {problem}", paths::shown(&path));
                let span = written.map_or(crate::source::Span::default(), |node| node.span());
                findings.error(code::OUTPUT_CONFLICT, span, message).help(format!(
                    "keep `{key}` inside {}; only --out goes elsewhere",
                    boundary.display()
                ));
                // A place that holds nothing, since lists are still looked for.
                specs.join(".nowhere")
            })
        });
        let (specs, is_redirected) = (specs.to_owned(), out.is_some());
        Self { boundary, configs, lists, params, stubs, specs, is_redirected }
    }

    /// Whether a build looks at `path`.
    pub fn cover(&self, path: &Path) -> bool {
        [&self.configs, &self.lists].into_iter().any(|folder| path.starts_with(folder))
            || [&self.params, &self.stubs].into_iter().any(|file| file.parent() == path.parent())
    }

    pub fn addresses(&self) -> Addresses {
        let [configs, params, stubs] = [&self.configs, &self.params, &self.stubs].map(|path| {
            let path = self.as_marks_see(path);
            let shared = path.ancestors().find(|folder| self.specs.starts_with(folder));
            let from_there = |path| paths::relative(shared.unwrap_or(Path::new("")), path);
            Address { project: from_there(&self.specs), file: from_there(&path) }
        });
        Addresses { configs, params, stubs }
    }

    /// The specs folder that a mark in the file at `path` names; `None` if the mark is for another file.
    pub fn project_at(&self, path: &Path, address: &Address) -> Option<PathBuf> {
        let (path, file) = (self.as_marks_see(path), Path::new(&address.file));
        let shared =
            path.ancestors().nth(file.components().count()).filter(|_| path.ends_with(file))?;
        Some(paths::join(shared, &address.project))
    }

    fn as_marks_see(&self, path: &Path) -> PathBuf {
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

fn within(boundary: &Path, path: &Path) -> Result<PathBuf, String> {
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

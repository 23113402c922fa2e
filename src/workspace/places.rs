//! Finds a project's specs folder, and works out where its outputs go.

use std::path::{Path, PathBuf};

use super::files::{Disk, Files};
use super::{Failure, paths};
use crate::diagnostic::{Findings, code};
use crate::plan::Project;

const SPECS: &str = "specs";

fn is_spec(path: &Path) -> bool {
    paths::has_extension(path, &["tcc"])
}

fn is_repository(folder: &Path) -> bool {
    folder.join(".git").exists()
}

/// The whole project's folder: the one given, or else the nearest `specs` at or above the working folder.
pub fn find_specs(given: Option<&Path>) -> Result<PathBuf, Failure> {
    let Some(given) = given else {
        let nearest = paths::working_folder()
            .ancestors()
            .map(|folder| folder.join(SPECS))
            .find(|specs| specs.is_dir());
        let nearest = nearest.ok_or_else(|| {
            Failure(
                "there is no `specs` folder here or above; name one, or start a project with \
                 `tcc init`"
                    .into(),
            )
        })?;
        return nearest.canonicalize().map_err(|error| Failure::io("open", &nearest, &error));
    };
    let specs = given.canonicalize().map_err(|error| Failure::io("open", given, &error))?;
    whole_project(specs)
}

/// Whether there is a spec anywhere under `folder`.
pub fn holds_specs(files: &dyn Files, folder: &Path) -> bool {
    files.walk(folder).is_ok_and(|found| found.iter().any(|path| is_spec(path)))
}

/// `specs`, an absolute path that need not exist, unless it is more or less than one project.
pub fn whole_project(specs: PathBuf) -> Result<PathBuf, Failure> {
    if specs.is_file() && !is_spec(&specs) {
        return Err(Failure(format!("{} is not a folder of specs", paths::shown(&specs))));
    }
    let whole = match specs.join(SPECS) {
        // The folder above a project, such as its repository.
        inner if inner.is_dir() && !has_own_specs(&specs) && !specs.ends_with(SPECS) => {
            return Err(Failure(format!(
                "{} holds a project but is none; name {}",
                paths::shown(&specs),
                paths::shell_word(&inner)
            )));
        }
        _ => project_of(&specs),
    };
    if whole != specs {
        let (part, whole) = (paths::shown(&specs), paths::shell_word(&whole));
        return Err(Failure(format!(
            "{part} is only a part of a project, so the rest would look stale; name {whole}"
        )));
    }
    Ok(specs)
}

fn has_own_specs(folder: &Path) -> bool {
    let is_visible =
        |entry: &std::fs::DirEntry| !entry.file_name().as_encoded_bytes().starts_with(b".");
    folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .filter(is_visible)
        .any(|entry| is_spec(&entry.path()))
}

/// The folder of the project that a spec, or a folder of specs, belongs to.
///
/// That is the nearest folder named `specs` that has more of them, or else the highest of an
/// unbroken line of folders that hold specs. A repository's root ends the search.
pub fn project_of(path: &Path) -> PathBuf {
    let start = if is_spec(path) && !path.is_dir() { path.parent().unwrap_or(path) } else { path };
    let in_repository =
        start.ancestors().position(is_repository).map_or(usize::MAX, |root| root + 1);
    let mut above = start.ancestors().take(in_repository);
    let has_more = |specs: &Path| {
        Disk.walk(specs)
            .is_ok_and(|files| files.iter().any(|file| is_spec(file) && !file.starts_with(start)))
    };
    match above.clone().find(|folder| folder.ends_with(SPECS)) {
        Some(specs) if specs == start || has_more(specs) => specs.to_owned(),
        _ => {
            above.next();
            above.take_while(|folder| has_own_specs(folder)).last().unwrap_or(start).to_owned()
        }
    }
}

/// The folder that outputs stay inside: the repository of the specs, or without one their parent.
fn boundary(specs: &Path) -> &Path {
    specs.ancestors().find(|folder| is_repository(folder)).or(specs.parent()).unwrap_or(specs)
}

/// Where outputs go. All paths are absolute and free of links.
#[derive(Clone, Debug)]
pub struct Places {
    pub boundary: PathBuf,
    pub configs: PathBuf,
    pub lists: PathBuf,
    pub params: PathBuf,
    pub stubs: PathBuf,
}

/// Each key of `project` that places an output, with its default under `generated`.
const LAYOUT: [(&str, &str); 4] = [
    ("configs_dir", "test_configs"),
    ("lists_dir", "test_lists"),
    ("params_file", "disagg_params.py"),
    ("stubs_file", "waiver_stubs.txt"),
];

impl Places {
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
        let generated = out.clone().unwrap_or_else(|| paths::join(specs, "../generated"));
        let [configs, lists, params, stubs] = LAYOUT.map(|(key, default)| {
            let written = project.keys.get(key).filter(|_| out.is_none());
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
        Self { boundary, configs, lists, params, stubs }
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
        Ok(_) => Ok(real),
        Err(_) => Err(format!("leads out of bounds, to {}", real.display())),
    }
}

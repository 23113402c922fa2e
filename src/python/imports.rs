//! Modules and imports. A file is read only when something that it defines is used.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ruff_python_ast as ast;

use super::interpreter::{Evaluated, Interpreter, Stop};
use super::parse::parse;
use super::value::{Names, Namespace, PyArgs, PyImport, PyModule, PyValue};
use crate::engine::hardware::NamedMark;
use crate::text::{FileId, Source, Span};

/// Where the interpreter gets its files.
pub trait Library: Sync {
    /// Reads a Python file. Returns `None` if it is not there, or is no text.
    fn source(&self, path: &Path) -> Option<(FileId, Arc<Source>)>;

    fn has_file(&self, path: &Path) -> bool;

    fn has_folder(&self, path: &Path) -> bool;
}

/// The libraries of which something is known by name. No file of a checkout stands for them.
const LIBRARIES: [&str; 15] = [
    "pytest",
    "os",
    "pathlib",
    "itertools",
    "functools",
    "dataclasses",
    "collections",
    "enum",
    "typing",
    "contextlib",
    "unittest",
    "abc",
    "copy",
    "datetime",
    "sys",
];

/// Returns what stands for a function of this name, wherever that is defined.
pub fn known_by_name<'a>(name: &str) -> Option<PyValue<'a>> {
    Some(PyValue::External(match name {
        // The source of these helpers of the harness says less than their names.
        "llm_models_root" => "harness.llm_models_root",
        "resolve_llm_model_path" => "harness.resolve_llm_model_path",
        "parametrize_with_ids" => "harness.parametrize_with_ids",
        // A generated module makes the harness's marks with these, where there is no harness.
        "_skip_less_device" => "generated.skip_less_device",
        "_skip_outside_sm" => "generated.skip_outside_sm",
        "_if_registered" => "generated.if_registered",
        _ => return None,
    }))
}

impl PyImport<'_> {
    pub fn is_of_library(&self) -> bool {
        self.level == 0 && self.module.split('.').next().is_some_and(|it| LIBRARIES.contains(&it))
    }
}

impl<'a> Interpreter<'a> {
    /// Runs a file, once, and returns its names. Returns `None` if it is not there or cannot be read.
    pub fn load(&mut self, path: &Path) -> Option<&'a Namespace<'a>> {
        if let Some(&known) = self.modules.get(path) {
            return known;
        }
        self.modules.insert(path.into(), None);
        let (file, source) = self.library.source(path)?;
        let source = &**self.shelf.sources.alloc(source);
        let tree = parse(file, &source.text).map_err(|it| self.findings.0.push(*it)).ok()?;
        let tree = &*self.shelf.trees.alloc(tree);
        self.comments.extend(&tree.comments);
        let module = PyModule { file, source, stars: Default::default(), is_open: false.into() };
        let module = &*self.heap.modules.alloc(module);
        let scope = Namespace { names: Default::default(), outer: None, is_class: false, module };
        let scope = &*self.heap.scopes.alloc(scope);
        self.modules.insert(path.into(), Some(scope));
        let interrupted = (self.trace.take(), std::mem::take(&mut self.frames));
        self.definitions(&tree.module.body, scope);
        (self.trace, self.frames) = interrupted;
        Some(scope)
    }

    fn defer(
        &self,
        level: u32,
        module: &'a str,
        name: Option<&'a str>,
        scope: &Namespace<'a>,
    ) -> &'a PyImport<'a> {
        let (importer, (home, value)) = (scope.module, Default::default());
        self.heap.imports.alloc(PyImport { importer, level, module, name, home, value })
    }

    pub fn import(&mut self, statement: &'a ast::StmtImport, scope: &'a Namespace<'a>) {
        for alias in &statement.names {
            let first = alias.name.split('.').next().unwrap_or_default();
            let (name, module) =
                alias.asname.as_deref().map_or((first, first), |it| (it, &alias.name));
            scope.set(name, PyValue::Import(self.defer(0, module, None, scope)));
            self.run_if_unused(name, self.defer(0, &alias.name, None, scope));
        }
    }

    pub fn import_from(&mut self, statement: &'a ast::StmtImportFrom, scope: &'a Namespace<'a>) {
        let (level, module) = (statement.level, statement.module.as_deref().unwrap_or_default());
        for alias in &statement.names {
            if &alias.name == "*" {
                scope.module.stars.borrow_mut().push(self.defer(level, module, None, scope));
                continue;
            }
            let import = self.defer(level, module, Some(&alias.name), scope);
            let name = alias.asname.as_ref().unwrap_or(&alias.name);
            scope.set(name, PyValue::Import(import));
            if level > 0 && module.is_empty() {
                self.run_if_unused(name, import);
            }
        }
    }

    /// Runs a module that is imported and never named again. Its side effects may add cases.
    fn run_if_unused(&mut self, name: &str, import: &'a PyImport<'a>) {
        let text = &import.importer.source.text;
        let is_unused = || text.matches(name).nth(1).is_none();
        if self.frames.is_empty() && !import.is_of_library() && is_unused() {
            // If the steps run out here, the next step fails.
            let _ =
                self.charge(text.len() / 256).and_then(|()| self.resolve(PyValue::Import(import)));
        }
    }

    /// Returns what an import stands for, and any other value as it is.
    pub fn resolve(&mut self, value: PyValue<'a>) -> Evaluated<'a> {
        let PyValue::Import(import) = value else { return Ok(value) };
        if let Some(&known) = import.value.get() {
            return Ok(known);
        }
        let found = self.descend(|this| this.imported(import))?;
        Ok(*import.value.get_or_init(|| found))
    }

    fn imported(&mut self, import: &'a PyImport<'a>) -> Evaluated<'a> {
        if import.is_of_library() {
            let path = import.name.map(|name| self.keep(&[import.module, ".", name].concat()));
            return Ok(PyValue::External(path.transpose()?.unwrap_or(import.module)));
        }
        let Some(name) = import.name else {
            return Ok(self.module_of(import).map(PyValue::Module).into());
        };
        if let Some(known) = known_by_name(name) {
            return Ok(known);
        }
        let found = match self.module_of(import) {
            Some(module) => self.member(module, name)?,
            // The name may be that of a module in a folder that has no `__init__.py`.
            None => {
                let stems = self.stems(import);
                stems.iter().find_map(|stem| self.module_at(&stem.join(name))).map(PyValue::Module)
            }
        };
        Ok(match found {
            Some(value) if !value.is_unknown() => value,
            _ if NamedMark::named(name).is_some() => {
                self.mark(name, PyArgs::default(), Span::top(import.importer.file))
            }
            other => other.into(),
        })
    }

    /// Where the module of an import may be, without the ending of its file.
    fn stems(&self, import: &PyImport) -> Vec<PathBuf> {
        let own = import.importer.source.path.ancestors().nth(import.level.max(1) as usize);
        // The harness puts its folder on the path, with the two above it for `defs` and `test_common`.
        let above = if self.root.ends_with("defs") { 3 } else { 2 };
        let shared = self.root.ancestors().take(if import.level == 0 { above } else { 0 });
        let parts = import.module.split_terminator('.');
        own.into_iter().chain(shared).map(|it| it.join(PathBuf::from_iter(parts.clone()))).collect()
    }

    fn module_at(&mut self, stem: &Path) -> Option<&'a Namespace<'a>> {
        self.load(&stem.join("__init__.py")).or_else(|| self.load(&stem.with_extension("py")))
    }

    pub fn module_of(&mut self, import: &PyImport<'a>) -> Option<&'a Namespace<'a>> {
        import.home.get().copied().unwrap_or_else(|| {
            let found = self.stems(import).iter().find_map(|stem| self.module_at(stem));
            *import.home.get_or_init(|| found)
        })
    }

    /// The modules of the checkout that a `conftest.py` names in `pytest_plugins`.
    pub fn plug_ins(&mut self, conftest: &'a Namespace<'a>) -> Vec<&'a Namespace<'a>> {
        let names = match conftest.get("pytest_plugins") {
            Some(PyValue::Sequence(names)) => names.items.borrow().clone(),
            one => Vec::from_iter(one),
        };
        let module = |name| self.module_of(self.defer(0, name, None, conftest));
        names.into_iter().filter_map(PyValue::as_str).filter_map(module).collect()
    }

    /// Whether the module of an import defines marks of the harness, and surely not this name.
    pub fn lacks_mark(&mut self, import: &PyImport<'a>) -> Result<bool, Stop> {
        let name = import.name.filter(|name| name.starts_with("skip_") && !import.is_of_library());
        let Some((name, module)) = name.and_then(|name| Some((name, self.module_of(import)?)))
        else {
            return Ok(false);
        };
        let has_marks = NamedMark::all().iter().any(|mark| module.get(&mark.name).is_some());
        Ok(has_marks && self.member(module, name)?.is_none())
    }

    /// Returns what a module has under a name, which may be a module in its package.
    pub fn member(
        &mut self,
        module: &'a Namespace<'a>,
        name: &'a str,
    ) -> Result<Option<PyValue<'a>>, Stop> {
        let path = &module.module.source.path;
        let inner = |this: &mut Self| {
            let folder = path.parent().filter(|_| path.ends_with("__init__.py"))?;
            this.module_at(&folder.join(name)).map(PyValue::Module)
        };
        // `from . import name` in a package must not ask the package again.
        let is_own_module = |it: &PyImport| it.level == 1 && it.module.is_empty();
        match module.get(name) {
            Some(PyValue::Import(import)) if is_own_module(import) => Ok(inner(self)),
            Some(value) => self.resolve(value).map(Some),
            None if let Some(found) = inner(self) => Ok(Some(found)),
            None => self.starred(name, module.module),
        }
    }

    /// Returns what a module's star imports give for a name. That is unknown if one of them cannot
    /// be read.
    pub fn starred(
        &mut self,
        name: &'a str,
        module: &PyModule<'a>,
    ) -> Result<Option<PyValue<'a>>, Stop> {
        let (stars, mut is_open) = (module.stars.borrow().clone(), module.is_open.get());
        for import in stars.into_iter().rev() {
            let found = match self.resolve(PyValue::Import(import))? {
                PyValue::Module(source) if self.exports(source, name)? => {
                    self.descend(|this| this.bound(name, source))?
                }
                PyValue::Module(_) => None,
                _ => Some(PyValue::Unknown),
            };
            match found {
                Some(PyValue::Unknown) => is_open = true,
                Some(value) => return Ok(Some(value)),
                None => {}
            }
        }
        Ok(match NamedMark::named(name) {
            _ if !is_open => None,
            Some(_) => Some(self.mark(name, PyArgs::default(), Span::top(module.file))),
            None => Some(known_by_name(name).into()),
        })
    }

    fn exports(&mut self, module: &'a Namespace<'a>, name: &str) -> Result<bool, Stop> {
        Ok(match module.get("__all__").map(|all| self.items(all)).transpose()?.flatten() {
            Some(all) => all.iter().any(|it| it.as_str().is_none_or(|it| it == name)),
            None => !name.starts_with('_'),
        })
    }

    /// Adds what a module's star imports bind. Returns whether it may bind more.
    pub fn add_starred(
        &mut self,
        module: &'a Namespace<'a>,
        names: &mut Names<'a>,
    ) -> Result<bool, Stop> {
        let (stars, mut is_open) =
            (module.module.stars.borrow().clone(), module.module.is_open.get());
        for import in stars.into_iter().rev() {
            let PyValue::Module(source) = self.resolve(PyValue::Import(import))? else {
                is_open = true;
                continue;
            };
            let mut theirs = source.names.borrow().clone();
            is_open |= self.descend(|this| this.add_starred(source, &mut theirs))?;
            self.charge(theirs.len())?;
            for (name, value) in theirs {
                if self.exports(source, name)? {
                    names.entry(name).or_insert(value);
                }
            }
        }
        Ok(is_open)
    }
}

//! What pytest would collect from a module.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::data;
use super::fixtures::{Closure, Layer, Layers};
use super::imports::Library;
use super::interpreter::{Heap, Interpreter, Shelf, Stop};
use super::launch::{Call, may_launch};
use super::parametrize::{ParamRow, ParamTable};
use super::pytest_api::{MARKS, marks_in};
use super::value::{Class, MethodKind, Names, Namespace, PyFunction, PyValue};
use crate::diagnostic::Findings;
use crate::limits;
use crate::plan::python::{self as plan, Axis, Choice, Module};
use crate::text::Span;
use crate::value::Key;

pub struct Collected {
    /// One module for each path. It is `None` if the file is not there or cannot be read.
    pub modules: Vec<Option<Module>>,
    /// Why files could not be read.
    pub findings: Findings,
    pub comments: Vec<Span>,
}

/// Collects some modules under `root`. They share one reading of all that they import.
pub fn collect(library: &dyn Library, root: &Path, paths: &[&str]) -> Collected {
    let shelf = Shelf::default();
    let heap = Heap::default();
    let mut interpreter = Interpreter::new(library, root, &shelf, &heap);
    let modules = paths.iter().map(|path| interpreter.collect(path)).collect();
    Collected { modules, findings: interpreter.findings, comments: interpreter.comments }
}

/// A module or a class whose members are being collected.
struct Container<'c, 'a> {
    /// What the members' names start with, such as `TestFoo::`.
    prefix: String,
    class: Option<&'a Class<'a>>,
    /// The container's marks, then those of the containers around it.
    marks: Vec<PyValue<'a>>,
    layers: Vec<&'c Layer<'a>>,
}

/// A module's result while it is being made.
struct Sheet<'p> {
    path: &'p str,
    module: Module,
    may_launch: bool,
}

impl<'a> Interpreter<'a> {
    fn collect(&mut self, path: &str) -> Option<Module> {
        self.renew_steps();
        let file = self.root.join(path);
        let scope = self.load(&file)?;
        let text = &scope.module.source.text;
        let module = Module { file: scope.module.file, ..Module::default() };
        let mut sheet = Sheet { path, module, may_launch: may_launch(path) || may_launch(text) };
        if sheet.may_launch {
            sheet.module.config_map = self.config_map(scope);
        }

        let mut layers = self.conftests(&file);
        let (members, is_open) = self.members_of(scope);
        if is_open || layers.iter().any(|layer| layer.makes_items) {
            sheet.module.open_scopes.push(Default::default());
        }
        layers.push(Layer::new(&members, false));
        let marks = members.get(MARKS).map(|&it| self.resolve(it).unwrap_or(PyValue::Unknown));
        let container = Container {
            prefix: String::new(),
            class: None,
            marks: marks.map_or_else(Vec::new, marks_in),
            layers: layers.iter().collect(),
        };
        self.collect_members(&members, &container, &mut sheet);

        let unbound =
            self.unbound.iter().filter(|it| it.span.file == scope.module.file && !is_open);
        sheet.module.unbound =
            unbound.cloned().sorted().dedup_by(|a, b| a.name == b.name).collect();
        Some(sheet.module)
    }

    /// The layers of the `conftest.py` files from the root down to a module, each after those of the
    /// checkout's plug-ins that it names.
    fn conftests(&mut self, module: &Path) -> Vec<Layer<'a>> {
        let (root, mut layers) = (self.root, Vec::new());
        let folders = module.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
        for path in folders.map(|folder| folder.join("conftest.py")) {
            let Some(conftest) = self.load(&path) else {
                layers.extend(self.library.has_file(&path).then(Layer::unknown));
                continue;
            };
            for scope in std::iter::once(conftest).chain(self.plug_ins(conftest)) {
                layers.push(Layer::new(&self.members_of(scope).0, false));
            }
        }
        layers.reverse();
        layers
    }

    /// Returns what a module binds, and whether it may bind more.
    fn members_of(&mut self, module: &'a Namespace<'a>) -> (Names<'a>, bool) {
        let mut members = module.names.borrow().clone();
        let is_open = self.part(|this| this.add_starred(module, &mut members)).unwrap_or(true);
        (members, is_open)
    }

    fn collect_members(
        &mut self,
        members: &Names<'a>,
        container: &Container<'_, 'a>,
        sheet: &mut Sheet,
    ) {
        for (&name, &value) in members {
            let own_name = || format!("{}{name}", container.prefix);
            let is_test = name.starts_with("test") || name.starts_with("Test");
            let value =
                if is_test { self.part(|this| this.resolve(value)).ok().into() } else { value };
            match value {
                PyValue::Function(function) if function.fixture.get().is_some() => {}
                PyValue::Function(function) if name.starts_with("test") => {
                    let found = self.function_in(function, &own_name(), container, sheet);
                    sheet.module.functions.insert(own_name().into(), Arc::new(found));
                }
                PyValue::Class(class) if name.starts_with("Test") => {
                    let inner = self
                        .descend(|this| this.collect_class(class, own_name(), container, sheet));
                    sheet.module.open_scopes.extend(inner.is_err().then(|| own_name().into()));
                }
                // The class may be a `unittest.TestCase`, or call itself a test. Either can have
                // any name.
                PyValue::Class(class) if !class.is_known() || class.find("__test__").is_some() => {
                    sheet.module.open_scopes.push(own_name().into())
                }
                PyValue::Unknown | PyValue::Partial(_) | PyValue::Mark(_) if is_test => {
                    sheet.module.open_scopes.push(own_name().into());
                }
                _ => {}
            }
        }
    }

    fn collect_class(
        &mut self,
        class: &'a Class<'a>,
        name: String,
        outer: &Container<'_, 'a>,
        sheet: &mut Sheet,
    ) -> Result<(), Stop> {
        let (mut members, mut marks) = (Names::default(), Vec::new());
        for ancestor in class.lineage().rev() {
            let attributes = ancestor.attributes.borrow();
            marks.extend(attributes.get(MARKS).into_iter().flat_map(|&it| marks_in(it)));
            members.extend(attributes.iter());
        }
        self.charge(members.len() + marks.len() + outer.marks.len())?;
        if !class.is_known() {
            marks.push(PyValue::Unknown);
            sheet.module.open_scopes.push(format!("{name}::").into());
        }
        let layer = Layer::new(&members, true);
        let container = Container {
            prefix: name + "::",
            class: Some(class),
            marks: [marks, outer.marks.clone()].concat(),
            layers: outer.layers.iter().copied().chain([&layer]).collect(),
        };
        self.collect_members(&members, &container, sheet);
        Ok(())
    }

    fn function_in(
        &mut self,
        function: &'a PyFunction<'a>,
        name: &str,
        container: &Container<'_, 'a>,
        sheet: &Sheet,
    ) -> plan::Function {
        let mut own_marks = function.marks.borrow().clone();
        own_marks.extend(function.is_veiled.get().then_some(PyValue::Unknown));
        let class = container.class.filter(|_| function.role.get() != MethodKind::Static);
        let marks = [&own_marks[..], &container.marks].concat();
        let found =
            self.part(|this| this.tables(function, class.is_some(), &marks, &container.layers));
        let (tables, closure) = found.ok().unzip();
        let fixtures: Vec<_> =
            closure.iter().flat_map(|it| it.values()).flatten().map(|it| it.function).collect();
        let cases = tables.as_ref().and_then(|tables| {
            tables.iter().try_fold(1_usize, |cases, table| cases.checked_mul(table.rows.len()))
        });
        let tables = tables.filter(|_| cases.is_some());
        let is_followed = sheet.may_launch && cases.is_some_and(|it| it <= limits::TESTS_IN_FILE);
        // Each case takes one row of each table, in pytest's order.
        let followed = tables.iter().filter(|_| is_followed).flat_map(|tables| {
            let rows = tables.iter().map(|table| table.rows.iter().map(move |row| (table, row)));
            rows.multi_cartesian_product()
        });
        let launch = |rows| {
            let call =
                Call { function, class, rows, layers: &container.layers, fixtures: &fixtures };
            self.launch(&call, &sheet.module.config_map)
        };
        plan::Function {
            name: format!("{}::{name}", sheet.path).into(),
            span: function.span,
            launch_calls: followed.map(launch).collect(),
            axes: tables.map(|all| all.iter().map(|table| axis(table, is_followed)).collect()),
            own_marks: data::marks(&own_marks),
            outer_marks: data::marks(&container.marks),
        }
    }

    /// Returns the tables that parametrize a function, in the order of its IDs' parts, and the
    /// fixtures that it uses. Fails if those are not known.
    fn tables(
        &mut self,
        function: &'a PyFunction<'a>,
        takes_self: bool,
        marks: &[PyValue<'a>],
        layers: Layers<'_, 'a>,
    ) -> Result<(Vec<ParamTable<'a>>, Closure<'a>), Stop> {
        let (mut marked, mut requests) = (Vec::new(), Vec::new());
        for mark in marks {
            match mark {
                PyValue::Mark(mark) if mark.name == "parametrize" => {
                    marked.push(self.table_of_mark(mark)?)
                }
                PyValue::Mark(mark) if mark.name == "usefixtures" => {
                    let names: Option<Vec<_>> = mark.arguments.all().map(PyValue::as_str).collect();
                    requests.extend(names.ok_or(Stop::Unknown)?);
                }
                PyValue::Mark(_) => {}
                _ => return Err(Stop::Unknown),
            }
        }
        requests.extend(function.required().skip(takes_self.into()));
        let given: Vec<_> = marked.iter().flat_map(ParamTable::direct_names).collect();
        let closure = self.closure(requests, &given, layers)?;
        if layers.iter().any(|layer| layer.is_unknown)
            || !self.hooks_pass_by(function, &closure, layers)?
        {
            return Err(Stop::Unknown);
        }
        let mut tables = self.fixture_tables(&closure, &marked)?;
        tables.extend(marked);
        Ok((tables, closure))
    }
}

fn axis(table: &ParamTable, keeps_arguments: bool) -> Axis {
    let choice = |row: &ParamRow| {
        let arguments = table.names.iter().zip(&row.values).filter(|_| keeps_arguments);
        let arguments =
            arguments.map(|(&name, &it)| (Key::from(name), data::node(it, row.span))).collect();
        let choice = Choice { span: row.span, marks: data::marks(&row.marks), arguments };
        (row.id.as_str().into(), choice)
    };
    Axis { choices: table.rows.iter().map(choice).collect(), span: table.span }
}

//! What surrounds a test: the fixtures and hooks of its `conftest.py` files, its module and its classes.

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::changes::Sighting;
use super::interpreter::{Interpreter, Stop};
use super::operators::truth;
use super::parametrize::ParamTable;
use super::value::{MethodKind, Names, Namespace, PyArgs, PyFunction, PyValue, SequenceKind};

/// The fixtures of pytest and of the harness, which have no parameters; nor do the harness's
/// `*_root` folders.
const PLAIN: [&str; 25] = [
    "cache",
    "capfd",
    "capfdbinary",
    "caplog",
    "capsys",
    "capsysbinary",
    "capteesys",
    "doctest_namespace",
    "llm_venv",
    "mocker",
    "monkeypatch",
    "output_dir",
    "pytestconfig",
    "pytester",
    "record_property",
    "record_testsuite_property",
    "record_xml_attribute",
    "recwarn",
    "request",
    "subtests",
    "testdir",
    "tmp_path",
    "tmp_path_factory",
    "tmpdir",
    "tmpdir_factory",
];

/// The fixtures and hooks that one file or class brings.
#[derive(Default)]
pub struct Layer<'a> {
    /// `None` for a name that may be a fixture.
    fixtures: FxHashMap<&'a str, Option<FixtureDef<'a>>>,
    /// The fixtures that every test uses, in pytest's order.
    automatic: Vec<&'a str>,
    /// The layer's `pytest_generate_tests`.
    hook: Option<PyValue<'a>>,
    /// Whether the layer may have fixtures or hooks that change any ID.
    pub is_unknown: bool,
    /// Whether the layer has a hook that may make tests of objects other than functions.
    pub makes_items: bool,
}

pub fn is_plain_fixture(name: &str) -> bool {
    PLAIN.contains(&name) || name.ends_with("_root")
}

/// Whether a fixture with these keywords adds to the IDs of tests that do not name its function.
pub fn gives_ids_unseen(has_keyword: impl Fn(&str) -> bool) -> bool {
    has_keyword("params") && (has_keyword("autouse") || has_keyword("name"))
}

/// The layers around a test, the outermost first.
pub type Layers<'l, 'a> = &'l [&'l Layer<'a>];

impl<'a> Layer<'a> {
    /// Returns the layer of a file that cannot be read.
    pub fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
    }

    pub fn of_module(scope: &Namespace<'a>) -> Self {
        let mut layer = Self::new(&scope.names.borrow(), false);
        layer.is_unknown |= scope.module.has_unseen_fixture.get();
        layer
    }

    pub fn new(members: &Names<'a>, is_class: bool) -> Self {
        let mut layer = Self::default();
        for (&name, value) in members.iter().sorted_unstable_by_key(|&(name, _)| name) {
            let value = value.settled();
            match (name, value) {
                ("pytest_generate_tests", _) if !is_class => layer.hook = Some(value),
                ("pytest_generate_tests" | "pytest_make_parametrize_id", _) => {
                    layer.is_unknown = true
                }
                ("pytest_pycollect_makeitem", _) => layer.makes_items = true,
                (_, PyValue::Function(function)) if function.fixture.is_some() => {
                    let is_method = is_class && function.role.get() != MethodKind::Static;
                    layer.add(name, FixtureDef { function, is_method });
                }
                (_, PyValue::Function(function)) if function.is_plain() => {}
                (_, PyValue::Function(_) | PyValue::Unknown) => {
                    layer.fixtures.entry(name).or_default();
                }
                _ => {}
            }
        }
        layer
    }

    fn add(&mut self, name: &'a str, fixture: FixtureDef<'a>) {
        let name = fixture.setting("name").map_or(Some(name), PyValue::as_str);
        let is_automatic = fixture.setting("autouse").map_or(Some(false), truth);
        let Some((name, is_automatic)) = name.zip(is_automatic) else {
            self.is_unknown = true;
            return;
        };
        // A decorator that is not known may fill some of the parameters itself.
        let is_known =
            !fixture.function.is_veiled.get() || fixture.requests().all(is_plain_fixture);
        self.fixtures.insert(name, is_known.then_some(fixture));
        self.automatic.extend(is_automatic.then_some(name));
    }
}

/// A fixture that a test can ask for.
#[derive(Clone, Copy)]
pub struct FixtureDef<'a> {
    pub function: &'a PyFunction<'a>,
    /// Whether the function's first parameter is `self`.
    pub is_method: bool,
}

impl<'a> FixtureDef<'a> {
    pub fn requests(self) -> impl Iterator<Item = &'a str> {
        self.function.required().skip(self.is_method.into())
    }

    fn setting(self, name: &str) -> Option<PyValue<'a>> {
        self.function.fixture.as_ref()?.0.keyword(name).filter(|value| !value.is_none())
    }

    /// Ranks the fixture by its scope. The wider that is, the earlier its part of an ID comes.
    fn rank(self) -> Option<usize> {
        let scope = self.setting("scope").map_or(Some("function"), PyValue::as_str)?;
        ["session", "package", "module", "class", "function"].iter().position(|it| *it == scope)
    }
}

/// The fixtures that a test uses, each with its definitions, the innermost first.
pub type Closure<'a> = IndexMap<&'a str, Vec<FixtureDef<'a>>, FxBuildHasher>;

/// Returns the definitions of a fixture, the innermost first. Fails if no layer has it, since a plug-in
/// may then parametrize it.
pub fn definitions_of<'a>(name: &str, layers: Layers<'_, 'a>) -> Result<Vec<FixtureDef<'a>>, Stop> {
    let mut found = Vec::new();
    for fixture in layers.iter().rev().filter_map(|layer| layer.fixtures.get(name)) {
        let definition = fixture.ok_or(Stop::Unknown)?;
        found.push(definition);
        // A definition hides the outer ones, unless it asks for the next.
        if !definition.requests().any(|it| it == name) {
            break;
        }
    }
    if found.is_empty() && !is_plain_fixture(name) { Err(Stop::Unknown) } else { Ok(found) }
}

impl<'a> Interpreter<'a> {
    /// Returns all fixtures that `requests` lead to. `given` has the names that `parametrize` fills
    /// directly.
    pub fn closure(
        &mut self,
        requests: Vec<&'a str>,
        given: &[&str],
        layers: Layers<'_, 'a>,
    ) -> Result<Closure<'a>, Stop> {
        let automatic = layers.iter().flat_map(|layer| &layer.automatic).copied();
        let mut open: Vec<_> = automatic.chain(requests).rev().collect();
        let mut closure = Closure::default();
        while let Some(name) = open.pop() {
            self.charge(1)?;
            if closure.contains_key(name) {
                continue;
            }
            let is_given = given.contains(&name);
            let found = if is_given { Vec::new() } else { definitions_of(name, layers)? };
            let requests: Vec<_> = found.iter().flat_map(|it| it.requests()).collect();
            open.extend(requests.into_iter().rev());
            closure.insert(name, found);
        }
        Ok(closure)
    }

    /// The tables of the parametrized fixtures, but for those that `marked` tables override.
    pub fn fixture_tables(
        &mut self,
        closure: &Closure<'a>,
        marked: &[ParamTable<'a>],
    ) -> Result<Vec<ParamTable<'a>>, Stop> {
        let mut ranked = Vec::new();
        for (&name, definitions) in closure {
            if let Some(found) = definitions.iter().find(|it| it.setting("params").is_some())
                && let Some((arguments, span)) = &found.function.fixture
                && !marked.iter().any(|table| table.names.contains(&name))
            {
                let rank = definitions[0].rank().ok_or(Stop::Unknown)?;
                ranked.push((rank, self.table_of_fixture(name, arguments, *span)?));
            }
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        Ok(ranked.into_iter().map(|(_, table)| table).collect())
    }

    /// Whether every `pytest_generate_tests` surely leaves the function alone. The harness has one
    /// that returns at once for all but one function.
    pub fn hooks_pass_by(
        &mut self,
        function: &'a PyFunction<'a>,
        name: &'a str,
        closure: &Closure<'a>,
        layers: Layers<'_, 'a>,
    ) -> Result<bool, Stop> {
        let (own, span) = (PyValue::Function(function), function.span);
        for hook in layers.iter().filter_map(|layer| layer.hook) {
            let name = PyValue::Str(name, span);
            let definition = [("function", own), ("name", name), ("originalname", name)];
            let fixtures = closure.keys().map(|it| PyValue::Str(it, span)).collect();
            let fixtures = self.sequence(SequenceKind::List, Some(fixtures))?;
            let sightings = fixtures.sightings();
            let fields = [
                ("definition", PyValue::Instance(self.instance(None, definition, span))),
                ("config", PyValue::Unknown),
                ("function", own),
                ("fixturenames", fixtures),
            ];
            let metafunc = self.instance(None, fields, span);
            self.call(hook, PyArgs::of([PyValue::Instance(metafunc)]), span)?;
            if metafunc.is_forgotten.get() || !sightings.iter().all(Sighting::is_current) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

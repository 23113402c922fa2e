//! Python's values, as far as they are known.
//!
//! Objects live in arenas and refer to each other freely, so a value is copied like a pointer and a
//! cycle costs nothing. An object that can change is *forgotten* once unknown code may have done so.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use indexmap::IndexMap;
use ruff_python_ast::{Expr, Parameters, Stmt};
use rustc_hash::FxBuildHasher;

use super::changes::{ChangeCount, Sighting};
use super::footprint::Footprint;
use crate::text::{FileId, Source, Span};

#[derive(Clone, Copy)]
pub enum PyValue<'a> {
    Unknown,
    /// Some object without a name, of which nothing else is known.
    Opaque,
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Bytes(&'a [u8]),
    /// A string, and the expression that made it.
    Str(&'a str, Span),
    /// A path or a text whose start depends on the machine, and the rest of it.
    Path(PathRoot, &'a str, Span),
    Sequence(&'a Sequence<'a>),
    Dict(&'a Dict<'a>),
    /// An object of one of the engine's config classes, by the fields that it was given.
    Config(&'a Dict<'a>),
    Function(&'a PyFunction<'a>),
    /// A callable with some of its arguments, such as a bound method.
    Partial(&'a Partial<'a>),
    /// A method of a built-in type, which a [`Partial`] binds to its object.
    Method(&'a str),
    Class(&'a Class<'a>),
    Instance(&'a PyInstance<'a>),
    Module(&'a Namespace<'a>),
    /// What an `import` binds. In a test's body, it is resolved only when it is used.
    Import(&'a PyImport<'a>),
    /// Something that is known by its dotted name, such as `os.path.join` or `builtins.len`.
    External(&'a str),
    Mark(&'a PyMark<'a>),
    Param(&'a PyParam<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PathRoot {
    /// The folder of all models.
    Models,
    /// No start at all: the rest is an absolute path in this checkout.
    Disk,
    Unknown,
}

/// The keys and values of a dict, or `None` if they are not known.
pub type Pairs<'a> = Option<Vec<(PyValue<'a>, PyValue<'a>)>>;

/// The items of a sequence, or `None` if they are not known.
pub type Items<'a> = Option<Vec<PyValue<'a>>>;

pub type Names<'a> = IndexMap<&'a str, PyValue<'a>, FxBuildHasher>;

#[derive(Clone, Default)]
pub struct PyArgs<'a> {
    pub positional: Vec<PyValue<'a>>,
    pub keywords: Vec<Keyword<'a>>,
}

#[derive(Clone, Copy)]
pub struct Keyword<'a> {
    pub name: &'a str,
    pub value: PyValue<'a>,
    /// Where the name is written, which may be as a key of a dict.
    pub span: Span,
}

pub struct Sequence<'a> {
    pub kind: SequenceKind,
    pub items: RefCell<Vec<PyValue<'a>>>,
    pub changes: ChangeCount,
    /// What the items of an iterator or a view were made from.
    pub sightings: RefCell<Vec<Sighting<'a>>>,
    pub is_forgotten: Cell<bool>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum SequenceKind {
    List,
    Tuple,
    /// The order of a set's items is unknown.
    Set,
    /// A view, such as a range, has items but does not print them.
    View,
    /// An iterator gives its items once.
    Iterator,
}

/// A dict's values, each beside its key as that was written.
pub type DictEntries<'a> = IndexMap<DictKey<'a>, (PyValue<'a>, PyValue<'a>), FxBuildHasher>;

#[derive(Default)]
pub struct Dict<'a> {
    /// Dicts share their entries until one of them changes.
    pub entries: RefCell<Rc<DictEntries<'a>>>,
    pub changes: ChangeCount,
    pub is_forgotten: Cell<bool>,
    pub is_config_map: Cell<bool>,
    /// If it holds the fields of a config class, the call of that.
    pub config: Option<Span>,
    /// The entries of its display that a later one with the same key replaced.
    pub overridden: Vec<(PyValue<'a>, PyValue<'a>)>,
}

/// A value in a form that is equal where Python takes the values to be equal.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum DictKey<'a> {
    None,
    Int(i64),
    Float(u64),
    Str(&'a str),
    Bytes(&'a [u8]),
    Tuple(Vec<DictKey<'a>>),
    /// The address of an object that equals only itself.
    Identity(usize),
}

#[derive(Clone)]
pub struct PyFunction<'a> {
    pub name: &'a str,
    pub span: Span,
    /// From its first decorator to its last statement.
    pub extent: Span,
    pub parameters: Option<&'a Parameters>,
    pub defaults: Vec<(&'a str, PyValue<'a>)>,
    pub body: Body<'a>,
    /// The scope in which the function's free names are looked up.
    pub scope: &'a Namespace<'a>,
    pub role: Cell<MethodKind>,
    /// The marks that decorators have put on the function, the nearest first.
    pub marks: RefCell<Vec<PyValue<'a>>>,
    /// The arguments and the place of `pytest.fixture`, if it is one.
    pub fixture: Option<(PyArgs<'a>, Span)>,
    /// What a call runs in its place, if `functools.wraps` has made it.
    pub wrapper: Option<PyValue<'a>>,
    /// Whether a decorator that is not known has wrapped the function.
    pub is_veiled: Cell<bool>,
    pub is_forgotten: Cell<bool>,
    pub is_abstract: Cell<bool>,
    pub is_async: bool,
    pub footprint: OnceCell<Rc<Footprint<'a>>>,
}

#[derive(Clone, Copy)]
pub enum Body<'a> {
    Block(&'a [Stmt]),
    Lambda(&'a Expr),
}

/// What a function is to its class. Each kind but the first is parsed from its decorator's name.
#[derive(Clone, Copy, PartialEq, strum::EnumString)]
pub enum MethodKind {
    #[strum(disabled)]
    Method,
    #[strum(serialize = "staticmethod")]
    Static,
    #[strum(serialize = "classmethod")]
    OfClass,
    #[strum(serialize = "property")]
    Property,
}

pub struct Partial<'a> {
    pub callee: PyValue<'a>,
    pub arguments: PyArgs<'a>,
}

pub struct Class<'a> {
    pub name: &'a str,
    pub span: Span,
    /// All ancestors, in the order in which an attribute is sought.
    pub ancestors: Vec<&'a Class<'a>>,
    pub attributes: RefCell<Names<'a>>,
    /// The annotated names of the class's body, which a dataclass takes as its fields. `None` if it
    /// would do more with them than that.
    pub annotated: Option<Vec<&'a str>>,
    pub fields: Cell<Fields>,
    pub flavour: Cell<Flavour>,
    /// Whether the class may have attributes or marks that are not known, as from an unknown base.
    pub is_forgotten: Cell<bool>,
}

/// How a new instance gets the fields that its class annotates.
#[derive(Clone, Copy, PartialEq)]
pub enum Fields {
    None,
    InOrder,
    /// Some fields are not given by position, so tcc does not match positional arguments to them.
    ByKeyword,
}

/// What gives a new instance its fields.
pub enum Initializer<'a> {
    Written(PyValue<'a>),
    /// The one that Python makes for a dataclass or a named tuple.
    OfRecord,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flavour {
    Plain,
    Dataclass,
    NamedTuple,
    Enum,
}

pub struct PyInstance<'a> {
    /// An object of pytest's, such as `request`, has no class.
    pub class: Option<&'a Class<'a>>,
    pub fields: RefCell<Names<'a>>,
    pub span: Span,
    pub is_forgotten: Cell<bool>,
}

/// The names of a module, of a class's body or of one call.
pub struct Namespace<'a> {
    pub names: RefCell<Names<'a>>,
    pub outer: Option<&'a Namespace<'a>>,
    pub is_class: bool,
    pub module: &'a PyModule<'a>,
    /// Whether unknown code may bind any of the names at any time, as through `globals()`.
    pub is_forgotten: Cell<bool>,
}

pub struct PyModule<'a> {
    pub file: FileId,
    pub source: &'a Source,
    /// Whether the module has a `from ... import *` that cannot be read.
    pub has_unseen_names: Cell<bool>,
    /// Whether code that was not followed may have made a fixture that adds to any ID.
    pub has_unseen_fixture: Cell<bool>,
    /// Where the module may skip all its tests while it is imported.
    pub may_skip: Cell<Option<Span>>,
    pub has_run: Cell<bool>,
}

pub struct PyImport<'a> {
    pub importer: &'a PyModule<'a>,
    /// The dots before a relative module.
    pub level: u32,
    pub module: &'a str,
    /// What is taken from the module; `None` for the module itself.
    pub name: Option<&'a str>,
    /// The names of the imported module, once it has been sought.
    pub home: OnceCell<Option<&'a Namespace<'a>>>,
    pub value: OnceCell<PyValue<'a>>,
}

pub struct PyMark<'a> {
    pub name: &'a str,
    pub arguments: PyArgs<'a>,
    pub span: Span,
}

/// The result of `pytest.param`.
pub struct PyParam<'a> {
    pub values: Vec<PyValue<'a>>,
    /// One mark, or a sequence of them.
    pub marks: PyValue<'a>,
    pub id: PyValue<'a>,
    pub span: Span,
}

/// Whether a function of this name is surely a test, which does not run while tests are collected.
pub fn is_test_name(name: &str) -> bool {
    name.starts_with("test_")
}

impl<'a> PyValue<'a> {
    pub fn as_str(self) -> Option<&'a str> {
        match self {
            Self::Str(text, _) => Some(text),
            _ => None,
        }
    }

    pub fn as_int(self) -> Option<i64> {
        match self {
            Self::Int(number) => Some(number),
            Self::Bool(flag) => Some(flag.into()),
            _ => None,
        }
    }

    pub fn as_float(self) -> Option<f64> {
        match self {
            Self::Float(number) => Some(number),
            other => other.as_int().map(|number| number as f64),
        }
    }

    pub fn is_none(self) -> bool {
        matches!(self, Self::None)
    }

    /// Whether this could be any value at all.
    pub fn is_unknown(self) -> bool {
        matches!(self, Self::Unknown | Self::External(_) | Self::Import(_))
    }

    /// Returns what an import has been resolved to, and any other value as it is.
    pub fn settled(self) -> Self {
        match self {
            Self::Import(import) => import.value.get().copied().into(),
            other => other,
        }
    }

    /// Tells apart the objects that lead to other values.
    pub fn address(self) -> Option<*const ()> {
        Some(match self {
            Self::Sequence(it) => std::ptr::from_ref(it).cast(),
            Self::Dict(it) | Self::Config(it) => std::ptr::from_ref(it).cast(),
            Self::Function(it) => std::ptr::from_ref(it).cast(),
            Self::Partial(it) => std::ptr::from_ref(it).cast(),
            Self::Class(it) => std::ptr::from_ref(it).cast(),
            Self::Instance(it) => std::ptr::from_ref(it).cast(),
            Self::Module(it) => std::ptr::from_ref(it).cast(),
            Self::Param(it) => std::ptr::from_ref(it).cast(),
            _ => return None,
        })
    }

    /// Returns the present state of all that the value's items depend on.
    pub fn sightings(self) -> Vec<Sighting<'a>> {
        match self {
            Self::Sequence(it) if it.kind != SequenceKind::Tuple => {
                it.sightings.borrow().iter().copied().chain([Sighting::of(&it.changes)]).collect()
            }
            Self::Dict(it) => vec![Sighting::of(&it.changes)],
            _ => Vec::new(),
        }
    }

    /// Returns the value's `__name__`, if it surely has one.
    pub fn name(self) -> Option<&'a str> {
        const ALIASES: [&str; 5] =
            ["IOError", "EnvironmentError", "NotImplemented", "Ellipsis", "WindowsError"];
        match self {
            Self::Function(function) if function.is_plain() => Some(function.name),
            Self::Class(class) if class.find("__name__").is_none() => Some(class.name),
            Self::External(name) => name
                .strip_prefix("builtins.")
                .filter(|name| !name.contains(['.', '_']) && !ALIASES.contains(name)),
            _ => None,
        }
    }
}

impl<'a> From<Option<PyValue<'a>>> for PyValue<'a> {
    fn from(value: Option<Self>) -> Self {
        value.unwrap_or(Self::Unknown)
    }
}

impl<'a> PyArgs<'a> {
    pub fn of(positional: impl Into<Vec<PyValue<'a>>>) -> Self {
        Self { positional: positional.into(), keywords: Vec::new() }
    }

    pub fn named(pairs: impl IntoIterator<Item = (&'a str, PyValue<'a>)>, span: Span) -> Self {
        let keywords = pairs.into_iter().map(|(name, value)| Keyword { name, value, span });
        Self { positional: Vec::new(), keywords: keywords.collect() }
    }

    pub fn keyword(&self, name: &str) -> Option<PyValue<'a>> {
        self.keywords.iter().rev().find(|it| it.name == name).map(|it| it.value)
    }

    /// The keywords, as the entries of a dict.
    pub fn pairs(&self) -> impl Iterator<Item = (PyValue<'a>, PyValue<'a>)> {
        self.keywords.iter().map(|it| (PyValue::Str(it.name, it.span), it.value))
    }

    /// The argument of a parameter that may be given either way.
    pub fn get(&self, position: usize, name: &str) -> Option<PyValue<'a>> {
        self.positional.get(position).copied().or_else(|| self.keyword(name))
    }

    pub fn all(&self) -> impl Iterator<Item = PyValue<'a>> {
        self.positional.iter().copied().chain(self.keywords.iter().map(|it| it.value))
    }

    /// Returns these arguments, followed by `later`.
    pub fn and(&self, later: Self) -> Self {
        let mut both = self.clone();
        both.positional.extend(later.positional);
        both.keywords.extend(later.keywords);
        both
    }
}

impl<'a> Sequence<'a> {
    /// Returns the items, if they are known. Nothing can change which items a tuple has.
    pub fn known_items(&self) -> Option<std::cell::Ref<'_, Vec<PyValue<'a>>>> {
        let is_current = self.sightings.borrow().iter().all(Sighting::is_current);
        (self.kind == SequenceKind::Tuple || is_current && !self.is_forgotten.get())
            .then(|| self.items.borrow())
    }
}

impl<'a> Dict<'a> {
    pub fn pairs(&self) -> Pairs<'a> {
        (!self.is_forgotten.get()).then(|| self.entries.borrow().values().copied().collect())
    }
}

impl<'a> PyFunction<'a> {
    /// Whether calling the function's name runs its body.
    pub fn is_plain(&self) -> bool {
        !self.is_veiled.get() && self.fixture.is_none()
    }

    /// The parameters that pytest fills: those without a default.
    pub fn required(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let parameters = self.parameters.into_iter().flat_map(Parameters::iter_non_variadic_params);
        parameters.filter(|it| it.default.is_none()).map(|it| it.parameter.name.as_str())
    }

    pub fn footprint(&self) -> Rc<Footprint<'a>> {
        self.footprint.get_or_init(|| Rc::new(Footprint::of_body(self.body))).clone()
    }

    /// Returns the source text of the function.
    pub fn text(&self) -> &'a str {
        use ruff_text_size::Ranged;
        let end = match self.body {
            Body::Block(block) => block.last().map_or(0, |last| last.end().into()),
            Body::Lambda(result) => result.end().into(),
        };
        self.scope.module.source.text.get(self.span.end()..end).unwrap_or_default()
    }
}

impl<'a> Class<'a> {
    /// Returns this class, then its ancestors.
    pub fn lineage(&'a self) -> impl DoubleEndedIterator<Item = &'a Self> + Clone {
        std::iter::once(self).chain(self.ancestors.iter().copied())
    }

    pub fn find(&'a self, name: &str) -> Option<PyValue<'a>> {
        self.lineage().find_map(|class| class.attributes.borrow().get(name).copied())
    }

    /// Returns the attributes with the inherited ones, in the order in which pytest meets them.
    pub fn members(&'a self) -> Names<'a> {
        let mut members = Names::default();
        for class in self.lineage() {
            for (&name, &value) in class.attributes.borrow().iter() {
                members.entry(name).or_insert(value);
            }
        }
        members
    }

    pub fn initializer(&'a self) -> Option<Initializer<'a>> {
        self.lineage().find_map(|class| {
            let written = class.attributes.borrow().get("__init__").copied();
            let made = (class.fields.get() != Fields::None).then_some(Initializer::OfRecord);
            written.map(Initializer::Written).or(made)
        })
    }

    pub fn is_known(&'a self) -> bool {
        self.lineage().all(|class| !class.is_forgotten.get())
    }
}

impl<'a> PyInstance<'a> {
    pub fn flavour(&self) -> Flavour {
        self.class.map_or(Flavour::Plain, |class| class.flavour.get())
    }

    pub fn field(&self, name: &str) -> Option<PyValue<'a>> {
        self.fields.borrow().get(name).copied().filter(|_| !self.is_forgotten.get())
    }

    /// Whether the instance's class has this method.
    pub fn defines(&self, method: &str) -> bool {
        self.class.is_some_and(|class| class.find(method).is_some())
    }
}

impl<'a> Namespace<'a> {
    /// Returns this scope, then those around it, out to the module's.
    pub fn outwards(&'a self) -> impl Iterator<Item = &'a Self> {
        std::iter::successors(Some(self), |scope| scope.outer)
    }

    /// Returns the scope of the module.
    pub fn outermost(&'a self) -> &'a Self {
        self.outwards().last().unwrap_or(self)
    }

    /// Whether the module of this scope may bind names that no statement shows.
    pub fn is_open(&'a self) -> bool {
        self.module.has_unseen_names.get() || self.outermost().is_forgotten.get()
    }

    /// A forgotten scope is taken to keep its functions, its marks and its imports.
    pub fn get(&self, name: &str) -> Option<PyValue<'a>> {
        self.names.borrow().get(name).map(|&value| match value {
            PyValue::Function(_) | PyValue::Mark(_) | PyValue::Import(_) => value,
            _ if self.is_forgotten.get() => PyValue::Unknown,
            _ => value,
        })
    }

    /// Finds a name here, or in a scope around this one.
    pub fn lookup(&'a self, name: &str) -> Option<PyValue<'a>> {
        self.outwards().find_map(|scope| scope.get(name))
    }

    pub fn set(&self, name: &'a str, value: PyValue<'a>) {
        self.names.borrow_mut().insert(name, value);
    }
}

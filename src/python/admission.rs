//! Whether pytest looks for tests in a module or a class at all.

use super::operators::truth;
use super::value::{Class, Flavour, Initializer, Names, Namespace, PyValue};
use crate::plan::python::Bar;
use crate::text::Span;

/// The attribute by which a module or a class says whether it holds tests.
pub const SWITCH: &str = "__test__";

pub enum Admission {
    Granted,
    Refused(Bar, Span),
    /// Only pytest can tell which tests there are.
    Unknown,
}

impl Admission {
    pub fn of_module(scope: &Namespace) -> Self {
        if scope.is_forgotten.get() {
            return Self::Unknown;
        }
        Self::by_switch(scope.get(SWITCH), Span::top(scope.module.file))
    }

    pub fn of_class<'a>(class: &'a Class<'a>, members: &Names<'a>) -> Self {
        // An abstract class is passed over, but an abstract method alone does not make one.
        let is_abstract = |it: &_| matches!(it, &PyValue::Function(it) if it.is_abstract.get());
        let by_method = |method, bar| match method {
            PyValue::Function(function) => Self::Refused(bar, function.span),
            _ => Self::Unknown,
        };
        match (class.initializer(), class.find("__new__"), class.flavour.get()) {
            // A `unittest.TestCase` is collected whatever constructor it has.
            _ if !class.is_known() => Self::Unknown,
            (Some(Initializer::Written(method)), ..) => by_method(method, Bar::Init),
            (_, Some(method), _) => by_method(method, Bar::New),
            (.., Flavour::Dataclass) => Self::Refused(Bar::Init, class.span),
            (.., Flavour::NamedTuple | Flavour::Enum) => Self::Refused(Bar::New, class.span),
            _ if members.values().any(is_abstract) => Self::Unknown,
            _ => Self::by_switch(class.find(SWITCH), class.span),
        }
    }

    fn by_switch(switch: Option<PyValue>, span: Span) -> Self {
        match switch.map_or(Some(true), |it| truth(it.settled())) {
            Some(true) => Self::Granted,
            Some(false) => Self::Refused(Bar::Switch, span),
            None => Self::Unknown,
        }
    }
}

//! A pytest function and its cases.
//!
//! The cases are the product of the function's axes. They are numbered and never written out, so a
//! function costs what its source does, however many it has.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::launch_call::LaunchCall;
use super::rehearsal::Rehearsal;
use crate::plan::mark::{Mark, Marks};
use crate::text::Span;
use crate::value::{Key, Map, Node, Text};

#[derive(Debug, Default)]
pub struct Function {
    /// Its node ID without brackets.
    pub name: Text,
    /// Its name after `def`.
    pub span: Span,
    /// From its first decorator to its last statement.
    pub extent: Span,
    /// In the order of their parts of an ID. `None` if only pytest can tell.
    pub axes: Option<Vec<Axis>>,
    /// Its decorators, the nearest first. They win over those of a case.
    pub own_marks: Marks,
    /// Those of its classes and its module, which lose to those of a case.
    pub outer_marks: Marks,
    /// What each case starts, by its number. Empty if the module has nothing to do with configs.
    pub launch_calls: Vec<LaunchCall>,
    /// For each listed case by its number, one for each way in which its machines answer it.
    pub rehearsals: FxHashMap<usize, Vec<Rehearsal>>,
}

/// One `parametrize`, or one parametrized fixture.
#[derive(Debug, Default)]
pub struct Axis {
    /// By their parts of an ID. There is at least one.
    pub choices: IndexMap<Text, Choice, FxBuildHasher>,
    /// The call of `parametrize` or `fixture`.
    pub span: Span,
}

#[derive(Debug, Default)]
pub struct Choice {
    /// The call of `pytest.param` or of the value's class; failing those, that of its axis.
    pub span: Span,
    pub marks: Marks,
    /// The values by their arguments' names, an object as a map of its fields. They are kept only
    /// for a function that is listed, or that has [`Function::launch_calls`].
    pub arguments: Map,
}

/// What pytest runs under one node ID.
#[derive(Clone, Debug)]
pub struct CollectedCase {
    pub function: Arc<Function>,
    pub number: usize,
}

impl Function {
    fn known_axes(&self) -> &[Axis] {
        self.axes.as_deref().unwrap_or_default()
    }

    /// In pytest's order. None if they are not known.
    pub fn cases(self: &Arc<Self>) -> impl ExactSizeIterator<Item = CollectedCase> + Clone {
        let count = self.axes.as_ref().map_or(0, |axes| axes.iter().map(Axis::len).product());
        (0..count).map(|number| CollectedCase { function: self.clone(), number })
    }

    pub fn has_same_ids(&self, other: &Self) -> bool {
        let (own, other) = (self.known_axes(), other.known_axes());
        own.len() == other.len()
            && own.iter().zip(other).all(|(a, b)| a.choices.keys().eq(b.choices.keys()))
    }

    /// The case of a whole node ID.
    pub fn case(self: &Arc<Self>, id: &str) -> Option<CollectedCase> {
        Some(CollectedCase { function: self.clone(), number: self.number_of(id)? })
    }

    pub fn number_of(&self, id: &str) -> Option<usize> {
        let brackets = id.strip_prefix(&*self.name)?;
        match self.axes.as_deref()? {
            [] => brackets.is_empty().then_some(0),
            axes => number_of(brackets.strip_prefix('[')?.strip_suffix(']')?, axes),
        }
    }

    /// The marks of a case, the closest first.
    pub fn marks_of(&self, number: usize) -> Marks {
        let on_axes = self.known_axes().iter().zip(self.positions(number));
        self.marks_around(on_axes.map(|(axis, position)| &axis.choices[position].marks))
    }

    /// The position of a case's choice on each axis.
    pub fn positions(&self, number: usize) -> impl Iterator<Item = usize> + Clone {
        let mut later: usize = self.known_axes().iter().map(Axis::len).product();
        self.known_axes().iter().map(move |axis| {
            later /= axis.len();
            number / later % axis.len()
        })
    }

    /// Those of the function, of what is around it, and of all its cases.
    pub fn written_marks(&self) -> impl Iterator<Item = &Mark> {
        let of_cases = self.known_axes().iter().flat_map(|axis| axis.choices.values());
        let all =
            [&self.own_marks, &self.outer_marks].into_iter().chain(of_cases.map(|it| &it.marks));
        all.flat_map(|marks| &marks.known)
    }

    /// The timeout among a case's `marks`, if it wins over the `TIMEOUT` of a line. That of a class
    /// or a module does not.
    pub fn winning_timeout<'m>(&self, marks: &'m Marks) -> Option<&'m Mark> {
        let outer = &self.outer_marks.known;
        marks.closest(Mark::TIMEOUT).filter(|mark| outer.iter().all(|it| it.span != mark.span))
    }

    /// The marks of a case that brings these of its own, the closest first.
    pub fn marks_around<'a>(&'a self, of_case: impl IntoIterator<Item = &'a Marks>) -> Marks {
        std::iter::once(&self.own_marks).chain(of_case).chain([&self.outer_marks]).collect()
    }
}

/// A part may hold dashes itself, so every way to cut `parts` is followed.
fn number_of(parts: &str, axes: &[Axis]) -> Option<usize> {
    let mut ways = vec![(0, 0)];
    for axis in axes {
        let next = |&(start, number): &(usize, usize)| {
            let rest = parts.get(start..)?;
            let ends = rest.match_indices('-').map(|(at, _)| at).chain([rest.len()]);
            Some(ends.filter_map(move |end| {
                let choice = axis.choices.get_index_of(&rest[..end])?;
                Some((start + end + 1, number * axis.len() + choice))
            }))
        };
        ways = ways.iter().filter_map(next).flatten().collect();
        ways.sort_unstable();
        ways.dedup_by_key(|&mut (start, _)| start);
    }
    ways.last().filter(|&&(start, _)| start > parts.len()).map(|&(_, number)| number)
}

impl Axis {
    fn len(&self) -> usize {
        self.choices.len()
    }
}

impl CollectedCase {
    /// Its choice on each axis, with that one's part of the ID.
    pub fn choices(&self) -> impl Iterator<Item = (&Text, &Choice)> + Clone {
        let on_axes = self.function.known_axes().iter().zip(self.function.positions(self.number));
        on_axes.filter_map(|(axis, position)| axis.choices.get_index(position))
    }

    /// Its parameters by their names.
    pub fn arguments(&self) -> impl Iterator<Item = &(Key, Node)> + Clone {
        self.choices().flat_map(|(_, choice)| choice.arguments.iter())
    }

    /// A parameter of this name, or else such a field of an object among them.
    pub fn parameter(&self, name: &str) -> Option<&Node> {
        let own = self.choices().find_map(|(_, choice)| choice.arguments.get(name));
        own.or_else(|| self.arguments().find_map(|(_, node)| node.value.as_map()?.get(name)))
    }

    pub fn id(&self) -> Text {
        let parts: Vec<&str> = self.choices().map(|(part, _)| part.as_str()).collect();
        match parts.is_empty() {
            true => self.function.name.clone(),
            false => format!("{}[{}]", self.function.name, parts.join("-")).into(),
        }
    }

    /// Where it is told from its function's other cases; if it has no such place, the function's.
    pub fn span(&self) -> Span {
        let with_axes = self.function.known_axes().iter().zip(self.choices());
        let own = with_axes.filter(|(axis, (_, choice))| choice.span != axis.span);
        own.max_by_key(|(axis, _)| axis.len()).map_or(self.function.span, |(_, (_, it))| it.span)
    }

    pub fn marks(&self) -> Marks {
        self.function.marks_of(self.number)
    }

    pub fn launch_call(&self) -> Option<&LaunchCall> {
        self.function.launch_calls.get(self.number)
    }

    /// There are none unless it is listed.
    pub fn rehearsals(&self) -> &[Rehearsal] {
        self.function.rehearsals.get(&self.number).map_or(&[], Vec::as_slice)
    }
}

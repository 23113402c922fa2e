//! Local names: loop variables, parameters and `let`s.

use std::sync::Arc;

use super::outcome::Outcome;
use super::pending::Lazy;
use super::vocabulary::{ROLES, RoleId};
use crate::syntax::ast::{Expression, ExpressionKind, Name};
use crate::value::{Text, Value};

/// Where an expression stands: what it can name, and whose options it reads.
#[derive(Clone, Copy, Default)]
pub struct Site {
    /// The innermost binding.
    pub scope: Option<u32>,
    pub role: Option<RoleId>,
}

impl Site {
    /// The top of a test: inside the loops around it, whichever round they are in.
    pub const IN_LOOPS: Self = Self { scope: Some(u32::MAX), role: None };
}

pub struct Local<'p> {
    pub name: &'p Name,
    outer: Option<u32>,
    pub bound: Bound<'p>,
}

pub enum Bound<'p> {
    LoopValue(Value),
    Known(Outcome<Value>),
    /// A value that is evaluated when first read: once for each role that reads it, and once
    /// outside all roles.
    Lazy {
        expression: &'p Expression,
        scope: Option<u32>,
        values: Box<[Lazy; ROLES + 1]>,
    },
}

impl<'p> Bound<'p> {
    pub fn lazy(expression: &'p Expression, site: Site) -> Self {
        match &expression.kind {
            ExpressionKind::Scalar(value) => Self::Known(Ok(value.clone())),
            _ => Self::Lazy { expression, scope: site.scope, values: Box::default() },
        }
    }
}

#[derive(Default)]
pub struct Scopes<'p> {
    /// The loop variables and `let`s around tests. They take the lowest binding numbers.
    outer: &'p [Local<'p>],
    bindings: Vec<Local<'p>>,
    /// The scope that [`Site::IN_LOOPS`] stands for.
    loops: Option<u32>,
}

impl<'p> Scopes<'p> {
    pub fn inside(outer: &'p [Local<'p>]) -> Self {
        Self { outer, ..Self::default() }
    }

    /// Moves to a round of the loops, where every lazy value is to be worked out anew.
    pub fn enter_round(&mut self, loops: Option<u32>) {
        self.loops = loops;
        for binding in &mut self.bindings {
            if let Bound::Lazy { values, .. } = &mut binding.bound {
                **values = Default::default();
            }
        }
    }

    pub fn bindings_made(&self) -> usize {
        self.bindings.len()
    }

    /// Forgets all bindings but the outer ones and the first `kept`.
    pub fn unbind(&mut self, kept: usize) {
        self.bindings.truncate(kept);
    }

    pub fn take_bindings(&mut self) -> Vec<Local<'p>> {
        std::mem::take(&mut self.bindings)
    }

    pub fn binding(&self, id: u32) -> &Local<'p> {
        self.outer
            .get(id as usize)
            .unwrap_or_else(|| &self.bindings[id as usize - self.outer.len()])
    }

    /// Adds a binding inside `outer`, and returns the scope that has it.
    pub fn bind(&mut self, name: &'p Name, outer: Option<u32>, bound: Bound<'p>) -> Option<u32> {
        self.bindings.push(Local { name, outer, bound });
        Some((self.outer.len() + self.bindings.len() - 1) as u32)
    }

    /// The bindings in `scope`, innermost first.
    pub fn scope(&self, scope: Option<u32>) -> impl Iterator<Item = (u32, &Local<'p>)> {
        let real = |scope| if scope == Site::IN_LOOPS.scope { self.loops } else { scope };
        std::iter::successors(real(scope), move |&id| real(self.binding(id).outer))
            .map(|id| (id, self.binding(id)))
    }

    pub fn remember(&mut self, id: u32, slot: usize, state: Lazy) {
        if let Bound::Lazy { values, .. } = &mut self.bindings[id as usize - self.outer.len()].bound
        {
            values[slot] = state;
        }
    }

    /// The loop variables in `scope`, outermost first.
    pub fn loop_values(&self, scope: Option<u32>) -> Option<Arc<[(Text, Value)]>> {
        let variable = |(_, binding): (u32, &Local)| match &binding.bound {
            Bound::LoopValue(value) => Some((binding.name.text.clone(), value.clone())),
            _ => None,
        };
        let mut values: Vec<_> = self.scope(scope).filter_map(variable).collect();
        values.reverse();
        (!values.is_empty()).then(|| values.into())
    }
}

//! What the statements of one declaration leave, besides its draft.

use super::scopes::Site;
use super::vocabulary::RoleId;
use crate::syntax::ast::{Expression, Name};
use crate::text::Span;
use crate::value::{Key, Text};

#[derive(Clone, Default)]
pub struct BodyState<'p> {
    pub kind: BodyKind,
    pub name: Text,
    pub suite: Option<usize>,
    pub roles: &'p [RoleId],
    pub(super) phase: Phase,
    /// Whether a value has decided which statements ran, or on which keys.
    pub(super) is_steered: bool,
    pub(super) wants_lone_role: bool,
    /// Whether a final value was read where there is none.
    pub(super) wants_final_values: bool,
    /// Whether an error cost the declaration any statements.
    pub has_gaps: bool,
    pub(super) assertions: Vec<Assertion<'p>>,
    pub allows: Vec<Allowance>,
    pub required_params: Vec<RequiredParam<'p>>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum BodyKind {
    /// The project, a model, a list, a constant or a loop.
    #[default]
    Other,
    Suite,
    Test,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Phase {
    /// Statements are running.
    Statements,
    /// No statement is running, but what is evaluated may not read final values.
    #[default]
    Early,
    /// All statements have run, so that final values exist.
    Final,
}

#[derive(Clone, Copy)]
pub struct Assertion<'p> {
    pub condition: &'p Expression,
    pub message: &'p Expression,
    pub site: Site,
}

/// An `allow` statement.
#[derive(Clone)]
pub struct Allowance {
    pub rule: Name,
    pub role: Option<RoleId>,
    /// The path of the one setting that it is for.
    pub at: Option<Vec<Key>>,
}

/// A suite's `name: type` statement.
#[derive(Clone, Copy)]
pub struct RequiredParam<'p> {
    pub key: Key,
    pub span: Span,
    pub kind: &'p Name,
}

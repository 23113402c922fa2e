//! What every rule's file needs.

pub(super) use super::example::Example;
pub(super) use super::notation::Notation;
pub(super) use super::options::Options;
pub(super) use super::report::Report;
pub(super) use super::rule::{Check, Rule};
pub(super) use super::subject::{RunningRole, Subject};
pub(super) use crate::ci::Listings;
pub(super) use crate::diagnostic::{Fix, Level, OptionChange};
pub(super) use crate::engine::{Release, Setting};
pub(super) use crate::plan::{Launch, Plan, Role};
pub(super) use crate::value::{Node, Value};
pub(super) use crate::words::{all_of, count, joined, one_of};

//! The language alone: names, loops, profiles and references, to data with origins.
//!
//! Evaluation has two phases for each declaration. First its statements run, top to bottom, and
//! build a *draft*: a tree of settings whose values are not yet evaluated. Then the values are
//! forced, each at most once, so that a reference sees what a key ends up as.
//!
//! What the keys mean is for the caller to say: a [`Vocabulary`] has the words that the language
//! treats specially, and a [`Domain`] gives models and built-in names their values.

mod addition;
mod assertions;
mod body;
mod budget;
mod draft;
mod evaluator;
mod expand;
mod expression;
pub mod functions;
mod ledger;
mod lineage;
pub mod names;
mod operators;
mod outcome;
mod pending;
mod program;
mod references;
mod replay;
mod resolver;
mod scopes;
mod statement;
mod test_uses;
mod values;
mod vocabulary;

pub use self::assertions::failed_assertions;
pub use self::body::RequiredParam;
pub use self::evaluator::{Domain, Evaluator, Reference};
pub use self::expand::{Instance, Instances, expand};
pub use self::ledger::Ledger;
pub use self::outcome::{Failed, Outcome};
pub use self::program::{Completeness, Program};
pub use self::replay::Replay;
pub use self::resolver::resolve;
pub use self::statement::{run_definition, run_suite};
pub use self::test_uses::resolve_test_uses;
pub use self::vocabulary::{NameLookup, Objection, RoleId, Seed, Vocabulary};

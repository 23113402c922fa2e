//! The words that the language treats specially, without knowing what they stand for.

use crate::syntax::ast::{Name, Step};
use crate::value::{Key, Value};

/// How many roles there are.
pub const ROLES: usize = 3;

/// A position in [`Vocabulary::roles`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RoleId(pub u8);

pub struct Vocabulary {
    /// The root keys of a test that are roles. An expression under one reads that role's options.
    pub roles: [Key; ROLES],
    /// The root key whose statements run once for each role of the test.
    pub every_role: Key,
    /// The roles of a test, unless it names the lone one.
    pub usual_roles: &'static [RoleId],
    /// A test that names this role has no other.
    pub lone_role: RoleId,
    /// Why a test of the lone role cannot name this other one.
    pub absent_role: fn(Key) -> Objection,
    /// The root key whose entries every role inherits.
    pub inherited: Key,
    /// The entries that the inherited key starts with.
    pub inherited_seeds: Vec<(Key, Seed)>,
    /// What each role starts with.
    pub role_seeds: Vec<(Key, Seed)>,
    /// A role's key, or the one that it is short for.
    pub spelt_out: fn(Key) -> Key,

    /// Root keys whose statements are laid over a map that is derived later.
    pub patches: Vec<Key>,
    /// Root keys that hold models and lists as such. Elsewhere a model becomes its path.
    pub holds_declared: Vec<Key>,
    /// The root key of a suite under which `name: type` may stand.
    pub params: Key,
    /// Why a test cannot set this root key, if only its suite can.
    pub suite_only: fn(Key) -> Option<Objection>,
    /// Root keys that are empty lists until they are set, so that `+=` needs nothing before it.
    pub empty_lists: Vec<Key>,
    /// Root keys that identify a test. A test that uses another does not inherit them.
    pub identity: Vec<Key>,
    /// Root keys that a test takes only from another of its own suite.
    pub within_suite: Vec<Key>,

    /// Whether a test can read this name though nothing declares or sets it.
    pub is_built_in: fn(&str) -> bool,
    /// Whether no top-level declaration may take this name.
    pub is_reserved: fn(&str) -> bool,
    /// The option that a variable of this name hides inside a role.
    pub hidden_option: fn(&str) -> Option<&str>,
    /// The built-in names to suggest for a misspelt one.
    pub suggestions: fn() -> Vec<&'static str>,
    /// Checks an undeclared name and the members after it.
    pub look_up: for<'s> fn(&str, &'s [Step]) -> NameLookup<'s>,
    /// The cure for an unknown name in what is assigned to this key, if it has one of its own.
    pub form_of: fn(&str) -> Option<&'static str>,
}

/// A default that a test starts with.
pub enum Seed {
    Given(Value),
    /// The text of what this root key ends up as.
    TextOf(Key),
}

/// Why a statement cannot stand where it does.
pub struct Objection {
    pub message: String,
    pub help: &'static str,
}

pub enum NameLookup<'s> {
    Known,
    UnknownName,
    UnknownMember { member: &'s Name, known: Vec<&'static str> },
}

impl Vocabulary {
    pub fn key_of(&self, role: RoleId) -> Key {
        self.roles[usize::from(role.0)]
    }

    pub fn role_named(&self, key: Key) -> Option<RoleId> {
        self.roles.iter().position(|&role| role == key).map(|position| RoleId(position as u8))
    }

    pub fn names_roles(&self, key: Key) -> bool {
        key == self.every_role || self.roles.contains(&key)
    }
}

//! Where a value came from.

use std::sync::Arc;

use super::Text;
use crate::text::Span;

/// A shared [`Provenance`].
#[derive(Clone, Debug)]
pub struct Origin(Arc<Provenance>);

#[derive(Debug)]
pub struct Provenance {
    /// The value as written.
    pub span: Span,
    /// The key that the value was given to. For a list's item, this is the value again.
    pub key: Span,
    pub written: Written,
    /// The innermost profile, suite or other test that brought the value.
    pub via: Option<Arc<Via>>,
    /// The setting that the value overwrote.
    pub replaced: Option<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Written {
    /// The value is spelt out in full, so a fix may rewrite it.
    Literally,
    AsExpression,
    /// tcc supplied the value. The span is that of the test or key that asked for it.
    ByDefault,
}

/// One link of the chain of profiles, suites and tests. It does not say where the `use`
/// stands, so that all tests that use a profile can share its origins, and so its maps.
#[derive(Debug)]
pub struct Via {
    pub kind: ViaKind,
    pub name: Text,
    pub outer: Option<Arc<Via>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum ViaKind {
    Profile,
    Suite,
    Test,
}

/// "profile long_prompts".
impl std::fmt::Display for Via {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} {}", self.kind, self.name)
    }
}

impl Origin {
    pub fn new(span: Span, written: Written) -> Self {
        Self::keyed(span, span, written)
    }

    pub fn keyed(key: Span, span: Span, written: Written) -> Self {
        Provenance { span, key, written, via: None, replaced: None }.into()
    }

    pub fn is_default(&self) -> bool {
        self.written == Written::ByDefault
    }

    /// The profiles, suites and tests that brought the value, innermost first.
    pub fn chain(&self) -> impl Iterator<Item = &Via> {
        std::iter::successors(self.via.as_deref(), |via| via.outer.as_deref())
    }

    /// The settings that the value overwrote, latest first.
    pub fn overwritten(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(self.replaced.as_ref(), |origin| origin.replaced.as_ref())
    }

    /// Tells origins apart for as long as they live.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

impl From<Provenance> for Origin {
    fn from(provenance: Provenance) -> Self {
        Self(Arc::new(provenance))
    }
}

impl std::ops::Deref for Origin {
    type Target = Provenance;

    fn deref(&self) -> &Provenance {
        &self.0
    }
}

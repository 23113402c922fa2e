//! Gives settings that came the same way the same origin, so that tests can share their maps.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::syntax::ast::Name;
use crate::text::Span;
use crate::value::{Origin, Provenance, Via, ViaKind, Written};

#[derive(Default)]
pub struct Origins {
    origins: FxHashMap<Route, Origin>,
    vias: FxHashMap<(usize, usize), Arc<Via>>,
    last_default: Option<Origin>,
}

/// How a setting came: its place, and the addresses of its [`Via`] and of the origin it replaced.
#[derive(PartialEq, Eq, Hash)]
struct Route {
    span: Span,
    via: usize,
    replaced: usize,
}

fn address(via: Option<&Arc<Via>>) -> usize {
    via.map_or(0, |via| Arc::as_ptr(via).addr())
}

impl Origins {
    /// Returns the origin of the defaults of the declaration named at `span`.
    pub fn of_defaults(&mut self, span: Span) -> Origin {
        let last = self.last_default.take().filter(|origin| origin.span == span);
        let origin = last.unwrap_or_else(|| Origin::new(span, Written::ByDefault));
        self.last_default.insert(origin).clone()
    }

    /// Returns the origin of a setting. Tests that got the setting the same way share it.
    pub fn of_setting(
        &mut self,
        key: Span,
        span: Span,
        written: impl FnOnce() -> Written,
        replaced: Option<&Origin>,
        via: Option<&Arc<Via>>,
    ) -> Origin {
        // This much history is enough for people, and shallow enough to drop without deep recursion.
        const MOST_REMEMBERED: usize = 32;

        let replaced = replaced.filter(|origin| !origin.is_default());
        let route = |replaced: Option<&Origin>| Route {
            span,
            via: address(via),
            replaced: replaced.map_or(0, Origin::identity),
        };
        if let Some(origin) = self.origins.get(&route(replaced)) {
            return origin.clone();
        }
        let replaced = replaced.filter(|origin| origin.overwritten().count() < MOST_REMEMBERED);
        let make = || {
            let (via, replaced) = (via.cloned(), replaced.cloned());
            Provenance { span, key, written: written(), via, replaced }.into()
        };
        self.origins.entry(route(replaced)).or_insert_with(make).clone()
    }

    /// Returns the link for entering the profile, suite or test declared as `name`.
    pub fn via(&mut self, kind: ViaKind, name: &Name, outer: Option<&Arc<Via>>) -> Arc<Via> {
        let make = || Arc::new(Via { kind, name: name.text.clone(), outer: outer.cloned() });
        // The tests of a loop have one span, but each has a name of its own.
        let link = (std::ptr::from_ref(name).addr(), address(outer));
        self.vias.entry(link).or_insert_with(make).clone()
    }
}

//! The files of one module use each other one way.
//!
//! - A file uses the one that defines what it names, whichever re-export the name comes through.
//! - An `impl` for a sibling's type names that type, and so uses the sibling. Calling a method on
//!   `self` uses the file that defines the method, so a type spread over files hides no circle.
//! - A folder counts as one file to its siblings, and is held to the same within.
//! - A `mod.rs` has two parts. Its types and constants lie below its children, which all may use
//!   them. Its functions lie above: a child that calls one uses the `mod.rs` like any other file.

use std::collections::{BTreeMap, BTreeSet};

use super::sources;
use super::uses::{Crate, Use};

/// The user and the used, as files of the innermost module that holds both.
fn link(Use { user, used, is_of_a_function, .. }: &Use) -> Option<(String, String)> {
    let shared = user.iter().zip(used).take_while(|(user, used)| user == used).count();
    let is_of_a_shared_type = used.len() == shared && !is_of_a_function;
    let within = |path: &[&str]| path[..path.len().min(shared + 1)].join("/");
    (shared > 0 && user != used && !is_of_a_shared_type).then(|| (within(user), within(used)))
}

/// Each use that is part of a circle, in words.
fn circles<'a>(sources: impl IntoIterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    let uses = Crate::read(sources).uses();
    let links: BTreeMap<_, _> = uses.iter().filter_map(|it| Some((link(it)?, it.item))).collect();
    let leads = |from: &String, to: &String| {
        let (mut seen, mut pending) = (BTreeSet::new(), vec![from]);
        while let Some(file) = pending.pop() {
            let next = links.keys().filter(|(user, _)| user == file).map(|(_, used)| used);
            pending.extend(next.filter(|&used| seen.insert(used)));
        }
        seen.contains(to)
    };
    let circular = links.iter().filter(|((user, used), _)| leads(used, user));
    circular.map(|((user, used), item)| format!("{user} uses {used}::{item}")).collect()
}

#[test]
fn the_files_of_a_module_use_each_other_one_way() {
    let sources = sources();
    let circles = circles(sources.iter().map(|(path, text)| (path.as_str(), text.as_str())));
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}

#[test]
fn a_circle_is_seen_however_it_is_spelt() {
    let parent = "pub use a::A;\npub struct Shared;\npub fn run() { b::go() }";
    let first = "use super::b::B;\npub struct A;\nimpl A {\n  fn f(&self) { self.g() }\n}";
    let with = |second| circles([("m/mod.rs", parent), ("m/a.rs", first), ("m/b.rs", second)]);
    for second in [
        "use super::a::A;",
        "use super::{\n  Shared, a::{self},\n};",
        "use super::A as Other;",
        "fn go() { crate::m::a::A::new() }",
        "use super::run;",
    ] {
        assert!(!with(second).is_empty(), "{second}");
    }
    for second in ["use super::Shared;", "// super::a::A", "use std::a::A;"] {
        assert_eq!(with(second), [""; 0], "{second}");
    }
}

#[test]
fn a_type_that_is_spread_over_files_hides_no_circle() {
    let first = "pub struct A;\nimpl A {\n  fn f(&self) {\n    self\n      .g()\n  }\n}";
    let second = "use super::a::A;\nimpl A {\n  fn g(&self) {}\n}";
    let found = circles([("m/mod.rs", ""), ("m/a.rs", first), ("m/b.rs", second)]);
    assert_eq!(found, ["m/a uses m/b::g", "m/b uses m/a::A"]);
}

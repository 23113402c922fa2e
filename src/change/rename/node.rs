//! Moves the lines of a hand-written case, function, class or file to another node ID.
//!
//! Only the lines decide what moves, so it makes no difference whether the Python is renamed yet.

use std::path::{Path, PathBuf};

use super::Renaming;
use super::ids::RenamedIds;
use super::lists::{self, ListPlaces};
use super::mentions::OldNames;
use crate::change::desk::Desk;
use crate::ci::{Case, Listings, TestNames};
use crate::plan::node_id::{self, function_of};
use crate::plan::python::Lookup;
use crate::text::Sources;
use crate::words::all_of;
use crate::workspace::{Disk, Failure, Surroundings};

/// Works out the move of all lines within the node ID `old`, or says why there can be none.
pub fn plan_for_node(desk: &Desk, old: &str, new: &str) -> Result<Renaming, Failure> {
    let listings = Listings::of(&desk.checkout.plan);
    let names = TestNames::of(&listings);
    let renaming = || {
        let node = RenamedNode::new(&names, &desk.checkout.sources, old, new);
        node.map_err(Failure::Refused)?.renaming(desk)
    };
    renaming().map_err(|why| super::refusal(old, new, why))
}

struct RenamedNode<'a> {
    names: &'a TestNames<'a>,
    sources: &'a Sources,
    old: String,
    new: &'a str,
    /// Each ID that specs and lines name and that changes, with what it becomes.
    moved: Vec<(&'a str, String)>,
    ids: RenamedIds,
}

impl<'a> RenamedNode<'a> {
    fn new(
        names: &'a TestNames<'a>,
        sources: &'a Sources,
        old: &'a str,
        new: &'a str,
    ) -> Result<Self, String> {
        // The end of an ID would mean another test once this one has its new name.
        let Some(old) = names.whole(old).map(|meaning| meaning.id) else {
            return Err(match names.find(old) {
                Ok(meaning) => format!("give whole node IDs, as in `{}`", meaning.id),
                Err(problem) => problem,
            });
        };
        if let Some(test) = names.listings.case(&old).spec {
            let (name, place) = (&test.name, sources.place(test.span));
            return Err(format!(
                "that is the node ID of `{name}`; rename that test, or first change its ID at {place}"
            ));
        }
        let new = names.without_folders(new);
        if new == old {
            return Err("the two are the same".into());
        }
        let ids = RenamedIds { cases: Vec::new(), groups: vec![(old.clone(), new.into())] };
        let moved = names.named_in(&old).filter_map(|id| Some((id, ids.renamed(id)?))).collect();
        let node = Self { names, sources, old, new, moved, ids };
        node.check().map(|()| node)
    }

    /// Sees that some line moves, and that each can carry its new ID.
    fn check(&self) -> Result<(), String> {
        if let Some(problem) = node_id::unfit_for_a_line(self.new) {
            return Err(problem);
        }
        for (old, new) in &self.moved {
            let rest = &new[self.new.len()..];
            let is_in_a_case = function_of(self.new) != self.new && !rest.is_empty();
            if is_in_a_case || rest.starts_with('[') && !self.new.contains("::") {
                return Err(format!("{old} would become {new}; give two IDs of one kind"));
            }
            // A line may have had a flaw before, in the part that stays.
            let is_new_flaw = |flaw: &String| node_id::unfit(old).as_ref() != Some(flaw);
            if let Some(flaw) = node_id::unfit(new).filter(is_new_flaw) {
                return Err(format!("{old} would become {new}, but {flaw}"));
            }
        }
        match self.moved.is_empty() {
            true => Err("no list or waiver names it, so there is nothing to move".into()),
            false => Ok(()),
        }
    }

    fn renaming(&self, desk: &Desk) -> Result<Renaming, Failure> {
        desk.hidden_lists.mentioning(&[&self.old]).refuse()?;
        let places = ListPlaces { folders: &desk.lists, waives_file: &desk.waives_file };
        let mut sources = Sources::default();
        let mut edits = lists::edits(&Disk, places, &self.ids, None, &mut sources)?;
        edits.sort_unstable();
        let folders = desk.lists.iter().map(PathBuf::as_path).chain(desk.waives_file.parent());
        let root = |folder: &Path| Surroundings::of(folder).root.unwrap_or(folder).to_owned();
        let renaming = Renaming {
            sources,
            edits,
            config: None,
            remarks: self.of_python().into_iter().chain(self.of_specs()).collect(),
            bounds: folders.map(root).collect(),
            old_names: OldNames { words: vec![self.old.clone()], case_key: None },
        };
        renaming.check_bounds().map(|()| renaming)
    }

    /// What the Python must still do to agree with the lines.
    fn of_python(&self) -> Option<String> {
        let listings = self.names.listings;
        let is_absent = |case: Case| case.is_missing() || matches!(case.lookup, Lookup::NoFile(_));
        let mut new = self.moved.iter().map(|(_, new)| new);
        if let Some(id) = new.find(|id| is_absent(listings.case(id))) {
            return Some(format!("warning: the Python has no {id} yet; rename it there yourself"));
        }
        let mut old = self.moved.iter().map(|&(old, _)| old);
        let id = old.find(|id| matches!(listings.case(id).lookup, Lookup::Found(_)))?;
        Some(format!("warning: the Python still has {id}, which has lost its lines"))
    }

    /// The tests of the specs whose own lines stay behind.
    fn of_specs(&self) -> Option<String> {
        let mut tests = self.moved.iter().filter_map(|(id, _)| self.names.listings.case(id).spec);
        let first = tests.next()?;
        let names = all_of([first].into_iter().chain(tests).map(|test| format!("`{}`", test.name)));
        Some(format!(
            "warning: the specs give {names} the old ID, and tcc's own lines follow the specs; \
             change it for the test at {}, then run `tcc build`",
            self.sources.place(first.span)
        ))
    }
}

//! The one index from a node ID to its test, its places in the lists, and its waivers.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::case::Case;
use super::listing::{DeclaredListing, Listing};
use super::machine::Machine;
use super::overlap::ConditionKey;
use super::scope::Scope;
use crate::plan::python::TestsFolder;
use crate::plan::{Entry, ListBlock, ListFile, Malformed, OnDisk, Plan, Test, Waiver};
use crate::text::{FileId, Span};

pub struct Listings<'a> {
    pub plan: &'a Plan,
    by_id: IndexMap<&'a str, Mentions<'a>, FxBuildHasher>,
}

/// All that names one node ID.
#[derive(Default)]
pub(super) struct Mentions<'a> {
    /// The position of the test that states the ID, or else of the first whose config it starts.
    pub test: Option<usize>,
    /// The positions of the tests that its Python launches.
    pub calls: Vec<usize>,
    pub listings: Vec<Listing<'a>>,
    pub waivers: Vec<&'a Waiver>,
    /// A line of the waivers that names it and is malformed.
    pub malformed_waiver: Option<Span>,
}

impl<'a> Listings<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let lines: usize = plan.list_files.iter().map(|file| file.entries.len()).sum();
        let by_id = IndexMap::with_capacity_and_hasher(plan.tests.len() + lines, FxBuildHasher);
        let mut listings = Self { plan, by_id };
        listings.add_tests();
        plan.list_files.iter().for_each(|file| listings.add_lines(file));
        for waiver in plan.all_waivers() {
            listings.mentions(&waiver.name).waivers.push(waiver);
        }
        for line in plan.waivers.iter().flat_map(|file| &file.malformed) {
            if let Some(mentions) = listings.by_id.get_mut(&*line.name) {
                mentions.malformed_waiver = Some(line.span);
            }
        }
        listings
    }

    fn mentions(&mut self, id: &'a str) -> &mut Mentions<'a> {
        self.by_id.entry(id).or_default()
    }

    fn add_tests(&mut self) {
        let plan = self.plan;
        let machines = plan.lists().map(|list| (list.span, Machine::of_list(list, plan).into()));
        let machines: FxHashMap<Span, Arc<[Machine]>> = machines.collect();
        for (position, test) in plan.tests.iter().enumerate() {
            for id in &test.node_ids {
                let mentions = self.mentions(&id.text);
                match test.call() {
                    Some(_) => mentions.calls.push(position),
                    None => drop(mentions.test.get_or_insert(position)),
                }
                mentions.listings.extend(test.lists().map(|(list, item)| Listing {
                    line: None,
                    declared: Some(DeclaredListing { test: position, list, item }),
                    machines: machines[&list.span].clone(),
                }));
            }
        }
        for (position, test) in plan.configured_tests().iter().enumerate() {
            for binding in &test.bindings {
                self.mentions(&binding.id).test.get_or_insert(position);
            }
        }
    }

    /// A line that tcc wrote counts only while the specs still ask for it.
    fn add_lines(&mut self, file: &'a ListFile) {
        let plan = self.plan;
        let declared = self.declared_blocks(file);
        let blocks = (0..file.blocks.len()).map(|at| Machine::of_block(file, at, plan).into());
        let blocks: Vec<Arc<[Machine]>> = blocks.collect();
        for entry in &file.built {
            self.give_to_declaration(file, entry, &declared, &blocks);
        }
        for entry in &file.entries {
            // The next build takes over such a line.
            if self.give_to_declaration(file, entry, &declared, &blocks) {
                continue;
            }
            let machines = blocks[entry.block].clone();
            let mut listing = Listing { line: Some((file, entry)), declared: None, machines };
            let in_scope = entry.scope.as_ref().map(|it| listing.machines_in(self.scope(it)));
            if let Some(machines) = in_scope.filter(|machines| !machines.is_empty()) {
                listing.machines = machines.into();
            }
            let listings = &mut self.mentions(&entry.name).listings;
            // Most cases have one line, and a first push would make room for four.
            listings.reserve_exact(usize::from(listings.is_empty()));
            listings.push(listing);
        }
    }

    /// The blocks of a file that the specs declare, each as its declaration's span and its own position.
    fn declared_blocks(&self, file: &ListFile) -> FxHashSet<(Span, usize)> {
        let mut lists: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for list in self.plan.lists().filter(|list| file.path.ends_with(&*list.file)) {
            lists.entry(ConditionKey::of(&list.condition)).or_default().push(list.span);
        }
        let blocks = file.blocks.iter().enumerate().filter(|_| !lists.is_empty());
        let declaring = |(position, block): (usize, &ListBlock)| {
            let lists = lists.get(&ConditionKey::of(&block.condition)).into_iter().flatten();
            lists.map(move |&list| (list, position))
        };
        blocks.flat_map(declaring).collect()
    }

    /// Returns whether the specs ask for this line, and have no other for it.
    fn give_to_declaration(
        &mut self,
        file: &'a ListFile,
        entry: &'a Entry,
        declared: &FxHashSet<(Span, usize)>,
        blocks: &[Arc<[Machine<'a>]>],
    ) -> bool {
        if declared.is_empty() || !entry.has_plain_form {
            return false;
        }
        let lacks_it = |listing: &&mut Listing| {
            let list = listing.list().filter(|_| listing.line.is_none());
            list.is_some_and(|list| declared.contains(&(list.span, entry.block)))
        };
        let mentions = self.by_id.get_mut(&*entry.name);
        let listing = mentions.and_then(|mentions| mentions.listings.iter_mut().find(lacks_it));
        let Some(listing) = listing else { return false };
        listing.line = Some((file, entry));
        if file.stage_table.is_some() {
            listing.machines = blocks[entry.block].clone();
        }
        true
    }

    pub fn scope(&self, text: &'a str) -> Scope<'a> {
        Scope::parse(text, self.plan.gpus())
    }

    /// The IDs that tests, lists and waivers name.
    pub fn ids(&self) -> impl Iterator<Item = &'a str> + Clone {
        self.by_id.keys().copied()
    }

    /// The IDs that tests and lists name. A waiver alone does not show that there is such a test.
    pub fn test_ids(&self) -> impl Iterator<Item = &'a str> {
        let all = self.by_id.iter();
        all.filter(|(_, it)| it.test.is_some() || !it.listings.is_empty()).map(|(&id, _)| id)
    }

    /// Each ID that some list names, with its listings.
    pub fn listed(&self) -> impl Iterator<Item = (&'a str, &[Listing<'a>])> + Clone {
        let all = self.by_id.iter().map(|(&id, mentions)| (id, &mentions.listings[..]));
        all.filter(|(_, listings)| !listings.is_empty())
    }

    pub fn listings_of(&self, id: &str) -> &[Listing<'a>] {
        self.by_id.get(id).map_or(&[], |mentions| &mentions.listings)
    }

    /// The lists that a spec asks for, and that lack the line of its test although that was built.
    pub fn lost_lines(&self, test: &Test) -> impl Iterator<Item = DeclaredListing<'a>> {
        let is_known = !matches!(test.on_disk(), OnDisk::Unknown) && !self.may_lack_lines();
        let ids = if is_known { test.stated_ids() } else { &[] };
        let absent =
            ids.iter().flat_map(|id| self.listings_of(&id.text)).filter(|it| it.line.is_none());
        let is_at_hand = |it: &DeclaredListing| {
            self.plan.list_files.iter().any(|file| file.path.ends_with(&*it.list.file))
        };
        absent.filter_map(|listing| listing.declared).filter(is_at_hand)
    }

    pub fn is_listed(&self, id: &str) -> bool {
        !self.listings_of(id).is_empty()
    }

    pub fn waivers_of(&self, id: &str) -> &[&'a Waiver] {
        self.by_id.get(id).map_or(&[], |mentions| &mentions.waivers)
    }

    /// The position in the plan of the test whose config a case starts.
    pub fn test_of(&self, id: &str) -> Option<usize> {
        self.by_id.get(id)?.test
    }

    /// The positions of the tests that a case launches by calls in its Python.
    pub fn calls_of(&self, id: &str) -> &[usize] {
        self.by_id.get(id).map_or(&[], |mentions| &mentions.calls)
    }

    /// Each listed case, with whether a line of it is held to the Python.
    pub fn listed_cases(&self) -> impl ParallelIterator<Item = (Case<'_>, bool)> {
        Vec::from_iter(self.listed()).into_par_iter().filter_map(|(id, listings)| {
            let judged = listings.iter().map(|listing| match listing.own_line() {
                Some((list, _)) => {
                    (self.plan.python.judges(id, list.file, list.is_checked), list.file)
                }
                None => (true, listing.span().file),
            });
            let (is_judged, file) = judged.max()?;
            Some((self.case_in(file, id), is_judged))
        })
    }

    /// Any ID is a case, even one that nothing names.
    pub fn case<'c>(&'c self, id: &'c str) -> Case<'c> {
        let lacks_it = |folder: &TestsFolder| folder.look_up(id).function().is_none();
        // Unlike `min_by_key`, this looks nothing up where there is one folder, as is usual.
        let folder = self.plan.python.folders.iter().min_by(|a, b| lacks_it(a).cmp(&lacks_it(b)));
        Case::new(self.plan, id, self.by_id.get(id), folder, None)
    }

    /// The case as the list or the waivers in `file` mean it. Several checkouts may have one ID.
    pub fn case_in<'c>(&'c self, file: FileId, id: &'c str) -> Case<'c> {
        Case::new(self.plan, id, self.by_id.get(id), self.plan.python.folder_for(file), None)
    }

    /// The case as a test of the specs means it. Several projects may have one ID.
    pub fn case_of<'c>(&'c self, test: &'c Test, id: &'c str) -> Case<'c> {
        let folder = self.plan.python.folder_for(test.span.file);
        Case::new(self.plan, id, self.by_id.get(id), folder, Some(test))
    }

    /// Whether the lists at hand may name tests that are not known here.
    pub fn may_lack_lines(&self) -> bool {
        self.plan.has_gaps || !self.plan.unread_lists.is_empty()
    }

    /// The lists and waivers that were not read in full.
    pub fn files_in_doubt(&self) -> BTreeSet<FileId> {
        let Plan { list_files, waivers, unread_lists, unread_waivers, .. } = self.plan;
        let lines = list_files.iter().flat_map(|file| file.malformed.first());
        let lines = lines.chain(waivers.iter().flat_map(|file| file.malformed.first()));
        let unread = unread_lists.iter().chain(unread_waivers).copied();
        lines.map(|line: &Malformed| line.span.file).chain(unread).collect()
    }
}

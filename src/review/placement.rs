//! The GPU types on which lists run a test, and those on which its waivers leave it running.

use rustc_hash::FxHashMap;

use crate::engine::hardware::{Gpu, GpuSet};
use crate::plan::{List, Machines, Marks, Plan, Test, Waiver};
use crate::value::{Map, Node};

/// Where one list runs a test.
pub struct Placement {
    /// Whether the list says what its machines are. If not, they may be any that the test is meant for.
    pub is_sure: bool,
    pub gpus: GpuSet,
    /// Those of them on which no waiver stops it.
    pub live: GpuSet,
}

/// A declared list, or a line that a person wrote.
#[derive(Clone, Copy)]
struct Listing<'a> {
    declared: Option<&'a List>,
    condition: &'a Map,
    platform: Option<&'a str>,
}

/// The lines that people wrote into lists, by node ID.
pub struct Listings<'a>(FxHashMap<&'a str, Vec<Listing<'a>>>);

impl<'a> Listings<'a> {
    pub fn of(plan: &'a Plan) -> Self {
        let mut by_id: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for file in &plan.list_files {
            for entry in &file.entries {
                let (condition, platform) =
                    (&file.blocks[entry.block].condition, entry.scope.as_deref());
                let listing = Listing { declared: None, condition, platform };
                by_id.entry(entry.name.as_str()).or_default().push(listing);
            }
        }
        Self(by_id)
    }

    /// One for each node ID of `test` in each list that has it. `waivers` are those of the test.
    pub fn placements(&self, test: &Test, waivers: &[&Waiver]) -> Vec<Placement> {
        let mut placements = Vec::new();
        for id in &test.node_ids {
            let declared = test.lists().map(|(list, _)| Listing {
                declared: Some(list),
                condition: &list.condition,
                platform: list.platform(),
            });
            let marks = test.marks_of(&id.text);
            let by_hand = self.0.get(id.text.as_str()).into_iter().flatten().copied();
            let waivers = waivers.iter().copied().filter(|waiver| waiver.name == id.text);
            placements
                .extend(declared.chain(by_hand).map(|it| it.place(test, &marks, waivers.clone())));
        }
        placements
    }
}

impl Listing<'_> {
    fn place<'w>(
        self,
        test: &Test,
        marks: &Marks,
        waivers: impl Iterator<Item = &'w Waiver> + Clone,
    ) -> Placement {
        let types = test.gpu_types();
        let named = types.such_that(|gpu| self.names(gpu));
        let is_sure = !named.is_empty();
        // A multi-node stage may count the GPUs of one node, so it is not judged.
        let machines = Machines::of_block(self.condition, std::iter::once(types));
        let has_enough = test.launcher_file.is_some() || machines.too_few_for(marks).is_none();
        let gpus = if is_sure { named } else { test.gpus.clone() };
        let gpus = gpus.keeping(|sm| has_enough && marks.excluding(sm).is_none());
        let is_waived =
            |gpu: &Gpu| waivers.clone().any(|waiver| self.is_stopped(waiver, test, gpu));
        let live = types.such_that(|gpu| gpus.contains(gpu) && !is_waived(gpu));
        Placement { is_sure, gpus, live }
    }

    /// Whether it says that its machines are of this type.
    fn names(self, gpu: &Gpu) -> bool {
        let is_its = |node: &Node| {
            node.value.as_str().is_some_and(|it| it.eq_ignore_ascii_case(&gpu.wildcard))
        };
        match (self.declared.and_then(List::gpu), self.condition.at("wildcards.gpu")) {
            (Some(only), _) => only == gpu,
            (None, Some(wildcards)) => wildcards.one_or_many().iter().any(is_its),
            (None, None) => self.platform.is_some_and(|platform| is_platform_of(platform, gpu)),
        }
    }

    fn is_stopped(self, waiver: &Waiver, test: &Test, gpu: &Gpu) -> bool {
        match (self.declared.filter(|list| list.sm().is_some()), waiver.scope.as_deref()) {
            (Some(list), _) => waiver.covers(list),
            (None, None) => true,
            (None, Some(scope)) if scope.starts_with("sm") => {
                test.gpu_types().scope_sm(scope) == Some(gpu.sm)
            }
            (None, Some(scope)) => {
                scope == gpu.name || self.names(gpu) && is_platform_of(scope, gpu)
            }
        }
    }
}

/// As `DGX_B200` and `B200_PCIe` are of the B200.
fn is_platform_of(platform: &str, gpu: &Gpu) -> bool {
    gpu.is_named(platform) || platform.split('_').any(|word| word == gpu.name)
}

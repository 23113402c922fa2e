//! The CUDA graph sizes that a worker asks for, and those that the engine captures.

use super::conversion::to_ints;
use super::{Effective, Release, Setting};
use crate::value::Node;

pub const SIZES: &str = "cuda_graph_config.batch_sizes";
pub const TOP: &str = "cuda_graph_config.max_batch_size";
/// Where the generated series ends, unless the graphs have a `max_batch_size` of their own.
pub const DEFAULT_TOP: i64 = 128;
const PADDING: &str = "cuda_graph_config.enable_padding";

/// A worker's decode graphs, if it has any and they are well formed.
#[derive(Clone, Debug)]
pub struct Graphs<'a> {
    /// `batch_sizes` as written, unless that is unset or empty.
    pub sizes: Option<(&'a Node, Vec<i64>)>,
    /// The graph's own `max_batch_size`, unless that is unset or 0.
    pub top: Option<Setting<'a, i64>>,
    pub padding: bool,
    release: Release,
}

impl<'a> Graphs<'a> {
    pub fn of(worker: &Effective<'a>) -> Option<Self> {
        let settings = worker.settings;
        if settings.null("cuda_graph_config").is_some()
            || settings.is("cuda_graph_config.mode", "encode").is_some()
        {
            return None;
        }
        let [sizes, top, padding] = [SIZES, TOP, PADDING].map(|path| settings.as_written(path));
        let sizes = match settings.node(sizes) {
            Some(node) => Some((
                node,
                to_ints(&node.value).filter(|sizes| sizes.iter().all(|&size| size >= 1))?,
            )),
            None if settings.lacks(sizes) => None,
            None => return None,
        };
        let top = if settings.lacks(top) { None } else { Some(settings.int(top)?) };
        // A draft schedule makes the engine turn padding on.
        let is_scheduled = worker.speculation.is_some()
            && !settings.lacks("speculative_config.draft_len_schedule");
        Some(Self {
            sizes: sizes.filter(|(_, sizes)| !sizes.is_empty()),
            top: top.filter(|top| top.value > 0),
            padding: settings.flag_or(padding, false)?.value || is_scheduled,
            release: worker.releases.newest(),
        })
    }

    /// The largest size that is written, and the node that writes it.
    pub fn largest_written(&self) -> Option<(&'a Node, i64)> {
        match &self.sizes {
            Some((node, sizes)) => Some((node, *sizes.iter().max()?)),
            None => self.top.and_then(|top| Some((top.node?, top.value))),
        }
    }

    /// The sizes that the engine captures under `limit`, sorted and distinct.
    pub fn captured(&self, limit: i64) -> Vec<i64> {
        let top = self.top.map_or(DEFAULT_TOP, |top| top.value);
        let mut sizes = match &self.sizes {
            Some((_, sizes)) => sizes.clone(),
            None => series(self.padding, self.release)
                .take_while(|&size| size < top.min(limit + 1))
                .chain([top])
                .collect(),
        };
        let before = sizes.len();
        sizes.retain(|&size| size <= limit);
        if self.padding && sizes.len() < before && limit > 0 {
            sizes.push(limit);
        }
        sizes.sort_unstable();
        sizes.dedup();
        sizes
    }

    /// The largest batch that can run: what both `max_batch_size` and the token budget allow.
    pub fn limit(worker: &Effective) -> Option<i64> {
        Some(worker.batch?.value.min(worker.token_budget()? / worker.step()?.value))
    }
}

/// The endless series that the engine generates when no sizes are listed.
pub fn series(padding: bool, release: Release) -> impl Iterator<Item = i64> {
    std::iter::successors(Some(1_i64), move |&size| match (padding, size) {
        (false, ..32) => Some(size + 1),
        (true, 8..128) => Some(size + 8),
        (true, 128..) if release >= Release::V1_3 => size.checked_add(64),
        _ => size.checked_mul(2),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Span;
    use crate::value::{Origin, Value, Written};

    #[test]
    fn captures_follow_the_engine() {
        let node = Node::new(Value::Null, Origin::new(Span::default(), Written::Literally));
        let captured = |sizes: &[i64], top: Option<i64>, padding, limit| {
            let sizes = Some((&node, sizes.to_vec())).filter(|_| top.is_none());
            Graphs { sizes, top: top.map(Setting::default), padding, release: Release::V1_3 }
                .captured(limit)
        };
        assert_eq!(captured(&[1, 2, 4], None, true, 1), [1]);
        assert_eq!(captured(&[1, 64, 128, 256], None, true, 100), [1, 64, 100]);
        assert_eq!(captured(&[1, 64, 128, 256], None, false, 100), [1, 64]);
        assert_eq!(captured(&[16, 32], None, true, 8), [8]);
        assert_eq!(captured(&[16, 32], None, false, 8), [0; 0]);
        assert_eq!(captured(&[], Some(20), true, 512), [1, 2, 4, 8, 16, 20]);
        assert_eq!(captured(&[], Some(300), true, 512)[18..], [128, 192, 256, 300]);
        assert_eq!(captured(&[], Some(300), false, 200)[31..], [32, 64, 128]);
    }
}

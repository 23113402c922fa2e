//! What one worker gets from its test's config. The generated module's `options` does the same to the file.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use super::registry::document;
use crate::engine::BUILT_IN;
use crate::plan::{Role, Test};
use crate::value::{Key, Map, Node};

const FRACTION: &str = "free_gpu_memory_fraction";
const CACHE: &str = "kv_cache_config";

/// The keys of a disaggregated config that are for its front server or its launcher.
pub static KEPT_FROM_WORKERS: LazyLock<BTreeSet<&str>> = LazyLock::new(|| {
    let keys = BUILT_IN.disagg_file.iter().map(|key| key.name());
    keys.filter(|key| BUILT_IN.worker.get(key).is_none()).chain(["model"]).collect()
});

/// Returns `None` if the test has no such role. Only an aggregated test needs none named.
pub fn of(test: &Test, role: Option<Role>) -> Option<Map> {
    let (config, role) = (document(test), role.unwrap_or(Role::Aggregated));
    if test.format.is_one_engine() {
        return (role == Role::Aggregated).then(|| config.into_owned());
    }
    let own = config.section(test.launch.worker(role).and(test.format.role_path(role))?);
    if !test.format.has_server {
        return Some(own.clone());
    }
    let all: Map = config.iter().chain(own.iter()).cloned().collect();
    let cache = all.get(FRACTION).map(|fraction| {
        let (short, written) = ((Key::from(FRACTION), fraction.clone()), all.section(CACHE));
        let cache: Map = [short].into_iter().chain(written.iter().cloned()).collect();
        (Key::from(CACHE), Node::new(cache, all.get(CACHE).unwrap_or(fraction).origin.clone()))
    });
    let options = all.iter().filter(|(key, _)| !KEPT_FROM_WORKERS.contains(key.as_str()));
    Some(options.cloned().chain(cache).collect())
}

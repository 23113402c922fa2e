//! Which tests a build changes.

use std::path::Path;

use rustc_hash::FxHashSet;

use super::differences::OutputChange;
use crate::emit::parts_by_test;
use crate::plan::Test;
use crate::workspace::OutputPaths;

/// Returns the names of the tests whose config, pytest case or list line is among `changes`.
pub fn touched_tests<'t>(
    tests: &'t [Test],
    changes: &[OutputChange],
    places: &OutputPaths,
) -> FxHashSet<&'t str> {
    let (mut files, mut words) = (FxHashSet::<&Path>::default(), FxHashSet::default());
    for OutputChange { file, list, .. } in changes {
        let (old, new) = (file.old.as_deref().unwrap_or_default(), file.new_text());
        if file.path == places.params {
            let old: FxHashSet<_> = parts_by_test(old).collect();
            words.extend(parts_by_test(new).filter(|it| !old.contains(it)).map(|(name, _)| name));
        } else if list.is_some() {
            let old: FxHashSet<_> = old.lines().collect();
            let added = new.lines().filter(|line| !old.contains(line));
            words.extend(added.flat_map(|line| line.split([' ', '"', '\''])));
        } else {
            files.insert(&file.path);
        }
    }
    let is_touched = |test: &&Test| {
        let mut names = test.node_ids.iter().map(|id| &id.text).chain([&test.name]);
        names.any(|name| words.contains(name.as_str())) || files.contains(&*places.config_of(test))
    };
    tests.iter().filter(is_touched).map(|test| test.name.as_str()).collect()
}

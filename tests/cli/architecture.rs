//! Holds the layers that `src/lib.rs` describes, and that a name means one thing.

use std::collections::BTreeMap;

use crate::support::{files_under, repository};

fn sources() -> Vec<(String, String)> {
    let files = files_under(&repository().join("src"))
        .into_iter()
        .filter(|(path, _)| path.ends_with(".rs"));
    let product =
        |bytes| String::from_utf8(bytes).unwrap().split("#[cfg(test)]").next().unwrap().to_owned();
    files.map(|(path, bytes)| (path, product(bytes))).collect()
}

fn module_of(path: &str) -> &str {
    path.split(['/', '.']).next().unwrap()
}

fn layers() -> Vec<String> {
    let (_, root) = sources().into_iter().find(|(path, _)| path == "lib.rs").unwrap();
    root.lines()
        .filter_map(|line| Some(line.strip_prefix("mod ")?.strip_suffix(';')?.to_owned()))
        .collect()
}

#[test]
fn a_module_uses_only_those_before_it() {
    let layers = layers();
    assert!(layers.len() > 10);
    for (path, text) in sources() {
        let Some(own) = layers.iter().position(|layer| layer == module_of(&path)) else { continue };
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
        for used in code.flat_map(|line| line.split("crate::").skip(1)) {
            let names = if used.starts_with('{') { usize::MAX } else { 1 };
            let mut names = used.split(|c: char| !c.is_alphanumeric() && c != '_').take(names);
            assert!(
                names.all(|name| !layers[own + 1..].iter().any(|later| later == name)),
                "{path} uses {used}"
            );
        }
    }
}

#[test]
fn only_workspace_and_sync_touch_files_or_run_programs() {
    let layers = layers();
    for (path, text) in sources() {
        let module = module_of(&path);
        if layers.iter().any(|layer| layer == module) && !["workspace", "sync"].contains(&module) {
            for call in [
                "std::fs",
                "process::Command",
                ".exists()",
                ".is_dir()",
                ".is_file()",
                ".canonicalize()",
            ] {
                assert!(!text.contains(call), "{path} uses {call}");
            }
            assert!(module == "cli" || !text.contains("std::env"), "{path} reads the environment");
        }
    }
}

#[test]
fn no_two_types_have_one_name() {
    let mut homes = BTreeMap::new();
    for (path, text) in sources() {
        for line in text.lines().filter(|line| !line.starts_with([' ', '/'])) {
            let mut words = line.split([' ', '<', '(', ':', ';']);
            if words.any(|word| ["struct", "enum", "trait", "type"].contains(&word)) {
                let name = words.next().unwrap().to_owned();
                assert_eq!(homes.insert(name.clone(), path.clone()), None, "{name} in {path}");
            }
        }
    }
    assert!(homes.contains_key("Verdict"));
}

//! What the files around an options file say about it: its peer, and its entry in a `lookup.yaml`.
//! They are read whether or not they were given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::checkout::Checkout;
use super::files::Files;
use super::paths;
use super::texts::{read_text, source_of};
use crate::configs::hand_written::{self, Content};
use crate::configs::lookup::{self, LookupTable};
use crate::configs::pairs;
use crate::plan::{FileAllow, Peer, Test};
use crate::text::{FileId, Sources};

pub fn add(checkout: &mut Checkout, files: &dyn Files) {
    let is_options_file =
        |(test, _): &(&Test, _)| test.launch.has_command_line && test.part().is_none();
    let given: BTreeMap<PathBuf, usize> = (checkout.plan.tests.iter().zip(0..))
        .filter(is_options_file)
        .map(|(test, position)| (checkout.config_path(test), position))
        .collect();
    let mut lookups = BTreeMap::new();
    for (path, &position) in &given {
        if let Some(peer) = peer_of(path, &given, checkout, files) {
            pairs::join(&mut checkout.plan.tests[position], peer);
        }
        if !checkout.plan.tests[position].is_hand_written() {
            continue;
        }
        let root = paths::repository_of(path);
        let is_inside = |folder: &&Path| root.is_none_or(|root| folder.starts_with(root));
        for folder in path.ancestors().skip(1).take_while(is_inside) {
            let read = || read_lookup(folder, &mut checkout.sources, files);
            if let Some(lookup) = lookups.entry(folder).or_insert_with(read) {
                lookup.fill(path, &mut checkout.plan.tests[position]);
                break;
            }
        }
    }
}

fn add_source(path: &Path, sources: &mut Sources, files: &dyn Files) -> Option<FileId> {
    Some(sources.add(source_of(path, read_text(files, path).ok()?)))
}

fn read_lookup(folder: &Path, sources: &mut Sources, files: &dyn Files) -> Option<LookupTable> {
    let file = add_source(&folder.join(lookup::FILE_NAME), sources, files)?;
    Some(LookupTable::read(file, &sources[file].text))
}

fn sibling_of(path: &Path, is_there: impl Fn(&PathBuf) -> bool) -> Option<PathBuf> {
    let names = pairs::names_of_peer(path.file_name()?.to_str()?);
    names.into_iter().map(|name| path.with_file_name(name)).find(is_there)
}

fn peer_of(
    path: &Path,
    given: &BTreeMap<PathBuf, usize>,
    Checkout { plan, sources, .. }: &mut Checkout,
    files: &dyn Files,
) -> Option<Peer> {
    let is_there = |other: &PathBuf| given.contains_key(other) || files.has(other);
    let (name, sibling) = (path.file_name()?.to_str()?, sibling_of(path, is_there)?);
    if let Some(&position) = given.get(&sibling) {
        let is_mutual = sibling_of(&sibling, is_there).is_some_and(|back| back == path);
        return pairs::peer(name, &plan.tests[position], is_mutual);
    }
    let file = add_source(&sibling, sources, files)?;
    let reading = hand_written::read(file, &sources[file]);
    let Content::Config(tests) = reading.content else { return None };
    let allows = reading.allows.into_iter();
    plan.file_allows.extend(allows.map(|allow| FileAllow { is_checked: false, ..allow }));
    pairs::peer(name, tests.first().filter(|test| test.part().is_none())?, false)
}

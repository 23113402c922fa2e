//! Reads the accuracy references that listed cases look into, and that were not given.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashSet;

use crate::configs::hand_written::{self, Content};
use crate::plan::ReferenceFile;
use crate::plan::python::Interest;
use crate::text::Span;
use crate::workspace::checkout::Checkout;
use crate::workspace::files::Files;
use crate::workspace::texts::read_source;
use crate::workspace::unknown_files::unchecked;

pub fn add(Checkout { plan, sources, .. }: &mut Checkout, files: &dyn Files) {
    let modules = plan.python.modules().filter(|module| module.interest > Interest::Context);
    let functions = modules.flat_map(|module| module.functions.values());
    let uses =
        functions.flat_map(|it| it.rehearsals.values()).flatten().flat_map(|it| &it.references);
    let known: FxHashSet<_> = sources.iter().map(|(_, source)| source.path.as_os_str()).collect();
    let paths = uses.map(|used| used.file.as_os_str()).filter(|path| !known.contains(path));
    for path in BTreeSet::from_iter(paths).into_iter().map(Path::new).filter(|path| files.has(path))
    {
        let (source, unreadable) = read_source(files, path);
        let file = sources.add(source);
        match hand_written::read_references(file, &sources[file]).content {
            Content::References(references) if unreadable.is_none() => {
                plan.references
                    .insert(path.into(), ReferenceFile { is_checked: false, ..references });
            }
            _ => {
                let mut finding =
                    unchecked(Span::top(file), "file", "it cannot be read as references");
                plan.raised.push(finding.help("`tcc check` of this file says why").clone().into());
            }
        }
    }
}

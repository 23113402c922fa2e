//! What must hold for any text. The targets in `fuzz/` look for texts that break it, and a test
//! repeats those that once did. No release contains this module.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::diagnostic;
use crate::emit::Outputs;
use crate::formats::test_list::{self, Dialect};
use crate::formats::{waives, yaml};
use crate::source::{BOM, FileId};
use crate::syntax;
use crate::syntax::lexer::{Kind, Lexer};
use crate::workspace::{Compiler, Files, Overrides};

/// A project of one spec.
struct Spec<'a>(&'a str);

impl Files for Spec<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        path.ends_with("a.tcc").then(|| self.0.into()).ok_or(ErrorKind::NotFound.into())
    }

    fn walk(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(vec![folder.join("a.tcc")])
    }
}

/// Any spec compiles to findings that can be shown, or to configs that can be read back.
pub fn spec(text: &str) {
    let compiled = Compiler::default()
        .compile(&Spec(text), Path::new("/specs"), &Overrides::default())
        .expect("there is a spec");
    for finding in compiled.findings.iter().take(20) {
        assert!(diagnostic::human(finding, &compiled.sources).contains(finding.rule));
    }
    let Some(checked) = compiled.checked() else { return };
    let outputs = Outputs::new(checked, &compiled.sources, &compiled.specs);
    outputs.params_module("test_configs");
    for test in outputs.configs().into_iter().take(5) {
        let mut config = String::new();
        outputs.write_config(test, &mut yaml::Writer::default(), &mut config);
        assert!(yaml::read(FileId::default(), &config).is_ok(), "{config}");
    }
}

/// The parser's shortcut agrees with the grammar.
/// Formatting keeps a spec valid, changes only blanks and commas, and settles at once.
pub fn formatter(text: &str) {
    fn words(text: &str) -> Vec<&str> {
        let tokens =
            Lexer::new(text, 0).filter(|token| !matches!(token.kind, Kind::Newline | Kind::Comma));
        tokens.map(|token| token.text.trim_end()).collect()
    }
    syntax::assert_agreement(text);
    let is_valid = |text| syntax::parse(FileId::default(), text).1.is_empty();
    if is_valid(text) {
        let tidy = syntax::format(text);
        assert!(is_valid(&tidy), "{tidy}");
        assert_eq!(words(&tidy), words(text));
        assert_eq!(syntax::format(&tidy), tidy);
    }
}

/// Any text reads as a list, and waivers can be added and removed, whatever stands around them.
pub fn list(text: &str) {
    for entry in test_list::read(FileId::default(), text).entries {
        assert!(text[entry.span.range()].contains(entry.name.as_str()));
    }
    let reason = text
        .lines()
        .next()
        .filter(|reason| waives::unfit_reason(reason).is_none())
        .unwrap_or("slow");
    let line = waives::line("a.py::test_a[b]", Some("H100"), reason);
    let parsed =
        test_list::parse(&line, Dialect::Waivers).expect("a fit reason").expect("a waiver");
    assert_eq!(
        (parsed.name, parsed.argument.map(str::trim)),
        ("a.py::test_a[b]", Some(reason.trim()))
    );
    let read = |text: &str| waives::read(FileId::default(), text.trim_start_matches(BOM)).waivers;
    let added = waives::with_lines(text, vec![line.clone()]);
    let waivers = read(&added);
    assert_eq!(waivers.len(), read(text).len() + 1);
    let left = read(&waives::without(&added, &waivers));
    // A line that starts with a byte-order mark becomes sound once it is the first.
    assert!(left.is_empty() || left.len() == 1 && added.contains(&format!("\n{BOM}")));
}

/// Any string is written so that it reads back, and any mapping that reads is written faithfully.
pub fn yaml(text: &str) {
    let read = |text: &str| yaml::read(FileId::default(), text).map(|document| document.root);
    let mut scalar = "key: ".to_owned();
    yaml::write_string(&mut scalar, text);
    let root = read(&scalar).expect("what is written can be read");
    assert_eq!(root.as_map().and_then(|map| map.get("key")?.value.as_str()), Some(text));

    let written = |root: crate::value::Value| {
        let mut out = String::new();
        yaml::write(&mut out, root.as_map().filter(|map| !map.is_empty())?, 0);
        Some(out)
    };
    if let Some(first) = read(text).ok().and_then(written) {
        assert_eq!(read(&first).ok().and_then(written), Some(first));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kept_input_holds() {
        let targets: [(_, fn(&str)); 4] =
            [("spec", spec), ("formatter", formatter), ("list", list), ("yaml", yaml)];
        for (name, target) in targets {
            let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/kept").join(name);
            for entry in std::fs::read_dir(folder).unwrap() {
                target(&std::fs::read_to_string(entry.unwrap().path()).unwrap());
            }
        }
    }
}

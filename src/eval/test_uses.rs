//! Resolves each `use` that names no profile. That waits for the loops, which make names of tests.

use rustc_hash::FxHashMap;

use super::expand::Instances;
use super::names::{Index, SymbolKind};
use super::program::{MOST_HINTS, Program, TestUse};
use crate::diagnostic::{Findings, code};
use crate::syntax::ast::{Declaration, File, Name};
use crate::value::Text;
use crate::words::{Hint, is_identifier, nearest};

/// Adds the tests and their uses to `index`, and reports the uses that can never work.
pub fn resolve_test_uses(
    files: &[&File],
    program: &Program,
    instances: &mut Instances,
    index: &mut Index,
    findings: &mut Findings,
) {
    let mut symbols = FxHashMap::default();
    let mut symbol_of = |name: &Name, index: &mut Index| {
        *symbols.entry(name.text.clone()).or_insert_with(|| index.add(name, SymbolKind::Test, None))
    };
    // A test in a branch that is not taken is still declared.
    let mut declared = FxHashMap::default();
    for name in spelt_out_names(files) {
        symbol_of(&name, index);
        declared.entry(name.text.clone()).or_insert(name);
    }
    for used in &program.test_uses {
        let name = &used.name;
        let made = instances.named(&name.text).map(|instance| &instance.name);
        match made.or(declared.get(&name.text)) {
            Some(test) => {
                let symbol = symbol_of(test, index);
                index.symbols[symbol].uses.push(name.span);
                if used.may_be_of_test() {
                    continue;
                }
                if !used.place.refuses_test(name.span, findings) {
                    let message = format!("`{}` is a test, which takes no arguments", name.text);
                    let help = "set what differs after the `use`";
                    findings.error(code::INVALID_SPEC, name.span, message).help(help);
                }
            }
            None if program.may_have_lost(&name.text) => {}
            None if instances.has_gaps && used.may_be_of_test() => {}
            None => report_unknown(used, program, instances, findings),
        }
        instances.refused_uses.insert(name.span);
    }
}

fn spelt_out_names(files: &[&File]) -> Vec<Name> {
    let mut names = Vec::new();
    for file in files {
        file.for_each_declaration(&mut |declaration| {
            if let Declaration::Test(test) = declaration
                && let Some(text) = test.name.plain_text()
            {
                names.push(Name { text: Text::from(text), span: test.name.span });
            }
        });
    }
    names
}

fn report_unknown(used: &TestUse, program: &Program, tests: &Instances, findings: &mut Findings) {
    let kind = match (used.is_quoted, used.may_be_of_test()) {
        (true, _) => "test",
        (false, true) => "profile or test",
        (false, false) => "profile",
    };
    let Name { text, span } = &used.name;
    let is_hinted = findings.len() < MOST_HINTS;
    let finding = findings.error(code::UNKNOWN_NAME, *span, format!("unknown {kind} `{text}`"));
    if is_hinted {
        let profiles = program.profiles.keys().copied().filter(|_| !used.is_quoted);
        let tests = tests.all.iter().take_while(|_| used.may_be_of_test());
        let near = nearest(text, profiles.chain(tests.map(|test| test.name.text.as_str())));
        let near = near.map(|near| match used.is_quoted || is_identifier(near) {
            true => Hint::suggesting(text, near),
            false => Hint::suggesting(text, &format!("\"{near}\"")),
        });
        finding.help(near.unwrap_or_else(|| match used.is_quoted {
            true => "a string names a test; a profile's name takes no quotes".into(),
            false => "declare it with `profile NAME { ... }`".into(),
        }));
    }
}

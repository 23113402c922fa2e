//! Resolves each `use` that names no profile. That waits for the loops, which make names of tests.

use rustc_hash::FxHashMap;

use super::expand::Instances;
use super::names::{Index, Symbol, SymbolKind};
use super::program::{MOST_HINTS, Program, TestUse, UsePlace};
use crate::diagnostic::{Finding, Findings, Level, code};
use crate::syntax::ast::{Declaration, File, Name};
use crate::value::Text;
use crate::words::Hint;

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
        *symbols.entry(name.text.clone()).or_insert_with(|| {
            index.symbols.push(Symbol::new(name, SymbolKind::Test, None));
            index.symbols.len() - 1
        })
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
        let finding = match made.or(declared.get(&name.text)) {
            Some(test) => {
                let symbol = symbol_of(test, index);
                index.symbols[symbol].uses.push(name.span);
                let Some(finding) = misuse(used) else { continue };
                Some(finding)
            }
            None if program.may_have_lost(&name.text) => None,
            None if instances.has_gaps && misuse(used).is_none() => None,
            None => Some(unknown(used, program, instances, findings.len() < MOST_HINTS)),
        };
        findings.0.extend(finding);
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

/// Returns the error for a `use` that cannot be that of a test.
fn misuse(used: &TestUse) -> Option<Finding> {
    used.place.objection(used.name.span).or_else(|| {
        used.has_arguments.then(|| {
            let message = format!("`{}` is a test, which takes no arguments", used.name.text);
            let mut finding =
                Finding::new(Level::Error, code::INVALID_SPEC, used.name.span, message);
            finding.help("set what differs after the `use`");
            finding
        })
    })
}

fn unknown(used: &TestUse, program: &Program, instances: &Instances, is_hinted: bool) -> Finding {
    let may_be_test = used.place == UsePlace::TopOfTest && !used.has_arguments;
    let kind = match (used.is_quoted, may_be_test) {
        (true, _) => "test",
        (false, true) => "profile or test",
        (false, false) => "profile",
    };
    let Name { text, span } = &used.name;
    let message = format!("unknown {kind} `{text}`");
    let mut finding = Finding::new(Level::Error, code::UNKNOWN_NAME, *span, message);
    if is_hinted {
        let profiles = program.profiles.keys().copied().filter(|_| !used.is_quoted);
        let tests = instances.names().take_while(|_| may_be_test);
        finding.help(Hint::near(text, profiles.chain(tests)).unwrap_or_else(
            || match used.is_quoted {
                true => "a string names a test; a profile's name takes no quotes".into(),
                false => "declare it with `profile NAME { ... }`".into(),
            },
        ));
    }
    finding
}

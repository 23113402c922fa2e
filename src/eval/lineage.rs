//! The tests whose statements are running: the one in hand, and those that it starts from.

use super::expand::Instance;
use super::ledger::Ledger;
use super::outcome::Outcome;
use super::vocabulary::Vocabulary;
use crate::diagnostic::code;
use crate::text::Span;
use crate::value::Key;

/// The running tests, outermost first.
#[derive(Default)]
pub struct Lineage<'p>(Vec<Link<'p>>);

pub struct Link<'p> {
    pub test: &'p Instance<'p>,
    pub suite: Option<usize>,
    /// The `use` that names the test. For the outermost test, this is its own name.
    pub named_at: Span,
}

impl<'p> Lineage<'p> {
    /// Starts on a test, unless that closes a cycle.
    pub fn enter(&mut self, link: Link<'p>, ledger: &mut Ledger) -> Outcome<()> {
        let Some(first) = self.0.iter().position(|it| std::ptr::eq(it.test, link.test)) else {
            self.0.push(link);
            return Ok(());
        };
        // Every test of the cycle finds it. All must word it alike, so that it is reported once.
        let mut cycle: Vec<_> = self.0[first + 1..].iter().chain([&link]).collect();
        cycle.sort_by_key(|link| (link.named_at, &link.test.name.text));
        let message = format!("test `{}` uses itself", cycle[0].test.name.text);
        let finding = ledger.error(code::REFERENCE_CYCLE, cycle[0].named_at, message);
        for link in &cycle[1..] {
            finding.related(link.named_at, "through this `use`");
        }
        Err(finding.help("remove one `use` of the cycle").into())
    }

    /// Whether the statements that run now are those of a test that another uses.
    pub fn is_in_a_use(&self) -> bool {
        self.0.len() > 1
    }

    pub fn leave(&mut self) {
        self.0.pop();
    }

    /// Whether the statements of the innermost test's suite have run, for the test that uses it.
    pub fn has_run_suite(&self) -> bool {
        matches!(&self.0[..], [.., user, used] if user.suite == used.suite)
    }

    /// Whether the running statement is another test's, and this root key stays with that test.
    pub fn leaves_out(&self, key: Key, vocabulary: &Vocabulary) -> bool {
        let [own, used @ ..] = &self.0[..] else { return false };
        !used.is_empty() && vocabulary.identity.contains(&key)
            || used.iter().any(|link| link.suite != own.suite)
                && vocabulary.within_suite.contains(&key)
    }
}

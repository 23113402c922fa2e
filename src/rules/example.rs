//! The inputs that a rule shows on its page.

use crate::words::joined;

/// An input on which a rule fires, and a near miss. Tests run both under release 1.3.
pub struct Example {
    /// The name of the file.
    pub file: &'static str,
    frame: Frame,
    pub(super) bad: &'static str,
    good: &'static str,
    /// The names and texts of other files that both need.
    pub beside: [Option<(&'static str, &'static str)>; 2],
}

enum Frame {
    /// A plain test, of a model with these facts.
    Test(&'static str),
    /// A text in which `@` stands for the part that differs, and `@@` for itself.
    Text(&'static str),
}

impl Example {
    /// Statements in a test of a model about which nothing is known.
    pub(super) const fn test(bad: &'static str, good: &'static str) -> Self {
        Self::test_of("", bad, good)
    }

    pub(super) const fn test_of(
        facts: &'static str,
        bad: &'static str,
        good: &'static str,
    ) -> Self {
        Self { file: "example.tcc", frame: Frame::Test(facts), bad, good, beside: [None; 2] }
    }

    pub(super) const fn file(
        file: &'static str,
        frame: &'static str,
        bad: &'static str,
        good: &'static str,
    ) -> Self {
        Self { file, frame: Frame::Text(frame), bad, good, beside: [None; 2] }
    }

    pub(super) const fn beside(self, file: &'static str, text: &'static str) -> Self {
        Self { beside: [self.beside[1], Some((file, text))], ..self }
    }

    pub fn bad(&self) -> String {
        self.around(self.bad)
    }

    pub fn good(&self) -> String {
        self.around(self.good)
    }

    fn around(&self, part: &str) -> String {
        match self.frame {
            Frame::Text(frame) => {
                joined(frame.split("@@").map(|it| it.replace('@', part)), "@") + "\n"
            }
            Frame::Test(facts) => {
                let comma = if facts.is_empty() { "" } else { ", " };
                format!(
                    "model foo {{ path = \"Acme/Foo-7B\"{comma}{facts} }}\n\ntest example {{\n  model = foo\n  workers {{ cache_transceiver_config.backend = \"NIXL\" }}\n  {}\n}}\n",
                    part.replace('\n', "\n  "),
                )
            }
        }
    }
}

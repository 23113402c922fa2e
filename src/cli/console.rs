//! Standard output and standard error, with colour where the terminal and `NO_COLOR` allow it.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::LazyLock;

use anstyle::{AnsiColor, Style};
use serde::Serialize;

use crate::diagnostic::printable;
use crate::workspace::Failure;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

/// Buffered standard output. Writing never fails; [`Self::finish`] tells if it did.
#[derive(Default)]
pub struct Console {
    buffer: String,
    error: Option<io::Error>,
}

impl Console {
    /// The columns of the terminal, or for other readers a width that most windows have.
    pub fn width() -> usize {
        static WIDTH: LazyLock<usize> = LazyLock::new(|| {
            let stated = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
            let own = || terminal_size::terminal_size_of(io::stdout()).map(|(it, _)| it.0.into());
            stated.or_else(own).unwrap_or(120)
        });
        *WIDTH
    }

    /// A line that may hold styles. Any text from the input in it must be [`printable`].
    pub fn styled(&mut self, line: impl Display) {
        self.write(format_args!("{line}\n"));
    }

    fn write(&mut self, text: impl Display) {
        const BUFFER_BYTES: usize = 64 << 10;
        std::fmt::Write::write_fmt(&mut self.buffer, format_args!("{text}"))
            .expect("a String takes any text");
        if self.buffer.len() > BUFFER_BYTES {
            self.flush();
        }
    }

    pub fn line(&mut self, text: impl AsRef<str>) {
        self.styled(printable(text.as_ref()));
    }

    pub fn line_in(&mut self, style: Style, text: impl AsRef<str>) {
        self.styled(format_args!("{style}{}{style:#}", printable(text.as_ref())));
    }

    pub fn json(&mut self, value: &impl Serialize) {
        self.part_of_json(&pretty(value));
        self.write('\n');
    }

    /// A piece of a JSON document that is too large to hold whole.
    pub fn part_of_json(&mut self, text: &str) {
        // JSON may hold these raw, and a terminal or the filter for colours would act on them.
        let is_raw_control = |c: char| ('\u{7f}'..='\u{9f}').contains(&c);
        for piece in text.split_inclusive(is_raw_control) {
            self.write(piece.trim_end_matches(is_raw_control));
            if let Some(control) = piece.chars().next_back().filter(|&c| is_raw_control(c)) {
                self.write(format_args!("\\u{:04x}", u32::from(control)));
            }
        }
    }

    fn flush(&mut self) {
        let buffer = std::mem::take(&mut self.buffer);
        if self.error.is_some() {
            return;
        }
        let mut out = io::stdout().lock();
        let written = match anstream::AutoStream::choice(&out) {
            anstream::ColorChoice::Never => {
                out.write_all(anstream::adapter::strip_str(&buffer).to_string().as_bytes())
            }
            choice => anstream::AutoStream::new(&mut out, choice).write_all(buffer.as_bytes()),
        };
        self.error = written.and_then(|()| out.flush()).err();
    }

    /// Writes what is left. A reader that has gone away, as `head` does, is no failure.
    pub fn finish(&mut self) -> Result<(), Failure> {
        self.flush();
        match self.error.take().filter(|error| error.kind() != ErrorKind::BrokenPipe) {
            Some(error) => Err(Failure::System("write to standard output", error)),
            None => Ok(()),
        }
    }
}

pub fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the outputs have only strings as keys")
}

/// Tells of something beside a command's result, whatever format that has.
pub fn note(text: impl AsRef<str>) {
    writeln!(anstream::stderr(), "{BOLD}note{BOLD:#}: {}", printable(text.as_ref())).ok();
}

pub fn complain(problem: impl Display) {
    let style = RED.bold();
    writeln!(anstream::stderr(), "{style}error{style:#}: {}", printable(&problem.to_string())).ok();
}

//! What a kind of hand-written config file provides: its tests.

use std::sync::Arc;

use super::layout::{Layout, attach};
use super::recognition::Signature;
use crate::diagnostic::{Finding, Findings, Level, code};
use crate::plan::{
    Document, FileAllow, Format, ListFile, ReferenceFile, Test, TestOrigin, Waivers, WholeFile,
};
use crate::stamp::{FileStamp, StampEvidence};
use crate::text::{FileId, Source, Span};
use crate::value::{Map, Text};
use crate::yaml::{Problem, Sketch};
use crate::{allow, limits};

/// Reads a file into any number of tests. Specs can write it only if its format has a [`Layout`].
pub trait Reader: Sync {
    fn format(&self) -> &'static Format;

    /// The format that the editor assumes while a file does not parse.
    fn format_in(&self, _sketch: Sketch) -> &'static Format {
        self.format()
    }

    /// How its files are known without parsing them.
    fn signature(&self) -> Signature;

    /// Returns the file's tests, or `None` if it is of another kind. If there are none, `findings` say why.
    fn tests(&self, file: &ConfigFile, findings: &mut Findings) -> Option<Vec<Test>>;

    fn layout(&self) -> Option<&dyn Layout> {
        None
    }
}

/// What was read from a hand-written file.
#[derive(Default)]
pub struct Reading {
    pub content: Content,
    pub findings: Findings,
    pub allows: Vec<FileAllow>,
    /// Whether it is a list that may run tests which its entries do not show.
    pub has_gaps: bool,
    /// The whole lines of each text inside the file that may be a YAML document of its own.
    pub embedded: Vec<Span>,
}

#[derive(Default)]
pub enum Content {
    /// At least one test.
    Config(Vec<Test>),
    List(ListFile),
    Waivers(Waivers),
    References(ReferenceFile),
    /// The file is recognisably one of the above, but cannot be read. A finding says why.
    Broken,
    /// The file is none that tcc knows.
    #[default]
    Other,
}

impl Reading {
    pub fn of(content: Content) -> Self {
        Self { content, ..Self::default() }
    }

    /// Returns the reading of a config or a list whose YAML does not load.
    pub(super) fn broken(problem: Problem) -> Self {
        Self { findings: Findings(vec![*problem.finding]), ..Self::of(Content::Broken) }
    }

    /// Adds the `allow`s among these comments of the file.
    pub(super) fn with_allows(
        mut self,
        comments: impl IntoIterator<Item = Span>,
        source: &Source,
    ) -> Self {
        let read = |comment| allow::read(comment, source, &mut self.findings);
        self.allows.extend(comments.into_iter().filter_map(read));
        self
    }
}

/// A YAML file that may hold tests.
pub struct ConfigFile<'a> {
    pub id: FileId,
    pub source: &'a Source,
    pub whole: Arc<WholeFile>,
    /// The lines of the document that is being read, if that stands inside the file.
    embedded: Option<Span>,
}

/// One of the tests of a file that may hold several.
pub struct Part {
    /// What tells it from the others.
    pub name: Text,
    /// Where to point at it as a whole.
    pub span: Span,
    /// All that the file says for this test, with the values' origins.
    pub root: Map,
}

impl<'a> ConfigFile<'a> {
    pub fn new(id: FileId, source: &'a Source, root: Map, comments: Vec<Span>) -> Self {
        let is_generated = FileStamp::find(&source.text)
            .is_some_and(|(stamp, _)| stamp.provenance(&source.path) != StampEvidence::Copy);
        let whole = Arc::new(WholeFile { root, comments, is_generated, ..WholeFile::default() });
        Self { id, source, whole, embedded: None }
    }

    /// This file, with what a reader has learnt about it as a whole.
    pub fn amended(&self, amend: impl FnOnce(&mut WholeFile)) -> Self {
        let mut whole = WholeFile::clone(&self.whole);
        amend(&mut whole);
        Self { whole: Arc::new(whole), ..*self }
    }

    /// This file, for reading the document that these lines of it make.
    pub fn within(&self, lines: Span) -> Self {
        Self { embedded: Some(lines), whole: self.whole.clone(), ..*self }
    }

    pub fn root(&self) -> &Map {
        &self.whole.root
    }

    pub fn stem(&self) -> Text {
        self.source.path.file_stem().unwrap_or_default().to_string_lossy().as_ref().into()
    }

    /// An empty test that stands for the whole file.
    pub fn only_test(&self, format: &'static Format) -> Test {
        let (root, file) = (self.root().clone(), self.whole.clone());
        let document = Document { root, file, ..Document::default() };
        Test::new(self.stem(), Span::top(self.id), format, TestOrigin::File(Arc::new(document)))
    }

    /// An empty test for a part of the file, named `STEM:PART`.
    pub fn test_of(&self, Part { name, span, root }: Part, format: &'static Format) -> Test {
        let full_name = format!("{}:{name}", self.stem());
        let (embedded, file) = (self.embedded, self.whole.clone());
        let document = Document { root, part: Some(name), embedded, file };
        Test::new(full_name.as_str().into(), span, format, TestOrigin::File(Arc::new(document)))
    }
}

/// The refusal of a file of so many tests, whose documents would have this size in all.
pub fn past_the_limits(tests: usize, size: usize, span: Span) -> Option<Finding> {
    let message = if tests > limits::TESTS_IN_FILE {
        format!("this file makes {tests} tests, past the limit of {}", limits::TESTS_IN_FILE)
    } else if size > limits::TESTS_IN_FILE_SIZE {
        let limit = limits::TESTS_IN_FILE_SIZE;
        format!("written out, this file's tests are past the limit of {limit} elements or bytes")
    } else {
        return None;
    };
    let mut finding = Finding::new(Level::Error, code::LIMIT_EXCEEDED, span, message);
    finding.help("split it into several files");
    Some(finding)
}

/// Fills an empty test from its own document.
pub fn filled(layout: &dyn Layout, mut test: Test) -> Test {
    let root = test.document().map(|document| document.root.clone()).unwrap_or_default();
    layout.read(&root, &mut test);
    if test.format.has_launcher {
        attach(layout, &mut test, root);
    }
    test
}

/// A file of a layout is one test.
impl<L: Layout> Reader for L {
    fn format(&self) -> &'static Format {
        Layout::format(self)
    }

    fn signature(&self) -> Signature {
        Layout::signature(self)
    }

    fn tests(&self, file: &ConfigFile, _: &mut Findings) -> Option<Vec<Test>> {
        (self.recognises(file.root()) && !self.is_foreign_place(&file.source.path))
            .then(|| vec![filled(self, file.only_test(Layout::format(self)))])
    }

    fn layout(&self) -> Option<&dyn Layout> {
        Some(self)
    }
}

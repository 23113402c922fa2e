//! Tells hand-written files apart by their content, and reads them into parts of a plan.

use std::borrow::Cow;

use super::reader::ConfigFile;
pub use super::recognition::Resemblance;
use super::recognition::Signature;
use super::{kubernetes, registry};
use crate::diagnostic::Findings;
use crate::lists::test_list::{self, Dialect};
use crate::lists::{kind, qa_list, test_db, waives};
use crate::plan::{FileAllow, ListFile, Test, Waivers};
use crate::text::{FileId, Source, Span};
use crate::yaml::Sketch;
use crate::{allow, yaml};

pub struct Reading {
    pub content: Content,
    pub findings: Findings,
    pub allows: Vec<FileAllow>,
    /// Whether it is a list that may run tests which its entries do not show.
    pub has_gaps: bool,
}

pub enum Content {
    /// At least one test.
    Config(Vec<Test>),
    List(ListFile),
    Waivers(Waivers),
    /// Recognisably one of the above, but beyond reading. A finding says why.
    Broken,
    /// Not a file that tcc knows.
    Other,
}

/// Whether a file of this name may be one that [`read`] knows.
pub fn is_candidate(name: &str) -> bool {
    [".yaml", ".yml", ".txt"].iter().any(|ending| name.ends_with(ending))
}

/// What a file's name and a glance at its text make it.
enum Kind {
    Lines(Dialect),
    /// It has a key of some format, so it is worth parsing.
    Yaml,
    Other,
}

impl Kind {
    fn of(file_name: &str, text: &str) -> Self {
        let dialect = (!is_yaml(file_name)).then(|| kind::of_text(file_name, text, false).ok());
        match dialect.flatten() {
            Some(dialect) => Self::Lines(dialect),
            None if file_name.ends_with(".txt") => Self::Other,
            None if signatures().any(|it| it.is_mentioned_in(text)) => Self::Yaml,
            None => Self::Other,
        }
    }
}

fn is_yaml(file_name: &str) -> bool {
    file_name.ends_with(".yaml") || file_name.ends_with(".yml")
}

fn file_name(source: &Source) -> Cow<'_, str> {
    source.path.file_name().unwrap_or_default().to_string_lossy()
}

const TEST_DB: Signature = Signature {
    noun: "a test-db file",
    keys: &["condition"],
    words: &["tests", "ranges", "wildcards", "terms"],
    in_broken_text: kind::resembles_a_test_db,
    needs: "give each block a `condition` map, and `tests` such as `dir/test_file.py::test_name`",
};

fn signatures() -> impl Iterator<Item = Signature> {
    registry::signatures().chain([TEST_DB])
}

/// Whether YAML that cannot be parsed was meant for one of the formats, and is no template.
fn is_ours_though_broken(sketch: Sketch) -> bool {
    signatures().any(|signature| (signature.in_broken_text)(sketch))
        && sketch.template_code().or_else(|| sketch.substitution()).is_none()
}

pub fn read(file: FileId, source: &Source) -> Reading {
    let mut reading = Reading::of(Content::Other);
    let text = source.text.as_str();
    match Kind::of(&file_name(source), text) {
        Kind::Lines(Dialect::Waivers) => {
            reading.content = Content::Waivers(waives::read(file, text));
            reading.read_allows(allow::comments_in_lines(file, text), source);
        }
        Kind::Lines(_) => {
            reading.content = Content::List(qa_list::read(file, text));
            reading.has_gaps = qa_list::computes_names(text);
            reading.read_allows(allow::comments_in_lines(file, text), source);
        }
        Kind::Yaml if kubernetes::is_manifest(text) => reading.manifest(file, source),
        Kind::Yaml if Sketch(text).substitution().is_none() => match yaml::read(file, text) {
            Ok(document) => reading.document(file, source, document),
            Err(problem) if is_ours_though_broken(Sketch(text)) => {
                reading.content = Content::Broken;
                reading.findings.0.push(*problem.finding);
            }
            Err(_) => {}
        },
        Kind::Yaml | Kind::Other => {}
    }
    reading
}

/// Reads a file that a project names as its waivers, whatever it looks like.
pub fn read_waivers(file: FileId, source: &Source) -> Reading {
    let mut reading = Reading::of(Content::Waivers(waives::read(file, &source.text)));
    reading.read_allows(allow::comments_in_lines(file, &source.text), source);
    Reading { findings: Findings::default(), ..reading }
}

/// Whether a file that cannot be read whole is one that tcc knows. `text` is its ASCII, perhaps cut short.
pub fn seems_ours(file_name: &str, text: &str) -> bool {
    match Kind::of(file_name, text) {
        Kind::Lines(_) => true,
        Kind::Yaml => is_ours_though_broken(Sketch(text)),
        Kind::Other => false,
    }
}

/// What a file that [`read`] has passed over is like, if anything.
pub fn resemblance(source: &Source) -> Option<Resemblance> {
    let (name, sketch) = (file_name(source), Sketch(&source.text));
    match is_yaml(&name) {
        true if kubernetes::is_manifest(sketch.0) => {
            like_a_template(sketch).or_else(|| Some(kubernetes::resemblance()))
        }
        true => like_a_template(sketch)
            .or_else(|| like_broken_yaml(sketch))
            .or_else(|| like_another_engines(sketch))
            .or_else(|| like_a_format(sketch)),
        false => like_a_list(sketch)
            .or_else(|| like_a_format(sketch).filter(|_| !name.ends_with(".txt"))),
    }
}

fn like_a_template(sketch: Sketch) -> Option<Resemblance> {
    let code = sketch.template_code().or_else(|| sketch.substitution())?;
    Some(Resemblance {
        range: sketch.range_of(code),
        description: "a template".into(),
        cure: "check the file that is made from it".into(),
    })
}

fn like_broken_yaml(sketch: Sketch) -> Option<Resemblance> {
    let finding = yaml::read(FileId::default(), sketch.0).err()?.finding;
    let problem = finding.message.trim_start_matches("invalid YAML: ");
    Some(Resemblance {
        range: finding.span().range(),
        description: format!("YAML that does not parse: {problem}"),
        cure: finding.help.unwrap_or_default(),
    })
}

fn like_another_engines(sketch: Sketch) -> Option<Resemblance> {
    let naming = sketch.lines().filter(|line| matches!(line.key, Some("engine" | "type")));
    let mut engines = naming.map(|line| line.value.trim_matches(['"', '\'']));
    let engine = engines.find(|name| ["sglang", "vllm"].contains(name))?;
    Some(Resemblance {
        range: sketch.range_of(engine),
        description: format!("a recipe for {engine}"),
        cure: "tcc reads only those for `trtllm`; leave it out, or give `--ignore-unknown`".into(),
    })
}

fn like_a_format(sketch: Sketch) -> Option<Resemblance> {
    signatures().find_map(|it| it.misspelt_in(sketch).or_else(|| it.declined_in(sketch)))
}

fn like_a_list(sketch: Sketch) -> Option<Resemblance> {
    let lines = || sketch.0.lines().map(test_list::body).filter(|line| !line.is_empty());
    lines().find(|line| kind::names_a_test(line))?;
    let stranger = lines().find(|line| test_list::parse(line, Dialect::Qa).is_err())?;
    Some(Resemblance {
        range: sketch.range_of(stranger),
        description: "a test list, but too many of its lines are something else".into(),
        cure: "put a `#` before what is no test's name".into(),
    })
}

impl Reading {
    pub fn of(content: Content) -> Self {
        Self { content, findings: Findings::default(), allows: Vec::new(), has_gaps: false }
    }

    fn read_allows(&mut self, comments: impl Iterator<Item = Span>, source: &Source) {
        self.allows.extend(comments.filter_map(|it| allow::read(it, source, &mut self.findings)));
    }

    fn manifest(&mut self, file: FileId, source: &Source) {
        let Some(manifest) = kubernetes::read(file, source) else { return };
        self.content = match manifest.tests {
            tests if tests.is_empty() => Content::Broken,
            tests => Content::Config(tests),
        };
        self.findings = manifest.findings;
        self.read_allows(manifest.comments.into_iter(), source);
    }

    fn document(&mut self, file: FileId, source: &Source, document: yaml::Document) {
        let Some(root) = document.root.as_map() else { return };
        let config = ConfigFile::new(file, source, root.clone(), document.comments);
        let mut findings = document.duplicates;
        self.content = match registry::readers().find_map(|it| it.tests(&config, &mut findings)) {
            Some(tests) if tests.is_empty() => Content::Broken,
            Some(tests) => Content::Config(tests),
            None => match test_db::read(file, source, root, false) {
                Some(list) => Content::List(list),
                None => return,
            },
        };
        self.findings = findings;
        self.read_allows(config.whole.comments.iter().copied(), source);
    }
}

//! Tells hand-written files apart by their content, and reads them into parts of a plan.

use std::borrow::Cow;
use std::path::Path;

use super::reader::{ConfigFile, Reader, filled};
pub use super::reader::{Content, Reading};
pub use super::recognition::Resemblance;
use super::recognition::Signature;
use super::{kubernetes, registry};
use crate::diagnostic::{Findings, code};
use crate::lists::test_list::{self, Dialect};
use crate::lists::{kind, qa_list, test_db, waives};
use crate::plan::{Format, ReferenceFile};
use crate::text::{FileId, Source, Span, has_extension};
use crate::value::Value;
use crate::yaml::Sketch;
use crate::{allow, yaml};

/// Whether a file of this name may be one that [`read`] knows.
pub fn is_candidate(name: &str) -> bool {
    has_extension(name, &["yaml", "yml", "txt"])
}

/// What a file's name and a glance at its text make it.
enum Glance {
    Lines(Dialect),
    /// It has a key of some format, so it is worth parsing.
    Yaml,
    Other,
}

impl Glance {
    fn of(file_name: &str, text: &str) -> Self {
        let dialect = (!is_yaml(file_name)).then(|| kind::of_text(file_name, text, false).ok());
        match dialect.flatten() {
            Some(dialect) => Self::Lines(dialect),
            None if has_extension(file_name, &["txt"]) => Self::Other,
            None if signatures().any(|it| it.is_mentioned_in(text)) => Self::Yaml,
            None => Self::Other,
        }
    }
}

pub(super) fn is_yaml(file_name: &str) -> bool {
    has_extension(file_name, &["yaml", "yml"])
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
    registry::readers().map(Reader::signature).chain([TEST_DB])
}

/// Whether YAML that cannot be parsed was meant for one of the formats, and is no template.
fn is_ours_though_broken(sketch: Sketch) -> bool {
    signatures().any(|signature| (signature.in_broken_text)(sketch))
        && sketch.template_code().or_else(|| sketch.substitution()).is_none()
}

pub fn read(file: FileId, source: &Source) -> Reading {
    let text = source.text.as_str();
    let of_lines =
        |content| Reading::of(content).with_allows(allow::comments_in_lines(file, text), source);
    match Glance::of(&file_name(source), text) {
        _ if is_among_references(&source.path) => read_references(file, source),
        Glance::Lines(Dialect::Waivers) => of_lines(Content::Waivers(waives::read(file, text))),
        Glance::Lines(_) => Reading {
            has_gaps: qa_list::computes_names(text),
            ..of_lines(Content::List(qa_list::read(file, text)))
        },
        Glance::Yaml => kubernetes::read(file, source)
            .or_else(|| read_document(file, source))
            .unwrap_or_default(),
        Glance::Other => Reading::default(),
    }
}

/// Reads a file that is one YAML document. Returns `None` if no format takes it.
fn read_document(file: FileId, source: &Source) -> Option<Reading> {
    let sketch = Some(Sketch(&source.text)).filter(|sketch| sketch.substitution().is_none())?;
    match yaml::read(file, &source.text) {
        Ok(document) => read_as(file, source, document, None),
        Err(problem) => is_ours_though_broken(sketch).then(|| Reading::broken(problem)),
    }
}

/// Reads a file that a test loads as a config, whatever it looks like. It is of `format` unless another
/// takes it.
pub fn read_config(file: FileId, source: &Source, format: Option<&'static Format>) -> Reading {
    let document = match yaml::read(file, &source.text) {
        Ok(document) => document,
        Err(problem) => return Reading::broken(problem),
    };
    let state = match &document.root {
        Value::Null => "is empty".into(),
        Value::Map(_) => "is of no kind that tcc knows".into(),
        other => format!("is {}, not a map", other.kind()),
    };
    read_as(file, source, document, format).unwrap_or_else(|| {
        let mut reading = Reading::of(Content::Broken);
        let message = format!("a test loads this config, but it {state}");
        let cure = "restore its content, or remove the test";
        reading.findings.error(code::UNREADABLE_FILE, Span::top(file), message).help(cure);
        reading
    })
}

fn read_as(
    file: FileId,
    source: &Source,
    document: yaml::LoadedYaml,
    otherwise: Option<&'static Format>,
) -> Option<Reading> {
    let root = document.root.as_map()?;
    let config = ConfigFile::new(file, source, root.clone(), document.comments);
    let mut findings = document.duplicates;
    let imposed = || otherwise.map(|it| vec![filled(registry::layout(it), config.only_test(it))]);
    let tests = registry::readers().find_map(|it| it.tests(&config, &mut findings));
    let content = match tests.or_else(imposed) {
        Some(tests) if tests.is_empty() => Content::Broken,
        Some(tests) => Content::Config(tests),
        None => Content::List(test_db::read(file, source, root, false)?),
    };
    let comments = config.whole.comments.iter().copied();
    Some(Reading { findings, ..Reading::of(content) }.with_allows(comments, source))
}

/// Nothing in its content tells such a file from any other map of lists.
fn is_among_references(path: &Path) -> bool {
    let folder = Path::new("accuracy").join(ReferenceFile::FOLDER);
    has_extension(path, &["yaml"]) && path.parent().is_some_and(|it| it.ends_with(folder))
}

pub fn read_references(file: FileId, source: &Source) -> Reading {
    let document = match yaml::read(file, &source.text) {
        Ok(document) => document,
        Err(problem) => return Reading::broken(problem),
    };
    let models = document.root.as_map().cloned().unwrap_or_default();
    let has_rows = !source.path.ends_with(ReferenceFile::ACCEPTANCE_LENGTHS);
    let content = Content::References(ReferenceFile { models, has_rows, is_checked: true });
    Reading { findings: document.duplicates, ..Reading::of(content) }
        .with_allows(document.comments, source)
}

/// Reads a file that a project names as its waivers, whatever it looks like.
pub fn read_waivers(file: FileId, source: &Source) -> Reading {
    let reading = Reading::of(Content::Waivers(waives::read(file, &source.text)))
        .with_allows(allow::comments_in_lines(file, &source.text), source);
    Reading { findings: Findings::default(), ..reading }
}

/// Whether a file that cannot be read whole is one that tcc knows. `text` is its ASCII, perhaps cut short.
pub fn seems_ours(file_name: &str, text: &str) -> bool {
    match Glance::of(file_name, text) {
        Glance::Lines(_) => true,
        Glance::Yaml => is_ours_though_broken(Sketch(text)),
        Glance::Other => false,
    }
}

/// What a file that [`read`] has passed over is like, if anything.
pub fn resemblance(source: &Source) -> Option<Resemblance> {
    let (name, sketch) = (file_name(source), Sketch(&source.text));
    match is_yaml(&name) {
        true => like_a_template(sketch)
            .or_else(|| kubernetes::resemblance(sketch))
            .or_else(|| like_broken_yaml(sketch))
            .or_else(|| like_another_engines(sketch))
            .or_else(|| like_a_format(sketch)),
        false => like_a_list(sketch)
            .or_else(|| like_a_format(sketch).filter(|_| !has_extension(&*name, &["txt"]))),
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

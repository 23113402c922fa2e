//! Options files that stand as `|` texts in the ConfigMaps of a Kubernetes manifest.
//!
//! Such a text is YAML just as it stands in the file, only indented. So it is read and edited
//! there, and no position needs translating.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::options_file::{self, FORMAT};
use super::pairs;
use super::reader::{ConfigFile, Part};
use super::recognition::Resemblance;
use crate::diagnostic::Findings;
use crate::plan::{Format, Test};
use crate::text::{FileId, Source, Span};
use crate::value::{Map, Node, Value};
use crate::yaml;
use crate::yaml::Sketch;

static CONFIG_MAP: Format = Format { name: "config-map", ..FORMAT };

/// What a manifest holds for us. Without tests, `findings` say why.
#[derive(Default)]
pub struct Manifest {
    pub tests: Vec<Test>,
    pub findings: Findings,
    pub comments: Vec<Span>,
}

/// One `|` text of a ConfigMap.
struct Block {
    /// `CONFIGMAP/KEY`.
    name: String,
    key: Span,
    /// Whole lines.
    content: Range<usize>,
}

/// Whether a text has a ConfigMap, whether or not it parses.
pub fn is_manifest(text: &str) -> bool {
    text.contains("ConfigMap")
        && Sketch(text)
            .lines()
            .any(|line| line.key == Some("kind") && line.value.contains("ConfigMap"))
        && Sketch(text).has_at_top("kind")
}

/// `None` if no text in it is a worker's options.
pub fn read(file: FileId, source: &Source) -> Option<Manifest> {
    let text = source.text.as_str();
    let stream = match yaml::read_stream(file, text) {
        Ok(stream) => stream,
        Err(problem) => {
            let findings = Findings(vec![*problem.finding]);
            return is_meant(text).then(|| Manifest { findings, ..Manifest::default() });
        }
    };
    let mut manifest = Manifest { comments: stream.comments, ..Manifest::default() };
    let config = ConfigFile::new(file, source, Map::default(), Vec::new());
    for block in blocks(&stream.roots, text) {
        manifest.add(&config, block);
    }
    manifest.comments.sort_unstable();
    manifest.comments.dedup();
    pair_up(&mut manifest.tests);
    (!manifest.tests.is_empty() || !manifest.findings.is_empty()).then_some(manifest)
}

/// Why a manifest was passed over.
pub fn resemblance() -> Resemblance {
    Resemblance {
        range: 0..0,
        description: "a ConfigMap, but none of its `|` texts is a worker's options".into(),
        cure: "put TensorRT-LLM's options in `data`, under a key such as `engine.yaml: |`".into(),
    }
}

/// Whether a manifest that does not parse has a worker's options, and is no template.
fn is_meant(text: &str) -> bool {
    let is_sign = |line: &str| {
        let key = line.trim_start().split_once(':').map(|(key, _)| key);
        key.is_some_and(|key| options_file::SIGNATURE.keys.contains(&key))
    };
    text.lines().any(is_sign) && Sketch(text).template_code().is_none()
}

impl Manifest {
    fn add(&mut self, config: &ConfigFile, Block { name, key, content }: Block) {
        let text = config.source.text.as_str();
        let sketch = Sketch(&text[content.clone()]);
        if !options_file::SIGNATURE.is_mentioned_in(sketch.0) || sketch.substitution().is_some() {
            return;
        }
        match yaml::read_within(config.id, text, content) {
            Ok(document) => {
                let root = document.root.as_map().filter(|root| options_file::recognises(root));
                let Some(root) = root.cloned() else { return };
                let part = Part { name: name.as_str().into(), span: key, root };
                self.tests.push(options_file::filled(config.test_of(part, &CONFIG_MAP), &name));
                self.findings.append(document.duplicates);
                self.comments.extend(document.comments);
            }
            // A script may well have options in it.
            Err(_) if !name.ends_with(".yaml") && !name.ends_with(".yml") => {}
            Err(problem) if options_file::is_meant(sketch) => {
                self.findings.0.push(*problem.finding);
            }
            Err(_) => {}
        }
    }
}

fn pair_up(tests: &mut [Test]) {
    let names: Vec<String> = tests.iter().flat_map(Test::part).map(|it| it.to_string()).collect();
    let positions: FxHashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let other_of = |at: usize| {
        pairs::names_of_peer(&names[at]).iter().find_map(|it| positions.get(it.as_str()).copied())
    };
    for (at, name) in names.iter().enumerate() {
        let peer = |other: usize| pairs::peer(name, &tests[other], other_of(other) == Some(at));
        if let Some(peer) = other_of(at).and_then(peer) {
            pairs::join(&mut tests[at], peer);
        }
    }
}

fn blocks(roots: &[Value], text: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let roots = roots.iter().filter_map(Value::as_map);
    // `kubectl get` gives several objects as the `items` of one.
    let items = roots.clone().filter_map(|root| root.get("items")).flat_map(Node::one_or_many);
    for object in roots.chain(items.filter_map(|item| item.value.as_map())) {
        let text_at = |path| object.at(path).and_then(|node| node.value.as_str());
        if text_at("kind") == Some("ConfigMap") {
            let owner = text_at("metadata.name").unwrap_or("ConfigMap");
            blocks.extend(object.section("data").iter().filter_map(|(name, node)| {
                let key = node.origin.key;
                Some(Block { name: format!("{owner}/{name}"), key, content: content(text, key)? })
            }));
        }
    }
    blocks
}

/// The lines of the `|` text under a key, without a `---` that opens them.
fn content(text: &str, key: Span) -> Option<Range<usize>> {
    let after_colon = text[key.end()..].trim_start().strip_prefix(": ")?;
    let mut marks = after_colon.split_whitespace();
    marks.find(|mark| !mark.starts_with(['&', '!'])).filter(|mark| mark.starts_with('|'))?;
    let mut lines = text[key.end()..].split_inclusive('\n');
    let header = lines.next()?;
    let column = key.start() - text[..key.start()].rfind('\n').map_or(0, |newline| newline + 1);
    let is_inside = |line: &&str| {
        line.trim().is_empty() || line.len() - line.trim_start_matches(' ').len() > column
    };
    let (mut start, mut is_begun) = (key.end() + header.len(), false);
    let mut end = start;
    for line in lines.take_while(is_inside) {
        end += line.len();
        match line.trim() {
            "---" if !is_begun => (start, is_begun) = (end, true),
            code => is_begun |= !code.is_empty() && !code.starts_with('#'),
        }
    }
    Some(start..end)
}

/// The ConfigMap's text that holds `offset`, in its place, with blanks for all before it.
pub fn isolated(text: &str, offset: usize) -> Option<String> {
    let stream = is_manifest(text).then(|| yaml::read_stream(FileId::default(), text))?.ok()?;
    let mut contents = blocks(&stream.roots, text).into_iter().map(|block| block.content);
    let content =
        contents.find(|it| it.contains(&offset) || [it.end, offset] == [text.len(); 2])?;
    let blank = |byte| if matches!(byte, b'\r' | b'\n') { char::from(byte) } else { ' ' };
    Some(text[..content.start].bytes().map(blank).collect::<String>() + &text[content])
}

//! Options files that stand as `|` texts in the ConfigMaps of a Kubernetes manifest.
//!
//! Such a text is YAML just as it stands in the file, only indented. So it is read and edited
//! there, and no position needs translating.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::hand_written::is_yaml;
use super::options_file::{self, FORMAT};
use super::reader::{ConfigFile, Content, Part, Reading, filled};
use super::recognition::Resemblance;
use super::{engine_version, pairs};
use crate::diagnostic::Findings;
use crate::engine::Releases;
use crate::plan::{Format, Role, Test};
use crate::text::{FileId, LineLayout, Source, Span};
use crate::value::{Map, Node, Value};
use crate::yaml;
use crate::yaml::Sketch;

static CONFIG_MAP: Format = Format { name: "config-map", ..FORMAT };

/// One `|` text of a ConfigMap.
struct DataText {
    /// The text's name, as `CONFIGMAP/KEY`.
    name: String,
    key: Span,
    /// The text's whole lines.
    content: Span,
}

/// Whether a text has a ConfigMap, whether or not it parses.
fn is_manifest(sketch: Sketch) -> bool {
    sketch.0.contains("ConfigMap")
        && sketch.lines().any(|line| line.key == Some("kind") && line.value.contains("ConfigMap"))
        && sketch.has_at_top("kind")
}

/// Reads each text of a manifest that is a worker's options. Returns `None` for any other file.
pub fn read(file: FileId, source: &Source) -> Option<Reading> {
    let text = Some(source.text.as_str()).filter(|text| is_manifest(Sketch(text)))?;
    let stream = match yaml::read_stream(file, text) {
        Ok(stream) => stream,
        Err(problem) if is_meant(text) => return Some(Reading::broken(problem)),
        Err(_) => return Some(Reading::default()),
    };
    let config = ConfigFile::new(file, source, Map::default(), Vec::new());
    let images = Sketch(text).lines().filter(|line| line.key == Some("image"));
    let engines = images.filter_map(|line| engine_version::of_image(line.value));
    let releases = engines.reduce(Releases::joined);
    let config = config.amended(|whole| whole.releases = releases);
    let (mut tests, mut embedded) = (Vec::new(), Vec::new());
    let (mut findings, mut comments) = (Findings::default(), stream.comments);
    for DataText { name, key, content } in data_texts(&stream.roots, text) {
        embedded.push(content);
        let sketch = Sketch(&text[content.range()]);
        if !options_file::SIGNATURE.is_mentioned_in(sketch.0) || sketch.substitution().is_some() {
            continue;
        }
        match yaml::read_within(file, text, content.range()) {
            Ok(document) => {
                let root = document.root.as_map().filter(|root| options_file::recognises(root));
                let Some(root) = root.cloned() else { continue };
                let part = Part { name: name.as_str().into(), span: key, root };
                let test = config.within(content).test_of(part, &CONFIG_MAP);
                tests.push(filled(&options_file::OptionsFile, test));
                findings.append(document.duplicates);
                comments.extend(document.comments);
            }
            // A script may well have options in it.
            Err(_) if !is_yaml(&name) => {}
            Err(problem) if options_file::is_meant(sketch) => findings.0.push(*problem.finding),
            Err(_) => {}
        }
    }
    comments.sort_unstable();
    comments.dedup();
    pair_up(&mut tests);
    let content = match (tests.len(), findings.len()) {
        (0, 0) => return Some(Reading { embedded, ..Reading::default() }),
        (0, _) => Content::Broken,
        _ => Content::Config(tests),
    };
    Some(Reading { findings, embedded, ..Reading::of(content) }.with_allows(comments, source))
}

/// Says why a text was passed over, if it is a manifest.
pub fn resemblance(sketch: Sketch) -> Option<Resemblance> {
    is_manifest(sketch).then(|| Resemblance {
        range: 0..0,
        description: "a ConfigMap, but none of its `|` texts is a worker's options".into(),
        cure: "put TensorRT-LLM's options in `data`, under a key such as `engine.yaml: |`".into(),
    })
}

/// Whether a manifest that does not parse has a worker's options, and is no template.
fn is_meant(text: &str) -> bool {
    let is_sign = |line: &str| {
        let key = line.trim_start().split_once(':').map(|(key, _)| key);
        key.is_some_and(|key| options_file::SIGNATURE.keys.contains(&key))
    };
    text.lines().any(is_sign) && Sketch(text).template_code().is_none()
}

fn pair_up(tests: &mut [Test]) {
    let names: Vec<String> = tests.iter().flat_map(Test::part).map(|it| it.to_string()).collect();
    let positions: FxHashMap<&str, usize> = names.iter().map(String::as_str).zip(0..).collect();
    let only =
        |role| names.iter().positions(|it| pairs::role_in(it) == Some(role)).exactly_one().ok();
    // With one text for each role, the rest of their names does not matter.
    let only_pair = only(Role::Context).zip(only(Role::Generation));
    let other_of = |at: usize| match only_pair {
        Some((context, generation)) => Some(if at == context { generation } else { context }),
        None => {
            let peers = pairs::names_of_peer(&names[at]);
            peers.iter().find_map(|it| positions.get(it.as_str()).copied())
        }
    };
    for (at, name) in names.iter().enumerate() {
        let peer = |other: usize| pairs::peer(name, &tests[other], other_of(other) == Some(at));
        if let Some(peer) = other_of(at).and_then(peer) {
            pairs::join(&mut tests[at], peer);
        }
    }
}

fn data_texts(roots: &[Value], text: &str) -> Vec<DataText> {
    let mut texts = Vec::new();
    let roots = roots.iter().filter_map(Value::as_map);
    // `kubectl get` gives several objects as the `items` of one.
    let items = roots.clone().filter_map(|root| root.get("items")).flat_map(Node::one_or_many);
    for object in roots.chain(items.filter_map(|item| item.value.as_map())) {
        let text_at = |path| object.at(path).and_then(|node| node.value.as_str());
        if text_at("kind") == Some("ConfigMap") {
            let owner = text_at("metadata.name").unwrap_or("ConfigMap");
            texts.extend(object.section("data").iter().filter_map(|(name, node)| {
                let (name, key) = (format!("{owner}/{name}"), node.origin.key);
                Some(DataText { name, key, content: content(text, key)? })
            }));
        }
    }
    texts
}

/// The lines of the `|` text under a key, without a `---` that opens them.
fn content(text: &str, key: Span) -> Option<Span> {
    let after_colon = text[key.end()..].trim_start().strip_prefix(": ")?;
    let mut words = after_colon.split_whitespace();
    words.find(|word| !word.starts_with(['&', '!'])).filter(|word| word.starts_with('|'))?;
    let column = text.column(key.start());
    let is_inside = |line: &&str| {
        line.trim().is_empty() || line.len() - line.trim_start_matches(' ').len() > column
    };
    let (mut start, mut is_begun) = (text.next_line(key.end()), false);
    let mut end = start;
    for line in text[start..].split_inclusive('\n').take_while(is_inside) {
        end += line.len();
        match line.trim() {
            "---" if !is_begun => (start, is_begun) = (end, true),
            code => is_begun |= !code.is_empty() && !code.starts_with('#'),
        }
    }
    Some(Span::new(key.file, start..end))
}

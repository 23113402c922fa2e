//! YAML is judged as PyYAML judges it.

use proptest::prelude::*;

use crate::support::{Folder, samples};

const CONFIG: &str = "\
# Two workers.
model: Acme/Foo-7B
context_servers:
  num_instances: 1
  cache_transceiver_config: {backend: NIXL}
generation_servers:
  num_instances: 1
  cache_transceiver_config: {backend: NIXL}
";

/// More options of the last worker, in each of the usual styles.
const OPTIONS: &str = r#"  dtype: "auto"  # the default
  kv_cache_config: &cache
    free_gpu_memory_fraction: 0.8
  cuda_graph_config: {batch_sizes: [1, 2, 4], enable_padding: true}
  urls:
  - localhost:8002
  - 'localhost:8003'
  model_kwargs:
    <<: *cache
    since: 2026-02-28
    prompt: |
      Say hello!, and stop.
    stop: [
      one,
      two,
    ]
"#;

/// Checks that tcc finds a syntax error in just those texts that PyYAML refuses, and returns how
/// many they are.
fn agreed_refusals(texts: &[String]) -> usize {
    let (folder, path) = (Folder::new(), |position| format!("{position}.yaml"));
    for (position, text) in texts.iter().enumerate() {
        folder.write(&path(position), text);
    }
    let (loaded, report) = (folder.load_yaml("."), folder.tcc("check . --format json").json());
    let findings = report["findings"].as_array().unwrap();
    let errors: Vec<_> = findings.iter().filter(|it| it["rule"] == "syntax_error").collect();
    for (position, text) in texts.iter().enumerate() {
        let ours = errors.iter().find(|it| it["file"] == path(position));
        let theirs = loaded[path(position)].get("<error>");
        assert_eq!(ours.is_some(), theirs.is_some(), "{text}\ntcc: {ours:?}\nPyYAML: {theirs:?}");
    }
    errors.len()
}

fn with_options(options: &[&str]) -> Vec<String> {
    let endings = |text: String| [text.replace('\n', "\r\n") + "\r\n", format!("\u{feff}{text}")];
    options.iter().flat_map(|it| endings(format!("{CONFIG}  {it}"))).collect()
}

#[test]
fn what_pyyaml_loads_is_no_syntax_error() {
    let texts = with_options(&[
        "cuda_graph_config:\n    batch_sizes: [1, 2,\n    4, 8]",
        "urls: [\n  a:1,\n]",
        "dtype: \"auto\"# the default",
        "dtype: \"a\n  b\"",
        "cuda_graph_config: {batch_sizes:[1,2], enable_padding:, é:{}}",
        "a: [\"!b, c\", d!, e] # [!f, g]",
        "a: b?c:[d]",
        "a: \"\t\" #\tb",
        "a: |\n    no final break",
        "a: {=: 1}",
        "a: [2024-02-29, 2026-13-1, ! 1, !!bool yEs, !!timestamp 2026-01-01]",
        "a: &a {b: 1}\n  c: {!!merge <<: *a}",
        "a: !<tag:yaml.org,2002:str> 1",
        "a: 1\n...",
    ]);
    assert_eq!(agreed_refusals(&texts), 0);
}

#[test]
fn what_pyyaml_refuses_is_a_syntax_error() {
    let texts = with_options(&[
        "a: &a 1\n  b: &a 2",
        "a: &a.b 1",
        "a: *b",
        "urls: [:8002]",
        "urls: [http://a/b?c]",
        "a: [!!str, b]",
        "a: !!python/tuple [1]",
        "a: {[1]: 2}",
        "a: =",
        "a: <<",
        "a: 2026-02-29",
        "a: 2026-01-01 24:00:00",
        "a:\t1",
        "a: 1\t# b",
        "a: |# b\n    c",
        "a: \u{1b}[0m",
        "a: \"b\\",
        "a: 1\n---",
        "a: 1\n%YAML 1.1",
        ": 1",
    ]);
    assert_eq!(agreed_refusals(&texts), texts.len());
}

#[test]
fn a_mistyped_config_gets_the_verdict_of_pyyaml() {
    const TYPED: [&str; 30] = [
        "", " ", "  ", "\t", "\n", "\n  ", "\n    ", ":", ": ", ",", "-", "- ", "?", "#", "'",
        "\"", "\\", "[", "]", "}", "&cache ", "*", "!", "|", ">", "=", "@", "%", "9", "é",
    ];
    let slip = (0..OPTIONS.len() - 4, 0..3_usize, prop::sample::select(&TYPED[..]));
    let mistyped = prop::collection::vec(slip, 1..3).prop_map(|slips| {
        let mut options: Vec<char> = OPTIONS.chars().collect();
        for (at, deleted, typed) in slips {
            options.splice(at..at + deleted, typed.chars());
        }
        CONFIG.chars().chain(options).collect()
    });
    let refusals = agreed_refusals(&samples(mistyped, 1000));
    assert!((300..700).contains(&refusals), "{refusals}");
}

#[test]
fn a_syntax_error_names_its_place_and_its_cure() {
    for (options, place, cure) in [
        ("é: &a 1\n  è: &a 2", "10:6", "give this one another name"),
        ("é: {a:[], b:[], c: *d}", "9:22", "write `&d` before the value"),
        ("é: [a, !b, c]", "9:10", "put it in quotes"),
        ("urls: [:8002]", "9:10", "put it in quotes"),
        ("a: !!python/tuple\n  - 1", "9:6", "the tag `!!python/tuple`"),
        ("a:1\n  b: 2", "9:3", "a blank after the colon"),
        ("a: \"b\n  c: 1", "9:6", "close this quote"),
        ("a: \"C:\\dir\"", "9:9", "use single quotes"),
        ("a: [1\n  b: 2", "10:4", "this is still open"),
        ("a: 1\n\tb: 2", "10:1", "indented with a tab"),
        ("a: 1\n\u{feff}b: 2", "10:1", "byte-order mark"),
    ] {
        for text in with_options(&[options]) {
            let run = Folder::new().write("a.yaml", text).tcc("check a.yaml");
            run.exits(1).says(&format!("--> a.yaml:{place}\n")).says(cure);
        }
    }
}

#[test]
fn pyyaml_judges_only_the_options_in_a_manifest() {
    let manifest = "kind: ConfigMap\nmetadata:\n  name: &a x\t# y\n  labels: &a {b: =, c: !d [e]}\n\
                    data:\n  engine.yaml: |\n    kv_cache_config: &a {}\n    \
                    max_num_tokens: 64";
    let folder = Folder::new();
    folder
        .write("a.yaml", manifest)
        .tcc("check a.yaml")
        .succeeds()
        .says("checked 1 file: no findings");
    folder.edit("a.yaml", "64", "&a 64").tcc("check a.yaml").exits(1).says("a.yaml:8:21");
}

#[test]
fn a_fix_keeps_a_comment_apart_that_touched_a_quote() {
    let folder = Folder::new();
    folder.write("a.yaml", format!("{CONFIG}  max_batch_size: \"8\"# small\n"));
    folder.tcc("check a.yaml --fix").succeeds();
    assert_eq!(folder.read("a.yaml"), format!("{CONFIG}  max_batch_size: 8 # small\n"));
}

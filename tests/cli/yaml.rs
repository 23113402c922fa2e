//! tcc and PyYAML agree, in both directions.

use proptest::prelude::*;
use serde_json::json;

use crate::support::{Folder, literal, samples};

const LOOKALIKES: &str = "no|No|ON|y|~|null|Null|None|True|tRue|2:00:00|02:00:00|1:60|-1:30.5|010|08|0o7|0x1F|0b1_0|1_000|1e-7|1.0e-7|1.0e7|\
    1.|.5|-.5|+1|-0|.inf|-.INF|.nan|2026-12-25|2026-1-2|2026-1-2 3:04:05 +1|1.2.3|9223372036854775807|9223372036854775808";

/// Strings that some reader might take for something else, and arbitrary ones.
pub fn tricky_strings() -> Vec<String> {
    let hostile = [
        "", " a ", "a: b", "a #b", "- a", "'", "\"", "\\", "a\nb\n", "\r", "\t", "\0", "\u{85}",
        "\u{2028}", "\u{feff}", "\u{ffff}", "=", "<<", "${x}", "<script>", "*a", "&a", "[a]",
        "{a}", "%", "---", "?",
    ];
    let mut strings: Vec<String> = LOOKALIKES.split('|').chain(hostile).map(Into::into).collect();
    strings.push("k".repeat(2000));
    strings.extend(samples(
        prop_oneof![any::<String>(), "(?s).{0,6}", "[ -~]{0,6}", "[0-9:._eE+x-]{1,6}"],
        600,
    ));
    strings
}

pub fn floats() -> impl Strategy<Value = f64> {
    use proptest::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    prop_oneof![
        POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO,
        (-30..30).prop_map(|power| 10_f64.powi(power)),
        Just(1e-7)
    ]
}

#[test]
fn pyyaml_reads_back_every_string_and_float() {
    let (strings, floats) = (tricky_strings(), samples(floats(), 500));
    let keyed: std::collections::BTreeMap<_, _> = strings.iter().map(|text| (text, text)).collect();
    let entries: Vec<_> = keyed.keys().map(|text| format!("{0} = {0}", literal(text))).collect();
    let items: Vec<_> = strings.iter().map(|text| literal(text)).collect();
    let folder = Folder::with_spec(&format!(
        "test t {{ use base, server.model_kwargs = {{ map = {{ {} }}, list = [{}], floats = {floats:?}, nested = [[1], [[], {{}}], {{ a = [{{ b = null }}] }}] }} }}",
        entries.join("\n"),
        items.join(", "),
    ));
    folder.tcc("build specs --quiet").succeeds();
    let loaded =
        &folder.load_yaml("generated")["test_configs/disagg_config_t.yaml"]["model_kwargs"];
    assert_eq!(
        loaded,
        &json!({ "map": keyed, "list": strings, "floats": floats, "nested": [[1], [[], {}], { "a": [{ "b": null }] }] })
    );
}

#[test]
fn findings_on_a_very_long_line_name_their_true_columns() {
    let head = format!(r#"{{"context_servers": {{}}, "hostname": "{}", "#, "é".repeat(20_000));
    let middle = format!(r#""port": 1, "model": "{}", "#, "x".repeat(20_000));
    let first = head.chars().count() + 1;
    let run =
        Folder::new().write("a.yaml", format!(r#"{head}{middle}"port": 2}}"#)).tcc("check a.yaml");
    run.says(&format!("--> a.yaml:1:{}\n", first + middle.len()))
        .says(&format!("::: a.yaml:1:{first}\n"))
        .says(r#"xxx", "port": 2}"#);
}

//! Edits of random documents in random styles, by `--fix` and by a build, with PyYAML as the judge.

use proptest::prelude::*;
use serde_json::{Value as Json, json};

use crate::support::{Folder, literal, samples};

const DOCUMENTS: usize = 300;
const STRINGS: [&str; 10] = ["a", "no", "1.5", "it's", "a: b", "x #y", "é", "", "a,b", "l1\nl2"];

/// Makes up data, and writes it in one of the many ways that people do.
struct Author {
    dice: std::iter::Cycle<std::vec::IntoIter<usize>>,
    step: usize,
    comments: usize,
    /// What has an anchor, which is named by its position; `None` if it is to get no aliases.
    anchors: Option<Vec<Json>>,
}

fn authors() -> impl Iterator<Item = Author> {
    samples(prop::collection::vec(0..5040_usize, 211), DOCUMENTS).into_iter().map(|dice| Author {
        step: 1 + dice[0] % 4,
        dice: dice.into_iter().cycle(),
        comments: 0,
        anchors: None,
    })
}

fn members(value: &Json) -> Vec<(Option<&String>, &Json)> {
    let entries = value.as_object().into_iter().flatten().map(|(key, value)| (Some(key), value));
    entries.chain(value.as_array().into_iter().flatten().map(|item| (None, item))).collect()
}

impl Author {
    fn below(&mut self, limit: usize) -> usize {
        self.dice.next().unwrap() % limit
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn data(&mut self, depth: usize) -> Json {
        let length = self.below(5);
        match self.below(if depth == 0 { 4 } else { 9 }) {
            0 => json!([null, true, 0.5])[length % 3].clone(),
            1 => json!(STRINGS[self.below(STRINGS.len())]),
            2 | 3 => json!(length),
            4 | 5 => (0..length).map(|_| self.data(depth - 1)).collect(),
            6 => json!({ "k0": 1, "k1": [2] }),
            _ => (0..length).map(|at| (format!("k{at}"), self.data(depth - 1))).collect(),
        }
    }

    fn changed(&mut self, value: &Json) -> Json {
        if members(value).is_empty() || self.one_in(8) {
            return if self.one_in(2) { self.data(2) } else { value.clone() };
        }
        let mut new = Vec::new();
        for (key, value) in members(value).into_iter().map(Some).chain([None]).map(Option::unzip) {
            if self.one_in(5) {
                new.push((format!("new{}", new.len()), self.data(1)));
            }
            if let Some(value) = value.filter(|_| !self.one_in(4)) {
                new.push((key.flatten().cloned().unwrap_or_default(), self.changed(value)));
            }
        }
        match value.is_array() {
            true => new.into_iter().map(|(_, item)| item).collect(),
            false => new.into_iter().collect(),
        }
    }

    fn line_end(&mut self) -> String {
        let (kind, number) = (self.below(9), self.comments);
        self.comments += usize::from(kind < 2);
        match kind {
            0 => format!("  # note {number}, [a]: b\n"),
            1 => format!("\n # note {number}, é\n"),
            2 => "\n\n".into(),
            _ => "\n".into(),
        }
    }

    fn alias(&mut self, value: &Json) -> Option<String> {
        let known = self.anchors.iter().flatten().position(|known| known == value);
        known.filter(|_| self.one_in(2)).map(|number| format!("*a{number} "))
    }

    /// Perhaps gives `write` an anchor, which gets its number once those inside have theirs.
    fn anchored(&mut self, value: &Json, write: impl FnOnce(&mut Self, &str) -> String) -> String {
        let is_anchored = self.one_in(4) && self.anchors.is_some();
        let text = write(self, if is_anchored { "&@ " } else { "" });
        let Some(anchors) = self.anchors.as_mut().filter(|_| is_anchored) else { return text };
        anchors.push(value.clone());
        text.replacen('@', &format!("a{}", anchors.len() - 1), 1)
    }

    fn flow(&mut self, value: &Json, column: usize) -> String {
        if let Some(alias) = self.alias(value) {
            return alias;
        }
        self.anchored(value, |author, anchor| anchor.to_owned() + &author.bare_flow(value, column))
    }

    fn bare_flow(&mut self, value: &Json, column: usize) -> String {
        let (opener, closer) = match (value, self.below(3)) {
            (Json::Array(_), _) => ("[", "]"),
            (Json::Object(_), _) => ("{", "}"),
            (Json::String(text), 0) if !text.contains('\n') => {
                return format!("'{}'", text.replace('\'', "''"));
            }
            (Json::String(text), 1) if text.len() > 2 && text.chars().all(char::is_alphabetic) => {
                return text.clone();
            }
            _ => return value.to_string(),
        };
        let layout = self.below(5);
        let gap = |author: &mut Self| match layout {
            0 | 1 if layout == 0 || author.one_in(2) => author.line_end() + &" ".repeat(column + 1),
            2 => String::new(),
            _ => " ".into(),
        };
        let (mut text, members) = (opener.to_owned(), members(value));
        for (position, (key, inner)) in members.iter().enumerate() {
            text += &gap(self);
            text.extend(key.map(|key| format!("{key}: ")));
            text += &self.flow(inner, column);
            text += if position + 1 < members.len() || self.one_in(4) { "," } else { "" };
        }
        text + &gap(self) + closer
    }

    /// All that follows a colon or a dash at `column`.
    fn value(&mut self, value: &Json, column: usize, is_item: bool) -> String {
        match value {
            Json::Null if self.one_in(2) => self.line_end(),
            Json::String(text) if text.contains('\n') => {
                format!(" |-\n{text}").replace('\n', &format!("\n{}", " ".repeat(column + 2)))
                    + "\n"
            }
            _ if members(value).is_empty() || self.one_in(3) => {
                format!(" {}{}", self.flow(value, column), self.line_end())
            }
            _ if is_item && self.one_in(2) => self.block(value, column + 2)[column + 1..].into(),
            _ => self.anchored(value, |author, anchor| {
                let is_level = value.is_array() && !is_item && author.one_in(2);
                let inner = if is_level { column } else { column + author.step };
                format!(" {anchor}").trim_end().to_owned()
                    + &author.line_end()
                    + &author.block(value, inner)
            }),
        }
    }

    fn block(&mut self, value: &Json, column: usize) -> String {
        let (indent, mut members) = (" ".repeat(column), members(value));
        let is_part = |known: &Json| {
            let has = |key: &String| value.get(key).is_some();
            known.as_object().is_some_and(|map| value.is_object() && map.keys().all(has))
        };
        let mut text = String::new();
        if let Some((number, base)) =
            self.anchors.iter().flatten().enumerate().find(|(_, known)| is_part(known))
        {
            text = format!("{indent}<<: *a{number}\n");
            members.retain(|(key, inner)| base.get(key.unwrap()) != Some(inner));
        }
        for (key, inner) in members {
            let lead = key.map_or("-".into(), |key| format!("{key}:"));
            text += &format!("{indent}{lead}{}", self.value(inner, column, key.is_none()));
        }
        text
    }

    /// With either line ending, and perhaps without the last.
    fn save(&mut self, text: &str) -> String {
        let text = if self.one_in(3) { text.trim_end() } else { text };
        text.replace('\n', if self.one_in(3) { "\r\n" } else { "\n" })
    }
}

/// A file before an edit, and what must hold after it.
struct Trial {
    before: String,
    comments: usize,
    /// Runs of lines that the edit has no business with.
    untouched: Vec<String>,
    wanted: Json,
}

impl Trial {
    #[track_caller]
    fn judge(&self, after: &str, loaded: &Json) {
        let Self { before, wanted, .. } = self;
        let story = format!("before:\n{before}\nafter:\n{after}\nwanted: {wanted}");
        assert!(loaded == wanted, "{story}\nloaded: {loaded}");
        for number in 0..self.comments {
            assert_eq!(after.matches(&format!("# note {number},")).count(), 1, "{story}");
        }
        let returns = if before.contains('\r') { after.matches('\n').count() } else { 0 };
        assert_eq!(after.matches("\r\n").count(), returns, "{story}");
        // Where a last line without an ending goes, an empty one may become the last.
        let may_differ = before.replace('\r', "").contains("\n\n") && after.ends_with('\n');
        assert!(after.ends_with('\n') == before.ends_with('\n') || may_differ, "{story}");
        let lines = after.replace('\r', "") + "\n";
        assert!(self.untouched.iter().all(|run| lines.contains(run)), "{story}");
    }
}

fn fixable_file(mut author: Author) -> Trial {
    let sizes: Vec<usize> = (0..author.below(7)).map(|_| 1 + author.below(16)).chain([2]).collect();
    let fitting: std::collections::BTreeSet<_> = sizes.iter().filter(|&&size| size <= 8).collect();
    let mut old = vec![
        ("max_batch_size", json!(8)),
        ("moe_backend", json!("cutlass")),
        ("autotuner_enabled", json!(false)),
    ];
    let mut role = json!({
        "max_batch_size": 8,
        "moe_config": { "backend": "CUTLASS" },
        "enable_autotuner": false,
        "cuda_graph_config": { "batch_sizes": fitting },
    });
    old.push(match author.below(2) {
        0 => ("cuda_graph_batch_sizes", json!(sizes)),
        _ => ("cuda_graph_config", json!({ "batch_sizes": sizes })),
    });
    if let Some(key) = ["moe_max_num_tokens", "moe_config"].get(author.below(3)) {
        role["moe_config"]["max_num_tokens"] = json!(64);
        old.push((
            key,
            if *key == "moe_config" { json!({ "max_num_tokens": 64 }) } else { json!(64) },
        ));
    }
    old.sort_by_cached_key(|_| author.below(8));
    let other = json!({ "model_kwargs": { "a": author.data(2) } });
    let untouched = format!("context_servers:{}", author.value(&other, 0, false));
    let edited = author.value(&old.into_iter().collect(), 0, false);
    Trial {
        before: author.save(&format!("{untouched}generation_servers:{edited}")),
        comments: author.comments,
        untouched: vec![untouched],
        wanted: json!({ "context_servers": other, "generation_servers": role }),
    }
}

#[test]
fn fixes_change_the_data_and_nothing_else() {
    let (folder, trials) = (Folder::new(), authors().map(fixable_file).collect::<Vec<_>>());
    for (number, trial) in trials.iter().enumerate() {
        folder.write(&format!("configs/{number}.yaml"), &trial.before);
    }
    folder.tcc("check configs --fix --release 1.3");
    let loaded = folder.load_yaml("configs");
    for (number, trial) in trials.iter().enumerate() {
        let name = format!("{number}.yaml");
        trial.judge(&folder.read(&format!("configs/{name}")), &loaded[name]);
    }
}

fn in_a_spec(value: &Json) -> String {
    let member = |(key, value): (Option<&String>, _)| {
        key.map_or(String::new(), |key| format!("{key} = ")) + &in_a_spec(value)
    };
    let inner = members(value).into_iter().map(member).collect::<Vec<_>>().join(", ");
    match value {
        Json::Object(_) => format!("{{ {inner} }}"),
        Json::Array(_) => format!("[{inner}]"),
        Json::String(text) => literal(text),
        _ => value.to_string(),
    }
}

/// A built config, with a `model_kwargs` of which every other part is to change.
fn outdated_config(mut author: Author, built: &str) -> Trial {
    let mut untouched = vec![built.replace("model_kwargs: {}\n", "") + "model_kwargs:\n"];
    let (mut text, mut wanted) = (untouched[0].clone(), json!({}));
    author.anchors = author.one_in(2).then(Vec::new);
    for part in 0..4 {
        let (key, old) = (format!("part{part}"), author.data(3));
        let lines = format!("  {key}:{}", author.value(&old, 2, false));
        wanted[&key] = if part % 2 == 1 { author.changed(&old) } else { old };
        text += &lines;
        untouched.extend(Some(lines).filter(|lines| part % 2 == 0 && !lines.contains('*')));
    }
    Trial { before: author.save(&text), comments: author.comments, untouched, wanted }
}

#[test]
fn a_build_edits_a_config_into_any_other_data() {
    let test = |number: usize, value: &Json| {
        format!("test t{number} {{ use base, server.model_kwargs = {} }}\n", in_a_spec(value))
    };
    let name = |number: usize| format!("test_configs/disagg_config_t{number}.yaml");
    let path = |number: usize| format!("generated/{}", name(number));
    let folder = Folder::with_spec("");
    folder.write("specs/a.tcc", (0..DOCUMENTS).map(|at| test(at, &json!({}))).collect::<String>());
    folder.tcc("build specs --quiet").succeeds();
    let trial = |(number, author)| outdated_config(author, &folder.read(&path(number)));
    let trials: Vec<Trial> = authors().enumerate().map(trial).collect();
    let mut spec = String::new();
    for (number, trial) in trials.iter().enumerate() {
        folder.write(&path(number), &trial.before);
        spec += &test(number, &trial.wanted);
    }
    folder.write("specs/a.tcc", spec).commit().tcc("build specs --quiet").succeeds();
    let loaded = folder.load_yaml("generated");
    for (number, trial) in trials.iter().enumerate() {
        trial.judge(&folder.read(&path(number)), &loaded[name(number)]["model_kwargs"]);
    }
}

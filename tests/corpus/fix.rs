//! `tcc check --fix` on every real file.

use serde_json::Value as Json;

use crate::with_corpus;

fn fixable(report: &Json) -> Vec<&Json> {
    report["findings"].as_array().unwrap().iter().filter(|it| it["fixable"] == true).collect()
}

/// The dotted paths at which two documents differ.
fn differences(old: &Json, new: &Json, path: &str) -> Vec<String> {
    match (old, new) {
        _ if old == new => Vec::new(),
        (Json::Object(a), Json::Object(b)) => {
            let keys = a.keys().chain(b.keys().filter(|key| !a.contains_key(*key)));
            keys.flat_map(|key| differences(&old[key], &new[key], &format!("{path}.{key}")))
                .collect()
        }
        _ => vec![path.into()],
    }
}

/// Whether a line has the key of one of the paths, or only numbers of a list.
fn belongs_to(line: &str, paths: &[String]) -> bool {
    let code = line.split('#').next().unwrap();
    let has_key = |path: &String| code.contains(&format!("{}:", path.rsplit('.').next().unwrap()));
    let has_numbers = code.contains(|c: char| c.is_ascii_digit() || c == ']')
        && !code.contains(char::is_alphabetic);
    paths.iter().any(has_key) || has_numbers && paths.iter().any(|it| it.ends_with("batch_sizes"))
}

#[test]
fn all_that_is_offered_is_fixed_at_once_and_nothing_else_changes() {
    let folder = with_corpus("");
    folder.commit();
    for release in ["", "--release 1.3", "--release 1.4"] {
        let check =
            |flag: &str| folder.tcc(&format!("check corpus --format json {release} {flag}"));
        let (before, old_files) = (check("").json(), folder.files("corpus"));
        let fixing = check("--fix").omits("`--fix` left this").json();
        assert!(fixable(&before).len() >= 40, "{release}");
        assert_eq!(fixable(&fixing), [&Json::Null; 0]);
        let new_files = folder.files("corpus");
        assert_eq!(check("--fix").json()["fixed"], 0);
        assert!(folder.files("corpus") == new_files);

        let changed = || old_files.iter().filter(|(name, old)| new_files[*name] != **old);
        for (name, old) in changed() {
            folder.write(&format!("compared/old/{name}"), old);
            folder.write(&format!("compared/new/{name}"), &new_files[name]);
            assert!(fixable(&before).iter().any(|it| it["file"] == format!("corpus/{name}")));
        }
        let data = folder.script("load_yaml.py", &["compared", "--config-maps"]);
        for (name, old) in changed().filter(|(name, _)| !name.ends_with("waives.txt")) {
            let paths = differences(&data[format!("old/{name}")], &data[format!("new/{name}")], "");
            let [old, new] = [old, &new_files[name]].map(|text| str::from_utf8(text).unwrap());
            let diff = similar::TextDiff::from_lines(old, new);
            for line in diff.iter_all_changes().filter(|it| it.tag() != similar::ChangeTag::Equal) {
                let is_comment = line.value().trim_start().starts_with('#');
                let is_kept = is_comment && new.contains(line.value().trim());
                assert!(is_kept || belongs_to(line.value(), &paths), "{name}: {line}");
            }
        }
        folder.git("checkout .");
        std::fs::remove_dir_all(folder.path("compared")).unwrap();
    }
}

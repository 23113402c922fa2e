//! Each constraint fires on its example, and can be looked up and silenced by its own name.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::support::Folder;

fn findings(folder: &Folder, arguments: &str) -> Vec<Value> {
    let said = folder.tcc(&format!("check {arguments} --format json")).stdout;
    let report: Value = serde_json::from_str(&said).unwrap();
    report["findings"].as_array().unwrap().clone()
}

/// The level and the constraint of each finding of `option_needs_option`.
fn broken(folder: &Folder, arguments: &str) -> Vec<String> {
    let found = findings(folder, arguments);
    let ours = found.iter().filter(|finding| finding["rule"] == "option_needs_option");
    ours.map(|it| format!("{} {}", it["level"], it["constraint"]).replace('"', "")).collect()
}

#[test]
fn every_example_fires_at_its_level_and_its_near_miss_does_not() {
    let rows: Vec<Value> =
        serde_yaml::from_str(include_str!("../../src/engine/data/constraints.yaml")).unwrap();
    let text = |row: &Value, key: &str| row[key].as_str().unwrap_or("").to_owned();
    let release = |row: &Value| match row["before"].as_str() {
        Some(_) => format!("{}.0rc1", row["since"].as_str().unwrap_or("1.2")),
        None => "1.4.0rc4".to_owned(),
    };
    for version in rows.iter().map(release).collect::<BTreeSet<_>>() {
        let rows: Vec<_> = rows.iter().filter(|row| release(row) == version).collect();
        let mut spec = String::new();
        for row in &rows {
            let (name, example) = (text(row, "name"), text(row, "example"));
            let parts: Vec<_> = example.split(['«', '¦', '»']).collect();
            spec += &format!("model m_{name} {{ path = \"{name}\"\n{} }}\n", text(row, "model"));
            for (side, part) in [("bad", parts[1]), ("good", parts[2])] {
                spec += &format!(
                    "profile p_{side}_{name} {{ {}{part}{} }}\n\
                     test {side}_{name} {{ use base, model = m_{name}, use p_{side}_{name} }}\n",
                    parts[0], parts[3]
                );
            }
        }
        let found = findings(&Folder::with_spec(&spec), &format!("specs --release {version}"));
        for row in rows {
            let name = text(row, "name");
            let in_test = |side: &str| {
                let test = Value::from(format!("{side}_{name}"));
                found.iter().filter(move |it| it["tests"].as_array().unwrap().contains(&test))
            };
            let bad = in_test("bad").find(|it| it["constraint"] == *name);
            let bad = bad.unwrap_or_else(|| panic!("{name} is quiet; first: {}", found[0]));
            assert_eq!(bad["level"], row["level"].as_str().unwrap_or("error"), "{name}");
            assert!(!text(bad, "message").contains('$'), "{bad}");
            assert_eq!(in_test("good").find(|it| !it["constraint"].is_null()), None, "{name}");
        }
    }
}

#[test]
fn an_error_needs_every_version_to_refuse() {
    let folder = Folder::with_spec(
        "test t { use base, workers.cache_transceiver_config.backend = \"UCX\" }",
    );
    assert_eq!(broken(&folder, "specs"), [""; 0]);
    assert_eq!(broken(&folder, "specs --release 1.3"), [""; 0]);
    assert_eq!(broken(&folder, "specs --release 1.4"), ["warning default_runtime_needs_nixl"]);
    assert_eq!(broken(&folder, "specs --release 1.4.0rc1"), ["error default_runtime_needs_nixl"]);
    folder.tcc("check specs --release 1.4").says("from 1.4.0rc1, the default transceiver");
}

#[test]
fn one_constraint_is_silenced_by_its_name_and_all_by_the_rules() {
    const HEAD: &str = "lm_head_needs_attention_dp";
    const OTHER: [&str; 1] = ["warning request_stats_need_step_stats"];
    let with = |allow: &str| {
        Folder::with_spec(&format!(
            "test t {{ use base, generation {{ enable_lm_head_tp_in_adp = true, \
             enable_iter_req_stats = true }}\n{allow} }}"
        ))
    };
    assert_eq!(broken(&with(&format!("allow {HEAD} \"why\"")), "specs"), OTHER);
    assert_eq!(broken(&with("allow option_needs_option \"why\""), "specs"), [""; 0]);
    assert_eq!(broken(&with(""), &format!("specs --allow {HEAD}")), OTHER);
    assert_eq!(broken(&with(""), "specs --allow option_needs_option"), [""; 0]);
    with("allow hook_needs_tokenizer \"why\"")
        .tcc("check specs")
        .says("no hook_needs_tokenizer to");
    with("").tcc("check specs").says(HEAD);
    with("").tcc("check specs --format github").says(HEAD);

    let folder = Folder::new();
    folder.write(
        "specs/main.tcc",
        format!(
            "project {{ rules {{ option_needs_option = \"off\", {HEAD} = \"warning\" }} }}
             model m {{ path = \"m\" }}
             test t {{ model = m, workers {{ enable_lm_head_tp_in_adp = true, enable_iter_req_stats = true }} }}"
        ),
    );
    assert_eq!(broken(&folder, "specs"), [format!("warning {HEAD}")]);
    folder.write(
        "a.yaml",
        format!(
            "model: m\ncontext_servers:\n  enable_lm_head_tp_in_adp: true # tcc: allow {HEAD} why\n\
             generation_servers:\n  enable_iter_req_stats: true\n"
        ),
    );
    assert_eq!(broken(folder.remove("specs"), "a.yaml"), OTHER);
}

#[test]
fn explain_takes_a_constraint_and_lists_them_under_their_rule() {
    let explain = |name: &str| Folder::new().tcc(&format!("explain {name}"));
    explain("option_needs_option").says("| `dwdp_excludes_overlap` | error |");
    explain("dwdp_excludes_overlap")
        .says("py_executor.py")
        .says("disable_overlap_scheduler = false");
    explain("dwdp_excludes_overlab").exits(2).says("did you mean `dwdp_excludes_overlap`?");
}

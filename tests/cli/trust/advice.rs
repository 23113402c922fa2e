//! A finding points at the fault, and its advice cures it.

use std::collections::BTreeMap;

use serde_json::{Value as Json, json};

use crate::support::Folder;

const OPTIONS: &str = include_str!("../../../src/engine/data/worker.yaml");
const CONSTRAINTS: &str = include_str!("../../../src/engine/data/constraints.yaml");

/// Options by their dotted paths.
type Flat = BTreeMap<String, Json>;

fn options() -> Flat {
    serde_yaml::from_str(OPTIONS).unwrap()
}

fn sample(facts: &Json) -> Json {
    match facts["type"].as_str().unwrap().split('|').next().unwrap() {
        _ if facts["values"].is_array() && facts["items"].is_null() => facts["values"][0].clone(),
        "bool" => json!(true),
        "int" => json!(facts["min"].as_i64().unwrap_or(0).max(2)),
        "float" => json!(0.5),
        "list" => json!([]),
        "map" => json!({}),
        _ => json!("pytorch"),
    }
}

/// One option under the name `written`, beside the tag of a variant that has it.
fn slip(path: &str, written: &str, facts: &Json) -> Flat {
    let tags = [
        ("speculative_config.decoding_type", "MTP"),
        ("sparse_attention_config.algorithm", "dsa"),
        ("kv_cache_compression_config.algorithm", "triattention"),
    ];
    let is_beside = |tag: &str| {
        tag != path && tag.split('.').next() == path.split('.').next() && path.contains('.')
    };
    let tag = |(tag, usual): (&str, &str)| {
        (tag.to_owned(), facts["only"].get(0).cloned().unwrap_or(json!(usual)))
    };
    let tags = tags.into_iter().filter(|(tag, _)| is_beside(tag)).map(tag);
    tags.chain([(written.to_owned(), sample(facts))]).collect()
}

/// What tcc says of the names in each map of options.
fn findings(all: &[Flat]) -> Vec<Vec<Json>> {
    let folder = Folder::new();
    for (position, flat) in all.iter().enumerate() {
        let mut role = json!({});
        for (path, value) in flat {
            *path.split('.').fold(&mut role, |map, key| &mut map[key]) = value.clone();
        }
        folder
            .write(&format!("{position}.yaml"), json!({ "generation_servers": role }).to_string());
    }
    let said = folder.tcc("check . --release 1.4.0rc4 --format json").json();
    let mut found = vec![Vec::new(); all.len()];
    for finding in said["findings"].as_array().unwrap() {
        let position: usize =
            finding["file"].as_str().unwrap().trim_end_matches(".yaml").parse().unwrap();
        let is_of_a_name =
            finding["rule"] == "unknown_option" || finding["rule"] == "outdated_option";
        found[position]
            .extend(Some(finding.clone()).filter(|it| is_of_a_name && it["level"] == "error"));
    }
    found
}

/// Does to the option at `path` what `help` says, if that takes no judgement.
fn follow(mut flat: Flat, path: &str, help: &str) -> Option<Flat> {
    let (parent, key) = path.split_at(path.rfind('.').map_or(0, |dot| dot + 1));
    let named = help.split('`').nth(1);
    let new = match help.split([' ', ';', ',']).next()? {
        "write" | "it" => named?.to_owned(),
        "did" if named?.contains('.') => named?.to_owned(),
        "did" => format!("{parent}{}", named?),
        "move" if named.is_some() => key.to_owned(),
        _ if help.contains("remove it") => return flat.remove(path).map(|_| flat),
        _ => return None,
    };
    let value = flat.remove(path)?;
    flat.insert(new, value);
    Some(flat)
}

#[test]
fn following_the_help_on_a_name_ends_the_finding() {
    let mut slips = Vec::new();
    let options = options();
    for (path, facts) in &options {
        let misspelt = format!("{}{}", &path[..path.len() - 2], &path[path.len() - 1..]);
        let key = path.rsplit('.').next();
        let is_unique = options.keys().filter(|it| it.rsplit('.').next() == key).count() == 1;
        let misplaced = key.filter(|_| is_unique).map(|key| format!("moe_config.{key}"));
        let names = match facts["history"]["removed"].is_string() {
            true => vec![path.clone()],
            false => misplaced.into_iter().chain([misspelt]).collect(),
        };
        slips.extend(names.into_iter().map(|name| (slip(path, &name, facts), name)));
    }
    let found = findings(&Vec::from_iter(slips.iter().map(|(flat, _)| flat.clone())));
    let followed = slips.into_iter().zip(found).filter_map(|((flat, path), found)| {
        let help = found.first()?["help"].as_str()?.to_owned();
        Some((follow(flat, &path, &help)?, format!("{path}: {help}")))
    });
    let (cured, helps): (Vec<_>, Vec<_>) = followed.unzip();
    assert!(cured.len() > 700, "{}", cured.len());
    let left = helps.iter().zip(findings(&cured)).filter(|(_, found)| !found.is_empty());
    let left: Vec<_> =
        left.map(|(help, found)| format!("{help} -> {}", found[0]["message"])).collect();
    assert!(left.is_empty(), "{}", left.join("\n"));
}

/// The statements that a cure such as `set a to 1 and b to "x"` or `remove a` asks for.
fn statements(cure: &str, options: &Flat, near: &str) -> Option<String> {
    let whole = |name: &str| {
        let is_it = |path: &&String| *path == name || path.ends_with(&format!(".{name}"));
        let is_near = |path: &&String| near.contains(path.split('.').next().unwrap());
        options.keys().filter(is_it).min_by_key(|path| (!is_near(path), !path.contains('.')))
    };
    let first = cure.split([';', ',']).next()?;
    if let Some(name) = first.strip_prefix("remove ") {
        return Some(format!("unset {}", whole(name)?));
    }
    let assignment = |words: &str| {
        let (name, value) = words.split_once(" to ")?;
        Some(format!("{} = {value}", whole(name)?))
    };
    let assignments: Option<Vec<_>> =
        first.strip_prefix("set ")?.split(" and ").map(assignment).collect();
    Some(assignments?.join(", "))
}

#[test]
fn following_the_cure_of_a_constraint_ends_the_finding() {
    let (options, mut spec, mut names) = (options(), String::new(), Vec::new());
    for row in serde_yaml::from_str::<Vec<Json>>(CONSTRAINTS).unwrap() {
        let [name, example, cure, model] =
            ["name", "example", "cure", "model"].map(|key| row[key].as_str().unwrap_or(""));
        let Some(cure) = statements(cure, &options, &row["at"].to_string()) else { continue };
        let [before, bad, _, after] = example.split(['«', '¦', '»']).collect::<Vec<_>>()[..]
        else {
            panic!("{example}")
        };
        spec += &format!(
            "model m_{name} {{ path = \"m\"\n{model} }}\nprofile p_{name} {{ {before}{bad}{after} }}\n\
             test {name} {{ use base, model = m_{name}, use p_{name}, workers {{ {cure} }} }}\n"
        );
        names.push(name.to_owned());
    }
    assert!(names.len() >= 18, "{names:?}");
    let said = Folder::with_spec(&spec).tcc("check specs --release 1.4.0rc4 --format json").json();
    assert_eq!(said["tests"], names.len());
    for finding in said["findings"].as_array().unwrap() {
        assert!(
            !finding["tests"].as_array().unwrap().contains(&finding["constraint"]),
            "{finding}"
        );
        assert!(
            finding["level"] == "warning" || finding["rule"] == "option_needs_option",
            "{finding}"
        );
    }
}

fn about(text: &str, arguments: &str) -> String {
    Folder::new().write("w.yaml", text).tcc(&format!("check w.yaml {arguments}")).stdout
}

#[test]
fn an_old_name_gets_its_successor() {
    let said = about("cache_transceiver_config: {backend: NIXL, max_num_tokens: 4096}\n", "");
    assert!(said.contains("write `cache_transceiver_config.max_tokens_in_buffer`"), "{said}");
}

#[test]
fn an_allow_outlasts_what_tcc_learns_of_a_key() {
    let said = about(
        "print_iter_log: true\nuse_torch_sampler: true # tcc: allow unknown_option why\n",
        "",
    );
    assert!(said.contains("no findings"), "{said}");
}

#[test]
fn an_exact_version_is_not_asked_for_again() {
    let said = about("kv_cache_config: {block_reuse_policy: per_request}\n", "--release 1.3.0rc22");
    assert!(said.contains("--engine-schema") && !said.contains("exact version"), "{said}");
}

#[test]
fn a_required_key_is_not_offered_null() {
    let said = about("speculative_config: {decoding_type: Eagle3, max_draft_len: 2}\n", "");
    assert!(said.contains("set it to a string\n"), "{said}");
}

#[test]
fn the_size_that_is_out_of_place_is_shown() {
    let said = about("cuda_graph_config:\n  batch_sizes:\n  - 1\n  - 2\n  - 2\n  - 4\n", "");
    assert!(said.contains("--> w.yaml:5:5"), "{said}");
}

#[test]
fn graphs_that_stop_at_their_default_are_found_until_the_help_is_followed() {
    let limits = "enable_attention_dp: false\nmax_batch_size: 512\nmax_num_tokens: 8192\n";
    let said = |graphs: &str| about(&format!("{limits}{graphs}"), "");
    for graphs in ["cuda_graph_config: {enable_padding: true}", "cuda_graph_config: {}", ""] {
        assert!(said(graphs).contains("set cuda_graph_config.max_batch_size to 512"), "{graphs}");
    }
    for graphs in ["cuda_graph_config: {max_batch_size: 512}", "cuda_graph_config: null"] {
        assert!(said(graphs).contains("no findings"), "{graphs}");
    }
}

#[test]
fn the_only_two_roles_of_a_manifest_are_a_pair() {
    let text = |name, backend| {
        format!("  {name}: |\n    cache_transceiver_config: {{backend: {backend}}}\n")
    };
    let manifest = format!(
        "kind: ConfigMap\ndata:\n{}{}",
        text("prefill.yaml", "NIXL"),
        text("decode_tp8.yaml", "UCX")
    );
    assert!(about(&manifest, "").contains("roles_disagree"));
    assert!(about(&(manifest + &text("decode_tp4.yaml", "UCX")), "").contains("no findings"));
}

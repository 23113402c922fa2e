//! Real options files and Kubernetes manifests.

use crate::with_corpus;

const PARTS: [(&str, usize); 2] = [("dynamo", 15), ("trtllm/worker_options", 8)];

#[test]
fn each_is_read_and_only_an_outdated_one_has_an_error() {
    let mut errors = Vec::new();
    for (part, files) in PARTS {
        let report = with_corpus(part).tcc("check corpus --format json").json();
        assert_eq!(report["files"], files);
        let findings = report["findings"].as_array().unwrap().iter();
        let found = findings.filter(|it| it["level"] == "error");
        errors.extend(found.map(|it| format!("{} {}", it["rule"], it["file"]).replace('"', "")));
    }
    // It has `pytorch_backend_config`, which no release from 1.2 on accepts.
    assert_eq!(errors, ["outdated_option corpus/context_extra-llm-api-config.yml"]);
}

#[test]
fn a_misspelt_key_is_found_at_its_line() {
    let keys = ["kv_cache_config:", "cache_transceiver_config:", "cuda_graph_config:"];
    for (part, files) in PARTS {
        let folder = with_corpus(part);
        let mut names: Vec<_> = folder.files("corpus").into_keys().collect();
        names.retain(|name| !name.ends_with(".tsv"));
        assert_eq!(names.len(), files);
        for name in names.iter().map(|name| format!("corpus/{name}")) {
            let text = folder.read(&name);
            let mut planted = 0;
            for (position, line) in text.lines().enumerate() {
                if !keys.contains(&line.trim()) {
                    continue;
                }
                let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
                lines[position] = line.replace("_config", "_confg");
                folder.write(&name, lines.join("\n"));
                let report = folder.tcc(&format!("check {name} --format json")).json();
                let column = line.len() - line.trim_start().len() + 1;
                let is_found = report["findings"].as_array().unwrap().iter().any(|it| {
                    it["rule"] == "unknown_option"
                        && it["line"] == position + 1
                        && it["column"] == column
                });
                assert!(is_found, "{name}:{}: {report}", position + 1);
                planted += 1;
            }
            assert!(planted > 0, "{name}");
            folder.write(&name, text);
        }
    }
}

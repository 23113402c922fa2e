//! Findings that repeat.

use std::collections::BTreeMap;

use proptest::collection::vec;

use super::CONFIG;
use crate::support::{Folder, samples};

const GRAPHS_PAST_BATCH: &str =
    "  max_batch_size: 2\n  cuda_graph_config: {batch_sizes: [1, 2, 4]}\n";

#[test]
fn one_slip_in_many_files_does_not_bury_an_error() {
    let folder = Folder::new();
    for number in 0..40 {
        folder.write(&format!("c{number:02}.yaml"), [CONFIG, GRAPHS_PAST_BATCH].concat());
    }
    folder.write("c20.yaml", format!("{CONFIG}  max_bach_size: 2\n"));
    insta::assert_snapshot!(folder.tcc("check .").exits(1).stdout);
    assert_eq!(folder.findings(".").len(), 40);
    folder.commit().tcc("check . --fix").says("fixed 39");
}

#[test]
fn a_slip_in_both_roles_is_told_once() {
    let folder = Folder::new();
    let said = folder.write("c.yaml", CONFIG.replace("NIXL", "nixl")).tcc("check .").exits(1);
    assert_eq!(said.stdout.matches("error[").count(), 1);
    said.says("= in the context role\n")
        .says("= also at line 5, in the generation role\n")
        .says("2 errors");
}

#[test]
fn concise_is_a_line_for_each_finding() {
    let folder = Folder::new();
    folder.write("c.yaml", format!("{CONFIG}  max_bach_size: 2\n  \"two\\nlines\": 1\n"));
    let said = folder.tcc("check . --format concise").exits(1).stdout;
    let lines: Vec<_> = said.lines().collect();
    assert!(lines[0].starts_with("c.yaml:6:3: error[unknown_option]: "), "{said}");
    assert!(lines[1].starts_with("c.yaml:7:3: ") && lines[2].starts_with("TensorRT-LLM"), "{said}");
}

#[test]
fn folding_loses_no_finding_from_the_count() {
    let slips = [
        GRAPHS_PAST_BATCH,
        "  max_batch_size: 2\n  cuda_graph_config: {batch_sizes: [1, @]}\n",
        "  max_batch_size: @000\n",
        "  max_bach_size: @\n",
        "  max_batch_size: x@\n",
        "",
    ];
    for files in samples(vec((0..slips.len(), 3..40_u8), 0..80), 6) {
        let folder = Folder::new();
        folder.write("clean.yaml", CONFIG);
        for (position, (slip, number)) in files.iter().enumerate() {
            let slip = slips[*slip].replace('@', &number.to_string());
            folder.write(&format!("c{position}.yaml"), [CONFIG, &slip].concat());
        }
        let mut all = BTreeMap::<_, usize>::new();
        folder.findings(".").into_iter().for_each(|it| *all.entry(it).or_default() += 1);

        let said = folder.tcc("check .").stdout;
        let (mut told, mut rule) = (BTreeMap::<_, usize>::new(), String::new());
        for line in said.lines() {
            let more = line.trim().strip_prefix("= and ").and_then(|it| it.split_once(" more: "));
            let is_heading = line.starts_with("error[") || line.starts_with("warning[");
            if is_heading {
                assert!(
                    line.starts_with("error") || !rule.starts_with("error"),
                    "errors come last:\n{said}"
                );
                rule = line[..line.find(']').unwrap()].replace('[', " ");
            }
            let number = more
                .map_or(usize::from(is_heading || line.contains("= also at ")), |it| {
                    it.0.parse().unwrap()
                });
            *told.entry(rule.clone()).or_default() += number;
        }
        told.remove("");
        assert_eq!(told, all, "{said}");
        assert_eq!(
            folder.tcc("check . --format concise").stdout.matches("]: ").count(),
            all.values().sum::<usize>()
        );
    }
}

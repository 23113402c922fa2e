//! What the report's grid claims.

use crate::support::Folder;

const SPEC: &str = r#"
model dense { path = "A/Dense", quant = "bf16", experts = 0, mtp_layers = 0 }
model fp4 { path = "A/Sparse", quant = "nvfp4", experts = 8, mtp_layers = 1 }
model oss { path = "A/Oss", quant = "mxfp4", experts = 8 }
model vague { path = "A/Vague" }
model idle { path = "A/Idle" }
list qa { file = "qa/nightly.txt" }
list h100 { file = "test-db/l0_h100.yml", gpu = "H100" }
list b200 { file = "test-db/l0_b200.yml", platform = "DGX_B200" }
suite s { function = "d/t.py::t", use base }
test a: s { model = dense, lists = [h100] }
test b: s { model = fp4, lists = [qa], workers { tp = 2, ep = 2 } }
test c: s { model = oss, lists = [h100], workers.moe_config.backend = "TRITON" }
test d: s { model = oss, lists = [b200], workers.speculative_config.decoding_type = "MTP" }
test e: s { model = vague, lists = [qa] }
test f: s { model = idle, workers.pp = 2 }
"#;

/// The state of each cell in a model's row, as "feature:state".
fn row(folder: &Folder, model: &str) -> String {
    folder.tcc("report -o page.html").succeeds();
    let page = folder.read("page.html");
    let (_, rest) = page.split_once(&format!("<th scope=\"row\">{model}")).unwrap();
    let cells = rest[..rest.find("</tr>").unwrap()].split("class=\"cell ").skip(1);
    let cell = |cell: &str| {
        let title = cell.split_once("title=\"").unwrap().1;
        format!("{}:{}", title.split(['"', ':']).next().unwrap(), cell.split('"').next().unwrap())
    };
    cells.map(cell).collect::<Vec<_>>().join(" ")
}

#[test]
fn only_what_is_possible_is_a_hole() {
    let folder = Folder::with_spec(SPEC);
    let rows = [
        (
            "dense",
            "EP:impossible TP:hole TRITON:impossible MTP:impossible NIXL:runs B200:hole H100:runs",
        ),
        (
            "fp4",
            "EP:runs TP:runs TRITON:impossible MTP:hole NIXL:runs B200:perhaps H100:impossible",
        ),
        ("oss", "EP:hole TP:hole TRITON:runs MTP:runs NIXL:runs B200:runs H100:runs"),
        (
            "vague",
            "EP:unknown TP:hole TRITON:unknown MTP:unknown NIXL:runs B200:perhaps H100:perhaps",
        ),
    ];
    for (model, cells) in rows {
        assert_eq!(row(&folder, model), cells, "{model}");
    }
    assert!(folder.read("page.html").contains("gives them a number: idle, PP."));
}

#[test]
fn a_method_that_needs_a_draft_is_possible_once_one_is_declared() {
    let eagle = "= { decoding_type = 'Eagle3', max_draft_len = 1, speculative_model = 'A/Eagle' }";
    let folder = Folder::with_spec(&SPEC.replace(".decoding_type = \"MTP\"", eagle));
    assert!(row(&folder, "dense").contains("Eagle3:unknown"));
    folder.append("specs/main.tcc", "model draft { path = 'A/Draft', drafts_for = [dense] }");
    assert!(row(&folder, "dense").contains("Eagle3:hole"));
}

#[test]
fn a_gpu_counts_where_a_list_names_it_and_the_test_is_not_skipped() {
    let folder = Folder::with_spec(SPEC);
    let block = |gpu: &str, most: u8| {
        format!(
            "- condition:\n    ranges: {{system_gpu_count: {{lte: {most}}}}}\n    \
             wildcards: {{gpu: ['*{gpu}*']}}\n  tests:\n  - d/t.py::t[b]\n"
        )
    };
    let blocks = [block("b300", 8), block("h200", 8), block("gb200", 2)].concat();
    folder
        .write("generated/test_lists/test-db/l0_x.yml", format!("version: 0.0.1\nl0_x:\n{blocks}"));
    assert!(row(&folder, "fp4").ends_with("B200:perhaps B300:runs H100:impossible"));
    folder.write("specs/waives.txt", "full:DGX_B300/d/t.py::t[b] SKIP (https://nvbugs/1)\n");
    assert!(row(&folder, "fp4").ends_with("B300:runs H100:impossible"));
    folder.append("specs/waives.txt", "full:B300/d/t.py::t[b] SKIP (https://nvbugs/1)\n");
    assert!(row(&folder, "fp4").ends_with("B300:waived H100:impossible"));
}

//! What the report leads with.

use super::{A, CONFIG, L0, MODULE, QA, WAIVES, checkout};
use crate::support::Folder;

/// The page as a browser's text, near enough.
fn text_of(folder: &Folder) -> String {
    folder.tcc("report . -o page.html").succeeds();
    let page = folder.read("page.html").replace("&#x2f;", "/");
    let body = page.split_once("<main>").unwrap().1.split_once("</main>").unwrap().0;
    let texts = body.split('<').map(|it| it.split_once('>').map_or(it, |(_, text)| text));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_report_leads_with_what_needs_a_decision() {
    let folder = checkout();
    folder.append(MODULE, "\n@pytest.mark.skip_less_device(8)\ndef test_wide():\n    pass\n");
    folder.append(L0, "  - a/test_x.py::test_wide\n").edit(L0, &format!("  - {A}[six]\n"), "");
    folder.append(QA, &format!("{A}[six]\n")).append(WAIVES, "b.py::gone SKIP (NVBug 11)\n");
    let text = text_of(&folder);
    let mut rest = text.as_str();
    for part in [
        "4 tests of 0 known models: 1 in a pre-merge stage, 1 only after a merge or in QA, \
         1 waived wherever listed, 1 listed but never run.",
        "Lines that never run 1 line ",
        "a/test_x.py::test_wide ",
        "skipped by skip_less_device(8)",
        "Waivers by bug 2 waivers ",
        "https://nvbugs/11 (2)",
        "Tests in no pre-merge stage 1 test ",
        "qa/n.txt, QA (1) a/test_x.py::test_a[six]",
    ] {
        rest = rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in {rest}")).1;
    }
    assert!(!text.contains("Models and features"), "a grid that says nothing");
}

#[test]
fn what_is_not_known_to_run_covers_nothing() {
    let folder = Folder::new();
    let text = text_of(folder.write("by_hand.yaml", CONFIG));
    assert!(text.contains("1 test of 1 known model: 1 not known to run."), "{text}");
    let page = folder.read("page.html");
    assert!(page.contains("<button class=\"cell perhaps\"") && !page.contains("cell runs"));
}

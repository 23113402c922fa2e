//! `tcc fmt`: one layout, the same meaning, every comment.

use crate::support::{Folder, samples};

#[test]
fn the_layout() {
    let folder = Folder::new();
    let long = (1..50).map(|n| (n * 8).to_string()).collect::<Vec<_>>().join(",");
    let messy = format!(
        "\n\nlet a=-1,let b=[1,2 ,-a,][0] # two\n\n\n\nfor x,y in[[1,2]]{{\n\ttest \"t{{x}}\":s{{ # head\nuse p( x,y ),\n\n a . b=not(x<y)\n\
         if x {{ }}\n# why\nelse{{k={{}}}}\nassert x,\n\"m\"\nsizes=[{long}]\nsum=(1+ # inner\n2)\n# last\n\n}}}}"
    )
    .replace("a . b", "a.b");
    folder.write("a.tcc", messy).tcc("fmt a.tcc --check").exits(1).says("+let a = -1");
    folder.tcc("fmt a.tcc").succeeds();
    insta::assert_snapshot!(folder.read("a.tcc"));
    folder.tcc("fmt a.tcc --check").succeeds();
}

#[test]
fn a_file_with_syntax_errors_is_left_alone() {
    let folder = Folder::new();
    folder
        .write("specs/bad.tcc", "let  a = ")
        .write("specs/good.tcc", "\u{feff}let  b = 1\r\n")
        .tcc("fmt")
        .exits(1)
        .says("syntax_error");
    assert_eq!(
        (folder.read("specs/bad.tcc").as_str(), folder.read("specs/good.tcc").as_str()),
        ("let  a = ", "\u{feff}let b = 1\r\n")
    );
}

#[test]
fn any_spacing_of_the_shipped_specs_keeps_its_meaning_and_comments() {
    let clean = Folder::with_shipped_specs();
    clean.tcc("fmt --check").succeeds();
    clean.tcc("build").succeeds();
    let filler =
        proptest::sample::select(vec!["", "", " \t", "\n", "\n\n\n", " # note\n", "\n  # note\n"]);
    for fillers in samples(proptest::collection::vec(filler, 97), 8) {
        let (folder, mut fillers) = (Folder::new(), fillers.into_iter().cycle());
        for (path, bytes) in clean.files("specs") {
            let mut disturb = |line: &str| match line.contains(['"', '#']) {
                true => format!("{line}\n"),
                false => {
                    line.split_inclusive(['{', '[', '(', '\n'])
                        .map(|part| [part, fillers.next().unwrap()].concat())
                        .collect::<String>()
                        + "\n"
                }
            };
            folder.write(
                &format!("specs/{path}"),
                String::from_utf8(bytes).unwrap().lines().map(&mut disturb).collect::<String>(),
            );
        }
        let comments =
            || folder.files("specs").into_values().flatten().filter(|&byte| byte == b'#').count();
        let before = comments();
        folder.tcc("fmt").succeeds();
        folder.tcc("fmt --check").succeeds();
        folder.tcc("build").succeeds();
        assert_eq!(comments(), before);
        assert!(folder.files("generated") == clean.files("generated"));
    }
}

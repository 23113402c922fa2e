//! `tcc check --fix` on a `waives.txt` that real git has left in conflict.

use std::collections::BTreeMap;

use proptest::prelude::*;

use crate::support::{Folder, Run, TCC, samples};

const FILE: &str = "lists/waives.txt";

/// A waiver for each word, with what follows a `=` as its reason. A word with `#` is a comment.
fn waivers(words: &str) -> String {
    let line = |word: &str| match word.split_once('=').unwrap_or((word, "x")) {
        _ if word.starts_with('#') => format!("{word}\n"),
        (name, reason) => format!("d/t.py::t[{name}] SKIP ({reason})\n"),
    };
    words.split_whitespace().map(line).collect()
}

/// A repository on `main`, which has `ours`, with a branch `other` that has `theirs`.
fn branches(base: Option<&str>, ours: &str, theirs: &str) -> Folder {
    let folder = Folder::new();
    base.inspect(|base| _ = folder.write(FILE, base));
    folder.commit().git("checkout -q -b other");
    folder.write(FILE, theirs).commit().git("checkout -q main");
    folder.write(FILE, ours).commit();
    folder
}

/// Runs a command of git that may stop at a conflict, and says whether it did.
fn conflicts(folder: &Folder, command: &str) -> bool {
    let identity = ["-c", "user.name=tcc tests", "-c", "user.email=tests@example.invalid"];
    let run = Run::of(folder.command("git").args(identity).args(command.split_whitespace()));
    assert!(run.status == Some(0) || run.stdout.contains("CONFLICT"), "{run:?}");
    run.status != Some(0)
}

#[track_caller]
fn merged(base: &str, ours: &str, theirs: &str) -> Folder {
    let folder = branches(Some(&waivers(base)), &waivers(ours), &waivers(theirs));
    assert!(conflicts(&folder, "merge other"));
    folder
}

#[track_caller]
fn fixed(folder: &Folder) -> String {
    folder.tcc("check . --fix").succeeds().says("settled a merge conflict");
    folder.read(FILE)
}

#[test]
fn both_sides_additions_and_removals_are_kept_and_the_file_is_not_staged() {
    let folder = merged("b", "a b d", "c");
    let before = folder.read(FILE);
    folder.tcc("check .").exits(1).says("`tcc check --fix` can settle it");
    assert_eq!(folder.read(FILE), before);
    folder.tcc("check . --fix").succeeds().says("fixed 1").says("`git add lists/waives.txt`");
    assert_eq!(folder.read(FILE), waivers("a c d"));
    assert_eq!(folder.git("status --short"), "UU lists/waives.txt\n");
    folder.tcc("check . --fix").succeeds().omits("settled");
}

#[test]
fn every_command_and_style_of_git_is_settled() {
    let [base, ours, theirs] = ["b e", "a b d e", "a c e"].map(waivers);
    for command in [
        "rebase other",
        "cherry-pick other",
        "-c merge.conflictStyle=diff3 merge other",
        "-c merge.conflictStyle=zdiff3 merge other",
    ] {
        let folder = branches(Some(&base), &ours, &theirs);
        assert!(conflicts(&folder, command));
        assert_eq!(fixed(&folder), waivers("a c d e"), "{command}");
    }
    let folder = Folder::new();
    folder.write(FILE, base).write(".gitattributes", "* conflict-marker-size=12\n").commit();
    folder.write(FILE, theirs).git("stash -q");
    assert!(conflicts(folder.write(FILE, ours).commit(), "stash pop"));
    assert_eq!(fixed(&folder), waivers("a c d e"));
}

#[test]
fn a_linked_work_tree_is_settled_from_a_subfolder() {
    let folder = branches(Some(&waivers("b")), &waivers("a b"), &waivers("c"));
    folder.git("worktree add -q linked other");
    assert!(conflicts(&folder, "-C linked merge main"));
    let mut command = folder.command(TCC);
    command.current_dir(folder.path("linked/lists")).args(["check", "waives.txt", "--fix"]);
    Run::of(&mut command).succeeds().says("`git add waives.txt`");
    assert_eq!(folder.read("linked/lists/waives.txt"), waivers("a c"));
}

#[test]
fn a_project_settles_its_waivers_wherever_they_are() {
    for (theirs, status) in [("b=ours c", 0), ("b=theirs", 1)] {
        let folder = merged("b", "a b=ours", theirs);
        folder.write("specs/a.tcc", "project { waives_file = \"../lists/waives.txt\" }\n");
        folder.tcc("check --fix").exits(status);
        assert_eq!(folder.read(FILE) == waivers("a b=ours c"), status == 0);
    }
}

#[test]
fn endings_and_a_byte_order_mark_are_kept_with_or_without_a_base() {
    let saved = |words| format!("\u{feff}{}", waivers(words).replace('\n', "\r\n").trim_end());
    for (base, result) in [(Some(saved("b")), "a c d"), (None, "a b c d")] {
        let folder = branches(base.as_deref(), &saved("a b d"), &saved("c"));
        assert!(conflicts(&folder, "merge other"));
        assert_eq!(fixed(&folder), saved(result));
    }
}

#[test]
fn comments_stay_over_their_lines() {
    let folder = merged("a #old m z", "a #on-c c #old m #on-z z", "a #on-b b #on-d d z");
    assert_eq!(fixed(&folder), waivers("a #on-b b #on-c c #on-d d #on-z z"));
    assert_eq!(fixed(&merged("z", "#head m z", "a z")), waivers("#head a m z"));
}

#[test]
fn a_removed_waiver_does_not_come_back_because_the_other_side_moved_it() {
    let folder = merged("y a b c d e f", "a aa b c d e f y", "a ab b c d e f");
    assert!(folder.read(FILE).ends_with(&waivers("f y")));
    assert_eq!(fixed(&folder), waivers("a aa ab b c d e f"));
}

#[test]
fn what_a_person_has_edited_since_the_merge_stays() {
    let folder = merged("a h i j k l m n", "a b h i j k l m", "a c h i j k l m n");
    folder.edit(FILE, &waivers("i"), "").edit(FILE, &waivers("k"), &waivers("k=mine"));
    folder.edit(FILE, &waivers("c"), &waivers("c=mine")).append(FILE, &waivers("n z"));
    assert_eq!(fixed(&folder), waivers("a b c=mine h j k=mine l m n z"));
}

#[test]
fn a_waiver_that_the_sides_disagree_on_is_left_to_a_person() {
    for (base, theirs, what_happened) in [
        ("b", "b=theirs c", "both sides changed the waiver of d/t.py::t[b]"),
        ("b", "c", "one side removed, and the other changed, the waiver of d/t.py::t[b]"),
        ("", "b=theirs c", "each side added another line for d/t.py::t[b]"),
    ] {
        let folder = merged(base, "a b=ours", theirs);
        let before = folder.read(FILE);
        for command in ["check .", "check . --fix"] {
            folder.tcc(command).exits(1).says(what_happened).omits("can settle it");
        }
        assert_eq!(folder.read(FILE), before);
        let undecided = before.replace(&waivers("b=ours"), "").replace(&waivers("b=theirs"), "");
        folder.write(FILE, undecided + &waivers("b=ours"));
        assert_eq!(fixed(&folder), waivers("a b=ours c"));
    }
}

#[test]
fn a_conflict_that_git_no_longer_knows_or_that_lost_a_marker_is_left() {
    let (staged, damaged) = (merged("b", "a b", "c"), merged("b", "a b", "c"));
    staged.git("add -A");
    damaged.edit(FILE, "=======\n", "");
    for (folder, why) in [(staged, "does not have this file as unmerged"), (damaged, "pair up")] {
        let before = folder.read(FILE);
        folder.tcc("check . --fix").exits(1).says(why).omits("can settle it");
        assert_eq!(folder.read(FILE), before);
    }
}

/// The reason for each waived test.
type Set = BTreeMap<usize, u8>;

/// `None` where the sides disagree.
fn merge_of_sets(base: &Set, ours: &Set, theirs: &Set) -> Option<Set> {
    let mut merged = Set::new();
    for test in ours.keys().chain(theirs.keys()) {
        let reason = match [base, ours, theirs].map(|set| set.get(test)) {
            [base, ours, theirs] if ours == base => theirs,
            [base, ours, theirs] if theirs == base || theirs == ours => ours,
            _ => return None,
        };
        merged.extend(reason.map(|&reason| (*test, reason)));
    }
    Some(merged)
}

#[test]
fn any_conflict_is_settled_as_sets_or_left_whole() {
    const STYLES: [&str; 3] = ["merge", "diff3", "zdiff3"];
    let reason = || prop::option::weighted(0.6, 0..2u8);
    let change = move || prop::option::weighted(0.3, reason());
    let rows = prop::collection::vec((reason(), change(), change()), 12);
    // A version that is turned has its first lines at the end, so that sorting moves them.
    let turn = || prop_oneof![2 => Just(0), 1 => 0..4usize];
    let text = |set: &Set, turn: usize| {
        let mut words: Vec<_> = set.iter().map(|(test, why)| format!("{test:02}={why}")).collect();
        words.rotate_left(turn.min(set.len()));
        waivers(&words.join(" "))
    };
    let (mut settled, mut left) = (0, 0);
    for (round, (rows, turns)) in samples((rows, [turn(), turn(), turn()]), 60).iter().enumerate() {
        let [base, ours, theirs] = [0, 1, 2].map(|version| -> Set {
            let reasons = rows
                .iter()
                .map(|&(base, ours, theirs)| [None, ours, theirs][version].unwrap_or(base));
            reasons.enumerate().filter_map(|(test, reason)| Some((test, reason?))).collect()
        });
        let texts = [text(&base, turns[0]), text(&ours, turns[1]), text(&theirs, turns[2])];
        let folder = branches(Some(&texts[0]), &texts[1], &texts[2]);
        if !conflicts(&folder, &format!("-c merge.conflictStyle={} merge other", STYLES[round % 3]))
        {
            continue;
        }
        let (before, merged) = (folder.read(FILE), merge_of_sets(&base, &ours, &theirs));
        let run = folder.tcc("check . --fix");
        let expected = merged.as_ref().map_or(before.clone(), |merged| text(merged, 0));
        assert_eq!(folder.read(FILE), expected, "{texts:#?}\n{before}");
        run.exits(i32::from(merged.is_none()));
        *(if merged.is_some() { &mut settled } else { &mut left }) += 1;
    }
    assert!(settled >= 15 && left >= 3, "{settled} settled, {left} left");
}

//! Kills, full and read-only destinations, and writers that race.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::{Child, Stdio};
use std::sync::LazyLock;
use std::time::Duration;

use crate::support::{Folder, PRELUDE, Run, TCC};
use crate::tcc_after;

type Files = BTreeMap<String, Vec<u8>>;

const BUILD: &str = "build specs --quiet";
const WAIVE: &str = "waive t20 --bug 7";
const LISTS: &str = "generated/test_lists";
const QA: &str = "generated/test_lists/qa.txt";
const WAIVES: &str = "generated/test_lists/waives.txt";

/// Sizes in blocks that stop a config, the params module and a shared list.
const FILE_SIZE_LIMITS: [u32; 3] = [0, 4, 40];

/// A first build, a later one, and a waiver.
static JOBS: LazyLock<[Job; 3]> = LazyLock::new(|| {
    [Job::new(&unbuilt(), BUILD), Job::new(&outdated(), BUILD), Job::new(&unbuilt(), WAIVE)]
});

/// Forty tests from `first` on. Their configs all change with `first`.
fn spec(first: usize) -> String {
    format!(
        "project {{ waives_file = \"../{WAIVES}\" }}
         list qa {{ file = \"qa.txt\" }}
         for n in steps({first}, {first} + 39, 1) {{
           test \"t{{n}}\" {{ use base, server.port = 8000 + {first}, node_id = \"x.py::t{{n}}\", lists = [qa] }}
         }}"
    )
}

/// Other people's lines, more of them than any of [`FILE_SIZE_LIMITS`] admits.
fn foreign_lines(ending: &str) -> String {
    (0..90).map(|n| format!("theirs.py::t{n:03}[{}]{ending}\n", "x".repeat(500))).collect()
}

/// A project that shares its list and its waivers, before its first build.
fn unbuilt() -> Folder {
    let folder = Folder::with_spec(&spec(1));
    folder.write(QA, foreign_lines("")).write(WAIVES, foreign_lines(" SKIP (https://nvbugs/1)"));
    folder
}

/// A project whose next build creates, changes and removes files.
fn outdated() -> Folder {
    let folder = unbuilt();
    folder.tcc(BUILD).succeeds();
    folder.write("specs/main.tcc", spec(11));
    folder
}

fn start(folder: &Folder, arguments: &str) -> Child {
    let mut command = folder.command(TCC);
    command.args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

fn finish(child: Child) -> Run {
    child.wait_with_output().unwrap().into()
}

/// Waits until `is_due` holds, or the child ends.
fn watch(child: &mut Child, is_due: impl Fn() -> bool) {
    while !is_due() && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(50));
    }
}

/// A command, with the files before it and after an undisturbed run.
struct Job {
    arguments: &'static str,
    before: Files,
    after: Files,
}

impl Job {
    fn new(folder: &Folder, arguments: &'static str) -> Self {
        let before = folder.files(".");
        folder.tcc(arguments).succeeds();
        let after = folder.files(".");
        assert!(before != after, "`{arguments}` has nothing to do");
        Self { arguments, before, after }
    }

    fn folder(&self) -> Folder {
        let folder = Folder::new();
        for (path, bytes) in &self.before {
            folder.write(path, bytes);
        }
        // So that a build has no diff to keep, and the first file that it writes is an output.
        folder.commit();
        folder
    }

    /// Each file is as it was or as it should be, and another run finishes the job and sweeps up.
    #[track_caller]
    fn recovers(&self, folder: &Folder) {
        let now = folder.files(".");
        let paths = now.keys().chain(self.before.keys()).filter(|path| !is_temporary(path));
        for path in paths {
            let whole = [self.before.get(path), self.after.get(path)];
            assert!(whole.contains(&now.get(path)), "{path} is torn or lost");
        }
        if now.get(QA) != self.before.get(QA) {
            let mut configs = self.after.iter().filter(|(path, _)| path.ends_with(".yaml"));
            let are_written = configs.all(|(path, bytes)| now.get(path) == Some(bytes));
            assert!(are_written, "the list was written before its configs");
        }
        folder.tcc(self.arguments).succeeds();
        assert!(folder.files(".") == self.after, "`{}` did not converge", self.arguments);
    }
}

fn is_temporary(path: &str) -> bool {
    path.contains(".tcc-tmp")
}

/// The system kills a process that writes past its limit on file size.
#[test]
fn a_kill_in_the_middle_of_a_file_leaves_whole_files() {
    for job in &*JOBS {
        for blocks in FILE_SIZE_LIMITS {
            let folder = job.folder();
            let run = tcc_after(&folder, &format!("ulimit -f {blocks}"), job.arguments);
            assert_eq!(run.status, None, "{run:?}");
            assert!(folder.files(".").keys().any(|path| is_temporary(path)));
            job.recovers(&folder);
        }
    }
}

/// With that signal ignored, the write fails part of the way, as on a full disk.
#[test]
fn a_full_disk_is_reported_and_leaves_no_litter() {
    for job in &*JOBS {
        for blocks in FILE_SIZE_LIMITS {
            let folder = job.folder();
            tcc_after(&folder, &format!("trap '' XFSZ && ulimit -f {blocks}"), job.arguments)
                .exits(2)
                .says("cannot write generated/")
                .says("File too large");
            assert!(!folder.files(".").keys().any(|path| is_temporary(path)));
            job.recovers(&folder);
        }
    }
}

#[test]
fn a_full_standard_output_is_a_failure() {
    tcc_after(&unbuilt(), "exec >/dev/full", "build specs --dry-run")
        .exits(2)
        .says("cannot write to standard output");
}

/// Runs tcc bound by permissions, which for root means without the capability to ignore them.
fn tcc_unprivileged(folder: &Folder, arguments: &str) -> Run {
    if folder.root.metadata().unwrap().uid() != 0 {
        return folder.tcc(arguments);
    }
    let options = ["--bounding-set=-dac_override", "--inh-caps=-dac_override", TCC];
    Run::of(folder.command("setpriv").args(options).args(arguments.split(' ')))
}

#[test]
fn a_read_only_folder_is_reported() {
    let [first_build, build, waive] = &*JOBS;
    for (job, read_only) in [
        (first_build, "generated"),
        (build, "generated/test_configs"),
        (build, LISTS),
        (waive, LISTS),
    ] {
        let folder = job.folder();
        let set_mode =
            |mode| fs::set_permissions(folder.path(read_only), Permissions::from_mode(mode));
        set_mode(0o555).unwrap();
        let run = tcc_unprivileged(&folder, job.arguments);
        set_mode(0o755).unwrap();
        run.exits(2).says(read_only).says("Permission denied");
        job.recovers(&folder);
    }
}

#[test]
fn builds_at_once_give_what_one_gives() {
    for job in JOBS.iter().filter(|job| job.arguments == BUILD) {
        let folder = job.folder();
        for child in [(); 3].map(|()| start(&folder, BUILD)) {
            finish(child).succeeds();
        }
        assert!(folder.files(".") == job.after);
    }
}

#[test]
fn projects_that_build_at_once_keep_each_others_lines() {
    let (folder, names) = (Folder::new(), ["a", "b", "c", "d", "e", "f"]);
    folder.write(QA, foreign_lines("")).git("init -q");
    for name in names {
        let spec = format!(
            "{PRELUDE}project {{ name = \"{name}\", lists_dir = \"../../{LISTS}\" }}
             list qa {{ file = \"qa.txt\" }}
             test t {{ use base, node_id = \"x.py::{name}\", lists = [qa] }}"
        );
        folder.write(&format!("{name}/specs/main.tcc"), spec);
    }
    for child in names.map(|name| start(&folder, &format!("build {name}/specs --quiet"))) {
        finish(child).succeeds();
    }
    let list = folder.read(QA);
    let added: Vec<_> = list.strip_prefix(&foreign_lines("")).unwrap().lines().collect();
    let mut added: Vec<_> = added.chunks(2).map(|pair| pair.join("\n")).collect();
    added.sort_unstable();
    assert_eq!(added, names.map(|name| format!("# tcc:{name} owns x.py::{name}\nx.py::{name}")));
}

#[test]
fn waivers_added_at_once_are_all_kept() {
    let folder = unbuilt();
    let (before, tests) = (folder.read(WAIVES), [1, 2, 3, 4, 5, 6]);
    for child in tests.map(|n| start(&folder, &format!("waive t{n} --reason slow"))) {
        finish(child).succeeds();
    }
    let added = tests.map(|n| format!("x.py::t{n} SKIP (slow)\n")).concat();
    assert!(folder.read(WAIVES) == before + &added);
}

#[test]
fn a_build_does_not_sweep_away_an_edit_under_way() {
    let [job, ..] = &*JOBS;
    let (folder, draft) = (job.folder(), format!("{LISTS}/.waives.txt.tcc-tmp"));
    // This is what `tcc waive` holds while it writes.
    let lock = fs::File::open(&folder.root).unwrap();
    lock.lock().unwrap();
    let mut build = start(folder.write(&draft, folder.read(WAIVES)), BUILD);
    let waiter = format!(" WRITE {} ", build.id());
    let is_waiting = || {
        let locks = fs::read_to_string("/proc/locks").unwrap();
        locks.lines().any(|line| line.contains("->") && line.contains(&waiter))
    };
    watch(&mut build, is_waiting);
    fs::rename(folder.path(&draft), folder.path(WAIVES)).expect("the draft is still there");
    lock.unlock().unwrap();
    finish(build).succeeds();
    assert!(folder.files(".") == job.after);
}

#[test]
fn a_spec_outlives_a_formatter_that_is_killed() {
    let untidy: String = (0..1000).map(|n| format!("let   v{n}={n}\n")).collect();
    let folder = Folder::with_spec(&untidy);
    assert_eq!(tcc_after(&folder, "ulimit -f 4", "fmt specs/main.tcc").status, None);
    assert_eq!(folder.read("specs/main.tcc"), untidy);
    folder.tcc("fmt specs/main.tcc").succeeds();
    assert!(!folder.files(".").keys().any(|path| is_temporary(path)));
}

//! A kill at each write of each command, and commands that run at the same time.

use std::collections::BTreeMap;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use crate::support::{Folder, Run, TCC, repository};

const WAIVES: &str = "specs/waives.txt";
const BY_HAND: &str = "generated/test_lists/qa/hand.txt";
const CONFIG: &str = "model: Acme/Foo\ncache_transceiver_config: {backend: NIXL}\n\
    context_servers: {num_instances: 1}\ngeneration_servers:\n  num_instances: 1\n";

/// The library that counts the writes. Rust needs the same C compiler to link.
static KILLER: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("kill_at.so");
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "-o"]).arg(&library);
    Run::of(compiler.arg(repository().join("tests/faults/kill_at.c")).arg("-ldl")).succeeds();
    library
});

/// A built project in which people have written about the test `a`, in specs, lists and waivers.
fn project() -> Folder {
    let folder = Folder::with_spec(
        "list qa { file = \"qa/n.txt\" }
         list ci { file = \"test-db/l0.yml\", gpu = \"B200\", gpu_count = 8 }
         suite s { use base, function = \"d/t.py::t\", lists = [qa, ci] }
         test a: s { workers.kv_cache_dtype = \"fp8\", allow outdated_option \"old\" }\n",
    );
    folder.write("specs/more.tcc", "test  c: s { use a }\n").tcc("build").succeeds();
    folder
        .write(WAIVES, "d/t.py::t[a] SKIP (x)\n")
        .write(BY_HAND, "d/t.py::t[a]\nx.py::x # mine\n");
    for name in ["one", "two"] {
        let config = CONFIG.replace("Foo", name) + "  moe_backend: CUTLASS\n";
        folder.write(&format!("old/{name}.yaml"), config);
    }
    folder
}

fn copy_of(original: &Folder, has_git: bool) -> Folder {
    let folder = Folder::new();
    folder.copy(&original.root, ".");
    if has_git {
        folder.git("init -q");
    }
    folder
}

/// Whether the command was killed before it had made all of its writes.
fn is_killed_at(write: usize, folder: &Folder, arguments: &str) -> bool {
    let mut command = folder.command(TCC);
    command.env("LD_PRELOAD", &*KILLER).env("KILL_AT", write.to_string());
    Run::of(command.args(arguments.split(' '))).status.is_none()
}

/// Kills the command at each of its writes in turn, and gives each folder to `afterwards`, which
/// must leave in it what an undisturbed run leaves.
#[track_caller]
fn after_each_kill(original: &Folder, arguments: &str, afterwards: impl Fn(&Folder)) {
    for has_git in [false, true] {
        let clean = copy_of(original, has_git);
        clean.tcc(arguments).succeeds();
        assert!(clean.files(".") != original.files("."), "`{arguments}` has nothing to do");
        afterwards(&clean);
        for write in 1.. {
            let folder = copy_of(original, has_git);
            if !is_killed_at(write, &folder, arguments) {
                assert!(write > 2, "`{arguments}` was not seen to write");
                break;
            }
            afterwards(&folder);
            assert_eq!(texts(&folder), texts(&clean), "`{arguments}`, killed at write {write}");
        }
    }
}

fn texts(folder: &Folder) -> BTreeMap<String, String> {
    let files = folder.files(".").into_iter();
    files.map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap())).collect()
}

/// A run after the last write has nothing to do, which some commands take for a mistake.
#[track_caller]
fn is_finished_by_running_again(original: &Folder, arguments: &str) {
    after_each_kill(original, arguments, |folder| {
        let (before, run) = (folder.files("."), folder.tcc(arguments));
        assert!(run.status == Some(0) || folder.files(".") == before, "{run:?}");
    });
}

#[test]
fn a_killed_build_is_finished_by_running_it_again() {
    let folder = project();
    folder.edit("specs/main.tcc", "test a", "project { name = \"new\" }\ntest b");
    folder.edit("specs/main.tcc", "qa/n.txt", "qa/m.txt").edit("specs/more.tcc", "use a", "use b");
    is_finished_by_running_again(folder.remove(WAIVES), "build --quiet");
    is_finished_by_running_again(folder.remove("generated"), "build --quiet");
}

#[test]
fn a_killed_upgrade_is_finished_by_running_it_again() {
    let folder = Folder::new();
    folder.copy(&repository().join("tests/released/aeaa788/named"), ".");
    is_finished_by_running_again(&folder, "build");
}

#[test]
fn a_killed_rename_is_finished_by_running_it_again() {
    is_finished_by_running_again(&project(), "rename a b");
}

#[test]
fn a_killed_edit_of_peoples_files_is_finished_by_running_it_again() {
    let folder = project();
    for arguments in ["check old --fix", "fmt", "waive x.py::x --bug 1", "unwaive a"] {
        is_finished_by_running_again(&folder, arguments);
    }
}

#[test]
fn a_killed_start_of_a_project_is_finished_by_running_it_again() {
    let folder = project();
    folder.remove("specs").remove("generated");
    for arguments in ["init", "import old --into specs"] {
        is_finished_by_running_again(&folder, arguments);
    }
}

#[test]
fn a_killed_adoption_is_finished_by_running_it_again() {
    let import = "import tests/integration/defs/disaggregated --into specs --patch adopt.patch";
    is_finished_by_running_again(&Folder::with_checkout(), import);
}

#[test]
fn any_other_command_finds_a_killed_rename_whole_or_not_begun() {
    let original = project();
    for write in 1.. {
        let folder = copy_of(&original, true);
        if !is_killed_at(write, &folder, "rename a b") {
            break;
        }
        let was_begun = folder.read("specs/main.tcc").contains("test b");
        let build = folder.tcc("build --quiet").succeeds();
        assert_eq!(build.stderr.contains("finished `tcc rename a b`"), was_begun, "{build:?}");
        let id = if was_begun { "d/t.py::t[b]" } else { "d/t.py::t[a]" };
        assert!(folder.read(WAIVES).starts_with(id) && folder.read(BY_HAND).starts_with(id));
    }
}

/// A folder in which `rename a b` has changed one spec, and nothing else yet.
fn half_renamed(original: &Folder) -> Folder {
    let killed = (1..).map(|write| {
        let folder = copy_of(original, false);
        assert!(is_killed_at(write, &folder, "rename a b"));
        folder
    });
    killed.into_iter().find(|folder| folder.read("specs/main.tcc").contains("test b")).unwrap()
}

#[test]
fn what_a_person_does_after_a_kill_stands() {
    let original = project();
    let folder = half_renamed(&original);
    folder.append(BY_HAND, "y.py::y\n").tcc("build").succeeds().says("hand.txt, which someone");
    assert!(folder.read(BY_HAND).ends_with("y.py::y\n") && folder.read(WAIVES).contains("[b]"));

    let folder = half_renamed(&original);
    folder.edit("specs/main.tcc", "test b", "test a").tcc("build").succeeds().omits("finished");
    assert_eq!(texts(&folder), texts(&original));
}

#[test]
fn a_journal_reaches_nothing_outside_its_checkout() {
    let folder = half_renamed(&project());
    let bytes = |text: &str| format!("{:?}", text.as_bytes()).replace(' ', "");
    let journal = folder.read(".tcc-journal").replace(&bytes(WAIVES), &bytes("../waives.txt"));
    folder.write("../waives.txt", folder.read(WAIVES)).write(".tcc-journal", journal);
    folder.tcc("build").exits(2).says("out of bounds");
    assert!(folder.read("../waives.txt").contains("[a]"));
}

fn at_once<const N: usize>(folder: &Folder, commands: [&str; N]) -> [Run; N] {
    let start = |arguments: &str| {
        let mut command = folder.command(TCC);
        command.args(arguments.split(' ')).stdout(Stdio::piped()).stderr(Stdio::piped());
        command.spawn().unwrap()
    };
    commands.map(start).map(|child| child.wait_with_output().unwrap().into())
}

#[test]
fn a_rename_beside_a_waive_leaves_no_waiver_under_the_old_name() {
    let original = project();
    original.write(WAIVES, "");
    for round in 0..12 {
        let folder = copy_of(&original, round % 2 == 0);
        let [rename, waive] = at_once(&folder, ["rename a b", "waive a --bug 1"]);
        rename.succeeds();
        let waiver = "d/t.py::t[b] SKIP (https://nvbugs/1)\n";
        assert_eq!(folder.read(WAIVES), if waive.status == Some(0) { waiver } else { "" });
    }
}

#[test]
fn two_imports_at_once_lose_no_test() {
    for round in 0..6 {
        let folder = Folder::new();
        folder.write("old/one.yaml", CONFIG).write("old/two.yaml", CONFIG);
        let folder = copy_of(&folder, round % 2 == 0);
        let imports = ["import old/one.yaml --into specs", "import old/two.yaml --into specs"];
        for run in at_once(&folder, imports) {
            run.succeeds();
        }
        folder.tcc("build").succeeds().says("2 tests");
    }
}

#[test]
fn a_file_keeps_its_mode_and_its_owner() {
    let folder = project();
    let moved = [
        "generated/test_configs/disagg_config_a.yaml",
        "generated/test_configs/disagg_config_b.yaml",
    ];
    let files = ["specs/more.tcc", WAIVES, BY_HAND, "old/one.yaml", "generated/disagg_params.py"];
    // Only root can give a file to someone else; any other user's stay their own.
    let me = folder.root.metadata().unwrap();
    let owner = if me.uid() == 0 { (1234, 5678) } else { (me.uid(), me.gid()) };
    for file in files.iter().chain(&moved[..1]).map(|file| folder.path(file)) {
        std::fs::set_permissions(&file, PermissionsExt::from_mode(0o750)).unwrap();
        chown(file, Some(owner.0), Some(owner.1)).unwrap();
    }
    let before = folder.files(".");
    for arguments in ["fmt", "check old --fix", "waive c --bug 1", "rename a b", "build"] {
        folder.tcc(arguments).succeeds();
    }
    for file in files.iter().chain(&moved[1..]) {
        assert_ne!(before.get(*file), Some(&folder.read(file).into_bytes()), "{file} is as it was");
        let facts = folder.path(file).metadata().unwrap();
        assert_eq!((facts.mode() & 0o777, (facts.uid(), facts.gid())), (0o750, owner), "{file}");
    }
}

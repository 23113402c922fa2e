//! A run never ends in silence while a file that matters went unread.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;

use crate::support::{Folder, Run, TCC, build};

const SOUND: &str = "cache_transceiver_config: {backend: NIXL}\ncontext_servers: {}\ngeneration_servers:\n  num_instances: 1\n";
const CONFIG: &str = "defs/d/test_configs/one.yaml";
const NOTHING: [&str; 0] = [];

fn slip() -> String {
    format!("{SOUND}  max_bach_size: 8\n")
}

/// A listed test that loads [`CONFIG`] through a config map.
fn mapped(config: impl AsRef<[u8]>) -> Folder {
    let python = "import os\n\n\ndef get_test_config(test_desc, root):\n    \
                  config_map = {\"one\": f\"{root}/test_configs/one.yaml\"}\n    return config_map[test_desc]\n\n\n\
                  def test_one():\n    get_test_config(\"one\", os.path.dirname(__file__))\n";
    let folder = Folder::new();
    folder
        .write("defs/d/test_x.py", python)
        .write("test_lists/qa/n.txt", "d/test_x.py::test_one\n");
    folder.write(CONFIG, config);
    folder
}

#[test]
fn a_config_that_a_test_loads_is_read_as_one() {
    assert_eq!(mapped(SOUND).findings("."), NOTHING);
    for (config, said) in [
        (slip() + "port: ${PORT}\n", "did you mean `max_batch_size`?"),
        (SOUND.replace("_servers", "_server"), "did you mean `context_servers`?"),
        (format!("{SOUND}  kv_cache_config: {{{{dtype: fp8}}}}\n"), "cannot be a key"),
        ("# nothing yet\n".into(), "it is empty"),
        ("- 1\n".into(), "is a list"),
    ] {
        for paths in [".", CONFIG, "defs/d/test_configs --ignore-unknown"] {
            mapped(&config).tcc(&format!("check {paths}")).exits(1).says(said).omits("passed over");
        }
    }
    mapped([0xff, 0xfe, 0]).tcc("check .").exits(1).says("it is loaded here");
}

#[test]
fn a_perf_sanity_file_is_named_and_is_an_error_once_a_line_runs_it() {
    for (kind, case) in
        [("disaggregated", "disagg_upload-e2e-toy"), ("aggregated", "aggr_upload-toy-one")]
    {
        let folder = Folder::new();
        folder.write(&format!("tests/scripts/perf-sanity/{kind}/toy.yaml"), "");
        assert_eq!(folder.findings("."), ["warning unrecognised_file"]);
        folder.write("n.txt", format!("perf/test_perf_sanity.py::test_e2e[{case}]\n"));
        assert_eq!(folder.findings("."), ["error unreadable_file"]);
    }
}

#[test]
fn a_file_among_the_lists_is_a_list_or_is_named() {
    let findings = |file: &str, text: &str| Folder::new().write(file, text).findings(".");
    let prose = "this line is only prose\nand so is this one here\nt.py::test_a\n";
    assert_eq!(findings("notes/qa.txt", prose), NOTHING);
    assert_eq!(findings("test_lists/qa/n.txt", prose), ["warning unrecognised_file"]);
    assert_eq!(findings("test_lists/qa/n.txt", "TestX::test_y\n"), ["warning unrecognised_file"]);
    assert_eq!(findings("test_lists/qa/n.txt", "# nothing yet\n"), NOTHING);
    assert_eq!(findings("test_lists/test-db/l0_a.yml", "l0_a: 3\n"), ["warning unrecognised_file"]);
    let waiver = "TestX::test_y SKIP (https://nvbugs/1)\n";
    assert_eq!(findings("anywhere/waives.txt", waiver), ["error malformed_line"]);
}

#[test]
fn a_projects_list_that_is_no_list_is_named() {
    let folder = Folder::with_spec(
        "project { lists_dir = \"../lists\" }\nlist qa { file = \"n.txt\" }\n\
         test t { use base, node_id = \"t.py::t\", lists = [qa] }",
    );
    assert_eq!(build(&folder).findings("."), NOTHING);
    folder
        .write("lists/n.txt", "this line is only prose\n")
        .tcc("check .")
        .says("declared as a list");
}

#[test]
fn a_file_that_stops_being_recognised_is_named() {
    for (new, why) in
        [(format!("{SOUND}  dtype: {{{{ dtype }}}}\n"), "a template"), (String::new(), "empty")]
    {
        let folder = Folder::new();
        folder.write("c.yaml", SOUND).write("other.yaml", "a: 1\n").commit().write("c.yaml", new);
        assert_eq!(folder.findings("."), NOTHING);
        let said = folder.tcc("check . --base HEAD").says(why).says("checked at the base");
        said.omits("other.yaml");
    }
}

#[test]
fn the_base_is_any_name_that_git_has_for_a_commit() {
    let folder = Folder::new();
    folder.write("c.yaml", slip()).commit().git("tag -a v1 -m one");
    for base in [":/change", "v1", "HEAD@{0}"] {
        folder.tcc(&format!("check . --base {base}")).succeeds().says("no new findings");
    }
    folder.tcc("check . --base HEAD:c.yaml").exits(2).says("no revision");
}

#[test]
fn what_git_tracks_is_checked_whatever_gitignore_says() {
    let folder = Folder::new();
    folder.write("build/deep/c.yaml", slip()).write("build/gone.yaml", SOUND).commit();
    folder.write(".gitignore", "build/\n").commit();
    folder.write("build/new.yaml", slip()).remove("build/gone.yaml");
    assert_eq!(folder.findings("."), ["error unknown_option"]);
    assert_eq!(folder.findings(". --base HEAD"), NOTHING);
}

#[test]
fn what_cannot_be_opened_is_named() {
    for closed in ["configs/c.yaml", "configs"] {
        let folder = Folder::new();
        folder.write("configs/c.yaml", slip());
        let chmod = |path, mode| fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
        // Root opens everything, so it runs a copy of the program as nobody.
        let program = folder.root.with_file_name("tcc");
        fs::hard_link(TCC, &program).or_else(|_| fs::copy(TCC, &program).map(drop)).unwrap();
        let mut command = folder.command(&program);
        if fs::metadata(&folder.root).unwrap().uid() == 0 {
            command.uid(65534);
        }
        chmod(folder.root.parent().unwrap().into(), 0o755);
        chmod(folder.path(closed), 0);
        let said = Run::of(command.args(["check", "."]));
        chmod(folder.path(closed), 0o755);
        said.says("is not checked").says(&format!("--> {closed}\n"));
    }
    let folder = Folder::new();
    symlink("nowhere", folder.path("c.yaml")).unwrap();
    folder.tcc("check .").says("a link that leads nowhere");
}

#[test]
fn a_module_that_does_not_parse_is_an_error_if_it_is_listed() {
    let folder = mapped(SOUND);
    folder.append("defs/d/test_x.py", "def broken(:\n");
    assert_eq!(folder.findings("."), ["error unreadable_python"]);
    folder.write("test_lists/qa/n.txt", "");
    assert_eq!(folder.findings("."), ["warning unreadable_python"]);
}

#[test]
fn an_extension_counts_in_any_letter_case() {
    let twice = "t.py::test_a\nt.py::test_a\n";
    for (file, text) in [
        ("c.YAML", &*slip()),
        ("c.Yml", &slip()),
        ("N.TXT", twice),
        ("specs/m.TCC", "test t { a = }"),
    ] {
        assert_ne!(Folder::new().write(file, text).findings("."), NOTHING, "{file}");
    }
}

#[test]
fn one_stray_key_hides_no_options_file_but_another_programs_file_stays_its_own() {
    let findings = |text: &str| {
        Folder::new()
            .write("w.yaml", format!("{text}\nmax_batch_size: 8\nmax_num_tokens: 64\n"))
            .findings(".")
    };
    for stray in ["model_path: m", "max_model_len: 8", "port: 80", "world_size: 2"] {
        let found = findings(&format!("{stray}\nkv_cache_config: {{dtype: fp9}}"));
        assert!(found.contains(&"error invalid_value".into()), "{stray}: {found:?}");
        assert_eq!(findings(stray), NOTHING);
    }
    assert_eq!(findings("model_path: m\nport: 80\nkv_cache_config: {dtype: fp9}"), NOTHING);
    assert_eq!(findings("runtime: trtllm\nkv_cache_config: {dtype: fp9}"), NOTHING);
}

//! Moving the stand-in checkout to specs, as real pytest sees it.

use crate::support::{Folder, Run, TCC};

const FOLDER: &str = "tests/integration/defs/disaggregated";
const PYTHON: &str = "tests/integration/defs/disaggregated/test_disaggregated.py";
const STRESS_LIST: &str = "tests/integration/test_lists/qa/llm_function_stress.txt";
const WAIVERS: &str = "tests/integration/test_lists/waives.txt";
const STRESS: &str = "disaggregated/test_disaggregated.py::test_disaggregated_stress_test";

/// Runs the three commands on the stand-in checkout after `change`, and holds pytest to what it
/// did before. Returns the checkout, and what the import said.
#[track_caller]
fn adopted(change: impl Fn(&Folder) -> &Folder) -> (Folder, Run) {
    let (before, after) = (Folder::with_checkout(), Folder::with_checkout());
    change(&before);
    change(&after).commit();
    let import = after.tcc(&format!("import {FOLDER} --into specs --patch adopt.patch")).succeeds();
    assert_eq!(after.git("diff --name-only"), "");
    after.git("apply adopt.patch");
    after.tcc("build specs").succeeds();
    after.runs_the_same_tests_as(&before, "8 B200 10.0");
    (after, import)
}

fn specs(folder: &Folder) -> String {
    let file = |(name, bytes)| format!("==> {name}\n{}", String::from_utf8(bytes).unwrap());
    folder.files("specs").into_iter().filter(|(name, _)| name.ends_with(".tcc")).map(file).collect()
}

#[test]
fn the_stand_in_checkout_runs_and_has_no_mistakes() {
    let folder = Folder::with_checkout();
    // One case asks for more GPUs than it uses, so that an import has a mark to keep.
    folder.tcc("check . --deny-warnings --allow gpu_mark_mismatch").succeeds();
    let (blackwell, hopper) = (folder.observe("8 B200 10.0"), folder.observe("8 H100 9.0"));
    assert!(blackwell.iter().all(|(id, test)| !test.is_skipped || !hopper[id].is_skipped));
    let lists = folder.files("tests/integration/test_lists").into_values().flatten().collect();
    let lists = String::from_utf8(lists).unwrap();
    for word in lists.split_whitespace().filter(|word| word.contains("::")) {
        assert!(hopper.contains_key(word.trim_start_matches("full:DGX_B200/")), "{word}");
    }
}

#[test]
fn what_a_reviewer_sees() {
    let (folder, import) = adopted(|folder| folder);
    let lists = folder.git("diff --unified=0 -- tests/integration/test_lists");
    let lists = lists.lines().filter(|line| line.starts_with('+')).collect::<Vec<_>>().join("\n");
    insta::assert_snapshot!("import", import.stdout);
    insta::assert_snapshot!("specs", specs(&folder));
    insta::assert_snapshot!("patch", folder.read("adopt.patch"));
    insta::assert_snapshot!("lists", lists);
}

#[test]
fn the_project_is_the_one_that_init_writes_and_an_existing_one_serves_too() {
    let (folder, _) = adopted(|folder| folder);
    let (started, _) = adopted(|folder| {
        folder.tcc("init").succeeds();
        folder.remove("specs/example.tcc")
    });
    assert_eq!(specs(&started), specs(&folder));
}

#[test]
fn the_specs_then_steer_the_function() {
    let (folder, _) = adopted(|folder| folder);
    let test = "test new: stress {\n  use big_fp4_stress\n  workload.concurrency = 64\n  \
        env.NEW = \"1\"\n  generation.max_batch_size = 32\n}\n";
    folder.write("specs/new.tcc", test).tcc("build specs").succeeds();
    let tests = folder.observe("8 B200 10.0");
    let launch = &tests[&format!("{STRESS}[input8k-output1k-conc64-new]")].launches[0];
    assert_eq!(launch.config["generation_servers"]["max_batch_size"], 32);
    assert_eq!((launch.env["NEW"].as_str(), &launch.params["concurrency"]), ("1", &64.into()));
}

#[test]
fn without_a_patch_no_case_moves_and_nothing_breaks() {
    let (before, after) = (Folder::with_checkout(), Folder::with_checkout());
    after.tcc("init").succeeds();
    after.tcc(&format!("import {FOLDER} --into specs")).succeeds().says("only with --patch");
    after.tcc("build specs").succeeds();
    after.tcc("check .").succeeds();
    after.append(WAIVERS, &format!("{STRESS}[gone] SKIP (old)\n")).tcc("build specs").succeeds();
    assert!(specs(&after).contains(&format!("{STRESS}[input8k-output1k-conc512-big_fp4_stress]")));
    assert_eq!(after.read(STRESS_LIST), before.read(STRESS_LIST));
    after.runs_the_same_tests_as(&before, "8 B200 10.0");
}

#[test]
fn a_second_import_changes_nothing() {
    let (folder, _) = adopted(|folder| folder);
    let import = format!("import {FOLDER} --into specs --patch again.patch");
    let before = folder.files("");
    folder.tcc(&import).exits(2).says("found no config");
    assert!(folder.files("") == before);
}

#[test]
fn the_patch_keeps_a_bom_crlf_and_a_missing_final_newline() {
    let (folder, _) = adopted(|folder| {
        let text = folder.read(PYTHON).trim_end().replace('\n', "\r\n");
        folder.write(PYTHON, format!("\u{feff}{text}"))
    });
    let text = folder.read(PYTHON);
    assert!(text.starts_with('\u{feff}') && text.ends_with(')') && text.contains("disagg_params"));
    assert_eq!(text.matches('\n').count(), text.matches("\r\n").count());
}

#[test]
fn the_commands_that_it_prints_work_from_any_folder() {
    let places = [
        ("tests/integration", "defs/disaggregated", "../../specs"),
        ("tests/scripts", "../integration/defs/disaggregated/test_configs", "my specs"),
    ];
    for ((here, path, into), has_git) in
        places.into_iter().zip([false, true]).chain([(places[0], true)])
    {
        let folder = Folder::new();
        folder.copy(&Folder::with_checkout().root, "a check-out é");
        if has_git {
            folder.commit();
        }
        let here = folder.path("a check-out é").join(here);
        let import = ["import", path, "--into", into, "--patch", "a b.patch"];
        let said = Run::of(folder.command(TCC).current_dir(&here).args(import)).succeeds().stdout;
        let commands = said.lines().last().unwrap().split('`').skip(1).step_by(2);
        let script = commands.collect::<Vec<_>>().join("\n").replace("tcc build", "\"$0\" build");
        Run::of(folder.command("/bin/sh").current_dir(&here).args(["-ec", &script, TCC]))
            .succeeds();
        assert!(folder.read(&format!("a check-out é/{PYTHON}")).contains("@disagg_params.stress"));
        assert!(folder.path(&format!("a check-out é/{FOLDER}/disagg_params.py")).exists());
    }
}

#[test]
fn an_existing_patch_is_left_alone_and_nothing_is_written() {
    let folder = Folder::with_checkout();
    folder.write("adopt.patch", "mine");
    let import = format!("import {FOLDER} --into specs --patch adopt.patch");
    folder.tcc(&import).exits(2).says("adopt.patch already exists");
    assert!(folder.read("adopt.patch") == "mine" && !folder.path("specs").exists());
}

#[test]
fn a_case_that_a_spec_cannot_stand_for_stays_with_the_reason() {
    let first_line = "    test_desc = test_config.test_desc\n";
    let changes = [
        ("\"concurrency\", [512]", "\"concurrency\", [512, 64]".to_owned(), "more than once"),
        (first_line, format!("{first_line}    test_config.request_count += 1\n"), "changes it"),
        (first_line, format!("{first_line}    assert test_config.__dict__\n"), "`__dict__`"),
        (
            first_line,
            format!("{first_line}    assert isinstance(test_config, TestConfig)\n"),
            "may need its class",
        ),
        ("request_count=35000", "request_count=len(os.sep)".into(), "`request_count`"),
        ("request_count=35000", "request_count=(1, 2)".into(), "`request_count`"),
        ("path=\"Acme/Mid-32B-Eagle3\"", "path=\"Other\"".into(), "but its config has"),
        ("skip_no_sm100f),", "pytest.mark.timeout(90)),".into(), "`timeout` mark"),
    ];
    for (old, new, reason) in changes {
        let (folder, import) = adopted(|folder| folder.edit(PYTHON, old, &new));
        import.says(reason);
        assert!(!folder.read(PYTHON).contains("@disagg_params.stress"), "{new}");
    }
}

#[test]
fn other_ways_to_write_cases_move_too() {
    let first_line = "    test_desc = test_config.test_desc\n";
    let changes = [
        (first_line, format!("{first_line}    assert str(test_config) == test_desc\n")),
        ("log=f\"{test_desc}.log\"", "unused=test_config.concurrency".into()),
        ("concurrency=concurrency,\n        requests=test", "requests=test".into()),
        ("(pytest.mark.skip_less_device(4), skip_pre_blackwell)", "()".into()),
        ("skip_no_sm100f),", "skip_arm, pytest.mark.timeout(120)),".into()),
        ("@pytest.mark.timeout(12600)", "@pytest.mark.skip_less_device(2)".into()),
        (
            "ids=lambda case: case.test_desc",
            "ids=[\"a-big_fp4_stress\", \"a-open_stress\", \"a-mid_eagle_stress\"]".into(),
        ),
    ];
    for (old, new) in changes {
        let (folder, _) = adopted(|folder| folder.edit(PYTHON, old, &new));
        assert!(folder.read(PYTHON).contains("@disagg_params.stress"), "{new}");
    }
}

#[test]
fn a_case_without_marks_still_runs_everywhere() {
    let marks = "(pytest.mark.skip_less_device(8), skip_no_sm100f)";
    let (folder, import) = adopted(|folder| {
        let config = format!("{FOLDER}/test_configs/disagg_config_ctxtp4_gentp4_big_fp4.yaml");
        folder
            .write(&config, folder.read(&config).replace("fp8", "nvfp4"))
            .edit(PYTHON, marks, "()")
    });
    import.says("big_fp4_stress: no GPU count, not skip_less_device(8); no architecture mark, not");
    let tests = folder.observe("1 A100 8.0");
    assert!(!tests[&format!("{STRESS}[input8k-output1k-conc512-big_fp4_stress]")].is_skipped);
}

#[test]
fn what_cannot_be_read_is_named_and_keeps_working() {
    let (_, import) = adopted(|folder| {
        let function = "def test_disaggregated_single_gpu(";
        let unknown =
            format!("@pytest.mark.parametrize(\"n\", os.listdir(\"perf\"))\n{function}n, ");
        folder.edit(PYTHON, function, &unknown)
    });
    import.says(
        "can tell its IDs:\n  disaggregated/test_disaggregated.py::test_disaggregated_single",
    );

    let folder = Folder::with_checkout();
    folder.append(PYTHON, "def (");
    let import = format!("import {FOLDER} --into specs --patch adopt.patch");
    folder.tcc(&import).succeeds().says("cannot be read").says("there is no patch");
    folder.tcc("build specs").succeeds();
}

#[test]
fn a_config_map_of_bare_names_keeps_its_entries() {
    let (folder, _) = adopted(|folder| {
        let text = folder.read(PYTHON).replace("f\"{test_configs_root}/", "\"");
        let lookup = "f\"{test_configs_root}/{config_map[test_desc]}\"";
        folder.write(PYTHON, text).edit(PYTHON, "config_map[test_desc]", lookup)
    });
    assert!(folder.read(PYTHON).contains("\"open_stress\": \"disagg_config_open_stress.yaml\""));
}

#[test]
fn a_package_imports_the_module_from_itself() {
    let (folder, _) = adopted(|folder| {
        for file in [PYTHON, &format!("{FOLDER}/test_workers.py")] {
            folder.edit(file, "from disagg_test_utils", "from .disagg_test_utils");
        }
        folder.write(&format!("{FOLDER}/__init__.py"), "")
    });
    assert!(folder.read(PYTHON).contains("\nfrom . import disagg_params\n"));
}

#[test]
fn old_mistakes_in_lists_waivers_and_marks_do_not_stop_the_build() {
    let moved = format!("{STRESS}[input8k-output1k-conc512-big_fp4_stress]");
    let plain = "disaggregated/test_disaggregated.py::test_disaggregated_wider";
    let (folder, _) = adopted(|folder| {
        let stages = "tests/integration/test_lists/test-db/l0_dgx_h100.yml";
        folder
            .append(
                STRESS_LIST,
                &format!("{moved}\n{STRESS}[gone]\nx.py::test_gone\n{plain} TIMEOUT 5\n"),
            )
            .append(stages, &format!("  - {moved}\n  - {plain}\n  - {plain}\n"))
            .append(
                WAIVERS,
                &format!("{STRESS}[gone] SKIP (old)\n{plain}[x] SKIP\n{plain} SKIP old\n"),
            )
            .append(WAIVERS, &format!("{moved} SKIP (a)\n{moved} SKIP (b)\n"))
            .edit(PYTHON, "skip_less_device(4)\ndef", "skip_less_device(16)\ndef")
            .edit(
                PYTHON,
                "skip_less_device(8), skip_pre_hopper",
                "skip_less_device(2), skip_pre_hopper",
            )
            .edit(
                PYTHON,
                "    }\n    if test",
                "        \"gone\": f\"{test_configs_root}/gone.yaml\",\n    }\n    if test",
            )
    });
    folder.tcc("build specs --check").succeeds();
    folder.tcc("check .").exits(1);
}

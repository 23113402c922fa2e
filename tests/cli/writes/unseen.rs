//! What a person typed is not replaced unseen, and a token is not passed on.

use super::{CONFIG, DISAGG, build, project};
use crate::support::{Folder, Run};

const MANY: &str = "for n in steps(1, 30, 1) { test \"N{n}\": s { } }\n";

/// The file that a run names as the one with its diff.
#[track_caller]
fn kept_diff(run: &Run) -> &str {
    let mut words = run.stdout.split_whitespace().chain(run.stderr.split_whitespace());
    words.find(|word| word.ends_with(".diff")).unwrap_or_else(|| panic!("no diff in {run:?}"))
}

#[test]
fn an_edit_that_a_build_does_not_show_can_be_had_back() {
    for (arguments, has_git) in
        [("build", true), ("build -q", true), ("build --format json", true), ("build -q", false)]
    {
        let folder = project("");
        build(folder.append("specs/a.tcc", MANY)).commit();
        if !has_git {
            folder.remove(".git");
        }
        folder.append(CONFIG, "  max_num_tokens: 4321\n").edit("specs/base.tcc", "NIXL", "UCX");
        folder.edit("specs/a.tcc", "steps(1, 30", "steps(2, 31");
        let before = folder.files(".");
        let run = folder.tcc(arguments).succeeds().omits("4321");
        // A later diff leaves this one alone.
        folder.append(CONFIG, "  max_seq_len: 9\n").tcc("build -q").succeeds().says(".diff");
        folder.git(&format!("apply --reverse {}", kept_diff(&run)));
        assert!(folder.files(".") == before, "{arguments}");
    }
}

#[test]
fn a_quiet_build_is_silent_where_git_has_all_that_it_replaces() {
    let folder = project("");
    folder.tcc("build --quiet").succeeds();
    folder.commit().edit("specs/base.tcc", "NIXL", "UCX");
    let run = folder.tcc("build --quiet").succeeds();
    assert_eq!(run.stdout + &run.stderr, "");
}

#[test]
fn a_cut_diff_of_new_files_sends_nobody_elsewhere() {
    let folder = project("");
    let run = folder.append("specs/a.tcc", MANY).commit().tcc("build").succeeds();
    run.says("the diff is cut here").omits("git diff").omits(".diff");
}

#[test]
fn a_fix_of_an_uncommitted_file_can_be_had_back() {
    let (folder, text) = (project(""), format!("{DISAGG}  moe_backend: CUTLASS\r\n"));
    let run = folder.write("c.yaml", &text).tcc("check c.yaml --fix").succeeds();
    folder.git(&format!("apply --reverse {}", kept_diff(&run)));
    assert_eq!(folder.read("c.yaml"), text);
    folder.commit().tcc("check c.yaml --fix").succeeds().says("fixed 1").omits(".diff");
}

#[test]
fn a_fix_of_sizes_heeds_the_other_graph_options_under_their_old_names() {
    let fixed = |options: &str| {
        let folder = Folder::new();
        folder.write("c.yaml", format!("{DISAGG}  max_batch_size: 32\n{options}"));
        folder.tcc("check c.yaml --fix").succeeds();
        folder.load_yaml(".")["c.yaml"]["generation_servers"]["cuda_graph_config"].to_string()
    };
    let (sizes, padding) = ("batch_sizes: [8, 64]", "enable_padding: true");
    for options in [
        format!("  cuda_graph_padding_enabled: true\n  cuda_graph_config: {{{sizes}}}\n"),
        format!("  cuda_graph_{sizes}\n  cuda_graph_config: {{{padding}}}\n"),
        format!("  cuda_graph_{sizes}\n  cuda_graph_padding_enabled: true\n"),
    ] {
        let config = fixed(&options);
        assert!(config.contains("[8,32]") && config.contains("true"), "{options}: {config}");
    }
}

#[test]
fn a_token_stays_out_of_the_review() {
    let folder = project("");
    let perf = "worker_config: {ctx: {}, gen: {}}\nenvironment: {worker_env_var: A=1 HF_TOKEN=old_madeUp}\n";
    folder.write("perf.yaml", perf).commit().edit("perf.yaml", "1 HF_TOKEN=old", "2 HF_TOKEN=new");
    let test =
        "test a: s { env.HF_TOKEN = \"hf_madeUp\", generation.env.DB_PASSWORD = \"madeUp\" }";
    folder.write("specs/a.tcc", test);
    for format in ["human", "markdown", "json"] {
        let run = folder.tcc(&format!("diff . --base HEAD --format {format}")).succeeds();
        run.says("env.HF_TOKEN").says("DB_PASSWORD").says("A=2").omits("madeUp");
    }
    folder.tcc("report . -o page.html").succeeds();
    assert!(!folder.read("page.html").contains("madeUp"));
}

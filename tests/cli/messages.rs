//! The layout of findings, as a user meets it.

use crate::support::Folder;

#[test]
fn a_finding_shows_every_line_involved() {
    let folder = Folder::with_shipped_specs();
    folder.edit(
        "specs/stress.tcc",
        "  use deepseek_r1\n",
        "  use deepseek_r1\n  generation { cuda_graph_config.batch_sizes = [1, 128, 256, 1024] }\n",
    );
    insta::assert_snapshot!(folder.tcc("build specs/").exits(1).stdout);
    assert!(!folder.path("generated").exists());
}

#[test]
fn one_slip_in_a_profile_is_one_finding() {
    let sweep = "profile split { workers { tp = 4, ep = 3 } }\nfor n in steps(1, 500, 1) {\n  test \"t{n}\" { use base, use split }\n}\n";
    insta::assert_snapshot!(Folder::with_spec(sweep).tcc("check specs").exits(1).stdout);

    // Here the rule points at each test's own line, and the slip is in the line that they share.
    let tests: String = (0..500)
        .map(|n| format!("test t{n} {{ use base, use narrow, workers {{ ep = 4 }} }}\n"))
        .collect();
    let found = Folder::with_spec(&format!("profile narrow {{ workers {{ tp = 3 }} }}\n{tests}"))
        .tcc("check specs --format json")
        .json();
    let [finding] = &found["findings"].as_array().unwrap()[..] else { panic!("{found}") };
    assert_eq!((&finding["line"], finding["tests"].as_array().unwrap().len()), (&1.into(), 500));
}

#[test]
fn a_wrong_cell_of_a_sweep_is_named_by_its_loop_values() {
    let sweep = "for ranks in [4, 6, 8] { for groups in [2, 4] {\n  test \"t{ranks}_{groups}\" { use base, generation { tp = ranks, ep = groups } }\n} }\n";
    Folder::with_spec(sweep)
        .tcc("check specs")
        .exits(1)
        .says("in the generation role of t6_4 (ranks = 6, groups = 4)")
        .says("1 error");
}

#[test]
fn a_failed_assertion_shows_what_it_read() {
    let spec = "test t {\n  use base\n  generation { tp = 8 }\n  assert generation.tp <= 4, \"{name} is too wide\"\n}\n";
    insta::assert_snapshot!(Folder::with_spec(spec).tcc("check specs").exits(1).stdout);
}

#[test]
fn github_gets_escaped_annotations() {
    let folder = Folder::with_spec("");
    folder
        .write("specs/a,b.tcc", "test t { use base, assert false, \"100%\\n::stop-commands::x\" }");
    let run = folder.tcc("check specs --format github").exits(1);
    assert!(
        run.stdout.starts_with(
            "::error file=specs/a%2Cb.tcc,line=1,col=27,title=assertion_failed::100%25%0A::stop"
        ),
        "{}",
        run.stdout
    );
    assert_eq!(run.stdout.lines().count(), 2);
}

#[test]
fn colour_follows_the_environment() {
    let folder = Folder::with_spec("test t { use base }");
    let output = |forced: bool| {
        let mut command = folder.command(crate::support::TCC);
        command
            .args(["build", "--dry-run"])
            .env_remove("NO_COLOR")
            .envs(forced.then_some(("CLICOLOR_FORCE", "1")));
        crate::support::Run::of(&mut command).succeeds()
    };
    output(true).says("\x1b[32m+model: Acme/Foo");
    output(false).omits("\x1b");
}

fn messages(spec: &str) -> Vec<String> {
    let found = Folder::with_spec(spec).tcc("check specs --format json").json();
    let findings = found["findings"].as_array().unwrap().iter();
    findings.map(|finding| finding["message"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn different_slips_on_one_line_are_different_findings() {
    for (key, first, second) in
        [("max_batch_size", "\"eight\"", "0"), ("moe_config.backend", "\"CUTLAS\"", "\"TRTLM\"")]
    {
        let found = messages(&format!(
            "profile p(x) {{ workers.{key} = x }}\n\
             test a {{ use base, use p({first}) }}\ntest b {{ use base, use p({second}) }}\n"
        ));
        assert!(matches!(&found[..], [a, b] if a != b), "{found:?}");
    }
}

#[test]
fn one_slip_is_one_finding_though_each_test_has_its_own_numbers() {
    for slip in [
        "workers.max_batch_size = 0 - n",
        "workers { tp = n, ep = n + 1 }",
        "workers { max_batch_size = n, cuda_graph_config.batch_sizes = [n, n + 1] }",
        "workers.cache_transceiver_config.max_tokens_in_buffer = 32 * n + 1",
        "assert n < 0, \"{n} is too large\"",
    ] {
        let found = messages(&format!(
            "profile p(n) {{ {slip} }}\n\
             for n in steps(1, 500, 1) {{ test \"t{{n}}\" {{ use base, use p(n) }} }}\n"
        ));
        assert_eq!(found.len(), 1, "{slip}: {:?}", found.first());
    }
}

#[test]
fn a_suggestion_is_never_the_word_itself() {
    let folder = Folder::with_spec("test t { use base, node_id = \"d/t.py::unlisted\" }");
    for test in ["t", "d/t.py::unlisted"] {
        let refusal = folder.tcc(&format!("waive {test} --bug 1")).exits(2);
        refusal.says("no list names d/t.py::unlisted").omits("did you mean");
    }
}

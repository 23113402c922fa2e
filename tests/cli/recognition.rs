//! Which files `tcc check .` takes for its own.

use crate::support::Folder;

const CONFIG: &str = "hostname: localhost
context_servers:
  num_instances: 1
  cache_transceiver_config: {backend: DEFAULT}
generation_servers:
  num_instances: 1
  cache_transceiver_config: {backend: DEFAULT}
";

const TEST_DB: &str = "version: 0.0.1
l0:
- condition:
    terms: {stage: pre_merge}
  tests:
  - d/t.py::a
";

/// How many files a walk reads, and what it finds.
fn walk(name: &str, text: &str) -> (u64, Vec<String>) {
    let run = Folder::new().write(name, text).tcc("check . --format json");
    (run.json()["files"].as_u64().unwrap(), run.findings())
}

#[test]
fn other_programs_files_are_passed_over() {
    let with_instances = |value| CONFIG.replace("num_instances: 1", value);
    let embedded = CONFIG.replace('\n', "\n    ");
    for (name, text) in [
        ("Chart.yaml", "version: 1.0.0\ndependencies:\n- name: db\n  condition: db.enabled\n"),
        ("dbt.yml", "version: 2\nmodels:\n- name: orders\n  tests: [unique]\n"),
        ("table.yml", "tests:\n- case: an empty string\n- input: 1\n"),
        ("home.yaml", "- condition: state\n  bad: [\n"),
        ("cloud.yaml", "worker_config: {num_instances: 2}\nworker_config: {a: 1}\n"),
        ("editor.yaml", "theme: dark\ncontext_servers:\n  search: {command: run}\n"),
        ("broken.yaml", "a: [\n\tb"),
        ("pod.yaml", &format!("data:\n  c.yaml: |\n    {embedded}\n---\nkind: Pod\n")),
        ("jinja.yaml", &with_instances("num_instances: {{ count }}")),
        ("loop.yaml", &format!("{{% if a %}}\n{CONFIG}{{% endif %}}\n")),
        ("shell.yaml", &with_instances("num_instances: ${COUNT}")),
        ("lines.yaml", &with_instances("num_instances: 1\n${MORE}")),
        ("waivers.txt", "RULE-12 approved by legal\nRULE-13\n"),
        ("log.txt", "t.py::a PASSED [ 50%]\nt.py::b SKIPPED (no GPU) [100%]\n"),
        ("times.txt", "t.py::a 0.25\nt.py::b 1.50\n"),
        ("ids.txt", "t.py::a\nt.py::b\nt.py::c\nt.py::d\n\n4 tests collected in 0.01s\n"),
        ("notes.txt", "t.py::a hangs on most days\n"),
        ("sources.txt", "unittest/a.cpp\nunittest/a.cpp\n"),
        ("modes.txt", "full: all of it\n"),
        ("CMakeLists.txt", "add_test(NAME a COMMAND pytest\n  t.py::a\n  ${FLAGS})\n"),
    ] {
        assert_eq!(walk(name, text), (0, Vec::new()), "{name}");
    }
}

#[test]
fn a_broken_file_of_ours_is_an_error_whatever_its_comments_hold() {
    let perf = "worker_config:\n  ctx:\n    max_batch_size: 1\n";
    let recipe = "backend:\n  type: trtllm\n  trtllm_config:\n    decode: {}\n";
    for text in [CONFIG, TEST_DB, perf, recipe, "tests:\n- case: d/t.py::a\n"] {
        for damage in [
            "# see {{ wiki }}\n  bad: [\n",
            "note: it's \"{{ a }}\" # {% b %}\nbad: [\n",
            "note: |\n  {{ a }}\nbad: [\n",
            "<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> other\n",
            "a:\n\tb: 1\n",
            "---\na: 1\n",
        ] {
            let text = format!("{text}{damage}").replace('\n', "\r\n");
            assert_eq!(walk("c.yml", &text), (1, vec!["error syntax_error".into()]), "{text}");
        }
    }
}

#[test]
fn one_right_role_key_is_enough() {
    for role in ["context_server", "generation_server"] {
        let (files, findings) = walk("c.yaml", &CONFIG.replace(&format!("{role}s"), role));
        assert!(files == 1 && findings.contains(&"error unknown_option".into()), "{findings:?}");
    }
}

#[test]
fn a_list_may_hold_template_code_that_renders() {
    let folder = Folder::new();
    folder
        .write("waives.txt", "d/t.py::a SKIP (r)\nd/t.py::b ${skipIfPrefix('A10', 'r')}\n")
        .write(
            "qa.txt",
            "<%\n  import os\n%>\nd/t.py::a ${xfailIf(len('a,b') > 1, \"r (s)\")} # why\n\
         % if os.name == 'nt':\nd/t.py::b\n% else:\nd/t.py::b TIMEOUT (5)\n% endif\n\
         % for n in [1, 2]:\nd/t.py::c[${n}]\n% endfor\n",
        );
    // Upstream's check does not render a list before it looks for a waiver's test.
    assert_eq!(folder.findings(". --all-lists"), ["warning list_check_fails"]);
    for code in [
        "d/t.py::x ${skipIf(True)}",
        "d/t.py::x ${skipIf(True, 'r')",
        "d/t.py::x ${skipif(True, 'r')}",
        "d/t.py::x # costs ${price}",
        "% if True:",
        "% if True\n% endif",
        "% endif",
        "% a remark",
        "<% a = 1",
    ] {
        let found = walk("qa.txt", &format!("d/t.py::a\n{code}\n"));
        assert_eq!(found, (1, vec!["error malformed_line".into()]), "{code}");
    }
}

#[test]
fn a_build_leaves_a_helper_as_it_is() {
    let folder = Folder::with_spec(
        "project { lists_dir = \"../lists\" }\nlist qa { file = \"qa.txt\" }
         test t { use base, node_id = \"d/t.py::t\", lists = [qa] }",
    );
    let by_hand = "d/t.py::a ${skipIf(False, 'r')}\nd/t.py::b\n";
    folder.write("lists/qa.txt", by_hand).tcc("build").succeeds();
    assert!(folder.read("lists/qa.txt").starts_with(&format!("{by_hand}# tcc owns d/t.py::t\n")));
}

//! A build compares configs as data, and edits them in place.

use crate::support::Folder;

const CONFIG: &str = "generated/test_configs/disagg_config_a.yaml";
const BY_HAND: &str = "# Licence.\n\ngeneration_servers:\n    cache_transceiver_config:\n        backend: 'NIXL'  # Why.\n    \
    num_instances: 1\n    max_batch_size: 8\nmodel: Acme/Foo-7B\ncontext_servers: {num_instances: 1, cache_transceiver_config: {backend: NIXL}}";

fn built(spec: &str) -> Folder {
    let folder = Folder::with_spec(spec);
    folder.git("init -q");
    folder.tcc("build").succeeds();
    folder
}

#[test]
fn taking_a_config_over_adds_one_line_and_one_value_changes_one() {
    for saved in [BY_HAND.to_owned(), format!("\u{feff}{}", BY_HAND.replace('\n', "\r\n"))] {
        let folder = Folder::new();
        folder.write(CONFIG, &saved).commit();
        folder.tcc("import generated/test_configs --into specs").succeeds();
        folder.tcc("build").succeeds();
        assert!(folder.git("diff --numstat").starts_with("1\t0\t"));
        let taken = folder.commit().read(CONFIG);
        folder.edit("specs/acme_foo_7b.tcc", "max_batch_size = 8", "max_batch_size = 16");
        folder.tcc("build").succeeds();
        assert_eq!(folder.read(CONFIG), taken.replace("size: 8", "size: 16"));
    }
}

#[test]
fn reordering_statements_changes_no_output() {
    let spec = |order: fn([&str; 2]) -> String| {
        format!(
            "suite s {{ function = \"t.py::t\", params {{ {} }} }}\n\
             test a: s {{ use base, workers {{ {} }}, env {{ {} }}, marks {{ {} }} }}",
            order(["x = 1", "y = 2"]),
            order(["tp = 2", "max_batch_size = 8"]),
            order(["A = \"1\"", "B = \"2\""]),
            order(["slow = true", "skip_less_host_memory = 9"]),
        )
    };
    let folder = built(&spec(|[a, b]| format!("{a}, {b}")));
    folder.write("specs/main.tcc", spec(|[a, b]| format!("{b}, {a}")));
    folder.tcc("build --check").succeeds();
    folder.edit("specs/main.tcc", "B = \"2\", A = \"1\"", "B = \"1\", A = \"2\"");
    folder.tcc("build --check").exits(1);
}

#[test]
fn drift_names_the_line_of_the_spec() {
    let folder = built("test a {\n  use base\n  generation.max_batch_size = 8\n}\n");
    folder.edit(CONFIG, "max_batch_size: 8", "max_batch_size: 4").append(CONFIG, "port: 1\n");
    folder
        .tcc("build --check")
        .exits(1)
        .says("specs/main.tcc:3: `generation_servers.max_batch_size` is set here")
        .says("specs/main.tcc:1: to keep the file's `port`");
    let drift = folder.tcc("build --check --format json").json();
    assert_eq!(drift["findings"][0]["related"][0]["line"], 3);
}

#[test]
fn comments_are_no_drift_and_outlive_changes_of_values_and_of_the_header() {
    let folder = built("project { header = \"2025\" }\ntest a { use base, workers.tp = 2 }");
    folder.edit(CONFIG, "hostname: localhost", "# Mine.\nhostname: localhost # Too.");
    folder.tcc("build --check").succeeds();
    let before = folder.read(CONFIG);
    folder.edit("specs/main.tcc", "2025", "2026").edit("specs/main.tcc", "tp = 2", "tp = 4");
    folder.tcc("build").succeeds();
    assert_eq!(folder.read(CONFIG), before.replace("2025", "2026").replace("size: 2", "size: 4"));
}

#[test]
fn comments_go_with_their_file_only_if_git_can_give_them_back() {
    let folder = built("test a { use base }");
    folder.append(CONFIG, "# Mine.\n  broken: [\n").tcc("build").exits(1).says("repair its YAML");
    folder.edit(CONFIG, "  broken: [\n", "").edit("specs/main.tcc", "test a", "test b");
    folder.tcc("build").succeeds().says("people's comments");
    assert!(folder.read(CONFIG).contains("# Mine."));
    folder.commit().tcc("build").succeeds().omits("warning");
    assert!(!folder.path(CONFIG).exists());
}

//! Text that means something to YAML, Python, Mako, HTML or a terminal stays text, or is refused.

use serde_json::{Value as Json, json};

use crate::support::{Folder, Run, literal, stamped};

const HOSTILE: [&str; 10] = [
    "a\"\"\"b'c",
    "a\\",
    "a\nb: c",
    "a\rb: c",
    "a\u{2028}b: c",
    "a\u{85}b: c",
    "a #b",
    "a${b}",
    "</script><script>",
    "a\u{1b}[2Jb",
];

const SPEC: &str = "project { header = 'plain' }
    list qa { file = 'qa.txt' }
    list ci { file = 'l0.yml', gpu = 'B200', gpu_count = 2, stage = 'pre_merge' }
    suite s { use base, function = 'x.py::f', params.a = 'plain' }
    test t: s { lists = [qa, ci], file = 't.yaml', id = 'plain' }";

/// The one test's case object, as Python finds it.
fn case(folder: &Folder) -> Json {
    folder.script("load_cases.py", &["generated"])["t"].take()
}

fn config(folder: &Folder) -> Json {
    folder.load_yaml("generated/test_configs")["t.yaml"].take()
}

fn plain_config() -> Json {
    let folder = Folder::with_spec(SPEC);
    folder.tcc("build specs").succeeds();
    config(&folder)
}

/// Nothing that tcc prints can steer a terminal.
#[track_caller]
fn printed(run: Run) -> Run {
    let steers = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
    assert!(!run.stdout.contains(steers) && !run.stderr.contains(steers), "{run:?}");
    run
}

/// Builds [`SPEC`] with `old` replaced by `new`, in which `TEXT` is each hostile string in turn.
/// Returns the builds that were not refused.
fn accepted(old: &str, new: &str) -> Vec<(&'static str, Folder)> {
    let build = |text: &'static str| {
        let folder = Folder::with_spec(SPEC);
        folder.edit("specs/main.tcc", old, &new.replace("TEXT", &literal(text)));
        let run = printed(folder.tcc("build specs"));
        if run.status == Some(0) {
            for (path, bytes) in folder.files("generated/test_lists") {
                let list = String::from_utf8(bytes).unwrap();
                assert!(!list.contains("${"), "Mako would run code in {path}:\n{list}");
            }
            return Some((text, folder));
        }
        run.exits(1).says("specs/main.tcc:").omits("syntax_error");
        assert!(!folder.path("generated").exists());
        None
    };
    HOSTILE.into_iter().filter_map(build).collect()
}

/// [`accepted`], for a place that must take at least quotes.
fn carried(old: &str, new: &str) -> Vec<(&'static str, Folder)> {
    let builds = accepted(old, new);
    assert!(builds.iter().any(|(text, _)| *text == HOSTILE[0]), "`{new}` refuses quotes");
    builds
}

#[test]
fn a_header_stays_a_comment() {
    let plain = plain_config();
    for (text, folder) in carried("header = 'plain'", "header = TEXT") {
        assert_eq!(config(&folder), plain, "{text:?}");
        assert_eq!(case(&folder)["test_desc"], "t");
        let stubs = folder.read("generated/waiver_stubs.txt");
        let mut lines = stubs.split(['\n', '\r', '\u{2028}']);
        assert!(lines.all(|line| line.is_empty() || line.starts_with('#')), "{stubs:?}");
    }
}

#[test]
fn a_models_path_variables_and_marks_take_any_text() {
    let test = "model n { path = TEXT, env.A = TEXT }
        test t: s { model = n, marks.skip_device_not_contain = [TEXT],";
    let builds = accepted("test t: s {", test);
    assert_eq!(builds.len(), HOSTILE.len());
    for (text, folder) in builds {
        let (case, config) = (case(&folder), config(&folder));
        assert_eq!([&case["model_path"], &case["env"]["A"], &config["model"]], [text; 3]);
    }
}

#[test]
fn an_id_is_one_whole_line_of_each_list() {
    for (text, folder) in carried("id = 'plain'", "id = TEXT") {
        let id = format!("x.py::f[{text}]");
        assert!(!id.contains(['#', '\n', '\r']), "{id:?} would be cut");
        assert_eq!(folder.read("generated/test_lists/qa.txt"), stamped(&id));
        assert_eq!(
            folder.load_yaml("generated")["test_lists/l0.yml"]["l0"][0]["tests"],
            json!([id])
        );
    }
}

#[test]
fn a_config_is_found_whatever_its_folder_is_called() {
    for (text, folder) in carried("header = 'plain'", "configs_dir = '../generated/' + TEXT") {
        let config = folder.path(&format!("generated/{text}/t.yaml"));
        assert_eq!(case(&folder)["config_file"], config.to_str().unwrap());
        assert!(config.is_file());
    }
}

#[test]
fn a_specs_file_name_stays_in_the_comment_that_cites_it() {
    let plain = plain_config();
    for text in HOSTILE.into_iter().filter(|text| !text.contains('/')) {
        let folder = Folder::with_spec("");
        printed(folder.write(&format!("specs/{text}.tcc"), SPEC).tcc("build specs")).succeeds();
        assert_eq!(config(&folder), plain, "{text:?}");
    }
}

#[test]
fn names_that_become_code_refuse_all_of_it() {
    for (old, new) in [
        ("header = 'plain'", "name = TEXT"),
        ("header = 'plain'", "marks_from = TEXT"),
        ("'x.py::f'", "'x.py::' + TEXT"),
        ("params.a = 'plain'", "params { TEXT = 1 }"),
        ("params.a = 'plain'", "arguments = [TEXT]"),
        ("test t", "test TEXT"),
        ("id = 'plain'", "marks { TEXT = true }"),
        ("id = 'plain'", "env { TEXT = '1' }"),
    ] {
        let texts: Vec<_> = accepted(old, new).into_iter().map(|(text, _)| text).collect();
        assert_eq!(texts, [""; 0], "{new}");
    }
}

#[test]
fn a_message_stays_inside_its_finding() {
    for text in HOSTILE {
        let spec = format!("test t {{ use base, assert false, {} }}", literal(text));
        let folder = Folder::with_spec(&spec);
        printed(folder.tcc("check specs")).exits(1);
        let report = printed(folder.tcc("check specs --format json")).json();
        assert!(report["findings"][0]["message"].as_str().unwrap().contains(text), "{report}");
        let annotations = printed(folder.tcc("check specs --format github")).stdout;
        assert!(!annotations.contains("\nb: c"), "{annotations}");
    }
}

#[test]
fn reviews_and_the_report_show_text_as_text() {
    let text = literal(&format!("<hostile>{}", HOSTILE.concat()));
    let folder = Folder::with_spec(SPEC);
    folder.commit().append("specs/main.tcc", &format!("\nmodel n {{ path = {text} }}"));
    folder.edit("specs/main.tcc", "id = 'plain'", "model = n, id = '<hostile>'");
    folder.write("specs/waives.txt", "x.py::f[<hostile>] SKIP (<hostile>)\n");
    for arguments in ["list", "show t", "diff --base HEAD", "diff --base HEAD --format markdown"] {
        printed(folder.tcc(arguments)).succeeds().omits("\nb: c");
    }
    folder.tcc("report -o report.html").succeeds();
    let page = folder.read("report.html");
    assert!(page.contains("&lt;hostile&gt;") && !page.contains("<hostile>"));
    assert_eq!(page.matches("</script>").count(), 1);
}

#[test]
fn a_lists_condition_and_name_hold_no_template_code() {
    carried("stage = 'pre_merge'", "stage = 'pre_merge', condition.terms.a = TEXT");
    accepted("'l0.yml'", "TEXT + '.yml'");
}

#[test]
fn multi_node_files_carry_text_unchanged() {
    let test = |format: &str, setting: &str| {
        format!(
            "test m {{ use base, format = '{format}', file = 'm.yaml', gpus = ['GB200'], {setting} }}\nlist qa"
        )
    };
    let load = |folder: &Folder| folder.load_yaml("generated/test_configs")["m.yaml"].take();
    let setting = "env.A = TEXT, extra.model { container = TEXT, precision = 'fp8' }";
    for (text, folder) in carried("list qa", &test("srt-slurm-2", setting)) {
        let recipe = load(&folder);
        assert_eq!(
            [&recipe["roles"]["decode"]["env"]["A"], &recipe["model"]["container"]],
            [text; 2]
        );
    }
    // Here variables are words of one shell command.
    for (text, folder) in accepted("list qa", &test("perf-sanity", "env.A = TEXT")) {
        assert!(!text.contains(char::is_whitespace), "{text:?} would be split");
        assert_eq!(load(&folder)["environment"]["worker_env_var"], format!("A={text}"));
    }
}

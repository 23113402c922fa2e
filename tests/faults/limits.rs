//! Input past each stated limit is refused by name, within 2 GiB of memory.

use crate::support::{Folder, Run};
use crate::tcc_after;

const FILE_BYTES: usize = 16 << 20;

/// Runs on two threads, so that every machine gives the same result.
fn capped(folder: &Folder, arguments: &str) -> Run {
    tcc_after(folder, "ulimit -v 2097152 && export RAYON_NUM_THREADS=2", arguments)
}

#[track_caller]
fn refuses(folder: &Folder, arguments: &str, limit: &str) {
    let run = capped(folder, arguments).exits(1).says(limit);
    assert!(run.stdout.len() < 20_000, "the refusal takes {} bytes", run.stdout.len());
    assert!(!folder.path("generated").exists());
}

#[track_caller]
fn refuses_spec(spec: &str, limit: &str) {
    refuses(&Folder::with_spec(spec), "build specs", limit);
}

fn nested(open: &str, core: &str, close: &str, depth: usize) -> String {
    [&open.repeat(depth), core, &close.repeat(depth)].concat()
}

/// `link` once for each number from 1 to `length`, which is `THIS`; the one before is `LAST`.
fn chain(link: &str, length: usize) -> String {
    let line =
        |n: usize| link.replace("THIS", &n.to_string()).replace("LAST", &(n - 1).to_string());
    (1..=length).map(|n| line(n) + "\n").collect()
}

#[test]
fn a_file_larger_than_memory_is_refused_unread() {
    let spec = "project { engine_schema = \"schema.json\" }
        model n { path = \"n\", hf_config = \"config.json\" }
        test t { use base, model = n }";
    for (file, arguments) in [
        ("specs/huge.tcc", "build specs"),
        ("specs/huge.tcc", "fmt specs"),
        ("specs/waives.txt", "build specs"),
        ("specs/config.json", "build specs"),
        ("specs/schema.json", "build specs"),
        ("config.yaml", "check config.yaml"),
        ("config.yaml", "import config.yaml --into new"),
        ("qa.txt", "check qa.txt"),
    ] {
        let folder = Folder::with_spec(spec);
        folder.write(file, "x.py::t\n".repeat(100));
        let sparse = std::fs::File::options().write(true).open(folder.path(file)).unwrap();
        sparse.set_len(4 << 30).unwrap();
        refuses(&folder, arguments, "limit of 16 MiB");
    }
}

#[test]
fn a_shared_list_may_have_16_mib_and_no_more() {
    let folder = Folder::with_spec(
        "project { lists_dir = \"../lists\" }
         list qa { file = \"qa.txt\" }
         test t { use base, node_id = \"x.py::t\", lists = [qa] }",
    );
    let list = |bytes: usize| format!("# tcc owns x.py::t\nx.py::t\n{}\n", "#".repeat(bytes - 28));
    refuses(folder.write("lists/qa.txt", list(FILE_BYTES + 1)), "build specs", "limit of 16 MiB");
    capped(folder.write("lists/qa.txt", list(FILE_BYTES)), "build specs").succeeds();
}

#[test]
fn a_machine_with_many_cores_stays_within_the_cap() {
    let folder = Folder::with_spec("for n in steps(1, 2000, 1) { test \"t{n}\" { use base } }");
    for cap in ["-v", "-d"] {
        let setup = format!("ulimit {cap} 2097152 && export RAYON_NUM_THREADS=64");
        tcc_after(&folder, &setup, "check specs").succeeds();
    }
}

#[test]
fn too_many_tests_are_refused() {
    refuses_spec(
        "let all = steps(1, 1000, 1)
         for a in all { for b in all { for c in all { test \"t{a}_{b}_{c}\" { use base } } } }",
        "limit of 200000 tests",
    );
}

#[test]
fn a_long_header_is_refused_only_above_many_tests() {
    let spec = |tests: usize| {
        let header = "Licensed under these terms.\\n".repeat(4000);
        format!(
            "project {{ header = \"{header}\" }}
             for n in steps(1, {tests}, 1) {{ test \"t{{n}}\" {{ use base }} }}"
        )
    };
    refuses_spec(&spec(20_000), "limit of 128 MiB");
    capped(&Folder::with_spec(&spec(10)), "build specs --quiet").succeeds();
}

#[test]
fn deep_syntax_is_refused() {
    let depth = 10_000;
    for spec in [
        format!("let a = {}", nested("(", "1", ")", depth)),
        format!("let a = {}", nested("[", "1", "", depth)),
        format!("let a = {}", nested("{ a = ", "1", "}", depth)),
        format!("let a = {}", nested("\"{", "1", "}\"", depth)),
        format!("let a = {}", nested("-", "1", "", depth)),
        format!("let a = {}", nested("not ", "true", "", depth)),
        nested("if true { ", "", "}", depth),
        format!("test t {{ use base, server.model_kwargs{} = 1 }}", ".a".repeat(depth)),
    ] {
        refuses_spec(&spec, "limit of 64 levels");
    }
}

#[test]
fn long_flat_expressions_do_not_overflow_the_stack() {
    let length = 20_000;
    for value in [nested("1 + ", "1", "", length), nested("1 if false else ", "1", "", length)] {
        let spec = format!("test t {{ use base, server.model_kwargs.a = {value} }}");
        capped(&Folder::with_spec(&spec), "build specs --quiet").succeeds();
    }
}

/// Constants from `v0`, which is `first`, to the last of a [`chain`], which a test reads.
fn constants(first: &str, next: &str, length: usize) -> String {
    let links = chain(&format!("let vTHIS = {next}"), length);
    format!("let v0 = {first}\n{links}test t {{ use base, server.model_kwargs.a = v{length} }}")
}

#[test]
fn deep_values_and_profiles_are_refused() {
    refuses_spec(&constants("1", "[vLAST]", 100), "value nests past the limit of 64 levels");
    let profiles = chain("profile pTHIS { use pLAST }", 100);
    refuses_spec(
        &format!("profile p0 {{ use base }}\n{profiles}test t {{ use p100 }}"),
        "`use` nests past the limit of 64 levels",
    );
}

#[test]
fn long_chains_of_references_are_refused() {
    let spec = |value: &str, length| {
        let links = chain(&format!("model_kwargs.vLAST = {value}"), length);
        format!("test t {{ use base, generation {{\n{links}model_kwargs.v{length} = 1 }} }}")
    };
    refuses_spec(&spec("model_kwargs.vTHIS", 1000), "limit of 256 links");
    refuses_spec(&spec(&nested("-", "model_kwargs.vTHIS", "", 40), 100), "limit of 2048 levels");
}

#[test]
fn values_that_double_are_refused() {
    for spec in [
        constants("[1]", "[vLAST, vLAST]", 50),
        constants("[1]", "vLAST + vLAST", 50),
        constants("1", "{ a = vLAST, b = vLAST }", 50),
        constants("'x'", "vLAST + vLAST", 50),
        constants("'x'", "\"{vLAST}{vLAST}\"", 50),
        constants("steps(0, 9_000_000_000_000_000_000, 1)", "", 0),
    ] {
        refuses_spec(&spec, "limit of 1000000 elements or bytes");
    }
}

#[test]
fn profiles_that_double_run_out_of_steps() {
    let profiles = chain("profile pTHIS { use pLAST, use pLAST }", 50);
    let first = "profile p0 { if len(steps(1, 1000, 1)) > 0 { use base } }";
    refuses_spec(&format!("{first}\n{profiles}test t {{ use p50 }}"), "limit of steps");
}

#[test]
fn loops_that_yield_nothing_run_out_of_steps() {
    refuses_spec(
        "let all = steps(1, 10_000, 1)
         for a in all { for b in all { for c in all { if false { test t { use base } } } } }",
        "limit of steps",
    );
}

#[test]
fn a_large_value_in_many_tests_runs_out_of_steps() {
    refuses_spec(
        "let large = steps(1, 400_000, 1)
         for n in steps(1, 10_000, 1) { test \"t{n}\" { use base, server.model_kwargs.a = large } }",
        "limit of steps",
    );
}

#[test]
fn yaml_is_held_to_the_limits_with_its_aliases_expanded() {
    let aliases = |link, length| format!("v0: &v0 {{a: 1}}\n{}", chain(link, length));
    let (repeated, levels) = ("repeated by aliases", "limit of 64 levels");
    for (yaml, limit) in [
        (aliases("vTHIS: &vTHIS [*vLAST, *vLAST]", 50), repeated),
        (aliases("vTHIS: &vTHIS {<<: *vLAST, kTHIS: *vLAST}", 50), repeated),
        (aliases("vTHIS: &vTHIS [*vLAST]", 100), levels),
        (format!("a: {}", nested("[", "", "]", 100_000)), levels),
        (format!("a:\n{}", nested("- ", "1", "", 100_000)), levels),
        (format!("a: {}", "x".repeat(1_000_001)), "limit of 1000000 bytes"),
        (format!("a:\n{}", "-\n".repeat(1_000_001)), "limit of 1000000 elements"),
    ] {
        let folder = Folder::new();
        folder.write("config.yaml", format!("context_servers: {{}}\n{yaml}"));
        refuses(&folder, "check config.yaml", limit);
    }
}

#[test]
fn an_alias_bomb_in_a_shared_list_is_refused() {
    let folder = Folder::with_spec(
        "project { lists_dir = \"../lists\" }
         list ci { file = \"l0.yml\", gpu = \"B200\", gpu_count = 2, stage = \"pre_merge\" }
         test t { use base, node_id = \"x.py::t\", lists = [ci] }",
    );
    let bomb = format!("v0: &v0 [1]\n{}", chain("vTHIS: &vTHIS [*vLAST, *vLAST]", 50));
    refuses(folder.write("lists/l0.yml", bomb), "build specs", "repeated by aliases");
}

#[test]
fn a_checkpoints_json_is_held_to_the_limits() {
    for (value, limit) in [
        (nested("[", "", "]", 100), "limit of 64 levels"),
        (nested("{\"a\":", "1", "}", 100_000), "limit of 64 levels"),
        (format!("[{}0]", "0,".repeat(1_000_000)), "limit of 1000000 elements"),
    ] {
        let folder = Folder::with_spec(
            "model n { path = \"n\", hf_config = \"config.json\" }\ntest t { use base, model = n }",
        );
        folder.write("specs/config.json", format!("{{\"num_hidden_layers\": 2, \"a\": {value}}}"));
        refuses(&folder, "build specs", limit);
    }
}

#[test]
fn a_file_of_tiny_parts_is_refused_before_they_fill_memory() {
    let ones = "1,".repeat(4_000_000);
    refuses_spec(&format!("let a = [{ones}]"), "limit of 1000000 tokens");
    let folder = Folder::new();
    folder.write("config.yaml", format!("context_servers: {{}}\na:\n- [{ones}]"));
    refuses(&folder, "check config.yaml", "limit of 1000000 elements");
    refuses(
        folder.write("qa.txt", "x.py::t\n".repeat(2_000_000)),
        "check qa.txt",
        "limit of 500000 lines",
    );
}

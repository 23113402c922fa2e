//! Random checkouts. A small model of the harness says what runs, and each command must agree.

use std::collections::BTreeSet;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::{PYTHON, WAIVES, block, diff};
use crate::support::{Folder, samples};

#[derive(Clone, Copy)]
struct Machine {
    platform: &'static str,
    sm: u32,
    gpus: i64,
}

/// A list with one block.
struct Stage {
    file: &'static str,
    /// The GPU's wildcard and the `stage` term. A QA list has none.
    condition: Option<(&'static str, &'static str)>,
    machines: &'static [Machine],
}

const fn machine(platform: &'static str, sm: u32, gpus: i64) -> Machine {
    Machine { platform, sm, gpus }
}

const STAGES: [Stage; 5] = [
    Stage {
        file: "test-db/l0_dgx_h100.yml",
        condition: Some(("h100", "pre_merge")),
        machines: &[machine("DGX_H100", 90, 4)],
    },
    Stage {
        file: "test-db/l0_dgx_b200.yml",
        condition: Some(("b200", "post_merge")),
        machines: &[machine("DGX_B200", 100, 8)],
    },
    Stage {
        file: "test-db/l0_a10.yml",
        condition: Some(("a10", "pre_merge")),
        machines: &[machine("A10", 86, 1)],
    },
    Stage {
        file: "test-db/l0_h100.yml",
        condition: Some(("h100", "pre_merge")),
        machines: &[machine("DGX_H100", 90, 2), machine("H100_PCIe", 90, 2)],
    },
    Stage {
        file: "qa/nightly.txt",
        condition: None,
        machines: &[machine("H100", 90, 8), machine("B200", 100, 8), machine("A10", 86, 1)],
    },
];

const SCOPES: [(&str, u32); 8] = [
    ("DGX_H100", 90),
    ("H100_PCIe", 90),
    ("H100", 90),
    ("sm90", 90),
    ("DGX_B200", 100),
    ("B200", 100),
    ("sm100", 100),
    ("A10", 86),
];

#[derive(Debug)]
struct Case {
    exists: bool,
    is_skipped: bool,
    gpus: Option<i64>,
    /// The mark for its architecture, or nothing.
    architecture: &'static str,
    /// For each of the stages, what follows the ID on its line, if it has one.
    lines: Vec<Option<&'static str>>,
    /// The scope, if any, and the marker of each waiver, in the file's order.
    waivers: Vec<(Option<(&'static str, u32)>, &'static str)>,
}

fn case() -> impl Strategy<Value = Case> {
    let marker = select(vec!["", "", "", " TIMEOUT (9)", " SKIP (own)", " XFAIL (own)"]);
    let waiver =
        (prop::option::weighted(0.85, select(&SCOPES)), select(&["SKIP", "SKIP", "XFAIL"]));
    let parts = (
        prop::bool::weighted(0.9),
        prop::bool::weighted(0.1),
        prop::option::of(select(&[2, 4, 8])),
        select(&["", "", "skip_no_hopper", "skip_pre_blackwell"]),
        vec(prop::option::of(marker), STAGES.len()),
        vec(waiver, 0..4),
    );
    parts.prop_map(|(exists, is_skipped, gpus, architecture, lines, waivers)| Case {
        exists,
        is_skipped,
        gpus,
        architecture,
        lines,
        waivers,
    })
}

impl Machine {
    fn is_in(self, scope: &str) -> bool {
        scope == self.platform || scope == format!("sm{}", self.sm)
    }
}

impl Case {
    fn excludes(&self, sm: u32) -> bool {
        self.exists
            && match self.architecture {
                "skip_no_hopper" => sm != 90,
                "skip_pre_blackwell" => sm < 100,
                _ => false,
            }
    }

    fn needs_more_than(&self, machine: Machine) -> bool {
        self.exists && self.gpus.is_some_and(|needed| needed > machine.gpus)
    }

    /// As the harness decides it.
    fn runs_on(&self, machine: Machine, line: &str) -> bool {
        let mut waivers = self.waivers.iter();
        let waiver = waivers.rfind(|(scope, _)| scope.is_none_or(|(it, _)| machine.is_in(it)));
        self.exists
            && !(self.is_skipped || self.needs_more_than(machine) || self.excludes(machine.sm))
            && !line.contains("SKIP")
            && waiver.is_none_or(|(_, marker)| *marker != "SKIP")
    }

    fn listings(&self) -> impl Iterator<Item = (&'static Stage, &'static str)> {
        STAGES.iter().zip(&self.lines).filter_map(|(stage, line)| Some((stage, (*line)?)))
    }

    fn python(&self, number: usize) -> String {
        let marks = [
            self.is_skipped.then(|| "pytest.mark.skip".to_owned()),
            self.gpus.map(|gpus| format!("pytest.mark.skip_less_device({gpus})")),
            Some(self.architecture.to_owned()).filter(|mark| !mark.is_empty()),
        ];
        let marks: String = marks.iter().flatten().map(|mark| format!("@{mark}\n")).collect();
        format!("{marks}def {}_{number}(): ...\n", if self.exists { "test" } else { "gone" })
    }
}

fn id(number: usize) -> String {
    format!("test_x.py::test_{number}")
}

fn write_lists(folder: &Folder, cases: &[Case]) {
    for (position, Stage { file, condition, machines }) in STAGES.iter().enumerate() {
        let lines = (0..).zip(cases).filter_map(|(n, case)| Some(id(n) + case.lines[position]?));
        let lines: Vec<_> = lines.chain(["unittest/always".to_owned()]).collect();
        let context = file.trim_start_matches("test-db/").trim_end_matches(".yml");
        let text = condition.map_or(lines.join("\n"), |(gpu, stage)| {
            format!("version: 0.0.1\n{context}:\n{}", block(gpu, machines[0].gpus, stage, &lines))
        });
        folder.write(&format!("test_lists/{file}"), text);
    }
}

/// Each case also has a waiver for the bug 1, which `unwaive` is to take away.
fn checkout(cases: &[Case]) -> Folder {
    let folder = Folder::new();
    let functions: String = (0..).zip(cases).map(|(number, case)| case.python(number)).collect();
    let mut waivers = String::new();
    for (number, case) in cases.iter().enumerate() {
        for (scope, marker) in &case.waivers {
            let scope = scope.map_or(String::new(), |(scope, _)| format!("full:{scope}/"));
            waivers += &format!("{scope}{} {marker} (other)\n", id(number));
        }
        waivers += &format!("{} SKIP (https://nvbugs/1)\n", id(number));
    }
    let conftest = "import pytest\nskip_no_hopper = pytest.mark.skipif(sm() != 90)\n\
                    skip_pre_blackwell = pytest.mark.skipif(sm() < 100)\n";
    let imports = "import pytest\nfrom conftest import skip_no_hopper, skip_pre_blackwell\n";
    folder.write("defs/conftest.py", conftest).write(PYTHON, [imports, &functions].concat());
    write_lists(folder.write(WAIVES, waivers), cases);
    folder.commit();
    folder
}

/// The lines that are indented under the one that names `file`.
fn verdict<'a>(said: &'a str, file: &str) -> Vec<&'a str> {
    let lines = said.lines().skip_while(|line| !line.contains(&format!("{file}:"))).skip(1);
    lines.take_while(|line| line.starts_with("    ")).map(str::trim).collect()
}

/// Holds `show` to the model and `unwaive` to `show`. Returns the stages that may run the case.
fn running_stages(
    folder: &Folder,
    number: usize,
    case: &Case,
    unwaived: &str,
) -> Vec<&'static Stage> {
    let shown = folder.tcc(&format!("show {}", id(number))).stdout;
    let unwaived =
        unwaived.split("\n\n").find(|part| part.lines().next() == Some(&id(number))).unwrap();
    let mut running = Vec::new();
    for (stage, line) in case.listings() {
        let words = verdict(&shown, stage.file);
        assert_eq!(words, verdict(unwaived, stage.file));
        let runs: Vec<_> = stage.machines.iter().map(|&it| case.runs_on(it, line)).collect();
        let (may_run, surely_runs) = (words[0].starts_with("runs"), words[0] == "runs");
        let (on_some, on_all) = (runs.contains(&true), !runs.contains(&false));
        // QA's machines are not known, so there a doubt is allowed.
        match stage.condition {
            Some(_) => assert_eq!((may_run, surely_runs), (on_some, on_all), "{case:?}\n{shown}"),
            None => assert!(may_run >= on_some && surely_runs <= on_all, "{case:?}\n{shown}"),
        }
        running.extend(may_run.then_some(stage));
    }
    assert_eq!(unwaived.contains("no pre-merge stage"), !has_pre_merge(&running));
    running
}

fn has_pre_merge(stages: &[&Stage]) -> bool {
    stages.iter().any(|stage| stage.condition.is_some_and(|(_, term)| term == "pre_merge"))
}

/// The rules about runs report just the lines that the model says they should.
fn check_findings(folder: &Folder, cases: &[Case]) {
    let mut expected = BTreeSet::new();
    for (number, case) in cases.iter().enumerate() {
        for (stage, _) in case.listings() {
            let machine = stage.machines[0];
            let is_skipped = case.needs_more_than(machine) || case.excludes(machine.sm);
            let place = format!("{} {}", stage.file, id(number));
            expected.extend((!case.exists).then(|| format!("unknown_test {place}")));
            expected.extend(
                (is_skipped && stage.condition.is_some() || case.exists && case.is_skipped)
                    .then(|| format!("list_would_skip {place}")),
            );
        }
        let machines: Vec<_> = case.listings().flat_map(|(stage, _)| stage.machines).collect();
        for (scope, sm) in case.waivers.iter().filter_map(|(scope, _)| *scope) {
            let is_missed = !machines.is_empty() && !machines.iter().any(|it| it.is_in(scope));
            let place = format!("waives.txt full:{scope}/{}", id(number));
            expected.extend(
                (is_missed || case.excludes(sm)).then(|| format!("waiver_misses_platform {place}")),
            );
        }
    }
    let checked = folder.tcc("check . --format json").json();
    let findings = checked["findings"].as_array().unwrap().iter();
    let places = findings.flat_map(|finding| {
        let related = finding["related"].as_array().unwrap().iter();
        let folded = Vec::from_iter(related.filter(|it| it["message"] == "found here"));
        let places = if folded.is_empty() { vec![finding] } else { folded };
        places.into_iter().map(move |place| (finding, place))
    });
    let found = places.filter_map(|(finding, place)| {
        let (rule, file) = (finding["rule"].as_str()?, place["file"].as_str()?);
        let text = folder.read(file);
        let line = text.lines().nth(place["line"].as_u64()? as usize - 1)?;
        let name = line.trim_start_matches([' ', '-']).split(' ').next()?;
        let is_about_runs = ["list_would_skip", "waiver_misses_platform"].contains(&rule)
            || rule == "unknown_test" && file != WAIVES;
        is_about_runs.then(|| format!("{rule} {} {name}", file.trim_start_matches("test_lists/")))
    });
    assert_eq!(found.collect::<BTreeSet<_>>(), expected);
}

#[test]
fn show_unwaive_diff_report_and_the_rules_agree_with_the_harness() {
    for cases in samples(vec(case(), 12), 12) {
        let folder = checkout(&cases);
        let unwaived = folder.tcc("unwaive --bug 1").succeeds().stdout;
        let running =
            (0..).zip(&cases).map(|(n, case)| running_stages(&folder, n, case, &unwaived));
        let running: Vec<_> = running.collect();
        check_findings(&folder, &cases);

        let removed = &diff(&folder)["waivers_removed"];
        for (number, stages) in running.iter().enumerate() {
            let files: BTreeSet<_> = stages.iter().map(|stage| stage.file).collect();
            assert_eq!(removed[number]["lists"], serde_json::json!(files));
            assert_eq!(removed[number]["runs_pre_merge"], has_pre_merge(stages));
        }

        folder.tcc("report . -o page.html").succeeds();
        let page = folder.read("page.html").replace("&#x2f;", "/");
        for (position, stage) in STAGES.iter().enumerate() {
            let lines = cases.iter().filter(|case| case.lines[position].is_some()).count();
            let run = running.iter().flatten().filter(|it| it.file == stage.file).count();
            let row =
                page.lines().find(|row| row.contains(&format!("{}</th>", stage.file))).unwrap();
            assert!(row.ends_with(&format!(">{}</td></tr>", lines - run)), "{row}");
        }

        write_lists(folder.commit(), &[]);
        let lost = diff(&folder)["coverage_lost"].take();
        let lost =
            lost.as_array().unwrap().iter().map(|it| it["value"].as_str().unwrap().to_owned());
        let ran = (0..).zip(&running).filter(|(_, stages)| !stages.is_empty()).map(|(n, _)| id(n));
        assert_eq!(lost.collect::<BTreeSet<_>>(), ran.collect());
    }
}

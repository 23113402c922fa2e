use super::prelude::*;
use crate::configs;
use crate::value::ValueMismatch;

pub static RULE: Rule = Rule {
    name: crate::diagnostic::code::DRIFT,
    level: "a warning in `tcc check`; always an error in `tcc build --check`",
    finds: "A generated config whose data is not what its spec says. `tcc build --check` also \
            finds any other output that is changed, missing or stale.",
    outcome: "CI runs the file, and the rules judge the spec. `tcc build` cures it. To keep a hand \
              edit, make it in the spec.",
    example: Example::file("", "", "", ""),
    check: Check::Test(check),
};

const MOST_SHOWN: usize = 4;

fn check(subject: &Subject, report: &mut Report) {
    let Some(on_disk) = subject.test.on_disk() else { return };
    let wanted = configs::document(subject.test);
    let mismatches = on_disk.mismatches(&wanted);
    let in_file = mismatches.iter().find_map(|it| it.found).or(on_disk.first().map(|it| &it.1));
    let paths = mismatches.iter().take(MOST_SHOWN).map(|it| format!("`{}`", joined(&it.path, ".")));
    let more = mismatches.len().saturating_sub(MOST_SHOWN);
    let paths = all_of(paths.chain((more > 0).then(|| format!("{more} more"))));
    let finding = report.warning(
        in_file.map(|node| &node.origin),
        format!("this config differs from its spec in {paths}"),
    );
    finding
        .kind("config")
        .help("run `tcc build`; to keep an edit of this file, make it in the spec");
    for ValueMismatch { wanted, .. } in mismatches.iter().take(MOST_SHOWN) {
        finding.involving(wanted.map(|node| &node.origin), "the spec's value");
    }
}

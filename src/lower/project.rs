//! The `project` declaration.

use super::checks::require;
use super::declaration::checked_keys;
use super::{keys, python};
use crate::engine::Release;
use crate::eval::{Evaluator, Ledger};
use crate::plan::keys::ProjectKeys;
use crate::syntax::ast::Definition;
use crate::value::Node;
use crate::words::is_identifier;

pub fn project<'p>(evaluator: &mut Evaluator<'p>, definition: &'p Definition) -> ProjectKeys {
    let keys = ProjectKeys::read(checked_keys(evaluator, definition, &keys::PROJECT, &[]));
    let ledger = &mut evaluator.ledger;
    let is_name = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
    };
    let problem = "a project's name holds only letters, digits, `_`, `.` and `-`";
    require(ledger, keys.name.node(), is_name, problem);
    let is_module = |module: &str| {
        module.split('.').all(|part| is_identifier(part) && !python::KEYWORDS.contains(&part))
    };
    let problem = "`marks_from` must be a Python module, such as \"defs.conftest\"";
    require(ledger, keys.marks_from.node(), is_module, problem);
    let is_version = |text: &str| text.parse::<Release>().is_ok();
    let problem = "`release` must be a version such as \"1.3\", \"1.3.0rc14\" or \"1.2.1\"";
    require(ledger, keys.release.node(), is_version, problem);
    check_header(ledger, keys.header.node());
    let is_module_file = |path: &str| path.ends_with(".py");
    require(ledger, keys.params_file.node(), is_module_file, "`params_file` must end in .py");
    keys
}

fn check_header(ledger: &mut Ledger, header: Option<&Node>) {
    let is_comment = |text: &str| {
        !text.contains(|c: char| {
            c.is_control() && !"\n\t".contains(c)
                || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c)
        })
    };
    let problem = "a comment cannot hold the control characters in this header";
    require(ledger, header, is_comment, problem);
    let declares_encoding = |line: &str| line.contains("coding:") || line.contains("coding=");
    let is_plain = |text: &str| !text.lines().take(2).any(declares_encoding);
    let problem = "Python would take `coding:` in the first two lines for the file's encoding";
    require(ledger, header, is_plain, problem);
}

//! Between what people type and the lines of the waivers.

use crate::lists::waives;
use crate::plan::Waiver;
use crate::text::{BOM, FileId};

pub fn scope(platform: &str) -> Option<&str> {
    Some(platform).filter(|platform| *platform != "all")
}

pub fn bug_url(bug: &str) -> String {
    if !bug.is_empty() && bug.bytes().all(|byte| byte.is_ascii_digit()) {
        format!("https://nvbugs/{bug}")
    } else {
        bug.to_owned()
    }
}

pub fn read(text: &str) -> Vec<Waiver> {
    waives::read(FileId::default(), text.trim_start_matches(BOM)).waivers
}

pub fn line_of(waiver: &Waiver) -> String {
    waives::line(&waiver.name, waiver.scope.as_deref(), waiver.why())
}

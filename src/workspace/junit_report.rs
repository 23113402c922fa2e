//! Reads a JUnit report. It holds all that its tests printed, so the limits on other texts do not fit.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::failure::Failure;
use super::texts::source_of;
use crate::ci::FailedCase;
use crate::limits::TOTAL_BYTES;
use crate::lists::junit;

/// The file may be a pipe.
pub fn failures_in_report(path: &Path) -> Result<Vec<FailedCase>, Failure> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(TOTAL_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| Failure::io("read", path, error))?;
    if bytes.len() > TOTAL_BYTES {
        let problem = format!("is past the limit of {} MiB", TOTAL_BYTES >> 20);
        return Err(Failure::unfit(path, problem + "; take its <system-out> elements out"));
    }
    let report = source_of(path, String::from_utf8_lossy(&bytes).into_owned());
    junit::failures(&report).map_err(|problem| {
        let cure = "give the whole file that pytest's --junitxml wrote, in UTF-8";
        Failure::unfit(path, format!("is no JUnit report, since {problem}; {cure}"))
    })
}

//! What one run tells the rules besides the plan.

use crate::engine::hardware::Gpu;

#[derive(Default)]
pub struct Options {
    /// A GPU that every test must run on.
    pub gpu: Option<Gpu>,
    /// Whether people's lines for tests of the specs are judged, in lists that are not checked
    /// themselves. Those lines are not the project's, so they never stop a build.
    pub judges_foreign_lines: bool,
    /// Rules that are off for this run.
    pub allowed: Vec<String>,
}

//! Tells hand-written files apart by their content, and reads them into parts of a plan.

use super::test_list::{self, Dialect};
use super::{cluster, layout, test_db, waives, yaml};
use crate::diagnostic::{Findings, code};
use crate::engine::Releases;
use crate::plan::{Allow, Format, ListFile, Test, Waivers};
use crate::source::{FileId, Source, Span};
use crate::value::Map;

pub struct Reading {
    pub content: Content,
    pub findings: Findings,
    pub allows: Vec<Allow>,
}

pub enum Content {
    Config(Box<Config>),
    List(ListFile),
    Waivers(Waivers),
    /// Probably one of the above, but beyond reading. A finding says why.
    Broken,
    /// Not a file that tcc knows.
    Other,
}

pub struct Config {
    pub test: Test,
    pub document: Map,
    pub comments: Vec<Span>,
}

/// Whether a file of this name may be one that [`read`] knows.
pub fn is_candidate(name: &str) -> bool {
    [".yaml", ".yml", ".txt"].iter().any(|ending| name.ends_with(ending))
}

pub fn read(file: FileId, source: &Source, releases: Releases) -> Reading {
    let mut reading =
        Reading { content: Content::Other, findings: Findings::default(), allows: Vec::new() };
    let file_name = source.path.file_name().unwrap_or_default().to_string_lossy();
    let is_yaml = file_name.ends_with(".yaml") || file_name.ends_with(".yml");
    match test_list::dialect_of(&file_name, &source.text).filter(|_| !is_yaml) {
        Some(Dialect::Waivers) => {
            reading.content = Content::Waivers(waives::read(file, &source.text))
        }
        Some(_) => reading.content = Content::List(test_list::read(file, &source.text)),
        None if file_name.ends_with(".txt") => {}
        None => match yaml::read(file, &source.text) {
            Ok(document) => reading.document(file, source, document, releases),
            Err(problem) => {
                let is_template = source.text.contains("{{") || source.text.contains("{%");
                let keys = [
                    "context_servers:",
                    "generation_servers:",
                    "worker_config:",
                    "trtllm_config:",
                    "- condition:",
                ];
                let has_our_keys = source
                    .text
                    .lines()
                    .any(|line| keys.iter().any(|key| line.trim_start().starts_with(key)));
                if !is_template && (has_our_keys || is_yaml && !problem.is_other_dialect) {
                    reading.content = Content::Broken;
                    reading.findings.0.push(*problem.finding);
                }
            }
        },
    }
    if !is_yaml && matches!(reading.content, Content::List(_) | Content::Waivers(_)) {
        reading.allows_in_lines(file, &source.text);
    }
    reading
}

impl Reading {
    /// Reads the comments of a text file that have a line to themselves.
    fn allows_in_lines(&mut self, file: FileId, text: &str) {
        for (_, span) in
            test_list::spanned_lines(file, text).filter(|(line, _)| line.starts_with('#'))
        {
            self.allow_in(span, text);
        }
    }
    fn document(
        &mut self,
        file: FileId,
        source: &Source,
        document: yaml::Document,
        releases: Releases,
    ) {
        let Some(root) = document.root.as_map() else { return };
        let format = Format::ALL.into_iter().find(|&format| layout(format).recognises(root));
        let list = format
            .is_none()
            .then(|| test_db::read(file, &source.path.to_string_lossy(), root))
            .flatten();
        if format.is_none() && list.is_none() {
            return;
        }
        self.findings = document.duplicates;
        document.comments.iter().for_each(|&comment| self.allow_in(comment, &source.text));
        self.content = match format {
            Some(format) => {
                let name = source.path.file_stem().unwrap_or_default().to_string_lossy();
                let mut test = Test::new(name.as_ref().into(), Span::top(file), format);
                layout(format).read(root, &mut test);
                test.derive_gpus(releases);
                if format.is_multi_node() {
                    cluster::attach(&mut test, root.clone());
                }
                Content::Config(Box::new(Config {
                    test,
                    document: root.clone(),
                    comments: document.comments,
                }))
            }
            None => list.map_or(Content::Other, Content::List),
        };
    }

    /// Reads a comment of the form `# tcc: allow rule_name reason`.
    fn allow_in(&mut self, span: Span, text: &str) {
        match allow_comment(&text[span.range()]) {
            Some((_, "")) => {
                self.findings
                    .error(code::SYNTAX_ERROR, span, "this `allow` gives no reason")
                    .help("write `# tcc: allow rule_name why it is fine`");
            }
            Some((rule, _)) => self.allows.push(Allow { rule: rule.into(), role: None, span }),
            None => {}
        }
    }
}

/// The rule and the reason of a comment that silences a rule.
pub fn allow_comment(comment: &str) -> Option<(&str, &str)> {
    let rest = comment
        .trim_start_matches(['#', ' '])
        .strip_prefix("tcc:")?
        .trim_start()
        .strip_prefix("allow ")?
        .trim();
    Some(rest.split_once(' ').map_or((rest, ""), |(rule, reason)| (rule, reason.trim())))
}

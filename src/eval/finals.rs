//! Names that read what a test ends up with: its options, and its own values.

use super::machine::{Failed, Machine, Outcome, Place, Subject};
use super::names::name_hint;
use crate::diagnostic::code;
use crate::engine::Effective;
use crate::engine::options::{self, longhand};
use crate::plan::Role;
use crate::source::Span;
use crate::syntax::ast::Step;
use crate::value::{Node, Value};

/// The test's own names, with what each gives.
pub const OWN_NAMES: [(&str, &str); 9] = [
    ("name", "The test's name."),
    ("model", "The test's model; `model.experts` and the like are its facts."),
    ("workload", "The test's workload, as in `workload.input_tokens`."),
    ("params", "The suite's params, as the test sets them."),
    ("context", "The final options of the context role."),
    ("generation", "The final options of the generation role."),
    ("aggregated", "The final options of the aggregated role."),
    ("gpu_count", "How many GPUs the test asks for."),
    ("topology", "The parallel sizes as text, such as `ctxtp2pp2_gentp4ep4`."),
];

/// Whether a test can read `name` without anyone declaring it: an option, a shorthand or its own.
pub fn is_built_in(name: &str) -> bool {
    OWN_NAMES.iter().any(|(own, _)| *own == name)
        || longhand(name).is_some()
        || options::SERVER.get(name).is_some()
}

/// The only defaults that specs can read, so that a change to the tables never changes a config.
fn readable_default(path: &[&str]) -> Option<Value> {
    Some(match path {
        [
            "tensor_parallel_size"
            | "pipeline_parallel_size"
            | "context_parallel_size"
            | "num_instances",
        ] => 1.into(),
        ["enable_attention_dp"] => false.into(),
        ["max_batch_size"] => Effective::DEFAULT_BATCH.into(),
        ["max_num_tokens"] => Effective::DEFAULT_TOKENS.into(),
        ["kv_cache_config", "tokens_per_block"] => Effective::DEFAULT_BLOCK.into(),
        _ => return None,
    })
}

impl<'p> Machine<'p> {
    /// Reads a name that is neither local nor declared. Returns the steps that it did not need.
    pub fn final_value(
        &mut self,
        name: &str,
        span: Span,
        steps: &'p [Step],
        place: Place,
    ) -> Outcome<(Value, &'p [Step])> {
        self.require_final(name, span, place)?;
        let members = steps
            .iter()
            .map_while(|step| if let Step::Member(member) = step { Some(member) } else { None });
        let whole = members.clone().last().map_or(span, |last| span.to(last.span));
        let path: Vec<&str> =
            std::iter::once(name).chain(members.map(|member| member.text.as_str())).collect();
        let rest = &steps[path.len() - 1..];
        match (name, Role::named(name), place.role) {
            ("name", ..) => Ok((Value::Str(self.run.name.clone()), steps)),
            ("topology", ..) => Ok((self.topology()?, steps)),
            ("gpu_count", ..) => Ok((self.gpu_count(span)?, steps)),
            // A missing model is reported with the test's keys.
            ("model", ..) => Ok((self.lookup(&["model"])?.ok_or(Failed)?.value, steps)),
            ("workload" | "params", ..) => {
                let node = self.lookup(&path)?;
                Ok((self.found(node, &path, "this test", whole)?, rest))
            }
            (_, Some(role), _) if path.len() > 1 && self.run.roles.contains(&role) => {
                Ok((self.read_option(role, &path[1..], whole)?, rest))
            }
            (_, Some(role), _) => {
                let message = match self.run.roles.contains(&role) {
                    true => format!("a role is not read whole; name an option, as in `{name}.tp`"),
                    false => format!("this test has no {name} role"),
                };
                Err(self.error(code::INVALID_EXPRESSION, span, message).into())
            }
            (_, None, Some(role)) => Ok((self.read_option(role, &path, whole)?, rest)),
            (_, None, None) => Err(self
                .error(
                    code::UNKNOWN_NAME,
                    span,
                    format!("`{name}` is an option, and there is no role here to read it from"),
                )
                .help(format!("write `context.{name}` or `generation.{name}`"))
                .into()),
        }
    }

    fn require_final(&mut self, name: &str, span: Span, place: Place) -> Outcome<()> {
        if !self.program.unresolved.is_empty() && self.program.unresolved.contains(&span) {
            return Err(Failed);
        }
        let is_set = place.role.is_some_and(|role| {
            self.draft.has(role.name(), name) || self.draft.has("server", name)
        });
        if !is_built_in(name) && !is_set {
            let hint = name_hint(name, Vec::new(), self.program);
            return Err(self
                .error(code::UNKNOWN_NAME, span, format!("unknown name `{name}`"))
                .help(hint)
                .into());
        }
        if self.run.subject == Subject::Test && self.run.is_final {
            return Ok(());
        }
        let message = format!("`{name}` is a final value of a test, which is not known here");
        let through = self
            .waiting
            .first()
            .map(|waiting| (waiting.span, format!("read through `{}`", waiting.name)));
        let at_statement = self.run.frames.last().map(|frame| frame.statement);
        let finding = self.error(code::INVALID_EXPRESSION, span, message);
        if let Some((span, text)) = through {
            finding.related(span, text);
        }
        Err(finding
            .help(match at_statement {
                Some(_) => {
                    "conditions of `if` statements and keys come before final values; use a loop \
                     variable, a parameter, or `a if condition else b` in the value"
                }
                None => "only the values in a test, a suite or a profile can read it",
            })
            .into())
    }

    /// What `role` ends up with at `path`, else what it inherits.
    pub fn option(&mut self, role: Role, path: &[&str]) -> Outcome<Option<Node>> {
        let first = longhand(path[0]).unwrap_or(path[0]);
        let mut full = vec![role.name(), first];
        full.extend(&path[1..]);
        if !self.draft.has(role.name(), first) {
            full[0] = "server";
        }
        self.lookup(&full)
    }

    pub fn option_or_default(&mut self, role: Role, path: &[&str]) -> Outcome<Option<Value>> {
        let node = self.option(role, path)?;
        node.iter().for_each(|node| {
            self.note_read(node, || format!("{}.{}", role.name(), path.join(".")))
        });
        let long = [longhand(path[0]).unwrap_or(path[0])];
        Ok(node
            .map(|node| node.value)
            .or_else(|| readable_default(if path.len() == 1 { &long } else { path })))
    }

    fn read_option(&mut self, role: Role, path: &[&str], span: Span) -> Outcome<Value> {
        match self.option_or_default(role, path)? {
            Some(value) => Ok(value),
            None => self.found(None, path, &format!("the {} role", role.name()), span),
        }
    }

    fn found(
        &mut self,
        node: Option<Node>,
        path: &[&str],
        place: &str,
        span: Span,
    ) -> Outcome<Value> {
        match node {
            Some(node) => {
                self.note_read(&node, || path.join("."));
                Ok(node.value)
            }
            // The statement that would have set it may be the one that was lost.
            None if self.run.has_gaps => Err(Failed),
            // A required param is reported as missing in its own right.
            None if path[0] == "params"
                && self
                    .run
                    .required_params
                    .iter()
                    .any(|(key, ..)| path.get(1) == Some(&key.as_str())) =>
            {
                Err(Failed)
            }
            None => Err(self
                .error(
                    code::UNKNOWN_NAME,
                    span,
                    format!("`{}` is not set in {place}", path.join(".")),
                )
                .help("set it; it has no default that a spec can read")
                .into()),
        }
    }

    fn note_read(&mut self, node: &Node, name: impl FnOnce() -> String) {
        self.referenced.insert(node.span());
        if let Some(map) = node.value.as_map() {
            map.for_each_leaf(&mut |_, leaf| self.referenced.extend([leaf.span()]));
        }
        if let Some(evidence) = &mut self.run.evidence {
            evidence.push((name(), node.clone()));
        }
    }

    /// A parallel size or a count. One that is no int is reported by the rules.
    fn size(&mut self, role: Role, option: &str) -> Outcome<i64> {
        match self.option_or_default(role, &[option])? {
            None | Some(Value::Null) => Ok(1),
            Some(value) => value.as_int().ok_or_else(|| {
                let span = self.waiting.last().map(|waiting| waiting.span).unwrap_or_default();
                let message = format!(
                    "`{}.{option}` must be an int to be counted, not {}",
                    role.name(),
                    value.kind()
                );
                self.error(code::INVALID_EXPRESSION, span, message).into()
            }),
        }
    }

    fn topology(&mut self) -> Outcome<Value> {
        let mut parts = Vec::new();
        for &role in self.run.roles {
            parts.push(role.topology([
                self.size(role, "tp")?,
                self.size(role, "pp")?,
                self.size(role, "cp")?,
                self.size(role, "ep")?,
            ]));
        }
        Ok(parts.join("_").into())
    }

    fn gpu_count(&mut self, span: Span) -> Outcome<Value> {
        if let written @ Some(_) = self.lookup(&["gpu_count"])? {
            return self.found(written, &["gpu_count"], "this test", span);
        }
        let mut total = 0_i64;
        for &role in self.run.roles {
            let mut gpus = 1_i64;
            for factor in ["num_instances", "tp", "pp", "cp"] {
                gpus = gpus.saturating_mul(self.size(role, factor)?);
            }
            total = total.saturating_add(gpus);
        }
        Ok(total.into())
    }
}

//! Evaluates one test into the plan.

use std::sync::{Arc, LazyLock};

use super::draft::Seed;
use super::expand::Instance;
use super::machine::{Machine, Place, Subject};
use crate::diagnostic::{Finding, Level, code};
use crate::engine::hardware::Gpu;
use crate::limits;
use crate::plan::{Format, NodeId, Plan, Raised, Role, Suite, Test, Worker, keys, node_id};
use crate::source::Span;
use crate::value::{Declared, Key, Map, Node, Text, Value};

/// The key `server` and what it starts with, and what each role starts with.
static DEFAULTS: LazyLock<(Key, [Seed; 3], [Seed; 1])> = LazyLock::new(|| {
    let of_server = [
        ("model".into(), None),
        ("hostname".into(), Some("localhost".into())),
        ("backend".into(), Some("pytorch".into())),
    ];
    ("server".into(), of_server, [("num_instances".into(), Some(1.into()))])
});

impl<'p> Machine<'p> {
    /// Returns the test and what was found in it; nothing once the project's steps have run out.
    pub fn test(&mut self, instance: &Instance<'p>, plan: &Plan) -> Option<(Test, Vec<Raised>)> {
        if self.program.budget.is_spent() {
            return None;
        }
        self.steps_left = limits::STEPS_PER_TEST;
        self.replay_or(instance, |machine| {
            machine.run_test(instance, &[Role::Context, Role::Generation]);
            if machine.run.wants_aggregated {
                let was_steered = machine.run.is_steered;
                machine.findings.0.clear();
                machine.run_test(instance, &[Role::Aggregated]);
                machine.run.is_steered |= was_steered;
            }
        });
        self.report_overwritten();
        let keys = self.resolve_root(&["extra"]);
        let has_known_keys = self.check_values(&keys::SUITE, &keys);
        let mut test = self.assemble(instance, keys);
        test.is_whole &= has_known_keys;
        self.check_format(&mut test);
        self.check_own_keys(&mut test, plan);
        test.derive_gpus(plan.project.releases);

        let mut raised = Vec::new();
        self.check_assertions(&mut raised);
        self.check_hiding(&mut raised);
        raised.extend(std::mem::take(&mut self.findings).0.into_iter().map(Raised::from));
        Some((test, raised))
    }

    /// Runs the suite's statements and the test's.
    fn run_test(&mut self, instance: &Instance<'p>, roles: &'static [Role]) {
        self.begin(Subject::Test, &instance.name);
        (self.run.roles, self.run.loops) = (roles, instance.scope);
        let (server, of_server, of_role) = &*DEFAULTS;
        self.draft.seed(*server, of_server);
        roles.iter().for_each(|role| self.draft.seed(role.key(), of_role));
        let named = instance.declaration.suite.as_ref();
        self.run.suite =
            named.and_then(|name| self.program.suite_index.get(name.text.as_str()).copied());
        match self.run.suite {
            Some(suite) => {
                let suite = self.program.suites[suite];
                let via = self.via("suite", &suite.name);
                self.run_body(&suite.body, Place::default(), Some(via), true);
            }
            None => self.run.has_gaps |= named.is_some(),
        }
        self.run_body(&instance.declaration.body, Place::IN_LOOPS, None, false);
    }

    fn assemble(&mut self, instance: &Instance<'p>, keys: Map) -> Test {
        let span = instance.name.span;
        let shared = |key: &str| match keys.get(key) {
            Some(Node { value: Value::Map(map), .. }) => Some(map.clone()),
            _ => None,
        };
        let workers = self.run.roles.iter().map(|&role| {
            let options = shared(role.name());
            let mut worker = Worker {
                role,
                is_written: options.is_some(),
                options: options.unwrap_or_default(),
                env: None,
                span,
            };
            if let Some(env) = worker.options.get("env").cloned() {
                self.check_values(&keys::TEST, &Map::from_iter([("env".into(), env.clone())]));
                worker.env = if let Value::Map(env) = env.value { Some(env) } else { None };
                worker.options = Arc::new(worker.options.filtered(|key| key.as_str() != "env"));
                self.check_env(worker.env());
            }
            worker
        });
        let workers = workers.collect();
        let model = keys.get("model").and_then(|node| match &node.value {
            Value::Declared(declared) if let Declared::Model { index, .. } = **declared => {
                self.program.models[index].1.get().cloned()
            }
            _ => None,
        });
        let format = keys
            .get("format")
            .map_or(Some(Format::default()), |node| Format::named(node.value.as_str()?));
        let is_broken = |key: &str| keys.get(key).is_some_and(|node| node.value.as_map().is_none());
        let has_broken_map =
            is_broken("server") || self.run.roles.iter().any(|role| is_broken(role.name()));
        Test {
            loop_values: self.loop_values(instance.scope),
            is_whole: !self.run.has_gaps && format.is_some() && !has_broken_map,
            model,
            suite: self.run.suite,
            server: shared("server").unwrap_or_default(),
            workers,
            allows: std::mem::take(&mut self.run.allows),
            discarded: self.discarded_options(),
            keys,
            ..Test::new(instance.name.text.clone(), span, format.unwrap_or_default())
        }
    }

    /// Sorts what was overwritten or unset: options go to the rules, tcc's own keys are checked here.
    fn discarded_options(&mut self) -> Vec<(Option<Role>, Map)> {
        let mut options = Vec::new();
        for (key, node) in std::mem::take(&mut self.draft.discarded) {
            let role = Role::named(key.as_str());
            match node.value.as_map() {
                Some(map) if role.is_some() || key.as_str() == "server" => {
                    options.push((role, map.filtered(|key| key.as_str() != "env")))
                }
                _ => drop(self.check_values(&keys::SUITE, &Map::from_iter([(key, node)]))),
            }
        }
        options
    }

    /// Refuses what the test's format has no place for.
    fn check_format(&mut self, test: &mut Test) {
        let format = test.format;
        let extra = self.resolve_patch("extra");
        let several =
            test.keys.at("workload.concurrency").filter(|node| node.value.as_list().is_some());
        let misfits = [
            (
                extra.as_ref().map(|(_, origin)| origin.span),
                format.is_multi_node(),
                "`extra` is only for multi-node formats",
                "set `format`, or put the keys in `server { }`",
            ),
            (
                several.map(Node::span),
                format.is_multi_node(),
                "only multi-node formats take a list of concurrencies",
                "repeat the test with `for`",
            ),
            (
                test.worker(Role::Aggregated).map(|worker| worker.span),
                format.can_aggregate(),
                "this test's format has no aggregated role",
                "set `format = \"srt-slurm\"`, or use `context` and `generation`",
            ),
        ];
        let was_whole = test.is_whole;
        for (span, fits, message, help) in misfits {
            if let Some(span) = span.filter(|_| !fits) {
                test.is_whole = false;
                if was_whole {
                    self.error(code::INVALID_SPEC, span, message).help(help);
                }
            }
        }
        test.extra = extra.map(|(patch, _)| patch).unwrap_or_default();
    }

    fn check_own_keys(&mut self, test: &mut Test, plan: &Plan) {
        let suite = test.suite.map(|suite| &plan.suites[suite]);
        if test.keys.get("model").is_none() && test.is_whole {
            self.error(code::INVALID_SPEC, test.span, format!("test `{}` has no model", test.name))
                .help("add `model = NAME`, naming a `model` declaration");
        }
        for gpu in test.keys.get("gpus").and_then(|gpus| gpus.value.as_list()).unwrap_or_default() {
            self.named(Some(gpu), "GPU", Gpu::named, Gpu::names());
        }
        self.check_env(test.keys.section("env"));
        self.check_marks(test.keys.section("marks"), plan.project.text("marks_from").is_some());
        self.check_params(test, suite);
        test.file = match test.keys.get("file") {
            Some(file) => self.relative_path(file, &[".yaml", ".yml"]).unwrap_or_default(),
            None => ["disagg_config_", &test.name, ".yaml"].concat().into(),
        };
        let reported = self.findings.len();
        test.node_ids = self.node_ids(test, suite);
        let lists = test
            .keys
            .get("lists")
            .filter(|lists| lists.value.as_list().is_some_and(|lists| !lists.is_empty()));
        let has_case = suite.is_some() || test.keys.get("node_id").is_some();
        if let Some(lists) = lists.filter(|_| !has_case && test.is_whole) {
            self.error(
                code::INVALID_SPEC,
                lists.span(),
                format!("test `{}` has no node ID to put in a list", test.name),
            )
            .help(
                "give it a suite, or set `node_id` to the hand-written pytest case that uses \
                 its config",
            );
        }
        // Without its ID, its waivers would look stale.
        test.is_whole &= self.findings.len() == reported && has_case != test.node_ids.is_empty();
    }

    fn node_ids(&mut self, test: &Test, suite: Option<&Suite>) -> Vec<NodeId> {
        let (id, written) = (test.keys.get("id"), test.keys.get("node_id"));
        let misplaced = match suite {
            Some(_) => written.map(|node| {
                (
                    node,
                    "a test with a suite gets its node ID from the suite",
                    "set `id` for the text in its brackets",
                )
            }),
            None => id.filter(|_| test.is_whole).map(|node| {
                (node, "`id` needs a suite", "name a suite, or give the whole `node_id`")
            }),
        };
        if let Some((node, message, help)) = misplaced {
            self.error(code::INVALID_SPEC, node.origin.key, message).help(help);
        }
        let candidates: Vec<(Text, Span)> = match suite {
            Some(suite) if suite.function.is_empty() => Vec::new(),
            Some(suite) => {
                let text = id.map_or(Some(test.name.as_str()), |id| id.value.as_str());
                let span = id.filter(|id| id.origin.via.is_none()).map_or(test.span, Node::span);
                text.map(|text| ([&suite.function, "[", text, "]"].concat().into(), span))
                    .into_iter()
                    .collect()
            }
            None => written
                .into_iter()
                .flat_map(Node::one_or_many)
                .filter_map(|item| Some((item.value.as_text()?.clone(), item.span())))
                .collect(),
        };
        let fit = candidates.into_iter().filter_map(|(text, span)| match node_id::unfit(&text) {
            None => Some(NodeId { text, span }),
            Some(problem) => {
                let message = format!(
                    "a test list cannot carry the node ID {}: {problem}",
                    Value::Str(text).brief()
                );
                self.error(code::INVALID_SPEC, id.map_or(span, Node::span), message)
                    .help("keep to letters, digits and `_ . - / =`");
                None
            }
        });
        fit.collect()
    }

    /// Evaluates the assertions. In a test a failed one is for the rules to weigh; elsewhere it stands.
    pub fn check_assertions(&mut self, raised: &mut Vec<Raised>) {
        for (condition, message, place) in std::mem::take(&mut self.run.assertions) {
            if self.run.has_gaps {
                return;
            }
            self.run.evidence = Some(Vec::new());
            let holds = self.condition(condition, place);
            let evidence = self.run.evidence.take().unwrap_or_default();
            let Ok(false) = holds else { continue };
            let Ok(text) = self.evaluate(message, place) else { continue };
            let text = text.as_str().map_or_else(|| text.brief(), str::to_owned);
            let mut finding =
                Finding::new(Level::Error, code::ASSERTION_FAILED, condition.span, text);
            finding.label("this is false");
            for (name, node) in evidence.iter().take(8) {
                finding.involving(&node.origin, &format!("{name} is {}", node.value.brief()));
            }
            match self.run.subject {
                Subject::Test => raised.push(Raised { role: place.role, ..finding.into() }),
                _ => self.findings.0.push(finding),
            }
        }
    }

    fn check_hiding(&mut self, raised: &mut Vec<Raised>) {
        for hiding in std::mem::take(&mut self.run.hiding) {
            let (name, role) = (hiding.name.as_str(), hiding.role);
            let Ok(Some(hidden)) = self.option_or_default(role, &[name]) else { continue };
            if hidden == hiding.value
                || hidden.as_text().is_some_and(|text| hiding.value.as_text() == Some(text))
            {
                continue;
            }
            let message = format!(
                "`{name}` here is {}, while the option of that name is {}",
                hiding.value.brief(),
                hidden.brief()
            );
            let mut finding =
                Finding::new(Level::Warning, code::HIDDEN_OPTION, hiding.span, message);
            let node = self.option(role, &[name]).ok().flatten();
            finding.involving(node.as_ref().map(|node| &node.origin), "the option");
            finding.help(format!(
                "rename the variable; to read the option, write `{}.{name}`",
                role.name()
            ));
            raised.push(Raised { role: Some(role), ..finding.into() });
        }
    }
}

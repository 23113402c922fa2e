//! Evaluates the project, constants, models and lists.

use std::sync::Arc;

use super::machine::{Failed, Machine, Outcome, Place, Subject, Waiting};
use super::program::GlobalKind;
use crate::diagnostic::code;
use crate::engine::hardware::Gpu;
use crate::engine::support::Quant;
use crate::plan::{List, Model, Plan, Project, keys};
use crate::syntax::ast::Definition;
use crate::value::{Change, Declared, Key, Map, Node, Origin, Patch, Value};
use crate::words::{choices, is_identifier};

impl<'p> Machine<'p> {
    /// A plan with everything but its tests.
    pub fn declarations(&mut self) -> Plan {
        let program = self.program;
        for global in 0..program.globals.len() {
            self.global(global).ok();
        }
        let mut plan = Plan::default();
        for (global, model) in &program.models {
            if let (GlobalKind::Model(_, definition), Some(model)) =
                (program.globals[*global].kind, model.get())
            {
                plan.models.push(model.clone());
                plan.drafters
                    .entry(model.path.clone())
                    .or_default()
                    .extend(self.drafts_for(definition));
            }
        }
        plan.project = program.project.map(|project| self.project(project)).unwrap_or_default();
        plan.lists = program.lists.iter().map(|list| self.list(list)).collect();
        plan.suites = program.suites.iter().map(|suite| self.suite(suite)).collect();
        plan
    }

    /// The value of a top-level name. All are known before any test runs.
    pub fn global(&mut self, index: usize) -> Outcome<Value> {
        let global = &self.program.globals[index];
        if let Some(value) = global.value.get() {
            return value.clone();
        }
        let name = global.name;
        if let Some(first) = self.waiting.iter().position(|waiting| waiting.span == name.span) {
            return Err(self.cycle(first));
        }
        // It may be needed in the middle of another declaration, whose state is put aside.
        let aside = (
            std::mem::take(&mut self.bindings),
            std::mem::take(&mut self.draft),
            std::mem::take(&mut self.run),
        );
        self.begin(Subject::Other, name);
        let waiting =
            Waiting { name: name.text.as_str().into(), span: name.span, is_setting: false };
        let value = self.waiting_for(waiting, |machine| match global.kind {
            GlobalKind::Constant(expression) => machine.evaluate(expression, Place::default()),
            GlobalKind::Model(index, definition) => machine.model(index, definition),
            GlobalKind::List(index) => {
                Ok(Value::Declared(Arc::new(Declared::List { index, name: name.text.clone() })))
            }
        });
        (self.bindings, self.draft, self.run) = aside;
        global.value.get_or_init(|| value).clone()
    }

    /// Runs a declaration that is no test, and gives its keys but those in `except`.
    fn keys_of(&mut self, definition: &'p Definition, except: &[&str]) -> Map {
        self.begin(Subject::Other, &definition.name);
        self.steps_left += crate::limits::STEPS_PER_TEST / 10;
        self.run_body(&definition.body, Place::default(), None, false);
        self.report_overwritten();
        let keys = self.resolve_root(except);
        self.check_assertions(&mut Vec::new());
        keys
    }

    fn model(&mut self, index: usize, definition: &'p Definition) -> Outcome<Value> {
        // Models may name one another in `drafts_for`, so that key waits until all exist.
        let mut facts = self.keys_of(definition, &["drafts_for"]);
        self.check_keys(&keys::MODEL, &facts, &definition.name);
        self.check_env(facts.section("env"));
        if let Some(Node { value: Value::Str(path), origin }) = facts.get("hf_config") {
            match (self.program.read_facts)(path, origin) {
                Ok(read) => facts = read.iter().chain(facts.iter()).cloned().collect(),
                Err(problem) => drop(
                    self.error(code::UNREADABLE_FILE, origin.span, problem)
                        .help("name a checkpoint's config.json, relative to the specs folder"),
                ),
            }
        }
        let quant = self.named(
            facts.get("quant"),
            "format of weights",
            Quant::named,
            Quant::all().iter().map(|quant| quant.name.as_str()),
        );
        let path = facts.get("path").and_then(|path| path.value.as_text()).ok_or(Failed)?.clone();
        // Where the experts have a format of their own, either may decide what runs.
        let of_experts =
            facts.get("expert_quant").and_then(|node| Quant::named(node.value.as_str()?));
        let quants =
            quant.into_iter().flat_map(|quant| [Some(quant), of_experts]).flatten().collect();
        let model = Model { name: definition.name.text.clone(), path: path.clone(), facts, quants };
        self.program.models[index].1.get_or_init(|| Arc::new(model));
        Ok(Value::Declared(Arc::new(Declared::Model { index, path })))
    }

    fn drafts_for(&mut self, definition: &'p Definition) -> Option<Node> {
        self.begin(Subject::Other, &definition.name);
        self.run_body(&definition.body, Place::default(), None, false);
        let targets = self.lookup(&["drafts_for"]).ok()??;
        self.check_values(&keys::MODEL, &Map::from_iter([("drafts_for".into(), targets.clone())]));
        Some(targets)
    }

    /// Looks up a string in one of the engine's tables.
    pub fn named<T>(
        &mut self,
        node: Option<&Node>,
        what: &str,
        find: fn(&str) -> Option<T>,
        names: impl Iterator<Item = &'static str> + Clone,
    ) -> Option<T> {
        let (name, span) = (node?.value.as_str()?, node?.span());
        let found = find(name);
        if found.is_none() {
            let names = names.map(|name| -> &str { name });
            self.error(
                code::INVALID_SPEC,
                span,
                format!("{} is no known {what}", node?.value.brief()),
            )
            .help(choices(name, names));
        }
        found
    }

    fn project(&mut self, definition: &'p Definition) -> Project {
        let keys = self.keys_of(definition, &[]);
        self.check_keys(&keys::PROJECT, &keys, &definition.name);
        let is_name = |name: &str| {
            name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
        };
        self.require(
            keys.get("name"),
            is_name,
            "a project's name holds only letters, digits, `_`, `.` and `-`",
        );
        let is_module = |module: &str| {
            module
                .split('.')
                .all(|part| is_identifier(part) && !super::suite::PYTHON_KEYWORDS.contains(&part))
        };
        self.require(
            keys.get("marks_from"),
            is_module,
            "`marks_from` must be a Python module, such as \"defs.conftest\"",
        );
        let is_comment = |text: &str| {
            !text.contains(|c: char| {
                c.is_control() && !"\n\t".contains(c)
                    || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(c)
            })
        };
        self.require(
            keys.get("header"),
            is_comment,
            "a comment cannot hold the control characters in this header",
        );
        let declares_encoding = |line: &str| line.contains("coding:") || line.contains("coding=");
        let is_plain = |text: &str| !text.lines().take(2).any(declares_encoding);
        self.require(
            keys.get("header"),
            is_plain,
            "Python would take `coding:` in the first two lines for the file's encoding",
        );
        let is_module_file = |path: &str| path.ends_with(".py");
        self.require(keys.get("params_file"), is_module_file, "`params_file` must end in .py");
        Project::new(keys)
    }

    fn list(&mut self, definition: &'p Definition) -> List {
        let keys = self.keys_of(definition, &["condition"]);
        self.check_keys(&keys::LIST, &keys, &definition.name);
        let gpu = self.named(keys.get("gpu"), "GPU", Gpu::named, Gpu::names());
        let file = keys
            .get("file")
            .and_then(|file| self.relative_path(file, &[".txt", ".yml"]))
            .unwrap_or_default();
        self.require(
            keys.get("file"),
            |file| file.rsplit('/').next() != Some("waives.txt"),
            "waives.txt is no test list",
        );
        let mut list = List {
            name: definition.name.text.clone(),
            span: definition.name.span,
            file,
            keys,
            condition: Map::default(),
        };
        let written = self.resolve_patch("condition");
        if list.is_test_db() {
            let patches = [
                derived_condition(&list.keys, gpu),
                written.map(|(patch, _)| patch).unwrap_or_default(),
            ];
            let condition =
                patches.iter().try_fold(Map::default(), |condition, patch| patch.apply(&condition));
            list.condition = condition.map_err(|error| self.not_a_map(&error)).unwrap_or_default();
            let is_held = |code: &&str| {
                list.file.contains(code) || mentions(&list.condition.clone().into(), code)
            };
            if let Some(code) = crate::plan::node_id::TEMPLATE_CODE.into_iter().find(is_held) {
                self.error(
                    code::INVALID_SPEC,
                    list.span,
                    format!("lists are Mako templates, where `{code}` starts code"),
                )
                .help("remove it from this list's `file` and `condition`");
            }
        } else if let Some((_, origin)) = written {
            self.error(code::INVALID_SPEC, origin.span, "a QA list has no condition")
                .help("remove it, or name a test-db file, which ends in .yml");
        }
        list
    }
}

/// Whether any key or string in `value` holds `text`.
fn mentions(value: &Value, text: &str) -> bool {
    match value {
        Value::Map(map) => {
            map.iter().any(|(key, node)| key.as_str().contains(text) || mentions(&node.value, text))
        }
        Value::List(_) => {
            value.as_list().into_iter().flatten().any(|node| mentions(&node.value, text))
        }
        _ => value.as_str().is_some_and(|string| string.contains(text)),
    }
}

/// What a list's `gpu_count`, `gpu` and `stage` put into its test-db condition.
fn derived_condition(keys: &Map, gpu: Option<&Gpu>) -> Patch {
    let section = |name: &str, key: &str, value: Value, origin: &Origin| {
        let map = Map::from_iter([(key.into(), Node::new(value, origin.clone()))]);
        (Key::from(name), Change::Set(Node::new(map, origin.clone())))
    };
    let count = keys.get("gpu_count").map(|count| {
        let range = Map::from_iter(["gte", "lte"].map(|bound| (bound.into(), count.clone())));
        section("ranges", "system_gpu_count", range.into(), &count.origin)
    });
    let wildcard = keys.get("gpu").zip(gpu).map(|(node, gpu)| {
        section(
            "wildcards",
            "gpu",
            Value::list_of([gpu.wildcard.as_str()], &node.origin),
            &node.origin,
        )
    });
    let stage = keys
        .get("stage")
        .map(|stage| section("terms", "stage", stage.value.clone(), &stage.origin));
    Patch([count, wildcard, stage].into_iter().flatten().collect())
}

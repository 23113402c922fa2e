//! What the interpreter does in place of code that it cannot follow: it forgets all that the code
//! could change.
//!
//! No object is both known and within reach of an unknown value. So where an object goes into
//! something unknown, it is forgotten too.

use ruff_python_ast::Stmt;
use rustc_hash::FxHashSet;

use super::changes::Sighting;
use super::fixtures::gives_ids_unseen;
use super::footprint::{DottedName, Footprint};
use super::interpreter::Interpreter;
use super::value::{
    Flavour, MethodKind, Names, Namespace, PyArgs, PyValue, SequenceKind, is_test_name,
};

/// Through these, code gets at the names of its own scope.
const LOCAL_REFLECTION: [&str; 2] = ["builtins.locals", "builtins.vars"];

/// Through these, code gets at the names of its module, or of the module that has called it.
const GLOBAL_REFLECTION: [&str; 10] = [
    "builtins.__import__",
    "builtins.eval",
    "builtins.exec",
    "builtins.globals",
    "importlib.import_module",
    "inspect.currentframe",
    "inspect.getmodule",
    "inspect.stack",
    "sys._getframe",
    "sys.modules",
];

impl<'a> Interpreter<'a> {
    /// Passes over code of `scope` that may run any number of times.
    pub fn pass_over(&mut self, code: &Footprint<'a>, scope: &'a Namespace<'a>) {
        // If the steps run out here, the next step fails.
        let _ = self.charge(code.size);
        if let Some(trace) = &mut self.trace {
            code.attributes.iter().for_each(|name| trace.note_attribute(name));
            code.mentions.iter().for_each(|it| trace.note_skipped(it.name));
        }
        let within_reach = self.reach(code, scope);
        self.forget(within_reach);
        code.bound.iter().for_each(|name| scope.set(name, PyValue::Unknown));
    }

    /// Unknown code has got hold of these values.
    pub fn forget(&mut self, values: impl IntoIterator<Item = PyValue<'a>>) {
        let mut open: Vec<_> =
            values.into_iter().filter(|it| it.settled().address().is_some()).collect();
        let mut seen = FxHashSet::default();
        while let Some(value) = open.pop().map(PyValue::settled) {
            if value.address().is_some_and(|it| seen.insert(it))
                && (self.mark_forgotten(value) || self.may_lead_to_more(value))
            {
                open.extend(self.contents(value));
            }
        }
    }

    /// Returns whether this changes anything. A test is not taken to change functions, classes or
    /// the config map, only the data that those lead to.
    fn mark_forgotten(&mut self, value: PyValue<'a>) -> bool {
        let is_in_test = self.trace.is_some();
        let flag = match value {
            PyValue::Class(_) | PyValue::Function(_) if is_in_test => {
                return self.charge(1).is_ok();
            }
            PyValue::Dict(it) if is_in_test && it.is_config_map.get() => return false,
            PyValue::Sequence(it) => {
                it.changes.advance();
                &it.is_forgotten
            }
            PyValue::Dict(it) | PyValue::Config(it) => {
                it.changes.advance();
                &it.is_forgotten
            }
            // Nothing can set the name of an enum's member.
            PyValue::Instance(it) if it.flavour() != Flavour::Enum => &it.is_forgotten,
            PyValue::Class(it) => &it.is_forgotten,
            PyValue::Function(it) => &it.is_forgotten,
            PyValue::Module(it) => &it.is_forgotten,
            _ => return false,
        };
        self.raise(flag)
    }

    /// Whether to look again into a value that was forgotten before, which is done while steps last.
    /// The names that a function uses keep their values once its module has run.
    fn may_lead_to_more(&mut self, value: PyValue<'a>) -> bool {
        let is_running = |file| self.running.is_some_and(|it| it.module.file == file);
        let is_settled = matches!(value, PyValue::Function(it) if !is_running(it.span.file));
        !is_settled && self.charge(1).is_ok()
    }

    /// Unknown code has got hold of what these values hold, but not of themselves.
    pub fn forget_contents(&mut self, values: impl IntoIterator<Item = PyValue<'a>>) {
        for value in values {
            if self.charge(1).is_ok() {
                let contents = self.contents(value);
                self.forget(contents);
            }
        }
    }

    pub fn call_unknown(&mut self, callee: PyValue<'a>, arguments: &PyArgs<'a>) -> PyValue<'a> {
        self.note_fixture_options(arguments);
        self.forget(arguments.all().chain([callee]));
        // So do `patch.object` and `monkeypatch.setattr` name what they replace.
        if let [PyValue::Class(class), PyValue::Str(name, _), ..] = arguments.positional[..]
            && class.find(name).is_some()
        {
            self.store(&class.attributes, name, PyValue::Unknown);
        }
        PyValue::Unknown
    }

    /// Returns `result`, which was made from the items of `sources`. If it is unknown, those are
    /// forgotten. If it is an iterator or a view, it is known only until a source changes.
    pub fn made_from(&mut self, result: PyValue<'a>, sources: &[PyValue<'a>]) -> PyValue<'a> {
        let is_known = match result {
            PyValue::Sequence(sequence) => sequence.known_items().is_some(),
            PyValue::Dict(dict) => !dict.is_forgotten.get(),
            other => !other.is_unknown(),
        };
        if !is_known {
            self.forget_contents(sources.iter().copied());
        } else if let PyValue::Sequence(lazy) = result
            && matches!(lazy.kind, SequenceKind::Iterator | SequenceKind::View)
        {
            let sightings: Vec<_> = sources.iter().flat_map(|it| it.sightings()).collect();
            lazy.sightings.borrow_mut().extend(sightings);
        }
        result
    }

    /// Returns an iterator whose items were computed at once, though Python computes them when they
    /// are used. It is known only until the next statement.
    pub fn computed_early(&self, iterator: PyValue<'a>) -> PyValue<'a> {
        if let PyValue::Sequence(lazy) = iterator {
            lazy.sightings.borrow_mut().push(Sighting::of(&self.heap.clock));
        }
        iterator
    }

    /// Notes that code of `scope` has got hold of a value, which may be a means of reflection.
    pub fn note_reflection(&mut self, value: PyValue<'a>, scope: &'a Namespace<'a>) {
        if let PyValue::External(name) = value {
            self.forget(self.reflected(name, scope));
        }
    }

    /// Returns the scopes that code of `scope` gets at through a library's object of this name.
    fn reflected(&self, name: &str, scope: &'a Namespace<'a>) -> Vec<PyValue<'a>> {
        // `super()` takes the first argument of its method.
        let is_in_function = scope.outer.is_some() && !scope.is_class;
        if LOCAL_REFLECTION.contains(&name) || name == "builtins.super" && is_in_function {
            vec![PyValue::Module(scope)]
        } else if GLOBAL_REFLECTION.contains(&name) {
            self.running.into_iter().chain([scope.outermost()]).map(PyValue::Module).collect()
        } else {
            Vec::new()
        }
    }

    /// Notes that a fixture that is not known may have these options.
    fn note_fixture_options(&self, options: &PyArgs) {
        if gives_ids_unseen(|keyword| options.keyword(keyword).is_some()) {
            self.note_unseen_fixture();
        }
    }

    fn note_unseen_fixture(&self) {
        if let Some(running) = self.running {
            running.module.has_unseen_fixture.set(true);
        }
    }

    /// Returns the values that code can get at through `value`.
    fn contents(&mut self, value: PyValue<'a>) -> Vec<PyValue<'a>> {
        let values = |names: &Names<'a>| Vec::from_iter(names.values().copied());
        let contents = match value {
            PyValue::Sequence(it) => it.items.borrow().clone(),
            PyValue::Dict(it) | PyValue::Config(it) => {
                it.entries.borrow().values().map(|&(_, value)| value).collect()
            }
            PyValue::Instance(it) => {
                let mut contents =
                    it.class.map_or_else(Vec::new, |it| self.contents(PyValue::Class(it)));
                if contents.iter().any(may_change_its_class) {
                    contents.extend(it.class.map(PyValue::Class));
                }
                contents.extend(it.fields.borrow().values());
                contents
            }
            PyValue::Class(it) => {
                it.lineage().flat_map(|class| values(&class.attributes.borrow())).collect()
            }
            PyValue::Function(it) if !is_test_name(it.name) => {
                let code = it.footprint();
                let _ = self.charge(code.size);
                let mut values = self.reach(&code, self.scope(it.scope, Names::default(), false));
                values.extend(it.defaults.iter().map(|&(_, value)| value).chain(it.wrapper));
                values
            }
            PyValue::Partial(it) => it.arguments.all().chain([it.callee]).collect(),
            PyValue::Param(it) => it.values.clone(),
            PyValue::Module(it) => {
                let mut values = values(&it.names.borrow());
                values.retain(|it| !matches!(it, PyValue::Function(_) | PyValue::Import(_)));
                values
            }
            _ => Vec::new(),
        };
        let _ = self.charge(contents.len());
        contents
    }

    /// Unbinds what `code` may bind beyond its own scope, and returns the values that it can get at.
    fn reach(&mut self, code: &Footprint<'a>, scope: &'a Namespace<'a>) -> Vec<PyValue<'a>> {
        self.note_skips_in(code, scope);
        let imported = self.imports_of(code, scope);
        let mut values: Vec<_> = code.shared.iter().filter_map(|it| scope.lookup(it)).collect();
        // A name that becomes unknown may stand for its old value, or for what is imported.
        for value in code.bound.iter().flat_map(|it| [scope.get(it), imported.get(it)]).flatten() {
            if let PyValue::Function(function) = value.settled()
                && let Some((arguments, _)) = &function.fixture
            {
                self.note_fixture_options(arguments);
            }
            values.push(value);
        }
        for mention in &code.mentions {
            let meanings = [scope.lookup(mention.name), imported.get(mention.name)];
            if meanings.iter().all(Option::is_none) {
                values.extend(self.reflected(&["builtins.", mention.name].concat(), scope));
            }
            for meaning in meanings.into_iter().flatten() {
                values.extend(self.reach_through(meaning.settled(), mention, scope));
            }
        }
        if code.may_make_fixture {
            self.note_unseen_fixture();
        }
        values.extend(code.has_star_import.then(|| PyValue::Module(scope.outermost())));
        unbind_shared(code, scope);
        values
    }

    /// Runs the imports of `code`, and returns the names that they may bind.
    fn imports_of(&mut self, code: &Footprint<'a>, scope: &'a Namespace<'a>) -> &'a Namespace<'a> {
        let imported = self.scope(scope, Names::default(), false);
        for statement in &code.imports {
            // If the steps run out here, the next step fails.
            let _ = self.descend(|this| match statement {
                Stmt::Import(it) => this.import(it, imported),
                Stmt::ImportFrom(it) => this.import_from(it, imported),
                _ => Ok(()),
            });
        }
        imported
    }

    /// Returns what a mention gets at if its name stands for `value`. Of a module, that is only the
    /// member that it names.
    fn reach_through(
        &mut self,
        mut value: PyValue<'a>,
        mention: &DottedName<'a>,
        scope: &'a Namespace<'a>,
    ) -> Vec<PyValue<'a>> {
        let mut attributes = mention.attributes.iter();
        while let PyValue::Module(module) = value
            && let Some(access) = attributes.next()
        {
            value = self.member(module, &access.attr).ok().flatten().unwrap_or(value);
            if !access.ctx.is_load() {
                module.set(&access.attr, PyValue::Unknown);
            }
        }
        match (value, attributes.next()) {
            (PyValue::External(name), Some(access)) if !name.contains('.') => {
                self.reflected(&[name, ".", &access.attr].concat(), scope)
            }
            (PyValue::External(name), _) => self.reflected(name, scope),
            // To read a constant such as `self.MODEL_PATH` gets at nothing else.
            (PyValue::Instance(object), Some(access))
                if access.ctx.is_load()
                    && let Some(constant) =
                        object.field(&access.attr).or_else(|| object.class?.find(&access.attr))
                    && constant.address().is_none()
                    && !constant.is_unknown() =>
            {
                Vec::new()
            }
            _ => vec![value],
        }
    }
}

/// Whether a value is a method that gets at the class of its instance.
fn may_change_its_class(value: &PyValue) -> bool {
    let PyValue::Function(method) = value else { return false };
    method.role.get() == MethodKind::OfClass
        || ["type(", "__class__"].iter().any(|word| method.text().contains(word))
}

fn unbind_shared<'a>(code: &Footprint<'a>, scope: &'a Namespace<'a>) {
    for name in &code.shared {
        scope.outwards().for_each(|scope| scope.set(name, PyValue::Unknown));
    }
}

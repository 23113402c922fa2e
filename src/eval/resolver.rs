//! Resolves every name once, whether or not its expression is ever evaluated.
//!
//! So a misspelling in an overridden value or an untaken branch is reported, one in a profile is
//! reported once, and the editor learns what each name refers to.

use std::cell::LazyCell;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::functions;
use super::names::{Index, SymbolKind};
use super::program::{Completeness, GlobalKind, MOST_HINTS, Program, TestUse, UsePlace};
use super::vocabulary::{NameLookup, Vocabulary};
use crate::diagnostic::{Findings, code};
use crate::syntax::ast::{
    Block, Declaration, Declarations, Expression, ExpressionKind, File, Name, Path, SegmentKind,
    Statement, Step,
};
use crate::text::Span;
use crate::words::{Hint, count, joined};

/// Gathers the declarations and resolves every name in them.
pub fn resolve<'p>(
    files: &[&'p File],
    coverage: Completeness,
    vocabulary: &'p Vocabulary,
    findings: &mut Findings,
) -> (Program<'p>, Index) {
    let mut program = Program::gather(files, coverage, vocabulary, findings);
    let written_keys = LazyCell::new(|| written_keys(files));
    let mut resolver = Resolver {
        program: &program,
        findings,
        is_written_key: &|name| written_keys.contains(name),
        place: UsePlace::OutsideTests,
        test_uses: Vec::new(),
        index: Index::default(),
        declared: FxHashMap::default(),
        locals: FxHashMap::default(),
        in_scope: Vec::new(),
        unresolved: FxHashSet::default(),
    };
    resolver.declare_top_level();
    for declaration in files.iter().flat_map(|file| &file.declarations) {
        resolver.declaration(declaration, None);
    }
    let Resolver { index, unresolved, test_uses, .. } = resolver;
    program.test_uses = test_uses;
    program.unresolved = unresolved;
    (program, index)
}

struct Resolver<'r, 'p> {
    program: &'r Program<'p>,
    findings: &'r mut Findings,
    /// An option that the tables lack can still be read, if some statement sets it.
    is_written_key: &'r dyn Fn(&str) -> bool,
    place: UsePlace,
    test_uses: Vec<TestUse>,
    index: Index,
    /// The symbol of each top-level name, by where it is declared.
    declared: FxHashMap<Span, usize>,
    /// The symbols that a local name has in scope, innermost last.
    locals: FxHashMap<&'p str, Vec<usize>>,
    in_scope: Vec<&'p str>,
    unresolved: FxHashSet<Span>,
}

impl<'p> Resolver<'_, 'p> {
    fn declare_top_level(&mut self) {
        let program = self.program;
        let globals = program.globals.iter().map(|global| match global.kind {
            GlobalKind::Constant(_) => (global.name, SymbolKind::Constant),
            GlobalKind::Model(..) => (global.name, SymbolKind::Model),
            GlobalKind::List(_) => (global.name, SymbolKind::List),
        });
        let profiles =
            program.profiles.values().map(|profile| (&profile.name, SymbolKind::Profile));
        let suites = program.suites.values().map(|suite| (&suite.name, SymbolKind::Suite));
        for (name, kind) in globals.chain(profiles).chain(suites).sorted_by_key(|it| it.0.span) {
            self.declared.insert(name.span, self.index.add(name, kind, None));
        }
    }

    fn refer(&mut self, declared: &Name, at: Span) {
        self.index.symbols[self.declared[&declared.span]].uses.push(at);
    }

    /// Declares a local that can be named from `from` to the end of `block`.
    fn bind(&mut self, name: &'p Name, from: Span, block: Span) {
        let scope = Span::new(block.file, from.end().min(block.end())..block.end());
        let symbol = self.index.add(name, SymbolKind::Local, Some(scope));
        self.locals.entry(&name.text).or_default().push(symbol);
        self.in_scope.push(&name.text);
    }

    fn bind_all(&mut self, names: &'p [Name], from: Option<Span>, block: Span) {
        let mut seen = FxHashMap::default();
        for name in names {
            if let Some(first) = seen.insert(&name.text, name.span) {
                let message = format!("`{}` is declared twice", name.text);
                self.findings
                    .error(code::DUPLICATE_NAME, name.span, message)
                    .related(first, "first declared here");
            }
            self.bind(name, from.unwrap_or(name.span), block);
        }
    }

    fn scoped(&mut self, body: impl FnOnce(&mut Self)) {
        let before = self.in_scope.len();
        body(self);
        for name in self.in_scope.drain(before..) {
            self.locals.entry(name).or_default().pop();
        }
    }

    /// Resolves a declaration. `within` is the body of the `for` or `if` around it.
    fn declaration(&mut self, declaration: &'p Declaration, within: Option<Span>) {
        match declaration {
            Declaration::Project(definition)
            | Declaration::Model(definition)
            | Declaration::List(definition)
            | Declaration::Suite(definition)
            | Declaration::Profile(definition) => {
                if within.is_some() {
                    let message =
                        "a top-level `for` or `if` holds only `test`, `for`, `if` and `let`";
                    self.findings
                        .error(code::INVALID_SPEC, definition.name.span, message)
                        .help("declare this outside");
                }
                self.scoped(|this| {
                    this.bind_all(&definition.parameters, None, definition.body.span);
                    this.block(UsePlace::OutsideTests, &definition.body);
                });
            }
            Declaration::Test(test) => {
                self.expression(&test.name);
                test.suite.iter().for_each(|suite| self.suite(suite));
                self.block(UsePlace::TopOfTest, &test.body);
            }
            Declaration::Let(binding) => {
                self.expression(&binding.value);
                if let Some(block) = within {
                    self.bind(&binding.name, binding.value.span, block);
                }
            }
            Declaration::For(repeat) => {
                self.expression(&repeat.rows);
                self.scoped(|this| {
                    this.bind_all(&repeat.variables, Some(repeat.rows.span), repeat.body.span);
                    this.declarations(&repeat.body);
                });
            }
            Declaration::If(conditional) => {
                conditional.arms.iter().for_each(|(condition, _)| self.expression(condition));
                conditional.bodies().for_each(|body| self.declarations(body));
            }
        }
    }

    fn declarations(&mut self, body: &'p Declarations) {
        self.scoped(|this| {
            body.declarations.iter().for_each(|inner| this.declaration(inner, Some(body.span)))
        });
    }

    fn block(&mut self, place: UsePlace, block: &'p Block) {
        let outer = std::mem::replace(&mut self.place, place);
        self.scoped(|this| block.statements.iter().for_each(|it| this.statement(it, block.span)));
        self.place = outer;
    }

    fn statement(&mut self, statement: &'p Statement, block: Span) {
        match statement {
            Statement::Set { path, value } | Statement::Add { path, items: value } => {
                self.path(path);
                let reported = self.findings.len();
                self.expression(value);
                let key = path.last().and_then(|segment| segment.key());
                if let Some(form) =
                    key.and_then(|key| (self.program.vocabulary.form_of)(key.as_str()))
                {
                    self.findings.0[reported..]
                        .iter_mut()
                        .for_each(|unknown| _ = unknown.help(form));
                }
            }
            Statement::Within { path, body } => {
                self.path(path);
                let place = match self.place {
                    UsePlace::TopOfTest => UsePlace::UnderKeyOfTest,
                    place => place,
                };
                self.block(place, body);
            }
            Statement::Declare { path, .. } | Statement::Unset { path } => self.path(path),
            Statement::Use { name, arguments } => {
                self.profile(name, arguments.len());
                arguments.iter().for_each(|argument| self.expression(argument));
            }
            Statement::UseTest { name } => self.quoted_test(name),
            Statement::Let(binding) => {
                self.expression(&binding.value);
                self.bind(&binding.name, binding.value.span, block);
            }
            Statement::If(conditional) => {
                conditional.arms.iter().for_each(|(condition, _)| self.expression(condition));
                conditional.bodies().for_each(|body| self.block(self.place, body));
            }
            Statement::Assert { condition, message } => {
                self.expression(condition);
                self.expression(message);
            }
            Statement::Allow { at, reason, .. } => {
                at.iter().for_each(|path| self.path(path));
                self.expression(reason);
            }
        }
    }

    fn path(&mut self, path: &'p Path) {
        for segment in path {
            if let SegmentKind::Computed(key) = &segment.kind {
                self.expression(key);
            }
        }
    }

    fn suite(&mut self, name: &Name) {
        let program = self.program;
        match program.suites.get(name.text.as_str()) {
            Some(suite) => self.refer(&suite.name, name.span),
            None => self.unknown("suite", &name.text, name.span, || {
                Hint::near(&name.text, program.suites.keys().copied())
                    .unwrap_or_else(|| "declare it with `suite NAME { function = \"...\" }`".into())
            }),
        }
    }

    fn profile(&mut self, name: &Name, arguments: usize) {
        let program = self.program;
        let Some(profile) = program.profiles.get(name.text.as_str()) else {
            let (name, has_arguments, place) = (name.clone(), arguments > 0, self.place);
            return self.test_uses.push(TestUse { name, is_quoted: false, has_arguments, place });
        };
        self.refer(&profile.name, name.span);
        if profile.parameters.len() != arguments {
            self.unresolved.insert(name.span);
            let wanted = count(profile.parameters.len(), "argument");
            let message = format!("`{}` takes {wanted}, not {arguments}", name.text);
            let parameters = joined(profile.parameters.iter().map(|it| &it.text), ", ");
            self.findings
                .error(code::INVALID_SPEC, name.span, message)
                .related(profile.name.span, "declared here")
                .help(format!("write `use {}({parameters})`", name.text));
        }
    }

    fn quoted_test(&mut self, name: &'p Expression) {
        self.expression(name);
        let place = self.place;
        if place.refuses_test(name.span, self.findings) {
            self.unresolved.insert(name.span);
        } else if let Some(text) = name.plain_text() {
            let name = Name { text: text.into(), span: name.span };
            self.test_uses.push(TestUse { name, is_quoted: true, has_arguments: false, place });
        }
    }

    fn expression(&mut self, expression: &'p Expression) {
        match &expression.kind {
            ExpressionKind::Name(name) => self.name(name, expression.span, &[]),
            ExpressionKind::Access(base, steps) if let ExpressionKind::Name(name) = &base.kind => {
                self.name(name, base.span, steps);
                steps.iter().filter_map(Step::index).for_each(|index| self.expression(index));
            }
            ExpressionKind::Template(parts) => {
                let mut follows_dollar = false;
                for part in parts {
                    let reported = self.findings.len();
                    self.expression(part);
                    if let (true, ExpressionKind::Name(name)) = (follows_dollar, &part.kind)
                        && let Some(unknown) = self.findings.0.get_mut(reported)
                    {
                        unknown.help(format!(
                            "braces in double quotes hold an expression; for the environment \
                             variable, use single quotes: '${{{name}}}'"
                        ));
                    }
                    follows_dollar = part.plain_text().is_some_and(|text| text.ends_with('$'));
                }
            }
            kind => {
                if let ExpressionKind::Call(function, arguments) = kind {
                    self.call(function, arguments.len());
                }
                expression.for_each_child(&mut |child| self.expression(child));
            }
        }
    }

    fn call(&mut self, name: &Name, arguments: usize) {
        match functions::named(&name.text) {
            None => self.unknown("function", &name.text, name.span, || {
                Hint::among(&name.text, functions::ALL.iter().map(|function| function.name))
            }),
            Some(function) if !function.arguments.contains(&arguments) => {
                self.unresolved.insert(name.span);
                let message =
                    format!("`{}` cannot take {}", name.text, count(arguments, "argument"));
                self.findings
                    .error(code::INVALID_EXPRESSION, name.span, message)
                    .help(format!("write {}", function.signature));
            }
            Some(_) => {}
        }
    }

    fn name(&mut self, name: &str, span: Span, steps: &[Step]) {
        let program = self.program;
        if let Some(&symbol) = self.locals.get(name).and_then(|symbols| symbols.last()) {
            return self.index.symbols[symbol].uses.push(span);
        }
        if let Some(&global) = program.global_index.get(name) {
            return self.refer(program.globals[global].name, span);
        }
        match (program.vocabulary.look_up)(name, steps) {
            NameLookup::UnknownName if !(self.is_written_key)(name) => {
                let locals: Vec<&str> = self.in_scope.iter().rev().take(100).copied().collect();
                self.unknown("name", name, span, || program.name_hint(name, locals));
            }
            NameLookup::UnknownMember { member, known } if !(self.is_written_key)(&member.text) => {
                self.unresolved.insert(span);
                self.unknown("key", &member.text, member.span, || {
                    Hint::among(&member.text, known.iter().copied())
                });
            }
            _ => {}
        }
    }

    fn unknown(&mut self, kind: &str, name: &str, span: Span, hint: impl FnOnce() -> Hint) {
        self.unresolved.insert(span);
        if !self.program.may_have_lost(name) {
            let hint = (self.findings.len() < MOST_HINTS).then(hint);
            let message = format!("unknown {kind} `{name}`");
            let finding = self.findings.error(code::UNKNOWN_NAME, span, message);
            if let Some(hint) = hint {
                finding.help(hint);
            }
        }
    }
}

fn written_keys<'p>(files: &[&'p File]) -> FxHashSet<&'p str> {
    fn walk<'p>(block: &'p Block, keys: &mut FxHashSet<&'p str>) {
        for statement in &block.statements {
            if let Statement::Set { path, .. }
            | Statement::Add { path, .. }
            | Statement::Within { path, .. } = statement
            {
                keys.extend(path.iter().filter_map(|segment| Some(segment.key()?.as_str())));
            }
            statement.blocks().for_each(|inner| walk(inner, keys));
        }
    }
    let mut keys = FxHashSet::default();
    for file in files {
        file.for_each_declaration(&mut |declaration| {
            declaration.block().into_iter().for_each(|block| walk(block, &mut keys))
        });
    }
    keys
}

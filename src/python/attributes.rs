//! Looking things up: names, attributes and subscripts.

use ruff_python_ast::{self as ast, Expr};

use super::interpreter::{Evaluated, Interpreter, Stop, span_of};
use super::operators;
use super::os_path::folder_of;
use super::value::{
    Class, Dict, MethodKind, Namespace, PathRoot, PyArgs, PyInstance, PyValue, SequenceKind,
};
use crate::engine::hardware::NamedMark;
use crate::plan::python::Unbound;
use crate::text::Span;

impl<'a> Interpreter<'a> {
    pub fn name(&mut self, name: &'a str, span: Span, scope: &'a Namespace<'a>) -> Evaluated<'a> {
        if let Some(PyValue::Import(import)) = scope.lookup(name)
            && self.lacks_mark(import)?
        {
            self.note_unbound(name, span, Some(import.module));
        }
        // No built-in has such a name.
        let is_constant =
            || !name.contains(char::is_lowercase) && name.contains(char::is_uppercase);
        match self.bound(name, scope)? {
            // One of the harness's marks, or any from another file, is shown where it is used.
            Some(PyValue::Mark(mark))
                if mark.span.file != span.file || NamedMark::named(mark.name).is_some() =>
            {
                Ok(self.mark(mark.name, mark.arguments.clone(), span))
            }
            Some(value) => Ok(value),
            None if name.starts_with("skip_") || is_constant() => {
                self.note_unbound(name, span, None);
                Ok(NamedMark::named(name).map(|_| self.mark(name, PyArgs::default(), span)).into())
            }
            None if name == "__file__" => {
                let path = self.keep(&scope.module.source.path.to_string_lossy())?;
                Ok(PyValue::Path(PathRoot::Disk, path, span))
            }
            None if name == "__name__" => Ok(PyValue::Path(PathRoot::Unknown, "_", span)),
            None => self.external("builtins", name),
        }
    }

    /// Returns what a name stands for, or `None` if surely nothing in the file binds it.
    pub fn bound(
        &mut self,
        name: &'a str,
        scope: &'a Namespace<'a>,
    ) -> Result<Option<PyValue<'a>>, Stop> {
        match scope.lookup(name) {
            Some(value) => self.resolve(value).map(Some),
            None => Ok(self.unseen(name, scope)),
        }
    }

    fn external(&mut self, owner: &str, name: &str) -> Evaluated<'a> {
        self.keep(&[owner, ".", name].concat()).map(PyValue::External)
    }

    pub fn attribute(&mut self, owner: PyValue<'a>, name: &'a str, span: Span) -> Evaluated<'a> {
        if let Some(trace) = &mut self.trace {
            trace.note_attribute(name);
        }
        Ok(match (owner, name) {
            (_, "__name__") => owner.name().map(|name| PyValue::Str(name, span)).into(),
            // Under `pytest.mark`, the name of one of the harness's marks is a label and no more.
            (PyValue::External("pytest.mark"), _) if NamedMark::named(name).is_some() => {
                let label = self.keep(&format!("pytest.mark.{name}"))?;
                self.mark(label, PyArgs::default(), span)
            }
            (PyValue::External("pytest.mark"), _) => self.mark(name, PyArgs::default(), span),
            (PyValue::External(path), _) => self.external(path, name)?,
            (PyValue::Module(module), _) => match self.member(module, name)? {
                Some(PyValue::Mark(mark)) => self.mark(mark.name, mark.arguments.clone(), span),
                Some(member) => member,
                None if name == "__dict__" => self.lose(owner),
                None => PyValue::Unknown,
            },
            (PyValue::Function(function), "__globals__") => {
                self.lose(PyValue::Module(function.scope.outermost()))
            }
            (PyValue::Mark(mark), "args" | "kwargs" | "mark") => {
                self.call_unknown(PyValue::Unknown, &mark.arguments)
            }
            (PyValue::Instance(instance), "__class__") => instance.class.map(PyValue::Class).into(),
            (PyValue::Config(config), _) => self.config_field(config, name, span),
            (PyValue::Instance(instance), _) => self.field(instance, name, span)?,
            (PyValue::Class(class), "__base__" | "__bases__" | "__mro__" | "mro") => {
                self.forget(class.lineage().map(PyValue::Class));
                PyValue::Unknown
            }
            (PyValue::Class(class), _) => self.inherited(class, name, None, span)?,
            (PyValue::Param(param), "values") => self.tuple(param.values.clone())?,
            (PyValue::Param(param), "marks") => param.marks,
            (PyValue::Param(param), "id") => param.id,
            (PyValue::Path(..), "parent") => folder_of(owner, span),
            (PyValue::Path(..) | PyValue::Str(..) | PyValue::Sequence(_) | PyValue::Dict(_), _) => {
                self.partial(PyValue::Method(name), PyArgs::of([owner]))
            }
            _ => self.lose(owner),
        })
    }

    /// Returns an attribute that is not known. It may be a method, or lead back to its owner.
    pub fn lose(&mut self, owner: PyValue<'a>) -> PyValue<'a> {
        self.forget([owner]);
        PyValue::Unknown
    }

    fn field(&mut self, instance: &'a PyInstance<'a>, name: &'a str, span: Span) -> Evaluated<'a> {
        match (instance.field(name), instance.class) {
            (Some(value), _) => Ok(value),
            (None, Some(class)) if !instance.is_forgotten.get() => {
                self.inherited(class, name, Some(instance), span)
            }
            // What is known of an engine or a `request` stays as it is.
            (None, None) if self.trace.is_some() => Ok(PyValue::Unknown),
            _ => Ok(self.lose(PyValue::Instance(instance))),
        }
    }

    fn inherited(
        &mut self,
        class: &'a Class<'a>,
        name: &str,
        instance: Option<&'a PyInstance<'a>>,
        span: Span,
    ) -> Evaluated<'a> {
        let is_veiled = |it: &_| matches!(it, PyValue::Function(it) if it.is_veiled.get());
        let is_known = |it: &_| self.trace.is_some() || class.is_known() && !is_veiled(it);
        let Some(value) = class.find(name).filter(is_known) else {
            return Ok(self.lose(instance.map_or(PyValue::Class(class), PyValue::Instance)));
        };
        let PyValue::Function(function) = value else { return self.resolve(value) };
        match (function.role.get(), instance.map(PyValue::Instance)) {
            (MethodKind::OfClass, _) => {
                Ok(self.partial(value, PyArgs::of([PyValue::Class(class)])))
            }
            (MethodKind::Method, Some(own)) => Ok(self.partial(value, PyArgs::of([own]))),
            (MethodKind::Property, Some(own)) => self.call(value, PyArgs::of([own]), span),
            (MethodKind::Property, None) => Ok(PyValue::Unknown),
            (MethodKind::Static, _) | (MethodKind::Method, None) => Ok(value),
        }
    }

    /// Looks a key up. Returns `Some(None)` if the dict surely lacks it, and `None` if that is not known.
    pub fn entry(&mut self, dict: &'a Dict<'a>, key: PyValue<'a>) -> Option<Option<PyValue<'a>>> {
        // A module that hands its config map to unknown code is not taken to change it.
        let is_followed = dict.is_config_map.get() && self.trace.is_some();
        let wanted = operators::key(key).filter(|_| is_followed || !dict.is_forgotten.get())?;
        let found = dict.entries.borrow().get(&wanted).map(|&(_, value)| value);
        if found.is_none() && dict.is_forgotten.get() {
            return None;
        }
        if let Some(trace) = self.trace.as_mut().filter(|_| is_followed) {
            trace.note_lookup(key, found);
        }
        Some(found)
    }

    pub fn subscript(
        &mut self,
        access: &'a ast::ExprSubscript,
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        if self.trace.is_some() && is_globals(&access.value, scope) {
            let name = self.evaluate(&access.slice, scope)?.as_str();
            let member = name.map(|name| self.member(scope.outermost(), name)).transpose()?;
            return Ok(member
                .flatten()
                .unwrap_or_else(|| self.lose(PyValue::Module(scope.outermost()))));
        }
        let (whole, span) = (self.evaluate(&access.value, scope)?, span_of(access, scope));
        if let Expr::Slice(slice) = &*access.slice {
            let part = self.slice(whole, slice, span, scope)?;
            return Ok(self.made_from(part, &[whole]));
        }
        let index = self.evaluate(&access.slice, scope)?;
        let at = |items: &[PyValue<'a>]| {
            let index = index.as_int()?;
            let position = if index < 0 { index.checked_add(items.len() as i64)? } else { index };
            items.get(usize::try_from(position).ok()?).copied()
        };
        let found = match whole {
            PyValue::Dict(dict) if let Some(found) = self.entry(dict, index) => {
                Some(found.ok_or(Stop::Raised)?)
            }
            PyValue::Sequence(it) => it.known_items().and_then(|items| at(&items)),
            PyValue::Str(..) | PyValue::Instance(_) => self.items(whole)?.and_then(|it| at(&it)),
            _ => None,
        };
        self.forget_contents(found.is_none().then_some(whole));
        Ok(found.into())
    }

    fn slice(
        &mut self,
        whole: PyValue<'a>,
        slice: &'a ast::ExprSlice,
        span: Span,
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        let mut bound = |written: &'a Option<Box<Expr>>, default| match written {
            Some(written) => Ok(self.evaluate(written, scope)?.as_int()),
            None => Ok(Some(default)),
        };
        let bounds =
            (bound(&slice.lower, 0)?, bound(&slice.upper, i64::MAX)?, bound(&slice.step, 1)?);
        let (Some(items), (Some(start), Some(end), Some(1))) = (self.items(whole)?, bounds) else {
            return Ok(PyValue::Unknown);
        };
        let length = items.len() as i64;
        let position = |at: i64| (if at < 0 { at + length } else { at }).clamp(0, length) as usize;
        let items = items.get(position(start)..position(end)).unwrap_or_default();
        match whole {
            PyValue::Str(..) => {
                self.text(items.iter().map(|it| it.as_str()).collect::<Option<String>>(), span)
            }
            PyValue::Sequence(it) => self.sequence(it.kind, Some(items.into())),
            _ => self.sequence(SequenceKind::Tuple, Some(items.into())),
        }
    }

    /// Notes a name that nothing binds, if it stands outside all functions. Only there does it stop
    /// the module's collection.
    pub fn note_unbound(&mut self, name: &str, span: Span, module: Option<&str>) {
        if self.frames.is_empty() {
            self.unbound.push(Unbound { name: name.into(), span, module: module.map(Into::into) });
        }
    }
}

/// The harness finds an accuracy task by its name so.
fn is_globals<'a>(written: &Expr, scope: &'a Namespace<'a>) -> bool {
    let callee = written.as_call_expr().and_then(|call| call.func.as_name_expr());
    callee.is_some_and(|name| name.id == "globals" && scope.lookup("globals").is_none())
}

//! Expressions.

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, BoolOp, CmpOp, Comprehension, Expr, Number, Operator};
use rustc_hash::FxHashSet;

use super::footprint::Footprint;
use super::format::Pieces;
use super::interpolation::literal;
use super::interpreter::{Attempted, Evaluated, Interpreter, Stop, span_of};
use super::operators::{self, truth};
use super::value::{Dict, Items, Names, Namespace, PyValue, SequenceKind};
use crate::text::Span;

impl<'a> Interpreter<'a> {
    /// Evaluates an expression, or passes over it if it cannot be followed.
    pub fn evaluate(&mut self, expression: &'a Expr, scope: &'a Namespace<'a>) -> Evaluated<'a> {
        let value = self.descend(|this| this.compute(expression, scope))?;
        self.note_reflection(value.into(), scope);
        Ok(value.unwrap_or_else(|| {
            self.pass_over(&Footprint::of_expression(expression), scope);
            PyValue::Unknown
        }))
    }

    /// Evaluates expressions of which some may be starred. Returns `None` if the items of a starred
    /// one are unknown.
    pub fn spread(
        &mut self,
        elements: &'a [Expr],
        scope: &'a Namespace<'a>,
    ) -> Result<Items<'a>, Stop> {
        let (mut values, mut is_known) = (Vec::with_capacity(elements.len()), true);
        for element in elements {
            if let Expr::Starred(starred) = element {
                let source = self.evaluate(&starred.value, scope)?;
                let items = self.items(source)?;
                is_known &= items.is_some();
                values.extend(items.into_iter().flatten());
            } else {
                values.push(self.evaluate(element, scope)?);
            }
        }
        if !is_known {
            self.forget(values);
            return Ok(None);
        }
        Ok(Some(values))
    }

    /// Returns `None` if it is not even known which parts of the expression run.
    fn compute(&mut self, expression: &'a Expr, scope: &'a Namespace<'a>) -> Attempted<'a> {
        let span = span_of(expression, scope);
        Ok(Some(match expression {
            Expr::NoneLiteral(_) => PyValue::None,
            Expr::EllipsisLiteral(_) => PyValue::Opaque,
            Expr::BooleanLiteral(it) => PyValue::Bool(it.value),
            Expr::NumberLiteral(it) => match &it.value {
                Number::Int(number) => number.as_i64().map(PyValue::Int).into(),
                Number::Float(number) => PyValue::Float(*number),
                Number::Complex { .. } => PyValue::Unknown,
            },
            Expr::StringLiteral(it) => literal(it.value.to_str(), span, scope),
            Expr::BytesLiteral(it) => {
                self.charge(it.value.len())?;
                PyValue::Bytes(self.heap.bytes.alloc_extend(it.value.bytes()))
            }
            Expr::FString(it) => self.interpolate(it, scope)?,
            Expr::Name(it) => self.name(&it.id, span, scope)?,
            Expr::Attribute(it) => {
                let owner = self.evaluate(&it.value, scope)?;
                self.attribute(owner, &it.attr, span)?
            }
            Expr::Subscript(it) => self.subscript(it, scope)?,
            Expr::Call(it) if !feeds_on_itself(it) => self.call_expression(it, scope)?,
            Expr::Lambda(it) => self.lambda(it, scope)?,
            Expr::List(it) => self.display(SequenceKind::List, &it.elts, scope)?,
            Expr::Tuple(it) => self.display(SequenceKind::Tuple, &it.elts, scope)?,
            Expr::Set(it) => self.display(SequenceKind::Set, &it.elts, scope)?,
            Expr::Dict(it) => self.dict_display(it, scope)?,
            // `:=` binds its name outside the comprehension.
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) | Expr::Generator(_)
                if any_over_expr(expression, Expr::is_named_expr) =>
            {
                return Ok(None);
            }
            Expr::ListComp(it) => {
                self.comprehension(SequenceKind::List, &it.elt, &it.generators, scope)?
            }
            Expr::SetComp(it) => {
                self.comprehension(SequenceKind::Set, &it.elt, &it.generators, scope)?
            }
            Expr::Generator(it) => {
                let start = self.journal.len();
                let made =
                    self.comprehension(SequenceKind::Iterator, &it.elt, &it.generators, scope)?;
                // Python may never get to some of the items.
                self.blur(start);
                self.computed_early(made)
            }
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, generators, .. }) => {
                let pairs = self.for_each(generators, true, scope, |this, scope| {
                    Ok((this.evaluate(key, scope)?, this.evaluate(value, scope)?))
                })?;
                return pairs.map(|pairs| self.dict(Some(pairs))).transpose();
            }
            Expr::UnaryOp(it) => operators::unary(it.op, self.evaluate(&it.operand, scope)?).into(),
            Expr::BinOp(it) => {
                let left = self.evaluate(&it.left, scope)?;
                let right = self.evaluate(&it.right, scope)?;
                self.binary(left, it.op, right, span)?
            }
            Expr::BoolOp(it) => return self.short_circuit(it, scope),
            Expr::Compare(it) => self.comparison(it, scope)?,
            Expr::If(it) => match truth(self.evaluate(&it.test, scope)?) {
                Some(holds) => self.evaluate(if holds { &it.body } else { &it.orelse }, scope)?,
                None => return Ok(None),
            },
            Expr::Await(it) => self.evaluate(&it.value, scope)?,
            _ => return Ok(None),
        }))
    }

    fn display(
        &mut self,
        kind: SequenceKind,
        elements: &'a [Expr],
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        let items = self.spread(elements, scope)?;
        self.sequence(kind, items)
    }

    fn dict_display(
        &mut self,
        display: &'a ast::ExprDict,
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        if let Some(made) = self.memo.recall(display, scope) {
            let dict = Dict { entries: made.entries.clone().into(), ..Dict::default() };
            self.charge(made.inputs.len())?;
            return Ok(PyValue::Dict(self.heap.dicts.alloc(dict)));
        }
        let (mut pairs, mut is_known) = (Vec::new(), true);
        for item in &display.items {
            let key = item.key.as_ref().map(|key| self.evaluate(key, scope)).transpose()?;
            let more = match (key, self.evaluate(&item.value, scope)?) {
                (Some(key), value) => Some(vec![(key, value)]),
                (None, PyValue::Dict(other)) if let Some(pairs) = other.pairs() => Some(pairs),
                (None, other) => {
                    self.forget_contents([other]);
                    None
                }
            };
            self.charge(more.as_ref().map_or(0, Vec::len))?;
            is_known &= more.is_some();
            pairs.extend(more.into_iter().flatten());
        }
        self.forget(pairs.iter().filter(|_| !is_known).map(|&(_, value)| value));
        let pairs = is_known.then_some(pairs);
        let mut later = FxHashSet::default();
        let is_overridden =
            |(key, _): &&_| operators::key(*key).is_some_and(|it| !later.insert(it));
        let overridden = pairs.iter().flatten().rev().filter(is_overridden).copied().collect();
        let dict = self.new_dict(Dict { overridden, ..Dict::default() }, pairs)?;
        if self.trace.is_some() {
            self.memo.note(display, scope, dict);
        }
        Ok(PyValue::Dict(dict))
    }

    pub fn comprehension(
        &mut self,
        kind: SequenceKind,
        element: &'a Expr,
        clauses: &'a [Comprehension],
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        let items = self.for_each(clauses, kind != SequenceKind::Set, scope, |this, scope| {
            this.evaluate(element, scope)
        })?;
        if items.is_none() {
            let own = self.scope(scope, Names::default(), false);
            let conditions = clauses.iter().flat_map(|clause| &clause.ifs);
            let inner = clauses.iter().skip(1).map(|clause| &clause.iter);
            for part in conditions.chain(inner).chain([element]) {
                self.pass_over(&Footprint::of_expression(part), own);
            }
        }
        self.sequence(kind, items)
    }

    /// Returns what `make` gives in each round of a comprehension, if the rounds are known. Those over a
    /// set are, where their order does not matter.
    fn for_each<T>(
        &mut self,
        clauses: &'a [Comprehension],
        is_ordered: bool,
        scope: &'a Namespace<'a>,
        make: impl Fn(&mut Self, &'a Namespace<'a>) -> Result<T, Stop>,
    ) -> Result<Option<Vec<T>>, Stop> {
        let (own, mut made) = (self.scope(scope, Names::default(), false), Vec::new());
        let mut round = |this: &mut Self| make(this, own).map(|item| made.push(item));
        Ok(self.rounds(clauses, is_ordered, scope, own, &mut round)?.then_some(made))
    }

    /// The first clause finds its items in `outer`; all else happens in `scope`.
    fn rounds(
        &mut self,
        clauses: &'a [Comprehension],
        is_ordered: bool,
        outer: &'a Namespace<'a>,
        scope: &'a Namespace<'a>,
        round: &mut dyn FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<bool, Stop> {
        let Some((clause, inner)) = clauses.split_first() else {
            return round(self).map(|()| true);
        };
        let source = self.evaluate(&clause.iter, outer)?;
        let items = if is_ordered { self.items(source)? } else { self.members(source)? };
        let Some(items) = items else { return Ok(false) };
        for item in items {
            self.assign(&clause.target, item, scope)?;
            let mut holds = clause.ifs.iter().map(|it| self.evaluate(it, scope).map(truth));
            let is_known = match holds.find(|it| *it != Ok(Some(true))).transpose()? {
                None => self.descend(|this| this.rounds(inner, is_ordered, scope, scope, round))?,
                Some(verdict) => verdict.is_some(),
            };
            if !is_known {
                self.forget_contents([source]);
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn short_circuit(
        &mut self,
        chain: &'a ast::ExprBoolOp,
        scope: &'a Namespace<'a>,
    ) -> Attempted<'a> {
        let Some((last, first)) = chain.values.split_last() else { return Ok(None) };
        for operand in first {
            let value = self.evaluate(operand, scope)?;
            match truth(value) {
                Some(holds) if holds == (chain.op == BoolOp::Or) => return Ok(Some(value)),
                Some(_) => {}
                None => return Ok(None),
            }
        }
        self.evaluate(last, scope).map(Some)
    }

    fn comparison(
        &mut self,
        chain: &'a ast::ExprCompare,
        scope: &'a Namespace<'a>,
    ) -> Evaluated<'a> {
        let mut left = self.evaluate(&chain.left, scope)?;
        for (&operator, right) in chain.ops.iter().zip(&chain.comparators) {
            let right = self.evaluate(right, scope)?;
            self.charge_for(right)?;
            match (operator, right) {
                (CmpOp::In | CmpOp::NotIn, PyValue::Dict(dict)) if self.trace.is_some() => {
                    self.entry(dict, left);
                }
                // A search uses up some of the items.
                (_, PyValue::Sequence(it)) if it.kind == SequenceKind::Iterator => {
                    self.items(right)?;
                }
                _ => {}
            }
            match operators::compare(left, operator, right) {
                Some(true) => left = right,
                verdict => return Ok(verdict.map(PyValue::Bool).into()),
            }
        }
        Ok(PyValue::Bool(true))
    }

    pub fn binary(
        &mut self,
        left: PyValue<'a>,
        operator: Operator,
        right: PyValue<'a>,
        span: Span,
    ) -> Evaluated<'a> {
        let is_text = |value| matches!(value, PyValue::Str(..) | PyValue::Path(..));
        let result = match (left, operator, right) {
            (_, Operator::Add, _) if is_text(right) && (is_text(left) || left.is_unknown()) => {
                let mut pieces = Pieces::default();
                [left, right].into_iter().for_each(|piece| pieces.push(piece));
                self.assemble(pieces, span)
            }
            (_, Operator::Div, _) if is_text(right) => self.join_path(&[left, right], span),
            (PyValue::Str(template, _), Operator::Mod, _) => {
                return self.percent(template, right, span);
            }
            (PyValue::Str(text, _), Operator::Mult, PyValue::Int(times))
            | (PyValue::Int(times), Operator::Mult, PyValue::Str(text, _)) => {
                let times = usize::try_from(times).unwrap_or(0);
                let is_small = text.len().saturating_mul(times) <= crate::limits::PYTHON_TEXT;
                self.text(is_small.then(|| text.repeat(times)), span)
            }
            (PyValue::Sequence(first), Operator::Add, _) => {
                let both = self.items(left)?.zip(self.items(right)?);
                self.sequence(first.kind, both.map(|(first, second)| [first, second].concat()))
            }
            (PyValue::Sequence(first), Operator::Mult, PyValue::Int(times)) => {
                let (items, times) = (self.items(left)?, usize::try_from(times).unwrap_or(0));
                self.charge(items.as_ref().map_or(0, Vec::len).saturating_mul(times))?;
                self.sequence(first.kind, items.map(|items| items.repeat(times)))
            }
            (PyValue::Dict(first), Operator::BitOr, PyValue::Dict(second)) => {
                self.dict(first.pairs().zip(second.pairs()).map(|(a, b)| [a, b].concat()))
            }
            _ => Ok(operators::arithmetic(left, operator, right).into()),
        }?;
        Ok(self.made_from(result, &[left, right]))
    }
}

/// Whether a call is such as `seen.extend(it for it in all if it not in seen)`, where each item
/// depends on what the call has done with those before.
fn feeds_on_itself(call: &ast::ExprCall) -> bool {
    let (Expr::Attribute(method), [items @ Expr::Generator(_)]) =
        (&*call.func, &*call.arguments.args)
    else {
        return false;
    };
    let Expr::Name(owner) = &*method.value else { return false };
    any_over_expr(items, |it| it.as_name_expr().is_some_and(|it| it.id == owner.id))
}

//! Expressions.

use super::names::{Meaning, unknown};
use super::{DynamicIndex, Expander, Value};
use crate::ast::{Expr, ExprKind, Name};
use crate::ground::{Op, TermId};
use crate::primitive::Primitive;
use crate::types::{Kind, Shape, Type, with_offsets};
use crate::{Result, fail};

impl<'a> Expander<'a> {
    /// Afterwards, new terms stem from this expression.
    pub(super) fn value(&mut self, expr: &'a Expr<'a>) -> Result<Value<'a>> {
        self.span = expr.span;
        let value = fud3_sim_ir::with_stack(|| self.evaluate(expr))?;
        self.span = expr.span;
        self.check_size().map(|()| value)
    }

    fn evaluate(&mut self, expr: &'a Expr<'a>) -> Result<Value<'a>> {
        match &expr.kind {
            ExprKind::Name(text) => match self.names.find(Name { text, span: expr.span })? {
                Meaning::Value(value) => Ok(value.clone()),
                Meaning::Memory(_) => fail(expr.span, format!("the memory `{text}` can only be used by an `mport`")),
            },
            ExprKind::Field(base, name) => self.value(base).and_then(|base| field(base, *name)),
            ExprKind::Element(base, index) => self.value(base).and_then(|base| self.element(base, index)),
            ExprKind::Literal { kind, width, value } => {
                let term = self.term(Op::Constant(value.clone(), *width), *kind, &[]);
                Ok(self.temporary(self.ground.clone(), [term]))
            }
            ExprKind::Variant(ty, name, data) => self.variant(ty, *name, data.as_deref()),
            ExprKind::Call(name, arguments) => self.call(*name, arguments),
            ExprKind::Intrinsic(call) => match (self.intrinsic_call(call)?, &call.result) {
                (terms, Some(ty)) => Ok(self.temporary(ty.clone(), terms)),
                (_, None) => fail(expr.span, "an intrinsic in an expression must state its type"),
            },
            ExprKind::Number(number) => fail(expr.span, format!("expected a value, such as `UInt({number})`")),
            ExprKind::Text(_) => fail(expr.span, "expected a value, but this is a string"),
        }
    }

    pub(super) fn ground(&mut self, expr: &'a Expr<'a>) -> Result<TermId> {
        let value = self.value(expr)?;
        match value.ty.as_leaf() {
            Some(_) => Ok(self.read(&value, 0)),
            None => fail(expr.span, format!("expected a ground value, but this is {}", value.ty.describe())),
        }
    }

    pub(super) fn of_kind(&self, wanted: Kind, term: TermId) -> Result<TermId> {
        match self.kind(term) {
            kind if kind == wanted => Ok(term),
            kind => fail(self.span, format!("expected {wanted}, but this is {kind}")),
        }
    }

    pub(super) fn clock(&mut self, expr: &'a Expr<'a>) -> Result<TermId> {
        self.ground(expr).and_then(|term| self.of_kind(Kind::Clock, term))
    }

    pub(super) fn unsigned(&mut self, expr: &'a Expr<'a>) -> Result<TermId> {
        self.ground(expr).and_then(|term| self.of_kind(Kind::UInt, term))
    }

    pub(super) fn condition(&mut self, expr: &'a Expr<'a>) -> Result<TermId> {
        self.unsigned(expr).map(|term| self.term(Op::Bit, Kind::UInt, &[term]))
    }

    fn element(&mut self, mut base: Value<'a>, index: &'a Expr<'a>) -> Result<Value<'a>> {
        let whole = base.ty.clone();
        let (shape, is_probe) = through_probe(&whole);
        let &Shape::Vector(ref element, length) = shape else {
            return fail(self.span, format!("{} has no elements", whole.describe()));
        };
        let fixed = match &index.kind {
            ExprKind::Number(number) => Some(usize::try_from(*number).ok()),
            ExprKind::Literal { kind: Kind::UInt, value, .. } if let Some(number) = value.to_u64() => {
                (number < length as u64).then_some(Some(number as usize))
            }
            _ => None,
        };
        match fixed {
            Some(Some(number)) if number < length => base.first += number * element.leaves,
            None if length > 0 => {
                base.indices.push(DynamicIndex { index: self.unsigned(index)?, length, stride: element.leaves })
            }
            _ => return fail(index.span, format!("this index is outside a vector of {length}")),
        }
        base.ty = if is_probe { Type::new(Shape::Probe(element.clone()), index.span)? } else { element.clone() };
        Ok(base)
    }

    fn call(&mut self, name: Name<'a>, arguments: &'a [Expr<'a>]) -> Result<Value<'a>> {
        let span = self.span;
        let cast = |this: &mut Self, kind, value| this.ground(value).map(|term| this.term(Op::Bit, kind, &[term]));
        let term = match (name.text, arguments) {
            ("mux", [condition, then, otherwise]) => {
                let condition = self.condition(condition)?;
                let then = self.value(then)?;
                let otherwise = self.value(otherwise)?;
                self.span = span;
                return self.mux(condition, &then, &otherwise);
            }
            // Where the condition fails any value will do, and so this one does.
            ("validif", [condition, value]) => return self.condition(condition).and_then(|_| self.value(value)),
            ("probe" | "rwprobe", [target]) => {
                let target = self.value(target)?;
                return Ok(Value { ty: Type::new(Shape::Probe(target.ty.clone()), span)?, ..target });
            }
            ("read", [probe]) => {
                let target = self.probed(probe)?;
                let terms = self.read_all(&target);
                return Ok(self.temporary(target.ty, terms));
            }
            ("asClock", [value]) => cast(self, Kind::Clock, value)?,
            ("asAsyncReset", [value]) => cast(self, Kind::AsyncReset, value)?,
            ("asReset", [value]) => cast(self, Kind::Reset, value)?,
            ("mux", _) => return fail(span, "`mux` takes three values"),
            ("validif", _) => return fail(span, "`validif` takes two values"),
            ("probe" | "rwprobe" | "read" | "asClock" | "asAsyncReset" | "asReset", _) => {
                return fail(span, format!("`{}` takes one value", name.text));
            }
            _ => self.primitive(name, arguments)?,
        };
        Ok(self.temporary(self.ground.clone(), [term]))
    }

    pub(super) fn mux(&mut self, condition: TermId, then: &Value<'a>, otherwise: &Value<'a>) -> Result<Value<'a>> {
        let sides = self.read_as(&then.ty, then)?.into_iter().zip(self.read_as(&then.ty, otherwise)?);
        let choose = |(then, otherwise)| match (self.kind(then), self.kind(otherwise)) {
            (left, right) if left.fits(right) => Ok(self.like(Op::Mux, &[condition, then, otherwise])),
            (left, right) => fail(self.span, format!("a `mux` cannot choose between {left} and {right}")),
        };
        let terms = sides.map(choose).collect::<Result<Vec<_>>>()?;
        Ok(self.temporary(then.ty.clone(), terms))
    }

    fn primitive(&mut self, name: Name<'a>, arguments: &'a [Expr<'a>]) -> Result<TermId> {
        let span = self.span;
        let values = arguments.iter().take_while(|argument| !matches!(argument.kind, ExprKind::Number(_))).count();
        let parameter = |argument: &Expr<'_>| match argument.kind {
            ExprKind::Number(number) if let Ok(number) = u32::try_from(number) => Ok(number),
            _ => fail(argument.span, format!("expected a number from 0 to {}", u32::MAX)),
        };
        let parameters = arguments[values..].iter().map(parameter).collect::<Result<Vec<_>>>()?;
        let primitive = match Primitive::new(name.text, values, &parameters, self.circuit.version) {
            Ok(primitive) => primitive,
            Err(Some(usage)) => return fail(span, format!("`{}` takes {usage}", name.text)),
            Err(None) => return fail(name.span, format!("there is no operation `{}`", name.text)),
        };
        let operands = arguments[..values].iter().map(|operand| self.ground(operand)).collect::<Result<Vec<_>>>()?;
        self.span = span;
        match primitive.kind(&operands.iter().map(|&operand| self.kind(operand)).collect::<Vec<_>>()) {
            Ok(kind) => Ok(self.term(Op::Primitive(primitive), kind, &operands)),
            Err(wanted) => fail(span, format!("`{}` takes {wanted}", name.text)),
        }
    }
}

fn field<'a>(base: Value<'a>, name: Name<'_>) -> Result<Value<'a>> {
    let (Shape::Bundle(fields), is_probe) = through_probe(&base.ty) else {
        return fail(name.span, format!("{} has no field `{}`", base.ty.describe(), name.text));
    };
    let Some((field, offset)) = with_offsets(fields).find(|(field, _)| field.name == name.text) else {
        return Err(unknown(name, format!("there is no field `{}`", name.text), fields.iter().map(|field| field.name)));
    };
    let ty = if is_probe { Type::new(Shape::Probe(field.ty.clone()), name.span)? } else { field.ty.clone() };
    Ok(Value { ty, first: base.first + offset, indices: base.indices })
}

/// A part of a probe is a probe of that part.
fn through_probe<'t, 'a>(ty: &'t Type<'a>) -> (&'t Shape<'a>, bool) {
    match &ty.shape {
        Shape::Probe(inner) => (&inner.shape, true),
        shape => (shape, false),
    }
}

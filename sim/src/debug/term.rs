//! What an expression at the prompt stands for, and the selection of its elements and bits.

use std::ops::Range;
use std::sync::Arc;

use fud3_sim_ir::{BinaryOp, Declared, Expr, Form, Signal, Type, UnaryOp};

use super::literal;
use super::objects::{Path, Step};
use super::unpacked::unknown_if_absent;
use crate::{Error, Result};

/// How a data file writes a memory.
pub trait Notation: Send + Sync {
    /// The length of each dimension of a memory that the design keeps flat.
    fn sizes(&self) -> Option<&[usize]>;
    fn number(&self) -> Number;
    fn is_signed(&self) -> bool;
    /// From a number to a word in hex.
    fn read(&self, number: &str) -> Result<String, String>;
    fn write(&self, hex: &str) -> String;
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    Integer,
    /// With the number of bits after the point.
    Fixed(u32),
    Float,
}

#[derive(Clone)]
pub struct Term {
    pub(super) text: String,
    pub(super) kind: Kind,
    /// The signals that it is computed from, as it selects them.
    pub(super) operands: Vec<Term>,
}

#[derive(Clone)]
pub(super) enum Kind {
    Scalar(Scalar),
    Array(Array),
    List(Vec<Term>),
    Path(Path),
    /// Its text means what the other operand's notation or enum makes of it.
    Number,
}

#[derive(Clone)]
pub(super) struct Scalar {
    pub expr: Expr,
    pub signed: bool,
    pub notation: Option<Arc<dyn Notation>>,
    /// The declared left and right bounds.
    pub bounds: Option<(i32, i32)>,
    pub form: Option<Arc<Form>>,
    /// What names the members of an unpacked struct, and describes the elements of a queue.
    pub declared: Option<Arc<Declared>>,
    /// The full name of the signal, if it is one or a part of one.
    pub signal: Option<String>,
}

#[derive(Clone)]
pub(super) struct Array {
    /// Its expression is that of the whole array.
    element: Scalar,
    /// The declared indices of each dimension, and the one at which it starts.
    axes: Vec<(Range<i64>, i64)>,
    /// Where the design keeps it flat: the lengths of the dimensions after the first, and the row so far.
    flat: Option<(Vec<usize>, Expr)>,
}

impl Term {
    pub(super) fn new(text: &str, kind: Kind) -> Self {
        Self { text: text.into(), kind, operands: Vec::new() }
    }

    pub(super) fn vector(text: &str, expr: Expr, signed: bool) -> Self {
        Self::new(
            text,
            Kind::Scalar(Scalar {
                expr,
                signed,
                notation: None,
                bounds: None,
                form: None,
                declared: None,
                signal: None,
            }),
        )
    }

    pub(super) fn of_signal(
        text: &str,
        path: String,
        signal: &Signal,
        ty: &Type,
        notation: Option<Arc<dyn Notation>>,
    ) -> Self {
        let lengths = std::iter::successors(Some(ty), |ty| ty.element()).map_while(|ty| match ty {
            Type::Array(_, length) => Some(*length as usize),
            _ => None,
        });
        let mut lengths = lengths.collect::<Vec<_>>();
        let mut flat = None;
        if let Some(sizes @ [_, inner @ ..]) = notation.as_ref().and_then(|it| it.sizes())
            && lengths == [sizes.iter().product::<usize>()]
            && !inner.is_empty()
        {
            lengths = sizes.to_vec();
            flat = Some((inner.to_vec(), Expr::number(64, 0)));
        }
        let firsts = signal.first_indices.iter().map(|&first| i64::from(first)).chain(std::iter::repeat(0));
        let axes: Vec<_> = firsts.zip(lengths).map(|(first, length)| (first..first + length as i64, first)).collect();
        let signed = notation.as_ref().map_or(signal.signed, |it| it.is_signed());
        let expr = Expr::var(signal.var, ty.clone());
        let inner = |declared: &Arc<Declared>| {
            if let Declared::Array(.., element) = &**declared { Some(element.clone()) } else { None }
        };
        let declared = std::iter::successors(signal.declared.clone(), inner).last();
        let element = Scalar {
            expr,
            signed,
            notation,
            bounds: signal.range,
            form: signal.form.clone(),
            declared,
            signal: Some(path),
        };
        Self::new(
            text,
            if axes.is_empty() { Kind::Scalar(element) } else { Kind::Array(Array { element, axes, flat }) },
        )
    }

    /// An array with these declared indices, or with none the element itself.
    pub(super) fn of_axes(text: &str, element: Scalar, axes: Vec<Range<i64>>) -> Self {
        if axes.is_empty() {
            return Self::new(text, Kind::Scalar(element));
        }
        let axes = axes.into_iter().map(|indices| (indices.clone(), indices.start)).collect();
        Self::new(text, Kind::Array(Array { element, axes, flat: None }))
    }

    /// Whether it is a number as it was typed, which no cycle changes.
    pub fn is_number(&self) -> bool {
        matches!(self.kind, Kind::Number)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn operands(&self) -> &[Term] {
        &self.operands
    }

    pub fn is_bit(&self) -> bool {
        matches!(&self.kind, Kind::Scalar(scalar) if scalar.expr.width() == 1)
    }

    pub(super) fn has_form(&self) -> bool {
        matches!(&self.kind, Kind::Scalar(element) | Kind::Array(Array { element, .. }) if element.form.is_some())
    }

    /// Whether a dot may follow it, or an element of it.
    pub(super) fn has_parts(&self) -> bool {
        let (Kind::Scalar(element) | Kind::Array(Array { element, .. })) = &self.kind else { return false };
        let mut levels = std::iter::successors(Some(&element.expr.ty), |ty| ty.element());
        self.has_form() || levels.any(|ty| matches!(ty, Type::Handle | Type::List(_) | Type::Map(..) | Type::Tuple(_)))
    }

    pub(super) fn signal(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar(element) | Kind::Array(Array { element, .. }) => element.signal.as_deref(),
            _ => None,
        }
    }

    /// It must be a vector of bits.
    pub(super) fn scalar(&self) -> Result<Scalar> {
        let text = &self.text;
        match &self.kind {
            Kind::Scalar(scalar) if scalar.expr.width() > 0 => Ok(scalar.clone()),
            Kind::Number if let Some(logic) = literal::unknown(text, 1) => {
                Self::vector(text, Expr::logic(logic), false).scalar()
            }
            Kind::Number => {
                let (bits, signed) = literal::integer(text)?;
                Self::vector(text, Expr::bits(bits), signed).scalar()
            }
            Kind::Array(array) => Err(Error::new(format!(
                "`{text}` is a memory; name a word of it, such as `{text}[{}]`",
                array.axes[0].0.start
            ))),
            Kind::Path(_) => Err(Error::new(format!(
                "`{text}` is inside an object or an associative array, so it can only be shown"
            ))),
            _ => Err(Error::new(format!("`{text}` is not a vector of bits"))),
        }
    }

    /// One bit, which is X if that leaves open whether it is zero.
    pub(super) fn truth(&self) -> Result<Expr> {
        Ok(Expr::unary(UnaryOp::Any, self.scalar()?.expr))
    }

    /// As in Verilog, X does not hold.
    pub(super) fn condition(&self) -> Result<Expr> {
        Ok(self.truth()?.two_state())
    }

    /// Those of an array or a list.
    pub(super) fn elements(&self) -> Option<Box<dyn ExactSizeIterator<Item = Result<Term>> + '_>> {
        match &self.kind {
            Kind::List(items) => Some(Box::new(items.iter().cloned().map(Ok))),
            Kind::Array(array) => {
                let Range { start, end } = array.axes[0].0;
                let at = move |step: usize| self.select(&Self::new(&(start + step as i64).to_string(), Kind::Number));
                Some(Box::new((0..(end - start) as usize).map(at)))
            }
            _ => None,
        }
    }

    /// The elements of two arrays or lists, in pairs.
    pub(super) fn zip(&self, other: &Term) -> Result<Vec<(Term, Term)>> {
        match (self.elements(), other.elements()) {
            (Some(ours), Some(theirs)) if ours.len() == theirs.len() => {
                ours.zip(theirs).map(|(a, b)| Ok((a?, b?))).collect()
            }
            (Some(ours), Some(theirs)) => {
                Err(Error::new(format!("`{}` has {} elements, and not {}", self.text, ours.len(), theirs.len())))
            }
            _ => Err(Error::new(format!("only one of `{}` and `{}` is a list or a memory", self.text, other.text))),
        }
    }

    /// An element or a bit. One that a signal selects reads as X, or in two states as 0, when it is out of range.
    pub(super) fn select(&self, index: &Term) -> Result<Term> {
        let text = format!("{}[{}]", self.text, index.text);
        if let Some(element) = self.queue_element(&text, index)? {
            return Ok(element);
        }
        let at = index.scalar()?;
        if let Some(path) = self.path() {
            return Ok(Self::new(&text, Kind::Path(path.then(Step::Index(at)))));
        }
        let Kind::Array(array) = &self.kind else {
            return Ok(Self::new(&text, Kind::Scalar(self.packed_element(index)?)));
        };
        let Array { mut element, mut axes, mut flat } = array.clone();
        let (indices, first) = axes.remove(0);
        let mut at = match index.kind {
            Kind::Number => Expr::number(64, (self.index_within(index, &indices)? - first) as u64),
            _ => Expr::binary(BinaryOp::Sub, at.expr.resize(64, at.signed), Expr::number(64, first as u64)),
        };
        if let Some((inner, row)) = &mut flat {
            at = Expr::binary(BinaryOp::Add, row.clone(), at);
            if !inner.is_empty() {
                *row = Expr::binary(BinaryOp::Mul, at.clone(), Expr::number(64, inner.remove(0) as u64));
            }
        }
        if flat.is_none() || axes.is_empty() {
            element.expr = unknown_if_absent(element.expr.element(at));
        }
        Ok(Self::new(
            &text,
            if axes.is_empty() { Kind::Scalar(element) } else { Kind::Array(Array { element, axes, flat }) },
        ))
    }

    /// The elements or the bits between two indices, both included.
    pub(super) fn select_range(&self, from: &Term, to: &Term) -> Result<Term> {
        let text = format!("{}[{}:{}]", self.text, from.text, to.text);
        let Kind::Array(array) = &self.kind else {
            return Ok(Self::new(&text, Kind::Scalar(self.packed_range(from, to)?)));
        };
        let (low, high) = self.indices_within(from, to, &array.axes[0].0)?;
        let mut array = array.clone();
        array.axes[0].0 = low..high + 1;
        Ok(Self::new(&text, Kind::Array(array)))
    }

    /// The lower and the higher.
    pub(super) fn indices_within(&self, from: &Term, to: &Term, indices: &Range<i64>) -> Result<(i64, i64)> {
        let from = self.index_within(from, indices)?;
        let to = self.index_within(to, indices)?;
        Ok((from.min(to), from.max(to)))
    }

    fn index_within(&self, index: &Term, indices: &Range<i64>) -> Result<i64> {
        if !matches!(index.kind, Kind::Number) {
            return Err(Error::new(format!("the ends of a range are numbers, and `{}` is not", index.text)));
        }
        let (bits, signed) = literal::integer(&index.text)?;
        let at = if signed { bits.to_i64() } else { bits.to_u64().and_then(|at| at.try_into().ok()) };
        at.filter(|at| indices.contains(at)).ok_or_else(|| {
            let text = &self.text;
            let first = indices.start;
            let last = indices.end - 1;
            Error::new(format!("`{text}` has no index {}; it goes from {first} to {last}", index.text))
        })
    }
}

impl Scalar {
    pub fn number(&self) -> Number {
        self.notation.as_ref().map_or(Number::Integer, |notation| notation.number())
    }
}

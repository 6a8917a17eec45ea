//! An expression whose width and sign still wait for its context.

use std::rc::Rc;

use fud3_sim_ir::{BinaryOp, Bits, Expr, UnaryOp};

use super::{Constant, Form, Unknown};
use crate::build;
use crate::scope::Access;
use crate::types::Type;

#[derive(Clone)]
pub(crate) struct Operand {
    /// The self-determined type.
    pub ty: Type,
    pub access: Access,
    pub node: Node,
}

/// Only the first two can be other than integral.
#[derive(Clone)]
pub(crate) enum Node {
    /// What a context can only extend.
    Value(Expr),
    Constant(Rc<Constant>),
    /// `'0` or `'1`.
    Fill(bool),
    /// Bits that an assignment puts at the left of a wider target.
    Stream(Expr),
    Unary(UnaryOp, Box<Operand>),
    /// Any number of operands of an associative operator, or two of another. A division is named as if unsigned.
    Binary(BinaryOp, Vec<Operand>),
    /// A shift or a power, whose right operand is self-determined. These are named as if the left were signed.
    Scaled(BinaryOp, Box<(Operand, Expr)>),
    Choose(Vec<(Expr, Operand)>, Box<Operand>),
}

impl Operand {
    pub fn of(ty: Type, node: Node) -> Self {
        Self { ty, access: Access::ReadOnly, node }
    }

    pub fn new(ty: Type, value: Expr) -> Self {
        Self::of(ty, Node::Value(value))
    }

    pub fn bit(value: Expr) -> Self {
        Self::new(Type::BIT, value)
    }

    pub fn int(value: Expr) -> Self {
        Self::new(Type::int(), value)
    }

    pub fn unsigned(value: Expr) -> Self {
        Self::new(Type::vector(value.width(), false), value)
    }

    pub fn constant(constant: impl Into<Rc<Constant>>) -> Self {
        let constant = constant.into();
        Self::of(constant.ty.clone(), Node::Constant(constant))
    }

    /// The characters of a string literal, or of a parameter that holds one.
    pub fn as_literal_text(&self) -> Option<Vec<u8>> {
        let Node::Constant(constant) = &self.node else { return None };
        let bytes = constant.value.as_bits().filter(|_| matches!(constant.form, Form::Text))?.to_bytes();
        Some(if bytes == [0] { Vec::new() } else { bytes })
    }

    pub fn unknown(&self) -> Option<&Unknown> {
        match &self.node {
            Node::Constant(constant) if let Form::Unknown(unknown) = &constant.form => Some(unknown),
            _ => None,
        }
    }

    /// Whether it is a constant with a Z.
    pub fn floats(&self) -> bool {
        self.unknown().is_some_and(|unknown| !unknown.z.is_zero())
    }

    /// Whether it is Z under some condition, as a tri-state driver is.
    pub fn sometimes_floats(&self) -> bool {
        let Node::Choose(arms, otherwise) = &self.node else { return false };
        arms.iter().map(|(_, arm)| arm).chain([&**otherwise]).any(|arm| arm.floats() || arm.sometimes_floats())
    }

    pub fn is_unsized(&self) -> bool {
        matches!(self.node, Node::Fill(_))
    }

    /// The value where it is self-determined.
    pub fn finish(self) -> Expr {
        match self.node {
            Node::Value(value) => value,
            Node::Constant(constant) => Expr::constant(self.ty.lower(), Rc::unwrap_or_clone(constant).value),
            _ => {
                let (width, signed) = (self.ty.width(), self.ty.is_signed());
                self.extend(width, signed)
            }
        }
    }

    /// The value in a context at least as wide as it is.
    pub fn extend(self, width: u32, signed: bool) -> Expr {
        self.low_bits(width, signed, width)
    }

    /// The value that an assignment to a vector takes.
    pub fn assigned(self, target: u32) -> Expr {
        let (width, signed) = (self.ty.width(), self.ty.is_signed());
        match self.node {
            Node::Stream(bits) if width < target => build::concat(vec![bits, Expr::number(target - width, 0)]),
            Node::Stream(bits) => build::slice(bits, width - target, target),
            _ => self.low_bits(width.max(target), signed, target),
        }
    }

    /// The `kept` low bits of the value in a context of `width` bits. Most operators need no others.
    fn low_bits(self, width: u32, signed: bool, kept: u32) -> Expr {
        let narrow = |operand: Self| operand.low_bits(width, signed, kept);
        let whole = |operand: Self| operand.extend(width, signed);
        match self.node {
            Node::Value(value) | Node::Stream(value) => build::resize(value, kept, signed),
            Node::Constant(_) => build::resize(self.finish(), kept, signed),
            Node::Fill(ones) => Expr::bits(if ones { Bits::ones(kept) } else { Bits::zero(kept) }),
            Node::Unary(op, operand) => build::unary(op, narrow(*operand)),
            Node::Binary(op @ (BinaryOp::Div | BinaryOp::Rem), operands) => {
                let op = match op {
                    BinaryOp::Div if signed => BinaryOp::SignedDiv,
                    BinaryOp::Rem if signed => BinaryOp::SignedRem,
                    _ => op,
                };
                build::slice(build::chain(op, operands.into_iter().map(whole).collect()), 0, kept)
            }
            Node::Binary(op, operands) => build::chain(op, operands.into_iter().map(narrow).collect()),
            Node::Scaled(BinaryOp::ShiftLeft, operands) => {
                build::binary(BinaryOp::ShiftLeft, narrow(operands.0), operands.1)
            }
            Node::Scaled(op, operands) => {
                let op = match op {
                    BinaryOp::SignedShiftRight if !signed => BinaryOp::ShiftRight,
                    BinaryOp::Pow { signed_exponent, .. } => BinaryOp::Pow { signed_base: signed, signed_exponent },
                    _ => op,
                };
                build::slice(build::binary(op, whole(operands.0), operands.1), 0, kept)
            }
            Node::Choose(arms, otherwise) => {
                build::choose(arms.into_iter().map(|(condition, arm)| (condition, narrow(arm))), narrow(*otherwise))
            }
        }
    }
}

//! Nets, and the logic between them.

use std::ops;

use fud3_sim_ir::{BinaryOp, Expr, Type, UnaryOp, VarId};

use self::sealed::Given;
use super::Builder;
use super::draft::Caller;

/// A vector of bits in a [`Builder`]: a port, a wire, a register or the result of an operator.
///
/// `+ - * / % & | ^` take operands of one width, and give that width. They are unsigned and wrap, and division by
/// zero gives 0. `<<` and `>>` take an amount of any width, and `!` inverts every bit. Nothing is widened unasked.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Net<'a> {
    pub(super) builder: &'a Builder,
    pub(super) var: VarId,
    width: u32,
    /// Whether it is a signal of four states in a design that is being extended.
    pub(super) is_logic: bool,
}

/// A [`Net`], or a `u64` that takes the width which its place calls for.
pub trait Operand: sealed::Sealed {}

impl Operand for Net<'_> {}
impl Operand for u64 {}

pub(super) mod sealed {
    use super::Net;

    pub enum Given<'a> {
        Net(Net<'a>),
        Number(u64),
    }

    pub trait Sealed {
        fn given(&self) -> Given<'_>;
    }

    impl Sealed for Net<'_> {
        fn given(&self) -> Given<'_> {
            Given::Net(*self)
        }
    }

    impl Sealed for u64 {
        fn given(&self) -> Given<'_> {
            Given::Number(*self)
        }
    }
}

impl<'a> Net<'a> {
    pub(super) fn new(builder: &'a Builder, var: VarId, width: u32) -> Self {
        Self { builder, var, width, is_logic: false }
    }

    pub(super) fn expr(self) -> Expr {
        Expr::var(self.var, Type::vector(self.width, self.is_logic)).two_state()
    }

    /// The number of its bits.
    pub fn width(self) -> u32 {
        self.width
    }

    /// Gives a wire its value, or a register its next one. Each has exactly one driver.
    #[track_caller]
    pub fn drive(self, value: impl Operand) {
        let value = self.builder.sized(value, self.width, "the driver");
        self.builder.0.borrow_mut().drive(self.var, value, Caller::caller());
    }

    /// `then` while this one bit is set, and `otherwise` while it is not. At least one of them is a net.
    #[track_caller]
    pub fn choose(self, then: impl Operand, otherwise: impl Operand) -> Self {
        let builder = self.builder;
        let width = match (then.given(), otherwise.given()) {
            (Given::Net(net), _) | (_, Given::Net(net)) => Some(net.width),
            _ => None,
        };
        builder.require(width.is_some(), || "two numbers have no width; make one a `constant`".into());
        let condition = builder.sized(self, 1, "a condition");
        let width = width.unwrap_or(1);
        let then = builder.sized(then, width, "a choice");
        let otherwise = builder.sized(otherwise, width, "a choice");
        builder.derive(Expr::choose(condition, then, otherwise))
    }

    /// One bit: whether they are equal.
    #[track_caller]
    pub fn equals(self, other: impl Operand) -> Self {
        self.binary(BinaryOp::Equal, other)
    }

    /// One bit: whether this is the smaller, unsigned.
    #[track_caller]
    pub fn less(self, other: impl Operand) -> Self {
        self.binary(BinaryOp::Less, other)
    }

    /// One bit: whether this is the smaller, in two's complement.
    #[track_caller]
    pub fn signed_less(self, other: impl Operand) -> Self {
        self.binary(BinaryOp::SignedLess, other)
    }

    /// Shifts right, and fills with copies of the top bit.
    #[track_caller]
    pub fn signed_shr(self, amount: impl Operand) -> Self {
        self.binary(BinaryOp::SignedShiftRight, amount)
    }

    /// How many bits are set, in 32 bits.
    #[track_caller]
    pub fn count_ones(self) -> Self {
        self.builder.derive(Expr::unary(UnaryOp::CountOnes, self.expr()))
    }

    /// The bits in a range, where 0 is the least significant: `word.slice(0..8)` is its low byte.
    #[track_caller]
    pub fn slice(self, bits: ops::Range<u32>) -> Self {
        let problem = || format!("{bits:?} is not a range of bits in a net that is {} wide", self.width);
        let fits = self.builder.require(!bits.is_empty() && bits.end <= self.width, problem);
        if fits { self.builder.derive(self.expr().slice(bits.start, bits.end - bits.start)) } else { self }
    }

    /// These bits, above those of `low`.
    #[track_caller]
    pub fn concat(self, low: Net<'_>) -> Self {
        self.builder.derive(Expr::concat(vec![self.expr(), self.builder.operand(low, 0)]))
    }

    /// Widens it with zeros.
    #[track_caller]
    pub fn zero_extend(self, width: u32) -> Self {
        self.extend(width, false)
    }

    /// Widens it with copies of the top bit.
    #[track_caller]
    pub fn sign_extend(self, width: u32) -> Self {
        self.extend(width, true)
    }

    #[track_caller]
    fn extend(self, width: u32, signed: bool) -> Self {
        self.builder.require(width >= self.width, || format!("{} bits cannot be extended to {width}", self.width));
        self.builder.derive(self.expr().resize(width, signed))
    }

    #[track_caller]
    fn binary(self, op: BinaryOp, other: impl Operand) -> Self {
        let builder = self.builder;
        let other = match op {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight | BinaryOp::SignedShiftRight => builder.operand(other, 64),
            _ => builder.sized(other, self.width, "the second operand"),
        };
        builder.derive(Expr::binary(op, self.expr(), other))
    }
}

macro_rules! operators {
    ($($Trait:ident $method:ident $Op:ident),*) => {$(
        impl<T: Operand> ops::$Trait<T> for Net<'_> {
            type Output = Self;

            #[track_caller]
            fn $method(self, other: T) -> Self {
                self.binary(BinaryOp::$Op, other)
            }
        }
    )*};
}

operators! {
    Add add Add, Sub sub Sub, Mul mul Mul, Div div Div, Rem rem Rem,
    BitAnd bitand And, BitOr bitor Or, BitXor bitxor Xor, Shl shl ShiftLeft, Shr shr ShiftRight
}

impl ops::Not for Net<'_> {
    type Output = Self;

    #[track_caller]
    fn not(self) -> Self {
        self.builder.derive(Expr::unary(UnaryOp::Not, self.expr()))
    }
}

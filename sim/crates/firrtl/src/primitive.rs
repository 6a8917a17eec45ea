//! The primitive operations: what each takes, and the type that it gives.

use crate::types::Kind;

/// The casts to clocks and resets are an [`Op::Bit`](crate::ground::Op::Bit).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Primitive {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Lt,
    Leq,
    Gt,
    Geq,
    Eq,
    Neq,
    Pad(u32),
    AsUInt,
    AsSInt,
    Shl(u32),
    /// Before version 4, a bit is left of a `UInt` too.
    Shr {
        amount: u32,
        keeps_bit: bool,
    },
    Dshl,
    Dshr,
    Cvt,
    Neg,
    Not,
    And,
    Or,
    Xor,
    Andr,
    Orr,
    Xorr,
    Cat,
    Bits {
        high: u32,
        low: u32,
    },
    Head(u32),
    Tail(u32),
}

use Primitive::*;

impl Primitive {
    /// An error says how the operation is written, if there is one of this name.
    pub fn new(name: &str, operands: usize, parameters: &[u32], version: u64) -> Result<Self, Option<&'static str>> {
        let parameter = |n: usize| parameters.get(n).copied().unwrap_or(0);
        let primitive = match name {
            "add" => Add,
            "sub" => Sub,
            "mul" => Mul,
            "div" => Div,
            "rem" => Rem,
            "lt" => Lt,
            "leq" => Leq,
            "gt" => Gt,
            "geq" => Geq,
            "eq" => Eq,
            "neq" => Neq,
            "pad" => Pad(parameter(0)),
            "asUInt" => AsUInt,
            "asSInt" => AsSInt,
            "shl" => Shl(parameter(0)),
            "shr" => Shr { amount: parameter(0), keeps_bit: version < 4 },
            "dshl" => Dshl,
            "dshr" => Dshr,
            "cvt" => Cvt,
            "neg" => Neg,
            "not" => Not,
            "and" => And,
            "or" => Or,
            "xor" => Xor,
            "andr" => Andr,
            "orr" => Orr,
            "xorr" => Xorr,
            "cat" => Cat,
            "bits" => Bits { high: parameter(0), low: parameter(1) },
            "head" => Head(parameter(0)),
            "tail" => Tail(parameter(0)),
            _ => return Err(None),
        };
        let (counts, usage) = match primitive {
            Cat => ((operands, 0), "values only"),
            AsUInt | AsSInt | Cvt | Neg | Not | Andr | Orr | Xorr => ((1, 0), "one value"),
            Pad(_) | Shl(_) | Shr { .. } | Head(_) | Tail(_) => ((1, 1), "a value and a number"),
            Bits { .. } => ((1, 2), "a value and two numbers"),
            _ => ((2, 0), "two values"),
        };
        if counts == (operands, parameters.len()) { Ok(primitive) } else { Err(Some(usage)) }
    }

    /// An error says what the operands must be.
    pub fn kind(self, operands: &[Kind]) -> Result<Kind, &'static str> {
        let first = operands.first().copied().unwrap_or(Kind::UInt);
        match self {
            AsUInt => Ok(Kind::UInt),
            AsSInt => Ok(Kind::SInt),
            _ if !operands.iter().all(|kind| kind.is_integer()) => Err("integers"),
            Dshl | Dshr if operands[1] != Kind::UInt => Err("a `UInt` as its amount"),
            Dshl | Dshr => Ok(first),
            _ if operands.iter().any(|&kind| kind != first) => Err("integers that are all signed or all unsigned"),
            Add | Sub | Mul | Div | Rem | Pad(_) | Shl(_) | Shr { .. } => Ok(first),
            Cvt | Neg => Ok(Kind::SInt),
            _ => Ok(Kind::UInt),
        }
    }

    /// It grows with the widths of the operands, as inference needs.
    pub fn width(self, mut operands: impl Iterator<Item = u64>, signed: bool) -> u64 {
        let a = operands.next().unwrap_or(0);
        let b = operands.next().unwrap_or(0);
        match self {
            Add | Sub => a.max(b) + 1,
            Mul | Cat => a + b + operands.sum::<u64>(),
            Div => a + u64::from(signed),
            Rem => a.min(b),
            Lt | Leq | Gt | Geq | Eq | Neq | Andr | Orr | Xorr => 1,
            Pad(width) => a.max(width.into()),
            AsUInt | AsSInt | Dshr | Not => a,
            Shl(amount) => a + u64::from(amount),
            Shr { amount, keeps_bit } => a.saturating_sub(amount.into()).max((signed || keeps_bit).into()),
            Dshl => a + (1 << b.min(32)) - 1,
            Cvt => a + u64::from(!signed),
            Neg => a + 1,
            And | Or | Xor => a.max(b),
            Bits { high, low } => (u64::from(high) + 1).saturating_sub(low.into()),
            Head(count) => count.into(),
            Tail(count) => a.saturating_sub(count.into()),
        }
    }

    /// What is wrong with it, for an operand of this width.
    pub fn check(self, width: u32) -> Result<(), String> {
        match self {
            Bits { high, low } if high < low => Err(format!("the high bit {high} is below the low bit {low}")),
            Bits { high, .. } if high >= width => Err(format!("there is no bit {high} in a value of {width} bits")),
            Head(count) | Tail(count) if count > width => Err(format!("the value has {width} bits, and not {count}")),
            _ => Ok(()),
        }
    }
}

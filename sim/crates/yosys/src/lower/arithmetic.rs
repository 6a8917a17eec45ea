//! Cells that stand for Verilog's operators, and the adders that synthesis makes of them.

use fud3_sim_ir::BinaryOp::{self, *};
use fud3_sim_ir::{Expr, UnaryOp};
use fud3_sim_link::structural::gates::{self, and, binary, equal, less, mux, not, or, sign, unary, xor};

use super::{Cell, Lowering};
use crate::Result;
use crate::constant::Bit;

/// A sum of products is cut into pieces of this many, so that no expression is deep.
const CHAIN: usize = 64;

/// Part of a `$macc`. It is a plain addend unless it has a factor.
struct Summand<'a> {
    value: &'a [Bit],
    factor: Option<&'a [Bit]>,
    signed: bool,
    is_negated: bool,
}

impl Lowering<'_> {
    /// The result is yet to be cut or extended with zeros to `width`.
    pub(super) fn arithmetic(&mut self, cell: &Cell, width: usize) -> Result<Expr> {
        let a = || cell.port("A").map(|a| self.homes.read_as(a, width, cell.flag("A_SIGNED")));
        let reduced = |op, name| cell.port(name).map(|bits| unary(op, self.homes.read_all(bits)));
        Ok(match &*cell.ty {
            "$pos" => a()?,
            "$not" => not(a()?),
            "$neg" => unary(UnaryOp::Negate, a()?),
            "$reduce_and" if cell.port("A")?.is_empty() => gates::bit(true),
            "$reduce_and" => reduced(UnaryOp::All, "A")?,
            "$reduce_or" | "$reduce_bool" => reduced(UnaryOp::Any, "A")?,
            "$reduce_xor" => reduced(UnaryOp::Parity, "A")?,
            "$reduce_xnor" => not(reduced(UnaryOp::Parity, "A")?),
            "$logic_not" => not(reduced(UnaryOp::Any, "A")?),
            "$logic_and" => and(reduced(UnaryOp::Any, "A")?, reduced(UnaryOp::Any, "B")?),
            "$logic_or" => or(reduced(UnaryOp::Any, "A")?, reduced(UnaryOp::Any, "B")?),
            "$and" => self.wrapping(cell, And, width)?,
            "$or" => self.wrapping(cell, Or, width)?,
            "$xor" => self.wrapping(cell, Xor, width)?,
            "$xnor" => not(self.wrapping(cell, Xor, width)?),
            "$add" => self.wrapping(cell, Add, width)?,
            "$sub" => self.wrapping(cell, Sub, width)?,
            "$mul" => self.wrapping(cell, Mul, width)?,
            "$eq" | "$ne" | "$eqx" | "$nex" | "$lt" | "$le" | "$gt" | "$ge" => self.comparison(cell)?,
            "$div" | "$mod" | "$divfloor" | "$modfloor" => self.division(cell, width)?,
            "$shl" | "$sshl" | "$shr" | "$sshr" | "$shift" | "$shiftx" | "$pow" => self.shift(cell, width)?,
            "$macc" => self.sum(summands(cell)?, width),
            "$macc_v2" => self.sum(summands_v2(cell)?, width),
            _ => return cell.fail("is not supported"),
        })
    }

    /// `A` and `B` at one width. They are signed only if both are.
    fn operands(&self, cell: &Cell, width: usize) -> Result<(Expr, Expr, bool)> {
        let signed = cell.flag("A_SIGNED") && cell.flag("B_SIGNED");
        Ok((
            self.homes.read_as(cell.port("A")?, width, signed),
            self.homes.read_as(cell.port("B")?, width, signed),
            signed,
        ))
    }

    fn wrapping(&self, cell: &Cell, op: BinaryOp, width: usize) -> Result<Expr> {
        self.operands(cell, width).map(|(a, b, _)| binary(op, a, b))
    }

    fn comparison(&self, cell: &Cell) -> Result<Expr> {
        let left = cell.port("A")?;
        let right = cell.port("B")?;
        let (a, b, signed) = self.operands(cell, left.len().max(right.len()).max(1))?;
        // No net is ever identical to an `x`.
        let is_unknown = |bits: &[Bit], at| bits.get(at) == Some(&Bit::Unknown);
        let may_be_identical = (0..a.width() as usize).all(|at| is_unknown(left, at) == is_unknown(right, at));
        Ok(match &*cell.ty {
            "$eq" => equal(a, b),
            "$ne" => not(equal(a, b)),
            "$eqx" => and(equal(a, b), gates::bit(may_be_identical)),
            "$nex" => not(and(equal(a, b), gates::bit(may_be_identical))),
            "$lt" => less(a, b, signed),
            "$gt" => less(b, a, signed),
            "$ge" => not(less(a, b, signed)),
            _ => not(less(b, a, signed)),
        })
    }

    fn division(&mut self, cell: &Cell, width: usize) -> Result<Expr> {
        let (a, b, signed) = self.operands(cell, width.max(cell.port("A")?.len()).max(cell.port("B")?.len()))?;
        let (quotient, remainder) = if signed { (SignedDiv, SignedRem) } else { (Div, Rem) };
        let is_quotient = cell.ty.starts_with("$div");
        let result = binary(if is_quotient { quotient } else { remainder }, a.clone(), b.clone());
        if !signed || !cell.ty.ends_with("floor") {
            return Ok(result);
        }
        let was_rounded_up =
            and(xor(sign(a.clone()), sign(b.clone())), unary(UnaryOp::Any, binary(remainder, a, b.clone())));
        let result = self.wiring.share(result);
        let one = Expr::number(b.width(), 1);
        let floored = if is_quotient { binary(Sub, result.clone(), one) } else { binary(Add, result.clone(), b) };
        Ok(mux(was_rounded_up, floored, result))
    }

    /// And the power, whose second operand has a width of its own too.
    fn shift(&self, cell: &Cell, width: usize) -> Result<Expr> {
        let a = cell.port("A")?;
        let b = cell.port("B")?;
        let signed = cell.flag("A_SIGNED") && cell.ty != "$shiftx";
        let has_signed_amount = cell.flag("B_SIGNED");
        let value = self.homes.read_as(a, width.max(a.len()), signed);
        let amount = self.homes.read_all(b);
        Ok(match &*cell.ty {
            "$pow" => binary(Pow { signed_base: signed, signed_exponent: has_signed_amount }, value, amount),
            "$shl" | "$sshl" => binary(ShiftLeft, value, amount),
            "$sshr" if signed => binary(SignedShiftRight, value, amount),
            "$shift" | "$shiftx" if has_signed_amount => value.select(amount, width as u32),
            _ => binary(ShiftRight, value, amount),
        })
    }

    /// The values of the outputs of `$alu`, `$lcu` or `$fa`.
    pub(super) fn adder(&mut self, cell: &Cell, width: usize) -> Result<Vec<Expr>> {
        let input = |name| self.input(cell, name, width);
        let (a, b) = match &*cell.ty {
            "$fa" => {
                let a = input("A")?;
                let b = input("B")?;
                let c = input("C")?;
                let half = xor(a.clone(), b.clone());
                return Ok(vec![xor(half.clone(), c.clone()), or(and(a, b), and(half, c))]);
            }
            // These two have the carries that `P` propagates and `G` generates.
            "$lcu" => (or(input("P")?, input("G")?), input("G")?),
            _ => {
                let (a, b, _) = self.operands(cell, width)?;
                (a, mux(self.input(cell, "BI", 1)?, not(b.clone()), b))
            }
        };
        let carry = gates::resize(self.input(cell, "CI", 1)?, width as u32, false);
        let sum = self.wiring.share(binary(Add, binary(Add, a.clone(), b.clone()), carry));
        let half = xor(a.clone(), b.clone());
        let carries = or(and(a, b), and(half.clone(), not(sum.clone())));
        Ok(if cell.ty == "$lcu" { vec![carries] } else { vec![sum, half, carries] })
    }

    fn sum(&mut self, summands: Vec<Summand<'_>>, width: usize) -> Expr {
        let mut total = gates::zero(width as u32);
        for (n, Summand { value, factor, signed, is_negated }) in summands.into_iter().enumerate() {
            let mut value = self.homes.read_as(value, width, signed);
            if let Some(factor) = factor {
                value = binary(Mul, value, self.homes.read_as(factor, width, signed));
            }
            total = binary(if is_negated { Sub } else { Add }, total, value);
            if (n + 1) % CHAIN == 0 {
                total = self.wiring.share(total);
            }
        }
        total
    }
}

fn take<'a>(cell: &Cell, bits: &mut &'a [Bit], count: usize) -> Result<&'a [Bit]> {
    bits.split_off(..count).map_or_else(|| cell.fail("has fewer inputs than its parameters say"), Ok)
}

/// `CONFIG` has the size of its fields, and then two flags and two such fields for each summand in `A`.
fn summands(cell: &Cell) -> Result<Vec<Summand<'_>>> {
    let config = cell.parameter("CONFIG")?;
    let mut rest = cell.port("A")?;
    let mut summands = Vec::new();
    let size = config.field(0, 4).max(1);
    let stride = 2 + 2 * size;
    for at in (0..config.len().saturating_sub(4) / stride).map(|n| 4 + n * stride) {
        let value = take(cell, &mut rest, config.field(at + 2, size))?;
        let factor = Some(take(cell, &mut rest, config.field(at + 2 + size, size))?).filter(|bits| !bits.is_empty());
        summands.push(Summand { value, factor, signed: config.bit(at), is_negated: config.bit(at + 1) });
    }
    let single = |value| Summand { value, factor: None, signed: false, is_negated: false };
    summands.extend(cell.port("B")?.chunks(1).map(single));
    Ok(summands)
}

fn summands_v2(cell: &Cell) -> Result<Vec<Summand<'_>>> {
    let mut a = cell.port("A")?;
    let mut b = cell.port("B")?;
    let mut c = cell.port("C")?;
    let mut summands = Vec::new();
    let flag = |name, n| cell.optional(name).bit(n);
    let width = |name, n: usize| match cell.parameter(name)? {
        widths if widths.len() >= 16 * (n + 1) => Ok(widths.field(16 * n, 16)),
        _ => cell.fail(format!("has too few `{name}`")),
    };
    for n in 0..cell.number("NPRODUCTS")? {
        let value = take(cell, &mut a, width("A_WIDTHS", n)?)?;
        let factor = take(cell, &mut b, width("B_WIDTHS", n)?)?;
        let signed = flag("A_SIGNED", n) && flag("B_SIGNED", n);
        summands.push(Summand { value, factor: Some(factor), signed, is_negated: flag("PRODUCT_NEGATED", n) });
    }
    for n in 0..cell.number("NADDENDS")? {
        let value = take(cell, &mut c, width("C_WIDTHS", n)?)?;
        summands.push(Summand {
            value,
            factor: None,
            signed: flag("C_SIGNED", n),
            is_negated: flag("ADDEND_NEGATED", n),
        });
    }
    Ok(summands)
}

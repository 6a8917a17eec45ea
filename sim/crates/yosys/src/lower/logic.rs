//! Combinational cells on words: what is common to all of them, and those that only choose or move bits.

use fud3_sim_ir::{BinaryOp, Expr, ExprKind, Type, UnaryOp};
use fud3_sim_link::structural::Net;
use fud3_sim_link::structural::gates::{self, and, binary, concat, equal, mux, not, or, xor};

use super::{Cell, Lowering};
use crate::Result;
use crate::constant::to_bits;

/// A table or a multiplexer has at most 2 to this power of entries.
const MAX_SELECT_BITS: usize = 24;

impl Lowering<'_> {
    /// A variable for each output that has bits, and `None` for the others.
    pub(super) fn place_outputs(&mut self, cell: &Cell) -> Result<Vec<Option<Net>>> {
        self.wiring.at(cell.span);
        let place = |&name: &&str| {
            let Some(bits) = cell.connections.get(name).filter(|bits| !bits.is_empty()) else { return Ok(None) };
            let net = self.wiring.add_net(&cell.name, Type::Bits(bits.len() as u32));
            self.homes.settle(bits, &net, cell.span).map(|()| Some(net))
        };
        outputs(cell).iter().map(place).collect()
    }

    pub(super) fn logic(&mut self, cell: &Cell, nets: Vec<Option<Net>>) -> Result<()> {
        self.wiring.at(cell.span);
        let first = outputs(cell)[0];
        let width = match cell.connections.get(first) {
            Some(bits) if bits.is_empty() => return Ok(()),
            Some(_) => cell.port(first)?.len(),
            None => return cell.fail(format!("has no output `{first}`, or is of a type that is not supported")),
        };
        let values = match &*cell.ty {
            "$alu" | "$lcu" | "$fa" => self.adder(cell, width)?,
            ty if ty.starts_with("$_") => vec![cell.sized("Y", 1).and_then(|_| self.gate(cell))?],
            _ if let Some(value) = self.selection(cell, width)? => vec![value],
            _ => vec![self.arithmetic(cell, width)?],
        };
        for ((name, net), value) in outputs(cell).iter().zip(nets).zip(values) {
            cell.sized(name, width)?;
            net.iter().for_each(|net| self.wiring.assign(net, gates::resize(value.clone(), width as u32, false)));
        }
        Ok(())
    }

    /// An input that must have this width, of one at least.
    pub(super) fn input(&self, cell: &Cell, name: &str, width: usize) -> Result<Expr> {
        Ok(self.homes.read(cell.sized(name, width)?))
    }

    fn selection(&self, cell: &Cell, width: usize) -> Result<Option<Expr>> {
        let input = |name| self.input(cell, name, width);
        let entries = |select: &[_]| match select.len() {
            bits @ ..=MAX_SELECT_BITS => Ok(1 << bits),
            _ => cell.fail(format!("selects by more than {MAX_SELECT_BITS} bits")),
        };
        Ok(Some(match &*cell.ty {
            "$buf" => input("A")?,
            "$mux" => mux(self.input(cell, "S", 1)?, input("B")?, input("A")?),
            "$bwmux" => or(and(input("B")?, input("S")?), and(input("A")?, not(input("S")?))),
            "$bweqx" => not(xor(input("A")?, input("B")?)),
            "$concat" => self.homes.read_as(&[cell.port("A")?, cell.port("B")?].concat(), width, false),
            "$slice" => self.homes.read_as(cell.port("A")?.get(cell.number("OFFSET")?..).unwrap_or(&[]), width, false),
            "$pmux" => {
                let select = cell.port("S")?;
                let cases = select.chunks(1).zip(cell.sized("B", width * select.len())?.chunks(width));
                let arms: Vec<_> = cases.map(|(bit, case)| (self.homes.read(bit), self.homes.read(case))).collect();
                let default = input("A")?;
                if arms.is_empty() {
                    default
                } else {
                    Expr::new(default.ty.clone(), ExprKind::Choose(arms, default.into()))
                }
            }
            "$bmux" => {
                let select = cell.port("S")?;
                let cases = cell.sized("A", width * entries(select)?)?.chunks(width);
                gates::pick(cases.map(|case| self.homes.read(case)).collect(), self.homes.read_all(select))
            }
            "$demux" => {
                let select = cell.port("S")?;
                let value = cell.port("A")?;
                cell.sized("Y", value.len() * entries(select)?)?;
                let index = self.homes.read_all(select);
                let word = self.homes.read(value);
                let is_at = |n| equal(index.clone(), Expr::number(index.width(), n as u64));
                concat(
                    (0..entries(select)?)
                        .rev()
                        .map(|n| mux(is_at(n), word.clone(), gates::zero(word.width())))
                        .collect(),
                )
            }
            "$lut" => {
                let select = cell.sized("A", cell.number("WIDTH")?)?;
                let table = Expr::bits(cell.parameter("LUT")?.slice(0, entries(select)?));
                gates::slice(binary(BinaryOp::ShiftRight, table, self.homes.read_all(select)), 0, 1)
            }
            "$sop" => self.sum_of_products(cell)?,
            _ => return Ok(None),
        }))
    }

    /// For each product and input, the table has one bit for "must be 0", and then one for "must be 1".
    fn sum_of_products(&self, cell: &Cell) -> Result<Expr> {
        let inputs = cell.port("A")?;
        let table = cell.parameter("TABLE")?;
        let depth = cell.number("DEPTH")?;
        if inputs.is_empty() || depth == 0 {
            return Ok(gates::bit(depth > 0));
        }
        if table.len() < 2 * inputs.len() * depth {
            return cell.fail("has a `TABLE` that is too short");
        }
        let value = self.homes.read(inputs);
        let product = |n: usize| {
            let [low, high] = [0, 1].map(|level| {
                Expr::bits(to_bits((0..inputs.len()).map(|at| table.bit(2 * (n * inputs.len() + at) + level))))
            });
            let wrong = or(and(value.clone(), low), and(not(value.clone()), high));
            equal(wrong, gates::zero(value.width()))
        };
        Ok(gates::unary(UnaryOp::Any, concat((0..depth).map(product).collect())))
    }
}

/// All have one width.
fn outputs(cell: &Cell) -> &'static [&'static str] {
    match &*cell.ty {
        "$alu" => &["Y", "X", "CO"],
        "$fa" => &["Y", "X"],
        "$lcu" => &["CO"],
        _ => &["Y"],
    }
}

//! Combinational cells on single bits.

use fud3_sim_ir::Expr;
use fud3_sim_link::structural::gates::{and, concat, mux, not, or, pick, xor};

use super::{Cell, Lowering};
use crate::Result;

impl Lowering<'_> {
    pub(super) fn gate(&self, cell: &Cell) -> Result<Expr> {
        let pin = |name: &str| self.input(cell, name, 1);
        let pins = |names: &str| (0..names.len()).map(|at| pin(&names[at..=at])).collect::<Result<Vec<_>>>();
        Ok(match &*cell.ty {
            "$_BUF_" => pin("A")?,
            "$_NOT_" => not(pin("A")?),
            "$_AND_" => and(pin("A")?, pin("B")?),
            "$_NAND_" => not(and(pin("A")?, pin("B")?)),
            "$_OR_" => or(pin("A")?, pin("B")?),
            "$_NOR_" => not(or(pin("A")?, pin("B")?)),
            "$_XOR_" => xor(pin("A")?, pin("B")?),
            "$_XNOR_" => not(xor(pin("A")?, pin("B")?)),
            "$_ANDNOT_" => and(pin("A")?, not(pin("B")?)),
            "$_ORNOT_" => or(pin("A")?, not(pin("B")?)),
            "$_AOI3_" => not(or(and(pin("A")?, pin("B")?), pin("C")?)),
            "$_OAI3_" => not(and(or(pin("A")?, pin("B")?), pin("C")?)),
            "$_AOI4_" => not(or(and(pin("A")?, pin("B")?), and(pin("C")?, pin("D")?))),
            "$_OAI4_" => not(and(or(pin("A")?, pin("B")?), or(pin("C")?, pin("D")?))),
            "$_MUX_" => mux(pin("S")?, pin("B")?, pin("A")?),
            "$_NMUX_" => not(mux(pin("S")?, pin("B")?, pin("A")?)),
            "$_MUX4_" => pick(pins("ABCD")?, concat(pins("TS")?)),
            "$_MUX8_" => pick(pins("ABCDEFGH")?, concat(pins("UTS")?)),
            "$_MUX16_" => pick(pins("ABCDEFGHIJKLMNOP")?, concat(pins("VUTS")?)),
            _ => return cell.fail("is not supported"),
        })
    }
}

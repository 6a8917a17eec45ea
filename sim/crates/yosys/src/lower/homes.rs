//! Where each bit of a module is kept, and how a row of bits is read from there.

use fud3_sim_ir::{Expr, ExprKind, Place, Type, VarId};
use fud3_sim_link::structural::{Net, gates};
use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use crate::Result;
use crate::constant::{Bit, to_bits};
use crate::netlist::Module;

#[derive(Default)]
pub(super) struct Homes {
    homes: FxHashMap<Bit, Home>,
    /// What registers start as, and what a bit that nothing drives is.
    pub initial: FxHashMap<Bit, bool>,
    added: u32,
}

#[derive(Clone, Copy)]
struct Home {
    var: VarId,
    width: u32,
    offset: u32,
    /// What drives the bit.
    driver: Span,
}

impl Homes {
    pub fn new(module: &Module) -> Self {
        let mut homes = Self::default();
        for wire in &module.wires {
            let Some(init) = &wire.attributes.init else { continue };
            for (at, &bit) in wire.bits.iter().enumerate().filter(|(_, bit)| !bit.is_constant()) {
                *homes.initial.entry(bit).or_default() |= init.bit(at);
            }
        }
        homes
    }

    pub fn add_bits(&mut self, count: usize) -> Vec<Bit> {
        self.added += count as u32;
        (self.added - count as u32..self.added).map(Bit::Added).collect()
    }

    pub fn has(&self, bit: Bit) -> bool {
        self.homes.contains_key(&bit)
    }

    /// Says that `bits` are those of `net`. Yosys connects an output that is not used to a constant.
    pub fn settle(&mut self, bits: &[Bit], net: &Net, driver: Span) -> Result<()> {
        let mut nets = bits.iter().zip(0..).filter(|(bit, _)| !bit.is_constant());
        nets.try_for_each(|(&bit, offset)| self.settle_bit(bit, net, offset, driver))
    }

    pub fn settle_bit(&mut self, bit: Bit, net: &Net, offset: u32, driver: Span) -> Result<()> {
        let home = Home { var: net.var, width: net.ty.width().unwrap_or(0), offset, driver };
        match (self.homes.insert(bit, home), bit) {
            (Some(other), Bit::Net(number)) => {
                let error = Diagnostic::error(driver, format!("bit {number} has two drivers"));
                Err(error.label(other.driver, "the other one"))
            }
            _ => Ok(()),
        }
    }

    /// Orders bits as they are kept.
    pub fn position(&self, bit: Bit) -> Option<(VarId, u32)> {
        self.homes.get(&bit).map(|home| (home.var, home.offset))
    }

    pub fn are_neighbours(&self, low: Bit, high: Bit) -> bool {
        self.position(low).is_some_and(|(var, offset)| self.position(high) == Some((var, offset + 1)))
    }

    /// The place of `width` neighbours, from one that has a home.
    pub fn place(&self, first: Bit, width: usize) -> Place {
        let home = self.homes[&first];
        let whole = Place::var(home.var, Type::Bits(home.width));
        if width as u32 == home.width { whole } else { whole.slice(home.offset, width as u32) }
    }

    /// There must be one bit at least.
    pub fn read(&self, mut bits: &[Bit]) -> Expr {
        let mut parts = Vec::new();
        while let [first, rest @ ..] = bits {
            let copies = 1 + rest.iter().take_while(|&bit| bit == first).count();
            let part = if !self.has(*first) {
                let constants = &bits[..bits.iter().take_while(|&&bit| !self.has(bit)).count()];
                Expr::bits(to_bits(
                    constants.iter().map(|bit| *bit == Bit::One || self.initial.get(bit) == Some(&true)),
                ))
            } else if copies > 1 {
                Expr::new(Type::Bits(copies as u32), ExprKind::Repeat(self.place(*first, 1).to_expr().into()))
            } else {
                let neighbours = bits.windows(2).take_while(|pair| self.are_neighbours(pair[0], pair[1])).count();
                self.place(*first, 1 + neighbours).to_expr()
            };
            bits = &bits[part.width() as usize..];
            parts.push(part);
        }
        parts.reverse();
        gates::concat(parts)
    }

    /// Any number of bits, cut or extended to a width of one at least.
    pub fn read_as(&self, bits: &[Bit], width: usize, signed: bool) -> Expr {
        match &bits[..width.min(bits.len())] {
            [] => gates::zero(width as u32),
            kept => gates::resize(self.read(kept), width as u32, signed),
        }
    }

    /// Any number of bits, or a 0 for none.
    pub fn read_all(&self, bits: &[Bit]) -> Expr {
        self.read_as(bits, bits.len().max(1), false)
    }
}

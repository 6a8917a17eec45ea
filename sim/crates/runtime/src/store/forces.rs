//! Procedural continuous assignments, `force` and `assign`, and the bits that they hold.

use std::sync::Arc;

use fud3_sim_ir::{Expr, Hold, Type, Value, VarId};
use rustc_hash::FxHashMap;

use super::address::{Address, FrameId, Root};
use super::frames::Frames;

#[derive(Clone, Default)]
pub(super) struct Forces {
    all: Vec<Force>,
    held: Held,
}

/// The bits that ordinary assignments may not change.
pub(super) type Held = FxHashMap<Cell, u64>;

#[derive(Clone)]
pub(crate) struct Force {
    hold: Hold,
    pub address: Address,
    pub value: Arc<Expr>,
    /// The locals of `value`.
    pub frame: FrameId,
    /// The bits that the force still holds.
    bits: Vec<(Cell, u64)>,
}

/// The unit in which bits are held. A variable outside the layout is held as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Word(usize),
    Object(VarId),
}

impl Force {
    pub fn new(hold: Hold, address: Address, value: &Expr, frame: FrameId) -> Self {
        let bits = cells_of(&address, &Value::zero(&value.ty));
        Self { hold, address, value: Arc::new(value.clone()), frame, bits }
    }
}

impl Forces {
    #[inline]
    pub fn all(&self) -> &[Force] {
        &self.all
    }

    pub fn held_bits(&self, at: usize) -> u64 {
        self.held.get(&Cell::Word(at)).copied().unwrap_or(0)
    }

    pub fn holds_object(&self, var: VarId) -> bool {
        self.held.get(&Cell::Object(var)).is_some_and(|&bits| bits != 0)
    }

    pub fn add(&mut self, force: Force, frames: &mut Frames) {
        self.take_bits(&force.bits, force.hold, frames);
        self.all.push(force);
        self.recount();
    }

    pub fn release(&mut self, address: &Address, ty: &Type, hold: Hold, frames: &mut Frames) {
        self.take_bits(&cells_of(address, &Value::zero(ty)), hold, frames);
        self.recount();
    }

    /// For one write of a force's value, holds everything but its own bits. Returns what to [`relock`](Self::relock).
    pub fn unlock(&mut self, force: &Force, value: &Value) -> Held {
        let mut others: Held = cells_of(&force.address, value).into_iter().map(|(cell, _)| (cell, u64::MAX)).collect();
        for &(cell, bits) in &force.bits {
            let stronger = if force.hold == Hold::Assign { self.forced_bits(cell) } else { 0 };
            others.entry(cell).and_modify(|held| *held &= !bits | stronger);
        }
        std::mem::replace(&mut self.held, others)
    }

    pub fn relock(&mut self, held: Held) {
        self.held = held;
    }

    /// Takes these bits from the forces of one kind, and ends the forces that have none left.
    fn take_bits(&mut self, released: &[(Cell, u64)], hold: Hold, frames: &mut Frames) {
        self.all.retain_mut(|force| {
            if force.hold != hold {
                return true;
            }
            for (cell, bits) in &mut force.bits {
                released.iter().filter(|(other, _)| other == cell).for_each(|(_, gone)| *bits &= !gone);
            }
            let is_left = force.bits.iter().any(|&(_, bits)| bits != 0);
            if !is_left {
                frames.release(force.frame);
            }
            is_left
        });
    }

    /// The bits of a cell that the stronger kind holds.
    fn forced_bits(&self, cell: Cell) -> u64 {
        let forces = self.all.iter().filter(|force| force.hold == Hold::Force);
        forces.flat_map(|force| &force.bits).filter(|(held, _)| *held == cell).fold(0, |all, (_, bits)| all | bits)
    }

    fn recount(&mut self) {
        self.held.clear();
        for (cell, bits) in self.all.iter().flat_map(|force| &force.bits) {
            *self.held.entry(*cell).or_default() |= bits;
        }
    }
}

/// The bits that a write of such a value would touch.
fn cells_of(address: &Address, value: &Value) -> Vec<(Cell, u64)> {
    let mut cells = Vec::new();
    match (address, value) {
        (Address::Words { at, window, .. }, Value::Bits(_) | Value::Logic(_)) => {
            window.for_each_word(&[], |word, mask, _| cells.push((Cell::Word(at + word), mask)));
        }
        (Address::Words { at, .. }, _) => cells.extend((*at..at + words(value)).map(|at| (Cell::Word(at), u64::MAX))),
        (Address::Object { root: Root::Var(var, _), .. }, _) => cells.push((Cell::Object(*var), u64::MAX)),
        (Address::Parts(parts), _) => cells.extend(parts.iter().flat_map(|part| cells_of(part, value))),
        _ => {}
    }
    cells
}

fn words(value: &Value) -> usize {
    match value {
        Value::Bits(bits) => bits.words().len(),
        Value::Logic(logic) => 2 * logic.ones().words().len(),
        Value::Items(items) => items.iter().map(words).sum(),
        _ => 0,
    }
}

//! Procedural continuous assignments: `force` and `assign`.

use std::sync::Arc;

use fud3_sim_ir::{Expr, Hold, Place, Value, VarId};
use rustc_hash::FxHashMap;

use super::address::{Address, Root};
use super::frames::FrameId;
use super::watch::reads_locals;
use super::{Flow, Machine, Running};

#[derive(Clone, Default)]
pub(super) struct Forces {
    all: Vec<Force>,
    /// The bits that ordinary assignments may not change.
    held: FxHashMap<Cell, u64>,
}

#[derive(Clone)]
struct Force {
    hold: Hold,
    address: Address,
    value: Arc<Expr>,
    frame: FrameId,
    /// The bits that it still holds.
    bits: Vec<(Cell, u64)>,
}

/// The unit in which bits are held. A variable outside the layout is held as a whole.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Cell {
    Word(usize),
    Object(VarId),
}

impl Forces {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn held_bits(&self, at: usize) -> u64 {
        self.held.get(&Cell::Word(at)).copied().unwrap_or(0)
    }

    pub fn holds_object(&self, var: VarId) -> bool {
        self.held.get(&Cell::Object(var)).is_some_and(|&bits| bits != 0)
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

impl Machine<'_> {
    pub(super) fn force(&mut self, place: &Place, value: &Expr, hold: Hold) -> Flow {
        let address = self.address(place)?;
        let bits = cells(&address, place);
        self.let_go(&bits, hold);
        let frame = self.capture_frame(reads_locals(value));
        self.state.forces.all.push(Force { hold, address, value: Arc::new(value.clone()), frame, bits });
        self.state.forces.recount();
        self.review_care();
        self.apply_forces()
    }

    pub(super) fn release(&mut self, place: &Place, hold: Hold) -> Flow {
        let address = self.address(place)?;
        self.let_go(&cells(&address, place), hold);
        self.state.forces.recount();
        self.review_care();
        self.apply_forces()?;

        // The statement after this one already sees the driven value.
        let (logic, mut vars) = (&self.program.logic, Vec::new());
        place.for_each_var(&mut |var| vars.push(var));
        for rank in 0..logic.ranked.len() as u32 {
            if self.state.settling.is_ours(rank) && logic.outputs[rank as usize].iter().any(|var| vars.contains(var)) {
                match self.running {
                    Running::Comb { .. } => self.state.settling.wake(rank),
                    _ => self.run_comb(rank)?,
                }
            }
        }
        Ok(())
    }

    /// Evaluates every force again. They are rare enough that nothing tracks what they read.
    pub(super) fn apply_forces(&mut self) -> Flow {
        // One force may read what another holds, so a chain of them needs a round for each.
        for _ in 0..self.state.forces.all.len() {
            let mut changed = false;
            for index in 0..self.state.forces.all.len() {
                changed |= self.apply_force(index)?;
            }
            if !changed {
                break;
            }
        }
        Ok(())
    }

    /// Returns whether it changed anything.
    fn apply_force(&mut self, index: usize) -> Flow<bool> {
        let Some(force) = self.state.forces.all.get(index).cloned() else { return Ok(false) };
        let value = self.in_frame(force.frame, |machine| machine.value(&force.value))?;
        let before = self.read(&force.address, &force.value.ty);

        // For this one write, all is held but the force's own bits.
        let forces = &mut self.state.forces;
        let mut others: FxHashMap<_, _> =
            cells_of(&force.address, &value).into_iter().map(|(cell, _)| (cell, u64::MAX)).collect();
        for &(cell, bits) in &force.bits {
            let stronger = if force.hold == Hold::Assign { forces.forced_bits(cell) } else { 0 };
            others.entry(cell).and_modify(|held| *held &= !bits | stronger);
        }
        let held = std::mem::replace(&mut forces.held, others);
        self.write(&force.address, value);
        self.state.forces.held = held;
        Ok(self.read(&force.address, &force.value.ty) != before)
    }

    /// Takes these bits from the forces of one kind, and ends those that have none left.
    fn let_go(&mut self, released: &[(Cell, u64)], hold: Hold) {
        let frames = &mut self.state.frames;
        self.state.forces.all.retain_mut(|force| {
            for (cell, bits) in force.bits.iter_mut().filter(|_| force.hold == hold) {
                released.iter().filter(|(other, _)| other == cell).for_each(|(_, gone)| *bits &= !gone);
            }
            let is_left = force.bits.iter().any(|&(_, bits)| bits != 0);
            if !is_left {
                frames.release(force.frame);
            }
            is_left
        });
    }
}

fn cells(address: &Address, place: &Place) -> Vec<(Cell, u64)> {
    cells_of(address, &Value::zero(&place.ty))
}

/// The bits that a write of such a value would touch.
fn cells_of(address: &Address, value: &Value) -> Vec<(Cell, u64)> {
    let mut cells = Vec::new();
    match (address, value) {
        (Address::Words { at, window, .. }, Value::Bits(_)) => {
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
        Value::Items(items) => items.iter().map(words).sum(),
        _ => 0,
    }
}

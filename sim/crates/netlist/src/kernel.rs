//! Structured, loop-free code over words, ready for any code generator.

mod print;

use crate::graph::{Memory, Op, Slot, deep};

#[derive(Clone, Debug)]
pub struct Kernel {
    /// Functions of a size that compiles quickly. The first is the entry.
    pub parts: Vec<Vec<Step>>,
    /// The words of the state and of the scratch that it may touch.
    pub state_words: usize,
    pub scratch_words: u32,
}

/// Does nothing.
impl Default for Kernel {
    fn default() -> Self {
        Self { parts: vec![Vec::new()], state_words: 0, scratch_words: 0 }
    }
}

/// A variable of one part. It may be assigned in several arms, and is read only where it has been assigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Temp(pub u32);

#[derive(Clone, Debug)]
pub enum Step {
    /// The operator is never a constant, a word or a net.
    Let {
        temp: Temp,
        width: u32,
        op: Op,
        operands: Vec<Operand>,
    },
    Copy(Temp, Operand),
    Store(Store),
    /// Runs the arm that the operand numbers; past the end, the last.
    Branch(Operand, Vec<Vec<Step>>),
    /// Runs another part.
    Call(usize),
    /// Says that the arm which it starts seldom runs, so that its code can lie apart.
    Cold,
}

#[derive(Clone, Copy, Debug)]
pub struct Store {
    pub address: Address,
    /// The bits that are written.
    pub bits: Operand,
    /// Zero outside `bits`.
    pub value: Operand,
    pub timing: Timing,
}

/// When a write takes effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    Now,
    /// The word's number, the bits and the value go to the log, to be committed in this time step.
    Logged,
    /// The same, where nobody need hear of a change.
    Silent,
    /// The same as `Logged`, but they wait for [the netlist's delay](crate::Netlist::delay).
    Delayed,
}

#[derive(Clone, Copy, Debug)]
pub enum Address {
    Word(Slot),
    /// A store past the end is dropped.
    Element(Memory, Operand),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand {
    pub width: u32,
    pub source: Source,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Const(u64),
    /// What the slot holds at this step.
    Word(Slot),
    Temp(Temp),
}

impl Operand {
    pub(crate) fn constant(value: u64, width: u32) -> Self {
        Self { width, source: Source::Const(value) }
    }

    pub(crate) fn temp(temp: Temp, width: u32) -> Self {
        Self { width, source: Source::Temp(temp) }
    }

    pub fn value(self) -> Option<u64> {
        if let Source::Const(value) = self.source { Some(value) } else { None }
    }
}

impl Store {
    pub(crate) fn operands(&mut self) -> impl Iterator<Item = &mut Operand> {
        let index = if let Address::Element(_, index) = &mut self.address { Some(index) } else { None };
        [&mut self.bits, &mut self.value].into_iter().chain(index)
    }
}

impl Step {
    /// Its own operands, not those in its arms.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        let (listed, others) = match *self {
            Step::Let { ref operands, .. } => (&operands[..], [None; 3]),
            Step::Copy(_, operand) | Step::Branch(operand, _) => (&[][..], [Some(operand), None, None]),
            Step::Store(Store { address, bits, value, .. }) => {
                let index = if let Address::Element(_, index) = address { Some(index) } else { None };
                (&[][..], [Some(bits), Some(value), index])
            }
            Step::Call(_) | Step::Cold => (&[][..], [None; 3]),
        };
        listed.iter().copied().chain(others.into_iter().flatten())
    }

    /// Visits its own operands, not those in its arms.
    pub(crate) fn for_each_operand(&mut self, visit: &mut impl FnMut(&mut Operand)) {
        match self {
            Step::Let { operands, .. } => operands.iter_mut().for_each(visit),
            Step::Copy(_, operand) | Step::Branch(operand, _) => visit(operand),
            Step::Store(store) => store.operands().for_each(visit),
            Step::Call(_) | Step::Cold => {}
        }
    }

    /// The variable that it assigns, and its width.
    pub(crate) fn result(&self) -> Option<(Temp, u32)> {
        match *self {
            Step::Let { temp, width, .. } | Step::Copy(temp, Operand { width, .. }) => Some((temp, width)),
            _ => None,
        }
    }

    /// Moves its temporaries up, and those in its arms.
    pub(crate) fn renumber(&mut self, by: u32) {
        self.walk(&mut |step| {
            if let Step::Let { temp, .. } | Step::Copy(temp, _) = step {
                temp.0 += by;
            }
            step.for_each_operand(&mut |operand| {
                if let Source::Temp(temp) = &mut operand.source {
                    temp.0 += by;
                }
            });
        });
    }

    pub(crate) fn arms(&mut self) -> &mut [Vec<Step>] {
        if let Step::Branch(_, arms) = self { arms } else { &mut [] }
    }

    /// Visits this step and then those in its arms.
    pub(crate) fn walk(&mut self, visit: &mut impl FnMut(&mut Step)) {
        visit(self);
        self.arms().iter_mut().flatten().for_each(|step| deep(|| step.walk(visit)));
    }
}

/// Replaces each step, at every depth, with those that `expand` adds to a block.
pub(crate) fn expand(block: &mut Vec<Step>, expand_one: &mut impl FnMut(Step, &mut Vec<Step>)) {
    for mut step in std::mem::take(block) {
        step.arms().iter_mut().for_each(|arm| deep(|| expand(arm, expand_one)));
        expand_one(step, block);
    }
}

//! Lets a kernel write in place although every read must see the state as it was at the start.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::action::memory_of;
use crate::graph::{Memory, Op, Slot, deep};
use crate::kernel::{Address, Operand, Source, Step, Store, Temp, Timing, expand};

/// What accesses may overlap in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Storage {
    Word(Slot),
    Memory(Memory),
}

impl Storage {
    pub fn of(memories: &[Memory], slot: Slot) -> Self {
        memory_of(memories, slot).map_or(Self::Word(slot), Self::Memory)
    }
}

/// A word that is read after it is written is copied first. A memory cannot be, so its writes wait for the end.
/// Returns how many temporaries are then taken.
pub(super) fn keep_old_values(steps: &mut Vec<Step>, memories: &[Memory], temps: u32, in_place: bool) -> u32 {
    let mut hazards = Hazards { memories, temps };
    let mut late = FxHashSet::default();
    hazards.find_late_reads(steps, &mut FxHashSet::default(), &mut late);
    hazards.defer(steps, |storage| !in_place || late.contains(&storage));
    hazards.copy_words(steps, &mut FxHashMap::default());
    hazards.temps
}

struct Hazards<'a> {
    memories: &'a [Memory],
    /// How many variables are taken.
    temps: u32,
}

impl Hazards<'_> {
    fn fresh(&mut self) -> Temp {
        self.temps += 1;
        Temp(self.temps - 1)
    }

    /// What a step writes at once, not counting its arms.
    fn written(&self, step: &Step) -> Option<Storage> {
        match *step {
            Step::Store(Store { timing: Timing::Now, address: Address::Word(slot), .. }) => {
                Some(Storage::of(self.memories, slot))
            }
            Step::Store(Store { timing: Timing::Now, address: Address::Element(memory, _), .. }) => {
                Some(Storage::Memory(memory))
            }
            _ => None,
        }
    }

    /// Adds to `late` the memories that may be read by a computed index after they are written.
    fn find_late_reads(&self, block: &[Step], written: &mut FxHashSet<Storage>, late: &mut FxHashSet<Storage>) {
        for step in block {
            match step {
                Step::Let { op: Op::Read(memory), .. } => late.extend(written.get(&Storage::Memory(*memory))),
                Step::Branch(_, arms) => {
                    let before = written.clone();
                    for arm in arms {
                        let mut within = before.clone();
                        deep(|| self.find_late_reads(arm, &mut within, late));
                        written.extend(within);
                    }
                }
                _ => written.extend(self.written(step).filter(|storage| matches!(storage, Storage::Memory(_)))),
            }
        }
    }

    /// Makes the chosen stores only note their operands, and does them at the end.
    fn defer(&mut self, steps: &mut Vec<Step>, waits: impl Fn(Storage) -> bool) {
        let mut prologue = Vec::new();
        let mut epilogue = Vec::new();
        expand(steps, &mut |step, block| match step {
            Step::Store(mut store) if self.written(&step).is_some_and(&waits) => {
                for operand in store.operands().filter(|operand| operand.value().is_none()) {
                    let temp = self.fresh();
                    block.push(Step::Copy(temp, std::mem::replace(operand, Operand::temp(temp, operand.width))));
                }
                let reached = self.fresh();
                prologue.push(Step::Copy(reached, Operand::constant(0, 1)));
                block.push(Step::Copy(reached, Operand::constant(1, 1)));
                epilogue.push(Step::Branch(Operand::temp(reached, 1), vec![Vec::new(), vec![Step::Store(store)]]));
            }
            _ => block.push(step),
        });
        steps.splice(..0, prologue);
        steps.extend(epilogue);
    }

    /// `copies` holds the words that an enclosing block has copied.
    fn copy_words(&mut self, block: &mut Vec<Step>, copies: &mut FxHashMap<Slot, Temp>) {
        let mut due = self.overwritten_early(block);
        let mut own = Vec::new();
        for (n, mut step) in std::mem::take(block).into_iter().enumerate() {
            while let Some((_, slot, width)) = due.pop_if(|&mut (at, ..)| at == n) {
                copies.entry(slot).or_insert_with(|| {
                    let temp = self.fresh();
                    own.push(slot);
                    block.push(Step::Copy(temp, Operand { width, source: Source::Word(slot) }));
                    temp
                });
            }
            step.for_each_operand(&mut |operand| {
                if let Source::Word(slot) = operand.source {
                    operand.source = copies.get(&slot).map_or(operand.source, |&temp| Source::Temp(temp));
                }
            });
            step.arms().iter_mut().for_each(|arm| deep(|| self.copy_words(arm, copies)));
            block.push(step);
        }
        for slot in own {
            copies.remove(&slot);
        }
    }

    /// Each word that a step may write and a later step reads, with that first step and its width. Last first.
    fn overwritten_early(&self, block: &mut [Step]) -> Vec<(usize, Slot, u32)> {
        let mut first_writes = FxHashMap::default();
        let mut early = Vec::new();
        for (n, step) in block.iter_mut().enumerate() {
            step.walk(&mut |step| {
                step.for_each_operand(&mut |operand| {
                    let Source::Word(slot) = operand.source else { return };
                    let overlapping = [Storage::Word(slot), Storage::of(self.memories, slot)];
                    let first = overlapping.iter().filter_map(|storage| first_writes.get(storage)).min();
                    early.extend(first.filter(|&&first| first < n).map(|&first| (first, slot, operand.width)));
                });
                let written = match *step {
                    Step::Store(Store { timing: Timing::Now, address: Address::Word(slot), .. }) => {
                        Some(Storage::Word(slot))
                    }
                    _ => self.written(step),
                };
                written.into_iter().for_each(|storage| _ = first_writes.entry(storage).or_insert(n));
            });
        }
        early.sort_unstable_by(|a, b| b.cmp(a));
        early.dedup();
        early
    }
}

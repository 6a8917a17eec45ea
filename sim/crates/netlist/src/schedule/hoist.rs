//! Moves each store up to where its value is ready and its word has been read, so that no register holds it meanwhile.

use rustc_hash::FxHashMap;

use crate::action::memory_of;
use crate::graph::{Memory, Slot, deep};
use crate::kernel::{Address, Source, Step, Store, Temp, Timing};

pub(super) fn hoist_stores(block: &mut Vec<Step>, memories: &[Memory]) {
    // For each, the first place after the last step that assigns it, or that touches it.
    let mut temps: FxHashMap<Temp, usize> = FxHashMap::default();
    let mut slots: FxHashMap<Slot, usize> = FxHashMap::default();
    let mut placed = Vec::with_capacity(block.len());
    for (n, mut step) in std::mem::take(block).into_iter().enumerate() {
        step.arms().iter_mut().for_each(|arm| deep(|| hoist_stores(arm, memories)));
        let mut place = n + 1;
        if let Step::Store(Store { address: Address::Word(slot), timing: Timing::Now, value, .. }) = step
            && matches!(value.source, Source::Temp(_))
            && memory_of(memories, slot).is_none()
        {
            let ready = step.operands().filter_map(|operand| match operand.source {
                Source::Temp(temp) => temps.get(&temp),
                Source::Word(word) => slots.get(&word),
                Source::Const(_) => None,
            });
            place = ready.chain(slots.get(&slot)).copied().max().unwrap_or(1);
        }
        step.walk(&mut |step| {
            temps.extend(step.result().map(|(temp, _)| (temp, place)));
            for slot in words_touched(step) {
                let last = slots.entry(slot).or_default();
                *last = place.max(*last);
            }
        });
        placed.push((place, step));
    }
    placed.sort_by_key(|&(place, _)| place);
    block.extend(placed.into_iter().map(|(_, step)| step));
}

/// The words that a step reads or writes itself, but for those of memories.
fn words_touched(step: &Step) -> impl Iterator<Item = Slot> {
    let read = step.operands().filter_map(|it| if let Source::Word(slot) = it.source { Some(slot) } else { None });
    read.chain(if let Step::Store(Store { address: Address::Word(slot), .. }) = step { Some(*slot) } else { None })
}

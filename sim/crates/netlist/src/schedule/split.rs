//! Cuts a long kernel into parts, since a code generator's time grows faster than a function's length.

use rustc_hash::FxHashMap;

use crate::graph::{Slot, deep, mask};
use crate::kernel::{Address, Operand, Source, Step, Store, Temp, Timing, expand};
use crate::scratch::Scratch;

/// In steps.
const PART_SIZE: usize = 1500;
/// Fewer steps are not worth a call.
const MIN_OUTLINED: usize = 24;

pub(crate) fn split(mut steps: Vec<Step>, scratch: &mut Scratch) -> Vec<Vec<Step>> {
    let mut parts = vec![Vec::new()];
    shrink(&mut steps, &mut parts);
    parts[0] = steps;
    if parts.len() > 1 {
        pass_through_scratch(&mut parts, scratch);
    }
    parts
}

/// Moves steps out to parts of their own until the block is short enough. Returns its size then.
fn shrink(block: &mut Vec<Step>, parts: &mut Vec<Vec<Step>>) -> usize {
    let sizes: Vec<usize> = block.iter_mut().map(|step| 1 + deep(|| shrink_arms(step.arms(), parts))).collect();
    if sizes.iter().sum::<usize>() <= PART_SIZE {
        return sizes.iter().sum();
    }
    let mut room = 0;
    for (step, size) in std::mem::take(block).into_iter().zip(sizes) {
        if size > room {
            block.push(Step::Call(parts.len()));
            parts.push(Vec::new());
            room = PART_SIZE;
        }
        room = room.saturating_sub(size);
        parts.last_mut().expect("just added").push(step);
    }
    block.len()
}

fn shrink_arms(arms: &mut [Vec<Step>], parts: &mut Vec<Vec<Step>>) -> usize {
    let mut sizes: Vec<(usize, usize)> = arms.iter_mut().map(|arm| shrink(arm, parts)).zip(0..).collect();
    let mut total: usize = sizes.iter().map(|&(size, _)| size).sum();
    sizes.sort_unstable();
    while let Some((size, arm)) = sizes.pop_if(|&mut (size, _)| total > PART_SIZE && size >= MIN_OUTLINED) {
        let call = vec![Step::Call(parts.len())];
        parts.push(std::mem::replace(&mut arms[arm], call));
        total -= size - 1;
    }
    total
}

/// Gives a scratch word to each variable that more than one part uses.
fn pass_through_scratch(parts: &mut [Vec<Step>], scratch: &mut Scratch) {
    let mut spans: FxHashMap<Temp, Span> = FxHashMap::default();
    for (n, part) in parts.iter_mut().enumerate() {
        let mut note = |temp, assigns: bool| {
            let span = spans.entry(temp).or_insert(Span { part: n, slot: None, assigned_in: Vec::new() });
            span.slot = span.slot.or_else(|| (span.part != n).then(|| Slot::Scratch(scratch.allocate(1))));
            span.assigned_in.extend((assigns && !span.assigned_in.contains(&n)).then_some(n));
        };
        for step in part {
            step.walk(&mut |step| {
                step.result().into_iter().for_each(|(temp, _)| note(temp, true));
                step.for_each_operand(&mut |operand| {
                    if let Source::Temp(temp) = operand.source {
                        note(temp, false);
                    }
                });
            });
        }
    }
    for (n, part) in parts.iter_mut().enumerate() {
        expand(part, &mut |mut step, block| {
            step.for_each_operand(&mut |operand| {
                if let Source::Temp(temp) = operand.source
                    && let Some(slot) = spans[&temp].slot
                    && spans[&temp].assigned_in != [n]
                {
                    operand.source = Source::Word(slot);
                }
            });
            let store = step.result().and_then(|(temp, width)| {
                let bits = Operand::constant(mask(width), width);
                let value = Operand::temp(temp, width);
                Some(Store { address: Address::Word(spans[&temp].slot?), bits, value, timing: Timing::Now })
            });
            block.push(step);
            block.extend(store.map(Step::Store));
        });
    }
}

struct Span {
    /// The first part in which the variable appears.
    part: usize,
    slot: Option<Slot>,
    assigned_in: Vec<usize>,
}

//! Takes each slice where it is used. That costs less than keeping it, often in memory, from where its users part.

use rustc_hash::FxHashMap;

use crate::graph::{Op, deep};
use crate::kernel::{Source, Step, Temp};

/// `temps` is how many temporaries are taken, before and after.
pub(super) fn take_where_used(steps: &mut Vec<Step>, temps: &mut u32) {
    Slices { definitions: FxHashMap::default(), temps }.block(steps, &mut FxHashMap::default());
}

struct Slices<'a> {
    definitions: FxHashMap<Temp, Step>,
    temps: &'a mut u32,
}

/// A slice is taken again once this many others have been.
const REACH: u32 = 24;

impl Slices<'_> {
    /// `taken` holds the copies that the enclosing blocks have made.
    fn block(&mut self, block: &mut Vec<Step>, taken: &mut FxHashMap<Temp, Temp>) {
        let mut own = Vec::new();
        for mut step in std::mem::take(block) {
            let mut is_of_slice = false;
            step.for_each_operand(&mut |operand| {
                let Source::Temp(temp) = operand.source else { return };
                let Some(definition) = self.definitions.get(&temp) else { return };
                is_of_slice = true;
                let is_near = |copy: &&Temp| *self.temps - copy.0 < REACH;
                let copy = taken.get(&temp).filter(is_near).copied().unwrap_or_else(|| {
                    let copy = Temp(*self.temps);
                    let mut definition = definition.clone();
                    if let Step::Let { temp, .. } = &mut definition {
                        *temp = copy;
                    }
                    *self.temps += 1;
                    block.push(definition);
                    own.push(temp);
                    taken.insert(temp, copy);
                    copy
                });
                operand.source = Source::Temp(copy);
            });
            match &step {
                Step::Let { temp, op: Op::Slice(_), .. } if !is_of_slice => _ = self.definitions.insert(*temp, step),
                _ => {
                    step.arms().iter_mut().for_each(|arm| deep(|| self.block(arm, taken)));
                    block.push(step);
                }
            }
        }
        own.iter().for_each(|temp| _ = taken.remove(temp));
    }
}

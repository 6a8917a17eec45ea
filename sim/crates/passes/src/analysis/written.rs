//! What every path so far has written, kept so that a branch costs only as much as it writes.

use fud3_sim_ir::{BinaryOp, Bits};
use rustc_hash::FxHashMap;

use super::storage::Storage;

/// The bits of a vector or the elements of an array, as of one era.
#[derive(Clone)]
struct Parts {
    era: u32,
    mask: Bits,
}

/// What one path has added. `None` if the path never arrives.
pub(super) struct Gain(Option<FxHashMap<Storage, Parts>>);

/// A point to go back to.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    changes: usize,
    is_dead: bool,
}

#[derive(Default)]
pub(super) struct Written {
    parts: FxHashMap<Storage, Parts>,
    /// Each change, with what it replaced.
    changes: Vec<(Storage, Option<Parts>)>,
    /// What was written in an earlier era no longer counts.
    era: u32,
    /// No path leads here.
    is_dead: bool,
}

impl Gain {
    pub const NEVER: Self = Self(None);

    /// What both of two paths have added.
    pub fn meet(self, other: Self) -> Self {
        match (self.0, other.0) {
            (Some(mut ours), Some(theirs)) => {
                ours.retain(|storage, ours| {
                    let theirs = theirs.get(storage).filter(|theirs| theirs.era == ours.era);
                    theirs.map(|theirs| ours.mask = BinaryOp::And.apply(&ours.mask, &theirs.mask)).is_some()
                });
                Self(Some(ours))
            }
            (ours, theirs) => Self(ours.or(theirs)),
        }
    }
}

impl Written {
    /// Whether these parts of a variable, or all, are sure to have been written.
    pub fn covers(&self, storage: Storage, wanted: Option<&Bits>) -> bool {
        let covers =
            |written: &Bits| wanted.map_or(written.is_ones(), |wanted| BinaryOp::And.apply(written, wanted) == *wanted);
        self.is_dead || self.mask(storage).is_some_and(covers)
    }

    fn mask(&self, storage: Storage) -> Option<&Bits> {
        self.parts.get(&storage).filter(|parts| parts.era == self.era).map(|parts| &parts.mask)
    }

    pub fn add(&mut self, storage: Storage, mask: Bits) {
        let mask = self.mask(storage).map_or_else(|| mask.clone(), |old| BinaryOp::Or.apply(old, &mask));
        self.changes.push((storage, self.parts.insert(storage, Parts { era: self.era, mask })));
    }

    /// Something else may have run, so no write so far can be relied on.
    pub fn forget(&mut self) {
        self.era += 1;
    }

    /// This path goes elsewhere.
    pub fn end_path(&mut self) {
        self.is_dead = true;
    }

    pub fn mark(&self) -> Mark {
        Mark { changes: self.changes.len(), is_dead: self.is_dead }
    }

    pub fn gain_since(&self, mark: Mark) -> Gain {
        let changed = self.changes[mark.changes..].iter().map(|&(storage, _)| (storage, self.parts[&storage].clone()));
        Gain((!self.is_dead).then(|| changed.collect()))
    }

    pub fn undo(&mut self, mark: Mark) {
        for (storage, old) in self.changes.drain(mark.changes..).rev() {
            match old {
                Some(old) => self.parts.insert(storage, old),
                None => self.parts.remove(&storage),
            };
        }
        self.is_dead = mark.is_dead;
    }

    /// Goes on from where several paths meet.
    pub fn apply(&mut self, gain: Gain) {
        self.is_dead |= gain.0.is_none();
        for (storage, parts) in gain.0.into_iter().flatten() {
            if parts.era == self.era {
                self.add(storage, parts.mask);
            }
        }
    }
}

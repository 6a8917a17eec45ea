//! Variables that have given way to others.

use fud3_sim_ir::VarId;
use petgraph::unionfind::UnionFind;

pub(crate) struct Aliases {
    sets: UnionFind<u32>,
    /// By the representative of a set: the variable that all its members have given way to.
    survivors: Vec<VarId>,
}

impl Aliases {
    pub fn new(vars: usize) -> Self {
        Self { sets: UnionFind::new(vars), survivors: (0..vars as u32).map(VarId).collect() }
    }

    pub fn resolve(&self, var: VarId) -> VarId {
        self.survivors[self.sets.find(var.0) as usize]
    }

    /// Makes `old` give way to whatever `new` resolves to. Returns false if the two are one already.
    pub fn replace(&mut self, old: VarId, new: VarId) -> bool {
        let survivor = self.resolve(new);
        let is_new = self.sets.union(old.0, new.0);
        self.survivors[self.sets.find(new.0) as usize] = survivor;
        is_new
    }
}

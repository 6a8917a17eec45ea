//! Splits constraints into groups that share no variable, each of which can be solved by itself.

use rustc_hash::FxHashMap;

use crate::term::{Term, Terms};

/// Disjoint sets of the numbers from 0 up.
pub(crate) struct Partition(Vec<usize>);

impl Partition {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let root = self.root(a);
        let other = self.root(b);
        self.0[other] = root;
    }

    /// Groups items by the set of their member, and keeps their order. One without a member is a group by itself.
    pub fn sets<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut member: impl FnMut(&T) -> Option<usize>,
    ) -> Vec<Vec<T>> {
        let mut numbers = FxHashMap::default();
        let mut sets: Vec<Vec<T>> = Vec::new();
        for item in items {
            let number =
                member(&item).map_or(sets.len(), |member| *numbers.entry(self.root(member)).or_insert(sets.len()));
            if number == sets.len() {
                sets.push(Vec::new());
            }
            sets[number].push(item);
        }
        sets
    }
}

/// Groups items that each have a test.
pub(super) fn independent<T>(terms: &mut Terms, items: Vec<T>, test: impl Fn(&T) -> Term) -> Vec<Vec<T>> {
    if items.len() == 1 {
        return vec![items];
    }
    let mut partition = Partition::new(items.len());
    let mut first_users = FxHashMap::default();
    for (position, item) in items.iter().enumerate() {
        for variable in terms.support(test(item)).iter() {
            partition.join(*first_users.entry(*variable).or_insert(position), position);
        }
    }
    let mut positions = 0..;
    partition.sets(items, |_| positions.next())
}

//! A set of the bits of one variable. A memory has too many for a mask, so the set holds runs of them.

use std::collections::BTreeMap;
use std::ops::Range;

/// The end of each run, by its start. No two runs touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct BitSet(BTreeMap<u64, u64>);

impl BitSet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The runs, from the lowest up.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = Range<u64>> {
        self.0.iter().map(|(&start, &end)| start..end)
    }

    pub fn insert(&mut self, mut bits: Range<u64>) {
        while let Some((&start, &end)) = self.0.range(..=bits.end).next_back()
            && end >= bits.start
        {
            self.0.remove(&start);
            bits = start.min(bits.start)..end.max(bits.end);
        }
        self.0.insert(bits.start, bits.end);
    }

    pub fn add(&mut self, other: &Self) {
        other.runs().for_each(|run| self.insert(run));
    }

    pub fn without(&self, other: &Self) -> Self {
        let mut rest = BTreeMap::new();
        for mut run in self.runs() {
            for (&start, &end) in other.0.range(..run.end).rev().take_while(|&(_, &end)| end > run.start) {
                if end < run.end {
                    rest.insert(end, run.end);
                }
                run.end = start;
            }
            if !run.is_empty() {
                rest.insert(run.start, run.end);
            }
        }
        Self(rest)
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.without(&self.without(other))
    }
}

impl From<Range<u64>> for BitSet {
    fn from(bits: Range<u64>) -> Self {
        Self(BTreeMap::from([(bits.start, bits.end)]))
    }
}

#[cfg(test)]
mod tests {
    use super::BitSet;

    fn of_mask(mask: u32) -> BitSet {
        let mut set = BitSet::default();
        [3, 0, 5, 1, 4, 2].into_iter().filter(|bit| mask >> bit & 1 == 1).for_each(|bit| set.insert(bit..bit + 1));
        set
    }

    #[test]
    fn runs_behave_as_masks_do() {
        for a in 0..64 {
            for b in 0..64 {
                let mut union = of_mask(a);
                union.add(&of_mask(b));
                assert_eq!(union, of_mask(a | b));
                assert_eq!(of_mask(a).without(&of_mask(b)), of_mask(a & !b));
                assert_eq!(of_mask(a).intersection(&of_mask(b)), of_mask(a & b));
            }
        }
    }
}

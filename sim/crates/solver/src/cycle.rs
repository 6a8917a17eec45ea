//! Where a `randc` variable is in its cycle. The order is a keyed permutation, so a long cycle takes no room.

use crate::Generator;

#[derive(Clone, Copy, Debug, Default)]
pub struct Cycle {
    key: u64,
    position: u128,
    length: u128,
}

impl Cycle {
    /// The next of the numbers below `length`. Another length than the last begins a new cycle.
    pub(crate) fn advance(&mut self, length: u128, generator: &mut Generator) -> u128 {
        if self.length != length || self.position == length {
            *self = Self { key: generator.word(), position: 0, length };
        }
        let mut number = self.permute(self.position);
        while number >= length {
            number = self.permute(number);
        }
        self.position += 1;
        number
    }

    /// A Feistel network on numbers that have at least as many bits as the length. Very few bits would mix badly.
    fn permute(&self, number: u128) -> u128 {
        let half = (u128::BITS - (self.length - 1).leading_zeros()).div_ceil(2).max(3);
        let mask = (1 << half) - 1;
        let mut left = number >> half;
        let mut right = number & mask;
        for round in 0..8 {
            let noise = Generator(self.key ^ (round << 32 | right as u64)).word();
            (left, right) = (right, left ^ u128::from(noise) & mask);
        }
        left << half | right
    }
}

//! The stream of random numbers that each thread and each object has to itself (IEEE 1800-2017 18.14).

/// SplitMix64. Any state is a good one, so a seed can be the state itself.
#[derive(Clone, Copy, Default)]
pub(crate) struct Generator(pub u64);

impl Generator {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number from 0 to just below `count`.
    pub fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.next()) * u128::from(count)) >> 64) as u64
    }

    /// A new stream, seeded from this one.
    pub fn split(&mut self) -> Self {
        Self(self.next())
    }
}

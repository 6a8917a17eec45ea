//! The stream of random numbers that each thread and each object has to itself (IEEE 1800-2017 18.14).

use fud3_sim_ir::Bits;

/// SplitMix64. Any state is a good one, so a seed can be the state itself.
#[derive(Clone, Copy, Debug, Default)]
pub struct Generator(pub u64);

impl Generator {
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    /// A number from 0 to just below `count`.
    pub fn below(&mut self, count: u64) -> u64 {
        ((u128::from(self.word()) * u128::from(count)) >> 64) as u64
    }

    /// A real from 0 to just below 1.
    pub fn fraction(&mut self) -> f64 {
        (self.word() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn bits(&mut self, width: u32) -> Bits {
        if width <= 64 {
            return Bits::from_u64(width, self.word());
        }
        Bits::from_words(width, &(0..width.div_ceil(64)).map(|_| self.word()).collect::<Vec<_>>())
    }

    /// The position of one of the weights, each as likely as it is large. `None` if none is positive.
    pub fn pick(&mut self, weights: &[f64]) -> Option<usize> {
        let positive = || weights.iter().copied().enumerate().filter(|&(_, weight)| weight > 0.0);
        let mut left = self.fraction() * positive().map(|(_, weight)| weight).sum::<f64>();
        let chosen = positive().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        chosen.or_else(|| positive().next_back()).map(|(position, _)| position)
    }

    /// A new stream, seeded from this one.
    pub fn split(&mut self) -> Self {
        Self(self.word())
    }
}

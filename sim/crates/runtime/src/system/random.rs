//! Random numbers. IEEE 1800 fixes the generator and its distributions, so every simulator draws the same ones.

use fud3_sim_ir::{Builtin, Distribution, Logic, Type, Value};

use super::{Arguments, Context};

/// The seeds of the calls that bring none.
#[derive(Clone, Default)]
pub(crate) struct Random {
    signed: Seed,
    unsigned: Seed,
    /// Its own, so that random first values leave the numbers that a bench draws as they were.
    arbitrary: u64,
}

#[derive(Clone, Copy, Default)]
struct Seed(u32);

impl Random {
    pub fn new(seed: u32) -> Self {
        // Neighbouring seeds would start with nearly the same numbers.
        let spread = Seed(seed.wrapping_mul(0x9e37_79b9));
        Self { signed: spread, unsigned: spread, arbitrary: seed.into() }
    }

    pub fn seeds(&mut self) -> [&mut u32; 2] {
        [&mut self.signed.0, &mut self.unsigned.0]
    }

    /// SplitMix64, whose low bits are as good as its high ones.
    pub fn arbitrary_word(&mut self) -> u64 {
        self.arbitrary = self.arbitrary.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.arbitrary ^ self.arbitrary >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}

impl Seed {
    /// A real between `low` and `high`, from the top 23 bits of a linear congruential generator.
    fn uniform(&mut self, low: i64, high: i64) -> f64 {
        const STEP: f64 = 1.0 / (1 << 23) as f64;
        self.0 = if self.0 == 0 { 259_341_593 } else { self.0 }.wrapping_mul(69_069).wrapping_add(1);
        let mantissa = 1.0 + f64::from(self.0 >> 9) * STEP;
        (high - low) as f64 * (mantissa + mantissa * STEP - 1.0) + low as f64
    }

    /// An integer in an inclusive range.
    fn between(&mut self, low: i32, high: i32) -> i32 {
        let low = i64::from(low);
        let high = i64::from(high);
        let down = |real: f64| (if real < 0.0 { real - 1.0 } else { real }) as i64;
        if low >= high {
            low as i32
        } else if high != i64::from(i32::MAX) {
            down(self.uniform(low, high + 1)).clamp(low, high) as i32
        } else if low != i64::from(i32::MIN) {
            down(self.uniform(low - 1, high) + 1.0).clamp(low, high) as i32
        } else {
            let fraction = (self.uniform(low, high) - low as f64) / f64::from(u32::MAX);
            // What does not fit becomes the least integer, as on the processors that defined the sequence.
            down(fraction * 2f64.powi(32) + low as f64).try_into().unwrap_or(i32::MIN)
        }
    }

    fn unsigned_between(&mut self, a: u32, b: u32) -> u32 {
        let shifted = |bound: u32| bound as i32 ^ i32::MIN;
        (self.between(shifted(a.min(b)), shifted(a.max(b))) ^ i32::MIN) as u32
    }

    /// Marsaglia's polar method.
    fn normal(&mut self) -> f64 {
        loop {
            let x = self.uniform(-1, 1);
            let y = self.uniform(-1, 1);
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                return x * (-2.0 * square.ln() / square).sqrt();
            }
        }
    }

    fn exponential(&mut self) -> f64 {
        let fraction = self.uniform(0, 1);
        if fraction == 0.0 { 0.0 } else { -fraction.ln() }
    }

    fn chi_square(&mut self, freedom: i32) -> f64 {
        let odd = if freedom % 2 == 1 { self.normal().powi(2) } else { 0.0 };
        (0..freedom / 2).fold(odd, |sum, _| sum + 2.0 * self.exponential())
    }

    fn poisson(&mut self, mean: f64) -> i32 {
        let bound = (-mean).exp();
        let mut product = self.uniform(0, 1);
        let mut count = 0;
        while product > bound {
            product *= self.uniform(0, 1);
            count += 1;
        }
        count
    }

    fn draw(&mut self, distribution: Distribution, a: i32, b: i32) -> i32 {
        let first = f64::from(a);
        let second = f64::from(b);
        let real = match distribution {
            Distribution::Uniform => return self.between(a, b),
            Distribution::Normal => self.normal() * second + first,
            _ if a <= 0 => 0.0,
            Distribution::Poisson => return self.poisson(first),
            Distribution::Exponential => self.exponential() * first,
            Distribution::ChiSquare => self.chi_square(a),
            Distribution::StudentT => {
                let root = (self.chi_square(a) / first).sqrt();
                self.normal() / root
            }
            Distribution::Erlang => -second * (0..a).map(|_| self.uniform(0, 1)).product::<f64>().ln() / first,
        };
        real.round() as i32
    }
}

/// What `$urandom_range` gives from this seed.
#[inline]
pub fn draw(seed: u32, a: u32, b: u32) -> u32 {
    Seed(seed).unsigned_between(a, b)
}

pub(super) fn random(cx: &mut Context<'_>, callee: &Builtin, arguments: &Arguments<'_>) -> i32 {
    let place = arguments.places.first();
    let given = place
        .and_then(|(address, ty)| Some(Seed(cx.store.values.read(address, ty).to_logic()?.ones().low_word() as u32)));
    let random = &mut cx.state.random;
    let mut own = given.unwrap_or_default();
    let seed = match callee {
        // A seed for `$urandom` also seeds the calls without one.
        Builtin::UnsignedRandom | Builtin::RandomRange => &mut random.unsigned,
        _ if given.is_some() => &mut own,
        _ => &mut random.signed,
    };
    *seed = given.unwrap_or(*seed);
    let a = arguments.int(0);
    let b = arguments.int(1);
    let number = match callee {
        Builtin::UnsignedRandom => seed.unsigned_between(0, u32::MAX) as i32,
        Builtin::RandomRange => seed.unsigned_between(a as u32, b as u32) as i32,
        Builtin::Distribution(distribution) => seed.draw(*distribution, a, b),
        _ => seed.between(i32::MIN, i32::MAX),
    };
    let next = seed.0 as i32;
    if let Some((address, Type::Bits(width) | Type::Logic(width))) = place {
        cx.store.write_vector(cx.program, address, &Logic::from_i64(*width, next.into()));
    }
    number
}

pub(super) fn shuffle(cx: &mut Context<'_>, mut arguments: Arguments<'_>) -> Value {
    let mut value = arguments.take(0);
    if let Value::Items(items) = &mut value {
        for last in (1..items.len()).rev() {
            items.swap(last, cx.state.random.unsigned.unsigned_between(0, last as u32) as usize);
        }
    }
    value
}

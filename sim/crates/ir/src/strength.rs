//! The strengths of nets, and the switches between them (IEEE 1800-2017 28.11 to 28.15).
//!
//! A vector of strengths has a byte for each bit of its net. Only a net that a strength or a switch reaches has one.

use serde::{Deserialize, Serialize};

use crate::{Bits, Logic, Value, Wiring};

/// How many bits hold the strength of one.
pub const STRENGTH_BITS: u32 = 8;

/// Each is documented as a [`Builtin`](crate::Builtin) is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum StrengthOp {
    /// `(vector) -> strengths`, with these strengths for 0 and 1. They run from 0, high impedance, to 7, supply.
    Drive { zero: u8, one: u8 },
    /// `(vector) -> strengths`: those of a net. A front end puts a net's own in its place, and any other is strong.
    Of,
    /// `(strengths, 1 bit) -> strengths`: what passes while the bit is 1.
    Pass(Loss),
    /// `(strengths, strengths) -> strengths`: two drivers of one net.
    Combine(Wiring),
    /// `(strengths, vector of controls) -> strengths`: what nets come to, from their own drivers, across switches.
    Network(Vec<Switch>),
    /// `(strengths) -> vector`.
    Level,
    /// `(strengths) -> text`, as `%v` prints them.
    Spell,
}

/// What a signal loses on its way through a switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Loss {
    None,
    /// Only a supply is weakened.
    Supply,
    Resistive,
}

/// Joins two bits of a network both ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Switch {
    pub ends: [u32; 2],
    pub loss: Loss,
    /// The bit of the controls that must be 1. Without one, the switch always conducts.
    pub control: Option<u32>,
}

/// What one bit may be: a range on the scale from a supply of 0, at -7, to a supply of 1, at 7.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Signal {
    low: i8,
    high: i8,
}

impl Signal {
    const FLOATING: Self = Self { low: 0, high: 0 };

    fn from_byte(byte: u8) -> Self {
        Self { low: ((byte << 4) as i8 >> 4).max(-7), high: (byte as i8 >> 4).max(-7) }
    }

    fn to_byte(self) -> u8 {
        (self.high as u8) << 4 | self.low as u8 & 0xf
    }

    fn drive(level: char, zero: u8, one: u8) -> Self {
        let low = -(zero.min(7) as i8);
        let high = one.min(7) as i8;
        match level {
            '0' => Self { low, high: low },
            '1' => Self { low: high, high },
            'x' => Self { low, high },
            _ => Self::FLOATING,
        }
    }

    fn level(self) -> char {
        match self {
            Self::FLOATING => 'z',
            _ if self.high < 0 => '0',
            _ if self.low > 0 => '1',
            _ => 'x',
        }
    }

    fn pass(self, loss: Loss, control: char) -> Self {
        let weakened = |end: i8| {
            let strength = match loss {
                Loss::None => end.abs(),
                Loss::Supply => end.abs().min(6),
                Loss::Resistive => [0, 1, 1, 2, 2, 3, 5, 5][end.unsigned_abs() as usize],
            };
            strength * end.signum()
        };
        let low = weakened(self.low);
        let high = weakened(self.high);
        match control {
            '0' => Self::FLOATING,
            '1' => Self { low, high },
            _ => Self { low: low.min(0), high: high.max(0) },
        }
    }

    /// The range of all that can come of one value from each.
    fn combine(self, wiring: Wiring, other: Self) -> Self {
        let mut all = Self { low: i8::MAX, high: i8::MIN };
        for a in self.low..=self.high {
            for b in other.low..=other.high {
                let (low, high) = match wiring {
                    _ if a.abs() > b.abs() => (a, a),
                    _ if a.abs() < b.abs() => (b, b),
                    Wiring::And => (a.min(b), a.min(b)),
                    Wiring::Or => (a.max(b), a.max(b)),
                    Wiring::Wire | Wiring::Pull => (a.min(b), a.max(b)),
                };
                all = Self { low: all.low.min(low), high: all.high.max(high) };
            }
        }
        all
    }

    fn spell(self) -> String {
        let name = |end: i8| ["Hi", "Sm", "Me", "We", "La", "Pu", "St", "Su"][end.unsigned_abs() as usize];
        let Self { low, high } = self;
        let level = self.level().to_ascii_uppercase();
        match level {
            _ if low.abs() == high.abs() => format!("{}{level}", name(low)),
            'X' if high == 0 => format!("{}L", name(low)),
            'X' if low == 0 => format!("{}H", name(high)),
            '1' => format!("{high}{low}1"),
            _ => format!("{}{}{level}", low.abs(), high.abs()),
        }
    }
}

impl StrengthOp {
    /// `None` for arguments of the wrong kinds.
    pub fn apply(&self, arguments: &[Value]) -> Option<Value> {
        let vector = |position: usize| arguments.get(position)?.to_logic();
        let strengths = |position: usize| Some(unpack(arguments.get(position)?.as_bits()?));
        let driven = |zero, one| {
            let vector = vector(0)?;
            Some((0..vector.width()).map(|at| Signal::drive(vector.digit(at), zero, one)).collect())
        };
        let signals: Vec<Signal> = match self {
            &Self::Drive { zero, one } => driven(zero, one)?,
            Self::Of => driven(6, 6)?,
            &Self::Pass(loss) => {
                let control = vector(1)?.digit(0);
                strengths(0)?.into_iter().map(|signal| signal.pass(loss, control)).collect()
            }
            &Self::Combine(wiring) => {
                strengths(0)?.into_iter().zip(strengths(1)?).map(|(a, b)| a.combine(wiring, b)).collect()
            }
            Self::Network(switches) => spread(strengths(0)?, switches, &vector(1)?)?,
            Self::Level => {
                let digits: String = strengths(0)?.into_iter().rev().map(Signal::level).collect();
                return Logic::parse(digits.len() as u32, &digits, 2).map(Value::Logic);
            }
            Self::Spell => {
                let words: Vec<_> = strengths(0)?.into_iter().rev().map(Signal::spell).collect();
                return Some(Value::Text(words.join("_").into()));
            }
        };
        let bytes: Vec<u8> = signals.into_iter().rev().map(Signal::to_byte).collect();
        Some(Bits::from_bytes(bytes.len() as u32 * STRENGTH_BITS, &bytes).into())
    }
}

/// The least significant bit's comes first.
fn unpack(strengths: &Bits) -> Vec<Signal> {
    strengths.to_bytes().into_iter().rev().map(Signal::from_byte).collect()
}

/// Lets each signal spread as far as the switches carry it.
fn spread(mut signals: Vec<Signal>, switches: &[Switch], controls: &Logic) -> Option<Vec<Signal>> {
    // A signal crosses at least one switch in each round, and each of its ends can rise only seven times.
    for _ in 0..=14 * switches.len() {
        let mut has_changed = false;
        for switch in switches {
            let control = switch.control.map_or('1', |at| controls.digit(at));
            let [a, b] = switch.ends.map(|end| end as usize);
            for (from, to) in [(a, b), (b, a)] {
                let arriving = signals.get(from)?.pass(switch.loss, control);
                let combined = signals.get(to)?.combine(Wiring::Wire, arriving);
                has_changed |= std::mem::replace(&mut signals[to], combined) != combined;
            }
        }
        if !has_changed {
            break;
        }
    }
    Some(signals)
}

//! Random expressions. Each operator is in parentheses of its own, so that the reducer can find it. None gives
//! an X of its own accord, which would soon be all that there is.

use fastrand::Rng;

#[derive(Clone)]
pub struct Signal {
    pub name: String,
    pub width: u32,
    pub signed: bool,
    pub is_logic: bool,
}

impl Signal {
    pub fn random(rng: &mut Rng, name: String) -> Self {
        Self { name, width: width(rng), signed: rng.u8(..3) == 0, is_logic: false }
    }

    /// Its type and name.
    pub fn declaration(&self) -> String {
        let kind = if self.is_logic { "logic" } else { "bit" };
        format!("{kind} {}[{}:0] {}", if self.signed { "signed " } else { "" }, self.width - 1, self.name)
    }

    /// A constant range of its bits.
    pub fn part(&self, rng: &mut Rng) -> String {
        let low = rng.u32(..self.width);
        format!("{}[{}:{low}]", self.name, rng.u32(low..self.width))
    }
}

/// From 1 to 300, and often at the edge of a machine word.
pub fn width(rng: &mut Rng) -> u32 {
    match rng.u8(..10) {
        0 => 1,
        1..=4 => rng.u32(1..=9),
        5 | 6 => rng.u32(1..=64),
        7 | 8 => *pick(rng, &[8, 16, 31, 32, 33, 63, 64, 65, 127, 128, 129, 192]),
        _ => rng.u32(65..=300),
    }
}

pub fn pick<'a, T>(rng: &mut Rng, choices: &'a [T]) -> &'a T {
    &choices[rng.usize(..choices.len())]
}

pub fn constant(rng: &mut Rng, width: u32) -> String {
    let all = width as usize;
    let digits: String = match rng.u8(..8) {
        0 => "0".into(),
        1 => "1".repeat(all),
        2 => format!("1{}", "0".repeat(all - 1)),
        3 | 4 => (0..all.min(3)).map(|_| rng.digit(2)).collect(),
        _ => (0..all).map(|_| rng.digit(2)).collect(),
    };
    let nibble = |bits: &[u8]| char::from_digit(bits.iter().fold(0, |n, bit| n * 2 + u32::from(bit & 1)), 16);
    let hex: String = digits.as_bytes().rchunks(4).rev().filter_map(nibble).collect();
    format!("{width}'{}h{hex}", if rng.u8(..3) == 0 { "s" } else { "" })
}

/// Most of its bits are known.
pub fn unknown_constant(rng: &mut Rng, width: u32) -> String {
    let states = *pick(rng, &["x", "z", "0101x", "0101z", "01010101xz"]);
    let digits: String = (0..width).map(|_| char::from(*pick(rng, states.as_bytes()))).collect();
    format!("{width}'b{digits}")
}

/// What an expression may read and call.
#[derive(Clone, Default)]
pub struct Scope {
    pub signals: Vec<Signal>,
    /// Each takes two arguments.
    pub functions: Vec<String>,
    /// Each memory's name and number of words.
    pub memories: Vec<(String, u32)>,
}

impl Scope {
    /// Favours the newest signals, which makes for deep logic.
    fn signal(&self, rng: &mut Rng) -> &Signal {
        let first = if rng.bool() { self.signals.len().saturating_sub(4) } else { 0 };
        pick(rng, &self.signals[first..])
    }

    fn leaf(&self, rng: &mut Rng) -> String {
        let signal = self.signal(rng);
        match rng.u8(..10) {
            0 if signal.is_logic && rng.u8(..6) == 0 => unknown_constant(rng, signal.width),
            0 => constant(rng, signal.width),
            1 => format!("32'sd{}", rng.u32(..70)),
            2 | 3 => signal.part(rng),
            _ => signal.name.clone(),
        }
    }

    pub fn expr(&self, rng: &mut Rng, depth: u32) -> String {
        if depth == 0 || rng.u8(..8) == 0 {
            return self.leaf(rng);
        }
        let [a, b] = [(); 2].map(|()| self.expr(rng, depth - 1));
        match rng.u8(..24) {
            0..=7 => format!("({a} {} {b})", pick(rng, &["+", "-", "*", "&", "|", "^", "~^", "+", "^"])),
            8 | 9 => format!("({} {a})", pick(rng, &["-", "~", "~", "+", "!", "&", "|", "^", "~&", "~|", "~^"])),
            10 => format!("({a} {} {b})", pick(rng, &["<", "<=", ">", ">=", "==", "!=", "===", "!==", "&&", "||"])),
            11..=13 => {
                let amount = if rng.u8(..4) == 0 { b } else { self.small(rng, 9) };
                format!("({a} {} {amount})", pick(rng, &["<<", ">>", ">>>", "<<<", ">>>"]))
            }
            14..=16 => format!("({} ? {a} : {b})", self.condition(rng, depth - 1)),
            17 => format!("({{{a}, {b}}})"),
            18 => format!("({{{}{{{}}}}})", rng.u32(1..4), self.leaf(rng)),
            19 => format!("({}({a}))", pick(rng, &["$signed", "$unsigned"])),
            20 => format!("({}'({{{a}}}))", width(rng)),
            21 if !self.functions.is_empty() => format!("({}({a}, {b}))", pick(rng, &self.functions)),
            22 if !self.memories.is_empty() => {
                let (name, words) = pick(rng, &self.memories);
                format!("({name}[{{{a}}} % 32'd{words}])")
            }
            _ => {
                let signal = self.signal(rng);
                let part = rng.u32(1..=signal.width);
                let index = self.small(rng, 12);
                let index = if signal.is_logic { index } else { format!("int'({{{index}}})") };
                format!("({}[{{{index}}} % 32'd{} +: {part}])", signal.name, signal.width - part + 1)
            }
        }
    }

    /// An unsigned number of at most `bits` bits.
    pub fn small(&self, rng: &mut Rng, bits: u32) -> String {
        let signal = self.signal(rng);
        match rng.u8(..5) {
            0 => format!("{bits}'d{}", rng.u32(..1 << bits) >> rng.u32(..bits)),
            _ => format!("{}[{}:0]", signal.name, rng.u32(..bits.min(signal.width))),
        }
    }

    /// Something that is true only now and then, so that logic lies idle in between.
    pub fn condition(&self, rng: &mut Rng, depth: u32) -> String {
        match rng.u8(..7) {
            0 => self.expr(rng, depth),
            1 if depth > 0 => {
                let [a, b] = [(); 2].map(|()| self.condition(rng, depth - 1));
                format!("({a} {} {b})", pick(rng, &["&&", "||", "&", "|"]))
            }
            2 => format!("({} < {})", self.leaf(rng), self.leaf(rng)),
            3 | 4 => format!("({} == 3'd{})", self.small(rng, 3), rng.u8(..4)),
            _ => self.small(rng, 1),
        }
    }

    /// The whole of an assigned value. An X may arise at its top, which a target of two states makes 0.
    ///
    /// Icarus converts only a value whose type is four-state, which the macro sees to.
    pub fn value(&self, rng: &mut Rng) -> String {
        let depth = rng.u32(1..4);
        let a = self.expr(rng, depth);
        let risky = match rng.u8(..16) {
            0 | 1 => format!("{a} {} {}", pick(rng, &["/", "%"]), self.expr(rng, 1)),
            2 => {
                let signal = self.signal(rng);
                let index = self.index(rng);
                let direction = pick(rng, &["+", "-"]);
                let width = rng.u32(1..70);
                // Simulators differ on whether the bits beyond a two-state vector are 0 or X.
                if !signal.is_logic && self.signals.iter().any(|other| other.is_logic) {
                    return a;
                }
                // They also differ on which way the range [0:0] runs.
                format!("{}[{index} {direction}: {}]", signal.name, if signal.width == 1 { 1 } else { width })
            }
            3 if !self.memories.is_empty() => format!("{}[{}]", pick(rng, &self.memories).0, self.index(rng)),
            4 if rng.u8(..3) == 0 => format!("{} ** {}", self.leaf(rng), self.small(rng, 3)),
            _ => return a,
        };
        risky + " `KNOWN"
    }

    /// An index that may be out of range, or negative.
    pub fn index(&self, rng: &mut Rng) -> String {
        let index = self.small(rng, 7);
        if rng.u8(..4) == 0 { format!("$signed({index})") } else { index }
    }
}

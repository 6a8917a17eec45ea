//! Random sequences and properties, and their text.

use std::fmt::{Display, Formatter, Result};

use fastrand::Rng;

use super::semantics::Word;

pub const SIGNALS: u8 = 4;

/// A bit of `s`, and the value that it must have.
#[derive(Clone, Copy)]
pub struct Boolean(pub u8, pub bool);

/// The least, and the most if there is one.
#[derive(Clone, Copy)]
pub struct Range(pub usize, pub Option<usize>);

pub enum Sequence {
    Boolean(Boolean),
    Delay(Box<Self>, Range, Box<Self>),
    Repeat(Box<Self>, Range),
    Goto(Boolean, Range),
    Nonconsecutive(Boolean, Range),
    Or(Box<Self>, Box<Self>),
    And(Box<Self>, Box<Self>),
    Throughout(Boolean, Box<Self>),
    FirstMatch(Box<Self>),
    Intersect(Box<Self>, Box<Self>),
    Within(Box<Self>, Box<Self>),
}

pub enum Property {
    Sequence(Sequence),
    Not(Box<Self>),
    /// `and`, `or`, `implies`, `iff` or a form of `until`.
    Binary(Box<Self>, &'static str, Box<Self>),
    /// `|->`, `|=>`, `#-#` or `#=#`.
    Suffix(Sequence, &'static str, Box<Self>),
    If(Boolean, Box<Self>, Box<Self>),
    Next(usize, Box<Self>),
    Always(Range, Box<Self>),
    Eventually(Range, Box<Self>),
    /// Whether it accepts.
    Abort(bool, Boolean, Box<Self>),
}

impl Boolean {
    fn random(rng: &mut Rng) -> Self {
        Self(rng.u8(..SIGNALS), rng.u8(..4) > 0)
    }
}

impl Range {
    fn random(rng: &mut Rng) -> Self {
        let min = rng.usize(..3);
        Self(min, (rng.u8(..5) > 0).then(|| min + rng.usize(..3)))
    }

    /// Never `[0:0]`, which leaves a sequence with no match that takes time.
    fn of_repeats(rng: &mut Rng) -> Self {
        let Self(min, max) = Self::random(rng);
        Self(min, max.map(|max| max.max(1)))
    }
}

impl Sequence {
    /// `joins` allows `intersect` and `within`. The semantics fails those as soon as their operands' lengths cannot
    /// agree, and a simulator only once an operand has ended, so only their matches can be compared.
    fn random(rng: &mut Rng, depth: u32, joins: bool) -> Self {
        let operand = |rng: &mut Rng| Box::new(Self::random(rng, depth - 1, joins));
        match rng.u8(..if joins { 14 } else { 11 }) {
            _ if depth == 0 => Self::Boolean(Boolean::random(rng)),
            0 => Self::Boolean(Boolean::random(rng)),
            1..=3 => Self::Delay(operand(rng), Range::random(rng), operand(rng)),
            4 => Self::Repeat(operand(rng), Range::of_repeats(rng)),
            5 => Self::Goto(Boolean::random(rng), Range::of_repeats(rng)),
            6 => Self::Nonconsecutive(Boolean::random(rng), Range::of_repeats(rng)),
            7 => Self::Or(operand(rng), operand(rng)),
            8 => Self::And(operand(rng), operand(rng)),
            9 => Self::Throughout(Boolean::random(rng), operand(rng)),
            10 => Self::FirstMatch(Self::random_nonempty(rng, depth - 1, joins).into()),
            11 => Self::Within(operand(rng), operand(rng)),
            _ => Self::Intersect(operand(rng), operand(rng)),
        }
    }

    /// One that has no empty match.
    pub fn random_nonempty(rng: &mut Rng, depth: u32, joins: bool) -> Self {
        loop {
            let sequence = Self::random(rng, depth, joins);
            if (Word { letters: &[], rest: false }).ends(&sequence, 0).is_empty() {
                return sequence;
            }
        }
    }
}

impl Property {
    pub fn random(rng: &mut Rng, depth: u32) -> Self {
        let operand = |rng: &mut Rng| Box::new(Self::random(rng, depth - 1));
        let sequence = |rng: &mut Rng| Sequence::random_nonempty(rng, depth.min(2), false);
        let binary = ["and", "or", "implies", "iff", "until", "s_until", "until_with", "s_until_with"];
        match rng.u8(..14) {
            _ if depth == 0 => Self::Sequence(Sequence::random_nonempty(rng, 1, false)),
            0 | 1 => Self::Sequence(sequence(rng)),
            2 => Self::Not(operand(rng)),
            3..=5 => Self::Binary(operand(rng), binary[rng.usize(..binary.len())], operand(rng)),
            6..=8 => Self::Suffix(sequence(rng), ["|->", "|=>", "#-#", "#=#"][rng.usize(..4)], operand(rng)),
            9 => Self::If(Boolean::random(rng), operand(rng), operand(rng)),
            10 => Self::Next(rng.usize(..3), operand(rng)),
            11 if rng.bool() => Self::Always(Range::random(rng), operand(rng)),
            11 | 12 => Self::Eventually(Range::random(rng), operand(rng)),
            _ => Self::Abort(rng.bool(), Boolean(rng.u8(..SIGNALS), false), operand(rng)),
        }
    }
}

impl Display for Boolean {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}s[{}]", if self.1 { "" } else { "!" }, self.0)
    }
}

impl Display for Range {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        write!(f, "{}:{}", self.0, self.1.map_or("$".into(), |max| max.to_string()))
    }
}

impl Display for Sequence {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Boolean(test) => write!(f, "{test}"),
            Self::Delay(left, range, right) => write!(f, "({left} ##[{range}] {right})"),
            Self::Repeat(each, range) => write!(f, "({each} [*{range}])"),
            Self::Goto(test, range) => write!(f, "({test} [->{range}])"),
            Self::Nonconsecutive(test, range) => write!(f, "({test} [={range}])"),
            Self::Or(left, right) => write!(f, "({left} or {right})"),
            Self::And(left, right) => write!(f, "({left} and {right})"),
            Self::Throughout(test, inner) => write!(f, "({test} throughout {inner})"),
            Self::FirstMatch(inner) => write!(f, "(first_match({inner}))"),
            Self::Intersect(left, right) => write!(f, "({left} intersect {right})"),
            Self::Within(inner, outer) => write!(f, "({inner} within {outer})"),
        }
    }
}

impl Display for Property {
    fn fmt(&self, f: &mut Formatter<'_>) -> Result {
        match self {
            Self::Sequence(sequence) => write!(f, "weak({sequence})"),
            Self::Not(operand) => write!(f, "(not {operand})"),
            Self::Binary(left, operator, right) => write!(f, "({left} {operator} {right})"),
            Self::Suffix(left, operator, right) => write!(f, "({left} {operator} {right})"),
            Self::If(test, then, otherwise) => write!(f, "(if ({test}) {then} else {otherwise})"),
            Self::Next(ticks, operand) => write!(f, "(nexttime [{ticks}] {operand})"),
            Self::Always(range, operand) => write!(f, "(always [{range}] {operand})"),
            Self::Eventually(range, operand) => write!(f, "(s_eventually [{range}] {operand})"),
            Self::Abort(true, test, operand) => write!(f, "(sync_accept_on ({test}) {operand})"),
            Self::Abort(false, test, operand) => write!(f, "(sync_reject_on ({test}) {operand})"),
        }
    }
}

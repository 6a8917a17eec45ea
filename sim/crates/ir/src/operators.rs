//! What each operator computes.

use crate::words::{mask, signed};
use crate::{BinaryOp, Bits, UnaryOp};

impl UnaryOp {
    pub fn result_width(self, operand: u32) -> u32 {
        match self {
            Self::Not | Self::Negate => operand,
            Self::Any | Self::All | Self::Parity => 1,
            Self::CountOnes => 32,
        }
    }

    pub fn apply(self, a: &Bits) -> Bits {
        match self {
            Self::Not => a.map_words(|_, word| !word),
            Self::Negate => a.negated(),
            Self::Any => Bits::from_bool(!a.is_zero()),
            Self::All => Bits::from_bool(a.is_ones()),
            Self::Parity => Bits::from_u64(1, a.count_ones().into()),
            Self::CountOnes => Bits::from_u64(32, a.count_ones().into()),
        }
    }

    /// [`apply`](Self::apply) for an operand of at most 64 bits.
    #[inline(always)]
    pub fn apply_word(self, a: u64, width: u32) -> u64 {
        match self {
            Self::Not => !a & mask(width),
            Self::Negate => a.wrapping_neg() & mask(width),
            Self::Any => (a != 0).into(),
            Self::All => (a == mask(width)).into(),
            Self::Parity => (a.count_ones() & 1).into(),
            Self::CountOnes => a.count_ones().into(),
        }
    }
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Equal | Self::Less | Self::SignedLess)
    }

    /// Whether the right operand may have a width of its own.
    pub fn takes_amount(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight | Self::SignedShiftRight | Self::Pow { .. })
    }

    pub fn result_width(self, left: u32) -> u32 {
        if self.is_comparison() { 1 } else { left }
    }

    pub fn apply(self, a: &Bits, b: &Bits) -> Bits {
        if a.width() <= 64 && b.width() <= 64 {
            let word = self.apply_word(a.low_word(), a.width(), b.low_word(), b.width());
            return Bits::from_u64(self.result_width(a.width()), word);
        }
        self.apply_wide(a, b)
    }

    /// [`apply`](Self::apply) for operands of at most 64 bits.
    #[inline(always)]
    pub fn apply_word(self, a: u64, width: u32, b: u64, b_width: u32) -> u64 {
        let unmasked = match self {
            Self::And => return a & b,
            Self::Or => return a | b,
            Self::Xor => return a ^ b,
            Self::Equal => return (a == b).into(),
            Self::Less => return (a < b).into(),
            Self::SignedLess => return (signed(a, width) < signed(b, width)).into(),
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::Mul => a.wrapping_mul(b),
            Self::Div | Self::SignedDiv | Self::Rem | Self::SignedRem if b == 0 => 0,
            Self::Div => a / b,
            Self::Rem => a % b,
            Self::SignedDiv => signed(a, width).wrapping_div(signed(b, width)) as u64,
            Self::SignedRem => signed(a, width).wrapping_rem(signed(b, width)) as u64,
            Self::ShiftLeft | Self::ShiftRight if b >= 64 => 0,
            Self::ShiftLeft => a << b,
            Self::ShiftRight => a >> b,
            Self::SignedShiftRight => (signed(a, width) >> b.min(63)) as u64,
            Self::Pow { .. } => self.apply_wide(&Bits::from_u64(width, a), &Bits::from_u64(b_width, b)).low_word(),
        };
        unmasked & mask(width)
    }

    fn apply_wide(self, a: &Bits, b: &Bits) -> Bits {
        let width = a.width();
        let right = b.words();
        let amount = || b.to_u64().map_or(width, |amount| amount.min(width.into()) as u32);
        match self {
            Self::And => a.map_words(|at, word| word & right[at]),
            Self::Or => a.map_words(|at, word| word | right[at]),
            Self::Xor => a.map_words(|at, word| word ^ right[at]),
            Self::Add => add(a, b),
            Self::Sub => add(a, &b.negated()),
            Self::Mul => multiply(a, b),
            Self::Div | Self::SignedDiv | Self::Rem | Self::SignedRem if b.is_zero() => Bits::zero(width),
            Self::Div => Bits::from_big(width, &(a.to_big() / b.to_big())),
            Self::Rem => Bits::from_big(width, &(a.to_big() % b.to_big())),
            Self::SignedDiv => {
                negate_if(a.is_negative() != b.is_negative(), Self::Div.apply(&magnitude(a), &magnitude(b)))
            }
            Self::SignedRem => negate_if(a.is_negative(), Self::Rem.apply(&magnitude(a), &magnitude(b))),
            Self::Pow { signed_base, signed_exponent } if signed_exponent && b.is_negative() => {
                reciprocal_power(a, signed_base, b)
            }
            Self::Pow { .. } => power(a, b),
            Self::ShiftLeft => a.select(-i64::from(amount()), width),
            Self::ShiftRight => a.slice(amount(), width),
            Self::SignedShiftRight => {
                let amount = amount().min(width - 1);
                a.slice(amount, width - amount).sign_extend(width)
            }
            Self::Equal => Bits::from_bool(a == b),
            Self::SignedLess if a.is_negative() != b.is_negative() => Bits::from_bool(a.is_negative()),
            Self::Less | Self::SignedLess => Bits::from_bool(a.words().iter().rev().lt(right.iter().rev())),
        }
    }
}

fn add(a: &Bits, b: &Bits) -> Bits {
    let mut carry = false;
    a.map_words(|at, word| {
        let sum;
        (sum, carry) = word.carrying_add(b.words()[at], carry);
        sum
    })
}

/// Long multiplication, with no allocation, for as long as that is quicker.
fn multiply(a: &Bits, b: &Bits) -> Bits {
    const SHORT: usize = 16;
    let count = a.words().len();
    if count > SHORT {
        return Bits::from_big(a.width(), &(a.to_big() * b.to_big()));
    }
    let mut product = [0; SHORT];
    for (shift, &digit) in a.words().iter().enumerate() {
        let mut carry = 0;
        for (sum, &other) in product[shift..count].iter_mut().zip(b.words()) {
            (*sum, carry) = digit.carrying_mul_add(other, *sum, carry);
        }
    }
    Bits::from_words(a.width(), &product)
}

fn negate_if(negative: bool, value: Bits) -> Bits {
    if negative { value.negated() } else { value }
}

fn magnitude(value: &Bits) -> Bits {
    negate_if(value.is_negative(), value.clone())
}

fn power(base: &Bits, exponent: &Bits) -> Bits {
    (0..exponent.significant_bits()).rev().fold(Bits::from_u64(base.width(), 1), |power, at| {
        let square = BinaryOp::Mul.apply(&power, &power);
        if exponent.bit(at) { BinaryOp::Mul.apply(&square, base) } else { square }
    })
}

/// With a negative exponent, only 1 and -1 give more than a fraction.
fn reciprocal_power(base: &Bits, signed_base: bool, exponent: &Bits) -> Bits {
    let one = Bits::from_u64(base.width(), 1);
    if signed_base && base.is_ones() {
        negate_if(exponent.bit(0), one)
    } else if *base == one {
        one
    } else {
        Bits::zero(base.width())
    }
}

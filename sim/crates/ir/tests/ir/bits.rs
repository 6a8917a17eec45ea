//! Values and operators, against arithmetic on unbounded integers.

use fastrand::Rng;
use fud3_sim_ir::{BinaryOp, Bits, UnaryOp};
use num_bigint::{BigInt, Sign};

/// Favours the widths and values at which words and signs turn over.
fn random(rng: &mut Rng, width: u32) -> Bits {
    match rng.u8(..8) {
        0 => Bits::zero(width),
        1 => Bits::ones(width),
        2 => Bits::from_u64(width, rng.u64(..2 * u64::from(width) + 2)),
        3 => Bits::from_u64(1, 1).select(1 - i64::from(width), width),
        _ => Bits::from_words(width, &[(); 5].map(|()| rng.u64(..))),
    }
}

fn random_width(rng: &mut Rng) -> u32 {
    if rng.bool() { [1, 2, 63, 64, 65, 127, 128, 129][rng.usize(..8)] } else { rng.u32(1..300) }
}

fn integer(bits: &Bits, signed: bool) -> BigInt {
    let value = BigInt::from_bytes_be(Sign::Plus, &bits.to_bytes());
    if signed && bits.is_negative() { value - (BigInt::from(1) << bits.width()) } else { value }
}

fn wrapped(value: BigInt, width: u32) -> BigInt {
    value & ((BigInt::from(1) << width) - 1)
}

#[test]
fn binary_operators_agree_with_integers() {
    use BinaryOp::*;
    let mut rng = Rng::with_seed(1);
    for _ in 0..1000 {
        let width = random_width(&mut rng);
        let a = random(&mut rng, width);
        let b = random(&mut rng, width);
        let x = &integer(&a, false);
        let y = &integer(&b, false);
        let sx = &integer(&a, true);
        let sy = &integer(&b, true);
        let amount = b.to_u64().unwrap_or(u64::MAX).min(1000);
        let unless_zero = |value: &dyn Fn() -> BigInt| if b.is_zero() { BigInt::ZERO } else { value() };
        let cases = [
            (And, x & y),
            (Or, x | y),
            (Xor, x ^ y),
            (Add, x + y),
            (Sub, x - y),
            (Mul, x * y),
            (Div, unless_zero(&|| x / y)),
            (Rem, unless_zero(&|| x % y)),
            (SignedDiv, unless_zero(&|| sx / sy)),
            (SignedRem, unless_zero(&|| sx % sy)),
            (ShiftLeft, x << amount),
            (ShiftRight, x >> amount),
            (SignedShiftRight, sx >> amount),
            (Equal, (x == y).into()),
            (Less, (x < y).into()),
            (SignedLess, (sx < sy).into()),
            (Pow { signed_base: false, signed_exponent: false }, x.modpow(y, &(BigInt::from(1) << width))),
        ];
        for (op, expected) in cases {
            let result = op.apply(&a, &b);
            assert_eq!(result.width(), op.result_width(width));
            assert_eq!(integer(&result, false), wrapped(expected, result.width()), "{op:?} of {a} and {b}");
        }
    }
}

#[test]
fn unary_operators_agree_on_one_word_and_many() {
    use UnaryOp::*;
    let mut rng = Rng::with_seed(2);
    for _ in 0..1000 {
        let width = random_width(&mut rng);
        let a = random(&mut rng, width);
        assert_eq!(integer(&Not.apply(&a), false), wrapped(!integer(&a, false), width));
        assert_eq!(integer(&Negate.apply(&a), false), wrapped(-integer(&a, false), width));
        if width > 64 {
            continue;
        }
        for op in [Not, Negate, Any, All, Parity, CountOnes] {
            assert_eq!(op.apply_word(a.low_word(), width), op.apply(&a).low_word(), "{op:?} of {a}");
        }
    }
}

#[test]
fn a_negative_exponent_leaves_only_one_and_minus_one() {
    let power = |base, exponent| {
        let op = BinaryOp::Pow { signed_base: true, signed_exponent: true };
        op.apply(&Bits::from_i64(70, base), &Bits::from_i64(8, exponent)).to_i64()
    };
    assert_eq!([power(1, -3), power(-1, -3), power(-1, -2), power(2, -1), power(0, 0)], [1, -1, 1, 0, 1].map(Some));
}

#[test]
fn slices_take_and_put_the_same_bits() {
    let mut rng = Rng::with_seed(3);
    for _ in 0..1000 {
        let width = random_width(&mut rng);
        let size = random_width(&mut rng);
        let a = random(&mut rng, width);
        let part = random(&mut rng, size);
        let offset = rng.i64(-320..320);
        let shifted = if offset < 0 { integer(&a, false) << -offset } else { integer(&a, false) >> offset };
        assert_eq!(integer(&a.select(offset, size), false), wrapped(shifted, size));

        let mut changed = a.clone();
        let offset = offset.unsigned_abs() as u32;
        changed.set_slice(offset, &part);
        let expected = |at: u32| if (offset..offset + size).contains(&at) { part.bit(at - offset) } else { a.bit(at) };
        assert!((0..width).all(|at| changed.bit(at) == expected(at)) && changed.significant_bits() <= width);

        let both = Bits::concat([&a, &part]);
        assert_eq!((both.slice(size, width), both.slice(0, size)), (a.clone(), part));
        assert_eq!(integer(&a.sign_extend(width + size), true), integer(&a, true));
    }
}

#[test]
fn digits_and_reals_come_back_unchanged() {
    let mut rng = Rng::with_seed(4);
    for _ in 0..500 {
        let width = random_width(&mut rng);
        let a = random(&mut rng, width);
        for radix in [2, 8, 10, 16] {
            assert_eq!(Bits::parse(width, &a.to_radix(radix), radix).as_ref(), Some(&a));
        }
        assert_eq!(a.to_decimal(true), integer(&a, true).to_string());
        let real: f64 = a.to_decimal(true).parse().unwrap();
        assert_eq!(a.to_f64(true), real);
        assert_eq!(Bits::from_f64(width + 1, real).to_decimal(true), format!("{real:.0}"));
    }
    assert_eq!([2.5, -2.5, 0.4, f64::NAN].map(|real| Bits::from_f64(8, real).to_i64()), [3, -3, 0, 0].map(Some));
    assert_eq!(["", "_", "12", "1 "].map(|digits| Bits::parse(8, digits, 2)), [None, None, None, None]);
}

//! Each primitive operation against integer arithmetic, with the widths that the specification gives.

use std::fmt::Write;

use fastrand::Rng;

const WIDTHS: [u32; 9] = [0, 1, 2, 5, 8, 31, 33, 63, 64];
const ROUNDS: usize = 8;

#[derive(Clone, Copy)]
struct Number {
    value: i128,
    width: u32,
}

fn random(rng: &mut Rng, width: u32, signed: bool) -> i128 {
    let bits = [0, u64::MAX, 1 << width.saturating_sub(1), rng.u64(..), rng.u64(..)][rng.usize(..5)];
    let unsigned = i128::from(bits) & ((1 << width) - 1);
    if signed && width > 0 && unsigned >> (width - 1) == 1 { unsigned - (1 << width) } else { unsigned }
}

/// Each expression over `a`, `b` and the 3-bit `n`, with its value and its width.
fn results(a: Number, b: Number, n: i128, signed: bool) -> Vec<(String, i128, u32)> {
    let x = a.value;
    let y = b.value;
    let v = a.width;
    let w = b.width;
    let sign = u32::from(signed);
    let raw = |it: Number| it.value & ((1 << it.width) - 1);
    let half = v / 2;
    let mut all = vec![
        ("add(a, b)".into(), x + y, v.max(w) + 1),
        ("sub(a, b)".into(), x - y, v.max(w) + 1),
        ("tail(sub(a, b), 1)".into(), x - y, v.max(w)),
        ("mul(a, b)".into(), x.wrapping_mul(y), v + w),
        ("div(a, b)".into(), x.checked_div(y).unwrap_or(0), v + sign),
        ("rem(a, b)".into(), x.checked_rem(y).unwrap_or(0), v.min(w)),
        ("lt(a, b)".into(), (x < y).into(), 1),
        ("leq(a, b)".into(), (x <= y).into(), 1),
        ("gt(a, b)".into(), (x > y).into(), 1),
        ("geq(a, b)".into(), (x >= y).into(), 1),
        ("eq(a, b)".into(), (x == y).into(), 1),
        ("neq(a, b)".into(), (x != y).into(), 1),
        ("pad(a, 32)".into(), x, v.max(32)),
        ("pad(asUInt(a), 70)".into(), raw(a), 70),
        ("pad(asSInt(a), 70)".into(), if v > 0 && raw(a) >> (v - 1) == 1 { raw(a) - (1 << v) } else { raw(a) }, 70),
        ("shl(a, 3)".into(), x << 3, v + 3),
        ("shr(a, 5)".into(), x >> 5, v.saturating_sub(5).max(sign)),
        ("dshl(a, n)".into(), x << n, v + 7),
        ("tail(dshl(a, n), 7)".into(), x << n, v),
        ("dshr(a, n)".into(), x >> n, v),
        ("dshr(a, asUInt(b))".into(), x >> raw(b).min(127), v),
        ("cvt(a)".into(), x, v + 1 - sign),
        ("neg(a)".into(), -x, v + 1),
        ("not(a)".into(), !x, v),
        ("and(a, b)".into(), x & y, v.max(w)),
        ("or(a, b)".into(), x | y, v.max(w)),
        ("xor(a, b)".into(), x ^ y, v.max(w)),
        ("andr(a)".into(), (raw(a).count_ones() == v).into(), 1),
        ("orr(a)".into(), (x != 0).into(), 1),
        ("xorr(a)".into(), (raw(a).count_ones() % 2).into(), 1),
        ("cat(a, b)".into(), x << w | raw(b), v + w),
        ("mux(bits(n, 0, 0), a, b)".into(), if n & 1 == 1 { x } else { y }, v.max(w)),
        (format!("head(a, {half})"), x >> (v - half), half),
        (format!("tail(a, {half})"), x, v - half),
    ];
    all.extend((v > 0).then(|| (format!("bits(a, {}, {half})", v - 1), x >> half, v - half)));
    all
}

fn check(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let signed = seed % 2 == 1;
    let v = WIDTHS[seed as usize / 2 % WIDTHS.len()];
    let w = WIDTHS[rng.usize(..WIDTHS.len())];
    let kind = if signed { "SInt" } else { "UInt" };
    let mut circuit = format!(
        "FIRRTL version 4.0.0\ncircuit Top :\n  public module Top :\n    input clock : Clock\n    input reset : UInt<1>
    reg n : UInt<3>, clock\n    connect n, add(n, UInt(1))\n    wire rows : {{ a : {kind}<{v}>, b : {kind}<{w}> }}[{ROUNDS}]
    node a = rows[n].a\n    node b = rows[n].b\n"
    );
    let mut expected = Vec::new();
    let mut prints = String::new();
    for n in 0..ROUNDS {
        let [a, b] = [v, w].map(|width| Number { value: random(rng, width, signed), width });
        writeln!(circuit, "    connect rows[{n}].a, {kind}({})\n    connect rows[{n}].b, {kind}({})", a.value, b.value)
            .unwrap();
        prints.clear();
        for (expr, value, width) in results(a, b, n as i128, signed) {
            // The leading 1 shows a width of 0 too.
            writeln!(prints, "    printf(clock, UInt(1), \"{expr} %b\\n\", cat(UInt(1), asUInt({expr})))").unwrap();
            expected.push((format!("{expr} 1{}", &format!("{value:0128b}")[128 - width as usize..]), a.value, b.value));
        }
    }
    let printed = super::run("t.fir", &format!("{circuit}{prints}    stop(clock, andr(n), 0)")).printed;
    assert_eq!(printed.lines().count(), expected.len());
    for (line, (wanted, a, b)) in printed.lines().zip(expected) {
        assert_eq!(line, wanted, "seed {seed}: a = {kind}<{v}>({a}), b = {kind}<{w}>({b})");
    }
}

#[test]
fn values_and_widths_are_exact() {
    (0..4 * WIDTHS.len() as u64).for_each(check);
}

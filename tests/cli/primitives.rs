//! The arithmetic of the built-in Calyx library, against Rust's own.

use serde_json::{Map, Value, json};

use crate::calyx::{RUN, parsed};
use crate::space::Space;

/// A port, its width, and its value in each trial.
type Column<'a> = (&'a str, u32, Vec<u64>);

/// Invokes `cell` once for each trial. Returns each output's values, and the cycles of the whole run.
fn invoke(import: &str, cell: &str, inputs: &[Column<'_>], outputs: &[(&str, u32)]) -> (Vec<Vec<u64>>, u64) {
    let trials = inputs[0].2.len();
    let results: Vec<Column<'_>> = outputs.iter().map(|&(port, width)| (port, width, vec![0; trials])).collect();
    let mut cells = String::new();
    let mut wires = String::new();
    let mut data = Map::new();
    for (port, width, values) in inputs.iter().chain(&results) {
        cells += &format!("@external m_{port} = comb_mem_d1({width}, {trials}, 16);\n");
        wires += &format!("m_{port}.addr0 = index.out < 16'd{trials} ? index.out;\n");
        let format = json!({"numeric_type": "bitnum", "is_signed": false, "width": width});
        data.insert(format!("m_{port}"), json!({"data": values, "format": format}));
    }
    let mut arguments: Vec<_> = inputs.iter().map(|(port, ..)| format!("{port} = m_{port}.read_data")).collect();
    // This unit keeps no result, so its inputs stay for the store.
    if cell.starts_with("std_intToFp") {
        wires.extend(arguments.drain(..).map(|argument| format!("unit.{argument};\n")));
    }
    let stores =
        outputs.iter().map(|(port, _)| format!("m_{port}.write_data = unit.{port}; m_{port}.write_en = 1'd1;"));
    let space = Space::new();
    space.write("d.json", Value::Object(data).to_string());
    space.write(
        "p.futil",
        format!(
            "import \"primitives/memories/comb.futil\"; import \"primitives/{import}.futil\";
             component main() -> () {{
               cells {{ {cells} unit = {cell}; index = std_reg(16); next = std_add(16); }}
               wires {{
                 {wires}
                 group store {{
                   {} next.left = index.out; next.right = 16'd1; index.in = next.out; index.write_en = 1'd1;
                   store[done] = index.done;
                 }}
               }}
               control {{ repeat {trials} {{ seq {{ invoke unit({})(); store; }} }} }}
             }}",
            stores.collect::<String>(),
            arguments.join(", "),
        ),
    );
    let result = parsed(&space.ok(&format!("{RUN} -s 'calyx.args=-d papercut'")));
    let column =
        |&(port, _): &(&str, u32)| serde_json::from_value(result["memories"][format!("m_{port}")].clone()).unwrap();
    (outputs.iter().map(column).collect(), result["cycles"].as_u64().unwrap())
}

const TRIALS: usize = 600;

fn column(seed: u64, mut value: impl FnMut(&mut fastrand::Rng) -> u64) -> Vec<u64> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..TRIALS).map(|_| value(&mut random)).collect()
}

/// Small and large words of both signs.
fn words(seed: u64) -> Vec<u64> {
    column(seed, |random| u64::from((random.i16(..) >> random.u32(0..16)) as u16))
}

#[test]
fn multipliers() {
    let left = words(1);
    let right = words(2);
    let inputs = [("left", 16, left.clone()), ("right", 16, right.clone())];
    for (cell, signed, shift) in [
        ("std_mult_pipe(16)", false, 0),
        ("std_fp_mult_pipe(16, 10, 6)", false, 6),
        ("std_fp_smult_pipe(16, 10, 6)", true, 6),
    ] {
        let value = |word: u64| if signed { i64::from(word as i16) } else { word as i64 };
        let expected: Vec<_> =
            left.iter().zip(&right).map(|(&a, &b)| ((value(a) * value(b)) >> shift) as u64 & 0xffff).collect();
        let (outputs, cycles) = invoke("binary_operators", cell, &inputs, &[("out", 16)]);
        assert_eq!((&outputs[0], cycles), (&expected, 4 * TRIALS as u64), "{cell}");
    }
}

#[test]
fn dividers() {
    let left = words(3);
    let right = words(4).iter().map(|&word| word.max(1)).collect::<Vec<_>>();
    let inputs = [("left", 16, left.clone()), ("right", 16, right.clone())];
    let divide = |cell| invoke("binary_operators", cell, &inputs, &[("out_quotient", 16), ("out_remainder", 16)]).0;
    let [unsigned, signed, fixed] =
        ["std_div_pipe(16)", "std_sdiv_pipe(16)", "std_fp_sdiv_pipe(16, 12, 4)"].map(divide);
    for (trial, (&a, &b)) in left.iter().zip(&right).enumerate() {
        assert_eq!([unsigned[0][trial], unsigned[1][trial]], [a / b, a % b], "{a} / {b}");
        let a = i32::from(a as i16);
        let b = i32::from(b as i16);
        assert_eq!(
            [signed[0][trial], signed[1][trial]],
            [a / b, (a % b + b) % b].map(|x| u64::from(x as u16)),
            "{a} / {b}"
        );
        if let Ok(quotient) = i16::try_from(a * 16 / b) {
            assert_eq!(fixed[0][trial] as i16, quotient, "{a} / {b}");
        }
    }
}

#[test]
fn square_roots() {
    for (cell, width, shift) in [("sqrt(16)", 16, 0), ("sqrt(15)", 15, 0), ("fp_sqrt(16, 11, 5)", 16, 5)] {
        let radicands: Vec<_> = words(5).iter().map(|word| word >> (16 - width)).collect();
        let expected: Vec<_> = radicands.iter().map(|word| (word << shift).isqrt()).collect();
        assert_eq!(invoke("math", cell, &[("in", width, radicands)], &[("out", width)]).0[0], expected, "{cell}");
    }
}

/// Floats of every class, with many near the edges of their range and of rounding.
fn floats(seed: u64, exponent_bits: u32, fraction_bits: u32) -> Vec<u64> {
    let top = (1u64 << exponent_bits) - 1;
    let ones = (1u64 << fraction_bits) - 1;
    column(seed, |random| {
        let exponents = [0, 1, top - 1, top, top / 2 - 1, top / 2, top / 2 + random.u64(..40), random.u64(..top)];
        let fractions = [0, 1, ones, ones << random.u32(..fraction_bits), random.u64(..), random.u64(..)];
        let exponent = random.choice(exponents).unwrap();
        let fraction = random.choice(fractions).unwrap() & ones;
        (random.u64(..2) << exponent_bits | exponent) << fraction_bits | fraction
    })
}

/// Each operator: its name, the port that chooses within it, and that port's value.
const OPERATORS: [(&str, Option<(&str, u64)>); 5] = [
    ("addFN", Some(("subOp", 0))),
    ("addFN", Some(("subOp", 1))),
    ("mulFN", None),
    ("divSqrtFN", Some(("sqrtOp", 0))),
    ("divSqrtFN", Some(("sqrtOp", 1))),
];

fn exact(operator: usize, a: f64, b: f64) -> f64 {
    [a + b, a - b, a * b, a / b, a.sqrt()][operator]
}

fn operate(operator: usize, (exponent, significand): (u32, u32), modes: Vec<u64>) -> impl Iterator<Item = [u64; 5]> {
    let ((name, choice), width) = (OPERATORS[operator], exponent + significand);
    let [left, right] = [6, 7].map(|seed| floats(seed, exponent, significand - 1));
    let mut inputs = vec![("left", width, left), ("right", width, right), ("roundingMode", 3, modes)];
    inputs.extend(choice.map(|(port, value)| (port, 1, vec![value; TRIALS])));
    let cell = format!("std_{name}({exponent}, {significand}, {width})");
    let (outputs, _) = invoke(&format!("float/{name}"), &cell, &inputs, &[("out", width), ("exceptionFlags", 5)]);
    (0..TRIALS).map(move |at| [inputs[0].2[at], inputs[1].2[at], inputs[2].2[at], outputs[0][at], outputs[1][at]])
}

#[test]
fn doubles_round_to_nearest() {
    for operator in 0..OPERATORS.len() {
        for [a, b, _, out, _] in operate(operator, (11, 53), vec![0; TRIALS]) {
            let expected = exact(operator, f64::from_bits(a), f64::from_bits(b));
            let expected = if expected.is_nan() { f64::NAN } else { expected };
            assert_eq!(out, expected.to_bits(), "operator {operator} on {a:x} and {b:x}");
        }
    }
}

#[test]
fn singles_round_in_each_direction_and_raise_flags() {
    for operator in 0..OPERATORS.len() {
        for [a, b, mode, out, flags] in operate(operator, (8, 24), column(8, |random| random.u64(..4))) {
            let trial = format!("operator {operator} on {a:x} and {b:x} in mode {mode}");
            let [a, b] = [a, b].map(|bits| f64::from(f32::from_bits(bits as u32)));
            let wide = exact(operator, a, b);
            let out = f32::from_bits(out as u32);
            if wide.is_nan() {
                assert_eq!(out.to_bits(), f32::NAN.to_bits(), "{trial}");
                assert!(flags == 16 || flags == 0 && (a.is_nan() || b.is_nan()), "{trial}");
                continue;
            }
            // A double can lose the smaller term of a sum, which still decides the direction.
            let addend = if operator == 0 { b } else { -b };
            let (larger, smaller) = if a.abs() < addend.abs() { (addend, a) } else { (a, addend) };
            let lost = if operator < 2 && wide.is_finite() { smaller - (wide - larger) } else { 0.0 };
            let nearest = wide as f32;
            let error = if wide.is_finite() { wide - f64::from(nearest) + lost } else { 0.0 };
            let down = if error < 0.0 { nearest.next_down() } else { nearest };
            let up = if error > 0.0 { nearest.next_up() } else { nearest };
            let expected = [nearest, if wide < 0.0 { up } else { down }, down, up][mode as usize];
            assert_eq!(out, expected, "{trial}");
            assert_eq!(flags & 1 == 1, error != 0.0, "{trial}: inexact");
            assert_eq!(flags & 2 == 2, error != 0.0 && wide.abs() < f32::MIN_POSITIVE.into(), "{trial}: underflow");
            assert_eq!(
                flags & 4 == 4,
                wide.is_finite() && (out.is_infinite() || wide.abs() >= 2f64.powi(128)),
                "{trial}: overflow"
            );
            assert_eq!(flags & 8 == 8, operator == 3 && b == 0.0 && a.is_finite(), "{trial}: division by zero");
        }
    }
}

#[test]
fn comparisons_and_conversions() {
    let left = floats(9, 8, 23);
    let right = floats(10, 8, 23);
    let inputs = [("left", 32, left.clone()), ("right", 32, right.clone())];
    let (order, _) = invoke(
        "float/compareFN",
        "std_compareFN(8, 24, 32)",
        &inputs,
        &[("lt", 1), ("eq", 1), ("gt", 1), ("unordered", 1)],
    );
    let (whole, _) = invoke("float/fpToInt", "std_fpToInt(8, 24, 32, 32)", &[("in", 32, left.clone())], &[("out", 32)]);
    let inputs = [("in", 32, left.clone()), ("signedIn", 1, vec![1; TRIALS])];
    let (float, _) = invoke("float/intToFp", "std_intToFp(32, 8, 24, 32)", &inputs, &[("out", 32)]);
    for trial in 0..TRIALS {
        let [a, b] = [left[trial], right[trial]].map(|bits| f32::from_bits(bits as u32));
        let found: Vec<_> = order.iter().map(|column| column[trial] == 1).collect();
        assert_eq!(found, [a < b, a == b, a > b, a.is_nan() || b.is_nan()], "{a} and {b}");
        assert_eq!(whole[0][trial] as i32, if a.is_nan() { i32::MAX } else { a as i32 }, "{a}");
        assert_eq!(float[0][trial], u64::from((left[trial] as i32 as f32).to_bits()));
    }
}

#[test]
fn the_longest_prefix_wins() {
    let entries = [(0xc0a8_0000_u32, 16, 3), (0xc0a8_0100, 24, 20), (0, 0, 9)];
    let write = |(prefix, length, index)| {
        format!(
            "invoke routes(write_en = 1'd1, in = 32'd{prefix}, prefix_len = 6'd{length}, write_index = 5'd{index})();"
        )
    };
    let search = |address: u32| format!("invoke routes(search_en = 1'd1, in = 32'd{address})(); store;");
    let space = Space::new();
    space.write(
        "p.futil",
        format!(
            "import \"primitives/tcam.futil\"; import \"primitives/memories/comb.futil\";
             component main() -> () {{
               cells {{ @external found = comb_mem_d1(5, 3, 2); routes = TCAM_IPv4(); count = std_reg(2); next = std_add(2); }}
               wires {{ group store {{
                 found.addr0 = count.out; found.write_data = routes.index; found.write_en = 1'd1;
                 next.left = count.out; next.right = 2'd1; count.in = next.out; count.write_en = 1'd1; store[done] = count.done;
               }} }}
               control {{ seq {{ {} {} }} }}
             }}",
            entries.map(write).concat(),
            [0xc0a8_0107, 0xc0a8_0207, 0x8a00_0001].map(search).concat(),
        ),
    );
    assert_eq!(parsed(&space.ok("p.futil --to dat"))["memories"]["found"], json!([20, 3, 9]));
}

//! Numbers and strings.

use fud3_sim_verilog_syntax::ast::{ExprKind, IntBits};

use crate::{last_value, refused, tree, value};

/// The width, the sign, and the bits without leading zeros.
fn bits(literal: &str) -> (u32, bool, String) {
    let tree = tree(&format!("localparam P = {literal};"));
    let ExprKind::Int(literal) = &last_value(&tree).kind else { panic!("not an integer") };
    let digits = match &literal.bits {
        IntBits::Small(value) => format!("{value:b}"),
        IntBits::General(bits) => {
            let digit = |at: usize| {
                let masks = [(&bits.ones, '1'), (&bits.x, 'x'), (&bits.z, 'z')];
                masks.iter().find(|(mask, _)| mask[at / 64] >> (at % 64) & 1 == 1).map_or('0', |mask| mask.1)
            };
            (0..bits.ones.len() * 64).rev().map(digit).collect()
        }
    };
    (literal.width, literal.signed, digits.trim_start_matches('0').to_owned())
}

#[test]
fn sizes_cut_and_extend() {
    assert_eq!(bits("4'hA5"), (4, false, "101".into()));
    assert_eq!(bits("6 'So 1_7"), (6, true, "1111".into()));
    assert_eq!(bits("70'hFFFF_FFFF_FFFF_FFFF_FF"), (70, false, "1".repeat(70)));
    assert_eq!(bits("200'd340282366920938463463374607431768211455"), (200, false, "1".repeat(128)));
}

#[test]
fn unsized_numbers_grow_to_fit() {
    assert_eq!(bits("2147483647").0, 32);
    assert_eq!(bits("4294967295"), (33, true, "1".repeat(32)));
    assert_eq!(bits("'hFFFFFFFF").0, 32);
    assert_eq!(bits("'h1_0000_0000_0000_0000").0, 65);
}

#[test]
fn a_leading_unknown_digit_fills_the_width() {
    assert_eq!(bits("6'bx1").2, "xxxxx1");
    assert_eq!(bits("8'b1?0z").2, "1z0z");
    assert_eq!(bits("70'dz").2, "z".repeat(70));
    assert_eq!(bits("'hx").2, "x".repeat(32));
    assert_eq!(bits("3'hx").2, "xxx");
}

#[test]
fn reals_times_and_strings() {
    assert_eq!(
        value("", "{1.5e3, 2E-1, 1_0.0, 2.5ns, '1}"),
        "{Real(1500.0) Real(0.2) Real(10.0) Time(2.5, -9) Fill(One)}"
    );
    assert_eq!(value("", "\"a\\n\\101\\x41\\\\\\\"\\\nb\""), r#"<a\nAA\\\"b>"#);
    assert_eq!(value("", "c ? 4'd1:2"), "(? c 4'1 2)");
    assert_eq!(value("", "4'd1?a:b"), "(? 4'1 a b)");
}

#[test]
fn bad_literals_are_refused() {
    refused("localparam P = 4'b102;", &["`2` is not a digit in base 2"]);
    refused("localparam P = 0'd1;", &["from 1 to"]);
    refused("localparam P = 99999999999999999999999'd1;", &["from 1 to"]);
    refused("localparam P = 8'h;", &["digits"]);
    refused("localparam P = \"open;\n", &["t.sv:1", "never closed"]);
}

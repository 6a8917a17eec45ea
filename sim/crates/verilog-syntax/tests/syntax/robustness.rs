//! No input panics, hangs or overflows the stack.

use fud3_sim_verilog_syntax::{MAX_CHAIN, MAX_NESTING};

use crate::{parsed, refused};

fn on_a_big_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(256 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn mutated_sources_parse_or_are_refused() {
    const SPLINTERS: &[&str] = &[
        "`",
        "``",
        "`\"",
        "\"",
        "\\",
        "\\\n",
        "/*",
        "//",
        "(*",
        "'",
        "'{",
        "'h",
        "(",
        ")",
        "[",
        "{",
        "}",
        ";",
        ":",
        "#",
        "\u{e9}",
        "\0",
        "`ifdef A ",
        "`endif",
        "`define A(",
        "`include ",
        "`MAX(",
        "`SHOW",
        "table",
        "begin",
        "end",
    ];
    let original: Vec<char> = include_str!("everything.sv").chars().collect();
    let rounds = std::env::var("FUD3_MUTANTS").map_or(1500, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for seed in 0..rounds {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = original.clone();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(..=text.len());
            let end = text.len().min(at + rng.usize(..8));
            let from = rng.usize(..original.len() - 30);
            match rng.u8(..8) {
                0 => text.truncate(at),
                1 | 2 => drop(text.drain(at..end)),
                3 | 4 => drop(text.splice(at..end, original[from..][..rng.usize(..30)].iter().copied())),
                _ => drop(text.splice(at..at, SPLINTERS[rng.usize(..SPLINTERS.len())].chars())),
            }
        }
        match parsed(&String::from_iter(text)) {
            Ok(_) => accepted += 1,
            Err(mistake) => assert!(mistake.contains("t.sv:"), "seed {seed} has no place: {mistake}"),
        }
    }
    assert!(0 < accepted && accepted < rounds / 2, "{accepted} mutants were legal");
}

#[test]
fn nesting_is_limited() {
    on_a_big_stack(|| {
        for (before, open) in [
            ("wire w = ", "("),
            ("wire w = ", "{"),
            ("wire w = ", "{2"),
            ("wire w = ", "~"),
            ("wire w = ", "a ? "),
            ("wire w = ", "a -> "),
            ("wire w = ", "'{"),
            ("initial ", "begin "),
            ("initial ", "if (a) "),
            ("initial begin ", "int i; i = 0; "),
            ("initial @", "(posedge a or "),
            ("", "struct { "),
            ("", "enum "),
            ("", "if (1) "),
            ("", "module m; "),
        ] {
            refused(&format!("module t; {before}{}", open.repeat(2 * MAX_NESTING as usize)), &["levels deep"]);
        }
    });
}

#[test]
fn chains_are_long_but_limited() {
    on_a_big_stack(|| {
        for link in ["a | ", "a ? b : ", "a."] {
            let chain = |links: u32| format!("wire w = {}z;", link.repeat(links as usize));
            assert!(parsed(&chain(MAX_CHAIN)).is_ok());
            refused(&chain(MAX_CHAIN + 1), &["operators are chained"]);
        }
        let half = " | a".repeat(MAX_CHAIN as usize / 2 + 1);
        assert!(parsed(&format!("wire w = {{a{half}, a{half}, a{half}}};")).is_ok());
        refused(&format!("wire w = (a{half}){half};"), &["operators are chained"]);
    });
}

#[test]
fn a_macro_that_multiplies_its_argument_is_stopped() {
    let many = "a ".repeat(100_000);
    refused(&format!("`define MANY(a) {many}\n`MANY({many})"), &["t.sv:2", "too much text"]);
}

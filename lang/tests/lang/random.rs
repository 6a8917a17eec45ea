//! Seeded random and mutated input. `ROUNDS=100000` makes for a longer search.

use fastrand::Rng;
use fud3_lang::cursor::{Phrase, classify, complete, symbol_at};
use fud3_lang::{format, parse, parse_expression, render, reparse};

use crate::generate;
use crate::harness::{PRELUDE, check};

const FRAGMENTS: &[&str] = &[
    "\"",
    "''",
    "`",
    "${",
    "}",
    "{",
    "(",
    ")",
    "[",
    "]",
    ";",
    ",",
    "=",
    ":",
    ".",
    "?",
    "@",
    "\\",
    "'",
    "#",
    "/*",
    "\n",
    "\r\n",
    "\r",
    " let ",
    " in ",
    " if ",
    " else ",
    " assert ",
    " or ",
    " inherit ",
    "\nop ",
    "\nstate ",
    "./",
    "...",
    "->",
    "é",
    "\u{feff}",
    "\u{2028}",
    "\0",
    "😀",
    "1e",
    "0x",
    " config",
    " derive ",
    "$((",
    "<<E\n",
    "''\\",
    "\\u{",
];

fn for_each_seed(rounds: u64, test: impl Fn(&mut Rng) -> String, check: impl Fn(&str) + std::panic::RefUnwindSafe) {
    let rounds = std::env::var("ROUNDS").map_or(rounds, |rounds| rounds.parse().unwrap());
    for seed in 0..rounds {
        let text = test(&mut Rng::with_seed(seed));
        assert!(std::panic::catch_unwind(|| check(&text)).is_ok(), "seed {seed} gave:\n{text}");
    }
}

fn mutate(mut text: String, rng: &mut Rng) -> String {
    for _ in 0..rng.usize(1..4) {
        let start = text.floor_char_boundary(rng.usize(..=text.len()));
        let end = text.floor_char_boundary(start + rng.usize(..8));
        match rng.u8(..8) {
            0 => text.truncate(start),
            1 | 2 => text.replace_range(start..end, ""),
            3 => text.insert_str(start, &text.clone()[start..end]),
            _ => text.insert_str(start, FRAGMENTS[rng.usize(..FRAGMENTS.len())]),
        }
    }
    text
}

/// Whatever the text, each mistake has a place and can be drawn, and the formatter does no harm.
fn survives(text: &str) {
    let checked = check(&format!("{PRELUDE}{text}"));
    for diagnostic in checked.diagnostics.iter().take(5) {
        assert!(render(diagnostic, false).contains(&diagnostic.labels[0].place.to_string()));
    }
    let offset = text.len() as u32 * 2 / 3;
    for prompt in [None, Some(&[][..])] {
        assert!(text.get(complete(text, offset, prompt, &checked.names).span.range()).is_some());
    }
    let offset = offset + PRELUDE.len() as u32;
    let mut symbols = checked.items.iter().filter_map(|item| symbol_at(item, offset, &checked.names));
    assert!(symbols.all(|symbol| symbol.span.touches(offset)));
    assert!(!matches!(classify(text, false), Phrase::Unfinished { .. }));
    assert_eq!(parse_expression(text, &[]).items.len(), 1);
    if let Ok(formatted) = format(text) {
        assert_eq!(format(&formatted).as_ref(), Ok(&formatted));
    }
}

#[test]
fn formatting_keeps_meaning_and_comments_and_is_idempotent() {
    for_each_seed(600, generate::file, |text| {
        assert_eq!(parse(text).diagnostics, []);
        let formatted = format(text).unwrap();
        let decls = |text| Vec::from_iter(parse(text).items.into_iter().map(|item| item.decl));
        assert!(decls(text) == decls(&formatted));
        for mark in ["# after", "# before", "/* inside", "## doc"] {
            assert_eq!(text.matches(mark).count(), formatted.matches(mark).count());
        }
        let again = format(&formatted).unwrap();
        assert!(again == formatted, "once:\n{formatted}\ntwice:\n{again}");
    });
}

#[test]
fn random_programs_are_checked() {
    for_each_seed(500, generate::file, survives);
}

#[test]
fn mutated_programs_are_survived() {
    for_each_seed(1000, |rng| mutate(generate::file(rng), rng), survives);
}

#[test]
fn reparsing_agrees_with_parsing() {
    // The text before the edit and the text after it, with U+0001 between.
    let edit = |rng: &mut Rng| {
        let [head, middle, other, tail] = [(); 4].map(|()| generate::file(rng));
        let old = format!("{head}{middle}let n = other.x;{tail}");
        let new = match rng.u8(..4) {
            0 => format!("{head}{other}let n = other.x;{tail}"),
            1 => format!("{head}{tail}"),
            _ => mutate(old.clone(), rng),
        };
        format!("{old}\u{1}{new}")
    };
    for_each_seed(300, edit, |texts| {
        let (a, b) = texts.split_once('\u{1}').unwrap();
        let parsed_a = parse(a);
        let parsed_b = parse(b);
        assert!(reparse(a, &parsed_a, b) == parsed_b && reparse(b, &parsed_b, a) == parsed_a);
    });
}

#[test]
fn noise_is_survived() {
    let noise = |rng: &mut Rng| {
        let start = ["", "let x = ", "op o (", "let x = { a = "][rng.usize(..4)];
        let words =
            (0..rng.usize(..30)).map(|_| if rng.u8(..4) == 0 { "x " } else { FRAGMENTS[rng.usize(..FRAGMENTS.len())] });
        start.to_owned() + &words.collect::<String>()
    };
    for_each_seed(1500, noise, survives);
}

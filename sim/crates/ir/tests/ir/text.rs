//! The text form.

use fud3_sim_ir::Design;

use crate::parse;

const EVERYTHING: &str = include_str!("everything.ir");

#[test]
fn every_construct_prints_as_it_was_read() {
    let design: Design = EVERYTHING.parse().unwrap();
    assert_eq!(design.to_string(), EVERYTHING.replace("\r\n", "\n"));
}

#[test]
fn another_version_is_refused() {
    let error = "(fud3-ir 4)".parse::<Design>().unwrap_err();
    assert_eq!(error.to_string(), "line 1: expected `(fud3-ir 3)`: only versions 1 to 3 can be read");
}

#[test]
fn a_mistake_names_its_line() {
    let error = |text| parse(text).unwrap_err().to_string();
    assert_eq!(error("\n(var a#0 \"a\" 1\n"), "line 2: this `(` is never closed");
    assert_eq!(error("(process comb\n ; Nothing.\n (eval b#0))"), "line 3: expected a declared variable");
    assert_eq!(error("(process comb (eval 4'h10))"), "line 1: expected a value that fits its width");
    assert_eq!(error("(var a#1 \"a\" 1)"), "line 1: expected #0");
    assert_eq!(error(&"(".repeat(100_000)), "line 1: lists nest more than 20000 deep");
}

#[test]
fn mutated_text_is_refused_or_comes_back_the_same() {
    let words: Vec<&str> = EVERYTHING.split_inclusive([' ', '(', ')']).collect();
    let mut rng = fastrand::Rng::with_seed(5);
    let mut accepted = 0;
    for _ in 0..1500 {
        let mut mutated = words.clone();
        mutated[rng.usize(..words.len())] = words[rng.usize(..words.len())];
        if let Ok(design) = mutated.concat().parse::<Design>() {
            assert_eq!(design.to_string().parse(), Ok(design));
            accepted += 1;
        }
    }
    assert!((20..1000).contains(&accepted), "{accepted} were accepted");
}

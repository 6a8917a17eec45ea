//! Damages a source at random, for tests that a front end answers with a design or an error.

use fastrand::Rng;
use fud3_sim::Sources;

const NUMBERS: [&str; 8] = ["0", "1", "2", "65", "-1", "70000", "4294967296", "99999999999999999999999"];

/// Runs of letters and digits, and each other character.
fn pieces(text: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    text.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b)).map(|piece| str::from_utf8(piece).unwrap()).collect()
}

fn mutate(text: &str, rng: &mut Rng) -> String {
    let mut pieces = if rng.u8(..4) == 0 { text.split_inclusive('\n').collect() } else { pieces(text) };
    let at = rng.usize(..pieces.len());
    let other = rng.usize(..pieces.len());
    let begins_alike = |a: &str, b: &str| {
        [char::is_alphabetic, char::is_numeric].iter().any(|&class| a.starts_with(class) && b.starts_with(class))
    };
    let like = |model: &str, from: usize| (from..pieces.len()).find(|&at| begins_alike(pieces[at], model));
    match (rng.u8(..12), like("0", at), like("a", at).zip(like("a", other))) {
        (0, ..) => pieces.truncate(at + 1),
        (1, ..) => drop(pieces.remove(at)),
        (2, ..) => pieces.insert(at, pieces[other]),
        (3, ..) => pieces.insert(at, "é"),
        (4..8, Some(number), _) => pieces[number] = NUMBERS[rng.usize(..NUMBERS.len())],
        (8.., _, Some((word, another))) => pieces[word] = pieces[another],
        _ => pieces.swap(at, other),
    }
    pieces.concat()
}

/// Returns how many of the mutants compiled. `MUTANTS=n` makes more.
pub fn compile_mutants(name: &str, text: &str, count: u64) -> usize {
    let count = std::env::var("MUTANTS").map_or(count, |count| count.parse().unwrap());
    let compiles = |&seed: &u64| {
        let mutant = mutate(text, &mut Rng::with_seed(seed));
        let compiled = std::panic::catch_unwind(|| {
            Sources::new().text(name, &mutant).compile().map(drop).map_err(|it| it.to_string())
        });
        let error = compiled.unwrap_or_else(|_| panic!("seed {seed} panics:\n{mutant}")).err();
        assert!(
            !error.as_ref().is_some_and(|error| error.contains("design is malformed")),
            "seed {seed}: {error:?}\n{mutant}"
        );
        error.is_none()
    };
    (0..count).filter(compiles).count()
}

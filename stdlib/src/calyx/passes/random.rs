//! Random programs, compiled in several ways and compared with a model that knows their results.
//!
//! `SEEDS=0..20000 cargo test --release -p fud3-stdlib random_programs` tries others.

mod model;
mod netlist;
mod program;

use std::ops::Range;

use rayon::prelude::*;

use super::bench::{SYNTHESIS, simulate};

fn seeds() -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return 0..200 };
    let (start, end) = range.split_once("..").expect("SEEDS is a range");
    start.parse().unwrap()..end.parse().unwrap()
}

#[test]
fn random_programs_give_the_models_memories() {
    let shares = format!("{SYNTHESIS} -x cell-share");
    let check = |seed: u64| {
        let (text, expected) = program::generate(seed);
        let synthesis = if seed.is_multiple_of(2) { SYNTHESIS } else { &shares };
        ["", "-p no-opt", synthesis].into_iter().find_map(|args| {
            let got = simulate(&text, args);
            (got.as_ref() != Ok(&expected))
                .then(|| (text.clone(), format!("seed {seed} with `{args}`: {got:?}, not {expected:?}")))
        })
    };
    let failures: Vec<_> = seeds().into_par_iter().filter_map(check).collect();
    if let Some((text, failure)) = failures.iter().min_by_key(|(text, _)| text.len()) {
        let all: Vec<_> = failures.iter().map(|(_, failure)| failure).take(40).collect();
        panic!("{} programs fail: {all:#?}\nThe shortest is {failure}\n{text}", failures.len());
    }
}

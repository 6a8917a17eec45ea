//! What stands for X in two states. Verilator's plusarg chooses it.

use fud3_sim_ir::{Bits, Type, Value, words};

use super::Context;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arbitrary {
    Zeros,
    Ones,
    Random,
}

impl Arbitrary {
    pub fn of(plusargs: &[String]) -> Self {
        match plusargs.iter().rev().find_map(|plusarg| plusarg.strip_prefix("verilator+rand+reset+")) {
            Some("1") => Self::Ones,
            Some("2") => Self::Random,
            _ => Self::Zeros,
        }
    }
}

pub(super) fn value(cx: &mut Context<'_>, ty: &Type) -> Value {
    let arbitrary = Arbitrary::of(&cx.host.options.plusargs);
    fill(ty, &mut || match arbitrary {
        Arbitrary::Zeros => 0,
        Arbitrary::Ones => u64::MAX,
        Arbitrary::Random => cx.state.random.arbitrary_word(),
    })
}

fn fill(ty: &Type, word: &mut impl FnMut() -> u64) -> Value {
    match ty {
        &Type::Bits(width) => {
            let words: Vec<u64> = (0..words::count(width)).map(|_| word()).collect();
            Bits::from_words(width, &words).into()
        }
        Type::Array(element, length) => Value::Items((0..*length).map(|_| fill(element, word)).collect()),
        Type::Tuple(fields) => Value::Items(fields.iter().map(|field| fill(field, word)).collect()),
        _ => Value::zero(ty),
    }
}

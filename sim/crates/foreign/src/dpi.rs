//! The Direct Programming Interface (IEEE 1800-2017 35 and H).

mod arrays;
mod direct;
mod exports;
mod imports;
pub(crate) mod marshal;
mod scopes;
mod selects;
mod thunks;

use fud3_sim_ir::foreign::Foreign;
use fud3_sim_ir::{Bits, Value};
use fud3_sim_runtime::ForeignCall;

pub(crate) use self::direct::direct_call;
pub(crate) use self::exports::{export_symbols, serve_outside_with};
pub(crate) use self::imports::link;
use crate::symbols::Symbol;

/// The functions of `svdpi.h`.
pub(crate) fn symbols() -> Vec<Symbol> {
    [arrays::symbols(), scopes::symbols(), selects::symbols()].concat()
}

pub(crate) fn call(call: ForeignCall<'_>) -> Result<Value, String> {
    let int = |number: usize| Value::Bits(Bits::from_u64(32, number as u64));
    match call.callee {
        Foreign::Call(import) => {
            let mut prepared = imports::Prepared::new(import, call.arguments, call.location)?;
            prepared.run();
            let formals = import.function.formals.iter().zip(call.arguments);
            let outputs = formals.filter(|(formal, _)| formal.direction != fud3_sim_ir::foreign::Direction::Input);
            return Ok(prepared.finish(outputs.map(|(_, value)| value), call.result));
        }
        Foreign::Begin(import) => {
            return exports::begin(imports::Prepared::new(import, call.arguments, call.location)?).map(int);
        }
        _ => {}
    }
    let (number, rest) = call.arguments.split_first_mut().expect("the design has been verified");
    let number = number.as_bits().map_or(0, Bits::low_word) as usize;
    match call.callee {
        Foreign::Next(served) => return exports::next(number, served).map(int),
        Foreign::Take => exports::take(number, rest)?,
        Foreign::Give => exports::give(number, rest)?,
        _ => return Ok(exports::end(number)?.finish(rest.iter_mut(), call.result)),
    }
    Ok(Value::zero(call.result))
}

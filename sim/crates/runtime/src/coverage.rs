//! Collects what a run has covered: the counts that its final processes give, and its cover groups.

use std::sync::Arc;

use fud3_sim_coverage::groups::{Datum, Groups};
use fud3_sim_coverage::{Coverage, Point};
use fud3_sim_ir::{Argument, Bits, Builtin, Call, Design, Location, Type, Value, Verification};

use crate::interpreter::{Flow, Interpreter};
use crate::store::Address;
use crate::system::unit;

#[derive(Clone, Default)]
pub(crate) struct Collector {
    /// Shared with the snapshots, until it changes.
    counts: Arc<Coverage>,
    groups: Arc<Groups>,
    /// What the `ref` arguments of cover groups stand for.
    places: Vec<(Address, Type)>,
}

impl Collector {
    pub fn coverage(&self, design: &Design) -> Coverage {
        let mut coverage = Coverage::clone(&self.counts);
        self.groups.report(&design.files, &mut coverage);
        coverage
    }
}

/// `None` if the builtin is not one of coverage.
pub(crate) fn call(
    interpreter: &mut Interpreter<'_>,
    callee: &Verification,
    call: &Call<Builtin>,
    ty: &Type,
) -> Flow<Option<Value>> {
    let Location { file, line, column } = call.location;
    let files = &interpreter.program.design.files;
    let point = |kind, scope: &String, name: &String| {
        let file = files.get(file as usize).cloned().unwrap_or_default();
        Point { kind, scope: scope.clone(), file, line, column, name: name.clone() }
    };
    Ok(Some(match (callee, &call.arguments[..]) {
        (Verification::Count { kind, scope, name }, [Argument::In(count)]) => {
            let count = interpreter.word(count)?;
            Arc::make_mut(&mut interpreter.state.coverage.counts).add(point(*kind, scope, name), count, 1);
            unit()
        }
        (
            Verification::CountAt { kind, scope },
            [Argument::In(file), Argument::In(line), Argument::In(column), Argument::In(name), Argument::In(count)],
        ) => {
            let file = to_string(&interpreter.value(file)?);
            let name = to_string(&interpreter.value(name)?);
            let line = interpreter.word(line)? as u32;
            let column = interpreter.word(column)? as u32;
            let count = interpreter.word(count)?;
            let point = Point { kind: *kind, scope: scope.clone(), file, line, column, name };
            Arc::make_mut(&mut interpreter.state.coverage.counts).add(point, count, 1);
            unit()
        }
        (Verification::CountEach { kind, scope, names, offset }, [Argument::In(planes)]) => {
            let planes = interpreter.bits(planes)?;
            for (lane, name) in (*offset..).zip(names) {
                let count = planes.words().iter().rev().fold(0, |count, plane| count << 1 | plane >> lane & 1);
                Arc::make_mut(&mut interpreter.state.coverage.counts).add(point(*kind, scope, name), count, 1);
            }
            unit()
        }
        (Verification::Group(op), arguments) => {
            let mut data = Vec::new();
            for argument in arguments {
                if let Argument::In(value) = argument {
                    data.push(to_datum(interpreter.value(value)?));
                }
            }
            let result = Arc::make_mut(&mut interpreter.state.coverage.groups).call(*op, &data, [file, line, column]);
            to_value(result.map_err(|problem| interpreter.fail_at(call.location, problem))?)
        }
        (Verification::Remember, [Argument::Ref(place)]) => {
            let address = interpreter.address(place)?;
            let places = &mut interpreter.state.coverage.places;
            places.push((address, place.ty.clone()));
            Bits::from_u64(32, places.len() as u64 - 1).into()
        }
        (Verification::Recall, [Argument::In(number)]) => {
            let number = interpreter.word(number)? as usize;
            match interpreter.state.coverage.places.get(number) {
                Some((address, own)) if own == ty => interpreter.values().read(address, ty),
                _ => return Err(interpreter.fail_at(call.location, "no such place has been remembered")),
            }
        }
        _ => return Ok(None),
    }))
}

fn to_string(text: &Value) -> String {
    let Value::Text(text) = text else { return String::new() };
    String::from_utf8_lossy(text).into_owned()
}

fn to_datum(value: Value) -> Datum {
    match value {
        Value::Text(_) => Datum::Text(to_string(&value)),
        Value::Bits(bits) => {
            let wide = bits.sign_extend(128);
            Datum::Integer(wide.words().iter().rev().fold(0, |value, &word| value << 64 | i128::from(word)))
        }
        _ => Datum::Integer(0),
    }
}

fn to_value(datum: Datum) -> Value {
    match datum {
        Datum::Integer(value) => {
            Bits::from_words(128, &[value as u64, (value >> 64) as u64]).slice(0, Verification::WIDE).into()
        }
        Datum::Real(value) => Value::Real(value),
        Datum::Text(text) => Value::Text(text.into()),
    }
}

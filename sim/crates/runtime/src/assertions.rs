//! The attempts of the assertions that are no automaton of the design, and the other builtins of verification.

use std::sync::Arc;

use fud3_sim_automata::{Attempts, Condition, Letter, Verdicts};
use fud3_sim_ir::{Argument, Bits, Builtin, Call, Key, Location, Type, Value, Verification};

use crate::interpreter::{Flow, Interpreter, Unwind};
use crate::store::{Address, Writer};
use crate::system::unit;

/// The most attempts of one assertion that may be open at once, counting equal ones once.
const MAX_OPEN: usize = 1 << 20;

type Locals = Arc<[Key]>;

#[derive(Clone, Default)]
pub(crate) struct Assertions {
    /// By handle, less one.
    attempts: Vec<Attempts<Locals>>,
    free: Vec<usize>,
    pub last_failure: Option<FailedAttempt>,
}

/// An attempt of a concurrent assertion that has failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FailedAttempt {
    pub location: Location,
    pub began: u64,
    pub ended: u64,
}

/// The arguments of a call that follow its handle.
struct Operands<'o, 'a> {
    interpreter: &'o mut Interpreter<'a>,
    locals: Vec<(Address, &'o Type)>,
    conditions: &'o [Argument],
    location: Location,
}

pub(crate) fn call(
    interpreter: &mut Interpreter<'_>,
    callee: &Verification,
    call: &Call<Builtin>,
    ty: &Type,
) -> Flow<Value> {
    match (callee, &call.arguments[..]) {
        (Verification::ResumeIn(region), _) => {
            if let Writer::Thread(thread) = interpreter.state.store.writer {
                interpreter.state.threads.resume_in(thread, *region);
            }
        }
        (Verification::ParentWakes, _) => {
            let Writer::Thread(thread) = interpreter.state.store.writer else { return Ok(Bits::zero(64).into()) };
            return Ok(Bits::from_u64(64, interpreter.state.threads.parent_wakes(thread)).into());
        }
        (Verification::Failed, [Argument::In(began)]) => {
            let began = interpreter.word(began)?;
            let failure = FailedAttempt { location: call.location, began, ended: interpreter.state.time };
            interpreter.state.assertions.last_failure = Some(failure);
        }
        _ if let Some(result) = crate::coverage::call(interpreter, callee, call, ty)? => return Ok(result),
        (_, [Argument::Ref(handle), rest @ ..]) => {
            let handle = interpreter.address(handle)?;
            let mut locals = Vec::new();
            while let Some(Argument::Ref(place)) = rest.get(locals.len()) {
                locals.push((interpreter.address(place)?, &place.ty));
            }
            let conditions = &rest[locals.len()..];
            return on_attempts(Operands { interpreter, locals, conditions, location: call.location }, callee, &handle);
        }
        _ => return Err(interpreter.fail_at(call.location, "the design has not been through the pass `sampling`")),
    }
    Ok(unit())
}

fn on_attempts(mut operands: Operands<'_, '_>, callee: &Verification, handle: &Address) -> Flow<Value> {
    let number = number(operands.interpreter, handle);
    let mut attempts = std::mem::take(&mut operands.interpreter.state.assertions.attempts[number]);
    let mut result = unit();
    match callee {
        Verification::Attempt => attempts.queue(operands.save()),
        Verification::Advance(formula) => {
            let before = operands.save();
            result = to_value(attempts.step(formula, operands.interpreter.state.time, &mut operands)?);
            operands.load(&before);
        }
        Verification::Conclude => {
            let Interpreter { state, program, .. } = operands.interpreter;
            state.assertions.free.push(number);
            state.store.write(program, handle, Bits::zero(32).into());
            return Ok(to_value(attempts.at_end()));
        }
        _ => attempts.abandon(),
    }
    if attempts.size() > MAX_OPEN {
        let message = format!("more than {MAX_OPEN} different attempts of this assertion are open at once");
        return Err(operands.interpreter.fail_at(operands.location, message));
    }
    operands.interpreter.state.assertions.attempts[number] = attempts;
    Ok(result)
}

/// The position of the attempts that a handle names, which are made if it names none.
fn number(interpreter: &mut Interpreter<'_>, handle: &Address) -> usize {
    let held = interpreter.values().read(handle, &Type::INT).as_bits().map_or(0, Bits::low_word) as usize;
    let Assertions { attempts, free, .. } = &mut interpreter.state.assertions;
    if (1..=attempts.len()).contains(&held) {
        return held - 1;
    }
    let number = free.pop().unwrap_or_else(|| {
        attempts.push(Attempts::default());
        attempts.len() - 1
    });
    interpreter.state.store.write(interpreter.program, handle, Bits::from_u64(32, number as u64 + 1).into());
    number
}

fn to_value(Verdicts { failures, passes, vacuous, began }: Verdicts) -> Value {
    Value::Items([failures, passes, vacuous, began].map(|number| Bits::from_u64(64, number).into()).into())
}

impl Operands<'_, '_> {
    fn save(&self) -> Locals {
        self.locals.iter().map(|(address, ty)| Key(self.interpreter.values().read(address, ty))).collect()
    }

    fn load(&mut self, values: &Locals) {
        for ((address, ty), Key(value)) in self.locals.iter().zip(&**values) {
            if value.has_type(ty) {
                self.interpreter.state.store.write(self.interpreter.program, address, value.clone());
            }
        }
    }

    fn evaluate(&mut self, condition: Condition, locals: &Locals) -> Flow<Value> {
        let Some(Argument::In(value)) = self.conditions.get(condition.0 as usize) else {
            return Err(self.interpreter.fail_at(self.location, "this formula asks for a condition that is not given"));
        };
        self.load(locals);
        self.interpreter.value(value)
    }
}

impl Letter for Operands<'_, '_> {
    type Locals = Locals;
    type Error = Unwind;

    fn holds(&mut self, condition: Condition, locals: &Locals) -> Flow<bool> {
        Ok(self.evaluate(condition, locals)?.as_bits().is_some_and(|bit| !bit.is_zero()))
    }

    fn run(&mut self, action: Condition, locals: &Locals) -> Flow<Locals> {
        self.evaluate(action, locals)?;
        Ok(self.save())
    }

    fn merge(&self, left: &Locals, right: &Locals, from_right: &[u32]) -> Locals {
        let pairs = (0..).zip(left.iter().zip(&**right));
        pairs.map(|(number, (left, right))| if from_right.contains(&number) { right } else { left }).cloned().collect()
    }
}

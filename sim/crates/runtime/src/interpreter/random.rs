//! `randomize`, and the builtins around it.

mod stages;
mod symbolic;
mod unknowns;

use fud3_sim_ir::{Argument, Bits, Builtin, Call, Expr, Handle, RandomOp, Value};
use fud3_sim_solver::Generator;
use rustc_hash::FxHashSet;

use self::stages::Stages;
use self::unknowns::{Declaration, Role};
use super::{Flow, Interpreter};
use crate::store::Cell;
use crate::system::{Arguments, unit};

/// What the code under one call of `randomize` has said.
#[derive(Default)]
pub(super) struct Declared {
    visited: FxHashSet<Handle>,
    variables: Vec<Declaration>,
}

impl Interpreter<'_> {
    pub(super) fn randomize(&mut self, call: &Call<Builtin>) -> Flow<Value> {
        let [
            Argument::In(owner),
            Argument::In(prepare),
            Argument::In(declare),
            Argument::In(constrain),
            Argument::In(finish),
        ] = &call.arguments[..]
        else {
            unreachable!("the call has been verified")
        };
        let owner = self.handle(owner)?;
        let outer = std::mem::take(&mut self.declared);
        let is_solved = self.within_expression(|this| {
            this.run_phase(prepare)?;
            let mut generator = *this.generator_of(owner);
            let is_solved = Stages::new(this, declare, constrain, call.location).solve(&mut generator)?;
            *this.generator_of(owner) = generator;
            if is_solved {
                this.run_phase(finish)?;
            }
            Ok(is_solved)
        });
        self.declared = outer;
        Ok(Bits::from_u64(32, is_solved?.into()).into())
    }

    fn run_phase(&mut self, phase: &Expr) -> Flow {
        self.declared.visited.clear();
        self.value(phase).map(drop)
    }

    /// The random numbers of an object, or for null those of the running thread.
    fn generator_of(&mut self, owner: Handle) -> &mut Generator {
        match self.state.store.values.heap.get_mut(owner) {
            Some(object) => &mut object.random,
            None => &mut self.state.threads.control(self.state.store.writer).random,
        }
    }

    pub(super) fn random_builtin(&mut self, op: RandomOp, mut arguments: Arguments<'_>) -> Flow<Value> {
        let handle = arguments.values.first().map_or(Handle::NULL, Value::handle);
        let place = arguments.places.pop().and_then(|(address, ty)| Some((Cell::at(&address, ty)?, address, ty)));
        let heap = &mut self.state.store.values.heap;
        let (role, has_mode) = match op {
            RandomOp::Visit => {
                return Ok(Bits::from_bool(!handle.is_null() && self.declared.visited.insert(handle)).into());
            }
            RandomOp::Mode => {
                let is_on = place.is_some_and(|(cell, ..)| {
                    let modes = heap.modes(cell.object);
                    arguments.optional_int(0).into_iter().for_each(|is_on| modes.switch(&cell, is_on != 0));
                    modes.is_on(&cell)
                });
                return Ok(Bits::from_u64(32, is_on.into()).into());
            }
            RandomOp::State if handle.is_null() => {
                return Err(self.fail_with_calls(arguments.location, "a null handle has no random numbers".into()));
            }
            RandomOp::State => {
                let generator = self.generator_of(handle);
                if let Some(Value::Bits(state)) = arguments.values.get(1) {
                    *generator = Generator(state.low_word());
                }
                return Ok(Bits::from_u64(64, generator.0).into());
            }
            RandomOp::Pick => {
                let weights: Vec<_> = arguments
                    .values
                    .iter()
                    .map(|weight| if let Value::Real(weight) = weight { *weight } else { 0.0 })
                    .collect();
                return Ok(
                    Bits::from_i64(32, self.generator().pick(&weights).map_or(-1, |position| position as i64)).into()
                );
            }
            RandomOp::Variable { is_cyclic, has_mode } => {
                (Role::Value { is_cyclic, allowed: arguments.values.pop() }, has_mode)
            }
            RandomOp::Length { has_mode } => (Role::Length, has_mode),
            _ => return Err(self.fail_at(arguments.location, "a constraint stands only where values are being chosen")),
        };
        if let Some((cell, address, ty)) = place
            && (!has_mode || heap.modes(cell.object).is_on(&cell))
        {
            self.declared.variables.push(Declaration {
                cell,
                address,
                ty: ty.clone(),
                role,
                location: arguments.location,
            });
        }
        Ok(unit())
    }
}

//! The places where the design calls a task of a VPI module, and the call that is running.

use std::cell::Cell;

use fud3_sim_ir::foreign::{Operand, SystemCall};
use fud3_sim_ir::{Argument, Builtin, Call, Expr, ExprKind, Type, Value};

use super::errors::Result;
use crate::c::{Text, state};

/// `s_vpi_systf_data`.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Definition {
    pub kind: i32,
    pub function_type: i32,
    pub name: Text,
    pub call: Option<Routine>,
    pub compile: Option<Routine>,
    pub size: Option<Routine>,
    pub user_data: usize,
}

pub(super) type Routine = unsafe extern "C" fn(user_data: usize) -> i32;

pub(super) struct Site {
    pub callee: &'static SystemCall,
    pub call: &'static Call<Builtin>,
    pub result: &'static Type,
    pub definition: &'static Definition,
    pub user_data: Cell<usize>,
}

struct Frame {
    site: &'static Site,
    /// There are none while the call is only being compiled.
    arguments: Vec<Value>,
    result: Value,
}

state! { fn frames() -> Vec<Frame> }

pub(super) fn current() -> Option<&'static Site> {
    frames().last().map(|frame| frame.site)
}

impl Site {
    /// Runs one of its routines, and gives the arguments back with the result.
    pub fn run(&'static self, routine: Option<Routine>, arguments: Vec<Value>) -> (Vec<Value>, Value) {
        frames().push(Frame { site: self, arguments, result: Value::zero(self.result) });
        if let Some(routine) = routine {
            // SAFETY: the module has registered it for this.
            unsafe { routine(self.definition.user_data) };
        }
        let frame = frames().pop().expect("it was pushed above");
        (frame.arguments, frame.result)
    }

    /// The position among the call's arguments of an operand that is a value.
    fn position(&self, operand: usize) -> usize {
        self.callee.operands[..operand].iter().filter(|it| !matches!(it, Operand::Scope(_) | Operand::Empty)).count()
    }

    pub fn argument(&self, operand: usize) -> &'static Argument {
        &self.call.arguments[self.position(operand)]
    }

    pub fn type_of(&self, operand: usize) -> &'static Type {
        match self.argument(operand) {
            Argument::In(value) => &value.ty,
            Argument::Out(place) | Argument::InOut(place) | Argument::Ref(place) => &place.ty,
        }
    }

    pub fn constant(&self, operand: usize) -> Option<&'static Value> {
        if let Argument::In(Expr { kind: ExprKind::Const(value), .. }) = self.argument(operand) {
            Some(value)
        } else {
            None
        }
    }

    /// Lends the value of an operand, or with none that of the result.
    pub fn with_value<T>(&self, operand: Option<usize>, work: impl FnOnce(&mut Value) -> T) -> Result<T> {
        let mut frames = frames();
        let frame = frames.iter_mut().rfind(|frame| std::ptr::eq(frame.site, self));
        let value = frame.and_then(|frame| match operand {
            Some(operand) => frame.arguments.get_mut(self.position(operand)),
            None => Some(&mut frame.result),
        });
        value.map(work).ok_or_else(|| format!("this has a value only while `{}` is being called", self.callee.name))
    }
}

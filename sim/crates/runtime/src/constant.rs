//! Evaluation for a front end, while its design is still under construction.

use std::sync::LazyLock;

use fud3_sim_ir::{Expr, Routine, Type, Value};

use crate::host::{Host, Options};
use crate::interpreter::Interpreter;
use crate::{Program, RunError};

/// How many loop rounds and calls one constant may take.
const STEP_LIMIT: u64 = 1 << 24;

/// Evaluates an expression that reads no static variable. It may use `locals`, which start as zero, and call
/// `routines`. What it prints is dropped, and a failure that it reports is an error.
pub fn evaluate_constant(expr: &Expr, locals: &[Type], routines: &[Routine]) -> Result<Value, RunError> {
    static NOTHING: LazyLock<Program> = LazyLock::new(Program::empty);
    let mut host = Host::new(Options { step_limit: STEP_LIMIT, ..Options::default() });
    let mut interpreter = Interpreter::for_constants(&NOTHING, &mut host, routines);
    let value = interpreter.with_new_frame(locals, |interpreter| interpreter.value(expr));
    interpreter.conclude(value)
}

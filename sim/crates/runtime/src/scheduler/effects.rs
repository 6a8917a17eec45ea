//! Runs the statements that an accelerator has reached and left to the interpreter.

use fud3_sim_ir::words::mask;
use fud3_sim_ir::{Argument, Builtin, Expr, ExprKind, Stmt, Type, Value, When};
use smallvec::SmallVec;

use crate::Effect;
use crate::host::STDOUT;
use crate::interpreter::{Flow, Interpreter};

pub(super) fn run(interpreter: &mut Interpreter<'_>, effect: &Effect<'_>) -> Flow {
    if let Some(printed) = print_words(interpreter, effect) {
        return printed;
    }
    let frame = interpreter.frames().open();
    let values = effect.locals.iter().map(|(first, ty)| Value::load(ty, &effect.words[*first as usize..]));
    interpreter.frames()[frame].values.extend(values);
    let ran = interpreter.in_frame(frame, |interpreter| interpreter.stmt(effect.stmt));
    interpreter.frames().release(frame);
    interpreter.end_process(ran)
}

/// A trace may print many times in each cycle, and nearly always prints known words. `None` for any other effect.
fn print_words(interpreter: &mut Interpreter<'_>, effect: &Effect<'_>) -> Option<Flow> {
    let Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. }) = effect.stmt else { return None };
    let Builtin::Print { format, to_file, when: When::Now } = &call.callee else { return None };
    let mut words: SmallVec<[(u64, u32); 8]> = SmallVec::new();
    for argument in &call.arguments {
        let Argument::In(Expr { kind: ExprKind::Local(local), .. }) = argument else { return None };
        let (first, ty) = &effect.locals[local.index()];
        let stored = &effect.words[*first as usize..];
        match *ty {
            Type::Bits(width @ 1..=64) => words.push((stored[0], width)),
            Type::Logic(width @ 1..=64) if stored[1] == mask(width) => words.push((stored[0], width)),
            _ => return None,
        }
    }
    let (file, words) = if *to_file { (words.first()?.0 as u32, &words[1..]) } else { (STDOUT, &words[..]) };
    format.takes_words().then(|| {
        interpreter.with_system(|cx| {
            cx.check_open(file, call.location)?;
            cx.print_by(file, |line, time| format.print_words(line, words, time))
        })
    })
}

//! The end of a time step, where nothing changes any more: checks, `$strobe`, `$monitor` and the waveform.

use fud3_sim_ir::{Expr, Value};

use crate::host::STDOUT;
use crate::interpreter::{Flow, Interpreter};
use crate::monitors::{LatePrint, Monitor};
use crate::store::FrameId;
use crate::system;

#[inline]
pub(super) fn run_processes(interpreter: &mut Interpreter<'_>) -> Flow {
    let program = interpreter.program;
    for postponed in &program.postponed {
        let process = &program.design.processes[postponed.process.index()];
        let Some(copies) = &postponed.copies else {
            interpreter.run_process(process)?;
            continue;
        };
        for (copy, stmt) in copies.iter().zip(&process.body) {
            if !copy.is_idle(&interpreter.state.store.values.words) {
                interpreter.stmt(stmt)?;
            }
        }
    }
    Ok(())
}

#[inline]
pub(super) fn run(interpreter: &mut Interpreter<'_>) -> Flow {
    if interpreter.state.system.failures.is_logic_failing() {
        report_failing_logic(interpreter)?;
    }
    if let Some((_, (message, location))) = interpreter.state.system.failures.doubts.pop_first() {
        interpreter.with_system(|cx| system::show_doubt(cx, &message, location))?;
    }
    if !interpreter.state.monitors.is_empty() {
        let printed = print_all(interpreter);
        interpreter.end_process(printed)?;
    }
    if interpreter.host.waves.is_recording() {
        let state = &interpreter.state;
        let sampled = interpreter.host.waves.sample(interpreter.program, state.time, &state.store.values);
        sampled.map_err(|error| interpreter.fail(error))?;
    }
    Ok(())
}

fn report_failing_logic(interpreter: &mut Interpreter<'_>) -> Flow {
    for reports in interpreter.state.system.failures.take_deferred() {
        let reported = interpreter.with_system(|cx| reports.into_iter().try_for_each(|it| system::report(cx, it)));
        interpreter.end_process(reported)?;
    }
    Ok(())
}

fn print_all(interpreter: &mut Interpreter<'_>) -> Flow {
    for strobe in std::mem::take(&mut interpreter.state.monitors.strobes) {
        print(interpreter, &strobe)?;
        interpreter.frames().release(strobe.frame);
    }
    let mut monitors = std::mem::take(&mut interpreter.state.monitors.monitors);
    let printed = monitors.iter_mut().try_for_each(|monitor| print_if_changed(interpreter, monitor));
    interpreter.state.monitors.monitors.splice(0..0, monitors);
    printed
}

fn print_if_changed(interpreter: &mut Interpreter<'_>, monitor: &mut Monitor) -> Flow {
    let call = &monitor.print;
    if call.file.is_none() && interpreter.state.monitors.is_off {
        return Ok(());
    }
    let now = evaluate(interpreter, call.frame, monitor.watched.iter().map(|&index| &call.values[index]))?;
    if monitor.last.as_ref() != Some(&now) {
        monitor.last = Some(now);
        print(interpreter, call)?;
    }
    Ok(())
}

fn print(interpreter: &mut Interpreter<'_>, call: &LatePrint) -> Flow {
    let values = evaluate(interpreter, call.frame, call.values.iter())?;
    interpreter.with_system(|cx| cx.print(call.file.unwrap_or(STDOUT), &call.format, &values))
}

fn evaluate<'e>(
    interpreter: &mut Interpreter<'_>,
    frame: FrameId,
    values: impl Iterator<Item = &'e Expr>,
) -> Flow<Vec<Value>> {
    interpreter.in_frame(frame, |interpreter| values.map(|value| interpreter.value(value)).collect())
}

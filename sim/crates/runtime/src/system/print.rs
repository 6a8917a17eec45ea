//! Reports, the end of a run, and how times are printed.

use fud3_sim_ir::{Format, Location, Severity};

use super::failures::Report;
use super::{Arguments, Context, Halt, TimeFormat, check_output};
use crate::RunError;
use crate::host::STDOUT;
use crate::store::Writer;

/// A failure of a combinational process waits for the end of the time step, so that a glitch fails no check.
pub(super) fn report_call(
    cx: &mut Context<'_>,
    severity: Severity,
    format: &Format,
    arguments: &Arguments<'_>,
) -> Result<(), Halt> {
    let message = cx.render(format, &arguments.values);
    let call = Report { severity, message, scope: format.scope.clone(), location: arguments.location };
    match cx.store.writer {
        Writer::Comb { rank, .. } if severity >= Severity::Error => cx.state.failures.defer(rank, call),
        _ => report(cx, call)?,
    }
    Ok(())
}

pub(crate) fn report(cx: &mut Context<'_>, Report { severity, message, scope, location }: Report) -> Result<(), Halt> {
    let name = format!("{severity:?}").to_uppercase();
    let head = format!("{name}: {}: ", cx.program.design.describe(location));
    let tail = format!("\n{:indent$}  Time: {}  Scope: {scope}\n", "", cx.time, indent = name.len());
    check_output(cx.host.write(STDOUT, &[head.as_bytes(), &message, tail.as_bytes()].concat()))?;
    if severity >= Severity::Error {
        let message = if message.is_empty() { format!("${}", name.to_lowercase()).into() } else { message };
        cx.add_failure(location, String::from_utf8_lossy(&message).trim_end());
    }
    if severity == Severity::Fatal {
        cx.state.is_finishing = true;
        return Err(Halt::Finish);
    }
    Ok(())
}

/// That of a combinational process waits as a failure does.
pub(super) fn doubt(cx: &mut Context<'_>, message: &str, location: Location) -> Result<(), RunError> {
    match cx.store.writer {
        _ if cx.state.failures.has_doubted => {}
        Writer::Comb { rank, .. } => _ = cx.state.failures.doubts.insert(rank, (message.to_owned(), location)),
        _ => show_doubt(cx, message, location)?,
    }
    Ok(())
}

pub(crate) fn show_doubt(cx: &mut Context<'_>, message: &str, location: Location) -> Result<(), RunError> {
    cx.state.failures.has_doubted = true;
    cx.state.failures.doubts.clear();
    cx.warn(location, &format!("{message} (later warnings of this kind are not shown)"))
}

pub(super) fn stop(cx: &mut Context<'_>, arguments: &Arguments<'_>) -> Result<(), Halt> {
    if !cx.host.options.stop_ok {
        let advice = "if that is how this bench passes, use `--stop-ok` or the option `sim.stop-ok`";
        cx.add_failure(arguments.location, format!("$stop was called; {advice}"));
    }
    finish(cx, "$stop", arguments)
}

pub(super) fn finish(cx: &mut Context<'_>, name: &str, arguments: &Arguments<'_>) -> Result<(), Halt> {
    if cx.host.options.announce_finish && !cx.state.is_finishing && arguments.optional_int(0) != Some(0) {
        let tick = crate::wave::time_unit(cx.program.design.precision);
        cx.notice(arguments.location, &format!("{name} called at {} ({tick})", cx.time))?;
    }
    if let Some(status) = arguments.optional_int(1).filter(|&status| status != 0) {
        cx.add_failure(arguments.location, format!("$finish_and_return was called with {status}"));
    }
    cx.state.is_finishing = true;
    Err(Halt::Finish)
}

pub(super) fn set_time_format(cx: &mut Context<'_>, arguments: &Arguments<'_>) -> Result<(), RunError> {
    let size = |index| u32::try_from(arguments.int(index)).ok().filter(|&size| size <= Format::MAX_FIELD);
    cx.state.time_format = match (arguments.optional_int(0), size(1), size(3)) {
        (None, ..) => None,
        (Some(unit @ -15..=2), Some(decimals), Some(width)) => {
            Some(TimeFormat { unit: unit as i8, decimals, suffix: arguments.text(2).into(), width })
        }
        _ => {
            let message = "$timeformat takes a unit from -15 to 2, and sizes that are neither negative nor huge";
            return Err(cx.error(arguments.location, message));
        }
    };
    Ok(())
}

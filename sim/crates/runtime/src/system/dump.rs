//! `$dumpvars` and its family.

use fud3_sim_ir::Builtin;

use super::{Arguments, Context};
use crate::RunError;

pub(super) fn dump(cx: &mut Context<'_>, callee: &Builtin, arguments: &Arguments<'_>) -> Result<(), RunError> {
    let waves = &mut cx.host.waves;
    match callee {
        _ if waves.is_overridden() => {}
        Builtin::DumpFile | Builtin::DumpVars { .. } if waves.has_begun() => {
            return cx.warn(arguments.location, "the waveform was begun at an earlier time, so this call is ignored");
        }
        Builtin::DumpFile => cx.host.waves.path = Some(cx.host.path(&arguments.text(0), true)),
        Builtin::DumpVars { scopes, signals } => {
            waves.select(scopes, signals, arguments.int(0).max(0) as u32);
            if waves.path.is_none() {
                cx.host.waves.path = Some(cx.host.path(b"dump.vcd", true));
            }
        }
        Builtin::SetDump(is_on) => waves.switch(*is_on),
        Builtin::DumpAll => waves.repeat_all(),
        Builtin::DumpFlush => waves.flush(),
        Builtin::DumpLimit => waves.limit = u64::try_from(arguments.int(0)).ok(),
        _ => {}
    }
    Ok(())
}

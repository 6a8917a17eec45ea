//! Why a process stays in the interpreter.

use fud3_sim_ir::{Builtin, Call, Design, Location, ProcessId, Severity, Type, VarId, When};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Loop(VarId),
    LoopedLatch(VarId),
    Shared(VarId),
    PassedOn(VarId),
    ReadsOwnOutput(VarId),
    NotBits(VarId),
    WholeArray(VarId),
    WideTrigger(VarId),
    Follows(ProcessId),
    Call(&'static str, Location),
    CallWithoutClock(&'static str, Location),
    EndlessLoop(Location),
    /// The words that follow "this process".
    Other(&'static str),
}

impl Refusal {
    pub(crate) fn call(call: &Call<Builtin>) -> Self {
        Self::Call(action(&call.callee), call.location)
    }

    pub(crate) fn call_without_clock(call: &Call<Builtin>) -> Self {
        Self::CallWithoutClock(action(&call.callee), call.location)
    }

    /// The words that follow "this process".
    pub fn describe(self, design: &Design) -> String {
        let name = |var| design.var_path(var);
        match self {
            Self::Loop(var) => format!("is part of a combinational loop through `{}`", name(var)),
            Self::LoopedLatch(var) => format!("latches `{}`, and its inputs depend on its own outputs", name(var)),
            Self::Shared(var) => format!("assigns `{}`, which another process writes too", name(var)),
            Self::PassedOn(var) => format!("passes `{}` on with a blocking assignment", name(var)),
            Self::ReadsOwnOutput(var) => format!("reads its own output `{}`", name(var)),
            Self::NotBits(var) => format!("uses `{}`, which {}", name(var), kind(&design.vars[var.index()].ty)),
            Self::WholeArray(var) => format!("may touch every word of the large array `{}`", name(var)),
            Self::WideTrigger(var) => format!("waits for a change of more than one bit of `{}`", name(var)),
            Self::Follows(first) => {
                let place = design.describe(design.processes[first.index()].location);
                format!("must run after the interpreted process at {place}")
            }
            Self::Call(action, at) => format!("{action} at {}", design.describe(at)),
            Self::CallWithoutClock(action, at) => format!("{action} at {}, with no clock", design.describe(at)),
            Self::EndlessLoop(at) => format!("has a loop at {} that cannot be unrolled", design.describe(at)),
            Self::Other(reason) => reason.to_owned(),
        }
    }
}

fn kind(ty: &Type) -> &'static str {
    match ty {
        Type::Real => "is a real",
        Type::Text => "is a string",
        Type::List(_) => "is a queue or a dynamic array",
        Type::Handle => "is a handle",
        Type::Map(..) => "is an associative array",
        _ => "holds more than plain bits",
    }
}

/// What a call does, in SystemVerilog's words.
fn action(builtin: &Builtin) -> &'static str {
    use Builtin::*;
    match builtin {
        Time => "reads `$time`",
        TimeFormat => "calls `$timeformat`",
        Print { when: When::Strobe, .. } => "calls `$strobe`",
        Print { when: When::Monitor, .. } => "calls `$monitor`",
        Print { .. } | Report(Severity::Info | Severity::Warning, _) => "prints",
        Report(..) => "reports a failure",
        Format(_) => "formats a string",
        SetMonitor(_) => "calls `$monitoron` or `$monitoroff`",
        Finish => "calls `$finish`",
        Stop => "calls `$stop`",
        Open | OpenShared => "opens a file",
        Close => "calls `$fclose`",
        Flush => "calls `$fflush`",
        GetChar => "calls `$fgetc`",
        UngetChar => "calls `$ungetc`",
        PutChar => "calls `$fputc`",
        GetLine => "calls `$fgets`",
        ReadBytes { .. } => "calls `$fread`",
        Seek => "calls `$fseek`",
        Tell => "calls `$ftell`",
        AtEnd => "calls `$feof`",
        FileError => "calls `$ferror`",
        Scan { .. } => "calls `$fscanf` or `$sscanf`",
        ReadMemory { .. } => "reads a memory file",
        WriteMemory { .. } => "writes a memory file",
        TestPlusArg => "calls `$test$plusargs`",
        ValuePlusArg => "calls `$value$plusargs`",
        Random => "calls `$random`",
        UnsignedRandom => "calls `$urandom`",
        RandomRange => "calls `$urandom_range`",
        Distribution(_) => "draws from a `$dist_` function",
        Foreign(_) => "calls C",
        Verification(_) => {
            "checks an assertion that has local variables or very many states, or that a statement starts,"
        }
        Shell => "calls `$system`",
        DumpFile | DumpVars { .. } | SetDump(_) | DumpAll | DumpFlush | DumpLimit => "calls a `$dump` task",
        CeilLog2 => "calls `$clog2`",
        RealUnary(_) | RealBinary(_) | RealLess | RealLessOrEqual => "computes with a real",
        RealFromInteger { .. } | RealToInteger | RealFromBits | RealToBits => "converts a real",
        TextFromBits | TextToBits | Compare { .. } | Byte | WithByte | Substring | ToUpper | ToLower => "uses a string",
        ParseInteger { .. } | ParseReal => "parses a string",
        Push(_) | Pop(_) | Insert => "changes a queue",
        _ => "operates on a whole string, queue or array",
    }
}

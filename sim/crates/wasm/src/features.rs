//! Refuses, by name, what would need a scheduler or the world outside after time 0.

use std::collections::BTreeSet;

use fud3_sim_ir::{
    Argument, Builtin, Call, Design, Expr, ExprKind, Location, Node, Process, ProcessKind, Stmt, Type, Usage, When,
};

use crate::Error;

/// How many places one error lists.
const LISTED: usize = 10;

const STREAMS: [u64; 3] = [1, 0x8000_0001, 0x8000_0002];

/// Where a statement runs.
#[derive(Clone, Copy, PartialEq)]
enum Context {
    /// At time 0, in the interpreter.
    Start,
    Comb,
    Clocked,
}

pub(crate) fn check(design: &Design) -> Result<(), Error> {
    let mut found = BTreeSet::new();
    for process in &design.processes {
        scan(design, process, &mut |location, name| _ = found.insert((location.file, location.line, name)));
    }
    if found.is_empty() {
        return Ok(());
    }
    let line = |&(file, line, name)| {
        format!(
            "{}: the WebAssembly engine does not support {name}",
            design.describe(Location { file, line, column: 0 })
        )
    };
    let mut lines: Vec<String> = found.iter().take(LISTED).map(line).collect();
    lines.extend((found.len() > LISTED).then(|| format!("and {} more", found.len() - LISTED)));
    lines.push("It runs no test bench: choose a top that takes its clock and its stimulus as inputs.".into());
    Err(Error(lines.join("\n")))
}

fn scan(design: &Design, process: &Process, refuse: &mut impl FnMut(Location, &'static str)) {
    let context = match process.kind {
        ProcessKind::Thread => Context::Start,
        ProcessKind::Comb | ProcessKind::Level(_) | ProcessKind::Always(_) => Context::Comb,
        ProcessKind::Clocked(_) => Context::Clocked,
        ProcessKind::Postponed => return refuse(process.location, "a sampled value"),
        ProcessKind::Final if only_saves_memories(process) => return,
        ProcessKind::Final => return refuse(process.location, "a `final` block"),
    };
    let routines = Usage::of_process(design, process).routines;
    let routines = routines.iter().map(|routine| &design.routines[routine.index()]);
    for (body, location) in routines.map(|it| (&it.body, it.location)).chain([(&process.body, process.location)]) {
        fud3_sim_ir::walk(body, &mut |node| match node {
            Node::Stmt(stmt) if let Some(name) = statement(stmt) => refuse(location, name),
            Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) if let Some(name) = builtin(call, context) => {
                refuse(call.location, name)
            }
            _ => {}
        });
    }
}

/// Whoever runs the module can read its memories at any time, so nothing is lost without such a block.
fn only_saves_memories(process: &Process) -> bool {
    fn saves(stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Block(_, body) => body.iter().all(saves),
            Stmt::Eval(Expr { kind: ExprKind::Builtin(call), .. }) => {
                matches!(call.callee, Builtin::WriteMemory { .. })
            }
            _ => false,
        }
    }
    process.body.iter().all(saves)
}

fn statement(stmt: &Stmt) -> Option<&'static str> {
    Some(match stmt {
        Stmt::Delay(ticks) if ticks.as_bits().is_some_and(|ticks| ticks.is_zero()) => return None,
        Stmt::Delay(_) | Stmt::Inertial { .. } | Stmt::NonBlocking { delay: Some(_), .. } => "a delay (`#`)",
        Stmt::Await(_) => "waiting for an event (`@`) within a block",
        Stmt::Wait(_) => "`wait`",
        Stmt::Fork(..) | Stmt::WaitFork | Stmt::DisableFork => "`fork`",
        Stmt::Force(..) | Stmt::Release(..) => "`force`, `release` or a procedural `assign`",
        _ => return None,
    })
}

fn builtin(call: &Call<Builtin>, context: Context) -> Option<&'static str> {
    use Builtin::*;
    let is_stream = |file: &Argument| match file {
        Argument::In(file) => file.as_bits().is_some_and(|file| STREAMS.contains(&file.low_word())),
        _ => false,
    };
    Some(match &call.callee {
        Print { when: When::Monitor, .. } => "`$monitor`",
        Print { when: When::Strobe, .. } => "`$strobe`",
        Verification(_) => "a concurrent assertion, a clocking block or a program",
        TimeFormat => "`$timeformat`",
        _ if context == Context::Start => return None,
        Report(..) | Time | Doubt(_) => return None,
        Strength(_) => "a strength or a switch",
        Print { to_file: true, .. } if !is_stream(&call.arguments[0]) => "`$fdisplay` or `$fwrite` to a file",
        Print { .. } | Finish | Stop | Flush if context == Context::Clocked => return None,
        Print { .. } | Flush => "`$display` or `$write` without a clock",
        Finish => "`$finish` without a clock",
        Stop => "`$stop` without a clock",
        Format(_) => "`$sformatf` after time 0",
        SetMonitor(_) => "`$monitoron` or `$monitoroff`",
        Open => "`$fopen` after time 0",
        OpenShared => "`fprintf`",
        Close => "`$fclose` after time 0",
        GetChar | UngetChar => "`$fgetc` or `$ungetc` after time 0",
        PutChar => "`$fputc` after time 0",
        GetLine => "`$fgets` after time 0",
        ReadBytes { .. } => "`$fread` after time 0",
        Seek | Tell | AtEnd | FileError => "`$fseek`, `$ftell`, `$feof` or `$ferror` after time 0",
        Scan { .. } => "`$fscanf` or `$sscanf` after time 0",
        ReadMemory { .. } => "`$readmemh` or `$readmemb` after time 0",
        WriteMemory { .. } => "`$writememh` or `$writememb` after time 0",
        TestPlusArg => "`$test$plusargs` after time 0",
        ValuePlusArg => "`$value$plusargs` after time 0",
        Random => "`$random` after time 0",
        UnsignedRandom => "`$urandom` after time 0",
        RandomRange => "`$urandom_range` after time 0",
        Distribution(_) => "`$dist_uniform` and its family after time 0",
        DumpFile | DumpVars { .. } | SetDump(_) | DumpAll | DumpFlush | DumpLimit => {
            "`$dumpvars` and its family after time 0"
        }
        CeilLog2 => "`$clog2` of a signal",
        RealUnary(_) | RealBinary(_) | RealLess | RealLessOrEqual => "real numbers after time 0",
        RealFromInteger { .. } | RealToInteger | RealFromBits | RealToBits => "real numbers after time 0",
        _ => match call.arguments.first() {
            Some(Argument::In(Expr { ty: Type::Real, .. })) => "real numbers after time 0",
            Some(Argument::In(Expr { ty: Type::Bits(_) | Type::Logic(_) | Type::Text, .. })) => "strings after time 0",
            _ => "queues, or operations on whole arrays, after time 0",
        },
    })
}

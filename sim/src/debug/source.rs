//! From signals to the source that drives and reads them, and from a line of it to how often that has run.

use std::path::Path;

use fud3_sim_coverage::Kind;
use fud3_sim_ir::{Argument, Builtin, Design, Expr, ExprKind, Location, Node, Usage, VarId, Verification, walk};

use super::{Debugger, Term};
use crate::{Error, Result};

/// Where a process starts.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: String,
    pub line: u32,
    /// The full name of its scope.
    pub scope: String,
}

/// The file and the line of a text such as `fifo.sv:20`.
pub fn file_and_line(text: &str) -> Option<(&str, u32)> {
    let (file, line) = text.trim().rsplit_once(':')?;
    let is_file = file.contains('.') && !file.contains(['[', ' ']);
    Some((file, line.parse().ok().filter(|_| is_file)?))
}

impl Debugger {
    pub fn drivers(&self, signal: &Term) -> Result<Vec<Place>> {
        self.users(signal, |usage| &usage.writes)
    }

    pub fn readers(&self, signal: &Term) -> Result<Vec<Place>> {
        self.users(signal, |usage| &usage.reads)
    }

    fn users(&self, signal: &Term, used: impl Fn(&Usage) -> &Vec<VarId>) -> Result<Vec<Place>> {
        let path = signal.signal().ok_or_else(|| Error::new(format!("`{}` is not a signal", signal.text())))?;
        let var = self.names.var(path)?;
        let design = self.names.design();
        let written = design.processes.iter().filter(|process| process.location.line > 0);
        let users = written.filter(|process| used(&Usage::of_process(design, process)).contains(&var));
        let mut places: Vec<_> = users
            .map(|process| Place {
                file: design.files[process.location.file as usize].clone(),
                line: process.location.line,
                scope: design.scope_path(process.scope),
            })
            .collect();
        places.sort();
        places.dedup();
        Ok(places)
    }
}

/// A vector that changes whenever the statement on a line runs, in any instance. The design must count its lines.
pub(super) fn counters(design: &Design, file: &str, line: u32) -> Result<Expr> {
    let is_named = |name: &String| Path::new(name).ends_with(file);
    if !design.files.iter().any(is_named) {
        return Err(Error::new(format!("the design has no file {file}")));
    }
    let is_there = |at: Location| at.line == line && design.files.get(at.file as usize).is_some_and(is_named);
    let mut counters = Vec::new();
    for body in design.bodies() {
        walk(body, &mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Builtin(call), .. }) = node
                && let (Builtin::Verification(point), [Argument::In(count)]) = (&call.callee, &call.arguments[..])
                && is_there(call.location)
            {
                match **point {
                    Verification::Count { kind: Kind::Line, .. } => counters.push(count.clone()),
                    Verification::CountEach { kind: Kind::Line, offset, .. } => {
                        counters.extend((offset..count.width()).step_by(64).map(|at| count.clone().slice(at, 1)));
                    }
                    _ => {}
                }
            }
        });
    }
    if counters.is_empty() {
        return Err(Error::new(format!("no statement of a procedure starts at {file}:{line}")));
    }
    Ok(Expr::concat(counters))
}

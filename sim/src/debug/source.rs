//! From signals to the source that drives and reads them, and from a line of it to how often that has run.

use std::path::Path;
use std::rc::Rc;

use fud3_sim_coverage::Kind;
use fud3_sim_ir::{
    Argument, Builtin, Design, Expr, ExprKind, Location, Node, PlaceKind, Stmt, Usage, VarId, Verification, walk,
};

use super::mentions::{self, Mention};
use super::{Debugger, Term};
use crate::{Error, Result};

/// The methods that change a queue or an array.
const WRITING: [&str; 10] =
    ["push_back", "push_front", "pop_back", "pop_front", "insert", "delete", "sort", "rsort", "reverse", "shuffle"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Driver,
    Reader,
}

/// A line that uses a signal.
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
    /// The lines that write or read any part of a signal. `source` gives the text of a file.
    pub fn users(&self, signal: &Term, role: Role, source: &mut dyn FnMut(&str) -> Rc<str>) -> Result<Vec<Place>> {
        let path = signal.signal().ok_or_else(|| Error::new(format!("`{}` is not a signal", signal.text())))?;
        let var = self.names.var(path)?;
        let design = self.names.design();
        let uses = |usage: &Usage| if role == Role::Driver { &usage.writes } else { &usage.reads }.contains(&var);
        let mut places = Vec::new();
        for process in design.processes.iter().filter(|process| process.location.line > 0) {
            let usage = Usage::of_process(design, process);
            if !uses(&usage) {
                continue;
            }
            let scope = design.scope_path(process.scope);
            let start = Start { location: process.location, scope: &scope, scan: mentions::in_procedure };
            let mut found = self.lines(&start, var, role, source);
            for routine in usage.routines.iter().map(|routine| &design.routines[routine.index()]) {
                if routine.location.line > 0 && has_own_use(&routine.body, var, role) {
                    let start = Start { location: routine.location, scope: &routine.name, scan: mentions::in_routine };
                    found.extend(self.lines(&start, var, role, source));
                }
            }
            if found.is_empty() {
                let file = design.files[process.location.file as usize].clone();
                found.push(Place { file, line: process.location.line, scope });
            }
            places.extend(found);
        }
        places.sort();
        places.dedup();
        Ok(places)
    }

    /// The lines of one block whose text has a variable in some role.
    fn lines(&self, start: &Start<'_>, var: VarId, role: Role, source: &mut dyn FnMut(&str) -> Rc<str>) -> Vec<Place> {
        let Location { file, line, column } = start.location;
        let file = &self.names.design().files[file as usize];
        let text = source(file);
        let above: usize = text.split_inclusive('\n').take(line as usize - 1).map(str::len).sum();
        let block = text.get(above + (column as usize).saturating_sub(1)..).unwrap_or_default();
        let mut found = (start.scan)(block, line);
        found.retain(|mention| self.names.may_mean(start.scope, mention.name, var));
        // A method such as `push_back` writes with no assignment.
        let is_method = |mention: &Mention<'_>| mention.name.rsplit_once('.').is_some_and(|it| WRITING.contains(&it.1));
        found.retain(|mention| match role {
            Role::Driver => mention.is_assigned || is_method(mention),
            Role::Reader => !mention.is_assigned,
        });
        found
            .iter()
            .map(|mention| Place { file: file.clone(), line: mention.line, scope: start.scope.into() })
            .collect()
    }
}

/// Unlike a [`Usage`], it does not follow calls, which in a library such as UVM would take quadratic time.
fn has_own_use(body: &[Stmt], var: VarId, role: Role) -> bool {
    let is_use = &mut |node| match node {
        Node::Place(place) => role == Role::Driver && place.kind == PlaceKind::Var(var),
        Node::Expr(expr) => role == Role::Reader && expr.kind == ExprKind::Var(var),
        Node::Stmt(_) => false,
    };
    body.iter().any(|stmt| Node::Stmt(stmt).any(is_use))
}

/// Where a procedure or a routine starts, and what reads its text.
struct Start<'a> {
    location: Location,
    scope: &'a str,
    scan: fn(&str, u32) -> Vec<Mention<'_>>,
}

/// A vector that changes whenever the statement on a line runs, in any instance. The design must count its lines.
pub(super) fn counters(design: &Design, file: &str, line: u32) -> Result<Expr> {
    let is_named = |name: &String| Path::new(name).ends_with(file.trim_start_matches("./"));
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
        let why = "starts no statement of a procedure, a task or a function outside classes";
        return Err(Error::new(format!("{file}:{line} {why}")));
    }
    Ok(Expr::concat(counters))
}

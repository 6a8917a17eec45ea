//! Threads and tasks as flat code, so that where a suspended thread stands is a plain number.
//!
//! Only the statements that may suspend are taken apart. The others stay trees, and run as any process does.

use std::ops::Range;

use fud3_sim_ir::{
    Call, Design, Edge, Expr, Join, Label, LocalId, Location, Node, Pattern, ProcessId, ProcessKind, RoutineId, Stmt,
    Trigger, Type,
};
use fud3_sim_passes::bench::stops;
use rustc_hash::FxHashMap;

use super::FreeClock;
use super::lists::{self, ListId};
use super::sharing::Sharing;

pub(crate) struct Codes {
    pub all: Vec<Code>,
    /// Each thread process, and its code.
    pub threads: Vec<(ProcessId, u32)>,
    /// The code of each routine that may suspend.
    pub of_routine: Vec<Option<u32>>,
    /// Whether any process or routine forces a variable.
    pub has_force: bool,
    /// Whether a process other than a thread does.
    pub has_static_force: bool,
}

#[derive(Default)]
pub(crate) struct Code {
    pub ops: Vec<Op>,
    /// The operations of each block that was taken apart.
    pub blocks: Vec<(Label, Range<u32>)>,
    /// From this operation on, no force can be reached.
    pub force_end: u32,
    /// The clock that this thread drives for ever, and the operation after each delay of its loop.
    pub clock: Option<(FreeClock, [u32; 2])>,
    /// The operation after each of its body's [`stops`] that may suspend.
    pub stops: Vec<u32>,
    pub locals: Vec<Type>,
    pub location: Location,
}

pub(crate) enum Op {
    /// A statement that does not suspend.
    Run(Stmt),
    Jump(u32),
    JumpUnless(Expr, u32),
    /// Jumps back to the start of a loop.
    Repeat(u32, Location),
    /// Jumps to the first arm that matches, if any does.
    Switch(Expr, Vec<(Vec<Pattern>, u32)>),
    Call(Call<RoutineId>),
    Delay(Expr),
    Await(ListId),
    /// Starts a thread at each of `branches`, and goes on with the next operation.
    Fork {
        branches: Vec<u32>,
        join: Join,
        own: Vec<LocalId>,
    },
    WaitFork,
    /// Returns from a task, or ends the thread.
    End,
}

impl Codes {
    pub(super) fn new(design: &Design, lists: &mut lists::Builder<'_>) -> Self {
        let suspends = &Reach::new(design, Stmt::is_timing);
        let forces = &Reach::new(design, |stmt| matches!(stmt, Stmt::Force(..)));
        let mut all = Vec::new();
        let sharing = Sharing::of(design);
        let mut add = |routine, body: &[Stmt], locals: &[Type], location, clock| {
            lists.shared_locals = Some(sharing.shared_locals(routine, body));
            let code = Code { locals: locals.to_vec(), location, ..Code::default() };
            all.push(
                Flattener {
                    code,
                    lists: &mut *lists,
                    shared: lists::Shared::default(),
                    stops: FxHashMap::default(),
                    suspends,
                    forces,
                }
                .finish(body, clock),
            );
            all.len() as u32 - 1
        };
        let is_flat = |index: usize| suspends.routines[index] || sharing.is_spawned[index];
        let routines = design.routines.iter().enumerate();
        let of_routine = routines
            .map(|(index, task)| {
                is_flat(index).then(|| add(Some(index), &task.body, &task.locals, task.location, None))
            })
            .collect();

        let mut threads = Vec::new();
        let mut has_static_force = false;
        for (index, process) in design.processes.iter().enumerate() {
            let id = ProcessId(index as u32);
            match process.kind {
                ProcessKind::Thread => threads.push((
                    id,
                    add(None, &process.body, &process.locals, process.location, FreeClock::of(&process.body)),
                )),
                _ => has_static_force |= process.body.iter().any(|stmt| forces.by(stmt)),
            }
        }
        let has_force = has_static_force || all.iter().any(|code| code.force_end > 0);
        Self { all, threads, of_routine, has_force, has_static_force }
    }
}

impl Code {
    /// The operations of the block, if it is here.
    pub fn block(&self, label: Label) -> Option<&Range<u32>> {
        self.blocks.iter().find(|(block, _)| *block == label).map(|(_, ops)| ops)
    }
}

/// Tells what may reach a statement of some kind, itself or through calls.
struct Reach {
    is_target: fn(&Stmt) -> bool,
    routines: Vec<bool>,
}

impl Reach {
    fn new(design: &Design, is_target: fn(&Stmt) -> bool) -> Self {
        Self { is_target, routines: design.routines_reaching(is_target) }
    }

    fn by(&self, stmt: &Stmt) -> bool {
        let mut found = match stmt {
            Stmt::Call(call) => self.routines[call.callee.index()],
            _ => (self.is_target)(stmt),
        };
        Node::Stmt(stmt)
            .for_each_child(&mut |child| found = found || matches!(child, Node::Stmt(stmt) if self.by(stmt)));
        found
    }
}

struct Flattener<'a, 'design> {
    code: Code,
    lists: &'a mut lists::Builder<'design>,
    /// Each change of a variable visits all its lists, so the thousands of equal waits in a bench share one.
    shared: lists::Shared,
    /// The operation after each statement that has been taken apart.
    stops: FxHashMap<*const Stmt, u32>,
    suspends: &'a Reach,
    forces: &'a Reach,
}

impl Flattener<'_, '_> {
    fn finish(mut self, body: &[Stmt], clock: Option<FreeClock>) -> Code {
        self.body(body);
        self.code.stops =
            stops(body).into_iter().map(|it| self.stops.get(&std::ptr::from_ref(it)).map_or(0, |&next| next)).collect();
        // A clock's loop is the last thing in its thread.
        if let (Some(clock), Some(&Op::Repeat(start, _))) = (clock, self.code.ops.last()) {
            let mut delays = (start..self.here()).filter(|&at| matches!(self.code.ops[at as usize], Op::Delay(_)));
            self.code.clock = delays.next().map(|first| (clock, [first + 1, delays.next().unwrap_or(first) + 1]));
        }
        self.push(Op::End);
        self.code
    }

    fn body(&mut self, body: &[Stmt]) {
        body.iter().for_each(|stmt| self.stmt(stmt));
    }

    /// The branches of a fork wake in the order of their lists.
    fn body_with_own_lists(&mut self, body: &[Stmt]) {
        let outer = std::mem::take(&mut self.shared);
        self.body(body);
        self.shared = outer;
    }

    fn stmt(&mut self, stmt: &Stmt) {
        if self.suspends.by(stmt) {
            self.take_apart(stmt);
            self.stops.insert(stmt, self.here());
        } else {
            self.push(Op::Run(stmt.clone()));
        }
        if self.forces.by(stmt) && !matches!(stmt, Stmt::Block(..) if self.suspends.by(stmt)) {
            self.code.force_end = self.here();
        }
    }

    fn take_apart(&mut self, stmt: &Stmt) {
        let start = self.here();
        match stmt {
            Stmt::If { arms, otherwise } => self.conditional(arms, otherwise),
            Stmt::Case { subject, arms, otherwise } => self.case(subject, arms, otherwise),
            Stmt::While { condition, body, location } => {
                let is_endless = condition.as_bits().is_some_and(|bits| !bits.is_zero());
                let test = (!is_endless).then(|| self.push(Op::JumpUnless(condition.clone(), 0)));
                self.body_with_own_lists(body);
                self.push(Op::Repeat(start, *location));
                self.land(test);
            }
            Stmt::Block(label, body) => {
                self.body(body);
                self.code.blocks.push((*label, start..self.here()));
            }
            Stmt::Wait(condition) => {
                let skip = self.push(Op::Jump(0));
                let change = Trigger { edge: Edge::Change, value: condition.clone(), guard: None };
                let list = self.lists.add(vec![change]);
                self.push(Op::Await(list));
                self.land([skip]);
                self.push(Op::JumpUnless(condition.clone(), start + 1));
            }
            Stmt::Fork(branches, join, own) => self.fork(branches, *join, own),
            Stmt::Await(triggers) => {
                let list = self.lists.share(triggers, &mut self.shared);
                self.code.ops.push(Op::Await(list));
            }
            Stmt::Call(call) => self.code.ops.push(Op::Call(call.clone())),
            Stmt::Delay(delay) => self.code.ops.push(Op::Delay(delay.clone())),
            Stmt::WaitFork => self.code.ops.push(Op::WaitFork),
            _ => self.code.ops.push(Op::Run(stmt.clone())),
        }
    }

    fn conditional(&mut self, arms: &[(Expr, Vec<Stmt>)], otherwise: &[Stmt]) {
        let mut exits = Vec::new();
        for (condition, body) in arms {
            let test = self.push(Op::JumpUnless(condition.clone(), 0));
            self.body(body);
            exits.push(self.push(Op::Jump(0)));
            self.land([test]);
        }
        self.body(otherwise);
        self.land(exits);
    }

    fn case(&mut self, subject: &Expr, arms: &[(Vec<Pattern>, Vec<Stmt>)], otherwise: &[Stmt]) {
        let switch = self.push(Op::End);
        self.body(otherwise);
        let mut exits = Vec::new();
        let mut targets = Vec::new();
        for (patterns, body) in arms {
            exits.push(self.push(Op::Jump(0)));
            targets.push((patterns.clone(), self.here()));
            self.body(body);
        }
        self.land(exits);
        self.code.ops[switch] = Op::Switch(subject.clone(), targets);
    }

    fn fork(&mut self, bodies: &[Vec<Stmt>], join: Join, own: &[LocalId]) {
        let fork = self.push(Op::End);
        let skip = self.push(Op::Jump(0));
        let mut branches = Vec::new();
        for body in bodies {
            branches.push(self.here());
            self.body_with_own_lists(body);
            self.push(Op::End);
        }
        self.land([skip]);
        self.code.ops[fork] = Op::Fork { branches, join, own: own.to_vec() };
    }

    fn here(&self) -> u32 {
        self.code.ops.len() as u32
    }

    fn push(&mut self, op: Op) -> usize {
        self.code.ops.push(op);
        self.code.ops.len() - 1
    }

    /// Makes these jumps lead to the next operation.
    fn land(&mut self, jumps: impl IntoIterator<Item = usize>) {
        let here = self.here();
        for jump in jumps {
            if let Op::Jump(target) | Op::JumpUnless(_, target) = &mut self.code.ops[jump] {
                *target = here;
            }
        }
    }
}

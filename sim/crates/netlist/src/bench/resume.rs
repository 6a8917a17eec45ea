//! Rewrites a thread as a state machine: for each site, the statements from there to the next wait.
//!
//! Tasks that wait are inlined, and locals become variables. A wait notes its site and leaves.

use fud3_sim_ir::{
    Argument, Bits, Call, Design, Expr, Label, LocalId, Node, Pattern, Place, PlaceKind, RoutineId, Stmt, Type,
    UnaryOp, Value, VarId,
};
use fud3_sim_passes::bench::{Site, Stop, stops};
use fud3_sim_passes::{Storage, substitute};

use super::Part;
use super::sites::{Path, Strand, has_guard, is_plain_call};
use super::vars::{Frame, Vars};
use crate::graph::deep;

/// The block around all that a thread does at one edge.
const TURN: Label = Label(u32::MAX);
/// How many statements that may wait are followed from one site.
const MAX_FOLLOWED: u32 = 200;
/// How many rounds a loop that may wait is followed for, while it does not.
const ROUNDS: u32 = 2;

pub(super) struct Resumed {
    pub body: Vec<Stmt>,
    pub position: VarId,
    pub sites: Vec<Site>,
}

pub(super) struct Resumer<'d, 'a> {
    design: &'d Design,
    strand: &'a Strand<'d>,
    vars: &'a mut Vars,
    position: Place,
    /// The site that the thread goes on from.
    origin: usize,
    /// The calls around the present statement.
    calls: Path<'d>,
    followed: u32,
}

/// Whether control may reach the end of some statements.
type GoesOn = bool;

impl<'d, 'a> Resumer<'d, 'a> {
    pub fn new(design: &'d Design, strand: &'a Strand<'d>, vars: &'a mut Vars) -> Self {
        let width = usize::BITS - strand.sites.len().leading_zeros();
        let position = vars.add("position", Type::Bits(width));
        Self { design, strand, vars, position, origin: 0, calls: Vec::new(), followed: 0 }
    }

    /// Adds to `guards` what must be looked at before anything runs.
    pub fn run(mut self, guards: &mut Vec<Part>) -> Resumed {
        let strand = self.strand;
        let mut arms = Vec::new();
        let mut sites = Vec::new();
        for (n, path) in strand.sites.iter().enumerate() {
            self.origin = n;
            self.followed = 0;
            sites.push(self.describe(path));
            let (&wait, calls) = path.split_last().expect("a site ends in a wait");
            let Stmt::Await(triggers) = wait else { unreachable!("a site ends in a wait") };
            let mut body = Vec::new();
            let fires = self.vars.fires(triggers, &mut body);
            if has_guard(triggers) {
                self.calls = calls.to_vec();
                self.localize(&mut body);
                self.calls.clear();
                guards.push(Part { process: strand.process, locals: &[], body });
            }
            let mut turn = Vec::new();
            if self.resume(strand.body, path, &mut turn) {
                leave_loop(&mut turn);
            }
            let pattern = Pattern::exact(Bits::from_u64(self.position.width(), n as u64));
            arms.push((vec![pattern], vec![Stmt::if_else(fires, vec![Stmt::Block(TURN, turn)], Vec::new())]));
        }
        let body = vec![Stmt::Case { subject: self.position.to_expr(), arms, otherwise: Vec::new() }];
        let PlaceKind::Var(position) = self.position.kind else { unreachable!("it was added as a variable") };
        Resumed { body, position, sites }
    }

    fn describe(&mut self, path: &Path<'d>) -> Site {
        let mut site = Site::new();
        for &stmt in path {
            let routine = self.routine();
            let number = stops(self.code(routine).1).iter().position(|&stop| std::ptr::eq(stop, stmt));
            let number = number.expect("a path goes by waits and calls") as u32;
            site.push(Stop { routine, number, frame: self.frame().number });
            self.calls.push(stmt);
        }
        self.calls.clear();
        site
    }

    /// The task that the present statement is in.
    fn routine(&self) -> Option<RoutineId> {
        match self.calls.last() {
            Some(Stmt::Call(call)) => Some(call.callee),
            _ => self.strand.routine,
        }
    }

    fn code(&self, routine: Option<RoutineId>) -> (&'d [Type], &'d [Stmt]) {
        let process = &self.design.processes[self.strand.process.index()];
        match routine {
            Some(routine) => {
                (&self.design.routines[routine.index()].locals, &self.design.routines[routine.index()].body)
            }
            None => (&process.locals, &process.body),
        }
    }

    /// The threads of a fork share the frame that it is in.
    fn frame(&mut self) -> Frame {
        let routine = self.routine();
        let (locals, body) = self.code(routine);
        let owner = if routine.is_none() || forks(body) { None } else { Some(self.strand.body.as_ptr().addr()) };
        self.vars.frame((self.strand.process, routine, owner), locals)
    }

    fn localize(&mut self, body: &mut [Stmt]) {
        let frame = self.frame();
        substitute(body, |storage| match storage {
            Storage::Local(local) => frame.vars.get(local.index())?.map(Storage::Var),
            Storage::Var(_) => None,
        });
    }

    /// Adds a statement whose parts are all of the present frame.
    fn emit(&mut self, stmt: Stmt, out: &mut Vec<Stmt>) {
        let mut body = [stmt];
        self.localize(&mut body);
        out.extend(body);
    }

    fn expr(&mut self, expr: &Expr) -> Expr {
        let mut body = [Stmt::Eval(expr.clone())];
        self.localize(&mut body);
        let [Stmt::Eval(expr)] = body else { unreachable!("only its variables have changed") };
        expr
    }

    /// The rest of a body, from just after the wait that a path leads to.
    fn resume(&mut self, body: &'d [Stmt], path: &[&'d Stmt], out: &mut Vec<Stmt>) -> GoesOn {
        let at = body.iter().position(|stmt| contains(stmt, path[0])).expect("the path lies in the body");
        deep(|| self.resume_within(&body[at], path, out)) && self.statements(&body[at + 1..], out)
    }

    fn resume_within(&mut self, stmt: &'d Stmt, path: &[&'d Stmt], out: &mut Vec<Stmt>) -> GoesOn {
        let arms: Vec<&'d Vec<Stmt>> = match stmt {
            Stmt::Await(_) => return true,
            Stmt::Call(call) => {
                let body = &self.design.routines[call.callee.index()].body;
                return self.within_task(stmt, call, out, |this, out| this.resume(body, &path[1..], out));
            }
            Stmt::Block(label, body) => return block(*label, out, |out| self.resume(body, path, out)),
            Stmt::While { condition, body, .. } => {
                return self.resume(body, path, out) && self.rounds(condition, body, ROUNDS, out);
            }
            Stmt::If { arms, otherwise } => arms.iter().map(|(_, arm)| arm).chain([otherwise]).collect(),
            Stmt::Case { arms, otherwise, .. } => arms.iter().map(|(_, arm)| arm).chain([otherwise]).collect(),
            _ => unreachable!("no path leads through it"),
        };
        let arm = arms.into_iter().find(|arm| arm.iter().any(|stmt| contains(stmt, path[0])));
        self.resume(arm.expect("the path lies in the statement"), path, out)
    }

    fn statements(&mut self, body: &'d [Stmt], out: &mut Vec<Stmt>) -> GoesOn {
        body.iter().all(|stmt| deep(|| self.statement(stmt, out)))
    }

    fn statement(&mut self, stmt: &'d Stmt, out: &mut Vec<Stmt>) -> GoesOn {
        if !self.vars.suspends(stmt) {
            self.emit(stmt.clone(), out);
            return !matches!(stmt, Stmt::Exit(_));
        }
        self.followed += 1;
        match stmt {
            _ if self.followed > MAX_FOLLOWED => leave_loop(out),
            Stmt::Await(triggers) => self.wait(stmt, triggers.len(), out),
            Stmt::Wait(condition) => {
                let mut waits = Vec::new();
                leave_loop(&mut waits);
                out.push(Stmt::if_else(Expr::unary(UnaryOp::Not, self.expr(condition)), waits, Vec::new()));
                true
            }
            Stmt::Call(call) => self.call(stmt, call, out),
            Stmt::Block(label, body) => block(*label, out, |out| self.statements(body, out)),
            Stmt::While { condition, body, .. } => self.rounds(condition, body, ROUNDS, out),
            Stmt::If { arms, otherwise } => {
                let mut goes_on = false;
                let arms = arms.iter().map(|(test, arm)| (self.expr(test), self.arm(arm, &mut goes_on))).collect();
                out.push(Stmt::If { arms, otherwise: self.arm(otherwise, &mut goes_on) });
                goes_on
            }
            Stmt::Case { subject, arms, otherwise } => {
                let mut goes_on = false;
                let arms = arms.iter().map(|(patterns, arm)| (patterns.clone(), self.arm(arm, &mut goes_on))).collect();
                out.push(Stmt::Case {
                    subject: self.expr(subject),
                    arms,
                    otherwise: self.arm(otherwise, &mut goes_on),
                });
                goes_on
            }
            _ => leave_loop(out),
        }
    }

    fn arm(&mut self, body: &'d [Stmt], any_goes_on: &mut GoesOn) -> Vec<Stmt> {
        let mut out = Vec::new();
        *any_goes_on |= self.statements(body, &mut out);
        out
    }

    fn rounds(&mut self, condition: &Expr, body: &'d [Stmt], left: u32, out: &mut Vec<Stmt>) -> GoesOn {
        let mut round = Vec::new();
        if left == 0 {
            leave_loop(&mut round);
        } else if self.statements(body, &mut round) {
            self.rounds(condition, body, left - 1, &mut round);
        }
        out.push(Stmt::if_else(self.expr(condition), round, Vec::new()));
        condition.as_bits().is_none_or(Bits::is_zero)
    }

    fn wait(&mut self, stmt: &'d Stmt, triggers: usize, out: &mut Vec<Stmt>) -> GoesOn {
        let here = self.calls.iter().chain([&stmt]).map(|&stmt| std::ptr::from_ref(stmt));
        let is_here = |path: &Path| path.iter().map(|&stmt| std::ptr::from_ref(stmt)).eq(here.clone());
        // The scheduler must see what else a list has before that can change, so the thread may only stay at one.
        let site = self.strand.sites.iter().position(is_here).filter(|&site| triggers == 1 || site == self.origin);
        let Some(site) = site else { return leave_loop(out) };
        out.push(Stmt::Assign(self.position.clone(), Expr::number(self.position.width(), site as u64)));
        out.push(Stmt::Exit(TURN));
        false
    }

    fn call(&mut self, stmt: &'d Stmt, call: &'d Call<RoutineId>, out: &mut Vec<Stmt>) -> GoesOn {
        let is_open = |outer: &&Stmt| matches!(outer, Stmt::Call(outer) if outer.callee == call.callee);
        if !self.may_enter_and_leave(call) || self.calls.iter().any(is_open) {
            return leave_loop(out);
        }
        let routine = &self.design.routines[call.callee.index()];
        for (n, ty) in routine.locals.iter().enumerate() {
            let value = match call.arguments.get(n) {
                Some(Argument::In(value)) => self.expr(value),
                Some(Argument::InOut(place)) => self.expr(&place.to_expr()),
                _ => Expr::constant(ty.clone(), Value::zero(ty)),
            };
            out.push(Stmt::Assign(self.local_of(stmt, n, ty), value));
        }
        self.within_task(stmt, call, out, |this, out| this.statements(&routine.body, out))
    }

    /// Runs some of a task's body, and then returns from it.
    fn within_task(
        &mut self,
        stmt: &'d Stmt,
        call: &'d Call<RoutineId>,
        out: &mut Vec<Stmt>,
        body: impl FnOnce(&mut Self, &mut Vec<Stmt>) -> GoesOn,
    ) -> GoesOn {
        self.calls.push(stmt);
        let returns = body(self, out);
        self.calls.pop();
        if !returns || !self.may_enter_and_leave(call) {
            return returns && leave_loop(out);
        }
        for (n, argument) in call.arguments.iter().enumerate() {
            if let Argument::Out(place) | Argument::InOut(place) = argument {
                let value = self.local_of(stmt, n, &place.ty).to_expr();
                self.emit(Stmt::Assign(place.clone(), value), out);
            }
        }
        true
    }

    /// Whether the scheduler could make the call's frame afterwards, from words alone.
    fn may_enter_and_leave(&self, call: &Call<RoutineId>) -> bool {
        let routine = &self.design.routines[call.callee.index()];
        let is_fixed = |argument: &Argument| match argument {
            Argument::Out(place) | Argument::InOut(place) => {
                matches!(place.kind, PlaceKind::Var(_) | PlaceKind::Local(_))
            }
            _ => true,
        };
        is_plain_call(self.design, call)
            && call.arguments.iter().all(is_fixed)
            && routine.locals.iter().all(Vars::can_hold)
            && !forks(&routine.body)
    }

    /// The variable for a local of the task that a statement calls.
    fn local_of(&mut self, call: &'d Stmt, local: usize, ty: &Type) -> Place {
        self.calls.push(call);
        let var = self.frame().vars[local];
        self.calls.pop();
        var.map_or_else(|| Place::local(LocalId(local as u32), ty.clone()), |var| Place::var(var, ty.clone()))
    }
}

/// Hands the time step to the scheduler, by a statement that no kernel can do.
fn leave_loop(out: &mut Vec<Stmt>) -> GoesOn {
    out.extend([Stmt::WaitFork, Stmt::Exit(TURN)]);
    false
}

fn block(label: Label, out: &mut Vec<Stmt>, fill: impl FnOnce(&mut Vec<Stmt>) -> GoesOn) -> GoesOn {
    let mut body = Vec::new();
    let reaches_end = fill(&mut body);
    let block = Stmt::Block(label, body);
    let is_left = Node::Stmt(&block).any(&mut |node| matches!(node, Node::Stmt(Stmt::Exit(left)) if *left == label));
    out.push(block);
    reaches_end || is_left
}

fn contains(stmt: &Stmt, target: &Stmt) -> bool {
    Node::Stmt(stmt).any(&mut |node| matches!(node, Node::Stmt(stmt) if std::ptr::eq(stmt, target)))
}

fn forks(body: &[Stmt]) -> bool {
    body.iter().any(|stmt| Node::Stmt(stmt).any(&mut |node| matches!(node, Node::Stmt(Stmt::Fork(..)))))
}

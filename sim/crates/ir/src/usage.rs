//! The variables that a process reads, writes and waits on.

use rustc_hash::FxHashSet;

use crate::{
    Argument, Design, Edge, Expr, ExprKind, Node, Place, PlaceKind, Process, RoutineId, Stmt, Trigger, Type, VarId,
};

/// What some code does with static variables, itself or through calls. Each list is sorted, without repeats.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    /// Includes `waits`.
    pub reads: Vec<VarId>,
    /// Written in any way, in whole or in part. Includes `non_blocking` and `forced`.
    pub writes: Vec<VarId>,
    pub non_blocking: Vec<VarId>,
    pub forced: Vec<VarId>,
    /// Read by a trigger, a `wait`, a monitor or the value of a force, so that a change must be made known.
    pub waits: Vec<VarId>,
    pub routines: Vec<RoutineId>,
}

impl Usage {
    pub fn of_process(design: &Design, process: &Process) -> Self {
        let mut collector = Collector::new(design);
        for trigger in process.kind.triggers() {
            collector.visit(Node::Expr(&trigger.value), true);
            trigger.guard.iter().for_each(|guard| collector.visit(Node::Expr(guard), true));
        }
        process.body.iter().for_each(|stmt| collector.visit(Node::Stmt(stmt), false));
        collector.finish()
    }

    pub fn of<'a>(design: &'a Design, nodes: impl IntoIterator<Item = Node<'a>>) -> Self {
        let mut collector = Collector::new(design);
        nodes.into_iter().for_each(|node| collector.visit(node, false));
        collector.finish()
    }
}

impl Design {
    /// For each routine, whether it has such a statement, or calls a task that reaches one.
    pub fn routines_reaching(&self, is_target: impl Fn(&Stmt) -> bool) -> Vec<bool> {
        let mut callers = vec![Vec::new(); self.routines.len()];
        let mut found = Vec::new();
        for (index, routine) in self.routines.iter().enumerate() {
            for (_, target) in &routine.overrides {
                if let Some(callers) = callers.get_mut(target.index()) {
                    callers.push(index);
                }
            }
            crate::walk(&routine.body, &mut |node| match node {
                Node::Stmt(stmt) if is_target(stmt) => found.push(index),
                Node::Stmt(Stmt::Call(call)) if let Some(callers) = callers.get_mut(call.callee.index()) => {
                    callers.push(index)
                }
                _ => {}
            });
        }
        let mut reaches = vec![false; self.routines.len()];
        while let Some(index) = found.pop() {
            reaches[index] = true;
            found.append(&mut callers[index]);
        }
        reaches
    }
}

impl Trigger {
    pub fn change(value: Expr) -> Self {
        Self { edge: Edge::Change, value, guard: None }
    }

    /// What `@*` waits for: a change of each variable that the statements read, other than in their own waits.
    pub fn changes_in(body: &[Stmt]) -> Vec<Self> {
        fn visit(node: Node, seen: &mut FxHashSet<VarId>, triggers: &mut Vec<Trigger>) {
            match node {
                Node::Stmt(Stmt::Await(_) | Stmt::Wait(_) | Stmt::Delay(_)) => {}
                Node::Expr(value @ Expr { kind: ExprKind::Var(var), .. }) if seen.insert(*var) => {
                    triggers.push(Trigger::change(value.clone()));
                }
                Node::Expr(Expr { kind: ExprKind::Member(member), .. }) if seen.insert(member.changes) => {
                    triggers.push(Trigger::change(Expr::var(member.changes, Type::INT)));
                    visit(Node::Expr(&member.object), seen, triggers);
                }
                _ => node.for_each_child(&mut |child| visit(child, seen, triggers)),
            }
        }
        let mut seen = FxHashSet::default();
        let mut triggers = Vec::new();
        body.iter().for_each(|stmt| visit(Node::Stmt(stmt), &mut seen, &mut triggers));
        triggers
    }
}

impl Expr {
    /// Whether it calls nothing, so that its value follows from variables and locals alone.
    pub fn only_reads(&self) -> bool {
        let calls = |kind: &ExprKind| matches!(kind, ExprKind::Call(_) | ExprKind::Builtin(_) | ExprKind::After(..));
        !Node::Expr(self).any(&mut |node| matches!(node, Node::Expr(expr) if calls(&expr.kind)))
    }
}

impl Place {
    /// Visits the static variables that it is part of.
    pub fn for_each_var(&self, f: &mut impl FnMut(VarId)) {
        match &self.kind {
            PlaceKind::Var(var) => f(*var),
            PlaceKind::Local(_) => {}
            PlaceKind::Member(member) => f(member.changes),
            PlaceKind::Choose(arms, otherwise) => {
                arms.iter().for_each(|(_, place)| place.for_each_var(f));
                otherwise.for_each_var(f);
            }
            PlaceKind::Element(base, _)
            | PlaceKind::Field(base, _)
            | PlaceKind::Slice(base, _)
            | PlaceKind::Select(base, _) => base.for_each_var(f),
            PlaceKind::Concat(parts) => parts.iter().for_each(|part| part.for_each_var(f)),
        }
    }
}

struct Collector<'a> {
    design: &'a Design,
    usage: Usage,
    /// Each routine that has been met, and whether a wait called it.
    entered: FxHashSet<(RoutineId, bool)>,
    pending: Vec<(RoutineId, bool)>,
}

impl<'a> Collector<'a> {
    fn new(design: &'a Design) -> Self {
        Self { design, usage: Usage::default(), entered: FxHashSet::default(), pending: Vec::new() }
    }

    fn visit(&mut self, node: Node<'a>, mut waiting: bool) {
        match node {
            Node::Stmt(Stmt::Await(_) | Stmt::Wait(_)) => waiting = true,
            Node::Stmt(Stmt::NonBlocking { place, .. }) => {
                place.for_each_var(&mut |var| self.usage.non_blocking.push(var));
            }
            Node::Stmt(Stmt::Force(place, ..)) => {
                place.for_each_var(&mut |var| self.usage.forced.push(var));
                waiting = true;
            }
            Node::Stmt(Stmt::Call(call) | Stmt::Spawn(call)) => self.call(Some(call.callee), &call.arguments, waiting),
            Node::Stmt(_) => {}
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Var(var) => {
                    self.usage.reads.push(*var);
                    self.usage.waits.extend(waiting.then_some(var));
                }
                ExprKind::Member(member) => {
                    self.usage.reads.push(member.changes);
                    self.usage.waits.extend(waiting.then_some(member.changes));
                }
                ExprKind::Call(call) => self.call(Some(call.callee), &call.arguments, waiting),
                ExprKind::Builtin(call) => {
                    waiting |= call.callee.watches_arguments();
                    self.call(None, &call.arguments, waiting);
                }
                _ => {}
            },
            Node::Place(Place { kind: PlaceKind::Var(var), .. }) => self.usage.writes.push(*var),
            Node::Place(Place { kind: PlaceKind::Member(member), .. }) => self.usage.writes.push(member.changes),
            Node::Place(_) => {}
        }
        node.for_each_child(&mut |child| self.visit(child, waiting));
    }

    fn call(&mut self, routine: Option<RoutineId>, arguments: &[Argument], waiting: bool) {
        for argument in arguments {
            if let Argument::InOut(place) | Argument::Ref(place) = argument {
                place.for_each_var(&mut |var| self.usage.reads.push(var));
            }
            // A task may wait for what it is given by reference.
            if let (Argument::Ref(place), Some(_)) = (argument, routine) {
                place.for_each_var(&mut |var| self.usage.waits.push(var));
            }
        }
        if let Some(routine) = routine
            && self.entered.insert((routine, waiting))
        {
            self.usage.routines.push(routine);
            self.pending.push((routine, waiting));
        }
    }

    fn finish(mut self) -> Usage {
        while let Some((routine, waiting)) = self.pending.pop() {
            let routine = &self.design.routines[routine.index()];
            routine.overrides.iter().for_each(|&(_, target)| self.call(Some(target), &[], waiting));
            for stmt in &routine.body {
                self.visit(Node::Stmt(stmt), waiting);
            }
        }
        let Usage { reads, writes, non_blocking, forced, waits, routines } = &mut self.usage;
        for vars in [reads, writes, non_blocking, forced, waits] {
            vars.sort_unstable();
            vars.dedup();
        }
        routines.sort_unstable();
        routines.dedup();
        self.usage
    }
}

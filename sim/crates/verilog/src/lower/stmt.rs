//! Lowers procedural statements.

pub(super) mod assign;
mod branch;
mod captures;
pub(super) mod loops;
pub(super) mod spawn;
pub(super) mod timing;

use fud3_sim_ir::{self as ir, Label, LocalId, PlaceKind, Stmt};
use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use super::frame::Frame;
use super::instances::At;
use super::{assertion, build, call, expr, storage};
use crate::typed::{self, Block, Expr, ExprKind, Join, Reference, ScopeId, StmtKind, VariableId};

#[derive(Default)]
pub(super) struct Labels {
    count: u32,
    /// Those of the blocks and tasks that something disables.
    scopes: FxHashMap<At, Label>,
}

impl Labels {
    pub fn fresh(&mut self) -> Label {
        self.count += 1;
        Label(self.count - 1)
    }

    fn of(&mut self, scope: At) -> Label {
        let label = self.scopes.get(&scope).copied().unwrap_or_else(|| self.fresh());
        self.scopes.insert(scope, label);
        label
    }
}

pub(super) fn lower(f: &mut Frame, stmt: &typed::Stmt, out: &mut Vec<Stmt>) {
    let span = stmt.span;
    match &stmt.kind {
        StmtKind::Empty | StmtKind::RuledOut(_) => {}
        StmtKind::Invalid(error) => f.lw.report.error(Diagnostic::clone(error)),
        StmtKind::Block(it) => block(f, it, span, out),
        StmtKind::Assign(it) => assign::assignment(f, it, span, out),
        StmtKind::Expr(value @ Expr { kind: ExprKind::Call(it), .. }) => call::statement(f, it, value, out),
        StmtKind::Expr(value) => discard(expr::value(f, value), out),
        StmtKind::If(it) => branch::if_else(f, it, span, out),
        StmtKind::Case(it) => branch::case(f, it, span, out),
        StmtKind::Loop(it) => loops::counted(f, it, span, out),
        StmtKind::DoWhile(body, condition) => loops::do_while(f, body, condition, span, out),
        StmtKind::Repeat(count, body) => loops::repeat(f, count, body, span, out),
        StmtKind::Foreach(it) => loops::foreach(f, it, out),
        StmtKind::Break => out.push(loops::leave_round(f, true)),
        StmtKind::Continue => out.push(loops::leave_round(f, false)),
        StmtKind::Return(value) => {
            if let (Some(result), Some(value)) = (f.jumps.result.clone(), value) {
                out.push(Stmt::Assign(result, expr::assigned_value(f, value)));
            }
            out.push(Stmt::Exit(*f.jumps.exit.get_or_insert_with(|| f.lw.labels.fresh())));
        }
        StmtKind::Timed(control, body) => timing::timed(f, control, body, span, out),
        StmtKind::Wait(condition, body) => {
            f.suspend(span);
            out.push(Stmt::Wait(f.watching(|f| expr::condition(f, condition))));
            lower(f, body, out);
        }
        StmtKind::DisableFork if !f.may_wait => out.push(Stmt::DisableFork),
        StmtKind::WaitFork | StmtKind::DisableFork => {
            f.suspend(span);
            out.push(if matches!(stmt.kind, StmtKind::WaitFork) { Stmt::WaitFork } else { Stmt::DisableFork });
        }
        StmtKind::Trigger(trigger) => timing::trigger(f, trigger, out),
        StmtKind::Disable(scope) => out.push(disable(f, *scope)),
        StmtKind::Hold(hold, sides) => {
            let place = assign::held_place(f, &sides[0]);
            let value = f.watching(|f| expr::assigned_value(f, &sides[1]));
            out.extend(place.map(|place| Stmt::Force(place, value, *hold)));
        }
        StmtKind::Release(hold, target) => out.extend(assign::held_place(f, target).map(|it| Stmt::Release(it, *hold))),
        StmtKind::Count(block) => out.extend(super::coverage::count(f, *block, span)),
        StmtKind::Concurrent(assertion) => super::concurrent::assertion(f, assertion, span, out),
        StmtKind::Assert(assert) => assertion::assertion(f, assert, span, out),
    }
}

/// The lowered form of a statement that may be absent.
pub(super) fn body<'s>(f: &mut Frame, stmt: impl Into<Option<&'s typed::Stmt>>) -> Vec<Stmt> {
    let mut body = Vec::new();
    if let Some(stmt) = stmt.into() {
        lower(f, stmt, &mut body);
    }
    body
}

/// Keeps only the effects of an expression.
pub(super) fn discard(value: ir::Expr, out: &mut Vec<Stmt>) {
    match value.kind {
        ir::ExprKind::After(before, rest) => {
            out.extend(before);
            discard(*rest, out);
        }
        _ if build::is_simple(&value) => {}
        _ => out.push(Stmt::Eval(value)),
    }
}

fn block(f: &mut Frame, block: &Block, span: Span, out: &mut Vec<Stmt>) {
    let Some(scope) = block.scope else { return block_body(f, block, span, out) };
    let outer = std::mem::replace(&mut f.at.scope, scope);
    if f.lw.uses.disabled.contains(&(f.lw.instances[f.at.instance].id, scope)) {
        let mut body = Vec::new();
        f.jumps.blocks.push(scope);
        block_body(f, block, span, &mut body);
        f.jumps.blocks.pop();
        out.push(Stmt::Block(f.lw.labels.of(f.at), body));
    } else {
        block_body(f, block, span, out);
    }
    f.at.scope = outer;
}

fn block_body(f: &mut Frame, block: &Block, span: Span, out: &mut Vec<Stmt>) {
    let first = f.locals.len();
    for &variable in &block.variables {
        start(f, variable, out);
        if f.round_start.is_some() && f.body()[variable].is_automatic() && captures::is_shared(block, variable) {
            super::class::boxes::move_to_box(f, variable, span, out);
        }
    }
    let join = match block.join {
        None => return block.body.iter().for_each(|stmt| lower(f, stmt, out)),
        Some(Join::All) => ir::Join::All,
        Some(Join::Any) => ir::Join::Any,
        Some(Join::None) if !f.may_wait => return spawn::branches(f, block, first, span, out),
        Some(Join::None) => ir::Join::None,
    };
    f.suspend(span);
    let jumps = std::mem::take(&mut f.jumps);
    let branches: Vec<_> = block.body.iter().map(|branch| body(f, branch)).collect();
    f.jumps = jumps;
    let own = if join == ir::Join::All { Vec::new() } else { outliving_locals(f, &branches, first) };
    out.push(Stmt::Fork(branches, join, own));
}

/// Gives a variable its local. An automatic one starts here, and a static one with a first value before the run.
fn start(f: &mut Frame, id: VariableId, out: &mut Vec<Stmt>) {
    let variable = &f.body()[id];
    let local = f.bind(id);
    if variable.is_automatic() {
        let value = match &variable.initial {
            Some(value) => expr::assigned_value(f, value),
            None => expr::default_of(&variable.ty, f.lw.location(variable.span)),
        };
        out.push(Stmt::Assign(local, value));
    } else if variable.initial.is_some() || variable.ty.has_defaults() {
        storage::var(f.lw, f.at.instance, id);
    }
}

/// The locals that branches need copies of, since the parent may come round and use them again: the fork's own, from
/// `first` on, and those of this round of a loop that the branches only read.
fn outliving_locals(f: &Frame, branches: &[Vec<Stmt>], first: usize) -> Vec<LocalId> {
    let mut written = vec![false; f.locals.len()];
    for branch in branches {
        ir::walk(branch, &mut |node| {
            if let ir::Node::Place(ir::Place { kind: PlaceKind::Local(local), .. }) = node {
                written[local.index()] = true;
            }
        });
    }
    let candidates = f.round_start.unwrap_or(first)..written.len();
    candidates.filter(|&local| local >= first || !written[local]).map(|local| LocalId(local as u32)).collect()
}

fn disable(f: &mut Frame, scope: Reference<ScopeId>) -> Stmt {
    let target = f.lw.instances.scope(f.at.instance, scope);
    let label = f.lw.labels.of(target);
    // Only this thread can be inside a block that it has entered without waiting or forking.
    if target.instance == f.at.instance && f.jumps.blocks.contains(&target.scope) && !f.behaviour.suspends {
        return Stmt::Exit(label);
    }
    f.behaviour.effects = true;
    Stmt::Disable(label)
}

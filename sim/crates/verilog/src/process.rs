//! Lowers the items of each scope to processes.

mod continuous;

use std::rc::Rc;

use fud3_sim_ir::{self as ir, Edge, LocalId, ProcessKind, Sensitivity, Stmt, Trigger};
use fud3_sim_verilog_syntax::ast::{self, ItemKind, StmtKind, Timing};
use fud3_source::Span;

use crate::build;
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::frame::{Behaviour, Frame, Mode};
use crate::scope::{Declaration, ScopeId, ScopeKind};

/// What the passes need to know of a process, besides its statements.
pub(crate) struct Lowered {
    pub origin: Origin,
    pub span: Span,
    pub traits: Traits,
}

/// What the passes need to know of the body of a process or a routine.
#[derive(Default)]
pub(crate) struct Traits {
    pub behaviour: Behaviour,
    /// Its locals that stand for static procedural variables, each with the number of that.
    pub statics: Vec<(u32, LocalId)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// A continuous assignment, a gate or a port.
    Continuous,
    /// `always_comb` or `always_latch`.
    AlwaysComb,
    /// `always @*`.
    AlwaysStar,
    /// `always @(a or b)`.
    AlwaysList,
    /// Anything else, whose kind is settled.
    Other,
}

impl<'a> Elaborator<'a> {
    /// Lowers a scope and all below it. Those come first, as they do in Icarus.
    pub fn lower_scope(&mut self, scope: ScopeId) {
        self.children(scope).into_iter().for_each(|child| self.lower_scope(child));
        self.within(scope, |this| {
            if matches!(this[scope].kind, ScopeKind::Instance(_)) {
                this.connect_ports(scope);
            }
            let table = Rc::clone(&this[scope].table);
            for (slot, entry) in table.entries.iter().enumerate() {
                if let Declaration::Variable(syntax) = entry.declaration {
                    let outcome = this.net_assignment(slot, &syntax);
                    this.recover(outcome);
                }
            }
            for item in table.items {
                let outcome = this.lower_item(item);
                this.recover(outcome);
            }
        });
    }

    fn lower_item(&mut self, item: &'a ast::Item) -> Result<()> {
        match &item.kind {
            ItemKind::Assign(assign) => assign
                .assigns
                .iter()
                .try_for_each(|(target, value)| self.continuous_assignment(target, value, &assign.delays)),
            ItemKind::Gates(gates) => gates.gates.iter().try_for_each(|gate| self.gate(gates, gate)),
            ItemKind::Process(kind, body) => self.add_process(item.span, |this| this.procedure(*kind, body, item.span)),
            _ => Ok(()),
        }
    }

    fn add_process(
        &mut self,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Result<(Origin, ProcessKind, Vec<Stmt>)>,
    ) -> Result<()> {
        let ((origin, kind, body), frame) = self.framed(Mode::Run, lower)?;
        if !body.is_empty() {
            let (locals, traits) = self.close_frame(frame);
            let (scope, location) = (self[self.scope].level, self.location(span));
            self.design.processes.push(ir::Process { kind, locals, body, scope, location });
            self.lowered.push(Lowered { origin, span, traits });
        }
        Ok(())
    }

    pub fn close_frame(&self, frame: Frame) -> (Vec<ir::Type>, Traits) {
        let mut statics: Vec<_> =
            frame.bound.into_iter().filter(|&(id, _)| !self.procedurals[id as usize].automatic).collect();
        statics.sort_unstable();
        (frame.locals, Traits { behaviour: frame.behaviour, statics })
    }

    fn procedure(
        &mut self,
        kind: ast::ProcessKind,
        body: &'a ast::Stmt,
        span: Span,
    ) -> Result<(Origin, ProcessKind, Vec<Stmt>)> {
        self.frame.runs_once = matches!(kind, ast::ProcessKind::Initial | ast::ProcessKind::Final);
        let (origin, kind, timeless) = match kind {
            ast::ProcessKind::Initial => (Origin::Other, ProcessKind::Thread, None),
            ast::ProcessKind::Final => (Origin::Other, ProcessKind::Final, Some("a `final` block")),
            ast::ProcessKind::AlwaysComb => {
                (Origin::AlwaysComb, ProcessKind::Always(Sensitivity::Inferred), Some("`always_comb`"))
            }
            ast::ProcessKind::AlwaysLatch => {
                (Origin::AlwaysComb, ProcessKind::Always(Sensitivity::Inferred), Some("`always_latch`"))
            }
            ast::ProcessKind::AlwaysFf if !matches!(body.kind, StmtKind::Timed(Timing::Event(_), _)) => {
                return error(span, "`always_ff` must start with an event control, such as `@(posedge clk)`");
            }
            ast::ProcessKind::Always | ast::ProcessKind::AlwaysFf => return self.always(body, span),
        };
        self.frame.timeless = timeless;
        Ok((origin, kind, self.body(body)?))
    }

    fn always(&mut self, syntax: &'a ast::Stmt, span: Span) -> Result<(Origin, ProcessKind, Vec<Stmt>)> {
        self.frame.round_start = Some(0);
        let (triggers, mut body) = match &syntax.kind {
            StmtKind::Timed(Timing::Event(terms), inner) => (Some(self.triggers(terms)?), self.body(&**inner)?),
            StmtKind::Timed(Timing::Implicit, inner) => (None, self.body(&**inner)?),
            _ => {
                let body = self.body(syntax)?;
                if !self.frame.behaviour.suspends && !self.frame.behaviour.effects {
                    return error(span, "this `always` never waits, so time could never pass");
                }
                return Ok((Origin::Other, ProcessKind::Thread, forever(body, self.location(span))));
            }
        };
        if self.frame.behaviour.suspends {
            body.insert(0, Stmt::Await(triggers.unwrap_or_else(|| Trigger::changes_in(&body))));
            return Ok((Origin::Other, ProcessKind::Thread, forever(body, self.location(span))));
        }
        Ok(match triggers {
            None => (Origin::AlwaysStar, ProcessKind::Always(Sensitivity::Implicit), body),
            Some(triggers) if triggers.iter().all(|it| it.edge == Edge::Change && it.guard.is_none()) => {
                (Origin::AlwaysList, ProcessKind::Always(Sensitivity::List(triggers)), body)
            }
            Some(triggers) => (Origin::Other, ProcessKind::Clocked(triggers), body),
        })
    }
}

pub(crate) fn forever(body: Vec<Stmt>, location: ir::Location) -> Vec<Stmt> {
    vec![Stmt::While { condition: build::boolean(true), body, location }]
}

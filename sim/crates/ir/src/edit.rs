//! Changes that reach every part of a design.

use crate::{Builtin, Design, Expr, ExprKind, Location, NodeMut, Place, PlaceKind, Stmt, VarId};

impl Design {
    /// Visits every node of every initial value, routine, trigger and process, children first.
    pub fn rewrite(&mut self, f: &mut impl FnMut(NodeMut<'_>)) {
        self.vars.iter_mut().flat_map(|var| &mut var.initial).for_each(|initial| NodeMut::Expr(initial).rewrite(f));
        self.routines.iter_mut().flat_map(|routine| &mut routine.body).for_each(|stmt| NodeMut::Stmt(stmt).rewrite(f));
        for process in &mut self.processes {
            for trigger in process.kind.triggers_mut() {
                NodeMut::Expr(&mut trigger.value).rewrite(f);
                trigger.guard.iter_mut().for_each(|guard| NodeMut::Expr(guard).rewrite(f));
            }
            process.body.iter_mut().for_each(|stmt| NodeMut::Stmt(stmt).rewrite(f));
        }
    }

    /// Changes each mention of a variable. The variables themselves stay where they are.
    pub fn rename_vars(&mut self, mut new: impl FnMut(VarId) -> VarId) {
        for signal in self.scopes.iter_mut().flat_map(|scope| &mut scope.signals) {
            signal.var = new(signal.var);
        }
        for property in self.classes.iter_mut().flat_map(|class| &mut class.properties) {
            property.changes = new(property.changes);
        }
        self.rewrite(&mut |node| match node {
            NodeMut::Expr(Expr { kind: ExprKind::Var(var), .. })
            | NodeMut::Place(Place { kind: PlaceKind::Var(var), .. }) => *var = new(*var),
            NodeMut::Expr(Expr { kind: ExprKind::Member(member), .. })
            | NodeMut::Place(Place { kind: PlaceKind::Member(member), .. }) => member.changes = new(member.changes),
            NodeMut::Expr(Expr { kind: ExprKind::Builtin(call), .. }) => {
                if let Builtin::DumpVars { signals, .. } = &mut call.callee {
                    signals.iter_mut().for_each(|(_, var)| *var = new(*var));
                }
            }
            _ => {}
        });
    }

    /// Changes every location, but those in the modules.
    pub fn relocate(&mut self, mut change: impl FnMut(&mut Location)) {
        self.instances.iter_mut().for_each(|instance| change(&mut instance.location));
        self.prototypes.iter_mut().for_each(|prototype| change(&mut prototype.location));
        self.vars.iter_mut().for_each(|var| change(&mut var.location));
        self.routines.iter_mut().for_each(|routine| change(&mut routine.location));
        self.processes.iter_mut().for_each(|process| change(&mut process.location));
        self.rewrite(&mut |node| match node {
            NodeMut::Stmt(Stmt::While { location, .. }) => change(location),
            NodeMut::Stmt(Stmt::Call(call) | Stmt::Spawn(call)) => change(&mut call.location),
            NodeMut::Expr(Expr { kind: ExprKind::Member(member), .. })
            | NodeMut::Place(Place { kind: PlaceKind::Member(member), .. }) => change(&mut member.location),
            NodeMut::Expr(Expr { kind: ExprKind::Call(call), .. }) => change(&mut call.location),
            NodeMut::Expr(Expr { kind: ExprKind::Builtin(call), .. }) => change(&mut call.location),
            _ => {}
        });
    }
}

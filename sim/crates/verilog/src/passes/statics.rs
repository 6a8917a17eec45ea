//! Gives variables of the design to the static procedural variables that locals cannot stand for.

use fud3_sim_ir::{Expr, LocalId, Node, Place, ProcessKind, Stmt, Type, Usage, VarId};
use fud3_sim_passes::{Exposure, Storage, substitute};
use fud3_sim_verilog_syntax::ast::Direction;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::elaborator::Elaborator;
use crate::process::Origin;

impl Elaborator<'_> {
    pub(super) fn settle_statics(&mut self) {
        let traced = self.options.traced || self.names.find("$dumpvars").is_some();
        for index in 0..self.design.processes.len() {
            let statics = std::mem::take(&mut self.lowered[index].traits.statics);
            if statics.is_empty() {
                continue;
            }
            let process = &self.design.processes[index];
            let lasting = if traced || matches!(process.kind, ProcessKind::Thread | ProcessKind::Final) {
                locals(&statics).collect()
            } else {
                Exposure::of(locals(&statics), &process.body)
            };
            let vars = self.promote(&statics, &lasting);
            replace_locals(&mut self.design.processes[index].body, &vars);
        }
        let stateless = self.combinational_routines();
        (0..self.design.routines.len()).for_each(|index| self.settle_routine(index, stateless[index]));
    }

    /// Which routines combinational logic calls. How often that runs is not defined, so nothing can rely on what
    /// they keep from the last call, and to keep it would have one caller wake another.
    fn combinational_routines(&self) -> Vec<bool> {
        let mut called = vec![false; self.design.routines.len()];
        if self.subroutines.notes.iter().any(|notes| !notes.traits.statics.is_empty()) {
            let processes = self.design.processes.iter().zip(&self.lowered);
            let logic = processes.filter(|(_, it)| {
                it.origin != Origin::Other && it.origin != Origin::AlwaysList && !it.traits.behaviour.effects
            });
            let usage = Usage::of(&self.design, logic.flat_map(|(process, _)| &process.body).map(Node::Stmt));
            usage.routines.into_iter().for_each(|routine| called[routine.index()] = true);
        }
        called
    }

    fn settle_routine(&mut self, index: usize, stateless: bool) {
        let statics = std::mem::take(&mut self.subroutines.notes[index].traits.statics);
        if statics.is_empty() {
            return;
        }
        let (notes, routine) = (&self.subroutines.notes[index], &self.design.routines[index]);
        let arguments = |unless: Direction| {
            let passed = (0..).map(LocalId).zip(&notes.directions).filter(move |&(_, &direction)| direction != unless);
            passed.map(|(local, _)| Place::local(local, routine.locals[local.index()].clone())).collect::<Vec<_>>()
        };
        let (inputs, mut outputs) = (arguments(Direction::Output), arguments(Direction::Input));
        let lasting = if notes.traits.behaviour.suspends || notes.is_recursive {
            // As in Icarus, each call has a result of its own.
            locals(&statics).filter(|&local| Some(local) != routine.result.map(Storage::Local)).collect()
        } else if stateless {
            FxHashSet::default()
        } else {
            let mut exposure = Exposure::new(locals(&statics));
            inputs.iter().for_each(|input| exposure.write(input));
            exposure.body(&routine.body);
            outputs.iter().for_each(|output| exposure.expr(&output.to_expr()));
            exposure.exposed
        };
        outputs.extend(routine.result.map(|result| Place::local(result, routine.locals[result.index()].clone())));
        let vars = self.promote(&statics, &lasting);
        let body = &mut self.design.routines[index].body;
        replace_locals(body, &vars);
        let var_of = |local: &Place| Some((*vars.get(&Storage::of(Node::Place(local))?)?, Type::clone(&local.ty)));
        let copies_in =
            inputs.iter().filter_map(|it| var_of(it).map(|(var, ty)| Stmt::Assign(Place::var(var, ty), it.to_expr())));
        body.splice(..0, copies_in);
        body.extend(
            outputs.iter().filter_map(|it| var_of(it).map(|(var, ty)| Stmt::Assign(it.clone(), Expr::var(var, ty)))),
        );
    }

    /// The variable for each local that must last, or that something else has already asked for.
    fn promote(&mut self, statics: &[(u32, LocalId)], lasting: &FxHashSet<Storage>) -> FxHashMap<Storage, VarId> {
        let mut vars = FxHashMap::default();
        for &(id, local) in statics {
            if self.procedurals[id as usize].var.is_some() || lasting.contains(&Storage::Local(local)) {
                vars.insert(Storage::Local(local), self.static_var(id));
            }
        }
        vars
    }
}

fn locals(statics: &[(u32, LocalId)]) -> impl Iterator<Item = Storage> {
    statics.iter().map(|&(_, local)| Storage::Local(local))
}

fn replace_locals(body: &mut [Stmt], vars: &FxHashMap<Storage, VarId>) {
    if !vars.is_empty() {
        substitute(body, |storage| vars.get(&storage).copied().map(Storage::Var));
    }
}

//! Gives variables of the design to the static variables of blocks and subroutines that locals cannot stand for.

use fud3_sim_ir::{Expr, LocalId, Node, Place, ProcessKind, Sensitivity, Stmt, Usage, VarId};
use fud3_sim_passes::{Exposure, Storage, substitute};
use rustc_hash::{FxHashMap, FxHashSet};

use super::instances::InstanceId;
use super::{Lowering, storage};
use crate::typed::{Direction, VariableId};

pub(super) fn settle(lw: &mut Lowering) {
    let is_traced = lw.options.traced || lw.uses.dumps_variables;
    for index in 0..lw.processes.len() {
        let statics = std::mem::take(&mut lw.processes[index].statics);
        if statics.is_empty() {
            continue;
        }
        let process = &lw.design.processes[index];
        let lasting = if is_traced || matches!(process.kind, ProcessKind::Thread | ProcessKind::Final) {
            locals(&statics).collect()
        } else {
            Exposure::of(locals(&statics), &process.body)
        };
        let vars = promote(lw, lw.processes[index].instance, &statics, &lasting);
        replace_locals(&mut lw.design.processes[index].body, &vars);
    }
    if lw.routines.notes.iter().any(|notes| !notes.statics.is_empty()) {
        let stateless = called_by_logic(lw);
        (0..lw.routines.notes.len()).for_each(|number| settle_routine(lw, number, &stateless));
    }
}

/// Which routines combinational logic calls. How often that runs is not defined, so nothing can rely on what they keep
/// from the last call, and to keep it would have one caller wake another.
fn called_by_logic(lw: &Lowering) -> Vec<bool> {
    let logic = lw.design.processes.iter().zip(&lw.processes).filter(|(process, notes)| {
        matches!(process.kind, ProcessKind::Comb | ProcessKind::Always(Sensitivity::Inferred | Sensitivity::Implicit))
            && !notes.behaviour.effects
    });
    let usage = Usage::of(&lw.design, logic.flat_map(|(process, _)| &process.body).map(Node::Stmt));
    let mut called = vec![false; lw.design.routines.len()];
    usage.routines.into_iter().for_each(|routine| called[routine.index()] = true);
    called
}

fn settle_routine(lw: &mut Lowering, number: usize, stateless: &[bool]) {
    let statics = std::mem::take(&mut lw.routines.notes[number].statics);
    if statics.is_empty() {
        return;
    }
    let notes = &lw.routines.notes[number];
    let index = notes.id.index();
    let routine = &lw.design.routines[index];
    let body = lw.instances[notes.instance].body;
    let place = |local: LocalId| Place::local(local, routine.locals[local.index()].clone());
    let arguments = |unless: Direction| -> Vec<Place> {
        let formals = (0..).map(LocalId).zip(&body[notes.subroutine].formals);
        formals.filter(|&(_, &formal)| body[formal].direction != Some(unless)).map(|(local, _)| place(local)).collect()
    };
    let inputs = arguments(Direction::Output);
    let mut outputs = arguments(Direction::Input);
    let lasting = if notes.is_recursive || notes.behaviour.is_some_and(|behaviour| behaviour.suspends) {
        // As in Icarus, each call has a result of its own.
        locals(&statics).filter(|&local| Some(local) != routine.result.map(Storage::Local)).collect()
    } else if stateless[index] {
        FxHashSet::default()
    } else {
        let mut exposure = Exposure::new(locals(&statics));
        inputs.iter().for_each(|input| exposure.write(input));
        exposure.body(&routine.body);
        outputs.iter().for_each(|output| exposure.expr(&output.to_expr()));
        exposure.exposed
    };
    outputs.extend(routine.result.map(place));

    let vars = promote(lw, notes.instance, &statics, &lasting);
    let body = &mut lw.design.routines[index].body;
    replace_locals(body, &vars);
    let var_of = |local: &Place| vars.get(&Storage::of(Node::Place(local))?).copied();
    let copy_in = |local: &Place| Some(Stmt::Assign(Place::var(var_of(local)?, local.ty.clone()), local.to_expr()));
    let copy_out = |local: &Place| Some(Stmt::Assign(local.clone(), Expr::var(var_of(local)?, local.ty.clone())));
    body.splice(..0, inputs.iter().filter_map(copy_in));
    body.extend(outputs.iter().filter_map(copy_out));
}

/// The variable for each local that must last, or that something else has already asked for.
fn promote(
    lw: &mut Lowering,
    instance: InstanceId,
    statics: &[(VariableId, LocalId)],
    lasting: &FxHashSet<Storage>,
) -> FxHashMap<Storage, VarId> {
    let mut vars = FxHashMap::default();
    for &(id, local) in statics {
        if lw.storage.existing(instance, id).is_some() || lasting.contains(&Storage::Local(local)) {
            vars.insert(Storage::Local(local), storage::var(lw, instance, id));
        }
    }
    vars
}

fn locals(statics: &[(VariableId, LocalId)]) -> impl Iterator<Item = Storage> {
    statics.iter().map(|&(_, local)| Storage::Local(local))
}

fn replace_locals(body: &mut [Stmt], vars: &FxHashMap<Storage, VarId>) {
    if !vars.is_empty() {
        substitute(body, |storage| vars.get(&storage).copied().map(Storage::Var));
    }
}

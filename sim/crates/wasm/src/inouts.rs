//! Gives the host a way to drive each `inout` port of a top, and to let go of it again.
//!
//! The design's own drivers are led to a variable of their own. The net carries that, unless the host drives it.

use fud3_sim_ir::{Design, Expr, NodeMut, Place, PlaceKind, Process, ProcessKind, Stmt, Type, Var, VarId};

/// The net carries `value` while `enable` is 1.
pub(crate) struct Driver {
    pub net: VarId,
    pub value: VarId,
    pub enable: VarId,
}

pub(crate) fn add_drivers(design: &mut Design) -> Vec<Driver> {
    let ports = design.scopes.iter().filter(|scope| scope.parent.is_none()).flat_map(|scope| &scope.signals);
    let mut nets: Vec<_> = ports.filter(|port| port.is_inout).map(|port| port.var).collect();
    nets.retain(|net| design.vars[net.index()].ty.width().is_some());
    nets.sort_unstable_by_key(|net| net.index());
    nets.dedup();
    nets.into_iter().map(|net| add_driver(design, net)).collect()
}

fn add_driver(design: &mut Design, net: VarId) -> Driver {
    let Var { ty, initial, scope, location, .. } = design.vars[net.index()].clone();
    let mut add = |name: &str, ty: &Type, initial| {
        design.vars.push(Var { name: name.into(), scope, ty: ty.clone(), initial, location });
        VarId(design.vars.len() as u32 - 1)
    };
    let inside = add("$inside", &ty, initial);
    let value = add("$outside", &ty, Some(Expr::zeros(&ty)));
    let enable = add("$enable", &Type::Bits(1), None);
    design.rewrite(&mut |node| {
        if let NodeMut::Place(Place { kind: PlaceKind::Var(var), .. }) = node
            && *var == net
        {
            *var = inside;
        }
    });
    let carry = |source| vec![Stmt::Assign(Place::var(net, ty.clone()), Expr::var(source, ty.clone()))];
    let choice = Stmt::if_else(Expr::var(enable, Type::Bits(1)), carry(value), carry(inside));
    design.processes.push(Process::new(ProcessKind::Comb, Vec::new(), vec![choice], scope, location));
    Driver { net, value, enable }
}

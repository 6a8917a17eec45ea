//! The nets that keep their strengths. Those that switches join form an island, which one process resolves.

use fud3_sim_ir::{
    self as ir, Argument, Bits, Builtin, Expr, ExprKind, LocalId, NodeMut, Place, STRENGTH_BITS, Stmt, StrengthOp,
    Type, VarId,
};
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxHashMap, FxHashSet};

use super::stretch::{Stretch, size};
use super::{Driver, Pull, Switch, add_process, add_var_beside, wiring_of};
use crate::error::Rule;
use crate::lower::{Lowering, build};
use crate::typed::{NetKind, Strengths};

const MAX_BITS: u64 = (Bits::MAX_WIDTH / STRENGTH_BITS) as u64;

#[derive(Default)]
struct Island {
    nets: Vec<VarId>,
    bits: u64,
    /// Vectors of strengths, and what each drives.
    drivers: Vec<(Stretch, Expr)>,
    switches: Vec<Switch>,
}

/// For each net: the variable with the strengths of its island, and its own first bit there.
type Homes = FxHashMap<VarId, (Place, u64)>;

pub(super) fn resolve(
    lw: &mut Lowering,
    nets: &FxHashSet<VarId>,
    drivers: &FxHashMap<VarId, Vec<Driver>>,
    pulls: &FxHashMap<VarId, Vec<Pull>>,
) {
    let mut homes = Homes::default();
    for mut island in gather(lw, nets) {
        let first = island.nets[0];
        if island.bits > MAX_BITS {
            let message = format!("`{}` has strengths, and more than {MAX_BITS} bits", lw.design.var_path(first));
            return lw.report.error(Rule::Limit.unplaced(message));
        }
        let strengths = add_var_beside(lw, first, Type::Bits(island.bits as u32 * STRENGTH_BITS));
        let mut start = 0;
        for &net in &island.nets {
            homes.insert(net, (strengths.clone(), start));
            start += size(&lw.design.vars[net.index()].ty);
            island.drivers.extend(own_drivers(lw, net, drivers.get(&net), pulls.get(&net)));
        }
        let body = body(lw, &island, &strengths, &homes);
        add_process(lw, first, vec![strengths.ty], body);
    }
    if !homes.is_empty() {
        lw.design.rewrite(&mut |node| read_strengths(node, &homes));
    }
}

fn gather(lw: &mut Lowering, nets: &FxHashSet<VarId>) -> Vec<Island> {
    let mut nets = Vec::from_iter(nets.iter().copied());
    nets.sort_unstable();
    let number = |net: VarId| nets.binary_search(&net).expect("the net has strengths");
    let mut sets = UnionFind::new(nets.len());
    for Switch { ends: [a, b], .. } in &lw.nets.switches {
        sets.union(number(a.0), number(b.0));
    }
    let mut islands: Vec<Island> = nets.iter().map(|_| Island::default()).collect();
    for &net in &nets {
        let island = &mut islands[sets.find(number(net))];
        island.nets.push(net);
        island.bits += size(&lw.design.vars[net.index()].ty);
    }
    for switch in std::mem::take(&mut lw.nets.switches) {
        islands[sets.find(number(switch.ends[0].0))].switches.push(switch);
    }
    for driver in std::mem::take(&mut lw.nets.graded) {
        islands[sets.find(number(driver.0.var))].drivers.push(driver);
    }
    islands.retain(|island| !island.nets.is_empty());
    islands
}

/// The strengths of a net's continuous assignments, of its pulls and of its charge.
fn own_drivers(
    lw: &mut Lowering,
    net: VarId,
    drivers: Option<&Vec<Driver>>,
    pulls: Option<&Vec<Pull>>,
) -> Vec<(Stretch, Expr)> {
    let location = lw.design.vars[net.index()].location;
    let mut all = Vec::new();
    let mut drive = |start: u64, value: Expr, strength: u8| {
        let bits = Stretch { var: net, bits: start..start + u64::from(value.width()) };
        let op = Builtin::Strength(StrengthOp::Drive { zero: strength, one: strength });
        all.push((bits, Expr::builtin(Type::Bits(value.width() * STRENGTH_BITS), op, [value], location)));
    };
    for driver in drivers.into_iter().flatten() {
        let (_, Expr { kind: ExprKind::Var(own), .. }) = driver.detach(lw) else { unreachable!("it is a variable") };
        for (start, piece) in Stretch::whole(own, &lw.design).places(&lw.design) {
            drive(driver.bits.bits.start + start, piece.to_expr(), Strengths::STRONG);
        }
    }
    for Pull { bits, is_high, strength } in pulls.into_iter().flatten() {
        drive(bits.bits.start, build::repeat(build::boolean(*is_high), bits.len()), *strength);
    }
    // A capacitor drives its net with the value that it has.
    if let Some(NetKind::Trireg(charge)) = lw.storage.wiring[net.index()].net {
        for (start, piece) in Stretch::whole(net, &lw.design).places(&lw.design) {
            drive(start, piece.to_expr(), charge);
        }
    }
    all.retain(|(bits, _)| bits.len() > 0);
    all
}

/// Its one local sums up the drivers.
fn body(lw: &Lowering, island: &Island, strengths: &Place, homes: &Homes) -> Vec<Stmt> {
    let location = lw.design.vars[island.nets[0].index()].location;
    let call = |ty: Type, op, arguments: Vec<Expr>| Expr::builtin(ty, Builtin::Strength(op), arguments, location);
    let part = |whole: &Place, net: VarId, start: u64, bits: u32| {
        whole.clone().slice((homes[&net].1 + start) as u32 * STRENGTH_BITS, bits * STRENGTH_BITS)
    };
    let sum = Place::local(LocalId(0), strengths.ty.clone());
    let mut body = Vec::new();
    for (bits, driver) in &island.drivers {
        let part = part(&sum, bits.var, bits.bits.start, bits.len());
        let op = StrengthOp::Combine(wiring_of(lw, bits.var));
        body.push(Stmt::Assign(part.clone(), call(part.ty.clone(), op, vec![part.to_expr(), driver.clone()])));
    }
    let mut resolved = sum.to_expr();
    if !island.switches.is_empty() {
        let mut controls = vec![build::boolean(true)];
        let number = |switch: &Switch| {
            let ends = switch.ends.map(|(net, bit)| (homes[&net].1 + bit) as u32);
            let control = switch.control.as_ref().map(|_| controls.len() as u32);
            controls.extend(switch.control.clone());
            ir::Switch { ends, loss: switch.loss, control }
        };
        let network = StrengthOp::Network(island.switches.iter().map(number).collect());
        controls.reverse();
        resolved = call(sum.ty.clone(), network, vec![resolved, build::concat(controls)]);
    }
    body.push(Stmt::Assign(strengths.clone(), resolved));
    for &net in &island.nets {
        let vectors = Stretch::whole(net, &lw.design).places(&lw.design).into_iter().filter(|(_, it)| it.width() > 0);
        for (start, place) in vectors {
            let own = part(strengths, net, start, place.width()).to_expr();
            body.push(Stmt::Assign(place.clone(), call(place.ty, StrengthOp::Level, vec![own])));
        }
    }
    body
}

/// Puts the strengths of nets in the place of a [`StrengthOp::Of`] that asks for them.
fn read_strengths(node: NodeMut<'_>, homes: &Homes) {
    if let NodeMut::Expr(expr) = node
        && let ExprKind::Builtin(call) = &expr.kind
        && let (Builtin::Strength(StrengthOp::Of), [Argument::In(vector)]) = (&call.callee, &call.arguments[..])
        && let Some(place) = build::place(vector)
    {
        let of_bit = |(at, bit): (u32, Option<(VarId, u64)>)| match bit {
            Some((net, bit)) if let Some((strengths, start)) = homes.get(&net) => {
                build::slice(strengths.to_expr(), (start + bit) as u32 * STRENGTH_BITS, STRENGTH_BITS)
            }
            _ => {
                let bit = build::slice(vector.clone(), at, 1);
                Expr::builtin(Type::Bits(STRENGTH_BITS), call.callee.clone(), [bit], call.location)
            }
        };
        let mut parts: Vec<_> = (0..).zip(Stretch::each_bit(&place)).map(of_bit).collect();
        parts.reverse();
        *expr = build::concat(parts);
    }
}

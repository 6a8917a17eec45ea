//! Lowers gates, switches and pulls (IEEE 1800-2017 28.4 to 28.10).

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Loss, Stmt, StrengthOp, Wiring};

use super::drive::Drive;
use super::frame::Frame;
use super::stmt::assign;
use super::{build, expr, nets};
use crate::typed::{Expr, Gate, GateKind, Type};

/// The statements that drive one of a gate's outputs. A switch that conducts both ways is lowered with its first.
pub(super) fn lower(f: &mut Frame, gate: &Gate, output: &Expr, out: &mut Vec<Stmt>) {
    let drive = Drive { delays: &gate.delays, strengths: gate.strengths, span: output.span };
    let inputs = expr::values(f, &gate.inputs);
    let strengths = match gate.kind {
        GateKind::Enabled { inverts, active } => {
            let data = if inverts { build::not(inputs[0].clone()) } else { build::buffer(inputs[0].clone()) };
            pass(f, drive.graded(f, data), Loss::None, &inputs[1], active, output)
        }
        GateKind::Mos { active, resists } => {
            let data = nets::strengths_of(f, inputs[0].clone(), output.span);
            pass(f, data, loss(resists), &inputs[1], active, output)
        }
        GateKind::Cmos { resists } => {
            let data = nets::strengths_of(f, inputs[0].clone(), output.span);
            let halves = [(1, true), (2, false)]
                .map(|(at, active)| pass(f, data.clone(), loss(resists), &inputs[at], active, output));
            f.builtin(data.ty, Builtin::Strength(StrengthOp::Combine(Wiring::Wire)), halves, output.span)
        }
        GateKind::Tran { active, resists } => {
            let control = active.map(|active| drive.follower(f, enabled(&inputs[0], active), out));
            return join(f, [output, &gate.outputs[1]], loss(resists), control.as_ref());
        }
        GateKind::Pull(is_high) => {
            let strength = if is_high { gate.strengths.one } else { gate.strengths.zero };
            return assign::place(f, output).into_iter().for_each(|net| f.lw.nets.pull(&net, is_high, strength));
        }
        _ => return drive.scatter(f, output, logic(gate.kind, inputs), &Type::BIT, out),
    };
    let target = expr::value(f, output);
    drive.strengths(f, build::slice(target, 0, 1), strengths, out);
}

pub(super) fn join(f: &mut Frame, ends: [&Expr; 2], loss: Loss, control: Option<&ir::Expr>) {
    if let [Some(a), Some(b)] = ends.map(|end| assign::place(f, end)) {
        f.lw.nets.join([&a, &b], loss, control);
    }
}

fn logic(kind: GateKind, inputs: Vec<ir::Expr>) -> ir::Expr {
    let op = match kind {
        GateKind::Or | GateKind::Nor => BinaryOp::Or,
        GateKind::Xor | GateKind::Xnor => BinaryOp::Xor,
        _ => BinaryOp::And,
    };
    let value = build::chain(op, inputs);
    let inverts = matches!(kind, GateKind::Nand | GateKind::Nor | GateKind::Xnor | GateKind::Not);
    if inverts { build::not(value) } else { build::buffer(value) }
}

fn loss(resists: bool) -> Loss {
    if resists { Loss::Resistive } else { Loss::Supply }
}

fn enabled(control: &ir::Expr, active: bool) -> ir::Expr {
    if active { control.clone() } else { build::not(control.clone()) }
}

fn pass(f: &Frame, data: ir::Expr, loss: Loss, control: &ir::Expr, active: bool, output: &Expr) -> ir::Expr {
    f.builtin(data.ty.clone(), Builtin::Strength(StrengthOp::Pass(loss)), [data, enabled(control, active)], output.span)
}

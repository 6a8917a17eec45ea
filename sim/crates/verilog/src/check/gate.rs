//! Checks gates, switches and aliases (IEEE 1800-2017 10.11, 28).

use fud3_sim_verilog_syntax::ast::{self, GateKind};
use fud3_source::Span;

use super::Context;
use super::body::{add_process, delays};
use super::expr::target::{self, Writer};
use super::expr::{self, convert};
use super::hierarchy::{Share, instance};
use crate::error::{Result, Rule};
use crate::typed::{Expr, Gate, ProcessKind, Type};

pub(super) fn check<'a>(cx: Context<'a>, gates: &'a ast::Gates, gate: &'a ast::Gate) -> Result<()> {
    let (_, count) = instance::copies(cx, gate.name.map_or(gate.span, |name| name.span), &gate.dimensions)?;
    let terminals = cx.all(gate.terminals.iter().map(|terminal| expr::operand(cx.continuous(), terminal)))?;
    let delays = delays(cx, &gates.delays)?;
    let output_count = match gates.kind {
        GateKind::Buf | GateKind::Not => terminals.len() - 1,
        GateKind::Pull(_) => terminals.len(),
        GateKind::Tran { .. } => 2,
        _ => 1,
    };
    for position in 0..count {
        let share = Share { position, count };
        let mut outputs = cx.all(terminals.iter().map(|terminal| share.of(cx, terminal.clone(), &Type::BIT)))?;
        let inputs = outputs.split_off(output_count);
        let inputs = cx.all(inputs.into_iter().map(|input| convert::convert(cx, input, &Type::BIT)))?;
        for output in &outputs {
            target::check(cx, output, Writer::Driver)?;
            target::check_source(&Type::BIT, output)?;
            match gates.kind {
                GateKind::Tran { .. } => require_nets(cx, output, "a switch that conducts both ways")?,
                GateKind::Enabled { .. } | GateKind::Mos { .. } | GateKind::Cmos { .. } | GateKind::Pull(_)
                    if !output.ty.is_packed() =>
                {
                    return Rule::Type.fail(output.span, format!("this gate cannot drive a {}", output.ty));
                }
                _ => {}
            }
        }
        let typed = Gate { kind: gates.kind, outputs, inputs, delays: delays.clone(), strengths: gates.strengths };
        add_process(cx, ProcessKind::Gate(typed), gate.span);
    }
    Ok(())
}

pub(super) fn alias<'a>(cx: Context<'a>, syntax: &'a [ast::Expr], span: Span) -> Result<()> {
    let nets = cx.all(syntax.iter().map(|net| expr::operand(cx.continuous(), net)))?;
    for net in &nets {
        target::check(cx, net, Writer::Deposit)?;
        require_nets(cx, net, "`alias`")?;
        if net.ty.width() != nets[0].ty.width() {
            let message = format!("this has {} bits, and is an alias of {}", net.ty.width(), nets[0].ty.width());
            return Rule::Type.fail(net.span, message);
        }
    }
    add_process(cx, ProcessKind::Alias(nets), span);
    Ok(())
}

fn require_nets(cx: Context, target: &Expr, user: &str) -> Result<()> {
    let mut is_net = target.ty.is_packed();
    target.for_each_part(&mut |part| is_net &= part.variable().is_some_and(|it| cx.variable(it).net().is_some()));
    if is_net { Ok(()) } else { Rule::Assignment.fail(target.span, format!("{user} needs the bits of a net here")) }
}

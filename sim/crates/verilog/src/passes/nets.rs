//! Resolves the nets that have several drivers.
//!
//! Each driver gets a variable of its own, and one more process combines them. On a plain wire, drivers that
//! disagree make X, which reads as 0: so it combines them as a `wand` does.

use std::ops::Range;

use fud3_sim_ir::{self as ir, BinaryOp, Bits, Expr, Place, PlaceKind, ProcessKind, Stmt, Type, VarId};
use fud3_sim_verilog_syntax::ast::NetKind;
use fud3_source::Diagnostic;

use crate::elaborator::Elaborator;
use crate::error::{Result, fail, unsupported};
use crate::process::Origin;

struct Driver {
    var: VarId,
    bits: Range<u64>,
    process: usize,
}

/// The bits of a variable's type, counting anything but a vector as one.
fn size(ty: &Type) -> u64 {
    match ty {
        Type::Bits(width) => (*width).into(),
        Type::Array(element, length) => size(element) * u64::from(*length),
        Type::Tuple(fields) => fields.iter().map(size).sum(),
        _ => 1,
    }
}

/// The variable of a place, and its first bit there, if that is fixed.
fn locate(place: &Place) -> Option<(VarId, u64)> {
    let (base, offset) = match &place.kind {
        PlaceKind::Var(var) => return Some((*var, 0)),
        PlaceKind::Slice(base, offset) => (base, u64::from(*offset)),
        PlaceKind::Element(base, index) if let Type::Array(_, length) = base.ty => {
            (base, index.as_bits()?.to_u64().filter(|&at| at < length.into())? * size(&place.ty))
        }
        PlaceKind::Field(base, field) if let Type::Tuple(fields) = &base.ty => {
            (base, fields[..*field as usize].iter().map(size).sum())
        }
        _ => return None,
    };
    locate(base).map(|(var, start)| (var, start + offset))
}

/// Visits the parts of what a continuous process drives.
fn for_each_part(body: &mut [Stmt], visit: &mut impl FnMut(&mut Place)) {
    fn parts(place: &mut Place, visit: &mut impl FnMut(&mut Place)) {
        match &mut place.kind {
            PlaceKind::Concat(all) => all.iter_mut().for_each(|part| parts(part, visit)),
            _ => visit(place),
        }
    }
    for stmt in body {
        if let Stmt::Assign(place, _) | Stmt::Inertial { place, .. } = stmt {
            parts(place, visit);
        }
    }
}

impl Elaborator<'_> {
    pub(super) fn resolve_nets(&mut self) -> Result<()> {
        let mut drivers = Vec::new();
        for (process, lowered) in self.lowered.iter().enumerate() {
            if lowered.origin == Origin::Continuous {
                for_each_part(&mut self.design.processes[process].body, &mut |part| {
                    drivers.extend(locate(part).map(|(var, start)| Driver {
                        var,
                        bits: start..start + size(&part.ty),
                        process,
                    }));
                });
            }
        }
        drivers.sort_unstable_by_key(|driver| (driver.var, driver.bits.start, driver.process));
        drivers.chunk_by(|a, b| a.var == b.var).try_for_each(|drivers| self.resolve_net(drivers))
    }

    /// `drivers` are those of one variable, by their first bit.
    fn resolve_net(&mut self, drivers: &[Driver]) -> Result<()> {
        let (var, wiring) = (drivers[0].var, self.wiring[drivers[0].var.index()]);
        let span = |driver: &Driver| self.lowered[driver.process].span;
        let clash = drivers.array_windows().find(|[a, b]| b.bits.start < a.bits.end).map(|[a, b]| (span(a), span(b)));
        let is_whole = drivers[0].bits == (0..size(&self.design.vars[var.index()].ty));
        let mixed = wiring.assigned.filter(|_| is_whole).map(|assigned| (span(&drivers[0]), assigned));
        let Some((first, second)) = clash.or(mixed) else { return Ok(()) };

        let name = self.design.var_path(var);
        if let Some(floating) = self.floating {
            let mut refusal = unsupported::<()>(second, &format!("the tri-state net `{name}`")).unwrap_err();
            refusal.labels.extend([(first, "another driver".to_owned()), (floating, "Z is assigned here".to_owned())]);
            return Err(refusal);
        }
        if !matches!(wiring.net, Some(NetKind::Wand | NetKind::Wor)) {
            let warning = Diagnostic::warning(second, format!("`{name}` has more than one driver"));
            self.report(warning.label(first, "it is also driven here"));
        }
        if clash.is_some() && !self.combine(drivers, wiring.net == Some(NetKind::Wor)) {
            return fail(
                Diagnostic::error(second, format!("`{name}` is not a vector, so it cannot have two drivers"))
                    .label(first, "the other"),
            );
        }
        Ok(())
    }

    /// Returns whether all that is driven is bits.
    fn combine(&mut self, drivers: &[Driver], by_or: bool) -> bool {
        let net = drivers[0].var;
        let template = ir::Var { initial: None, ..self.design.vars[net.index()].clone() };
        let mut parts = Vec::new();
        for driver in drivers {
            let mut body = std::mem::take(&mut self.design.processes[driver.process].body);
            for_each_part(&mut body, &mut |part| {
                if locate(part).is_some_and(|(var, _)| var == net) {
                    let own =
                        Place::var(self.push_var(ir::Var { ty: part.ty.clone(), ..template.clone() }), part.ty.clone());
                    parts.push((std::mem::replace(part, own.clone()), own.to_expr()));
                }
            });
            self.design.processes[driver.process].body = body;
        }
        if parts.iter().any(|(part, _)| part.width() == 0) {
            return false;
        }
        let (op, neutral): (_, fn(u32) -> Bits) =
            if by_or { (BinaryOp::Or, Bits::zero) } else { (BinaryOp::And, Bits::ones) };
        let body = if parts.iter().all(|(part, _)| *part == parts[0].0) {
            vec![Stmt::Assign(
                parts[0].0.clone(),
                crate::build::chain(op, parts.into_iter().map(|(_, value)| value).collect()),
            )]
        } else {
            let starts = parts.iter().map(|(part, _)| Stmt::Assign(part.clone(), Expr::bits(neutral(part.width()))));
            let steps = parts
                .iter()
                .map(|(part, value)| Stmt::Assign(part.clone(), Expr::binary(op, part.to_expr(), value.clone())));
            starts.chain(steps).collect()
        };
        let (scope, location) = (template.scope, template.location);
        self.design.processes.push(ir::Process { kind: ProcessKind::Comb, locals: Vec::new(), body, scope, location });
        true
    }
}

//! The system functions of time, arithmetic, conversion and bit counting.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, RealBinary, RealUnary, Stmt, UnaryOp};
use fud3_sim_verilog_syntax::ast::{self, ExprKind};
use fud3_source::Span;

use super::SystemCall;
use crate::build;
use crate::call::void;
use crate::elaborator::Elaborator;
use crate::error::Result;
use crate::expr::Operand;
use crate::frame::Mode;
use crate::types::Type;

fn real_function(name: &str) -> Option<Builtin> {
    use RealUnary::*;
    Some(Builtin::RealUnary(match name {
        "$pow" => return Some(Builtin::RealBinary(RealBinary::Pow)),
        "$atan2" => return Some(Builtin::RealBinary(RealBinary::Atan2)),
        "$hypot" => return Some(Builtin::RealBinary(RealBinary::Hypot)),
        "$min" => return Some(Builtin::RealBinary(RealBinary::Min)),
        "$max" => return Some(Builtin::RealBinary(RealBinary::Max)),
        "$abs" => Abs,
        "$floor" => Floor,
        "$ceil" => Ceil,
        "$sqrt" => Sqrt,
        "$exp" => Exp,
        "$ln" => Ln,
        "$log10" => Log10,
        "$sin" => Sin,
        "$cos" => Cos,
        "$tan" => Tan,
        "$asin" => Asin,
        "$acos" => Acos,
        "$atan" => Atan,
        "$sinh" => Sinh,
        "$cosh" => Cosh,
        "$tanh" => Tanh,
        "$asinh" => Asinh,
        "$acosh" => Acosh,
        "$atanh" => Atanh,
        _ => return None,
    }))
}

impl Elaborator<'_> {
    pub(super) fn math_call(&mut self, call: SystemCall) -> Result<Option<Operand>> {
        let span = call.span;
        Ok(Some(match call.name {
            "$signed" | "$unsigned" => self.sign_cast(call.name == "$signed", self.exactly::<1>(call)?[0])?,
            "$time" | "$stime" | "$realtime" | "$simtime" => self.time(call)?,
            "$clog2" => {
                let value = self.integral(self.exactly::<1>(call)?[0])?.finish();
                Operand::int(self.builtin(ir::Type::INT, Builtin::CeilLog2, [value], span))
            }
            "$countones" | "$onehot" | "$onehot0" => {
                let ones = build::unary(UnaryOp::CountOnes, self.bits_of(self.exactly::<1>(call)?[0])?);
                match call.name {
                    "$onehot" => Operand::bit(build::binary(BinaryOp::Equal, ones, build::int(1))),
                    "$onehot0" => Operand::bit(build::binary(BinaryOp::Less, ones, build::int(2))),
                    _ => Operand::int(ones),
                }
            }
            "$countbits" => self.count_bits(call)?,
            "$isunknown" => {
                Operand::bit(build::boolean(self.operand(self.exactly::<1>(call)?[0])?.unknown().is_some()))
            }
            "$cast" => self.checked_cast(self.exactly(call)?, span)?,
            "$deposit" => {
                let ([target, value], mut statements) = (self.exactly(call)?, Vec::new());
                let target = self.target(target)?;
                let value = self.assigned(value, &target.ty)?;
                statements.push(Stmt::Assign(self.place(target, span)?, value));
                void(statements)
            }
            name if let Some(callee) = real_function(name) => {
                let count = if matches!(callee, Builtin::RealBinary(_)) { 2 } else { 1 };
                let args = self.plain_arguments(name, call.args, count..=count, span)?;
                let values = args.into_iter().map(|arg| self.assigned(arg, &Type::Real)).collect::<Result<Vec<_>>>()?;
                self.real(callee, values, span)
            }
            _ => return self.real_conversion(call),
        }))
    }

    fn real_conversion(&mut self, call: SystemCall) -> Result<Option<Operand>> {
        let (long, short, span) = (Type::vector(64, false), Type::vector(32, false), call.span);
        let (from, callee, to) = match call.name {
            "$rtoi" => (Type::Real, Builtin::RealUnary(RealUnary::Truncate), Type::Real),
            "$itor" => (Type::int(), Builtin::RealFromInteger { signed: true }, Type::Real),
            "$realtobits" => (Type::Real, Builtin::RealToBits, long),
            "$bitstoreal" => (long, Builtin::RealFromBits, Type::Real),
            "$shortrealtobits" => (Type::Real, Builtin::RealToBits, short),
            "$bitstoshortreal" => (short, Builtin::RealFromBits, Type::Real),
            _ => return Ok(None),
        };
        let operand = self.operand(self.exactly::<1>(call)?[0])?;
        if call.name == "$itor" && operand.ty.is_packed() {
            return Ok(Some(Operand::new(Type::Real, self.convert(operand, &Type::Real, span)?)));
        }
        let value = self.convert(operand, &from, span)?;
        let result = Operand::new(to.clone(), self.builtin(to.lower(), callee, [value], span));
        Ok(Some(if call.name == "$rtoi" { Operand::int(self.convert(result, &Type::int(), span)?) } else { result }))
    }

    fn time(&mut self, call: SystemCall) -> Result<Operand> {
        let ([], span) = (self.exactly(call)?, call.span);
        if self.frame.mode == Mode::Constant {
            return self.not_constant(span);
        }
        let ticks = self.builtin(ir::Type::Bits(64), Builtin::Time, [], span);
        let unit = if call.name == "$simtime" { 1 } else { self.ticks_in(self.timescale().unit) };
        if call.name == "$realtime" {
            let ticks = self.convert(Operand::unsigned(ticks), &Type::Real, span)?;
            return Ok(self.real(Builtin::RealBinary(RealBinary::Div), [ticks, ir::Expr::real(unit as f64)], span));
        }
        let rounded = build::binary(BinaryOp::Add, ticks, ir::Expr::number(64, unit / 2));
        let time = build::binary(BinaryOp::Div, rounded, ir::Expr::number(64, unit));
        Ok(Operand::unsigned(if call.name == "$stime" { build::slice(time, 0, 32) } else { time }))
    }

    /// The bits of a vector, or of an array or a struct of them.
    fn bits_of(&mut self, expr: &ast::Expr) -> Result<ir::Expr> {
        let (operand, mut before) = (self.operand(expr)?, Vec::new());
        let bits = self.pack(operand, expr.span, &mut before)?;
        Ok(build::after(before, bits))
    }

    fn count_bits(&mut self, call: SystemCall) -> Result<Operand> {
        let args = self.plain_arguments(call.name, call.args, 2..=usize::MAX, call.span)?;
        let (bits, mut before) = (self.bits_of(args[0])?, Vec::new());
        let width = build::int(bits.width().into());
        let ones = self.frame.shared(build::unary(UnaryOp::CountOnes, bits), &mut before);
        let (mut wants_ones, mut wants_zeros) = (build::boolean(false), build::boolean(false));
        for control in &args[1..] {
            let control = self.integral(control)?;
            if control.unknown().is_none() {
                let bit = control.assigned(1);
                wants_ones = build::binary(BinaryOp::Or, wants_ones, bit.clone());
                wants_zeros = build::binary(BinaryOp::Or, wants_zeros, build::not(bit));
            }
        }
        let zeros = build::binary(BinaryOp::Sub, width, ones.clone());
        let [ones, zeros] = [(wants_ones, ones), (wants_zeros, zeros)].map(|arm| build::choose([arm], build::int(0)));
        Ok(Operand::int(build::after(before, build::binary(BinaryOp::Add, ones, zeros))))
    }

    /// `$cast`, which assigns to an enum only one of its members.
    fn checked_cast(&mut self, [target, value]: [&ast::Expr; 2], span: Span) -> Result<Operand> {
        let (mut before, mut write) = (Vec::new(), Vec::new());
        let target = self.variable_target(target)?;
        let source = self.operand(value)?;
        let source = Operand::new(source.ty.clone(), self.frame.temporary(source.finish(), &mut before).to_expr());
        let mut tests = vec![build::boolean(target.ty.enumeration().is_none())];
        for (_, member) in target.ty.enumeration().iter().flat_map(|enumeration| &enumeration.members) {
            let member = Operand::new(target.ty.clone(), ir::Expr::bits(member.clone()));
            tests.push(self.binary(ast::BinaryOp::Eq, source.clone(), member, span)?.finish());
        }
        let fits = self.frame.shared(build::chain(BinaryOp::Or, tests), &mut before);
        let converted = self.convert(source, &target.ty, value.span)?;
        self.assign(target, converted, span, &mut write)?;
        build::branch([(fits.clone(), write)], Vec::new(), &mut before);
        self.frame.side_effects += 1;
        Ok(Operand::int(build::after(before, build::resize(fits, 32, false))))
    }

    /// Whether an expression is exactly `$realtime`.
    pub(super) fn is_real_time(&self, expr: &ast::Expr) -> bool {
        matches!(expr.kind, ExprKind::SystemCall(name, _) if &self.names[name] == "$realtime")
    }
}

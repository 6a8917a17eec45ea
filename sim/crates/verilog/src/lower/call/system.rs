//! Lowers the system tasks and functions that are more than one builtin.

use fud3_sim_ir::{self as ir, BinaryOp, Builtin, Format, Plane, RealBinary, Stmt, StrengthOp, UnaryOp, When};
use fud3_source::Span;

use super::pattern;
use crate::format::{self, Role};
use crate::lower::expr::compare::{self, Operand};
use crate::lower::expr::{self, stream};
use crate::lower::frame::Frame;
use crate::lower::instances::At;
use crate::lower::stmt::assign;
use crate::lower::{assertion, build, class, nets, storage};
use crate::operator::{Comparison, Matching};
use crate::typed::{Clock, Expr, Logic, Print, Reference, ScopeId, Sink, SystemCall};

pub fn call(f: &mut Frame, call: &SystemCall, whole: &Expr) -> ir::Expr {
    let span = whole.span;
    match call {
        SystemCall::Print(it) => print(f, it, span),
        SystemCall::Scan(arguments) => {
            let callee = Builtin::Scan { scope: f.path(), time_unit: f.body().timescale().unit };
            super::builtin(f, callee, arguments, whole)
        }
        SystemCall::Time(clock) => time(f, *clock, whole),
        SystemCall::PrintTimescale(scope) => print_timescale(f, *scope, span),
        SystemCall::Annotate(file, scope) => {
            crate::lower::specify::annotate(f, file, f.lw.instances.scope(f.at.instance, *scope), span)
        }
        SystemCall::CountBits { value, controls } => count_bits(f, value, controls),
        SystemCall::IsUnknown(value) => {
            let mut before = Vec::new();
            let unknown = stream::packed(f, value, &mut before).plane(Plane::Unknown);
            build::after(before, build::unary(UnaryOp::Any, unknown))
        }
        SystemCall::Cast { target, value } => checked_cast(f, target, value, span),
        SystemCall::Deposit { target, value } => {
            let mut statements = Vec::new();
            let lowered = expr::value(f, value);
            for (part, value) in assign::scatter(f, target, lowered, &value.ty, &mut statements) {
                assign::store(f, part, value, span, &mut statements, &mut |_, place, value| Stmt::Assign(place, value));
            }
            expr::void(statements)
        }
        SystemCall::DumpVars { depth, scopes, variables } => {
            let depth = depth.as_ref().map(|depth| expr::value(f, depth));
            let scopes = scopes.iter().map(|&scope| f.lw.level(f.lw.instances.scope(f.at.instance, scope))).collect();
            let signals = variables.iter().flat_map(|variable| signals(f, variable)).collect();
            task(f, Builtin::DumpVars { scopes, signals }, depth, span)
        }
        SystemCall::Sampling(sampling) => crate::lower::sampled::call(f, sampling, span),
        SystemCall::Exit => crate::lower::program::exit(f, span),
        SystemCall::User(name, operands) => crate::lower::vpi::call(f, name, operands, whole),
        SystemCall::AssertControl(control) => assertion::control(f, control, span),
    }
}

/// A call of a builtin that deals with the world outside the design.
fn task(f: &mut Frame, callee: Builtin, values: impl IntoIterator<Item = ir::Expr>, span: Span) -> ir::Expr {
    f.behaviour.effects |= !callee.is_failure();
    ir::Expr::builtin(ir::Type::unit(), callee, values, f.lw.location(span))
}

fn print(f: &mut Frame, print: &Print, span: Span) -> ir::Expr {
    let values = |f: &mut Frame| {
        let value = |role| match role {
            Role::Format(_) | Role::Fixed => None,
            Role::Value(argument) if argument.ty.class().is_some() => {
                let object = expr::value(f, argument);
                Some(class::builtin(f, ir::Type::Bits(64), ir::ObjectOp::Serial, [object], span))
            }
            Role::Value(argument) => Some(expr::value(f, argument)),
            Role::Strengths(argument) => {
                let value = expr::value(f, argument);
                let strengths = nets::strengths_of(f, value, argument.span);
                Some(f.builtin(ir::Type::Text, Builtin::Strength(StrengthOp::Spell), [strengths], argument.span))
            }
            Role::Pattern(argument) => {
                let value = expr::value(f, argument);
                Some(pattern::text(f, value, &argument.ty, argument.span))
            }
        };
        format::roles(print).map(value).collect()
    };
    let is_later = matches!(print.sink, Sink::Output { when: When::Strobe | When::Monitor, .. });
    let values = if is_later { f.watching(values) } else { values(f) };
    let (mut format, values) = format::build(print, values, f.path(), f.body().timescale());
    match &print.sink {
        Sink::Text => f.builtin(ir::Type::Text, Builtin::Format(format.into()), values, span),
        Sink::Report(severity) => task(f, Builtin::Report(*severity, format.into()), values, span),
        Sink::Output { file, when, ends_line } => {
            if *ends_line {
                format.push_text(b"\n");
            }
            let callee = Builtin::Print { format: format.into(), to_file: file.is_some(), when: *when };
            let file = file.as_ref().map(|file| expr::value(f, file));
            task(f, callee, file.into_iter().chain(values), span)
        }
    }
}

fn time(f: &mut Frame, clock: Clock, whole: &Expr) -> ir::Expr {
    let span = whole.span;
    let ticks = f.builtin(ir::Type::Bits(64), Builtin::Time, [], span);
    let unit = f.ticks_in(f.body().timescale().unit);
    match clock {
        Clock::Ticks => ticks,
        Clock::Real => {
            let ticks = f.builtin(ir::Type::Real, Builtin::RealFromInteger { signed: false }, [ticks], span);
            f.builtin(ir::Type::Real, Builtin::RealBinary(RealBinary::Div), [ticks, ir::Expr::real(unit as f64)], span)
        }
        Clock::Units => {
            let rounded = build::binary(BinaryOp::Add, ticks, ir::Expr::number(64, unit / 2));
            build::slice(build::binary(BinaryOp::Div, rounded, ir::Expr::number(64, unit)), 0, whole.ty.width())
        }
    }
}

fn print_timescale(f: &mut Frame, scope: Reference<ScopeId>, span: Span) -> ir::Expr {
    let at = f.lw.instances.scope(f.at.instance, scope);
    let timescale = f.lw.instances[at.instance].body.timescale();
    let [unit, precision] = [timescale.unit, timescale.precision].map(|exponent| {
        let suffix = ["s", "ms", "us", "ns", "ps", "fs"][exponent.div_euclid(3).unsigned_abs().min(5) as usize];
        format!("{}{suffix}", 10u32.pow(exponent.rem_euclid(3) as u32))
    });
    let format =
        Format::message(&format!("Time scale of ({}) is {unit} / {precision}\n", f.lw.path(at)), String::new());
    task(f, Builtin::Print { format: format.into(), to_file: false, when: When::Now }, [], span)
}

/// The variables of the IR behind a name, each with the scope in which that name finds it.
fn signals(f: &mut Frame, name: &Expr) -> Vec<(ir::ScopeId, ir::VarId)> {
    let Some(Reference { route, id }) = name.variable().filter(|it| f.lw.typed.selector(it.route).is_none()) else {
        return Vec::new();
    };
    let instance = f.lw.instances.follow(f.at.instance, route);
    let variable = &f.lw.instances[instance].body[id];
    if variable.is_automatic() {
        return Vec::new();
    }
    let mut signals = Vec::new();
    let level = f.lw.level(At { instance, scope: variable.scope });
    if let Some(place) = build::place(&storage::read(f.lw, instance, id)) {
        let is_view = f.lw.storage.existing(instance, id).is_none();
        place.for_each_var(&mut |var| {
            signals.push((if is_view { f.lw.design.vars[var.index()].scope } else { level }, var))
        });
    }
    signals
}

fn count_bits(f: &mut Frame, value: &Expr, controls: &[Expr]) -> ir::Expr {
    let mut before = Vec::new();
    let mut bits = stream::packed(f, value, &mut before);
    let controls = expr::values(f, controls);
    if controls.len() > 1 || controls[0].as_bits().is_none_or(ir::Bits::is_zero) {
        bits = f.shared(bits, &mut before);
    }
    let [ones, unknown, z] = [Plane::Ones, Plane::Unknown, Plane::Floating].map(|plane| bits.clone().plane(plane));
    let zeros = build::not(bits).two_state();
    let x = build::binary(BinaryOp::Xor, unknown, z.clone());
    let mut counted = ir::Expr::number(ones.width(), 0);
    for (state, mask) in [("1", ones), ("0", zeros), ("x", x), ("z", z)] {
        let state = build::vector(Logic::parse(1, state, 2).expect("it is a bit"));
        let is_wanted =
            compare::any_of(controls.iter().map(|it| build::identical(it.clone(), state.clone())).collect());
        let none = ir::Expr::number(mask.width(), 0);
        counted = build::binary(BinaryOp::Or, counted, build::choose([(is_wanted, mask)], none));
    }
    build::after(before, build::unary(UnaryOp::CountOnes, counted))
}

/// `$cast`, which assigns to an enum only one of its members.
fn checked_cast(f: &mut Frame, target: &Expr, value: &Expr, span: Span) -> ir::Expr {
    let mut before = Vec::new();
    let source = expr::value(f, value);
    let source = f.temporary(source, &mut before).to_expr();
    let subject = Operand::Lowered(source.clone(), &value.ty);
    let fits = target.ty.enumeration().map_or(build::boolean(true), |enumeration| {
        let is_member = |(_, member): &(String, Logic)| {
            let member = Operand::Lowered(build::vector(member.clone()), &target.ty);
            compare::compare(f, Comparison::Equal(Matching::Exact), &subject, &member, span)
        };
        compare::any_of(enumeration.members.iter().map(is_member).collect())
    });
    let fits = match target.ty.class() {
        Some(wanted) => class::object::fits(f, source.clone(), wanted.id, span),
        None => fits,
    };
    let fits = f.shared(fits, &mut before);
    let mut write = Vec::new();
    assign::assign_from(f, target, source, &value.ty, &mut write);
    build::branch([(fits.clone(), write)], Vec::new(), &mut before);
    build::after(before, build::resize(fits, 32, false))
}

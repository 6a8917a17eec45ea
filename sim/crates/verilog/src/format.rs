//! Matches the arguments of a printing task with its formats (IEEE 1800-2017 21.2.1).

use std::collections::VecDeque;

use fud3_sim_ir::{self as ir, Format, Piece, Printed};
use fud3_source::Span;

use crate::typed::{Clock, Expr, ExprKind, Print, SystemCall, Timescale, Type};

/// What an argument is to the call.
#[derive(Clone, Copy)]
pub(crate) enum Role<'e> {
    /// A string literal that is a format.
    Format(&'e Expr),
    /// Any other literal, or nothing between two commas.
    Fixed,
    Value(&'e Expr),
    /// A value that is passed as the text of an assignment pattern: `%p` of one whose names, order or keys the design
    /// does not keep.
    Pattern(&'e Expr),
    /// A vector under `%v`, which is passed as the text of its strengths.
    Strengths(&'e Expr),
}

pub(crate) fn roles(print: &Print) -> impl Iterator<Item = Role<'_>> {
    let mut pending = VecDeque::new();
    // After a string variable that is a format, the rest are matched up only in the run.
    let mut is_late = false;
    print.arguments.iter().map(move |argument| {
        let conversion = pending.pop_front();
        let Some(argument) = argument else { return Role::Fixed };
        match argument.as_literal_text() {
            Some(format) if conversion.is_none() && !is_late => {
                pending.extend(conversions(&format));
                Role::Format(argument)
            }
            Some(_) => Role::Fixed,
            None if conversion == Some('v') && argument.ty.is_packed() => Role::Strengths(argument),
            // Most simulators print an enum's name here, though the standard has that only for `%p`.
            None if conversion == Some('s') && argument.ty.enumeration().is_some() => Role::Pattern(argument),
            None if conversion == Some('p') && (needs_type(&argument.ty) || argument.ty.is_text()) => {
                Role::Pattern(argument)
            }
            None => {
                is_late |= conversion.is_none() && argument.ty.is_text();
                Role::Value(argument)
            }
        }
    })
}

/// The literals that are formats, and their places.
pub(crate) fn formats(print: &Print) -> impl Iterator<Item = (Vec<u8>, Span)> {
    roles(print).filter_map(|role| match role {
        Role::Format(format) => Some((format.as_literal_text()?, format.span)),
        _ => None,
    })
}

fn conversions(format: &[u8]) -> impl Iterator<Item = char> + use<> {
    Format::parse(format, "").into_iter().flatten().filter_map(|piece| match piece {
        Piece::Value(spec) => Some(spec.conversion.to_ascii_lowercase()),
        _ => None,
    })
}

/// The format of a call, and the values to pass with it. `values` has one for each argument whose [`Role`] is to be
/// passed.
pub(crate) fn build(
    print: &Print,
    values: Vec<Option<ir::Expr>>,
    scope: String,
    timescale: Timescale,
) -> (Format, Vec<ir::Expr>) {
    let printed = print.arguments.iter().zip(values).map(|pair| match pair {
        (None, _) => Printed::Empty,
        (Some(literal), None) => Printed::Literal(literal.as_literal_text().unwrap_or_default()),
        (Some(argument), Some(value)) if is_real_time(argument) => {
            Printed::RealTime { value, decimals: timescale.unit.abs_diff(timescale.precision).into() }
        }
        (Some(argument), Some(value)) => Printed::Value { value, signed: prints_signed(&argument.ty) },
    });
    let (mut format, values) =
        Format::new(printed.collect(), print.bare, scope, timescale.unit).expect("the formats have been checked");
    let specs = format.pieces.iter_mut().filter_map(|piece| match piece {
        Piece::Value(spec) => Some(spec),
        _ => None,
    });
    // Any text under `%p` is by now a pattern, and needs no quotes.
    for (spec, value) in specs.zip(&values) {
        if spec.conversion.eq_ignore_ascii_case(&'p') && value.ty == ir::Type::Text {
            spec.conversion = 's';
        }
    }
    (format, values)
}

/// The format of `%p` for a value that needs no type.
pub(crate) fn plain_pattern(ty: &Type) -> Format {
    let spec = ir::Spec { conversion: 'p', signed: prints_signed(ty), ..ir::Spec::default() };
    Format { pieces: vec![Piece::Value(spec)], ..Format::default() }
}

/// Whether the stored form of a value is too little to print it from.
pub(crate) fn needs_type(ty: &Type) -> bool {
    match ty {
        Type::Array(_, range) if range.descends() => true,
        Type::Associative(_, key) if key.is_signed() || needs_type(key) => true,
        _ => {
            ty.class().is_some()
                || ty.enumeration().is_some()
                || ty.record().is_some()
                || ty.element().is_some_and(needs_type)
        }
    }
}

/// Whether a value is signed, or for an array its innermost elements.
fn prints_signed(ty: &Type) -> bool {
    ty.element().map_or(ty.is_signed(), prints_signed)
}

fn is_real_time(expr: &Expr) -> bool {
    matches!(&expr.kind, ExprKind::System(call) if matches!(**call, SystemCall::Time(Clock::Real)))
}

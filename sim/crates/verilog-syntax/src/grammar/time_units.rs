//! `timeunit` and `timeprecision` (IEEE 1800-2017 3.14.2.2).

use fud3_source::Diagnostic;

use super::primary::primary;
use crate::ast::{Expr, ExprKind};
use crate::lexer::time_exponent;
use crate::parser::Parser;
use crate::parser::time_units::{PRECISION, UNIT};
use crate::token::Kind;
use crate::{Result, fail};

pub(super) fn time_units(p: &mut Parser<'_>) -> Result<()> {
    let keyword = p.bump();
    if keyword.kind == Kind::Timeunit {
        declare_time(p, UNIT)?;
    }
    if keyword.kind == Kind::Timeprecision || p.eat(Kind::Slash) {
        declare_time(p, PRECISION)?;
    }
    if let [Some(unit), Some(precision)] = p.unit.time_units.declared
        && precision > unit
    {
        p.report(Diagnostic::error(p.since(keyword.span), "the precision is coarser than the unit"));
    }
    p.expect(Kind::Semicolon)
}

fn declare_time(p: &mut Parser<'_>, which: usize) -> Result<()> {
    let Expr { kind, span } = primary(p)?;
    let exponent = match kind {
        ExprKind::Time(count, unit) if let Some(exponent) = time_exponent(count, unit) => exponent,
        _ => return fail(span, "expected 1, 10 or 100 of a unit of time, such as `10ns`"),
    };
    let keyword = ["timeunit", "timeprecision"][which];
    match p.unit.time_units.declared[which].replace(exponent) {
        Some(earlier) if earlier != exponent => fail(span, format!("this differs from the `{keyword}` before it")),
        None if p.unit.time_units.is_late => fail(span, format!("`{keyword}` must come before any other item")),
        _ => Ok(()),
    }
}

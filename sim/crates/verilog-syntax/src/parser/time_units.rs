//! `timeunit` and `timeprecision` (IEEE 1800-2017 3.14.2.2).

use fud3_source::Diagnostic;

use super::Parser;
use crate::ast::{Expr, ExprKind, Timescale};
use crate::lexer::time_exponent;
use crate::token::Kind;
use crate::{Result, fail};

const UNIT: usize = 0;
const PRECISION: usize = 1;

/// The unit and the precision of a module, or of the compilation unit.
#[derive(Clone, Copy, Default)]
pub(super) struct TimeUnits {
    inherited: [Option<i8>; 2],
    declared: [Option<i8>; 2],
    /// The module has another item already.
    pub is_late: bool,
}

impl TimeUnits {
    pub fn of(timescale: Timescale) -> Self {
        Self { inherited: [Some(timescale.unit), Some(timescale.precision)], ..Self::default() }
    }

    /// What a module inside this scope, or the next file, starts with.
    pub fn inherited(self) -> Self {
        Self { inherited: [UNIT, PRECISION].map(|it| self.declared[it].or(self.inherited[it])), ..Self::default() }
    }

    pub fn timescale(self) -> Option<Timescale> {
        let [unit, precision] = self.inherited().inherited;
        unit.or(precision)?;
        let unit = unit.unwrap_or(0);
        Some(Timescale { unit, precision: precision.unwrap_or(unit).min(unit) })
    }
}

impl Parser<'_> {
    pub(super) fn time_units(&mut self) -> Result<()> {
        let keyword = self.bump();
        if keyword.kind == Kind::Timeunit {
            self.declare_time(UNIT)?;
        }
        if keyword.kind == Kind::Timeprecision || self.eat(Kind::Slash) {
            self.declare_time(PRECISION)?;
        }
        if let [Some(unit), Some(precision)] = self.unit.time_units.declared
            && precision > unit
        {
            self.report(Diagnostic::error(self.since(keyword.span), "the precision is coarser than the unit"));
        }
        self.expect(Kind::Semicolon)
    }

    fn declare_time(&mut self, which: usize) -> Result<()> {
        let Expr { kind, span } = self.primary()?;
        let exponent = match kind {
            ExprKind::Time(count, unit) if let Some(exponent) = time_exponent(count, unit) => exponent,
            _ => return fail(span, "expected 1, 10 or 100 of a unit of time, such as `10ns`"),
        };
        let keyword = ["timeunit", "timeprecision"][which];
        match self.unit.time_units.declared[which].replace(exponent) {
            Some(earlier) if earlier != exponent => fail(span, format!("this differs from the `{keyword}` before it")),
            None if self.unit.time_units.is_late => fail(span, format!("`{keyword}` must come before any other item")),
            _ => Ok(()),
        }
    }
}

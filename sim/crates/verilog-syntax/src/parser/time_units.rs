//! The units of time in force (IEEE 1800-2017 3.14.2.2).

use crate::ast::Timescale;

pub(crate) const UNIT: usize = 0;
pub(crate) const PRECISION: usize = 1;

/// The unit and the precision of a module, or of the compilation unit.
#[derive(Clone, Copy, Default)]
pub(crate) struct TimeUnits {
    inherited: [Option<i8>; 2],
    pub declared: [Option<i8>; 2],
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

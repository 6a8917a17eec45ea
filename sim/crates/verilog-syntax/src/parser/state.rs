//! Where the parser is, and what it keeps from one file to the next.

use rustc_hash::{FxHashMap, FxHashSet};

use super::time_units::TimeUnits;
use crate::Symbol;
use crate::ast::{Module, ModuleKind, Timescale};

/// The assertions that count. The rest are read and dropped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Assertions {
    #[default]
    All,
    None,
}

/// What counts of `specify` blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Specify {
    pub is_on: bool,
    pub drops_checks: bool,
}

impl Specify {
    pub(crate) fn has_checks(self) -> bool {
        self.is_on && !self.drops_checks
    }
}

/// Where the parser is.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    /// `None` outside any module.
    pub container: Option<ModuleKind>,
    pub in_generate: bool,
    pub in_fork: bool,
    pub in_class: bool,
    /// Parentheses and arguments may hold sequences and properties.
    pub in_property: bool,
    /// The module's header has parameters, which makes those of its body local.
    pub params_are_local: bool,
}

#[derive(Default)]
pub(crate) struct UnitState {
    pub defined: FxHashSet<Symbol>,
    /// The modules and packages that the sources name, which a library may have to provide.
    pub needed: Vec<Symbol>,
    /// The modules and the types so far. An instance may leave out its parentheses if only a module has its name.
    pub modules: FxHashSet<Symbol>,
    pub types: FxHashSet<Symbol>,
    /// The checkers so far, whose arguments may be sequences and properties.
    pub checkers: FxHashSet<Symbol>,
    /// While generated text is parsed: the expression that each `$hole_N` in it stands for.
    pub holes: Vec<crate::ast::Expr>,
    /// The names so far in the package being parsed.
    pub mentioned: FxHashSet<Symbol>,
    /// The names in what has been skipped of the module being parsed.
    pub skipped: FxHashSet<Symbol>,
    /// Those declared outside any module, or in the module being parsed.
    pub time_units: TimeUnits,
    /// The `` `timescale`` at the first subroutine outside any module that has one.
    pub subroutine_timescale: Option<Timescale>,
    /// Numbers the instances that were given no name.
    pub unnamed: u32,

    pub assertions: Assertions,
    pub specify: Specify,
    /// The headers that `extern` has declared.
    pub externs: FxHashMap<Symbol, Module>,
}

/// The part of the state in which two readings of one file may differ.
pub(crate) struct Checkpoint {
    needed: Vec<Symbol>,
    time_units: TimeUnits,
    subroutine_timescale: Option<Timescale>,
}

impl UnitState {
    pub fn new(assertions: Assertions, specify: Specify) -> Self {
        Self { assertions, specify, ..Self::default() }
    }

    pub fn timescale(&self) -> Option<Timescale> {
        self.time_units.timescale().or(self.subroutine_timescale)
    }

    /// Sets the state so far aside, at the start of a reading.
    pub fn checkpoint(&mut self) -> Checkpoint {
        let needed = std::mem::take(&mut self.needed);
        Checkpoint { needed, time_units: self.time_units, subroutine_timescale: self.subroutine_timescale }
    }

    /// Goes back to `before`, and returns what the reading made.
    pub fn rewind(&mut self, before: Checkpoint) -> Checkpoint {
        let after = self.checkpoint();
        self.needed = before.needed;
        self.time_units = before.time_units;
        self.subroutine_timescale = before.subroutine_timescale;
        after
    }

    /// Takes on what a reading made.
    pub fn resume(&mut self, mut after: Checkpoint) {
        self.needed.append(&mut after.needed);
        self.time_units = after.time_units.inherited();
        self.subroutine_timescale = after.subroutine_timescale;
    }
}

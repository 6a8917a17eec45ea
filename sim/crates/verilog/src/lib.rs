//! Elaborates SystemVerilog into a design.
//!
//! | Phase | From | To |
//! |---|---|---|
//! | `scope` | Syntax | A table of names for each module, block and subroutine |
//! | `check` | Those, and parameter values | A [typed body](typed) for each module and set of values |
//! | `rules` | The typed bodies | The mistakes in timing and in drivers, which no one statement shows |
//! | `cover` | The typed bodies | The same with counters, if coverage is asked for |
//! | `lower` | The typed bodies | The IR, instance by instance |
//!
//! `check` has `eval` work out its constants. Before all that, [`import`] may find modules of other front ends.
//!
//! Each phase recurses as deep as the source nests, so call them on a large stack.

mod check;
mod cover;
mod error;
mod eval;
mod foreign;
mod format;
mod limits;
mod lower;
mod operator;
mod rules;
mod scope;
pub mod typed;
mod types;
mod value;

use fud3_sim_ir::Design;
use fud3_sim_verilog_syntax::ast::{Expr, SyntaxTree};
use fud3_source::{Diagnostic, Sources};

pub use self::cover::{Covered, instrument};
pub use self::foreign::{Imported, import};
pub use self::lower::lower;

/// What to elaborate.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The top modules. With none, every module that nothing instantiates is one.
    pub tops: Vec<String>,
    /// New values for parameters of the top modules.
    pub parameters: Vec<(String, Expr)>,
    /// Keeps the variables of named blocks for a waveform, though the design would run faster without them.
    /// A design that calls `$dumpvars` keeps them anyway.
    pub traced: bool,
    /// Lets C call exported subroutines from outside any import, as a harness does.
    pub serves_exports: bool,
    /// Takes an unknown system task or function for one that a VPI module defines.
    pub has_vpi: bool,
    /// Those of the functions that give something other than an `integer`.
    pub system_functions: Vec<(String, fud3_sim_ir::foreign::Returns)>,
    pub imported: Imported,
    /// What [`instrument`] and [`lower`] count.
    pub covered: Covered,
    /// Makes a broken promise of `unique` or `priority` a failed assertion.
    pub checks_qualifiers: bool,
    /// Erases X and Z.
    pub two_states: Option<TwoStates>,
}

/// What stands for X in a design of two states.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TwoStates {
    /// In storage that has no first value. It is never `One`.
    pub initial: StandIn,
    /// In constants.
    pub assigned: StandIn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StandIn {
    Zero,
    One,
    /// What each run chooses: zeros, ones or random bits.
    Arbitrary,
}

/// As in Verilator.
impl Default for TwoStates {
    fn default() -> Self {
        Self { initial: StandIn::Arbitrary, assigned: StandIn::Zero }
    }
}

#[derive(Debug)]
pub struct Checked {
    /// With errors, it lacks the parts that have them.
    pub design: typed::Design,
    pub diagnostics: Vec<Diagnostic>,
    /// Whether there is an error that no flag or waiver can switch off. The design cannot be lowered then.
    pub has_errors: bool,
}

#[derive(Debug)]
pub struct Elaborated {
    pub design: Design,
    pub warnings: Vec<Diagnostic>,
}

/// Resolves and checks all that the tops instantiate, and every package.
pub fn check(tree: &SyntaxTree, sources: &Sources, options: &Options) -> Checked {
    let (design, report) = check::design(tree, sources, options);
    rules::check(&design, &report);
    Checked { design, has_errors: report.has_errors(), diagnostics: report.take() }
}

/// Checks a syntax tree and lowers it, or gives the mistakes in it.
pub fn elaborate(tree: &SyntaxTree, sources: &Sources, options: &Options) -> Result<Elaborated, Vec<Diagnostic>> {
    let Checked { design, diagnostics, .. } = check(tree, sources, options);
    if diagnostics.iter().any(Diagnostic::is_error) {
        return Err(diagnostics);
    }
    let mut elaborated = lower(&design, sources, options)?;
    elaborated.warnings.splice(..0, diagnostics);
    Ok(elaborated)
}

//! Elaborates SystemVerilog into a design.
//!
//! [`elaborate`] works in three steps:
//!
//! 1. `hierarchy` makes a scope for each instance and generate block. The names in a scope (`scope`) get their
//!    meaning (`declare`) only when something asks for it, which is how parameters, constant functions and
//!    hierarchical names may depend on one another in any order.
//! 2. `process` lowers each scope's assignments and blocks, through `stmt`, `call` and `expr`.
//! 3. `passes` settles what depends on the whole design: which variables must be static, and
//!    what a net with several drivers carries.
//!
//! Before that, [`import`] may add modules from other front ends.

mod build;
mod call;
mod declare;
mod elaborator;
mod error;
mod expr;
mod foreign;
mod frame;
mod hierarchy;
mod limits;
mod lint;
mod passes;
mod process;
mod scope;
mod stmt;
mod survey;
mod types;

use fud3_sim_ir::Design;
use fud3_sim_verilog_syntax::ast::{Expr, SyntaxTree};
use fud3_source::{Diagnostic, Sources};

pub use foreign::{Imported, import};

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
    pub imported: Imported,
    /// Makes a broken promise of `unique` or `priority` a failed assertion.
    pub checks_qualifiers: bool,
}

#[derive(Debug)]
pub struct Elaborated {
    pub design: Design,
    pub warnings: Vec<Diagnostic>,
}

/// Turns a syntax tree into a design, or gives the mistakes in it.
///
/// It recurses as deep as the source nests, so call it on a large stack.
pub fn elaborate(tree: &SyntaxTree, sources: &Sources, options: &Options) -> Result<Elaborated, Vec<Diagnostic>> {
    let elaborator = elaborator::Elaborator::new(tree, sources, options).map_err(|error| vec![*error])?;
    elaborator.run()
}

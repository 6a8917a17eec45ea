//! Lowers FIRRTL, as Chisel and Calyx write it, into a design.
//!
//! 1. `lexer` and `parser` give the `ast` of a circuit, in the syntax of any version of the specification.
//! 2. `expand` checks types and flows, and turns aggregates, `when`s and memories into a `ground` circuit.
//! 3. `infer` finds the widths and the kinds of reset that the source leaves open, across all modules.
//! 4. `emit` writes out a module and each instance below it.

mod annotations;
mod ast;
mod emit;
mod expand;
mod ground;
mod infer;
mod lexer;
mod limits;
mod message;
mod parser;
mod primitive;
mod types;

use fud3_sim_link::{Definition, Module, Unit};
use fud3_source::{Diagnostic, Sources, Span};

use crate::annotations::Annotations;
use crate::ground::Circuit;
use crate::infer::Inferred;

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

fn fail<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::error(span, message))
}

/// Parses and checks a whole circuit. It is a [`Parse`](fud3_sim_link::Parse).
pub fn parse(file: u32, sources: &Sources) -> Result<Box<dyn Unit>, Vec<Diagnostic>> {
    let syntax = parser::parse(file, &sources.files[file as usize].text).map_err(|error| vec![error])?;
    let mut circuit = expand::expand(&syntax)?;
    let annotations = Annotations::apply(syntax.annotations, &mut circuit).map_err(|error| vec![error])?;
    let inferred = infer::infer(&circuit).map_err(|error| vec![error])?;
    Ok(Box::new(Checked { circuit, inferred, annotations }))
}

struct Checked {
    circuit: Circuit,
    inferred: Inferred,
    annotations: Annotations,
}

impl Unit for Checked {
    fn definitions(&self) -> Vec<Definition> {
        let defined = self.circuit.modules.iter().filter(|module| module.external.is_none());
        let definition = |module: &ground::Module| Definition {
            name: module.name.clone(),
            span: module.span,
            is_main: module.name == self.circuit.name,
        };
        defined.map(definition).collect()
    }

    fn lower(&self, name: &str, sources: &Sources) -> Result<Module, Vec<Diagnostic>> {
        let top = self.circuit.modules.iter().position(|module| module.name == name);
        let top = top.ok_or_else(|| vec![Diagnostic::unplaced(format!("the circuit has no module `{name}`"))])?;
        emit::emit(&self.circuit, &self.inferred, top, sources).map_err(|error| vec![error])
    }

    fn enclosed(&self) -> Vec<(String, String)> {
        self.annotations.black_boxes.clone()
    }
}

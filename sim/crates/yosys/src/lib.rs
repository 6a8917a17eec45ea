//! Lowers a netlist from Yosys's `write_json` into a design, whether its cells are words or gates.
//!
//! A netlist numbers single bits. `lower` gives each bit a home in the variable of what drives it, and turns each
//! cell into a process that reads slices of those variables.

mod cell;
mod constant;
mod lower;
mod netlist;

use fud3_sim_link::structural::json::Json;
use fud3_sim_link::{Definition, Module, Unit};
use fud3_source::{Diagnostic, Sources, Span};
use rustc_hash::FxHashSet;

use crate::netlist::Netlist;

type Result<T, E = Diagnostic> = std::result::Result<T, E>;

fn fail<T>(span: Span, message: impl Into<String>) -> Result<T> {
    Err(Diagnostic::error(span, message))
}

/// Reads a netlist. Its cells are checked when a module is lowered. It is a [`Parse`](fud3_sim_link::Parse).
pub fn parse(file: u32, sources: &Sources) -> Result<Box<dyn Unit>, Vec<Diagnostic>> {
    let text = &*sources.files[file as usize].text;
    let netlist = Netlist::read(Json { text, span: Span { file, start: 0, end: text.len() as u32 } });
    Ok(Box::new(netlist.map_err(|error| vec![error])?))
}

impl Unit for Netlist {
    /// Unless Yosys has marked a top, each module that no other instantiates is one.
    fn definitions(&self) -> Vec<Definition> {
        let defined = || self.modules.iter().filter(|module| !module.is_black_box());
        let has_top = defined().any(|module| module.is_top());
        let used: FxHashSet<&str> = defined()
            .flat_map(|module| module.cells.iter().map(|cell| &*cell.ty).filter(|&ty| ty != module.name))
            .collect();
        let is_main = |name: &str, is_top| if has_top { is_top } else { !used.contains(name) };
        defined()
            .map(|module| Definition {
                name: module.name.clone(),
                span: module.span,
                is_main: is_main(&module.name, module.is_top()),
            })
            .collect()
    }

    fn lower(&self, name: &str, sources: &Sources) -> Result<Module, Vec<Diagnostic>> {
        let missing = || Diagnostic::unplaced(format!("the netlist has no module `{name}`"));
        self.number(name)
            .ok_or_else(missing)
            .and_then(|top| lower::lower(self, top, sources))
            .map_err(|error| vec![error])
    }
}

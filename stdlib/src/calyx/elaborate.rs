//! Turns a parsed program into the IR, and refuses what the IR cannot hold.
//!
//! Only the Calyx crates can make a `ref` cell, so they are given the declarations: ports, cells and
//! empty groups. Assignments and control are then built here.

mod attributes;
mod control;
mod declarations;
mod fsm;
mod wires;

use calyx_frontend::Workspace;
use calyx_ir::{self as ir, Builder, Id, NumAttr};
use calyx_utils::{CalyxResult, Error};
use fud3_calyx_syntax::tree::{self, Timing, Wire, Word};
use rustc_hash::FxHashMap;

use super::messages::error_at;
use super::sources::Program;
pub(super) use attributes::{FAST, named};
pub(super) use declarations::primitive;
pub(super) use wires::constant;

/// With `externals_are_refs`, each `@external` cell becomes a `ref`.
pub(super) fn program(program: Program, externals_are_refs: bool) -> CalyxResult<ir::Context> {
    let components = declarations::components(&program, externals_are_refs)?;
    let workspace = Workspace { components, lib: program.library, metadata: program.metadata, ..Workspace::default() };
    let mut context = ir::from_ast::ast_to_ir(workspace)?;
    let latencies = context.components.iter().map(|component| (component.name, component.latency.map(u64::from)));
    let primitives = context.lib.signatures().map(|primitive| (primitive.name, primitive.latency.map(u64::from)));
    let latencies = latencies.chain(primitives).filter_map(|(name, latency)| Some((name, latency?))).collect();
    for (component, written) in context.components.iter_mut().zip(&program.components) {
        let builder = Builder::new(component, &context.lib);
        Body { builder, latencies: &latencies, fsms: FxHashMap::default() }.build(written)?;
    }
    Ok(context)
}

/// The component whose assignments and control are being built.
struct Body<'a> {
    builder: Builder<'a>,
    /// The latency of each `static` component and primitive.
    latencies: &'a FxHashMap<Id, u64>,
    fsms: FxHashMap<Id, fsm::Handshake>,
}

impl Body<'_> {
    fn build(mut self, written: &tree::Component) -> CalyxResult<()> {
        for wire in &written.wires {
            if let Wire::Fsm(fsm) = wire {
                self.fsms.insert(fsm.name.id, fsm::Handshake::new(fsm, &mut self.builder)?);
            }
        }
        for wire in &written.wires {
            match wire {
                Wire::Continuous(assignment) => {
                    let assignment = self.assignment(assignment)?;
                    self.builder.component.continuous_assignments.push(assignment);
                }
                Wire::Group(group) => self.group(group)?,
                Wire::Fsm(fsm) => self.fsm(fsm)?,
            }
        }
        let control = self.control(written)?;
        self.builder.component.control = ir::rrc(control);
        Ok(())
    }

    fn group(&mut self, written: &tree::Group) -> CalyxResult<()> {
        let name = written.name.id;
        let lost = || undefined("group", written.name, []);
        match written.timing {
            Timing::Dynamic => {
                let group = self.builder.component.find_group(name).ok_or_else(lost)?;
                group.borrow_mut().assignments = self.assignments(&written.assignments)?;
            }
            Timing::Comb => {
                let group = self.builder.component.find_comb_group(name).ok_or_else(lost)?;
                group.borrow_mut().assignments = self.assignments(&written.assignments)?;
            }
            Timing::Static(_) => {
                let group = self.builder.component.find_static_group(name).ok_or_else(lost)?;
                group.borrow_mut().assignments = self.assignments(&written.assignments)?;
            }
        }
        Ok(())
    }

    fn cell(&self, name: Word) -> CalyxResult<ir::RRC<ir::Cell>> {
        let cells = &self.builder.component.cells;
        cells.find(name.id).ok_or_else(|| undefined("cell", name, cells.iter().map(|cell| cell.borrow().name())))
    }

    /// The latency that a cell's type declares with `static`.
    fn declared_latency(&self, cell: &ir::Cell) -> Option<u64> {
        self.latencies.get(&cell.type_name()?).copied()
    }

    /// The cycles that a `static invoke` of the cell takes.
    fn latency_of(&self, cell: &ir::Cell) -> Option<u64> {
        let interval = || cell.find_all_with_attr(NumAttr::Go).next()?.borrow().get_attribute(NumAttr::Interval);
        self.declared_latency(cell).or_else(interval).filter(|&latency| latency > 0)
    }
}

fn undefined(kind: &str, name: Word, known: impl IntoIterator<Item = Id>) -> Error {
    error_at(name.at, format!("there is no {kind} `{}`{}", name.id, suggestion(name.id, known)))
}

fn suggestion(name: Id, known: impl IntoIterator<Item = Id>) -> String {
    let nearest = fud3_source::nearest(name.as_ref(), known.into_iter().map(|id| id.id.as_str()));
    nearest.map(|nearest| format!("; did you mean `{nearest}`?")).unwrap_or_default()
}

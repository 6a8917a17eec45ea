//! Writes out a module and each instance below it.

mod arithmetic;
mod effect;
mod flop;
mod gate;
mod homes;
mod instance;
mod logic;
mod memory;
mod memory_cells;
mod names;
mod storage;

use std::collections::{BTreeMap, VecDeque};

use fud3_sim_ir::ScopeId;
use fud3_sim_link::structural::{Net, Outline, Wiring, check_hierarchy};
use fud3_sim_link::{self as link, External, Parameter};
use fud3_source::Sources;

use self::homes::Homes;
use self::names::Scopes;
use crate::Result;
use crate::constant::Constant;
use crate::netlist::{Direction, Module, Named, Netlist};

type Cell = Named<crate::netlist::Cell>;

/// An instance whose ports have variables. One without bits has none.
struct Pending {
    module: usize,
    scope: ScopeId,
    ports: Vec<Option<Net>>,
}

struct Lowering<'a> {
    netlist: &'a Netlist,
    wiring: Wiring<'a>,
    pending: VecDeque<Pending>,
    externals: Vec<External>,

    /// Those of the instance at hand.
    homes: Homes,
    scopes: Scopes<'a>,
}

/// The cells of a module, by how they are lowered.
#[derive(Default)]
struct Cells<'a> {
    instances: Vec<&'a Cell>,
    logic: Vec<&'a Cell>,
    flops: Vec<flop::Flop>,
    memories: Vec<&'a Cell>,
    effects: Vec<&'a Cell>,
}

pub(crate) fn lower(netlist: &Netlist, top: usize, sources: &Sources) -> Result<link::Module> {
    let outlines = netlist.modules.iter().map(|module| Outline {
        name: &module.name,
        span: module.span,
        size: module.cells.len() + module.wires.len() + module.ports.len(),
        instances: module.cells.iter().filter_map(|cell| Some((netlist.defined(&cell.ty)?, cell.span))).collect(),
    });
    check_hierarchy(&outlines.collect::<Vec<_>>(), top)?;
    let module = &netlist.modules[top];
    let (pending, externals, homes, scopes) = Default::default();
    let wiring = Wiring::new(&module.name, module.span, sources);
    let mut lowering = Lowering { netlist, wiring, pending, externals, homes, scopes };
    lowering.instantiate(top, ScopeId(0))?;
    while let Some(instance) = lowering.pending.pop_front() {
        lowering.module(instance)?;
    }
    Ok(link::Module {
        design: lowering.wiring.design,
        externals: lowering.externals,
        parameters: parameters(&module.parameters),
        ..link::Module::default()
    })
}

fn parameters(values: &BTreeMap<String, Constant>) -> Vec<Parameter> {
    values.iter().map(|(name, value)| Parameter { name: name.clone(), value: value.to_literal() }).collect()
}

impl<'a> Lowering<'a> {
    /// Every bit gets its home before anything reads one.
    fn module(&mut self, Pending { module, scope, ports }: Pending) -> Result<()> {
        let module = &self.netlist.modules[module];
        (self.wiring.scope, self.homes, self.scopes) = (scope, Homes::new(module), Scopes::new(module));
        let ports = module.ports.iter().zip(ports).filter_map(|(port, net)| Some((port, net?)));
        let (inputs, outputs): (Vec<_>, Vec<_>) = ports.partition(|(port, _)| port.direction == Some(Direction::Input));
        inputs.iter().try_for_each(|(port, net)| self.homes.settle(&port.bits, net, port.span))?;

        let mut cells = self.sort_cells(module)?;
        let mut logic = Vec::new();
        for cell in cells.logic {
            logic.push((cell, self.place_outputs(cell)?));
        }
        let memories = memory_cells::gather(module, &cells.memories)?;
        let read_data = memories.iter().map(|memory| self.place_reads(memory, &mut cells.flops));
        let read_data = read_data.collect::<Result<Vec<_>>>()?;
        self.place_flops(module, &mut cells.flops)?;
        let instance_inputs = self.place_instances(&cells.instances)?;

        logic.into_iter().try_for_each(|(cell, outputs)| self.logic(cell, outputs))?;
        self.flops(&cells.flops);
        memories.iter().zip(read_data).try_for_each(|(memory, data)| self.memory(memory, data))?;
        self.effects(cells.effects)?;
        for (net, bits, span) in
            outputs.into_iter().map(|(port, net)| (net, &*port.bits, port.span)).chain(instance_inputs)
        {
            self.wiring.at(span);
            self.wiring.assign(&net, self.homes.read(bits));
        }
        self.show_wires(module);
        Ok(())
    }

    fn sort_cells(&self, module: &'a Module) -> Result<Cells<'a>> {
        let mut cells = Cells::default();
        for cell in &module.cells {
            match &*cell.ty {
                ty if !ty.starts_with('$') || ty.starts_with("$paramod") || self.netlist.number(ty).is_some() => {
                    cells.instances.push(cell)
                }
                "$scopeinfo" | "$specify2" | "$specify3" | "$specrule" | "$cover" | "$live" | "$fair" => {}
                "$input_port" => {}
                "$print" | "$check" | "$assert" | "$assume" => cells.effects.push(cell),
                "$tribuf" | "$_TBUF_" => {
                    return cell.fail("is not supported: write a netlist with tri-state buses as Verilog");
                }
                "$ff" | "$_FF_" | "$anyinit" | "$anyconst" | "$anyseq" | "$allconst" | "$allseq" | "$initstate" => {
                    return cell.fail("is not supported: it has a meaning only to formal tools");
                }
                "$fsm" => return cell.fail("is not supported: `fsm_map` turns it into logic"),
                ty if ty.starts_with("$mem") => cells.memories.push(cell),
                _ if let Some(flops) = flop::of_cell(cell)? => cells.flops.extend(flops),
                _ => cells.logic.push(cell),
            }
        }
        Ok(cells)
    }
}

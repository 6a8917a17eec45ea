//! What the host of a module needs to know of the design. Addresses are in bytes.

use fud3_sim_ir::{self as ir, Design, Layout, ScopeKind, SignalKind, Type, VarId};
use fud3_sim_passes::clocks::{Likeness, Roles};
use serde::Serialize;

use crate::Error;
use crate::codegen::{Map, WORD};
use crate::inouts::Driver;
use crate::logic::Logic;
use crate::messages::{self, Message};
use crate::prepare::Added;

const VERSION: u32 = 2;

#[derive(Serialize)]
pub(crate) struct Interface {
    version: u32,
    scopes: Vec<Scope>,
    /// One tick is 10 to this power, in seconds.
    precision: i8,
    /// Where the host writes the time in ticks, if the design reads it.
    time: Option<u32>,
    /// What the design printed at time 0.
    printed: String,
    /// By the numbers that `report` is called with.
    messages: Vec<Message>,
    checks: Vec<Check>,
    inouts: Vec<Inout>,
}

#[derive(Serialize)]
struct Scope {
    name: String,
    parent: Option<u32>,
    /// What it is an instance of.
    module: Option<String>,
    signals: Vec<Signal>,
}

/// A vector or an array of them.
#[derive(Serialize)]
struct Signal {
    name: String,
    kind: &'static str,
    address: u32,
    width: u32,
    /// Whether each vector has a known plane after its values.
    four_states: bool,
    signed: bool,
    range: Option<(i32, i32)>,
    /// The first index and the length of each.
    dimensions: Vec<(i32, u32)>,
    /// Of an input of a top that may be a clock: whether to take it for one.
    clock: Option<bool>,
}

/// A report in combinational logic. It holds while the word at `address` is not 0 after a step.
#[derive(Serialize)]
struct Check {
    address: u32,
    message: Message,
}

/// A port of a top, by the address of its net. While the word at `enable` is 1, the net carries the vector at `value`.
#[derive(Serialize)]
struct Inout {
    address: u32,
    value: u32,
    enable: u32,
}

impl Interface {
    pub fn new(
        design: &Design,
        layout: &Layout,
        logic: &Logic,
        added: &Added,
        printed: String,
        map: &mut Map,
    ) -> Result<Self, Error> {
        let address = |var| address(layout, var).expect("an added variable is a vector");
        let mut writer = messages::Writer { design, layout, map };
        let messages = logic.effects.iter().map(|site| writer.effect(site)).collect::<Result<_, _>>()?;
        let mut checks = Vec::new();
        for check in &added.checks {
            checks.push(Check { address: address(check.reached), message: writer.message(&check.call, &[])? });
        }
        let inout =
            |it: &Driver| Inout { address: address(it.net), value: address(it.value), enable: address(it.enable) };
        let inouts = added.drivers.iter().map(inout).collect();
        let scopes = scopes(design, layout);
        let precision = design.precision;
        let time = added.time.map(address);
        Ok(Self { version: VERSION, scopes, precision, time, printed, messages, checks, inouts })
    }
}

pub(crate) fn address(layout: &Layout, var: VarId) -> Option<u32> {
    Some(layout.offset(var)? as u32 * WORD)
}

fn scopes(design: &Design, layout: &Layout) -> Vec<Scope> {
    let clocks = Roles::of(design);
    let likeness = |scope: &ir::Scope, signal: &ir::Signal| {
        let is_bit = design.vars[signal.var.index()].ty.width() == Some(1);
        let is_input = scope.parent.is_none() && signal.kind == SignalKind::Input;
        (is_bit && is_input).then(|| clocks.likeness(&signal.name, signal.var)).flatten()
    };
    let all = design.scopes.iter().flat_map(|scope| scope.signals.iter().filter_map(|signal| likeness(scope, signal)));
    let likeliest = all.max().filter(|&likeness| likeness > Likeness::Gated);
    let scope = |scope: &ir::Scope| Scope {
        name: scope.name.clone(),
        parent: scope.parent.map(|parent| parent.0),
        module: if let ScopeKind::Instance(module) = &scope.kind { Some(module.clone()) } else { None },
        signals: (scope.signals.iter())
            .filter_map(|it| signal(design, layout, it, likeness(scope, it).map(|own| Some(own) == likeliest)))
            .collect(),
    };
    design.scopes.iter().map(scope).collect()
}

fn signal(design: &Design, layout: &Layout, signal: &ir::Signal, clock: Option<bool>) -> Option<Signal> {
    let kind = match signal.kind {
        SignalKind::Input => "input",
        SignalKind::Output => "output",
        SignalKind::Net if signal.is_inout => "inout",
        SignalKind::Net => "wire",
        SignalKind::Variable => "reg",
        SignalKind::Event => return None,
    };
    let mut ty = &design.vars[signal.var.index()].ty;
    let mut dimensions = Vec::new();
    while let Type::Array(element, length) = ty {
        dimensions.push((signal.first_indices.get(dimensions.len()).copied().unwrap_or(0), *length));
        ty = element;
    }
    let address = address(layout, signal.var)?;
    let width = ty.width()?;
    let range = signal.range.filter(|(left, right)| left.abs_diff(*right) + 1 == width);
    Some(Signal {
        name: signal.name.clone(),
        kind,
        address,
        width,
        four_states: ty.is_logic(),
        signed: signal.signed,
        range,
        dimensions,
        clock,
    })
}

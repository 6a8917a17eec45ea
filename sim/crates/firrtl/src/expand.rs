//! Checks each module, and expands it into nets and terms of ground types.
//!
//! That needs no widths, so inference can come afterwards and knows nothing of aggregates or `when`.

mod branch;
mod command;
mod connect;
mod declare;
mod expr;
mod intrinsic;
mod memory;
mod names;
mod terms;
mod variant;

use fud3_sim_link::Parameter;
use fud3_source::{Diagnostic, Span};
use rustc_hash::FxHashMap;

use self::branch::{Condition, Driver, Drivers};
use self::names::{Meaning, Names};
use crate::ast::{self, Body, Stmt, StmtKind};
use crate::ground::{Circuit, Module, Role, TermId, Terms};
use crate::types::{Field, Kind, Shape, Ty, Type};
use crate::{Result, fail, limits};

/// A module as its instances see it.
struct Interface<'a> {
    module: &'a ast::Module<'a>,
    /// A bundle of the ports, in which the inputs are flipped.
    ty: Ty<'a>,
    /// The declaration of each leaf.
    declared: Vec<TermId>,
}

/// A leaf of something that has a name, or of an expression.
#[derive(Clone, Copy)]
struct Slot {
    term: TermId,
    /// The net that a connect to it drives.
    sink: Option<usize>,
    /// For the data of an `mport`, the net that says whether it was connected to.
    mask: Option<usize>,
}

/// What an expression stands for: as many slots in a row as its type has leaves.
#[derive(Clone)]
struct Value<'a> {
    ty: Ty<'a>,
    /// The first slot, when each dynamic index is 0.
    first: usize,
    indices: Vec<DynamicIndex>,
}

#[derive(Clone, Copy)]
struct DynamicIndex {
    index: TermId,
    length: usize,
    /// The slots from one element to the next.
    stride: usize,
}

struct Expander<'a> {
    circuit: &'a ast::Circuit<'a>,
    terms: Terms,
    /// What counts towards [`limits::TERMS`].
    size: usize,
    /// What new terms stem from.
    span: Span,
    /// The type of every ground expression.
    ground: Ty<'a>,
    interfaces: Vec<Interface<'a>>,
    numbers: FxHashMap<&'a str, usize>,

    module: Module,
    names: Names<'a>,
    slots: Vec<Slot>,
    drivers: Drivers,
    /// Those of the enclosing `when`s, outermost first.
    conditions: Vec<Condition>,
}

/// Reports the first mistake of each module.
pub(crate) fn expand<'a>(circuit: &'a ast::Circuit<'a>) -> Result<Circuit, Vec<Diagnostic>> {
    let mut expander = Expander {
        circuit,
        terms: Terms::default(),
        size: 0,
        span: circuit.name.span,
        ground: Type::ground(Kind::UInt, None),
        interfaces: Vec::new(),
        numbers: FxHashMap::default(),
        module: Module::default(),
        names: Names::default(),
        slots: Vec::new(),
        drivers: Drivers::default(),
        conditions: Vec::new(),
    };
    circuit.modules.iter().try_for_each(|module| expander.add_interface(module)).map_err(|error| vec![error])?;
    let name = circuit.name.text.to_owned();
    let mut modules = Vec::new();
    let mut errors = Vec::new();
    if !expander.numbers.contains_key(circuit.name.text) {
        errors.push(Diagnostic::error(circuit.name.span, format!("the circuit has no main module `{name}`")));
    }
    for number in 0..circuit.modules.len() {
        match expander.expand_module(number) {
            Ok(module) => modules.push(module),
            Err(error) => errors.push(error),
        }
        if errors.len() == limits::ERRORS || expander.size > limits::TERMS && !errors.is_empty() {
            break;
        }
    }
    if errors.is_empty() { Ok(Circuit { name, modules, terms: expander.terms }) } else { Err(errors) }
}

impl<'a> Expander<'a> {
    fn add_interface(&mut self, module: &'a ast::Module<'a>) -> Result<()> {
        let name = module.name;
        if let Some(earlier) = self.numbers.insert(name.text, self.interfaces.len()) {
            return Err(names::twice(name, self.interfaces[earlier].module.name.span));
        }
        let field =
            |port: &ast::Port<'a>| Field { name: port.name.text, is_flipped: port.is_input, ty: port.ty.clone() };
        let ty = Type::new(Shape::Bundle(module.ports.iter().map(field).collect()), name.span)?;
        let mut declared = Vec::new();
        for port in &module.ports {
            self.span = port.name.span;
            declared.extend(self.declarations(&port.ty));
        }
        self.interfaces.push(Interface { module, ty, declared });
        self.check_size()
    }

    fn expand_module(&mut self, number: usize) -> Result<Module> {
        let source = self.interfaces[number].module;
        let first_term = self.terms.all.len();
        self.module = Module { name: source.name.text.into(), span: source.name.span, ..Module::default() };
        (self.names, self.slots, self.drivers, self.conditions) = Default::default();
        self.ports(number)?;
        match &source.body {
            Body::Statements(statements) => {
                self.statements(statements)?;
                self.settle_drivers()?;
            }
            Body::External(ast::Reference { name, parameters }) => {
                self.check_external(source)?;
                let parameter =
                    |given: &ast::Parameter<'_>| Parameter { name: given.name.into(), value: given.value.clone() };
                self.module.external = Some((name.text.into(), parameters.iter().map(parameter).collect()));
            }
            // Each instance is expanded in place.
            Body::Intrinsic(callee) => {
                self.module.external = Some((callee.name.text.into(), Vec::new()));
            }
        }
        self.module.terms = first_term..self.terms.all.len();
        Ok(std::mem::take(&mut self.module))
    }

    fn check_external(&self, module: &ast::Module<'_>) -> Result<()> {
        if let Some(probe) = self.module.nets.iter().find(|net| net.role == Role::Probe) {
            return fail(probe.span, "a probe into an external module is not supported");
        }
        match module.ports.iter().find(|port| port.ty.bits.is_none()) {
            Some(port) => fail(port.name.span, "the ports of an external module must state their widths"),
            None => Ok(()),
        }
    }

    fn statements(&mut self, statements: &'a [Stmt<'a>]) -> Result<()> {
        statements.iter().try_for_each(|statement| {
            self.span = statement.span;
            fud3_sim_ir::with_stack(|| self.statement(&statement.kind))?;
            self.check_size()
        })
    }

    fn statement(&mut self, statement: &'a StmtKind<'a>) -> Result<()> {
        match statement {
            StmtKind::Wire(name, ty) => self.wire(*name, ty),
            StmtKind::Node(name, value) => self.value(value).and_then(|value| self.node(*name, &value)),
            StmtKind::Register { name, ty, clock, reset } => self.register(*name, ty, clock, reset.as_deref()),
            StmtKind::Instance { name, module } => self.instance(*name, *module),
            StmtKind::Memory(memory) => self.memory(memory),
            StmtKind::MemoryPort { name, memory, address, clock, may_write } => {
                self.memory_port(*name, *memory, address, clock, *may_write)
            }
            StmtKind::Connect { sink, source, is_partial } => self.connect(sink, source, *is_partial),
            StmtKind::Invalidate(sink) => self.invalidate(sink),
            StmtKind::Define(probe, target) => self.define(probe, target),
            StmtKind::When(condition, then, otherwise) => {
                let condition = self.condition(condition)?;
                self.branch(condition, |this| this.block(then), |this| this.block(otherwise))
            }
            StmtKind::Match(subject, arms) => self.match_arms(subject, arms),
            StmtKind::Block(body) => self.block(body),
            StmtKind::Command(name, arguments) => self.command(*name, arguments),
            StmtKind::Intrinsic(call) => self.intrinsic_call(call).map(drop),
            StmtKind::Skip => Ok(()),
        }
    }

    fn block(&mut self, statements: &'a [Stmt<'a>]) -> Result<()> {
        let outer = self.names.open();
        self.statements(statements)?;
        self.names.close(outer);
        Ok(())
    }

    fn check_size(&self) -> Result<()> {
        if self.size > limits::TERMS {
            return fail(self.span, format!("the circuit expands to more than {} nets and operands", limits::TERMS));
        }
        Ok(())
    }

    /// Gives a name to the slots from `first` on.
    fn bind(&mut self, name: ast::Name<'a>, ty: &Ty<'a>, first: usize) -> Result<()> {
        self.names.declare(name, Meaning::Value(Value { ty: ty.clone(), first, indices: Vec::new() }))
    }

    /// Gives each net its last driver, and checks that each has one under all conditions.
    fn settle_drivers(&mut self) -> Result<()> {
        for number in 0..self.module.nets.len() {
            let net = &self.module.nets[number];
            self.span = net.span;
            self.module.nets[number].driver = match self.drivers.of(number) {
                Driver::Elsewhere => None,
                Driver::Term(term) => Some(term),
                Driver::Invalid => Some(self.number(0, 0)),
                Driver::Missing if self.circuit.is_from_calyx => Some(self.number(0, 0)),
                Driver::Missing if net.role == Role::Probe => {
                    return fail(net.span, format!("the probe `{}` is never defined", net.path));
                }
                Driver::Missing => return fail(net.span, format!("`{}` is not initialized", net.path)),
                Driver::Partial => {
                    let error = Diagnostic::error(net.span, format!("`{}` is not fully initialized", net.path));
                    return Err(error.help("connect or invalidate it under all conditions"));
                }
            };
        }
        Ok(())
    }
}

//! Ports, wires, nodes, registers and instances.

use super::branch::Driver;
use super::names::unknown;
use super::{Expander, Slot, Value};
use crate::ast::{Body, Expr, Name};
use crate::ground::{Instance, Net, Op, Register, Role, TermId};
use crate::types::{Kind, Leaf, Shape, Ty, Type};
use crate::{Result, fail};

impl<'a> Expander<'a> {
    /// A declaration for each leaf. The elements of a vector share theirs, and so get one width.
    pub(super) fn declarations(&mut self, ty: &Type<'_>) -> Vec<TermId> {
        if let Some((kind, width)) = ty.as_leaf() {
            return vec![self.term(Op::Declared(width), kind, &[])];
        }
        self.size += ty.leaves;
        match &ty.shape {
            Shape::Vector(element, length @ 1..) => self.declarations(element).repeat(*length),
            Shape::Bundle(fields) => fields.iter().flat_map(|field| self.declarations(&field.ty)).collect(),
            Shape::Probe(inner) => self.declarations(inner),
            _ => Vec::new(),
        }
    }

    /// A net of the type of `like`. The first `level` conditions have no bearing on connects to it.
    pub(super) fn net(&mut self, path: String, role: Role, like: TermId, driver: Driver, level: usize) -> usize {
        let number = self.module.nets.len();
        let term = self.like(Op::Net(number), &[like]);
        self.module.nets.push(Net { path, span: self.span, role, term, driver: None });
        self.drivers.add(driver, level);
        number
    }

    /// Adds a net and its slot, which is a sink if the driver is missing. Returns the term that reads it.
    pub(super) fn add_leaf(&mut self, leaf: Leaf, role: Role, like: TermId, driver: Driver) -> TermId {
        let role = if leaf.is_probe { Role::Probe } else { role };
        let net = self.net(leaf.path, role, like, driver, self.conditions.len());
        let term = self.module.nets[net].term;
        self.slots.push(Slot { term, sink: (driver == Driver::Missing).then_some(net), mask: None });
        term
    }

    pub(super) fn ports(&mut self, module: usize) -> Result<()> {
        let mut declared = self.interfaces[module].declared.clone().into_iter();
        let source = self.interfaces[module].module;
        for port in &source.ports {
            self.span = port.name.span;
            self.bind(port.name, &port.ty, self.slots.len())?;
            for (leaf, declared) in port.ty.leaves_of(port.name.text).into_iter().zip(&mut declared) {
                match port.is_input != leaf.is_flipped {
                    true => self.add_leaf(leaf, Role::Input, declared, Driver::Elsewhere),
                    false => self.add_leaf(leaf, Role::Output, declared, Driver::Missing),
                };
            }
        }
        self.module.ports = self.module.nets.len();
        Ok(())
    }

    pub(super) fn wire(&mut self, name: Name<'a>, ty: &Ty<'a>) -> Result<()> {
        self.sinks(name, ty, if is_temporary(name) { Role::Hidden } else { Role::Wire })
    }

    fn sinks(&mut self, name: Name<'a>, ty: &Ty<'a>, role: Role) -> Result<()> {
        self.span = name.span;
        self.bind(name, ty, self.slots.len())?;
        for (leaf, declared) in ty.leaves_of(name.text).into_iter().zip(self.declarations(ty)) {
            self.add_leaf(leaf, role, declared, Driver::Missing);
        }
        Ok(())
    }

    pub(super) fn node(&mut self, name: Name<'a>, value: &Value<'a>) -> Result<()> {
        self.span = name.span;
        let terms = self.read_as(&value.ty, value)?;
        self.bind(name, &value.ty, self.slots.len())?;
        if is_temporary(name) {
            self.temporary(value.ty.clone(), terms);
        } else {
            for (leaf, term) in value.ty.leaves_of(name.text).into_iter().zip(terms) {
                self.add_leaf(leaf, Role::Wire, term, Driver::Term(term));
            }
        }
        Ok(())
    }

    pub(super) fn register(
        &mut self,
        name: Name<'a>,
        ty: &Ty<'a>,
        clock: &'a Expr<'a>,
        reset: Option<&'a (Expr<'a>, Expr<'a>)>,
    ) -> Result<()> {
        self.check_storable(name, ty)?;
        let clock = self.clock(clock)?;
        let first = self.module.nets.len();
        // The reset value may be the register itself.
        self.sinks(name, ty, Role::Register)?;
        let reset = match reset {
            Some((signal, value)) => {
                let signal = self.ground(signal)?;
                let value = self.value(value)?;
                Some((self.reset(signal)?, self.read_as(ty, &value)?))
            }
            None => None,
        };
        for (leaf, net) in (first..first + ty.leaves).enumerate() {
            let reset = reset.as_ref().map(|(signal, values)| (*signal, values[leaf]));
            reset.map_or(Ok(()), |(_, value)| self.constrain(net, value))?;
            self.clock_net(net, clock, reset);
        }
        Ok(())
    }

    /// Makes a net a register that holds its value.
    pub(super) fn clock_net(&mut self, net: usize, clock: TermId, reset: Option<(TermId, TermId)>) {
        self.drivers.fix(net, Driver::Term(self.module.nets[net].term));
        self.module.registers.push(Register { net, clock, reset });
    }

    pub(super) fn reset(&mut self, signal: TermId) -> Result<TermId> {
        match self.kind(signal) {
            kind @ (Kind::SInt | Kind::Clock) => fail(self.span, format!("{kind} cannot be a reset")),
            _ => Ok(self.term(Op::Bit, Kind::UInt, &[signal])),
        }
    }

    pub(super) fn check_storable(&self, name: Name<'_>, ty: &Type<'_>) -> Result<()> {
        if ty.is_passive && ty.leaves_of("").iter().all(|leaf| !leaf.is_probe) {
            return Ok(());
        }
        fail(name.span, format!("`{}` cannot store a type with flips or probes", name.text))
    }

    pub(super) fn instance(&mut self, name: Name<'a>, of: Name<'a>) -> Result<()> {
        let Some(&module) = self.numbers.get(of.text) else {
            return Err(unknown(of, format!("there is no module `{}`", of.text), self.numbers.keys().copied()));
        };
        self.span = name.span;
        let interface = &self.interfaces[module];
        let first_net = self.module.nets.len();
        let source = interface.module;
        let ty = interface.ty.clone();
        let declared = interface.declared.clone();
        self.bind(name, &ty, self.slots.len())?;
        for (leaf, declared) in ty.leaves_of(name.text).into_iter().zip(declared) {
            let driver = if leaf.is_flipped { Driver::Missing } else { Driver::Elsewhere };
            self.add_leaf(leaf, Role::Hidden, declared, driver);
        }
        if let Body::Intrinsic(callee) = &source.body {
            return self.intrinsic_instance(callee, first_net);
        }
        self.module.instances.push(Instance { name: name.text.into(), span: name.span, module, first_net });
        Ok(())
    }
}

/// Chisel names each step of an expression, and begins those names with `_`.
fn is_temporary(name: Name<'_>) -> bool {
    name.text.starts_with('_')
}

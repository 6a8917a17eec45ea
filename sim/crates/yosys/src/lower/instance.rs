//! Instances of the netlist's own modules, and of black boxes that another file supplies.

use fud3_sim_ir::{Expr, ExprKind, ScopeId, ScopeKind, SignalKind, Type};
use fud3_sim_link::External;
use fud3_sim_link::structural::Net;
use fud3_source::Span;

use super::names::{signal, source_name};
use super::{Cell, Lowering, Pending, parameters};
use crate::constant::Bit;
use crate::netlist::{Direction, Named, Wire};
use crate::{Result, fail};

const INOUT: &str = "is an `inout`, which is not supported: two states cannot model its drivers";

/// A variable that is to be assigned these bits, once all have their homes.
pub(super) type Input<'a> = (Net, &'a [Bit], Span);

impl<'a> Lowering<'a> {
    /// Makes the ports of an instance, and leaves the rest for later.
    pub(super) fn instantiate(&mut self, module: usize, scope: ScopeId) -> Result<Vec<Option<Net>>> {
        let mut ports = Vec::new();
        for port in &self.netlist.modules[module].ports {
            let kind = match port.direction {
                Some(Direction::Input) => SignalKind::Input,
                Some(Direction::Output) => SignalKind::Output,
                Some(Direction::Inout) => return fail(port.span, format!("the port `{}` {INOUT}", port.name)),
                None => return fail(port.span, format!("the port `{}` has no \"direction\"", port.name)),
            };
            self.wiring.at(port.span);
            let net = (!port.bits.is_empty()).then(|| self.add_port(scope, &port.name, &port.bits));
            net.iter().for_each(|net| self.wiring.show(scope, signal(port, net.signal(&port.name, kind))));
            ports.push(net);
        }
        self.pending.push_back(Pending { module, scope, ports: ports.clone() });
        Ok(ports)
    }

    fn add_port(&mut self, scope: ScopeId, name: &str, bits: &[Bit]) -> Net {
        let outer = std::mem::replace(&mut self.wiring.scope, scope);
        let net = self.wiring.add_net(name, Type::Bits(bits.len() as u32));
        self.wiring.scope = outer;
        net
    }

    /// It must come after all else that drives bits, which tells the ports of unknown direction that are inputs.
    pub(super) fn place_instances(&mut self, cells: &[&'a Cell]) -> Result<Vec<Input<'a>>> {
        let mut inputs = Vec::new();
        let mut undirected = Vec::new();
        for &cell in cells {
            let (parent, name) = self.scope_of(&cell.name);
            let scope = self.wiring.add_scope(Some(parent), name, ScopeKind::Instance(source_name(&cell.ty).into()));
            match self.netlist.defined(&cell.ty) {
                Some(module) => self.connect(cell, module, scope, &mut inputs)?,
                None => undirected
                    .extend(self.black_box(cell, scope, &mut inputs)?.into_iter().map(|port| (cell, scope, port))),
            }
        }
        for (cell, scope, (name, bits)) in undirected {
            let net = match self.homes.read(bits) {
                Expr { kind: ExprKind::Var(var), ty } => Net { var, ty },
                _ => {
                    let net = self.add_port(scope, name, bits);
                    match bits.iter().any(|&bit| bit.is_constant() || self.homes.has(bit)) {
                        true => inputs.push((net.clone(), bits, cell.span)),
                        false => self.homes.settle(bits, &net, cell.span)?,
                    }
                    net
                }
            };
            self.wiring.show(scope, net.signal(name, SignalKind::Net));
        }
        Ok(inputs)
    }

    fn connect(&mut self, cell: &'a Cell, number: usize, scope: ScopeId, inputs: &mut Vec<Input<'a>>) -> Result<()> {
        let module = &self.netlist.modules[number];
        if let Some((name, _)) =
            cell.parameters.iter().find(|&(name, value)| module.parameters.get(name) != Some(value))
        {
            return cell
                .fail(format!("sets `{name}`, but its module was not built for that; run `hierarchy` in Yosys"));
        }
        let nets = self.instantiate(number, scope)?;
        for (name, bits) in cell.connections.iter().filter(|(_, bits)| !bits.is_empty()) {
            let Some(at) = find_port(&module.ports, name) else { return cell.fail(format!("has no port `{name}`")) };
            let port = &module.ports[at];
            let net = if bits.len() == port.bits.len() { nets[at].clone() } else { None };
            match net {
                Some(net) if port.direction == Some(Direction::Input) => inputs.push((net, bits, cell.span)),
                Some(net) => self.homes.settle(bits, &net, cell.span)?,
                None => {
                    return cell.fail(format!("has {} bits at `{name}`, and needs {}", bits.len(), port.bits.len()));
                }
            }
        }
        Ok(())
    }

    /// Returns the connections whose direction the netlist does not tell.
    fn black_box(
        &mut self,
        cell: &'a Cell,
        scope: ScopeId,
        inputs: &mut Vec<Input<'a>>,
    ) -> Result<Vec<(&'a str, &'a [Bit])>> {
        let declared = self.netlist.number(&cell.ty).map_or(&[][..], |number| &self.netlist.modules[number].ports);
        let mut undirected = Vec::new();
        self.wiring.at(cell.span);
        for (name, bits) in cell.connections.iter().filter(|(_, bits)| !bits.is_empty()) {
            let port = find_port(declared, name).map(|at| &declared[at]);
            let direction = cell.port_directions.get(name).copied().or_else(|| port?.direction);
            let name = port.map_or(name, |port| &port.name);
            let kind = match direction {
                Some(Direction::Input) => SignalKind::Input,
                Some(Direction::Output) => SignalKind::Output,
                Some(Direction::Inout) => return cell.fail(format!("has a port `{name}` that {INOUT}")),
                None => {
                    undirected.push((&**name, &**bits));
                    continue;
                }
            };
            let net = self.add_port(scope, name, bits);
            self.wiring.show(scope, net.signal(name, kind));
            match kind {
                SignalKind::Input => inputs.push((net, bits, cell.span)),
                _ => self.homes.settle(bits, &net, cell.span)?,
            }
        }
        // A black box that was derived for some parameters has them as its defaults.
        let derived = if cell.ty.starts_with("$paramod") { self.netlist.number(&cell.ty) } else { None };
        let parameters =
            parameters(derived.map_or(&cell.parameters, |number| &self.netlist.modules[number].parameters));
        self.externals.push(External { scope, module: source_name(&cell.ty).into(), parameters, span: cell.span });
        Ok(undirected)
    }
}

/// Until `hierarchy` has run, connections by position are `$1`, `$2` and so on.
fn find_port(ports: &[Named<Wire>], name: &str) -> Option<usize> {
    let by_position = || name.strip_prefix('$')?.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < ports.len());
    ports.iter().position(|port| port.name == name).or_else(by_position)
}

//! Writes out a module and each instance below it. A port is one variable for both of its sides.

mod command;
mod load;
mod loops;
mod plan;
mod primitive;
mod term;

use std::collections::VecDeque;
use std::rc::Rc;

use fud3_sim_ir::{ExprKind, ProcessKind, ScopeId, ScopeKind, Signal, SignalKind, Stmt, Type, VarId};
use fud3_sim_link::structural::{MAX_MEMORY_WORDS, Net, Outline, Wiring, branch, check_hierarchy, edge, update, when};
use fud3_sim_link::{self as link, External};
use fud3_source::{Sources, Span};
use rustc_hash::FxHashMap;

use self::plan::Plan;
use self::term::Values;
use crate::ground::{Circuit, Module, Register, Role, TermId, Write};
use crate::infer::Inferred;
use crate::types::Kind;
use crate::{Result, fail};

/// An instance whose ports have variables. What has no bits has none.
struct Pending {
    module: usize,
    scope: ScopeId,
    ports: Vec<Option<Net>>,
}

struct Emitter<'a> {
    circuit: &'a Circuit,
    inferred: &'a Inferred,
    wiring: Wiring<'a>,
    plans: Vec<Option<Rc<Plan>>>,
    pending: VecDeque<Pending>,
    externals: Vec<External>,
    /// Where the variables of nets are declared.
    spans: FxHashMap<VarId, Span>,
    /// What each probe is defined as, if that is a variable.
    probed: FxHashMap<VarId, Option<Net>>,

    /// Those of the instance at hand.
    nets: Vec<Option<Net>>,
    arrays: Vec<Option<Net>>,
    values: Values,
}

pub(crate) fn emit(circuit: &Circuit, inferred: &Inferred, top: usize, sources: &Sources) -> Result<link::Module> {
    let outlines = circuit.modules.iter().map(|module| Outline {
        name: &module.name,
        span: module.span,
        size: module.terms.len(),
        instances: module.instances.iter().map(|instance| (instance.module, instance.span)).collect(),
    });
    check_hierarchy(&outlines.collect::<Vec<_>>(), top)?;
    let mut emitter = Emitter {
        circuit,
        inferred,
        wiring: Wiring::new(&circuit.modules[top].name, circuit.modules[top].span, sources),
        plans: vec![None; circuit.modules.len()],
        pending: VecDeque::new(),
        externals: Vec::new(),
        spans: FxHashMap::default(),
        probed: FxHashMap::default(),
        nets: Vec::new(),
        arrays: Vec::new(),
        values: Values::default(),
    };
    emitter.instantiate(top, ScopeId(0), circuit.modules[top].span);
    while let Some(instance) = emitter.pending.pop_front() {
        emitter.instance(instance)?;
    }
    loops::check(&emitter.wiring.design, &emitter.spans)?;
    emitter.aim_forces()?;
    Ok(link::Module { design: emitter.wiring.design, externals: emitter.externals, ..link::Module::default() })
}

impl Emitter<'_> {
    fn plan(&mut self, module: usize) -> Rc<Plan> {
        self.plans[module].get_or_insert_with(|| Plan::new(self.circuit, self.inferred, module).into()).clone()
    }

    /// Makes the ports of an instance, and leaves the rest for later.
    fn instantiate(&mut self, number: usize, scope: ScopeId, span: Span) -> Vec<Option<Net>> {
        let module = &self.circuit.modules[number];
        let plan = self.plan(number);
        let outer = std::mem::replace(&mut self.wiring.scope, scope);
        let ports: Vec<_> = (0..module.ports).map(|net| self.declare(module, &plan, net)).collect();
        self.wiring.scope = outer;
        match module.external.clone() {
            Some((module, parameters)) => self.externals.push(External { scope, module, parameters, span }),
            None => self.pending.push_back(Pending { module: number, scope, ports: ports.clone() }),
        }
        ports
    }

    fn declare(&mut self, module: &Module, plan: &Plan, number: usize) -> Option<Net> {
        let source = &module.nets[number];
        let name = &plan.nets[number];
        let width = Some(self.inferred.width(source.term)).filter(|&width| width > 0)?;
        self.wiring.at(source.span);
        let net = self.wiring.add_net(name, Type::Bits(width));
        self.spans.insert(net.var, source.span);
        let kind = match source.role {
            Role::Input => SignalKind::Input,
            Role::Output => SignalKind::Output,
            Role::Wire => SignalKind::Net,
            Role::Register => SignalKind::Variable,
            Role::Probe | Role::Hidden => return Some(net),
        };
        self.show(net.signal(name, kind), source.term);
        Some(net)
    }

    fn show(&mut self, signal: Signal, like: TermId) {
        self.wiring.show(self.wiring.scope, Signal { signed: self.circuit.terms[like].kind == Kind::SInt, ..signal });
    }

    fn instance(&mut self, Pending { module: number, scope, ports }: Pending) -> Result<()> {
        let module = &self.circuit.modules[number];
        let plan = self.plan(number);
        (self.wiring.scope, self.nets) = (scope, ports);
        for instance in &module.instances {
            self.declare_up_to(instance.first_net, module, &plan);
            let of = &self.circuit.modules[instance.module];
            let kind = ScopeKind::Instance(of.external.as_ref().map_or(&of.name, |(name, _)| name).clone());
            let inner = self.wiring.add_scope(Some(scope), &instance.name, kind);
            let ports = self.instantiate(instance.module, inner, instance.span);
            self.nets.extend(ports);
        }
        self.declare_up_to(module.nets.len(), module, &plan);
        self.declare_arrays(module, &plan)?;
        self.compute(module, &plan);
        self.drive_wires(module);
        self.clock_registers(module);
        module.writes.iter().for_each(|write| self.write(write));
        self.commands(&module.commands);
        Ok(())
    }

    fn declare_up_to(&mut self, end: usize, module: &Module, plan: &Plan) {
        for number in self.nets.len()..end {
            let net = self.declare(module, plan, number);
            self.nets.push(net);
        }
    }

    fn declare_arrays(&mut self, module: &Module, plan: &Plan) -> Result<()> {
        self.arrays.clear();
        for (array, name) in module.arrays.iter().zip(&plan.arrays) {
            let width = self.inferred.width(array.declared);
            if array.depth.saturating_mul(width.div_ceil(64).into()) > MAX_MEMORY_WORDS {
                return fail(array.span, format!("`{}` takes more than {} GiB", array.path, MAX_MEMORY_WORDS >> 27));
            }
            self.wiring.at(array.span);
            let net =
                (width > 0).then(|| self.wiring.add_net(name, Type::array(Type::Bits(width), array.depth as u32)));
            if let Some(net) = &net {
                self.show(net.signal(name, SignalKind::Variable), array.declared);
            }
            self.arrays.push(net);
        }
        for memory in &module.memories {
            if let Some(file) = &memory.file {
                self.load(memory, file)?;
            }
        }
        Ok(())
    }

    fn drive_wires(&mut self, module: &Module) {
        for (number, source) in module.nets.iter().enumerate().filter(|(_, net)| net.role != Role::Register) {
            let (Some(net), Some(driver)) = (self.nets[number].clone(), source.driver) else { continue };
            let value = self.operand(driver).to(self.inferred.width(source.term));
            if source.role == Role::Probe {
                let target = if let ExprKind::Var(var) = value.kind { Some(Net { var, ..net.clone() }) } else { None };
                self.probed.insert(net.var, target);
            }
            self.wiring.at(source.span);
            self.wiring.assign(&net, value);
        }
    }

    fn clock_registers(&mut self, module: &Module) {
        let mut at_start = Vec::new();
        for &Register { net: number, clock, reset } in &module.registers {
            let source = &module.nets[number];
            let (Some(net), Some(next)) = (self.nets[number].clone(), source.driver) else { continue };
            let place = net.place();
            let width = self.inferred.width(source.term);
            let mut triggers = vec![edge(self.operand(clock).to(1), true)];
            let mut body = update(&place, self.operand(next).to(width));
            if let Some((bit, value)) = reset {
                let signal = self.operand(bit).to(1);
                let clear = update(&place, self.operand(value).to(width));
                if self.inferred.is_asynchronous(self.circuit.terms[bit].operands[0]) {
                    triggers.push(edge(signal.clone(), true));
                    // A reset that is high from the start has no edge.
                    at_start.extend(when(signal.clone(), clear.clone()));
                }
                body = branch([(signal, clear)], body);
            }
            self.wiring.at(source.span);
            self.wiring.on_edges(triggers, body);
        }
        self.wiring.add_process(ProcessKind::Thread, at_start);
    }

    fn write(&mut self, &Write { array, clock, enable, address, data }: &Write) {
        let Some(array) = self.arrays[array].clone() else { return };
        let word = array.place().element(self.operand(address).whole());
        let store = Stmt::non_blocking(word.clone(), self.operand(data).to(word.width()));
        let clock = self.operand(clock).to(1);
        let enable = self.operand(enable).to(1);
        self.wiring.location = self.wiring.design.vars[array.var.index()].location;
        self.wiring.on_edges(vec![edge(clock, true)], when(enable, vec![store]));
    }
}

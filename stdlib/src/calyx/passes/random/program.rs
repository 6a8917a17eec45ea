//! Random programs in the ways that people write them, each with its meaning.

use std::fmt::Write;

use fastrand::Rng;
use itertools::Itertools;

use super::model::{self, Operator, Place, REF_MEMORY, REF_REGISTER, Step, Value};
use super::netlist::{Cell, Group, Netlist, Signal};
use crate::calyx::passes::bench::{IMPORTS, RESULTS, WORDS};

/// The memories before it are combinational, and the top component's are its result.
const SEQ_MEMORY: usize = RESULTS;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Top,
    Dynamic,
    WithRefs,
    /// Its latency is known once it is written.
    Static(u64),
}

/// A control statement and its meaning.
struct Statement(String, Step);

/// What one thread may use.
#[derive(Clone, Default)]
struct Scope {
    writable: Vec<Cell>,
    /// Beyond those.
    readable: Vec<Cell>,
    /// What the comb groups of the statements around it compute.
    lent: Vec<Signal>,
}

impl Scope {
    fn can_read(&self, cell: &Cell) -> bool {
        self.writable.contains(cell) || self.readable.contains(cell)
    }

    /// The same, with some cells neither read nor written.
    fn without(&self, cells: &[Cell]) -> Self {
        let mut scope = self.clone();
        scope.writable.retain(|cell| !cells.contains(cell));
        scope.readable.retain(|cell| !cells.contains(cell));
        scope
    }
}

/// The text of a program, and the memories that it leaves.
pub fn generate(seed: u64) -> (String, Vec<[u8; WORDS]>) {
    let mut rng = Rng::with_seed(seed);
    let mut text = IMPORTS.to_owned();
    let mut kinds = Vec::new();
    let mut components = Vec::new();
    let callees = rng.usize(..3);
    for index in 0..=callees {
        let choices = [Kind::Dynamic, Kind::Dynamic, Kind::WithRefs, Kind::Static(0)];
        let kind = if index == callees { Kind::Top } else { choices[rng.usize(..choices.len())] };
        let (kind, component) = Writer::new(rng.fork(), kind, &kinds).component(index, &mut text);
        kinds.push(kind);
        components.push(component);
    }
    (text, model::run(&components).memories[..RESULTS].to_vec())
}

struct Writer {
    netlist: Netlist,
    kind: Kind,
    registers: usize,
    /// The component of each instance, and its kind.
    instances: Vec<(usize, Kind)>,
}

impl Writer {
    fn new(rng: Rng, kind: Kind, callees: &[Kind]) -> Self {
        let is_callable =
            |&(_, callee): &(usize, Kind)| !matches!(kind, Kind::Static(_)) || matches!(callee, Kind::Static(_));
        let instances = callees.iter().copied().enumerate().filter(is_callable).collect();
        Self { netlist: Netlist::new(rng), kind, registers: 4, instances }
    }

    fn component(mut self, index: usize, text: &mut String) -> (Kind, model::Component) {
        let mut scope = Scope::default();
        scope.writable.extend((0..self.registers).map(Cell::Register));
        scope.writable.extend((0..self.instances.len()).map(Cell::Instance));
        scope.writable.extend([Cell::Memory(0), Cell::Memory(1), Cell::Memory(SEQ_MEMORY)]);
        scope.writable.extend([Cell::Multiplier(0), Cell::Multiplier(1)]);

        let name = format!("callee{index}(x: 8) -> (y: 8)");
        let (head, Statement(control, body)) = match self.kind {
            Kind::Top => ("component main() -> ()".to_owned(), self.top(&scope)),
            Kind::Dynamic | Kind::WithRefs => (format!("component {name}"), self.statement(&scope, 2)),
            Kind::Static(_) => {
                let (statement, latency) = self.timed(&scope, 2);
                self.kind = Kind::Static(latency);
                (format!("static<{latency}> component {name}"), statement)
            }
        };
        if self.kind != Kind::Top {
            self.netlist.wires.push_str("    y = r0.out;\n");
        }
        let cells = self.declarations() + &self.netlist.cells;
        let wires = &self.netlist.wires;
        writeln!(text, "{head} {{\n  cells {{\n{cells}  }}\n  wires {{\n{wires}  }}\n  control {{ {control} }}\n}}")
            .unwrap();
        let instances = self.instances.iter().map(|&(callee, _)| callee).collect();
        (self.kind, model::Component { registers: self.registers, memories: SEQ_MEMORY + 1, instances, body })
    }

    fn declarations(&mut self) -> String {
        let by_reference = |is_argument| if self.kind == Kind::WithRefs && is_argument { "ref " } else { "" };
        let mut cells = Vec::new();
        cells.extend((0..self.registers).map(|r| format!("{}r{r} = std_reg(8)", by_reference(r == REF_REGISTER))));
        for memory in 0..RESULTS {
            let prefix = if self.kind == Kind::Top { "@external " } else { by_reference(memory == REF_MEMORY) };
            cells.push(format!("{prefix}m{memory} = comb_mem_d1(8, 4, 2)"));
        }
        cells.push(format!("m{SEQ_MEMORY} = seq_mem_d1(8, 4, 2)"));
        cells.extend((0..2).map(|multiplier| format!("mul{multiplier} = std_mult_pipe(8)")));
        for (instance, (callee, _)) in self.instances.iter().enumerate() {
            let inline = if self.netlist.rng.u8(..3) == 0 { "@inline " } else { "" };
            cells.push(format!("{inline}i{instance} = callee{callee}()"));
        }
        cells.iter().map(|cell| format!("    {cell};\n")).collect()
    }

    /// Some statements, and then a copy of the registers into the second memory.
    fn top(&mut self, scope: &Scope) -> Statement {
        if self.netlist.one_in(10) {
            return self.statement(scope, 1);
        }
        let mut statements = Vec::new();
        for register in 0..3 {
            let value = Signal::constant(self.netlist.rng.u8(1..));
            statements.push(self.set(Group::default(), register, &value));
        }
        statements.extend((0..self.netlist.rng.u8(1..4)).map(|_| self.statement(scope, 3)));
        for word in 0..WORDS {
            let mut group = Group::default();
            group.drive("m1.addr0", &format!("2'd{word}"));
            let address = Signal::constant(word as u8);
            let old = self.netlist.word(1, &address);
            let sum = self.netlist.binary(&mut group, Operator::Add, &old, &Signal::register(word));
            group.drive("m1.write_data", &sum.port);
            group.drive("m1.write_en", "1'd1");
            statements.push(self.enable(group, "m1.done", write(Place::Word(1, address.value), sum.value)));
        }
        join("seq", statements)
    }

    fn group(&self, scope: &Scope) -> Group {
        let mut group = Group::default();
        for cell in scope.writable.iter().chain(&scope.readable) {
            match *cell {
                Cell::Register(register) => group.signals.push(Signal::register(register)),
                Cell::Instance(i) => group.signals.push(Signal::new(format!("i{i}.y"), Value::Output(i), vec![*cell])),
                Cell::Memory(memory) if memory != SEQ_MEMORY => group.memories.push(memory),
                _ => {}
            }
        }
        if self.kind != Kind::Top {
            group.signals.push(Signal::new("x".into(), Value::Input, Vec::new()));
        }
        let computed = self.netlist.shared.iter().rev().take(3).chain(&scope.lent);
        group.signals.extend(computed.filter(|it| it.sources.iter().all(|cell| scope.can_read(cell))).cloned());
        group
    }

    fn pick(&mut self, scope: &Scope, number: fn(Cell) -> Option<usize>) -> Option<usize> {
        let numbers: Vec<_> = scope.writable.iter().copied().filter_map(number).collect();
        self.netlist.rng.choice(numbers)
    }

    fn register(&mut self, scope: &Scope) -> Option<usize> {
        self.pick(scope, |cell| if let Cell::Register(register) = cell { Some(register) } else { None })
    }

    fn memory(&mut self, scope: &Scope) -> Option<usize> {
        self.pick(scope, |cell| if let Cell::Memory(memory @ ..RESULTS) = cell { Some(memory) } else { None })
    }

    fn multiplier(&mut self, scope: &Scope) -> Option<String> {
        let number = self.pick(scope, |cell| if let Cell::Multiplier(number) = cell { Some(number) } else { None })?;
        Some(format!("mul{number}"))
    }

    fn fresh_register(&mut self) -> usize {
        self.registers += 1;
        self.registers - 1
    }

    fn enable(&mut self, group: Group, done: &str, step: Step) -> Statement {
        Statement(self.netlist.finish("group", group, Some(done)) + ";", step)
    }

    fn set(&mut self, mut group: Group, register: usize, value: &Signal) -> Statement {
        let target = Target::register(register);
        target.drive(&mut group, &value.port, "1'd1");
        self.enable(group, &target.done(), write(target.place, value.value.clone()))
    }

    /// A register or a word to write. The group may then read that word.
    fn target(&mut self, scope: &Scope, group: &mut Group) -> Option<Target> {
        let Some(memory) = self.memory(scope).filter(|memory| group.memories.contains(memory)) else {
            return self.register(scope).map(Target::register);
        };
        if self.netlist.one_in(2) {
            return self.register(scope).map(Target::register);
        }
        let address = self.netlist.address(group, memory);
        let word = self.netlist.word(memory, &address);
        group.signals.extend([word.clone(), word]);
        Some(Target { cell: format!("m{memory}"), data: "write_data", place: Place::Word(memory, address.value) })
    }

    fn statement(&mut self, scope: &Scope, depth: u8) -> Statement {
        let statement = match self.netlist.rng.u8(..if depth == 0 { 12 } else { 28 }) {
            0..=2 => self.assignment(scope),
            3 => self.two_writes(scope),
            4 | 5 => self.slow_operation(scope),
            6 => self.register_chain(scope),
            7 => self.write_beside_multiplier(scope),
            8 => self.sequential_memory(scope),
            9..=11 => self.call(scope),
            12..=15 => Some(self.seq(scope, depth - 1)),
            16 | 17 => {
                let threads = self.threads(scope).iter().map(|thread| self.statement(thread, depth - 1)).collect();
                Some(join("par", threads))
            }
            18..=20 => Some(self.branch(scope, depth - 1)),
            21..=23 => Some(self.counted_loop(scope, depth - 1)),
            24 => {
                let times = self.netlist.rng.u8(..4);
                let Statement(text, body) = self.statement(scope, depth - 1);
                Some(Statement(format!("repeat {times} {{ {text} }}"), Step::Repeat(times, body.into())))
            }
            25 => Some(self.temporary(scope, depth - 1)),
            _ => Some(self.timed(scope, depth).0),
        };
        statement.or_else(|| self.assignment(scope)).unwrap_or_else(|| join("seq", Vec::new()))
    }

    fn seq(&mut self, scope: &Scope, depth: u8) -> Statement {
        let statements = (0..self.netlist.rng.u8(2..4)).map(|_| self.statement(scope, depth)).collect();
        join(if self.netlist.one_in(8) { "@new_fsm seq" } else { "seq" }, statements)
    }

    /// Deals the cells out to two threads. Both may read the registers that neither gets.
    fn threads(&mut self, scope: &Scope) -> [Scope; 2] {
        let mut threads = [(); 2].map(|()| Scope { writable: Vec::new(), ..scope.clone() });
        for &cell in &scope.writable {
            if matches!(cell, Cell::Register(_)) && self.netlist.one_in(4) {
                threads.iter_mut().for_each(|thread| thread.readable.push(cell));
            } else {
                threads[self.netlist.rng.usize(..2)].writable.push(cell);
            }
        }
        threads
    }

    fn assignment(&mut self, scope: &Scope) -> Option<Statement> {
        let mut group = self.group(scope);
        let target = self.target(scope, &mut group)?;
        let value = self.netlist.value(&mut group, 2);
        target.drive(&mut group, &value.port, "1'd1");
        let enable = self.enable(group, &target.done(), write(target.place, value.value));
        if self.netlist.one_in(8) {
            return Some(join("seq", vec![Statement(enable.0.clone(), enable.1.clone()), enable]));
        }
        Some(enable)
    }

    fn two_writes(&mut self, scope: &Scope) -> Option<Statement> {
        let first = self.register(scope)?;
        let mut group = self.group(scope);
        let targets = [Target::register(first), self.target(&scope.without(&[Cell::Register(first)]), &mut group)?];
        let both = format!("{} & {} ? 1'd1", targets[0].done(), targets[1].done());
        let done = if self.netlist.one_in(2) { both } else { targets[0].done() };
        let writes = targets.map(|target| {
            let value = self.netlist.value(&mut group, 1);
            target.drive(&mut group, &value.port, "1'd1");
            (target.place, value.value)
        });
        Some(self.enable(group, &done, Step::Write(writes.into())))
    }

    /// Gives a multiplier its operands, and returns its product.
    fn multiply(&mut self, group: &mut Group, multiplier: &str, go: &str) -> Signal {
        let left = self.netlist.value(group, 1);
        let right = self.netlist.value(group, 0);
        group.drive(&format!("{multiplier}.left"), &left.port);
        group.drive(&format!("{multiplier}.right"), &right.port);
        group.drive(&format!("{multiplier}.go"), go);
        let value = Value::Binary(Operator::Multiply, left.value.into(), right.value.into());
        Signal { port: format!("{multiplier}.out"), value, sources: Vec::new(), is_continuous: false }
    }

    /// One group that multiplies or divides, and stores the result when it is done.
    fn slow_operation(&mut self, scope: &Scope) -> Option<Statement> {
        let multiplier = self.multiplier(scope)?;
        let mut group = self.group(scope);
        let target = self.target(scope, &mut group)?;
        let (cell, mut result) = if self.netlist.one_in(4) {
            let divider = self.netlist.cell("std_div_pipe(8)");
            let dividend = self.netlist.value(&mut group, 1);
            let divisor = Signal::constant(self.netlist.rng.u8(1..8));
            group.drive(&format!("{divider}.left"), &dividend.port);
            group.drive(&format!("{divider}.right"), &divisor.port);
            group.drive(&format!("{divider}.go"), &format!("!{divider}.done ? 1'd1"));
            let value = Value::Binary(Operator::Divide, dividend.value.into(), divisor.value.into());
            let quotient =
                Signal { port: format!("{divider}.out_quotient"), value, sources: Vec::new(), is_continuous: false };
            (divider, quotient)
        } else {
            let go = if self.netlist.one_in(3) { "1'd1".to_owned() } else { format!("!{multiplier}.done ? 1'd1") };
            let product = self.multiply(&mut group, &multiplier, &go);
            (multiplier, product)
        };
        if self.netlist.one_in(2) {
            let addend = self.netlist.value(&mut group, 0);
            result = self.netlist.binary(&mut group, Operator::Add, &result, &addend);
        }
        let done = format!("{cell}.done");
        let data = if self.netlist.one_in(4) { format!("{done} ? {}", result.port) } else { result.port };
        let mut writes = vec![(target.place.clone(), result.value.clone())];
        target.drive(&mut group, &data, &done);
        if let Some(other) = self.register(scope).map(Target::register)
            && other.cell != target.cell
            && self.netlist.one_in(3)
        {
            other.drive(&mut group, &data, &done);
            writes.push((other.place, result.value));
        }
        Some(self.enable(group, &target.done(), Step::Write(writes)))
    }

    /// One group that writes a register, and then something else from it.
    fn register_chain(&mut self, scope: &Scope) -> Option<Statement> {
        let register = self.register(scope)?;
        let first = Target::register(register);
        let is_held = self.netlist.one_in(2);
        // A register that is written in both cycles must get the same value.
        let others = scope.without(&[Cell::Register(register)]);
        let mut group = self.group(if is_held { &others } else { scope });
        let value = self.netlist.value(&mut group, 1);
        let enable = if is_held { "1'd1".to_owned() } else { format!("!{} ? 1'd1", first.done()) };
        first.drive(&mut group, &value.port, &enable);

        group.signals = self.group(scope).signals;
        let second = self.target(&others, &mut group)?;
        let next = self.netlist.value(&mut group, 1);
        second.drive(&mut group, &next.port, &first.done());
        let done = second.done();
        Some(self.enable(
            group,
            &done,
            Step::Seq(vec![write(first.place, value.value), write(second.place, next.value)]),
        ))
    }

    /// A group that writes a register while it waits for a multiplier, and another that stores the product.
    fn write_beside_multiplier(&mut self, scope: &Scope) -> Option<Statement> {
        let multiplier = self.multiplier(scope)?;
        let register = self.register(scope)?;
        let others = scope.without(&[Cell::Register(register)]);
        let stored = self.register(&others)?;
        let mut group = self.group(&others);
        let value = self.netlist.value(&mut group, 1);
        let product = self.multiply(&mut group, &multiplier, "1'd1");
        Target::register(register).drive(&mut group, &value.port, "1'd1");
        let both = self.enable(group, &format!("{multiplier}.done"), write(Place::Register(register), value.value));
        Some(join("seq", vec![both, self.set(Group::default(), stored, &product)]))
    }

    /// A write to the memory that takes a cycle to read, and a read of it.
    fn sequential_memory(&mut self, scope: &Scope) -> Option<Statement> {
        let register = self.register(scope)?;
        if !scope.writable.contains(&Cell::Memory(SEQ_MEMORY)) {
            return None;
        }
        let cell = format!("m{SEQ_MEMORY}");
        let done = format!("{cell}.done");
        let mut store = self.group(scope);
        let address = self.netlist.address(&mut store, SEQ_MEMORY);
        let value = self.netlist.value(&mut store, 1);
        let target = Target { cell: cell.clone(), data: "write_data", place: Place::Word(SEQ_MEMORY, address.value) };
        target.drive(&mut store, &value.port, "1'd1");
        store.drive(&format!("{cell}.content_en"), "1'd1");
        let mut statements = vec![self.enable(store, &done, write(target.place, value.value))];

        let mut load = self.group(scope);
        let address = self.netlist.address(&mut load, SEQ_MEMORY);
        let word = self.netlist.word(SEQ_MEMORY, &address);
        load.drive(&format!("{cell}.content_en"), "1'd1");
        if self.netlist.one_in(2) {
            let target = Target::register(register);
            target.drive(&mut load, &word.port, &done);
            statements.push(self.enable(load, &target.done(), write(target.place, word.value)));
        } else {
            statements.push(self.enable(load, &done, Step::Seq(Vec::new())));
            statements.push(self.set(Group::default(), register, &word));
        }
        Some(join("seq", statements))
    }

    fn call(&mut self, scope: &Scope) -> Option<Statement> {
        let instance = self.pick(scope, |cell| if let Cell::Instance(number) = cell { Some(number) } else { None })?;
        let kind = self.instances[instance].1;
        let mut changed = vec![Cell::Instance(instance)];
        let mut refs = None;
        if kind == Kind::WithRefs {
            let (register, memory) = self.register(scope).zip(self.memory(scope))?;
            changed.extend([Cell::Register(register), Cell::Memory(memory)]);
            refs = Some((register, memory));
        }
        // The input is held for the whole call, so it depends on nothing that the call changes.
        let mut group = self.group(&scope.without(&changed));
        let depth = self.netlist.rng.u8(..2);
        let input = self.netlist.value(&mut group, depth);
        let step = Step::Call(instance, input.value, refs);
        let cell = format!("i{instance}");
        let done = format!("{cell}.done");
        if kind == Kind::Dynamic && self.netlist.one_in(2) {
            group.drive(&format!("{cell}.x"), &input.port);
            let go = if self.netlist.one_in(2) { "1'd1".to_owned() } else { format!("!{done} ? 1'd1") };
            group.drive(&format!("{cell}.go"), &go);
            let register = if self.netlist.one_in(2) { self.register(scope) } else { None };
            let Some(target) = register.map(Target::register) else {
                return Some(self.enable(group, &done, step));
            };
            target.drive(&mut group, &format!("{cell}.y"), &done);
            let done = target.done();
            return Some(self.enable(
                group,
                &done,
                Step::Seq(vec![step, write(target.place, Value::Output(instance))]),
            ));
        }
        let keyword = if matches!(kind, Kind::Static(_)) { "static invoke" } else { "invoke" };
        let cells =
            refs.map(|(register, memory)| format!("[r{REF_REGISTER} = r{register}, m{REF_MEMORY} = m{memory}]"));
        let with = self.with(group);
        Some(Statement(format!("{keyword} {cell}{}(x = {})(){with};", cells.unwrap_or_default(), input.port), step))
    }

    /// The `with` for a comb group, unless it is empty.
    fn with(&mut self, group: Group) -> String {
        if group.wires.is_empty() {
            return String::new();
        }
        format!(" with {}", self.netlist.finish("comb group", group, None))
    }

    /// The logic of a condition that needs no group.
    fn continuous_group(&self, scope: &Scope) -> Group {
        let mut group = self.group(scope);
        group.signals.retain(|signal| signal.is_continuous);
        Group { memories: Vec::new(), is_continuous: true, ..group }
    }

    fn branch(&mut self, scope: &Scope, depth: u8) -> Statement {
        let mut group = if self.netlist.one_in(2) { self.continuous_group(scope) } else { self.group(scope) };
        let mut inner = scope.clone();
        if self.netlist.one_in(3) {
            group.memories.clear();
            inner.lent.push(self.netlist.value(&mut group, 1));
        }
        let free = group.memories.clone();
        let condition = self.netlist.condition(&mut group, 1);
        // The comb group lasts through the branches, which may read its results and must leave its addresses alone.
        let addressed = free.into_iter().filter(|memory| !group.memories.contains(memory));
        let inner = inner.without(&addressed.map(Cell::Memory).collect::<Vec<_>>());
        let with = self.with(group);
        let nothing = || join("seq", Vec::new());
        let then = if self.netlist.one_in(10) { nothing() } else { self.statement(&inner, depth) };
        let mut text = format!("if {}{with} {{ {} }}", condition.port, then.0);
        let mut otherwise = nothing();
        if self.netlist.one_in(2) {
            otherwise = self.statement(&inner, depth);
            write!(text, " else {{ {} }}", otherwise.0).unwrap();
        }
        Statement(text, Step::If(condition.value, then.1.into(), otherwise.1.into()))
    }

    fn counted_loop(&mut self, scope: &Scope, depth: u8) -> Statement {
        let counter = self.fresh_register();
        let count = Signal::register(counter);
        let mut test = Group { is_continuous: self.netlist.one_in(2), ..Group::default() };
        let rounds = self.netlist.rng.u8(..4);
        let mut limit = Signal::constant(rounds);
        let mut bound = if rounds > 0 && self.netlist.one_in(4) { format!("@bound({rounds}) ") } else { String::new() };
        if self.kind != Kind::Top && self.netlist.one_in(2) {
            limit = self.netlist.binary(
                &mut test,
                Operator::And,
                &Signal::new("x".into(), Value::Input, Vec::new()),
                &limit,
            );
            bound.clear();
        }
        let condition = self.netlist.binary(&mut test, Operator::Less, &count, &limit);
        let with = self.with(test);

        let mut group = Group::default();
        let next = self.netlist.binary(&mut group, Operator::Add, &count, &Signal::constant(1));
        let mut inner = scope.clone();
        inner.readable.push(Cell::Register(counter));
        let mut body = vec![self.set(group, counter, &next), self.statement(&inner, depth)];
        self.netlist.rng.shuffle(&mut body);
        let Statement(text, body) = join("seq", body);
        let text = format!("{bound}while {}{with} {{ {text} }}", condition.port);
        let repeated = Statement(text, Step::While(condition.value, body.into()));
        // A loop that does not clear its counter goes on from where it stopped.
        if bound.is_empty() && self.netlist.one_in(4) {
            return repeated;
        }
        join("seq", vec![self.set(Group::default(), counter, &Signal::constant(0)), repeated])
    }

    /// A register of its own for one statement, which is what `cell-share` looks for.
    fn temporary(&mut self, scope: &Scope, depth: u8) -> Statement {
        let register = self.fresh_register();
        let mut group = self.group(scope);
        let value = self.netlist.value(&mut group, 1);
        let mut inner = scope.clone();
        inner.readable.extend([Cell::Register(register); 4]);
        join("seq", vec![self.set(group, register, &value), self.statement(&inner, depth)])
    }

    /// Static control, and its latency.
    fn timed(&mut self, scope: &Scope, depth: u8) -> (Statement, u64) {
        let choice = self.netlist.rng.u8(..if depth == 0 { 4 } else { 12 });
        let mut inner = |scope: &Scope| self.timed(scope, depth - 1);
        match choice {
            4 | 5 => {
                let (statements, latencies): (Vec<_>, Vec<_>) = [scope, scope].map(inner).into_iter().unzip();
                (join("static seq", statements), latencies.iter().sum())
            }
            6 | 7 => {
                let scopes = self.threads(scope);
                let (threads, latencies): (Vec<_>, Vec<_>) = scopes.iter().map(|it| self.timed(it, depth - 1)).unzip();
                (join("static par", threads), latencies[0].max(latencies[1]))
            }
            8 | 9 => {
                let (Statement(text, body), latency) = inner(scope);
                let times = self.netlist.rng.u8(1..4);
                let text = format!("static repeat {times} {{ {text} }}");
                (Statement(text, Step::Repeat(times, body.into())), u64::from(times) * latency)
            }
            10 | 11 => {
                let [(then, one), (otherwise, other)] = [scope, scope].map(inner);
                let condition = self.netlist.condition(&mut self.continuous_group(scope), 0);
                let text = format!("static if {} {{ {} }} else {{ {} }}", condition.port, then.0, otherwise.0);
                (Statement(text, Step::If(condition.value, then.1.into(), otherwise.1.into())), one.max(other))
            }
            _ => self.static_call(scope).unwrap_or_else(|| self.static_group(scope)),
        }
    }

    fn static_call(&mut self, scope: &Scope) -> Option<(Statement, u64)> {
        let is_static = |&cell: &Cell| match cell {
            Cell::Instance(instance) => matches!(self.instances[instance].1, Kind::Static(_)),
            _ => false,
        };
        let callee = scope.writable.iter().copied().find(is_static)?;
        if self.netlist.rng.bool() {
            return None;
        }
        let Cell::Instance(instance) = callee else { return None };
        let Kind::Static(latency) = self.instances[instance].1 else { return None };
        let mut only_it = scope.clone();
        only_it.writable.retain(|cell| !matches!(cell, Cell::Instance(_)) || *cell == callee);
        Some((self.call(&only_it)?, latency))
    }

    fn static_group(&mut self, scope: &Scope) -> (Statement, u64) {
        let mut group = self.group(scope);
        let mut step = Step::Seq(Vec::new());
        let mut latency = 1;
        if let Some(target) = self.target(scope, &mut group) {
            let multiplier = if self.netlist.one_in(3) { self.multiplier(scope) } else { None };
            let value = match multiplier {
                Some(multiplier) => {
                    latency = 4;
                    self.multiply(&mut group, &multiplier, "%[0:3] ? 1'd1")
                }
                None => self.netlist.value(&mut group, 1),
            };
            target.drive(&mut group, &value.port, &format!("%{} ? 1'd1", latency - 1));
            step = write(target.place, value.value);
        }
        (Statement(self.netlist.finish(&format!("static<{latency}> group"), group, None) + ";", step), latency)
    }
}

/// A register or a memory that a group writes.
struct Target {
    cell: String,
    data: &'static str,
    place: Place,
}

impl Target {
    fn register(register: usize) -> Self {
        Self { cell: format!("r{register}"), data: "in", place: Place::Register(register) }
    }

    fn drive(&self, group: &mut Group, data: &str, enable: &str) {
        group.drive(&format!("{}.{}", self.cell, self.data), data);
        group.drive(&format!("{}.write_en", self.cell), enable);
    }

    fn done(&self) -> String {
        format!("{}.done", self.cell)
    }
}

fn write(place: Place, value: Value) -> Step {
    Step::Write(vec![(place, value)])
}

/// A `seq` or a `par`. Threads share nothing that changes, so both mean one statement after another.
fn join(keyword: &str, statements: Vec<Statement>) -> Statement {
    let (texts, steps): (Vec<_>, Vec<_>) = statements.into_iter().map(|Statement(text, step)| (text, step)).unzip();
    Statement(format!("{keyword} {{ {} }}", texts.iter().format(" ")), Step::Seq(steps))
}

//! The cells and wires of a random component, and the logic that computes its values.

use std::fmt::Write;

use fastrand::Rng;

use super::model::{Operator, Value};

/// A register, a memory or an instance, which only one thread may write.
#[derive(Clone, Copy, PartialEq)]
pub enum Cell {
    Register(usize),
    Memory(usize),
    Instance(usize),
    Multiplier(usize),
}

/// A port, with the value that it carries and the cells that it depends on.
#[derive(Clone)]
pub struct Signal {
    pub port: String,
    pub value: Value,
    pub sources: Vec<Cell>,
    /// Whether it needs no group.
    pub is_continuous: bool,
}

impl Signal {
    pub fn new(port: String, value: Value, sources: Vec<Cell>) -> Self {
        Self { port, value, sources, is_continuous: true }
    }

    pub fn constant(value: u8) -> Self {
        Self::new(format!("8'd{value}"), Value::Constant(value), Vec::new())
    }

    pub fn register(register: usize) -> Self {
        Self::new(format!("r{register}.out"), Value::Register(register), vec![Cell::Register(register)])
    }
}

/// A group that is being written.
#[derive(Default)]
pub struct Group {
    pub wires: String,
    /// What its logic may read.
    pub signals: Vec<Signal>,
    /// The combinational memories whose address it has not yet driven.
    pub memories: Vec<usize>,
    /// Whether all the logic is to be continuous.
    pub is_continuous: bool,
}

impl Group {
    pub fn drive(&mut self, port: &str, source: &str) {
        write!(self.wires, " {port} = {source};").unwrap();
    }
}

pub struct Netlist {
    pub rng: Rng,
    pub cells: String,
    pub wires: String,
    /// The continuous signals so far, which later groups read again.
    pub shared: Vec<Signal>,
    /// One in this many connections that could be continuous is.
    continuous_rarity: u8,
    names: usize,
}

impl Netlist {
    pub fn new(mut rng: Rng) -> Self {
        let continuous_rarity = [2, 4, 255][rng.usize(..3)];
        Self { rng, cells: String::new(), wires: String::new(), shared: Vec::new(), continuous_rarity, names: 0 }
    }

    pub fn one_in(&mut self, odds: u8) -> bool {
        self.rng.u8(..odds) == 0
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}_{}", self.names)
    }

    pub fn cell(&mut self, kind: &str) -> String {
        let name = self.name("c");
        writeln!(self.cells, "    {name} = {kind};").unwrap();
        name
    }

    /// Drives a combinational cell's input, and says whether it did so continuously.
    fn connect(&mut self, group: &mut Group, port: &str, source: &str, may_be_continuous: bool) -> bool {
        let is_continuous = may_be_continuous && (group.is_continuous || self.one_in(self.continuous_rarity));
        if is_continuous {
            writeln!(self.wires, "    {port} = {source};").unwrap();
        } else {
            group.drive(port, source);
        }
        is_continuous
    }

    pub fn value(&mut self, group: &mut Group, depth: u8) -> Signal {
        let signal = match self.rng.u8(..if depth == 0 { 3 } else { 10 }) {
            1 | 2 if !group.signals.is_empty() => return group.signals[self.rng.usize(..group.signals.len())].clone(),
            3..=6 => {
                let operator = [Operator::Add, Operator::Add, Operator::Sub, Operator::Xor][self.rng.usize(..4)];
                let left = self.value(group, depth - 1);
                let right = self.value(group, depth - 1);
                self.binary(group, operator, &left, &right)
            }
            7 if !group.memories.is_empty() => {
                let memory = group.memories.swap_remove(self.rng.usize(..group.memories.len()));
                let address = self.address(group, memory);
                self.word(memory, &address)
            }
            8 | 9 => self.choice(group, depth - 1),
            _ => return Signal::constant(self.rng.u8(1..)),
        };
        if signal.is_continuous {
            self.shared.push(signal.clone());
        }
        group.signals.push(signal.clone());
        signal
    }

    pub fn binary(&mut self, group: &mut Group, operator: Operator, left: &Signal, right: &Signal) -> Signal {
        let kind = match operator {
            Operator::Add => "std_add(8)",
            Operator::Sub => "std_sub(8)",
            Operator::Xor => "std_xor(8)",
            Operator::And => "std_and(8)",
            Operator::Less => "std_lt(8)",
            Operator::Differs => "std_neq(8)",
            Operator::Multiply | Operator::Divide => unreachable!("these take cycles"),
        };
        let cell = self.cell(kind);
        let has_left = self.connect(group, &format!("{cell}.left"), &left.port, left.is_continuous);
        let has_right = self.connect(group, &format!("{cell}.right"), &right.port, right.is_continuous);
        Signal {
            port: format!("{cell}.out"),
            value: Value::Binary(operator, left.value.clone().into(), right.value.clone().into()),
            sources: [&left.sources[..], &right.sources].concat(),
            is_continuous: has_left && has_right,
        }
    }

    /// A signal of one bit.
    pub fn condition(&mut self, group: &mut Group, depth: u8) -> Signal {
        let left = self.value(group, depth);
        let right = self.value(group, depth);
        if self.one_in(2) {
            return self.binary(group, Operator::Less, &left, &right);
        }
        let bit = self.binary(group, Operator::And, &left, &Signal::constant(1));
        self.binary(group, Operator::Differs, &bit, &Signal::constant(0))
    }

    /// A wire with guarded drivers. With one, it is 0 otherwise.
    fn choice(&mut self, group: &mut Group, depth: u8) -> Signal {
        let condition = self.condition(group, 0);
        let then = self.value(group, depth);
        let has_both = !self.one_in(4);
        let otherwise = if has_both { self.value(group, depth) } else { Signal::constant(0) };
        let wire = self.cell("std_wire(8)");
        let mut drivers = format!("{} ? {}", condition.port, then.port);
        if has_both {
            write!(drivers, "; {wire}.in = !{} ? {}", condition.port, otherwise.port).unwrap();
        }
        let parts = [&condition, &then, &otherwise];
        let all_continuous = parts.iter().all(|part| part.is_continuous);
        let is_continuous = self.connect(group, &format!("{wire}.in"), &drivers, all_continuous);
        let sources = parts.iter().flat_map(|part| part.sources.clone()).collect();
        let value = Value::Choice(condition.value.into(), then.value.into(), otherwise.value.into());
        Signal { port: format!("{wire}.out"), value, sources, is_continuous }
    }

    /// Drives a memory's address with some value.
    pub fn address(&mut self, group: &mut Group, memory: usize) -> Signal {
        group.memories.retain(|&other| other != memory);
        let address = self.value(group, 0);
        let slice = self.cell("std_slice(8, 2)");
        self.connect(group, &format!("{slice}.in"), &address.port, address.is_continuous);
        group.drive(&format!("m{memory}.addr0"), &format!("{slice}.out"));
        address
    }

    pub fn word(&self, memory: usize, address: &Signal) -> Signal {
        Signal {
            port: format!("m{memory}.read_data"),
            value: Value::Word(memory, address.value.clone().into()),
            sources: [&address.sources[..], &[Cell::Memory(memory)]].concat(),
            is_continuous: false,
        }
    }

    /// Adds a group such as `comb group` or `static<2> group`, and gives its name.
    pub fn finish(&mut self, kind: &str, group: Group, done: Option<&str>) -> String {
        let name = self.name("g");
        let done = done.map(|done| format!(" {name}[done] = {done};")).unwrap_or_default();
        writeln!(self.wires, "    {kind} {name} {{{}{done} }}", group.wires).unwrap();
        name
    }
}

//! What a random program means, with no notion of cycles.

use crate::calyx::passes::bench::WORDS;

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Sub,
    Xor,
    And,
    Multiply,
    Divide,
    Less,
    Differs,
}

/// A byte. Registers, memories and instances are numbered within their component.
#[derive(Clone)]
pub enum Value {
    Constant(u8),
    Register(usize),
    Input,
    /// What an instance's first register holds.
    Output(usize),
    Word(usize, Box<Value>),
    Binary(Operator, Box<Value>, Box<Value>),
    Choice(Box<Value>, Box<Value>, Box<Value>),
}

#[derive(Clone)]
pub enum Place {
    Register(usize),
    Word(usize, Value),
}

#[derive(Clone)]
pub enum Step {
    /// Several writes, of values that are all read first.
    Write(Vec<(Place, Value)>),
    Seq(Vec<Step>),
    If(Value, Box<Step>, Box<Step>),
    While(Value, Box<Step>),
    Repeat(u8, Box<Step>),
    /// An instance, its input, and the caller's register and memory for its `ref` cells.
    Call(usize, Value, Option<(usize, usize)>),
}

/// The registers and memories that a `ref` argument stands for.
pub const REF_REGISTER: usize = 1;
pub const REF_MEMORY: usize = 0;

pub struct Component {
    pub registers: usize,
    pub memories: usize,
    /// The component of each instance.
    pub instances: Vec<usize>,
    pub body: Step,
}

#[derive(Default)]
pub struct State {
    registers: Vec<u8>,
    pub memories: Vec<[u8; WORDS]>,
    instances: Vec<State>,
    input: u8,
}

/// The state after the last component has run once.
pub fn run(components: &[Component]) -> State {
    let main = components.len() - 1;
    let mut state = State::new(main, components);
    state.run(&components[main].body, &components[main], components);
    state
}

impl State {
    fn new(component: usize, components: &[Component]) -> Self {
        let Component { registers, memories, instances, .. } = &components[component];
        let instances = instances.iter().map(|&callee| State::new(callee, components)).collect();
        Self { registers: vec![0; *registers], memories: vec![[0; WORDS]; *memories], instances, input: 0 }
    }

    fn read(&self, value: &Value) -> u8 {
        match value {
            Value::Constant(constant) => *constant,
            Value::Register(register) => self.registers[*register],
            Value::Input => self.input,
            Value::Output(instance) => self.instances[*instance].registers[0],
            Value::Word(memory, address) => self.memories[*memory][self.address(address)],
            Value::Choice(condition, then, otherwise) => {
                self.read(if self.read(condition) != 0 { then } else { otherwise })
            }
            Value::Binary(operator, left, right) => {
                let left = self.read(left);
                let right = self.read(right);
                match operator {
                    Operator::Add => left.wrapping_add(right),
                    Operator::Sub => left.wrapping_sub(right),
                    Operator::Xor => left ^ right,
                    Operator::And => left & right,
                    Operator::Multiply => left.wrapping_mul(right),
                    Operator::Divide => left / right,
                    Operator::Less => u8::from(left < right),
                    Operator::Differs => u8::from(left != right),
                }
            }
        }
    }

    fn address(&self, address: &Value) -> usize {
        usize::from(self.read(address)) % WORDS
    }

    fn run(&mut self, step: &Step, component: &Component, components: &[Component]) {
        match step {
            Step::Write(writes) => {
                let mut registers = self.registers.clone();
                let mut memories = self.memories.clone();
                for (place, value) in writes {
                    match place {
                        Place::Register(register) => registers[*register] = self.read(value),
                        Place::Word(memory, address) => memories[*memory][self.address(address)] = self.read(value),
                    }
                }
                self.registers = registers;
                self.memories = memories;
            }
            Step::Seq(steps) => steps.iter().for_each(|step| self.run(step, component, components)),
            Step::If(condition, then, otherwise) => {
                self.run(if self.read(condition) != 0 { then } else { otherwise }, component, components);
            }
            Step::While(condition, body) => {
                while self.read(condition) != 0 {
                    self.run(body, component, components);
                }
            }
            Step::Repeat(times, body) => (0..*times).for_each(|_| self.run(body, component, components)),
            Step::Call(instance, input, refs) => {
                let callee = &components[component.instances[*instance]];
                let mut inner = std::mem::take(&mut self.instances[*instance]);
                inner.input = self.read(input);
                self.exchange(&mut inner, *refs);
                inner.run(&callee.body, callee, components);
                self.exchange(&mut inner, *refs);
                self.instances[*instance] = inner;
            }
        }
    }

    fn exchange(&mut self, callee: &mut State, refs: Option<(usize, usize)>) {
        if let Some((register, memory)) = refs {
            std::mem::swap(&mut self.registers[register], &mut callee.registers[REF_REGISTER]);
            std::mem::swap(&mut self.memories[memory], &mut callee.memories[REF_MEMORY]);
        }
    }
}

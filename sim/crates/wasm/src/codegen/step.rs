//! One part of a kernel as a function: branches, stores and calls.

use std::collections::HashMap;

use fud3_sim_netlist::{Address, Memory, Operand, Slot, Step, Store, Temp, Timing, mask};
use wasm_encoder::BlockType::Empty;
use wasm_encoder::{Function, InstructionSink, ValType};

use super::LOG_END;
use super::map::{Map, WORD, entry, word};

/// A local for what one operator needs twice. Those of the kernel follow it, and all have 64 bits.
pub(super) const SPARE: u32 = 0;

/// The most labels that browsers take in one table.
const MAX_TABLE: usize = 65_000;

/// Which stores to the state go to the log.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stores {
    AsScheduled,
    /// All of them, since the kernel is part of a loop, which goes on until a commit changes nothing.
    Logged,
}

pub(super) struct Emitter<'a> {
    pub map: &'a mut Map,
    stores: Stores,
    /// The function of the kernel's first part. Those of the others follow it.
    entry: u32,
    locals: HashMap<Temp, u32>,
    bytes: Vec<u8>,
}

impl Emitter<'_> {
    pub fn part(steps: &[Step], entry: u32, stores: Stores, map: &mut Map) -> Function {
        let mut emitter = Emitter { map, stores, entry, locals: HashMap::new(), bytes: Vec::new() };
        emitter.steps(steps);
        emitter.code().end();
        let mut function = Function::new([(1 + emitter.locals.len() as u32, ValType::I64)]);
        function.raw(emitter.bytes);
        function
    }

    pub fn code(&mut self) -> InstructionSink<'_> {
        InstructionSink::new(&mut self.bytes)
    }

    pub fn local(&mut self, temp: Temp) -> u32 {
        let next = SPARE + 1 + self.locals.len() as u32;
        *self.locals.entry(temp).or_insert(next)
    }

    pub fn address(&self, slot: Slot) -> u32 {
        if self.stores == Stores::Logged { self.map.loop_address(slot) } else { self.map.address(slot) }
    }

    fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Let { temp, width, op, operands } => {
                    self.compute(*op, *width, operands);
                    self.define(*temp);
                }
                Step::Copy(temp, operand) => {
                    self.push(*operand);
                    self.define(*temp);
                }
                Step::Store(store) => self.store(store),
                Step::Branch(selector, arms) => self.switch(*selector, arms.len(), &|this, n| this.steps(&arms[n])),
                Step::Cold => {}
                Step::Call(part) => {
                    let function = self.entry + *part as u32;
                    self.code().call(function);
                }
            }
        }
    }

    fn define(&mut self, temp: Temp) {
        let local = self.local(temp);
        self.code().local_set(local);
    }

    /// Runs the one of `count` arms that the selector numbers; past the end, the last.
    pub fn switch(&mut self, selector: Operand, count: usize, arm: &dyn Fn(&mut Self, usize)) {
        self.switch_among(selector, 0..count, arm);
    }

    /// The selector is at least the first of `arms`.
    fn switch_among(&mut self, selector: Operand, arms: std::ops::Range<usize>, arm: &dyn Fn(&mut Self, usize)) {
        let first = arms.start;
        let last = arms.end - 1;
        if first == last {
            return arm(self, first);
        }
        if arms.len() == 2 || arms.len() > MAX_TABLE {
            let middle = first.midpoint(arms.end);
            self.push(selector).i64_const(middle as i64).i64_ge_u().if_(Empty);
            self.switch_among(selector, middle..arms.end, arm);
            self.code().else_();
            self.switch_among(selector, first..middle, arm);
            self.code().end();
            return;
        }
        // Each arm follows the end of a block of its own, and then leaves the outermost.
        (0..=arms.len()).for_each(|_| _ = self.code().block(Empty));
        let others = (last - first) as u32;
        self.clamped(selector, last as u64)
            .i32_wrap_i64()
            .i32_const(first as i32)
            .i32_sub()
            .br_table(0..others, others);
        for n in arms {
            self.code().end();
            arm(self, n);
            self.code().br((last - n) as u32);
        }
        self.code().end();
    }

    /// Pushes whether an index is within a memory, and returns true, unless its width makes sure of that.
    pub fn test_index(&mut self, memory: Memory, index: Operand) -> bool {
        let may_miss = mask(index.width) >= memory.len.into();
        if may_miss {
            self.push(index).i64_const(memory.len.into()).i64_lt_u();
        }
        may_miss
    }

    /// Pushes an address, and returns what is left to add to it.
    pub fn locate(&mut self, address: Address) -> u32 {
        match address {
            Address::Word(slot) => {
                self.code().i32_const(0);
                self.address(slot)
            }
            Address::Element(memory, index) => {
                self.push(index).i32_wrap_i64().i32_const(WORD as i32).i32_mul();
                self.address(Slot::State(memory.base))
            }
        }
    }

    fn store(&mut self, store: &Store) {
        let is_guarded = matches!(store.address, Address::Element(memory, index) if self.test_index(memory, index));
        if is_guarded {
            self.code().if_(Empty);
        }
        let is_state = !matches!(store.address, Address::Word(Slot::Scratch(_)));
        if store.timing != Timing::Now || is_state && self.stores == Stores::Logged {
            self.log(store)
        } else {
            self.write(store)
        }
        if is_guarded {
            self.code().end();
        }
    }

    fn write(&mut self, store: &Store) {
        let offset = self.locate(store.address);
        self.push(store.value);
        if store.bits.value() != Some(mask(store.value.width)) {
            self.locate(store.address);
            self.code().i64_load(word(offset));
            self.push(store.bits).i64_const(-1).i64_xor().i64_and().i64_or();
        }
        self.code().i64_store(word(offset));
    }

    fn log(&mut self, store: &Store) {
        self.code().global_get(LOG_END);
        let offset = self.locate(store.address);
        self.code().i32_const(offset as i32).i32_add().i64_extend_i32_u().i64_store(word(entry::ADDRESS));
        for (field, operand) in [(entry::BITS, store.bits), (entry::VALUE, store.value)] {
            self.code().global_get(LOG_END);
            self.push(operand).i64_store(word(field));
        }
        self.code().global_get(LOG_END).i32_const(entry::SIZE as i32).i32_add().global_set(LOG_END);
        self.map.add_log_entry();
    }
}

//! Branches, stores and calls.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, MemFlagsData, Signature, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use fud3_sim_netlist::scratch::LOG;
use fud3_sim_netlist::{Address, Memory, Operand, Slot, Step, Store, Temp, Timing, mask};
use rustc_hash::FxHashMap;

use super::Constant;
use super::value::container;

/// The words of a log entry: the number of the word that is written, the bits, and the value.
pub(crate) const LOG_ENTRY: usize = 3;
/// Set in the word's number of a delayed write. No state that is compiled has so many words.
pub(crate) const DELAYED: u64 = 1 << 30;

pub(super) const TRUSTED: MemFlagsData = MemFlagsData::trusted();

pub(super) struct Emitter<'a> {
    pub builder: FunctionBuilder<'a>,
    /// The addresses of the state, the scratch and the constants.
    pub state: Value,
    pub scratch: Value,
    pub table: Value,
    pub constants: Vec<Constant>,
    pub temps: FxHashMap<Temp, Variable>,
    /// The most that it can add to the log.
    pub log_words: usize,
    /// Of the other parts.
    pub part_signature: Signature,
}

impl Emitter<'_> {
    /// Goes on in a block whose predecessors are all there.
    pub fn enter(&mut self, block: Block) {
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    pub fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Let { temp, width, op, operands } => {
                    let value = self.compute(*op, *width, operands);
                    self.define(*temp, *width, value);
                }
                Step::Copy(temp, operand) => {
                    let value = self.operand(*operand);
                    self.define(*temp, operand.width, value);
                }
                Step::Store(store) => self.store(store),
                Step::Branch(selector, arms) => {
                    stacker::maybe_grow(128 << 10, 4 << 20, || self.branch(*selector, arms))
                }
                Step::Call(part) => self.call(*part),
            }
        }
    }

    pub fn variable(&mut self, temp: Temp, width: u32) -> Variable {
        *self.temps.entry(temp).or_insert_with(|| self.builder.declare_var(container(width)))
    }

    fn define(&mut self, temp: Temp, width: u32, value: Value) {
        let variable = self.variable(temp, width);
        self.builder.def_var(variable, value);
    }

    fn branch(&mut self, selector: Operand, arms: &[Vec<Step>]) {
        let join = self.builder.create_block();
        let blocks: Vec<Block> =
            arms.iter().map(|arm| if arm.is_empty() { join } else { self.builder.create_block() }).collect();
        if let [otherwise, then] = blocks[..] {
            let condition = self.operand(selector);
            self.builder.ins().brif(condition, then, &[], otherwise, &[]);
        } else {
            let number = if selector.width > 32 { self.clamped(selector, arms.len()) } else { self.operand(selector) };
            let number = self.convert(number, I32);
            let mut calls: Vec<_> = blocks.iter().map(|&block| self.builder.func.dfg.block_call(block, &[])).collect();
            let last = calls.pop().expect("a branch has arms");
            let table = self.builder.create_jump_table(JumpTableData::new(last, &calls));
            self.builder.ins().br_table(number, table);
        }
        for (arm, block) in arms.iter().zip(blocks).filter(|(arm, _)| !arm.is_empty()) {
            self.enter(block);
            self.steps(arm);
            self.builder.ins().jump(join, &[]);
        }
        self.enter(join);
    }

    fn call(&mut self, part: usize) {
        let [code, constants] = [Constant::CodeOf(part), Constant::ConstantsOf(part)].map(|constant| {
            self.constants.push(constant);
            self.builder.ins().load(I64, TRUSTED, self.table, 8 * (self.constants.len() as i32 - 1))
        });
        let signature = self.builder.import_signature(self.part_signature.clone());
        let once = self.builder.ins().iconst(I64, 1);
        self.builder.ins().call_indirect(signature, code, &[self.state, self.scratch, constants, once]);
    }

    fn store(&mut self, store: &Store) {
        let Address::Element(memory, index) = store.address else { return self.store_within(store) };
        let Some(exists) = self.exists(memory, index) else { return self.store_within(store) };
        let [within, join] = [(); 2].map(|()| self.builder.create_block());
        self.builder.ins().brif(exists, within, &[], join, &[]);
        self.enter(within);
        self.store_within(store);
        self.builder.ins().jump(join, &[]);
        self.enter(join);
    }

    /// Whether an index is within a memory, or `None` if its width makes sure of that.
    pub fn exists(&mut self, memory: Memory, index: Operand) -> Option<Value> {
        (mask(index.width) >= memory.len.into()).then(|| {
            let index = self.operand(index);
            self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, index, i64::from(memory.len))
        })
    }

    fn store_within(&mut self, store: &Store) {
        if store.timing != Timing::Now {
            return self.log(store);
        }
        let (base, offset) = match store.address {
            Address::Word(slot) => self.address(slot),
            Address::Element(memory, index) => {
                let index = self.operand(index);
                self.element(memory, index)
            }
        };
        let width = store.value.width;
        let mut value = self.operand(store.value);
        if store.bits.value() != Some(mask(width)) {
            let old = self.builder.ins().load(container(width), TRUSTED, base, offset);
            let others = match store.bits.value() {
                Some(bits) => self.constant(!bits & mask(width), width),
                None => {
                    let bits = self.operand(store.bits);
                    self.builder.ins().bnot(bits)
                }
            };
            let kept = self.builder.ins().band(old, others);
            value = self.builder.ins().bor(kept, value);
        }
        self.builder.ins().store(TRUSTED, value, base, offset);
    }

    fn log(&mut self, store: &Store) {
        let mark = if store.timing == Timing::Delayed { DELAYED } else { 0 };
        let word = match store.address {
            Address::Word(Slot::State(word)) => self.constant(u64::from(word) | mark, 64),
            Address::Word(Slot::Scratch(_)) => unreachable!("only the state is written through the log"),
            Address::Element(memory, index) => {
                let index = self.operand_as(index, I64);
                self.builder.ins().iadd_imm_u(index, (u64::from(memory.base) | mark) as i64)
            }
        };
        let entry: [Value; LOG_ENTRY] = [word, self.operand_as(store.bits, I64), self.operand_as(store.value, I64)];
        let end = self.load(Slot::Scratch(LOG), I64);
        for (n, field) in (0..).zip(entry) {
            self.builder.ins().store(TRUSTED, field, end, 8 * n);
        }
        let end = self.builder.ins().iadd_imm_u(end, 8 * LOG_ENTRY as i64);
        self.builder.ins().store(TRUSTED, end, self.scratch, 8 * LOG as i32);
        self.log_words += LOG_ENTRY;
    }
}

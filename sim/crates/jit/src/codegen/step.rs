//! Branches, stores and calls.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, JumpTableData, MemFlagsData, Signature, Value};
use cranelift_frontend::FunctionBuilder;
use fud3_sim_netlist::scratch::LOG;
use fud3_sim_netlist::{Address, Memory, Operand, Slot, Source, Step, Store, Temp, Timing, mask};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Constant;
use super::value::{Held, container};

/// The words of a log entry: the number of the word that is written, the bits, and the value.
pub(crate) const LOG_ENTRY: usize = 3;
/// Set in the word's number of a delayed write. No state that is compiled has so many words.
pub(crate) const DELAYED: u64 = 1 << 30;
/// Set there for a write of which something may want to hear.
pub(crate) const HEARD: u64 = 1 << 31;

pub(super) const TRUSTED: MemFlagsData = MemFlagsData::trusted();

pub(super) struct Emitter<'a> {
    pub builder: FunctionBuilder<'a>,
    /// The addresses of the state, the scratch and the constants.
    pub state: Value,
    pub scratch: Value,
    pub table: Value,
    pub constants: Vec<Constant>,
    pub temps: FxHashMap<Temp, Held>,
    /// The most that it can add to the log.
    pub log_words: usize,
    /// Where the log ends, as an address and an offset, while the scratch does not say.
    pub log_end: Option<(Value, i32)>,
    /// Whether the present arm seldom runs.
    pub is_cold: bool,
    /// Of the other parts.
    pub part_signature: Signature,
}

fn deep(level: impl FnOnce()) {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}

impl Emitter<'_> {
    /// Goes on in a block whose predecessors are all there.
    pub fn enter(&mut self, block: Block) {
        if self.is_cold {
            self.builder.set_cold_block(block);
        }
        self.builder.seal_block(block);
        self.builder.switch_to_block(block);
    }

    /// Gives a variable to each temporary that is read outside the arm that computes it. `open` has the others.
    pub fn declare_escaping(&mut self, steps: &[Step], open: &mut FxHashSet<Temp>) {
        for step in steps {
            for Operand { width, source } in step.operands() {
                if let Source::Temp(temp) = source
                    && !open.contains(&temp)
                {
                    self.held(temp, width);
                }
            }
            match step {
                Step::Let { temp, .. } => _ = open.insert(*temp),
                Step::Branch(_, arms) => arms.iter().for_each(|arm| deep(|| self.declare_escaping(arm, open))),
                _ => {}
            }
        }
        for step in steps {
            if let Step::Let { temp, .. } = step {
                open.remove(temp);
            }
        }
    }

    pub fn steps(&mut self, steps: &[Step]) {
        for step in steps {
            match step {
                Step::Let { temp, width, op, operands } => {
                    let held = self.compute(*op, *width, operands);
                    if let Some(Held::Variable(variable)) = self.temps.insert(*temp, held) {
                        let value = self.operand(Operand { width: *width, source: Source::Temp(*temp) });
                        self.builder.def_var(variable, value);
                        self.temps.insert(*temp, Held::Variable(variable));
                    }
                }
                Step::Copy(temp, operand) => {
                    let value = self.operand(*operand);
                    let Held::Variable(variable) = self.held(*temp, operand.width) else {
                        unreachable!("a temporary that is copied to is never computed")
                    };
                    self.builder.def_var(variable, value);
                }
                Step::Store(store) => self.store(store),
                Step::Branch(selector, arms) => deep(|| self.branch(*selector, arms)),
                Step::Call(part) => self.call(*part),
                Step::Cold => {}
            }
        }
        self.close_log();
    }

    pub fn held(&mut self, temp: Temp, width: u32) -> Held {
        *self.temps.entry(temp).or_insert_with(|| Held::Variable(self.builder.declare_var(container(width))))
    }

    fn branch(&mut self, selector: Operand, arms: &[Vec<Step>]) {
        self.close_log();
        let join = self.builder.create_block();
        let blocks: Vec<Block> =
            arms.iter().map(|arm| if arm.is_empty() { join } else { self.builder.create_block() }).collect();
        if let [otherwise, then] = blocks[..] {
            let condition = self.condition(selector);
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
            let was_cold = self.is_cold;
            self.is_cold |= arm.iter().any(|step| matches!(step, Step::Cold));
            self.enter(block);
            self.steps(arm);
            self.is_cold = was_cold;
            self.builder.ins().jump(join, &[]);
        }
        self.enter(join);
    }

    fn call(&mut self, part: usize) {
        self.close_log();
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
        self.close_log();
        let [within, join] = [(); 2].map(|()| self.builder.create_block());
        self.builder.ins().brif(exists, within, &[], join, &[]);
        self.enter(within);
        self.store_within(store);
        self.close_log();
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
        if store.bits == store.value && store.bits.value() != Some(mask(width)) {
            let old = self.builder.ins().load(container(width), TRUSTED, base, offset);
            value = self.builder.ins().bor(old, value);
        } else if store.bits.value() != Some(mask(width)) {
            let old = self.builder.ins().load(container(width), TRUSTED, base, offset);
            let others = match store.bits.value() {
                Some(bits) => self.constant(!bits & mask(width), width),
                None => {
                    let bits = self.operand(store.bits);
                    self.builder.ins().bnot(bits)
                }
            };
            let kept = self.builder.ins().band(old, others);
            value = if store.value.value() == Some(0) { kept } else { self.builder.ins().bor(kept, value) };
        }
        self.builder.ins().store(TRUSTED, value, base, offset);
    }

    fn log(&mut self, store: &Store) {
        let mark = match store.timing {
            Timing::Delayed => DELAYED,
            Timing::Logged => HEARD,
            Timing::Now | Timing::Silent => 0,
        };
        let word = match store.address {
            Address::Word(Slot::State(word)) => self.constant(u64::from(word) | mark, 64),
            Address::Word(Slot::Scratch(_)) => unreachable!("only the state is written through the log"),
            Address::Element(memory, index) => {
                let index = self.operand_as(index, I64);
                self.builder.ins().iadd_imm_u(index, (u64::from(memory.base) | mark) as i64)
            }
        };
        let entry: [Value; LOG_ENTRY] = [word, self.operand_as(store.bits, I64), self.operand_as(store.value, I64)];
        let (end, mut offset) = self.log_end.unwrap_or_else(|| (self.load(Slot::Scratch(LOG), I64), 0));
        for field in entry {
            self.builder.ins().store(TRUSTED, field, end, offset);
            offset += 8;
        }
        self.log_end = Some((end, offset));
        self.log_words += LOG_ENTRY;
    }

    /// Stores where the log ends, before anything that may go another way.
    fn close_log(&mut self) {
        if let Some((end, offset)) = self.log_end.take() {
            let end = self.builder.ins().iadd_imm_u(end, i64::from(offset));
            self.builder.ins().store(TRUSTED, end, self.scratch, 8 * LOG as i32);
        }
    }
}

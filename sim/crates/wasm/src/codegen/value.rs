//! Operands and operators. Each leaves one value on the stack, in the low bits of 64, with zeros above.
//!
//! WebAssembly's shifts wrap their amount and its divisions trap. A design's do neither.

use fud3_sim_netlist::{Address, Memory, Op, Operand, Source, mask};
use wasm_encoder::{BlockType, InstructionSink, ValType};

use super::map::{WORD, word};
use super::step::{Emitter, SPARE};

const GIVES_VALUE: BlockType = BlockType::Result(ValType::I64);

impl Emitter<'_> {
    pub fn push(&mut self, operand: Operand) -> InstructionSink<'_> {
        match operand.source {
            Source::Const(value) => _ = self.code().i64_const(value as i64),
            Source::Word(slot) => self.load(Address::Word(slot)),
            Source::Temp(temp) => {
                let local = self.local(temp);
                self.code().local_get(local);
            }
        }
        self.code()
    }

    fn load(&mut self, address: Address) {
        let offset = self.locate(address);
        self.code().i64_load(word(offset));
    }

    /// With copies of its sign above its width.
    fn push_signed(&mut self, operand: Operand) -> InstructionSink<'_> {
        let spare = i64::from(64 - operand.width);
        self.push(operand).i64_const(spare).i64_shl().i64_const(spare).i64_shr_s();
        self.code()
    }

    fn push_as(&mut self, operand: Operand, is_signed: bool) -> InstructionSink<'_> {
        if is_signed { self.push_signed(operand) } else { self.push(operand) }
    }

    /// The operand, or `most` if that is less.
    pub fn clamped(&mut self, operand: Operand, most: u64) -> InstructionSink<'_> {
        self.push(operand);
        if mask(operand.width) > most {
            self.code().i64_const(most as i64);
            self.push(operand).i64_const(most as i64).i64_lt_u().select();
        }
        self.code()
    }

    pub fn compute(&mut self, op: Op, width: u32, operands: &[Operand]) {
        match (op, operands) {
            (Op::Concat, _) => self.concat(operands),
            (Op::Pick, &[selector, ref arms @ ..]) => self.pick(selector, arms),
            (Op::Read(memory), &[index]) => self.read(memory, index),
            (Op::Not, &[a]) => _ = self.push(a).i64_const(mask(width) as i64).i64_xor(),
            (Op::CountOnes, &[a]) => _ = self.push(a).i64_popcnt(),
            (Op::SignExtend, &[a]) => _ = self.push_signed(a),
            (Op::Slice(offset), &[a]) => _ = self.push(a).i64_const(offset.into()).i64_shr_u(),
            (Op::ShiftLeft | Op::ShiftRight | Op::SignedShiftRight, &[a, b]) => self.shift(op, a, b),
            (Op::Div | Op::Rem | Op::SignedDiv | Op::SignedRem, &[a, b]) => self.divide(op, a, b),
            (Op::MulHigh, &[a, b]) => self.multiply_high(a, b),
            (_, &[a, b]) => self.binary(op, a, b),
            _ => unreachable!("{op:?} with {} operands", operands.len()),
        }
        let fits = matches!(op, Op::Concat | Op::Pick | Op::Read(_) | Op::Not | Op::And | Op::Or | Op::Xor)
            || matches!(op, Op::Equal | Op::Less | Op::SignedLess | Op::ShiftRight | Op::Div | Op::Rem);
        if !fits && width < 64 {
            self.code().i64_const(mask(width) as i64).i64_and();
        }
    }

    fn read(&mut self, memory: Memory, index: Operand) {
        if !self.test_index(memory, index) {
            return self.load(Address::Element(memory, index));
        }
        self.code().if_(GIVES_VALUE);
        self.load(Address::Element(memory, index));
        self.code().else_().i64_const(0).end();
    }

    fn binary(&mut self, op: Op, a: Operand, b: Operand) {
        self.push_as(a, op == Op::SignedLess);
        let mut code = self.push_as(b, op == Op::SignedLess);
        match op {
            Op::And => code.i64_and(),
            Op::Or => code.i64_or(),
            Op::Xor => code.i64_xor(),
            Op::Add => code.i64_add(),
            Op::Sub => code.i64_sub(),
            Op::Mul => code.i64_mul(),
            Op::Equal => code.i64_eq().i64_extend_i32_u(),
            Op::Less => code.i64_lt_u().i64_extend_i32_u(),
            Op::SignedLess => code.i64_lt_s().i64_extend_i32_u(),
            _ => unreachable!("{op:?} is not binary"),
        };
    }

    fn shift(&mut self, op: Op, a: Operand, amount: Operand) {
        if op == Op::SignedShiftRight {
            self.push_signed(a);
            self.clamped(amount, 63).i64_shr_s();
            return;
        }
        self.push(a);
        let mut code = self.push(amount);
        if op == Op::ShiftLeft {
            code.i64_shl()
        } else {
            code.i64_shr_u()
        };
        if mask(amount.width) >= 64 {
            self.code().i64_const(0);
            self.push(amount).i64_const(64).i64_lt_u().select();
        }
    }

    fn divide(&mut self, op: Op, a: Operand, b: Operand) {
        let is_signed = matches!(op, Op::SignedDiv | Op::SignedRem);
        // Dividing by 0 traps, and so does the least integer by -1. For both, the product is the quotient.
        let first_safe = if is_signed { 2 } else { 1 };
        self.push_as(b, is_signed).local_tee(SPARE).i64_const(is_signed.into()).i64_add();
        self.code().i64_const(first_safe).i64_ge_u().if_(GIVES_VALUE);
        let mut code = self.push_as(a, is_signed);
        match op {
            Op::Div => code.local_get(SPARE).i64_div_u(),
            Op::Rem => code.local_get(SPARE).i64_rem_u(),
            Op::SignedDiv => code.local_get(SPARE).i64_div_s(),
            _ => code.local_get(SPARE).i64_rem_s(),
        };
        code.else_();
        if op == Op::SignedDiv {
            self.push(a).local_get(SPARE).i64_mul().end();
        } else {
            self.code().i64_const(0).end();
        }
    }

    /// Long multiplication, with halves of words for digits.
    fn multiply_high(&mut self, a: Operand, b: Operand) {
        const LOW: i64 = mask(32) as i64;
        let product = |this: &mut Self, a_shift: i64, b_shift: i64| {
            this.push(a).i64_const(a_shift).i64_shr_u().i64_const(LOW).i64_and();
            this.push(b).i64_const(b_shift).i64_shr_u().i64_const(LOW).i64_and().i64_mul();
        };
        product(self, 0, 0);
        self.code().i64_const(32).i64_shr_u();
        product(self, 32, 0);
        self.code().i64_add().local_tee(SPARE).i64_const(LOW).i64_and();
        product(self, 0, 32);
        self.code().i64_add().i64_const(32).i64_shr_u().local_get(SPARE).i64_const(32).i64_shr_u().i64_add();
        product(self, 32, 32);
        self.code().i64_add();
    }

    fn concat(&mut self, parts: &[Operand]) {
        let mut offset = 0;
        for (n, &part) in parts.iter().enumerate() {
            let mut code = self.push(part);
            if n > 0 {
                code.i64_const(offset).i64_shl().i64_or();
            }
            offset += i64::from(part.width);
        }
    }

    fn pick(&mut self, selector: Operand, arms: &[Operand]) {
        if let &[otherwise, then] = arms {
            self.push(otherwise);
            self.push(then);
            self.push(selector).i64_eqz().select();
        } else if let Some(values) = arms.iter().map(|arm| arm.value()).collect::<Option<Vec<u64>>>() {
            let table = self.map.add_constants(&values);
            let mut code = self.clamped(selector, arms.len() as u64 - 1);
            code.i32_wrap_i64().i32_const(WORD as i32).i32_mul().i64_load(word(table));
        } else {
            self.switch(selector, arms.len(), &|this, n| _ = this.push(arms[n]).local_set(SPARE));
            self.code().local_get(SPARE);
        }
    }
}

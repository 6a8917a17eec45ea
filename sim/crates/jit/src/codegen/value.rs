//! Operands and operators. A value lies in the low bits of its container, with zeros above.
//!
//! The machine's shifts wrap their amount and its divisions trap. A design's do neither.

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{InstBuilder, InstructionData, Type, Value};
use cranelift_frontend::Variable;
use fud3_sim_netlist::{Memory, Op, Operand, Slot, Source, mask};

use super::Constant;
use super::step::{Emitter, TRUSTED};

pub(super) fn container(width: u32) -> Type {
    if width <= 32 { I32 } else { I64 }
}

/// Where a temporary is.
#[derive(Clone, Copy)]
pub(super) enum Held {
    /// It is assigned in several arms.
    Variable(Variable),
    /// In its container, or in the byte that a comparison gives.
    Value(Value),
    /// It is one bit of a value. Each use takes it out in the way that suits it.
    Bit(Value, u32),
}

impl Emitter<'_> {
    pub fn address(&mut self, slot: Slot) -> (Value, i32) {
        match slot {
            Slot::State(word) => self.displaced(self.state, word),
            Slot::Scratch(word) => self.displaced(self.scratch, word),
        }
    }

    pub fn element(&mut self, memory: Memory, index: Value) -> (Value, i32) {
        let address = self.indexed(self.state, index);
        self.displaced(address, memory.base)
    }

    /// A base and an offset in bytes. An instruction holds an offset of less than 2 GiB, and the state can be larger.
    fn displaced(&mut self, base: Value, words: u32) -> (Value, i32) {
        let bytes = 8 * i64::from(words);
        i32::try_from(bytes).map_or_else(|_| (self.builder.ins().iadd_imm_u(base, bytes), 0), |offset| (base, offset))
    }

    /// The address of a word, counted from `base`.
    pub fn indexed(&mut self, base: Value, index: Value) -> Value {
        let index = self.convert(index, I64);
        let offset = self.builder.ins().ishl_imm_u(index, 3);
        self.builder.ins().iadd(base, offset)
    }

    pub fn load(&mut self, slot: Slot, ty: Type) -> Value {
        let (base, offset) = self.address(slot);
        self.builder.ins().load(ty, TRUSTED, base, offset)
    }

    pub fn constant(&mut self, value: u64, width: u32) -> Value {
        self.builder.ins().iconst(container(width), value as i64)
    }

    pub fn operand(&mut self, operand: Operand) -> Value {
        self.operand_as(operand, container(operand.width))
    }

    pub fn operand_as(&mut self, operand: Operand, ty: Type) -> Value {
        if let Some(value) = operand.value() {
            return self.builder.ins().iconst(ty, (value & mask(ty.bits())) as i64);
        }
        let value = self.as_held(operand);
        self.convert(value, ty)
    }

    /// In whichever type costs nothing.
    fn as_held(&mut self, operand: Operand) -> Value {
        match operand.source {
            Source::Const(value) => self.constant(value, operand.width),
            Source::Word(slot) => self.load(slot, container(operand.width)),
            Source::Temp(temp) => match self.held(temp, operand.width) {
                Held::Variable(variable) => self.builder.use_var(variable),
                Held::Value(value) => value,
                Held::Bit(whole, bit) => {
                    let low = self.moved_down(whole, bit);
                    self.builder.ins().band_imm_u(low, 1)
                }
            },
        }
    }

    /// The value that an operand is one bit of, and which.
    fn as_bit(&self, operand: Operand) -> Option<(Value, u32)> {
        let Source::Temp(temp) = operand.source else { return None };
        if let Some(&Held::Bit(whole, bit)) = self.temps.get(&temp) { Some((whole, bit)) } else { None }
    }

    fn moved_down(&mut self, whole: Value, bit: u32) -> Value {
        let low = if bit == 0 { whole } else { self.builder.ins().ushr_imm_u(whole, i64::from(bit)) };
        self.convert(low, I32)
    }

    /// A value that is zero just where the operand is.
    pub fn condition(&mut self, operand: Operand) -> Value {
        match self.as_bit(operand) {
            Some((whole, bit @ ..31)) => self.builder.ins().band_imm_u(whole, 1 << bit),
            _ => self.as_held(operand),
        }
    }

    pub fn convert(&mut self, value: Value, ty: Type) -> Value {
        match self.builder.func.dfg.value_type(value).bits().cmp(&ty.bits()) {
            std::cmp::Ordering::Less => self.builder.ins().uextend(ty, value),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.builder.ins().ireduce(ty, value),
        }
    }

    /// Clears what lies above the width.
    fn truncate(&mut self, value: Value, width: u32) -> Value {
        let value = self.convert(value, container(width));
        if width == container(width).bits() { value } else { self.builder.ins().band_imm_u(value, mask(width) as i64) }
    }

    /// With copies of its sign above its width.
    fn signed(&mut self, operand: Operand, ty: Type) -> Value {
        let value = self.operand_as(operand, ty);
        let spare = i64::from(ty.bits() - operand.width);
        if spare == 0 {
            return value;
        }
        let high = self.builder.ins().ishl_imm_u(value, spare);
        self.builder.ins().sshr_imm_u(high, spare)
    }

    /// The number of one of `count` things, the last for any that is larger.
    pub fn clamped(&mut self, number: Operand, count: usize) -> Value {
        let value = self.operand(number);
        let last = count as u64 - 1;
        if mask(number.width) <= last {
            return value;
        }
        let last = self.constant(last, number.width);
        self.builder.ins().umin(value, last)
    }

    pub fn compute(&mut self, op: Op, width: u32, operands: &[Operand]) -> Held {
        match (op, operands) {
            (Op::Slice(bit), &[whole]) if width == 1 && bit + 1 < whole.width => Held::Bit(self.operand(whole), bit),
            (Op::And | Op::Or | Op::Xor, &[a, b]) if width == 1 => self.gate(op, a, b),
            (Op::Not, &[a]) if width == 1 => {
                let value = self.as_held(a);
                Held::Value(match self.comparison(value) {
                    Some((cond, [x, y])) => self.builder.ins().icmp(cond.complement(), x, y),
                    None => self.builder.ins().bxor_imm_u(value, 1),
                })
            }
            _ => Held::Value(self.compute_value(op, width, operands)),
        }
    }

    /// The comparison that gives a value, if one does.
    fn comparison(&self, value: Value) -> Option<(IntCC, [Value; 2])> {
        let dfg = &self.builder.func.dfg;
        match dfg.insts[dfg.value_def(value).inst()?] {
            InstructionData::IntCompare { cond, args, .. } => Some((cond, args)),
            _ => None,
        }
    }

    /// The bits above a bit of some value are cleared only once they matter.
    fn gate(&mut self, op: Op, a: Operand, b: Operand) -> Held {
        let bits = [a, b].map(|operand| self.as_bit(operand));
        let [mut x, mut y] = [(a, bits[0]), (b, bits[1])].map(|(operand, bit)| match bit {
            Some((whole, bit)) => self.moved_down(whole, bit),
            None => self.as_held(operand),
        });
        if [x, y].iter().any(|&value| self.builder.func.dfg.value_type(value) != I8) {
            [x, y] = [x, y].map(|value| self.convert(value, I32));
        }
        let ins = self.builder.ins();
        let value = match op {
            Op::And => ins.band(x, y),
            Op::Or => ins.bor(x, y),
            _ => ins.bxor(x, y),
        };
        let is_clean = if op == Op::And { bits.iter().any(Option::is_none) } else { bits.iter().all(Option::is_none) };
        if is_clean { Held::Value(value) } else { Held::Bit(value, 0) }
    }

    fn compute_value(&mut self, op: Op, width: u32, operands: &[Operand]) -> Value {
        match (op, operands) {
            (Op::Concat, _) => self.concat(width, operands),
            (Op::Call(entry), &[guard, ref arguments @ ..]) => {
                let word = self.call_c(entry, guard, arguments);
                self.truncate(word, width)
            }
            (Op::Pick, &[selector, ref arms @ ..]) => self.pick(width, selector, arms),
            (_, &[a]) => self.unary(op, width, a),
            (Op::ShiftLeft | Op::ShiftRight | Op::SignedShiftRight, &[a, b]) => self.shift(op, a, b),
            (Op::Div | Op::Rem | Op::SignedDiv | Op::SignedRem, &[a, b]) => self.divide(op, a, b),
            (_, &[a, b]) => self.binary(op, a, b),
            _ => unreachable!("{op:?} with {} operands", operands.len()),
        }
    }

    fn unary(&mut self, op: Op, width: u32, operand: Operand) -> Value {
        match op {
            Op::Read(memory) => self.read(memory, width, operand),
            Op::SignExtend => {
                let value = self.signed(operand, container(width));
                self.truncate(value, width)
            }
            Op::Not => {
                let value = self.operand(operand);
                self.builder.ins().bxor_imm_u(value, mask(width) as i64)
            }
            Op::CountOnes => {
                let value = self.operand_as(operand, container(operand.width.max(32)));
                let count = self.builder.ins().popcnt(value);
                self.truncate(count, width)
            }
            Op::Slice(offset) => {
                let value = self.operand(operand);
                let value = if offset == 0 { value } else { self.builder.ins().ushr_imm_u(value, i64::from(offset)) };
                if offset + width == operand.width {
                    self.convert(value, container(width))
                } else {
                    self.truncate(value, width)
                }
            }
            _ => unreachable!("{op:?} is not unary"),
        }
    }

    fn read(&mut self, memory: Memory, width: u32, index: Operand) -> Value {
        let exists = self.exists(memory, index);
        let index = self.operand(index);
        let index = exists.map_or(index, |exists| self.or_zero(exists, index));
        let (base, offset) = self.element(memory, index);
        let value = self.builder.ins().load(container(width), TRUSTED, base, offset);
        exists.map_or(value, |exists| self.or_zero(exists, value))
    }

    fn or_zero(&mut self, condition: Value, value: Value) -> Value {
        let ty = self.builder.func.dfg.value_type(value);
        let zero = self.builder.ins().iconst(ty, 0);
        self.builder.ins().select(condition, value, zero)
    }

    fn binary(&mut self, op: Op, a: Operand, b: Operand) -> Value {
        let [x, y] = [a, b].map(|operand| match op {
            Op::SignedLess => self.signed(operand, container(operand.width)),
            _ => self.operand(operand),
        });
        let ins = self.builder.ins();
        let value = match op {
            Op::And => ins.band(x, y),
            Op::Or => ins.bor(x, y),
            Op::Xor => ins.bxor(x, y),
            Op::Add => ins.iadd(x, y),
            Op::Sub => ins.isub(x, y),
            Op::Mul => ins.imul(x, y),
            Op::MulHigh => ins.umulhi(x, y),
            Op::Equal => ins.icmp(IntCC::Equal, x, y),
            Op::Less => ins.icmp(IntCC::UnsignedLessThan, x, y),
            Op::SignedLess => ins.icmp(IntCC::SignedLessThan, x, y),
            _ => unreachable!("{op:?} is not binary"),
        };
        if matches!(op, Op::Add | Op::Sub | Op::Mul) { self.truncate(value, a.width) } else { value }
    }

    fn shift(&mut self, op: Op, a: Operand, amount: Operand) -> Value {
        let ty = container(a.width);
        if op == Op::SignedShiftRight {
            let value = self.signed(a, ty);
            let amount = self.clamped(amount, ty.bits() as usize);
            let shifted = self.builder.ins().sshr(value, amount);
            return self.truncate(shifted, a.width);
        }
        let value = self.operand(a);
        let by = self.operand(amount);
        let shifted = if op == Op::ShiftRight {
            self.builder.ins().ushr(value, by)
        } else {
            let shifted = self.builder.ins().ishl(value, by);
            self.truncate(shifted, a.width)
        };
        if mask(amount.width) < ty.bits().into() {
            return shifted;
        }
        let within = self.builder.ins().icmp_imm_u(IntCC::UnsignedLessThan, by, i64::from(ty.bits()));
        self.or_zero(within, shifted)
    }

    fn divide(&mut self, op: Op, a: Operand, b: Operand) -> Value {
        let ty = container(a.width.max(32));
        let is_signed = matches!(op, Op::SignedDiv | Op::SignedRem);
        let [x, y] =
            [a, b].map(|operand| if is_signed { self.signed(operand, ty) } else { self.operand_as(operand, ty) });
        // Dividing by 1 instead of by 0, or of by -1, which overflows, leaves a result that is easily mended.
        let moved = self.builder.ins().iadd_imm_u(y, i64::from(is_signed));
        let safe = self.builder.ins().icmp_imm_u(IntCC::UnsignedGreaterThan, moved, i64::from(is_signed));
        let one = self.builder.ins().iconst(ty, 1);
        let divisor = self.builder.ins().select(safe, y, one);
        let result = match op {
            Op::Rem => self.builder.ins().urem(x, divisor),
            Op::SignedRem => self.builder.ins().srem(x, divisor),
            _ => {
                let ins = self.builder.ins();
                let quotient = if is_signed { ins.sdiv(x, divisor) } else { ins.udiv(x, divisor) };
                let mended = self.builder.ins().imul(x, y);
                self.builder.ins().select(safe, quotient, mended)
            }
        };
        self.truncate(result, a.width)
    }

    fn concat(&mut self, width: u32, parts: &[Operand]) -> Value {
        let mut fixed = 0;
        let mut joined = None;
        let mut offset = 0;
        for &part in parts {
            if let Some(value) = part.value() {
                fixed |= value << offset;
            } else {
                let value = self.operand_as(part, container(width));
                let value = if offset == 0 { value } else { self.builder.ins().ishl_imm_u(value, i64::from(offset)) };
                joined = Some(joined.map_or(value, |lower| self.builder.ins().bor(lower, value)));
            }
            offset += part.width;
        }
        match joined {
            Some(joined) if fixed == 0 => joined,
            Some(joined) => self.builder.ins().bor_imm_u(joined, fixed as i64),
            None => self.constant(fixed, width),
        }
    }

    fn pick(&mut self, width: u32, selector: Operand, arms: &[Operand]) -> Value {
        if let &[otherwise, then] = arms {
            let is_stored = selector.width == 1 && matches!(selector.source, Source::Word(_));
            if is_stored && otherwise.value() == Some(0) {
                let bit = self.operand_as(selector, container(width));
                let all = self.builder.ins().ineg(bit);
                let then = self.operand(then);
                return self.builder.ins().band(all, then);
            }
            let [otherwise, then] = [otherwise, then].map(|operand| self.operand(operand));
            let condition = self.condition(selector);
            return self.builder.ins().select(condition, then, otherwise);
        }
        if let Some(values) = arms.iter().map(|arm| arm.value()).collect::<Option<Vec<u64>>>() {
            return self.look_up(width, selector, &values);
        }
        let (&last, others) = arms.split_last().expect("a pick has arms");
        let number = self.operand_as(selector, container(selector.width.max(32)));
        let last_value = self.operand(last);
        (0..).zip(others).filter(|&(_, &arm)| arm != last).fold(last_value, |rest, (n, &arm)| {
            let value = self.operand(arm);
            let chosen = self.builder.ins().icmp_imm_u(IntCC::Equal, number, n);
            self.builder.ins().select(chosen, value, rest)
        })
    }

    fn look_up(&mut self, width: u32, selector: Operand, values: &[u64]) -> Value {
        let index = self.clamped(selector, values.len());
        let stride = width.next_power_of_two();
        if values.len() * stride as usize > 64 {
            let address = self.indexed(self.table, index);
            let first = self.constants.len();
            self.constants.extend(values.iter().map(|&value| Constant::Word(value)));
            return self.builder.ins().load(container(width), TRUSTED, address, 8 * first as i32);
        }
        let packed = values.iter().rev().fold(0, |high, value| high << stride | value);
        let packed = self.constant(packed, (values.len() as u32 * stride).max(32));
        let offset = if stride == 1 { index } else { self.builder.ins().ishl_imm_u(index, i64::from(stride.ilog2())) };
        let shifted = self.builder.ins().ushr(packed, offset);
        self.truncate(shifted, width)
    }
}

//! Calls of C, whose addresses are in the scratch, so that the code still needs no relocation.

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, Signature, StackSlotData, StackSlotKind, Value};
use fud3_sim_netlist::{Operand, Slot};

use super::step::{Emitter, TRUSTED};

impl Emitter<'_> {
    /// The whole word that [`Op::Call`](fud3_sim_netlist::Op::Call) gives.
    pub fn call_c(&mut self, entry: u32, guard: Operand, arguments: &[Operand]) -> Value {
        if guard.value() == Some(1) {
            return self.enter_c(entry, arguments);
        }
        let result = self.builder.declare_var(I64);
        let zero = self.builder.ins().iconst(I64, 0);
        self.builder.def_var(result, zero);
        let [taken, join] = [(); 2].map(|()| self.builder.create_block());
        let guard = self.operand(guard);
        self.builder.ins().brif(guard, taken, &[], join, &[]);
        self.enter(taken);
        let value = self.enter_c(entry, arguments);
        self.builder.def_var(result, value);
        self.builder.ins().jump(join, &[]);
        self.enter(join);
        self.builder.use_var(result)
    }

    fn enter_c(&mut self, entry: u32, arguments: &[Operand]) -> Value {
        let size = 8 * arguments.len() as u32;
        let slot = self.builder.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, size, 3));
        let words = self.builder.ins().stack_addr(I64, slot, 0);
        for (n, &argument) in (0..).zip(arguments) {
            let value = self.operand_as(argument, I64);
            self.builder.ins().store(TRUSTED, value, words, 8 * n);
        }
        let [code, context] = [entry, entry + 1].map(|word| self.load(Slot::Scratch(word), I64));
        let signature = Signature { params: vec![AbiParam::new(I64); 2], ..self.part_signature.clone() };
        let signature = self.builder.import_signature(signature);
        let call = self.builder.ins().call_indirect(signature, code, &[context, words]);
        self.builder.inst_results(call)[0]
    }
}

//! The function around a part's steps: `fn(state, scratch, constants, limit)`, which returns what is left of the
//! limit. Each run of the steps takes one from it.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{AbiParam, Block, Function, InstBuilder, Signature, Value};
use cranelift_codegen::isa::{CallConv, TargetIsa};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use fud3_sim_netlist::scratch::{LAST_VERSION, STATUS};
use fud3_sim_netlist::{Slot, Step};

use super::step::{Emitter, TRUSTED};
use super::{Constant, Outcome, Shape};
use crate::chain::{node, row};

pub(super) struct Built {
    pub constants: Vec<Constant>,
    pub log_words: usize,
}

fn signature(call_conv: CallConv) -> Signature {
    Signature { params: vec![AbiParam::new(I64); 4], returns: vec![AbiParam::new(I64)], call_conv }
}

pub(crate) fn signature_of(isa: &dyn TargetIsa, shape: Shape) -> Signature {
    signature(if matches!(shape, Shape::Link(_)) { CallConv::Tail } else { isa.default_call_conv() })
}

pub(super) fn build(
    isa: &dyn TargetIsa,
    function: &mut Function,
    context: &mut FunctionBuilderContext,
    steps: &[Step],
    shape: Shape,
) -> Built {
    let part_signature = signature_of(isa, Shape::Once);
    function.signature = signature_of(isa, shape);
    let mut builder = FunctionBuilder::new(function, context);
    let entry = builder.create_block();
    builder.append_block_params_for_function_params(entry);
    let &[state, scratch, table, limit] = builder.block_params(entry) else { unreachable!("as in the signature") };

    let constants = Default::default();
    let temps = Default::default();
    let mut emitter = Emitter {
        builder,
        state,
        scratch,
        table,
        constants,
        temps,
        log_words: 0,
        log_end: None,
        is_cold: false,
        part_signature,
    };
    emitter.enter(entry);
    emitter.declare_escaping(steps, &mut Default::default());
    let left = match shape {
        Shape::Once => emitter.once(steps, limit),
        Shape::Loop => emitter.repeat(steps, limit),
        // In a chain, the third argument is a node.
        Shape::Link(outcome) => emitter.link(steps, table, outcome, limit),
        Shape::Turn(outcome) => emitter.turn(steps, table, outcome),
        Shape::Starter => emitter.start(table, limit),
    };
    let Emitter { mut builder, constants, log_words, .. } = emitter;
    builder.ins().return_(&[left]);
    builder.finalize(isa.frontend_config());
    Built { constants, log_words }
}

impl Emitter<'_> {
    fn once(&mut self, steps: &[Step], limit: Value) -> Value {
        self.steps(steps);
        self.builder.ins().iadd_imm_s(limit, -1)
    }

    fn repeat(&mut self, steps: &[Step], limit: Value) -> Value {
        let [head, exit] = [(); 2].map(|()| self.builder.create_block());
        let before = self.builder.append_block_param(head, I64);
        self.builder.ins().jump(head, &[limit.into()]);
        self.builder.switch_to_block(head);
        let left = self.once(steps, before);
        self.leave_unless_quiet(left, exit);
        self.builder.ins().jump(head, &[left.into()]);
        self.builder.seal_block(head);
        self.enter(exit);
        left
    }

    fn start(&mut self, node: Value, limit: Value) -> Value {
        let code = self.field(node, node::CODE);
        let signature = self.builder.import_signature(signature(CallConv::Tail));
        let call = self.builder.ins().call_indirect(signature, code, &[self.state, self.scratch, node, limit]);
        self.builder.inst_results(call)[0]
    }

    /// Each link has a jump of its own, so the processor learns which successors each has.
    fn link(&mut self, steps: &[Step], node: Value, outcome: Outcome, limit: Value) -> Value {
        self.table = self.field(node, node::CONSTANTS);
        let left = self.once(steps, limit);
        let exit = self.cold_block();
        self.leave_unless_quiet(left, exit);
        self.find_row(node, outcome, exit, |this, row, code| {
            let next = this.field(row, row::NODE);
            let signature = this.builder.import_signature(signature(CallConv::Tail));
            this.builder.ins().return_call_indirect(signature, code, &[this.state, this.scratch, next, left]);
        });
        self.enter(exit);
        let number = self.field(node, node::NUMBER);
        self.builder.ins().store(TRUSTED, number, self.scratch, 8 * LAST_VERSION as i32);
        left
    }

    fn turn(&mut self, steps: &[Step], node: Value, outcome: Outcome) -> Value {
        self.table = self.field(node, node::CONSTANTS);
        self.steps(steps);
        let exit = self.cold_block();
        self.find_row(node, outcome, exit, |this, row, _| _ = this.builder.ins().return_(&[row]));
        self.enter(exit);
        self.builder.ins().iconst(I64, 0)
    }

    /// `found` gets the row of the outcome and its code, and must end the block.
    fn find_row(
        &mut self,
        node: Value,
        outcome: Outcome,
        otherwise: Block,
        found: impl FnOnce(&mut Self, Value, Value),
    ) {
        let [search, mismatch] = [(); 2].map(|()| self.builder.create_block());
        let rows = self.builder.ins().iadd_imm_u(node, 8 * node::ROWS as i64);
        self.builder.ins().jump(search, &[rows.into()]);

        let row = self.builder.append_block_param(search, I64);
        self.builder.switch_to_block(search);
        let code = self.field(row, row::CODE);
        self.go_on_if(code, otherwise);
        for n in 0..outcome.words {
            let actual = self.load(Slot::Scratch(outcome.first + n), I64);
            let expected = self.field(row, row::OUTCOME + n as usize);
            let same = self.builder.ins().icmp(IntCC::Equal, actual, expected);
            self.go_on_if(same, mismatch);
        }
        found(self, row, code);

        if outcome.words > 0 {
            self.enter(mismatch);
            let next_row = self.builder.ins().iadd_imm_u(row, 8 * (row::OUTCOME as i64 + i64::from(outcome.words)));
            self.builder.ins().jump(search, &[next_row.into()]);
        }
        self.builder.seal_block(search);
    }

    fn cold_block(&mut self) -> Block {
        let block = self.builder.create_block();
        self.builder.set_cold_block(block);
        block
    }

    fn field(&mut self, record: Value, word: usize) -> Value {
        self.builder.ins().load(I64, TRUSTED, record, 8 * word as i32)
    }

    fn leave_unless_quiet(&mut self, left: Value, exit: Block) {
        let status = self.load(Slot::Scratch(STATUS), I32);
        let quiet = self.builder.ins().icmp_imm_u(IntCC::Equal, status, 0);
        self.go_on_if(quiet, exit);
        self.go_on_if(left, exit);
    }

    fn go_on_if(&mut self, condition: Value, otherwise: Block) {
        let next = self.builder.create_block();
        self.builder.ins().brif(condition, next, &[], otherwise, &[]);
        self.enter(next);
    }
}

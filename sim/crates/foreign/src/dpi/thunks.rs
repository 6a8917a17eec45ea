//! Small pieces of machine code between a function's own signature and an array of words.
//!
//! The array has a word for each argument, and then one for the result.

use cranelift_codegen::ir::{
    AbiParam, InstBuilder, MemFlagsData, Signature, StackSlotData, StackSlotKind, Type, types,
};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};
use fud3_sim_ir::foreign::{CType, Direction, Formal, Function};

use super::marshal;

/// Calls a function of C on the words.
pub(super) type Thunk = unsafe extern "C" fn(words: *mut u64);

/// The same for machine code, which has the words of each vector in place of its address, and takes the result as is.
pub(super) type DirectThunk = unsafe extern "C" fn(words: *const u64) -> u64;

/// Serves a call from C of the export with this number.
pub(super) type Receiver = unsafe extern "C" fn(export: usize, words: *mut u64);

/// The code is never freed.
pub(super) struct Thunks(JITModule);

impl Thunks {
    pub fn new() -> Result<Self, String> {
        Ok(Self(JITModule::new(JITBuilder::new(default_libcall_names()).map_err(failed)?)))
    }

    /// Makes a [`Thunk`].
    pub fn import(&mut self, function: &Function, address: usize) -> Result<FuncId, String> {
        let callee = self.signature(function);
        let own = self.of_words(1);
        self.define(own, |b, parameters| {
            let words = parameters[0];
            let load = |(n, it): (i32, &AbiParam)| b.ins().load(it.value_type, MemFlagsData::trusted(), words, 8 * n);
            let arguments: Vec<_> = (0..).zip(&callee.params).map(load).collect();
            let call = call(b, callee, address, &arguments);
            if let Some(result) = call {
                b.ins().store(MemFlagsData::trusted(), result, words, 8 * arguments.len() as i32);
            }
            b.ins().return_(&[]);
        })
    }

    /// Makes a [`DirectThunk`], if the function takes and gives only bits.
    pub fn direct(&mut self, function: &Function, address: usize) -> Result<Option<FuncId>, String> {
        let mut types = function.formals.iter().map(|formal| &formal.ty).chain(&function.result);
        if !types.all(|ty| ty.width().is_some()) {
            return Ok(None);
        }
        let callee = self.signature(function);
        let own = Signature { returns: vec![AbiParam::new(types::I64)], ..self.of_words(1) };
        let made = self.define(own, |b, parameters| {
            let mut next = parameters[0];
            let mut arguments = Vec::new();
            for Formal { ty, .. } in &function.formals {
                let argument =
                    if ty.is_small() { b.ins().load(types::I64, MemFlagsData::trusted(), next, 0) } else { next };
                arguments.push(argument);
                next = b.ins().iadd_imm_u(next, marshal::size(ty).next_multiple_of(8) as i64);
            }
            let result = call(b, callee, address, &arguments);
            b.ins().return_(result.as_slice());
        });
        made.map(Some)
    }

    /// Makes a function that C can call as `function`.
    pub fn export(&mut self, function: &Function, number: usize, receiver: Receiver) -> Result<FuncId, String> {
        let own = self.signature(function);
        let result = own.returns.first().map(|result| result.value_type);
        let callee = self.of_words(2);
        self.define(own, |b, parameters| {
            let end = 8 * parameters.len() as u32;
            let slot = b.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, end + 8, 3));
            let words = b.ins().stack_addr(types::I64, slot, 0);
            let zero = b.ins().iconst(types::I64, 0);
            for (n, &value) in (0..).zip(parameters.iter().chain([&zero])) {
                b.ins().store(MemFlagsData::trusted(), zero, words, 8 * n);
                b.ins().store(MemFlagsData::trusted(), value, words, 8 * n);
            }
            let number = b.ins().iconst(types::I64, number as i64);
            call(b, callee, (receiver as *const ()).expose_provenance(), &[number, words]);
            let result = result.map(|ty| b.ins().load(ty, MemFlagsData::trusted(), words, end as i32));
            b.ins().return_(result.as_slice());
        })
    }

    /// Gives what tells the address of each.
    pub fn finish(mut self) -> Result<impl Fn(FuncId) -> *const u8, String> {
        self.0.finalize_definitions().map_err(failed)?;
        let module = std::mem::ManuallyDrop::new(self.0);
        Ok(move |id| module.get_finalized_function(id))
    }

    /// A whole word stands for any integer or pointer: the caller extends a short argument, and cuts a short result.
    fn signature(&self, function: &Function) -> Signature {
        let by_value = |ty: &CType| -> Type {
            match ty {
                CType::Double => types::F64,
                CType::Float => types::F32,
                _ => types::I64,
            }
        };
        let mut signature = self.0.make_signature();
        for formal in &function.formals {
            let ty = if formal.direction == Direction::Input { by_value(&formal.ty) } else { types::I64 };
            signature.params.push(AbiParam::new(ty));
        }
        signature.returns.push(AbiParam::new(function.result.as_ref().map_or(types::I64, by_value)));
        signature
    }

    fn of_words(&self, count: usize) -> Signature {
        Signature { params: vec![AbiParam::new(types::I64); count], ..self.0.make_signature() }
    }

    fn define(
        &mut self,
        signature: Signature,
        body: impl FnOnce(&mut FunctionBuilder, &[cranelift_codegen::ir::Value]),
    ) -> Result<FuncId, String> {
        let id = self.0.declare_anonymous_function(&signature).map_err(failed)?;
        let mut context = self.0.make_context();
        context.func.signature = signature;
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        let entry = builder.create_block();
        builder.append_block_params_for_function_params(entry);
        builder.switch_to_block(entry);
        builder.seal_block(entry);
        let parameters = builder.block_params(entry).to_vec();
        body(&mut builder, &parameters);
        builder.finalize(self.0.target_config());
        self.0.define_function(id, &mut context).map_err(failed)?;
        Ok(id)
    }
}

fn call(
    b: &mut FunctionBuilder,
    signature: Signature,
    address: usize,
    arguments: &[cranelift_codegen::ir::Value],
) -> Option<cranelift_codegen::ir::Value> {
    let signature = b.import_signature(signature);
    let address = b.ins().iconst(types::I64, address as i64);
    let call = b.ins().call_indirect(signature, address, arguments);
    b.inst_results(call).first().copied()
}

fn failed(error: impl std::fmt::Display) -> String {
    format!("cannot make the code that calls C: {error}")
}

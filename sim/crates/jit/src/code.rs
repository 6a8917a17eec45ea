//! Machine code in executable memory, which `cranelift-jit` provides.

use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

use cranelift_jit::{ArenaMemoryProvider, JITBuilder, JITModule};
use cranelift_module::{FuncId, Module, default_libcall_names};

use crate::Error;
use crate::codegen::{self, Constant, Needs, Object, Shape};

/// Cranelift lays a function's own constants out for this.
const ALIGNMENT: usize = 32;
/// The largest page of any system that is supported.
const PAGE: usize = 64 << 10;

/// A kernel that is ready to run.
pub(crate) struct Code {
    pub entry: usize,
    /// The constants of all its parts, the entry's first.
    constants: Box<[u64]>,
    pub needs: Needs,
    pub shape: Shape,
    _batch: Arc<Batch>,
}

impl Code {
    pub fn address(&self) -> u64 {
        self.entry as u64
    }

    pub fn constants(&self) -> u64 {
        self.constants.as_ptr().expose_provenance() as u64
    }
}

/// The module of the kernels that were loaded together. Its memory is freed when the last of them is dropped.
///
/// The lock only lets threads share it.
struct Batch(Mutex<Option<JITModule>>);

impl Drop for Batch {
    #[expect(unsafe_code)]
    fn drop(&mut self) {
        if let Some(module) = self.0.get_mut().unwrap_or_else(PoisonError::into_inner).take() {
            // SAFETY: whatever runs a kernel holds its `Code`, and each of those holds the batch.
            unsafe { module.free_memory() };
        }
    }
}

/// Defines objects side by side in one module. `name` says what each is, to a profiler.
pub(crate) fn load(objects: &[&Object], name: impl Fn(usize) -> String) -> Result<Vec<Code>, Error> {
    let mut module = new_module(objects)?;
    let functions: Vec<_> = objects.iter().map(|object| define(&mut module, object)).collect::<Result<_, _>>()?;
    module.finalize_definitions().map_err(system)?;
    let addresses = |parts: Vec<FuncId>| parts.into_iter().map(|id| module.get_finalized_function(id)).collect();
    let addresses: Vec<Vec<*const u8>> = functions.into_iter().map(addresses).collect();
    write_perf_map(objects, &addresses, name);

    let batch = Arc::new(Batch(Mutex::new(Some(module))));
    let link = |(object, addresses): (&&Object, Vec<*const u8>)| Code {
        entry: addresses[0].expose_provenance(),
        constants: constants(object, &addresses),
        needs: object.needs,
        shape: object.shape,
        _batch: batch.clone(),
    };
    Ok(objects.iter().zip(addresses).map(link).collect())
}

/// An arena keeps the code dense. The default provider would start a new page for each function that does not fit.
fn new_module(objects: &[&Object]) -> Result<JITModule, Error> {
    let parts = objects.iter().flat_map(|object| &object.parts);
    let size: usize = parts.map(|part| part.code.len().next_multiple_of(ALIGNMENT)).sum();
    // The arena grows by a whole function's pages, whatever room is left in its last. Reserving costs no memory.
    let arena = ArenaMemoryProvider::new_with_size(2 * size + PAGE).map_err(system)?;
    let mut builder = JITBuilder::with_isa(codegen::isa()?.clone(), default_libcall_names());
    builder.memory_provider(Box::new(arena));
    Ok(JITModule::new(builder))
}

/// The bytes were compiled on several threads, or come from the cache.
fn define(module: &mut JITModule, object: &Object) -> Result<Vec<FuncId>, Error> {
    let mut functions = Vec::new();
    for (n, part) in object.parts.iter().enumerate() {
        let signature = codegen::signature_of(module.isa(), object.shape.of_part(n));
        let id = module.declare_anonymous_function(&signature).map_err(system)?;
        module.define_function_bytes(id, ALIGNMENT as u64, &part.code, &[]).map_err(system)?;
        functions.push(id);
    }
    Ok(functions)
}

fn system(error: impl ToString) -> Error {
    Error::System(error.to_string())
}

fn constants(object: &Object, addresses: &[*const u8]) -> Box<[u64]> {
    let all = || object.parts.iter().flat_map(|part| &part.constants);
    let mut words = vec![0; all().count()].into_boxed_slice();
    let start = |part: usize| object.parts[..part].iter().map(|part| part.constants.len()).sum::<usize>();
    for (n, &constant) in all().enumerate() {
        words[n] = match constant {
            Constant::Word(word) => word,
            Constant::CodeOf(part) => addresses[part].expose_provenance() as u64,
            Constant::ConstantsOf(part) => words[start(part)..].as_ptr().expose_provenance() as u64,
        };
    }
    words
}

/// Names the generated code where `perf` looks for it, if `FUD3_PERF_MAP` asks for that.
fn write_perf_map(objects: &[&Object], addresses: &[Vec<*const u8>], name: impl Fn(usize) -> String) {
    if std::env::var_os("FUD3_PERF_MAP").is_none() {
        return;
    }
    let path = format!("/tmp/perf-{}.map", std::process::id());
    let Ok(mut file) = std::fs::File::options().create(true).append(true).open(path) else { return };
    for (n, (object, addresses)) in objects.iter().zip(addresses).enumerate() {
        for (k, (part, address)) in object.parts.iter().zip(addresses).enumerate() {
            let line = format!("{:x} {:x} {} part {k}\n", address.addr(), part.code.len(), name(n));
            _ = file.write_all(line.as_bytes());
        }
    }
}

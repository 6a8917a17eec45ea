//! Machine code in executable memory.

use std::io::Write;
use std::sync::Arc;

use memmap2::{Mmap, MmapMut};

use crate::Error;
use crate::codegen::{Constant, Needs, Object, Shape};

/// Cranelift lays a function's own constants out for this.
const ALIGNMENT: usize = 32;

/// A kernel that is ready to run. Its memory is unmapped when the last kernel that was loaded with it is dropped.
pub(crate) struct Code {
    pub entry: usize,
    /// Those of all its parts, the entry's first.
    constants: Box<[u64]>,
    pub needs: Needs,
    pub shape: Shape,
    _memory: Arc<Mmap>,
}

impl Code {
    pub fn address(&self) -> u64 {
        self.entry as u64
    }

    pub fn constants(&self) -> u64 {
        self.constants.as_ptr().expose_provenance() as u64
    }
}

/// Maps objects side by side. `name` says what each is, to a profiler.
pub(crate) fn load(objects: &[&Object], name: impl Fn(usize) -> String) -> Result<Vec<Code>, Error> {
    let parts = || objects.iter().flat_map(|object| &object.parts);
    let size: usize = parts().map(|part| part.code.len().next_multiple_of(ALIGNMENT)).sum();
    let mut memory = MmapMut::map_anon(size.max(1))?;
    let (mut starts, mut end) = (Vec::new(), 0);
    for part in parts() {
        memory[end..end + part.code.len()].copy_from_slice(&part.code);
        starts.push(end);
        end += part.code.len().next_multiple_of(ALIGNMENT);
    }
    let memory = Arc::new(memory.make_exec()?);
    flush_instruction_cache(&memory);

    let mut addresses = starts.into_iter().map(|start| memory[start..].as_ptr());
    let mut perf_map = perf_map();
    let link = |(n, object): (usize, &&Object)| {
        let addresses: Vec<*const u8> = addresses.by_ref().take(object.parts.len()).collect();
        if let Some(file) = &mut perf_map {
            for (k, (address, part)) in addresses.iter().zip(&object.parts).enumerate() {
                let line = format!("{:x} {:x} {} part {k}\n", address.addr(), part.code.len(), name(n));
                _ = file.write_all(line.as_bytes());
            }
        }
        let (entry, constants) = (addresses[0].expose_provenance(), constants(object, &addresses));
        Code { entry, constants, needs: object.needs, shape: object.shape, _memory: memory.clone() }
    };
    Ok(objects.iter().enumerate().map(link).collect())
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

/// Where `perf` looks for the names of generated code, if `FUD3_PERF_MAP` asks for them.
fn perf_map() -> Option<std::fs::File> {
    std::env::var_os("FUD3_PERF_MAP")?;
    std::fs::File::options().create(true).append(true).open(format!("/tmp/perf-{}.map", std::process::id())).ok()
}

/// x86 keeps its caches coherent by itself.
#[cfg(target_arch = "x86_64")]
fn flush_instruction_cache(_: &[u8]) {}

#[cfg(not(target_arch = "x86_64"))]
#[expect(unsafe_code)]
fn flush_instruction_cache(code: &[u8]) {
    unsafe extern "C" {
        fn __clear_cache(start: *const u8, end: *const u8);
    }
    let range = code.as_ptr_range();
    // SAFETY: the range is mapped, and the call only synchronizes caches.
    unsafe { __clear_cache(range.start, range.end) };
    // Other threads run the code, and their cores must drop whatever they have already fetched from its addresses.
    #[cfg(target_os = "linux")]
    {
        use rustix::thread::MembarrierCommand::{PrivateExpeditedSyncCore, RegisterPrivateExpeditedSyncCore};
        // A kernel without these leaves nothing better to do.
        _ = [RegisterPrivateExpeditedSyncCore, PrivateExpeditedSyncCore].map(rustix::thread::membarrier);
    }
}

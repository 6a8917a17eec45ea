//! Machine code in executable memory, and the buffers that it runs on.

use std::io::Write;
use std::sync::Arc;

use fud3_sim_netlist::scratch::{LOG, STATUS};
use memmap2::{Mmap, MmapMut};

use crate::Error;
use crate::codegen::{Constant, LOG_ENTRY, Needs, Object, Shape};

type Entry = unsafe extern "C" fn(*mut u64, *mut u64, u64, u64) -> u64;

/// Cranelift lays a function's own constants out for this.
const ALIGNMENT: usize = 32;

/// A kernel that is ready to run. Its memory is unmapped when the last kernel that was loaded with it is dropped.
pub(crate) struct Code {
    entry: usize,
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
    unsafe { __clear_cache(range.start, range.end) }
}

/// What one instance of a design keeps beside its state.
#[derive(Default)]
pub(crate) struct Buffers {
    pub scratch: Vec<u64>,
    log: Vec<u64>,
    logged: usize,
}

impl Buffers {
    /// Runs a kernel, at most `limit` times if it is a loop, and returns how often it began.
    #[inline]
    #[expect(unsafe_code)]
    pub fn run(&mut self, code: &Code, state: &mut [u64], limit: u64) -> u64 {
        assert!(code.shape == Shape::Once || code.shape == Shape::Loop && code.needs.log == 0);
        // SAFETY: code of these shapes takes its constants, and a loop adds nothing to the log.
        unsafe { self.call(code, code.constants(), code.needs, state, limit) }
    }

    /// # Safety
    ///
    /// The code must not be a link, `argument` must be what its shape takes, and `needs` must cover all that runs.
    #[inline]
    #[expect(unsafe_code)]
    pub unsafe fn call(&mut self, code: &Code, argument: u64, needs: Needs, state: &mut [u64], limit: u64) -> u64 {
        assert!(state.len() >= needs.state && limit > 0);
        if self.scratch.len() < needs.scratch || self.log.len() < self.logged + needs.log {
            self.grow(needs);
        }
        let start = self.log[self.logged..].as_mut_ptr().expose_provenance() as u64;
        self.scratch[LOG as usize] = start;
        // SAFETY: `codegen` compiled the entry with this signature, and `code` keeps it mapped. Generated code checks
        // every computed index, so it touches only what `argument` leads to and the words that `needs` counts.
        let left = unsafe {
            let entry = std::mem::transmute::<*const (), Entry>(std::ptr::with_exposed_provenance(code.entry));
            entry(state.as_mut_ptr(), self.scratch.as_mut_ptr(), argument, limit)
        };
        self.logged += (self.scratch[LOG as usize] - start) as usize / size_of::<u64>();
        limit - left
    }

    #[cold]
    fn grow(&mut self, needs: Needs) {
        self.scratch.resize(needs.scratch.max(self.scratch.len()), 0);
        self.log.resize((self.logged + needs.log).max(self.log.len()), 0);
    }

    #[inline]
    pub fn status(&self) -> u64 {
        self.scratch[STATUS as usize]
    }

    /// Where the log ends.
    pub fn mark(&self) -> usize {
        self.logged
    }

    /// Takes the writes that were logged since `mark`, as words with bits and values.
    #[inline]
    pub fn take_log(&mut self, mark: usize) -> &[[u64; LOG_ENTRY]] {
        let end = std::mem::replace(&mut self.logged, mark);
        self.log[mark..end].as_chunks().0
    }
}

//! Calls into machine code, and the buffers that it runs on.

use fud3_sim_netlist::scratch::{LOG, STATUS};
use fud3_sim_runtime::WordWrite;

use crate::code::Code;
use crate::codegen::{DELAYED, HEARD, LOG_ENTRY, Needs, Shape};

type Entry = unsafe extern "C" fn(*mut u64, *mut u64, u64, u64) -> u64;

/// # Safety
///
/// `entry` must be mapped code that is not a `Link`, and `argument` what its shape takes. The state, the scratch and
/// the log must have the words that it needs.
#[inline]
#[expect(unsafe_code)]
pub(crate) unsafe fn enter(entry: usize, state: &mut [u64], scratch: &mut [u64], argument: u64, limit: u64) -> u64 {
    // SAFETY: `codegen` compiled the entry with this signature. Generated code checks every computed index, so it
    // touches only what `argument` leads to and the words that it is known to need.
    unsafe {
        let entry = std::mem::transmute::<*const (), Entry>(std::ptr::with_exposed_provenance(entry));
        entry(state.as_mut_ptr(), scratch.as_mut_ptr(), argument, limit)
    }
}

/// What a kernel calls for a random number. It takes a seed and two bounds.
pub(crate) extern "C" fn draw(_context: usize, &[seed, a, b]: &[u64; 3]) -> u64 {
    fud3_sim_runtime::draw(seed as u32, a as u32, b as u32).into()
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
        assert!(limit > 0);
        // SAFETY: `code` keeps the entry mapped, and `provide` sees to what it needs.
        limit
            - self.provide(needs, state, |state, scratch| unsafe { enter(code.entry, state, scratch, argument, limit) })
    }

    /// Calls `run` with a state, a scratch and room in the log that meet the needs.
    #[inline]
    pub fn provide<T>(&mut self, needs: Needs, state: &mut [u64], run: impl FnOnce(&mut [u64], &mut [u64]) -> T) -> T {
        assert!(state.len() >= needs.state);
        if self.scratch.len() < needs.scratch || self.log.len() < self.logged + needs.log {
            self.grow(needs);
        }
        let start = self.log[self.logged..].as_mut_ptr().expose_provenance() as u64;
        self.scratch[LOG as usize] = start;
        let result = run(state, &mut self.scratch);
        self.logged += (self.scratch[LOG as usize] - start) as usize / size_of::<u64>();
        result
    }

    #[cold]
    pub fn grow(&mut self, needs: Needs) {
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

    /// Does the writes that were logged since `mark`, and names each word that one of them changes, unless that
    /// write is silent.
    #[inline]
    pub fn apply_log(&mut self, mark: usize, state: &mut [u64], mut changed: impl FnMut(usize)) {
        for &[word, bits, value] in self.take_log(mark) {
            let at = (word & !HEARD) as usize;
            let old = state[at];
            state[at] = old & !bits | value;
            // Which words change is unpredictable, so the silent writes must not branch on that.
            if (state[at] ^ old) * (word / HEARD) != 0 {
                changed(at);
            }
        }
    }

    /// Takes the delayed writes out of the log.
    pub fn take_delayed(&mut self) -> Vec<WordWrite> {
        let entries = self.log[..self.logged].as_chunks_mut::<LOG_ENTRY>().0;
        let mut delayed = Vec::with_capacity(entries.len());
        let mut kept = 0;
        for n in 0..entries.len() {
            match entries[n] {
                [word, mask, value] if word & DELAYED != 0 => {
                    delayed.push(WordWrite { at: (word - DELAYED) as usize, mask, value });
                }
                entry => (entries[kept], kept) = (entry, kept + 1),
            }
        }
        self.logged = kept * LOG_ENTRY;
        delayed
    }

    /// Takes the writes that were logged since `mark`, as words with bits and values.
    #[inline]
    pub fn take_log(&mut self, mark: usize) -> &[[u64; LOG_ENTRY]] {
        let end = std::mem::replace(&mut self.logged, mark);
        self.log[mark..end].as_chunks().0
    }
}

//! Notices the pulses that an accelerator would miss, since it looks at its triggers only when every thread waits.

#[derive(Clone, Default)]
pub(super) struct Pulses(Vec<Word>);

/// What has happened to a word since the accelerator last looked. Each field has a bit for each of the word's.
#[derive(Clone)]
struct Word {
    at: usize,
    /// Differs from the last sample.
    unsampled: u64,
    /// Some sample has found an edge.
    moved: u64,
    /// Two have.
    pulsed: u64,
}

impl Word {
    fn sample(&mut self) {
        self.pulsed |= self.moved & self.unsampled;
        self.moved |= std::mem::take(&mut self.unsampled);
    }
}

impl Pulses {
    /// The interpreter samples its triggers after each write of a thread, and after other writes only once logic has
    /// settled.
    #[inline]
    pub fn note(&mut self, at: usize, difference: u64, is_by_thread: bool) {
        let index = self.0.iter().position(|word| word.at == at).unwrap_or_else(|| {
            self.0.push(Word { at, unsampled: 0, moved: 0, pulsed: 0 });
            self.0.len() - 1
        });
        let word = &mut self.0[index];
        word.unsampled ^= difference;
        if is_by_thread {
            word.sample();
        }
    }

    /// Takes each word with the bits that have pulsed.
    #[inline]
    pub fn take(&mut self) -> impl Iterator<Item = (usize, u64)> {
        self.0.drain(..).filter_map(|mut word| {
            word.sample();
            (word.pulsed != 0).then_some((word.at, word.pulsed))
        })
    }
}

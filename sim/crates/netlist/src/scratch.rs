//! The words that an engine keeps beside the design's state.

/// Holds a [`Status`]. A kernel only ever raises it.
pub const STATUS: u32 = 0;
/// Whether a combinational process reaches a failure.
pub const FAILING: u32 = 1;
/// The address at which the next logged write goes.
pub const LOG: u32 = 2;
/// Which specialized version ran last.
pub const LAST_VERSION: u32 = 3;
/// The time of the present step. A run of cycles keeps it up to date, if anything reads it.
pub const TIME: u32 = 4;
/// For a run of cycles: the ticks from a rise of its clock to the fall, and to the next rise.
pub const HIGH_TIME: u32 = 5;
pub const PERIOD: u32 = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Quiet = 0,
    /// A statement with an effect was reached.
    Effects = 1,
    /// The cycle needs the scheduler, and nothing of it was done.
    Declined = 2,
}

impl Status {
    pub(crate) const WIDTH: u32 = 8;
}

/// Hands out scratch words.
#[derive(Clone, Debug)]
pub(crate) struct Scratch {
    pub words: u32,
}

impl Default for Scratch {
    fn default() -> Self {
        Self { words: PERIOD + 1 }
    }
}

impl Scratch {
    pub fn allocate(&mut self, words: u32) -> u32 {
        self.words += words;
        self.words - words
    }
}

//! The order in which a design's work is done within one time step.

/// A kind of work. Every engine goes through [`ORDER`](Self::ORDER), and starts again after a region that has made
/// work for an earlier one. When none has, the step ends: checks in logic are reported, `$strobe` and `$monitor`
/// print, and a waveform is recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    /// Each ready thread runs until it waits.
    Threads,
    /// Combinational logic settles, writers before their readers.
    Logic,
    /// The clocked processes whose edges have come run, and the threads that those edges wake become ready.
    Edges,
    /// Delays that end at the present time do, such as `#0`.
    Inactive,
    /// Non-blocking assignments take effect, in the order in which they were made.
    NonBlocking,
    /// The threads that sample for clocking blocks and assertions become ready.
    Observed,
    /// So do those of programs, and of the action blocks of assertions.
    Reactive,
}

impl Region {
    pub const ORDER: [Self; 7] =
        [Self::Threads, Self::Logic, Self::Edges, Self::Inactive, Self::NonBlocking, Self::Observed, Self::Reactive];
}

//! The seam through which a faster engine stands in for some of a design's processes.

use fud3_sim_ir::{ProcessId, Stmt, Type, VarId};
use fud3_sim_passes::bench::Bench;

use crate::ForeignCode;

/// Runs combinational and clocked processes in the interpreter's place, on the same state.
///
/// It is attached between two time steps, never before the first has ended, and may be detached between any two.
/// While it is attached, a combinational variable of its own is up to date only if some other process reads it
/// after time 0 or a waveform shows it. So on detaching, the scheduler runs the combinational processes again.
///
/// `state` is laid out by [`fud3_sim_ir::Layout`].
pub trait Accelerator: Send {
    /// The processes that the scheduler leaves alone while this is attached.
    fn processes(&self) -> &[ProcessId];

    /// The variables after whose change the scheduler must call [`settle`](Self::settle), and then
    /// [`trigger`](Self::trigger). So its clocks are among them.
    fn inputs(&self) -> &[VarId];

    /// Whether it keeps the variable of every signal up to date. If not, it is not used while a waveform is being
    /// recorded.
    fn shows_all_signals(&self) -> bool {
        false
    }

    /// The ticks that some of its non-blocking assignments wait, or 0 if none does.
    fn delay(&self) -> u64 {
        0
    }

    /// What its clock loop needs, if it has one. The state then has the words that this names.
    fn bench(&self) -> Option<&Bench> {
        None
    }

    /// Comes first, and gives it the C that its processes call. If it returns false, it is never attached.
    fn link(&mut self, _foreign: Option<&dyn ForeignCode>) -> bool {
        true
    }

    /// Takes the state as settled, with no edge pending.
    fn attach(&mut self, state: &mut [u64]);

    /// Brings combinational logic up to date, and adds to `changed` what other processes may be waiting for. Of its
    /// inputs, only these have been changed by others since it last settled.
    fn settle(&mut self, state: &mut [u64], inputs: &[VarId], changed: &mut Vec<VarId>);

    /// Says that these bits of this word have had edges both ways since the last [`trigger`](Self::trigger), which
    /// must fire each list of [plain](fud3_sim_ir::Trigger::plain_bits) triggers that has one of them.
    fn pulse(&mut self, word: usize, bits: u64);

    /// Gives the time of the present step, before [`trigger`](Self::trigger).
    fn set_time(&mut self, _time: u64) {}

    /// Before [`run_cycles`](Self::run_cycles): when the clock rose, how long it stays high, and its period.
    fn set_waveform(&mut self, _rise: u64, _high: u64, _period: u64) {}

    /// Once all combinational logic has settled: runs the clocked processes whose edges have come since the
    /// last call. Their writes wait for [`commit`](Self::commit).
    fn trigger(&mut self, state: &mut [u64]);

    /// Takes those of the waiting writes that have the [`delay`](Self::delay), for the scheduler to do when it is up.
    fn take_delayed(&mut self) -> Vec<WordWrite> {
        Vec::new()
    }

    /// Applies the waiting writes, as non-blocking assignments. Returns whether it needs to settle again.
    fn commit(&mut self, state: &mut [u64], changed: &mut Vec<VarId>) -> bool;

    /// Takes the next of the statements with effects, such as printing, that its processes have reached, for the
    /// scheduler to run now. They come in the order of their processes, and stop short of the process `before`.
    fn take_effect(&mut self, before: Option<ProcessId>) -> Option<Effect<'_>>;

    /// At the end of a time step: whether a combinational process has a failure to report. The scheduler then
    /// detaches, so that the interpreter reports it.
    fn is_failing(&self) -> bool;

    /// Runs up to `limit` whole cycles of its clock, each a fall and then a rise, and returns how many it ran. With a
    /// timetable, they are time steps of any of its clocks.
    ///
    /// The scheduler calls it between two time steps, once it has filled the words of the [`bench`](Self::bench), if
    /// nothing else is due within those cycles. It stops early when the scheduler is needed.
    /// The last time step is left unfinished, just after its commit: the scheduler moves to that
    /// time, runs the effects, settles, and goes on as usual.
    ///
    /// With a [`delay`](Self::delay), cycles start and end that long after a rise, with its delayed writes done.
    fn run_cycles(&mut self, state: &mut [u64], limit: u64) -> u64;
}

/// A write of the bits of `mask` in one word of the state.
#[derive(Clone, Copy)]
pub struct WordWrite {
    pub at: usize,
    pub mask: u64,
    pub value: u64,
}

/// A statement of a clocked process, with the values that it read.
pub struct Effect<'a> {
    pub stmt: &'a Stmt,
    /// For each of the statement's locals, its first word and its type.
    pub locals: &'a [(u32, Type)],
    pub words: &'a [u64],
}

//! What is compared with what.

use crate::cocotb::Cocotb;
use crate::common::{Run, median};
use crate::designs::{Design, Subject};
use crate::report::Row;
use crate::simulators::{Verilated, icarus};

/// Pairs of runs, after one pair to warm up.
const ROUNDS: usize = 5;
const SWEEP_RUNS: u32 = 16;
const COCOTB_CYCLES: u32 = 100_000;

#[derive(Clone, Copy, PartialEq)]
pub enum Race {
    Firmware,
    Bench,
    First,
    Long,
    Cold,
    FourStates,
    Fst,
    Memory,
    Sweep,
    Cocotb,
    CocotbRun,
    Assertions,
    Lines,
}

impl Race {
    pub const ALL: [Self; 13] = [
        Self::Firmware,
        Self::Bench,
        Self::First,
        Self::Long,
        Self::Cold,
        Self::FourStates,
        Self::Fst,
        Self::Memory,
        Self::Sweep,
        Self::Cocotb,
        Self::CocotbRun,
        Self::Assertions,
        Self::Lines,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Firmware => "firmware",
            Self::Bench => "bench",
            Self::First => "first",
            Self::Long => "long",
            Self::Cold => "cold",
            Self::FourStates => "four-states",
            Self::Fst => "fst",
            Self::Memory => "memory",
            Self::Sweep => "sweep",
            Self::Cocotb => "cocotb",
            Self::CocotbRun => "cocotb-run",
            Self::Assertions => "assertions",
            Self::Lines => "lines",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Firmware => "Compiled C from an empty cache, against tuned Verilator already built",
            Self::Bench => "A bench with delays from an empty cache, against tuned Verilator already built",
            Self::First => "Source to first result, against Icarus",
            Self::Long => "Long run, both compiled, against tuned Verilator",
            Self::Cold => "Long run from an empty cache, against tuned Verilator already built",
            Self::FourStates => "Long run in four states, against fud3 in two",
            Self::Fst => "Run with an FST waveform, against tuned Verilator",
            Self::Memory => "Peak memory from an empty cache, against Verilator's build",
            Self::Sweep => "Sweep of 16 runs with two jobs, against one job",
            Self::Cocotb => "cocotb on every edge, from source to verdict, against Icarus",
            Self::CocotbRun => "cocotb on every edge, both compiled, against Verilator",
            Self::Assertions => "Long run with the core's assertions, against tuned Verilator with them",
            Self::Lines => "Long run with line coverage, against tuned Verilator with it",
        }
    }

    pub fn suits(self, subject: &Subject) -> bool {
        match (self, subject) {
            (_, Subject::System | Subject::Unit | Subject::Given(..)) => self == Self::Bench,
            (Self::Bench, _) => false,
            (Self::Firmware, _) => matches!(subject, Subject::Cores(_, 1)),
            (Self::First | Self::FourStates, Subject::Cores(core, _)) => core.runs_on_icarus,
            (Self::Fst, _) => ["picorv32", "ibex", "sort"].contains(&&*subject.name()),
            (Self::Sweep | Self::Cocotb | Self::CocotbRun, _) => subject.name() == "picorv32",
            (Self::Assertions | Self::Lines, _) => subject.name() == "ibex",
            _ => true,
        }
    }

    pub fn run(self, subject: &Subject) -> Row {
        let mut design = subject.prepare(match self {
            Self::First => subject.short(),
            Self::Firmware | Self::Bench => subject.long() * 2,
            Self::Fst => subject.long() / 8,
            Self::Cocotb | Self::CocotbRun => COCOTB_CYCLES,
            _ => subject.long(),
        });
        match self {
            Self::Firmware => design.compile_firmware(),
            Self::Assertions => design.check_assertions(),
            Self::Lines => design.sources.insert(0, "--coverage-line".into()),
            _ => {}
        }
        let design = &design;
        let cold = || {
            design.forget();
            design.simulate(if self == Self::First { &["--four-state"] } else { &[] })
        };
        let [ours, theirs, ratio] = match self {
            Self::First => in_turns(design, cold, || icarus(design)),
            Self::Firmware | Self::Bench | Self::Cold => {
                let verilated = Verilated::new(design, false);
                in_turns(design, cold, || verilated.run(design))
            }
            Self::Long | Self::Assertions | Self::Lines => {
                let verilated = Verilated::new(design, false);
                in_turns(design, || design.simulate(&[]), || verilated.run(design))
            }
            Self::FourStates => in_turns(design, || design.simulate(&["--four-state"]), || design.simulate(&[])),
            Self::Fst => {
                let verilated = Verilated::new(design, true);
                in_turns(design, || design.simulate(&["--wave", "ours.fst"]), || verilated.run(design))
            }
            Self::Memory => {
                let ours = cold().megabytes;
                let theirs = Verilated::new(design, false).build_megabytes;
                [ours, theirs, theirs / ours]
            }
            Self::Sweep => in_turns(design, || design.sweep(SWEEP_RUNS, 2), || design.sweep(SWEEP_RUNS, 1)),
            Self::Cocotb => {
                let cocotb = Cocotb::new(design);
                in_turns(design, || cocotb.fud3_from_source(), || cocotb.icarus_from_source())
            }
            Self::CocotbRun => {
                let cocotb = Cocotb::new(design);
                in_turns(design, cocotb.fud3_compiled(), cocotb.verilator_compiled())
            }
        };
        Row { race: self, design: subject.name(), ours, theirs, ratio }
    }
}

/// The median seconds of each side, and the median of their ratios.
fn in_turns(design: &Design, ours: impl Fn() -> Run, theirs: impl Fn() -> Run) -> [f64; 3] {
    let pair = |_| {
        let finished = |run: Run| (run.seconds, design.take_result(&run));
        let ((ours, our_result), (theirs, their_result)) = (finished(ours()), finished(theirs()));
        assert_eq!(our_result, their_result, "the two sides disagree");
        [ours, theirs, theirs / ours]
    };
    let pairs: Vec<_> = (0..=ROUNDS).map(pair).collect();
    [0, 1, 2].map(|column| median(pairs[1..].iter().map(|pair| pair[column])))
}

//! A pass that counts how often the bits of each signal toggle, for coverage or for an estimate of power.
//!
//! The counters are logic like any other, so they run as machine code, whichever front end the design came from.

use std::collections::BTreeMap;

use fud3_sim::{Builder, Design, Simulation};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A design with a counter for each of its signals.
pub struct Toggles {
    pub design: Design,
    signals: Vec<String>,
}

impl Toggles {
    /// Compares each signal from one rise of `clock` to the next.
    pub fn count(design: &Design, clock: &str) -> Result<Self> {
        let builder = Builder::extend(design, "toggles");
        let signals = builder.signals();
        let &(_, clock) =
            signals.iter().find(|(path, _)| path == clock).ok_or(format!("there is no signal `{clock}`"))?;

        // At the first rise there is nothing to compare with.
        let started = builder.register("started", 1, clock, 0);
        started.drive(1);
        for &(ref path, now) in &signals {
            let before = builder.register(&format!("before.{path}"), now.width(), clock, 0);
            before.drive(now);
            let count = builder.register(&format!("count.{path}"), 64, clock, 0);
            count.drive(started.choose(count + (now ^ before).count_ones().zero_extend(64), count));
        }
        Ok(Self { design: builder.finish()?, signals: signals.into_iter().map(|(path, _)| path).collect() })
    }

    /// The toggles so far in a simulation of [`Self::design`], by signal.
    pub fn read(&self, simulation: &mut Simulation) -> Result<BTreeMap<&str, u64>> {
        self.signals
            .iter()
            .map(|path| Ok((path.as_str(), simulation.peek(&format!("toggles.count.{path}"))?)))
            .collect()
    }
}

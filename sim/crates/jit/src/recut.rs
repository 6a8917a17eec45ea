//! Samples a run that the scheduler drives, and has its blocks cut again for what was seen to change.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, TryRecvError, channel};

use fud3_sim_netlist::{Activity, Blocks, Probe};

use crate::shared::Shared;
use crate::steps::{Steps, StoredSteps};

/// In edges: before the first sample, when the run should be past its reset, and between two stretches.
const USUAL: (u64, u64) = (4096, 512);
const STRESS: (u64, u64) = (3, 1);
/// The readings that are taken one edge after another.
const STRETCH: usize = 9;
/// Each profile is taken this many times as late and as sparsely as the last, so that all cost little beside the run.
const BACKOFF: u64 = 16;

pub(crate) const CACHE_NAME: &str = "blocks as they were profiled";

/// A profile that is being taken.
struct Profile {
    probe: Probe,
    activity: Activity,
}

enum Progress {
    Sampling(Box<Profile>),
    Done(Box<Steps>),
}

/// One run's own.
pub(crate) struct Recutter {
    shared: Arc<Shared>,
    /// Edges until it next has something to do.
    countdown: u64,
    warm_up: u64,
    pause: u64,
    profile: Option<Box<Profile>>,
    readings: Vec<Vec<u64>>,
    /// The job that is under way.
    job: Option<Receiver<Progress>>,
}

impl Recutter {
    /// With `is_profiled`, the blocks come from an earlier run's profile.
    pub fn new(shared: Arc<Shared>, is_profiled: bool) -> Self {
        let (warm_up, pause) = if shared.options.stress { STRESS } else { USUAL };
        let scale = if is_profiled { BACKOFF } else { 1 };
        let optimizations = shared.options.optimizations;
        let countdown = if optimizations.activity && optimizations.recut { warm_up * scale } else { u64::MAX };
        let warm_up = warm_up * scale;
        Self { shared, countdown, warm_up, pause: pause * scale, profile: None, readings: Vec::new(), job: None }
    }

    /// Hears of an edge, before its writes. Returns new kernels when they are ready.
    #[inline]
    pub fn see_edge(&mut self, state: &[u64], scratch: &[u64]) -> Option<Box<Steps>> {
        self.countdown -= 1;
        if self.countdown == 0 { self.go_on(state, scratch) } else { None }
    }

    #[cold]
    fn go_on(&mut self, state: &[u64], scratch: &[u64]) -> Option<Box<Steps>> {
        self.countdown = self.pause;
        match self.job.as_ref().map(Receiver::try_recv) {
            None => {}
            Some(Err(TryRecvError::Empty)) => return None,
            // A failure only means that the run stays as fast as it is.
            Some(Err(TryRecvError::Disconnected)) => self.countdown = u64::MAX,
            Some(Ok(Progress::Sampling(profile))) => self.profile = Some(profile),
            Some(Ok(Progress::Done(steps))) => {
                self.job = None;
                self.warm_up *= BACKOFF;
                self.pause *= BACKOFF;
                self.countdown = self.warm_up;
                return Some(steps);
            }
        }
        if let Some(profile) = &self.profile {
            self.job = None;
            self.readings.push(profile.probe.read(state, scratch));
            if self.readings.len() < STRETCH {
                self.countdown = 1;
                return None;
            }
        }
        if self.job.is_none() {
            self.submit();
        }
        None
    }

    fn submit(&mut self) {
        let profile = self.profile.take();
        let readings = std::mem::take(&mut self.readings);
        let shared = self.shared.clone();
        let (sender, receiver) = channel();
        self.job = Some(receiver);
        self.shared.spawn(move || _ = advance(&shared, profile, &readings).map(|progress| sender.send(progress)));
    }
}

fn advance(shared: &Shared, profile: Option<Box<Profile>>, readings: &[Vec<u64>]) -> Option<Progress> {
    let netlist = &shared.model().netlist;
    let start = || Box::new(Profile { probe: Probe::new(netlist), activity: Activity::new(netlist) });
    let mut profile = profile.unwrap_or_else(start);
    profile.activity.add(netlist, readings);
    if !profile.activity.is_complete() && (readings.is_empty() || !shared.options.stress) {
        return Some(Progress::Sampling(profile));
    }
    let Blocks { settle, trigger, flags } = netlist.blocks(&profile.activity);
    let stored = StoredSteps::compile([settle, trigger], Some(flags)).ok()?;
    shared.remember(CACHE_NAME, &stored);
    Some(Progress::Done(Box::new(stored.load().ok()?)))
}

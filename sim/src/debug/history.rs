//! The checkpoints of a run: close together near the present, and ever further apart in the past.

use fud3_sim_runtime::Checkpoint;

/// The memory that the checkpoints may take, as long as that allows the fewest.
const BYTES: usize = 256 << 20;
const FEWEST: usize = 4;
const MOST: usize = 64;

pub(super) struct Moment {
    pub checkpoint: Checkpoint,
    pub time: u64,
    pub edge: u64,
    pub pokes_done: usize,
}

/// The first and the last are never dropped, and none is later than the present.
pub(super) struct History {
    moments: Vec<Moment>,
    limit: usize,
}

impl History {
    pub fn new(state_words: usize) -> Self {
        Self { moments: Vec::new(), limit: (BYTES / 8 / state_words.max(1)).clamp(FEWEST, MOST) }
    }

    pub fn push(&mut self, moment: Moment) {
        self.moments.pop_if(|last| (last.time, last.pokes_done) == (moment.time, moment.pokes_done));
        self.moments.push(moment);
        if self.moments.len() > self.limit {
            let times: Vec<_> = self.moments.iter().map(|moment| moment.time).collect();
            self.moments.remove(least_missed(&times));
        }
    }

    pub fn last(&self) -> Option<&Moment> {
        self.moments.last()
    }

    /// Drops the moments that are not wanted, from the last on.
    pub fn truncate(&mut self, is_wanted: impl Fn(&Moment) -> bool) {
        self.moments.truncate(self.moments.iter().rposition(is_wanted).unwrap_or(0) + 1);
    }

    /// The edge of the latest moment before this edge.
    pub fn edge_before(&self, edge: u64) -> Option<u64> {
        self.moments.iter().map(|moment| moment.edge).rfind(|&other| other < edge)
    }
}

/// The one whose loss leaves the smallest gap, for its distance from the present.
fn least_missed(times: &[u64]) -> usize {
    let now = times[times.len() - 1];
    let loss = |at: usize| (times[at + 1] - times[at - 1]) as f64 / (now - times[at] + 1) as f64;
    (1..times.len() - 1).min_by(|&a, &b| loss(a).total_cmp(&loss(b))).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::{MOST, least_missed};

    #[test]
    fn going_back_replays_no_more_than_the_distance_gone() {
        let mut times = Vec::new();
        for time in 0..20_000 {
            times.push(time);
            if times.len() > MOST {
                times.remove(least_missed(&times));
            }
        }
        assert_eq!((times.len(), times[0]), (MOST, 0));
        assert!(times.windows(2).all(|pair| pair[1] - pair[0] <= 20_000 - pair[1]), "{times:?}");
    }
}

//! The threads that have woken, and wait for the design to settle before they run.

use std::collections::VecDeque;

use fud3_sim_ir::LateRegion;

use crate::store::Ticket;

#[derive(Clone, Default)]
pub(crate) struct LateQueues {
    /// By region.
    queues: [VecDeque<Ticket>; 2],
    /// The region whose threads are running. One that they wake joins them, before their `<=` take effect.
    open: Option<LateRegion>,
}

impl LateQueues {
    /// Where a thread of this region waits. `None` if it is ready at once.
    #[inline]
    pub fn queue(&mut self, region: Option<LateRegion>) -> Option<&mut VecDeque<Ticket>> {
        if region == self.open { None } else { Some(&mut self.queues[region? as usize]) }
    }

    #[inline]
    pub fn open(&mut self, region: LateRegion, ready: &mut VecDeque<Ticket>) -> bool {
        let queue = &mut self.queues[region as usize];
        if queue.is_empty() {
            return false;
        }
        ready.append(queue);
        self.open = Some(region);
        true
    }

    #[inline]
    pub fn close(&mut self) {
        self.open = None;
    }
}

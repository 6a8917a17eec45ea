//! All that a snapshot holds.

use crate::assertions::Assertions;
use crate::events::EventQueue;
use crate::monitors::Monitors;
use crate::program::Program;
use crate::store::Store;
use crate::system::SystemState;
use crate::threads::Threads;

#[derive(Clone, Default)]
pub(crate) struct State {
    pub time: u64,
    pub is_started: bool,
    /// Whether the final processes have run.
    pub is_ended: bool,
    pub store: Store,
    pub events: EventQueue,
    pub threads: Threads,
    pub monitors: Monitors,
    pub assertions: Assertions,
    pub coverage: crate::coverage::Collector,
    pub system: SystemState,
}

impl State {
    pub fn new(program: &Program, seed: u32) -> Self {
        Self {
            store: Store::new(program),
            threads: Threads::new(seed),
            system: SystemState::new(seed),
            ..Self::default()
        }
    }

    /// Frees the objects that nothing here can reach.
    #[cold]
    pub fn collect_garbage(&mut self) {
        let values = &mut self.store.values;
        let mut marks = values.heap.marks();
        values.objects.iter().for_each(|value| marks.value(value));
        values.frames.mark(&mut marks);
        self.threads.mark(&mut marks);
        self.events.mark(&mut marks);
        values.heap.collect(marks);
    }
}

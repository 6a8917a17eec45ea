//! Threads that do what the coordinator hands them, and report back. They are not rayon's, so
//! that waiting for a child or a server never holds up a native's parallel work.

use std::thread::{Builder, Scope};

use crossbeam_channel::{Receiver, Sender};

use super::Message;

type Work<'env> = Box<dyn FnOnce() -> Message + Send + 'env>;

pub(super) struct Workers<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    reports: Sender<Message>,
    queue: (Sender<Work<'env>>, Receiver<Work<'env>>),
    stack: usize,
    threads: usize,
    limit: usize,
    /// How much work has been given and not yet reported. The coordinator counts it down.
    pub busy: usize,
}

impl<'scope, 'env> Workers<'scope, 'env> {
    pub fn new(scope: &'scope Scope<'scope, 'env>, reports: Sender<Message>, stack: usize, limit: usize) -> Self {
        Self { scope, reports, queue: crossbeam_channel::unbounded(), stack, threads: 0, limit, busy: 0 }
    }

    pub fn has_room(&self) -> bool {
        self.busy < self.limit
    }

    /// Hands over some work, first adding a thread if none is free.
    pub fn give(&mut self, work: impl FnOnce() -> Message + Send + 'env) {
        self.busy += 1;
        if self.threads < self.busy.min(self.limit) {
            let queue = self.queue.1.clone();
            let reports = self.reports.clone();
            let serve = move || queue.into_iter().try_for_each(|work| reports.send(work()).ok());
            let spawned = Builder::new().name("action".into()).stack_size(self.stack).spawn_scoped(self.scope, serve);
            self.threads += usize::from(spawned.is_ok());
        }
        if self.threads == 0 {
            let _ = self.reports.send(work());
        } else {
            let _ = self.queue.0.send(Box::new(work));
        }
    }
}

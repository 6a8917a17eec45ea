//! The threads that run actions. They are not rayon's, so that waiting for a child never holds up
//! a native's parallel work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::thread::{Builder, Scope};

use crossbeam_channel::{Receiver, Sender};

use super::{Keyed, Message};
use crate::engine::Engine;
use crate::plan::Plan;
use crate::run::{Job, Signals};

/// Compilers recurse deeply. Only the part that is used takes memory.
const STACK: usize = 256 << 20;

type Work = (Keyed, Arc<Signals>);

pub(super) struct Workers<'scope, 'env> {
    scope: &'scope Scope<'scope, 'env>,
    plan: &'env Plan<'env>,
    engine: &'env Engine,
    reports: Sender<Message>,
    queue: (Sender<Work>, Receiver<Work>),
    threads: usize,
}

impl<'scope, 'env> Workers<'scope, 'env> {
    pub fn new(
        scope: &'scope Scope<'scope, 'env>,
        plan: &'env Plan,
        engine: &'env Engine,
        reports: Sender<Message>,
    ) -> Self {
        Self { scope, plan, engine, reports, queue: crossbeam_channel::unbounded(), threads: 0 }
    }

    /// Hands over an action, first adding a thread if there are fewer than `busy`.
    pub fn give(&mut self, action: Keyed, signals: Arc<Signals>, busy: usize) {
        let Self { plan, engine, .. } = *self;
        if self.threads < busy {
            let (queue, reports) = (self.queue.1.clone(), self.reports.clone());
            let serve = move || {
                for (action, signals) in queue {
                    let job = Job::new(&action, &signals, plan, engine);
                    let ending = catch_unwind(AssertUnwindSafe(|| job.run())).unwrap_or_else(|panic| {
                        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref().copied());
                        job.failed(format!("internal error: {}", text.unwrap_or("a panic")))
                    });
                    let _ = reports.send(Message::Ended(action.id, ending));
                }
            };
            match Builder::new().name("action".into()).stack_size(STACK).spawn_scoped(self.scope, serve) {
                Ok(_) => self.threads += 1,
                Err(_) if self.threads > 0 => {}
                Err(error) => {
                    let ending =
                        Job::new(&action, &signals, plan, engine).failed(format!("cannot start a thread: {error}"));
                    return drop(self.reports.send(Message::Ended(action.id, ending)));
                }
            }
        }
        let _ = self.queue.0.send((action, signals));
    }
}

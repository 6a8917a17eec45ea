//! The coordinator's dealings with a remote server. An action that has no result here is looked
//! up there, then perhaps run there, and failing both joins those that are ready to run here.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::{Coordinator, Message};
use crate::digest::Digest;
use crate::plan::Keyed;
use crate::remote::Link;
use crate::run::{Ending, Job, Signals};
use crate::store::Entry;
use crate::{ActionId, Event};

/// The threads only wait, and there are hundreds.
pub(super) const STACK: usize = 8 << 20;

pub(super) enum Call {
    LookUp(Keyed),
    Execute(Keyed),
    Publish(Digest, Arc<Entry>),
}

pub(super) enum Report {
    LookedUp(Keyed, Option<(Entry, Vec<u8>)>),
    Executed(Keyed, Option<Ending>),
    Published,
}

impl<'env> Coordinator<'_, 'env> {
    /// The server, if it is there and may know of this action.
    fn link(&self, id: ActionId) -> Option<&'env Link> {
        self.link.filter(|link| link.is_up() && self.plan.recipe(id).is_cached())
    }

    pub(super) fn look_further(&mut self, action: Keyed) {
        let options = &self.engine.options;
        match self.link(action.id) {
            Some(_) if !options.force_rebuild && !options.check_determinism => {
                self.calls.push_back(Call::LookUp(action))
            }
            _ => self.choose_machine(action),
        }
    }

    fn choose_machine(&mut self, action: Keyed) {
        let rule = &self.plan.graph[action.id].rule;
        let may_leave = !rule.network && rule.pass_env.is_empty() && !self.engine.options.check_determinism;
        match self.link(action.id) {
            Some(link) if link.settings.execute && may_leave => self.calls.push_back(Call::Execute(action)),
            _ => self.make_ready(action),
        }
    }

    pub(super) fn share(&mut self, id: ActionId, key: Digest, entry: &Arc<Entry>) {
        if !entry.is_fleeting && self.link(id).is_some_and(|link| !link.settings.read_only) {
            self.calls.push_back(Call::Publish(key, Arc::clone(entry)));
        }
    }

    /// Even a build that is stopping publishes what it has finished.
    pub(super) fn make_calls(&mut self) {
        let Self { plan, engine, natives, .. } = *self;
        let wary = self.results.wary;
        while let Some(link) = self.link
            && self.callers.has_room()
            && let Some(call) = self.calls.pop_front()
        {
            match call {
                Call::Publish(key, entry) => self.callers.give(move || {
                    survive(|| link.publish(key, &entry, engine));
                    Message::Returned(Report::Published)
                }),
                _ if self.is_stopping() => {}
                Call::LookUp(action) | Call::Execute(action) if !link.is_up() => self.make_ready(action),
                Call::LookUp(action) => self.callers.give(move || {
                    let found =
                        survive(|| link.look_up(&Job::new(&action, &Signals::default(), plan, engine, natives), wary));
                    Message::Returned(Report::LookedUp(action, found))
                }),
                Call::Execute(action) => {
                    // The worker keeps the time, since waiting in the server's queue does not count.
                    let signals = self.announce(&action, None);
                    self.callers.give(move || {
                        let ending =
                            survive(|| link.execute(&Job::new(&action, &signals, plan, engine, natives), wary));
                        Message::Returned(Report::Executed(action, ending))
                    });
                }
            }
        }
    }

    pub(super) fn receive(&mut self, report: Report) {
        self.callers.busy -= 1;
        match report {
            Report::LookedUp(action, None) => self.choose_machine(action),
            Report::LookedUp(action, Some((entry, log))) => {
                (self.observer)(Event::Cached { action: action.id, log: &log });
                self.conclude(action.id, action.key, Arc::new(entry));
            }
            Report::Executed(action, Some(ending)) => self.end(action.id, ending),
            Report::Executed(action, None) => {
                self.end(action.id, Ending::Cancelled(Vec::new()));
                self.make_ready(action);
            }
            Report::Published => {}
        }
    }
}

/// A panic in a server's client must not leave the coordinator waiting.
fn survive<T: Default>(call: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(call)).unwrap_or_default()
}

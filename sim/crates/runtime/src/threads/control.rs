//! What a design can do to a thread by name: ask for its state, suspend it, resume it and kill it.

use fud3_sim_ir::{Handle, ThreadState};
use fud3_sim_solver::Generator;

use super::{Threads, Wait};

use crate::store::{Address, Marks, Store, ThreadId, Writer};

/// What a thread has for its design's sake, and not the scheduler's.
#[derive(Clone, Default)]
pub(crate) struct Control {
    /// Tells it from the other threads that have had its id. It is 0 for the code outside all threads.
    pub(super) serial: u32,
    pub random: Generator,
    /// The object that stands for it, and where to say how it ended.
    pub object: Option<(Handle, Address)>,
    pub(super) is_suspended: bool,
    /// Whether it would have woken while it was suspended.
    pub(super) is_due: bool,
}

impl Threads {
    /// That of the running thread, if any is.
    pub fn control(&mut self, running: Writer) -> &mut Control {
        match running {
            Writer::Thread(id) => &mut self.all[id as usize].control,
            _ => &mut self.outside,
        }
    }

    /// The number by which the design knows the running thread.
    pub fn name(&self, running: Writer) -> u64 {
        let Writer::Thread(id) = running else { return 0 };
        u64::from(self.all[id as usize].control.serial) << 32 | u64::from(id)
    }

    /// `None` if the thread is gone, with all its descendants.
    pub fn named(&self, name: u64) -> Option<Writer> {
        if name == 0 {
            return Some(Writer::Other);
        }
        let id = name as ThreadId;
        let thread = self.all.get(id as usize)?;
        (u64::from(thread.control.serial) == name >> 32).then_some(Writer::Thread(id))
    }

    pub fn state(&self, id: ThreadId, running: Writer) -> ThreadState {
        let thread = &self.all[id as usize];
        if thread.stack.is_empty() {
            ThreadState::Finished
        } else if thread.control.is_suspended {
            ThreadState::Suspended
        } else if running == Writer::Thread(id) || thread.wait == Wait::Nothing {
            ThreadState::Running
        } else {
            ThreadState::Waiting
        }
    }

    pub fn set_suspended(&mut self, id: ThreadId, is_suspended: bool) {
        let control = &mut self.all[id as usize].control;
        control.is_suspended = is_suspended;
        if !is_suspended && std::mem::take(&mut control.is_due) {
            self.wake(self.ticket(id));
        }
    }

    /// Kills a thread and its descendants. Returns whether the running thread was among them.
    pub fn kill_family(&mut self, root: ThreadId, store: &mut Store) -> bool {
        let mut family = vec![root];
        if self.all[root as usize].children > 0 {
            family.extend((0..self.all.len() as ThreadId).filter(|&id| self.descends(id, root)));
        }
        family.iter().for_each(|&id| self.kill(id, store));
        matches!(store.writer, Writer::Thread(running) if family.contains(&running))
    }

    /// Ends a thread that has come to its end by itself.
    pub fn finish(&mut self, id: ThreadId, store: &mut Store) {
        self.note_end(id, ThreadState::Finished);
        self.kill(id, store);
    }

    pub(super) fn note_end(&mut self, id: ThreadId, state: ThreadState) {
        if let Some((_, address)) = self.all[id as usize].control.object.take() {
            self.ended.push((address, state));
        }
    }

    /// Marks the objects that threads keep alive, other than by their locals.
    pub fn mark(&self, marks: &mut Marks) {
        let controls = self.all.iter().map(|thread| &thread.control).chain([&self.outside]);
        controls.flat_map(|control| &control.object).for_each(|(object, _)| marks.handle(*object));
        let outputs = self.all.iter().flat_map(|thread| &thread.stack).flat_map(|call| &call.outputs);
        outputs.for_each(|(_, address)| marks.address(address));
        self.ended.iter().for_each(|(address, _)| marks.address(address));
    }
}

//! Threads: how they run their code, fork, wait for one another and are disabled.

use std::collections::VecDeque;

use fud3_sim_ir::{Call, Join, Label, LocalId, Location, ProcessId, RoutineId};

use super::frames::{FrameId, Outputs};
use super::{Flow, Machine, Reason, Running, Unwind};
use crate::program::{Code, FreeClock, Op, SensorId};

pub(super) type ThreadId = u32;

/// The most threads that may be alive at once.
const MAX_THREADS: usize = 1 << 22;

/// Wakes a thread from one particular suspension. It is void once anything else has.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Ticket {
    thread: ThreadId,
    turn: u64,
}

#[derive(Clone, Default)]
pub(super) struct Threads {
    all: Vec<Thread>,
    free: Vec<ThreadId>,
    ready: VecDeque<Ticket>,
}

#[derive(Clone, Default)]
struct Thread {
    /// The calls that it is in, innermost last. With none it has ended, and is kept only for its descendants.
    stack: Vec<Activation>,
    turn: u64,
    wait: Wait,
    /// The parent's ticket for the fork that made it.
    parent: Option<Ticket>,
    /// The blocks that its ancestors were in when they forked.
    within: Vec<Label>,
    /// How many of its children are still running.
    running_children: u32,
    /// How many of its children are running or kept.
    children: u32,
}

#[derive(Clone)]
struct Activation {
    code: u32,
    /// The next operation. It is in the one before.
    next: u32,
    frame: FrameId,
    outputs: Outputs,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Wait {
    #[default]
    Nothing,
    Delay,
    Sensor(SensorId),
    /// For this many more branches of its last fork.
    Join(usize),
    Children,
}

impl Threads {
    #[inline]
    pub fn is_valid(&self, ticket: Ticket) -> bool {
        self.all[ticket.thread as usize].turn == ticket.turn
    }

    #[inline]
    pub fn wake(&mut self, ticket: Ticket) {
        if self.is_valid(ticket) {
            let ticket = self.suspend(ticket.thread, Wait::Nothing);
            self.ready.push_back(ticket);
        }
    }

    #[inline]
    pub fn any_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    /// Voids the thread's last ticket, and returns a new one.
    #[inline]
    fn suspend(&mut self, id: ThreadId, wait: Wait) -> Ticket {
        let thread = &mut self.all[id as usize];
        (thread.turn, thread.wait) = (thread.turn + 1, wait);
        Ticket { thread: id, turn: thread.turn }
    }

    fn ticket(&self, id: ThreadId) -> Ticket {
        Ticket { thread: id, turn: self.all[id as usize].turn }
    }

    fn spawn(&mut self, start: Activation, parent: Option<Ticket>, within: Vec<Label>) -> ThreadId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.all.push(Thread::default());
            self.all.len() as ThreadId - 1
        });
        let thread = &mut self.all[id as usize];
        thread.stack.push(start);
        (thread.parent, thread.within) = (parent, within);
        id
    }

    /// Tells the parent of a thread that has ended, and frees those that nobody needs any more.
    fn bury(&mut self, mut id: ThreadId) {
        self.suspend(id, Wait::Nothing);
        if let Some(fork) = self.all[id as usize].parent {
            let is_joining = self.is_valid(fork);
            let parent = &mut self.all[fork.thread as usize];
            parent.running_children -= 1;
            match &mut parent.wait {
                Wait::Join(1) if is_joining => self.wake(fork),
                Wait::Join(left) if is_joining => *left -= 1,
                Wait::Children if parent.running_children == 0 => self.wake(self.ticket(fork.thread)),
                _ => {}
            }
        }
        while let Thread { stack, children: 0, parent, .. } = &mut self.all[id as usize]
            && stack.is_empty()
        {
            self.free.push(id);
            let Some(parent) = parent.take() else { break };
            id = parent.thread;
            self.all[id as usize].children -= 1;
        }
    }

    fn descends(&self, id: ThreadId, ancestor: ThreadId) -> bool {
        let parent = |id: &ThreadId| Some(self.all[*id as usize].parent?.thread);
        std::iter::successors(parent(&id), parent).any(|id| id == ancestor)
    }
}

impl Activation {
    fn is_in(&self, ops: &std::ops::Range<u32>) -> bool {
        ops.contains(&self.next.wrapping_sub(1))
    }
}

impl<'a> Machine<'a> {
    /// Runs a thread process until it first suspends.
    pub(super) fn start_thread(&mut self, process: ProcessId, code: u32) -> Flow {
        let frame = self.new_frame(&self.program.design.processes[process.index()].locals)?;
        let thread =
            self.state.threads.spawn(Activation { code, next: 0, frame, outputs: Vec::new() }, None, Vec::new());
        self.run_thread(thread)?;
        self.run_ready_threads()
    }

    #[inline]
    pub(super) fn run_ready_threads(&mut self) -> Flow {
        while let Some(ticket) = self.state.threads.ready.pop_front() {
            if self.state.threads.is_valid(ticket) {
                self.run_thread(ticket.thread)?;
            }
        }
        Ok(())
    }

    fn run_thread(&mut self, id: ThreadId) -> Flow {
        let clock = self.low_clock(id);
        self.running = Running::Thread(id);
        let ran = self.run_ops(id);
        self.running = Running::Other;
        if let Some(clock) = clock {
            self.acceleration.note_rise(clock, self.state.threads.ticket(id), self.state.time);
        }
        ran
    }

    /// The clock that the thread is about to toggle, if that is all that it does and the clock is low.
    #[inline]
    fn low_clock(&self, id: ThreadId) -> Option<FreeClock> {
        let [top] = &self.state.threads.all[id as usize].stack[..] else { return None };
        let (clock, start) = self.code(top).clock?;
        (top.next > start && !self.clock_is_high(clock)).then_some(clock)
    }

    fn run_ops(&mut self, id: ThreadId) -> Flow {
        let codes = &self.program.codes.all;
        while let Some(top) = self.state.threads.all[id as usize].stack.last_mut() {
            let code = &codes[top.code as usize];
            let op = &code.ops[top.next as usize];
            top.next += 1;
            self.frame = top.frame;
            match self.run_op(id, op, code) {
                Ok(None) => {}
                Ok(Some(wait)) => return self.wait(id, wait),
                Err(Unwind) => match self.unwinding {
                    Reason::Exit(label) if let Some(block) = code.block(label) => self.jump(id, block.end),
                    Reason::Disabled => {}
                    Reason::Error(_) => return Err(Unwind),
                    Reason::Exit(_) | Reason::EndProcess => self.kill(id),
                },
            }
        }
        Ok(())
    }

    /// Returns what the thread must wait for, if anything.
    #[inline]
    fn run_op(&mut self, id: ThreadId, op: &Op, code: &Code) -> Flow<Option<Suspension>> {
        match op {
            Op::Run(stmt) => self.stmt(stmt)?,
            Op::Jump(target) => self.jump(id, *target),
            Op::JumpUnless(condition, target) => {
                if !self.holds(condition)? {
                    self.jump(id, *target);
                }
            }
            Op::Repeat(target, location) => {
                self.spend_at(*location)?;
                self.jump(id, *target);
            }
            Op::Switch(subject, arms) => {
                if let Some(target) = self.matching(subject, arms)? {
                    self.jump(id, *target);
                }
            }
            Op::Call(call) => self.call_task(id, call)?,
            Op::Delay(delay) => return Ok(Some(Suspension::Delay(self.word(delay)?))),
            Op::Await(sensor) => return Ok(Some(Suspension::Sensor(*sensor))),
            Op::Fork { branches, join, own } => return self.fork(id, branches, *join, own, code),
            Op::WaitFork if self.state.threads.all[id as usize].running_children == 0 => {}
            Op::WaitFork => return Ok(Some(Suspension::Children)),
            Op::End => self.end_activation(id),
        }
        Ok(None)
    }

    #[inline]
    fn wait(&mut self, id: ThreadId, suspension: Suspension) -> Flow {
        let threads = &mut self.state.threads;
        match suspension {
            Suspension::Delay(ticks) => {
                self.state.agenda.wake_at(self.state.time.checked_add(ticks), threads.suspend(id, Wait::Delay));
            }
            Suspension::Sensor(sensor) => {
                let ticket = threads.suspend(id, Wait::Sensor(sensor));
                self.add_waiter(sensor, Some(ticket))?;
            }
            Suspension::Children => drop(threads.suspend(id, Wait::Children)),
            Suspension::Join => {}
        }
        Ok(())
    }

    #[inline]
    fn jump(&mut self, id: ThreadId, target: u32) {
        if let Some(top) = self.state.threads.all[id as usize].stack.last_mut() {
            top.next = target;
        }
    }

    fn call_task(&mut self, id: ThreadId, call: &Call<RoutineId>) -> Flow {
        self.check_depth(self.state.threads.all[id as usize].stack.len() as u32, call)?;
        let (frame, outputs) = self.enter(call)?;
        let code = self.program.codes.of_routine[call.callee.index()].unwrap_or_default();
        self.state.threads.all[id as usize].stack.push(Activation { code, next: 0, frame, outputs });
        Ok(())
    }

    fn end_activation(&mut self, id: ThreadId) {
        let stack = &mut self.state.threads.all[id as usize].stack;
        if stack.len() == 1 {
            self.kill(id);
        } else if let Some(Activation { frame, outputs, .. }) = stack.pop() {
            self.leave(frame, outputs);
        }
    }

    fn fork(
        &mut self,
        id: ThreadId,
        branches: &[u32],
        join: Join,
        own: &[LocalId],
        code: &Code,
    ) -> Flow<Option<Suspension>> {
        if self.state.threads.all.len() > MAX_THREADS {
            return Err(self.fail_at(code.location, format!("more than {MAX_THREADS} threads are alive at once")));
        }
        let thread = &self.state.threads.all[id as usize];
        let mut within = thread.within.clone();
        for call in &thread.stack {
            within.extend(self.code(call).blocks.iter().filter(|(_, ops)| call.is_in(ops)).map(|(label, _)| *label));
        }
        within.sort_unstable();
        within.dedup();
        let index = thread.stack.last().map_or(0, |top| top.code);
        let frames = &mut self.state.frames;
        let frame = if own.is_empty() { frames.share(self.frame) } else { frames.split(self.frame, &code.locals, own) };
        let wait = match (join, branches.len()) {
            (Join::None, _) | (_, 0) => Wait::Nothing,
            (Join::Any, _) => Wait::Join(1),
            (Join::All, count) => Wait::Join(count),
        };
        let threads = &mut self.state.threads;
        let ticket = threads.suspend(id, wait);
        for &next in branches {
            let start = Activation { code: index, next, frame: frames.share(frame), outputs: Vec::new() };
            let child = threads.spawn(start, Some(ticket), within.clone());
            threads.wake(threads.ticket(child));
        }
        frames.release(frame);
        let thread = &mut threads.all[id as usize];
        thread.children += branches.len() as u32;
        thread.running_children += branches.len() as u32;
        Ok((wait != Wait::Nothing).then_some(Suspension::Join))
    }

    /// Makes every thread that is in the block leave it, and kills those that were forked in it.
    pub(super) fn disable(&mut self, label: Label) -> Flow {
        let mut hit_running = false;
        for id in 0..self.state.threads.all.len() as ThreadId {
            let thread = &self.state.threads.all[id as usize];
            let inside = |(depth, call): (usize, &Activation)| {
                self.code(call).block(label).filter(|ops| call.is_in(ops)).map(|ops| (depth, ops.end))
            };
            if !thread.stack.is_empty() && thread.within.contains(&label) {
                self.kill(id);
            } else if let Some((depth, end)) = thread.stack.iter().enumerate().find_map(inside) {
                self.abandon(id, depth + 1);
                self.jump(id, end);
                if self.running != Running::Thread(id) {
                    self.state.threads.wake(self.state.threads.ticket(id));
                }
            } else {
                continue;
            }
            hit_running |= self.running == Running::Thread(id);
        }
        match (hit_running, self.labels.contains(&label)) {
            (true, _) => Err(self.unwind(Reason::Disabled)),
            (false, true) => Err(self.unwind(Reason::Exit(label))),
            (false, false) => Ok(()),
        }
    }

    pub(super) fn disable_fork(&mut self) {
        let Running::Thread(running) = self.running else { return };
        let threads = &self.state.threads;
        let descendants: Vec<_> =
            (0..threads.all.len() as ThreadId).filter(|&id| threads.descends(id, running)).collect();
        descendants.into_iter().for_each(|id| self.kill(id));
    }

    fn kill(&mut self, id: ThreadId) {
        if !self.state.threads.all[id as usize].stack.is_empty() {
            self.abandon(id, 0);
            self.state.threads.bury(id);
        }
    }

    /// Ends the thread's wait, and drops its calls but for the first `depth`.
    fn abandon(&mut self, id: ThreadId, depth: usize) {
        if let Wait::Sensor(sensor) = self.state.threads.all[id as usize].wait {
            self.state.sensing.dismiss(sensor, self.state.threads.ticket(id));
        }
        for call in self.state.threads.all[id as usize].stack.drain(depth..) {
            self.state.frames.release(call.frame);
        }
    }

    /// Whether a thread may reach a force in the next time step.
    pub(super) fn may_force_soon(&self) -> bool {
        let threads = &self.state.threads;
        let may_force = |thread: &Thread| thread.stack.iter().any(|call| call.next < self.code(call).force_end);
        let mut sleepers = self.state.agenda.next_sleepers().map(|ticket| &threads.all[ticket.thread as usize]);
        sleepers.any(may_force) || threads.all.iter().any(|thread| thread.wait != Wait::Delay && may_force(thread))
    }

    /// Where some thread that is about to run was declared.
    pub(super) fn ready_thread_location(&self) -> Option<Location> {
        let thread = &self.state.threads.all[self.state.threads.ready.front()?.thread as usize];
        Some(self.code(thread.stack.last()?).location)
    }

    fn code(&self, call: &Activation) -> &'a Code {
        &self.program.codes.all[call.code as usize]
    }
}

/// Why a thread stops running for now.
enum Suspension {
    Delay(u64),
    Sensor(SensorId),
    Children,
    Join,
}

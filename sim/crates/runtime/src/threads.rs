//! The threads of a run: where each stands, what it waits for, and which forked it.

mod control;

use std::collections::VecDeque;

use fud3_sim_ir::{Join, Label, LateRegion, Location, ProcessId, ThreadState};
use fud3_sim_solver::Generator;
use smallvec::SmallVec;

use self::control::Control;

use crate::late::LateQueues;
use crate::program::{Code, FreeClock, ListId, Program};
use crate::store::{Address, FrameId, Frames, Outputs, Store, ThreadId, Ticket, Writer};

/// The most threads that may be alive at once.
pub(crate) const MAX_THREADS: usize = 1 << 22;

#[derive(Clone, Default)]
pub(crate) struct Threads {
    all: Vec<Thread>,
    free: Vec<ThreadId>,
    ready: VecDeque<Ticket>,
    pub late: LateQueues,
    /// How each thread ended whose object has yet to be told.
    pub ended: Vec<(Address, ThreadState)>,
    /// Stands in for a thread where none is running. It seeds the threads that nothing forked.
    outside: Control,
    /// How many threads there have been.
    serial: u32,
}

#[derive(Clone, Default)]
struct Thread {
    /// The calls that it is in, innermost last. With none it has ended, and is kept only for its descendants.
    stack: Vec<Activation>,
    /// The process that it or its first ancestor is, or past them all.
    process: u32,
    turn: u64,
    wait: Wait,
    /// How often an event has woken it.
    wakes: u64,
    /// Where it resumes, unless that is with the design.
    region: Option<LateRegion>,
    /// The parent's ticket for the fork that made it.
    parent: Option<Ticket>,
    /// The blocks that its ancestors were in when they forked.
    within: Vec<Label>,
    /// How many of its children are still running.
    running_children: u32,
    /// How many of its children are running or kept.
    children: u32,
    control: Control,
}

/// A thread's own body, or a task that it has called.
#[derive(Clone)]
pub(crate) struct Activation {
    pub code: u32,
    /// The next operation. The thread is in the one before.
    pub next: u32,
    pub frame: FrameId,
    pub outputs: Outputs,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Wait {
    #[default]
    Nothing,
    Delay,
    List(ListId),
    /// For this many more branches of its last fork.
    Join(usize),
    Children,
}

impl Activation {
    pub fn new(code: u32, frame: FrameId, outputs: Outputs) -> Self {
        Self { code, next: 0, frame, outputs }
    }

    fn is_in(&self, ops: &std::ops::Range<u32>) -> bool {
        ops.contains(&self.next.wrapping_sub(1))
    }

    fn code<'p>(&self, program: &'p Program) -> &'p Code {
        &program.codes.all[self.code as usize]
    }
}

/// Waking and running.
impl Threads {
    #[inline]
    pub fn is_valid(&self, ticket: Ticket) -> bool {
        self.all[ticket.thread as usize].turn == ticket.turn
    }

    #[inline]
    pub fn wake(&mut self, ticket: Ticket) {
        if self.is_valid(ticket) {
            let thread = &mut self.all[ticket.thread as usize];
            thread.wakes += u64::from(matches!(thread.wait, Wait::List(_)));
            let ticket = self.suspend(ticket.thread, Wait::Nothing);
            self.late.queue(self.all[ticket.thread as usize].region).unwrap_or(&mut self.ready).push_back(ticket);
        }
    }

    pub fn parent_wakes(&self, id: ThreadId) -> u64 {
        self.all[id as usize].parent.map_or(0, |parent| self.all[parent.thread as usize].wakes)
    }

    pub fn resume_in(&mut self, id: ThreadId, region: LateRegion) {
        self.all[id as usize].region = Some(region);
    }

    /// Makes the threads that wait for a region ready. Returns whether there were any.
    #[inline]
    pub fn open(&mut self, region: LateRegion) -> bool {
        self.late.open(region, &mut self.ready)
    }

    #[inline]
    pub fn any_ready(&self) -> bool {
        !self.ready.is_empty()
    }

    #[inline]
    pub fn take_ready(&mut self) -> Option<ThreadId> {
        loop {
            let ticket = self.ready.pop_front()?;
            if self.is_valid(ticket) {
                let control = &mut self.all[ticket.thread as usize].control;
                if !control.is_suspended {
                    return Some(ticket.thread);
                }
                control.is_due = true;
            }
        }
    }

    /// Voids the thread's last ticket, and returns a new one.
    #[inline]
    pub fn suspend(&mut self, id: ThreadId, wait: Wait) -> Ticket {
        let thread = &mut self.all[id as usize];
        thread.turn += 1;
        thread.wait = wait;
        Ticket { thread: id, turn: thread.turn }
    }

    pub fn ticket(&self, id: ThreadId) -> Ticket {
        Ticket { thread: id, turn: self.all[id as usize].turn }
    }

    /// The innermost call of a thread, unless the thread has ended.
    #[inline]
    pub fn top(&mut self, id: ThreadId) -> Option<&mut Activation> {
        self.all[id as usize].stack.last_mut()
    }

    #[inline]
    pub fn jump(&mut self, id: ThreadId, target: u32) {
        if let Some(top) = self.top(id) {
            top.next = target;
        }
    }

    pub fn depth(&self, id: ThreadId) -> u32 {
        self.all[id as usize].stack.len() as u32
    }

    pub fn push_call(&mut self, id: ThreadId, call: Activation) {
        self.all[id as usize].stack.push(call);
    }

    /// `None` if the thread is in no call.
    pub fn pop_call(&mut self, id: ThreadId) -> Option<Activation> {
        let stack = &mut self.all[id as usize].stack;
        if stack.len() > 1 { stack.pop() } else { None }
    }

    pub fn stack(&self, id: ThreadId) -> &[Activation] {
        &self.all[id as usize].stack
    }

    /// Orders the threads that one edge of a free clock wakes: by their processes, and then by age.
    pub fn rank(&self, id: ThreadId) -> (ProcessId, u32) {
        let thread = &self.all[id as usize];
        (ProcessId(thread.process), thread.control.serial)
    }

    /// Puts those of the woken threads that have waited for a free clock in that order, and leaves the others be.
    pub fn sort_clocked(&self, program: &Program, woken: &mut [Ticket]) {
        let is_clocked = |ticket: &Ticket| match self.all[ticket.thread as usize].wait {
            Wait::List(list) => program.lists.all[list as usize].has_free_clock,
            _ => false,
        };
        let mut clocked: SmallVec<[Ticket; 8]> = woken.iter().copied().filter(is_clocked).collect();
        clocked.sort_unstable_by_key(|ticket| self.rank(ticket.thread));
        woken.iter_mut().filter(|ticket| is_clocked(ticket)).zip(clocked).for_each(|(place, ticket)| *place = ticket);
    }

    /// Whether a thread resumes with the design, as soon as it is woken.
    pub fn is_ordinary(&self, id: ThreadId) -> bool {
        let thread = &self.all[id as usize];
        thread.region.is_none() && !thread.control.is_suspended
    }

    /// The clock that a sleeping thread toggles, if that is all that it does from now on, and which delay it is in.
    #[inline]
    pub fn free_clock(&self, program: &Program, id: ThreadId) -> Option<(FreeClock, usize)> {
        let [top] = self.stack(id) else { return None };
        let (clock, resumptions) = top.code(program).clock?;
        let phase = resumptions.iter().position(|&next| next == top.next)?;
        self.is_ordinary(id).then_some((clock, phase))
    }

    /// Moves the thread of a free clock to its other delay.
    pub fn skip_clock_phase(&mut self, program: &Program, id: ThreadId) {
        if let Some(top) = self.top(id)
            && let Some((_, [first, second])) = top.code(program).clock
        {
            top.next = if top.next == first { second } else { first };
        }
    }

    /// Whether a thread may reach a force in the next time step, in which a delay ends for the `sleepers`.
    pub fn may_force_soon(&self, program: &Program, mut sleepers: impl Iterator<Item = Ticket>) -> bool {
        let may_force = |thread: &Thread| thread.stack.iter().any(|call| call.next < call.code(program).force_end);
        sleepers.any(|ticket| may_force(&self.all[ticket.thread as usize]))
            || self.all.iter().any(|thread| thread.wait != Wait::Delay && may_force(thread))
    }

    /// Where some thread that is about to run was declared.
    pub fn ready_location(&self, program: &Program) -> Option<Location> {
        let thread = &self.all[self.ready.front()?.thread as usize];
        Some(thread.stack.last()?.code(program).location)
    }
}

/// Forking and ending.
impl Threads {
    pub fn new(seed: u32) -> Self {
        let mut threads = Self::default();
        threads.outside.random = Generator(seed.into());
        threads
    }

    /// Starts a thread that makes a call. It is a child of the running thread, if any is.
    pub fn start_call(&mut self, program: &Program, running: Writer, call: Activation) {
        let child = match running {
            Writer::Thread(id) => {
                let parent = &mut self.all[id as usize];
                parent.children += 1;
                parent.running_children += 1;
                // The ticket is one that the parent never waits with.
                self.spawn(call, Some(Ticket { thread: id, turn: u64::MAX }), self.open_blocks(program, id))
            }
            _ => self.spawn(call, None, Vec::new()),
        };
        self.wake(self.ticket(child));
    }

    /// The blocks that a thread is in, or that its ancestors were in when they forked.
    fn open_blocks(&self, program: &Program, id: ThreadId) -> Vec<Label> {
        let thread = &self.all[id as usize];
        let mut within = thread.within.clone();
        for call in &thread.stack {
            let open = call.code(program).blocks.iter().filter(|(_, ops)| call.is_in(ops));
            within.extend(open.map(|(label, _)| *label));
        }
        within.sort_unstable();
        within.dedup();
        within
    }

    pub fn start(&mut self, process: ProcessId, body: Activation) -> ThreadId {
        let id = self.spawn(body, None, Vec::new());
        self.all[id as usize].process = process.0;
        id
    }

    pub fn is_full(&self) -> bool {
        self.all.len() > MAX_THREADS
    }

    pub fn has_running_children(&self, id: ThreadId) -> bool {
        self.all[id as usize].running_children > 0
    }

    /// Starts a child in `frame` at each of the `branches`. Returns whether the parent now waits for them.
    pub fn fork(
        &mut self,
        program: &Program,
        id: ThreadId,
        branches: &[u32],
        join: Join,
        frame: FrameId,
        frames: &mut Frames,
    ) -> bool {
        let within = self.open_blocks(program, id);
        let code = self.all[id as usize].stack.last().map_or(0, |top| top.code);
        let wait = match (join, branches.len()) {
            (Join::None, _) | (_, 0) => Wait::Nothing,
            (Join::Any, _) => Wait::Join(1),
            (Join::All, count) => Wait::Join(count),
        };
        let ticket = self.suspend(id, wait);
        for &next in branches {
            let start = Activation { code, next, frame: frames.share(frame), outputs: Vec::new() };
            let child = self.spawn(start, Some(ticket), within.clone());
            self.wake(self.ticket(child));
        }
        let thread = &mut self.all[id as usize];
        thread.children += branches.len() as u32;
        thread.running_children += branches.len() as u32;
        wait != Wait::Nothing
    }

    /// Makes every thread that is in a block leave it, and kills the threads that were forked in it. Returns whether
    /// the running thread was among them.
    pub fn disable(&mut self, program: &Program, label: Label, store: &mut Store) -> bool {
        let mut hit_running = false;
        for id in 0..self.all.len() as ThreadId {
            let thread = &self.all[id as usize];
            let is_running = store.writer == Writer::Thread(id);
            let inside = |(depth, call): (usize, &Activation)| {
                call.code(program).block(label).filter(|ops| call.is_in(ops)).map(|ops| (depth, ops.end))
            };
            if !thread.stack.is_empty() && thread.within.contains(&label) {
                self.kill(id, store);
            } else if let Some((depth, end)) = thread.stack.iter().enumerate().find_map(inside) {
                self.abandon(id, depth + 1, store);
                self.jump(id, end);
                if !is_running {
                    self.wake(self.ticket(id));
                }
            } else {
                continue;
            }
            hit_running |= is_running;
        }
        hit_running
    }

    /// Kills the descendants of the running thread.
    pub fn disable_fork(&mut self, store: &mut Store) {
        let Writer::Thread(running) = store.writer else { return };
        let descendants: Vec<_> = (0..self.all.len() as ThreadId).filter(|&id| self.descends(id, running)).collect();
        descendants.into_iter().for_each(|id| self.kill(id, store));
    }

    pub fn kill(&mut self, id: ThreadId, store: &mut Store) {
        if !self.all[id as usize].stack.is_empty() {
            self.note_end(id, ThreadState::Killed);
            self.abandon(id, 0, store);
            self.bury(id);
        }
    }

    /// Ends a thread's wait, and drops its calls but for the first `depth`.
    pub fn abandon(&mut self, id: ThreadId, depth: usize, store: &mut Store) {
        if let Wait::List(list) = self.all[id as usize].wait {
            store.waits.dismiss(list, self.ticket(id));
        }
        for call in self.all[id as usize].stack.drain(depth..) {
            store.values.frames.release(call.frame);
        }
    }

    fn spawn(&mut self, start: Activation, parent: Option<Ticket>, within: Vec<Label>) -> ThreadId {
        let id = self.free.pop().unwrap_or_else(|| {
            self.all.push(Thread::default());
            self.all.len() as ThreadId - 1
        });
        self.serial = self.serial.wrapping_add(1).max(1);
        let region = parent.and_then(|parent| self.all[parent.thread as usize].region);
        let random = self.control(parent.map_or(Writer::Other, |parent| Writer::Thread(parent.thread))).random.split();
        let process = parent.map_or(u32::MAX, |parent| self.all[parent.thread as usize].process);
        let thread = &mut self.all[id as usize];
        thread.process = process;
        thread.control = Control { serial: self.serial, random, ..Control::default() };
        thread.region = region;
        thread.stack.push(start);
        thread.parent = parent;
        thread.within = within;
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

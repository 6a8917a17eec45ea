//! The scheduler's side of an [`Accelerator`]: when it is attached, and what it is told.

mod cycles;
mod polls;
mod pulses;

use std::sync::mpsc::Receiver;

use fud3_sim_ir::{PlaceKind, ProcessId, Trigger, Usage, VarId};

use super::threads::Ticket;
use super::{Flow, Machine};
use crate::Accelerator;
use crate::program::{FreeClock, Program, SensorId};

/// The most time steps to wait before attaching again.
const MAX_BACKOFF: u32 = 1 << 12;

#[derive(Default)]
pub(crate) struct Acceleration {
    offers: Option<Receiver<Box<dyn Accelerator>>>,
    engine: Option<Engine>,
    is_attached: bool,
    unsettled: Unsettled,
    /// Whether it has settled since it last looked for edges.
    needs_trigger: bool,
    /// Whether it has looked for edges since it last committed.
    needs_commit: bool,
    /// Time steps until it may be attached, and how many the next detachment costs.
    wait: u32,
    backoff: u32,
    /// Time steps since it was attached.
    age: u32,
    rise: Option<Rise>,
    changed: Vec<VarId>,
    pulses: pulses::Pulses,
}

/// The last rise of a free clock, from which whole cycles may be counted.
#[derive(Clone, Copy)]
struct Rise {
    clock: FreeClock,
    /// Wakes the clock's thread for the fall.
    thread: Ticket,
    time: u64,
}

/// Which of an accelerator's inputs have changed since it last settled.
#[derive(Clone, Copy, Default, PartialEq)]
enum Unsettled {
    #[default]
    None,
    One(VarId),
    Any,
}

/// An accelerator, and what follows from its lists.
struct Engine {
    accelerator: Box<dyn Accelerator>,
    /// By process.
    owns: Vec<bool>,
    /// By variable.
    is_input: Vec<bool>,
    /// By variable: whether its combinational logic writes it.
    is_driven: Vec<bool>,
    /// By variable: whether a list of plain triggers of its own has it.
    is_trigger: Vec<bool>,
    ranks: Vec<u32>,
    /// The sensors that only its processes share.
    sensors: Vec<SensorId>,
    /// The free clocks that none of our combinational processes reads.
    clocks: Vec<VarId>,
    /// The variables that count in polling loops, and that its processes use.
    counters: Vec<VarId>,
    shows_all_signals: bool,
    delay: u64,
}

impl Engine {
    fn new(accelerator: Box<dyn Accelerator>, program: &Program) -> Self {
        let (design, logic) = (&program.design, &program.logic);
        let mut owns = vec![false; design.processes.len()];
        let (mut is_input, mut is_driven) = (vec![false; design.vars.len()], vec![false; design.vars.len()]);
        accelerator.processes().iter().for_each(|process| owns[process.index()] = true);
        accelerator.inputs().iter().for_each(|var| is_input[var.index()] = true);
        let ranks: Vec<u32> =
            accelerator.processes().iter().filter_map(|process| logic.ranks[process.index()]).collect();
        ranks.iter().flat_map(|&rank| &logic.outputs[rank as usize]).for_each(|var| is_driven[var.index()] = true);

        let is_owned =
            |processes: &[ProcessId]| !processes.is_empty() && processes.iter().all(|process| owns[process.index()]);
        let sensors = (0..).zip(&program.sensors.all).filter(|(_, sensor)| is_owned(&sensor.processes));
        let sensors = sensors.map(|(id, _)| id).collect();
        let mut is_trigger = vec![false; design.vars.len()];
        for sensor in &program.sensors.all {
            if sensor.is_plain && sensor.processes.iter().any(|process| owns[process.index()]) {
                sensor
                    .triggers
                    .iter()
                    .filter_map(Trigger::plain_bits)
                    .for_each(|(var, _)| is_trigger[var.index()] = true);
            }
        }
        let clocks = program.codes.all.iter().filter_map(|code| Some(code.clock?.0.var));
        let is_unread =
            |&clock: &VarId| logic.readers(clock).all(|rank| owns[logic.ranked[rank as usize].process.index()]);
        let clocks = clocks.filter(is_unread).collect();
        let (shows_all_signals, delay) = (accelerator.shows_all_signals(), accelerator.delay());
        let counters = counters_used_by(accelerator.processes(), program);
        Self {
            accelerator,
            counters,
            owns,
            is_input,
            is_driven,
            is_trigger,
            ranks,
            sensors,
            clocks,
            shows_all_signals,
            delay,
        }
    }
}

fn counters_used_by(processes: &[ProcessId], program: &Program) -> Vec<VarId> {
    let counters = program.sensors.all.iter().flat_map(|sensor| &sensor.poll).flat_map(|poll| &poll.counters);
    let vars: Vec<VarId> = counters
        .filter_map(|counter| if let PlaceKind::Var(var) = counter.place.kind { Some(var) } else { None })
        .collect();
    let processes = processes.iter().filter(|_| !vars.is_empty()).map(|id| &program.design.processes[id.index()]);
    let usages = processes.map(|process| Usage::of_process(&program.design, process));
    usages.flat_map(|usage| usage.reads.into_iter().chain(usage.writes)).filter(|var| vars.contains(var)).collect()
}

impl Acceleration {
    pub fn new(offers: Receiver<Box<dyn Accelerator>>) -> Self {
        Self { offers: Some(offers), ..Self::default() }
    }

    #[inline]
    pub fn is_attached(&self) -> bool {
        self.is_attached
    }

    /// Forgets the attachment, since the state is about to be replaced by one that has none.
    pub fn abandon(&mut self) {
        *self = Self { offers: self.offers.take(), engine: self.engine.take(), ..Self::default() };
    }

    #[inline]
    pub(super) fn needs_settling(&self) -> bool {
        self.unsettled != Unsettled::None
    }

    #[inline]
    pub(super) fn owns(&self, process: ProcessId) -> bool {
        self.attached().is_some_and(|engine| engine.owns[process.index()])
    }

    /// Whether it takes notice when the scheduler changes the variable.
    #[inline]
    pub(super) fn hears(&self, var: VarId) -> bool {
        self.attached().is_some_and(|engine| engine.is_input[var.index()])
    }

    /// Whether the variable's words may be out of date.
    pub(super) fn hides(&self, var: VarId) -> bool {
        self.attached().is_some_and(|engine| engine.is_driven[var.index()] && !engine.shows_all_signals)
    }

    #[inline]
    pub(super) fn note_change(&mut self, var: VarId, at: usize, difference: u64, is_by_thread: bool) {
        if self.hears(var) {
            if self.attached().is_some_and(|engine| engine.is_trigger[var.index()]) {
                self.pulses.note(at, difference, is_by_thread);
            }
            self.unsettled = if self.needs_settling() { Unsettled::Any } else { Unsettled::One(var) };
        }
    }

    #[inline]
    pub(super) fn note_rise(&mut self, clock: FreeClock, thread: Ticket, time: u64) {
        self.rise = Some(Rise { clock, thread, time });
    }

    #[inline]
    fn attached(&self) -> Option<&Engine> {
        self.engine.as_ref().filter(|_| self.is_attached)
    }
}

impl Machine<'_> {
    /// Between two time steps: takes a new accelerator, and attaches or detaches as the next step needs.
    #[inline]
    pub(super) fn review_accelerator(&mut self) -> Flow {
        let this = &mut self.acceleration;
        this.age = this.age.saturating_add(1);
        if !this.is_attached {
            self.consider_attaching();
        } else if self.program.codes.has_force && self.may_force_soon() {
            self.detach()?;
        }
        Ok(())
    }

    fn consider_attaching(&mut self) {
        let this = &mut self.acceleration;
        if let Some(offer) = this.offers.as_ref().and_then(|offers| offers.try_recv().ok()) {
            (this.engine, this.wait, this.backoff) = (Some(Engine::new(offer, self.program)), 0, 0);
        }
        let Some(engine) = &this.engine else { return };
        this.wait = this.wait.saturating_sub(1);
        let codes = &self.program.codes;
        let is_blind = self.host.waves.is_recording() && !engine.shows_all_signals;
        if this.wait > 0 || is_blind || codes.has_static_force || !self.state.forces.is_empty() {
            return;
        }
        // An accelerator cannot tell a failure that lasts from a new one.
        if self.state.settling.is_failing() {
            return;
        }
        if !(codes.has_force && self.may_force_soon()) {
            self.attach();
        }
    }

    fn attach(&mut self) {
        let this = &mut self.acceleration;
        let Some(engine) = &mut this.engine else { return };
        engine.ranks.iter().for_each(|&rank| self.state.settling.set_ours(rank, false));
        engine.sensors.iter().for_each(|&sensor| self.state.sensing.disarm(sensor));
        engine.accelerator.attach(&mut self.state.words);
        (this.is_attached, this.age) = (true, 0);
    }

    /// Between two time steps: takes back all processes, and brings every variable up to date.
    pub(crate) fn detach(&mut self) -> Flow {
        let this = &mut self.acceleration;
        let Some(engine) = this.engine.as_ref().filter(|_| this.is_attached) else { return Ok(()) };
        // An attachment that has lasted has paid for itself.
        this.backoff = if this.age > MAX_BACKOFF { 1 } else { (this.backoff * 2).clamp(1, MAX_BACKOFF) };
        (this.wait, this.is_attached, this.unsettled) = (this.backoff, false, Unsettled::None);
        for &rank in &engine.ranks {
            self.state.settling.set_ours(rank, true);
            self.state.settling.wake(rank);
        }
        let sensors = engine.sensors.clone();
        self.settle()?;
        sensors.into_iter().try_for_each(|sensor| self.arm(sensor))
    }

    #[inline]
    pub(super) fn settle_accelerator(&mut self) {
        let this = &mut self.acceleration;
        let (Some(engine), state) = (&mut this.engine, &mut self.state.words) else { return };
        match std::mem::take(&mut this.unsettled) {
            Unsettled::None => return,
            Unsettled::One(input) => engine.accelerator.settle_after(input, state, &mut this.changed),
            Unsettled::Any => engine.accelerator.settle(state, &mut this.changed),
        }
        this.needs_trigger = true;
        self.announce_accelerated();
    }

    #[inline]
    pub(super) fn trigger_accelerator(&mut self) -> Flow {
        let this = &mut self.acceleration;
        if this.needs_trigger
            && let Some(engine) = &mut this.engine
        {
            (this.needs_trigger, this.needs_commit) = (false, true);
            this.pulses.take().for_each(|(word, bits)| engine.accelerator.pulse(word, bits));
            engine.accelerator.trigger(&mut self.state.words);
            if engine.delay > 0
                && let writes = engine.accelerator.take_delayed()
                && !writes.is_empty()
            {
                self.state.agenda.update_words_at(self.state.time.checked_add(engine.delay), writes);
            }
            self.run_effects()?;
        }
        Ok(())
    }

    /// Returns whether anything may follow from it.
    #[inline]
    pub(super) fn commit_accelerator(&mut self) -> bool {
        let this = &mut self.acceleration;
        let (true, Some(engine)) = (std::mem::take(&mut this.needs_commit), &mut this.engine) else { return false };
        if engine.accelerator.commit(&mut self.state.words, &mut this.changed) {
            this.unsettled = Unsettled::Any;
        }
        let is_busy = this.needs_settling() || !this.changed.is_empty();
        self.announce_accelerated();
        is_busy
    }

    /// The interpreter takes over to report a failure, or to show signals that the accelerator does not keep.
    #[inline]
    pub(super) fn end_accelerated_step(&mut self) -> Flow {
        match self.acceleration.attached() {
            Some(engine) if engine.accelerator.is_failing() => self.detach(),
            Some(engine) if self.host.waves.is_recording() && !engine.shows_all_signals => self.detach(),
            _ => Ok(()),
        }
    }

    #[inline]
    fn announce_accelerated(&mut self) {
        while let Some(var) = self.acceleration.changed.pop() {
            self.announce_all(var);
        }
    }

    #[inline]
    fn run_effects(&mut self) -> Flow {
        let Some(engine) = &mut self.acceleration.engine else { return Ok(()) };
        for effect in engine.accelerator.take_effects() {
            let frame = self.state.frames.open();
            self.state.frames[frame].values = effect.locals;
            let ran = self.in_frame(frame, |machine| machine.stmt(&effect.stmt));
            self.state.frames.release(frame);
            self.end_process(ran)?;
        }
        Ok(())
    }
}

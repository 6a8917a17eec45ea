//! The scheduler's side of an [`Accelerator`]: when it is attached, and what it is told.

mod engine;

use std::sync::mpsc::Receiver;

use fud3_sim_ir::{ProcessId, VarId};

use self::engine::Engine;
use super::{effects, logic, triggers};
use crate::Accelerator;
use crate::interpreter::{Flow, Interpreter};
use crate::program::Program;
use crate::state::State;
use crate::store::{Inputs, Store};

/// The most time steps to wait before attaching again.
const MAX_BACKOFF: u32 = 1 << 12;

#[derive(Default)]
pub(crate) struct Acceleration {
    offers: Option<Receiver<Box<dyn Accelerator>>>,
    engine: Option<Engine>,
    is_attached: bool,
    /// Whether the accelerator has settled since it last looked for edges.
    needs_trigger: bool,
    /// Whether the accelerator has looked for edges since it last committed.
    needs_commit: bool,
    /// Time steps until it may be attached.
    wait: u32,
    /// The time steps that the next detachment costs.
    backoff: u32,
    /// Time steps since it was attached.
    age: u32,
    changed: Vec<VarId>,
}

/// Attaching and detaching, which happen between two time steps.
impl Acceleration {
    pub fn new(offers: Receiver<Box<dyn Accelerator>>) -> Self {
        Self { offers: Some(offers), ..Self::default() }
    }

    pub fn is_attached(&self) -> bool {
        self.is_attached
    }

    #[inline]
    fn attached(&self) -> Option<&Engine> {
        if self.is_attached { self.engine.as_ref() } else { None }
    }

    /// Forgets the attachment, since the state is about to be replaced by one that has none.
    pub fn abandon(&mut self) {
        *self = Self { offers: self.offers.take(), engine: self.engine.take(), ..Self::default() };
    }

    #[inline]
    pub(super) fn owns(&self, process: ProcessId) -> bool {
        self.attached().is_some_and(|engine| engine.owns[process.index()])
    }

    /// Whether a variable's words may be out of date.
    pub(super) fn hides(&self, var: VarId) -> bool {
        self.attached().is_some_and(|engine| engine.is_driven[var.index()] && !engine.shows_all_signals)
    }

    /// Takes a new accelerator, and attaches or detaches as the next step needs.
    #[inline]
    pub(super) fn review(&mut self, interpreter: &mut Interpreter<'_>) -> Flow {
        self.age = self.age.saturating_add(1);
        if !self.is_attached {
            self.consider_attaching(interpreter);
        } else if may_force_soon(interpreter) {
            self.detach(interpreter)?;
        }
        Ok(())
    }

    fn consider_attaching(&mut self, interpreter: &mut Interpreter<'_>) {
        if let Some(mut offer) = self.offers.as_ref().and_then(|offers| offers.try_recv().ok())
            && offer.link(interpreter.foreign)
        {
            self.engine = Some(Engine::new(offer, interpreter.program));
            self.wait = 0;
            self.backoff = 0;
        }
        let Some(engine) = &mut self.engine else { return };
        self.wait = self.wait.saturating_sub(1);
        let is_blind = interpreter.host.waves.is_recording() && !engine.shows_all_signals;
        let is_forced = interpreter.program.codes.has_static_force || !interpreter.state.store.forces().is_empty();
        // An accelerator cannot tell a failure that lasts from a new one.
        let is_failing = interpreter.state.system.failures.is_logic_failing();
        let is_reached = crate::foreign::needs_interpreter(interpreter) || interpreter.program.has_backdoor;
        let is_barred = is_reached || interpreter.state.store.settling.has_sleepers();
        if self.wait > 0 || is_barred || is_blind || is_forced || is_failing || may_force_soon(interpreter) {
            return;
        }
        let store = &mut interpreter.state.store;
        engine.ranks.iter().for_each(|&rank| store.settling.set_interpreted(rank, false));
        engine.lists.iter().for_each(|&list| store.waits.disarm(list));
        store.inputs = Inputs::new(engine.roles.clone());
        let words = engine.accelerator.bench().map_or(0, |bench| bench.words).max(store.values.words.len());
        store.values.words.reserve_exact(words - store.values.words.len());
        store.values.words.resize(words, 0);
        engine.accelerator.attach(&mut store.values.words);
        self.is_attached = true;
        self.age = 0;
    }

    /// Takes back all processes, and brings every variable up to date.
    pub(super) fn detach(&mut self, interpreter: &mut Interpreter<'_>) -> Flow {
        let (true, Some(engine)) = (std::mem::take(&mut self.is_attached), &self.engine) else { return Ok(()) };
        // An attachment that has lasted has paid for itself.
        self.backoff = if self.age > MAX_BACKOFF { 1 } else { (self.backoff * 2).clamp(1, MAX_BACKOFF) };
        self.wait = self.backoff;
        let store = &mut interpreter.state.store;
        store.inputs = Inputs::default();
        for &rank in &engine.ranks {
            store.settling.set_interpreted(rank, true);
            store.settling.wake(rank);
        }
        logic::settle(interpreter, |_| {})?;
        engine.lists.iter().try_for_each(|&list| triggers::arm(interpreter, list))
    }

    /// The interpreter takes over to report a failure, or to show signals that the accelerator does not keep.
    #[inline]
    pub(super) fn end_step(&mut self, interpreter: &mut Interpreter<'_>) -> Flow {
        let Some(engine) = self.attached() else { return Ok(()) };
        if engine.accelerator.is_failing() || interpreter.host.waves.is_recording() && !engine.shows_all_signals {
            self.detach(interpreter)?;
        }
        Ok(())
    }
}

/// The accelerator's share of each region.
impl Acceleration {
    #[inline]
    pub(super) fn settle(&mut self, program: &Program, store: &mut Store) {
        let Some(engine) = &mut self.engine else { return };
        if !store.inputs.needs_settling() {
            return;
        }
        engine.accelerator.settle(&mut store.values.words, store.inputs.changed(), &mut self.changed);
        store.inputs.mark_settled();
        self.needs_trigger = true;
        self.announce(program, store);
    }

    #[inline]
    pub(super) fn trigger(&mut self, interpreter: &mut Interpreter<'_>) {
        let (true, Some(engine)) = (std::mem::take(&mut self.needs_trigger), &mut self.engine) else { return };
        self.needs_commit = true;
        let State { store, events, time, .. } = &mut interpreter.state;
        store.inputs.take_pulses().for_each(|(word, bits)| engine.accelerator.pulse(word, bits));
        engine.accelerator.set_time(*time);
        engine.accelerator.trigger(&mut store.values.words);
        if engine.delay > 0
            && let writes = engine.accelerator.take_delayed()
            && !writes.is_empty()
        {
            events.update_words_at(time.checked_add(engine.delay), writes);
        }
    }

    /// Returns whether anything may follow from the commit.
    #[inline]
    pub(super) fn commit(&mut self, program: &Program, store: &mut Store) -> bool {
        let (true, Some(engine)) = (std::mem::take(&mut self.needs_commit), &mut self.engine) else { return false };
        if engine.accelerator.commit(&mut store.values.words, &mut self.changed) {
            store.inputs.is_unsettled = true;
        }
        let is_busy = store.inputs.needs_settling() || !self.changed.is_empty();
        self.announce(program, store);
        is_busy
    }

    /// Lets the clock loop run up to `until`. Returns whether it did, in which case the time step is unfinished.
    #[inline]
    pub(super) fn run_cycles(&mut self, interpreter: &mut Interpreter<'_>, until: u64) -> Flow<bool> {
        let (true, Some(Engine { clock_loop: Some(clock_loop), accelerator, .. })) =
            (self.is_attached, &mut self.engine)
        else {
            return Ok(false);
        };
        let count = clock_loop.run(interpreter, &mut **accelerator, until)?;
        self.age = self.age.saturating_add(count as u32);
        if count > 0 {
            self.run_effects(interpreter, None)?;
        }
        Ok(count > 0)
    }

    /// Runs what compiled processes have left to the interpreter: all, or that of the ones before a process.
    #[inline]
    pub(super) fn run_effects(&mut self, interpreter: &mut Interpreter<'_>, before: Option<ProcessId>) -> Flow {
        let (true, Some(engine)) = (self.is_attached, &mut self.engine) else { return Ok(()) };
        while let Some(effect) = engine.accelerator.take_effect(before) {
            effects::run(interpreter, &effect)?;
        }
        Ok(())
    }

    #[inline]
    fn announce(&mut self, program: &Program, store: &mut Store) {
        while let Some(var) = self.changed.pop() {
            store.announce_all(program, var);
        }
    }
}

#[inline]
fn may_force_soon(interpreter: &Interpreter<'_>) -> bool {
    let State { threads, events, .. } = &interpreter.state;
    interpreter.program.codes.has_force && threads.may_force_soon(interpreter.program, events.next_sleepers())
}

//! Notices edges and changes, by comparing each trigger's value with the last that was seen.

use fud3_sim_ir::{Edge, ProcessId, Trigger, Type, Value, VarId};
use smallvec::SmallVec;

use super::frames::FrameId;
use super::threads::Ticket;
use super::{Flow, Machine, Running};
use crate::program::{Program, SensorId};

#[derive(Clone, Default)]
pub(super) struct Sensing {
    sensors: Vec<Waiters>,
    /// The sensors to sample once logic has settled.
    alerted: Vec<SensorId>,
    /// The clocked processes that have been triggered, perhaps more than once.
    triggered: Vec<ProcessId>,
    /// The threads that run after those.
    woken: Vec<Ticket>,
    /// The last variable that alerted a sensor, to name when time never passes.
    pub last_cause: Option<VarId>,
}

#[derive(Clone, Default)]
struct Waiters {
    waiters: Vec<Waiter>,
    is_alerted: bool,
}

#[derive(Clone)]
struct Waiter {
    /// `None` for the sensor's clocked processes, which always wait.
    thread: Option<(Ticket, FrameId)>,
    /// One for each trigger.
    samples: SmallVec<[Sample; 2]>,
}

#[derive(Clone, PartialEq)]
struct Sample {
    word: u64,
    /// The value, if it is more than a word.
    large: Option<Box<Value>>,
    /// At time 0: whether a four-state simulator would see an X.
    is_unknown: bool,
}

impl Sensing {
    pub fn new(program: &Program) -> Self {
        Self { sensors: vec![Waiters::default(); program.sensors.all.len()], ..Self::default() }
    }

    pub fn has_waiters(&self, sensor: SensorId) -> bool {
        !self.sensors[sensor as usize].waiters.is_empty()
    }

    /// The frames of the threads that wait here.
    pub fn frames(&self, sensor: SensorId) -> impl Iterator<Item = FrameId> {
        self.sensors[sensor as usize].waiters.iter().filter_map(|waiter| Some(waiter.thread?.1))
    }

    /// Stops watching for the sensor's clocked processes.
    pub fn disarm(&mut self, sensor: SensorId) {
        self.sensors[sensor as usize].waiters.clear();
    }

    /// Ends the time in which a value may be unknown.
    pub fn forget_unknowns(&mut self) {
        let waiters = self.sensors.iter_mut().flat_map(|sensor| &mut sensor.waiters);
        waiters.flat_map(|waiter| &mut waiter.samples).for_each(|sample| sample.is_unknown = false);
    }

    /// Forgets a thread that no longer waits here.
    pub fn dismiss(&mut self, sensor: SensorId, thread: Ticket) {
        self.sensors[sensor as usize].waiters.retain(|waiter| waiter.thread.is_none_or(|(ticket, _)| ticket != thread));
    }
}

impl<'a> Machine<'a> {
    /// Starts to watch for the sensor's clocked processes, from the present values on.
    pub(super) fn arm(&mut self, sensor: SensorId) -> Flow {
        let frame = self.new_frame(self.sensor_locals(sensor))?;
        let armed = self.in_frame(frame, |machine| machine.add_waiter(sensor, None));
        self.state.frames.release(frame);
        armed
    }

    /// The running code's frame must stay alive for as long as the thread waits.
    #[inline]
    pub(super) fn add_waiter(&mut self, sensor: SensorId, thread: Option<Ticket>) -> Flow {
        let mut samples = SmallVec::new();
        for trigger in &self.program.sensors.all[sensor as usize].triggers {
            samples.push(self.sample(trigger)?);
        }
        let waiter = Waiter { thread: thread.map(|thread| (thread, self.frame)), samples };
        self.state.sensing.sensors[sensor as usize].waiters.push(waiter);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn alert_sensors(&mut self, var: VarId) {
        let sensors = &self.program.sensors.of_var[var.index()];
        if !sensors.is_empty() {
            self.alert(sensors, var);
        }
    }

    fn alert(&mut self, sensors: &[SensorId], var: VarId) {
        for &id in sensors {
            let sensing = &mut self.state.sensing;
            let sensor = &mut sensing.sensors[id as usize];
            if sensor.waiters.is_empty() {
                continue;
            }
            sensing.last_cause = Some(var);
            if matches!(self.running, Running::Thread(_)) && self.program.sensors.all[id as usize].is_plain {
                // A thread may undo its write before it suspends, and the pulse still counts. A plain sensor
                // runs no code, so it cannot unwind.
                let _ = self.sample_sensor(id);
            } else if !std::mem::replace(&mut sensor.is_alerted, true) {
                sensing.alerted.push(id);
            }
        }
    }

    /// Once logic has settled: finds the processes whose triggers have fired.
    #[inline]
    pub(super) fn sample_sensors(&mut self) -> Flow {
        // An accelerator makes its changes in an order of its own, which must not decide which thread wakes first.
        let sensors = &self.program.sensors.all;
        self.state.sensing.alerted.sort_by_key(|&id| sensors[id as usize].reads_hardware.then_some(id));
        let mut next = 0;
        while let Some(&sensor) = self.state.sensing.alerted.get(next) {
            self.state.sensing.sensors[sensor as usize].is_alerted = false;
            self.sample_sensor(sensor)?;
            next += 1;
        }
        self.state.sensing.alerted.clear();
        self.program.sensors.polled.iter().try_for_each(|&sensor| self.sample_sensor(sensor))
    }

    /// Runs the triggered clocked processes, and makes the woken threads ready. Returns how many there were.
    #[inline]
    pub(super) fn run_triggered(&mut self) -> Flow<usize> {
        let mut count = self.state.sensing.woken.len();
        if !self.state.sensing.triggered.is_empty() {
            let mut batch = std::mem::take(&mut self.state.sensing.triggered);
            batch.sort();
            batch.dedup();
            count += batch.len();
            for process in batch.drain(..) {
                if !self.acceleration.owns(process) {
                    self.run_process(&self.program.design.processes[process.index()])?;
                }
            }
            self.state.sensing.triggered = batch;
        }
        for thread in self.state.sensing.woken.drain(..) {
            self.state.threads.wake(thread);
        }
        Ok(count)
    }

    fn sample_sensor(&mut self, id: SensorId) -> Flow {
        let sensor = &self.program.sensors.all[id as usize];
        let mut waiters = std::mem::take(&mut self.state.sensing.sensors[id as usize].waiters);
        let mut flow = Ok(());
        waiters.retain_mut(|waiter| {
            let fired = match waiter.thread {
                Some((_, frame)) => {
                    self.in_frame(frame, |machine| machine.fires(&sensor.triggers, &mut waiter.samples))
                }
                None => self.with_new_frame(self.sensor_locals(id), |machine| {
                    machine.fires(&sensor.triggers, &mut waiter.samples)
                }),
            };
            match (fired, waiter.thread) {
                (Err(unwind), _) => flow = Err(unwind),
                (Ok(false), _) => {}
                (Ok(true), Some((thread, _))) => {
                    self.state.sensing.woken.push(thread);
                    return false;
                }
                (Ok(true), None) => {
                    let started = self.started_processes(sensor);
                    self.state.sensing.triggered.extend_from_slice(started);
                }
            }
            true
        });
        self.state.sensing.sensors[id as usize].waiters = waiters;
        flow
    }

    /// The locals that the triggers of a clocked process may use.
    fn sensor_locals(&self, id: SensorId) -> &'a [Type] {
        let program = self.program;
        let sensor = &program.sensors.all[id as usize];
        match sensor.processes.first() {
            Some(process) if !sensor.is_plain => &program.design.processes[process.index()].locals,
            _ => &[],
        }
    }

    /// Takes new samples, and returns whether any trigger fires.
    #[inline]
    fn fires(&mut self, triggers: &[Trigger], samples: &mut [Sample]) -> Flow<bool> {
        let mut fired = false;
        for (trigger, last) in triggers.iter().zip(samples) {
            let now = self.sample(trigger)?;
            if now == *last {
                continue;
            }
            let is_edge = match trigger.edge {
                Edge::Change => true,
                Edge::Rise => !now.is_unknown && now.word == 1,
                Edge::Fall => !now.is_unknown && now.word == 0,
            };
            *last = now;
            fired |= is_edge && trigger.guard.as_ref().map_or(Ok(true), |guard| self.holds(guard))?;
        }
        Ok(fired)
    }

    #[inline]
    fn sample(&mut self, trigger: &Trigger) -> Flow<Sample> {
        let is_unknown = self.is_careful && self.is_unknown(&trigger.value);
        Ok(match trigger.value.ty {
            Type::Bits(..=64) => Sample { word: self.word(&trigger.value)?, large: None, is_unknown },
            _ => Sample { word: 0, large: Some(Box::new(self.value(&trigger.value)?)), is_unknown },
        })
    }
}

//! The lists of triggers that clocked processes and threads wait for.

use fud3_sim_ir::{Design, Edge, Expr, ExprKind, Node, ProcessId, ProcessKind, Stmt, Trigger, Usage, VarId};
use fud3_sim_passes::Poll;
use rustc_hash::FxHashMap;

use super::table::Table;

pub(crate) type SensorId = u32;

pub(crate) struct Sensors {
    pub all: Vec<Sensor>,
    /// For each variable, the sensors to sample when it changes.
    pub of_var: Table<SensorId>,
    /// Those that read a local, whose changes nobody announces.
    pub polled: Vec<SensorId>,
}

pub(crate) struct Sensor {
    pub triggers: Vec<Trigger>,
    /// The clocked processes that share it. With none, it is a place where threads wait.
    pub processes: Vec<ProcessId>,
    /// Whether it only looks at variables, so that it can be sampled at any moment.
    pub is_plain: bool,
    /// Whether it reads a variable that an accelerator may write.
    pub reads_hardware: bool,
    /// What its threads do when they wake, if that is next to nothing.
    pub poll: Option<Poll>,
}

pub(super) struct Builder<'a> {
    design: &'a Design,
    all: Vec<Sensor>,
    of_var: Vec<(usize, SensorId)>,
    polled: Vec<SensorId>,
}

impl Sensor {
    /// Whether it waits for changes alone, and for no edge.
    pub fn is_level(&self) -> bool {
        self.triggers.iter().all(|trigger| trigger.edge == Edge::Change)
    }
}

impl<'a> Builder<'a> {
    /// Starts with the sensors of the clocked processes.
    pub fn new(design: &'a Design) -> Self {
        let mut builder = Self { design, all: Vec::new(), of_var: Vec::new(), polled: Vec::new() };
        let mut shared = FxHashMap::default();
        for (index, process) in design.processes.iter().enumerate() {
            let ProcessKind::Clocked(triggers) = &process.kind else { continue };
            let sensor = match triggers.iter().map(plain).collect::<Option<Vec<_>>>() {
                Some(key) => *shared.entry(key).or_insert_with(|| builder.add(triggers.clone())),
                None => builder.add(triggers.clone()),
            };
            builder.all[sensor as usize].processes.push(ProcessId(index as u32));
        }
        builder
    }

    pub fn add(&mut self, triggers: Vec<Trigger>) -> SensorId {
        let id = self.all.len() as SensorId;
        let values = || triggers.iter().map(|trigger| Node::Expr(&trigger.value));
        self.of_var.extend(Usage::of(self.design, values()).reads.iter().map(|var| (var.index(), id)));
        if values()
            .any(|value| value.any(&mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Local(_), .. }))))
        {
            self.polled.push(id);
        }
        let is_plain = triggers.iter().all(|trigger| plain(trigger).is_some());
        let poll = Poll::of_guard(self.design, &triggers);
        self.all.push(Sensor { triggers, processes: Vec::new(), is_plain, reads_hardware: false, poll });
        id
    }

    /// Notes that the sensor is the only wait in this loop.
    pub fn add_loop(&mut self, sensor: SensorId, stmt: &Stmt) {
        let poll = &mut self.all[sensor as usize].poll;
        *poll = poll.take().or_else(|| Poll::of_loop(self.design, stmt));
    }

    pub fn finish(mut self, is_hardware: impl Fn(VarId) -> bool) -> Sensors {
        for &(var, sensor) in &self.of_var {
            self.all[sensor as usize].reads_hardware |= is_hardware(VarId(var as u32));
        }
        Sensors { all: self.all, of_var: Table::new(self.design.vars.len(), &self.of_var), polled: self.polled }
    }
}

/// All that there is to a trigger on a variable, or on a slice of one.
fn plain(trigger: &Trigger) -> Option<(Edge, VarId, u32, u32)> {
    let (var, offset) = trigger.plain_bits()?;
    Some((trigger.edge, var, offset, trigger.value.width()))
}

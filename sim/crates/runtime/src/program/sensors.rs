//! The lists of triggers that clocked processes and threads wait for.

use fud3_sim_ir::{Design, Edge, Expr, ExprKind, LocalId, Node, Poll, ProcessId, ProcessKind, Trigger, Usage, VarId};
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
    pub idling: Option<Idling>,
}

/// How the threads that wait at a sensor can let edges of a clock pass without being woken.
pub(crate) enum Idling {
    /// They only count them. The local holds how many more they will wait for after the next.
    Counting(LocalId),
    /// They do nothing while each of these conditions has this value.
    Polling(Vec<(Expr, bool)>),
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
        let idling = match &triggers[..] {
            [trigger @ Trigger { guard: Some(guard), .. }] if guard.only_reads() => {
                self.polling(trigger, &[(guard, false)])
            }
            _ => None,
        };
        self.all.push(Sensor { triggers, processes: Vec::new(), is_plain, idling });
        id
    }

    /// Marks the sensor that was added last.
    pub fn set_countdown(&mut self, counter: LocalId) {
        self.all.last_mut().into_iter().for_each(|sensor| sensor.idling = Some(Idling::Counting(counter)));
    }

    /// Marks the sensor at which the poll waits.
    pub fn set_poll(&mut self, sensor: SensorId, poll: &Poll) {
        if let [trigger @ Trigger { guard: None, .. }] = poll.triggers {
            self.all[sensor as usize].idling = self.polling(trigger, &poll.conditions);
        }
    }

    /// The conditions must not depend on the level of the clock itself.
    fn polling(&self, trigger: &Trigger, conditions: &[(&Expr, bool)]) -> Option<Idling> {
        let ExprKind::Var(clock) = trigger.value.kind else { return None };
        let reads = Usage::of(self.design, conditions.iter().map(|(condition, _)| Node::Expr(condition))).reads;
        let conditions = conditions.iter().map(|&(condition, idle)| (condition.clone(), idle));
        (!reads.contains(&clock)).then(|| Idling::Polling(conditions.collect()))
    }

    pub fn finish(self) -> Sensors {
        Sensors { all: self.all, of_var: Table::new(self.design.vars.len(), &self.of_var), polled: self.polled }
    }
}

/// All that there is to a trigger on a variable, or on a slice of one.
fn plain(trigger: &Trigger) -> Option<(Edge, VarId, u32, u32)> {
    let (base, offset) = match &trigger.value.kind {
        ExprKind::Slice(base, offset) => (&**base, *offset),
        _ => (&trigger.value, 0),
    };
    match (&base.kind, &trigger.guard) {
        (ExprKind::Var(var), None) => Some((trigger.edge, *var, offset, trigger.value.ty.width()?)),
        _ => None,
    }
}

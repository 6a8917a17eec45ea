//! Time 0, as a four-state simulator would see it.
//!
//! There, a variable's first value is a change from X, which test benches count on: `initial reset_n = 0` must
//! reach `always @(negedge reset_n)`. So through the first time step, a vector without an initial value is unknown
//! until it is written, and the outputs of a combinational process are unknown until all its inputs are known.

use fud3_sim_ir::{Expr, ExprKind, Node, ProcessId, Var, VarId};

use super::{Flow, Machine};
use crate::program::{Op, Sensor, SensorId};

#[derive(Clone)]
pub(super) struct Startup {
    is_unknown: Vec<bool>,
    /// For each rank, how many of its inputs are unknown.
    unknown_inputs: Vec<u32>,
    /// The ranks whose inputs have become known since logic last settled.
    resolved: Vec<u32>,
    /// Processes start in order, and those from this one on do not yet wait for an edge.
    first_unstarted: ProcessId,
}

impl Machine<'_> {
    /// Does what comes before the first time step's scheduling.
    pub(super) fn start(&mut self) -> Flow {
        self.state.is_started = true;
        self.initialize_vars()?;
        self.state.startup = Some(self.startup());
        self.review_care();

        // What waits for any change hears of the constants that drive nets. What waits for an edge does not.
        self.start_processes(true)?;
        (0..self.program.logic.ranked.len() as u32).for_each(|rank| self.state.settling.wake(rank));
        self.settle()?;
        while !self.program.logic.deferred.is_empty() && self.commit() {
            if self.spend(1)? {
                return Err(self.time_never_passes());
            }
            self.settle()?;
        }
        self.resolve_outputs();
        self.start_processes(false)
    }

    pub(super) fn end_startup(&mut self) {
        self.state.startup = None;
        self.state.sensing.forget_unknowns();
        self.review_care();
    }

    /// Constants come first, since another initial value may call a function that reads them.
    fn initialize_vars(&mut self) -> Flow {
        for constants in [true, false] {
            for (index, var) in self.program.design.vars.iter().enumerate() {
                if let Some(initial) = &var.initial
                    && matches!(initial.kind, ExprKind::Const(_)) == constants
                {
                    let (value, address) = (self.value(initial)?, self.var_address(VarId(index as u32), &var.ty)?);
                    self.write(&address, value);
                }
            }
        }
        Ok(())
    }

    fn startup(&self) -> Startup {
        let logic = &self.program.logic;
        let starts_unknown = |var: &Var| var.initial.is_none() && var.ty.width().is_some();
        let is_unknown: Vec<bool> = self.program.design.vars.iter().map(starts_unknown).collect();
        let mut unknown_inputs = vec![0; logic.ranked.len()];
        for var in (0..is_unknown.len()).filter(|&var| is_unknown[var]) {
            logic.readers(VarId(var as u32)).for_each(|rank| unknown_inputs[rank as usize] += 1);
        }
        let resolved = (0..logic.ranked.len() as u32).filter(|&rank| unknown_inputs[rank as usize] == 0).collect();
        Startup { is_unknown, unknown_inputs, resolved, first_unstarted: ProcessId(0) }
    }

    /// Starts either the processes that wait for any change at once, or the others.
    fn start_processes(&mut self, level: bool) -> Flow {
        let program = self.program;
        for (id, sensor) in program.sensors.all.iter().enumerate() {
            if !sensor.processes.is_empty() && sensor.is_level() == level {
                self.arm(id as SensorId)?;
            }
        }
        for &(process, code) in &program.codes.threads {
            let ops = &program.codes.all[code as usize].ops;
            let is_loop = ops.iter().any(|op| matches!(op, Op::Repeat(0, _)));
            let is_level = matches!(ops[0], Op::Await(sensor) if program.sensors.all[sensor as usize].is_level());
            if (is_loop && is_level) == level {
                self.set_first_unstarted(process);
                self.start_thread(process, code)?;
            }
        }
        self.set_first_unstarted(ProcessId(u32::MAX));
        Ok(())
    }

    fn set_first_unstarted(&mut self, process: ProcessId) {
        self.state.startup.iter_mut().for_each(|startup| startup.first_unstarted = process);
    }

    /// The clocked processes of a sensor that are there to hear it.
    #[inline]
    pub(super) fn started_processes<'s>(&self, sensor: &'s Sensor) -> &'s [ProcessId] {
        match &self.state.startup {
            Some(startup) if !sensor.is_level() => {
                &sensor.processes[..sensor.processes.partition_point(|&process| process < startup.first_unstarted)]
            }
            _ => &sensor.processes,
        }
    }

    pub(super) fn is_unknown(&self, expr: &Expr) -> bool {
        let Some(startup) = &self.state.startup else { return false };
        Node::Expr(expr).any(&mut |node| matches!(node, Node::Expr(Expr { kind: ExprKind::Var(var), .. }) if startup.is_unknown[var.index()]))
    }

    pub(super) fn make_known(&mut self, var: VarId) {
        let Some(startup) = &mut self.state.startup else { return };
        if std::mem::take(&mut startup.is_unknown[var.index()]) {
            for rank in self.program.logic.readers(var) {
                startup.unknown_inputs[rank as usize] -= 1;
                if startup.unknown_inputs[rank as usize] == 0 {
                    startup.resolved.push(rank);
                }
            }
            self.alert_sensors(var);
        }
    }

    /// Once logic has settled: makes known the outputs of the processes whose inputs are.
    pub(super) fn resolve_outputs(&mut self) {
        let deferred = &self.program.logic.deferred;
        if !deferred.is_empty() && self.state.agenda.updated_vars().any(|var| deferred.contains(&var)) {
            return;
        }
        while let Some(rank) = self.state.startup.as_mut().and_then(|startup| startup.resolved.pop()) {
            self.program.logic.outputs[rank as usize].iter().for_each(|&var| self.make_known(var));
        }
    }
}

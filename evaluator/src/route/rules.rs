//! Answers the planner's questions about ops, by evaluating them on files that are only tags.

use std::cell::RefCell;
use std::path::Path;

use super::Catalog;
use crate::Error;
use crate::address::Address;
use crate::constant::Constant;
use crate::declared::{self, Flow, Op, Reads};
use crate::machine::{ConfigId, Eval, FileId, Given, Machine, Step, StepId, Stop, fail};
use crate::planner::{self, OpId, OpRules, PortTag, StateId, TagRule};

pub(super) struct Rules<'db> {
    pub(super) catalog: &'db Catalog<'db>,
    pub(super) machine: RefCell<Machine<'db>>,
    pub(super) config: ConfigId,
}

impl<'db> Rules<'db> {
    /// Runs `work` on a step of `op` whose inputs have the given tags.
    fn on_step<T>(
        &self,
        op: OpId,
        tags: &[(PortTag, Constant)],
        work: impl FnOnce(&mut Machine<'db>, StepId) -> Eval<T>,
    ) -> Result<T, Error> {
        let machine = &mut *self.machine.borrow_mut();
        let def = self.catalog.ops[op.0];
        let op = declared::op(machine.db, def)?;
        let inputs = op.inputs.iter().enumerate().map(|(port, input)| {
            let tags = tags.iter().filter(|(at, _)| at.port == port).map(|(at, value)| (at.tag, value.clone()));
            let address = Address::Disk(Path::new(&*input.name).into());
            machine.files.add_given(Given { address, state: &input.state, tags: tags.collect() })
        });
        let step = Step::new(def, self.config, inputs.collect());
        let step = machine.files.add_step(step, op);
        work(machine, step).map_err(Stop::into_error)
    }

    fn cost(&self, id: OpId, op: &Op<'db>) -> Result<u32, Error> {
        let db = self.machine.borrow().db;
        if let Some(cost @ 0..=MAX_COST) = op.cost {
            return Ok(cost as u32);
        }
        self.on_step(id, &[], |machine, step| {
            let Some((scope, expr)) = machine.op_field(step, "cost")? else { return Ok(1) };
            let reads_before = machine.files.port_reads.len();
            match machine.eval_as(&scope, expr)? {
                _ if machine.files.port_reads.len() > reads_before => {
                    fail("a cost cannot depend on tags; declare one op for each case, with a `when`")
                }
                cost @ 0..=MAX_COST => Ok(cost as u32),
                cost => fail(format!("a cost is from 0 to {MAX_COST}, and this one is {cost}")),
            }
            .map_err(|stop| stop.placed(db, &scope, expr))
        })
    }
}

const MAX_COST: i64 = 1_000_000_000;

impl planner::Rules for Rules<'_> {
    type Value = Constant;
    type Error = Error;

    fn default(&self, state: StateId, tag: usize) -> Result<Constant, Error> {
        let db = self.machine.borrow().db;
        Ok(declared::state(db, self.catalog.states[state.0])?.tags[tag].1.clone())
    }

    fn op(&self, id: OpId) -> Result<OpRules<Constant>, Error> {
        let db = self.machine.borrow().db;
        db.world().stop_if_interrupted();
        let op = declared::op(db, self.catalog.ops[id.0])?;
        let demands = op.inputs.iter().enumerate().flat_map(|(port, input)| {
            input.state.fixed.iter().map(move |(tag, value)| (PortTag { port, tag: *tag }, value.clone()))
        });
        let rule = |flow: &Flow| match flow {
            Flow::Default | Flow::Carried(_) => None,
            Flow::Fixed(value) => Some(TagRule::Fixed(value.clone())),
            Flow::Any => Some(TagRule::Any),
            &Flow::Computed(expr) => Some(match Reads::of(db, op, expr) {
                reads if reads.is_late() => TagRule::Late,
                reads => TagRule::Computed(reads.tags.into_iter().collect()),
            }),
        };
        let when = op.has_when.then(|| op.field(db, "when")).flatten().map(|(def, expr)| match def == op.base {
            true => Reads::of(db, op, expr).tags.into_iter().collect(),
            false => Vec::new(),
        });
        Ok(OpRules {
            cost: self.cost(id, op)?,
            demands: demands.collect(),
            tags: op.flows().filter_map(|(at, flow)| Some((at, rule(flow)?))).collect(),
            when,
        })
    }

    fn when(&self, op: OpId, reads: &[(PortTag, Constant)]) -> Result<bool, Error> {
        self.on_step(op, reads, |machine, step| machine.when_holds(step).map_err(|stop| machine.in_op(stop, step)))
    }

    fn tag(&self, op: OpId, output: PortTag, reads: &[(PortTag, Constant)]) -> Result<Constant, Error> {
        self.on_step(op, reads, |machine, step| machine.tag(FileId::Made(step, output.port as u32), output.tag))
    }
}

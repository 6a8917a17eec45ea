//! Applies ops to files, and moves tags forward, backward and late.

use fud3_lang::Diagnostic;
use fud3_lang::ast::ExprId;
use smallvec::SmallVec;

use super::{
    ConfigId, Eval, FileId, Frame, Given, Lazy, Machine, Purpose, Record, Scope, Step, StepId, Stop, Value, fail,
};
use crate::address::Address;
use crate::analysis::Def;
use crate::constant::Constant;
use crate::declared::{self, Flow, Op, State};
use crate::planner::PortTag;

impl<'db> Machine<'db> {
    /// `state ./path`
    pub(super) fn file_in_state(&mut self, state: &'db State<'db>, path: &Lazy<'db>) -> Eval<Value<'db>> {
        let address = self.get(path)?;
        Ok(self.files.add_given(Given { address, state, tags: Vec::new() }).into())
    }

    /// `ops.NAME { … }`
    pub(super) fn call_op(&mut self, def: Def<'db>, config: ConfigId, argument: &Lazy<'db>) -> Eval<Value<'db>> {
        self.may_make_files()?;
        let op = declared::op(self.db, def)?;
        let record: Record = self.get(argument)?;
        let mut inputs = SmallVec::new();
        for port in &op.inputs {
            let Some(field) = record.get(&port.name) else {
                return fail(format!("op `{}` needs an input `{}`", op.name, port.name));
            };
            let file = self.get(field)?;
            inputs.push(self.files.identify(file));
        }
        let step = self.checked_step(Step { op: def, config, inputs, choices: Vec::new() })?;
        let outputs = op.outputs.iter().zip(0..);
        Ok(Record::new(outputs.map(|(port, index)| (port.name.clone(), FileId::Made(step, index).into()))).into())
    }

    pub(crate) fn may_make_files(&self) -> Eval<()> {
        match self.purpose {
            Purpose::Declarations => fail("a state, a demand, a `when` or a `cost` cannot depend on a made file"),
            Purpose::Values | Purpose::Actions => Ok(()),
        }
    }

    /// Adds a step that the planner did not choose, so its demands and its `when` are still to be met.
    pub(crate) fn checked_step(&mut self, mut step: Step<'db>) -> Eval<StepId> {
        let op = declared::op(self.db, step.op)?;
        for (input, port) in step.inputs.iter_mut().zip(&op.inputs) {
            let found = self.files.state(*input);
            if found.base != port.state.base {
                let (op, wanted) = (&op.name, &port.state.name);
                return fail(format!("port `{}` of op `{op}` takes `{wanted}`, not `{}`", port.name, found.name));
            }
            for (tag, wanted) in &port.state.fixed {
                *input = self.demand(*input, *tag, wanted)?;
                let found = self.tag(*input, *tag)?;
                if found != *wanted {
                    let (op, tag) = (&op.name, &port.state.tags[*tag].0);
                    let message = format!("port `{}` of op `{op}` demands `{tag} = {wanted}`", port.name);
                    return fail(format!("{message}, but the file has `{tag} = {found}`"));
                }
            }
        }
        let step = self.files.add_step(step, op);
        if !self.when_holds(step)? {
            let message = format!("op `{}` does not apply here: its `when` is false", op.name);
            return Err(Diagnostic::error(message).help("`derive` picks an op that does apply").into());
        }
        Ok(step)
    }

    pub(crate) fn when_holds(&mut self, step: StepId) -> Eval<bool> {
        match self.op_field(step, "when")? {
            Some((scope, when)) => self.eval_as(&scope, when),
            None => Ok(true),
        }
    }

    /// The same file made with `tag = wanted`, if an `any` upstream is still open to that.
    fn demand(&mut self, file: FileId, tag: usize, wanted: &Constant) -> Eval<FileId> {
        let FileId::Made(id, port) = file else { return Ok(file) };
        let (op, mut step) = (self.files.op(id), self.files.step(id).clone());
        let at = PortTag { port: port as usize, tag };
        match (op.flow(at), step.choices.binary_search_by_key(&at, |choice| choice.0)) {
            (Flow::Any, Err(position)) if *wanted != op.outputs[at.port].state.tags[tag].1 => {
                step.choices.insert(position, (at, wanted.clone()));
            }
            (&Flow::Carried(input), _) => {
                step.inputs[input] = self.deeper(|m| m.demand(step.inputs[input], tag, wanted))?;
            }
            _ => return Ok(file),
        }
        Ok(FileId::Made(self.files.add_step(step, op), port))
    }

    /// The frame of a step's body, which holds its ports.
    pub(crate) fn step_scope(&self, step: StepId) -> Eval<Scope<'db>> {
        let op = self.files.op(step);
        let ports = 0..(op.inputs.len() + op.outputs.len()) as u32;
        let outer = self.enter(op.base, self.files.step(step).config)?;
        Ok(Frame::inside(&outer, ports.map(|slot| FileId::Port(step, slot).into()).collect()))
    }

    /// A field of the body of a step's op, or of an alias on the way to it.
    pub(crate) fn op_field(&self, step: StepId, name: &str) -> Eval<Option<(Scope<'db>, ExprId)>> {
        let op = self.files.op(step);
        Ok(match op.field(self.db, name) {
            Some((def, expr)) if def == op.base => Some((self.step_scope(step)?, expr)),
            Some((alias, expr)) => Some((self.enter(alias, self.files.step(step).config)?, expr)),
            None => None,
        })
    }

    pub(crate) fn tag(&mut self, file: FileId, tag: usize) -> Eval<Constant> {
        match file {
            FileId::Given(given) => {
                let given = self.files.given(given);
                let set = given.tags.iter().find(|set| set.0 == tag);
                Ok(set.map_or_else(|| given.state.value(tag), |set| &set.1).clone())
            }
            FileId::Port(step, slot) => {
                let value = self.tag(self.files.behind(file), tag)?;
                self.files.port_reads.push((step, PortTag { port: slot as usize, tag }, value.clone()));
                Ok(value)
            }
            FileId::Made(step, port) => {
                if let Some(value) = self.files.tags.get(&(file, tag)) {
                    return Ok(value.clone());
                }
                let at = PortTag { port: port as usize, tag };
                let value = self.deeper(|m| m.made_tag(step, m.files.op(step), at))?;
                self.files.tags.insert((file, tag), value.clone());
                Ok(value)
            }
        }
    }

    fn made_tag(&mut self, step: StepId, op: &'db Op<'db>, at: PortTag) -> Eval<Constant> {
        match op.flow(at) {
            Flow::Fixed(value) => Ok(value.clone()),
            &Flow::Carried(input) => self.tag(self.files.step(step).inputs[input], at.tag),
            Flow::Any => {
                let chosen = self.files.step(step).choices.iter().find(|choice| choice.0 == at);
                Ok(chosen.map_or(&op.outputs[at.port].state.tags[at.tag].1, |choice| &choice.1).clone())
            }
            &Flow::Computed(expr) => {
                let value = self.constant(&self.step_scope(step)?, expr);
                value.map_err(|stop| self.in_op(stop, step))
            }
            Flow::Default => Ok(op.outputs[at.port].state.tags[at.tag].1.clone()),
        }
    }

    pub(crate) fn in_op(&self, stop: Stop, step: StepId) -> Stop {
        let def = self.files.step(step).op;
        match stop {
            Stop::Waiting => stop,
            _ => stop.within(format!("op `{}`", def.name(self.db)), def.locate_name(self.db)),
        }
    }

    /// Where a path or a file is, or else the step and the port that will make it.
    pub(crate) fn locate(&mut self, readable: Value<'db>) -> Eval<Result<Address, (StepId, u32)>> {
        let Value::File(file) = readable else { return readable.cast().map(Ok) };
        if self.purpose == Purpose::Declarations && matches!(file, FileId::Port(..)) {
            let message = "the planner knows only the tags of a file, not its name or its text";
            return Err(Diagnostic::error(message).help("read it into a tag of the op that makes it").into());
        }
        Ok(match self.files.identify(file) {
            FileId::Given(given) => Ok(self.files.given(given).address.clone()),
            FileId::Made(step, port) | FileId::Port(step, port) => Err((step, port)),
        })
    }
}

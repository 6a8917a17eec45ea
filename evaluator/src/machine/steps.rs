//! Applies ops to files, and moves tags forward, backward and late.

use std::time::Duration;

use fud3_lang::Diagnostic;
use fud3_lang::ast::ExprId;

use super::value::Progress;
use super::{
    Arguments, ConfigId, Eval, FileId, Frame, Given, Lazy, Machine, Purpose, Record, Scope, Step, StepId, Stop, Value,
    fail,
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
        self.options.note_capture();
        let files = self.each(&op.inputs, |m, port| match record.get(&port.name) {
            Some(field) if port.is_list => m.force(field).and_then(|list| m.items::<FileId>(list)),
            Some(field) => Ok(vec![m.get(field)?]),
            None => fail(format!("op `{}` needs an input `{}`", op.name, port.name)),
        });
        let given = op.parameters.iter().enumerate().filter_map(|(index, it)| Some((index, record.get(&it.name)?)));
        let values = self.alongside(&files, |m| m.each(given, |m, (index, field)| Ok((index, m.frozen(field)?))));
        let files = files?;
        let lengths = files.iter().map(Vec::len).enumerate().filter(|&(_, length)| length != 1).collect();
        let arguments = Arguments { lengths, values: values?, time_limit: None };
        let inputs = files.into_iter().flatten().map(|file| self.files.identify(file)).collect();
        let step = self.checked_step(Step::new(def, config, inputs).with_arguments(arguments))?;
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
        for slot in 0..step.inputs.len() {
            let port = &op.inputs[step.arguments().port_at(slot)];
            let input = &mut step.inputs[slot];
            let found = self.files.state(*input);
            if found.base != port.state.base {
                let op = &op.name;
                let wanted = &port.state.name;
                return fail(format!("port `{}` of op `{op}` takes `{wanted}`, not `{}`", port.name, found.name));
            }
            for (tag, wanted) in &port.state.fixed {
                *input = self.demand(*input, *tag, wanted)?;
                let found = self.tag(*input, *tag)?;
                if found != *wanted {
                    let op = &op.name;
                    let tag = &port.state.tags[*tag].0;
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
        let op = self.files.op(id);
        let mut step = self.files.step(id).clone();
        let at = PortTag { port: port as usize, tag };
        match (op.flow(at), step.choices.binary_search_by_key(&at, |choice| choice.0)) {
            (Flow::Any, Err(position)) if *wanted != op.outputs[at.port].state.tags[tag].1 => {
                step.choices.insert(position, (at, wanted.clone()));
            }
            (&Flow::Carried(port), _) if let Some(input) = step.arguments().slots(port).next() => {
                step.inputs[input] = self.deeper(|m| m.demand(step.inputs[input], tag, wanted))?;
            }
            _ => return Ok(file),
        }
        Ok(FileId::Made(self.files.add_step(step, op), port))
    }

    /// The same file, made by steps that are each stopped after `limit`.
    pub(crate) fn time_limited(&mut self, file: FileId, limit: Duration) -> Eval<FileId> {
        let FileId::Made(id, port) = self.files.identify(file) else { return Ok(file) };
        if let Some(&limited) = self.time_limited.get(&(id, limit)) {
            return Ok(FileId::Made(limited, port));
        }
        let mut step = self.files.step(id).clone();
        let mut arguments = Arguments { time_limit: Some(limit), ..step.arguments().clone() };
        for input in &mut step.inputs {
            *input = self.deeper(|m| m.time_limited(*input, limit))?;
        }
        for (_, value) in &mut arguments.values {
            *value = self.deeper(|m| m.time_limited_value(value, limit))?;
        }
        let limited = self.files.add_step(step.with_arguments(arguments), self.files.op(id));
        self.time_limited.insert((id, limit), limited);
        Ok(FileId::Made(limited, port))
    }

    fn time_limited_value(&mut self, value: &Constant, limit: Duration) -> Eval<Constant> {
        Ok(match value {
            Constant::List(items) => {
                Constant::List(items.iter().map(|it| self.time_limited_value(it, limit)).collect::<Eval<_>>()?)
            }
            Constant::Path(address) if let Some((step, port)) = self.files.maker(address) => {
                let file = self.time_limited(FileId::Made(step, port), limit)?;
                let limited = self.files.address(file, &self.options);
                Constant::Path(if let Address::Copy(copy) = address {
                    Address::Copy((copy.0.clone(), limited).into())
                } else {
                    limited
                })
            }
            other => other.clone(),
        })
    }

    /// The frame of a step's body, which holds its ports and its parameters.
    pub(crate) fn step_scope(&self, step: StepId) -> Eval<Scope<'db>> {
        let op = self.files.op(step);
        let arguments = self.files.step(step).arguments();
        let outer = self.enter(op.base, self.files.step(step).config)?;
        let file = |slot: usize| FileId::Port(step, slot as u32);
        let ports = op.inputs.iter().chain(&op.outputs).enumerate().map(|(index, port)| match arguments.slots(index) {
            slots if port.is_list => Value::list(slots.map(file)).into(),
            slots => file(slots.start).into(),
        });
        let parameters = op.parameters.iter().enumerate().map(|(index, parameter)| {
            match (arguments.values.iter().find(|given| given.0 == index), parameter.default) {
                (Some((_, value)), _) => value.into(),
                (None, Some(default)) => Lazy::of(Progress::Default(outer.clone(), default)),
                (None, None) => Lazy::thrown(format!("the parameter `{}` has no value", parameter.name)),
            }
        });
        Ok(Frame::inside(&outer, ports.chain(parameters).collect()))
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
            &Flow::Carried(port) if let Some(input) = self.files.step(step).arguments().slots(port).next() => {
                self.tag(self.files.step(step).inputs[input], at.tag)
            }
            Flow::Any => {
                let chosen = self.files.step(step).choices.iter().find(|choice| choice.0 == at);
                Ok(chosen.map_or(&op.outputs[at.port].state.tags[at.tag].1, |choice| &choice.1).clone())
            }
            &Flow::Computed(expr) => {
                let value = self.constant(&self.step_scope(step)?, expr);
                value.map_err(|stop| self.in_op(stop, step))
            }
            Flow::Default | Flow::Carried(_) => Ok(op.outputs[at.port].state.tags[at.tag].1.clone()),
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
        if let Value::File(file @ FileId::Port(..)) = readable {
            self.may_look_at_ports()?;
            let file = self.files.identify(file);
            return self.locate(file.into());
        }
        let address = match readable {
            Value::File(FileId::Made(step, port)) => return Ok(Err((step, port))),
            other => self.address(other)?,
        };
        if let Address::Made(_) = address.original() {
            self.may_look_at_ports()?;
        }
        Ok(self.files.maker(&address).map_or(Ok(address), Err))
    }

    /// A path, or a file as a path.
    pub(crate) fn address(&mut self, readable: Value<'db>) -> Eval<Address> {
        let Value::File(file) = readable else { return readable.cast() };
        if let FileId::Port(..) = file {
            self.may_look_at_ports()?;
        }
        Ok(self.files.address(file, &self.options))
    }

    fn may_look_at_ports(&self) -> Eval<()> {
        if self.purpose != Purpose::Declarations {
            return Ok(());
        }
        let message = "the planner knows only the tags of a file, not its name or its text";
        Err(Diagnostic::error(message).help("read it into a tag of the op that makes it").into())
    }
}

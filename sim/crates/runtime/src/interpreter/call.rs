//! Calls of routines and of builtins.

use std::sync::Arc;

use fud3_sim_ir::{
    Argument, Bits, Builtin, Call, Expr, Format, LocalId, RandomOp, RoutineId, Severity, Type, UvmOp, Value, When,
};

use super::{Flow, Interpreter};
use crate::host::STDOUT;
use crate::monitors::LatePrint;
use crate::program::reads_locals;
use crate::store::{FrameId, Outputs};
use crate::system::{self, Arguments, unit};

/// How deeply calls may nest.
const MAX_CALL_DEPTH: u32 = 20_000;

impl Interpreter<'_> {
    /// Calls a routine that does not suspend.
    pub(super) fn call(&mut self, call: &Call<RoutineId>) -> Flow<Value> {
        if call.callee.index() >= self.routines.len() {
            return Err(self.fail_at(call.location, "this function is called before it is defined"));
        }
        self.check_depth(self.call_depth, call)?;
        let (callee, frame, outputs) = self.enter(call)?;
        self.run_entered(call, callee, frame, outputs)
    }

    /// Runs a routine that does not suspend, in the frame that [`enter`](Self::enter) has made.
    pub fn run_entered(
        &mut self,
        call: &Call<RoutineId>,
        callee: RoutineId,
        frame: FrameId,
        outputs: Outputs,
    ) -> Flow<Value> {
        let routine = &self.routines[callee.index()];
        let holds_addresses = u32::from(!outputs.is_empty());
        self.open_expressions += holds_addresses;
        self.call_depth += 1;
        let ran = stacker::maybe_grow(1 << 20, 32 << 20, || self.in_frame(frame, |this| this.body(&routine.body)));
        self.call_depth -= 1;
        self.open_expressions -= holds_addresses;
        if ran.is_err() {
            self.trace(call, &routine.name);
        }
        let result = ran.map(|()| match routine.result {
            Some(result) => self.frames()[frame].values[result.index()].clone(),
            None => unit(),
        });
        self.leave(frame, if result.is_ok() { outputs } else { Vec::new() });
        result
    }

    pub fn check_depth(&mut self, depth: u32, call: &Call<RoutineId>) -> Flow {
        if depth >= MAX_CALL_DEPTH {
            let name = &self.routines[call.callee.index()].name;
            return Err(self.fail_at(call.location, format!("calls of `{name}` nest more than {MAX_CALL_DEPTH} deep")));
        }
        self.spend_at(call.location)
    }

    /// Makes the callee's frame, with the arguments in it. Also gives the routine to run, which may be an override.
    pub fn enter(&mut self, call: &Call<RoutineId>) -> Flow<(RoutineId, FrameId, Outputs)> {
        let locals = &self.routines[call.callee.index()].locals;
        let frame = self.frames().open();
        let mut outputs = Outputs::new();
        for (index, (argument, ty)) in call.arguments.iter().zip(locals).enumerate() {
            let local = LocalId(index as u32);
            let value = match argument {
                Argument::In(value) => self.value(value)?,
                Argument::Out(place) | Argument::InOut(place) => {
                    let address = self.address(place)?;
                    let value = if matches!(argument, Argument::Out(_)) {
                        self.zero(ty)?
                    } else {
                        self.values().read(&address, ty)
                    };
                    outputs.push((local, address));
                    value
                }
                Argument::Ref(place) => {
                    let address = self.address(place)?;
                    self.frames()[frame].push_alias(address);
                    continue;
                }
            };
            self.frames()[frame].values.push(value);
        }
        let mut callee = call.callee;
        if !self.routines[callee.index()].overrides.is_empty()
            && let Some(object) = self.values().frames[frame].values.first()
        {
            callee = self.dispatch(callee, object);
        }
        let locals = &self.routines[callee.index()].locals;
        self.fill_frame(frame, &locals[call.arguments.len().min(locals.len())..])?;
        Ok((callee, frame, outputs))
    }

    /// Makes the frame of a call whose values are about to be filled in. Its outputs must be plain variables.
    pub fn reenter(&mut self, call: &Call<RoutineId>) -> Flow<(FrameId, Outputs)> {
        let mut outputs = Outputs::new();
        for (local, argument) in (0..).map(LocalId).zip(&call.arguments) {
            if let Argument::Out(place) | Argument::InOut(place) = argument {
                outputs.push((local, self.address(place)?));
            }
        }
        Ok((self.new_frame(&self.routines[call.callee.index()].locals)?, outputs))
    }

    pub fn leave(&mut self, frame: FrameId, outputs: Outputs) {
        for (local, address) in outputs {
            let value = self.frames()[frame].values[local.index()].clone();
            self.state.store.write(self.program, &address, value);
        }
        self.frames().release(frame);
    }

    pub(super) fn builtin(&mut self, call: &Call<Builtin>, ty: &Type) -> Flow<Value> {
        if self.is_constant && !call.callee.is_pure() && !matches!(call.callee, Builtin::Format(_)) {
            return self.impure_constant(call);
        }
        match (&call.callee, &call.arguments[..]) {
            (Builtin::Time, _) => return Ok(Bits::from_u64(64, self.state.time).into()),
            (Builtin::Print { format, to_file, when: When::Strobe }, _) => {
                let print = self.late_print(call, format, *to_file)?;
                self.state.monitors.strobes.push(Arc::new(print));
            }
            (Builtin::Print { format, to_file, when: When::Monitor }, _) => {
                let print = self.late_print(call, format, *to_file)?;
                self.state.monitors.add_monitor(&self.program.design, print, &mut self.state.store.values.frames);
            }
            (Builtin::Print { format, to_file, .. }, _) => self.print(call, format, *to_file)?,
            (Builtin::Verification(callee), _) => return crate::assertions::call(self, callee, call, ty),
            (Builtin::Foreign(callee), _) => return crate::foreign::call(self, callee, call, ty),
            (Builtin::SetMonitor(is_on), _) => self.state.monitors.switch(*is_on),
            (Builtin::Equal, [Argument::In(a), Argument::In(b)]) if a.ty == Type::Handle => {
                return Ok(Bits::from_bool(self.handle(a)? == self.handle(b)?).into());
            }
            (Builtin::Object(op), given) => {
                let arguments = self.arguments(given, call)?;
                return self.object_builtin(*op, &arguments);
            }
            (Builtin::Randomize(RandomOp::Solve), _) => return self.randomize(call),
            (Builtin::Randomize(op), given) => {
                let arguments = self.arguments(given, call)?;
                return self.random_builtin(*op, arguments);
            }
            (Builtin::Uvm(UvmOp::Backdoor(access)), given) => {
                let arguments = self.arguments(given, call)?;
                return self.backdoor(*access, &arguments);
            }
            (Builtin::Thread(op), given) => {
                let arguments = self.arguments(given, call)?;
                return self.thread_builtin(*op, arguments);
            }
            // Without classes there is one stream, which gives the numbers that Icarus Verilog does.
            (Builtin::UnsignedRandom | Builtin::RandomRange | Builtin::Shuffle, given)
            | (Builtin::Random, given @ [])
                if !self.program.design.classes.is_empty() =>
            {
                let arguments = self.arguments(given, call)?;
                return Ok(self.draw(&call.callee, arguments));
            }
            // A query asks a small question of what may be large, so its subject is not copied.
            (callee, [Argument::In(subject), rest @ ..]) if system::is_query(callee) => {
                let arguments = self.arguments(rest, call)?;
                let key = arguments.places.first().map(|(address, ty)| self.values().read(address, ty));
                let question = key.as_ref().or(arguments.values.first());
                let (answer, found) = self.inspect(subject, |subject| system::query(callee, subject, question))?;
                if let (Some(found), Some((address, _))) = (found, arguments.places.first()) {
                    self.state.store.write(self.program, address, found);
                }
                return Ok(answer);
            }
            (callee, given) => {
                let arguments = self.arguments(given, call)?;
                if matches!(callee, Builtin::Close) {
                    self.state.monitors.close(arguments.file(0), &mut self.state.store.values.frames);
                }
                return self.with_system(|cx| system::call(cx, callee, arguments, ty));
            }
        }
        Ok(unit())
    }

    /// A constant prints nothing, and a failure that it reports is an error.
    fn impure_constant(&mut self, call: &Call<Builtin>) -> Flow<Value> {
        match &call.callee {
            Builtin::Report(Severity::Error | Severity::Fatal, format) => {
                let arguments = self.arguments(&call.arguments, call)?;
                let message = self.system().render(format, &arguments.values);
                Err(self.fail_at(call.location, String::from_utf8_lossy(&message)))
            }
            Builtin::Report(..) | Builtin::Print { .. } | Builtin::Finish | Builtin::Stop => Ok(unit()),
            _ => Err(self.fail_at(call.location, "a constant may not call this system function")),
        }
    }

    fn arguments<'c>(&mut self, given: &'c [Argument], call: &Call<Builtin>) -> Flow<Arguments<'c>> {
        let mut arguments = Arguments::new(call.location);
        for argument in given {
            match argument {
                Argument::In(value) => arguments.values.push(self.value(value)?),
                Argument::Out(place) | Argument::InOut(place) | Argument::Ref(place) => {
                    arguments.places.push((self.address(place)?, &place.ty));
                }
            }
        }
        Ok(arguments)
    }

    /// Some benches print in every cycle, so the values go to a list that is kept.
    fn print(&mut self, call: &Call<Builtin>, format: &Format, to_file: bool) -> Flow {
        let mut values = std::mem::take(&mut self.printed);
        values.clear();
        for argument in &call.arguments {
            if let Argument::In(value) = argument {
                values.push(self.value(value)?);
            }
        }
        let printed = self.with_system(|cx| match values.split_first().filter(|_| to_file) {
            Some((file, rest)) => {
                let file = file.as_bits().map_or(0, Bits::low_word) as u32;
                cx.check_open(file, call.location)?;
                cx.print(file, format, rest)
            }
            None => cx.print(STDOUT, format, &values),
        });
        self.printed = values;
        printed
    }

    fn late_print(&mut self, call: &Call<Builtin>, format: &Format, to_file: bool) -> Flow<LatePrint> {
        let mut values = call.arguments.iter().filter_map(|argument| match argument {
            Argument::In(value) => Some(value),
            _ => None,
        });
        let mut file = None;
        if to_file && let Some(descriptor) = values.next() {
            let descriptor = self.bits(descriptor)?.low_word() as u32;
            self.with_system(|cx| cx.check_open(descriptor, call.location))?;
            file = Some(descriptor);
        }
        let values: Vec<Expr> = values.cloned().collect();
        self.state.events.add_backlog(16 * (1 + values.len()));
        let frame = self.capture_frame(values.iter().any(reads_locals));
        Ok(LatePrint { format: format.clone(), file, values, frame })
    }
}

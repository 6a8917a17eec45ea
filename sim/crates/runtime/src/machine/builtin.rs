//! Evaluates the arguments of a builtin, and hands them to the module that does its work.

use fud3_sim_ir::{Argument, Bits, Builtin, Call, Type, Value, When};

use super::{Flow, Machine};
use crate::system::{self, Arguments, MemoryFormat, STDOUT, int, unit};

impl Machine<'_> {
    pub(super) fn builtin(&mut self, call: &Call<Builtin>, ty: &Type) -> Flow<Value> {
        if self.is_constant
            && !call.callee.is_pure()
            && !matches!(call.callee, Builtin::Format(_) | Builtin::Report(..))
        {
            return match call.callee {
                Builtin::Print { .. } | Builtin::Finish | Builtin::Stop => Ok(unit()),
                _ => Err(self.fail_at(call.location, "a constant may not call this system function")),
            };
        }
        match (&call.callee, &call.arguments[..]) {
            (Builtin::Time, _) => return Ok(Bits::from_u64(64, self.state.time).into()),
            (Builtin::Print { format, to_file, when: When::Strobe }, _) => self.strobe(call, format, *to_file)?,
            (Builtin::Print { format, to_file, when: When::Monitor }, _) => self.monitor(call, format, *to_file)?,
            // These ask a small question of what may be large, so it is not copied.
            (callee, [Argument::In(subject), rest @ ..]) if system::is_query(callee) => {
                let arguments = self.arguments(rest, call)?;
                let key = arguments.places.first().map(|(address, ty)| self.read(address, ty));
                let question = key.as_ref().or(arguments.values.first());
                let (answer, found) = self.inspect(subject, |subject| system::query(callee, subject, question))?;
                if let (Some(found), Some((address, _))) = (found, arguments.places.first()) {
                    self.write(address, found);
                }
                return Ok(answer);
            }
            _ => {
                let arguments = self.arguments(&call.arguments, call)?;
                return self.apply(&call.callee, arguments, ty);
            }
        }
        Ok(unit())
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

    fn apply(&mut self, callee: &Builtin, arguments: Arguments<'_>, ty: &Type) -> Flow<Value> {
        use Builtin::*;
        match callee {
            TimeFormat => self.set_time_format(&arguments)?,
            Print { format, to_file: false, .. } => self.print(STDOUT, format, &arguments.values)?,
            Print { format, .. } => {
                self.check_open(arguments.file(0), arguments.location)?;
                self.print(arguments.file(0), format, &arguments.values[1..])?;
            }
            Format(format) => return Ok(Value::Text(self.render(format, &arguments.values))),
            SetMonitor(is_on) => self.set_monitor(*is_on),
            Report(severity, format) => self.report_call(*severity, format, &arguments)?,
            Finish => self.finish_call("$finish", &arguments)?,
            Stop => self.stop_call(&arguments)?,
            Open | Close | Flush | GetChar | UngetChar | PutChar | GetLine | Seek | Tell | AtEnd | FileError => {
                return self.file_call(callee, &arguments).map(int);
            }
            ReadBytes { first } => return Ok(int(self.read_bytes(&arguments, *first))),
            Scan { scope, time_unit } => return self.scan(&arguments, scope, *time_unit).map(int),
            &ReadMemory { radix, first, signed_keys } => {
                self.read_memory(&arguments, MemoryFormat { radix, first: first.into(), signed_keys })?
            }
            &WriteMemory { radix, first, signed_keys } => {
                self.write_memory(&arguments, MemoryFormat { radix, first: first.into(), signed_keys })?
            }
            TestPlusArg => return Ok(int(self.plusarg(&arguments.text(0)).is_some().into())),
            ValuePlusArg => return self.value_plusarg(&arguments).map(int),
            Random | UnsignedRandom | RandomRange | Distribution(_) => return Ok(int(self.random(callee, &arguments))),
            OpenShared => return self.open_shared(&arguments).map(int),
            Shell => return self.shell(&arguments).map(int),
            Shuffle => return Ok(self.shuffle(arguments)),
            DumpFile | DumpVars { .. } | SetDump(_) | DumpAll | DumpFlush | DumpLimit => {
                self.dump(callee, &arguments)?
            }
            Push(_) | Pop(_) | Insert | Remove => return self.change_container(callee, arguments, ty),
            _ => {
                let location = arguments.location;
                return system::compute(callee, arguments, ty).map_err(|message| self.fail_at(location, message));
            }
        }
        Ok(unit())
    }
}

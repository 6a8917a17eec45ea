//! The system tasks that are a builtin with its arguments converted: files, plusargs, random numbers and more.

use fud3_sim_ir::{Argument, Builtin, Distribution, Expr, Stmt};
use fud3_sim_verilog_syntax::ast;

use super::SystemCall;
use crate::call::{Copies, void};
use crate::elaborator::Elaborator;
use crate::error::{Result, error};
use crate::expr::Operand;
use crate::types::Type;

#[derive(Clone, Copy)]
enum Parameter {
    Int,
    Text,
    /// An `int` that the task updates.
    Seed,
    /// A variable of any simple type, which the task may write.
    Output,
}

struct Direct {
    callee: Builtin,
    parameters: &'static [Parameter],
    required: usize,
    result: Type,
}

impl Direct {
    fn named(name: &str) -> Option<Self> {
        use Builtin::*;
        use Parameter::*;
        let task = |callee, parameters, required| Self { callee, parameters, required, result: Type::Void };
        let int = |callee, parameters, required| Self { callee, parameters, required, result: Type::int() };
        let unsigned =
            |callee, parameters, required| Self { callee, parameters, required, result: Type::vector(32, false) };
        Some(match name {
            "$finish" | "$exit" => task(Finish, &[Int], 0),
            "$stop" => task(Stop, &[Int], 0),
            "$timeformat" => task(TimeFormat, &[Int, Int, Text, Int], 0),
            "$monitoron" | "$monitoroff" => task(SetMonitor(name == "$monitoron"), &[], 0),
            "$fopen" => int(Open, &[Text, Text], 1),
            "$fopenr" | "$fopenw" | "$fopena" => int(Open, &[Text], 1),
            "$system" => int(Shell, &[Text], 1),
            "$fclose" => task(Close, &[Int], 1),
            "$fflush" => task(Flush, &[Int], 0),
            "$fgetc" => int(GetChar, &[Int], 1),
            "$ungetc" => int(UngetChar, &[Int, Int], 2),
            "$fputc" => int(PutChar, &[Int, Int], 2),
            "$fgets" => int(GetLine, &[Output, Int], 2),
            "$fseek" => int(Seek, &[Int, Int, Int], 3),
            "$rewind" => int(Seek, &[Int], 1),
            "$ftell" => int(Tell, &[Int], 1),
            "$feof" => int(AtEnd, &[Int], 1),
            "$ferror" => int(FileError, &[Int, Output], 2),
            "$test$plusargs" => int(TestPlusArg, &[Text], 1),
            "$value$plusargs" => int(ValuePlusArg, &[Text, Output], 2),
            "$random" => int(Random, &[Seed], 0),
            "$urandom" => unsigned(UnsignedRandom, &[Seed], 0),
            "$urandom_range" => unsigned(RandomRange, &[Int, Int], 1),
            "$dumpfile" => task(DumpFile, &[Text], 1),
            "$dumpon" | "$dumpoff" => task(SetDump(name == "$dumpon"), &[], 0),
            "$dumpall" => task(DumpAll, &[], 0),
            "$dumpflush" => task(DumpFlush, &[], 0),
            "$dumplimit" => task(DumpLimit, &[Int], 1),
            _ => match distribution(name)? {
                (kind, 1) => int(Distribution(kind), &[Seed, Int], 2),
                (kind, _) => int(Distribution(kind), &[Seed, Int, Int], 3),
            },
        })
    }
}

/// With the number of its parameters.
fn distribution(name: &str) -> Option<(Distribution, usize)> {
    Some(match name.strip_prefix("$dist_")? {
        "uniform" => (Distribution::Uniform, 2),
        "normal" => (Distribution::Normal, 2),
        "erlang" => (Distribution::Erlang, 2),
        "exponential" => (Distribution::Exponential, 1),
        "poisson" => (Distribution::Poisson, 1),
        "chi_square" => (Distribution::ChiSquare, 1),
        "t" => (Distribution::StudentT, 1),
        _ => return None,
    })
}

impl Elaborator<'_> {
    pub(super) fn direct_call(&mut self, call: SystemCall) -> Result<Option<Operand>> {
        if matches!(call.name, "$sscanf" | "$fscanf") {
            return self.scan(call).map(Some);
        }
        if call.name == "$srandom" {
            return self.seed_random(call).map(Some);
        }
        let Some(Direct { callee, parameters, required, result }) = Direct::named(call.name) else { return Ok(None) };
        let required = if callee == Builtin::TimeFormat && !call.args.is_empty() { parameters.len() } else { required };
        let args = self.plain_arguments(call.name, call.args, required..=parameters.len(), call.span)?;
        let mut copies = Copies::default();
        let arguments =
            args.into_iter().zip(parameters).map(|(arg, &parameter)| self.pass(arg, parameter, &mut copies));
        let mut arguments = arguments.collect::<Result<Vec<_>>>()?;
        let zero = Argument::In(crate::build::int(0));
        match callee {
            Builtin::Open if let Some(mode @ ("r" | "w" | "a")) = call.name.strip_prefix("$fopen") => {
                arguments.push(Argument::In(Expr::text(mode)))
            }
            Builtin::Seek => arguments.resize(3, zero),
            Builtin::RandomRange => arguments.resize(2, zero),
            _ => {}
        }
        self.effect(result, callee, arguments, copies, call.span).map(Some)
    }

    /// A seed for one call of `$urandom` seeds those after it.
    fn seed_random(&mut self, call: SystemCall) -> Result<Operand> {
        let (seed, mut copies) = (self.assigned(self.exactly::<1>(call)?[0], &Type::int())?, Copies::default());
        let seed = Argument::Ref(self.frame.temporary(seed, &mut copies.before));
        let drawn = self.effect(Type::int(), Builtin::UnsignedRandom, vec![seed], copies, call.span)?;
        Ok(void(vec![Stmt::Eval(drawn.finish())]))
    }

    fn scan(&mut self, call: SystemCall) -> Result<Operand> {
        let args = self.plain_arguments(call.name, call.args, 2..=usize::MAX, call.span)?;
        let source = if call.name == "$sscanf" { Parameter::Text } else { Parameter::Int };
        let parameters = [source, Parameter::Text].into_iter().chain(std::iter::repeat(Parameter::Output));
        let mut copies = Copies::default();
        let arguments = args.into_iter().zip(parameters).map(|(arg, parameter)| self.pass(arg, parameter, &mut copies));
        let arguments = arguments.collect::<Result<_>>()?;
        let callee = Builtin::Scan { scope: self.path(self.scope), time_unit: self.timescale().unit };
        self.effect(Type::int(), callee, arguments, copies, call.span)
    }

    fn pass(&mut self, arg: &ast::Expr, parameter: Parameter, copies: &mut Copies) -> Result<Argument> {
        match parameter {
            Parameter::Int => self.assigned(arg, &Type::int()).map(Argument::In),
            Parameter::Text => self.assigned(arg, &Type::Text).map(Argument::In),
            // A seed that is only a value gives the same number each time.
            Parameter::Seed if self.constant(arg).is_ok() => {
                let seed = self.assigned(arg, &Type::int())?;
                Ok(Argument::Ref(self.frame.temporary(seed, &mut copies.before)))
            }
            Parameter::Seed => self.output(arg, &Type::int(), true, copies).map(Argument::Ref),
            Parameter::Output => match self.type_of(arg)? {
                ty @ (Type::Packed(_) | Type::Real | Type::Text) => {
                    self.output(arg, &ty, true, copies).map(Argument::Ref)
                }
                ty => error(arg.span, format!("a {ty} cannot be read into")),
            },
        }
    }
}

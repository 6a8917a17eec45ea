//! The system tasks that are a builtin with its arguments converted: files, memories, plusargs, random numbers.

use fud3_sim_ir::{Builtin, Distribution};
use fud3_sim_verilog_syntax::ast;

use crate::check::Context;
use crate::check::call::{Plain, inout};
use crate::check::expr::target::{self, Writer};
use crate::check::expr::{self, constant};
use crate::error::{Result, Rule};
use crate::typed::{Argument, Expr, ExprKind, SystemCall, Type, Value};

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
            |callee, parameters, required| Self { callee, parameters, required, result: Type::int().with_sign(false) };
        Some(match name {
            "$finish" => task(Finish, &[Int], 0),
            "$finish_and_return" => task(Finish, &[Int], 1),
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

pub(super) fn call<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Option<Expr>> {
    Ok(Some(match call.name {
        "$sscanf" | "$fscanf" => scan(cx, call)?,
        "$readmemh" | "$readmemb" | "$writememh" | "$writememb" => memory_file(cx, call)?,
        "$fread" => read_bytes(cx, call)?,
        // A seed for one call of `$urandom` seeds those after it.
        "$srandom" => {
            let seed = call.values(cx, &[&Type::int()])?.into_iter().map(Argument::ConstRef).collect();
            let drawn = call.builtin_with(Type::int(), Builtin::UnsignedRandom, seed);
            Expr::new(Type::Void, ExprKind::Cast(drawn.into()), call.span)
        }
        name if let Some(direct) = Direct::named(name) => call_directly(cx, call, direct)?,
        _ => return Ok(None),
    }))
}

fn call_directly<'a>(cx: Context<'a>, call: Plain<'a>, direct: Direct) -> Result<Expr> {
    let Direct { callee, parameters, required, result } = direct;
    let required = if callee == Builtin::TimeFormat && !call.args.is_empty() { parameters.len() } else { required };
    let args = call.arguments(required..=parameters.len())?;
    let mut arguments = cx.all(args.into_iter().zip(parameters).map(|(arg, &parameter)| pass(cx, arg, parameter)))?;
    let zero = Argument::Input(Expr::int(0, call.span));
    match callee {
        Builtin::Open if let Some(mode @ ("r" | "w" | "a")) = call.name.strip_prefix("$fopen") => {
            arguments.push(Argument::Input(Expr::constant(Type::Text, Value::Text(mode.into()), call.span)));
        }
        Builtin::Finish if required == 1 => arguments.insert(0, zero),
        Builtin::Seek => arguments.resize(3, zero),
        Builtin::RandomRange => arguments.resize(2, zero),
        _ => {}
    }
    Ok(call.builtin_with(result, callee, arguments))
}

fn pass<'a>(cx: Context<'a>, arg: &'a ast::Expr, parameter: Parameter) -> Result<Argument> {
    match parameter {
        Parameter::Int => expr::assigned(cx, arg, &Type::int()).map(Argument::Input),
        Parameter::Text => expr::assigned(cx, arg, &Type::Text).map(Argument::Input),
        Parameter::Seed => match expr::assigned(cx, arg, &Type::int())? {
            // A seed that is only a value gives the same number each time.
            seed if constant::is_constant(cx, &seed) => Ok(Argument::ConstRef(seed)),
            _ => inout(cx, arg, &Type::int()),
        },
        Parameter::Output => {
            let target = target::target(cx, arg, Writer::Statement)?;
            match target.ty.clone() {
                ty @ (Type::Packed(_) | Type::Real | Type::Text) => Ok(Argument::Inout(target, ty)),
                ty => Rule::Type.fail(arg.span, format!("a {ty} cannot be read into")),
            }
        }
    }
}

fn scan<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Expr> {
    let source = if call.name == "$sscanf" { Parameter::Text } else { Parameter::Int };
    let parameters = [source, Parameter::Text].into_iter().chain(std::iter::repeat(Parameter::Output));
    let args = call.arguments(2..=usize::MAX)?;
    let arguments = cx.all(args.into_iter().zip(parameters).map(|(arg, parameter)| pass(cx, arg, parameter)))?;
    Ok(call.system(Type::int(), SystemCall::Scan(arguments)))
}

/// The index of a memory's first stored element.
fn first_index(ty: &Type) -> i32 {
    if let Type::Array(_, range) = ty { range.low() } else { 0 }
}

fn holds_vectors(ty: &Type) -> bool {
    ty.element().is_some_and(|element| element.is_packed() || holds_vectors(element))
}

fn memory_file<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Expr> {
    let args = call.arguments(2..=4)?;
    let (file, memory) = cx.both(pass(cx, args[0], Parameter::Text), expr::alone(cx, args[1]))?;
    let ty = memory.ty.clone();
    if !holds_vectors(&ty) {
        return Rule::Type.fail(memory.span, format!("`{}` needs an unpacked array of vectors, not a {ty}", call.name));
    }
    let radix = if call.name.ends_with('h') { 16 } else { 2 };
    let first = first_index(&ty);
    let signed_keys = matches!(&ty, Type::Associative(_, key) if key.is_signed());
    let (callee, memory) = if call.name.starts_with("$read") {
        target::check(cx, &memory, Writer::Deposit)?;
        (Builtin::ReadMemory { radix, first, signed_keys }, Argument::Inout(memory, ty))
    } else {
        (Builtin::WriteMemory { radix, first, signed_keys }, Argument::Input(memory))
    };
    let addresses = cx.all(args[2..].iter().map(|address| pass(cx, address, Parameter::Int)))?;
    Ok(call.builtin_with(Type::Void, callee, [file, memory].into_iter().chain(addresses).collect()))
}

fn read_bytes<'a>(cx: Context<'a>, call: Plain<'a>) -> Result<Expr> {
    let (given, optional) = call.args.split_at(call.args.len().min(2));
    let [destination, file] = Plain { args: given, ..call }.exactly()?;
    let target = target::target(cx, destination, Writer::Statement)?;
    let ty = target.ty.clone();
    let is_memory = matches!(&ty, Type::Array(element, _) if element.is_packed());
    if !(is_memory || ty.is_packed()) || optional.len() > 2 {
        let message = "`$fread` takes a vector or a memory, a file, and perhaps a start and a count";
        return Rule::Argument.fail(call.span, message);
    }
    let first = first_index(&ty);
    let mut arguments = vec![Argument::Inout(target, ty), pass(cx, file, Parameter::Int)?];
    for (arg, default) in optional.iter().zip([first, i32::MAX]) {
        arguments.push(match &arg.value {
            Some(value) => pass(cx, value, Parameter::Int)?,
            None => Argument::Input(Expr::int(default.into(), arg.span)),
        });
    }
    Ok(call.builtin_with(Type::int(), Builtin::ReadBytes { first }, arguments))
}

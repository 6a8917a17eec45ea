//! The natives that judge a result, and what `fud3 test` and `fud3 query` need to know about the library's steps.

use std::path::Path;

use fud3_executor::{Action, Anchor, Artifact, Command, Context, File, NativeResult, Output, Rule, Value};
use regex::bytes::{Regex, RegexBuilder};

use crate::builtin::Builtin;
use crate::text::shorten;

pub(crate) const NATIVES: &[Builtin] = &[
    Builtin {
        name: "check-pattern",
        doc: "Copies `src`, or fails. `wanted` says whether `pattern` must match or must not.",
        signature: "{ src : Readable; pattern : String; wanted : Bool; out : File; }",
        run: check_pattern,
    },
    Builtin {
        name: "check-golden",
        doc: "Copies `src` if it equals the file `golden`, a path from the project's folder, and else fails.",
        signature: "{ src : Readable; golden : String; out : File; }",
        run: check_golden,
    },
    Builtin {
        name: "check-failure",
        doc: "Always fails. `fud3 test` passes the case if `src` fails first, in a way that `pattern` matches.",
        signature: "{ src : Readable; pattern : String; out : File; }",
        run: check_failure,
    },
];

/// The option that limits a bench's run, and the seconds that `fud3 test` gives it by default.
pub const BENCH_TIMEOUT: (&str, &str) = ("sim.timeout", "300");

/// How many lines a message quotes.
const QUOTED: usize = 10;

fn pattern(argument: &Value) -> NativeResult<Regex> {
    Ok(RegexBuilder::new(argument.field("pattern")?.string()?).multi_line(true).crlf(true).build()?)
}

fn check_pattern(argument: &Value, context: &Context<'_>) -> NativeResult {
    let pattern = pattern(argument)?;
    let bytes = context.read(argument.field("src")?.file()?)?;
    match (pattern.find(&bytes), argument.field("wanted")?.bool()?) {
        (Some(found), false) => {
            let number = bytes[..found.start()].iter().filter(|&&byte| byte == b'\n').count();
            let line = bytes.split(|&byte| byte == b'\n').nth(number).unwrap_or_default();
            let line = shorten(String::from_utf8_lossy(line).trim_end());
            Err(format!("`{pattern}` must not match, and line {} is: {line}", number + 1).into())
        }
        (None, true) => {
            let text = String::from_utf8_lossy(&bytes);
            let last: Vec<_> = text.lines().rev().take(QUOTED).collect();
            last.iter().rev().for_each(|line| context.warn(shorten(line)));
            let quoted = if last.is_empty() { "is empty" } else { "ends:" };
            Err(format!("`{pattern}` matches nowhere in the result, which {quoted}").into())
        }
        _ => Ok(context.write(argument.field("out")?.file()?, bytes)?),
    }
}

fn check_golden(argument: &Value, context: &Context<'_>) -> NativeResult {
    let bytes = context.read(argument.field("src")?.file()?)?;
    let name = argument.field("golden")?.string()?;
    let Some(golden) = context.find(&File::project().join(name))? else {
        return Err(format!("there is no {name}; `fud3 test --update` writes it").into());
    };
    if is_same_as_golden(&bytes, &golden) {
        return Ok(context.write(argument.field("out")?.file()?, bytes)?);
    }
    let place = match as_text(&bytes) {
        Some(text) => format!("{name}:{}", show_difference(&decode(&golden), &text, context)),
        None => name.into(),
    };
    Err(format!("the result differs from {place}; if it is right, `fud3 test --update` rewrites that").into())
}

/// Text may differ in its line ends and its encoding, since git and editors change those. Anything else may not.
pub fn is_same_as_golden(result: &[u8], golden: &[u8]) -> bool {
    result == golden || as_text(result).is_some_and(|text| text == decode(golden))
}

fn as_text(bytes: &[u8]) -> Option<String> {
    str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0')).then(|| decode(bytes))
}

fn decode(bytes: &[u8]) -> String {
    fud3_executor::decode_text(bytes.to_vec()).replace("\r\n", "\n")
}

/// Logs the lines between the start and the end that two texts share, and gives the number of the first.
fn show_difference(golden: &str, result: &str, context: &Context<'_>) -> usize {
    let golden: Vec<_> = golden.split_inclusive('\n').collect();
    let result: Vec<_> = result.split_inclusive('\n').collect();
    let start = golden.iter().zip(&result).take_while(|(a, b)| a == b).count();
    let end = golden[start..].iter().rev().zip(result[start..].iter().rev()).take_while(|(a, b)| a == b).count();
    for (sign, lines) in [('-', &golden[start..golden.len() - end]), ('+', &result[start..result.len() - end])] {
        for line in lines.iter().take(QUOTED) {
            let note = if line.ends_with('\n') { "" } else { " [with no line end]" };
            context.warn(format_args!("{sign} {}{note}", shorten(line.trim_end_matches('\n'))));
        }
        if lines.len() > QUOTED {
            context.warn(format_args!("{sign} [and {} more lines]", lines.len() - QUOTED));
        }
    }
    start + 1
}

fn check_failure(argument: &Value, _: &Context<'_>) -> NativeResult {
    Err(format!("a failure that matches `{}` was expected, and there was none", pattern(argument)?).into())
}

fn call<'a>(rule: &'a Rule, native: &str) -> Option<&'a Value> {
    rule.commands.iter().find_map(|command| match command {
        Command::Native { name, argument } if name == native => Some(argument),
        _ => None,
    })
}

/// If this is the step of a `must-fail`, the pattern that the failure should match.
pub fn expected_failure(rule: &Rule) -> Option<Regex> {
    pattern(call(rule, "check-failure")?).ok()
}

/// If this is the step of a `golden`, the result that it compares, and the golden file's path from the project's folder.
pub fn golden_of(action: &Action) -> Option<(&Artifact, &Path)> {
    let argument = call(&action.rule, "check-golden")?;
    let Anchor::Input(index) = argument.get("src")?.file().ok()?.anchor() else { return None };
    Some((action.inputs.get(index)?, Path::new(argument.get("golden")?.string().ok()?)))
}

/// How a step comes by the files that it reads.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    /// The action names them all.
    Declared,
    /// A native may open any file, as a bench does with `$readmemh`.
    Opens,
    /// A compiler follows includes, imports or a file list.
    Compiles,
}

pub fn reading(rule: &Rule) -> Reading {
    let of_command = |command: &Command| match command {
        Command::Native { name, .. } => match name.as_str() {
            "sim-compile" | "sim-lint" | "verilog-page" | "calyx" | "stage-calyx" => Reading::Compiles,
            "check-pattern" | "check-golden" | "check-failure" | "jq" | "wave-page" => Reading::Declared,
            _ => Reading::Opens,
        },
        Command::Exec { .. } | Command::Shell { .. } => Reading::Declared,
    };
    rule.commands.iter().map(of_command).max().unwrap_or(Reading::Declared)
}

/// The place of the waveform among the outputs of a [`rerun`].
pub const RERUN_WAVEFORM: usize = 0;
/// The place of what a bench prints. A Calyx program has no such output.
pub const RERUN_LOG: usize = 1;

/// If the action runs the built-in simulator, a rule that runs the same again with every signal recorded.
pub fn rerun(action: &Action) -> Option<Rule> {
    let output = |index| Value::File(File::output(index));
    let native = |name: &str, argument: Value| Command::Native { name: name.into(), argument };
    let mut rule = Rule::clone(&action.rule);
    rule.cache = false;
    rule.tools.clear();
    rule.outputs = vec![Output::file("waveform", "waveform.fst")];
    if let Some(Value::Record(mut fields)) = call(&action.rule, "sim-run").cloned() {
        fields.retain(|_, value| !value.file().is_ok_and(|file| matches!(file.anchor(), Anchor::Output(_))));
        fields.extend([("wave".into(), output(RERUN_WAVEFORM)), ("log".into(), output(RERUN_LOG))]);
        rule.outputs.push(Output::file("log", "bench.log"));
        rule.commands = vec![native("sim-run", Value::Record(fields))];
    } else {
        let Value::Record(mut fields) = call(&action.rule, "run-if-native")?.clone() else { return None };
        fields.insert("waves".into(), Value::List(vec![output(RERUN_WAVEFORM)]));
        let data = call(&action.rule, "data-to-hex")?.clone();
        rule.commands = vec![native("data-to-hex", data), native("run-if-native", Value::Record(fields))];
    }
    Some(rule)
}

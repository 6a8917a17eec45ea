//! `fud3 sim`: compiles a test bench as a cached action, and runs it on the user's terminal.

use std::sync::Arc;

use anyhow::{Result, bail};
use clap::{Parser, ValueHint};
use fud3_executor::{
    Action, Artifact, Command, Event, Executor, Failure, File, Goal, Graph, Options, Output, Rule, Value,
};
use fud3_sim::{Disk, Sources};

use crate::config::Config;
use crate::report::{self, Exit, LogLevel};
use crate::{Plugins, files, guard, interrupt};

const SOURCE_FLAGS: &str = "\
Sources, spelled as for Verilator and Icarus:
      --top <MODULE>       A top module [default: all that nothing instantiates]
  -I <DIR>                 Look here for included files; also +incdir+DIR
  -D <NAME[=TEXT]>         Define a macro; also +define+NAME=TEXT
  -G <PARAMETER=VALUE>     Set a parameter of the top modules
  -f <LIST>                Read more files and flags from a list
  -F <LIST>                The same, with paths that start from the list's folder
  -y <DIR>                 Look here for missing modules; +libext+.EXT adds an extension
  -v <FILE>                Take from this file only the modules that are needed
      --timescale <1ns/1ps>  The timescale of modules that come before any other
      --assert               Fail when `unique` or `priority` is violated
  -gsupported-assertions     Skip concurrent assertions; -gno-assertions skips all

Any other word that starts with + is a plusarg for the design.";

/// Simulate a test bench, in SystemVerilog or mixed with other languages
#[derive(Parser)]
#[command(override_usage = "fud3 sim [OPTIONS] <FILE>... [+PLUSARG]...", after_help = SOURCE_FLAGS)]
#[command(arg_required_else_help = true, max_term_width = 110)]
pub(crate) struct Args {
    /// Record every signal, in a .vcd or .fst file
    #[arg(long, value_name = "FILE", value_parser = waveform, value_hint = ValueHint::FilePath)]
    wave: Option<String>,
    /// What runs the design [default: auto, which interprets until machine code is ready]
    #[arg(long, value_parser = ["auto", "jit", "interp"])]
    engine: Option<String>,
    /// Seed $urandom and $random
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Let the bench end in $stop, which is otherwise a failure
    #[arg(long)]
    stop_ok: bool,
    /// Switch off an optimization of the machine code, or `all`
    #[arg(long, value_name = "NAME")]
    no_opt: Vec<String>,
    /// Say which logic stays in the interpreter, and why
    #[arg(long)]
    explain: bool,
    /// Compile the sources, even if the design is cached
    #[arg(long)]
    force_rebuild: bool,
    /// Flags such as `+incdir+DIR` and `-f LIST` are beyond clap, and their order among the files matters.
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath, allow_hyphen_values = true, hide = true)]
    words: Vec<String>,
}

/// Our own flags among the words, where clap has stopped looking for them.
#[derive(Parser)]
struct Later {
    #[command(flatten)]
    args: Args,
    #[arg(long, value_name = "LEVEL", default_value = "warn", ignore_case = true, hide = true)]
    log: LogLevel,
}

/// The flags of [`Later`] that take the next word.
const VALUED: [&str; 5] = ["--wave", "--engine", "--seed", "--no-opt", "--log"];

fn waveform(path: &str) -> Result<String, &'static str> {
    let is_known = path.ends_with(".vcd") || path.ends_with(".fst");
    is_known.then(|| path.to_owned()).ok_or("its name should end in .vcd or .fst")
}

pub(crate) fn run(mut args: Args, plugins: &Plugins) -> Result<()> {
    let (sources, plusargs) = args.sort_words()?;
    args.wave.iter().try_for_each(|path| guard::claim(path.as_ref(), guard::Kind::Waveform))?;
    let mut graph = Graph::default();
    let compile = graph.add(compile_action(&sources));
    let run = graph.add(args.run_action(Artifact::Output(compile, 0), plusargs));

    let mut options = Options::new(files::current_folder()?);
    (options.natives, options.force_rebuild) = (plugins.natives(), args.force_rebuild);
    (options.cache, options.cache_limit) = Config::load(&[])?.cache()?;
    options.cancel = interrupt::cancel();
    let _catching = interrupt::catch()?;
    let goal = Goal { artifact: Artifact::Output(run, 0), destination: None };
    match Executor::new(options)?.build(&graph, &[goal], &mut show) {
        Err(fud3_executor::Error::Failed(failures)) => bail!(Exit(failures.iter().map(explain).max().unwrap_or(1))),
        built => Ok(built.map(drop)?),
    }
}

impl Args {
    /// Parts the words into the sources, the plusargs and our own flags, which may stand anywhere.
    fn sort_words(&mut self) -> Result<(Sources, Vec<String>)> {
        let (mut own, mut rest) = (Vec::new(), Vec::new());
        let mut words = std::mem::take(&mut self.words).into_iter();
        while let Some(word) = words.next() {
            match VALUED.contains(&word.as_str()) {
                true => own.extend([word].into_iter().chain(words.next())),
                false => rest.push(word),
            }
        }
        let mut sources = Sources::new();
        let others = sources.read_flags(&rest, &Disk, &|name| std::env::var(name).ok())?;
        let (plusargs, flags): (Vec<_>, Vec<_>) = others.into_iter().partition(|word| word.starts_with('+'));
        own.extend(flags);
        if !own.is_empty() {
            let later = Later::try_parse_from(["fud3 sim".to_owned()].into_iter().chain(own))?;
            later.log.apply();
            self.add(later.args)?;
        }
        if self.wave.is_some() {
            sources = sources.traced(true);
        }
        Ok((sources, plusargs))
    }

    fn add(&mut self, later: Self) -> Result<()> {
        if let Some(unknown) = later.words.first() {
            bail!("unknown flag `{unknown}`; `fud3 sim --help` lists the flags");
        }
        self.wave = later.wave.or(self.wave.take());
        self.engine = later.engine.or(self.engine.take());
        self.seed = later.seed.or(self.seed);
        self.no_opt.extend(later.no_opt);
        self.stop_ok |= later.stop_ok;
        self.explain |= later.explain;
        self.force_rebuild |= later.force_rebuild;
        Ok(())
    }

    fn run_action(&self, bench: Artifact, plusargs: Vec<String>) -> Action {
        let mut fields = vec![
            ("bench", Value::File(File::input(0))),
            ("done", Value::File(File::output(0))),
            ("stop-ok", Value::Bool(self.stop_ok)),
            ("explain", Value::Bool(self.explain)),
            ("plusargs", strings(plusargs)),
            ("disable", strings(self.no_opt.clone())),
        ];
        fields.extend(self.wave.clone().map(|path| ("wave-path", Value::String(path))));
        fields.extend(self.engine.clone().map(|engine| ("engine", Value::String(engine))));
        fields.extend(self.seed.map(|seed| ("seed", Value::Int(seed.into()))));
        let mut rule = native_rule("run-bench", "sim-run", fields);
        rule.console = true;
        Action { rule: Arc::new(rule), inputs: vec![bench] }
    }
}

/// It has no inputs: the files that the compiler opens, or looks for in vain, become its dependencies.
fn compile_action(sources: &Sources) -> Action {
    let fields = vec![
        ("flags", strings(sources.to_flags())),
        ("color", Value::Bool(report::color())),
        ("out", Value::File(File::output(0))),
    ];
    Action { rule: Arc::new(native_rule("compile-bench", "sim-compile", fields)), inputs: Vec::new() }
}

fn native_rule(op: &str, native: &str, fields: Vec<(&str, Value)>) -> Rule {
    let argument = Value::Record(fields.into_iter().map(|(name, value)| (name.to_owned(), value)).collect());
    let mut rule = Rule::new(op);
    rule.commands.push(Command::Native { name: native.to_owned(), argument });
    rule.outputs.push(Output::file("out", "out"));
    rule
}

fn strings(strings: Vec<String>) -> Value {
    Value::List(strings.into_iter().map(Value::String).collect())
}

/// Shows the compiler's warnings, which the cache keeps too.
fn show(event: Event<'_>) {
    match event {
        Event::Cached { log, .. } | Event::Finished { log, .. } if !log.is_empty() => {
            report::line(String::from_utf8_lossy(log).trim_end());
        }
        Event::Warning(warning) => report::warning(warning),
        _ => {}
    }
}

/// Tells of a failure as a simulator would, with no word of ops, and gives the exit code.
fn explain(failure: &Failure) -> u8 {
    // The reader of the design's output has had enough.
    if failure.problem.contains("Broken pipe") {
        return 141;
    }
    let is_drawn = failure.op == "compile-bench" && failure.problem.contains("error:");
    report::line(format_args!("{}{}", if is_drawn { "" } else { "Error: " }, failure.problem));
    1
}

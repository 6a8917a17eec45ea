//! `fud3 sim`: compiles a test bench as a cached action, and runs it on the user's terminal.

mod build;
mod c;
mod cocotb;
mod coverage;
mod foreign;
mod harness;
pub(crate) mod host;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Command, Parser, ValueHint};
use fud3_executor::{Artifact, Goal};
use fud3_sim::{Diagnostic, Disk, Sources, Word};
use fud3_stdlib::coverage::FILE_VARIABLE;
use fud3_stdlib::{Run, calls_c};

use self::build::Build;
use self::coverage::Collection;
use crate::report::{self, Exit};
use crate::{Plugins, guard, interrupt};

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
      --two-state            Erase X and Z, as Verilator does; so do --x-initial and --x-assign
      --no-assert-case       Let `unique` and `priority` be violated
      --no-assert            Check no assertion; also -gno-assertions
      --coverage             Count coverage; also --coverage-line, -toggle, -fsm and -user
  -Wall                      Show all warnings; also -Wno-NAME, -Werror-NAME and -Werror

C and C++ files may stand among the sources:
  -CFLAGS <FLAGS>          Flags for the compiler; -LDFLAGS for the linker
  -sv_lib <LIBRARY>        Load a library of DPI functions; -m loads a VPI module
      --cc --exe --build   Make obj_dir/Vtop of a harness that is written for Verilator

Any other word that starts with + is a plusarg for the design.";

/// Simulate a test bench, in SystemVerilog or mixed with other languages
#[derive(Parser)]
#[command(override_usage = "fud3 sim [OPTIONS] <FILE>... [+PLUSARG]...", after_help = SOURCE_FLAGS)]
#[command(arg_required_else_help = true, args_override_self = true, max_term_width = 110)]
pub(crate) struct Args {
    /// Report errors and warnings, and run nothing
    #[arg(long)]
    lint_only: bool,
    /// Compile the design and its C, and run nothing; `-o NAME.bench` keeps the result
    #[arg(long)]
    compile_only: bool,
    /// Run as a step of a build, which has no cache or settings of its own
    #[arg(long, hide = true)]
    as_step: bool,
    /// Print the sources with their macros and includes expanded, and run nothing
    #[arg(short = 'E', conflicts_with = "lint_only")]
    preprocess: bool,
    /// Record every signal, in a .vcd or .fst file
    #[arg(long, value_name = "FILE", value_parser = waveform, value_hint = ValueHint::FilePath)]
    wave: Option<String>,
    /// Count coverage, and write it: as LCOV in .info, as a page in .html, or for merging in .cov
    #[arg(long, value_name = "FILE", value_parser = crate::coverage::file_name, value_hint = ValueHint::FilePath)]
    coverage_file: Vec<PathBuf>,
    /// Run the cocotb tests of a Python module, or of a .py file
    #[arg(long, value_name = "MODULE", value_delimiter = ',')]
    cocotb: Vec<String>,
    /// What runs the design [default: auto, which interprets until machine code is ready]
    #[arg(long, value_parser = ["auto", "jit", "interp"])]
    engine: Option<String>,
    /// Seed $urandom and $random
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Let the bench end in $stop, which is otherwise a failure
    #[arg(long)]
    stop_ok: bool,
    /// Switch off a pass or an optimization of the machine code, or `all`
    #[arg(long, value_name = "NAME")]
    no_opt: Vec<String>,
    /// Say which logic and which threads stay in the interpreter, and why
    #[arg(long)]
    explain: bool,
    /// Print the IR after a pass, or the `kernels`; or after the run, the specialized `versions`
    #[arg(long, value_name = "STAGE")]
    dump: Option<String>,
    /// Compile the sources, even if the design is cached
    #[arg(long)]
    force_rebuild: bool,
    /// Flags such as `+incdir+DIR` and `-f LIST` are beyond clap, and their order among the files matters.
    #[arg(value_name = "FILE", value_hint = ValueHint::FilePath, allow_hyphen_values = true, hide = true)]
    words: Vec<String>,
}

fn waveform(path: &str) -> Result<String, &'static str> {
    let is_known = path.ends_with(".vcd") || path.ends_with(".fst");
    is_known.then(|| path.to_owned()).ok_or("its name should end in .vcd or .fst")
}

/// Moves the command's own flags ahead of the other words, after the first of which clap stops looking for them.
pub(crate) fn own_flags_first(words: Vec<OsString>, grammar: &Command) -> Vec<OsString> {
    let sim = grammar.find_subcommand("sim").into_iter().flat_map(Command::get_arguments);
    let flags = sim.chain(grammar.get_arguments().filter(|flag| flag.is_global_set()));
    let valued: Vec<_> = flags.filter(|flag| flag.get_action().takes_values()).filter_map(|it| it.get_long()).collect();
    let mut own = Vec::new();
    let mut others = Vec::new();
    let mut words = words.into_iter().filter(|word| word != "--");
    while let Some(word) = words.next() {
        let text = word.to_string_lossy();
        let (list, has_value) = match Word::of(&text) {
            Word::Unknown => (&mut own, text.strip_prefix("--").is_some_and(|name| valued.contains(&name))),
            sort => (&mut others, sort == Word::FlagBeforeValue),
        };
        list.push(word);
        if has_value {
            list.extend(words.next());
        }
    }
    // Without this, clap would take `-CFLAGS` for its own `-C`.
    own.extend((!others.is_empty()).then(|| "--".into()));
    [own, others].concat()
}

pub(crate) fn run(args: Args, plugins: &Plugins) -> Result<()> {
    let mut sources = Sources::new().color(report::color());
    let plusargs = sources.read_flags(&args.words, &Disk, &|name| std::env::var(name).ok())?;
    if let Some(unknown) = plusargs.iter().find(|word| Word::of(word) == Word::Unknown) {
        bail!("unknown flag `{unknown}`; `fud3 sim --help` lists the flags");
    }
    // These are what cocotb's makefiles and Verilator give a module that has no timescale.
    if !args.cocotb.is_empty() {
        sources = sources.default_timescale("1ns/1ps");
    } else if sources.c().harness.is_wanted {
        // A design often leaves its clock and reset to the harness only under this macro.
        sources = sources.default_timescale("1ps/1ps").define("VERILATOR", "1");
    }
    if args.lint_only {
        return tell(&sources.lint());
    }
    if args.preprocess {
        return sources.preprocess(&Disk).map_or_else(|error| tell(error.diagnostics()), report::print);
    }
    if let Some(path) = &args.wave {
        guard::claim(path.as_ref(), guard::Kind::Waveform)?;
        sources = sources.traced(true);
    }
    let harness = sources.c().harness.clone();
    if !args.coverage_file.is_empty() && !sources.is_covered() {
        sources = sources.covered(true);
    }
    let mut collection = None;
    let coverage_path = if harness.is_wanted {
        // The harness runs later, and perhaps often.
        let is_saved = args.coverage_file.iter().all(|file| file.extension().is_some_and(|it| it == "cov"));
        ensure!(is_saved && args.coverage_file.len() < 2, "with `--cc`, `--coverage-file` takes one .cov file");
        args.coverage_file.first().cloned()
    } else if sources.is_covered() {
        Some(collection.insert(Collection::new(args.coverage_file)?).path())
    } else {
        std::env::var_os(FILE_VARIABLE).filter(|_| args.as_step).map(PathBuf::from)
    };
    let run = Run {
        plusargs,
        coverage_path: coverage_path.map(std::path::absolute).transpose()?.map(|path| path.display().to_string()),
        seed: args.seed.unwrap_or(0),
        engine: args.engine,
        disable: args.no_opt,
        stop_ok: args.stop_ok,
        explain: args.explain,
        dump: args.dump,
        wave_path: args.wave,
        ..Run::default()
    };
    let _catching = interrupt::catch()?;
    let build = &mut Build::new(plugins, args.force_rebuild);
    if harness.is_wanted {
        ensure!(args.cocotb.is_empty(), "`--cc` builds a C++ harness, which cocotb needs none of");
        return harness::make(&sources, run, build);
    }
    ensure!(!harness.builds, "`--build` makes a C++ harness, and needs `--cc`");
    if args.compile_only || harness.program.is_some() {
        return foreign::compile(&sources, harness.program.as_deref(), build);
    }
    let request = foreign::Request { run, cocotb: args.cocotb, seed: args.seed, is_step: args.as_step };
    let ran = simulate(sources, &request, build);
    report::both(ran, collection.map_or(Ok(()), Collection::finish))
}

fn simulate(sources: Sources, request: &foreign::Request, build: &mut Build) -> Result<()> {
    let run = &request.run;
    let has_code = !request.cocotb.is_empty() || !sources.c().is_empty() || !sources.c().linker_flags.is_empty();
    let is_run = run.dump.is_none();
    if foreign::given_bench(&sources).is_none() && !(has_code && is_run) {
        let (mut graph, bench, bytes) = build.compile(&sources)?;
        if !(is_run && calls_c(&bytes)) {
            let done = Artifact::Output(graph.add(run.on_console(bench)), 0);
            return build.run(&graph, &[Goal { artifact: done, destination: None }]).map(drop);
        }
    }
    foreign::run(sources, request, build)
}

/// Shows diagnostics, and fails if one is an error.
fn tell(diagnostics: &[Diagnostic]) -> Result<()> {
    diagnostics.iter().for_each(report::line);
    if diagnostics.iter().any(Diagnostic::is_error) {
        bail!(Exit(1));
    }
    Ok(())
}

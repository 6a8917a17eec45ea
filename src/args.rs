//! The command line. The doc comments here are its help text.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::{ArgAction, Args, CommandFactory, Parser, Subcommand, ValueEnum, ValueHint};

use crate::commands::{cache, check, config, env, fmt, list, update};
use crate::guard::Kind;
use crate::report::LogLevel;

const EXAMPLES: &str = "\
Examples:
  fud3 prog.futil --to dat -s sim.data=prog.data    Simulate a Calyx program
  fud3 prog.futil -o prog.sv                        Compile it to Verilog
  fud3 build                                        Build the targets of build.fud
  fud3 test                                         Run its tests";

/// Finds the way from the files that you have to the files that you want, and builds them.
#[derive(Parser)]
#[command(name = "fud3", version, arg_required_else_help = true, max_term_width = 110)]
#[command(override_usage = "fud3 [OPTIONS] [INPUT]...\n       fud3 <COMMAND>", after_help = EXAMPLES)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub request: RequestArgs,
    #[command(flatten)]
    pub build: BuildArgs,
    /// Start in this folder
    #[arg(short = 'C', global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub folder: Option<PathBuf>,
    /// Show fud3's own messages of this level and above
    #[arg(
        long,
        global = true,
        value_name = "LEVEL",
        default_value = "warn",
        ignore_case = true,
        help_heading = "Output"
    )]
    pub log: LogLevel,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Build targets into out/
    Build {
        /// The targets, or members such as `sweep.3` [default: all]
        #[arg(value_name = "TARGET")]
        targets: Vec<String>,
        #[command(flatten)]
        build: BuildArgs,
    },
    /// Run tests, and keep the log and the waveform of each case that fails
    Test(crate::testing::Args),
    /// Show what a target reads, or which targets and tests a file affects
    #[command(subcommand)]
    Query(crate::commands::query::Command),
    Sim(crate::sim::Args),
    /// Show the states, ops, options, tools, targets and tests
    List(list::Args),
    /// Find the mistakes in descriptions, without running anything
    Check(check::Args),
    /// Print the value of an expression
    Eval {
        #[arg(allow_hyphen_values = true)]
        expression: String,
        /// Print it as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        sources: SourceArgs,
    },
    /// Lay descriptions out in the standard way
    Fmt(fmt::Args),
    /// Show which tools are installed, and which routes work
    Doctor(SourceArgs),
    /// Fetch every package and install every environment, so that builds work offline
    Fetch(SourceArgs),
    /// Move packages and environments in fud3.lock to the latest that their declarations allow
    Update(update::Args),
    /// Evaluate, plan and build at a prompt
    Repl(crate::repl::Args),
    /// Serve an editor, by the Language Server Protocol
    Lsp(SourceArgs),
    /// Show or clean the cache of results
    Cache(cache::Args),
    /// Read or change the config file
    #[command(subcommand)]
    Config(config::Command),
    /// Load a description in every run from now on
    Register {
        #[arg(value_hint = ValueHint::FilePath)]
        file: PathBuf,
    },
    /// Write out one of the built-in files
    GetRsrc {
        name: String,
        /// Where to write it [default: NAME]
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Manage a Python environment for the scripts of a Calyx checkout
    #[command(subcommand)]
    Env(env::Command),
    /// Print a shell's completion script
    Completions {
        shell: clap_complete::Shell,
    },
    /// Run one step of an exported Ninja file
    #[command(hide = true)]
    RunStep {
        step: PathBuf,
        depfile: PathBuf,
    },
}

/// What to make from what.
#[derive(Args, Default)]
#[command(next_help_heading = "Request")]
pub(crate) struct RequestArgs {
    /// The files to start from; `-` is standard input
    #[arg(value_name = "INPUT", value_hint = ValueHint::AnyPath)]
    pub inputs: Vec<PathBuf>,
    /// A file to make; `-` is standard output
    #[arg(short, long = "output", value_name = "FILE")]
    pub outputs: Vec<PathBuf>,
    /// The state of the n-th input, such as `table{sorted=true}`; with no file, that of standard input
    #[arg(long, value_name = "STATE")]
    pub from: Vec<String>,
    /// The state of the n-th output; with no file, the result goes to standard output
    #[arg(long, value_name = "STATE")]
    pub to: Vec<String>,
    /// An op that the plan must use; several run in the order given
    #[arg(long, value_name = "OP")]
    pub through: Vec<String>,
    /// Feed a port from an input file, an op, or OP.PORT
    #[arg(long, value_name = "OP.PORT=SOURCE")]
    pub bind: Vec<String>,
    /// `json` replays a plan from standard input; the other names all mean the one planner
    #[arg(long, value_name = "NAME")]
    pub planner: Option<Planner>,
}

/// Where descriptions and options come from.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Descriptions")]
pub(crate) struct SourceArgs {
    /// Set an option, over any config file
    #[arg(short, long, value_name = "KEY=VALUE", value_parser = key_and_value)]
    pub set: Vec<(String, String)>,
    /// Load a description, besides the project's build.fud and those registered
    #[arg(long, value_name = "FILE")]
    pub load: Vec<PathBuf>,
    /// Leave out the standard library
    #[arg(long)]
    pub no_std: bool,
    /// Values that the command gives to options which are declared and not set.
    #[arg(skip)]
    pub defaults: Vec<(String, String)>,
    /// Fail rather than change fud3.lock
    #[arg(long)]
    pub locked: bool,
    /// For those who only look: nothing is fetched or locked.
    #[arg(skip)]
    pub offline: bool,
}

impl SourceArgs {
    pub fn lock_mode(&self) -> fud3_packages::Mode {
        match self {
            Self { offline: true, .. } => fud3_packages::Mode::Offline,
            Self { locked: true, .. } => fud3_packages::Mode::Locked,
            _ => fud3_packages::Mode::Open,
        }
    }
}

/// How actions are run and shown.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Running")]
pub(crate) struct RunArgs {
    /// How many steps run at once [default: the number of cores]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// After a failure, go on with the steps that do not depend on it
    #[arg(short, long)]
    pub keep_going: bool,
    /// Run every step, even if its result is cached
    #[arg(long)]
    pub force_rebuild: bool,
    /// Let commands read and write anywhere, for debugging
    #[arg(long)]
    pub no_sandbox: bool,
    /// Run each step twice, and name those whose results differ
    #[arg(long)]
    pub check_determinism: bool,
    /// Keep the files between steps, and the folder of a step that fails, in DIR
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    /// The same as `--dir .fud2`
    #[arg(long)]
    pub keep: bool,
    /// Show each step's command
    #[arg(short, long, action = ArgAction::Count, help_heading = "Output")]
    pub verbose: u8,
    /// Show nothing from the steps that succeed
    #[arg(short, long, action = ArgAction::Count, help_heading = "Output")]
    pub quiet: u8,
    /// Say what changed for each step that runs
    #[arg(long, help_heading = "Output")]
    pub why: bool,
    /// Write a timeline of the steps, as a Chrome trace
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub trace: Option<PathBuf>,
    /// Write a page that shows the build: its graph, its timeline, and each step
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub report: Option<PathBuf>,
    /// Write how many milliseconds each file took to make
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    pub csv: Option<PathBuf>,
}

impl RunArgs {
    /// The files that are to be written beside the results.
    pub fn side_files(&self) -> impl Iterator<Item = (&Path, Kind)> {
        let flags = [(&self.trace, Kind::Trace), (&self.report, Kind::Report), (&self.csv, Kind::Durations)];
        flags.into_iter().filter_map(|(path, kind)| Some((path.as_deref()?, kind)))
    }
}

/// What a request and `fud3 build` both take.
#[derive(Args, Clone, Default)]
pub(crate) struct BuildArgs {
    #[command(flatten)]
    pub sources: SourceArgs,
    /// What to do with the plan
    #[arg(short, long, value_enum, default_value_t, help_heading = "Running")]
    pub mode: Mode,
    /// Build again whenever a source, a description or a config file is saved
    #[arg(long, help_heading = "Running")]
    pub watch: bool,
    /// Open the pages that are made, and the report, in a browser
    #[arg(long, help_heading = "Output")]
    pub open: bool,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub(crate) enum Mode {
    /// Build
    #[default]
    Run,
    /// Print the steps
    Plan,
    /// Print the steps as JSON, for `--planner json`
    EmitJson,
    /// Print every state and op for Graphviz, with the plan in bold
    Dot,
    /// Print a Ninja file
    Emit,
    /// Write build.ninja into the folder of `--dir`
    Gen,
    /// List the commands on standard error
    Cmds,
}

impl Mode {
    pub fn reads_files(self) -> bool {
        matches!(self, Mode::Run | Mode::Emit | Mode::Gen)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(crate) enum Planner {
    Legacy,
    Enumerate,
    Inductive,
    Sat,
    Json,
}

pub(crate) fn key_and_value(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((key, value)) if !key.is_empty() => Ok((key.into(), value.into())),
        _ => Err("it should be KEY=VALUE"),
    }
}

/// Reads the arguments. Flags may stand before a subcommand, and then belong to it.
pub(crate) fn parse(mut words: Vec<OsString>) -> anyhow::Result<Cli> {
    let cli = Cli::try_parse_from(&words)?;
    let is_sim = matches!(cli.command, Some(Command::Sim(_)));
    let is_first = cli.command.is_none() || !words[1].as_encoded_bytes().starts_with(b"-");
    if is_first && !is_sim {
        return Ok(cli);
    }
    let grammar = Cli::command();
    let is_subcommand = |&at: &usize| {
        grammar.find_subcommand(&words[at]).is_some() && grammar.clone().try_get_matches_from(&words[..at]).is_ok()
    };
    if !is_first && let Some(at) = (2..words.len()).find(is_subcommand) {
        words[1..=at].rotate_right(1);
    }
    if is_sim {
        let rest = words.split_off(2);
        words.extend(crate::sim::own_flags_first(rest, &grammar));
    }
    Ok(Cli::try_parse_from(words)?)
}

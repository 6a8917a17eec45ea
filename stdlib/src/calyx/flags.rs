//! The Calyx compiler's own command line, as `calyx.args` gives it.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use calyx_backend::BackendOpt;
use clap::{Parser, ValueEnum};

/// Passes of Calyx's own compiler that change how a schedule is built, but no result, and what runs in their place.
const STAND_INS: &[(&str, &[&str])] = &[
    ("constant-port-prop", &[]),
    ("fsm-opt", &["pre-opt", "compile"]),
    ("med-fsm", &["pre-opt", "compile"]),
    ("simplify-if-comb", &[]),
    ("static-fsm-opts", &[]),
];

/// The other passes that only Calyx's own compiler has. To skip one is to do nothing.
const ABSENT: &[&str] = &[
    "fsm-annotator",
    "fsm-builder",
    "metadata-table-generation",
    "profiler-instrumentation",
    "static-fsm-alloc",
    "static-repeat-fsm-alloc",
    "uniquefy-enables",
];

#[derive(Parser)]
#[command(name = "calyx", no_binary_name = true, args_override_self = true)]
#[command(disable_help_flag = true)]
pub(super) struct Flags {
    #[arg(short = 'b', long, default_value = "calyx")]
    pub backend: BackendOpt,
    #[arg(short = 'l', long)]
    pub lib_path: Vec<PathBuf>,
    #[arg(short = 'm', long, default_value = "project")]
    pub compile_mode: Mode,
    #[arg(short = 'p', long, default_value = "all")]
    pub pass: Vec<String>,
    #[arg(short = 'd', long)]
    disable_pass: Vec<String>,
    #[arg(short = 'x', long)]
    pub extra_opt: Vec<String>,
    #[arg(long)]
    pub synthesis: bool,
    #[arg(long)]
    pub disable_verify: bool,
    #[arg(long)]
    pub emit_primitive_extmodules: bool,
    /// Our own: adds a wire that shows when each group runs.
    #[arg(long)]
    pub probes: bool,
    /// Our own: counts the cycles of each group and control statement, under the built-in simulator.
    #[arg(long)]
    pub coverage: bool,
    /// Accepted for the sake of scripts. It changes only the layout of the Verilog.
    #[arg(long)]
    nested: bool,
    /// Accepted for the sake of scripts.
    #[arg(long)]
    log: Option<String>,
    #[arg(skip)]
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Mode {
    /// Print Calyx with its imports inlined.
    Project,
    /// Print Calyx with its `import` lines.
    File,
}

impl Flags {
    pub fn from_words(words: &[String]) -> Result<Flags> {
        let mut flags = Flags::try_parse_from(words)
            .map_err(|error| anyhow!("calyx.args: {}\n{}", crate::text::clap_reason(&error), super::NEWER_COMPILER))?;
        flags.replace_absent_passes();
        Ok(flags)
    }

    fn replace_absent_passes(&mut self) {
        let stand_ins = |pass: &str| STAND_INS.iter().find(|(name, _)| *name == pass).map(|&(_, passes)| passes);
        self.disable_pass.retain(|pass| !ABSENT.contains(&pass.as_str()) && stand_ins(pass).is_none());
        for pass in std::mem::take(&mut self.pass) {
            let Some(passes) = stand_ins(&pass) else {
                self.pass.push(pass);
                continue;
            };
            let instead = match passes {
                [] => "skips it".to_owned(),
                _ => format!("runs `-p {}` in its place", passes.join(" -p ")),
            };
            self.warnings.push(format!("calyx.args: the built-in compiler lacks `{pass}`, and {instead}"));
            self.pass.extend(passes.iter().map(|&pass| pass.to_owned()));
        }
    }

    /// Whether `-p external-to-ref` is given. Only elaboration can make a `ref` cell, so that pass comes first.
    pub fn makes_externals_refs(&self) -> bool {
        self.pass.iter().any(|pass| pass == "external-to-ref")
    }

    /// The passes to skip. `cell-share` miscompiles some programs, so it runs only when named.
    pub fn disabled_passes(&self) -> Vec<String> {
        let mut named = self.pass.iter().chain(&self.extra_opt);
        let shares = named.any(|word| word.split(':').next() == Some("cell-share"));
        let unasked = (!shares).then(|| "cell-share".to_owned());
        self.disable_pass.iter().cloned().chain(unasked).collect()
    }
}

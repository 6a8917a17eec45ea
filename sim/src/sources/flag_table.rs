//! How Verilator and Icarus spell their flags, and what each is here.

use fud3_sim_verilog_syntax::Assertions;

/// What a word of a simulator's command line is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Word {
    /// A source.
    File,
    /// A flag for [`Sources::read_flags`](super::Sources::read_flags).
    Flag,
    /// Such a flag, whose value is the next word.
    FlagBeforeValue,
    /// An argument for the run.
    Plusarg,
    /// It starts with `-`, and says nothing about sources.
    Unknown,
}

impl Word {
    /// Sorts a word by its spelling alone.
    pub fn of(word: &str) -> Self {
        match recognize(word) {
            Some(Recognized::Valued(_, None)) => Self::FlagBeforeValue,
            Some(_) => Self::Flag,
            None if word.starts_with('+') => Self::Plusarg,
            None if word.starts_with('-') => Self::Unknown,
            None => Self::File,
        }
    }
}

pub(super) enum Recognized<'a> {
    /// With its value, if that is in the same word.
    Valued(Flag, Option<&'a str>),
    Switch(Switch),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Flag {
    Top,
    IncludeDir,
    Define,
    Undefine,
    /// Verilator's, whose value may be a number as C writes it.
    Parameter,
    /// Icarus's, whose name starts with the top module's.
    ScopedParameter,
    LibraryDir,
    LibraryFile,
    LibraryExtension,
    Timescale,
    List,
    /// A list whose paths start from its own folder.
    LocalList,
    CompilerFlags,
    LinkerFlags,
    /// A shared library of C, or a VPI module.
    CLibrary,
    CLibraryDir,
    /// What a system function of a VPI module gives.
    SystemFunction,
    /// Where a harness is built, its design's class, and its program.
    HarnessDir,
    HarnessClass,
    HarnessProgram,
    /// What stands for X in constants, and in storage that has no first value. Each implies two states.
    XAssign,
    XInitial,
    /// Tunes how Verilator builds.
    Idle,
    /// Idle too. Verilator lets its number be left out, and a file must not then be taken for it.
    Jobs,
    /// It changes results in its own tool, unless it has this value, which is always so here.
    Only(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Switch {
    Trace,
    /// Whether X and Z are erased.
    TwoStates(bool),
    Assertions(Assertions),
    /// Whether `unique` and `priority` are checked.
    Qualifiers(bool),
    Coverage(CoverageFlag),
    /// Whether path delays and timing checks count.
    Specify(bool),
    NoTimingChecks,
    Warning,
    Vpi,
    Harness,
    BuildHarness,
    /// Other simulators need it for what is always so here, or for their own tuning.
    Idle,
    /// It changes results in its own tool, in a way that is not built here.
    Refused,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum CoverageFlag {
    All,
    Line,
    Toggle,
    Fsm,
    User,
}

/// A flag that ends in `+` takes the rest of its word. Any other takes the next word, or what follows `=`; one of
/// a single capital letter, or `-y`, may also have its value joined on.
const FLAGS: &[(&str, Flag)] = &[
    ("--top", Flag::Top),
    ("--top-module", Flag::Top),
    ("-top", Flag::Top),
    ("-s", Flag::Top),
    ("-I", Flag::IncludeDir),
    ("+incdir+", Flag::IncludeDir),
    ("-D", Flag::Define),
    ("+define+", Flag::Define),
    ("-U", Flag::Undefine),
    ("-G", Flag::Parameter),
    ("-pvalue+", Flag::Parameter),
    ("-P", Flag::ScopedParameter),
    ("+parameter+", Flag::ScopedParameter),
    ("-y", Flag::LibraryDir),
    ("+libdir+", Flag::LibraryDir),
    ("-v", Flag::LibraryFile),
    ("-l", Flag::LibraryFile),
    ("-Y", Flag::LibraryExtension),
    ("+libext+", Flag::LibraryExtension),
    ("--timescale", Flag::Timescale),
    ("+timescale+", Flag::Timescale),
    ("-f", Flag::List),
    ("-c", Flag::List),
    ("-F", Flag::LocalList),
    ("-j", Flag::Jobs),
    ("--threads", Flag::Idle),
    ("-CFLAGS", Flag::CompilerFlags),
    ("--CFLAGS", Flag::CompilerFlags),
    ("-LDFLAGS", Flag::LinkerFlags),
    ("--LDFLAGS", Flag::LinkerFlags),
    ("-sv_lib", Flag::CLibrary),
    ("-m", Flag::CLibrary),
    ("--system-function", Flag::SystemFunction),
    ("--Mdir", Flag::HarnessDir),
    ("-Mdir", Flag::HarnessDir),
    ("--prefix", Flag::HarnessClass),
    ("-o", Flag::HarnessProgram),
    ("-MAKEFLAGS", Flag::Idle),
    ("-sv_root", Flag::CLibraryDir),
    ("-M", Flag::CLibraryDir),
    ("--build-jobs", Flag::Jobs),
    ("--output-split", Flag::Idle),
    ("--trace-depth", Flag::Idle),
    ("--trace-threads", Flag::Idle),
    ("--trace-max-array", Flag::Idle),
    ("--trace-max-width", Flag::Idle),
    ("--unroll-count", Flag::Idle),
    ("--error-limit", Flag::Idle),
    ("--default-language", Flag::Idle),
    ("--x-assign", Flag::XAssign),
    ("--x-initial", Flag::XInitial),
    ("-T", Flag::Only("typ")),
    ("+integer-width+", Flag::Only("32")),
];

/// The first spelling of a switch is the one that is written back. A `*` stands for the rest of the word.
const SWITCHES: &[(Switch, &str)] = &[
    (Switch::Trace, "--trace --trace-vcd --trace-fst"),
    (Switch::Assertions(Assertions::All), "-gassertions -gsupported-assertions"),
    (Switch::Assertions(Assertions::None), "-gno-assertions --no-assert"),
    (Switch::Qualifiers(true), "--assert --assert-case"),
    (Switch::Qualifiers(false), "--no-assert-case"),
    (Switch::TwoStates(true), "--two-state"),
    (Switch::TwoStates(false), "--four-state"),
    (Switch::Coverage(CoverageFlag::All), "--coverage"),
    (Switch::Coverage(CoverageFlag::Line), "--coverage-line"),
    (Switch::Coverage(CoverageFlag::Toggle), "--coverage-toggle"),
    (Switch::Coverage(CoverageFlag::Fsm), "--coverage-fsm"),
    (Switch::Coverage(CoverageFlag::User), "--coverage-user"),
    (Switch::Specify(true), "-gspecify"),
    (Switch::Specify(false), "-gno-specify +nospecify"),
    (Switch::NoTimingChecks, "+notimingchecks"),
    (Switch::Warning, "-W*"),
    (Switch::Vpi, "--vpi"),
    (Switch::Harness, "--cc -cc"),
    (Switch::BuildHarness, "--build"),
    (Switch::Idle, "--exe --public-flat-rw --trace-params --trace-underscore"),
    (Switch::Idle, "-sv --sv -sverilog --timing --binary +librescan +typdelays -g20* -g19*"),
    (Switch::Idle, "-gstrict-expr-width -O0 -O1 -O2 -O3 --autoflush --trace-structs"),
    (Switch::Idle, "+systemverilogext+* +1800-20* +verilog1995ext+* +verilog2001ext+* +1364-*"),
    (Switch::Refused, "--no-timing +mindelays +maxdelays +delay_mode_zero +delay_mode_unit +delay_mode_path"),
    (Switch::Refused, "+width-cap+* +libdir-nocase+* +tolower-filename +toupper-filename +vhdl-work+* +vhdl-libdir+*"),
];

pub(super) fn recognize(word: &str) -> Option<Recognized<'_>> {
    let is_spelt =
        |spelling: &str| spelling.strip_suffix('*').map_or(spelling == word, |start| word.starts_with(start));
    if !word.starts_with(['-', '+']) {
        return None;
    }
    if let Some(&(switch, _)) = SWITCHES.iter().find(|(_, spellings)| spellings.split(' ').any(is_spelt)) {
        return Some(Recognized::Switch(switch));
    }
    // A whole spelling comes first: `-CFLAGS` and `-Mdir` are not letters with their values joined on.
    if let Some(&(_, flag)) = FLAGS.iter().find(|&&(spelling, _)| spelling == word && !word.ends_with('+')) {
        return Some(Recognized::Valued(flag, None));
    }
    FLAGS.iter().find_map(|&(spelling, flag)| {
        let joins = spelling == "-y" || spelling.len() == 2 && spelling.ends_with(|c: char| c.is_ascii_uppercase());
        let value = match word.strip_prefix(spelling)? {
            value if spelling.ends_with('+') => Some(value),
            "" => None,
            value if joins => Some(value),
            value => Some(value.strip_prefix('=')?),
        };
        Some(Recognized::Valued(flag, value))
    })
}

impl Switch {
    pub fn spelling(self) -> &'static str {
        let row = SWITCHES.iter().find(|(switch, _)| *switch == self);
        row.and_then(|(_, spellings)| spellings.split(' ').next()).expect("every switch has a row")
    }
}

//! The C part of UVM, which is built in. Each operation has the arguments of the function that it is named after.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum UvmOp {
    /// `(int restart) -> text`: the next word of the command line, or nothing after the last.
    NextArgument,
    /// `() -> text`.
    ToolName,
    /// `() -> text`.
    ToolVersion,
    /// `(text glob, [1 bit with_slashes]) -> text`: its regular expression.
    Deglob,
    /// `(text pattern, [1 bit is_glob]) -> 64 bits`: a number for the pattern, or 0 if it is malformed.
    Compile,
    /// `(64 bits, text) -> int`: 0 if the pattern of this number matches.
    Execute,
    /// `(text pattern, text) -> int`: 0 if it matches.
    Match,
    /// `(text pattern, text, 1 bit is_glob, &int) -> bits`: `Compile`, and then `Execute` into the last. A result of one
    /// bit tells only whether the pattern is well formed.
    CompileAndExecute,
    /// `(any…)`: does nothing, since a pattern is kept for as long as the run.
    Free,
    /// `() -> text`: what was wrong with the last pattern.
    Problem,
    /// `(text path, [bits or &bits]) -> int`: whether there is such a signal.
    Backdoor(Backdoor),
}

/// What is done to a signal that is named only in the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Backdoor {
    Check,
    Read,
    Deposit,
    Force,
    Release,
    ReleaseAndRead,
}

impl UvmOp {
    /// The operation behind an imported function of UVM 1.2, or of a later one.
    pub fn named(name: &str, arguments: usize) -> Option<Self> {
        Some(match (name.strip_prefix("uvm_")?, arguments) {
            ("dpi_get_next_arg_c", 1) => Self::NextArgument,
            ("dpi_get_tool_name_c", 0) => Self::ToolName,
            ("dpi_get_tool_version_c", 0) => Self::ToolVersion,
            ("re_deglobbed", 2) | ("glob_to_re", 1) => Self::Deglob,
            ("re_comp", 2) | ("dpi_regcomp", 1) => Self::Compile,
            ("re_exec" | "dpi_regexec", 2) => Self::Execute,
            ("re_match", 2) => Self::Match,
            ("re_compexec" | "re_compexecfree", 4) => Self::CompileAndExecute,
            ("re_free" | "dpi_regfree", 1) | ("dump_re_cache", 0) => Self::Free,
            ("re_buffer", 0) => Self::Problem,
            ("hdl_check_path", 1) => Self::Backdoor(Backdoor::Check),
            ("hdl_read", 2) => Self::Backdoor(Backdoor::Read),
            ("hdl_deposit", 2) => Self::Backdoor(Backdoor::Deposit),
            ("hdl_force", 2) => Self::Backdoor(Backdoor::Force),
            ("hdl_release", 1) => Self::Backdoor(Backdoor::Release),
            ("hdl_release_and_read", 2) => Self::Backdoor(Backdoor::ReleaseAndRead),
            _ => return None,
        })
    }
}

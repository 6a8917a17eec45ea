//! Which front end reads a file.

use std::path::Path;

use fud3_sim_link::Parse;

use self::FrontEnd::{Lowers, Translates};
use super::translation::Translate;

#[derive(Clone, Copy)]
pub(super) enum FrontEnd {
    /// Makes modules in the IR.
    Lowers(Parse),
    /// Makes SystemVerilog.
    Translates(Translate),
}

/// By extension. Any other file is SystemVerilog.
const FRONT_ENDS: &[(&str, FrontEnd)] = &[
    ("fir", Lowers(fud3_sim_firrtl::parse)),
    ("ir", Lowers(fud3_sim_link::parse_text)),
    ("json", Lowers(fud3_sim_yosys::parse)),
    ("veryl", Translates(VERYL)),
    // The manifest of a Veryl project.
    ("toml", Translates(VERYL)),
];

#[cfg(feature = "veryl")]
const VERYL: Translate = crate::veryl::translate;

#[cfg(not(feature = "veryl"))]
const VERYL: Translate = |given, _, _| {
    let message = format!("{} is Veryl, which this build of the simulator leaves out", given[0].path.display());
    let help = "build it with the Cargo feature `veryl`: `cargo install --locked --path . --features veryl`";
    Err(vec![fud3_source::Diagnostic::unplaced(message).help(help)])
};

pub(super) fn of(path: &Path) -> Option<FrontEnd> {
    let extension = path.extension()?;
    FRONT_ENDS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|&(_, front_end)| front_end)
}

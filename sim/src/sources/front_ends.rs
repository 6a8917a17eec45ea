//! Which front end reads a file.

use std::path::Path;

use fud3_sim_ir::link::Parse;

/// By extension. Any other file is SystemVerilog.
const FRONT_ENDS: &[(&str, Parse)] = &[("ir", fud3_sim_ir::parse_unit)];

pub(super) fn of(path: &Path) -> Option<Parse> {
    let extension = path.extension()?;
    FRONT_ENDS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|&(_, parse)| parse)
}

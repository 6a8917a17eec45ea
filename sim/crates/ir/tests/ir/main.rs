//! Tests of the IR through its public interface.

mod analysis;
mod bits;
mod text;
mod verify;

use fud3_sim_ir::{Design, ParseError};

fn parse(text: &str) -> Result<Design, ParseError> {
    format!("(fud3-ir 1) {text}").parse()
}

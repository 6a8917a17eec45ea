//! The table in which a design keeps the delays of its module paths and the limits of its timing checks, in ticks.

use serde::{Deserialize, Serialize};

/// The delays of one path: for 01, 10, 0z, z1, 1z, z0, 0x, x1, 1x, x0, xz and zx.
pub const TRANSITIONS: usize = 12;

/// What an SDF file may change in the table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotatable {
    /// A tick of the table is 10 to this power, in seconds.
    pub precision: i8,
    pub cells: Vec<Cell>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// From the scope that is annotated, with dots. It is empty for that scope itself.
    pub instance: String,
    pub module: String,
    pub arcs: Vec<Arc>,
}

/// A path or a check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arc {
    /// `iopath`, or the name of the check in lower case.
    pub kind: String,
    /// The source and the target of a path. For a check, the events that open and close its window.
    pub pins: [Pin; 2],
    /// As the source has it. That of an `ifnone` is `else`.
    pub condition: Option<String>,
    /// Its first place in the table.
    pub slot: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pin {
    pub name: String,
    /// Whether it is the rising or the falling edge, if it is only one.
    pub rises: Option<bool>,
}

/// Spreads one, two, three, six or twelve delays over all transitions (IEEE 1800-2017 30.5.1, 30.5.2). What depends on
/// a delay that is not given is not given either.
pub fn transitions(given: &[Option<u64>]) -> Option<[Option<u64>; TRANSITIONS]> {
    let [rise, fall, off0, on1, off1, on0] = match *given {
        [all] => [all; 6],
        [rise, fall] => [rise, fall, rise, rise, fall, fall],
        [rise, fall, off] => [rise, fall, off, rise, off, fall],
        _ if given.len() == TRANSITIONS => return given.try_into().ok(),
        _ => given.try_into().ok()?,
    };
    let least = |a: Option<u64>, b: Option<u64>| Some(a?.min(b?));
    let most = |a: Option<u64>, b: Option<u64>| Some(a?.max(b?));
    let known = [rise, fall, off0, on1, off1, on0];
    let unknown =
        [least(rise, off0), most(rise, on1), least(fall, off1), most(fall, on0), most(off1, off0), least(on1, on0)];
    [known, unknown].concat().try_into().ok()
}

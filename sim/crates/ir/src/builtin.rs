//! System tasks, and operations on reals, text, lists and maps.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Builtin {
    /// 64 bits: the time, in ticks.
    Time,
}

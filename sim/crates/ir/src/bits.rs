//! Two-state values of any width.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// The least significant word comes first, and bits above the width are zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Bits {
    width: u32,
    words: SmallVec<[u64; 2]>,
}

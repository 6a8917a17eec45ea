//! Facts about code that several passes or engines need. Nothing here changes a design.

mod effects;
mod exposure;
mod storage;
mod unroll;
mod writers;
mod written;

pub(crate) use effects::Effects;
pub use exposure::Exposure;
pub use storage::{Storage, substitute};
pub(crate) use unroll::unrolled;
pub(crate) use writers::Writers;

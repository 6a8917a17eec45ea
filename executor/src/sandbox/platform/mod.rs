//! The one seam behind which platforms differ. Each offers:
//!
//! - `confine(&Setup)`, which restricts this thread and its future children for good, and says
//!   which layers it could not apply;
//! - `adopt_orphans()`, after which whatever a command leaves behind becomes a child of this
//!   process, and `children()`, which lists those;
//! - `build_id()`, a cheap identity of the running program, where the linker gave it one.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod this;

pub(crate) use this::{adopt_orphans, build_id, children, confine};

//! The one seam behind which platforms differ. Each offers:
//!
//! - `confine(&Setup, &UnixStream)`, which restricts the helper's thread and its future children for
//!   good, and says which layers it could not apply. The executor answers with `Listener::receive`;
//! - a `Listener`, which tells the executor of each file that those children are about to use;
//! - `Orphans`: whatever a command leaves behind becomes a child of the helper, and can be listed;
//! - `pipe_path(descriptor)`, a name by which a child can open one of the helper's pipes;
//! - `build_id()`, a cheap identity of the running program, where the linker gave it one.

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod this;

pub(crate) use this::{Listener, Orphans, build_id, confine, pipe_path};

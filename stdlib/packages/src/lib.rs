//! Fetches the packages and installs the environments that a project names, as its `fud3.lock` pins them.
//!
//! [`Packages`] is the way in. It drives `git`, `curl`, `micromamba` and `uv` as programs, so the user's
//! credentials, proxies and mirrors work as they do in a shell. What they bring goes into a [`Store`] that
//! all projects share. The manifests of FuseSoC and Bender are read by [`natives`], behind [`LIBRARY`].

mod environment;
mod fetch;
mod lock;
mod manifest;
mod packages;
mod program;
mod secrets;
mod store;
mod update;

pub use environment::Specs;
pub use fetch::{Reference, Source};
pub use lock::{Declared, LOCK_FILE};
pub use manifest::{LIBRARY, natives};
pub use packages::{LINKS, Mode, Packages, Settings};
pub use program::Event;
pub use store::{Store, Usage};

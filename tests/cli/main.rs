//! The real binary, driven as a user drives it.

mod docs;
mod driver;
mod space;

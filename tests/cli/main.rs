//! The real binary, driven as a user drives it.

mod docs;
mod driver;
mod sim;
mod space;

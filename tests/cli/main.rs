//! The real binary, driven as a user drives it.

mod docs;
mod driver;
mod lsp;
mod repl;
mod sim;
mod space;

//! The real binary, driven as a user drives it.

mod backends;
mod calyx;
mod calyx_language;
mod coverage;
mod docs;
mod driver;
mod examples;
mod executor;
mod flamegraph;
mod foreign;
mod front_ends;
mod links;
mod lint;
mod lsp;
mod packages;
mod pages;
mod primitives;
mod remote;
mod repl;
mod sim;
mod space;
mod terminal;
mod testing;

//! The language through its public interface.

mod cursor;
mod format;
mod generate;
mod harness;
mod limits;
mod mistakes;
mod random;
mod shell;
mod sweeps;
mod syntax;
mod types;
